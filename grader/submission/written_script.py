"""Finds the code that a person marks in a student's script: a task's definition, and the helpers that it calls."""

import re
from functools import lru_cache

from grader.course.folder import Course
from grader.records import Written
from grader.submission.cells import Cell
from grader.submission.picking import Candidate, Work
from grader.submission.selection import reached_by
from grader.submission.written import Papers
from grader.submission.written_cells import Found, Template
from grader.submission.written_key import BLANK, cells_key


def find_in_script(papers: Papers, template: Template, task: str, graded: str) -> Found | None:
    """As `Papers.find`, for a script topic, be it done in a script or in a notebook."""
    tasks = set(dict(template.titles))
    given = {"".join(line.split()) for line in template.script.split("\n")} | {""}

    def own(code: str) -> list[str]:
        return [line for line in code.split("\n") if "".join(line.split()) not in given]

    files = sorted(papers.work.candidates, key=lambda each: each.source.name != graded)
    versions = [(each, _code(each, task, tasks)) for each in files if task in each.mentioned]
    versions = [(each, code) for each, code in versions if code]
    filled = [(each, code) for each, code in versions if own(code)]
    if not versions:
        elsewhere = [*filter(None, [graded]), *papers.documents(template)]
        doubt = f"No file defines {task}."
        return papers.doubted(Found(written=Written(key="", file=elsewhere[0])), doubt) if elsewhere else None
    file, code = (filled or versions)[0]
    cells = [Cell("code", code)] if filled else []
    found = Found(
        written=Written(key=cells_key(cells) if cells else BLANK, blank=not cells, file=file.source.name),
        cells=cells,
    )
    if len({cells_key([Cell("code", code)]) for _, code in filled}) > 1:
        return papers.doubted(found, f"Another file that was handed in defines {task} differently.")
    if not filled:
        others = {line for name in tasks for line in _code(file, name, tasks).split("\n")}
        text = "\n".join([*file.source.typed, *(prose for _, prose in file.source.prose)])
        strays = [line for line in own(text) if line not in others and not re.match(r"(import|from) ", line)]
        if strays or papers.documents(template):
            return papers.doubted(
                found, f"{task} is untouched, but other text of the student's may answer it."
            )
    return found


def definition(course: Course, topic_id: str, task: str) -> str:
    """The reference's code for a task."""
    topic = course.topic(topic_id)
    return _code(_reference(course, topic_id), task, {each.name for each in topic.tasks})


@lru_cache(maxsize=16)
def _reference(course: Course, topic_id: str) -> Candidate:
    return Work({"solution.py": course.solution_path(topic_id).read_bytes()}).candidates[0]


def _code(file: Candidate, task: str, tasks: set[str]) -> str:
    """With the comments above and below each statement, and the string that follows a variable."""
    lines, statements = file.source.typed, [each for each in file.statements if not each.is_import]
    others = [each for each in statements if not (each.binds & (tasks - {task}) and task not in each.binds)]
    wanted = {id(each) for each in reached_by({task}, others)[1]}
    wanted |= {id(each) for each in others if task in each.binds}
    starts: list[tuple[int, bool]] = []
    for statement in file.statements:
        start = statement.line - 1
        while start and lines[start - 1].startswith(("#", "@")):
            start -= 1
        if not (starts and re.match(r"[rR]?[\"']", lines[statement.line - 1])):
            starts.append((start, id(statement) in wanted))
    ends = [*(start for start, _ in starts[1:]), len(lines)]
    blocks = [
        "\n".join(lines[start:end]).strip("\n")
        for (start, is_wanted), end in zip(starts, ends, strict=False)
        if is_wanted
    ]
    return "\n\n\n".join(blocks)
