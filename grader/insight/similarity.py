"""Which submissions are more alike than chance explains. This is for staff to read: it changes no grade.

Short right answers are alike by nature, so a shared statement counts by how rare it is in this class,
and a pair is listed only when what it shares would be a surprise even among all the class's pairs.
"""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby
from math import fsum, log
from typing import NamedTuple

from grader.insight.fingerprint import ShapeEntry, entries, shapes_in
from grader.insight.statements import is_whole

# A statement is ignored as common once more students have it than both this share and this number.
COMMON_SHARE = 0.2
FEW_FRIENDS = 4
# How much of the smaller submission's uncommon code a pair must share.
LEAST_SHARE = 0.7
LEAST_SHARE_OF_REFERENCE = 0.85
# Surprise is in natural-log units. A pair needs this much beyond the log of the number of pairs.
MARGIN = 3.0
# A short statement is easily written twice, however rare it is.
SURPRISE_PER_TOKEN = 0.5
# One approach to a task brings several statements with it, so those after a function's rarest count less.
FOLLOWER_WEIGHT = 0.15
# Each submission looks at a fixed number of others, which keeps the work in proportion to the class.
RAREST_STATEMENTS = 12
NEIGHBOURS = 4
CANDIDATES = 3

Weights = dict[int, tuple[int, float]]  # For each shape that counts, its block and its surprise.


class SimilarPair(NamedTuple):
    student: str
    other: str | None  # None for the reference solution.
    share: float  # Of the uncommon code, from 0 to 1.
    surprise: float
    shapes: frozenset[int]  # The shared statements and functions that count.


def find_matches(fingerprints: Mapping[str, bytes], stub: bytes, reference: bytes) -> list[SimilarPair]:
    """Copies of the reference, then each student's closest match; the most surprising first."""
    given = {shape for shape, _, _ in entries(stub)}
    counts: Counter[int] = Counter()
    work = {}
    # In this order, equal submissions are neighbours, and the order of grading changes nothing.
    for student in sorted(sorted(fingerprints), key=lambda student: _content(fingerprints[student])):
        stored = fingerprints[student]
        if shapes := shapes_in(stored) - given:
            counts.update(shapes)
            work[student] = stored
    copies = _reference_copies(work, counts, [entry for entry in entries(reference) if entry[0] not in given])
    copiers = {match.student for match in copies}
    pairs = [match for match in _pairs(work, counts) if not {match.student, match.other} <= copiers]
    return [match for found in (copies, pairs) for match in sorted(found, key=_rank)]


def _pairs(work: dict[str, bytes], counts: Counter[int]) -> list[SimilarPair]:
    most = max(COMMON_SHARE * len(work), FEW_FRIENDS)
    needed = log(max(len(work) * (len(work) - 1) / 2, 1)) + MARGIN
    # Twins have exactly the same statements. The first stands for them all, so that a team's members, or
    # a ring's, hide neither their own rarity nor a likeness to someone else.
    twins = [
        [student for student, _ in same] for _, same in groupby(work.items(), lambda item: _content(item[1]))
    ]
    holders: dict[int, list[int]] = {}
    for place, (student, *_) in enumerate(twins):
        for shape in shapes_in(work[student]):
            if 1 < counts[shape] <= most:
                holders.setdefault(shape, []).append(place)

    def weigh(place: int) -> Weights:
        return {
            shape: (block, _surprise(max(len(holders.get(shape, ())) - 1, 1), len(twins) + 1, size))
            for shape, block, size in entries(work[twins[place][0]])
            if 0 < counts[shape] <= most
        }

    matches: dict[tuple[str, str | None], SimilarPair] = {}
    for place, (student, *others) in enumerate(twins):
        mine = weigh(place)
        shared = frozenset(mine.keys() & holders.keys())
        if (utmost := _evidence(mine, shared)) < needed:
            continue
        matches |= {(student, twin): SimilarPair(student, twin, 1.0, utmost, shared) for twin in others}
        found = []
        for other in _candidates(place, [holders[shape] for shape in sorted(shared)]):
            theirs = weigh(other)
            both = frozenset(mine.keys() & theirs.keys())
            surprise = min(_evidence(mine, both), _evidence(theirs, both))
            if surprise >= needed and (share := max(_share(mine, both), _share(theirs, both))) >= LEAST_SHARE:
                first, second = sorted((student, twins[other][0]))
                found.append(SimilarPair(first, second, share, surprise, both))
        if found:
            best = min(found, key=_rank)
            matches[best.student, best.other] = best
    return list(matches.values())


def _candidates(place: int, holders: list[list[int]]) -> list[int]:
    """The submissions that share most of this one's rarest statements."""
    votes: dict[int, float] = {}
    for sharers in sorted((each for each in holders if len(each) > 1), key=len)[:RAREST_STATEMENTS]:
        own = bisect_left(sharers, place)
        for other in sharers[max(own - NEIGHBOURS, 0) : own + NEIGHBOURS + 1]:
            votes[other] = votes.get(other, 0) + 1 / len(sharers) ** 0.5
    votes.pop(place, None)
    return sorted(votes, key=votes.__getitem__, reverse=True)[:CANDIDATES]


def _reference_copies(
    work: dict[str, bytes], counts: Counter[int], reference: list[ShapeEntry]
) -> list[SimilarPair]:
    sizes = {shape: size for shape, _, size in reference if not is_whole(shape)}
    shapes = {shape for shape, _, _ in reference}
    total = sum(sizes.values())
    close = {}
    for student, stored in work.items():
        shared = shapes_in(stored) & shapes
        if shared and sum(sizes.get(shape, 0) for shape in shared) >= LEAST_SHARE_OF_REFERENCE * total:
            close[student] = shared
    # How natural a statement is, is judged on everyone else: a leak must not hide behind its own size.
    theirs = Counter(shape for shared in close.values() for shape in shared)
    others = len(work) - len(close)
    weights = {
        shape: (block, _surprise(counts[shape] - theirs[shape] + 1, others, size))
        for shape, block, size in reference
        if others and counts[shape] - theirs[shape] <= COMMON_SHARE * others
    }
    matches = []
    for student, shared in close.items():
        both = frozenset(shared & weights.keys())
        surprise = _evidence(weights, both)
        if surprise >= log(len(work)) + MARGIN:
            matches.append(SimilarPair(student, None, _share(weights, both), surprise, both))
    return matches


def _surprise(others_with_it: int, class_size: int, size: int) -> float:
    return min(max(log(class_size / others_with_it), 0), size * SURPRISE_PER_TOKEN)


def _evidence(weights: Weights, shapes: Iterable[int]) -> float:
    """The surprise of sharing some shapes. A function counts as a whole or by its statements, not both."""
    statements: dict[int, list[float]] = {}
    by_block: dict[int, float] = {}
    for shape in shapes:
        block, surprise = weights[shape]
        if is_whole(shape):
            by_block[block] = surprise
        else:
            statements.setdefault(block, []).append(surprise)
    for block, surprises in statements.items():
        rarest = max(surprises)
        by_block[block] = max(by_block.get(block, 0), rarest + FOLLOWER_WEIGHT * (fsum(surprises) - rarest))
    return fsum(by_block.values())


def _share(weights: Weights, shapes: Iterable[int]) -> float:
    return fsum(weights[shape][1] for shape in shapes) / fsum(surprise for _, surprise in weights.values())


def _content(stored: bytes) -> bytes:
    return array("I", sorted(shapes_in(stored))).tobytes()


def _rank(match: SimilarPair) -> tuple[float, str, str]:
    return -round(match.surprise, 6), match.student, match.other or ""
