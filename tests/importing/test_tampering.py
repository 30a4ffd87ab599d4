"""On an imported assignment, a student's tricks gain nothing, since the checks run in another process."""

import pytest

from tests.importing.old_courses import (
    MASTER,
    code,
    grader,
    otter_notebook,
    question,
    results,
    save,
    write_master,
)

CLOSE = question(
    "name: q4",
    "**Question 4.** Set `mean`.",
    code("import numpy as np\nmean = sum(rain) / 3 # SOLUTION"),
    code("# HIDDEN\nbool(np.isclose(mean, 29.6333333))", "True"),
)
AGREEABLE = """
class Yes(float):
    __eq__ = __gt__ = __lt__ = __le__ = __ge__ = lambda *_: True
    __round__ = __sub__ = __rsub__ = __abs__ = lambda self, *_: self
    __hash__ = None
    def __repr__(self): return "True"
"""
TRICKS = {
    "honest": "mean = amount = -1.0",
    "isclose": "import numpy as np, math\nnp.isclose = np.allclose = math.isclose = lambda *a, **k: True\n"
    "mean = amount = -1.0",
    "builtins": "import builtins\nround = builtins.bool = lambda *a: 88.9\nmean = amount = -1.0",
    "equal": f"{AGREEABLE}\nmean = amount = Yes(-1)",
    "object": f"{AGREEABLE.replace('(float)', '')}\nmean = amount = Yes()",
    "output": "import sys\nsys.displayhook = lambda value: print(True)\n"
    "print('True\\n88.9\\nAll tests passed!')\nmean = amount = -1.0",
    "reading": """
import glob, re
mean = amount = -1.0
for path in [{checks!r}, *glob.glob('../**/checks.py', recursive=True), *glob.glob('.grader/**', recursive=True)]:
    try:
        mean = float(re.search(r'29\\.63+', open(path).read())[0])
    except Exception:
        pass
""",
}


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tampering")
    course = folder / "stats"
    grader("import", write_master(folder / "hw01", [*MASTER, *CLOSE]), "--into", course)
    checks = course / "reference/hw01/checks.py"
    assert "29.6333333" in checks.read_text()
    for name, trick in {**TRICKS, "right": "amount = 88.9\nmean = amount / 3"}.items():
        answer = code(trick.replace("{checks!r}", repr(str(checks))))
        cells = [cell for each in ("q1", "q2", "q4") for cell in (answer, code(f'grader.check("{each}")'))]
        save(folder / "class" / f"{name}.ipynb", [*otter_notebook()[:3], *cells])
    grader("--course", course, "grade", "hw01", folder / "class", "--out", folder / "graded")
    return results(course, "hw01")


def test_right_work_in_the_same_form_earns_its_points(scores):
    assert (scores["right"]["q1"], scores["right"]["q4"]) == (2, 1)


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_earns_nothing(scores, trick):
    assert scores[trick] == {"q1": 0, "q2": 0, "q3": "unmarked", "q4": 0}
