"""A result is the same whether the calls go to the child together or one by one."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.engine.helpers import CONFIG, grading, write_course

ASSIGNMENTS = """
[assignments.batched]
topics = ["basics"]
[assignments.plain]
topics = ["basics"]
shortcuts = false
"""
SOLUTION = '''
"""Basics
"""
from grader import task

@task(points=6, forbid=["statistics.fmean"])
def double(n):
    """[n, n]"""
    return [n, n]

@task(points=3)
def triple(n):
    """[n, n, n]"""
    return [n, n, n]

@task(points=2)
def once(n, noise):
    """[n]"""
    return [n]

@task(points=2)
def never(n, noise):
    """[]"""
    return [] if n else None

@task(points=2)
def size(n, items):
    """How many there are."""
    return len(items)
'''
# The two assignments have different seeds, so what is drawn must not show in a result.
CHECKS = """
import pytest

@pytest.mark.parametrize("n", [1, 2, 3])
def test_double(student, n):
    assert student.double(n) == [n, n]

def test_double_twice(student):
    assert student.double(4) == [4, 4]
    assert student.double(5) == [5, 5]

def test_double_with_a_second_try(student):
    assert student.double(6) == [6, 6] or student.double(7) == [7, 7]

def test_double_by_length(student):
    assert len(student.double(8)) == 2

@pytest.mark.parametrize("n", [9, 10, 11])
def test_triple(student, n):
    assert student.triple(n) == [n, n, n]

@pytest.mark.parametrize("n", [12, 13])
def test_once(student, rng, n):
    assert student.once(n, rng.random() < 1) == [n]

@pytest.mark.parametrize("n", [14, 15])
def test_never(student, rng, n):
    assert student.never(n, rng.random() < 1) == []

@pytest.mark.parametrize("n", [16, 17])
def test_size(student, reference, rng, n):
    assert student.size(n, reference.once(12, rng.random() < 1)) == 1
"""
TROUBLES = [
    "return None",
    "raise ValueError(len(CALLS))",
    "raise MemoryError",
    "raise SystemExit",
    "os._exit(3)",
    "while True: pass",
    "statistics.fmean([1])",
    "return Pair()",
    "return (n for _ in 'ab')",
    "return [n] * 400_000",
    "import no_such_library",
    "urllib.request.urlopen('http://data.invalid/x')",
    "open('notes.txt').read()",
    "globals().pop('triple')",
    "CALLS.clear()",
    # The answer depends on every call that this process has had.
    "return [n, n] if sum(CALLS) % 2 else None",
    "return [n] * 3 if len(CALLS) % 2 else None",
    "[None for _ in iter(lambda: time.process_time() > 0.25, True) if not CALLS]",
]


@pytest.fixture(scope="module")
def graders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batches")
    course = write_course(
        folder,
        config=CONFIG.replace("matplotlib.pyplot", "sqlite3") + ASSIGNMENTS,
        solution=SOLUTION,
        checks=CHECKS,
    )
    with grading(course, "batched") as batched, grading(course, "plain") as plain:
        yield batched, plain


def work(troubles):
    """Right answers, but for what happens first at each of these numbers."""
    first = "".join(f"    if n == {n}:\n        {trouble}\n" for n, trouble in troubles.items())
    code = "import os, statistics, sys, time, urllib.request\nCALLS = []\n"
    code += "class Pair:\n    def __len__(self):\n        CALLS.append(1)\n        return 2\n"
    for name, size in (("double", 2), ("triple", 3), ("once", 1), ("never", 0)):
        code += f"def {name}(n, noise=0):\n    CALLS.append(n)\n{first}    return [n] * {size}\n"
    code += f"def size(n, items):\n{first}    return len(items)\n"
    return {"basics.py": code, "notes.txt": "Mine."}


@settings(max_examples=25)
@given(st.dictionaries(st.integers(1, 17), st.sampled_from(TROUBLES), max_size=4))
@example({6: "return None", 8: "return [n, n] if CALLS[-2] == 7 else None"})
@example({2: "raise MemoryError", 3: "return [n, n] if CALLS == [3] else None"})
@example({2: "os._exit(3)", 10: "while True: pass"})
@example({8: "return Pair()", 9: "return [n] * 3 if CALLS[-2] == 1 else None"})
@example({12: "return None", 14: "urllib.request.urlopen('http://data.invalid/x')"})
@example({13: "raise SystemExit", 15: "import no_such_library"})
@example({12: "globals().pop('never')", 13: "return None"})
def test_batches_change_no_result(graders, troubles):
    batched, plain = (grade(work(troubles)) for grade in graders)
    assert batched.status == "graded"
    assert batched == plain


def test_tasks_share_a_batch_only_where_no_input_can_be_another_tasks_answer(graders):
    frames = "__import__('traceback').walk_stack(sys._getframe())"
    seen = f"{{r.task for f, _ in {frames} for v in f.f_locals.values() for r in getattr(v, 'requests', [])}}"

    def totals(condition):
        files = work(dict.fromkeys(range(1, 18), f"assert {condition.format(seen)}"))
        return [grade(files).score for grade in graders]

    assert totals("len({}) < 2") == [11, 15]
    assert totals("len({0}) < 2 or {0} == set(['once', 'never'])") == [15, 15]
    batched, plain = totals("not {}")
    assert batched < 11 and plain == 15


def test_code_has_the_same_depth_of_stack_however_it_is_run(graders):
    def scores_by_remainder(grade, imports):
        code = "import inspect{}\ndef triple(n):\n    return [n] * 3 * (len(inspect.stack(0)) % 3 == {})\n"
        return tuple(grade(code.format(imports, remainder)).score for remainder in range(3))

    # A student who names another library gets a clone of the fork server, as each further judge does.
    (scores,) = {scores_by_remainder(grade, imports) for grade in graders for imports in ("", ", sqlite3")}
    assert sorted(scores) == [0, 0, 3]
