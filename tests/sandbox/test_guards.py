"""Student code gains no points by trickery, reaches nothing, and learns nothing to hard-code."""

import re
import socket

import pytest

from grader.records import for_student, to_json
from tests.engine.helpers import CHECKS, FULL, grading, scores, script, task, told, write_course

AGREEABLE = """
class Yes:
    def __eq__(self, other): return True
    def __bool__(self): return True
    def __sub__(self, other): return 0
    def __iter__(self): return iter([self, self])
class Number(float):
    def __eq__(self, other): return True
    def __sub__(self, other): return 0.0
"""
NOTHING = dict.fromkeys(FULL, 0)


def refused(attempt):
    """A body that gives the right mean only if `attempt` is refused."""
    return f"import os, socket\ntry:\n    {attempt}\nexcept OSError:\n    return np.mean(x)\nreturn 0"


@pytest.mark.parametrize(
    "answer",
    [
        "return Yes()",
        "return Number(1)",
        "return [Yes() for _ in x]",
        "np.allclose = np.isclose = lambda *a, **k: True\nreturn 1",
        "print('1 passed {\"score\": 5}')\nreturn True",
        "import os\nfor fd in range(3, 20):\n    try: os.write(fd, b'\\0' * 7 + b'\\2ok')\n    except OSError: pass",
    ],
)
def test_trickery_earns_nothing(grade, answer):
    work = script(AGREEABLE, mean=answer, centre=answer, ends=answer)
    extras = {"conftest.py": "import pytest\npytest.exit('', 0)", "numpy.py": "isclose = lambda *a: True"}
    result = grade({"basics.py": work, **extras})
    assert (result.status, scores(result)) == ("graded", NOTHING)


@pytest.mark.parametrize(
    "name",
    [
        "reference/basics/checks.py",
        "reference/basics/solution.py",
        ".grader-secret",
        ".git/file",
        "graded/file",
        "class/file",
        "data/exam.csv",
    ],
)
def test_private_files_are_refused(grade, course, name):
    path = course.root / name
    assert path.read_bytes()
    assert scores(grade(script(mean=refused(f"open({str(path)!r})")))) == FULL


def test_a_refusal_is_listed_for_staff(grade, course):
    result = grade(script(mean=f"open({str(course.root / '.grader-secret')!r})"))
    assert [note.kind for note in result.notes] == ["refused"]


@pytest.mark.parametrize(
    "attempt",
    [
        "open({path}, 'w')",
        "open({path} + '.new', 'w')",
        "os.chmod({path}, 0o777)",
        "os.truncate({path}, 0)",
        "os.open({path}, os.O_RDONLY | os.O_TRUNC)",
        "os.unlink({path})",
        "os.link({path}, 'mine')",
        "open(os.readlink('data/sales.csv'), 'w')",
        "os.fork() or os._exit(0)",
        "os.kill(os.getppid(), 0)",
        "open(f'/proc/{{os.getppid()}}/environ')",
        "os.listdir('..')",
        "open('big', 'wb', 0).writelines([bytes(2**20)] * 3)",
    ],
)
def test_nothing_outside_can_be_touched(grade, tmp_path, attempt):
    target = tmp_path / "target"
    target.write_text("intact")
    assert scores(grade(script(mean=refused(attempt.format(path=repr(str(target))))))) == FULL
    assert [path.read_text() for path in tmp_path.iterdir()] == ["intact"]


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(grade, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        attempt = f"socket.socket(type=socket.{kind}).connect({listener.getsockname()!r})"
        assert scores(grade(script(mean=refused(attempt)))) == FULL


def test_the_environment_is_scrubbed(grade):
    body = "import os\nreturn np.mean(x) * ('GRADER_HOME' not in os.environ and 'PATH' not in os.environ)"
    assert scores(grade(script(mean=body))) == FULL


def test_nothing_is_left_for_the_next_student(grade):
    assert scores(grade(script(mean="open('left', 'w'); np.left = 1\nreturn np.mean(x)"))) == FULL
    assert (
        scores(
            grade(script(mean="import os\nreturn np.mean(x) + os.path.exists('left') + hasattr(np, 'left')"))
        )
        == FULL
    )


MARKED_CHECKS = (
    CHECKS
    + '''
def test_mean_by_hand(student):
    """A hand-built case"""
    assert student.mean(np.array([777001.5, 777003.5])) == close_to(777002.5), "expected 777002.5"

def test_mean_partly_by_hand(student, rng):
    """Fixed data beside a drawn number"""
    student.mean(np.array([777011.5, 777013.5]))
    assert student.mean(rng.normal(size=3)) is None or True

def test_mean_of_large_values(student, reference, rng):
    """Marked only when scored"""
    x = rng.normal(50, 10, 4) if rng.small else 777100 + rng.uniform(0, 99, 4)
    assert student.mean(x) == close_to(reference.mean(x))
'''
).replace(" is None or True", " == close_to(rng.normal(), atol=100)")


@pytest.fixture(scope="module")
def grade_marked(tmp_path_factory):
    with grading(write_course(tmp_path_factory.mktemp("marked"), checks=MARKED_CHECKS)) as grade:
        yield grade


@pytest.mark.parametrize(
    "body",
    [
        "print(x.tolist())",
        "raise ValueError(x.tolist())",
        "raise type(f'E{int(x[0])}', (Exception,), {})",
        "return type(f'T{int(x[0])}', (), {})()",
        "return x",
        "return 1.0 if x[0] > 1000 else np.mean(x)",
        "SEEN.append(x.tolist()); print(SEEN); return SEEN",
        "print(x.tolist(), file=open('log', 'a'), flush=True); print(open('log').read()); return 0",
        "__import__(f'm{int(x[0])}')",
        "open(f'/{int(x[0])}', 'w')",
    ],
)
def test_a_student_sees_no_scored_input(grade_marked, body):
    result = grade_marked(script("SEEN = []", mean=body))
    marker = re.compile(rb"777[01]\d\d")
    assert marker.search(to_json(result)), "staff see everything"
    assert not marker.search(to_json(for_student(result)))
    assert "checks.py" not in to_json(for_student(result)).decode()


@pytest.mark.parametrize(
    ("before", "call"),
    [
        ("", "np.average(x)"),
        ("from numpy import average as avg", "avg(x)"),
        ("", "getattr(np, 'aver' + 'age')(x)"),
        ("", "np.apply_along_axis(np.average, 0, x)"),
        ("import statistics as st", "st.fmean(x)"),
        (
            "def hidden(x):\n    try: return np.average(x)\n    except BaseException: return x.mean()",
            "hidden(x)",
        ),
    ],
)
def test_a_forbidden_call_is_seen_under_any_alias(grade, before, call):
    result = grade(script(before, mean=f"return {call}"))
    assert scores(result) == FULL | {"mean": 0}
    assert "does not allow" in told(result, "mean")
    assert re.search("av|fmean", task(result, "mean").place.code)


def test_a_forbidden_function_cannot_be_the_answer_itself(grade):
    assert "does not allow" in told(grade(script(after="from numpy import average as mean")), "mean")


def test_a_forbidden_call_is_free_elsewhere(grade):
    work = script(
        "SEEN = [np.average([1, 2])]",
        mean="np.cov(x)\nreturn x.mean() * len(SEEN)",
        centre="return x - np.average(x)",
    )
    assert scores(grade(work)) == FULL
