"""The tool's signing key, and notes that the server seals for itself and gets back through a browser."""

import secrets
import time
from functools import cached_property
from typing import Any, TypeVar

import msgspec
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import OctKey, RSAKey
from sqlalchemy import select

from grader.course.secret import Secret
from grader.gradebook.database import Database
from grader.gradebook.schema import settings
from grader.lti.calls import LtiError

_SETTING = "lti key"
_SIGNED_SECONDS = 300

T = TypeVar("T")


class ToolKey:
    """It is kept in the gradebook, which students' code cannot read and which every backup holds."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @cached_property
    def _key(self) -> RSAKey:
        """It is made on first use, since most servers never meet an LMS."""
        with self._database.writing() as connection:
            pem = connection.scalar(select(settings.c.value).where(settings.c.name == _SETTING))
            if pem is None:
                pem = RSAKey.generate_key(2048).as_pem(private=True).decode()
                connection.execute(settings.insert(), {"name": _SETTING, "value": pem})
        key = RSAKey.import_key(pem, {"alg": "RS256", "use": "sig"})
        key.ensure_kid()
        return key

    def public_set(self) -> dict[str, Any]:
        return {"keys": [self._key.as_dict(private=False)]}

    def sign(self, claims: dict[str, Any]) -> str:
        # A little in the past, since platforms refuse what their own clock says is yet to be issued.
        issued, once = int(time.time()) - 5, secrets.token_hex(16)
        times = {"iat": issued, "exp": issued + _SIGNED_SECONDS, "jti": once, "nonce": once}
        return jwt.encode({"alg": "RS256", "kid": self._key.kid}, times | claims, self._key)


class Seals:
    """Nothing is stored for a visitor who has proved nothing yet, and a restart interrupts nobody."""

    def __init__(self, secret: Secret) -> None:
        self._secret = secret

    def seal(self, note: msgspec.Struct, seconds: int) -> str:
        claims = {"exp": int(time.time()) + seconds, "note": msgspec.to_builtins(note)}
        return jwt.encode({"alg": "HS256"}, claims, self._key(type(note)))

    def open(self, sealed: str, shape: type[T]) -> T:
        try:
            claims = jwt.decode(sealed, self._key(shape), algorithms=["HS256"]).claims
            jwt.JWTClaimsRegistry().validate(claims)
        except (JoseError, TypeError, ValueError):
            raise LtiError("This page is out of date. Go back to the LMS and start again.") from None
        return msgspec.convert(claims["note"], shape)

    def proof(self, text: str) -> str:
        return f"{self._secret.seed('lti proof', text):032x}"

    def _key(self, shape: type) -> OctKey:
        """One for each kind of note, so that none passes for another."""
        return OctKey.import_key(f"{self._secret.seed('lti seal', shape.__name__):032x}")
