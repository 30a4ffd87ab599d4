"""An assignment's leaderboards: by alias for students, and with names for staff."""

from typing import NamedTuple

from flask import Blueprint
from flask.typing import ResponseReturnValue

from grader.gradebook.leaderboard import Ranking, leaderboards
from grader.gradebook.stored import WHOLE_COURSE
from grader.web.assignment_tabs import tabs_of
from grader.web.context import ledger_of, own_admission, page, site

_COLOURS = (
    "Amber Azure Bronze Coral Crimson Golden Indigo Ivory Jade Lilac Olive Russet Sable Silver Teal Violet"
)
_BIRDS = "Crane Curlew Egret Falcon Finch Heron Ibis Kestrel Lark Osprey Petrel Plover Raven Swift Tern Wren"

student_routes = Blueprint("leaderboard", __name__, url_prefix="/assignments")
staff_routes = Blueprint("staff_leaderboard", __name__, url_prefix="/staff/assignments")


class Row(NamedTuple):
    entry: Ranking
    alias: str


@student_routes.get("/<name>/leaderboard")
def by_alias(name: str) -> ResponseReturnValue:
    own_admission(name)
    return _page(name, with_names=False)


@staff_routes.get("/<name>/leaderboard")
def by_name(name: str) -> ResponseReturnValue:
    return _page(name, with_names=True)


def _page(name: str, *, with_names: bool) -> str:
    ledger = ledger_of(name)
    first_ids = site().book.first_ids(WHOLE_COURSE)

    def rows(entries: list[Ranking]) -> list[Row]:
        found = (
            Row(each, _alias(name, min(first_ids.get(one, one) for one in each.students))) for each in entries
        )
        # Equal scores are in order of alias, since the order of ids would tell who is who.
        return sorted(found, key=lambda row: (row.entry.rank, row.alias))

    boards = [(heading, rows(entries)) for (_, heading), entries in leaderboards(ledger).items()]
    name_of = ledger.name if with_names else None
    tabs = tabs_of(ledger.assignment) if with_names else None
    return page("leaderboard", assignment=ledger.assignment, boards=boards, name_of=name_of, tabs=tabs)


def _alias(assignment: str, first_id: str) -> str:
    """It is another in each assignment, and cannot be worked out without the course's secret."""
    number, colours, birds = (
        site().secret.seed("alias", assignment, first_id),
        _COLOURS.split(),
        _BIRDS.split(),
    )
    number, colour = divmod(number, len(colours))
    number, bird = divmod(number, len(birds))
    return f"{colours[colour]} {birds[bird]} {1000 + number % 9000}"
