"""Regrade requests: a student asks about one part after release, and its marker replies."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, select, update

from grader.errors import GraderError
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.log_rows import add_to_log
from grader.gradebook.mark_rows import NewMark, StoredMark, add_marks, answers_of, read_marks
from grader.gradebook.marks import Mark
from grader.gradebook.people import student_of
from grader.gradebook.schema import attempts, students
from grader.gradebook.standing import Standing
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Change
from grader.gradebook.tables.marking import marks, regrade_requests
from grader.marking.desk import Marking, NotFound, as_given, checked_mark, replacing, require_version
from grader.marking.index import Holder
from grader.marking.typed import Stale, clean_text
from grader.records import PartResult, format_points


class Request(NamedTuple):
    """Its student may see all of it but `marker` and `replied_by`."""

    id: int
    student: str
    part: str
    reason: str
    at: datetime
    marker: str | None  # None where it is for the instructor.
    points_before: Fraction
    reply: str | None  # None while it is open.
    replied_by: str | None
    replied_at: datetime | None
    points_after: Fraction | None


class Disputed(NamedTuple):
    """What a request is about, as it now stands."""

    result: PartResult
    points: Fraction
    key: str | None  # Of the answer. None where only an override can change the points.


def requests(
    book: Gradebook, assignment: str, *, student: str | None = None, marker: str | None = None
) -> list[Request]:
    """Oldest first: a student's, those that went to a marker, or else all, which the instructor sees."""
    tests = [] if student is None else [students.c.student == student]
    tests += [] if marker is None else [regrade_requests.c.marker == marker]
    with book.database.reading() as connection:
        return _read(connection, assignment, *tests)


def find_request(marking: Marking, number: int, *, is_instructor: bool) -> Request:
    mine = requests(marking.book, marking.assignment.name, marker=None if is_instructor else marking.who)
    found = next((each for each in mine if each.id == number), None)
    if found is None:
        raise NotFound("You have no such regrade request.")
    return found


def open_until(ledger: Ledger, student: str, now: datetime) -> dict[str, datetime]:
    """The parts that a student may ask about now, each with the end of its window.

    A window opens when the student can first see the points, and again when staff change them.
    """
    days, name = ledger.assignment.regrade_days, ledger.assignment.name
    standing = ledger.standing(student)
    if not (days and ledger.is_released_to(student, now)) or standing.earned is None or standing.overridden:
        return {}
    log = ledger.book.log(name, student)
    opened = _first_seen(ledger, standing, log)
    changed = [(each.part, each.at) for each in log if each.kind in ("rubric", "override") and each.at]
    changed += [(part, each.at) for part, each in _marks_of(ledger, standing).items()]
    last = {each.part: each for each in requests(ledger.book, name, student=student)}
    found = {}
    for part in ledger.result(standing).parts:
        # A part is asked about once, unless its points have changed since the reply.
        is_asked = part.id in last and last[part.id].points_after in (None, _points(standing, part))
        end = max([opened, *(at for each, at in changed if each == part.id)]) + timedelta(days=days)
        if part.max_score and part.id not in standing.unmarked and not is_asked and now <= end:
            found[part.id] = end
    return found


def ask(ledger: Ledger, student: str, part: str, reason: str, now: datetime) -> None:
    name, standing = ledger.assignment.name, ledger.standing(student)
    reason = clean_text(reason, "reason", required=True)
    if part not in open_until(ledger, student, now):
        raise GraderError(
            "You cannot ask about that question now. Each is asked about once, in the days after its marks "
            "are released."
        )
    disputed, mark = _disputed(ledger, standing, part), _marks_of(ledger, standing).get(part)
    # Whoever read in a sheet may not have marked it, and may have no link to the server.
    marker = mark.marker if mark and disputed.key and mark.source != "sheet" else None
    row = {"attempt": standing.attempt, "marker": marker, "points_before": disputed.points}
    with ledger.book.database.writing() as connection:
        theirs = _read(connection, name, students.c.student == student, regrade_requests.c.part == part)
        if any(each.reply is None for each in theirs):
            raise Stale("You have asked about that question already.")
        connection.execute(
            regrade_requests.insert(), {"assignment": name, "part": part, "reason": reason, "at": now, **row}
        )
        line = Change(kind="request", assignment=name, who=student, student=student, part=part, reason=reason)
        add_to_log(connection, line)


def disputed(marking: Marking, request: Request) -> Disputed:
    ledger = _ledger_of(marking, request)
    return _disputed(ledger, ledger.standing(request.student), request.part)


def others_with_answer(marking: Marking, request: Request, key: str | None) -> int:
    """How many students outside the asker's team gave the disputed answer."""
    if key is None:
        return 0
    question = marking.question(request.part)
    return len(question.holders.get(key, [])) - len(question.authors(key, request.student))


def reply(
    marking: Marking,
    number: int,
    text: str,
    *,
    is_instructor: bool,
    mark: Mark | None = None,
    seen: int = 0,
    for_all: bool = False,
    points: Fraction | None = None,
) -> None:
    """Keeps the points, or changes them: by `mark` for a marked answer, and else by an override of `points`.

    `seen` is the version of the student's own mark if they have one, and else of the answer's. The new mark is
    for this student and their team alone, unless it is `for_all` who gave that answer, which it may not lower.
    """
    request = find_request(marking, number, is_instructor=is_instructor)
    text, ledger = clean_text(text, "reply", required=True), _ledger_of(marking, request)
    standing = ledger.standing(request.student)
    now = _disputed(ledger, standing, request.part)
    if mark and now.key is None:
        raise GraderError(
            "These points do not come from a mark, so only the instructor's override changes them."
        )
    if points is not None and not is_instructor:
        raise GraderError("Only the instructor can override points.")
    override = None
    if points is not None and format_points(points) != format_points(now.points):
        staff = Adjustments(ledger, marking.who)
        override = staff.override(request.student, points, f"Regrade request {number}", part=request.part)
    authors = marking.question(request.part).authors(now.key, request.student) if now.key else []
    if mark and not authors:
        raise Stale("The work that counts has changed, so your reply was not saved. Look at it again.")
    others = others_with_answer(marking, request, now.key)
    for_all = for_all and bool(others)
    name, after, told = marking.assignment.name, now.points, ""
    with marking.book.database.writing() as connection:
        [latest] = _read(connection, name, regrade_requests.c.id == number)
        if latest.reply is not None:
            raise Stale(f"{latest.replied_by} has replied to this request already.")
        if override:
            add_to_log(connection, override)
            after = override.score or Fraction(0)
        elif mark and now.key:
            new = NewMark(request.part, now.key, mark)
            after = _change_mark(connection, marking, new, seen, request.student, authors, for_all=for_all)
            told = f", also for {others} with the same answer" if for_all else ""
        replied = {"reply": text, "replied_by": marking.who, "replied_at": datetime.now(UTC)}
        connection.execute(
            update(regrade_requests).filter_by(id=number).values(**replied, points_after=after)
        )
        before = format_points(now.points)
        told = (f"kept {before}" if after == now.points else f"{before} to {format_points(after)}") + told
        line = Change(kind="reply", assignment=name, who=marking.who, student=request.student)
        add_to_log(connection, replace(line, part=request.part, reason=told, comment=text))


def _change_mark(
    connection: Connection,
    marking: Marking,
    new: NewMark,
    seen: int,
    student: str,
    authors: list[Holder],
    *,
    for_all: bool,
) -> Fraction:
    """Returns the student's points."""
    assert new.mark
    rubric = marking.rubric(new.part).fixed(connection)
    stored = marking.in_force(connection, new.part, new.answer)
    shared, own = (as_given(stored[each], rubric) if each in stored else None for each in (None, student))
    old = own or shared
    mark = checked_mark(new.mark, rubric, old)
    points = mark.applied(rubric, rubric.out_of).points
    if for_all and shared and points < shared.applied.points:
        raise GraderError(
            "That would take points from students who did not ask. Change this student's mark alone."
        )
    replaced = shared if for_all else old
    if replaced is None or mark != replaced.mark or (for_all and own):
        require_version(old, seen)
        rows = replacing(stored, new._replace(mark=mark), None if for_all else authors)
        rows += replacing(stored, new._replace(mark=None), authors) if for_all else []
        add_marks(connection, marking.assignment.name, rows, marking.who, "regrade")
    return points


def _read(connection: Connection, assignment: str, *tests: ColumnElement[bool]) -> list[Request]:
    query = (
        select(regrade_requests.c.id, students.c.student, *regrade_requests.c[*Request._fields[2:]])
        .join_from(regrade_requests, attempts)
        .join(students, student_of(attempts))
        .where(regrade_requests.c.assignment == assignment, *tests)
    )
    return [Request(*row) for row in connection.execute(query.order_by(regrade_requests.c.id))]


def _ledger_of(marking: Marking, request: Request) -> Ledger:
    return Ledger(marking.book, marking.course, marking.assignment, request.student)


def _points(standing: Standing, part: PartResult) -> Fraction:
    return standing.part_scores.get(part.id, part.score)


def _disputed(ledger: Ledger, standing: Standing, part: str) -> Disputed:
    attempt = ledger.counted(standing)
    result = next((each for each in ledger.result(standing).parts if each.id == part), None)
    if attempt is None or result is None:
        raise NotFound(f"The work that now counts has no {part}.")
    key = None if standing.is_overridden(part) else answers_of(attempt).get(part)
    return Disputed(result, _points(standing, result), key)


def _marks_of(ledger: Ledger, standing: Standing) -> dict[str, StoredMark]:
    """Those behind a standing, by the part's id."""
    attempt = ledger.counted(standing)
    answers = answers_of(attempt) if attempt else {}
    tests = (marks.c.part.in_(answers), marks.c.answer.in_(answers.values()), marks.c.in_force)
    with ledger.book.database.reading() as connection:
        found = read_marks(connection, ledger.assignment.name, *tests)
    return {
        each.part: each
        for student in (None, standing.student)
        for each in found
        if each.student == student and answers[each.part] == each.answer
    }


def _first_seen(ledger: Ledger, standing: Standing, log: list[Change]) -> datetime:
    """When the release that is in force began for this student."""
    released = None
    for line in log:
        if line.kind == "release":
            released = (released or line.at) if line.disclosed else None
    policy = ledger.policy(standing.student)
    extension = (policy.deadline or policy.closes) if released and policy.in_extension(released) else None
    return max(filter(None, (released, extension, standing.submitted_at)), default=datetime.now(UTC))
