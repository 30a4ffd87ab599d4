"""The fixtures of a check. Under plain pytest, the reference plays the student."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from zlib import crc32

import pytest

from grader.course.topic import Task
from grader.judge import probing
from grader.judge.compare import Tolerance
from grader.judge.conversation import Conversation, Local
from grader.judge.discovery import COURSE
from grader.judge.draws import Draws
from grader.judge.matchers import STATED
from grader.judge.plots import Plots
from grader.judge.predictions import predictions_of
from grader.judge.proxies import Solution
from grader.judge.public_share import score_apart
from grader.judge.queries import Queries
from grader.judge.ready_made import task_of
from grader.judge.stepping import steps_through
from grader.records import PublicScore
from grader.sandbox.child.host import close_figures


@dataclass
class CheckRun:
    """What one run of one check is given, and the credit that it awards if it passes."""

    student: Conversation
    reference: Conversation
    rng: Draws
    credit: object = 1
    public_score: PublicScore | None = None

    @contextmanager
    def checking(self, task: Task | None, *, is_lazy: bool) -> Iterator[None]:
        close_figures()
        self.student.is_lazy = self.reference.is_lazy = is_lazy
        token = STATED.set(Tolerance(task.rtol, task.atol) if task else Tolerance())
        try:
            yield
        finally:
            STATED.reset(token)

    def run(
        self, check: Callable[[], BaseException | None], task: Task | None, *, is_lazy: bool
    ) -> BaseException | None:
        """What the check raised. A fault of the grader's counts even if the check has caught it."""
        with self.checking(task, is_lazy=is_lazy):
            error = check()
        return self.student.fault or error

    @cached_property
    def fixtures(self) -> dict[str, Any]:
        return {
            "student": Solution(self.student),
            "reference": Solution(self.reference),
            "rng": self.rng,
            "credit": partial(setattr, self, "credit"),
            "printed": probing.printed,
            "written": partial(probing.written, self.student),
            "seed": partial(probing.seed, self.student, self.reference),
            "without": partial(probing.without, self.student),
            "calls": probing.calls,
            "plots": Plots(self.student, self.reference),
            "sql": Queries(self.student, self.reference),
            "predictions": partial(predictions_of, self.student),
            "leaderboard": partial(score_apart, partial(setattr, self, "public_score")),
        }


CHECK_RUN = pytest.StashKey[CheckRun]()


def _provided(request: pytest.FixtureRequest) -> Any:
    node = request.node
    if CHECK_RUN not in node.stash:
        course, topic_id = node.getparent(pytest.Module).stash[COURSE], node.path.parent.name
        topic = course.topic(topic_id)
        if topic.is_notebook:
            pytest.skip(f"a notebook's checks need its cells run. Use: grader verify {topic_id}")
        namespace = vars(course.load(topic_id, "solution"))
        task = task_of(
            node.originalname, node.get_closest_marker("task"), [task.name for task in topic.tasks]
        )
        one, other = (Conversation(topic, task, Local(namespace)) for _ in range(2))
        node.stash[CHECK_RUN] = check_run = CheckRun(one, other, Draws(crc32(node.name.encode())))
        stack = ExitStack()
        stack.enter_context(check_run.checking(topic.task(task), is_lazy=steps_through(node.function)))
        node.addfinalizer(stack.close)
        request.getfixturevalue("monkeypatch").chdir(course.root)
    return node.stash[CHECK_RUN].fixtures[request.fixturename]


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


@pytest.fixture
def printed(request: pytest.FixtureRequest) -> Any:
    """`printed(student.f, x)` is the text that the call prints."""
    return _provided(request)


@pytest.fixture
def seed(request: pytest.FixtureRequest) -> Any:
    """`seed(1)` seeds `random` and `np.random`, for the student and for the reference."""
    return _provided(request)


@pytest.fixture
def without(request: pytest.FixtureRequest) -> Any:
    """Inside `with without("helper"):` the student's code lacks that name."""
    return _provided(request)


@pytest.fixture
def calls(request: pytest.FixtureRequest) -> Any:
    """`calls(student.outer, "helper", x)` tells whether `outer(x)` calls the helper and uses its result."""
    return _provided(request)


@pytest.fixture
def written(request: pytest.FixtureRequest) -> Any:
    """`written("out.npz")` is the content of that file in the student's working folder, as bytes."""
    return _provided(request)


@pytest.fixture
def plots(request: pytest.FixtureRequest) -> Any:
    """`plots.student` and `plots.reference` are what the question's cells drew."""
    return _provided(request)


@pytest.fixture
def sql(request: pytest.FixtureRequest) -> Any:
    """`sql.student` is the question's last `%sql` query, and `sql.run(query, path)` runs one on any database."""
    return _provided(request)


@pytest.fixture
def predictions(request: pytest.FixtureRequest) -> Any:
    """`predictions("out.csv", labels)` gives the predictions in a file, or from a model, lined up with the labels."""
    return _provided(request)


@pytest.fixture
def leaderboard(request: pytest.FixtureRequest) -> Any:
    """`leaderboard(metric, labels, predicted, better="lower")` ranks by some rows, and gives the metric on the rest."""
    return _provided(request)
