"""All the edits to try on some code, the likeliest first."""

import ast
from collections.abc import Iterable, Iterator

from grader.search.borrowing import Borrower
from grader.search.expression_edits import changes_to
from grader.search.scope import Scope, Site
from grader.search.statement_edits import statement_edits
from grader.search.trees import Edit, Function, read_names

_HARMLESS = ("copy", "start", "raise")  # These cannot make up for a slip elsewhere, so they go first.
_REARRANGEMENTS = ("name", "order", "brackets", "sequence", "indentation", "unused")


def candidates(scopes: list[Scope], lines_run: set[int]) -> Iterator[list[Edit]]:
    """In two batches. The second takes longer to make, and is seldom needed."""
    general = [
        edit
        for scope in scopes
        for edit in _weighed(
            scope,
            lines_run,
            (*_expression_edits(scope), *statement_edits(scope), *Borrower(scope).keywords()),
        )
    ]
    yield sorted((edit for edit in general if tier(edit) < 3), key=_promise)
    borrowed = (edit for scope in scopes for edit in _weighed(scope, lines_run, Borrower(scope).edits()))
    yield sorted((*(edit for edit in general if tier(edit) >= 3), *borrowed), key=_promise)


def _weighed(scope: Scope, lines_run: set[int], edits: Iterable[Edit]) -> Iterator[Edit]:
    """An edit to a statement that a failing case never runs cannot mend that case."""
    unrun = {site.node for site in scope.sites if not _has_run(site.statement, lines_run)}
    unread = set(scope.names) - set(read_names(*scope.editable))
    theirs = {ast.dump(node) for node in scope.model_nodes if isinstance(node, ast.BinOp | ast.Compare)}
    wholes = {
        site.node: site.slot.parent if isinstance(site.node, ast.Constant) else site.node
        for site in scope.values
    }
    agreed = {
        node
        for node, whole in wholes.items()
        if isinstance(whole, ast.BinOp | ast.Compare) and ast.dump(whole) in theirs
    }
    for edit in edits:
        if edit.kind in ("indentation", "path", "empty") or not unrun.issuperset(edit.blames):
            edit.gain = sum(scope.gain(slot.get(), new) for slot, new in edit.changes) if scope.model else 0
            edit.gain += edit.kind == "name" and getattr(edit.changes[0][1], "id", "") in unread
            if edit.kind in _HARMLESS and edit.rank == 1:
                edit.gain = max(edit.gain, 1)
            # To change what the reference has too is more likely to make up for a slip than to mend one.
            if edit.kind in ("number", "operator", "comparison") and agreed.issuperset(edit.blames):
                edit.rank = 3
            # A variable has one value and no fresh inputs, so an edit could hit on it by chance.
            if isinstance(scope.owner, Function) or edit.gain > 0 or edit.kind in _REARRANGEMENTS:
                yield edit


def _promise(edit: Edit) -> tuple[int, ...]:
    return tier(edit), -edit.gain, edit.rank, edit.kind == "name"  # There are many of those.


def tier(edit: Edit) -> int:
    """Edits of one tier are equally good signs of the slip. One that leads towards the reference is a better one."""
    if edit.rank == 1:
        return 0 if edit.gain > 0 else 1 if edit.gain == 0 else 2
    return edit.rank + (edit.gain <= 0) + (edit.rank > 2)


def _has_run(statement: ast.stmt, lines: set[int]) -> bool:
    return not lines.isdisjoint(range(statement.lineno, (statement.end_lineno or statement.lineno) + 1))


def _expression_edits(scope: Scope) -> Iterator[Edit]:
    """Each at one place; and at all places, where the same expression is written several times.

    A variable is not replaced everywhere: that would pass over the lines that set it, where the slip may be.
    """
    alike: dict[str, list[Site]] = {}
    for site in scope.values:
        alike.setdefault(ast.dump(site.node), []).append(site)
    for sites in alike.values():
        is_repeated = 1 < len(sites) <= 3 and getattr(sites[0].node, "id", "") not in scope.computed
        for site in sites:
            for kind, rank, new in changes_to(site, scope):
                yield Edit(kind, rank, [site.node], [(site.slot, new)])
                if site is sites[0] and is_repeated and rank < 3:
                    yield Edit(
                        kind, rank + 1, [each.node for each in sites], [(each.slot, new) for each in sites]
                    )
