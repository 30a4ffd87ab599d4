"""Which task each check scores, and the checks against the reference that an author need not write."""

from collections.abc import Iterator
from inspect import isroutine
from typing import Any

import pytest

from grader.course.decorators import Inputs, labels_in
from grader.course.folder import Course
from grader.judge.matchers import close_to

DRAWS = 3


def task_of(check: str, mark: pytest.Mark | None, tasks: list[str]) -> str:
    """The task that a check's marker names, or else the longest one with which its own name starts."""
    if mark and mark.args:
        return str(mark.args[0])
    return max((task for task in tasks if f"{check}_".startswith(f"test_{task}_")), key=len, default="")


def add_ready_made_checks(course: Course, topic_id: str, checks: dict[str, Any]) -> None:
    """Adds one for each task that declares `inputs`, and for each variable that has no check."""
    for inputs in labels_in(course.load(topic_id, "solution"), Inputs):
        checks.setdefault(f"test_{inputs.task}_on_drawn_inputs", _agreement(inputs))
    tasks = course.topic(topic_id).tasks
    checked = set(_checked_tasks(checks, [task.name for task in tasks], None))
    for task in tasks:
        if task.kind == "variable" and task.name not in checked:
            name = f"test_{task.name}"
            while name in checks:  # The name is taken by a check of another task.
                name += "_value"
            checks[name] = _same_value(task.name)


def _checked_tasks(members: dict[str, Any], tasks: list[str], outer: pytest.Mark | None) -> Iterator[str]:
    """The task of each check that pytest will find in a module or a class."""
    outer = _task_mark(members) or outer
    for name, member in members.items():
        if name.startswith("Test") and isinstance(member, type):
            inherited = {key: value for base in reversed(member.__mro__) for key, value in vars(base).items()}
            yield from _checked_tasks(inherited, tasks, outer)
        elif name.startswith("test") and isroutine(member):
            yield task_of(name, _task_mark(getattr(member, "__dict__", {})) or outer, tasks)


def _task_mark(attributes: dict[str, Any]) -> pytest.Mark | None:
    marks = attributes.get("pytestmark", [])
    marks = [getattr(mark, "mark", mark) for mark in (marks if isinstance(marks, list) else [marks])]
    return next((mark for mark in marks if mark.name == "task"), None)


def _agreement(inputs: Inputs) -> object:
    @pytest.mark.task(inputs.task)
    @pytest.mark.parametrize("draw", range(DRAWS))
    def check(student: Any, reference: Any, rng: Any, draw: int) -> None:
        """Gives the right answer on random inputs"""
        drawn = inputs.function(rng)
        arguments = drawn if isinstance(drawn, tuple) else (drawn,)
        assert getattr(student, inputs.task)(*arguments) == close_to(
            getattr(reference, inputs.task)(*arguments)
        )

    return check


def _same_value(name: str) -> object:
    @pytest.mark.task(name)
    def check(student: Any, reference: Any) -> None:
        """Has the right value"""
        assert getattr(student, name) == close_to(getattr(reference, name))

    return check
