"""The instructor's page for adding staff, and for issuing and revoking links."""

import hmac
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, abort, current_app, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GraderError
from grader.web import invitations
from grader.web.context import page, person, site, tell
from grader.web.sign_in import STAFF_ROLES, Role, StaffRole, new_token

routes = Blueprint("people", __name__, url_prefix="/staff/people")

_ONE_AT_A_TIME = threading.Lock()  # A double click sends a form twice at once.


@routes.get("")
def people() -> ResponseReturnValue:
    links = site().links
    return page(
        "staff_people",
        roster=site().book.roster(),
        students=links.listed("student"),
        staff=links.staff(),
        staff_links=links.listed("staff") | links.listed("assistant"),
        roles=STAFF_ROLES,
        nonce=new_token(),
        can_upload="rosters" in current_app.blueprints,
    )


@routes.post("/add")
def add_staff() -> ResponseReturnValue:
    return _new_link(_chosen_role(), replaces="")


@routes.post("/<any(student, staff, assistant):role>/link")
def reissue(role: Role) -> ResponseReturnValue:
    # A form that names no link to replace may not end a colleague's.
    return _new_link(role, request.form.get("replaces", None if role == "student" else ""))


@routes.post("/<any(student, staff, assistant):role>/revoke")
def revoke(role: Role) -> ResponseReturnValue:
    with _changing():
        owner = invitations.revoke(site().book, role, request.form["person"], person().id)
    tell(f"The link of {owner} no longer works, and they are signed out everywhere.", "passed")
    return redirect(url_for(".people"), 303)


@routes.post("/role")
def change_role() -> ResponseReturnValue:
    role = _chosen_role()
    with _changing():
        name = invitations.change_role(site().book, request.form["person"], role, person().id)
    tell(f"{name} is an {STAFF_ROLES[role]}.", "passed")
    return redirect(url_for(".people"), 303)


def _new_link(role: Role, replaces: str | None) -> ResponseReturnValue:
    """The token follows from the session's secret and the form, so that a reload shows the same link again."""
    typed = request.form["person"]
    form = repr((request.form.get("nonce") or new_token(), role, typed, replaces))
    token = hmac.new(session["id"].encode(), form.encode(), "sha256").hexdigest()
    with _changing():
        owner, link = invitations.reissue(
            site().book, role, typed, person().id, token=token, replaces=replaces
        )
    return page("staff_link", owner=owner, role=role if role == "student" else STAFF_ROLES[role], link=link)


def _chosen_role() -> StaffRole:
    return "staff" if request.form.get("role") == "staff" else "assistant"


@contextmanager
def _changing() -> Iterator[None]:
    try:
        with _ONE_AT_A_TIME:
            yield
    except GraderError as error:
        abort(422, str(error))
