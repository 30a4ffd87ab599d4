"""A notebook topic that reuses a name, changes a frame in place, draws at random and has a written answer."""

import json

from grader.course.folder import open_course
from grader.course.stubs import solution_notebook, stub_notebook
from tests.engine.helpers import notebook

CONFIG = 'libraries = ["numpy", "pandas"]\n[limits]\ncpu_seconds = 1\nload_seconds = 1\n'


def question(name, prose, *cells, **settings):
    head = "".join(f"\n{key}: {json.dumps(value)}" for key, value in {"name": name, **settings}.items())
    return [("raw", f"# BEGIN QUESTION{head}"), ("markdown", prose), *cells, ("raw", "# END QUESTION")]


CELLS = [
    ("raw", "# ASSIGNMENT CONFIG\nfiles: [rides.csv, tools.py]"),
    ("markdown", "# Bikes"),
    "%matplotlib inline\nimport numpy as np\nimport pandas as pd\nimport tools\n"
    "rides = pd.read_csv('rides.csv')\nlog = []",
    *question("q1", "## Question 1: Total", "answer = rides['km'].sum() # SOLUTION", forbid=["numpy.nansum"]),
    "rides['km'] = tools.doubled(rides['km'])",
    *question("q2", "## Question 2: Longest", "answer = rides['km'].max() # SOLUTION"),
    *question("q3", "## Question 3: Shares", "shares = rides['km'] / answer # SOLUTION", points=2),
    *question("q4", "## Question 4: Scale", "def scale(x):\n    log.append(x)\n    return x * 3 # SOLUTION"),
    *question("q5", "## Question 5: Uses", "scaled = scale(2) + len(log) # SOLUTION"),
    *question("q6", "## Question 6: Draws", "draws = np.random.normal(size=3) # SOLUTION"),
    *question("q7", "## Question 7: Why?", ("markdown", "**SOLUTION:** Because."), manual=True, points=3),
    "rides = answer = shares = None",
]
CHECKS = """
import pytest
from grader import close_to

@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_is_positive(student):
    assert student.answer > 0, "A distance is never negative."

def test_q1(student, reference):
    assert student.answer == close_to(reference.answer)

def test_q2(student):
    assert student.answer == close_to(1554)

def test_q3(student, reference):
    assert student.shares == close_to(reference.shares)

def test_q4(student, reference, rng):
    x = rng.uniform(777000, 777999) if not rng.small else rng.uniform(1, 9)
    assert student.scale(x) == close_to(reference.scale(x))

def test_q5(student):
    assert student.scaled == 7

def test_q6(student, reference):
    assert student.draws == close_to(reference.draws)
"""
MISTAKES = """
from grader import mistake

@mistake("q1", says="You count the rides.")
def counts(rides):
    return {"answer": len(rides)}

@mistake("q4", says="You add 3.")
def adds():
    return {"scale": lambda x: x + 3}
"""
FULL = {"q1": 1, "q2": 1, "q3": 2, "q4": 1, "q5": 1, "q6": 1, "q7": 0}


def write_bikes(root, cells=CELLS, checks=CHECKS, mistakes=MISTAKES):
    folder = root / "reference" / "bikes"
    folder.mkdir(parents=True)
    (root / "course.toml").write_text(CONFIG)
    files = {
        "solution.ipynb": notebook(*cells),
        "checks.py": checks,
        "mistakes.py": mistakes,
        "rides.csv": "km\n5\n777\n12\n",
        "private.csv": "secret\n",
        "tools.py": "def doubled(x):\n    return 2 * x\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return open_course(root)


def cells_of(course, *, solved=True, topic="bikes"):
    text = (solution_notebook if solved else stub_notebook)(course, topic)
    return [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]


def index_of(cells, text):
    return next(at for at, (_, source) in enumerate(cells) if text in source)


def changed(cells, **answers):
    """With other code in each question's answer cell."""
    cells = list(cells)
    for name, code in answers.items():
        cells[index_of(cells, f'check("{name}")') - 1] = ("code", code)
    return cells
