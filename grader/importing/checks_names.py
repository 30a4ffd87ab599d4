"""Tells whose each name in a test case is: the case's own, a library's, or the student's."""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Unconvertible(Exception):
    """Its text is the reason, for the author."""


@dataclass(frozen=True, order=True)
class Imported:
    """What an import statement binds to one name."""

    module: str
    member: str
    name: str

    @property
    def path(self) -> str:
        """The full name of what it stands for, such as `numpy` for `np`."""
        return f"{self.module}.{self.member}" if self.member else self.name if self._is_root else self.module

    @property
    def _is_root(self) -> bool:
        return self.name == self.module.partition(".")[0]

    @property
    def statement(self) -> str:
        if self.member:
            return f"from {self.module} import {self.member}" + f" as {self.name}" * (
                self.name != self.member
            )
        return f"import {self.module}" + f" as {self.name}" * (not self._is_root)


def imported_by(statement: ast.AST) -> Iterator[Imported]:
    if isinstance(statement, ast.Import):
        for alias in statement.names:
            yield Imported(alias.name, "", alias.asname or alias.name.partition(".")[0])
    elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
        for alias in statement.names:
            for member in _exported(statement.module) if alias.name == "*" else [alias.name]:
                yield Imported(statement.module, member, alias.asname or member)


def is_installed(module: str) -> bool:
    """A module that merely lies in the current folder is not: it came with the assignment, and is never run here."""
    root = module.partition(".")[0]
    if root in sys.stdlib_module_names:
        return True
    with suppress(ImportError, ValueError):
        if spec := find_spec(root):
            place = Path(spec.origin or next(iter(spec.submodule_search_locations or [""])))
            return not {"site-packages", "dist-packages"}.isdisjoint(place.parts) or place.is_relative_to(
                sysconfig.get_path("purelib")
            )
    return False


def _exported(module: str) -> list[str]:
    if module == "nose.tools":
        return ["*"]
    if is_installed(module):
        with suppress(Exception):
            members = vars(import_module(module))
            return list(members.get("__all__") or (name for name in members if not name.startswith("_")))
    return []


def bound_by(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The names that these bind in their own scope."""
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (imported.name for imported in imported_by(node))
        elif isinstance(node, COMPREHENSIONS):
            yield from (part.target.id for part in ast.walk(node) if isinstance(part, ast.NamedExpr))
        else:
            # A definition, `except … as` and a pattern each have a name.
            if isinstance(name := getattr(node, "name", None), str):
                yield name
            if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                yield from bound_by(ast.iter_child_nodes(node))


@dataclass
class Reads:
    """The places where statements read a name that they have not bound."""

    free: dict[str, list[ast.Name]] = field(default_factory=dict)
    repeated: set[str] = field(default_factory=set)  # Read in a loop, a comprehension or a function.


def reads_of(body: list[ast.stmt]) -> Reads:
    reads, bound, ever_bound = Reads(), set[str](), set(bound_by(body))

    def each(nodes: Iterable[ast.AST | None], inner: frozenset[str], repeats: bool) -> None:
        for node in filter(None, nodes):
            visit(node, inner, repeats)

    def read(node: ast.Name, inner: frozenset[str], repeats: bool) -> None:
        if node.id not in inner and node.id not in bound:
            reads.free.setdefault(node.id, []).append(node)
            if repeats:
                reads.repeated.add(node.id)

    def visit(node: ast.AST, inner: frozenset[str], repeats: bool) -> None:
        """Goes in the order in which Python evaluates. `inner` holds the names of the scopes around the node."""
        match node:
            case ast.Name(ctx=ast.Load() | ast.Del()):
                read(node, inner, repeats)
            case ast.AugAssign(target=ast.Name() as target):
                read(target, inner, repeats)
                visit(node.value, inner, repeats)
            case ast.Assign() | ast.AnnAssign() | ast.NamedExpr():
                each(
                    [node.value, *(node.targets if isinstance(node, ast.Assign) else [node.target])],
                    inner,
                    repeats,
                )
            case ast.For():
                each([node.iter, node.target], inner, repeats)
                each([*node.body, *node.orelse], inner, True)
            case ast.While():
                each(ast.iter_child_nodes(node), inner, True)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                first, *others = node.generators
                visit(first.iter, inner, repeats)
                own = inner.union(bound_by(loop.target for loop in node.generators))
                results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
                each([*first.ifs, *others, *results], own, True)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda() | ast.ClassDef():
                inside: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
                heading = [part for part in ast.iter_child_nodes(node) if part not in inside]
                each(heading, inner, repeats)
                parameters = [] if isinstance(node, ast.ClassDef) else ast.iter_child_nodes(node.args)
                own = inner.union(
                    bound_by(inside), (part.arg for part in parameters if isinstance(part, ast.arg))
                )
                each(inside, own | ever_bound, True)  # It runs later, when the case may have bound more.
            case _:
                if isinstance(name := getattr(node, "name", None), str) and name not in inner:
                    bound.add(name)
                each(ast.iter_child_nodes(node), inner, repeats)
        if isinstance(node, ast.Name | ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
            bound.update(set(bound_by([node])) - inner)

    each(body, frozenset(), False)
    return reads


def derived_from(names: Iterable[str], body: list[ast.stmt]) -> set[str]:
    """These names, and all in the body whose values may depend on them."""
    flows: list[tuple[set[str], ast.AST]] = []
    derived = set(names)
    for node in (node for statement in body for node in ast.walk(statement)):
        if isinstance(node, ast.For | ast.comprehension):
            flows.append((set(bound_by([node.target])), node.iter))
        elif isinstance(
            node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr | ast.withitem | ast.FunctionDef
        ):
            flows.append((set(bound_by([node])), node))
        elif isinstance(node, ast.arg):
            derived.add(node.arg)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            # A call such as `items.append(answer)` puts its arguments into its owner.
            method = node.value.func
            if isinstance(method, ast.Attribute) and method.attr in ("append", "extend", "add", "update"):
                flows.append((names_in(method), node))
    while (
        more := {name for targets, source in flows if names_in(source) & derived for name in targets}
        - derived
    ):
        derived |= more
    return derived


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


@dataclass
class Notebook:
    """What the notebook's own cells say about names."""

    libraries: dict[str, Imported] = field(default_factory=dict)
    bound: set[str] = field(default_factory=set)  # Other than by importing.
    functions: dict[str, ast.FunctionDef] = field(default_factory=dict)
    classes: dict[str, ast.ClassDef] = field(default_factory=dict)

    @classmethod
    def of(cls, code: Iterable[str]) -> "Notebook":
        notebook = cls()
        for cell in code:
            try:
                body = ast.parse(without_magics(cell)).body
            except (SyntaxError, ValueError):  # A prompt need not be Python.
                notebook.bound.update(
                    re.findall(r"^(?:def +)?(\w+)(?= *=[^=]|(?<=def )\()", cell, re.MULTILINE)
                )
                continue
            for statement in body:
                imported = {one.name: one for node in _own_scope(statement) for one in imported_by(node)}
                notebook.libraries |= imported
                notebook.bound |= set(bound_by([statement])) - imported.keys()
                if isinstance(statement, ast.FunctionDef):
                    notebook.functions[statement.name] = statement
                elif isinstance(statement, ast.ClassDef):
                    notebook.classes[statement.name] = statement
        return notebook

    def prints(self, name: str) -> bool | None:
        """Whether this function answers by printing and not by returning. None if the notebook does not tell."""
        if name not in self.functions:
            return None
        nodes = [node for statement in self.functions[name].body for node in _own_scope(statement)]
        if any(isinstance(node, ast.Return | ast.Yield) and node.value for node in nodes):
            return False
        return any(isinstance(node, ast.Name) and node.id == "print" for node in nodes) or None


def _own_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        for child in ast.iter_child_nodes(node):
            yield from _own_scope(child)


def without_magics(cell: str) -> str:
    """A line such as `%matplotlib inline` or `!ls` becomes `pass`."""
    return re.sub(r"^([ \t]*)(%%?|!)[A-Za-z].*", r"\1pass", cell, flags=re.MULTILINE)
