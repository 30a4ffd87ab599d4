"""From raw results and staff's decisions to a grade. Nothing here reads or writes anything."""

from collections.abc import Callable, Mapping, Sequence
from datetime import MAXYEAR, UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.gradebook.accommodations import accommodations_in
from grader.gradebook.marks import AppliedMark
from grader.gradebook.sittings import Sitting, sitting_in
from grader.gradebook.standing import Standing
from grader.gradebook.stored import Attempt, Change
from grader.records import Result, format_points

DAY = timedelta(days=1)
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)


class Policy:
    """The rules for one student: the assignment's, as changed by the decisions that concern them."""

    def __init__(
        self, assignment: Assignment, decisions: Sequence[Change], sections: Sequence[str] = ()
    ) -> None:
        self._for_class = assignment
        self.assignment = assignment = assignment.for_sections(sections)
        self._decisions = decisions
        # Of two decisions on the same thing, the later one holds.
        self._overrides = {each.part: each for each in decisions if each.kind == "override"}
        self._latest = {each.kind: each for each in decisions}
        self._times = {each.attempt: each.time for each in decisions if each.kind == "time"}
        self.deadline = assignment.deadline
        self.closes = assignment.closes
        self._rest_of_minute = timedelta(0)
        self.accommodations = accommodations_in(decisions)
        if days := timedelta(days=self.accommodations.days):  # By the calendar, so that 23:59 stays 23:59.
            self._move(lambda moment: moment + days if moment.year < MAXYEAR - 1 else moment)
        if extension := self._latest.get("extension"):
            self._extend(extension.time)
        self.sitting = self._sit(timedelta(minutes=assignment.minutes)) if assignment.minutes else None

    def _move(self, later: Callable[[datetime], datetime]) -> None:
        self.deadline, self.closes = (each and later(each) for each in (self.deadline, self.closes))

    def _extend(self, until: datetime | None) -> None:
        limit = self.deadline or self.closes
        # An extension never works against a student, also when the class's deadline later passes it.
        if until and limit and until > limit:
            if not until.second:  # Whoever is given until 23:59 has the whole of that minute.
                self._rest_of_minute = timedelta(seconds=59)
            self.closes = self.closes and _later(self.closes, _elapsed(limit, until))
            self.deadline = self.deadline and until.astimezone(self.deadline.tzinfo)

    def _sit(self, usual: timedelta) -> Sitting:
        """Time that a student is given must not make them late, or be cut off when the assignment closes."""
        allowed = self.accommodations
        length = usual * float(allowed.time_factor) + timedelta(minutes=allowed.minutes)
        self._move(lambda moment: _later(moment, length - usual))
        sitting = sitting_in(self._decisions, length, self.last_moment)
        if sitting.given and sitting.ends and sitting.first_end:
            if self.closes and self.is_closed(sitting.ends):
                self.closes = sitting.ends.astimezone(self.closes.tzinfo)
            if self.deadline and self.days_late(sitting.first_end):
                self.deadline = _later(self.deadline, sitting.given)
            elif self.deadline and self.days_late(sitting.ends):
                self.deadline = sitting.ends.astimezone(self.deadline.tzinfo)
        return sitting

    @property
    def last_moment(self) -> datetime | None:
        """When the assignment closes, with the grace."""
        return self.closes and _later(self.closes, self._grace)

    @property
    def max_attempts(self) -> int | None:
        more = self.accommodations.attempts + (self.sitting.attempts_returned if self.sitting else 0)
        return self.assignment.max_attempts and self.assignment.max_attempts + more

    @property
    def dropped(self) -> bool:
        return self._latest.get("drop") is not None

    @property
    def time_matters(self) -> bool:
        return bool(self.closes or (self.deadline and self.assignment.late_percent_per_day))

    def is_closed(self, moment: datetime) -> bool:
        return self.closes is not None and self._overdue(self.closes, moment) > timedelta(0)

    def in_extension(self, moment: datetime) -> bool:
        """Whether time that is this student's own has yet to run out. Answers are held back until then."""
        sitting = self.sitting
        if sitting and (sitting.is_running(moment) or (sitting.is_another and not sitting.started)):
            return not self.is_closed(moment)
        if self.deadline != self._for_class.deadline:
            return not self.days_late(moment)
        return self.closes != self._for_class.closes and not self.is_closed(moment)

    def is_due(self, moment: datetime) -> bool:
        """Whether work that is missing counts as 0. Where no time is set, it always does."""
        if self.sitting and self.sitting.started:
            return self.sitting.is_over(moment)
        if self.deadline:
            return bool(self.days_late(moment))
        if self.closes:
            return self.is_closed(moment)
        opens = self.assignment.opens
        return not (opens and moment < opens)

    def days_late(self, moment: datetime) -> int:
        """Each 24 hours, or part of them, after the deadline and its grace."""
        return max(0, -(-self._overdue(self.deadline, moment) // DAY)) if self.deadline else 0

    def end_of_day_late(self, moment: datetime) -> datetime | None:
        """The last moment at which work is no more days late than at this one."""
        return self.deadline and _later(self.deadline, self._grace + self.days_late(moment) * DAY)

    def slip_days(self, moment: datetime | None, available: int) -> int:
        """How many of them work that is handed in at that moment uses."""
        if not (available and moment and self.assignment.takes_slip_days) or self.is_closed(moment):
            return 0
        return min(self.days_late(moment), available, self.assignment.max_slip_days or available)

    def late_percent(self, moment: datetime, slip_days: int) -> Fraction:
        """What work that is handed in at that moment loses, when it uses so many slip days."""
        if self.is_closed(moment):
            return Fraction(100)
        rules, days = self.assignment, self.days_late(moment) - slip_days
        return Fraction(min(days * rules.late_percent_per_day, rules.late_percent_max, Decimal(100)))

    def in_order(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """Earliest first, with the times that staff gave. One with no time keeps its place of arrival."""
        if len(attempts) < 2 and not self._times:
            return list(attempts)
        arrived = [
            replace(each, submitted_at=self._times[each.id]) if each.id in self._times else each
            for each in sorted(attempts, key=lambda each: each.arrival)
        ]
        timed = iter(
            sorted((each.submitted_at, index) for index, each in enumerate(arrived) if each.submitted_at)
        )
        return [arrived[next(timed)[1]] if each.submitted_at else each for each in arrived]

    def standing(
        self,
        blank: Standing,
        attempts: Sequence[Attempt],
        result_of: Callable[[Attempt], Result],
        marks_of: Callable[[Attempt], Mapping[str, AppliedMark]] = lambda _: {},
        slip_days: int = 0,
        instead: int | None = None,
    ) -> Standing:
        """`blank` is the student's standing had they handed in nothing. `slip_days` are those they have left.

        With the id of an attempt as `instead`, it is what that attempt would earn if it counted.
        """
        inherited = self._with_inherited_times(attempts)
        attempts = self.in_order(attempts)
        standing = replace(
            blank,
            deadline=self.deadline,
            extended=(self.deadline, self.closes) != (self.assignment.deadline, self.assignment.closes),
            attempts=len(attempts),
        )
        if attempts:
            options = [
                self._score(replace(standing, attempt_number=number), attempt, result_of, marks_of(attempt))
                for number, attempt in enumerate(attempts, 1)
            ]
            options = [self._with_penalty(each, slip_days) for each in options]
            if instead is not None:
                asked = next(each for each in options if each.attempt == instead)
                return replace(asked, is_grade=False).until_marked()
            standing = self._choose(options)
            if self._is_choice_secret(attempts):
                # Slip days that came back would tell the student which attempt did better.
                standing = replace(standing, slip_days=max(each.slip_days for each in options))
        last = max(attempts, key=lambda each: each.arrival, default=None)
        if last and inherited & {standing.attempt, last.id}:
            standing = flagged(
                standing,
                "New work has the same time as earlier work, so the sheet of times may be old. "
                "Give the right time with: grader adjust time",
            )
        counted = next((each for each in attempts if each.id == standing.attempt), None)
        standing = self._with_comments(standing, counted, result_of)
        if self._latest.get("excuse"):
            excused = replace(standing.without_doubts(), status="excused", score=None, penalty=Fraction(0))
            return replace(excused, unmarked={}, checked_score=None, slip_days=0)
        if whole := self._overrides.get(None):
            standing, score = _share(standing.without_doubts(), whole, standing.max_score)
            standing = replace(standing, status="graded", score=score, overridden=True, unmarked={})
            standing = replace(standing, penalty=Fraction(0), slip_days=0)
        newest = max((each.id for each in attempts), default=0)
        outdated = [
            f"Handed in new work after change {each.id} ({each.kind}), which still applies."
            for each in (*self._overrides.values(), self._latest.get("count"))
            if each and newest > (each.newest_attempt or 0)
        ]
        # A mark can make another attempt the best one, whose written answer nobody has read.
        outdated += [
            f"Change {each.id} marks {each.part} in another attempt than the one that now counts."
            for each in self._overrides.values()
            if each.attempt not in (None, standing.attempt)
            and each.part in standing.part_scores
            and newest <= (each.newest_attempt or 0)
            and not standing.overridden
        ]
        return replace(standing, attention=standing.attention + outdated).until_marked()

    @property
    def _grace(self) -> timedelta:
        return timedelta(minutes=self.assignment.grace_minutes) + self._rest_of_minute

    def _overdue(self, limit: datetime, moment: datetime) -> timedelta:
        # Work received during the deadline's last second is on time.
        return _elapsed(limit, moment.replace(microsecond=0)) - self._grace

    def _is_choice_secret(self, attempts: Sequence[Attempt]) -> bool:
        """Whether the attempt that counts is chosen by points which students are shown only later."""
        has_written = any(each.outcome and each.outcome.written for each in attempts)
        by_points = self.assignment.attempt == "best" and "count" not in self._latest
        return by_points and (has_written or self.assignment.hides_quiz_marks)

    def _with_inherited_times(self, attempts: Sequence[Attempt]) -> set[int]:
        """The attempts that a sheet gave the time of earlier work, where a time can change the grade."""
        if len(attempts) < 2 or not (self.time_matters or self.assignment.attempt == "last"):
            return set()
        first: dict[datetime, Attempt] = {}
        inherited = [
            each
            for each in sorted(attempts, key=lambda each: each.arrival)
            if each.submitted_at and first.setdefault(each.submitted_at, each) is not each
        ]
        # Without a penalty or a closing time, it matters only if the old time puts the work behind other work.
        return {
            each.id
            for each in inherited
            if not (each.uploaded or each.id in self._times)
            and (self.time_matters or (each.submitted_at and each.submitted_at < max(first)))
        }

    def _score(
        self,
        standing: Standing,
        attempt: Attempt,
        result_of: Callable[[Attempt], Result],
        marks: Mapping[str, AppliedMark],
    ) -> Standing:
        """The standing if this attempt were the one to count, and on time. Its `score` leaves out what is unmarked."""
        standing = replace(
            standing,
            status="waiting",
            attempt=attempt.id,
            submitted_at=attempt.submitted_at,
            marked_late=attempt.marked_late,
        )
        if outcome := attempt.outcome:
            standing = replace(
                standing,
                status=outcome.status,
                score=outcome.score,
                raw_score=outcome.score,
                max_score=outcome.max_score,
            )
            if attempt.error is not None and outcome.status != "grader_error":
                standing = flagged(
                    standing, f"Regrading failed, so the earlier result stands. {attempt.error}"
                )
            if self._overrides.keys() - {None} and outcome.status in ("graded", "grader_error"):
                standing = self._with_part_scores(standing, result_of(attempt))
            standing = standing.with_written_parts(outcome.written, outcome.unmarked, marks)
        return standing

    def _with_part_scores(self, standing: Standing, result: Result) -> Standing:
        parts = {part.id: part for part in result.parts}
        scores = {}
        for key, change in self._overrides.items():
            if key in parts:
                if change.attempt not in (None, standing.attempt) and parts[key].status == "not_attempted":
                    continue  # A mark is for an answer, and this attempt has none.
                standing, scores[key] = _share(standing, change, parts[key].max_score)
            elif key is not None and parts:
                standing = flagged(standing, f"Change {change.id} overrides {key}, which no longer exists.")
        faulty = {key for key, part in parts.items() if part.status == "grader_error"}
        if standing.score is None and not (faulty and faulty <= scores.keys()):
            return standing
        total = sum((scores.get(key, part.score) for key, part in parts.items()), Fraction(0))
        return replace(standing, status="graded", score=total, part_scores=scores)

    def _with_penalty(self, standing: Standing, slip_days: int) -> Standing:
        if standing.submitted_at is None:
            if standing.marked_late and self.time_matters:
                return flagged(
                    standing, "Marked late, but with no time, so no penalty. Give it with: grader adjust time"
                )
            return standing
        days = self.days_late(standing.submitted_at)
        if not (days or self.is_closed(standing.submitted_at)):
            return standing
        slipped = self.slip_days(standing.submitted_at, slip_days)
        percent = self.late_percent(standing.submitted_at, slipped)
        if self.is_closed(standing.submitted_at):
            standing = with_remark(
                standing, "Handed in after the assignment closed, so it earns 0 without an extension."
            )
        standing = replace(standing, days_late=days, slip_days=slipped, late_percent=percent)
        if standing.score is None or not percent:
            return standing
        penalty = standing.score * percent / 100
        checked = standing.checked_score and standing.checked_score * (1 - percent / 100)
        return replace(standing, score=standing.score - penalty, penalty=penalty, checked_score=checked)

    def _choose(self, options: list[Standing]) -> Standing:
        choice = self._latest.get("count")
        if choice and (picked := [each for each in options if each.attempt == choice.attempt]):
            return picked[0]
        in_time = [each for each in options if not (each.submitted_at and self.is_closed(each.submitted_at))]
        candidates = in_time or options
        graded = [each for each in candidates if each.score is not None]
        best = max(reversed(graded), key=lambda each: (each.score or 0, -each.slip_days), default=None)
        chosen = candidates[-1]
        if self.assignment.attempt == "best" and best:
            # The best is not known until every attempt has a verdict.
            unknown = [each for each in candidates if each.status in ("waiting", "grader_error")]
            chosen = unknown[-1] if unknown and best.score != best.max_score else best
            # Work that lacks a notebook is not known to beat work whose written answers are still to be marked.
            rivals = [each for each in graded if each.unmarked and _at_most(each) > (best.score or 0)]
            if chosen is best and rivals and not best.unmarked:
                chosen = max(reversed(rivals), key=lambda each: each.score or 0)
        if chosen.status in ("missing", "unreadable") and best and best.score is not None:
            chosen = flagged(
                chosen,
                f"The last attempt is {chosen.status}, but attempt {best.attempt_number} scored "
                f"{format_points(best.score)}. Choose it with: grader adjust count",
            )
        if in_time and len(in_time) < len(options):
            chosen = with_remark(
                chosen, "Handed in again after the assignment closed. That work does not count."
            )
        return chosen

    def _with_comments(
        self, standing: Standing, counted: Attempt | None, result_of: Callable[[Attempt], Result]
    ) -> Standing:
        wrong: dict[str | None, str | None] = {}  # The group, by task.
        if counted and counted.outcome and any(each.behaviour for each in self._decisions):
            wrong = {task.id: task.group for task in result_of(counted).parts if task.status != "passed"}
        comments: list[str] = []
        part_comments: dict[str, list[str]] = {}
        for each in self._decisions:
            replaced = each.kind == "override" and each is not self._overrides[each.part]
            in_group = each.behaviour is None or (
                each.part in wrong
                and (wrong[each.part] == each.behaviour or standing.attempt in each.members)
            )
            if each.comment and in_group and not replaced:
                (part_comments.setdefault(each.part, []) if each.part else comments).append(each.comment)
        return replace(standing, comments=comments, part_comments=part_comments)


def with_remark(standing: Standing, text: str) -> Standing:
    """Tells staff something that the rules have already decided."""
    return replace(flagged(standing, text), remarks=[*standing.remarks, text])


def flagged(standing: Standing, text: str) -> Standing:
    """Asks staff for a decision. The grade is held until they make it."""
    return replace(standing, attention=[*standing.attention, text.strip()])


def _at_most(standing: Standing) -> Fraction:
    """The score if all that is unmarked earns full points."""
    return (standing.score or 0) + standing.unmarked_points * (1 - standing.late_percent / 100)


def _share(standing: Standing, override: Change, worth: Fraction) -> tuple[Standing, Fraction]:
    """An override keeps its share of the points when they change."""
    score, what = override.score or Fraction(0), override.part or "the assignment"
    if override.out_of and override.out_of != worth:
        scaled = score * worth / override.out_of
        was, now = (
            f"{format_points(points)} of {format_points(most)}"
            for points, most in ((score, override.out_of), (scaled, worth))
        )
        return with_remark(
            standing, f"Change {override.id} gave {was} for {what}, which is now {now}."
        ), scaled
    if score > worth:
        return flagged(standing, f"Change {override.id} gives {what} more than it is now worth."), worth
    return standing, score


def _later(moment: datetime, by: timedelta) -> datetime:
    try:
        return (moment.astimezone(UTC) + by).astimezone(moment.tzinfo)
    except OverflowError:  # It is at the end of the calendar already.
        return moment


def _elapsed(start: datetime, end: datetime) -> timedelta:
    # Within one zone Python subtracts clock readings, which is an hour out across a change of the clocks.
    return (end - _EPOCH) - (start - _EPOCH)
