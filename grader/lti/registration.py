"""Registering a platform: dynamically, on staff's invitation, or by hand."""

import secrets
from datetime import timedelta
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct
from sqlalchemy import delete

from grader.gradebook.database import Database
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Change
from grader.gradebook.tables.lti import tickets
from grader.lti import messages
from grader.lti.calls import Caller, LtiError, now, origin_of, read, require_secure
from grader.lti.registry import Platform, Registry

INVITATION_LIFE = timedelta(days=14)
# The same for every Canvas that Instructure hosts.
CANVAS = {
    "issuer": "https://canvas.instructure.com",
    "login_url": "https://sso.canvaslms.com/api/lti/authorize_redirect",
    "token_url": "https://sso.canvaslms.com/login/oauth2/token",
    "keys_url": "https://sso.canvaslms.com/api/lti/security/jwks",
}
_SCOPES = [messages.SCORE_SCOPE, messages.RESULTS_SCOPE, messages.COLUMNS_SCOPE, messages.MEMBERS_SCOPE]
_CANVAS_PLACEMENTS = ["assignment_selection", "link_selection"]
_DESCRIPTION = "Exercises and quizzes that are graded as they are handed in"


class Addresses:
    """Where a platform finds this server."""

    def __init__(self, root: str) -> None:
        self.root, self.domain = root, urlsplit(root).netloc
        self.login, self.launch, self.choose, self.keys, self.register, self.canvas = (
            f"{root}/lti/{name}" for name in ("login", "launch", "choose", "keys", "register", "canvas.json")
        )


class _Configuration(Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    scopes_supported: list[str] = []


class _Client(Struct):
    client_id: str | int


class Registration:
    def __init__(self, database: Database, registry: Registry, caller: Caller, addresses: Addresses) -> None:
        self._database, self._registry, self._caller, self._addresses = database, registry, caller, addresses

    def invite(self) -> str:
        """An address that registers one platform. Only its digest is stored."""
        self._require_tls()
        token = secrets.token_hex(32)
        with self._database.writing() as connection:
            connection.execute(
                tickets.insert().values(digest=_digest(token), expires_at=now() + INVITATION_LIFE)
            )
        return f"{self._addresses.register}/{token}"

    def accept(self, invitation: str, configuration_url: str, token: str, title: str) -> Platform:
        """Nothing is fetched for a visitor without an invitation, and a failure does not use it up."""
        own = (tickets.c.digest == _digest(invitation)) & (tickets.c.expires_at > now())
        with self._database.writing() as connection:
            ticket = connection.execute(tickets.select().where(own)).mappings().first()
            connection.execute(delete(tickets).where(own))
        if ticket is None:
            raise LtiError("This address is incomplete, used or too old. Ask the course staff for a new one.")
        try:
            return self._register(configuration_url, token, title)
        except BaseException:
            with self._database.writing() as connection:
                connection.execute(tickets.insert(), dict(ticket))
            raise

    def by_hand(
        self, *, issuer: str, client_id: str, login_url: str, token_url: str, keys_url: str
    ) -> Platform:
        self._require_tls()
        platform = Platform(
            issuer=issuer,
            client_id=client_id,
            login_url=login_url,
            token_url=token_url,
            keys_url=keys_url,
            audience=token_url,
            address=self._addresses.root,
        )
        self._registry.add_platform(platform)
        return platform

    def for_canvas(self, title: str) -> dict[str, Any]:
        """What Canvas reads to make a developer key."""
        own = self._addresses
        placements = [
            {"placement": place, "message_type": messages.PICKS_ASSIGNMENT, "target_link_uri": own.choose}
            for place in _CANVAS_PLACEMENTS
        ]
        return {
            "title": title,
            "description": _DESCRIPTION,
            "oidc_initiation_url": own.login,
            "target_link_uri": own.launch,
            "public_jwk_url": own.keys,
            "scopes": _SCOPES,
            "custom_fields": messages.CUSTOM_FIELDS,
            "extensions": [
                {
                    "platform": "canvas.instructure.com",
                    "domain": own.domain,
                    "privacy_level": "public",
                    "settings": {"text": title, "placements": placements},
                }
            ],
        }

    def _require_tls(self) -> None:
        """Without it, browsers drop the cookie that a launch needs."""
        try:
            require_secure(self._addresses.root)
        except LtiError as error:
            raise LtiError(f"{error} Put the server behind TLS, and set `server` in course.toml.") from None

    def _register(self, configuration_url: str, token: str, title: str) -> Platform:
        if not configuration_url:
            raise LtiError(
                "This address is for an LMS to open. Paste it where the LMS registers an LTI tool."
            )
        if not (token.isascii() and token.isprintable()):
            raise LtiError("The LMS's registration token is malformed.")
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        offered = read(self._caller.call("GET", configuration_url, headers=bearer), _Configuration)
        if origin_of(offered.issuer) != origin_of(configuration_url):
            raise LtiError("The LMS's configuration names an issuer at another host, so it is not trusted.")
        request = self._request(title, offered.scopes_supported)
        reply = self._caller.call("POST", offered.registration_endpoint, headers=bearer, json=request)
        platform = Platform(
            issuer=offered.issuer,
            client_id=str(read(reply, _Client).client_id),
            login_url=offered.authorization_endpoint,
            token_url=offered.token_endpoint,
            keys_url=offered.jwks_uri,
            audience=offered.authorization_server or offered.token_endpoint,
            address=self._addresses.root,
        )
        self._registry.add_platform(platform)
        return platform

    def _request(self, title: str, supported: list[str]) -> dict[str, Any]:
        own = self._addresses
        picking = {"type": messages.PICKS_ASSIGNMENT, "target_link_uri": own.choose, "label": title}
        return {
            "application_type": "web",
            "response_types": ["id_token"],
            "grant_types": ["implicit", "client_credentials"],
            "token_endpoint_auth_method": "private_key_jwt",
            "client_name": title,
            "initiate_login_uri": own.login,
            "redirect_uris": [own.launch],
            "jwks_uri": own.keys,
            "scope": " ".join(scope for scope in _SCOPES if scope in supported or not supported),
            "https://purl.imsglobal.org/spec/lti-tool-configuration": {
                "domain": own.domain,
                "description": _DESCRIPTION,
                "target_link_uri": own.launch,
                "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
                "custom_parameters": messages.CUSTOM_FIELDS,
                "messages": [picking | {"placements": ["ContentArea", *_CANVAS_PLACEMENTS]}],
                "https://canvas.instructure.com/lti/privacy_level": "public",
            },
        }


def note(book: Gradebook, who: str, what: str) -> None:
    """Puts in the course's log what staff did about an LMS."""
    book.record(Change(kind="roster", assignment=WHOLE_COURSE, who=who, reason=what))


def _digest(token: str) -> str:
    return sha256(f"invitation {token}".encode(errors="replace")).hexdigest()
