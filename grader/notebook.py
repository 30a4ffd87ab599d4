"""`check()`, which shows feedback in Jupyter for the cells that have been run."""

import ast
import atexit
import json
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.course.folder import Course
    from grader.practice.checker import Checker
    from grader.practice.live import LiveTopic
    from grader.practice.live_cells import Cells

_NAME = "cells_run_so_far.ipynb"
_DEFINED = re.compile(r"^(?:def|class)\s+(\w+)", re.M)
_OWN_LINES = re.compile(r"^(?:(?:from grader import check|(?:grader\.)?check\([^()\n]*\))[; \t]*)+$", re.M)

_warm: list["Checker"] = []  # At most one, kept between calls.
_live: dict[tuple[Path, str], tuple[object, "LiveTopic"]] = {}  # With the state of the files that each read.


def checker(topic: str) -> Callable[..., None]:
    """Makes the `check` of a notebook topic. From now on, the plots and queries of cells are kept for it."""
    start = Path.cwd()
    if shell := _shell():
        _cells(shell)

    def check(
        question: str | None = None, *, course: str | Path | None = None, met: list[int] | None = None
    ) -> None:
        """Runs a question's checks on the variables as they are now; by default, every question's.

        Where you mark your own written answer, `met` lists the items of its rubric that apply.
        """
        _in_a_kernel(lambda shell: _check_live(_root_of(topic, course, start), topic, question, shell, met))

    return check


def check(topic: str | None = None, *, course: str | Path | None = None) -> None:
    """Checks the cells that have been run. By default, the topic is the one whose tasks they define."""

    def run(shell: Any) -> None:
        from grader.course.folder import open_course

        opened = open_course(Path(course) if course else None)
        if notebook := _notebook_meant(opened, topic):
            _check_live(opened.root, notebook, None if topic == notebook else topic, shell)
        else:
            _check(opened, topic, _cells_run(shell))

    _in_a_kernel(run)


def _shell() -> Any:
    module = sys.modules.get("IPython.core.interactiveshell")
    return module.InteractiveShell.instance() if module and module.InteractiveShell.initialized() else None


def _in_a_kernel(run: Callable[[Any], None]) -> None:
    # The call is still in the notebook when it is graded, or saved as a script, and must do nothing there.
    if (shell := _shell()) is None:
        print("check() works in a notebook. For a file, run: grader check", file=sys.stderr)
        return
    try:
        run(shell)
    except GraderError as error:
        _close_warm()
        print(error, file=sys.stderr)
    except KeyboardInterrupt:
        _close_warm()
        raise


def _notebook_meant(course: "Course", name: str | None) -> str | None:
    """The notebook topic that a name, or the lack of one, points to."""
    if name in course.topic_ids:
        return name if course.topic(name).is_notebook else None
    if name is None and len(course.topic_ids) > 1:
        return None
    notebooks = [topic for topic in map(course.topic, course.topic_ids) if topic.is_notebook]
    meant = (
        notebooks if len(course.topic_ids) == 1 else [topic for topic in notebooks if topic.task(str(name))]
    )
    if len(meant) > 1:
        raise GraderError(
            f'Several notebooks have a question {name}. Run the cell "# Sets up check()" first.'
        )
    return meant[0].id if meant else None


def _root_of(topic: str, named: str | Path | None, start: Path) -> Path:
    """A student may have changed the working folder since the start: to reach the handout, or to leave it."""
    from grader.course.folder import PUBLIC_CHECKS, Course
    from grader.course.locating import course_around, course_root
    from grader.course.visible_checks import VISIBLE_CHECKS
    from grader.files import BUNDLE

    folders = [Path(named)] if named else [course_around(Path.cwd()), course_around(start), BUNDLE]
    for folder in filter(None, folders):
        root = course_root(folder)
        if (root / PUBLIC_CHECKS / topic).is_dir() or topic in Course(root).topic_ids:
            return root
    raise GraderError(
        f"The checks of {topic} are not in {named or Path.cwd()}. Move this notebook back into the handout's "
        f"folder, or copy the handout's file {VISIBLE_CHECKS} here. Your work is not affected."
    )


@cache
def _cells(shell: Any) -> "Cells":
    from grader.practice.live_cells import Cells

    return Cells(shell)


def _check_live(
    root: Path, topic: str, question: str | None, shell: Any, met: list[int] | None = None
) -> None:
    from grader.course.folder import HANDOUT_FILE, PUBLIC_CHECKS, Course, forget_course_modules
    from grader.practice.live import LiveTopic
    from grader.practice.live_display import show

    # Staff may send a corrected handout while the kernel runs.
    sources = [
        root / HANDOUT_FILE,
        *(root / each / topic / "checks.py" for each in (PUBLIC_CHECKS, "reference")),
    ]
    state = [path.stat().st_mtime_ns for path in sources if path.is_file()]
    if (root, topic) in _live and _live[root, topic][0] != state:
        _live.pop((root, topic))[1].close()
        forget_course_modules()
    if (root, topic) not in _live:
        _live[root, topic] = (state, LiveTopic(Course(root), topic, _cells(shell)))
    live = _live[root, topic][1]
    if met is not None:
        show(root, [live.mark(str(question), met)])
    else:
        show(root, live.check_all() if question is None else [live.check(str(question))])


def _check(course: "Course", topic: str | None, notebook: bytes) -> None:
    from grader.practice.work import surroundings, topics_of

    topics = [course.topic(topic).id] if topic else topics_of(course, _NAME, notebook)
    if not topics:
        raise GraderError('No task is defined yet. Run your cells first, or name the topic: check("...")')
    warm = _warm_checker(course, topics)
    pending = warm.submit(files := surroundings(course, Path.cwd(), {_NAME: notebook}).files)

    from io import StringIO

    from IPython.display import publish_display_data
    from rich.console import Console

    from grader.report.student import render_fragment
    from grader.report.terminal import show_result

    result, plain = warm.explained(files, pending.result()), StringIO()
    show_result(Console(file=plain, force_jupyter=False, color_system=None, width=100), result)
    html = render_fragment(warm.course, warm.assignment, result, styled=True)
    publish_display_data({"text/html": str(html), "text/plain": plain.getvalue()})  # type: ignore[no-untyped-call]
    warm.record(result, None)


def _warm_checker(course: "Course", topics: list[str]) -> "Checker":
    from grader.practice.checker import Checker

    if not (_warm and _warm[0].course.root == course.root and _warm[0].assignment.topics == topics):
        _close_warm()
        _warm.append(Checker(course, topics).__enter__())
    return _warm[0]


@atexit.register
def _close_live() -> None:
    while _live:
        _live.popitem()[1][1].close()


@atexit.register
def _close_warm() -> None:
    while _warm:
        _warm.pop().close()


def _cells_run(shell: Any) -> bytes:
    """The kernel's history as a notebook, so that "cell 7" in the feedback is the one marked [7]."""
    cells: list[str] = []
    defined_later: set[str] = set()
    for cell in reversed(shell.history_manager.input_hist_raw[1:]):
        defined = set(_DEFINED.findall(cell))
        # A cell that is not Python never ran. It matters only while it is the latest try at something.
        is_history = defined <= defined_later and not _parses(shell.transform_cell(cell))
        cells.append("" if is_history else _OWN_LINES.sub("", cell))
        defined_later |= defined
    listed = [{"cell_type": "code", "source": cell} for cell in reversed(cells)]
    return json.dumps({"nbformat": 4, "cells": listed}).encode()


def _parses(code: str) -> bool:
    try:
        ast.parse(code)
    except (SyntaxError, ValueError):
        return False
    return True
