"""What each top-level statement binds, reads and might alter, as far as its text shows."""

import __future__

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from types import CodeType

from grader.submission.jupyter import RUNTIME, magic_call, split_arguments
from grader.submission.parsing import Broken
from grader.submission.source import Source

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


@dataclass
class Statement:
    line: int
    node: ast.stmt | None = None  # None when it is not valid Python,
    error: str = ""  # for this reason.
    code: CodeType | None = None
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # Global names, here or in the functions it defines.
    alters: set[str] = field(default_factory=set)  # Globals that it rebinds from a function, or assigns into.
    looks_into: set[str] = field(default_factory=set)  # Names that stand before a dot.
    words: set[str] = field(default_factory=set)  # Every global and attribute name.
    imports: set[str] = field(default_factory=set)
    strings: list[tuple[int, str]] = field(default_factory=list)
    loops: list[ast.While] = field(default_factory=list)
    runs: str = ""  # The module whose names it takes by `%run`.
    has_star_import: bool = False
    is_definition: bool = False

    @cached_property
    def shape(self) -> int:
        """Equal for statements that differ only in layout and comments. `ast.dump` fails on deep ones."""
        parts = _parts(self.node) if self.node else []
        return hash((self.error, *(_outline(part) for part in parts)))

    @property
    def is_main_guard(self) -> bool:
        return isinstance(self.node, ast.If) and "__name__" in self.reads

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_stateless(self) -> bool:
        """Whether what it binds is the same whatever else has run: an import, a plain function, a constant."""
        match self.node:
            case ast.FunctionDef(decorator_list=[], args=arguments):
                return all(_is_constant(default) for default in (*arguments.defaults, *arguments.kw_defaults))
            case (
                ast.Assign(targets=[ast.Name()], value=value) | ast.AnnAssign(target=ast.Name(), value=value)
            ):
                return _is_constant(value)
        return self.node is None or self.is_import

    @property
    def is_stub(self) -> bool:
        # A decorator may supply the body, as `singledispatch` does.
        return (
            self.node is not None
            and not getattr(self.node, "decorator_list", ())
            and _is_untouched(self.node)
        )


def examine(source: Source) -> list[Statement]:
    statements = []
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # As in Jupyter.
    with warnings.catch_warnings(action="ignore"):
        for parsed in source.statements:
            if isinstance(parsed, Broken):
                statements.append(
                    Statement(
                        parsed.line,
                        error=parsed.message,
                        binds=set(parsed.names),
                        is_definition=parsed.is_definition,
                    )
                )
            elif isinstance(parsed, ast.ImportFrom) and parsed.module == "__future__":
                flags |= _LAZY_ANNOTATIONS * any(alias.name == "annotations" for alias in parsed.names)
            elif not _does_nothing(parsed):
                statements += [_examine(node, source.name, flags) for node in _one_import_each(parsed)]
    return statements


def _does_nothing(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """So that one absent name does not take the others with it."""
    if isinstance(node, ast.Import) and len(node.names) > 1:
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    if isinstance(node, ast.ImportFrom) and len(node.names) > 1:
        return [
            ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node) for alias in node.names
        ]
    return [node]


def _examine(node: ast.stmt, file_name: str, flags: int) -> Statement:
    is_definition = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    if isinstance(node, ast.FunctionDef):
        flags |= _LAZY_ANNOTATIONS  # A type hint whose import was deleted costs nothing.
    try:
        code = compile(ast.Module([node], []), file_name, "exec", flags, dont_inherit=True, optimize=0)
    except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
        named = [node.name] if hasattr(node, "name") else []
        named += [target.id for target in getattr(node, "targets", ()) if isinstance(target, ast.Name)]
        reason = error.msg if isinstance(error, SyntaxError) else "the code is nested too deeply"
        line = getattr(error, "lineno", None) or node.lineno
        return Statement(line, error=f"SyntaxError: {reason}", binds=set(named), is_definition=is_definition)
    statement = Statement(
        node.lineno, node, code=code, words=set(names_in(code)), is_definition=is_definition
    )
    for part in _parts(node):
        _observe(part, statement)
    # The compiler has already told locals from globals: only globals and attributes are among the words.
    # (A `:=` inside a comprehension is among the words of the comprehension.)
    statement.binds &= set(code.co_names) if statement.is_definition else statement.words
    for names in (statement.reads, statement.alters, statement.looks_into):
        names &= statement.words
    magic = magic_call(node)
    if magic and magic.function == "run" and (operands := split_arguments(magic.line)[1]):
        statement.runs, statement.has_star_import = PurePosixPath(operands[0]).stem, True
        statement.imports.add(RUNTIME)
        statement.words.add(statement.runs)
    return statement


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _parts(node: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, which would take a third of the judge's time."""
    parts = [node]
    for part in parts:
        for value in vars(part).values():
            if type(value) is list:
                parts += [item for item in value if isinstance(item, ast.AST)]
            elif isinstance(value, ast.AST) and value._fields:
                parts.append(value)
    return parts


def _outline(part: ast.AST) -> tuple[object, ...]:
    """A node without what is below it."""

    def brief(value: object) -> object:
        if isinstance(value, list):
            return tuple(map(brief, value))
        # The type tells 1 from 1.0 and True.
        return type(value) if isinstance(value, ast.AST) else (type(value), value)

    return (type(part), *(brief(value) for _, value in ast.iter_fields(part)))


def _observe(part: ast.AST, statement: Statement) -> None:
    if isinstance(part, ast.Name):
        (statement.reads if isinstance(part.ctx, ast.Load) else statement.binds).add(part.id)
    elif isinstance(part, ast.Constant):
        if isinstance(part.value, str):
            statement.strings.append((part.lineno, part.value))
    elif isinstance(part, ast.Attribute | ast.Subscript):
        if isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):
            statement.looks_into.add(part.value.id)
        if not isinstance(part.ctx, ast.Load):
            root = part.value
            while isinstance(root, ast.Attribute | ast.Subscript):
                root = root.value
            if isinstance(root, ast.Name):
                statement.alters.add(root.id)
    elif isinstance(part, ast.While):
        statement.loops.append(part)
    elif isinstance(part, ast.stmt | ast.excepthandler | ast.pattern):
        _observe_binding(part, statement)


def _observe_binding(part: ast.AST, statement: Statement) -> None:
    if isinstance(part, ast.Global):
        statement.alters.update(part.names)
    elif isinstance(part, ast.AugAssign) and isinstance(part.target, ast.Name):
        statement.reads.add(part.target.id)
    elif isinstance(part, ast.Import | ast.ImportFrom):
        for alias in part.names:
            statement.binds.add(alias.asname or alias.name.partition(".")[0])
            statement.imports.add(getattr(part, "module", None) or alias.name)
            statement.has_star_import |= alias.name == "*"
    elif isinstance(name := getattr(part, "name", None) or getattr(part, "rest", None), str):
        statement.binds.add(name)


def _is_constant(node: ast.expr | None) -> bool:
    parts = ast.walk(node) if node else ()
    plain = ast.Constant | ast.Tuple | ast.UnaryOp | ast.BinOp | ast.operator | ast.unaryop | ast.Load
    return all(isinstance(part, plain) for part in parts)


def _is_untouched(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            return all(_does_nothing(line) or _is_placeholder(line, node) for line in body)
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return value is None or (isinstance(value, ast.Constant) and value.value is ...)
    return False


def _is_placeholder(line: ast.stmt, within: ast.stmt) -> bool:
    match line:
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
        case ast.Return(value=ast.Constant(value=value)):
            return value is ... or value is None
        case ast.Return(value=None):
            return True
    return isinstance(within, ast.ClassDef) and _is_untouched(line)
