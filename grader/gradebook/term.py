"""Term totals: the weighted mean of each student's share of the points."""

from collections.abc import Mapping
from datetime import UTC, datetime
from fractions import Fraction

from msgspec import Struct

from grader.course.folder import Course
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing
from grader.gradebook.store import Gradebook


class TermTotal(Struct, frozen=True, kw_only=True):
    student: str
    name: str
    standings: dict[str, Standing]  # By assignment, in the course's order. One that they left is absent.
    percent: Fraction | None  # None while a grade is unsettled, or when nothing counts yet.
    unsettled: list[str]  # Assignments whose grade needs a person or is still being worked out.
    causes: list[str] = []  # Why, in words for staff.


def term_totals(
    book: Gradebook, course: Course, now: datetime | None = None, *, checked_only: bool = False
) -> list[TermTotal]:
    """Over the assignments in the gradebook that the course still has, by student id."""
    stored = book.assignment_names()
    names = dict.fromkeys(name for name in (*course.config.assignments, *course.topic_ids) if name in stored)
    ledgers = {name: Ledger(book, course, course.assignment(name)) for name in names}
    classes = {name: set(ledger.students()) for name, ledger in ledgers.items()}
    related = {name: [ids for ids in classes.values() if ids & classes[name]] for name in ledgers}

    def in_doubt(student: str) -> set[str]:
        """Where work that seems missing may be unmatched, or filed under another kind of id."""
        return {
            name
            for name, ledger in ledgers.items()
            if ledger.unmatched or not any(student in ids for ids in related[name])
        }

    moment, everyone = now or datetime.now(UTC), sorted(set().union(*classes.values()))
    return [_total(student, ledgers, in_doubt(student), moment, checked_only) for student in everyone]


def _causes(ledger: Ledger, student: str) -> list[str]:
    standing = ledger.standing(student)
    if standing.held:
        return [str(each) for each in ledger.doubts(standing) if each.holds]
    if standing.status == "unmarked":
        return ["written answers await marking; --checked-only leaves them out"]
    if standing.status != "missing":
        return [standing.status.replace("_", " ")]
    return [
        "their work may be among the unmatched" if ledger.unmatched else "their work may be under another id"
    ]


def _total(
    student: str, ledgers: Mapping[str, Ledger], in_doubt: set[str], now: datetime, checked_only: bool
) -> TermTotal:
    standings = {
        name: ledger.standing(student).exported()
        for name, ledger in ledgers.items()
        if not ledger.policy(student).dropped
    }
    if checked_only:
        standings = {name: standing.checked_only() for name, standing in standings.items()}
    earned = possible = Fraction(0)
    unsettled = []
    for name, standing in standings.items():
        weight = Fraction(ledgers[name].assignment.weight)
        not_due = standing.status == "missing" and standing.deadline is not None and now < standing.deadline
        if standing.status == "excused" or not_due or not (weight and standing.max_score):
            continue
        if standing.score is not None:
            earned += weight * standing.score / standing.max_score
        elif standing.status != "missing" or name in in_doubt:
            unsettled.append(name)
        possible += weight
    return TermTotal(
        student=student,
        name=next((standing.name for standing in standings.values() if standing.name), ""),
        standings=standings,
        percent=100 * earned / possible if possible and not unsettled else None,
        unsettled=unsettled,
        causes=[f"{name}: {cause}" for name in unsettled for cause in _causes(ledgers[name], student)],
    )
