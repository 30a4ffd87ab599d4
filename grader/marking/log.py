"""The log with marks in it. A class has thousands, so they are folded unless each is asked for."""

from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec.structs import replace

from grader.gradebook.ledger import Ledger
from grader.gradebook.mark_rows import StoredMark, answers_of, read_marks, read_rubrics
from grader.gradebook.marks import MarkingRubric
from grader.gradebook.stored import Change


def full_log(ledger: Ledger, student: str | None = None, *, every_mark: bool = False) -> list[Change]:
    """Oldest first. A line about marks has no number. A student's log has each mark of their own answers.

    Without `every_mark`, one line stands for a marker's marks of one question on one day, and one for their
    edits of its rubric.
    """
    name = ledger.assignment.name
    with ledger.book.database.reading() as connection:
        marks, rubrics = read_marks(connection, name), read_rubrics(connection, name)
    holders: dict[tuple[str, str], dict[str, None]] = {}
    for each in [student] if student else ledger.students(dropped=True):
        for attempt in ledger.attempts(each):
            for answer in answers_of(attempt).items():
                holders.setdefault(answer, {})[each] = None
    if student:
        marks = [
            each for each in marks if (each.part, each.answer) in holders and each.student in (None, student)
        ]
    elif not every_mark:  # A sheet and a reply each have their own line.
        marks = [each for each in marks if each.source == "page"]
    lines = ledger.book.log(name, student)
    for mark in marks:
        lines += _lines(name, mark, rubrics[mark.part], list(holders.get((mark.part, mark.answer), ())))
    lines.sort(key=_time)
    return lines if every_mark else _folded(lines, ("rubric",) if student else ("rubric", "mark"))


def _lines(
    assignment: str, stored: StoredMark, rubric: MarkingRubric, holders: list[str]
) -> Iterator[Change]:
    student = stored.student or (holders[0] if len(holders) == 1 else None)
    line = Change(
        kind="mark", assignment=assignment, who=stored.marker, student=student, part=stored.part, at=stored.at
    )
    facts = [] if student else [f"for {len(holders)} students"]
    facts += ["their own"] if stored.student else []
    facts += [] if stored.source == "page" else [f"by {stored.source}"]
    if mark := stored.mark:
        applied = mark.applied(rubric, mark.out_of)
        facts += [f"“{item.text}”" for item in applied.items]
        yield replace(
            line, score=applied.points, out_of=mark.out_of, reason=", ".join(facts), comment=mark.comment
        )
    else:
        yield replace(line, reason=", ".join(["taken away", *facts]))
    if stored.undone_by:
        yield replace(line, who=stored.undone_by, at=stored.undone_at, reason="undone")


def _folded(lines: list[Change], kinds: tuple[str, ...]) -> list[Change]:
    groups: dict[object, list[Change]] = {}
    for place, line in enumerate(lines):
        key = (
            (line.kind, line.who, line.part, _time(line).astimezone().date()) if line.kind in kinds else place
        )
        groups.setdefault(key, []).append(line)
    return sorted((own[0] if len(own) == 1 else _summary(own) for own in groups.values()), key=_time)


def _summary(lines: list[Change]) -> Change:
    last, given = lines[-1], sum(each.score is not None for each in lines)
    told = f"{len(lines):,} edits"
    if last.kind == "mark":
        told = f"{given:,} given" + (f", {len(lines) - given:,} taken back" if given < len(lines) else "")
    kind = "marks" if last.kind == "mark" else last.kind
    return Change(
        kind=kind, assignment=last.assignment, who=last.who, part=last.part, reason=told, at=last.at
    )


def _time(line: Change) -> datetime:
    return line.at or datetime.now(UTC)
