"""A learner's answer to each task, and the model solution's, to be read side by side."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from grader.course.folder import Course
from grader.course.topic import Topic, docstring_of, find_decorator, parse_file
from grader.practice.worksheet import Answers, Worksheet


class Piece(NamedTuple):
    text: str
    is_code: bool = True


def model_answers(course: Course, topic: Topic) -> dict[str, list[Piece]]:
    """The code of each task that checks judge. What a person marks is in `self_marking`, if it is open at all."""
    answers: dict[str, list[Piece]] = {task.name: [] for task in topic.checked_tasks}
    if not topic.is_notebook:
        found = script_answers(parse_file(course.solution_path(topic.id))[0], topic)
        return {name: found[name] for name in answers}
    for cell in course.master(topic.id).cells:
        if (
            cell.question in answers
            and cell.type == "code"
            and cell.solution
            and cell.solution != cell.prompt
        ):
            answers[cell.question].append(Piece(cell.solution))
    return answers


def notebook_answers(sheet: Worksheet, typed: Answers) -> dict[str, list[Piece]]:
    return {
        task.name: [
            Piece(typed.get(cell.id, cell.starter), cell.type == "code")
            for cell in sheet.cells
            if cell.is_answer and cell.question == task.name
        ]
        for task in sheet.topic.tasks
    }


def script_answers(script: str, topic: Topic) -> dict[str, list[Piece]]:
    """Each task's statements, with the imports and helpers that they need, and without the task's wording."""
    try:
        body = ast.parse(script).body
    except (SyntaxError, ValueError):
        return {task.name: [Piece(script)] for task in topic.tasks}
    lines, tasks = script.split("\n"), {task.name for task in topic.tasks}
    answers = {}
    for name in tasks:
        needed = _needed(body, name, tasks)
        imports = [_text(each, lines) for each in needed if isinstance(each, ast.Import | ast.ImportFrom)]
        blocks = [_text(each, lines) for each in needed if not isinstance(each, ast.Import | ast.ImportFrom)]
        answers[name] = [Piece("\n\n".join(filter(None, ["\n".join(imports), *blocks])))] if blocks else []
    return answers


def _needed(body: list[ast.stmt], name: str, tasks: set[str]) -> list[ast.stmt]:
    """Other tasks are left out, since the learner may not have done them yet."""
    binds = {each: set(_bound(each)) for each in body if not _is_the_graders(each)}
    wanted: set[str] = set()
    more = {name}
    while more:
        wanted |= more
        nodes = (node for each in binds if binds[each] & more for node in ast.walk(each))
        more = {node.id for node in nodes if isinstance(node, ast.Name)} - wanted - tasks
    return [each for each in binds if binds[each] & wanted]


def _is_the_graders(statement: ast.stmt) -> bool:
    is_import = isinstance(statement, ast.ImportFrom) and statement.module == "grader"
    return is_import or find_decorator(statement, "given") is not None


def _bound(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        yield from ((alias.asname or alias.name).partition(".")[0] for alias in statement.names)
    else:
        for target in ast.walk(statement):
            if isinstance(getattr(target, "ctx", None), ast.Store):
                while isinstance(target, ast.Subscript | ast.Attribute):
                    target = target.value
                yield from [target.id] if isinstance(target, ast.Name) else []


def _text(statement: ast.stmt, lines: list[str]) -> str:
    label = find_decorator(statement, "task")
    if label and isinstance(statement, ast.AnnAssign) and statement.value:
        value = ast.get_source_segment("\n".join(lines), statement.value)
        return f"{ast.unparse(statement.target)} = {value}"
    hidden: list[ast.stmt | ast.expr] = [label] if label else []
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.body[1:] and docstring_of(node.body[0]):
            hidden += [node.body[0]] * (node.body[0].lineno > node.lineno)
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    left_out = {at for each in hidden for at in range(each.lineno, (each.end_lineno or each.lineno) + 1)}
    kept = (at for at in range(first, (statement.end_lineno or first) + 1) if at not in left_out)
    return "\n".join(lines[at - 1] for at in kept)
