"""The term: staff's table of totals, each student's own account of theirs, and accommodations."""

import re
from collections import Counter
from decimal import Decimal
from fractions import Fraction

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GraderError
from grader.export.term_table import points_out_of, score_cell
from grader.gradebook.accommodations import KINDS, accommodation, describe
from grader.gradebook.ledger import Ledger
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.standing import Standing
from grader.gradebook.stored import WHOLE_COURSE, Change
from grader.gradebook.syllabus import letter_for
from grader.gradebook.term import Term
from grader.web.admission import Admission
from grader.web.context import edition, page, person, received, site
from grader.web.decisions import ledger_with, record_and_tell

own = Blueprint("grades", __name__, url_prefix="/grades")
staff = Blueprint("term", __name__, url_prefix="/staff/term")


@own.get("")
def grades() -> ResponseReturnValue:
    def shown(ledger: Ledger, student: str) -> Standing:
        return Admission(ledger, student, received()).standing_in_term

    ledgers = Ledgers(site().book, edition().course, person().id)
    return page("term", **_account(ledgers, Term(ledgers, received(), standing_of=shown), person().id))


@staff.get("")
def everyone() -> ResponseReturnValue:
    config = edition().course.config
    term = Term(Ledgers(site().book, edition().course), received())
    totals = term.totals()
    worth, letters = points_out_of(totals), Counter(total.letter for total in totals)
    return page(
        "staff_term",
        config=config,
        totals=totals,
        columns=[(term.ledgers[name].assignment, most) for name, most in worth.items()],
        score_cell=score_cell,
        has_sections=any(total.section for total in totals),
        letters=[(each, letters[each]) for each in _best_first(config.term.letters)],
        enrolled=site().book.roster(),
        left_out=term.uncategorised,
        accommodations=[each for each in site().book.decisions(WHOLE_COURSE) if each.kind == "accommodation"],
        describe=describe,
    )


@staff.get("/student")
def student() -> ResponseReturnValue:
    who = _enrolled()
    ledgers = Ledgers(site().book, edition().course, who)
    given = [each for each in site().book.decisions(WHOLE_COURSE, who) if each.kind == "accommodation"]
    return page(
        "staff_term_student",
        **_account(ledgers, Term(ledgers, received()), who),
        full_name=site().book.roster(student=who)[who],
        given=given,
        kinds=KINDS,
        describe=describe,
    )


@staff.post("/accommodate")
def accommodate() -> ResponseReturnValue:
    """For the assignment in the query, or else for the whole course. An empty field changes nothing."""
    name, form = request.args.get("name"), request.form
    who = request.args.get("student", "") if name else _enrolled()
    assignment = ledger_with(name, who).assignment if name else None

    def lines() -> list[Change]:
        typed = {kind: text for kind in KINDS if (text := form.get(kind, "").strip())}
        if not typed or not all(re.fullmatch(r"\d{1,9}(\.\d{1,9})?", text) for text in typed.values()):
            raise GraderError("Fill in at least one box, with a number such as 2 or 1.5.")
        return [
            accommodation(assignment, who, kind, Fraction(text), person().id, form.get("reason", ""))
            for kind, text in typed.items()
        ]

    record_and_tell(lines)
    return redirect(url_for("staff.student" if name else ".student", name=name, student=who), 303)


@staff.post("/undo")
def undo() -> ResponseReturnValue:
    who, number = _enrolled(), request.form.get("number", type=int)

    def lines() -> list[Change]:
        if not any(each.id == number for each in site().book.decisions(WHOLE_COURSE, who)):
            raise GraderError("That is no longer in force.")
        return [Change(kind="undo", assignment=WHOLE_COURSE, who=person().id, student=who, undoes=number)]

    record_and_tell(lines)
    return redirect(url_for(".student", student=who), 303)


def _enrolled() -> str:
    who = request.args.get("student", "")
    return who if who in site().book.roster(student=who) else abort(404, "The roster has no such student.")


def _best_first(letters: dict[str, Decimal]) -> list[str]:
    return sorted(letters, key=letters.__getitem__, reverse=True)


def _account(ledgers: Ledgers, term: Term, student: str) -> dict[str, object]:
    """How one student's total is made. It also lists the assignments that nobody has handed in yet."""
    config = ledgers.course.config
    total = term.total(ledgers.person(WHOLE_COURSE, student) or abort(404, "You are not on the roster."))
    groups: dict[str, list[Admission]] = {key: [] for key in term.categories}
    for name in dict.fromkeys([*edition().assignments, *term.ledgers]):
        admission = Admission(ledgers[name], ledgers.own_id(name), received())
        if not admission.policy.dropped:
            groups.setdefault(admission.assignment.category or "", []).append(admission)
    return {
        "student": student,
        "total": total,
        "config": config,
        "groups": groups,
        "served": edition().assignments,
        "letter": "" if total.so_far is None else letter_for(total.so_far, config.term.letters),
        "letters": _best_first(config.term.letters),
    }
