"""The part of a suspect that edits may change, and that runs again after each."""

import __future__

import ast
import marshal
from collections.abc import Collection, Iterator
from warnings import catch_warnings

from grader.sandbox.parent.program import Program
from grader.sandbox.protocol.messages import PROBE, Step
from grader.search.scope import Scope
from grader.search.suspect import Suspect
from grader.search.trees import Function, children, is_docstring, parameters, read_names, set_names
from grader.submission.statements import Statement

_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | __future__.annotations.compiler_flag


class Draft:
    """`names` are those whose code may be at fault. `beyond` are other tasks', which are left as they are."""

    def __init__(
        self, suspect: Suspect, model: Suspect, names: Collection[str], beyond: Collection[str]
    ) -> None:
        self.suspect, self._model, self._names = suspect, model, names
        own = _own_statements(suspect, names, beyond)
        self._counterparts = list(_own_statements(model, names, beyond).values())
        given = {each.shape for each in self._counterparts}
        last = {name: step for step, each in suspect.statements.items() for name in each.binds}
        editable = {
            step: each
            for step, each in own.items()
            if not (each.is_import or each.shape in given)
            if not each.is_definition or all(last[name] == step for name in each.binds)
        }
        # What runs before this step is loaded once.
        self.start = min(
            (step for step, each in editable.items() if not each.is_definition), default=suspect.end
        )
        if suspect.span and self.start < suspect.end:
            self.start = suspect.span.start  # So that the question's seed is set again.
        again = [each for step, each in suspect.statements.items() if step >= self.start or step in editable]
        self.tree = ast.Module([each.node for each in again if each.node], [])
        self._kept = {each.node for each in again} - {each.node for each in editable.values()}
        self.reads = sorted({name for each in again for name in each.reads | each.alters})

    def step(self, program: Program) -> Step | None:
        """The code as it stands, with whatever edits are applied. None if they have made it invalid."""
        try:
            with catch_warnings(action="ignore"):
                code = compile(self.tree, program.source.name, "exec", _FLAGS, dont_inherit=True, optimize=0)
        except (SyntaxError, ValueError, TypeError):
            return None
        steps = program.steps[self.start : self.suspect.end]
        is_cell = bool(steps and self.suspect.span)
        return Step(
            1,
            marshal.dumps(code, 2),  # Later versions mark objects by how many refer to them, which varies.
            [],
            [],
            is_quick=True,
            starts_cell=is_cell,
            ends_cell=is_cell,
            follows_place=is_cell,
            seed=next((step.seed for step in steps if step.seed is not None), None),
            lent={PROBE: None, **(steps[0].lent if steps else {})},
        )

    def scopes(self) -> list[Scope]:
        """Of the code as it stands."""
        statements = self.suspect.statements.values()
        code = {name for each in statements if each.is_definition for name in each.binds}
        modules = {name for each in statements if each.is_import for name in each.binds}
        data = sorted({name for each in statements for name in each.binds} - code - modules)
        editable = [node for node in self.tree.body if node not in self._kept]
        theirs = [each.node for each in self._counterparts if each.node and not each.is_import]
        their_functions = dict(_functions(theirs))
        their_plain = [node for node in theirs if not isinstance(node, Function | ast.ClassDef)]
        own_functions = dict(_functions(editable))
        # The reference's private helpers do work that the student may do anywhere.
        lacking = [node for path, node in their_functions.items() if path not in own_functions]
        main = [node for path, node in their_functions.items() if path in self._names]
        scopes = []
        for path, function in own_functions.items():
            twin = their_functions.get(path)
            if not (body := _body(function)) or (twin and _outline(twin) == _outline(function)):
                continue
            model = [*_body(twin), *lacking] if twin else [*main, *lacking, *their_plain]
            is_alike = twin and len(parameters(twin)) == len(parameters(function))
            used = [name for name in data if name in read_names(*editable)]
            scopes.append(Scope(function, body, used, code, model, twin if is_alike else None, their_plain))
        plain = [node for node in editable if not isinstance(node, Function | ast.ClassDef)]
        if plain:
            outer = [name for name in data if name not in set_names(*plain)]
            lacked = [name for name in read_names(*their_plain) if name in self.suspect.program.defined]
            outer += [name for name in lacked if name in self._model.data and name not in data]
            scopes.append(Scope(self.tree, plain, outer, code, [*their_plain, *lacking], None, []))
        return scopes


def _own_statements(
    suspect: Suspect, names: Collection[str], beyond: Collection[str]
) -> dict[int, Statement]:
    """In a notebook, they are those of the question's cells, and the functions that no other question defines."""
    if suspect.span is None:
        return suspect.reached(names, beyond)
    is_helper = not suspect.task.answer_names.issuperset(names)
    return {
        step: each
        for step, each in (suspect.reached(names, beyond) if is_helper else suspect.statements).items()
        if (step >= suspect.span.start and not is_helper)
        or (each.is_definition and each.binds.isdisjoint(beyond))
    }


def _functions(nodes: list[ast.stmt]) -> Iterator[tuple[str, Function]]:
    for node in nodes:
        if isinstance(node, Function):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{path}", method) for path, method in _functions(node.body))


def _body(function: Function) -> list[ast.stmt]:
    return [node for node in function.body if not is_docstring(node)]


def _outline(function: Function) -> list[str]:
    defaults = (node for slot, node in children(function.args) if slot.field.endswith("defaults"))
    return [*parameters(function), *map(ast.dump, (*defaults, *_body(function)))]
