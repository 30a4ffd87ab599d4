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
from grader.search.data_flow import linked_lines, returning_at_once
from grader.search.trees import Edit, line_of

PER_CANDIDATE = 5e-5  # What it costs to make one.
MOST_RIVALS = 30  # Edits that are tried after one has worked, to see whether another line serves as well.
RESERVE = 0.2  # Of the budget. A search that runs out while it looks for rivals says nothing.
MOST_EDITS = 3
MOST_STEPS_FOLLOWED = 3
LAST_TIER = 6
LAST_RIVAL_TIER = 2  # Beside a small edit that leads towards the reference, which is seldom a false sign.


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
            edits = self._candidates(failing)
            found, steps = self._round(edits, failing, (self._bench.budget.left + keeping) * 0.4)
            if found:
                return Mend(self._with_rivals(found, edits, failing), False, self._changed_lines([found]))
            if chain := self._onwards(steps, keeping, MOST_EDITS - 1):
                chain = self._needed(chain)
                return Mend(chain, len(chain) > 1, self._changed_lines(chain))
        return None

    def _round(
        self, edits: Iterator[Edit], failing: list[Trial], keeping: float, last_tier: int = LAST_TIER
    ) -> tuple[Edit | None, list[_Step]]:
        """The first edit that mends the code; and, before it, those that are a step on the way."""
        bench, passing = self._bench, self._passing(failing)
        steps: list[_Step] = []
        was_an_error = not bench.has_answered
        for edit in edits:
            if tier(edit) > last_tier or bench.budget.left < keeping:
                break
            with edit.applied():
                still = self._still_failing(failing, passing)
            if still == []:
                if not self._does_the_later_work(edit):
                    return edit, steps
            elif still:
                steps.append(_Step(edit, still, True))
            elif bench.has_answered and tier(edit) <= was_an_error:
                steps.append(_Step(edit, failing, False))
        return None, steps

    def _with_rivals(self, first: Edit, others: Iterator[Edit], failing: list[Trial]) -> list[Edit]:
        """Edits to other lines that serve as well. On a line linked to its own, a less likely one counts too."""
        found, passing, tries = [first], self._passing(failing), MOST_RIVALS
        linked = linked_lines(self._bench.draft.tree, first) - _lines(first)
        last_tier = LAST_RIVAL_TIER if tier(first) == 0 else LAST_TIER
        for edit in others:
            if not (tries > 0 and tier(edit) == tier(first) and edit.gain >= first.gain):
                if found[1:] or not linked or tier(edit) > last_tier or self._bench.budget.left < RESERVE:
                    break
                if not _lines(edit) <= linked:
                    continue
            if any(_lines(edit) & _lines(other) for other in found):
                continue
            tries -= 1
            with edit.applied():
                is_mended = self._still_failing(failing, passing) == []
            if is_mended and not self._does_the_later_work(edit):
                found.append(edit)
        return found

    def _does_the_later_work(self, edit: Edit) -> bool:
        """Whether a borrowed formula gives the whole answer, so that the lines after it merely do no harm."""
        shortcut = edit.kind in ("formula", "step") and returning_at_once(self._bench.draft.tree, edit)
        if not shortcut:
            return False
        with _all_applied([edit, shortcut]):
            return self._bench.load() and self._bench.passes(self._bench.trials)

    def _passing(self, failing: list[Trial]) -> list[Trial]:
        return [trial for trial in self._bench.trials if trial not in failing]

    def _onwards(self, steps: list[_Step], keeping: float, more: int) -> list[Edit]:
        """One of the steps, and up to `more` edits after it. What only looks right must be followed by the like."""
        steps.sort(key=lambda step: (not step.is_proven, step.edit.rank > 2, len(step.failing)))
        for edit, failing, is_proven in steps[: MOST_STEPS_FOLLOWED * more]:
            floor = (self._bench.budget.left + keeping) / 2
            with edit.applied():
                last_tier = LAST_TIER if is_proven and more > 1 else 4 if is_proven else 1
                found, onward = self._round(self._candidates(failing), failing, floor, last_tier)
                onward = [step for step in onward if step.is_proven and step.edit.rank < 3 and more > 1]
                rest = [found] if found else self._onwards(onward, (floor + keeping) / 2, more - 1)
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

    def _candidates(self, failing: list[Trial]) -> Iterator[Edit]:
        """Runs the code at once, and makes the edits as they are needed."""
        bench = self._bench

        def charged(batch: list[Edit]) -> list[Edit]:
            bench.budget.charge(PER_CANDIDATE * len(batch))
            return batch

        batches = candidates(bench.draft.scopes(), bench.lines_run(failing[0]))
        return (edit for batch in batches for edit in charged(batch))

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
