"""An instructor's choice of assignments, as the platform wants it back."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from msgspec import Struct

from grader.lti.calls import LtiError, require_secure
from grader.lti.keys import ToolKey
from grader.lti.messages import CLAIM, LINKING_CLAIM, VERSION, LinkingSettings
from grader.lti.registry import LmsCourse

CHOOSING_SECONDS = 3600
_RESOURCE = "assignment:"


class Choosing(Struct):
    """What the page of choices carries, sealed, in place of a session."""

    course: int
    settings: LinkingSettings

    def __post_init__(self) -> None:
        require_secure(self.settings.deep_link_return_url)
        if "ltiResourceLink" not in self.settings.accept_types:
            raise LtiError("The LMS takes no activity in this place. Add an assignment or an external tool.")


class Choice(NamedTuple):
    title: str
    points: Fraction = Fraction(0)


def assignment_of(resource_id: str | None) -> str:
    """The assignment for which a column of the platform's gradebook was made; empty for any other column."""
    return resource_id.removeprefix(_RESOURCE) if resource_id and resource_id.startswith(_RESOURCE) else ""


def response(
    key: ToolKey, course: LmsCourse, settings: LinkingSettings, url: str, chosen: Mapping[str, Choice]
) -> str:
    """`chosen` is by the assignment's name, and "" stands for the course's first page."""
    if len(chosen) > 1 and not settings.accept_multiple:
        raise LtiError("The LMS takes one assignment here.")
    claims = {
        "iss": course.platform.client_id,
        "aud": course.platform.issuer,
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": VERSION,
        CLAIM + "deployment_id": course.deployment,
        LINKING_CLAIM + "content_items": [_item(name, choice, url) for name, choice in chosen.items()],
    }
    return key.sign(claims | ({} if settings.data is None else {LINKING_CLAIM + "data": settings.data}))


def _item(name: str, choice: Choice, url: str) -> dict[str, Any]:
    """It has no dates: an LMS that knew the deadline might take points off for lateness a second time."""
    item: dict[str, Any] = {"type": "ltiResourceLink", "title": choice.title, "url": url}
    item["window"] = {"targetName": "_blank"}  # Where the LMS heeds it, that saves students a click.
    if name:
        item["custom"] = {"assignment": name}
    if choice.points:
        item["lineItem"] = {
            "scoreMaximum": float(choice.points),
            "label": choice.title,
            "resourceId": _RESOURCE + name,
        }
    return item
