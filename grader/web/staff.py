"""The live class page, each student's work, the log, and regrading."""

import secrets
from collections import Counter

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from grader.gradebook.describing import describe
from grader.gradebook.doubts import HEADINGS
from grader.gradebook.drafts import Drafts
from grader.gradebook.ledger import Ledger
from grader.gradebook.precedence import named, overruled
from grader.gradebook.stored import Attempt, Change
from grader.gradebook.teams import Teams, uneven_teams
from grader.insight.concerns import LABELS, Concern
from grader.marking.log import full_log
from grader.report.class_page import CommentForm, render_class_fragment
from grader.report.student import render_fragment
from grader.report.wording import count
from grader.web.admission import Admission
from grader.web.assignment_tabs import tabs_of
from grader.web.context import assignment_named, edition, ledger_of, page, person, site, tell
from grader.web.decisions import admission_in_query, back, reported
from grader.web.exports import lms_of, needs_worksheet
from grader.web.handing_in import hand_in
from grader.web.reading import LiveOverview, read_sources
from grader.web.regrading import latest_moves
from grader.web.students import find_attempt
from grader.workflow.class_run import attempts_to_grade
from grader.workflow.storing import course_zone
from grader.workflow.upload_protocol import items_of

routes = Blueprint("staff", __name__, url_prefix="/staff/assignments")

LINES_ON_A_PAGE = 200


@routes.get("")
def assignments() -> ResponseReturnValue:
    book = site().book
    rows = []
    for name, assignment in edition().assignments.items():
        enrolled, with_work = book.roster(name), book.students_with_work(name)
        others = with_work - enrolled.keys() if enrolled else set()
        rows.append(
            {
                "assignment": assignment,
                "handed_in": len(with_work - others),
                "enrolled": len(enrolled),
                "not_enrolled": len(others),
                "released": book.is_released(name),
            }
        )
    return page("staff_assignments", rows=rows)


@routes.get("/<name>")
def class_page(name: str) -> ResponseReturnValue:
    progress = _progress(name)  # First, so that whatever comes in while the page is made is noticed.
    ledger, book = ledger_of(name), site().book
    teams = Teams(book, ledger.assignment).by_student()
    overview, lms = LiveOverview(ledger, site().readers), lms_of(name)
    body = render_class_fragment(
        overview,
        link=lambda student: url_for(".student", name=name, student=student),
        form=CommentForm(
            url_for("decisions.comment_on_group", name=name),
            {"csrf_token": generate_csrf(), "once": secrets.token_hex(8)},
        ),
        unmatched=[str(each) for each in ledger.unmatched],
        notices=ledger.notices(),
    )
    return page(
        "staff_class",
        tabs=tabs_of(ledger.assignment),
        assignment=ledger.assignment,
        body=body,
        progress=progress,
        outdated=Counter(reason for _, reason in _outdated(ledger)),
        released=book.is_released(name),
        unsent=sorted(Drafts(book, name).not_handed_in()),
        lms=lms,
        needs_worksheet=needs_worksheet(name, lms),
        headings=_open_headings(overview.concerns.listed()),
        has_written=any(row.standing.checked_max is not None for row in overview.rows),
        held=sum(row.standing.held for row in overview.rows),
        unmatched=ledger.unmatched,
        names=book.names(name),
        moved=latest_moves(book.log(name)),
        dropped=sorted({*ledger.students(dropped=True)} - {*ledger.students()}),
        uneven=uneven_teams(teams, book.attempts(name)) if ledger.assignment.teams else [],
        settled=[each for each in book.decisions(name) if each.kind == "settle" and not each.student],
    )


@routes.get("/<name>/state")
def state(name: str) -> ResponseReturnValue:
    return _progress(assignment_named(name).name, request.args.get("student"))


@routes.get("/<name>/student")
def student(name: str) -> ResponseReturnValue:
    progress = _progress(name, request.args.get("student", ""))
    admission, book = admission_in_query(name), site().book
    ledger, standing = admission.ledger, admission.with_own_zone(admission.standing)
    attempt = ledger.counted(standing)
    if (attempt_id := request.args.get("attempt", type=int)) is not None:
        attempt = find_attempt(admission, attempt_id)
        standing = admission.standing_of(attempt)
    result = ledger.result(standing)
    files = ledger.files(standing)
    teams = Teams(book, ledger.assignment)
    decisions = [each for each in book.decisions(name, admission.student) if each.student]
    return page(
        "staff_student",
        admission=admission,
        attempt=attempt,
        report=render_fragment(
            ledger.course,
            ledger.assignment,
            result,
            standing=standing,
            for_staff=True,
            answers=site().answers.of_attempt(edition(), attempt.id, result.parts) if attempt else None,
        ),
        items=items_of(files),
        sources=read_sources(site().readers, result.files.values(), files),
        doubts=_doubts_by_heading(admission),
        parts={part.id: part for part in ledger.result(admission.standing).parts},
        decisions=decisions + [each for each in teams.moves() if each.student == admission.student],
        overruled={number: named(winner) for number, winner in overruled(decisions).items()},
        describe=describe,
        team=teams.of(admission.student),
        team_names=sorted({*teams.by_student().values()}),
        names=book.names(name),
        unsent_at=Drafts(book, name).not_handed_in(admission.student).get(admission.student),
        progress=progress,
        zone=course_zone(ledger.course, ledger.assignment),
    )


@routes.get("/<name>/log")
def log(name: str) -> ResponseReturnValue:
    """Newest first, a page at a time."""
    who = admission_in_query(name).student if "student" in request.args else None
    ledger, book = ledger_of(name, who), site().book
    lines = full_log(ledger, who)[::-1]
    start = max(request.args.get("start", 0, type=int), 0)
    end = start + LINES_ON_A_PAGE
    return page(
        "staff_log",
        tabs=tabs_of(ledger.assignment),
        assignment=ledger.assignment,
        student=who,
        lines=lines[start:end],
        next_start=end if end < len(lines) else None,
        describe=describe,
        undone={line.undoes for line in lines},
        in_force={line.id for line in [*book.decisions(name, who), *Teams(book, ledger.assignment).moves()]},
        names=book.names(name),
    )


@routes.post("/<name>/student/answers")
def hand_in_answers(name: str) -> ResponseReturnValue:
    """For a student who answered the quiz, but never pressed the button."""
    admission = admission_in_query(name)
    who = admission.student
    if saved_at := Drafts(site().book, name).not_handed_in(who).get(who):
        times = [attempt.submitted_at for attempt in admission.attempts if attempt.submitted_at]
        with reported():
            hand_in(name, who, None, by_staff_at=max([saved_at, *times]))
            _log(name, who, "handed in the saved quiz answers")
            tell("The saved answers are handed in.", "passed")
    return back(name, who)


@routes.post("/<name>/regrade")
def regrade(name: str) -> ResponseReturnValue:
    """One student's attempts, or those of the class whose checks have changed."""
    catalogue = site().catalogue
    catalogue.edition(look=True)
    who = admission_in_query(name).student if "student" in request.args else None
    ledger = ledger_of(name, who)
    if catalogue.fault:
        tell("Nothing is regraded until the course's fault is put right.", "failed")
    elif due := (ledger.attempts(who) if who else [attempt for attempt, _ in _outdated(ledger)]):
        site().queue.add(due)
        _log(name, who, f"regrading {len(due)}")
        tell(
            f"Regrading {count(len(due), 'attempt')}. Decisions stay, and the log says whose score moves.",
            "passed",
        )
    else:
        tell("Every result is from the current checks already.", "passed")
    return back(name, who)


def _open_headings(concerns: list[Concern]) -> list[tuple[str, str, int]]:
    """Each that can be settled: its name, its label, and how many students are under it."""
    found = []
    for heading, kind in HEADINGS.items():
        if students := {student for each in concerns if each.kind == kind for student in each.students}:
            found.append((heading, LABELS[kind], len(students)))
    return found


def _doubts_by_heading(admission: Admission) -> dict[str, list[str]]:
    doubts = admission.ledger.doubts(admission.standing)
    return {
        heading: texts
        for heading, kind in HEADINGS.items()
        if (texts := [str(each) for each in doubts if each.kind == kind])
    }


def _progress(name: str, student: str | None = None) -> dict[str, object]:
    queue = site().queue
    pending = queue.pending(name)
    if student is not None:
        pending &= {each.id for each in site().book.attempts(name, student)}
    waiting = len(pending)
    text = f"Grading {count(waiting, 'attempt')}." if waiting else "Nothing is waiting to be graded."
    return {"state": f"{site().book.stamp(name, student)} {waiting}", "text": text, "waiting": waiting}


def _outdated(ledger: Ledger) -> list[tuple[Attempt, str]]:
    """The attempts that need grading again and are not queued for it, each with its reason."""
    name = ledger.assignment.name
    conditions, pending = edition().conditions(name), site().queue.pending(name)
    outdated = attempts_to_grade(ledger, conditions, sandbox=site().pools.sandbox)
    return [(attempt, reason) for attempt, reason in outdated if attempt.id not in pending]


def _log(name: str, student: str | None, text: str) -> None:
    site().book.record(Change(kind="grading", assignment=name, who=person().id, student=student, reason=text))
