"""From the gradebook to the files that an instructor uploads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.engine.conditions import course_conditions
from grader.errors import GraderError
from grader.export.feedback_zip import write_feedback
from grader.export.grades_columns import choose_column
from grader.export.grades_sheet import fill_sheet
from grader.export.grades_table import grades_table, write_csv_rows, write_xlsx_rows
from grader.export.mark_sheet import write_sheet
from grader.export.term_table import term_table
from grader.files import write_file
from grader.gradebook.doubts import HEADINGS
from grader.gradebook.ledger import Ledger
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.standing import Standing
from grader.gradebook.store import Gradebook
from grader.gradebook.term import Term
from grader.insight.concerns import LABELS
from grader.intake.roster import Roster
from grader.marking.desk import Marking
from grader.records import format_points
from grader.report.wording import count, without_command

# For each LMS: the sheet to download, and where the filled-in one goes.
_SHEETS = {
    "canvas": ("gradebook (Grades > Export)", "Grades > Import"),
    "moodle": ("grading worksheet", "the assignment > Upload grading worksheet"),
    "blackboard": ("Grade Center (Work Offline > Download)", "Grade Center > Work Offline > Upload"),
    "brightspace": ("grades (Grades > Export)", "Grades > Import"),
}
_FEEDBACK_UPLOADS = {
    "canvas": "the assignment > Re-Upload Submissions",
    "moodle": "the assignment > Upload multiple feedback files in a zip",
    "brightspace": "the assignment > Add Feedback Files",
}


class ExportedFiles(Struct, frozen=True):
    path: Path
    summary: str
    remarks: dict[str, list[str]] = {}  # Something that staff should know, and whom or what it concerns.
    first: "ExportedFiles | None" = None  # A file that must be uploaded before this one.


class SheetOptions(Struct, frozen=True, kw_only=True):
    roster: Roster | None = None  # By default, the one stored when grading.
    column: str | None = None
    scale: bool = True
    zero_missing: bool = False
    checked_only: bool = False
    before_release: bool = False  # Totals go out even where the student may not see their marks yet.


def export_grades(ledger: Ledger, to: str | None, options: SheetOptions) -> Iterator[ExportedFiles]:
    """Writes beside the assignment's reports. Without `to`, all that the class's own LMS takes."""
    book, name = ledger.book, ledger.assignment.name
    _require_work(book, name)
    _require_current_grades(ledger)
    folder = book.folder / name
    source = ledger.download.source
    roster = options.roster or book.read_roster(name)
    has_sheet = roster and roster.kind in _SHEETS and not ledger.download.anonymous
    chosen = to or (roster.kind if roster and has_sheet else "csv")
    if chosen in _SHEETS:
        yield _sheet(folder, ledger, chosen, roster, options)
    elif chosen != "feedback":
        if options.column or options.zero_missing or not options.scale:
            raise GraderError(
                "--column, --no-scale and --zero-missing are for a sheet that an LMS exported. "
                "Give such a sheet as --roster."
            )
        if options.checked_only:
            raise GraderError(
                "--checked-only fills in a sheet that an LMS exported. Give such a sheet as --roster, or else use the "
                "column checked_score "
                f"of {folder / 'grades.csv'}."
            )
        standings = list(ledger.standings())
        path = folder / f"grades.{chosen}"
        (write_xlsx_rows if chosen == "xlsx" else write_csv_rows)(path, *grades_table(ledger, standings))
        remarks = _open_matters(ledger)
        if unmarked := [each.student for each in standings if each.unmarked]:
            remarks["Have no score while written answers await marking, but a checked_score"] = unmarked
        yield ExportedFiles(path, f"{count(len(standings), 'student')}.", remarks)
    if source in _FEEDBACK_UPLOADS and to in (None, "feedback", source):
        yield _feedback(folder / f"{source}-feedback.zip", ledger, source)
    elif to == "feedback":
        raise GraderError(
            "A feedback zip needs work that came in a Canvas, Moodle or Brightspace download. "
            f"Each student's report is in {folder / 'reports'}."
        )


def export_marks(book: Gradebook, course: Course, assignment: Assignment) -> ExportedFiles:
    _require_work(book, assignment.name)
    path = book.folder / assignment.name / "marks.csv"
    rows = write_sheet(path, Marking(book, course, assignment, ""))
    command = f"grader adjust marks {assignment.name} {path}"
    return ExportedFiles(path, f"{count(rows, 'answer')}. Fill in points and comments, then run: {command}")


def _require_work(book: Gradebook, name: str) -> None:
    if name not in book.assignment_names():
        raise GraderError(f"The gradebook in {book.folder} has nothing for {name}. Run grader grade first.")


def export_term(book: Gradebook, course: Course, to: str, *, checked_only: bool = False) -> ExportedFiles:
    term = Term(Ledgers(book, course), checked_only=checked_only)
    for ledger in term.ledgers.values():
        _require_current_grades(ledger)
    path, totals = book.folder / f"term.{to}", term.totals()
    (write_xlsx_rows if to == "xlsx" else write_csv_rows)(path, *term_table(totals, course.config))
    remarks = defaultdict(list)
    for total in totals:
        for cause in total.causes:
            remarks[f"Have no total until a grade is settled ({cause})"].append(total.student)
    if term.uncategorised:
        remarks["Are in no category, and so not in the total"] = term.uncategorised
    without = ", without the written questions" * checked_only
    return ExportedFiles(path, f"Term totals of {count(len(totals), 'student')}{without}.", dict(remarks))


def _require_current_grades(ledger: Ledger) -> None:
    if reason := why_out_of_date(ledger):
        raise GraderError(reason)


def why_out_of_date(ledger: Ledger) -> str:
    """Library versions are not compared, so that grades can be exported after an upgrade or on another machine."""
    now = course_conditions(ledger.course, ledger.assignment)
    if_from_0_1_0 = cache(lambda: course_conditions(ledger.course, ledger.assignment, whole_topics=True))
    graded_under = [
        attempt.outcome.conditions
        for student in ledger.students()
        for attempt in ledger.attempts(student)
        if attempt.outcome and attempt.error is None  # A failed regrade already holds that one grade.
    ]
    labels = {"checks": "checks or points", "data": "data", "limits": "limits"}
    changed = " and ".join(
        label
        for key, label in labels.items()
        if any(then.get(key) != now[key] and then.get(key) != if_from_0_1_0()[key] for then in graded_under)
    )
    return changed and (
        f"The grades of {ledger.assignment.name} are out of date: its {changed} changed "
        "after the work was graded. Run grader grade again, then export."
    )


def _sheet(
    folder: Path, ledger: Ledger, lms: str, roster: Roster | None, options: SheetOptions
) -> ExportedFiles:
    wanted, destination = _SHEETS[lms]
    if ledger.download.anonymous:
        raise GraderError(
            "This work is anonymous, so no sheet can take its grades. Once the grades are posted in Canvas, "
            "download and grade it again."
        )
    if roster is None or roster.kind != lms:
        found = f"{roster.file_name} is not one" if roster else "none was given when grading"
        raise GraderError(
            f"{lms.title()} takes grades in its own sheet, and {found}. "
            f"Download the {wanted} and add: --roster FILE"
        )
    if lms == "moodle" and options.roster is None and _may_be_another_assignments(ledger):
        raise GraderError(
            f"{roster.file_name} is the whole course's roster, and a Moodle worksheet fits one assignment only. "
            f"Download this assignment's {wanted} and add: --roster FILE"
        )
    if options.zero_missing and ledger.unmatched:
        raise GraderError(
            f"--zero-missing could give 0 to the author of work that matched nobody. {ledger.unmatched[0]}"
        )
    alone = ledger.book.assignment_names() == [ledger.assignment.name]
    column = choose_column(roster, ledger.assignment, options.column, alone=alone)
    standings = [replace(each.exported(), attention=[]) for each in ledger.standings()]
    if options.checked_only:
        standings = [each.checked_only() for each in standings]
    early = [] if options.checked_only else _with_unreleased_total(ledger, standings)
    now = datetime.now(UTC)
    upload = fill_sheet(
        roster,
        column,
        standings,
        scale=options.scale,
        zero_missing=options.zero_missing,
        unreleased=() if options.before_release else set(early),
        extended={each for each in ledger.students() if ledger.policy(each).in_extension(now)},
    )
    path = folder / f"{lms}-grades{upload.suffix}"
    write_file(path, upload.content)
    summary = f'{count(upload.grades, "grade")} for "{column.title}"'
    if options.checked_only:
        summary += ", without the written questions"
    worth = {each.max_score for each in standings if each.score is not None} - {column.maximum, 0}
    if options.scale and column.maximum and worth:
        summary += f", scaled from {format_points(min(worth))} to {format_points(column.maximum)} points"
    remarks = upload.remarks | _open_matters(ledger)
    if early and options.before_release:
        remarks[
            f"Have marks that are not released, so keep the column hidden in {lms.title()} until they are"
        ] = early
    comments, first = folder / f"{lms}-comments.csv", None
    comments.unlink(missing_ok=True)
    if upload.comments is not None:
        write_file(comments, upload.comments)
        first = ExportedFiles(comments, f"New comments. Upload it at {destination}, before the grades.")
    return ExportedFiles(path, f"{summary}. Upload it at {destination}.", remarks, first)


def _may_be_another_assignments(ledger: Ledger) -> bool:
    """Whether the stored sheet is the course's, in a course of several assignments."""
    book = ledger.book
    several = len({*ledger.course.config.assignments, *book.assignment_names()}) > 1
    return (
        several and ledger.download.source != "moodle" and book.sheet(ledger.assignment.name) == book.sheet()
    )


def _feedback(path: Path, ledger: Ledger, lms: str) -> ExportedFiles:
    reports, unreachable = write_feedback(path, ledger, lms)
    remark = f"Get no feedback file, since {lms.title()} has no place for one beside their work"
    summary = f"{count(reports, 'report')}. Upload it at {_FEEDBACK_UPLOADS[lms]}."
    remarks = {remark: unreachable} if unreachable else {}
    if early := _unreleased(ledger, ledger.standings()):
        command = f"grader adjust release {ledger.assignment.name}"
        remarks[f"Get a report without their marks until `{command}` and the end of any extension"] = early
    if held := [each.student for each in ledger.standings() if each.held]:
        remarks["Get no feedback file while their grade is held"] = held
    return ExportedFiles(path, summary, remarks)


def _unreleased(ledger: Ledger, standings: Iterable[Standing]) -> list[str]:
    now = datetime.now(UTC)
    return [each.student for each in standings if each.marks and not ledger.is_released_to(each.student, now)]


def _with_unreleased_total(ledger: Ledger, standings: list[Standing]) -> list[str]:
    """Whose score would tell a mark that they may not see. One that staff set in its place tells nothing."""
    now, scores = datetime.now(UTC), {each.student: each.score for each in standings}
    return [
        student
        for student in _unreleased(ledger, standings)
        if scores[student] not in (None, ledger.shown_standing(student, now).score)
    ]


def _open_matters(ledger: Ledger) -> dict[str, list[str]]:
    """Who is left out and why, and what else staff have yet to look at."""
    headings = {kind: heading for heading, kind in HEADINGS.items()}
    held, others = defaultdict(list), defaultdict(list)
    for standing in ledger.standings():
        for doubt in ledger.doubts(standing):
            if standing.held and doubt.holds:
                command = f"grader adjust settle {ledger.assignment.name} {headings[doubt.kind]}"
                held[
                    f"Held: {without_command(str(doubt))} To accept the score as it is, run `{command}`"
                ].append(standing.student)
            elif standing.earned is not None and not standing.held:
                others[f"Have a grade, but look under {LABELS[doubt.kind]} on the class page"].append(
                    standing.student
                )
    if notices := ledger.notices():
        others[LABELS["remark"]] = notices
    if ledger.unmatched:
        others["Work that counts for nobody"] = [str(each) for each in ledger.unmatched]
    return {remark: list(dict.fromkeys(who)) for remark, who in (held | others).items()}
