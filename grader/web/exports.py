"""Staff's downloads: the files that `grader export` writes."""

import re
from pathlib import PureWindowsPath

from flask import Blueprint, abort, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.errors import GraderError
from grader.export.grades import ExportedFiles, SheetOptions, export_grades, export_term
from grader.gradebook.drafts import Drafts
from grader.gradebook.stored import WHOLE_COURSE
from grader.intake.roster import Roster, parse_roster, read_roster
from grader.web.context import assignment_named, edition, ledger_of, page, site

routes = Blueprint("exports", __name__, url_prefix="/staff")

# What the page has in place of the options and commands that `grader export` names.
_CONTROLS = {
    "Run grader grade again": "Press Regrade on the class page",
    "--zero-missing": "“Give 0 for no work”",
    "--checked-only": "“Checked points only”",
    "--before-release": "“Include marks that are not released”",
    "--column": "the box “Column”",
    "give it with --roster|add: --roster FILE": "choose it under Download on the class page",
    "run `grader adjust settle [^`]*`": "press Settle on the class page",
    "with: grader adjust give or dismiss": "under Settle on the class page",
}


def lms_of(name: str) -> str | None:
    """The LMS whose own sheet the roster is."""
    roster = site().book.read_roster(name)
    return roster.kind if roster and roster.kind != "plain" else None


def needs_worksheet(name: str, lms: str | None) -> bool:
    """A Moodle worksheet is one assignment's, and does not say which. So the course's roster will not do."""
    book = site().book
    return lms == "moodle" and len(edition().assignments) > 1 and book.sheet(name) == book.sheet()


@routes.get("/term.<any(csv, xlsx):to>")
def term(to: str) -> ResponseReturnValue:
    checked_only = "checked_only" in request.args
    try:
        written = export_term(site().book, edition().course, to, checked_only=checked_only)
    except GraderError as error:
        abort(422, _for_the_page(str(error)))
    if written.remarks and "review" in request.args:
        written = replace(
            written, remarks={_for_the_page(text): who for text, who in written.remarks.items()}
        )
        link = url_for(".term", to=to, checked_only=1 if checked_only else None)
        return _review(None, written, link)
    return send_from_directory(site().folder, written.path.name, as_attachment=True)


@routes.get("/assignments/<name>/grades.<any(csv, xlsx):to>")
def grades(name: str, to: str) -> ResponseReturnValue:
    written = _export(name, to, SheetOptions())
    if written.remarks and "review" in request.args:
        link = url_for(".grades", name=name, to=to)
        return _review(assignment_named(name), written, link)
    return _send(name, written.path.name)


@routes.post("/assignments/<name>/sheet")
def fill_sheet(name: str) -> ResponseReturnValue:
    """Staff must read what was left out before they upload it, so a page comes before the file."""
    assignment = assignment_named(name)
    lms = lms_of(name) or abort(404, "The roster is not an LMS's own sheet.")
    roster = _uploaded_sheet()
    if roster is None and needs_worksheet(name, lms):
        abort(
            422,
            f"A Moodle worksheet fits one assignment only. Download the grading worksheet of {assignment.title} "
            "from Moodle, and choose it under Download on the class page.",
        )
    options = SheetOptions(
        roster=roster,
        column=request.form.get("column", "").strip() or None,
        zero_missing="zero_missing" in request.form,
        checked_only="checked_only" in request.form,
        before_release="before_release" in request.form,
    )
    written = _export(name, lms, options)
    if roster and lms == "moodle" and (others := _also_filled_for(name, roster)):
        remark = "Check that this is the right worksheet, since it was also filled in for"
        written = replace(written, remarks={remark: others} | written.remarks)
    link = url_for(".sheet", name=name, ending=written.path.suffix[1:])
    return _review(assignment, written, link)


@routes.get("/assignments/<name>/sheet.<ending>")
def sheet(name: str, ending: str) -> ResponseReturnValue:
    return _send(name, f"{lms_of(name)}-{'comments' if 'comments' in request.args else 'grades'}.{ending}")


def _review(assignment: Assignment | None, written: ExportedFiles, link: str) -> str:
    names = site().book.names(assignment.name if assignment else WHOLE_COURSE)
    return page("staff_sheet", assignment=assignment, written=written, link=link, names=names)


def _uploaded_sheet() -> Roster | None:
    file = request.files.get("sheet")
    try:
        return parse_roster(PureWindowsPath(file.filename or "").name, file.read()) if file else None
    except GraderError as error:
        abort(422, str(error))


def _also_filled_for(name: str, worksheet: Roster) -> list[str]:
    """Moodle numbers the participants anew for each assignment, so the numbers tell worksheets apart."""
    participants, titles = {student.lms_id for student in worksheet.students}, []
    for other, assignment in edition().assignments.items():
        try:
            filled = read_roster(site().folder / other / "moodle-grades.csv").students
        except (GraderError, OSError):  # None was filled in, or it has no rows.
            continue
        if other != name and any(student.lms_id in participants for student in filled):
            titles.append(assignment.title)
    return titles


def _export(name: str, to: str, options: SheetOptions) -> ExportedFiles:
    ledger = ledger_of(name)
    if name not in site().book.assignment_names():
        abort(404, "Nobody has handed anything in yet.")
    try:
        written = next(export_grades(ledger, to, options))
    except GraderError as error:
        abort(422, _for_the_page(str(error)))
    remarks = {_for_the_page(text): list(map(_for_the_page, who)) for text, who in written.remarks.items()}
    if unsent := sorted(Drafts(site().book, name).not_handed_in()):
        remarks["Have quiz answers that are saved but not handed in, and so do not count"] = unsent
    return replace(written, remarks=remarks)


def _for_the_page(text: str) -> str:
    for option, control in _CONTROLS.items():
        text = re.sub(option, control, text)
    return text


def _send(name: str, file_name: str) -> ResponseReturnValue:
    folder = site().folder / assignment_named(name).name
    return send_from_directory(folder, file_name, as_attachment=True, download_name=f"{name}-{file_name}")
