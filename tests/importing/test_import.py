"""An assignment of Otter's or nbgrader's comes over whole, grades as it did, and gives nothing away."""

from fractions import Fraction

import nbformat
import pytest

from grader.course.folder import Course
from grader.course.stubs import stub_notebook
from grader.engine.written import written_question
from grader.importing.checks import SourceCase
from grader.importing.draft import Question
from grader.importing.otter_tests import score
from grader.importing.sources import read_drafts
from grader.report.safe_html import markdown_html
from tests.importing.old_courses import (
    MASTER,
    RIGHT,
    TESTS,
    WRONG,
    code,
    graded,
    grader,
    handout,
    nbgrader_notebook,
    ok_test,
    otter_notebook,
    prose,
    question,
    raw,
    results,
    save,
    write_master,
    write_otter,
)

ANSWERS = ("sum(rain)", "25.4", "max(rain)", "Wind")


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "stats"


def grade(course, **notebooks):
    for student, cells in notebooks.items():
        save(course.parent / "class" / f"{student}.ipynb", cells)
    grader("--course", course, "grade", "hw01", course.parent / "class")
    return results(course, "hw01")


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_master_whose_tests_are_functions(tmp_path, course):
    test = code("def test_total(amount):\n    assert amount > 88\n\ntest_total(amount) # IGNORE")
    config = raw("# ASSIGNMENT CONFIG\nfiles: [rain.txt]\ntests:\n  ok_format: false")
    asked = question("name: q1", MASTER[4]["source"], code("amount = sum(rain) # SOLUTION"), test)
    grader("import", write_master(tmp_path / "old", [config, *MASTER[1:3], *asked]), "--into", course)
    assert grade(course, ana=RIGHT[:6], ben=WRONG[:6]) == {"ana": {"q1": 1}, "ben": {"q1": 0}}


def test_a_solutions_figure_is_in_the_model_answer_and_not_in_the_handout(tmp_path, course):
    blank, filled = otter_notebook(), otter_notebook("sum(rain)", "mm / 25.4", "inches(max(rain))")
    shown = {"output_type": "display_data", "data": {"image/png": "UGxvdA=="}}
    blank[10], filled[10] = code("bars = ..."), code("bars = sorted(rain)") | {"outputs": [shown]}
    solution = save(tmp_path / "old" / "mine.ipynb", filled)
    grader("import", write_otter(tmp_path / "old", blank), "--solution", solution, "--into", course)
    made = Course(course)
    model = written_question(made, made.topic("hw01").parts[-1]).model_answer
    assert 'src="data:image/png;base64,UGxvdA=="' in markdown_html(model) and "sorted(rain)" in model
    assert "UGxvdA" not in stub_notebook(made, "hw01")
    nbformat.validate(nbformat.read(made.solution_path("hw01"), 4))


def test_prompts_come_from_the_blank_and_solutions_from_the_filled_copy(tmp_path, course):
    scratch = [code("wettest = max(rain)  # END SOLUTION\nwettest = max(rain)")]
    answered = otter_notebook("fsum(rain)", "mm / 25.4", "inches(wettest)", "Wind.")
    answered[2]["source"] += "\nfrom math import fsum\nimport google.colab"
    filled = save(tmp_path / "old" / "mine.ipynb", [*answered[:7], *scratch, *answered[7:]])
    said = grader(
        "import", write_otter(tmp_path / "old", otter_notebook()), "--solution", filled, "--into", course
    )
    text = handout(course, "hw01")
    assert "The solution passes every check." in said
    assert "def inches(mm):\n    return ...\namount = ..." in text
    assert not [secret for secret in (*ANSWERS, "otter", "fsum") if secret in text]
    assert Course(course).topic("hw01").files == ["rain.txt"]
    assert grade(course, ben=WRONG) == {"ben": {"q1": 0.5, "q2": 0, "q3": "unmarked"}}


@pytest.mark.parametrize("checks", [True, False], ids=["as given", "check cells deleted"])
def test_a_filled_notebook_alone_leaves_no_answer_in_the_handout(tmp_path, course, checks):
    cells = [
        *RIGHT[:6],
        code("print(sum(rain))"),
        *RIGHT[6:],
        prose("More"),
        code("again = max(rain) / 25.4"),
    ]
    cells = [each for each in cells if checks or "grader.check" not in each["source"]]
    path = write_otter(tmp_path / "old", cells)
    for name in ("hw01.pdf", "hw01.py", "solutions.md"):
        (path.parent / name).write_text("sum(rain)")
    grader("import", path, "--into", course)
    text = handout(course, "hw01")
    assert not [secret for secret in ANSWERS if secret in text]
    assert "read_text()" in text and "amount = ..." in text
    assert Course(course).topic("hw01").files == ["rain.txt"]


def test_one_answer_in_a_notebook_that_is_otherwise_blank_is_blanked_too(tmp_path):
    cells, tests = [], {}
    for number, value in enumerate(["6 * 7", *["..."] * 6]):
        cells += [prose(f"**Question {number}.**"), code(f"x = {value}"), code(f"grader.check('q{number}')")]
        tests[f"q{number}"] = ok_test(f"q{number}", None, ">>> x > 0\nTrue")
    grader("import", write_otter(tmp_path / "old", cells, tests), "--into", tmp_path / "stats")
    assert "6 * 7" not in handout(tmp_path / "stats", "hw01")


def test_a_blank_notebook_with_its_tests_inside_still_grades(tmp_path, course):
    path = write_otter(tmp_path / "old", [], {})
    grader(
        "import", save(path, otter_notebook(), otter={"OK_FORMAT": True, "tests": TESTS}), "--into", course
    )
    assert not Course(course).topic("hw01").has_solution
    assert grade(course, ana=RIGHT, cy=otter_notebook()) == {
        "ana": {"q1": 1, "q2": 3, "q3": "unmarked"},
        "cy": {"q1": 0, "q2": 0, "q3": "unmarked"},
    }


def test_all_or_nothing_gives_no_part_of_the_points(tmp_path, course):
    tests = TESTS | {"q1": TESTS["q1"] | {"all_or_nothing": True}}
    grader("import", write_otter(tmp_path / "old", otter_notebook(), tests), "--into", course)
    assert [each["q1"] for each in grade(course, ana=RIGHT, ben=WRONG).values()] == [1, 0]


def test_a_check_that_the_solution_fails_sends_its_question_to_a_person_until_it_is_mended(tmp_path, course):
    tests = TESTS | {"q1": ok_test("q1", None, ">>> amount > 12345\nTrue")}
    said = grader("import", write_otter(tmp_path / "old", RIGHT, tests), "--into", course)
    assert "q1 goes to a person: the solution fails test_q1" in said and "manual: true" in said
    assert grade(course, ana=RIGHT) == {"ana": {"q1": "unmarked", "q2": 3, "q3": "unmarked"}}

    for name, old, new in (("checks.py", "12345", "88"), ("solution.ipynb", "manual: true", "")):
        file = course / "reference/hw01" / name
        file.write_text(file.read_text().replace(old, new, -1 if name == "checks.py" else 1))
    assert grade(course, ana=RIGHT)["ana"]["q1"] == 1


def test_a_question_that_the_solution_leaves_blank_goes_to_a_person(tmp_path, course):
    filled = save(tmp_path / "filled.ipynb", otter_notebook("...", "mm / 25.4", "inches(max(rain))"))
    said = grader(
        "import", write_otter(tmp_path / "old", otter_notebook()), "--solution", filled, "--into", course
    )
    assert "q1 goes to a person: the solution leaves it blank" in said and "q3 goes" not in said


def test_a_missing_library_is_named_first_and_sets_nothing_aside(tmp_path, course):
    path = write_master(tmp_path / "old", [*MASTER[:2], code("import rain_gauge_tools"), *MASTER[2:]])
    assert grader("import", path, "--into", course).startswith("This machine lacks rain_gauge_tools")
    assert [task.kind for task in Course(course).topic("hw01").tasks] == ["cells", "cells", "written"]


def test_a_download_is_stored_with_the_course(tmp_path, course):
    url = "http://127.0.0.1:9/days.txt"
    load = code(
        f"from urllib.request import urlopen\nrain = [float(x) for x in urlopen({url!r}).read().split()]"
    )
    (tmp_path / "copies").mkdir()
    (tmp_path / "copies/days.txt").write_text("12.7 25.4 50.8")
    path = write_master(tmp_path / "old", [*MASTER[:2], load, *MASTER[3:]])
    said = grader("import", path, "--into", course, "--downloads", tmp_path / "copies")
    assert "The solution passes every check." in said
    assert Course(course).topic("hw01").downloads == {url: "downloads/days.txt"}


def test_nbgraders_source_and_submitted_folders(tmp_path, course):
    for assignment in ("ps1", "ps2"):
        save(tmp_path / "source" / assignment / "twice.ipynb", nbgrader_notebook())
    essay = [
        prose("Describe a graph."),
        prose("It has edges.", **graded("graph", 3, grade=True, solution=True)),
    ]
    save(tmp_path / "source/ps1/essay.ipynb", essay)
    save(tmp_path / "source/header.ipynb", [prose("Your name:")])
    for student, assignment, body in (
        ("ana", "ps1", "n + n"),
        ("ben", "ps1", "n * n"),
        ("ben", "ps2", "2 * n"),
    ):
        folder = tmp_path / "submitted" / student / assignment
        save(folder / "twice.ipynb", nbgrader_notebook(f"return {body}", hidden=False))
        save(folder / "essay.ipynb", essay)
        (folder / "timestamp.txt").write_text("2026-02-02 14:58:23.948203 UTC")
    grader("import", "source", "--into", course)
    grader("--course", course, "grade", "ps1", "submitted")

    assert Course(course).assignment("ps1").topics == ["ps1_essay", "ps1_twice"]
    assert 'notes = "Look for parity."' in (course / "reference/ps1_twice/rubric.toml").read_text()
    waiting = {"graph": "unmarked", "why": "unmarked"}
    assert results(course, "ps1") == {
        "ana": {"doubles": 2, "keeps_zero": 0.5, **waiting},
        "ben": {"doubles": 0, "keeps_zero": 0.5, **waiting},
    }
    assert not [
        secret for secret in ("n * 2", "42", "parity", "even") if secret in handout(course, "ps1_twice")
    ]


def test_the_graders_own_names_are_kept_free(tmp_path):
    path = write_otter(tmp_path / "old", otter_notebook())
    path = path.rename(path.with_name("pandas.ipynb"))
    for name in ("lesson.md", "rubric.toml"):
        path.with_name(name).touch()
    (draft,) = read_drafts(path, None, None)
    assert draft.topic == "pandas_notebook"
    assert draft.files.keys().isdisjoint({"lesson.md", "rubric.toml"})
    assert sum("the grader uses that name" in note for note in draft.notes) == 2


def test_a_course_is_extended_and_never_overwritten(tmp_path, course):
    path = write_otter(tmp_path / "old", otter_notebook())
    grader("import", path, "--into", course)
    before = everything_in(course)
    assert "--topic" in grader("import", path, "--into", course, fails=True)
    assert everything_in(course) == before
    grader("import", path, "--into", course, "--topic", "again")
    assert before.items() < everything_in(course).items()


@pytest.mark.parametrize(
    ("index", "replacement", "message"),
    [
        (
            0,
            raw("# ASSIGNMENT CONFIG\nfiles: [snow.txt]"),
            "cell 1: snow.txt is not in the notebook's folder",
        ),
        (3, raw("# BEGIN QUESTION\nname: [q1"), "cell 4: its settings are not valid YAML"),
        (3, raw("# BEGIN QUESTION\nname: q1\npoints: [1]"), "cell 4: there are 1 points for 2 cases"),
        (6, code("# BEGIN SOLUTION\namount = 1"), "cell 7: "),
        (7, prose("Oops"), "cell 9: a TESTS block cannot start here. Put a raw cell `# END SOLUTION` above."),
    ],
)
def test_a_faulty_master_gets_the_cell_and_leaves_nothing(tmp_path, course, index, replacement, message):
    path = write_master(tmp_path / "old", [*MASTER[:index], replacement, *MASTER[index + 1 :]])
    assert f"hw01.ipynb, {message}" in grader("import", path, "--into", course, fails=True)
    assert not course.exists()


def test_other_things_that_cannot_be_imported(tmp_path, course):
    path = write_otter(tmp_path / "old", otter_notebook(), {"q1": TESTS["q1"]})
    assert "cell 9: there is no test for q2" in grader("import", path, "--into", course, fails=True)
    write_otter(path.parent, RIGHT)
    assert "is filled in" in grader("import", path, "--solution", path, "--into", course, fails=True)
    write_otter(path.parent, otter_notebook())
    other = save(tmp_path / "other.ipynb", [code("1")])
    assert "not a copy" in grader("import", path, "--solution", other, "--into", course, fails=True)
    path.write_text(path.read_text()[:-20])
    assert "not a whole notebook" in grader("import", path, "--into", course, fails=True)
    assert not course.exists()


def test_a_test_file_of_functions_is_read_without_running_it(tmp_path):
    path = write_otter(tmp_path, otter_notebook())
    (tmp_path / "tests/q1.py").write_text(
        "from otter.test_files import test_case\nimport math\nOK_FORMAT = False\nname = 'q1'\npoints = 3\n"
        "@test_case(points=1, hidden=False)\ndef test_sign(amount):\n    assert amount > 0\n"
        "@test_case(points=None, hidden=True)\ndef test_size(amount):\n    assert math.floor(amount) == 88\n"
    )
    cases = read_drafts(path, None, None)[0].questions[0].cases
    assert [(case.kind, case.points, case.hidden) for case in cases] == [
        ("function", 1, False),
        ("function", 2, True),
    ]
    assert "import math" in cases[1].code


@pytest.mark.parametrize(
    ("total", "own", "shares"),
    [
        (None, [None] * 3, ["1/3"] * 3),
        (None, [0, None], [0, 1]),
        (None, [2, None], [2, 0]),
        (None, [0, 0], [0, 0]),
        (5, [1, None, None], [1, 2, 2]),
        (0.3, [0.1, 0.2], ["1/10", "1/5"]),
        ([0, 4], [None, None], [0, 4]),
        ({"each": 2}, [None, None], [2, 2]),
    ],
)
def test_points_are_shared_as_otter_shares_them(total, own, shares):
    scored = score(Question("q1"), total, [(SourceCase("doctest", ""), points) for points in own])
    assert [case.points for case in scored.cases] == list(map(Fraction, shares))
    assert scored.points == sum(map(Fraction, shares))
