"""`check()`, which shows feedback in Jupyter for the cells that have been run."""

import ast
import atexit
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.course.folder import Course
    from grader.practice.checker import Checker

_NAME = "cells_run_so_far.ipynb"
_DEFINED = re.compile(r"^(?:def|class)\s+(\w+)", re.M)
_OWN_LINES = re.compile(r"^(?:(?:from grader import check|(?:grader\.)?check\([^()\n]*\))[; \t]*)+$", re.M)

_warm: list["Checker"] = []  # At most one, kept between calls.


def check(topic: str | None = None, *, course: str | Path | None = None) -> None:
    """Checks the cells that have been run. By default, the topic is the one whose tasks they define."""
    # The call is still in the notebook when it is graded, or saved as a script, and must do nothing there.
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        print("check() works in a notebook. For a file, run: grader check", file=sys.stderr)
        return
    from grader.course.folder import open_course

    try:
        _check(open_course(Path(course) if course else None), topic, _cells_run(shell))
    except GraderError as error:
        _cool()
        print(error, file=sys.stderr)
    except KeyboardInterrupt:
        _cool()
        raise


def _check(course: "Course", topic: str | None, notebook: bytes) -> None:
    from grader.practice.work import surroundings, topics_of

    topics = [course.topic(topic).id] if topic else topics_of(course, _NAME, notebook)
    if not topics:
        raise GraderError('No task is defined yet. Run your cells first, or name the topic: check("...")')
    checker = _checker(course, topics)
    pending = checker.submit(surroundings(course, Path.cwd(), {_NAME: notebook}).files)

    from io import StringIO

    from IPython.display import publish_display_data
    from rich.console import Console

    from grader.report.student import render_fragment
    from grader.report.terminal import show_result

    result, plain = pending.result(), StringIO()
    show_result(Console(file=plain, force_jupyter=False, color_system=None, width=100), result)
    html = render_fragment(checker.course, checker.assignment, result, styled=True)
    publish_display_data({"text/html": str(html), "text/plain": plain.getvalue()})  # type: ignore[no-untyped-call]
    checker.record(result, None)


def _checker(course: "Course", topics: list[str]) -> "Checker":
    from grader.practice.checker import Checker

    if not (_warm and _warm[0].course.root == course.root and _warm[0].assignment.topics == topics):
        _cool()
        _warm.append(Checker(course, topics).__enter__())
    return _warm[0]


@atexit.register
def _cool() -> None:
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
