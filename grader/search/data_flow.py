"""The lines that feed an edited line, and those that use its result. The edit may only make up for a slip there."""

import ast
from collections.abc import Iterator

from grader.search.scope import words_in
from grader.search.trees import Edit, Function, Slot, children, line_of, name, read_names, root_of, walk

_CONVERSIONS = {"array", "asarray", "bool", "float", "int", "item", "list", "tolist", "tuple"}


def linked_lines(tree: ast.Module, edit: Edit) -> set[int]:
    """In the same function, those that set a variable which the edited line reads, or read one that it sets."""
    for function in (node for node in walk(tree) if isinstance(node, Function)):
        heads = [list(_head(node)) for node in walk(*function.body) if isinstance(node, ast.stmt)]
        for own in (head for head in heads if edit.blames[0] in head):
            linked = (head for head in heads if _sets(head) & _reads(own) or _reads(head) & _sets(own))
            return {line_of(node) for head in linked for node in head}
    return set()


def returning_at_once(tree: ast.Module, edit: Edit) -> Edit | None:
    """For an edit to an assignment, one that returns its variable. None where the code does little more anyway."""
    for function in (node for node in walk(tree) if isinstance(node, Function)):
        for end, node in enumerate(function.body, 1):
            match node:
                case ast.Assign([ast.Name(variable)], value) if edit.blames[0] in walk(value):
                    readers = [each for each in function.body[end:] if variable in read_names(each)]
                    if not only_convert(readers):
                        body = [*function.body[:end], ast.Return(name(variable))]
                        return Edit("", 0, [node], [(Slot(function, "body"), body)])
    return None


def only_convert(statements: list[ast.stmt]) -> bool:
    """Whether they do no more than pass a value on, perhaps as another type."""
    return _CONVERSIONS.issuperset(words_in(statements))


def _head(node: ast.AST) -> Iterator[ast.AST]:
    """A statement's nodes, without those of the statements in it."""
    yield node
    for _, child in children(node):
        if not isinstance(child, ast.stmt):
            yield from _head(child)


def _reads(head: list[ast.AST]) -> set[str]:
    return {node.id for node in head if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def _sets(head: list[ast.AST]) -> set[str]:
    targets = (root_of(node) for node in head if isinstance(getattr(node, "ctx", None), ast.Store))
    return {node.id for node in targets if isinstance(node, ast.Name)}
