"""What an LMS opens: registration, launches, and the choice of an assignment.

Only these pages may be framed, and none of them acts on a session. The site itself opens in a tab of its own,
where its cookies are first-party, so a launch works however a browser treats those of third parties.
"""

from urllib.parse import urlsplit

from flask import Blueprint, Response, g, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.lti.calls import LtiError, origin_of
from grader.lti.deep_linking import Choice
from grader.lti.launching import LOGIN_SECONDS
from grader.lti.members import Account
from grader.lti.messages import PICKS_ASSIGNMENT, Launch
from grader.lti.registry import LmsCourse
from grader.lti.services import with_query
from grader.lti.tool import NotConnected
from grader.web.context import edition, ledger_of, page, site
from grader.web.sign_in import User
from grader.web.sign_in_pages import begin_session

routes = Blueprint("lti", __name__, url_prefix="/lti")

_FRAMES = ("iframe", "frame", "embed", "object")
_LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")


@routes.get("/keys")
def keys() -> ResponseReturnValue:
    return site().lti.key.public_set()


@routes.get("/canvas.json")
def for_canvas() -> ResponseReturnValue:
    return site().lti.registration.for_canvas(edition().course.config.title)


@routes.get("/register/<invitation>")
def register(invitation: str) -> ResponseReturnValue:
    configuration, token = (
        request.args.get(name, "") for name in ("openid_configuration", "registration_token")
    )
    site().lti.registration.accept(invitation, configuration, token, edition().course.config.title)
    return page("lti_registered")


@routes.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    tool, asked = site().lti, request.values
    state = tool.launches.begin(asked)
    is_framed = request.headers.get("Sec-Fetch-Dest") in _FRAMES
    if is_framed and asked.get("target_link_uri") != tool.addresses.choose:
        again = {name: asked[name] for name in _LOGIN_FIELDS if name in asked}
        return page("lti_open", address=with_query(tool.addresses.login, **again))
    response = redirect(tool.launches.login_url(state, asked), 303)
    cookie = tool.launches.cookie(state)
    # The platform posts from another site, and such a cookie must be `Secure`. Browsers count loopback as that.
    response.set_cookie(
        *cookie, max_age=LOGIN_SECONDS, path=_launch_path(), secure=True, httponly=True, samesite="None"
    )
    return response


@routes.post("/launch")
def launch() -> ResponseReturnValue:
    tool = site().lti
    cookie = tool.launches.cookie(request.form.get("state", ""))
    has_cookie = request.cookies.get(cookie.name) == cookie.value
    platform, message = tool.launches.verify(request.form, has_cookie=has_cookie)
    course, account = tool.admit(platform, message)
    answer = (
        _offer(course, account, message) if message.kind == PICKS_ASSIGNMENT else _enter(account, message)
    )
    response = make_response(answer)
    response.delete_cookie(cookie.name, path=_launch_path(), secure=True, samesite="None")
    return response


@routes.post("/choose")
def choose() -> ResponseReturnValue:
    offered = _choices()
    chosen = {name: offered[name] for name in request.form.getlist("assignment") if name in offered}
    address, token = site().lti.choose(request.form.get("choosing", ""), chosen)
    g.posts_to = origin_of(address)
    return page("lti_chosen", address=address, token=token)


@routes.errorhandler(LtiError)
def _refuse(error: LtiError) -> ResponseReturnValue:
    can_connect = isinstance(error, NotConnected) and error.is_listed
    return page("lti_refusal", reason=str(error), can_connect=can_connect), 403


@routes.after_request
def _allow_frames(response: Response) -> Response:
    # An LMS's frames have several hosts, and one that is just being registered is not known yet.
    response.headers["Content-Security-Policy"] = (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; base-uri 'none'; "
        "form-action " + g.get("posts_to", "'self'")
    )
    # A pop-up answers the page that opened it.
    response.headers["Cross-Origin-Opener-Policy"] = "unsafe-none"
    return response


def _enter(account: Account, message: Launch) -> ResponseReturnValue:
    name = site().lti.id_here(account)
    if name is None:
        raise LtiError(
            "The course staff have to confirm who you are on their roster. Tell them, and then try again."
        )
    assert account.role
    if not begin_session(User(account.role, name)):
        raise LtiError("Your access to this site has been revoked. Ask the course staff.")
    endpoint = {"student": "students.assignment", "staff": "staff.class_page"}.get(account.role)
    if endpoint and message.assignment:
        return redirect(url_for(endpoint, name=message.assignment), 303)
    return redirect(url_for("entrance.home"), 303)


def _offer(course: LmsCourse, account: Account, message: Launch) -> ResponseReturnValue:
    if account.role != "staff":
        raise LtiError("Only an instructor can add an assignment.")
    assert message.linking
    return page(
        "lti_choose",
        choices=_choices(),
        choosing=site().lti.offer_choice(course, message.linking),
        several=message.linking.accept_multiple,
    )


def _choices() -> dict[str, Choice]:
    found = {
        name: Choice(each.title or name, ledger_of(name, "").blank.max_score)
        for name, each in edition().assignments.items()
    }
    return found | {"": Choice(edition().course.config.title)}


def _launch_path() -> str:
    return urlsplit(site().lti.addresses.launch).path
