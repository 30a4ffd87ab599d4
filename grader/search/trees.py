"""Reading syntax trees, and changing them for a moment."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

Function = ast.FunctionDef
_UNSEEN_FIELDS = {"ctx", "annotation", "returns", "type_comment", "kind", "type_ignores"}


class Slot(NamedTuple):
    """Where a node hangs in its tree. Without `at`, it is the whole field."""

    parent: ast.AST
    field: str
    at: int | None = None

    def get(self) -> Any:
        value = getattr(self.parent, self.field)
        return value if self.at is None else value[self.at]

    def set(self, value: Any) -> None:
        if self.at is None:
            setattr(self.parent, self.field, value)
        else:
            getattr(self.parent, self.field)[self.at] = value


@dataclass(eq=False)
class Edit:
    kind: str  # The sort of slip that it mends.
    rank: int  # 1 for the smallest. Of two edits that both mend the code, the smaller shows the slip.
    blames: list[ast.AST]
    changes: list[tuple[Slot, Any]]
    gain: int = 0  # How much more like the reference it makes the code.

    @contextmanager
    def applied(self) -> Iterator[None]:
        earlier = [(slot, slot.get()) for slot, _ in self.changes]
        for slot, new in self.changes:
            for node in new if isinstance(new, list) else [new]:
                locate(node, self.blames[0])
            slot.set(new)
        try:
            yield
        finally:
            for slot, old in reversed(earlier):
                slot.set(old)


def locate(node: ast.AST, like: ast.AST) -> None:
    """Gives new nodes the position that the compiler needs."""
    if not hasattr(node, "lineno"):
        ast.copy_location(node, like)
        for child in ast.iter_child_nodes(node):
            locate(child, like)


def children(node: ast.AST) -> Iterator[tuple[Slot, ast.AST]]:
    """Without what has no effect: docstrings and type hints."""
    for field in node._fields:
        value = None if field in _UNSEEN_FIELDS else getattr(node, field, None)
        if isinstance(value, ast.AST):
            yield Slot(node, field), value
        elif type(value) is list:
            for at, item in enumerate(value):
                if isinstance(item, ast.AST) and not is_docstring(item):
                    yield Slot(node, field, at), item


def walk(*roots: ast.AST) -> Iterator[ast.AST]:
    """Each node before those below it, in the order of the text."""
    waiting = [*reversed(roots)]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed([child for _, child in children(node)])


def is_docstring(node: ast.AST) -> bool:
    return type(node) is ast.Expr and type(node.value) is ast.Constant


def changed(node: Any, **fields: Any) -> Any:
    """A node like this one, which shares its other children."""
    return type(node)(**{name: getattr(node, name, None) for name in node._fields} | fields)


def renamed(node: Any, names: dict[str, ast.expr]) -> Any:
    """A copy with no position, in which expressions stand for some names."""
    if isinstance(node, list):
        return [renamed(item, names) for item in node]
    if isinstance(node, ast.Name) and node.id in names:
        new = names[node.id]
        return changed(new, ctx=node.ctx) if isinstance(new, ast.Name) else new
    if isinstance(node, ast.AST) and node._fields:
        return type(node)(**{field: renamed(getattr(node, field, None), names) for field in node._fields})
    return node


def name(text: str) -> ast.Name:
    return ast.Name(text, ast.Load())


def expression(text: str, **parts: ast.expr) -> ast.expr:
    new: ast.expr = renamed(ast.parse(text, mode="eval").body, parts)
    return new


def statement(text: str, **parts: ast.expr) -> ast.stmt:
    new: ast.stmt = renamed(ast.parse(text).body[0], parts)
    return new


def read_names(*roots: ast.AST) -> list[str]:
    return _unique(n.id for n in walk(*roots) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))


def set_names(*roots: ast.AST) -> list[str]:
    return _unique(n.id for n in walk(*roots) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))


def parameters(function: ast.AST | None) -> list[str]:
    if not isinstance(function, Function):
        return []
    arguments = function.args
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]


def called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def line_of(node: Any) -> int:
    """In a chain of methods over several lines, each has its own."""
    named = node.func if isinstance(node, ast.Call) else node
    return int(getattr(named, "end_lineno" if isinstance(named, ast.Attribute) else "lineno", 0))


def root_of(node: ast.AST) -> ast.AST:
    """Of `table.loc[3].price`, it is `table`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
