"""A student's team, which they may form themselves, and staff's list of the teams."""

from collections.abc import Callable

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.gradebook.team_forming import TeamForming
from grader.gradebook.teams import Teams, uneven_teams
from grader.web.admission import Admission
from grader.web.assignment_tabs import tabs_of
from grader.web.context import ledger_of, own_admission, page, site, tell
from grader.web.decisions import reported

own = Blueprint("team", __name__, url_prefix="/assignments/<name>/team")
staff = Blueprint("teams", __name__, url_prefix="/staff/assignments/<name>/teams")


@own.get("")
def show(name: str) -> ResponseReturnValue:
    admission, teams = _own_teams(name)
    return page(
        "team",
        admission=admission,
        team=teams.of(admission.student),
        invitations=TeamForming(teams, admission.student).invitations(),
        refusal=_why_fixed(admission),
        names=site().book.names(name),
    )


def is_invited(admission: Admission) -> bool:
    """Whether they could join a team now. After a hand-in of their own they no longer can."""
    if not admission.assignment.team_size or admission.attempts or _why_fixed(admission):
        return False
    teams = Teams(site().book, admission.assignment)
    return bool(TeamForming(teams, admission.student).invitations().received)


@own.post("/<step>")
def act(name: str, step: str) -> ResponseReturnValue:
    admission, teams = _own_teams(name)
    if refusal := _why_fixed(admission):
        abort(403, refusal)
    forming, typed = TeamForming(teams, admission.student), request.form.get("who", "")
    actions: dict[str, tuple[Callable[[], None], str]] = {
        "invite": (lambda: forming.invite(typed), "They are invited. Tell them to accept on this page."),
        "cancel": (lambda: forming.cancel(typed), "The invitation is withdrawn."),
        "accept": (lambda: forming.accept(typed), "You are in the team."),
        "decline": (lambda: forming.decline(typed), "The invitation is declined."),
        "leave": (forming.leave, "You have left the team."),
    }
    carry_out, message = actions.get(step) or abort(404)
    with reported():
        carry_out()
        tell(message, "passed")
    site().queue.add(
        each for each in site().book.attempts(name, admission.student) if each.team and not each.outcome
    )
    return redirect(url_for(".show", name=name), 303)


@staff.get("")
def overview(name: str) -> ResponseReturnValue:
    ledger = ledger_of(name)
    by_student, book = Teams(ledger.book, ledger.assignment).by_student(), ledger.book
    members: dict[str, list[str]] = {}
    for student in ledger.students():
        members.setdefault(by_student.get(student, ""), []).append(student)
    return page(
        "staff_teams",
        tabs=tabs_of(ledger.assignment),
        assignment=ledger.assignment,
        ledger=ledger,
        names=book.names(name),
        alone=members.pop("", []),
        teams=dict(sorted(members.items(), key=lambda team: (len(team[0]), team[0]))),
        uneven=uneven_teams(by_student, book.attempts(name)),
    )


def _own_teams(name: str) -> tuple[Admission, Teams]:
    admission = own_admission(name)
    if not admission.assignment.teams:
        abort(404, "This assignment has no teams.")
    return admission, Teams(site().book, admission.ledger.assignment)


def _why_fixed(admission: Admission) -> str:
    """An extension gives no more time for this, or a late student could join work that is known to be good."""
    rules = admission.assignment
    if rules.teams != "students":
        return "The course staff choose the teams."
    limit = rules.deadline or rules.closes
    if (limit and admission.moment > limit) or site().book.shown_at(rules.name):
        return "It is too late to change teams. Only the course staff can move you now."
    return ""
