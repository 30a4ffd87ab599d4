"""What one student may hand in, and may be shown, at one moment."""

from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from grader.gradebook.accommodations import Kind, kinds_for
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing, shown_to_student, with_marks
from grader.gradebook.stored import Attempt
from grader.quiz.marking import for_the_site
from grader.records import Result
from grader.web.due import TimeLeft, cost_of_lateness, time_left
from grader.workflow.storing import course_zone

_NOT_STARTED = "This is timed, and you have not started it. Start it from its page on the course's site."

# `finished` is with the attempts or the sitting's time used up. `overdue` is with nothing handed in.
State = Literal["unopened", "open", "sitting", "overdue", "past_deadline", "finished", "closed", "released"]


class Admission:
    def __init__(self, ledger: Ledger, student: str, moment: datetime, *, for_staff: bool = False) -> None:
        self.ledger = ledger
        self._for_staff = for_staff
        self.student = student
        self.moment = moment
        self.policy = ledger.policy(student)
        # With the times of this student's section, and the attempts that they are allowed.
        self.assignment = replace(self.policy.assignment, max_attempts=self.policy.max_attempts)
        self.sitting = self.policy.sitting
        self.attempts = ledger.attempts(student)

    @property
    def has_opened(self) -> bool:
        return self.assignment.opens is None or self.moment >= self.assignment.opens

    @property
    def is_sealed(self) -> bool:
        """Whether its questions and handout are kept from the student: until it opens, or they start it."""
        awaits_start = self.sitting and not self.sitting.started and not self.sees_everything
        return bool(awaits_start) or not self.has_opened

    @property
    def may_start(self) -> bool:
        return self.refusal == _NOT_STARTED

    @property
    def seconds_left(self) -> float | None:
        """Of a sitting that runs, and in which work is still taken."""
        ends = self.sitting and self.sitting.ends
        return None if not ends or self.refusal else max(0, (ends - self.moment).total_seconds())

    @property
    def state(self) -> State:
        if not self.has_opened:
            return "unopened"
        if self.sees_everything:
            return "released"
        if not self.takes_work:
            return "closed" if self.policy.is_closed(self.moment) else "finished"
        if self.sitting and self.sitting.started:
            return "sitting"
        if self.policy.days_late(self.moment):
            return "past_deadline" if self.attempts or self.standing.is_set_by_staff else "overdue"
        return "open"

    @property
    def time_left(self) -> TimeLeft | None:
        return time_left(self.policy, self.moment) if self.takes_work else None

    @property
    def warnings(self) -> list[str]:
        """What handing in now would cost."""
        if not self.takes_work:
            return [self.refusal or ""]
        late = cost_of_lateness(
            self.ledger, self.standing, self.moment, may_tell_grade=not self.quiz_marks_wait
        )
        both = ", for both the code and the quiz" * bool(self.assignment.topics and self.assignment.quizzes)
        last = f"This is your {'last' if self.attempts else 'only'} attempt{both}."
        return [late] * bool(late) + [last] * (self.attempts_left == 1)

    def in_zone(self, moment: datetime) -> datetime:
        """The zone in which each page shows every time."""
        with suppress(OverflowError):  # The last day of the year 9999 does not exist in every zone.
            return moment.astimezone(course_zone(self.ledger.course, self.assignment) or UTC)
        return moment

    @property
    def possible_accommodations(self) -> dict[str, Kind]:
        return kinds_for(self.assignment)

    def slip_days_at(self, moment: datetime | None) -> int:
        """How many slip days work that is handed in then would use."""
        is_late = moment and self.assignment.takes_slip_days and self.policy.days_late(moment)
        return self.policy.slip_days(moment, self.ledger.slip_days_for(self.student)) if is_late else 0

    @property
    def attempts_left(self) -> int | None:
        limit = self.assignment.max_attempts
        return None if limit is None else max(0, limit - len(self.attempts))

    @cached_property
    def sees_everything(self) -> bool:
        """Whether marks, scored inputs and quiz keys are shown. They wait for the end of a student's extension."""
        return self.ledger.is_released_to(self.student, self.moment)

    @property
    def refusal(self) -> str | None:
        """Why nothing may be handed in now."""
        if not self.has_opened:
            return "This assignment has not opened yet."
        if self.assignment.offline:
            return "Nothing is handed in here. The staff enter your score."
        if self.sitting and self.sitting.is_over(self.moment):
            return "Your time is up. If something went wrong, tell the course staff."
        if self.policy.is_closed(self.moment):
            return "This assignment has closed. If you need more time, ask the course staff."
        if self.sees_everything:
            return "The answers have been released, so no more work is taken."
        if self.attempts_left == 0:
            return f"No attempts are left: this assignment allows {self.assignment.max_attempts}."
        if self.sitting and not self.sitting.started:
            return _NOT_STARTED
        return None

    @property
    def takes_work(self) -> bool:
        """Now, or once the student starts their sitting."""
        return self.refusal in (None, _NOT_STARTED)

    @property
    def quiz_marks_wait(self) -> bool:
        """While they could help this student's next try, or someone who has yet to finish a timed paper."""
        if self.sees_everything or not self.assignment.hides_quiz_marks:
            return False
        return self.takes_work or (self.sitting is not None and self.ledger.is_being_sat(self.moment))

    @cached_property
    def standing(self) -> Standing:
        return self.ledger.standing(self.student, with_marks=self._with_marks)

    @property
    def _with_marks(self) -> bool:
        return self._for_staff or self.sees_everything

    @property
    def standing_in_term(self) -> Standing:
        """A grade that the student may not see yet waits there, so that no total or dropped score tells it."""
        standing = self.standing
        is_hidden = not self.has_opened or (self.quiz_marks_wait and not standing.is_set_by_staff)
        if not is_hidden or standing.status == "missing":
            return standing
        return Standing(
            student=self.student,
            name=standing.name,
            status="waiting",
            score=None,
            max_score=standing.max_score,
            deadline=standing.deadline,
            slip_days=standing.slip_days,
        )

    def standing_of(self, attempt: Attempt) -> Standing:
        """The student's standing if this attempt counts, and else what it would earn, with its penalty."""
        standing = self.standing
        if attempt.id != standing.attempt:
            standing = self.ledger.standing(self.student, with_marks=self._with_marks, instead=attempt.id)
            standing = standing.without_doubts()
        return self.with_own_zone(standing)

    def with_own_zone(self, standing: Standing) -> Standing:
        due, came = (each and self.in_zone(each) for each in (standing.deadline, standing.submitted_at))
        return replace(standing, deadline=due, submitted_at=came)

    def shown(self, attempt: Attempt) -> tuple[Result, Standing] | None:
        """An attempt as the student may see it; None while it waits."""
        result = self.ledger.book.result(attempt.id) if attempt.outcome else None
        if result is None:
            return None
        standing = self.standing_of(attempt).without_doubts()
        result = shown_to_student(result, reveal=self.sees_everything)
        result = replace(result, notes=[*map(for_the_site, result.notes)])
        if not self.quiz_marks_wait:
            return result, standing
        # The grade, and which attempt is best, would tell as much as the marks themselves.
        own = {task.id for task in result.tasks}
        result = replace(
            result,
            parts=result.tasks,
            score=None if result.score is None else sum((task.score for task in result.tasks), Fraction(0)),
            max_score=sum((task.max_score for task in result.tasks), Fraction(0)),
        )
        latest = self.standing if attempt == self.attempts[-1] else None
        # What staff have set is no secret, and the assignment's page shows a whole grade that they set.
        set_by_staff = {
            task.id: self.standing.part_scores[task.id]
            for task in result.tasks
            if not task.needs_a_person and self.standing.is_overridden(task.id)
        }
        whole = self.standing if self.standing.is_set_by_staff else with_marks(result, set_by_staff)
        return result, Standing(
            student=self.student,
            name=standing.name,
            status=whole.status,
            score=whole.score,
            max_score=whole.max_score,
            overridden=self.standing.overridden,
            part_scores=set_by_staff,
            unmarked={} if self.standing.is_set_by_staff else result.unmarked,
            attempt=attempt.id,
            attempt_number=self.attempts.index(attempt) + 1,
            attempts=len(self.attempts),
            is_grade=self.standing.is_set_by_staff,
            submitted_at=standing.submitted_at,
            deadline=standing.deadline,
            extended=standing.extended,
            comments=latest.comments if latest else [],
            part_comments={key: texts for key, texts in latest.part_comments.items() if key in own}
            if latest
            else {},
        ).until_marked()
