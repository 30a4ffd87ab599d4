"""Edits that take a piece of the reference, and put it into the student's names."""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product
from typing import Any

from grader.search.expression_edits import with_keyword
from grader.search.scope import Scope, Site, is_value
from grader.search.statement_edits import spliced
from grader.search.trees import (
    Edit,
    Slot,
    called_name,
    changed,
    children,
    name,
    parameters,
    read_names,
    renamed,
    set_names,
    walk,
)

MAX_READINGS = 6  # Of one piece of the reference.
MAX_REPLACEMENTS = 250
SMALL = 4  # In words.
_HOLE = "<hole>"


class Borrower:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._meanings: dict[str, list[ast.expr]] = {}

    def edits(self) -> Iterator[Edit]:
        yield from self._steps()
        yield from self._replacements()
        yield from self._statements()

    def keywords(self) -> Iterator[Edit]:
        calls = [node for node in self._scope.model_nodes if isinstance(node, ast.Call)]
        for site, call in product(self._scope.values, calls):
            if isinstance(site.node, ast.Call) and called_name(site.node) == called_name(call):
                for keyword in call.keywords:
                    for value in self._readings(keyword.value) if keyword.arg else ():
                        new = with_keyword(site.node, keyword.arg or "", value)
                        kind = "axis" if keyword.arg == "axis" else "argument"
                        yield Edit(kind, 1, [site.node], [(site.slot, new)])

    def _steps(self) -> Iterator[Edit]:
        """Does to one of the student's values what the reference does to one of its own."""
        scope = self._scope
        steps = {
            ast.dump(step): step
            for node in self._pieces
            for opened in _with_a_hole(node, self._variables)
            for step in self._readings(opened)
        }
        for step in steps.values():
            # A step of which the student's code has every word already is seldom the missing one.
            if len(scope.words(step)) > 2 * SMALL or scope.gain([], step) < 0:
                continue
            for site in self._open_sites:
                if not isinstance(site.node, ast.Constant | ast.Slice):
                    yield Edit("step", 2, [site.node], [(site.slot, _plugged(step, site.node))])

    def _replacements(self) -> Iterator[Edit]:
        scope = self._scope
        pieces = {ast.dump(each): each for node in self._pieces for each in self._readings(node)}
        offers = [(new, self._makings(new), self._sources(new)) for new in pieces.values()]
        found: list[tuple[int, Site, ast.expr]] = []
        uses = Counter(site.node.id for site in scope.values if isinstance(site.node, ast.Name))
        for site in self._open_sites:
            makings, sources = self._makings(site.node), self._sources(site.node)
            is_used_elsewhere = isinstance(site.node, ast.Name) and uses[site.node.id] > 1
            for new, its_makings, its_sources in offers:
                # An edit that drops what the student has worked out could hide a slip in that work.
                if sources <= its_sources or is_used_elsewhere:
                    shared = len(makings & its_makings)
                    distance = len(makings) + len(its_makings) - 2 * shared
                    if distance <= SMALL or (shared and not isinstance(site.node, ast.Name | ast.Constant)):
                        found.append((distance - shared // 2, site, new))
        found.sort(key=lambda each: each[0])
        for distance, site, new in found[:MAX_REPLACEMENTS]:
            yield Edit("formula", 3 if distance <= SMALL else 4, [site.node], [(site.slot, new)])

    def _statements(self) -> Iterator[Edit]:
        """A special case, or a step that changes a variable, which the student has left out."""
        scope = self._scope
        places = [site for site in scope.sites if isinstance(site.node, ast.stmt)]
        for node in scope.model_nodes:
            match node:
                case ast.If(body=[ast.Raise() | ast.Return() | ast.Continue() | ast.Break() | ast.Assign()]):
                    if _returns_the_answer(node, scope):
                        continue
                    kind, node = "case", changed(node, orelse=[])
                case ast.AugAssign() | ast.Expr() | ast.Assign([ast.Subscript() | ast.Attribute()]):
                    kind = "statement"
                case ast.Assign([ast.Name(target)], value) if target in read_names(value):
                    kind = "statement"
                case _:
                    continue
            for new in self._readings(node):
                ready = [site for site in places if self._is_ready(new, site)]
                for site in _places_of_a_guard(new, ready) if _is_a_plain_guard(new) else ready:
                    yield spliced(kind, 3, site.node, site.slot, [new], 0)
                last = scope.editable[-1]
                if not isinstance(last, ast.Return):
                    end = Slot(scope.owner, "body", scope.owner.body.index(last) + 1)
                    yield spliced("last_statement", 3, last, end, [new], 0)

    def _is_ready(self, new: ast.stmt, site: Site) -> bool:
        """Whether the variables that a statement needs are set above a place."""
        earlier = set()
        for each in self._scope.sites:
            if each is site:
                break
            if isinstance(each.node, ast.Name):
                earlier.add(each.node.id)
        needed = {node.id for node in walk(new) if isinstance(node, ast.Name)}
        return needed.intersection(self._scope.computed) <= {*earlier, *self._scope.parameters}

    @cached_property
    def _open_sites(self) -> list[Site]:
        """Not in a variable that the reference works out too. A formula there would make up for a later slip."""
        assignments = (node for node in self._scope.model_nodes if isinstance(node, ast.Assign))
        values = (node.value for node in assignments if isinstance(node.value, ast.Call | ast.BinOp))
        theirs = {ast.dump(each) for value in values for each in self._readings(value)[:1]}
        return [
            site
            for site in self._scope.values
            if not (isinstance(site.statement, ast.Assign) and ast.dump(site.statement.value) in theirs)
        ]

    @cached_property
    def _variables(self) -> list[str]:
        scope = self._scope
        constants = [each for each in scope.model_context if isinstance(each, ast.Assign)]
        inner = [node.arg for node in scope.model_nodes if isinstance(node, ast.arg)]
        given = parameters(scope.model_function)
        return [*given, *set_names(*scope.model, *constants), *inner, *scope.outer_data, *scope.parameters]

    @cached_property
    def _pieces(self) -> list[ast.expr]:
        return [
            child
            for node in self._scope.model_nodes
            for slot, child in children(node)
            if isinstance(child, ast.expr) and not isinstance(node, ast.Raise)
            if is_value(slot, child, self._variables)
        ]

    def _readings(self, node: Any) -> list[Any]:
        """The node in the student's names: the likeliest ways."""
        bound = set(set_names(node)) if isinstance(node, ast.expr) else set()
        names = dict.fromkeys(each.id for each in walk(node) if isinstance(each, ast.Name))
        free = [each for each in names if each in self._variables and each not in bound]
        choices = product(*(enumerate(self._meanings_of(each)) for each in free))
        likeliest = sorted(islice(choices, 200), key=lambda choice: sum(rank for rank, _ in choice))
        return [
            renamed(node, {word: meaning for word, (_, meaning) in zip(free, choice, strict=True)})
            for choice in likeliest[:MAX_READINGS]
        ]

    def _meanings_of(self, variable: str) -> list[ast.expr]:
        """What could stand for one of the reference's variables: one of the student's, or its own definition."""
        if variable in self._meanings:
            return self._meanings[variable]
        scope = self._scope
        meanings = self._meanings.setdefault(variable, [])
        position = dict(zip(parameters(scope.model_function), scope.parameters, strict=False))
        if variable in position or variable in scope.outer_data:
            meanings.append(name(position.get(variable, variable)))
        definitions = _definitions([*scope.model_context, *scope.model], variable)
        if definitions or not meanings:
            role = self._role(definitions)

            def unlikeness(own: str) -> float:
                its = self._role(_definitions(scope.editable, own))
                return -len(role & its) / len(role | its or {""})

            own = scope.computed if scope.model_function or definitions else scope.names
            meanings += map(name, sorted(own, key=unlikeness)[:2])
        match definitions:
            case [ast.Assign([ast.Name()], value)] if variable not in read_names(value):
                meanings[1:1] = self._written_out(value)
        return meanings

    def _written_out(self, value: ast.expr) -> list[ast.expr]:
        return [each for each in self._readings(value)[:2] if len(self._scope.words(each)) <= 6 * SMALL]

    def _role(self, definitions: list[ast.AST]) -> set[str]:
        heads = [getattr(each, "iter", each) for each in definitions]
        return {*self._scope.words(heads), *(type(each).__name__ for each in definitions)}

    def _makings(self, node: ast.expr) -> set[tuple[str, int]]:
        counts = Counter([*self._scope.words(node), *read_names(node)])
        return {(word, number) for word, count in counts.items() for number in range(count)}

    def _sources(self, node: ast.expr) -> set[str]:
        """The student's own variables, functions and attributes that an expression draws on."""
        scope = self._scope
        names = set(read_names(node)) - set(set_names(node))
        attributes = {
            f".{each.attr}"
            for each in walk(node)
            if isinstance(each, ast.Attribute) and getattr(each.value, "id", "") == "self"
        }
        return names & {*scope.computed, *scope.own_code} | attributes


def _returns_the_answer(branch: ast.If, scope: Scope) -> bool:
    """A branch that does the task's main work would pass over the student's code, and show nothing about it."""
    is_a_guard = branch in scope.model and len(scope.words(branch.body[0])) <= SMALL
    return isinstance(branch.body[0], ast.Return) and not is_a_guard


def _is_a_plain_guard(node: ast.stmt) -> bool:
    match node:
        case ast.If(body=[ast.Raise() | ast.Return(ast.Constant())]):
            return True
    return False


def _places_of_a_guard(guard: ast.If, places: list[Site]) -> list[Site]:
    """It would serve almost anywhere. So it goes where the student has tried to make one, or else first."""
    ending = type(guard.body[0])
    attempts = [site for site in places if _is_a_plain_guard(site.node) and type(site.node.body[0]) is ending]
    return [*attempts, *places[:1]] if attempts[1:] else attempts or places[:1]


def _definitions(body: list[ast.stmt], variable: str) -> list[ast.AST]:
    return [
        node
        for node in walk(*body)
        if isinstance(node, ast.Assign | ast.AugAssign | ast.For | ast.comprehension)
        if variable in set_names(*(node.targets if isinstance(node, ast.Assign) else [node.target]))
    ]


def _with_a_hole(node: ast.expr, variables: list[str]) -> Iterator[ast.expr]:
    hole = name(_HOLE)
    match node:
        case ast.BinOp() | ast.Compare(ops=[_]):
            yield changed(node, left=hole)
            if isinstance(node, ast.BinOp):
                yield changed(node, right=hole)
        case ast.BoolOp(op, values):
            yield from (ast.BoolOp(op, [each, hole]) for each in values)
        case ast.UnaryOp():
            yield changed(node, operand=hole)
        case ast.IfExp():
            yield from (changed(node, body=hole), changed(node, orelse=hole))
        case ast.Subscript() | ast.Attribute():
            yield changed(node, value=hole)
        case ast.Call(func, args):
            for at in range(min(len(args), 3)):
                yield changed(node, args=[*args[:at], hole, *args[at + 1 :]])
            if isinstance(func, ast.Attribute) and is_value(Slot(func, "value"), func.value, variables):
                yield changed(node, func=changed(func, value=hole))


def _plugged(step: ast.expr, node: ast.expr) -> ast.expr:
    new: ast.expr = renamed(step, {_HOLE: node})
    return new
