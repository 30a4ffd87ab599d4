"""One expression, worked out by the reference solution and by each of the topic's mistakes."""

from collections.abc import Callable
from copy import deepcopy
from types import ModuleType
from typing import Any

import numpy as np

from grader.course.decorators import Mistake, labels_in
from grader.quiz.base import Wrong, mistake_of
from grader.quiz.writing import Worked


class Solver:
    """`solve = Solver(solution, mistakes)`, then `solve(lambda s: s.correlation(x, y))`."""

    def __init__(self, solution: ModuleType, mistakes: ModuleType | None = None) -> None:
        self._solution = solution
        self._mistakes = labels_in(mistakes, Mistake)

    def __call__(self, expression: Callable[[Any], Any], *only: Callable[..., Any]) -> Worked:
        """Tries the mistakes that are named, or else all those of the tasks that the expression calls."""
        reference = _StandIn(self._solution, None)
        value = expression(reference)
        wrong = []
        for mistake in [*map(mistake_of, only)] or self._mistakes:
            if mistake.task not in reference.names_used:
                if only:
                    raise ValueError(f"{mistake.name} is a mistake in {mistake.task}, which is not called")
                continue
            try:
                with np.errstate(all="ignore"):
                    answer = expression(_StandIn(self._solution, mistake))
            except Exception:  # A wrong method that gives no answer gives no distractor.
                continue
            wrong.append(Wrong(answer, mistake.says, mistake.name, computed=True))
        return Worked(value, wrong)


class _StandIn:
    """The solution, with at most one task replaced by a mistake."""

    def __init__(self, solution: ModuleType, mistake: Mistake | None) -> None:
        self._solution = solution
        self._mistake = mistake
        self.names_used: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        self.names_used.add(name)
        right = getattr(self._solution, name)
        if self._mistake is None or self._mistake.task != name:
            return right
        wrong = self._mistake.function
        if not callable(right):
            return wrong()
        # Changing its arguments may be the very mistake, and the question still has to print them.
        return lambda *args, **kwargs: wrong(*deepcopy(args), **deepcopy(kwargs))
