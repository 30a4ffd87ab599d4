"""What one student may hand in, and may be shown, at one moment."""

from datetime import datetime
from fractions import Fraction
from functools import cached_property

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing, shown_to_student
from grader.gradebook.stored import Attempt
from grader.quiz.marking import for_the_site
from grader.records import Result


def has_opened(assignment: Assignment, moment: datetime) -> bool:
    return assignment.opens is None or moment >= assignment.opens


class Admission:
    def __init__(self, ledger: Ledger, student: str, moment: datetime, *, for_staff: bool = False) -> None:
        self.ledger = ledger
        self._for_staff = for_staff
        self.assignment = ledger.assignment
        self.student = student
        self.moment = moment
        self.policy = ledger.policy(student)
        self.attempts = ledger.attempts(student)

    @property
    def has_opened(self) -> bool:
        return has_opened(self.assignment, self.moment)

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
        if self.policy.is_closed(self.moment):
            return "This assignment has closed. If you need more time, ask the course staff."
        if self.sees_everything:
            return "The answers have been released, so no more work is taken."
        if self.attempts_left == 0:
            return f"No attempts are left: this assignment allows {self.assignment.max_attempts}."
        return None

    @property
    def quiz_marks_wait(self) -> bool:
        """With endless attempts, being told right or wrong would give each key away by elimination."""
        return bool(self.assignment.quizzes) and self.attempts_left is None and self.refusal is None

    @cached_property
    def standing(self) -> Standing:
        return self.ledger.standing(self.student, with_marks=self._for_staff or self.sees_everything)

    def standing_of(self, attempt: Attempt) -> Standing:
        """The student's standing if this attempt counts, and else the attempt's own score."""
        if attempt.id == self.standing.attempt:
            return self.standing
        outcome = attempt.outcome
        return self._bare(
            attempt,
            status=outcome.status if outcome else "waiting",
            score=outcome.score if outcome else None,
            max_score=outcome.max_score if outcome else self.standing.max_score,
            unmarked=outcome.unmarked if outcome else {},
        )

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
        return result, self._bare(
            attempt,
            status=result.status,
            score=result.score,
            max_score=result.max_score,
            unmarked=result.unmarked,
            comments=latest.comments if latest else [],
            part_comments={key: texts for key, texts in latest.part_comments.items() if key in own}
            if latest
            else {},
        )

    def _bare(self, attempt: Attempt, **verdict: object) -> Standing:
        standing = self.standing
        return replace(
            Standing(
                student=self.student, name=standing.name, status="waiting", score=None, max_score=Fraction(0)
            ),
            attempt=attempt.id,
            attempt_number=self.attempts.index(attempt) + 1,
            attempts=len(self.attempts),
            submitted_at=attempt.submitted_at,
            deadline=standing.deadline,
            extended=standing.extended,
            **verdict,
        ).until_marked()
