"""Tells from its text whether a statement does nothing but bind names, print and draw.

That holds only if the names that it reads stand for plain data and for the real libraries. The text cannot show
that, so the child looks (`sandbox/child/skipping.py`).
"""

import ast
import builtins
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.submission import harmless_words as known
from grader.submission.selection import package_of
from grader.submission.statements import Statement

# Not `while`, `with`, `try` or `x += 1`, which may change an array in place.
_PLAIN_SYNTAX = (
    *(ast.Expr, ast.Assign, ast.For, ast.If, ast.Pass, ast.Break, ast.Continue, ast.Return, ast.Constant),
    *(ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.JoinedStr, ast.FormattedValue),
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Slice, ast.Starred, ast.Lambda, ast.arguments, ast.arg),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.comprehension),
    *(ast.operator, ast.boolop, ast.unaryop, ast.cmpop, ast.expr_context),
)
MANY = 100  # As many arguments as a `*` may stand for.
_CALL_IN_A_QUERY = re.compile(r"@[\w.]+\s*\(")


@dataclass
class Harmless:
    """What is taken on trust in calling a statement harmless."""

    reads: set[str] = field(default_factory=set)  # Global names, here or in the functions that it calls.
    functions: set[str] = field(default_factory=set)  # Those of them that are the notebook's own functions.
    draws: bool = False


class Vocabulary:
    """What the names of one notebook stand for, where all that binds a name agrees."""

    def __init__(self, statements: list[Statement]) -> None:
        binders: dict[str, list[Statement]] = {}
        for statement in statements:
            for name in statement.binds:
                binders.setdefault(name, []).append(statement)
        self._bound = binders.keys()
        self.imported: dict[str, str] = {}  # The dotted path of each.
        self._definitions: dict[str, list[Statement]] = {}
        self._functions: dict[str, Harmless | None] = {}
        for name, own in binders.items():
            paths = {_path_imported_by(statement.node) for statement in own}
            if len(paths) == 1 and (path := paths.pop()):
                self.imported[name] = path
            elif all(isinstance(each.node, ast.FunctionDef) and each.is_stateless for each in own):
                self._definitions[name] = own

    def harmless(self, statement: Statement) -> Harmless | None:
        return self._judged([statement.node], statement) if statement.node else None

    def sets_a_style(self, statement: Statement) -> bool:
        match statement.node:
            case ast.Expr(ast.Call(function)):
                return self._path(function) in known.STYLES and statement.reads <= self.imported.keys()
        return False

    def _judged(self, nodes: Iterable[ast.AST], statement: Statement) -> Harmless | None:
        found, waiting = Harmless(set(statement.reads)), list(nodes)
        while waiting:
            node = waiting.pop()
            if path := self._path(node):
                if not _is_known(path):
                    return None
                found.draws |= package_of(path) in known.DRAWING_LIBRARIES
            elif self._allows(node, found):
                waiting += ast.iter_child_nodes(node)
            else:
                return None
        return found

    def _allows(self, node: ast.AST, found: Harmless) -> bool:
        """Leaves aside what is below the node."""
        match node:
            case ast.Name(name, ast.Load()) if name in self._definitions:
                if function := self._function(name):
                    found.reads |= function.reads
                    found.functions |= {name, *function.functions}
                    found.draws |= function.draws
                return function is not None
            case ast.Name(name, ast.Load()):
                return name in known.BUILTINS or name in self._bound or not hasattr(builtins, name)
            case ast.Name(_, ast.Store()) | ast.Subscript(ctx=ast.Load()):
                return True
            case ast.Attribute(_, name, ast.Load()):
                found.draws |= name in known.DRAWING_METHODS
                return name not in known.CHANGING_METHODS and not name.startswith("_")
            case ast.keyword(name, value):
                # seaborn fills its defaults into some of the dicts that it is given.
                lends_a_dict = name is not None and name.endswith("kws") and isinstance(value, ast.Name)
                return name is not None and name not in known.CHANGING_KEYWORDS and not lends_a_dict
            case ast.Constant(str(text)):  # `apply` and `agg` take a method by its name.
                return text not in known.CHANGING_METHODS
            case ast.Call():
                return self._may_call(node)
        return isinstance(node, _PLAIN_SYNTAX)

    def _may_call(self, call: ast.Call) -> bool:
        count = len(call.args) + MANY * any(isinstance(each, ast.Starred) for each in call.args)
        if path := self._path(call.func):
            return count <= known.most_arguments(path.rpartition(".")[2])
        match call.func:
            case ast.Name(name):
                return name in self._definitions or (name in known.BUILTINS and name not in self._bound)
            case ast.Attribute(attr="query"):
                texts = [ast.unparse(each) for each in call.args if isinstance(each, ast.Constant)]
                return bool(texts) and not _CALL_IN_A_QUERY.search(texts[0])
            case ast.Attribute(attr=name):
                # What a method is called on counts as its first argument.
                return name in known.METHODS and count < known.most_arguments(name)
        return False

    def _function(self, name: str) -> Harmless | None:
        if name not in self._functions:
            self._functions[name], found = None, Harmless()  # So one that calls itself is not harmless.
            for definition in self._definitions[name]:
                assert isinstance(definition.node, ast.FunctionDef)
                # A local name must not pass for the library or the function that it hides.
                own = {each.arg for each in ast.walk(definition.node.args) if isinstance(each, ast.arg)}
                hides = own & {*self.imported, *self._definitions, *known.BUILTINS}
                if hides or not (body := self._judged(definition.node.body, definition)):
                    return None
                found = Harmless(
                    found.reads | body.reads, found.functions | body.functions, found.draws or body.draws
                )
            self._functions[name] = found
        return self._functions[name]

    def _path(self, node: ast.AST) -> str | None:
        """Such as `numpy.linalg.inv`, for a name that was imported and the attributes that follow it."""
        attributes = []
        while isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            attributes.append(node.attr)
            node = node.value
        if isinstance(node, ast.Name) and node.id in self.imported:
            return ".".join([self.imported[node.id], *reversed(attributes)])
        return None


def _path_imported_by(node: ast.stmt | None) -> str | None:
    match node:
        case ast.Import([alias]):
            return alias.name if alias.asname else package_of(alias.name)
        case ast.ImportFrom(str(module), [alias], 0):
            return f"{module}.{alias.name}"
    return None


def _is_known(path: str) -> bool:
    for module, names in known.LIBRARIES.items():
        if path.startswith(f"{module}."):
            rest = path.removeprefix(f"{module}.")
            # The colours are in such places as `plt.cm.Blues`.
            return names is None or rest in names or rest.partition(".")[0] in names & {"cm", "colors"}
    return False
