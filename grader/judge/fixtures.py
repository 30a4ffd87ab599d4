"""The fixtures of a check. Under plain pytest, the reference plays the student."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

import pytest

from grader.judge.conversation import Conversation, Local
from grader.judge.discovery import COURSE
from grader.judge.draws import Draws
from grader.judge.proxies import Solution


@dataclass
class Sitting:
    """What one run of one check is given, and the credit that it awards if it passes."""

    student: Conversation
    reference: Conversation
    rng: Draws
    credit: object = 1


SITTING = pytest.StashKey[Sitting]()


def _sitting(request: pytest.FixtureRequest) -> Sitting:
    node = request.node
    if SITTING not in node.stash:
        course, topic_id = node.getparent(pytest.Module).stash[COURSE], node.path.parent.name
        namespace = vars(course.load(topic_id, "solution"))
        one, other = (Conversation(course.topic(topic_id), "", Local(namespace)) for _ in range(2))
        node.stash[SITTING] = Sitting(one, other, Draws(crc32(node.name.encode())))
        request.getfixturevalue("monkeypatch").chdir(course.root)
    sitting: Sitting = node.stash[SITTING]
    return sitting


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Solution:
    """The student's functions, classes and variables."""
    return Solution(_sitting(request).student)


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Solution:
    """The same names, from `solution.py`."""
    return Solution(_sitting(request).reference)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Draws:
    """The source of a check's inputs: secret when scored, open and small for an example."""
    return _sitting(request).rng


@pytest.fixture
def credit(request: pytest.FixtureRequest) -> Callable[[float], None]:
    """`credit(0.5)` makes a check that passes earn that share of its points."""
    sitting = _sitting(request)
    return lambda share: setattr(sitting, "credit", share)
