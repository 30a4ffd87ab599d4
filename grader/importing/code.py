"""What can be told of a cell's code without running it."""

import ast
import re
from collections.abc import Iterable

from grader.course.cell_code import names_in, parse_cell


def statements(source: str) -> list[ast.stmt]:
    """Its top-level statements. A cell that is not Python has none."""
    tree = parse_cell(source)
    return tree.body if tree else []


def words(source: str) -> set[str]:
    return set(re.findall(r"(?<![\w.])[^\W\d]\w*", source))


def bound_by(statement: ast.stmt) -> set[str]:
    return names_in(statement).binds


def bound_in(source: str) -> set[str]:
    return {name for statement in statements(source) for name in bound_by(statement)}


def imports_in(sources: Iterable[str]) -> list[str]:
    found = (
        ast.unparse(statement)
        for source in sources
        for statement in statements(source)
        if isinstance(statement, ast.Import | ast.ImportFrom)
    )
    return list(dict.fromkeys(found))


def has_blank(source: str) -> bool:
    """Whether something is left to fill in: dots that stand alone, or no code at all."""
    code = re.sub(r"(?m)^\s*#.*", "", source)
    return not code.strip() or bool(re.search(r"(?m)(?:^|[\s=(,])\.\.\.(?!\w)|YOUR CODE HERE", source))
