"""Staff's downloads: the files that `grader export` writes."""

from flask import Blueprint, abort, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from grader.errors import GraderError
from grader.export.grades import SheetOptions, Written, export_grades, export_term
from grader.gradebook.term import term_totals
from grader.web.context import assignment_named, edition, ledger_of, page, site

routes = Blueprint("exports", __name__, url_prefix="/staff")

# What the page has in place of the options that `grader export` names.
_CONTROLS = {
    "--zero-missing": "“Give 0 for no work”",
    "--column": "the box “Column”",
    "give it with --roster": "restart the server with it",
}


def lms_of(name: str) -> str | None:
    """The LMS whose own sheet the roster is."""
    roster = site().book.read_roster(name)
    return roster.kind if roster and roster.kind != "plain" else None


@routes.get("/term.<any(csv, xlsx):to>")
def term(to: str) -> ResponseReturnValue:
    written = export_term(site().folder, term_totals(site().book, edition().course), to)
    return send_from_directory(site().folder, written.path.name, as_attachment=True)


@routes.get("/assignments/<name>/grades.<any(csv, xlsx):to>")
def grades(name: str, to: str) -> ResponseReturnValue:
    return _send(name, _export(name, to, SheetOptions()).path.name)


@routes.post("/assignments/<name>/sheet")
def fill_sheet(name: str) -> ResponseReturnValue:
    """Staff must read what was left out before they upload it, so a page comes before the file."""
    options = SheetOptions(
        column=request.form.get("column", "").strip() or None, zero_missing="zero_missing" in request.form
    )
    written = _export(name, lms_of(name) or abort(404, "The roster is not an LMS's own sheet."), options)
    link = url_for(".sheet", name=name, ending=written.path.suffix[1:])
    return page("staff_sheet", assignment=assignment_named(name), written=written, link=link)


@routes.get("/assignments/<name>/sheet.<ending>")
def sheet(name: str, ending: str) -> ResponseReturnValue:
    return _send(name, f"{lms_of(name)}-grades.{ending}")


def _export(name: str, to: str, options: SheetOptions) -> Written:
    ledger = ledger_of(name)
    if name not in site().book.assignment_names():
        abort(404, "Nobody has handed anything in yet.")
    try:
        written = next(export_grades(ledger, to, options))
    except GraderError as error:
        abort(422, _for_the_page(str(error)))
    return replace(written, remarks={_for_the_page(text): who for text, who in written.remarks.items()})


def _for_the_page(text: str) -> str:
    for option, control in _CONTROLS.items():
        text = text.replace(option, control)
    return text


def _send(name: str, file_name: str) -> ResponseReturnValue:
    folder = site().folder / assignment_named(name).name
    return send_from_directory(folder, file_name, as_attachment=True, download_name=f"{name}-{file_name}")
