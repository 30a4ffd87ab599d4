"""The forms by which staff decide what `grader adjust` can."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from fractions import Fraction

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GraderError
from grader.export.score_sheet import read_scores
from grader.files import printable
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.precedence import effect_of
from grader.gradebook.stored import Change
from grader.gradebook.teams import Teams
from grader.intake.roster import parse_roster
from grader.intake.times import parse_time
from grader.report.wording import listed
from grader.web.admission import Admission
from grader.web.context import assignment_named, ledger_of, person, received, site, tell
from grader.workflow.storing import course_zone

routes = Blueprint("decisions", __name__, url_prefix="/staff/assignments/<name>")


@routes.post("/student/<any(extend, override, comment, excuse, count, time, drop, move):action>")
def decide(name: str, action: str) -> ResponseReturnValue:
    admission, form = admission_in_query(name), request.form
    ledger, who = admission.ledger, admission.student
    staff, reason, part = Adjustments(ledger, person().id), form.get("reason", ""), form.get("part") or None
    comment, number = form.get("comment", ""), form.get("number", 0, type=int)

    def time(field: str) -> datetime:
        return parse_time(form.get(field, ""), course_zone(ledger.course, ledger.assignment))

    decisions: dict[str, Callable[[], Change]] = {
        "extend": lambda: staff.extend(who, time("until"), reason),
        "override": lambda: staff.override(who, _points(), reason, part=part, comment=comment),
        "comment": lambda: staff.comment(who, comment, part=part),
        "excuse": lambda: staff.excuse(who, reason, comment),
        "count": lambda: staff.count(who, number, reason),
        "time": lambda: staff.set_time(who, time("when"), reason, number=number),
        "drop": lambda: staff.drop(who, reason),
        "move": lambda: staff.move(who, form.get("team", ""), reason),
    }
    with reported():
        line = decisions[action]()
        line = staff.for_team(line) if form.get("for") == "team" else line
        _tell_effect(admission, line, _record(ledger, line))
        if action == "extend":
            warn_of_extensions(name)
    return back(name, who)


@routes.post("/undo")
@routes.post("/student/undo")
def undo(name: str) -> ResponseReturnValue:
    who = admission_in_query(name).student if "student" in request.args else None
    ledger, form = ledger_of(name), request.form
    with reported():
        line = Adjustments(ledger, person().id).undo(form.get("number", 0, type=int), form.get("reason", ""))
        _record(ledger, line)
        tell("That is undone.", "passed")
    return back(name, who) if who else redirect(url_for("staff.log", name=name), 303)


@routes.post("/scores")
def scores(name: str) -> ResponseReturnValue:
    ledger, file = ledger_of(name), request.files.get("scores")
    with reported():
        if not (file and file.filename):
            raise GraderError("Choose the sheet of scores.")
        sheet = parse_roster(printable(file.filename, 100), file.read())
        done, *remarks = read_scores(ledger, sheet, person().id, request.form.get("column", "").strip())
        tell(done, "passed")
        for remark in remarks:
            tell(remark, "partial")
    return back(name)


@routes.post("/comments")
def comment_on_group(name: str) -> ResponseReturnValue:
    ledger, form = ledger_of(name), request.form
    with reported():
        staff = Adjustments(ledger, person().id)
        _record(ledger, staff.comment_on_group(form["part"], form["behaviour"], form["comment"]))
        tell("The comment is in the report of everyone in the group. The log can undo it.", "passed")
    return back(name)


@routes.post("/settle")
def settle(name: str) -> ResponseReturnValue:
    """A heading, for one student or for the class; or a piece of work that matched nobody."""
    who = admission_in_query(name).student if "student" in request.args else None
    ledger, form = ledger_of(name, who), request.form
    staff = Adjustments(ledger, person().id)
    with reported():
        if "undo" in form:
            line = staff.undo(form.get("undo", 0, type=int))
        elif "give" in form:
            line = staff.give(form["give"], form.get("owner", ""))
        elif "dismiss" in form:
            line = staff.dismiss(form["dismiss"])
        else:
            line = staff.settle(form.get("heading", ""), who)
        _record(ledger, line)
        tell("That is undone." if "undo" in form else "That is settled.", "passed")
    return back(name, who)


@routes.post("/release")
def release(name: str) -> ResponseReturnValue:
    released = request.form["released"] == "yes"
    site().book.release(assignment_named(name).name, person().id, released=released)
    tell(f"Full feedback is {'released' if released else 'withdrawn'}.", "passed")
    warn_of_extensions(name)
    return back(name)


def admission_in_query(name: str) -> Admission:
    """An id may hold any character, so it travels in the query and not in the path."""
    student = request.args.get("student", "")
    return Admission(ledger_with(name, student), student, received(), for_staff=True)


def ledger_with(name: str, student: str) -> Ledger:
    ledger = ledger_of(name, student)
    if student not in ledger.students(dropped=True):
        abort(404, "This assignment has no such student.")
    return ledger


def record_and_tell(lines: Callable[[], list[Change]]) -> None:
    """Logs staff's decisions, and tells them how it went."""
    with reported():
        decided = lines()
        site().book.record(*decided)
        students = len({each.student for each in decided})
        tell(
            f"That is recorded{f' for {students} students' * (students > 1)}, and is in force now.", "passed"
        )
        if decided[0].assignment:
            warn_of_extensions(decided[0].assignment)


def warn_of_extensions(name: str) -> None:
    for warning in ledger_of(name).release_warnings():
        tell(warning, "partial")


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except GraderError as error:
        tell(f"Nothing was changed. {error}", "failed")


def back(name: str, student: str | None = None) -> ResponseReturnValue:
    return redirect(
        url_for("staff.student" if student else "staff.class_page", name=name, student=student), 303
    )


def _record(ledger: Ledger, line: Change) -> int:
    number = Teams(ledger.book, ledger.assignment).record(line)
    if line.kind in ("give", "team", "undo"):  # These can bring in work that has no result.
        pending = site().queue.pending(line.assignment)
        waiting = (each for each in ledger.book.waiting() if each.assignment == line.assignment)
        site().queue.add(each for each in waiting if each.id not in pending)
    return number


def _tell_effect(admission: Admission, line: Change, number: int) -> None:
    """For each student whom it concerns, since a member's own decision wins over the team's."""
    book, name = admission.ledger.book, line.assignment
    lines = [each for each in book.decisions(name) if number in (each.id, each.together)]
    effects = {each.student: effect_of(each.id, book.decisions(name, each.student)) for each in lines}
    whom = f" for {listed(sorted(map(str, effects)))}" if len(lines) > 1 else ""
    tell(f"That is recorded{whom}{'' if any(effects.values()) else ', and is in force now'}.", "passed")
    for student, effect in [each for each in effects.items() if each[1]][:4]:
        tell((f"For {student}: {effect}" if whom else effect)[:300], "partial")
    if admission.quiz_marks_wait and _waits_with_the_quiz(admission, line):
        tell(
            "The student sees it only with their quiz marks, once the assignment closes or is released.",
            "partial",
        )


def _waits_with_the_quiz(admission: Admission, line: Change) -> bool:
    questions = {part.id for part in admission.ledger.result(admission.standing).questions}
    has_no_report = bool(admission.attempts) and not admission.assignment.topics
    return line.part in questions or (has_no_report and line.kind == "comment")


def _points() -> Fraction:
    points = request.form.get("score", type=lambda typed: Fraction(repr(float(typed))))
    if points is None:
        raise GraderError("Write points as in 7 or 7.5.")
    return points
