"""The marking page: one answer beside its question and rubric.

A question's id holds a slash, so it travels in the query, as `q`. So does the answer's key, as `a`.
"""

from collections.abc import Callable, Iterable
from io import BytesIO
from urllib.parse import quote

from flask import Blueprint, abort, redirect, request, send_file, session, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GraderError
from grader.marking.desk import UNMARKED, Given, Marking, NotFound, OpenAnswer
from grader.records import PartResult, format_points
from grader.web.context import edition, page, person, site, tell
from grader.web.marking_forms import MarkForm, edit_rubric, marking_of, typed_in_rubric
from grader.workflow.upload_protocol import zipped

routes = Blueprint("desk", __name__, url_prefix="/marking/<name>")

_ANSWERS_AHEAD = 3  # Colleagues may take the first ones.
_LIKE_AT_ONCE = 9  # Each has a digit.


@routes.get("/next")
def next_answer(name: str) -> ResponseReturnValue:
    return _move_on(marking_of(name), request.args.get("after"))


@routes.get("/answer")
def answer(name: str) -> ResponseReturnValue:
    return _desk(marking_of(name))


@routes.post("/answer")
def act(name: str) -> ResponseReturnValue:
    marking, typed = marking_of(name), MarkForm.posted()
    # Edits of the rubric are not lost to the wrong button, and the marker sees them before the mark is saved.
    action = "rubric" if typed_in_rubric() else request.form.get("action", "rubric")
    action = "forget" if "forget" in request.form else action
    try:
        if action in _LEAVING:
            return _LEAVING[action](marking, typed)
        if action == "rubric":
            if added := edit_rubric(marking.rubric(_part())):
                typed = typed._replace(ticked=typed.ticked | {added.id}, none_applies=False)
        else:
            _STAYING.get(action, lambda *_: abort(400))(marking, typed)
    except NotFound:
        raise
    except GraderError as error:
        return _desk(marking, typed, str(error)), 409
    return _desk(marking, typed)


@routes.post("/undo")
def undo(name: str) -> ResponseReturnValue:
    marking, part = marking_of(name), _part()
    marking.question(part)
    try:
        key = marking.undo(part)
    except GraderError as error:
        tell(str(error), "failed")
        return _to(".answer", marking, a=_key()) if _key() else _to(".finished", marking)
    tell("Your last mark is taken back. This is its answer.", "partial")
    return _to(".answer", marking, a=key)


@routes.get("/finished")
def finished(name: str) -> ResponseReturnValue:
    marking = marking_of(name)
    progress = marking.progress(_part())
    others = (each.question for each in marking.overview() if each.mine_left)
    return page(
        "marking_finished",
        assignment=marking.assignment,
        question=progress.question,
        progress=progress,
        following=next((each for each in others if each.id != _part()), None),
    )


@routes.get("/notebook")
def notebook(name: str) -> ResponseReturnValue:
    marking = marking_of(name)
    found = marking.answer(_part(), _key())
    return page(
        "marking_notebook",
        assignment=marking.assignment,
        question=marking.question(_part()),
        answer=found,
        student=_student(),
        cells=site().answers.notebook(_attempt(found), found.result),
    )


@routes.get("/files.zip")
def files(name: str) -> ResponseReturnValue:
    """For an answer that is in a file which no page can show."""
    work = site().answers.files(_attempt(marking_of(name).answer(_part(), _key())))
    return send_file(
        BytesIO(zipped(work)), "application/zip", as_attachment=True, download_name=f"{name}.zip"
    )


def _save(marking: Marking, typed: MarkForm) -> ResponseReturnValue:
    rubric = marking.rubric(_part()).current()
    mark = typed.mark(rubric)
    seen = {_key(): typed.version} | dict.fromkeys(sorted(typed.also - {_key()}), UNMARKED)
    marking.save(_part(), seen, mark, student=_student())
    with marking.book.database.reading() as connection:
        stored = marking.in_force(connection, _part(), _key()).get(_student())
    if stored and stored.mark:
        points = stored.mark.applied(rubric, rubric.out_of).points
        several = f" for {len(seen)} answers" if len(seen) > 1 else ""
        tell(f"Saved {format_points(points)} of {format_points(rubric.out_of)}{several}.", "passed")
    return _to(".answer", marking, a=_key()) if _student() else _move_on(marking, _key())


def _unmark(marking: Marking, typed: MarkForm) -> ResponseReturnValue:
    marking.save(_part(), {_key(): typed.version}, None, student=_student())
    tell("The mark is taken away.", "partial")
    return _to(".answer", marking, a=_key())


def _flag(marking: Marking, typed: MarkForm) -> ResponseReturnValue:
    marking.answer(_part(), _key())
    colleague = request.form.get("colleague", "")
    if colleague and colleague not in _colleagues():
        raise GraderError("That colleague is no longer on the staff. Choose another.")
    marking.sharing.flag(_part(), _key(), request.form.get("note", ""), colleague)
    tell(f"Flagged for {colleague or 'the instructor'}.", "partial")
    return _move_on(marking, _key())


def _draw(marking: Marking, typed: MarkForm) -> None:
    found = marking.answer(_part(), _key())
    site().answers.draw(marking.course, marking.assignment, _attempt(found), found.result)


def _toggle_names(marking: Marking, typed: MarkForm) -> None:
    session["names"] = not session.get("names")


_LEAVING = {"save": _save, "unmark": _unmark, "flag": _flag}
# These keep what the marker has chosen so far.
_STAYING: dict[str, Callable[[Marking, MarkForm], None]] = {
    "draw": _draw,
    "like": lambda *_: None,
    "names": _toggle_names,
    "unflag": lambda marking, _: marking.sharing.unflag(marking.question(_part()).id, _key()),
    "bank": lambda marking, typed: marking.sharing.save_comment(marking.question(_part()).id, typed.comment),
    "forget": lambda marking, _: marking.sharing.forget_comment(_part(), request.form["forget"]),
}


def _desk(marking: Marking, typed: MarkForm | None = None, problem: str = "") -> str:
    part, views, course = _part(), site().answers, edition().course
    found, question = marking.answer(part, _key()), marking.question(part)
    given, fresh = _form_for(found)
    # A colleague's mark is shown in place of what was typed, so that a second Enter cannot overwrite it.
    lost = typed if typed and typed.version != fresh.version else None
    tag = f"{edition().id}/{quote(part)}"
    beyond = bool(_beyond())
    like = [] if _student() else marking.like(part, found.key, beyond_share=beyond)
    asks_for_like = request.form.get("action") == "like"
    listed = like[:_LIKE_AT_ONCE] if asks_for_like or "shows_like" in request.form else []
    html = page(
        "marking_desk",
        assignment=marking.assignment,
        question=question,
        asked=views.question(course, question.part),
        # The page's script says when it has the question already, which may hold large images.
        has_question=request.headers.get("Marking-Question") == tag,
        question_tag=tag,
        answer=found,
        shown=views.answer(course, _attempt(found), found.result),
        drawn=views.drawn(_attempt(found), found.result),
        like_count=len(like),
        like={key: views.answer(course, *work) for key, work in _work_of(marking, part, listed).items()},
        asks_for_like=asks_for_like,
        given=given,
        form=typed if typed and not lost else fresh,
        lost=lost,
        is_typed=typed not in (None, fresh) and not lost,
        note=request.form.get("note", ""),
        is_editing=bool(request.form.keys() & {"raise", "delete", "restore"}),
        problem=problem,
        edits=typed_in_rubric() if problem else {},
        progress=marking.progress(part),
        bank=marking.sharing.comment_bank(part),
        colleagues=_colleagues(),
        names=session.get("names", False),
        student=_student(),
        beyond=_beyond(),
    )
    prepare_answers(marking, part, found.key, beyond_share=beyond)
    return html


def prepare_answers(marking: Marking, part: str, after: str | None, *, beyond_share: bool = False) -> None:
    """Has the answers that come next parsed while the marker reads this page."""

    def upcoming() -> Iterable[tuple[int, PartResult]]:
        keys = marking.upcoming(part, after, beyond_share=beyond_share)[:_ANSWERS_AHEAD]
        return _work_of(marking, part, keys).values()

    site().answers.prepare(marking.course, upcoming)


def _form_for(found: OpenAnswer) -> tuple[Given | None, MarkForm]:
    """The mark that the page would replace. One student's own mark starts as a copy of everyone's."""
    student = _student()
    if student is None:
        return found.given, MarkForm.of(found.given)
    own = found.own.get(student)
    return own, MarkForm.of(own) if own else MarkForm.of(found.given, UNMARKED)


def _work_of(marking: Marking, part: str, keys: list[str]) -> dict[str, tuple[int, PartResult]]:
    """An attempt that has each answer, and its result."""
    holders = marking.question(part).holders
    return {key: (holders[key][0].attempt, result) for key in keys if (result := marking.result(part, key))}


def _attempt(found: OpenAnswer) -> int:
    if _student() is None:
        return found.attempt
    attempt = next((each.attempt for each in found.holders if each.student == _student()), None)
    return attempt or abort(404, "That student's work no longer has this answer.")


def _move_on(marking: Marking, after: str | None) -> ResponseReturnValue:
    key = marking.next(_part(), after, beyond_share=bool(_beyond()))
    return _to(".answer", marking, a=key) if key else _to(".finished", marking)


def _to(endpoint: str, marking: Marking, a: str | None = None) -> ResponseReturnValue:
    return redirect(url_for(endpoint, name=marking.assignment.name, q=_part(), a=a, beyond=_beyond()), 303)


def _colleagues() -> list[str]:
    return [name for name in site().links.staff() if name != person().id]


def _part() -> str:
    return request.args.get("q", "")


def _key() -> str:
    return request.args.get("a", "")


def _student() -> str | None:
    """Whose own mark the page is about. Usually it is about everyone with the answer."""
    return request.args.get("student") or None


def _beyond() -> str | None:
    """Set for a marker who helps beyond their share."""
    return request.args.get("beyond") or None
