"""Staff's page for issuing and revoking links."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GraderError
from grader.web import invitations
from grader.web.context import page, person, site
from grader.web.sign_in import Role

routes = Blueprint("people", __name__, url_prefix="/staff/people")


@routes.get("")
def people() -> ResponseReturnValue:
    links = site().links
    return page(
        "staff_people",
        roster=site().book.roster(),
        students=links.listed("student"),
        staff=links.listed("staff"),
    )


@routes.post("/<any(student, staff):role>/link")
def reissue(role: Role) -> ResponseReturnValue:
    try:
        owner, link = invitations.reissue(site().book, role, request.form["person"], person().id)
    except GraderError as error:
        abort(422, str(error))
    return page("staff_link", owner=owner, role=role, link=link)


@routes.post("/<any(student, staff):role>/revoke")
def revoke(role: Role) -> ResponseReturnValue:
    try:
        owner = invitations.revoke(site().book, role, request.form["person"], person().id)
    except GraderError as error:
        abort(422, str(error))
    flash(f"The link of {owner} no longer works, and they are signed out everywhere.", "passed")
    return redirect(url_for(".people"), 303)
