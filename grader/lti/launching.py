"""A launch: the login that a platform starts, and the checks on the token that comes back."""

import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

import msgspec
from joserfc import jwt
from joserfc.errors import ClaimError, ExpiredTokenError, InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from sqlalchemy import delete
from sqlalchemy.dialects.sqlite import insert

from grader.files import printable
from grader.gradebook.database import Database
from grader.gradebook.tables.lti import tickets
from grader.lti.calls import Caller, LtiError, now, read
from grader.lti.keys import Seals
from grader.lti.messages import OPENS_ACTIVITY, Launch
from grader.lti.registry import Platform, Registry
from grader.lti.services import with_query

LOGIN_SECONDS = 600
SECONDS_BETWEEN_FETCHES = 5.0  # So that made-up tokens cannot make the server flood the platform.
_KEYS_SECONDS = 3600
_CLOCKS_DIFFER = 5
_AGAIN = "Go back to the LMS and open the activity again."
_SIGNATURES = JWSRegistry(algorithms=["RS256"], strict_check_header=False)


class _State(msgspec.Struct):
    platform: int | None
    nonce: str


class Cookie(NamedTuple):
    """Ties a launch to the browser that began it. Otherwise anyone could sign a victim in as themselves."""

    name: str
    value: str


class PlatformKeys:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._sets: dict[str, tuple[KeySet, float]] = {}
        self._tried: dict[str, float] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def claims(self, url: str, token: str) -> dict[str, Any]:
        try:
            return jwt.decode(token, self._set(url, _KEYS_SECONDS), registry=_SIGNATURES).claims
        except InvalidKeyIdError:  # The platform may have changed its keys.
            return jwt.decode(token, self._set(url, 0), registry=_SIGNATURES).claims

    def _set(self, url: str, most_age: float) -> KeySet:
        if (known := self._sets.get(url)) and time.monotonic() < known[1] + most_age:
            return known[0]
        with self._locks[url]:
            if url not in self._tried or time.monotonic() > self._tried[url] + SECONDS_BETWEEN_FETCHES:
                try:
                    fetched: Any = read(self._caller.call("GET", url), dict[str, list[dict[str, Any]]])
                    self._sets[url] = KeySet.import_key_set(fetched), time.monotonic()
                except (LtiError, JoseError, KeyError, ValueError) as error:
                    if url not in self._sets:
                        raise LtiError(f"The LMS's keys could not be read. {error}") from None
                finally:
                    self._tried[url] = time.monotonic()
        if url not in self._sets:
            raise LtiError("The LMS's keys could not be read. Try again in a minute.")
        return self._sets[url][0]


class Launches:
    def __init__(
        self, database: Database, registry: Registry, caller: Caller, seals: Seals, url: str
    ) -> None:
        """`url` is where the platform is to post its token."""
        self._database, self._registry, self._seals, self._url = database, registry, seals, url
        self._keys = PlatformKeys(caller)

    def begin(self, asked: Mapping[str, str]) -> str:
        """The state of a new login."""
        fitting = [
            each
            for each in self._registry.platforms()
            if each.issuer == asked.get("iss") and asked.get("client_id", each.client_id) == each.client_id
        ]
        if not (fitting and asked.get("login_hint")):
            raise LtiError("This did not come from an LMS that is registered here. Tell the course staff.")
        return self._seals.seal(_State(fitting[-1].id, secrets.token_hex(16)), LOGIN_SECONDS)

    def cookie(self, state: str) -> Cookie:
        """Each login has its own, so that several tabs can launch at once."""
        nonce = self._seals.open(state, _State).nonce
        return Cookie(f"lti-{nonce[:12]}", self._seals.proof(nonce))

    def login_url(self, state: str, asked: Mapping[str, str]) -> str:
        platform, nonce = self._opened(state)
        return with_query(
            platform.login_url,
            scope="openid",
            response_type="id_token",
            response_mode="form_post",
            prompt="none",
            client_id=platform.client_id,
            redirect_uri=self._url,
            state=state,
            nonce=nonce,
            **{name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked},
        )

    def verify(self, form: Mapping[str, str], *, has_cookie: bool) -> tuple[Platform, Launch]:
        platform, nonce = self._opened(form.get("state", ""))
        if "error" in form:
            reason = printable(form.get("error_description") or form["error"], 200)
            raise LtiError(f"The LMS did not sign you in ({reason}). {_AGAIN}")
        try:
            launch = msgspec.convert(
                self._claims(platform, form.get("id_token", ""), nonce), Launch, strict=False
            )
        except msgspec.ValidationError as error:
            raise LtiError(f"This is not an LTI 1.3 launch by a user in a course: {error}.") from None
        # Picking an assignment signs nobody in, so it works in a frame that can have no cookie at all.
        if launch.kind == OPENS_ACTIVITY and not has_cookie:
            raise LtiError(f"This launch was used already, or was begun in another browser. {_AGAIN}")
        self._use_up(nonce)
        return platform, launch

    def _opened(self, state: str) -> tuple[Platform, str]:
        login = self._seals.open(state, _State)
        for platform in self._registry.platforms():
            if platform.id == login.platform:
                return platform, login.nonce
        raise LtiError("This LMS is no longer registered here.")

    def _claims(self, platform: Platform, token: str, nonce: str) -> dict[str, Any]:
        try:
            claims = self._keys.claims(platform.keys_url, token)
        except (JoseError, TypeError, ValueError):
            raise LtiError(f"The launch does not have the LMS's signature. {_AGAIN}") from None
        has_others = claims.get("aud") not in (platform.client_id, [platform.client_id])
        expected = jwt.JWTClaimsRegistry(
            leeway=_CLOCKS_DIFFER,
            iss={"essential": True, "value": platform.issuer},
            aud={"essential": True, "value": platform.client_id},
            azp={"essential": has_others, "value": platform.client_id},
            nonce={"essential": True, "value": nonce},
            exp={"essential": True},
        )
        try:
            # The nonce shows that the token is fresh, so a platform's clock may well run ahead.
            expected.validate({name: value for name, value in claims.items() if name not in ("iat", "nbf")})
        except ExpiredTokenError:
            raise LtiError(f"The launch has expired. {_AGAIN}") from None
        except ClaimError as error:
            raise LtiError(
                f"The launch was not made for this login (see its {error.claim}). {_AGAIN}"
            ) from None
        return claims

    def _use_up(self, nonce: str) -> None:
        ticket = {"digest": f"launch {nonce}", "expires_at": now() + timedelta(seconds=2 * LOGIN_SECONDS)}
        with self._database.writing(durable=False) as connection:
            connection.execute(delete(tickets).where(tickets.c.expires_at < now()))
            is_new = connection.execute(insert(tickets).on_conflict_do_nothing(), ticket).rowcount
        if not is_new:
            raise LtiError(f"This launch was used already. {_AGAIN}")
