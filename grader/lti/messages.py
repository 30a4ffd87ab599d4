"""What a platform says, as typed records, and what its roles mean here."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct, field

from grader.files import printable

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/"
VERSION = "1.3.0"
OPENS_ACTIVITY, PICKS_ASSIGNMENT = "LtiResourceLinkRequest", "LtiDeepLinkingRequest"

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
RESULTS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
COLUMNS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"

# What a platform is asked to add to each launch. It leaves a variable that it does not know as it is.
CUSTOM_FIELDS = {
    "login": "$User.username",
    "canvas_id": "$Canvas.user.id",
    "sections": "$com.instructure.User.sectionNames",
}

Role = Literal["staff", "assistant", "student"]
_IN_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"


def role_of(roles: Iterable[str]) -> Role | None:
    """Only roles in the course count: teaching elsewhere in the institution gives no rights here."""
    own = {role.removeprefix(_IN_COURSE).lstrip("#/") for role in roles}
    # An assistant is listed as an instructor too.
    if any(role.startswith(("Instructor#TeachingAssistant", "Instructor#Grader")) for role in own):
        return "assistant"
    kinds = {role.partition("#")[0] for role in own}
    return "staff" if "Instructor" in kinds else "student" if "Learner" in kinds else None


class Profile(Struct, frozen=True, kw_only=True):
    """One user of a platform, from a launch or from the list of members."""

    user: str
    role: Role | None
    name: str
    email: str
    ids: list[str]  # Other numbers and logins, by which a roster may know them.
    section: str


class _Named(Struct, kw_only=True):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    def _profile(self, user: str, roles: list[str], ids: list[object], custom: dict[str, Any]) -> Profile:
        ids = [*ids, custom.get("login"), custom.get("canvas_id")]
        return Profile(
            user=user,
            role=role_of(roles),
            name=_plain(self.name) or _plain(f"{self.given_name or ''} {self.family_name or ''}"),
            email=_plain(self.email),
            ids=[*dict.fromkeys(each for each in map(_plain, ids) if each and not each.startswith("$"))],
            section=_sections(custom.get("sections")),
        )


class _MemberMessage(Struct):
    custom: dict[str, Any] = field(name=CLAIM + "custom", default_factory=dict)


class Member(_Named, kw_only=True):
    user_id: str | int
    roles: list[str]
    status: str = "Active"
    lis_person_sourcedid: str | None = None
    ext_user_username: str | None = None  # Moodle's.
    message: list[_MemberMessage] = []

    @property
    def profile(self) -> Profile:
        return self._profile(
            str(self.user_id),
            self.roles if self.status == "Active" else [],
            [self.ext_user_username, self.lis_person_sourcedid],
            self.message[0].custom if self.message else {},
        )


class MembersPage(Struct):
    members: list[Member]


class LineItem(Struct, rename="camel"):
    id: str
    resource_id: str | None = None


class LmsGrade(Struct, rename="camel"):
    user_id: str | int
    result_score: float | None = None
    result_maximum: float | None = None


class _Titled(Struct):
    id: str | int
    title: str | None = None
    label: str | None = None


class _GradeService(Struct):
    lineitems: str | None = None
    lineitem: str | None = None


class _MemberService(Struct):
    context_memberships_url: str | None = None


class LinkingSettings(Struct):
    deep_link_return_url: str
    accept_types: list[str]
    accept_multiple: bool = False
    data: Any = None


class Launch(_Named, kw_only=True):
    """The claims of an ID token."""

    sub: str
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = field(name=CLAIM + "message_type")
    version: Literal["1.3.0"] = field(name=CLAIM + "version")
    deployment: str = field(name=CLAIM + "deployment_id")
    roles: list[str] = field(name=CLAIM + "roles")
    context: _Titled = field(name=CLAIM + "context")
    activity: _Titled | None = field(name=CLAIM + "resource_link", default=None)
    custom: dict[str, Any] = field(name=CLAIM + "custom", default_factory=dict)
    lis: dict[str, Any] = field(name=CLAIM + "lis", default_factory=dict)
    linking: LinkingSettings | None = field(name=LINKING_CLAIM + "deep_linking_settings", default=None)
    grades: _GradeService = field(
        name="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint", default_factory=_GradeService
    )
    members: _MemberService = field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default_factory=_MemberService
    )

    def __post_init__(self) -> None:
        if not self.sub:
            raise ValueError("it names no user")
        if (self.activity if self.kind == OPENS_ACTIVITY else self.linking) is None:
            raise ValueError("it names neither an activity nor where to return a choice")

    @property
    def profile(self) -> Profile:
        return self._profile(self.sub, self.roles, [self.lis.get("person_sourcedid")], self.custom)

    @property
    def course_title(self) -> str:
        return _plain(self.context.title or self.context.label or self.context.id)

    @property
    def assignment(self) -> str:
        """The one that was picked for the activity. Empty if the activity opens the whole course."""
        return str(self.custom.get("assignment") or "")


def _plain(value: object) -> str:
    return " ".join(printable(str(value or ""), 200).split())


def _sections(value: object) -> str:
    """Canvas gives a JSON list, in a string."""
    with suppress(ValueError):
        if isinstance(names := json.loads(str(value)), list):
            return ", ".join(dict.fromkeys(map(_plain, names)))
    return ""
