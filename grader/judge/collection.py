"""Has pytest collect a course's checks once, so that each can be run for any number of students."""

import os
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from inspect import iscoroutinefunction, signature
from typing import Any, Generic, Literal, TypeVar

import pytest

from grader.course.folder import Course
from grader.errors import CourseError, did_you_mean
from grader.judge import discovery
from grader.judge.fixtures import CHECK_RUN, CheckRun
from grader.judge.matchers import strict_approx
from grader.judge.only_compares import only_compares
from grader.judge.ready_made import task_of
from grader.judge.stepping import steps_through

# They cost a sixth of the time, and some keep every report until the process ends.
_UNUSED_PLUGINS = """terminal terminalprogress debugging unittest capture legacypath pastebin assertion junitxml doctest
cacheprovider setuponly setupplan stepwise unraisableexception threadexception warnings logging reports faulthandler
subtests"""

_PLAIN_ARGUMENTS = pytest.StashKey[list[str]]()

Value = TypeVar("Value")


@dataclass(frozen=True)
class Case:
    """One run of a check function: a parametrised one has several."""

    id: str
    check: str
    title: str
    task: str
    weight: Fraction  # Of the whole check.
    run: Callable[[CheckRun], BaseException | None]  # Gives what the check raised.
    is_public: bool = False  # A notebook's handout has it too.
    only_compares: Callable[[], bool] = lambda: False  # It can tell once the check has run.


Cases = dict[str, list[Case]]  # By topic.


def raised_by(check: Callable[[], object]) -> BaseException | None:
    try:
        check()
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return error
    return None


def with_checks(course: Course, topics: Sequence[str], use: Callable[[Cases], Value]) -> Value:
    """Calls `use` while pytest's session is open, as the cases need it to be."""
    # A handout has only a notebook's public checks, and a notebook that people mark needs none.
    paths = {topic: course.checks_path(topic) for topic in topics}
    for topic in topics:
        if not paths[topic].is_file() and (course.handout or not _scored_by_checks(course, topic)):
            del paths[topic]
    if not paths:
        return use({topic: [] for topic in topics})
    pytest.approx = strict_approx  # type: ignore[assignment]
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):  # A stray `-k` would drop checks silently.
        os.environ.pop(variable, None)
    for topic, path in paths.items():
        course.load(topic, "solution")
        if course.load(topic, "checks") is None:
            raise CourseError(path, None, "this file is missing. Write the topic's checks in it.")
    driver = _Driver(course, topics, use)
    root = course.checks_path(topics[0]).parent.parent
    options = ["-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}"]
    options += [
        "--disable-plugin-autoload",
        "--import-mode=importlib",
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
    ]
    pytest.main([*options, *map(str, paths.values())], plugins=[discovery, driver])
    if driver.error or not driver.results:
        raise driver.error or CourseError(
            course.reference, None, "pytest could not start. Run: pytest reference"
        )
    return driver.results[0]


def _scored_by_checks(course: Course, topic_id: str) -> list[str]:
    return [task.name for task in course.topic(topic_id).tasks if task.kind != "written"]


class _Driver(Generic[Value]):
    def __init__(self, course: Course, topics: Sequence[str], use: Callable[[Cases], Value]) -> None:
        self._course, self._topics, self._use = course, topics, use
        self._raised: BaseException | None = None
        self.results: list[Value] = []
        self.error: BaseException | None = None

    def pytest_exception_interact(
        self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]
    ) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            self.error = CourseError(
                node.path, None, f"pytest cannot collect these checks: {call.excinfo.value}"
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.error:
                self.results.append(self._use({topic: self._cases(topic, session) for topic in self._topics}))
        except BaseException as error:  # pytest would print it as its own internal error.
            self.error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """Keeps the exception, and spares the cost of formatting it."""
        if call.excinfo and not self._raised:
            self._raised = call.excinfo.value
        assert call.when != "collect"
        outcome: Literal["failed", "passed"] = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, outcome, None, call.when)

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> None:
        """Notes a check for which pytest set up nothing but our fixtures and plain parameters.

        From then on it is simply called, which takes half the time.
        """
        item = pyfuncitem
        plain = item.stash[CHECK_RUN].fixtures | (item.callspec.params if hasattr(item, "callspec") else {})
        given = {name: value for name, value in item.funcargs.items() if name != "request"}
        names = list(signature(item.function).parameters)
        is_plain = all(name in plain and value is plain[name] for name, value in given.items())
        if (
            is_plain
            and item.instance is None
            and given.keys() >= set(names)
            and not iscoroutinefunction(item.function)
        ):
            item.stash[_PLAIN_ARGUMENTS] = names

    def _cases(self, topic_id: str, session: pytest.Session) -> list[Case]:
        items = [item for item in session.items if item.path.parent.name == topic_id]
        names = [task.name for task in self._course.topic(topic_id).tasks]
        worth = {task.name: task.points for task in self._course.topic(topic_id).tasks}
        cases = [self._case(item, names) for item in items if isinstance(item, pytest.Function)]
        for name in _scored_by_checks(self._course, topic_id) if not self._course.handout else ():
            if not any(case.task == name and (case.weight or not worth[name]) for case in cases):
                path = self._course.reference / topic_id / "checks.py"
                raise CourseError(
                    path,
                    None,
                    f"no check scores {name}. Add test_{name}_something here, or inputs= to its @task.",
                )
        return cases

    def _case(self, item: pytest.Function, tasks: list[str]) -> Case:
        name, line = item.originalname, item.function.__code__.co_firstlineno
        task = task_of(name, item.get_closest_marker("task"), tasks)
        if task not in tasks:
            remedy = (
                did_you_mean(task, tasks)
                or ' Name it test_<task>_..., or mark it @pytest.mark.task("<task>").'
            )
            raise CourseError(item.path, line, f"{name} belongs to no task.{remedy}")
        marked = item.get_closest_marker("weight")
        weight = marked.args[0] if marked and marked.args else 1
        if not (isinstance(weight, int | float) and 0 <= weight < 1e9):
            raise CourseError(item.path, line, "a weight must be a number, 0 or more.")
        spoken = name.removeprefix(f"test_{task}").replace("_", " ").strip().capitalize()
        title = (
            " ".join((item.function.__doc__ or "").split("\n\n")[0].split())
            or spoken
            or "Gives the right answer"
        )
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        pristine = deepcopy(parameters)

        is_lazy, stated = steps_through(item.function), self._course.topic(item.path.parent.name).task(task)

        def run(check_run: CheckRun) -> BaseException | None:
            return check_run.run(lambda: call(check_run), stated, is_lazy=is_lazy)

        def call(check_run: CheckRun) -> BaseException | None:
            if (names := item.stash.get(_PLAIN_ARGUMENTS, None)) is not None:
                values = check_run.fixtures | deepcopy(pristine)
                return raised_by(lambda: item.function(**{name: values[name] for name in names}))
            # Nothing may carry over to the next student: not parameters, `self`, or a wider fixture.
            parameters.update(deepcopy(pristine))
            if item.instance is not None:
                vars(item.instance).clear()
            item.stash[CHECK_RUN], self._raised = check_run, None
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            del item.stash[CHECK_RUN]
            return self._raised

        def is_comparison() -> bool:
            names = item.stash.get(_PLAIN_ARGUMENTS, None)
            return names is not None and only_compares(item.function, {*names} - pristine.keys())

        check = f"{item.cls.__name__}.{name}" if item.cls else name
        return Case(
            item.nodeid.partition("::")[2],
            check,
            title,
            task,
            Fraction(repr(weight)),
            run,
            bool(item.get_closest_marker("public")),
            is_comparison,
        )
