"""`check("q1")` in a real kernel, on a handout."""

import json
import re
import shutil

import pytest
from jupyter_client.manager import start_new_kernel

from grader.authoring.release import release
from grader.course.stubs import solution_notebook
from tests.engine.bikes import question, write_bikes
from tests.engine.helpers import grading, notebook

QUERY = "%%sql\nSELECT km FROM rides WHERE km > 6"
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2], [3, 4])\nplt.xlabel('day')\nplt.show()"
SCALE = "def scale(x):\n    log.append(random.random() + np.random.rand())\n    print(x)\n    return x * 3"
DRAW = "def draw():\n    plt.plot([1, 2], [1, 2])\n    plt.show()\n    plt.figure()"
CELLS = [
    ("raw", "# ASSIGNMENT CONFIG\nfiles: [rides.csv]"),
    "import random, sqlite3\nimport numpy as np\nimport pandas as pd\nrides = pd.read_csv('rides.csv')\nlog = []",
    *question("q1", "## Question 1: <Total>", "total = rides['km'].sum() # SOLUTION", title="Sum <b>"),
    *question("q2", "## Question 2: Scale", f"{SCALE} # SOLUTION", forbid=["numpy.multiply"]),
    *question("q3", "## Question 3: Plot", f"{PLOT} # SOLUTION"),
    *question("q4", "## Question 4: Draw", f"{DRAW} # SOLUTION"),
    *question("q5", "## Question 5: Hidden", "most = 777 # SOLUTION"),
    *question("q6", "## Question 6: Why?", ("markdown", "**SOLUTION:** Because."), manual=True),
    *question("q7", "## Question 7: Chance", "luck = np.random.rand() # SOLUTION", seed=0),
    "db = sqlite3.connect(':memory:')\nrides.to_sql('rides', db)",
    "%sql db",
    *question("q8", "## Question 8: Query", "x = 1 # SOLUTION", QUERY),
    *question("q9", "## Question 9: Again", "total = 1 # SOLUTION"),
]
CHECKS = """
import pytest
from grader import close_to, same_rows

@pytest.fixture
def factor():
    return 3

@pytest.mark.public
def test_q1_sum(student):
    "The total is right"
    assert student.total == close_to(794)

@pytest.mark.public
@pytest.mark.parametrize("x", [1, 2])
def test_q2_scales(student, factor, x):
    assert student.scale(x) == x * factor
    assert len(student.log) == 1

@pytest.mark.public
def test_q3_plot(plots):
    (plot,) = plots.student
    assert plot.xlabel == "day"

@pytest.mark.public
def test_q4_draws(student, plots):
    student.draw()
    assert len(plots.drawn_by(student.draw)) == 1

@pytest.mark.public
@pytest.mark.weight(0)
def test_q9_leaves_the_rides(student):
    rides = student.rides
    assert rides["km"].sum() == 794
    rides.loc[0, "km"] = 0

def test_q5_hidden(student):
    assert student.most == 777

@pytest.mark.public
def test_q7_seeded(student):
    assert student.luck == close_to(0.5488135039273248)

@pytest.mark.public
def test_q8_rows(sql):
    assert sql.student.rows == same_rows([(777,), (12,)])

@pytest.mark.public
def test_q9_again(student):
    assert student.total == 1
"""
# A small `%sql`, in place of the libraries that students install for it.
SQL_MAGIC = """
from grader.sandbox.child.sql import SqlSession
_sql = SqlSession()
get_ipython().register_magic_function(
    lambda line, cell="": _sql.run(globals(), line, cell, str), "line_cell", "sql"
)
"""


class Jupyter:
    def __init__(self, folder):
        self.manager, self.client = start_new_kernel(cwd=str(folder))

    def run(self, code, cell_id=None):
        """All that the cell shows, as text. `self.shown` has the rich outputs."""
        content = {"code": code, "silent": False, "store_history": True}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        self.client.shell_channel.send(request)
        texts, self.shown = [], []
        while True:
            message = self.client.get_iopub_msg(timeout=60)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            assert message["msg_type"] != "error", "\n".join(content["traceback"])
            if content.get("execution_state") == "idle":
                return "".join(texts).strip()
            if "data" in content:
                self.shown.append(content["data"])
            texts.append(content.get("text") or content.get("data", {}).get("text/plain", ""))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = write_bikes(tmp_path_factory.mktemp("course"), CELLS, CHECKS, "")
    (course.root / "course.toml").write_text('libraries = ["pandas", "matplotlib.pyplot"]')
    return course


@pytest.fixture(scope="module")
def handout(course, tmp_path_factory):
    release(course, course.assignment("bikes"), out := tmp_path_factory.mktemp("handout"))
    return out


@pytest.fixture(scope="module")
def cells(course):
    listed = json.loads(solution_notebook(course, "bikes"))["cells"]
    return [cell for cell in listed if cell["cell_type"] == "code"]


@pytest.fixture(scope="module")
def kernel(handout):
    jupyter = Jupyter(handout)
    yield jupyter
    jupyter.client.stop_channels()
    jupyter.manager.shutdown_kernel(now=True)


@pytest.fixture
def run(kernel, cells, handout):
    """In a kernel where only the first two cells have run, as far as variables and checks can tell."""
    kernel.run(
        f"%reset -f\nimport os, grader.notebook\nos.chdir({str(handout)!r})\ngrader.notebook._live.clear()"
    )
    for cell in cells[:2]:
        kernel.run(cell["source"])
    kernel.run("grader.notebook._cells(get_ipython())._runs.clear()")
    return kernel.run


@pytest.mark.parametrize("tells_ids", [False, True])
def test_the_solution_passes_from_top_to_bottom(run, cells, tells_ids):
    run(SQL_MAGIC)
    said = {cell["source"]: run(cell["source"], cell["id"] if tells_ids else None) for cell in cells}
    for name in ("q1", "q2", "q3", "q4", "q8", "q9"):
        assert re.match(r"✓ .*: (\d) of \1 public checks? passed", said[f'check("{name}")']), said
    assert "numpy.multiply" in said['check("q2")']
    assert "no public checks" in said['check("q5")'] and "passed" not in said['check("q5")']
    assert said['check("q7")'].startswith("○") and "seeds the random numbers" in said['check("q7")']
    everything = run("check()")
    assert "".join(re.findall("^[✓✗○]", everything, re.M)) == "○✓✓✓○○○✓✓"
    assert "Later cells may have changed" in everything and "a person marks" in everything


def test_verdicts_are_those_of_grading(run, course, cells):
    answers = ["794", "794.0000000001", "795", "'794'", "None", "np.array([])", "np.int64(794)", "[794, 794]"]
    answers.append("type('Yes', (), {'__eq__': lambda self, other: True})()")
    with grading(course, "bikes") as grade:
        for answer in answers:
            work = [cells[1]["source"], f"total = {answer}", 'check("q1")']
            graded = grade({"bikes.ipynb": notebook(*work)}).tasks[0].status
            assert [run(cell) for cell in work[1:]][1].startswith("✓") == (graded == "passed"), answer


def test_a_failure_shows_the_check_and_the_value_as_text(run, kernel):
    said = run("total = '<i>'\ncheck('q1')")
    assert "✗ Sum <b>: 0 of 1" in said and "The total is right" in said and "total == close_to(794)" in said
    html = kernel.shown[0]["text/html"]
    assert "Sum &lt;b&gt;" in html and "&lt;i&gt;" in html and "<i>" not in html


def test_a_check_leaves_no_trace(run, kernel):
    run(f"import matplotlib.pyplot as plt\n{SCALE}\n{DRAW}")
    state = "(log[:], random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2], "
    state += "plt.get_fignums(), os.getcwd(), {name: id(each) for name, each in globals().items()})"
    said = run(
        f"mine, _ = plt.subplots()\ndef state(): return {state}\nstates = []\nstates.append(state())\n"
        "check('q2'); check('q4')\nprint(state() == states[0], plt.gcf() is mine)"
    )
    assert said.count("1 of 1 public check passed") == 2 and "True True" in said and said.startswith("✓")
    assert sum("image/png" in each for each in kernel.shown) == 1


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("check('q1')", "total is not defined yet. Run the cell"),
        ("totl = 794; check('q1')", "You have totl: is it misspelt?"),
        ("total = ...; check('q1')", "total is still `...`"),
        ("check('q11')", "There is no question q11. Did you mean q1?"),
        ("check('sum')", "The questions are: q1, q2"),
        ("check('q6')", "○ Question 6: Why?: a person marks this answer"),
        ("check('q3')", "○ Question 3: Plot: not checked in full\n  No plot was seen"),
        ("check('q8')", "○ Question 8: Query: not checked in full"),
        ("def scale(x): return 1 / 0\ncheck('q2')", "division by zero"),
        ("def scale(x):\n    while True: pass\nlimit(); check('q2')", "took too long"),
        ("from grader import check; total = 794; check('q1')", "✓ Sum"),
    ],
)
def test_messages(run, code, message):
    run("from unittest.mock import patch\nfrom grader.practice.live import _LiveTrial")
    run("short = patch.object(_LiveTrial, '_judge_seconds', 0.1); limit = short.start")
    assert message in run(code)
    run("patch.stopall()")


def test_a_large_table_is_checked_on_a_copy_too(run):
    run("total = 1\nrides = pd.DataFrame({'km': [794] + [0] * 20_000, 'by': 'bike'})")
    assert run("check('q9')").startswith("✓") and run("int(rides.km[0])") == "794"
    assert run("rides.loc[5, 'km'] = 1; check('q9')").startswith("✗")


def test_an_interrupt_ends_the_check_and_leaves_the_variables(run):
    run("def scale(x):\n    log.append(x)\n    raise KeyboardInterrupt")
    assert run("try: check('q2')\nexcept KeyboardInterrupt: print(log)") == "[]"


@pytest.mark.parametrize("cell_id", [None, "mine"])
def test_a_mended_plot_replaces_the_first_try(run, cell_id):
    run(PLOT.replace("day", "night"), cell_id)
    assert run("check('q3')").startswith("✗")
    run(PLOT, cell_id)
    assert run("check('q3')").startswith("✓") and run("check('q3')").startswith("✓")


def test_a_moved_notebook_needs_only_the_visible_file(run, cells, handout, tmp_path):
    run(f"os.chdir({str(tmp_path)!r})\ntotal = 794")
    assert run("check('q1')").startswith("✓")  # The handout is where the kernel started.
    run(cells[0]["source"])
    assert "copy the handout's file checks.grader here" in run("check('q1')")
    shutil.copy(handout / "checks.grader", tmp_path)
    assert run("check('q1')").startswith("✓")


def test_the_whole_course_runs_only_public_checks_too(run, course):
    run(f"os.chdir({str(course.root)!r})\ntotal, most = 794, 777")
    assert run("check('q1')").startswith("✓") and "no public checks" in run("check('q5')")
