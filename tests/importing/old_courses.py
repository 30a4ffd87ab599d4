"""Small courses in Otter's and nbgrader's formats."""

import json

from click.testing import CliRunner

from grader.cli import main
from grader.course.folder import Course
from grader.course.stubs import stub_notebook


def cell(kind, source, shows=None, **metadata):
    made = {"cell_type": kind, "source": source, "metadata": metadata}
    outputs = [{"output_type": "execute_result", "data": {"text/plain": shows}}] if shows else []
    return made | {"outputs": outputs, "execution_count": None} if kind == "code" else made


def code(source, shows=None, **metadata):
    return cell("code", source, shows, **metadata)


def prose(source, **metadata):
    return cell("markdown", source, **metadata)


def raw(source):
    return cell("raw", source)


def save(path, cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}))
    return path


def grader(*arguments, fails=False):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == (2 if fails else 0), done.output
    return done.output


def handout(course, topic):
    return "\n".join(
        "".join(each["source"]) for each in json.loads(stub_notebook(Course(course), topic))["cells"]
    )


def results(course, assignment):
    """Each student's score on each question, or the question's status where it waits."""
    lines = (course.parent / "graded" / assignment / "results.jsonl").read_text().splitlines()
    return {
        row["student"]: {
            task["name"]: "unmarked" if task["status"] == "unmarked" else task["score"]
            for task in row["tasks"]
        }
        for row in map(json.loads, lines)
    }


def question(settings, text, solution, *tests):
    block = [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    answer = [raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")]
    return [raw(f"# BEGIN QUESTION\n{settings}"), prose(text), *answer, *block, raw("# END QUESTION")]


LOAD = "from pathlib import Path\n\nrain = [float(line) for line in Path('rain.txt').read_text().split()]"
TOTAL = "**Question 1.** Set `amount` to all the rain that fell."
INCHES = "**Question 2.** Write `inches`, and set `amount` to the wettest day's rain in inches."
WHY = "**Question 3.** Why might the gauge read low?"
MASTER = [
    raw(
        "# ASSIGNMENT CONFIG\nfiles:\n    - rain.txt\nautograder_files:\n    - later.txt\nsolutions_pdf: true"
    ),
    prose("# Rainfall\n\n![A gauge](gauge.png)"),
    code(LOAD),
    *question(
        "name: q1\npoints: 2",
        TOTAL,
        code("amount = sum(rain) # SOLUTION"),
        code("amount > 0", "True"),
        code("# HIDDEN\nround(amount, 1)", "88.9"),
    ),
    *question(
        "name: q2",
        INCHES,
        code("def inches(mm):\n    return mm / 25.4 # SOLUTION\namount = inches(max(rain)) # SOLUTION"),
        code("assert inches(0) == 0"),
        code(
            '""" # BEGIN TEST CONFIG\npoints: 3\nhidden: true\n""" # END TEST CONFIG\nround(amount) == 2',
            "True",
        ),
    ),
    *question("name: q3\nmanual: true\npoints: 4", WHY, prose("Wind carries drops past it.")),
]


def write_master(folder, cells=MASTER):
    path = save(folder / "hw01.ipynb", cells)
    for name, text in {
        "rain.txt": "12.7 25.4 50.8",
        "later.txt": "7",
        "gauge.png": "?",
        "notes.md": "!",
    }.items():
        (folder / name).write_text(text)
    return path


def otter_notebook(
    total="...", inches="...", wettest="...", why="_Type your answer here, replacing this text._"
):
    return [
        code("# Initialize Otter\nimport otter\ngrader = otter.Notebook('hw01.ipynb')"),
        prose("# Rainfall"),
        code(LOAD),
        prose(TOTAL),
        code(f"amount = {total}"),
        code('grader.check("q1")'),
        prose(INCHES),
        code(f"def inches(mm):\n    return {inches}\namount = {wettest}"),
        code('grader.check("q2")'),
        prose(
            f"<!-- BEGIN QUESTION -->\n\n{WHY}\n\n<!--\nBEGIN QUESTION\nname: q3\nmanual: true\npoints: 4\n-->"
        ),
        prose(why),
        prose("<!-- END QUESTION -->"),
        code("grader.export(pdf=False)"),
    ]


RIGHT = otter_notebook("sum(rain)", "mm / 25.4", "inches(max(rain))", "Wind carries drops past it.")
WRONG = otter_notebook("max(rain)", "mm / 25.4", "inches(min(rain))", "It leaks.")


def ok_test(name, points, *cases, **more):
    suite = {"cases": [{"code": case, "hidden": False} for case in cases], "type": "doctest"}
    return {"name": name, "points": points, "suites": [suite], **more}


TESTS = {
    "q1": ok_test("q1", None, ">>> amount > 0\nTrue", ">>> 88 < amount < 89\nTrue"),
    "q2": ok_test("q2", [0, 3], ">>> inches(0)\n0.0", ">>> round(amount)\n2"),
}


def write_otter(folder, cells, tests=TESTS):
    path = save(folder / "hw01.ipynb", cells)
    (folder / "rain.txt").write_text("12.7 25.4 50.8")
    (folder / "tests").mkdir(exist_ok=True)
    for name, test in tests.items():
        (folder / "tests" / f"{name}.py").write_text(f"test = {test!r}\n")
    return path


def graded(name, points=None, **flags):
    return {"nbgrader": {"grade_id": name, "points": points, **flags}}


def nbgrader_notebook(body="### BEGIN SOLUTION\n    return n * 2\n    ### END SOLUTION", hidden=True):
    secret = "\n### BEGIN HIDDEN TESTS\nassert double(21) == 42\n### END HIDDEN TESTS" if hidden else ""
    return [
        prose("## Part A (2 points)\n\nWrite `double`, which doubles a number."),
        code(f"def double(n):\n    {body}", **graded("double", solution=True)),
        code(f"assert double(2) == 4{secret}", **graded("doubles", 2, grade=True)),
        code("assert double(0) == 0", **graded("keeps-zero", 0.5, grade=True)),
        prose(
            "## Part B\n\nSay why.\n\n=== BEGIN MARK SCHEME ===\nLook for parity.\n=== END MARK SCHEME ==="
        ),
        prose("Twice anything is even.", **graded("why", 1, grade=True, solution=True)),
    ]
