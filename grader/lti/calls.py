"""Requests to a platform, bounded in time and size, with each way of failing put into words."""

import ipaddress
import re
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec
from werkzeug.datastructures import Headers
from werkzeug.sansio.response import Response

from grader.errors import GraderError
from grader.files import printable

SECONDS_TO_ANSWER = 15.0
MOST_BYTES = 50_000_000
_LONGEST_PAUSE = timedelta(days=1)
_ORIGIN = re.compile(r"https?://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?(?=$|[/?#])", re.IGNORECASE)

T = TypeVar("T")


class LtiError(GraderError):
    """Something that a platform sent or did cannot be used. Whoever met it may read why."""


class Rejected(LtiError):
    """The platform works, but will not take this one request."""

    def __init__(self, text: str, status: int) -> None:
        super().__init__(text)
        self.status = status


class RateLimited(LtiError):
    def __init__(self, until: datetime | None) -> None:
        super().__init__("The LMS asked for a pause between requests.")
        self.until = until


def now() -> datetime:
    return datetime.now(UTC)


def origin_of(url: str) -> str:
    """Its scheme, host and port, safe to put in a header. Empty for what is no web address."""
    found = _ORIGIN.match(url)
    return found[0].lower() if found and url.isprintable() else ""


def require_secure(url: str) -> str:
    """Tokens, names and grades cross a network only under TLS."""
    origin = origin_of(url)
    if not (origin.startswith("https:") or (origin and _is_loopback(origin))):
        raise LtiError(f"“{printable(url, 200)}” is not an address that starts with https://.")
    return url


def _is_loopback(origin: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(origin).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


class Caller:
    def __init__(self) -> None:
        # Redirects are not followed, so a token goes only where the platform said that it should.
        self._client = httpx.Client(headers={"User-Agent": "grader", "Accept": "application/json"})

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, url: str, **details: Any) -> httpx.Response:
        host, end = origin_of(require_secure(url)), time.monotonic() + SECONDS_TO_ANSWER
        body = bytearray()
        try:
            with self._client.stream(method, url, timeout=SECONDS_TO_ANSWER, **details) as streamed:
                for chunk in streamed.iter_bytes():
                    body += chunk
                    if time.monotonic() > end:  # The library's limit is for each read.
                        raise httpx.ReadTimeout("")
                    if len(body) > MOST_BYTES:
                        raise LtiError(f"{host} sent more than {MOST_BYTES // 10**6} MB.")
        except httpx.TimeoutException:
            raise LtiError(f"{host} did not answer in {SECONDS_TO_ANSWER:g} seconds.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise LtiError(f"{host} could not be reached: {printable(str(error), 200)}") from None
        headers = [each for each in streamed.headers.raw if each[0].lower() != b"content-encoding"]
        reply = httpx.Response(streamed.status_code, headers=headers, content=bytes(body))
        if not reply.is_success:
            raise _failure(host, reply)
        return reply


def read(reply: httpx.Response, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(reply.content, type=shape, strict=False)
    except msgspec.DecodeError as error:
        raise LtiError(f"The LMS's reply could not be read: {error}.") from None


def _failure(host: str, reply: httpx.Response) -> LtiError:
    status, until = reply.status_code, _retry_after(reply)
    # Canvas says so with a 403.
    if status == 429 or (status == 503 and until) or (status == 403 and "Rate Limit Exceeded" in reply.text):
        return RateLimited(until)
    is_page = "html" in reply.headers.get("Content-Type", "") and reply.text.lstrip().startswith("<")
    said = "" if is_page else printable(" ".join(reply.text[:1000].split()), 300)
    text = f"{host} answered {status} {reply.reason_phrase}{f': {said}' if said else '.'}"
    return Rejected(text, status) if reply.is_client_error else LtiError(text)


def _retry_after(reply: httpx.Response) -> datetime | None:
    """The header holds either seconds or a date."""
    parsed = Response()
    parsed.headers = Headers(reply.headers.multi_items())
    with suppress(OverflowError, ValueError):
        if until := parsed.retry_after:
            return min(until.astimezone(UTC), now() + _LONGEST_PAUSE)
    return None
