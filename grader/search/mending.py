"""Looks for one small edit, or two, with which the code passes every check and fresh inputs too."""

import ast
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from difflib import ndiff
from typing import NamedTuple

from grader.judge.trial import Trial
from grader.search.bench import Bench, GiveUp
from grader.search.candidates import candidates, tier
from grader.search.trees import Edit, line_of

PER_CANDIDATE = 5e-5  # What it costs to make one.
MOST_RIVALS = 30  # Edits that are tried after one has worked, to see whether another line serves as well.
MOST_FIRST_STEPS = 4


class Mend(NamedTuple):
    edits: list[Edit]
    needs_all: bool  # Or else any one of them is enough.
    lines: str  # Those that change, before and after.


class _Step(NamedTuple):
    """An edit that breaks nothing, and the trials that still fail with it."""

    edit: Edit
    failing: list[Trial]


class Mender:
    def __init__(self, bench: Bench, failing: list[Trial]) -> None:
        self._bench, self._failing = bench, failing
        self._steps: list[_Step] = []

    def by_one_edit(self, keeping: float) -> Mend | None:
        """`keeping` is the budget that it leaves for other means."""
        found: list[Edit] = []
        rivals, passing = 0, self._others(self._failing)
        for edit in self._candidates(self._failing):
            if found:
                if tier(edit) > tier(found[0]) or edit.gain < found[0].gain or rivals == MOST_RIVALS:
                    break
                if any(_lines(edit) & _lines(other) for other in found):
                    continue
                rivals += 1
            elif self._bench.budget.left < keeping:
                break
            try:
                with edit.applied():
                    still = self._still_failing(self._failing, passing)
            except GiveUp:
                break
            if still == []:
                found.append(edit)
            elif still and (len(still) < len(self._failing) or still[0] not in self._failing):
                self._steps.append(_Step(edit, still))
            elif edit.gain > 0 and edit.rank == 1 and self._bench.has_answered:
                self._steps.append(_Step(edit, self._failing))
        return Mend(found, False, self._changed_lines(found[:1])) if found else None

    def by_two_edits(self, keeping: float) -> Mend | None:
        """The first must mend some cases and break none; or else both must lead towards the reference."""
        steps = sorted(
            self._steps,
            key=lambda step: (step.failing is self._failing, step.edit.rank > 2, len(step.failing)),
        )
        with suppress(GiveUp):
            for first, failing in steps[:MOST_FIRST_STEPS]:
                with first.applied():
                    second = self._second_edit(failing, (self._bench.budget.left + keeping) / 2)
                if second:
                    return Mend([first, second], True, self._changed_lines([first, second]))
        return None

    def _second_edit(self, failing: list[Trial], keeping: float) -> Edit | None:
        passing = self._others(failing)
        for edit in self._candidates(failing):
            if self._bench.budget.left < keeping or (failing is self._failing and tier(edit) > 2):
                break
            if failing is not self._failing or edit.gain > 0:
                with edit.applied():
                    if self._still_failing(failing, passing) == []:
                        return edit
        return None

    def _candidates(self, failing: list[Trial]) -> Iterator[Edit]:
        bench = self._bench
        for batch in candidates(bench.draft.scopes(), bench.lines_run(failing[0])):
            bench.budget.charge(PER_CANDIDATE * len(batch))
            yield from batch

    def _others(self, failing: list[Trial]) -> list[Trial]:
        return [trial for trial in self._bench.trials if trial not in failing]

    def _still_failing(self, failing: list[Trial], passing: list[Trial]) -> list[Trial] | None:
        """None if the code, as it stands, is no better than before."""
        bench = self._bench
        if not (bench.load(if_new=True) and bench.passes(failing[:1]) and bench.passes(passing)):
            return None
        still = [trial for trial in failing[1:] if not bench.put(trial).passed]
        return still or ([] if bench.passes(bench.fresh) else bench.fresh[:1])

    def _changed_lines(self, edits: list[Edit]) -> str:
        tree = self._bench.draft.tree
        before = ast.unparse(tree).splitlines()
        with ExitStack() as stack:
            for edit in edits:
                stack.enter_context(edit.applied())
            after = ast.unparse(tree).splitlines()
        return "\n".join(line for line in ndiff(before, after) if line[0] in "+-")


def _lines(edit: Edit) -> set[int]:
    return set(map(line_of, edit.blames))
