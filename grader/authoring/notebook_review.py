"""The faults that a notebook topic's text shows, before any of it runs."""

import ast
import re
from collections.abc import Iterator

from grader.authoring.findings import Finding
from grader.course.cell_code import names_in
from grader.course.folder import Course
from grader.course.master import Cell, Master
from grader.course.notebook_files import images
from grader.course.notebook_handout import beside_notebooks, public_checks
from grader.course.stubs import stub_file
from grader.course.topic import Topic
from grader.errors import CourseError
from grader.files import decode_text

_TELLING_LENGTH = 12  # A shorter line may be anywhere by chance.
_MOST_TEXT_BYTES = 4 << 20  # A larger file is data.
_TELLS_NOTHING = re.compile(r"(#|(import|from|def|class) ).*|\w+")
_TODAY = re.compile(
    r"""\.(today|now|utcnow|localtime)\(|(Timestamp|to_datetime|datetime64)\(['"](today|now)['"]"""
)


def review(course: Course, topic_id: str) -> Iterator[Finding]:
    topic, master = course.topic(topic_id), course.master(topic_id)
    handout = {f"cell {cell.number}": cell.prompt or "" for cell in master.cells}
    handout["a hint"] = "\n".join(hint for task in topic.tasks for hint in task.hints)
    for name, path in beside_notebooks(course, [topic_id], {}).items():
        if path.stat().st_size <= _MOST_TEXT_BYTES:
            text = decode_text(path.read_bytes()) or ""
            handout[name] = text.replace('\\"', '"') if name.endswith(".ipynb") else text
    try:
        handout["a public check"] = public_checks(course, topic)
    except CourseError as error:
        yield Finding("problem", str(error))

    name, stub = stub_file(course, topic_id)
    path = course.root / "exercises" / name
    if not path.is_file() or decode_text(path.read_bytes()) != stub:
        yield Finding("problem", f"exercises/{name} is out of date. Run: grader verify --write-stubs")
    for number, image in images(master):
        if image not in topic.files:
            yield Finding(
                "advice", f"Cell {number} shows {image}, which is missing. Put it beside the notebook."
            )
    if not topic.tasks:
        yield Finding("advice", "The notebook has no question. Begin one with a raw cell: # BEGIN QUESTION")
    if not topic.has_solution:
        yield Finding(
            "advice",
            "The notebook has no solution, so nothing proves that its checks can be passed. "
            "Write the answers into it, mark them # SOLUTION, and remove `solution: false`.",
        )
        return
    for task in topic.tasks:
        if task.kind == "written" and not task.has_prompt:
            yield Finding(
                "advice",
                f"{task.name} marks no solution, so students get all its cells, and none to answer in. "
                "Put raw cells # BEGIN SOLUTION and # END SOLUTION around the answer.",
            )
    yield from _leaks(master, topic, {place: _squeezed(text) for place, text in handout.items()})
    yield from _clock_reads(master, topic)


def _leaks(master: Master, topic: Topic, handout: dict[str, str]) -> Iterator[Finding]:
    """Given code may share lines with a solution, so only a whole answer is a problem."""
    for question, task in zip(master.questions, topic.tasks, strict=True):
        # An answer's cell may be replaced whole by a prompt that repeats some of its lines.
        prompts = _squeezed("\n".join(cell.prompt or "" for cell in question.cells if cell.is_answer))
        lines = [
            line
            for cell in question.cells
            for line in _solution_lines(cell)
            if _squeezed(line) not in prompts
        ]
        found = {line: place for line in lines for place, text in handout.items() if _squeezed(line) in text}
        is_whole = found.keys() >= set(lines)
        result = re.compile("|".join(["return ", *(f"{name} *=" for name in task.names)]))
        if telling := [
            line
            for line in found
            if (is_whole or result.match(line)) and len(_squeezed(line)) >= _TELLING_LENGTH
        ]:
            line = max(telling, key=len)
            yield Finding(
                "problem" if is_whole else "advice",
                f"{'The' if is_whole else 'Part of the'} solution of {task.name} is in the handout: {found[line]} "
                f"has `{line[:80]}`. Take it out there, or mark it as a solution too.",
            )


def _solution_lines(cell: Cell) -> Iterator[str]:
    for number, line in enumerate((cell.solution or "").split("\n"), 1):
        if cell.type == "code":
            is_secret = number in cell.secret and not _TELLS_NOTHING.fullmatch(line.strip())
        else:
            is_secret = cell.is_answer and not re.fullmatch(r"\s*<[^>]*>\s*", line)
        if is_secret and line.strip():
            yield line.strip()


def _squeezed(text: str) -> str:
    return "".join(text.replace("'", '"').split())


def _clock_reads(master: Master, topic: Topic) -> Iterator[Finding]:
    """Two runs on one day would agree, so the date is followed through the text."""
    dated: dict[str, int] = {}  # Each name that rests on the date, and the cell that reads it.
    for cell, following in zip(master.cells, [*master.cells[1:], None], strict=False):
        for statement in cell.tree.body if cell.tree else ():
            found = names_in(statement)
            sources = [dated[name] for name in found.reads if name in dated]
            sources += [cell.number] if _TODAY.search(ast.unparse(statement)) else []
            dated = {name: number for name, number in dated.items() if name not in found.binds}
            dated |= dict.fromkeys(found.binds | found.changes, min(sources)) if sources else {}
        task = topic.task(cell.question)
        if task and task.kind == "cells" and not (following and following.question == task.name):
            for name in [name for name in task.names if name in dated][:1]:
                yield Finding(
                    "problem",
                    f"{task.name} depends on the clock: {name} rests on the time that cell {dated[name]} reads. "
                    "Its grade could change from day to day. Give students a fixed date.",
                )
