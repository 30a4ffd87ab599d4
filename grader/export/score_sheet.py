"""A sheet of scores for an offline assignment, such as a paper exam, read as decisions for the log."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from grader.errors import GraderError
from grader.export.sheet_points import FAULTS_LISTED, WORTH_HEADINGS, read_points
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.stored import Change
from grader.intake.roster import Roster, Student, list_some
from grader.intake.tables import Table, squash
from grader.records import format_points
from grader.report.wording import count

_SCORE_HEADINGS = ("score", "total score", "points", "grade", "mark", "total")
_FROM_A_SHEET = "From the sheet "  # The log's reason begins so, which tells these from scores set by hand.


def read_scores(ledger: Ledger, sheet: Roster, who: str, column: str = "") -> list[str]:
    """Stores all of the sheet's new scores, or none. Returns what staff are to be told."""
    book, name = ledger.book, ledger.assignment.name
    if not ledger.assignment.offline:
        raise GraderError(f"{name} is graded here. A sheet of scores is for one with offline = true.")
    if not ledger.students(dropped=True):
        raise GraderError(f"{name} has no roster to check the sheet against. Give one, as with --roster.")
    staff = Adjustments(ledger, who)
    in_force = {
        each.student: each for each in book.decisions(name) if each.kind == "override" and not each.part
    }
    new, kept = [], []
    rows = _read_rows(ledger, staff, book.with_course_ids(name, sheet), column)
    for student, (_, score) in rows.items():
        earlier = in_force.get(student)
        if earlier and (earlier.score, earlier.out_of) == (score, ledger.blank.max_score):
            continue
        if earlier and _was_set_by_hand(earlier):  # An old sheet must not undo an appeal.
            kept.append(student)
        else:
            new.append(staff.override(student, score, _FROM_A_SHEET + sheet.file_name))
    book.record(*new)
    without = [each.student for each in ledger.standings() if each.status == "missing"]
    without = [student for student in without if student not in rows]
    return [
        f"Stored {count(len(new), 'new score')}, out of {format_points(ledger.blank.max_score)}.",
        *[f"Keep the score that staff set by hand: {list_some(kept)}."] * bool(kept),
        *[f"Have no score, which counts as 0 unless they are excused: {list_some(without)}."] * bool(without),
    ]


class _Score(NamedTuple):
    line: int
    points: Fraction


def _read_rows(ledger: Ledger, staff: Adjustments, sheet: Roster, column: str) -> dict[str, _Score]:
    """By student. A row with no score is passed over."""
    table, worth = sheet.table, ledger.blank.max_score
    scores = table.require(column) if column else _score_column(table, ledger)
    table.refuse_doubtful_points(table.header[scores])
    found: dict[str, _Score] = {}
    faults = []
    for listed in sheet.students:
        row = table.rows[listed.row]
        if not (typed := row.get(scores)):
            continue
        try:
            points = read_points(typed, row.get(table.column(*WORTH_HEADINGS)), worth)
            student = _find_student(staff, listed)
            if (first := found.setdefault(student, _Score(row.line, points))).line != row.line:
                raise GraderError(f"{student} is also on line {first.line}. Keep one.")
        except GraderError as fault:
            faults.append(str(table.fault(str(fault), row)))
            if len(faults) == FAULTS_LISTED:
                break
    if faults:
        raise GraderError("\n".join(["No score was stored.", *faults]))
    if not found:
        raise table.fault(f"the column {table.header[scores]} has no scores.")
    return found


def _score_column(table: Table, ledger: Ledger) -> int:
    """The one that is named after the assignment, or else the only one that is headed as scores are."""
    for headings in ((ledger.assignment.name, ledger.assignment.title), _SCORE_HEADINGS):
        wanted = set(map(squash, headings))
        fitting = [number for number, heading in enumerate(table.header) if squash(heading) in wanted]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            break
    raise table.fault(f"it is not clear which column has the scores. Name it. {table.list_headings()}")


def _find_student(staff: Adjustments, listed: Student) -> str:
    """By any id in the row, unless another id or the name is somebody else's, as after sorting one column."""
    found, faults = set(), []
    for each in dict.fromkeys([listed.id, *listed.aliases]):
        try:
            found.add(staff.find_student(each))
        except GraderError as fault:
            faults.append(fault)
    if len(found) > 1:
        raise GraderError(f"its ids are those of {' and '.join(sorted(found))}. Correct the row.")
    if not found:
        raise faults[0]
    student = named = found.pop()
    with suppress(GraderError):  # A name may be spelt in another way, or be shared.
        named = staff.find_student(listed.name)
    if named != student:
        raise GraderError(f"its id is {student}'s, but its name is {named}'s. Correct the row.")
    return student


def _was_set_by_hand(override: Change) -> bool:
    return not override.reason.startswith(_FROM_A_SHEET)
