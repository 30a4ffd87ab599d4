"""Looks for one small edit, or a few, with which the code passes every check and fresh inputs too."""

import ast
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from difflib import ndiff
from typing import NamedTuple

from grader.judge.trial import Trial
from grader.search.bench import Bench, GiveUp
from grader.search.candidates import candidates, tier
from grader.search.trees import Edit, line_of

PER_CANDIDATE = 5e-5  # What it costs to make one.
MOST_RIVALS = 30  # Edits that are tried after one has worked, to see whether another line serves as well.
MOST_EDITS = 3
MOST_STEPS_FOLLOWED = 3
LAST_TIER = 6


class Mend(NamedTuple):
    edits: list[Edit]
    needs_all: bool  # Or else any one of them is enough.
    lines: str  # Those that change, before and after.


class _Step(NamedTuple):
    """An edit that does not mend the code alone, and the trials that still fail with it."""

    edit: Edit
    failing: list[Trial]
    is_proven: bool  # It mends some trials and breaks none. Otherwise it only looks right.


class Mender:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def mend(self, failing: list[Trial], keeping: float) -> Mend | None:
        """`keeping` is the budget that it leaves for other means."""
        with suppress(GiveUp):
            found, steps = self._round(failing, (self._bench.budget.left + keeping) * 0.4, MOST_RIVALS)
            if found:
                return Mend(found, False, self._changed_lines(found[:1]))
            if chain := self._onwards(steps, keeping, MOST_EDITS - 1):
                chain = self._needed(chain)
                return Mend(chain, len(chain) > 1, self._changed_lines(chain))
        return None

    def _round(
        self, failing: list[Trial], keeping: float, rivals: int = 0, last_tier: int = LAST_TIER
    ) -> tuple[list[Edit], list[_Step]]:
        """Edits of which each mends the code; and, while there is none, those that are a step on the way."""
        bench, passing = self._bench, [trial for trial in self._bench.trials if trial not in failing]
        found: list[Edit] = []
        steps: list[_Step] = []
        lines_run, was_an_error = bench.lines_run(failing[0]), not bench.has_answered
        for edit in self._candidates(lines_run):
            if tier(edit) > last_tier or (bench.budget.left < keeping and not found):
                break
            if found:
                if tier(edit) > tier(found[0]) or edit.gain < found[0].gain or not rivals:
                    break
                if any(_lines(edit) & _lines(other) for other in found):
                    continue
                rivals -= 1
            with edit.applied():
                still = self._still_failing(failing, passing)
            if still == []:
                found.append(edit)
            elif still:
                steps.append(_Step(edit, still, True))
            elif bench.has_answered and tier(edit) <= was_an_error:
                steps.append(_Step(edit, failing, False))
        return found, steps

    def _onwards(self, steps: list[_Step], keeping: float, more: int) -> list[Edit]:
        """One of the steps, and up to `more` edits after it. What only looks right must be followed by the like."""
        steps.sort(key=lambda step: (not step.is_proven, step.edit.rank > 2, len(step.failing)))
        for edit, failing, is_proven in steps[: MOST_STEPS_FOLLOWED * more]:
            floor = (self._bench.budget.left + keeping) / 2
            with edit.applied():
                found, onward = self._round(
                    failing, floor, 0, LAST_TIER if is_proven and more > 1 else 4 if is_proven else 1
                )
                onward = [step for step in onward if step.is_proven and step.edit.rank < 3 and more > 1]
                rest = found or self._onwards(onward, (floor + keeping) / 2, more - 1)
            if rest:
                return [edit, *rest]
        return []

    def _needed(self, chain: list[Edit]) -> list[Edit]:
        """A later edit may have made an earlier one idle, whose line is then not at fault."""
        bench = self._bench
        for idle in chain[:-1]:
            if idle not in chain:  # It was rebuilt without an earlier one.
                continue
            at = chain.index(idle)
            later = [each for edit in chain[at + 1 :] if (each := _apart_from(edit, idle))]
            if len(later) == len(chain) - at - 1:
                with _all_applied(rest := [*chain[:at], *later]):
                    if bench.load() and bench.passes(bench.trials) and bench.passes(bench.fresh):
                        chain = rest
        return chain

    def _candidates(self, lines_run: set[int]) -> Iterator[Edit]:
        bench = self._bench
        for batch in candidates(bench.draft.scopes(), lines_run):
            bench.budget.charge(PER_CANDIDATE * len(batch))
            yield from batch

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
        with _all_applied(edits):
            after = ast.unparse(tree).splitlines()
        return "\n".join(line for line in ndiff(before, after) if line[0] in "+-")


@contextmanager
def _all_applied(edits: list[Edit]) -> Iterator[None]:
    with ExitStack() as stack:
        for edit in edits:
            stack.enter_context(edit.applied())
        yield


def _apart_from(later: Edit, earlier: Edit) -> Edit | None:
    """The later edit as it would be without the earlier one. None where the two cannot be told apart."""
    (slot, new), *more = earlier.changes
    if not isinstance(new, list):
        return None if _lines(later) & _lines(earlier) else later
    added = [node for node in new if node not in slot.get()]
    if more or len(new) - len(added) != len(slot.get()):  # It does more than insert statements.
        is_apart = not (
            _lines(later) & _lines(earlier) or any(isinstance(each, list) for _, each in later.changes)
        )
        return later if is_apart else None
    changes = [
        (each, [node for node in block if node not in added] if each == slot else block)
        for each, block in later.changes
    ]
    return replace(later, changes=changes)


def _lines(edit: Edit) -> set[int]:
    return set(map(line_of, edit.blames))
