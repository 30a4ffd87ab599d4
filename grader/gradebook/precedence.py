"""Which decisions about one student have no effect, because another wins. `policy` is what applies them."""

from collections.abc import Sequence

from grader.gradebook.stored import Change

_SET_ONE_THING = ("override", "extension", "count", "time", "accommodation")


def overruled(decisions: Sequence[Change]) -> dict[int, Change]:
    """By the number of each that has no effect, the one that wins over it."""
    ranked = sorted(decisions, key=lambda each: each.precedence)
    latest = {_subject(each): each for each in ranked}
    drop, excuse, grade = (latest.get((kind, None)) for kind in ("drop", "excuse", "override"))
    winners: dict[int, Change] = {}
    for each in (each for each in ranked if each.kind in _SET_ONE_THING):
        rivals = [latest[_subject(each)]]
        if each.kind in ("override", "count", "time"):
            rivals = [each for each in (drop, excuse, grade) if each] + rivals
        if rivals[0] is not each:
            winners[each.id] = rivals[0]
    return winners


def effect_of(number: int, decisions: Sequence[Change]) -> str:
    """What to tell whoever has just made that decision, if it meets another."""
    winners = overruled(decisions)
    if winner := winners.get(number):
        return f"It has no effect while {named(winner)} stands."
    before = overruled([each for each in decisions if each.id != number])
    displaced = [named(each) for each in decisions if each.id in winners and each.id not in before]
    return f"It wins over {' and '.join(displaced)}." if displaced else ""


def named(change: Change) -> str:
    what = f"override of {change.part or 'the whole grade'}" if change.kind == "override" else change.kind
    return f"change {change.id} ({what})"


def _subject(change: Change) -> tuple[str, object]:
    return change.kind, change.attempt if change.kind == "time" else change.part
