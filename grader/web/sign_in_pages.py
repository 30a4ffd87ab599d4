"""Signing in and out, and the style sheet and script.

A personal link has its token after a `#`, which browsers do not send. The page's script posts it instead, so it
is in no access log, and a mail scanner that fetches the link learns nothing.
"""

from flask import Blueprint, Response, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.report import class_page, student
from grader.report.templates import asset as joined
from grader.web.context import edition, page, site
from grader.web.editor_files import editor_part
from grader.web.sign_in import User
from grader.workflow.upload_protocol import token_in

routes = Blueprint("entrance", __name__)

BAD_LINK = (
    "That link is incomplete or no longer in force. Copy all of it, or ask the course staff for a new one."
)
_ASSETS = {
    "site.css": (
        "text/css",
        (
            *dict.fromkeys((*student.STYLES, *class_page.STYLES)),
            "web/site.css",
            "web/people.css",
            "web/term.css",
            "shared/answer.css",
            "web/marking.css",
        ),
    ),
    "exercise.css": ("text/css", ("web/exercise.css",)),
    "exercise.js": (
        "text/javascript",
        ("web/exercise_editor.js", "web/exercise_drafts.js", "web/exercise.js"),
    ),
    "site.js": (
        "text/javascript",
        (*class_page.SCRIPTS, "web/site.js", "web/quiz.js", "web/sitting.js", "web/lti.js", "web/marking.js"),
    ),
}


@routes.get("/")
def home() -> ResponseReturnValue:
    if g.person is None:
        return page("sign_in", problem="")
    if site().work_folder:
        return redirect(url_for("practice.overview"))
    if local := site().local:
        return redirect(url_for("marking.overview", name=local.assignments[0]))
    if g.person.role == "assistant":
        return redirect(url_for("marking.assignments"))
    return redirect(url_for("staff.assignments" if g.person.role == "staff" else "students.assignments"))


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return page("sign_in", problem="")
    token = token_in(request.form.get("link", "")) or ""
    started = site().links.start_session(token)
    if started is None:
        return page("sign_in", problem=BAD_LINK), 401
    wanted = session.get("wanted")  # The page that sent them here.
    _keep_session(started, token)
    return redirect(wanted or url_for(".home"), 303)


def begin_session(user: User) -> bool:
    """Signs this browser in without a link. False for someone who is unknown, or whose link is revoked."""
    started = site().links.start_session_of(user.role, user.id)
    if started:
        _keep_session(started, f"{user.role} {user.id}")
    return started is not None


@routes.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    _end_session()
    return redirect(url_for(".home"), 303)


@routes.get(f"/<any({', '.join(map(repr, _ASSETS))}):name>")
def asset(name: str) -> ResponseReturnValue:
    kind, parts = _ASSETS[name]
    response = Response(editor_part(name) + str(joined(edition().course.root, *parts)), mimetype=kind)
    response.cache_control.max_age = 300
    response.add_etag()
    return response.make_conditional(request)


def _keep_session(started: str, signed_in_with: str) -> None:
    _end_session()
    session.permanent = True
    session["id"] = started
    # The same for each sign-in of this kind, so that a form which is open in another tab still works.
    session["csrf_token"] = f"{site().secret.seed('forms', signed_in_with):032x}"


def _end_session() -> None:
    if "id" in session:
        site().links.end_session(session["id"])
    session.clear()
