"""A batch counts only if the checks go on to ask exactly what it held."""

from contextlib import closing, suppress

import pytest

from grader.engine.worker import make_launcher
from grader.sandbox.parent.batching import BatchingSession
from grader.sandbox.parent.program import prepare_script
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.sandbox.protocol.messages import Request, encode


@pytest.fixture(scope="module")
def launcher(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scratch")
    with closing(make_launcher(course, course.assignment("basics"), folder, confined=False)) as launcher:
        yield launcher


def reading(name):
    return encode(Request("mean", "read", name))


@pytest.mark.parametrize(
    ("checks", "is_in_doubt"),
    [(["a", "b", "c"], False), (["a", "c", "b"], True), (["a", "b"], True), (["a", "b", "ca"], True)],
    ids=["as sent", "another order", "one left over", "a second call"],
)
def test_any_other_course_of_events_is_doubted(course, launcher, checks, is_in_doubt):
    program = prepare_script(b"def mean(x): pass\na, b, c = 1, 2, 3", course.topic("basics"), [], [])
    with BatchingSession(launcher, program, course.assignment("basics").limits) as session, suppress(Stopped):
        session.expect([*map(reading, "abc")])
        for names in checks:
            session.begin(Allowance(10, 1000))
            for name in names:
                session.ask(reading(name), None)
    assert session.is_in_doubt == is_in_doubt
