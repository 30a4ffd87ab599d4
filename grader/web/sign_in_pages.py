"""Signing in and out, and the style sheet and script.

A personal link has its token after a `#`, which browsers do not send. The page's script posts it instead, so it
is in no access log, and a mail scanner that fetches the link learns nothing.
"""

from flask import Blueprint, Response, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.report import class_page, student
from grader.report.templates import asset as joined
from grader.web.context import edition, page, site
from grader.workflow.upload_protocol import token_in

routes = Blueprint("entrance", __name__)

BAD_LINK = (
    "That link is incomplete or no longer in force. Copy all of it, or ask the course staff for a new one."
)
_ASSETS = {
    "site.css": ("text/css", (*dict.fromkeys((*student.STYLES, *class_page.STYLES)), "web/site.css")),
    "site.js": ("text/javascript", (*class_page.SCRIPTS, "web/site.js", "web/quiz.js")),
}


@routes.get("/")
def home() -> ResponseReturnValue:
    if g.person is None:
        return page("sign_in", problem="")
    return redirect(url_for("staff.assignments" if g.person.role == "staff" else "students.assignments"))


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return page("sign_in", problem="")
    token = token_in(request.form.get("link", "")) or ""
    started = site().links.start_session(token)
    if started is None:
        return page("sign_in", problem=BAD_LINK), 401
    _end_session()
    session.permanent = True
    session["id"] = started
    # The same for each sign-in with this link, so that a form which is open in another tab still works.
    session["csrf_token"] = f"{site().secret.seed('forms', token):032x}"
    return redirect(url_for(".home"), 303)


@routes.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    _end_session()
    return redirect(url_for(".home"), 303)


@routes.get('/<any("site.css", "site.js"):name>')
def asset(name: str) -> ResponseReturnValue:
    kind, parts = _ASSETS[name]
    response = Response(str(joined(edition().course.root, *parts)), mimetype=kind)
    response.cache_control.max_age = 300
    response.add_etag()
    return response.make_conditional(request)


def _end_session() -> None:
    if "id" in session:
        site().links.end_session(session["id"])
    session.clear()
