"""How far marking has come, a question's answers and rubric, and what only the instructor does."""

import tempfile
from io import BytesIO
from pathlib import Path, PureWindowsPath

from flask import Blueprint, make_response, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GraderError
from grader.export.mark_sheet import read_sheet, undo_sheet, write_sheet
from grader.marking.consistency import marker_means
from grader.marking.desk import Marking
from grader.marking.index import questions_of
from grader.marking.regrades import requests
from grader.marking.sharing import Share
from grader.web.assignment_tabs import tabs_of
from grader.web.context import edition, page, person, site, tell
from grader.web.decisions import warn_of_extensions
from grader.web.marking_desk import prepare_answers
from grader.web.marking_forms import edit_rubric, marking_of, typed_in_rubric

routes = Blueprint("marking", __name__, url_prefix="/marking")
instructor_routes = Blueprint("managing", __name__, url_prefix="/staff/marking/<name>")


@routes.get("")
def assignments() -> ResponseReturnValue:
    markings = [
        marking_of(name)
        for name, each in edition().assignments.items()
        if questions_of(edition().course, each)
    ]
    rows = [(each.assignment, each.overview(), _open_requests(each)) for each in markings]
    return page("marking_assignments", rows=rows)


@routes.get("/<name>")
def overview(name: str, notices: list[tuple[str, str]] | None = None) -> ResponseReturnValue:
    marking, is_instructor = marking_of(name), person().role == "staff"
    rows = marking.overview()
    begun = [each.question.id for each in rows if is_instructor and each.answers_left < each.answers]
    if first := next((each for each in rows if each.mine_left), None):
        prepare_answers(marking, first.question.id, None)
    placements = site().book.placements(name).values()
    return page(
        "marking_overview",
        tabs=tabs_of(marking.assignment) if is_instructor and not site().local else None,
        assignment=marking.assignment,
        questions=marking.questions,
        rows=rows,
        means={part: marker_means(marking, part) for part in begun},
        unlike={part: len(marking.unlike_marks(part)) for part in begun},
        flags=[
            each
            for each in marking.sharing.flags()
            if each.part in marking.questions
            and (is_instructor or marking.who in (each.colleague, each.marker))
        ],
        open_requests=_open_requests(marking),
        shares=marking.sharing.shares(),
        markers=site().links.staff(),
        sections=sorted({each.section or each.group for each in placements} - {""}),
        released=site().book.is_released(name),
        notices=notices or [],
    )


@routes.route("/<name>/question", methods=["GET", "POST"])
def question(name: str) -> ResponseReturnValue:
    marking, part, problem = marking_of(name), request.args.get("q", ""), ""
    editor = marking.rubric(part)
    if request.method == "POST":
        try:
            edit_rubric(editor)
            tell("The rubric is saved, and every mark follows it.", "passed")
            return redirect(url_for(".question", name=name, q=part), 303)
        except GraderError as error:
            problem = str(error)
    given, item = marking.given(part), request.args.get("item")
    keys = marking.order(part)
    html = page(
        "marking_question",
        assignment=marking.assignment,
        question=editor.question,
        rubric=editor.current(),
        uses=editor.uses(),
        file_has_changed=editor.file_has_changed,
        item=item,
        keys=[key for key in keys if not item or (key in given and item in given[key].mark.items)],
        results={key: marking.result(part, key) for key in keys},
        given=given,
        unlike=marking.unlike_marks(part),
        problem=problem,
        edits=typed_in_rubric(),
    )
    return html, 409 if problem else 200


@instructor_routes.post("/share")
def share(name: str) -> ResponseReturnValue:
    marking, form = marking_of(name), request.form
    if form.get("marker") not in site().links.staff():
        return _refused(name, "Nobody on the staff has that name.")
    parts = [marking.question(part).id for part in form.getlist("part")]
    marking.sharing.set_share(form["marker"], Share(parts, form.getlist("section")))
    return _done(name, f"The share of {form['marker']} is saved.")


@instructor_routes.post("/release")
def release(name: str) -> ResponseReturnValue:
    released = request.form["released"] == "yes"
    site().book.release(marking_of(name).assignment.name, person().id, released=released)
    warn_of_extensions(name)
    return _done(name, f"Marks and full feedback are {'released' if released else 'withdrawn'}.")


@instructor_routes.get("/marks.csv")
def sheet(name: str) -> ResponseReturnValue:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "marks.csv")
        try:
            write_sheet(path, marking_of(name))
        except GraderError as error:
            return _refused(name, str(error))
        content = BytesIO(path.read_bytes())
    return send_file(content, "text/csv", as_attachment=True, download_name=f"{name}-marks.csv")


@instructor_routes.post("/sheet")
def take_sheet(name: str) -> ResponseReturnValue:
    marking, file = marking_of(name), request.files.get("sheet")
    try:
        if "undo" in request.form:
            undo_sheet(marking)
            return _done(name, "The marks of your last sheet are taken back.")
        if not file:
            raise GraderError("Choose a sheet first.")
        line, remarks = read_sheet(PureWindowsPath(file.filename or "").name, file.read(), marking)
    except GraderError as error:
        return _refused(name, str(error))
    told = f"Stored {line.reason}." if line else "The sheet has no new mark."
    return overview(name, [("passed", told), *(("partial", remark) for remark in remarks)])


@instructor_routes.post("/rubrics")
def rubric_files(name: str) -> ResponseReturnValue:
    """Writes one rubric to the course, or all of them, or takes the course's again."""
    marking, part, way = marking_of(name), request.args.get("q"), request.form.get("way")
    editors = [marking.rubric(each) for each in ([part] if part else marking.questions)]
    try:
        if way == "read":
            changed = sum(editor.read_file() for editor in editors)
            return _done(name, "The course's rubric counts now." if changed else "The rubric is unchanged.")
        edited = [each.question.part.title for each in editors if each.file_has_changed]
        if edited and way != "overwrite":
            raise GraderError(
                f"The course's rubric was edited after marking began for: {', '.join(edited)}. "
                "Nothing was written. Choose which to keep on each question's page."
            )
        paths = {path for each in editors if (path := each.write_file(overwrite=way == "overwrite"))}
    except (GraderError, OSError) as error:
        return _refused(name, str(error))
    names = ", ".join(sorted(f"{path.parent.name}/{path.name}" for path in paths))
    return _done(name, f"Written to {names}." if paths else "The course has these rubrics already.")


def _open_requests(marking: Marking) -> int:
    marker = None if person().role == "staff" else marking.who
    return sum(each.reply is None for each in requests(marking.book, marking.assignment.name, marker=marker))


def _done(name: str, message: str) -> ResponseReturnValue:
    tell(message, "passed")
    return redirect(url_for("marking.overview", name=name), 303)


def _refused(name: str, reason: str) -> ResponseReturnValue:
    """Not flashed, since a sheet's faults would not fit in the cookie."""
    return make_response(overview(name, [("failed", reason)]), 422)
