"""Checks that an author need not write: agreement with the reference."""

from typing import Any

import pytest

from grader.course.folder import Course
from grader.course.marks import Inputs, marks_in
from grader.judge.matchers import close_to

DRAWS = 3


def add_ready_made_checks(course: Course, topic_id: str, checks: dict[str, Any]) -> None:
    """Adds one for each task that declares `inputs`, and for each variable that has no check."""
    for mark in marks_in(course.load(topic_id, "solution"), Inputs):
        checks.setdefault(f"test_{mark.task}_on_drawn_inputs", _agreement(mark))
    for task in course.topic(topic_id).tasks:
        if task.kind == "variable" and not any(
            f"{name}_".startswith(f"test_{task.name}_") for name in checks
        ):
            checks[f"test_{task.name}"] = _same_value(task.name)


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
    def check(student: Any, reference: Any) -> None:
        """Has the right value"""
        assert getattr(student, name) == close_to(getattr(reference, name))

    return check
