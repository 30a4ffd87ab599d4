"""A converted case passes the right answers that the original passed, and no wrong one."""

from fractions import Fraction
from textwrap import dedent

import pytest

from grader.course.folder import open_course
from grader.importing.checks import QuestionTests, SourceCase, convert
from tests.engine.helpers import grading, notebook, task

IMPORTS = ["import math", "import numpy as np", "import pandas as pd", "import matplotlib.pyplot as plt"]
TABLE = """
from collections.abc import Mapping
class Sheet(Mapping):
    def __init__(self, **columns): self.columns = {key: np.array(cells) for key, cells in columns.items()}
    def __getitem__(self, label): return self.columns[label]
    def __iter__(self): return iter(self.columns)
    def __len__(self): return len(self.columns)
    def __repr__(self): return "town | km\\nAyr  | 2\\nEly  | 0.333333"
class Yes:
    def __eq__(self, other): return True
    def __bool__(self): return True
    def __repr__(self): return "True"
"""
CASH = """
class Cash:
    def __init__(self, n): self.n = n
    def __add__(self, other): return Cash(self.n + other.n)
    def __eq__(self, other): return self.n == other.n
    def __repr__(self): return f"${self.n}"
"""
PRELUDE = "\n".join(IMPORTS) + TABLE


def doctest(text):
    return SourceCase("doctest", dedent(text).strip())


def cell(text, expected=None):
    return SourceCase("cell", dedent(text).strip(), expected)


# By name: the case, a right answer, and wrong ones.
CASES = {
    "equal": (doctest(">>> x == 3\nTrue"), "x = np.int64(3)", "x = Yes()", "x = np.array([3])"),
    "truth": (doctest(">>> x\nnp.True_"), "x = True", "x = Yes()", "x = 'True'", "x = 1"),
    "false": (doctest(">>> x > 2\nFalse"), "x = 1", "x = 3", "x = np.array([1])"),
    "isclose": (
        doctest(">>> np.isclose(x, 2.5)\nTrue"),
        "x = 2.500001",
        "import types\nx = 9\nnp = types.SimpleNamespace(isclose=lambda *sides: True)",
    ),
    "restored": (
        cell("assert np.isclose(x, 2.5)"),
        "x = np.array([2.5])",
        "import numpy as np\nx = np.full(2, 2.5)",
    ),
    "allclose": (cell("assert np.allclose(x, [2, 2])"), "x = pd.Series([2.0, 2])", "x = 2", "x = [2]"),
    "throughout": (cell("assert np.allclose(x, 0)"), "x = np.zeros((2, 3))", "x = []", "x = [0, np.nan]"),
    "all": (doctest(">>> all(x == 'a')\nTrue"), "x = np.array(['a', 'a'])", "x = np.array([], str)"),
    "testing": (cell("np.testing.assert_allclose(x, 3.5)"), "x = 3.5", "x = np.array([])"),
    "digits": (doctest(">>> x\n0.33333333"), "x = np.float64(1 / 3)", "x = 0.3333", "x = '0.33333333'"),
    "short": (doctest(">>> x\n0.5"), "x = np.float32(0.5)", "x = 0.54"),
    "rounded": (doctest(">>> x.round(4)\n0.125"), "x = np.float64(0.12501)", "x = np.float64(0.1253)"),
    "array": (
        doctest(">>> x\narray([0.5       , 0.66666667])"),
        "x = np.array([1 / 2, 2 / 3])",
        "x = np.array([0.5, 0.667])",
    ),
    "nested": (
        doctest(">>> x\n{'a': (1, 2), 'b': {3, 4}}"),
        "x = {'b': {4, 3}, 'a': (1, 2)}",
        "x = {'a': [1, 2], 'b': {3, 4}}",
    ),
    "index": (
        doctest(">>> x.columns\nIndex(['a', 'b'], dtype='object')"),
        "x = pd.DataFrame(columns=['a', 'b'])",
        "x = pd.DataFrame(columns=['b', 'a'])",
    ),
    "text_dtype": (doctest(">>> x.dtype\ndtype('O')"), "x = pd.Series(['a'])", "x = pd.Series([1])"),
    "dtype": (
        doctest(">>> x.dtype == np.dtype('int64')\nTrue"),
        "x = pd.Series([1])",
        "x = pd.Series(['a'])",
    ),
    "series": (
        doctest(">>> x\na    0.333333\nb         NaN\ndtype: float64"),
        "x = pd.Series({'a': 1 / 3, 'b': None})",
        "x = pd.Series({'a': 0.3333, 'b': None})",
    ),
    "frame": (
        doctest(">>> x\n   n     t\n0  1  None\n1  2     b"),
        "x = pd.DataFrame({'n': [1.0, 2], 't': [None, 'b']})",
        "x = pd.DataFrame({'n': [1, 2, 3], 't': [None, 'b', 'c']})",
    ),
    "equals": (
        cell("assert x.equals(pd.DataFrame({'a': [1], 'b': [2]}))"),
        "x = pd.DataFrame({'a': [1], 'b': [2]})",
        "x = pd.DataFrame({'b': [2], 'a': [1]})",
    ),
    "by_column": (
        doctest(">>> all(np.isclose(np.mean(x), [0] * 2))\nTrue"),
        "x = pd.DataFrame([[1, 2], [-1, -2]])",
        "x = pd.DataFrame([[1, -1]])",
    ),
    "table": (
        doctest(">>> x\ntown | km\nAyr  | 2\nEly  | 0.333333"),
        "x = Sheet(town=['Ayr', 'Ely'], km=[2, 1 / 3])",
        "x = Sheet(town=['Ayr', 'Ely'], km=[2, 0.3])",
        "x = 'town | km\\nAyr  | 2\\nEly  | 0.333333'",
        "x = Sheet(km=[2, 1 / 3], town=['Ayr', 'Ely'])",
    ),
    "table_type": (doctest(">>> type(x) is Sheet\nTrue"), "x = Sheet(a=[1])", "x = {'a': [1]}"),
    "tuple": (cell("assert x == [1, 4]"), "x = [1, 4]", "x = (1, 4)"),
    "float64": (doctest(">>> type(x) == np.float64\nTrue"), "x = np.mean([1, 2])", "x = 1.5"),
    "class": (doctest(">>> isinstance(x, type) and x != int\nTrue"), "x = np.str_", "x = int", "x = 'str'"),
    "ancestor": (
        cell("from collections.abc import Mapping\nassert isinstance(x, (Mapping, int))"),
        "x = Sheet()",
        "x = Yes()",
    ),
    "counter": (
        cell("from collections import Counter\nassert isinstance(x, Counter)"),
        "import collections\nx = collections.Counter('aa')",
        "x = {'a': 2}",
    ),
    "callable": (doctest(">>> callable(x[0])\nTrue"), "x = [max]", "x = [Yes()]"),
    "doc": (cell("assert f.__doc__"), "def f():\n    'Explains.'", "def f():\n    return 1"),
    "prints": (
        doctest(">>> f(4)\nRoom 4 is free"),
        "def f(n):\n    print('Room', n, 'is free')",
        "def f(n):\n    print('Room 5 is free')",
    ),
    "returns": (doctest(">>> f(4)\n8"), "def f(n):\n    return 2 * n", "def f(n):\n    print(8)"),
    "loop": (doctest(">>> for n in x:\n...     print(n, n * n)\n1 1\n2 4"), "x = [1, 2]", "x = [1]"),
    "stored": (cell("print('Checking')\nx + 1", "Checking\n3"), "x = 2", "x = 3"),
    "raises": (
        doctest(">>> f(-1)\nTraceback (most recent call last):\n    ...\nValueError: too small (-1)"),
        "def f(n):\n    raise ValueError(f'too small ({n})')",
        "def f(n):\n    raise TypeError(f'too small ({n})')",
        "def f(n):\n    return n",
    ),
    "own_error": (
        cell("from nose.tools import *\nwith assert_raises(Refused):\n    f()"),
        "class Refused(Exception): pass\ndef f():\n    raise Refused",
        "def f():\n    raise ValueError",
    ),
    "nose": (
        cell(
            "import nose.tools as nt\nnt.assert_almost_equal(f(3), 0.33, places=2)\n"
            "nt.assert_raises(ZeroDivisionError, f, 0)"
        ),
        "def f(n):\n    return 1 / n",
        "def f(n):\n    return 0.33",
    ),
    "hash": (
        doctest("""
            >>> import hashlib
            >>> def digest(value):
            ...     return hashlib.md5(str(value).encode()).hexdigest()[:8]
            >>> digest(x)
            'c4ca4238'
        """),
        "x = np.int64(1)",
        "x = 2",
    ),
    "seed": (
        doctest(">>> np.random.seed(1)\n>>> round(f(), 3)\n0.417"),
        "def f():\n    return np.random.rand()",
        "def f():\n    return np.random.rand(2)[1]",
    ),
    "endless": (
        cell("assert [n for n, _ in zip(f(), range(3))] == [0, 1, 2]"),
        "def f():\n    n = 0\n    while True:\n        yield n\n        n += 1",
        "def f():\n    yield 0",
    ),
    "axes": (
        cell("figure, axes = plt.subplots()\nf(axes)\nassert axes.get_xlabel() == 'km'\nplt.close(figure)"),
        "def f(axes):\n    axes.set_xlabel('km')",
        "def f(axes):\n    axes.set_ylabel('km')",
    ),
    "helper": (
        cell("""
            kept = double
            del double
            try:
                f(1)
            except NameError:
                pass
            else:
                raise AssertionError("f does not use double")
            finally:
                double = kept
            assert f(1) == 4
        """),
        "def double(n):\n    return 2 * n\ndef f(n):\n    return double(double(n))",
        "def f(n):\n    return 4 * n",
    ),
    "untouched": (
        cell("a = [2, 1]\nf(a)\nassert a == [2, 1]"),
        "def f(a):\n    return sorted(a)",
        "def f(a):\n    a.sort()",
    ),
    "in_place": (
        cell("a = np.array([2, 1])\nf(a)\nassert a[0] == 1"),
        "def f(a):\n    a.sort()",
        "def f(a):\n    return np.sort(a)",
    ),
    "scopes": (
        cell("x = [x * n for x in x]\nassert (lambda n: n + x[0])(1) == 7"),
        "x, n = [2], 3",
        "x, n = [2], 4",
    ),
    "builtin": (cell("sum = sum(x)\nassert sum == min"), "x, min = [1, 2], 3", "x, min = [1, 2], 1"),
    "effect": (
        cell("assert count == 0\nf()\nassert count == 1"),
        "count = 0\ndef f():\n    global count\n    count += 1",
        "count = 0\ndef f():\n    return count + 1",
    ),
    "operators": (
        doctest(
            ">>> a = Cash(1)\n>>> a.n = 2\n>>> a + a == Cash(4), a != Cash(1), str(a)\n"
            "(True, True, '$2')\n>>> a\n$2"
        ),
        CASH,
        CASH.replace("self.n + other.n", "self.n"),
        CASH.replace("self.n == other.n", "True"),
    ),
    "exists": (
        cell("import os\nassert os.path.exists('a.txt')"),
        "open('a.txt', 'w').close()",
        "open('b.txt', 'w').close()",
    ),
    "clash": (cell("student = seed + 1\nassert student == 3"), "seed = 2", "seed = 3"),
    "file": (
        cell("assert np.load('out.npy').shape == (2,)"),
        "np.save('out.npy', [1, 2])",
        "np.save('out.npy', [1])",
    ),
    "function": (
        SourceCase(
            "function", "def test_f(np, env):\n    assert np.isclose(env['x'], 2)\n\ntest_f(np, env) # IGNORE"
        ),
        "x = 2",
        "x = 3",
    ),
    "autotest": (
        cell("### AUTOTEST f(1); f(2)\n### HASHED AUTOTEST f(3)"),
        "def f(n):\n    return n * n",
        "def f(n):\n    return min(n * n, 4)",
    ),
}
ROUNDS = max(len(answers) for _, *answers in CASES.values())


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """First for a student with every right answer, and then for ones with the wrong answers."""
    root = tmp_path_factory.mktemp("converted")
    folder = root / "reference" / "moved"
    folder.mkdir(parents=True)
    (root / "course.toml").write_text('libraries = ["numpy", "pandas", "matplotlib.pyplot"]\n')
    cells, checks = [PRELUDE], []
    for name, (case, right, *_) in CASES.items():
        marked = f"# BEGIN SOLUTION\n{right}\n# END SOLUTION"
        cells += [("raw", f"# BEGIN QUESTION\nname: q_{name}"), marked, ("raw", "# END QUESTION")]
        converted = convert([QuestionTests(f"q_{name}", [case])], IMPORTS, [*IMPORTS, right])
        assert converted.failures == []
        checks.append(converted.text)
    (folder / "solution.ipynb").write_text(notebook(*cells))
    (folder / "checks.py").write_text("\n".join(checks))

    def work(at):
        answers = ((name, answers[min(at, len(answers) - 1)]) for name, (_, *answers) in CASES.items())
        return notebook(PRELUDE, *(one for name, code in answers for one in (code, f'check("q_{name}")')))

    with grading(open_course(root), "moved") as grade:
        return [grade({"moved.ipynb": work(at)}) for at in range(ROUNDS)]


@pytest.mark.parametrize("name", CASES)
def test_only_the_right_answer_passes(results, name):
    right, *wrong = (task(result, f"q_{name}") for result in results)
    assert right.score == 1, right.checks
    assert [[check.status for check in part.checks] for part in wrong] == [["failed"]] * len(wrong)


def text_of(*cases, name="q1", code=()):
    return convert([QuestionTests(name, list(cases))], IMPORTS, code).text


def test_a_check_reads_as_an_author_would_write_it():
    case = doctest(">>> # Count each ride once.\n>>> np.isclose(rides.km.sum() / len(rides), 4.5)\nTrue")
    hidden = SourceCase("cell", "total", "848.0", Fraction(3, 2), hidden=True, message="Add them all.")
    assert text_of(case, hidden) == dedent('''\
        import pytest

        from grader import close_to


        @pytest.mark.weight(2)
        @pytest.mark.public
        def test_q1_case_1(student):
            """Case 1 checks rides"""
            rides = student.rides
            assert rides.km.sum() / len(rides) == close_to(4.5, rtol=1e-05, atol=1e-08), "Count each ride once."


        @pytest.mark.weight(3)
        def test_q1_case_2(student):
            """Case 2 checks total"""
            assert student.total == close_to(848.0, rtol=1e-10), "Add them all."
    ''')


def test_a_later_cell_has_the_imports_and_definitions_of_an_earlier_one():
    first = cell("from statistics import mean\nsample = [1, 3]\nassert f(sample)")
    text = text_of(first, cell("assert f(sample) == mean(sample)"), code=["def f(x): ..."])
    assert "from statistics import mean" in text
    assert text.count("sample = [1, 3]") == 2


def test_a_name_from_a_starred_import_is_the_librarys_unless_the_notebook_sets_it():
    text = text_of(cell("assert e == pi"), code=["from math import *", "e = ..."])
    assert "from math import pi" in text and "student.e ==" in text


def test_a_module_beside_the_notebook_is_never_run(tmp_path, monkeypatch):
    (tmp_path / "course_tools.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    assert "student.tidy(1)" in text_of(cell("assert tidy(1)"), code=["from course_tools import *"])


def test_a_helper_module_that_only_a_test_imports_is_not_looked_for_in_the_students_notebook():
    case = cell("from plot_tools import assert_drawn\nassert_drawn(x)")
    converted = convert([QuestionTests("q1", [case])], ["from plot_tools import assert_drawn"], ["x = ..."])
    assert converted.failures == [("q1", 1, "it imports plot_tools, which is not an installed library")]


def test_a_seed_works_where_the_notebook_has_no_solution(tmp_path):
    case, right, _ = CASES["seed"]
    folder = tmp_path / "reference" / "moved"
    folder.mkdir(parents=True)
    (tmp_path / "course.toml").write_text('libraries = ["numpy"]\n')
    question = [("raw", "# BEGIN QUESTION\nname: q1"), "def f(): ...", ("raw", "# END QUESTION")]
    (folder / "solution.ipynb").write_text(
        notebook(("raw", "# ASSIGNMENT CONFIG\nsolution: false"), *question)
    )
    (folder / "checks.py").write_text(text_of(case))
    with grading(open_course(tmp_path), "moved") as grade:
        assert grade({"moved.ipynb": notebook("import numpy as np", right)}).score == 1


def test_a_check_is_marked_with_its_question_where_its_name_would_mislead():
    questions = [QuestionTests(name, [cell("assert x")]) for name in ("q1", "q1_case", "q-2")]
    text = convert(questions, []).text
    assert [line for line in text.splitlines() if "mark.task" in line] == [
        '@pytest.mark.task("q1")',
        '@pytest.mark.task("q-2")',
    ]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("%timeit f(1)", "not plain Python"),
        ("assert eval(answer) == 2", "uses eval"),
        ("import inspect\nassert 'for' not in inspect.getsource(f)", "uses inspect"),
        ("import absent_module\nassert absent_module.accepts(x)", "not an installed library"),
        ("a = [1]\nassert f(a) is not a", "one object"),
        ("rate = 2\nassert f(1) == 2", "sets rate, which the notebook's function f reads"),
        ("assert math.pi > 3", "pass for everyone"),
        ("kept = f\nf = abs\nassert g(-1) == 1\nf = kept", "replaces the notebook's function f"),
        ("assert np.load('a.npy', allow_pickle=True) == x", "pickle"),
    ],
)
def test_a_case_that_cannot_be_converted_is_kept_with_its_reason_and_passes_nobody(code, reason):
    converted = convert(
        [QuestionTests("q1", [SourceCase("cell", "assert x", hidden=True), cell(code)])],
        IMPORTS,
        ["def f(x): return x * rate"],
    )
    [(question, number, said)] = converted.failures
    assert (question, number) == ("q1", 2) and reason in said
    assert f"    # {code.splitlines()[-1]}\n" in converted.text
    checks = {}
    exec(converted.text, checks)
    with pytest.raises(pytest.skip.Exception):
        checks[converted.tests["q1"][1]](None)
