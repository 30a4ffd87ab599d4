"""A platform's services: its list of members, its gradebook's columns, and scores."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urlencode, urljoin, urlsplit

import httpx
from msgspec import Struct

from grader.lti import messages
from grader.lti.calls import Caller, LtiError, RateLimited, Rejected, now, origin_of, read
from grader.lti.keys import ToolKey
from grader.lti.messages import LineItem, LmsGrade, MembersPage, Profile
from grader.lti.registry import Column, LmsCourse, Platform, Registry

PAUSE = timedelta(seconds=10)  # After a rate limit that does not say for how long.
_MOST_PAGES = 2000

T = TypeVar("T")


class _Grant(Struct):
    access_token: str
    expires_in: float = 3600


class Services:
    def __init__(self, caller: Caller, key: ToolKey, registry: Registry) -> None:
        self._caller, self._key, self._registry = caller, key, registry
        self._tokens: dict[tuple[int | None, str], tuple[str, float]] = {}

    def members(self, course: LmsCourse, activity: str | None = None) -> list[Profile]:
        """With `activity`, only those who may open it, each with what their launch of it would tell."""
        url = with_query(course.members_url or "", **({"rlid": activity} if activity else {}))
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        pages = self._pages(course.platform, messages.MEMBERS_SCOPE, url, kind, MembersPage)
        return [member.profile for page in pages for member in page.members]

    def columns(self, course: LmsCourse) -> list[LineItem]:
        url, kind = course.columns_url or "", "application/vnd.ims.lis.v2.lineitemcontainer+json"
        pages = self._pages(course.platform, messages.COLUMNS_SCOPE, url, kind, list[LineItem])
        return [item for page in pages for item in page]

    def result(self, column: Column, user: str) -> LmsGrade | None:
        url = with_query(_below(column.url, "results"), user_id=user)
        kind = "application/vnd.ims.lis.v2.resultcontainer+json"
        pages = self._pages(column.course.platform, messages.RESULTS_SCOPE, url, kind, list[LmsGrade])
        return next((each for page in pages for each in page if str(each.user_id) == user), None)

    def post_score(self, column: Column, score: dict[str, Any]) -> None:
        url, headers = _below(column.url, "scores"), {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        self._call(column.course.platform, messages.SCORE_SCOPE, "POST", url, headers, json=score)

    def _pages(self, platform: Platform, scope: str, url: str, kind: str, shape: type[T]) -> Iterator[T]:
        """Raises if any page fails, so that part of a list is never taken for all of it."""
        seen = {url}
        while True:
            reply = self._call(platform, scope, "GET", url, {"Accept": kind})
            yield read(reply, shape)
            if "next" not in reply.links:
                return
            following = urljoin(url, reply.links["next"]["url"])
            if origin_of(following) != origin_of(url):
                raise LtiError("The LMS's list goes on at another host, which is not given its token.")
            if following in seen or len(seen) >= _MOST_PAGES:
                raise LtiError("The pages of the LMS's list do not end.")
            seen.add(url := following)

    def _call(
        self, platform: Platform, scope: str, method: str, url: str, headers: dict[str, str], **body: Any
    ) -> httpx.Response:
        def send() -> httpx.Response:
            bearer = {"Authorization": f"Bearer {self._token(platform, scope)}"}
            return self._caller.call(method, url, headers=headers | bearer, **body)

        with self._within_rate_limit(platform):
            try:
                return send()
            except Rejected as error:
                if error.status != 401:
                    raise
            self._tokens.pop((platform.id, scope), None)  # A platform may end a token early.
            return send()

    @contextmanager
    def _within_rate_limit(self, platform: Platform) -> Iterator[None]:
        """The pause is stored, so that it holds for every kind of request, and through a restart."""
        until = next(
            (each.paused_until for each in self._registry.platforms() if each.id == platform.id), None
        )
        if until and until > now():
            raise RateLimited(until)
        try:
            yield
        except RateLimited as limit:
            limit.until = limit.until if limit.until and limit.until > now() else now() + PAUSE
            self._registry.change_platform(platform, paused_until=limit.until)
            raise

    def _token(self, platform: Platform, scope: str) -> str:
        """One for each scope, so that a service which is switched off does not stop the others."""
        token, good_until = self._tokens.get((platform.id, scope), ("", 0))
        if time.time() < good_until:
            return token
        claims = {"iss": platform.client_id, "sub": platform.client_id, "aud": platform.audience}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._key.sign(claims),
            "scope": scope,
        }
        try:
            grant = read(self._caller.call("POST", platform.token_url, data=form), _Grant)
        except Rejected as error:
            raise LtiError(
                f"The LMS gave no access. Is the tool active, with its services on? {error}"
            ) from None
        self._tokens[platform.id, scope] = grant.access_token, time.time() + 0.9 * grant.expires_in
        return grant.access_token


def with_query(url: str, **more: str) -> str:
    parts = urlsplit(url)
    return parts._replace(query="&".join(filter(None, [parts.query, urlencode(more)]))).geturl()


def _below(url: str, name: str) -> str:
    """Moodle's addresses of columns end in a query."""
    parts = urlsplit(url)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{name}").geturl()
