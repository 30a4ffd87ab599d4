"""Makes a student's wrong function into a `@mistake`, for staff to read and paste into `mistakes.py`."""

import ast
import builtins
import symtable
from collections.abc import Collection, Iterator

NAME = "name_this_mistake"
SAYS = "Say what is wrong, and what to do."
MOST_CHARACTERS = 20_000  # Of a student's file.
MOST_LINES = 60
# A mistake runs in the judge, unconfined. So only code that does nothing but calculate is offered.
_MODULES = {
    "bisect",
    "collections",
    "heapq",
    "itertools",
    "math",
    "numpy",
    "pandas",
    "scipy",
    "sklearn",
    "statistics",
}
_BUILTINS = {name for name in vars(builtins) if not name.startswith("_")} - {
    "breakpoint", "compile", "delattr", "eval", "exec", "exit", "getattr", "globals", "help", "input", "locals",
    "open", "quit", "setattr", "vars",
}  # fmt: skip


def mistake_draft(code: str, task: str, lent: Collection[str] = ()) -> str:
    """Empty unless the task is a function or class that stands on its own. `lent` tasks were the reference's."""
    try:
        body = ast.parse(code if len(code) <= MOST_CHARACTERS else "").body
        definitions = {name: node for node in body for name in _bound_by(node)}
        own = definitions.get(task)
        if not isinstance(own, ast.FunctionDef | ast.ClassDef):
            return ""
        needed: dict[str, ast.stmt] = {task: own}
        waiting: list[ast.stmt] = [own]
        for node in waiting:
            for name in sorted(_globals_of(node) - needed.keys() - {*lent}):
                if name in definitions:
                    waiting.append(needed.setdefault(name, definitions[name]))
                elif name not in _BUILTINS:
                    return ""
        if not all(map(_only_calculates, waiting)):
            return ""
        borrowed = sorted({name for node in waiting for name in _globals_of(node)} & {*lent})
        text = _written([node for node in body if node in waiting and node is not own], own, borrowed)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    return text if text.count("\n") < MOST_LINES else ""


def _written(others: list[ast.stmt], own: ast.FunctionDef | ast.ClassDef, borrowed: list[str]) -> str:
    """The student's helpers and imports stay inside the mistake, where they hide no name of `mistakes.py`."""
    own.decorator_list = []
    if ast.get_docstring(own) and len(own.body) > 1:
        del own.body[0]
    wrapper = ast.parse(f"def {NAME}(*args, **kwargs):\n return {own.name}(*args, **kwargs)").body[0]
    assert isinstance(wrapper, ast.FunctionDef)
    imports = [ast.ImportFrom("solution", [ast.alias(name)], 1) for name in borrowed]
    wrapper.body[:0] = [*imports, *others, own]
    return f'from grader import mistake\n\n\n@mistake("{own.name}", says="{SAYS}")\n{ast.unparse(wrapper)}'


def _bound_by(node: ast.stmt) -> Iterator[str]:
    table = symtable.symtable(ast.unparse(node), "", "exec")
    return (each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported())


def _globals_of(node: ast.stmt) -> set[str]:
    tables = [symtable.symtable(ast.unparse(node), "", "exec")]
    for table in tables:
        tables += table.get_children()
    symbols = (symbol for table in tables for symbol in table.get_symbols())
    return {each.get_name() for each in symbols if each.is_referenced() and each.is_global()}


def _only_calculates(statement: ast.stmt) -> bool:
    """It spares staff the obvious. It is no proof, so the page still asks them to read the code."""
    for node in ast.walk(statement):
        modules = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        modules += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        if any(module.partition(".")[0] not in _MODULES for module in modules):
            return False
        if isinstance(node, ast.Global):
            return False
        if isinstance(node, ast.Attribute) and node.attr.startswith(("__", "read_", "load", "save", "eval")):
            return False
    return isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Assign)
