"""An LMS on loopback that can fail, stall and rate-limit.

lti1p3platform, which shares no code with the tool, makes its launches and checks the tool's tokens and choices.
"""

import html
import threading
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Flask, abort, request
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from werkzeug.serving import WSGIRequestHandler, make_server

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = [f"{ROLE}#Learner"], [f"{ROLE}#Instructor"]
ASSISTANT = [*INSTRUCTOR, f"{ROLE}/Instructor#TeachingAssistant"]
PAGE = 2


@cache
def key_pair(name):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(private_key=True, password=None).decode(), key.export_to_pem().decode()


class _Asked(Request):
    def build_metadata(self, query):
        return {"get_data": query, "form_data": {}}


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **more):
        return launch_data


class _Quiet(WSGIRequestHandler):
    def log(self, *details):
        pass


class Peer(LTI1P3PlatformConfAbstract):
    def init_platform_config(self):
        self._registration = Registration().set_client_id("client-7").set_deployment_id("deployment-1")
        self.use_key("first")
        self.tool = None  # What the tool said of itself when it registered.
        self.members, self.activities = {}, []
        self.cells = {}  # The latest score, by activity and user.
        self.received = []  # Every score that was taken.
        self.requests = []  # The endpoint of every request.
        self.trouble = {}  # By endpoint: a function whose reply, if it has one, replaces the usual one.
        self.add("tess", "Tess Teacher", INSTRUCTOR)

    def get_registration_by_params(self, **details):
        return self._registration

    def use_key(self, name):
        private, public = key_pair(name)
        self._registration.set_platform_private_key(private).set_platform_public_key(public)

    def add(self, user, name, roles=LEARNER, **more):
        self.members[user] = {
            "user_id": user,
            "name": name,
            "email": f"{user}@lms.example",
            "roles": roles,
        } | more

    def grade(self, user, activity=0):
        return self.cells.get((activity, user), {}).get("scoreGiven")

    def login_fields(self, user, activity):
        """Without an activity, it is a request to choose one."""
        place = self.tool[TOOL]["messages"][0] if activity is None else self.activities[activity]
        return {
            "iss": self.address,
            "client_id": "client-7",
            "login_hint": user,
            "lti_message_hint": str(activity),
            "target_link_uri": place.get("url") or place["target_link_uri"],
        }

    def answer(self, login_url, claims=(), seconds=60):
        """The form that the browser posts back, for the address to which the tool sent it."""
        query = dict(parse_qsl(urlsplit(login_url).query))
        assert query["redirect_uri"] in self.tool["redirect_uris"]
        member, launch = self.members[query["login_hint"]], _Launch(_Asked(query), self)
        launch.set_user_data(member["user_id"], member["roles"], member["name"], member["email"])
        launch.set_launch_context_claim("course-1", context_title="Stats <b>101</b>")
        launch.set_id_token_expiration(seconds)
        launch.set_nrps(f"{self.address}/members")
        if query["lti_message_hint"] == "None":
            launch.set_ags(f"{self.address}/columns")
            launch.set_dl(f"{self.address}/chosen", extra_data={"place": 3})
        else:
            number = int(query["lti_message_hint"])
            launch.set_ags(f"{self.address}/columns", self._column_url(number))
            launch.set_resource_link_claim(f"activity-{number}")
            launch.set_custom_parameters_claim(self.activities[number].get("custom", {}))
        launch.set_extra_claims(dict(claims))
        return launch.lti_launch()

    def take_choice(self, token):
        claims = self.tool_validate_and_decode(token)
        assert (claims["iss"], claims["aud"]) == ("client-7", self.address)
        assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == {"place": 3}
        self.activities += self.validate_deeplinking_resp({"JWT": token})

    def _column_url(self, number):
        return f"{self.address}/columns/{number}?type_id=1"  # With a query, as Moodle's have.

    def _require(self, scope):
        if not self.validate_token(request.authorization.token, [scope]):
            abort(401)

    def _page(self, items, wrap=list):
        start = request.args.get("start", 0, type=int)
        following = f'<{request.base_url}?{urlencode({**request.args, "start": start + PAGE})}>; rel="next"'
        return wrap(items[start : start + PAGE]), {"Link": following} if start + PAGE < len(items) else {}

    def take_score(self, number, score):
        earlier = self.cells.get((number, score["userId"]))
        if earlier and _second(earlier) >= _second(score):
            return "A later score is stored.", 409
        self.cells[number, score["userId"]] = score
        self.received.append((number, score["userId"], score.get("scoreGiven")))
        return "", 200

    def app(self):
        app = Flask(__name__)

        @app.before_request
        def make_trouble():
            self.requests.append(request.endpoint)
            return self.trouble.get(request.endpoint, lambda: None)()

        @app.get("/configuration")
        def configuration():
            paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
            paths["registration_endpoint"] = "register"
            return {"issuer": self.address} | {name: f"{self.address}/{path}" for name, path in paths.items()}

        @app.post("/register")
        def register():
            if request.authorization.token != "may-register":
                abort(401)
            self.tool = request.json
            self._registration.set_tool_key_set_url(self.tool["jwks_uri"])
            self._registration.set_launch_url(self.tool[TOOL]["target_link_uri"])
            self._registration.set_deeplink_launch_url(self.tool[TOOL]["messages"][0]["target_link_uri"])
            return self.tool | {"client_id": "client-7"}

        @app.get("/keys")
        def keys():
            return self.get_jwks()

        @app.post("/token")
        def token():
            assert self.tool_validate_and_decode(request.form["client_assertion"])["aud"] == request.base_url
            assert request.form["scope"] in self.tool["scope"].split()
            return self.get_access_token(request.form)

        @app.get("/members")
        def members():
            self._require(MEMBERS)
            return self._page([*self.members.values()], lambda some: {"members": some})

        @app.get("/columns")
        def columns():
            self._require(GRADES + "lineitem.readonly")
            graded = [(number, each) for number, each in enumerate(self.activities) if "lineItem" in each]
            return self._page(
                [each["lineItem"] | {"id": self._column_url(number)} for number, each in graded]
            )

        @app.post("/columns/<int:number>/scores")
        def scores(number):
            self._require(GRADES + "score")
            assert (request.mimetype, request.args["type_id"]) == (
                "application/vnd.ims.lis.v1.score+json",
                "1",
            )
            return self.take_score(number, request.json)

        @app.get("/columns/<int:number>/results")
        def results(number):
            self._require(GRADES + "result.readonly")
            return self._page(
                [{"userId": user, "resultScore": self.grade(user, number)} for user in self.members]
            )

        # For a browser.

        @app.get("/frame")
        def frame():
            return f'<iframe width="700" height="700" src="{html.escape(request.args["src"])}"></iframe>'

        @app.get("/start/<user>")
        def start(user):
            fields = self.login_fields(user, request.args.get("activity", type=int))
            return _posting(self.tool["initiate_login_uri"], fields)

        @app.get("/auth")
        def auth():
            form = self.answer(request.url)
            return _posting(form.pop("launch_url"), form)

        @app.post("/chosen")
        def chosen():
            self.take_choice(request.form["JWT"])
            return "Added to the course"

        return app


def _second(score):
    """Moodle compares whole seconds."""
    return int(datetime.fromisoformat(score["timestamp"]).timestamp())


def _posting(address, fields):
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{html.escape(fields[name])}">' for name in fields
    )
    return (
        f'<form method="post" action="{address}">{inputs}</form><script>document.forms[0].submit()</script>'
    )


@contextmanager
def running_peer():
    peer = Peer()
    server = make_server("127.0.0.1", 0, peer.app(), threaded=True, request_handler=_Quiet)
    peer.address = f"http://127.0.0.1:{server.port}"
    peer.get_registration().set_iss(peer.address)
    peer.invited = {
        "openid_configuration": f"{peer.address}/configuration",
        "registration_token": "may-register",
    }
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    try:
        yield peer
    finally:
        server.shutdown()
        thread.join()
