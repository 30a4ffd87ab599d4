"""The fixtures of a check. Under plain pytest, the reference plays the student."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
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

    @cached_property
    def fixtures(self) -> dict[str, Any]:
        return {
            "student": Solution(self.student),
            "reference": Solution(self.reference),
            "rng": self.rng,
            "credit": partial(setattr, self, "credit"),
        }


SITTING = pytest.StashKey[Sitting]()


def _provided(request: pytest.FixtureRequest) -> Any:
    node = request.node
    if SITTING not in node.stash:
        course, topic_id = node.getparent(pytest.Module).stash[COURSE], node.path.parent.name
        namespace = vars(course.load(topic_id, "solution"))
        one, other = (Conversation(course.topic(topic_id), "", Local(namespace)) for _ in range(2))
        node.stash[SITTING] = Sitting(one, other, Draws(crc32(node.name.encode())))
        request.getfixturevalue("monkeypatch").chdir(course.root)
    return node.stash[SITTING].fixtures[request.fixturename]


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The student's functions, classes and variables."""
    return _provided(request)


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    """The same names, from `solution.py`."""
    return _provided(request)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    """The source of a check's inputs: secret when scored, open and small for an example."""
    return _provided(request)


@pytest.fixture
def credit(request: pytest.FixtureRequest) -> Any:
    """`credit(0.5)` makes a check that passes earn that share of its points."""
    return _provided(request)
