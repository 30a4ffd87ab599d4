"""Uploading the course's roster or an assignment's own sheet, seeing what it would change, and confirming."""

import re
import threading
from pathlib import Path, PureWindowsPath

from flask import Blueprint, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GraderError
from grader.gradebook import rosters
from grader.gradebook.stored import WHOLE_COURSE
from grader.intake.roster import Roster, parse_roster
from grader.report.wording import count
from grader.web import invitations
from grader.web.context import assignment_named, edition, page, person, site, tell
from grader.web.decisions import reported

routes = Blueprint("rosters", __name__, url_prefix="/staff/rosters")

_ONE_AT_A_TIME = threading.Lock()
_SAME_AS = "same:"  # Starts the name of a field in which staff say who a row is.


@routes.get("")
def show() -> ResponseReturnValue:
    book = site().book
    return page(
        "staff_rosters",
        assignments=edition().assignments,
        sheets={scope: (file, len(book.roster(scope))) for scope, file in book.own_sheets().items()},
        chosen=request.args.get("name", WHOLE_COURSE),
        link_files=list(_link_files()),
        log=[line for line in reversed(book.log(WHOLE_COURSE)) if line.kind == "roster"],
    )


@routes.post("")
def upload() -> ResponseReturnValue:
    name, file = request.form.get("name", WHOLE_COURSE), request.files.get("roster")
    scope = name and assignment_named(name).name
    with reported():
        if not file:
            raise GraderError("Choose a file first.")
        roster = parse_roster(PureWindowsPath(file.filename or "").name, file.read())
        return redirect(url_for(".review", key=rosters.offer(site().book, scope, roster)), 303)
    return redirect(url_for(".show", name=scope or None), 303)


@routes.route("/offers/<key>", methods=["GET", "POST"])
def review(key: str) -> ResponseReturnValue:
    """A form is taken as confirmed only if the changes are still those that its page showed."""
    same_as = {
        field.removeprefix(_SAME_AS): typed.strip()
        for field, typed in request.form.items()
        if field.startswith(_SAME_AS)
    }
    with _ONE_AT_A_TIME:
        scope, roster = rosters.offered(site().book, key) or abort(
            404, "That roster is in force already, or too old. Upload it again if you need it."
        )
        changes = rosters.preview(site().book, scope, roster)
        with reported():
            changes = rosters.preview(site().book, scope, roster, same_as)
            if request.form.get("digest") == changes.digest:
                _confirm(key, scope, roster, changes)
                return redirect(url_for(".show"), 303)
            if same_as or "digest" in request.form:
                tell(
                    "Nothing is changed yet, since the changes are now these. Confirm them again.", "partial"
                )
    title = assignment_named(scope).title if scope else ""
    return page(
        "staff_roster_review",
        key=key,
        title=title,
        roster=roster,
        changes=changes,
        field=_SAME_AS,
        # These come last in the form, so they count only for rows that no longer have a box.
        earlier={row: typed for row, typed in same_as.items() if row in changes.told},
    )


@routes.post("/remove")
def remove() -> ResponseReturnValue:
    assignment = assignment_named(request.form["name"])
    site().book.remove_sheet(assignment.name, person().id)
    tell(f"{assignment.title} has the course's roster again.", "passed")
    return redirect(url_for(".show"), 303)


@routes.route("/links/<file_name>", methods=["GET", "POST"])
def links(file_name: str) -> ResponseReturnValue:
    """Posting deletes the file, since it holds the links in the clear."""
    path = _link_files().get(file_name) or abort(404, "There is no such file of links.")
    if request.method != "POST":
        return send_file(path, as_attachment=True)
    path.unlink(missing_ok=True)
    tell(f"{file_name} is deleted. The links go on working.", "passed")
    return redirect(url_for(".show"), 303)


def _confirm(key: str, scope: str, roster: Roster, changes: rosters.RosterPreview) -> None:
    book, who = site().book, person().id
    book.set_roster(scope, roster, who, changes.told)
    rosters.forget_offer(book, key)
    tell(f"{roster.file_name} is in force, with {count(len(roster.students), 'student')}.", "passed")
    number, path = invitations.enrol(book, None, who) if scope == WHOLE_COURSE else (0, None)
    if path:
        tell(f"Download {path.name} below, and send out its {count(number, 'new link')}.", "partial")


def _link_files() -> dict[str, Path]:
    paths = sorted(site().folder.glob("links*.csv"))
    return {path.name: path for path in paths if re.fullmatch(r"links(-\d+)?", path.stem)}
