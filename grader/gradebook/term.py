"""Each person's term: which grades count, and the total that the syllabus makes of them."""

from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from grader.course.config import Category
from grader.gradebook.ledger import Ledger
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.standing import Standing
from grader.gradebook.stored import WHOLE_COURSE
from grader.gradebook.syllabus import (
    Score,
    best_weighting,
    category_share,
    letter_for,
    percent_of_course,
    percentage_points,
    rounded,
)

# What a grade does in the total. Only `counts` can be a zero.
Role = Literal["counts", "dropped", "excused", "not_due", "unsettled", "weightless"]
StandingOf = Callable[[Ledger, str], Standing]
_NO_CATEGORIES = {"": Category(weight=Decimal(1))}


class CategoryTotal(Struct, frozen=True):
    share: Fraction | None  # Without the grades that are unsettled. None while nothing counts.
    points: Fraction | None  # What it adds to the percentage.
    is_settled: bool
    weight: Fraction  # As a percentage of the course, in the weighting that is best for this student.


class TermTotal(Struct, frozen=True, kw_only=True):
    person: int
    student: str  # Their id on the course's roster, or else in the first assignment that has them.
    name: str
    section: str
    standings: dict[str, Standing]  # By assignment, in the course's order. One that they left is absent.
    roles: dict[str, Role]
    categories: dict[str, CategoryTotal]  # A course without categories has one, named "".
    percent: Fraction | None  # None while a grade is unsettled, or when nothing counts yet.
    so_far: Fraction | None  # To show: rounded, and without the grades that are unsettled.
    letter: str  # Of `percent`.
    slip_days: int
    slip_days_left: int
    unsettled: list[str]  # Assignments whose grade needs a person or is still being worked out.
    causes: list[str] = []  # Why, in words for staff.


class Term:
    """Over the assignments in the gradebook that the course still has. `standing_of` may hide what is unreleased."""

    def __init__(
        self,
        ledgers: Ledgers,
        now: datetime | None = None,
        *,
        checked_only: bool = False,
        standing_of: StandingOf = Ledger.standing,
    ) -> None:
        course, stored = ledgers.course, ledgers.book.assignment_names()
        course.check_syllabus()
        self._all, self._now = ledgers, now or datetime.now(UTC)
        self._checked_only, self._standing_of = checked_only, standing_of
        self.categories = course.config.categories or _NO_CATEGORIES
        self._weightings = course.config.weightings if course.config.categories else [_NO_CATEGORIES]
        names = dict.fromkeys((*course.config.assignments, *course.topic_ids))
        self.ledgers = {name: ledgers[name] for name in names if name in stored}
        self._classes = {
            name: {person for each in ledger.students() if (person := ledgers.person(name, each))}
            for name, ledger in self.ledgers.items()
        }
        # By assignment, the people whose ids are known to be of its kind, since a class of theirs overlaps its
        # own. Anyone else may have work there under another id, and so is not given 0.
        self._known = {
            name: set().union(*(other for other in self._classes.values() if not other.isdisjoint(own)))
            for name, own in self._classes.items()
        }
        self._weights = {name: self._weight(ledger) for name, ledger in self.ledgers.items()}

    @property
    def uncategorised(self) -> list[str]:
        """Topics that were graded on their own, in a course with categories. They are left out of the total."""
        return [
            name
            for name, ledger in self.ledgers.items()
            if ledger.assignment.weight and self._category(name) not in self.categories
        ]

    def totals(self) -> list[TermTotal]:
        """By student id."""
        everyone = set().union(*self._classes.values())
        return sorted(map(self.total, everyone), key=lambda each: (each.student, each.person))

    def total(self, person: int) -> TermTotal:
        ids = {name: self._all.student(name, person) or "" for name in self.ledgers}
        standings = {
            name: self._standing(ledger, ids[name])
            for name, ledger in self.ledgers.items()
            if not ledger.policy(ids[name]).dropped
        }
        roles = {name: self._role(name, person, standing) for name, standing in standings.items()}
        unsettled = [name for name, role in roles.items() if role == "unsettled"]
        shares = {}
        for key, category in self.categories.items():
            shares[key], dropped = category_share(self._scores(key, standings, roles), category.drop_lowest)
            roles |= dict.fromkeys(dropped, "dropped")
        weighting = best_weighting(self._weightings, shares)
        points, weights = percentage_points(weighting, shares), percent_of_course(weighting)
        letters = self._all.course.config.term.letters
        so_far = sum(points.values(), Fraction(0)) if points else None
        percent = None if unsettled else so_far
        waiting = {self._category(name) for name in unsettled}
        slip_days = self._all.slip_days(person)
        return TermTotal(
            person=person,
            student=self._all.student(WHOLE_COURSE, person) or next(filter(None, ids.values()), ""),
            name=next((standing.name for standing in standings.values() if standing.name), ""),
            section=next(filter(None, (self.ledgers[name].section(ids[name]) for name in ids)), ""),
            standings=standings,
            roles=roles,
            categories={
                key: CategoryTotal(share, points.get(key), key not in waiting, weights[key])
                for key, share in shares.items()
            },
            percent=percent,
            so_far=None if so_far is None else rounded(so_far, letters),
            letter="" if percent is None else letter_for(percent, letters),
            slip_days=slip_days,
            slip_days_left=slip_days - sum(self._all.slip_days_spent(person).values()),
            unsettled=unsettled,
            causes=[
                f"{name}: {cause}" for name in unsettled for cause in _causes(self.ledgers[name], ids[name])
            ],
        )

    def _standing(self, ledger: Ledger, student: str) -> Standing:
        standing = self._standing_of(ledger, student).exported()
        return standing.checked_only() if self._checked_only else standing

    def _category(self, name: str) -> str:
        return self.ledgers[name].assignment.category or ""

    def _weight(self, ledger: Ledger) -> Fraction:
        key = ledger.assignment.category or ""
        has_weight = any(key in each and each[key].weight for each in self._weightings)
        return Fraction(ledger.assignment.weight if has_weight else 0)

    def _role(self, name: str, person: int, standing: Standing) -> Role:
        if standing.status == "excused":
            return "excused"
        if not (self._weights[name] and standing.max_score):
            return "weightless"
        if standing.status != "missing":
            return "unsettled" if standing.score is None else "counts"
        ledger = self.ledgers[name]
        policy = ledger.policy(standing.student)
        if not policy.is_due(self._now):
            return "not_due"
        if policy.sitting and policy.sitting.is_open:  # Saved answers, or time, may still be owed to them.
            return "unsettled"
        return "unsettled" if ledger.unmatched or person not in self._known[name] else "counts"

    def _scores(self, category: str, standings: dict[str, Standing], roles: dict[str, Role]) -> list[Score]:
        all_extra = self.categories[category].extra_credit
        return [
            Score(
                name,
                self._weights[name],
                (standing.score or 0) / standing.max_score,
                self.ledgers[name].assignment.extra_credit and not all_extra,
            )
            for name, standing in standings.items()
            if roles[name] == "counts" and self._category(name) == category
        ]


def _causes(ledger: Ledger, student: str) -> list[str]:
    standing = ledger.standing(student)
    if standing.held:
        return [str(each) for each in ledger.doubts(standing) if each.holds]
    if standing.status == "unmarked":
        return ["written answers await marking; --checked-only leaves them out"]
    if standing.status != "missing":
        return [standing.status.replace("_", " ")]
    if (sitting := ledger.policy(student).sitting) and sitting.is_open:
        return ["the server has not ended their sitting yet"]
    return [
        "their work may be among the unmatched" if ledger.unmatched else "their work may be under another id"
    ]
