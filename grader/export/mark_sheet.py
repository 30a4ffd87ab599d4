"""Marks as a sheet with a row for each student and question, going out and coming in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from msgspec.structs import replace
from sqlalchemy import Connection

from grader.errors import GraderError
from grader.export.grades_table import Cell, as_text, write_csv_rows
from grader.export.sheet_points import FAULTS_LISTED, WORTH_HEADINGS, read_points
from grader.files import printable
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.log_rows import add_to_log
from grader.gradebook.mark_rows import NewMark, StoredMark, add_marks, read_marks
from grader.gradebook.marks import AppliedMark, Mark, MarkingRubric
from grader.gradebook.stored import Change
from grader.gradebook.tables.marking import marks
from grader.intake.roster import list_some
from grader.intake.tables import Row, parse_table, read_bounded, tidy
from grader.marking.desk import Marking, replacing
from grader.marking.index import Holder, MarkedQuestion
from grader.marking.typed import as_meant, clean_text, parse_points
from grader.report.wording import count
from grader.submission.written_key import BLANK

COLUMNS = ("student", "question", "points", "comment")
_HEADER = (*COLUMNS, "out_of", "name", "answer", "note", "version")
_IN_TABLES = ("unmarked", "")  # How other tables spell points that nobody has given.


class Imported(NamedTuple):
    line: Change | None  # Of the log. None if nothing was new.
    remarks: list[str]


class _Entry(NamedTuple):
    """A row that has points."""

    row: int
    question: MarkedQuestion
    key: str
    holder: Holder
    points: Fraction
    comment: str | None  # None where the sheet has no such column.
    version: str


def write_sheet(path: Path, marking: Marking) -> int:
    """Returns the number of rows. Like answers are next to each other."""
    if not marking.questions:
        raise GraderError(f"{marking.assignment.name} has no question for a person to mark.")
    if path.exists() and _has_new_marks(path, marking):
        raise GraderError(
            f"{path} may hold marks that the gradebook lacks, so it was not written over. Read it in with "
            f"grader adjust marks {marking.assignment.name} {path}, or move it away."
        )
    rows = list(_rows(marking))
    write_csv_rows(path, _HEADER, rows)
    return len(rows)


def read_sheet(name: str, content: bytes, marking: Marking) -> Imported:
    """Stores all of the sheet's marks, or none."""
    sheet = _Sheet(name, content, marking)
    with marking.book.database.writing() as connection:
        rubrics = {part: marking.rubric(part).fixed(connection) for part in sheet.parts}
        plan = sheet.plan(connection, rubrics)
        if not plan.new:
            return Imported(None, plan.remarks)
        add_marks(connection, marking.assignment.name, plan.new, marking.who, "sheet")
        reason = f"{count(plan.rows, 'row')} from {name}"
        return Imported(_logged(connection, marking, reason), plan.remarks)


def undo_sheet(marking: Marking) -> Change:
    """Takes back the last sheet that this person read in."""
    with marking.book.database.writing() as connection:
        undone = marking.undo_last(connection, "sheet")
        reason = f"undid the sheet of {undone[0].at.astimezone():%Y-%m-%d %H:%M}"
        return _logged(connection, marking, reason)


def _logged(connection: Connection, marking: Marking, reason: str) -> Change:
    line = Change(kind="marks", assignment=marking.assignment.name, who=marking.who, reason=reason)
    return replace(line, id=add_to_log(connection, line), at=datetime.now(UTC))


def _rows(marking: Marking) -> Iterator[list[Cell]]:
    names = [each.part.name for each in marking.questions.values()]
    for part, question in marking.questions.items():
        rubric = marking.rubric(part).current()
        with marking.book.database.reading() as connection:
            in_force = _in_force(connection, marking, part)
        # A spreadsheet would turn a name such as 1.10 into another number.
        is_plain = names.count(question.part.name) == 1 and question.part.name[0].isalpha()
        for key in marking.order(part):
            found = marking.result(part, key)
            doubt = found.written.doubt if found and found.written else ""
            figure = (
                "The answer has a figure." if found and found.written and found.written.has_figure else ""
            )
            for holder in question.holders[key]:
                now = _applied(_serving(in_force.get(key, {}), holder), rubric)
                moot = holder.why_moot and f"No mark changes this grade: {holder.why_moot}."
                yield [
                    holder.student,
                    question.part.name if is_plain else part,
                    now.points if now else None,
                    now.comment if now else None,
                    question.worth,
                    holder.name,
                    found.answer if found else None,
                    " ".join(filter(None, (moot, "Blank." * (key == BLANK), figure, doubt))),
                    _version(key, now),
                ]


def _has_new_marks(path: Path, marking: Marking) -> bool:
    try:
        sheet = _Sheet(path.name, read_bounded(path), marking)
        with marking.book.database.reading() as connection:
            return bool(
                sheet.plan(connection, {part: marking.rubric(part).current() for part in sheet.parts}).new
            )
    except GraderError:
        return True


@dataclass
class _Plan:
    new: list[NewMark] = field(default_factory=list)
    rows: int = 0  # Those that change something.
    remarks: list[str] = field(default_factory=list)


class _Sheet:
    def __init__(self, name: str, content: bytes, marking: Marking) -> None:
        self._marking = marking
        self._table = table = parse_table(name, content, COLUMNS)
        self._student, self._question, self._points = map(table.require, COLUMNS[:3])
        self._comment, self._version = table.column("comment", "comments"), table.column("version")
        self._out_of = table.column(*WORTH_HEADINGS)
        table.refuse_doubtful_points(*COLUMNS)
        self._ledger = Ledger(marking.book, marking.course, marking.assignment)
        self._find_student = cache(Adjustments(self._ledger, marking.who).find_student)
        self._find_question = cache(marking.question_called)
        self._answers = {
            (part, holder.student): (key, holder)
            for part, question in marking.questions.items()
            for key, holders in question.holders.items()
            for holder in holders
        }
        self._faults: dict[int, str] = {}  # By row.
        self._empty = 0
        self._entries: dict[tuple[str, str], _Entry] = {}
        for row in table.rows:
            try:
                self._read(row)
            except GraderError as fault:
                self._faults[row.number] = str(fault)
                if len(self._faults) > FAULTS_LISTED:
                    raise self._refusal() from None
        self.parts = list(dict.fromkeys(part for part, _ in self._entries))

    def plan(self, connection: Connection, rubrics: dict[str, MarkingRubric]) -> _Plan:
        plan, in_force = _Plan(), {part: _in_force(connection, self._marking, part) for part in self.parts}
        by_answer: dict[tuple[str, str], list[_Entry]] = {}
        for entry in self._entries.values():
            by_answer.setdefault((entry.question.id, entry.key), []).append(entry)
        unnamed = 0
        unlike: list[str] = []
        moot: list[str] = []
        for (part, key), entries in by_answer.items():
            holders = entries[0].question.holders[key]
            stored = in_force[part].get(key, {})
            wanted = {
                entry.holder: mark
                for entry in entries
                if (mark := self._change(entry, _serving(stored, entry.holder), rubrics[part]))
            }
            if not wanted:
                continue
            plan.rows += len(wanted)
            moot += [str(entry.row) for entry in entries if entry.holder in wanted and entry.holder.why_moot]
            if len({entry.points for entry in entries}) > 1:
                unlike.append(
                    " and ".join(str(entry.row) for entry in {e.points: e for e in entries}.values())
                )
            # A row is about the student whom it names, and the members of their team who have no row.
            named = {entry.holder for entry in entries}
            teams = {each.team: mark for each, mark in wanted.items() if each.team}
            mates = {each: teams[each.team] for each in holders if each.team in teams and each not in named}
            wanted |= mates
            # It reaches others only if they have no mark at all.
            [mark, *others] = set(wanted.values())
            is_shared = not others and len(wanted) == (
                len(holders) if None in stored else len(named) + len(mates)
            )
            # Blank answers are alike, but what one of them is given says nothing of the others.
            if is_shared and not (key == BLANK and (entries[0].points or len(wanted) < len(holders))):
                unnamed += sum(each not in wanted and each.student not in stored for each in holders)
                plan.new += replacing(stored, NewMark(part, key, mark))
                plan.new += replacing(stored, NewMark(part, key, None), wanted)
            else:
                for each, own in wanted.items():
                    plan.new += replacing(stored, NewMark(part, key, own), [each])
        if self._faults:
            raise self._refusal()
        remarks = {
            f"Rows with no points were left as they were: {self._empty:,}.": self._empty,
            f"Answers given no points, but identical to one that was, got its mark: {unnamed:,}.": unnamed,
            f"Identical answers got different points, each as its row says. Rows {list_some(unlike)}.": unlike,
            f"An override, an excuse or lateness decides the grade, not the mark. Rows {list_some(moot)}.": moot,
        }
        plan.remarks = [text for text, applies in remarks.items() if applies]
        return plan

    def _read(self, row: Row) -> None:
        typed, version = row.get(self._points), row.get(self._version)
        comment = None if self._comment is None else clean_text(_unquoted(row.raw(self._comment)), "comment")
        points = None if typed.casefold() in _IN_TABLES else parse_points(typed)
        if points is None and comment:
            raise GraderError("it has a comment but no points. Give the points too.")
        if points is None:
            self._empty += 1
            return
        if version.endswith(_checksum(points, comment or "")):
            return  # It is as it was exported, so it must not undo what a marker has done since.
        if not (row.get(self._student) and row.get(self._question)):
            raise GraderError("it has points, but lacks its student or its question.")
        student = self._find_student(_unquoted(row.get(self._student)))
        question = self._find_question(row.get(self._question))
        points = read_points(typed, row.get(self._out_of), question.worth)
        if (question.id, student) not in self._answers:
            if points or comment:
                raise GraderError(
                    f"{student} has no graded answer to {question.part.name}, so there is nothing to mark. "
                    "Empty the points, or use: grader adjust override"
                )
            return
        entry = _Entry(row.number, question, *self._answers[question.id, student], points, comment, version)
        first = self._entries.setdefault((question.id, student), entry)
        if (first.points, first.comment) != (points, comment):
            raise GraderError(
                f"row {first.row} gives {student} another mark for {question.part.name}. Keep one."
            )

    def _change(self, entry: _Entry, stored: StoredMark | None, rubric: MarkingRubric) -> Mark | None:
        """The mark to store, unless the student has it already. Where the points stay, so do the items."""
        now = _applied(stored, rubric)
        comment = (now.comment if now else "") if entry.comment is None else entry.comment
        same_points = now is not None and as_meant(entry.points, now.points) == now.points
        if now and same_points and tidy(comment) == tidy(now.comment):
            return None
        if entry.version and entry.version != _version(entry.key, now):
            is_same_answer = entry.version.startswith(_answer_tag(entry.key))
            what = "its mark has changed" if is_same_answer else "the student's answer has changed"
            self._faults[entry.row] = (
                f"{what} since the sheet was exported. To overrule that, empty its version."
            )
        if stored and stored.mark and same_points:
            return replace(stored.mark, comment=comment)
        return Mark(total=entry.points, comment=comment, out_of=entry.question.worth)

    def _refusal(self) -> GraderError:
        name, faults = self._table.name, sorted(self._faults.items())
        rows = {row.number: row for row in self._table.rows}
        lines = [f"{name}, {self._label(rows[number])}: {text}" for number, text in faults[:FAULTS_LISTED]]
        more = ["There are more faults further down."] * (len(faults) > FAULTS_LISTED)
        return GraderError("\n".join(["No mark was stored.", *lines, *more]))

    def _label(self, row: Row) -> str:
        """Answers have several lines, so a row is numbered as a spreadsheet does it."""
        about = ", ".join(filter(None, (_unquoted(row.get(self._student)), row.get(self._question))))
        return f"row {row.number} ({printable(about, 80)})" if about else f"row {row.number}"


def _in_force(connection: Connection, marking: Marking, part: str) -> dict[str, dict[str | None, StoredMark]]:
    """`Marking.in_force` for each answer, by its key."""
    found: dict[str, dict[str | None, StoredMark]] = {}
    for each in read_marks(connection, marking.assignment.name, marks.c.part == part, marks.c.in_force):
        found.setdefault(each.answer, {})[each.student] = each
    return found


def _serving(stored: dict[str | None, StoredMark], holder: Holder) -> StoredMark | None:
    return stored.get(holder.student) or stored.get(None)


def _applied(stored: StoredMark | None, rubric: MarkingRubric) -> AppliedMark | None:
    return stored.mark.applied(rubric, rubric.out_of) if stored and stored.mark else None


def _version(key: str, mark: AppliedMark | None) -> str:
    """It tells which answer and which mark a row was exported with."""
    return _answer_tag(key) + (_checksum(mark.points, mark.comment) if mark else "")


def _answer_tag(key: str) -> str:
    return f"a{crc32(key.encode()):08x}"


def _checksum(points: Fraction, comment: str) -> str:
    return f"m{crc32(ascii((round(points, 2), tidy(comment))).encode()):08x}"


def _unquoted(cell: str) -> str:
    """Without the mark that kept a spreadsheet from taking it for a formula."""
    return cell[1:] if as_text(cell[1:]) == cell else cell
