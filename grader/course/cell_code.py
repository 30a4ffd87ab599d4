"""The names that the statements of an author's cells set and read, as far as their text shows."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

_MAGIC = re.compile(
    r"(\s*)([\w, ]+=\s*)?(?:%(?:time|prun) +(.*)|[%!?].*|[\w.]+\?\??\s*|(?:pip|conda) install .*)"
)
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Called as a statement, any other method is taken to be there for what it shows.
_CHANGING = re.compile(
    r"(append|extend|insert|add|update|pop|remove|discard|clear|sort|reverse|fill|resize|put|relabel"
    r"|(partial_)?fit|set)(_\w+|left|item|default)?"
)


class Names(NamedTuple):
    binds: set[str]
    changes: set[str]  # In place.
    reads: set[str]
    imports: set[str]  # Those of `binds` that an import gives.


def parse_cell(source: str) -> ast.Module | None:
    """With Jupyter's magics blanked, and every line in its place. None if it is still not Python."""
    lines = source.split("\n")
    if magic := _CELL_MAGIC.match(source):
        above = magic[0].count("\n")
        if magic[1] in ("time", "capture", "prun"):
            lines[above] = ""
        else:
            # `%%sql result <<` sets a name from the whole cell.
            target = re.search(r"(\w+)\s*<<", magic[2])
            lines = [f"{target[1]} = (", *[""] * (len(lines) - 2), ")"] if target else []
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines))
        except (SyntaxError, ValueError) as error:
            at = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
            if not (line := _MAGIC.fullmatch(lines[at])):
                return None
            lines[at] = f"{line[1]}{line[2] or ''}{line[3] or 'None'}"


def names_in(statement: ast.AST) -> Names:
    """Global names only."""
    found = Names(set(), set(), set(), set())
    _collect(statement, found)
    return found


def imported_modules(tree: ast.AST) -> Iterator[str]:
    """What is imported whatever happens, so not within a function or a `try`."""
    for statement in ast.iter_child_nodes(tree):
        match statement:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(level=0, module=str(module)):
                yield module


def _collect(node: ast.AST, found: Names) -> None:
    match node:
        case ast.Name(id=name, ctx=context):
            (found.reads if isinstance(context, ast.Load) else found.binds).add(name)
        case ast.alias(name=module, asname=alias):
            found.binds.add(alias or module.partition(".")[0])
            found.imports.add(alias or module.partition(".")[0])
        case ast.AugAssign(target=ast.Name(id=name)):
            found.reads.add(name)
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            found.changes.update(_root(node))
        case ast.Expr(ast.Call(ast.Attribute(owner, method), arguments, keywords)):
            if _CHANGING.fullmatch(method) or any(word.arg == "inplace" for word in keywords):
                found.changes.update(_root(owner))
            elif method == "shuffle" and arguments:
                found.changes.update(_root(arguments[0]))
    if not isinstance(node, _SCOPES + _COMPREHENSIONS):
        for child in ast.iter_child_nodes(node):
            _collect(child, found)
        return
    inner = Names(set(), set(), set(), set())
    for child in ast.iter_child_nodes(node):
        _collect(child, inner)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        inner.binds.update(part.arg for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg))
        for default in filter(None, (*node.args.defaults, *node.args.kw_defaults)):
            _collect(default, found)
    shared = {
        name for part in ast.iter_child_nodes(node) if isinstance(part, ast.Global) for name in part.names
    }
    found.reads.update(inner.reads - (inner.binds - shared))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        found.binds.add(node.name)


def _root(node: ast.AST) -> list[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []
