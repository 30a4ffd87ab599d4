"""Makes a student's file into steps that a child can run, and notes what is amiss in it."""

import ast
import marshal
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.course.topic import Topic
from grader.records import Note
from grader.runner.picking import Candidate, Work
from grader.runner.protocol import Step
from grader.runner.selection import package_of, reached_by, select
from grader.runner.source import Source
from grader.runner.statements import Statement


@dataclass
class Program:
    source: Source
    statements: list[Statement]  # Those that run.
    steps: list[Step]
    imports: list[str]  # Installed modules that they name.
    files: dict[str, bytes]  # The student's other files, as they lie around this one.
    modules: dict[str, list[Step]]  # Those of them that are imported.
    own_files: list[str]
    notes: list[Note]
    defined: dict[str, int]  # The line of each top-level name.
    failures: dict[str, tuple[str, int]]  # Why a name could not be defined, and on which line.
    struck: list[int] = field(default_factory=list)  # Steps that stopped a child, and are not tried again.

    def may_use(self, name: str, helper: str) -> bool:
        return bool(self.modules) or helper in reached_by([name], self.statements)[0]


def prepare(
    work: Work, candidate: Candidate, topic: Topic, libraries: Collection[str], data: Collection[str]
) -> Program:
    source, statements = candidate.source, candidate.statements
    homes = _homes(source.name, work.files, data)
    own_modules = {path.partition("/")[0].removesuffix(".py") for path in homes if path.endswith(".py")}
    packages = set(map(package_of, libraries))
    selected = select(statements, [task.name for task in topic.tasks], own_modules, packages)
    others = _imported(selected, [other for other in work.candidates if other is not candidate])
    provided = {*packages, *own_modules, *sys.stdlib_module_names, "grader"}
    notes = []
    for each, running in ((candidate, selected), *((other, other.statements) for other in others.values())):
        notes += each.source.notes + _left_out(each.source, each.statements, running, data)
        notes += _unprovided(each.source, each.statements, provided)
        notes += _wrong_paths(each.source, each.statements, data, homes)
    variables = {task.name for task in topic.tasks if task.kind == "variable"}
    running = [*selected, *(statement for other in others.values() for statement in other.statements)]
    imports = {module for statement in running for module in statement.imports}
    return Program(
        source,
        selected,
        _steps(selected, variables, own_modules),
        sorted(module for module in imports if package_of(module) not in own_modules),
        {path: work.files[name] for path, name in homes.items()},
        {
            path: _steps(others[name].statements, variables, own_modules)
            for path, name in homes.items()
            if name in others
        },
        [source.name, *others],
        notes,
        {name: statement.line for statement in statements for name in sorted(statement.binds)},
        {name: (each.error, each.line) for each in selected if each.error for name in each.binds},
    )


def prepare_script(
    content: bytes, topic: Topic, libraries: Collection[str], data: Collection[str]
) -> Program:
    """One of the course's own solutions, which stands alone."""
    work = Work({"solution.py": content})
    return prepare(work, work.candidates[0], topic, libraries, data)


def _steps(statements: list[Statement], variables: set[str], own_modules: set[str]) -> list[Step]:
    read_as_data = _read_as_data(statements) if any(each.is_main_guard for each in statements) else set()
    steps = []
    for statement in statements:
        # As in Jupyter, a failed assignment leaves what was there, unless it is itself the answer.
        replaces = statement.binds if statement.is_definition else statement.binds & variables
        # Trying a function out under `if __name__ == "__main__"` is meant to leave it as it is.
        restores = statement.binds - variables - read_as_data if statement.is_main_guard else ()
        code = marshal.dumps(statement.code) if statement.code else b""
        is_quick = (statement.is_definition and statement.is_stateless) or (
            statement.is_import and own_modules.isdisjoint(map(package_of, statement.imports))
        )
        steps.append(
            Step(
                statement.line,
                code,
                sorted(replaces),
                sorted(restores),
                is_quick or not code,
            )
        )
    return steps


def _read_as_data(statements: list[Statement]) -> set[str]:
    """The globals that definitions read but never call."""
    definitions = [statement for statement in statements if statement.is_definition and statement.node]
    parts = (part for statement in definitions if statement.node for part in ast.walk(statement.node))
    called = {
        part.func.id for part in parts if isinstance(part, ast.Call) and isinstance(part.func, ast.Name)
    }
    return {name for statement in definitions for name in statement.reads} - called


def _homes(main: str, files: dict[str, bytes], data: Collection[str]) -> dict[str, str]:
    """The name of the file to put at each path. The main file's folder becomes the working folder."""
    folder = main.removesuffix(PurePosixPath(main).name)
    others = [name for name in files if name != main]
    # Modules can also be imported by their full path. What lies beside the main file wins a clash.
    homes = {name: name for name in others if name.endswith(".py") or not name.startswith(folder)}
    homes |= {name.removeprefix(folder): name for name in others if name.startswith(folder)}
    return {path: name for path, name in homes.items() if path not in data}


def _imported(statements: list[Statement], others: list[Candidate]) -> dict[str, Candidate]:
    """The student's modules that these statements may import, directly or through each other."""
    found: dict[str, Candidate] = {}
    waiting = [statements] if others else []
    for importers in waiting:
        words = {
            part for each in importers if each.imports for word in each.words for part in word.split(".")
        }
        for other in others:
            path = other.path
            name = path.parent.name if path.stem == "__init__" else path.stem
            if path.suffix == ".py" and name in words and other.source.name not in found:
                found[other.source.name] = other
                waiting.append(other.statements)
    return found


def _left_out(
    source: Source, statements: list[Statement], selected: list[Statement], data: Collection[str]
) -> list[Note]:
    notes = [
        Note(
            "repair",
            f"Left out code that is not valid Python ({statement.error}).",
            source.place(statement.line),
        )
        for statement in statements
        if statement.node is None
    ]
    running = set(map(id, selected))
    skipped = [
        statement
        for statement in statements
        if id(statement) not in running
        and not (statement.is_stateless or statement.is_definition)
        and statement.words != {"check"}  # The last cell of a stub notebook.
        and not any(text in data for _, text in statement.strings)  # A stub's own reading of its data.
    ]
    if skipped:
        others = f" and {len(skipped) - 1} more like it" if len(skipped) > 1 else ""
        text = f"Did not run this top-level statement{others}: nothing that is graded depends on it."
        notes.append(Note("repair", text, source.place(skipped[0].line)))
    return notes


def _unprovided(source: Source, statements: list[Statement], provided: set[str]) -> list[Note]:
    first_lines: dict[str, int] = {}
    for statement in statements:
        for package in sorted(set(map(package_of, statement.imports)) - provided):
            first_lines.setdefault(package, statement.line)
    return [
        Note(
            "advice",
            f"The course does not provide {package}. A task that needs it may fail.",
            source.place(line),
        )
        for package, line in first_lines.items()
    ]


def _wrong_paths(
    source: Source, statements: list[Statement], data: Collection[str], neighbours: Collection[str]
) -> list[Note]:
    by_file_name = {PurePosixPath(path).name.casefold(): path for path in data}
    notes = []
    for statement in statements if data else ():
        for line, text in statement.strings:
            right = by_file_name.get(re.split(r"[/\\]", text)[-1].casefold())
            if not right or "\n" in text or text.removeprefix("./") in (*data, *neighbours):
                continue
            is_joined = text == PurePosixPath(right).name and statement.words & {"Path", "join"}
            if not is_joined:
                advice = f'This path will not be found where your work is graded. Write "{right}".'
                notes.append(Note("advice", advice, source.place(line)))
    return notes
