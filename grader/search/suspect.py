"""The part of a student's program that one task rests on. Nothing else runs in a search."""

import ast
from collections.abc import Collection
from functools import cached_property
from hashlib import blake2b

from msgspec.structs import replace

from grader.course.topic import Task
from grader.records import Place
from grader.sandbox.parent.program import Program
from grader.search.trees import called_name, is_docstring, line_of, root_of, walk
from grader.submission.jupyter import RUNTIME
from grader.submission.statements import Statement

# A statement with one of these words may matter to later ones without setting a name.
_HAS_EFFECTS = ("seed", "chdir", "set_option", "extract", "fetch", "download", "to_csv", "write", "savetxt")
_LEFT_BY_CELLS = {"<plots>", "<query>"}
_ONLY_SHOWS = {"print", "display", "head", "tail", "show", "describe", "info", "plot", "hist", "scatter"}


class Suspect:
    def __init__(
        self, program: Program, task: Task, names: Collection[str], stand_ins: Collection[str]
    ) -> None:
        """`names` are those that the checks ask for. The reference answers for `stand_ins`."""
        self.program, self.task, self._stand_ins = program, task, stand_ins
        self.span = program.spans.get(task.name)
        self.end = self.span.end if self.span else len(program.statements)
        self._running = {
            step: each
            for step, each in enumerate(program.statements[: self.end])
            if each.node and program.steps[step].code
        }
        # No name leads to the statements that draw a plot or run a query, so all of the cells are kept.
        rests_on_cells = not task.names or not _LEFT_BY_CELLS.isdisjoint(names)
        cells = range(*self.span) if self.span and rests_on_cells else ()
        self.statements = self.reached(names, () if self.span else stand_ins, cells)

    def reached(
        self, names: Collection[str], beyond: Collection[str], steps: Collection[int] = ()
    ) -> dict[int, Statement]:
        """The statements that give some names their values, by step. Names in `beyond` are not followed."""
        running = self._running
        code = {
            name for each in running.values() if each.is_import or each.is_definition for name in each.binds
        }
        has_state = self.task.kind in ("variable", "cells")
        found = {
            step
            for step, each in running.items()
            if step in steps or each.has_star_import or (has_state and _has_effects(each))
        }
        while True:
            wanted = {*names, *(name for step in found for name in running[step].reads)} - {*beyond}
            more = {
                step
                for step, each in running.items()
                if step not in found and not (each.is_main_guard and not has_state)
                if not wanted.isdisjoint(each.binds | each.alters) or _may_change(each, wanted - code)
            }
            if not more:
                return {step: running[step] for step in sorted(found)}
            found |= more

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """A finding names a node by its number here."""
        return list(walk(*(each.node for each in self.statements.values() if each.node)))

    @cached_property
    def data(self) -> set[str]:
        """The names that hold neither code nor a module."""
        plain = (each for each in self.statements.values() if not (each.is_import or each.is_definition))
        return {name for each in plain for name in each.binds}

    def number_of(self, node: ast.AST) -> int:
        """For a node that an edit made, it is that of the first on its line."""
        if node in self.nodes:
            return self.nodes.index(node)
        return min(range(len(self.nodes)), key=lambda at: abs(line_of(self.nodes[at]) - line_of(node)))

    def places(self) -> list[tuple[int, Place]]:
        """As `Unexplained.places`."""
        places, last = [], 0
        for number, node in enumerate(self.nodes):
            if (line := line_of(node)) not in (0, last) and (
                place := self.program.source.place(last := line)
            ):
                places.append((number, place))
        return places

    def digest(self, behaviour: str | None) -> str:
        """Equal for suspects that are the same code, and have given the same wrong answers."""
        program, start = self.program, self.span.start if self.span else 0
        facts: list[object] = [program.topic.id, self.task.name, sorted(self._stand_ins), behaviour]
        for step, each in self.statements.items():
            facts += [step >= start, _outline(each)]
        digest = blake2b(ascii(facts).encode(), digest_size=12)
        if program.modules or any(each.strings for each in self.statements.values()):
            for name, content in sorted(program.files.items()):  # The code may import or open them.
                digest.update(f"{name!a}:{len(content)}:".encode() + content)
        return digest.hexdigest()

    def alone(self, *others: "Suspect") -> Program:
        """A program that runs these statements and those of the others, and nothing else."""
        program = self.program.copy()
        for step, each in enumerate(program.steps):
            if not any(step in suspect.statements for suspect in (self, *others)):
                program.steps[step] = replace(each, code=b"", replaces=[], restores=[], is_quick=True)
        return program


def _has_effects(statement: Statement) -> bool:
    return not statement.is_definition and (
        RUNTIME in statement.imports or any(word.startswith(_HAS_EFFECTS) for word in statement.words)
    )


def _may_change(statement: Statement, data: set[str]) -> bool:
    """Whether it makes a call for its effect on some data, as `model.fit(X, y)` and `shuffle(cards)` do."""
    if statement.is_definition or statement.node is None or data.isdisjoint(statement.reads):
        return False
    for node in walk(statement.node):
        match node:
            case ast.Expr(ast.Call(func, args) as call) if called_name(call) not in _ONLY_SHOWS:
                changes_arguments = isinstance(func, ast.Name) or called_name(call) == "shuffle"
                changed = args if changes_arguments else [root_of(func)]
                if any(isinstance(each, ast.Name) and each.id in data for each in changed):
                    return True
    return False


def _outline(statement: Statement) -> list[object]:
    """Its nodes, with a number for each local name."""
    nodes = list(walk(statement.node)) if statement.node else []
    kept = statement.words | {node.arg for node in nodes if isinstance(node, ast.arg)}
    numbers: dict[str, int] = {}

    def plain(node: ast.AST, field: str) -> object:
        value = getattr(node, field, None)
        if field == "id" and value not in kept:
            return numbers.setdefault(str(value), len(numbers))
        if isinstance(value, float):  # No check tells 0.3333333333 from 0.333333333333.
            return f"{value:.9e}", "float"
        if isinstance(value, list):
            return [item if isinstance(item, str) else item is None for item in value if not _is_text(item)]
        return "node" if isinstance(value, ast.AST) else value

    return [
        (type(node).__name__, [plain(node, field) for field in node._fields if field not in _HINTS])
        for node in nodes
    ]


_HINTS = ("annotation", "returns")


def _is_text(item: object) -> bool:
    return isinstance(item, ast.AST) and is_docstring(item)
