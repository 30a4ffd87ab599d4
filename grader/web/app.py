"""The Flask application: who may reach which routes, and what every response carries."""

from io import BytesIO
from typing import IO
from urllib.parse import urlsplit

from flask import Flask, Request, Response, abort, current_app, g, request, session
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from grader.errors import CourseError, GraderError
from grader.intake.archive import MAX_FILES
from grader.marking.desk import NotFound
from grader.web import (
    api,
    decisions,
    exercise_pages,
    exports,
    leaderboard,
    link_pages,
    lti_launches,
    lti_pages,
    marking_desk,
    marking_overview,
    materials,
    practice,
    quiz,
    regrade_pages,
    roster_pages,
    sign_in_pages,
    sitting_pages,
    solution_pages,
    staff,
    students,
    team_pages,
    term_pages,
)
from grader.web.context import page, site
from grader.web.once import carry_out_forms_once
from grader.web.sign_in import SESSION_LIFE
from grader.web.site import Site
from grader.workflow.upload_protocol import MAX_UPLOAD_MB

MAX_REQUEST_BYTES = MAX_UPLOAD_MB * 1_000_000 + 500_000  # With room for a form's own fields.

_FOR_MARKERS = (marking_desk.routes, marking_overview.routes, regrade_pages.marker_routes)
# The roles that may reach each blueprint; None means public. A blueprint not listed here is not served.
_ROLES = {
    sign_in_pages.routes: None,
    lti_launches.routes: None,
    lti_pages.routes: ("staff",),
    materials.routes: ("student", "staff"),
    leaderboard.student_routes: ("student",),
    leaderboard.staff_routes: ("staff",),
    **dict.fromkeys((students.routes, quiz.routes, practice.routes, api.routes), ("student",)),
    **dict.fromkeys((staff.routes, link_pages.routes, exports.routes), ("staff",)),
    **dict.fromkeys((decisions.routes, roster_pages.routes, team_pages.staff), ("staff",)),
    **dict.fromkeys((exercise_pages.routes, solution_pages.routes), ("student",)),
    team_pages.own: ("student",),
    **dict.fromkeys((term_pages.own, sitting_pages.own), ("student",)),
    **dict.fromkeys((term_pages.staff, sitting_pages.staff), ("staff",)),
    **dict.fromkeys(_FOR_MARKERS, ("staff", "assistant")),
    marking_overview.instructor_routes: ("staff",),
    regrade_pages.student_routes: ("student",),
}
# What a local site serves, by the role of its one user.
_LOCAL = {
    "staff": {routes.name for routes in (*_FOR_MARKERS, marking_overview.instructor_routes)},
    "student": {module.routes.name for module in (practice, exercise_pages, solution_pages, materials)},
}
_ROLES_BY_NAME = {routes.name: roles for routes, roles in _ROLES.items()}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
_TITLES = {401: "Not signed in", 403: "Not open to you", 404: "Not found", 429: "Too fast", 500: "Our fault"}


class _InMemoryRequest(Request):
    def _get_file_stream(self, *details: object, **more: object) -> IO[bytes]:
        """An upload is read whole anyway, and a temporary file for each part would use up open files."""
        return BytesIO()


def create_app(shared: Site) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.request_class = _InMemoryRequest
    app.extensions["grader"] = shared
    is_secure = urlsplit(shared.address).scheme == "https"
    app.config.update(
        # It signs the cookie, but a signature alone admits nobody: the session must be in the gradebook.
        SECRET_KEY=f"{shared.secret.seed('cookies'):032x}",
        # Cookies are shared between ports, so two courses on one machine need different names.
        SESSION_COOKIE_NAME=f"{'__Host-' * is_secure}grader-{shared.secret.seed('cookie', shared.address) % 16**8:08x}",
        SESSION_COOKIE_SECURE=is_secure,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=SESSION_LIFE,
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_PARTS=2 * MAX_FILES,  # Above intake's limit, whose message is clearer.
        WTF_CSRF_TIME_LIMIT=None,  # A page may be left open for hours before the deadline.
        WTF_CSRF_SSL_STRICT=False,  # It needs a Referer, which some browsers are told not to send.
    )
    app.before_request(_admit)  # First, so that a stranger's upload is never parsed.
    forms = CSRFProtect(app)
    forms.exempt(api.routes)  # The API ignores cookies.
    # An LMS posts to these, and they act on what is signed, not on a session.
    forms.exempt(lti_launches.routes)
    for routes in _ROLES:
        app.register_blueprint(routes)
    carry_out_forms_once(app)
    app.after_request(_protect)
    app.register_error_handler(HTTPException, _refuse)
    app.register_error_handler(NotFound, _not_found)
    app.register_error_handler(GraderError, _explain)
    if shared.local:
        app.register_error_handler(OSError, _explain)  # Such as a folder that cannot be written.
    return app


def _admit() -> None:
    if request.endpoint == "entrance.asset":
        return
    if local := site().local:
        g.person = local.user
        if request.blueprint not in _LOCAL[local.user.role] and request.endpoint != "entrance.home":
            abort(404, f"Only the {'practice' if local.work_folder else 'marking'} pages are served here.")
        return
    if _is_for_api():
        token = request.authorization and request.authorization.token
        visitor = site().links.owner(token) if token else None
    else:
        visitor = site().links.signed_in(session["id"]) if "id" in session else None
    g.person = visitor
    roles = _ROLES_BY_NAME[request.blueprint] if request.blueprint else None
    if roles is None:
        return
    if visitor is None:
        abort(401, sign_in_pages.BAD_LINK if _is_for_api() else "Open your personal link to sign in.")
    site().requests.take(visitor)
    if visitor.role not in roles:
        staff_word = "instructors" if visitor.role == "assistant" else "staff"
        abort(403, f"This is for {staff_word if 'staff' in roles else 'students'} only.")


def _is_for_api() -> bool:
    return request.path.startswith("/api/")


def _protect(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)  # The pages that an LMS frames have their own.
    if request.endpoint != "entrance.asset":
        response.headers["Cache-Control"] = "no-store"
    if site().address.startswith("https:"):
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response


def _refuse(error: HTTPException) -> Response:
    status, reason = error.code or 500, error.description or ""
    if isinstance(error, RequestEntityTooLarge):
        reason = f"That is more than {MAX_UPLOAD_MB} MB. Clear the notebook's outputs, and leave out data."
    elif isinstance(error, CSRFError):
        reason = "The form is out of date, so nothing was done. Go back, reload the page and try again."
    elif isinstance(error, InternalServerError):
        reason = "The server failed. Try again, and if it goes on, tell the course staff."
    headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    if _is_for_api() or request.accept_mimetypes.best == "application/json":
        return Response(reason, status, headers, mimetype="text/plain")
    if status == 401:
        if request.method == "GET" and len(request.full_path) < 1000:  # It is kept in the cookie.
            session["wanted"] = request.script_root + request.full_path.removesuffix("?")
        return Response(page("sign_in", problem=""), status)
    return Response(page("refusal", title=_TITLES.get(status, "Not done"), reason=reason), status, headers)


def _not_found(error: NotFound) -> Response:
    refusal = HTTPException(str(error))
    refusal.code = 404
    return _refuse(refusal)


def _explain(error: GraderError | OSError) -> Response:
    """Routes catch what a visitor can put right. The rest may quote the course's code, so is for staff."""
    current_app.logger.error("%s", error)
    visitor = g.get("person")
    refusal = HTTPException(
        str(error)
        if site().local or (visitor and visitor.role == "staff")
        else f"The {'course' if isinstance(error, CourseError) else 'server'} has a fault, so this could not be "
        "done. Try again soon, and tell the course staff."
    )
    refusal.code = 500
    return _refuse(refusal)
