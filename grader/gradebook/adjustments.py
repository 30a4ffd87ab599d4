"""Staff's decisions, checked before they enter the log. Each method returns a line for `Teams.record`."""

import unicodedata
from datetime import datetime
from difflib import get_close_matches
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from grader.errors import GraderError, did_you_mean
from grader.files import printable
from grader.gradebook.doubts import HEADINGS
from grader.gradebook.ledger import Ledger
from grader.gradebook.stored import Attempt, Change, Decision, StoredUnmatched
from grader.gradebook.teams import FOR_TEAMS, Teams
from grader.records import format_points

UNMATCHED = "unmatched"
YEARS = range(2000, 3000)


class Adjustments:
    def __init__(self, ledger: Ledger, who: str) -> None:
        self._ledger = ledger
        self._assignment = ledger.assignment
        self._who = who
        self._students = set(ledger.students(dropped=True))
        self._teams = Teams(ledger.book, ledger.assignment)

    def extend(self, student: str, until: datetime, reason: str = "") -> Change:
        _require_plausible(until)
        student = self.find_student(student, early=True)
        rules = self._ledger.policy(student).assignment  # With the times of their section.
        limit = rules.deadline or rules.closes
        if limit is None:
            raise GraderError(f"{self._assignment.name} has no deadline to extend. Set one in course.toml.")
        if until <= limit:
            raise GraderError(f"The class has until {limit:%Y-%m-%d %H:%M %Z} anyway. Give a later time.")
        return self._decide("extension", student, time=until, reason=reason)

    def override(
        self, student: str, score: Fraction, reason: str, *, part: str | None = None, comment: str = ""
    ) -> Change:
        """Sets the grade itself, or with `part` the points of one task or question before any penalty."""
        student = self.find_student(student)
        if not reason.strip():
            raise GraderError("An override needs a reason, for the log.")
        standing = self._ledger.standing(student)
        worth, marked = standing.max_score, None
        if part is not None:
            part, worth = self._find_part(part, student)
            marked = standing.attempt if part in self._ledger.result(standing).unmarked else None
        if format_points(score) == format_points(worth):
            score = worth  # Full marks are typed as they are shown, even when they are 10/3.
        if not 0 <= score <= worth:
            raise GraderError(
                f"{part or self._assignment.name} is worth {format_points(worth)}. Give a score from 0 to that."
            )
        return self._decide(
            "override",
            student,
            part=part,
            attempt=marked,
            score=score,
            out_of=worth,
            reason=reason,
            comment=comment,
        )

    def excuse(self, student: str, reason: str = "", comment: str = "") -> Change:
        return self._decide("excuse", self.find_student(student, early=True), reason=reason, comment=comment)

    def comment(self, student: str, text: str, *, part: str | None = None) -> Change:
        student = self.find_student(student)
        key = None if part is None else self._find_part(part, student)[0]
        return self._decide("comment", student, part=key, comment=_required(text))

    def comment_on_group(self, part: str, behaviour: str, text: str) -> Change:
        """One comment for everyone, now or later, whose answer to a task is wrong in the same way."""
        key = self._find_part(part)[0]
        groups: dict[str, list[int | None]] = {}
        for standing, result in self._ledger.results():
            for task in result.parts:
                # A page that was made before the cause was found has the group by its behaviour.
                for group in {task.group, task.behaviour} if task.id == key else ():
                    if group and group.startswith(behaviour):
                        groups.setdefault(group, []).append(standing.attempt)
        if len(groups) != 1:
            raise GraderError(
                f"{key} has no single group {behaviour}. Copy the group's id from the class page."
            )
        [(found, members)] = groups.items()
        return self._decide(
            "comment", None, part=key, behaviour=found, members=members, comment=_required(text)
        )

    def set_time(
        self, student: str, time: datetime, reason: str = "", *, number: int | None = None
    ) -> Change:
        """Says when an attempt was handed in: by default, the latest to arrive."""
        _require_plausible(time)
        attempt = self._find_attempt(self.find_student(student), number)
        return self._decide("time", attempt.student, attempt=attempt.id, time=time, reason=reason)

    def count(self, student: str, number: int, reason: str = "") -> Change:
        """Chooses the attempt that counts, numbered from 1."""
        attempt = self._find_attempt(self.find_student(student), number)
        return self._decide("count", attempt.student, attempt=attempt.id, reason=reason)

    def drop(self, student: str, reason: str = "") -> Change:
        """Leaves someone out of this assignment's outputs. Their work is kept."""
        return self._decide("drop", self.find_student(student), reason=reason)

    def settle(self, heading: str, student: str | None = None, reason: str = "") -> Change:
        """Accepts the grades under a heading of the summary as they are. A new cause or new work opens it again."""
        ledger, name = self._ledger, self._assignment.name
        heading = "-".join(heading.lower().replace("_", " ").split())
        student = None if student is None else self.find_student(student)
        if heading == UNMATCHED and student is None:
            keys = [each.key for each in ledger.unmatched]
        elif heading in HEADINGS:
            keys = [
                ledger.key_of(standing, doubt)
                for standing in (ledger.standings() if student is None else [ledger.standing(student)])
                for doubt in ledger.doubts(standing)
                if doubt.kind == HEADINGS[heading]
            ]
        elif heading == UNMATCHED:
            raise GraderError(
                f"Unmatched work has no student. Say whose it is with: grader adjust give {name}"
            )
        else:
            raise GraderError(
                f"{heading} is no heading to settle. Give one of {', '.join(HEADINGS)} or {UNMATCHED}."
            )
        if not keys:
            raise GraderError(f"{student or name} has nothing open under {heading}.")
        return self._decide("settle", student, part=heading, settles=keys, reason=reason)

    def give(self, work: str, student: str, reason: str = "") -> Change:
        """Makes unmatched work, named by its label or number, an attempt of a student's."""
        found = self._find_unmatched(work)
        if found.digest is None:
            raise GraderError(
                f"The files of {found.label} are not stored yet. Grade its download again first."
            )
        student = self.find_student(student, early=True)
        team = self._teams.of(student) if self._assignment.teams else None
        return self._decide(
            "give",
            student,
            part=found.label,
            settles=[found.key],
            reason=reason,
            team=team.name if team else "",
        )

    def dismiss(self, work: str, reason: str = "") -> Change:
        """Says that unmatched work is no student's. Its files are kept."""
        found = self._find_unmatched(work)
        return self._decide(
            "settle", None, part=f"{UNMATCHED} {found.label}", settles=[found.key], reason=reason
        )

    def for_team(self, line: Change) -> Change:
        """The same decision, for every member of its student's team."""
        if line.student is None or line.kind not in FOR_TEAMS:
            raise GraderError("That cannot be decided for a team.")
        team = self._teams.of(line.student)
        if team is None:
            raise GraderError(f"{line.student} is in no team in {self._assignment.name}.")
        return replace(line, team=team.name)

    def move(self, student: str, team: str, reason: str = "") -> Change:
        """Puts a student in a team, whose hand-ins then take the place of theirs. With no name, they work alone."""
        name, student = self._assignment.name, self.find_student(student)
        if not self._assignment.teams:
            raise GraderError(f"{name} has no teams. Set `teams` for it in course.toml.")
        team = self._teams.spelled(printable(team, 80))
        own = [each.id for each in self._ledger.attempts(student) if each.team is None]
        founding = max(own) if team and own and not self._teams.has_work(team) else None
        if self._teams.by_student().get(student, "") == team and not founding:
            raise GraderError(f"{student} is in {team or 'no team'} already.")
        return Change(
            kind="team",
            assignment=name,
            who=self._who,
            student=student,
            team=team,
            attempt=founding,
            reason=reason,
        )

    def undo(self, number: int, reason: str = "") -> Change:
        name = self._assignment.name
        in_force = [*self._ledger.book.decisions(name), *self._teams.moves()]
        undone = next((each for each in in_force if each.id == number), None)
        if undone is None:
            raise GraderError(
                f"{name} has no change {number} in force. See them with: grader adjust log {name}"
            )
        if undone.kind == "team" and any(
            each.id > (undone.newest_attempt or 0) for each in self._ledger.attempts(undone.student or "")
        ):
            raise GraderError(f"{undone.student} has had a hand-in since change {number}. Move them instead.")
        return Change(
            kind="undo", assignment=name, who=self._who, student=undone.student, undoes=number, reason=reason
        )

    def find_student(self, typed: str, *, early: bool = False) -> str:
        """The id of the student with this id, login or full name. With `early`, any id will do while the
        class is unknown: extensions are granted before there is work to grade."""
        if typed in self._students or (early and not self._students):
            return typed
        if not self._students:
            raise GraderError(
                f"{self._assignment.name} has no students yet. Grade it, or read in its scores, with --roster first."
            )
        names = {student: self._ledger.name(student) for student in sorted(self._students)}
        labels = {_fold(label): student for student, name in names.items() for label in (student, name)}
        found = [
            student
            for student, name in names.items()
            if typed.strip() and _fold(typed) in (_fold(student), _fold(name))
        ]
        if not found and (roster := self._ledger.book.read_roster(self._assignment.name)):
            found = [each.id for each in roster.with_id(typed) or roster.with_name(typed) if each.id in names]
        if len(found) == 1:
            return found[0]
        near = found or [labels[label] for label in get_close_matches(_fold(typed), labels, n=1)]
        offers = " or ".join(
            f"{student} ({names[student]})" if names[student] else student for student in near
        )
        remedy = f"Did you mean {offers}?" if near else "Use an id from grades.csv."
        raise GraderError(
            f"{self._assignment.name} has {'more than one' if found else 'no'} student {typed}. {remedy}"
        )

    def _find_unmatched(self, typed: str) -> StoredUnmatched:
        listed = self._ledger.unmatched
        found = [each for each in listed if _fold(each.label) == _fold(typed)]
        found = found or [each for each in listed if each.key == typed]
        if len(found) == 1:
            return found[0]
        offers = ", ".join(f"{each.id} ({each.label})" for each in (found or listed)[:10])
        raise GraderError(
            f"{self._assignment.name} has {'more than one piece of' if found else 'no'} unmatched work {typed}."
            + (f" Give one of these numbers: {offers}." if offers else "")
        )

    def _find_part(self, typed: str, student: str | None = None) -> tuple[str, Fraction]:
        """Its key and its worth, in the student's result or else in any."""
        ledger = self._ledger
        results = ledger.results() if student is None else [(None, ledger.result(ledger.standing(student)))]
        parts = next(filter(None, ({part.id: part for part in result.parts} for _, result in results)), None)
        if not parts:
            raise GraderError(
                f"{student or ledger.assignment.name} has no graded work, so no task {typed}. Name no task."
            )
        found = [typed] if typed in parts else [key for key, part in parts.items() if part.is_called(typed)]
        if len(found) > 1:
            raise GraderError(f"{typed} could be {' or '.join(found)}. Give one of those.")
        if not found:
            remedy = (
                did_you_mean(typed, [part.name for part in parts.values()]) or f" It has {', '.join(parts)}."
            )
            raise GraderError(f"{self._assignment.name} has no task or question {typed}.{remedy}")
        return found[0], parts[found[0]].max_score

    def _find_attempt(self, student: str, number: int | None) -> Attempt:
        attempts = self._ledger.attempts(student)
        if not attempts:
            raise GraderError(f"{student} has handed nothing in for {self._assignment.name}.")
        if number is None:
            return max(attempts, key=lambda each: each.arrival)
        if not 1 <= number <= len(attempts):
            raise GraderError(f"{student} has no attempt {number}. Give a number from 1 to {len(attempts)}.")
        return attempts[number - 1]

    def _decide(self, kind: Decision, student: str | None, **details: Any) -> Change:
        attempts = [] if student is None else self._ledger.attempts(student)
        return Change(
            kind=kind,
            assignment=self._assignment.name,
            who=self._who,
            student=student,
            newest_attempt=max((each.id for each in attempts), default=None),
            **details,
        )


def _require_plausible(time: datetime) -> None:
    if time.year not in YEARS:
        raise GraderError(f"The year {time.year} cannot be right. Write it as in 2026-09-14 21:07.")


def _required(text: str) -> str:
    if not text.strip():
        raise GraderError("The comment is empty. Give its text.")
    return text


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()
