"""Small changes to statements: their indentation and order, and a missing return, copy or guard."""

import ast
from collections.abc import Iterator
from typing import Any

from grader.search.expression_edits import OTHER_OPERATORS, filled, is_empty
from grader.search.scope import Scope, Site
from grader.search.trees import Edit, Function, Slot, called_name, changed, expression, name, statement, walk

_LOOPS = ast.For | ast.While
_PLAIN_RESULTS = ("0", "False", "True", "None", "[]")


def statement_edits(scope: Scope) -> Iterator[Edit]:
    for site in scope.sites:
        if isinstance(site.node, ast.stmt):
            for kind, rank, new in _in_place(site.node):
                yield spliced(kind, rank, site.node, site.slot, new)
            yield from _with_neighbours(site, scope)
            yield from _out_of_block(site)
            yield from _new_best(site)
        elif isinstance(site.node, ast.Tuple) and isinstance(site.node.ctx, ast.Store):
            yield Edit("order", 1, [site.node], [(site.slot, changed(site.node, elts=site.node.elts[::-1]))])
        elif isinstance(site.node, ast.Name) and isinstance(site.node.ctx, ast.Store):
            for other in scope.names if isinstance(site.statement, ast.Assign | ast.AugAssign) else ():
                yield Edit("name", 2, [site.node], [(site.slot, changed(site.node, id=other))])
    if isinstance(scope.owner, Function):
        yield from _endings(scope)
        yield from _beginnings(scope)


def spliced(kind: str, rank: int, blamed: ast.AST, slot: Slot, new: list[Any], count: int = 1) -> Edit:
    """Puts some statements in the place of `count` others."""
    block, at = Slot(slot.parent, slot.field), slot.at or 0
    old = block.get()
    return Edit(kind, rank, [blamed], [(block, [*old[:at], *new, *old[at + count :]] or [ast.Pass()])])


def _in_place(node: ast.stmt) -> Iterator[tuple[str, int, list[Any]]]:
    match node:
        case ast.Return(ast.Call() as error) | ast.Expr(ast.Call() as error) if called_name(error).endswith(
            "Error"
        ):
            yield "raise", 1, [ast.Raise(error, None)]
        case ast.AugAssign(target, op, value):
            yield from (
                ("operator", 1, [changed(node, op=each())]) for each in OTHER_OPERATORS.get(type(op), ())
            )
            yield "update", 1, [ast.Assign([target], value)]
            yield "copy", 1, [ast.Assign([target], ast.BinOp(changed(target, ctx=ast.Load()), op, value))]
        case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
            yield "update", 1, [ast.AugAssign(target, ast.Add(), value)]
            yield "update", 2, [ast.AugAssign(target, ast.Mult(), value)]
            if isinstance(value, ast.Constant):
                yield "return", 2, [ast.Return(value)]
            if isinstance(value, ast.Call):
                yield "no_result", 2, [ast.Expr(value)]
        case ast.Expr(ast.Call(ast.Name("print"), [value])):
            yield "return", 1, [ast.Return(value)]
        case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
            yield "unused", 1, [ast.Assign([changed(target, ctx=ast.Store())], value)]
        case ast.Expr(value):
            yield "return", 1, [ast.Return(value)]
            for each in [part for part in walk(value) if isinstance(part, ast.Name)][:2]:
                yield "unused", 1, [ast.Assign([changed(each, ctx=ast.Store())], value)]
        case ast.Pass():
            yield from (("return", 2, [ast.Return(expression(each))]) for each in _PLAIN_RESULTS)
        case ast.Break():
            yield "exit", 1, [ast.Continue()]
        case ast.Continue():
            yield "exit", 1, [ast.Break()]
        case ast.If(test, body, orelse):
            if len(orelse) == 1 and isinstance(orelse[0], ast.If):
                yield "branch", 2, [changed(node, orelse=[]), *orelse]
            if not orelse:
                yield "branch", 2, [ast.While(test, body, [])]
            yield "condition", 3, body
            yield "needless", 3, orelse
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Break | ast.Continue | ast.Return):
        yield "exit" if isinstance(node, ast.Break | ast.Continue | ast.Return) else "needless", 2, []


def _with_neighbours(site: Site, scope: Scope) -> Iterator[Edit]:
    node, (parent, field, at) = site.node, site.slot
    assert at is not None
    block = getattr(parent, field)
    if isinstance(parent, ast.If) and at == len(block) - 1 and isinstance(node, ast.Assign | ast.Expr):
        yield spliced("exit", 3, node, site.slot, [node, ast.Break()])
    if at + 1 == len(block) or (parent is scope.owner and block[at + 1] not in scope.editable):
        return
    after = block[at + 1]
    match node:  # A recurrence needs its first value.
        case ast.Assign([ast.Name(target)], ast.Call() as room) if called_name(room).startswith(
            ("zeros", "empty")
        ):
            for each in scope.parameters:
                start = statement("it[0] = given[0]", it=name(target), given=name(each))
                yield spliced("last_statement", 3, node, site.slot, [node, start])
    if not isinstance(after, ast.Return):
        swapped = spliced("sequence", 2, after, site.slot, [after, node], 2)
        swapped.blames.insert(0, node)
        yield swapped
    if isinstance(node, _LOOPS | ast.If):
        yield spliced("indentation", 2, after, site.slot, [changed(node, body=[*node.body, after])], 2)
    if isinstance(after, _LOOPS) and isinstance(node, ast.Assign):
        yield spliced("indentation", 2, node, site.slot, [changed(after, body=[node, *after.body])], 2)
    if isinstance(node, ast.If) and isinstance(after, ast.If) and not node.orelse:
        yield spliced("branch", 2, after, site.slot, [changed(node, orelse=[after])], 2)


def _out_of_block(site: Site) -> Iterator[Edit]:
    node = site.node
    if not isinstance(node, _LOOPS | ast.If):
        return
    first, last = node.body[0], node.body[-1]
    if len(node.body) > 1 and not node.orelse:
        yield spliced("indentation", 1, last, site.slot, [changed(node, body=node.body[:-1]), last])
    if len(node.orelse) > 1:
        moved = node.orelse[-1]
        yield spliced("indentation", 1, moved, site.slot, [changed(node, orelse=node.orelse[:-1]), moved])
    if isinstance(node, ast.If):
        return
    if len(node.body) > 1:
        yield spliced("indentation", 1, first, site.slot, [first, changed(node, body=node.body[1:])])
    # A verdict that is given in the first round, where it should wait for the last.
    for inner in walk(*node.body):
        for slot in (Slot(inner, "body"), Slot(inner, "orelse")) if isinstance(inner, ast.If) else ():
            if isinstance(ending := [None, *slot.get()][-1], ast.Return):
                edit = spliced("early_return", 1, ending, site.slot, [node, ending])
                edit.changes.append((slot, slot.get()[:-1] or [ast.Pass()]))
                yield edit
    if isinstance(last, ast.Return) and last.value:
        for found in (True, False):
            test = last.value if found else ast.UnaryOp(ast.Not(), last.value)
            loop = changed(node, body=[*node.body[:-1], ast.If(test, [ast.Return(ast.Constant(found))], [])])
            yield spliced("early_return", 2, last, site.slot, [loop, ast.Return(ast.Constant(not found))])


def _new_best(site: Site) -> Iterator[Edit]:
    """A value is compared with the best so far, which is then not brought up to date."""
    match site.node:
        case ast.If(ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]), body) as node:
            for best, value in ((left, right), (right, left)):
                if isinstance(best, ast.Name):
                    update = ast.Assign([changed(best, ctx=ast.Store())], value)
                    leaves = isinstance(body[-1], ast.Break | ast.Continue | ast.Return)
                    new = [node, update] if leaves else [changed(node, body=[update, *body])]
                    yield spliced("best", 1, node, site.slot, new)


def _results(scope: Scope) -> list[ast.expr]:
    return [*map(expression, _PLAIN_RESULTS), *(filled("len(it)", name(each)) for each in scope.parameters)]


def _endings(scope: Scope) -> Iterator[Edit]:
    """For code that can run off its end."""
    body = scope.owner.body
    if not isinstance(scope.editable[-1], ast.Return):
        last = [node for node in walk(scope.editable[-1]) if isinstance(node, ast.stmt)][-1]
        kind = "path" if any(isinstance(node, ast.Return) for node in walk(*body)) else "return"
        for value in (*map(name, scope.names), *_results(scope)):
            yield Edit(kind, 2, [last], [(Slot(scope.owner, "body"), [*body, ast.Return(value)])])


def _beginnings(scope: Scope) -> Iterator[Edit]:
    start = Slot(scope.owner, "body", 0)
    for each in scope.parameters:
        for text in ("it.copy()", "np.array(it, dtype=float)", "list(it)"):
            new = ast.Assign([ast.Name(each, ast.Store())], filled(text, name(each)))
            yield spliced("own_copy" if "copy" in text else "conversion", 3, scope.owner, start, [new], 0)
        # Where the student has tried to handle this case, that attempt is at fault.
        attempts = (node for node in walk(*scope.editable) if _tests_for_nothing(node, each))
        blamed = next(attempts, scope.owner)
        for result in _PLAIN_RESULTS:
            guard = statement(f"if len(it) == 0: return {result}", it=name(each))
            yield spliced("empty", 3, blamed, start, [guard], 0)


def _tests_for_nothing(node: ast.AST, variable: str) -> bool:
    match node:
        case ast.Compare(ast.Name(tested), [_], [other]):
            return tested == variable and is_empty(other)
        case ast.Compare(ast.Call(ast.Name("len"), [ast.Name(tested)]), [_], [ast.Constant(0)]):
            return tested == variable
        case ast.UnaryOp(ast.Not(), ast.Name(tested)):
            return tested == variable
    return False
