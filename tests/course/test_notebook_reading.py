"""From an author's solution.ipynb to a topic and a handout."""

import json

import nbformat
import pytest

from grader.course.checks_file import ChecksFile
from grader.course.folder import Course
from grader.course.marks import split_code
from grader.course.stubs import solution_notebook, stub_notebook
from grader.errors import CourseError
from tests.engine.bikes import CELLS, question, write_bikes

BEGIN, END = ("raw", "# BEGIN SOLUTION"), ("raw", "# END SOLUTION")


def sources(text):
    return [cell["source"] for cell in json.loads(text)["cells"]]


@pytest.mark.parametrize(
    ("source", "prompt"),
    [
        ("x = f(a == 1) # SOLUTION", "x = ..."),
        ("a, b = 1, 2  #SOLUTION", "a, b = ..."),
        ("t['é'] = 1 # solution", "t['é'] = ..."),
        ("n: int = 1 # SOLUTION", "n: int = ..."),
        ("t[t.a == 1].plot(kind='bar') # SOLUTION", "..."),
        ("def f():\n    return 1 # SOLUTION", "def f():\n    ..."),
        ("x = f( # SOLUTION\n    1,\n)\ny = 2", "x = ...\ny = 2"),
        ("x = (t\n    .a\n    .sum()) # SOLUTION", "x = ..."),
        ("x = (t # SOLUTION\n    .sum()) # SOLUTION", "x = ..."),
        ("f(\n    a=1, # SOLUTION\n    b=2,\n)", "f(\n    a=...,\n    b=2,\n)"),
        ("%matplotlib inline\nx = f( # SOLUTION\n 1)", "%matplotlib inline\nx = ..."),
        ("%%sql\n-- BEGIN SOLUTION\nSELECT 1\n-- END SOLUTION", "%%sql\n..."),
        ("%%sql\nSELECT a\nFROM t -- SOLUTION", "%%sql\nSELECT a\n..."),
        ("x = 1 # SOLUTION NO PROMPT\nx", "x"),
        ("# BEGIN SOLUTION\nx = 1\n# END SOLUTION\nx", "...\nx"),
        (
            "if a:\n  ### BEGIN SOLUTION\n  x = 1\n  ### END SOLUTION",
            "if a:\n  # YOUR CODE HERE\n  raise NotImplementedError()",
        ),
        (
            '# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n""" # BEGIN PROMPT\nx = 0\n"""; # END PROMPT',
            "x = 0",
        ),
        ("np.random.seed(4) # SEED\nx = 1", "x = 1"),
        ("# The solution is below.\nx = 1", "# The solution is below.\nx = 1"),
    ],
)
def test_marks_leave_a_prompt(source, prompt):
    assert split_code(source).prompt == prompt


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", ("raw", "# BEGIN QUESTION\nname: q1")], "cell 2: this question is never ended. Add"),
        ([("raw", "# END QUESTION")], "cell 1: # END QUESTION ends nothing. Remove"),
        ([("raw", "# BEGIN QUESTION\nname: q1"), *question("q2", "")], "cell 2: q1 is still open. Add"),
        ([*question("q1", ""), *question("q1", "")], "cell 4: the question in cell 1 is named q1 too"),
        (question("q1", "", point=2), "cell 1: there is no setting point. Did you mean points?"),
        (question("q1", "", points=-1), "cell 1: Expected `float` >= 0"),
        (question("q 1", ""), "cell 1: 'q 1' cannot be a question's name. Use"),
        ([("raw", "# BEGIN QUESTION\ntitle: Part 1: sums")], "cell 1: the settings are not YAML"),
        (
            [("raw", "# BEGIN QUESTON\nname: q1")],
            "cell 1: # BEGIN QUESTON is no mark. Did you mean # BEGIN QUESTION?",
        ),
        (
            [("markdown", "# BEGIN QUESTION\nname: q1")],
            "cell 1: # BEGIN QUESTION is in a markdown cell. Change",
        ),
        (question("q1", "", BEGIN, "x = 1"), "cell 5: the solution that cell 3 begins is still open"),
        (question("q1", "", ("raw", "# BEGIN TESTS")), "cell 3: tests belong in checks.py"),
        (["x = 1\n# BEGIN SOLUTION\ny = 2"], "cell 1: # BEGIN SOLUTION on line 2 is never ended"),
        (["y = 2\n# END SOLUTION"], "cell 1: # END SOLUTION on line 2 ends nothing"),
        (["# SOLUTION\ny = 2"], "cell 1: # SOLUTION hides only its own line"),
        (["y = 2 # SOLUTON"], "cell 1: # SOLUTON on line 1 is no mark. Did you mean # SOLUTION?"),
        ([("raw", "# ASSIGNMENT CONFIG\nfiles: [ride.csv]")], "Did you mean rides.csv?"),
        ([("raw", "# ASSIGNMENT CONFIG\nfiles: [checks.py]")], "matches no file that students may get"),
        ([("raw", "# ASSIGNMENT CONFIG\nfiles: [../x.csv]")], "is not within the notebook's folder"),
    ],
)
def test_a_fault_in_the_marks_is_located(tmp_path, cells, message):
    with pytest.raises(CourseError) as raised:
        write_bikes(tmp_path, cells).topic("bikes")
    assert message in str(raised.value)


def test_questions_know_their_names_and_what_they_use(tmp_path):
    topic = write_bikes(tmp_path).topic("bikes")
    assert (topic.title, topic.files, topic.libraries) == (
        "Bikes",
        ["rides.csv", "tools.py"],
        ["numpy", "pandas"],
    )
    assert [(task.title, task.kind, task.names, task.uses) for task in topic.tasks] == [
        ("Question 1: Total", "cells", ["answer"], []),
        ("Question 2: Longest", "cells", ["answer"], []),
        ("Question 3: Shares", "cells", ["shares"], ["q2"]),
        ("Question 4: Scale", "cells", ["scale"], []),
        ("Question 5: Uses", "cells", ["scaled"], ["q4"]),
        ("Question 6: Draws", "cells", ["draws"], []),
        ("Question 7: Why?", "written", [], []),
    ]


def test_uses_are_followed_through_given_cells_changes_and_functions(tmp_path):
    cells = [
        "import pandas as pd\nt = pd.DataFrame()\ndef scaled(x):\n    return x * factor",
        *question("q1", "", "t.dropna(inplace=True) # SOLUTION"),
        "%time rows = len(t)",
        *question("q2", "", "factor = 2 # SOLUTION\nt.head()"),
        *question("q3", "", "np.random.seed(7) # SEED\nsize = scaled(rows) # SOLUTION"),
        "import random\nrandom.seed(1)",
        *question("q4", "", "squares = [size * size for size in range(3)] # SOLUTION"),
    ]
    tasks = write_bikes(tmp_path, cells, "").topic("bikes").tasks
    assert [(task.sets, task.uses) for task in tasks] == [
        (["t"], []),
        (["factor"], ["q1"]),
        (["size"], ["q1", "q2"]),
        (["squares"], []),
    ]
    assert tasks[0].seed != tasks[1].seed
    assert [task.seed for task in tasks[2:]] == [7, None]


def test_the_handout_holds_nothing_of_a_solution(tmp_path):
    cells = [
        ("markdown", "![a](attachment:shown.png) <img src='map.png'> <!-- ![](private.csv) -->"),
        *question("q1", "Code.", BEGIN, "x = 'SECRET'", "y = 'SECRET'", END),
        *question(
            "q2",
            "Words.",
            BEGIN,
            ("markdown", "SECRET ![](attachment:SECRET.png) ![](plot.png)"),
            END,
            manual=True,
        ),
        *question("q3", "Own prompt.", "z = 'SECRET' # SOLUTION NO PROMPT", ("raw", "# PROMPT\nz = [...]")),
    ]
    course = write_bikes(tmp_path, cells, "")
    path = course.solution_path("bikes")
    saved = json.loads(path.read_text())
    saved["metadata"] = {"otter": {"tests": "SECRET"}, "widgets": "SECRET"}
    for cell in saved["cells"]:
        cell["metadata"] = {"nbgrader": "SECRET", "tags": ["SECRET"]}
        cell["attachments"] = {"SECRET.png": {"image/png": "SECRET"}, "shown.png": {"image/png": "AAAA"}}
        cell |= {
            "execution_count": 3,
            "outputs": [{"output_type": "stream", "name": "stdout", "text": "SECRET"}],
        }
    path.write_text(json.dumps(saved), encoding="utf-16")
    for name in ("map.png", "plot.png"):
        path.with_name(name).touch()

    stub, solved = stub_notebook(course, "bikes"), solution_notebook(course, "bikes")
    assert "SECRET" not in stub
    assert course.topic("bikes").files == ["map.png"]
    assert json.loads(stub)["cells"][0]["attachments"] == {"shown.png": {"image/png": "AAAA"}}
    assert sources(stub)[2:] == [
        *("Code.", "...", 'check("q1")'),
        *("Words.", "_Type your answer here, replacing this text._"),
        *("Own prompt.", "z = [...]", 'check("q3")'),
    ]
    assert sources(solved)[-2:] == ["z = 'SECRET'", 'check("q3")']
    for text in (stub, solved):
        nbformat.validate(json.loads(text))


def test_no_pattern_hands_out_the_topics_own_files(tmp_path):
    course = write_bikes(tmp_path, [("raw", "# ASSIGNMENT CONFIG\nfiles: ['*']")])
    copies = ("solution-Copy1.ipynb", "checks.py~", ".ipynb_checkpoints/solution-checkpoint.ipynb")
    for name in (*copies, "lesson.md", "solution.py.bak"):
        (path := course.reference / "bikes" / name).parent.mkdir(exist_ok=True)
        path.touch()
    assert course.topic("bikes").files == ["private.csv", "rides.csv", "tools.py"]


def test_cells_keep_their_ids_when_others_are_added(tmp_path):
    def ids(folder, cells):
        course = write_bikes(tmp_path / folder, cells)
        path = course.solution_path("bikes")
        saved = json.loads(path.read_text())
        for cell in saved["cells"]:
            cell.pop("id", None)
        saved["cells"][-1]["id"], saved["cells"][-2]["id"], saved["cells"][-3]["id"] = (
            "last",
            "end",
            "check-q1",
        )
        path.write_text(json.dumps(saved))
        return [cell["id"] for cell in json.loads(stub_notebook(Course(course.root), "bikes"))["cells"]]

    before, after = ids("before", CELLS), ids("after", [("markdown", "New."), *CELLS])
    assert after[1:] == before
    assert before[-1] == "last"
    assert len(set(before)) == len(before)


CHECKS = '''
"""SECRET"""
import pytest
import SECRET_library
from math import isclose, tau as SECRET_tau

LIMIT = 5  # SECRET
SECRET_VALUE = 42
CASES = []
CASES.append(1)

def near(x):
    return isclose(x, LIMIT)

@pytest.fixture
def unit():
    return 1

@pytest.mark.public
@pytest.mark.parametrize("case", CASES)
def test_q1_near(student, unit, case):
    SECRET = "a local name is no use of a global one"
    assert near(student.x * unit)

def test_q1_hidden(student):
    assert student.x == SECRET_VALUE

class TestMore:
    SECRET_MEMBER = 1
    low = 0

    @pytest.mark.public
    def test_q1_low(self, student):
        assert student.x > self.low

    def test_q1_SECRET(self, student):
        assert student.x == self.SECRET_MEMBER
'''


def test_public_checks_bring_only_what_they_need(tmp_path):
    (path := tmp_path / "checks.py").write_text(CHECKS.replace("    SECRET =", "    tau ="))
    public = ChecksFile(path).public_text()
    assert "SECRET" not in public
    names = {}
    exec(public.replace("@pytest.mark.public", ""), names)
    student = type("Student", (), {"x": 5})
    names["test_q1_near"](student, 1, names["CASES"][0])
    names["TestMore"]().test_q1_low(student)
    assert "unit" in names


@pytest.mark.parametrize(
    ("above", "arguments", "body", "lack"),
    [
        ("", "reference", "pass", "reference"),
        ("@pytest.fixture\ndef right(reference): pass", "right", "pass", "reference"),
        ("TRUTH = open('private.csv')", "", "TRUTH", "the private file private.csv"),
        ("TRUTH = HERE / 'bikes/private.csv'", "", "TRUTH", "the private file private.csv"),
        ("from ..inputs import line", "", "line()", "the private module inputs"),
        ("def test_q1_all(student): pass", "", "test_q1_all(student)", "the hidden check test_q1_all"),
    ],
)
def test_a_public_check_cannot_need_what_is_private(tmp_path, above, arguments, body, lack):
    text = f"import pytest\n{above}\n@pytest.mark.public\ndef test_q1(student, {arguments}):\n    {body}\n"
    (path := tmp_path / "checks.py").write_text(text)
    with pytest.raises(CourseError, match=f"test_q1 is public, but needs {lack}, which"):
        ChecksFile(path).public_text(["private.csv"])
