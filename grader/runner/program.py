"""Makes a student's file into steps that a child can run, and notes what is amiss in it."""

import marshal
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.files import decode_text
from grader.records import Note
from grader.runner.picking import Candidate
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
    notes: list[Note]
    defined: dict[str, int]  # The line of each top-level name.
    failures: dict[str, tuple[str, int]]  # Why a name could not be defined, and on which line.
    struck: list[int] = field(default_factory=list)  # Steps that stopped a child, and are not tried again.

    def reaches(self, name: str) -> set[str]:
        """The global names that a definition leads to."""
        return reached_by([name], self.statements)[0]


def prepare(
    candidate: Candidate,
    files: dict[str, bytes],
    graded: Collection[str],
    libraries: Collection[str],
    data: Collection[str],
) -> Program:
    source, statements = candidate.source, candidate.statements
    neighbours = _neighbours(source, files, data)
    own_modules = {name.partition("/")[0].removesuffix(".py") for name in neighbours if name.endswith(".py")}
    packages = set(map(package_of, libraries))
    selected = select(statements, graded, own_modules, packages)
    notes = [
        *source.notes,
        *_left_out(source, statements, selected),
        *_unprovided(source, statements, {*packages, *own_modules, *sys.stdlib_module_names, "grader"}),
        *_wrong_paths(source, statements, data, neighbours),
    ]
    imports = {module for statement in selected for module in statement.imports}
    steps = [_step(statement, graded, own_modules) for statement in selected]
    return Program(
        source,
        selected,
        steps,
        sorted(module for module in imports if package_of(module) not in own_modules),
        neighbours,
        notes,
        {name: statement.line for statement in statements for name in sorted(statement.binds)},
        {name: (step.error, step.line) for step in steps if step.error for name in step.replaces},
    )


def _step(statement: Statement, graded: Collection[str], own_modules: set[str]) -> Step:
    if statement.is_definition or statement.node is None:
        replaces = statement.binds
    else:  # As in Jupyter, a failed assignment leaves an ordinary variable as it was.
        replaces = set() if statement.is_import else statement.binds.intersection(graded)
    code = marshal.dumps(statement.code) if statement.code else b""
    is_quick = (statement.is_definition and statement.is_stateless) or (
        statement.is_import and own_modules.isdisjoint(map(package_of, statement.imports))
    )
    return Step(statement.line, code, statement.error, sorted(replaces), is_quick or not code)


def _neighbours(source: Source, files: dict[str, bytes], data: Collection[str]) -> dict[str, bytes]:
    folder = source.name.removesuffix(PurePosixPath(source.name).name)
    # What lies in the file's own folder comes last, and so wins a clash.
    names = sorted((name for name in files if name != source.name), key=lambda name: name.startswith(folder))
    neighbours = {name.removeprefix(folder): files[name] for name in names} | source.written
    for name, content in neighbours.items():
        if name.endswith(".py") and (text := decode_text(content)):
            neighbours[name] = re.sub(
                r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)[-\w.]+", r"\1utf-8", text
            ).encode()
    return {name: content for name, content in neighbours.items() if name not in data}


def _left_out(source: Source, statements: list[Statement], selected: list[Statement]) -> list[Note]:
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
    source: Source, statements: list[Statement], data: Collection[str], neighbours: dict[str, bytes]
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
