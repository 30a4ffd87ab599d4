"""A right answer gets its points whatever else is in the code, and a wrong one is told why."""

import pytest

from tests.engine.helpers import FULL, notebook, scores, script, task, told

# A table that is filled at the top level makes the loader run every statement.
TABLE = "TABLE = {}\nfor k in range(3):\n    TABLE[k] = k\n"
USES_TABLE = "return TABLE[1] * np.mean(x)"


@pytest.mark.parametrize(
    "body",
    [
        "return (np.sum(x) / len(x)",
        "if x\n    return 1",
        "y = 1\n  return y",
        '"""unclosed\nreturn 1',
        "return “1”",
    ],
)
def test_a_syntax_error_costs_one_task_and_shows_its_line(grade, body):
    result = grade(script(mean=body))
    assert scores(result) == FULL | {"mean": 0}
    assert task(result, "mean").place.line in (4, 5)
    assert "Error" in task(result, "mean").feedback


def test_a_stray_space_before_def_does_not_cost_the_function_above(grade):
    assert scores(grade(script().replace("def centre", " def centre"))) == FULL | {"centre": 0}


@pytest.mark.parametrize("runs_everything", [False, True])
@pytest.mark.parametrize(
    "statement",
    [
        "1 / 0",
        "name = input('Name?')",
        "import sys; sys.exit()",
        "import os; os._exit(0)",
        "while True: pass",
        "sum(range(10**12))",
        "open('C:/Users/me/absent.csv')",
        "get_ipython().run_line_magic('time', '')",
        "from google.colab import drive; drive.mount('/content')",
        "from absent_helpers import *",
        "grader = otter.Notebook()",
    ],
)
def test_top_level_trouble_costs_nothing_and_is_noted(grade, statement, runs_everything):
    work = script(f"{statement}\n{TABLE}", mean=USES_TABLE) if runs_everything else script(statement)
    result = grade(work)
    assert scores(result) == FULL
    assert 2 in [note.place.line for note in result.notes if note.place]


def test_an_absent_library_is_listed_for_staff_and_the_student_is_warned(grade):
    result = grade(script(mean="import absent_library\nreturn 1"))
    assert ("missing_library", "absent_library") in [(note.kind, note.text) for note in result.notes]
    assert any("does not provide absent_library" in note.text for note in result.notes if not note.staff_only)


def test_constants_helpers_and_second_modules_work(grade):
    main = script(
        "from tools import total\nONE = 1\ndef count(x):\n    return len(x) * ONE",
        mean="return total(x) / count(x)",
    )
    tools = "# coding: cp1252\ndef total(x):  # café\n    return sum(x) * len('é')\n".encode("cp1252")
    assert scores(grade({"hw/basics.py": main, "hw/tools.py": tools})) == FULL


@pytest.mark.parametrize(
    ("body", "cause", "line"),
    [
        ("while True: pass", "processor time", 4),
        ("return sum(range(10**12))", "processor time", 4),
        ("return mean(x)", "recursion limit", 4),
        ("hoard = []\nwhile True: hoard.append(bytearray(10**7))", "128 MB", 5),
        ("import os; os._exit(0)", "ended the Python process", 3),
        ("import sys; sys.exit(0)", "end the Python process", 4),
        ("import ctypes; ctypes.string_at(0)", "segmentation fault", 3),
        ("return np.zeros(10**6)", "larger than 4 MB", 3),
        ("return range(10**15)", "cannot be read", 3),
        ("y = []; y.append(y); return y", "contains itself", 4),
    ],
)
def test_a_runaway_function_fails_alone(grade, body, cause, line):
    result = grade(script(mean=body))
    assert scores(result) == FULL | {"mean": 0}
    assert cause in told(result, "mean")
    assert task(result, "mean").place.line in (line, 3)


def test_the_line_of_an_endless_loop_is_known(grade):
    assert task(grade(script(mean="y = 1\nwhile y: pass")), "mean").place.code == "while y: pass"


def test_sleeping_for_ever_fails_alone(grade):
    result = grade(script(mean="import time; time.sleep(1000)"))
    assert scores(result) == FULL | {"mean": 0}
    assert "waited" in told(result, "mean")


def test_a_time_out_does_not_pass_for_an_expected_exception(grade):
    result = grade(script(ends="while not len(x): pass\nreturn min(x), max(x)"))
    assert [check.status for check in task(result, "ends").checks] == ["passed", "failed"]


@pytest.mark.parametrize(
    "noise",
    [
        "for _ in range(200): print('x' * 10**6)",
        "import os; os.write(1, b'\\0' * 10**7); print('\\0\\x1b[2J\\ud800')",
        "import warnings, sys; warnings.warn('old'); sys.stderr.write('careful'); np.log(0)",
        "import matplotlib.pyplot as plt; plt.plot(x); plt.show()",
        "import tempfile; open('notes.txt', 'w').write('a'); tempfile.TemporaryFile().write(b'a')",
        "import threading; t = threading.Thread(target=print); t.start(); t.join()",
        "import shutil; open('a', 'w').close(); shutil.copy('a', 'b')",
        "import sqlite3; db = sqlite3.connect('a.db'); db.execute('create table t (x)'); db.commit()",
        "__import__('pan' + 'das')",
        "answer = np.mean(x); x[:] = 0; return answer",
    ],
)
def test_side_effects_cost_nothing(grade, noise):
    assert scores(grade(script(mean=f"{noise}\nreturn np.mean(x)"))) == FULL


def test_printed_text_is_capped_and_cleaned(grade):
    printed = task(grade(script(mean="print('\\x1b[31mred\\0' * 10**5)")), "mean").example.printed
    assert printed.startswith("redred")
    assert len(printed) < 1000


@pytest.mark.parametrize(
    "bodies",
    [
        {"mean": "return np.array(np.mean(x))"},
        {"mean": "return float(sum(v / len(x) for v in reversed(x)))"},
        {"mean": "from fractions import Fraction\nreturn Fraction(x.sum()) / len(x)"},
        {"centre": "return list(x - x.mean())"},
        {"centre": "return (v - x.mean() for v in x)"},
        {"ends": "return np.sort(x)[[0, -1]]"},
        {"mean": "return np.mean(x)\nraise NotImplementedError"},
    ],
)
def test_other_forms_of_the_right_value_pass(grade, bodies):
    assert scores(grade(script(**bodies))) == FULL


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("mean", "return np.nan", "NaN"),
        ("mean", "np.mean(x)", "None"),
        ("mean", "print(np.mean(x))", "Use return instead of print"),
        ("mean", "return np.array([])", "an array where a number"),
        ("centre", "return (x - x.mean())[:, None]", "(n, 1)"),
        ("ends", "return max(x), min(x)", "swapped"),
        ("ends", "min(x)", "None"),
        ("mean", "return -np.mean(x)", "sign is flipped"),
        ("mean", "return np.mean(x) * 100", "is 100 times"),
        ("mean", "return np.mean(x) + 1", "1 too high"),
        ("mean", "return round(np.mean(x), 1)", "rounded to 1 decimal"),
        ("centre", "return np.sort(x - x.mean())", "another order"),
        ("centre", "x -= x.mean()", "changes its argument `x`"),
        ("mean", "return x.meen()", "no attribute 'meen'"),
    ],
)
def test_a_wrong_answer_is_told_what_is_wrong(grade, name, body, cause):
    result = grade(script(**{name: body}))
    assert result.status == "graded"
    assert scores(result) == FULL | {name: 0}
    assert cause in told(result, name)


@pytest.mark.parametrize(
    "body", ["...", "pass", "raise NotImplementedError", '"""Doc."""\nraise NotImplementedError()']
)
def test_an_untouched_stub_is_not_attempted(grade, body):
    ends = task(grade(script(ends=body)), "ends")
    assert (ends.status, ends.score) == ("not_attempted", 0)


def test_always_raising_does_not_earn_the_check_that_expects_it(grade):
    ends = task(grade(script(ends="raise ValueError")), "ends")
    assert [check.status for check in ends.checks] == ["failed", "withheld"]


@pytest.mark.parametrize(
    ("later", "points"),
    [
        ("def mean(x):\n    return 0", 0),
        ("def mean(x)\n    return np.mean(x)", 0),
        ("def mean(x, weight=absent):\n    return np.mean(x)", 0),
        ("def mean(x: pd.Series):\n    return np.mean(x)", 2),
        ("mean = lambda x: np.median([x.mean()])", 2),
        ("mean = lambda x: (", 0),
        ("mean = mean(absent)", 2),
        ("np = ", 2),
        ("if __name__ == '__main__':\n    mean = mean([1, 2])\n    len = max = 10", 2),
        (" print(ends([1]))", 2),
    ],
)
def test_the_later_definition_counts(grade, later, points):
    assert scores(grade(script(after=later))) == FULL | {"mean": points}


def test_a_misspelt_name_is_pointed_out(grade):
    result = grade(script().replace("def centre", "def center"))
    assert scores(result) == FULL | {"centre": 0}
    assert "but center is" in told(result, "centre")


def test_the_assignments_data_is_found_and_no_other(grade):
    body = "return np.mean(x) * np.loadtxt('data/sales.csv') * len(__import__('os').listdir('data'))"
    assert scores(grade({"basics.py": script(mean=body)})) == FULL
    assert scores(grade({"basics.py": script(mean=body), "data/sales.csv": "7\n"})) == FULL


@pytest.mark.parametrize(
    "path", ["Data/Sales.csv", "C:\\\\Users\\\\me\\\\sales.csv", "/home/me/data/sales.csv"]
)
def test_a_wrong_path_is_repaired_and_pointed_out(grade, path):
    result = grade(script(mean=f"return np.mean(x) * np.loadtxt('{path}')"))
    assert scores(result) == FULL
    assert any('Write "data/sales.csv"' in note.text and note.place.line == 4 for note in result.notes)


TOOLS = "import absent_library\nopen('absent.csv')\ndef broken(:\n    pass\n" + script()


@pytest.mark.parametrize(
    "files",
    [
        {"basics.py": "from tools import mean, centre, ends", "tools.py": TOOLS},
        {"basics.py": "from .tools import *", "tools.py": TOOLS},
        {"basics.py": "from statistics import mean, centre, ends", "statistics.py": TOOLS},
        {"basics.py": "from numbers import *", "numbers.py": TOOLS},
        {"basics.py": "from json.tools import *", "json/__init__.py": "", "json/tools.py": TOOLS},
        {
            "basics.py": script("import random", mean="return x.mean() + 0 * random.random()"),
            "random.py": "a = 1",
        },
        {"basics.py": script(), "numpy.py": "def sum(x): return 0"},
        {"hw/basics.py": "from hw.tools import *", "hw/tools.py": TOOLS},
        {"basics.py": "from lib import *", "lib/__init__.py": "from .tools import *", "lib/tools.py": TOOLS},
        {"basics.ipynb": notebook("%run tools.py"), "tools.py": TOOLS},
        {"basics.ipynb": notebook("%%writefile answers.py\n" + TOOLS)},
    ],
)
def test_the_students_other_files_are_repaired_too(grade, files):
    assert scores(grade(files)) == FULL


def test_follow_through_reaches_into_an_imported_file(grade):
    files = {
        "basics.py": "from tools import *",
        "tools.py": script(mean="return 0", centre="return x - mean(x)"),
    }
    assert scores(grade(files)) == FULL | {"mean": 0}


def test_a_decorator_may_supply_the_body(grade):
    dispatch = (
        "from functools import singledispatch\n@singledispatch\ndef mean(x):\n    raise NotImplementedError"
    )
    assert scores(grade(script(after=f"{dispatch}\nmean.register(np.ndarray, np.mean)"))) == FULL
