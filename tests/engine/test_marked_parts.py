"""Code that a person marks, parts with both kinds of points, and figures that were not saved."""

import json

import pytest

from grader.course.folder import open_course
from grader.course.stubs import stub_script
from grader.engine.drawing import draw_figures
from grader.engine.written import written_question
from grader.records import PartResult
from grader.report.answer import answers_html
from tests.engine.bikes import cells_of, index_of, question, write_bikes
from tests.engine.helpers import grading, notebook, task
from tests.importing.old_courses import grader

SOLUTION = '''"""Basics

Two small functions.
"""
from grader import task

@task(points=1, marked_points=2, inputs=lambda rng: (rng.normal(),))
def double(x):
    """Twice x.

    >>> double(2)
    4
    """
    return 2 * x

@task(points=3, manual=True)
def describe(x):
    """Says what x is like."""
    return "small"
'''
CELLS = [
    "import matplotlib.pyplot as plt\nkm = [1, 2, 9]\nplt.figure(figsize=(9, 1)).gca().plot(km)",
    *question("q1", "## Question 1\n\nAdd the distances up.", "total = sum(km) # SOLUTION", marked_points=2),
    *question("q2", "## Question 2\n\nDraw the distances.", "plt.hist(km) # SOLUTION", manual=True),
    "plt.figure().gca().plot(km)",
]


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    root = tmp_path_factory.mktemp("scripts")
    (root / "reference" / "basics").mkdir(parents=True)
    (root / "course.toml").write_text('libraries = ["numpy"]\n')
    (root / "reference" / "basics" / "solution.py").write_text(SOLUTION)
    (root / "reference" / "basics" / "checks.py").write_text("")
    return open_course(root)


@pytest.fixture(scope="module")
def plots(tmp_path_factory):
    checks = "def test_q1(student):\n    assert student.total == 12\n"
    return write_bikes(tmp_path_factory.mktemp("plots"), CELLS, checks, mistakes="")


def test_a_scripts_task_is_checked_and_marked_with_its_helpers(scripts):
    assert "Problems: 0" in grader("--course", scripts.root, "verify", "--write-stubs")
    stub = stub_script(scripts, "basics")
    assert "# 3 points, 2 of them marked by a person" in stub
    work = "def add(a, b):\n    return a + b\n\n# Adding is fast.\ndef double(x):\n    return add(x, x)\n"
    with grading(scripts) as grade:
        result, untouched = grade({"basics.py": work}), grade({"basics.py": stub})
    assert [(each.name, each.status, each.score, each.max_score) for each in result.parts] == [
        ("double", "passed", 1, 1),
        ("double.marked", "unmarked", 0, 2),
        ("describe", "unmarked", 0, 3),
    ]
    assert task(result, "double.marked").answer.split() == work.split()
    assert task(result, "describe").written.doubt == "No file defines describe."
    assert all(each.written is None or each.written.blank for each in untouched.parts)
    assert "return 2 * x" in written_question(scripts, task(result, "double.marked")).model_answer


def test_a_question_has_checked_and_marked_points_and_its_figure_is_drawn(plots):
    def files(code):
        cells = cells_of(plots)
        cells[index_of(cells, "plt.hist")] = ("code", code)
        return {"bikes.ipynb": notebook(*cells).encode()}

    good = files("plt.figure(figsize=(2, 4)).gca().hist(km)")
    with grading(plots, "bikes") as grade:
        result = grade(good)
    assert [(each.name, each.score, each.max_score) for each in result.parts] == [
        ("q1", 1, 1),
        ("q1.marked", 0, 2),
        ("q2", 0, 1),
    ]
    assert task(result, "q1.marked").answer == "total = sum(km)"
    assignment, part = plots.assignment_of("bikes"), task(result, "q2")
    drawing = draw_figures(plots, assignment, good, part)
    (png,) = drawing.images
    width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
    assert (drawing.problem, height > width) == ("", True)  # The given cells' figures are wide.
    assert "NameError" in draw_figures(plots, assignment, files("plt.hist(miles)"), part).problem


def test_saved_outputs_are_shown(plots):
    saved = json.loads(notebook(*cells_of(plots)))
    drawn = next(each for each in saved["cells"] if "plt.hist" in "".join(each["source"]))
    forms = {"text/html": "<table><tr><td>7</td></tr></table><script>go()</script>", "image/png": "AAAA"}
    drawn["outputs"] = [{"data": {kind: content}} for kind, content in forms.items()]
    files = {"bikes.ipynb": json.dumps(saved).encode()}
    with grading(plots, "bikes") as grade:
        (html,) = answers_html(plots, files, [task(grade(files), "q2")]).values()
    assert "<td>7</td>" in html
    assert 'src="data:image/png;base64,AAAA"' in html
    assert "<script" not in html


@pytest.mark.parametrize(
    "text",
    [
        "![](attachment:my%20plot.png)",
        '<img src="attachment:my plot.png">',
        "![](p.png)",
        r"![](C:\Users\ada\p.png)",
    ],
)
def test_an_image_that_was_pasted_or_handed_in_is_shown(plots, text):
    saved = json.loads(notebook(*cells_of(plots)))
    drawn = next(each for each in saved["cells"] if "plt.hist" in "".join(each["source"]))
    drawn |= {"cell_type": "markdown", "source": text, "attachments": {"my plot.png": {"image/png": "AAAA"}}}
    files = {"bikes.ipynb": json.dumps(saved).encode(), "p.png": bytes(3)}
    (html,) = answers_html(plots, files, [PartResult.of(plots.topic("bikes").parts[-1], "unmarked")]).values()
    assert 'src="data:image/png;base64,AAAA"' in html
