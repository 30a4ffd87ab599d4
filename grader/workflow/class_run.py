"""The steps of grading a class: store the work, grade what has no current result, and update the outputs."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret, secret_path
from grader.gradebook.database import copy_database
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import GRADEBOOK_FILE, Attempt, Change
from grader.insight.fingerprint import fingerprint
from grader.report.templates import compile_outputs
from grader.workflow.explaining import explain, waiting_for_causes
from grader.workflow.grade_changes import GradeChange, grade_changes
from grader.workflow.judges import GradingOptions, Judges
from grader.workflow.manifest import Manifest
from grader.workflow.outputs import write_outputs
from grader.workflow.staff import ProgressListener, current_user
from grader.workflow.storing import store_class
from grader.workflow.summary import Summary, summarise


@dataclass
class ClassRun:
    course: Course
    assignment: Assignment
    out: Path
    options: GradingOptions
    conditions: dict[str, str]
    judges: Judges
    progress: ProgressListener

    def run(self, submissions: Path, book_folder: Path, secret: Secret, last: Manifest) -> Summary:
        """A dry run does all that a real one does, on a copy of the gradebook in `book_folder`."""
        course, assignment, out, options = self.course, self.assignment, self.out, self.options
        if options.dry_run and (out / GRADEBOOK_FILE).is_file():
            copy_database(out / GRADEBOOK_FILE, book_folder / GRADEBOOK_FILE)
        with Gradebook(book_folder) as book:
            book.require_secret(secret.fingerprint, secret_path(course))
            store_class(
                book,
                course,
                assignment,
                submissions,
                roster=options.roster,
                times=options.times,
                ignore=[out],
            )
            ledger, reasons = self._grade(Ledger(book, course, assignment))
            self.judges.close()

            ledger.read_results(standings := list(ledger.standings()))
            changes = grade_changes(last, standings, self.conditions)
            if options.dry_run:
                return summarise(ledger, standings, changes, reasons, None)
            _log_run(ledger, reasons, changes)
            write_outputs(ledger, standings, last, reveal=options.reveal, conditions=self.conditions)
            return summarise(ledger, standings, changes, reasons, out / assignment.name)

    def _grade(self, ledger: Ledger) -> tuple[Ledger, Counter[str]]:
        """Gives the ledger as it then stands, and how many attempts were graded for each reason."""
        book, options, now = ledger.book, self.options, self.conditions
        attempts = {each.id: each for student in ledger.students() for each in ledger.attempts(student)}
        if to_grade := attempts_to_grade(ledger, now, sandbox=options.sandbox, regrade=options.regrade):
            self.progress.start(len(to_grade))
            pool = self.judges.started()
            compile_outputs(self.course.root)  # The judges are still starting.
            works = ((each, book.submission(each)) for each, _ in to_grade)
            for (attempt, work), result in pool.grade((pair, pair[1]) for pair in works):
                attempts[attempt.id] = book.store_result(
                    attempt, result, now, fingerprint(result, work.files)
                )
                self.progress.advance()
        if unexplained := [] if options.dry_run else waiting_for_causes(attempts.values()):
            explain(book, unexplained, self.judges.started().grade, {})
        if to_grade or unexplained:
            ledger = Ledger(book, self.course, self.assignment)
        return ledger, Counter(reason for _, reason in to_grade)


def attempts_to_grade(
    ledger: Ledger, now: dict[str, str], *, sandbox: bool, regrade: bool = False
) -> list[tuple[Attempt, str]]:
    """Each with its reason. Attempts from earlier downloads are included."""
    otherwise = "on request" if regrade else ""
    return [
        (attempt, reason)
        for student in ledger.students()
        for attempt in ledger.attempts(student)
        if (reason := ", ".join(attempt.reasons_to_grade(now, sandbox=sandbox)) or otherwise)
    ]


def _log_run(ledger: Ledger, reasons: Counter[str], changes: list[GradeChange]) -> None:
    line = partial(Change, kind="grading", assignment=ledger.assignment.name, who=current_user())
    ledger.book.record(
        *(line(reason=f"graded {number} ({reason})") for reason, number in reasons.items()),
        *(
            line(student=change.student, reason=f"{change.before} to {change.after} ({change.reason})")
            for change in changes
        ),
    )
