"""How much processor time each top-level statement gets."""

from grader.course.config import Limits
from grader.sandbox.parent.program import Program

# Each statement gets `load_seconds` of its own until those like it have used this many times that together.
FULL_SHARES = 4
# Then each gets a small share, and after this many times it gets nothing.
LAST_SHARE = 6
SMALL_SHARE = 1 / 20


class LoadBudget:
    """Statements that an answer needs are counted apart from the others, which so cannot use up its time."""

    def __init__(self, program: Program, limits: Limits) -> None:
        self._program, self._limit = program, limits.load_seconds
        self._spent = {True: 0.0, False: 0.0}
        for step, stop in program.stops:
            if stop.kind in ("time", "waiting"):
                self.spend(step, self._limit)

    def spend(self, step: int, seconds: float) -> None:
        self._spent[step in self._program.needed] += seconds

    def seconds_for(self, step: int) -> float:
        spent = self._spent[step in self._program.needed] / self._limit
        return self._limit * (1 if spent < FULL_SHARES else SMALL_SHARE if spent < LAST_SHARE else 0)
