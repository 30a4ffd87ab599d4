"""Marks the statements of a notebook that no check can depend on, so that the child may leave them out.

Such a statement is harmless, binds no name that is read later, and draws no figure that is looked at.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from types import CodeType
from typing import NamedTuple

from msgspec.structs import replace

from grader.sandbox.parent.program import Program
from grader.sandbox.protocol.messages import Skip
from grader.submission.harmless import Harmless, Vocabulary
from grader.submission.jupyter import RUNTIME
from grader.submission.selection import REACHES_ANY_NAME
from grader.submission.statements import Statement, names_in

_NAMES_A_VARIABLE = re.compile(r"[@~]")  # As a query or a formula does.
_OF_A_MAGIC = {"__import__", "globals"}
_BRINGS_CODE = {"run", "writefile"}
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")
_SETTINGS = {"rcParams", "options", "environ", "renderers", "templates"}


class Asked(NamedTuple):
    """What a question's checks look at."""

    names: set[str]
    figures: bool


def is_plain(program: Program, vocabulary: Vocabulary) -> bool:
    """Whether the notebook's text is all of its code, and it neither patches a library nor looks names up."""
    modules = {
        name for each in program.statements if isinstance(each.node, ast.Import) for name in each.binds
    }
    for statement in program.statements:
        if (
            statement.reads & modules
        ) - statement.looks_into:  # Under another name, it could be patched unseen.
            return False
        words = (statement.words - {"eval"}) | statement.reads  # A frame has an `eval` of its own.
        if has_a_magic(statement):
            words -= _OF_A_MAGIC
            if words & _BRINGS_CODE:
                return False
        patches = statement.alters & vocabulary.imported.keys() and not words & _SETTINGS
        if patches or words & REACHES_ANY_NAME or "dir" in statement.reads:
            return False
    return not (program.modules or any(map(_tells_copies_of_text_apart, program.statements)))


def _tells_copies_of_text_apart(statement: Statement) -> bool:
    """As `kind is "a"` does."""
    return any(
        isinstance(operator, ast.Is | ast.IsNot)
        and isinstance(other, ast.Constant)
        and type(other.value) is str
        for part in (ast.walk(statement.node) if statement.node and statement.strings else ())
        if isinstance(part, ast.Compare)
        for operator, other in zip(part.ops, part.comparators, strict=True)
    )


def mark_skips(
    program: Program, vocabulary: Vocabulary, asked: Mapping[str, Asked], kept: Collection[int] = ()
) -> None:
    """`asked` has the questions that will be checked. The steps in `kept` are to run in any case."""
    statements, steps = program.statements, program.steps
    idle = dict(_idle(program, vocabulary, asked, kept))
    unset = {name for index in idle for name in statements[index].binds}
    stretches: list[list[int]] = []
    for index in sorted(idle):
        # A passage's results must not replace the stand-ins of a stretch that began above it.
        if index - 1 in idle and not (steps[index].starts_cell or steps[index].passage):
            stretches[-1].append(index)
        else:
            stretches.append([index])
    for stretch in stretches:
        own = [statements[index] for index in stretch]
        functions = {name for index in stretch for name in idle[index].functions}
        in_functions = {name for index in stretch for name in idle[index].reads - statements[index].reads}
        reads = free_names(own) | in_functions
        skip = Skip(
            len(stretch),
            sorted(reads - vocabulary.imported.keys() - functions),
            sorted(functions),
            {name: vocabulary.imported[name] for name in sorted(reads & vocabulary.imported.keys())},
            sorted({name for statement in own for name in statement.binds}),
            any(idle[index].draws for index in stretch),
        )
        steps[stretch[0]] = replace(steps[stretch[0]], skip=skip)
    for index, statement in enumerate(statements):
        if needs := unset and unset & free_names([statement]):
            steps[index] = replace(steps[index], needs=sorted(needs))


def _idle(
    program: Program, vocabulary: Vocabulary, asked: Mapping[str, Asked], kept: Collection[int]
) -> Iterator[tuple[int, Harmless]]:
    """Goes from the last place to the top, with the names whose values are yet to be read."""
    statements, steps = program.statements, program.steps
    spans = {name: program.spans[name] for name in asked if name in program.spans}
    places = [0, *(span.end for span in program.spans.values())]
    watched = {
        index
        for name, (start, end) in spans.items()
        if asked[name].figures
        for index in range(min(start, max((place for place in places if place < end), default=0)), end)
    }
    always = {name for statement in statements for name in read_at_any_time(statement)}
    wanted, figure_is_wanted = set[str](), False
    for index in reversed(range(max((*(span.end for span in spans.values()), *(at + 1 for at in kept), 0)))):
        statement, step = statements[index], steps[index]
        wanted.update(*(asked[name].names for name, span in spans.items() if span.end == index + 1))
        figure_is_wanted &= not step.ends_cell  # A cell's figures are closed when it ends.
        harmless = vocabulary.harmless(statement) if step.code else Harmless()
        is_seen = harmless and harmless.draws and (figure_is_wanted or index in watched)
        is_read = not (statement.binds.isdisjoint(wanted) and statement.binds.isdisjoint(always))
        if harmless and step.code and not (is_seen or is_read or index in kept):
            yield index, harmless
        elif step.code:
            wanted = (wanted - _surely_bound(statement)) | free_names([statement])
            if not (statement.is_stateless or vocabulary.sets_a_style(statement)):
                figure_is_wanted |= harmless is None or harmless.draws


def free_names(statements: list[Statement]) -> set[str]:
    """The globals that some statements may read before they have bound them."""
    free, bound = set[str](), set[str]()
    for statement in statements:
        reads = statement.reads | statement.alters
        match statement.node:
            case ast.For(target=target, iter=source, orelse=[]):
                reads -= _names(target) - _names(source)
            case ast.With(items=[ast.withitem(source, ast.Name(name))]):
                reads -= {name} - _names(source)
            case ast.Assign() | ast.Expr() | ast.FunctionDef() | ast.Import() | ast.ImportFrom():
                pass
            case _:  # Such as `x += 1` and `del x`.
                reads |= statement.binds
        if hasattr(statement.node, "body") and not statement.is_definition:
            reads |= _updated(statement)
        free |= reads - bound
        bound |= _surely_bound(statement)
    return free


def read_at_any_time(statement: Statement) -> set[str]:
    """The names in its functions, which may be called later, and in text that a library may evaluate."""
    names: set[str] = set()
    codes = [statement.code] if statement.code else []
    for code in codes:
        for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
            if inner.co_name in _COMPREHENSIONS:
                codes.append(inner)
            else:
                names.update(names_in(inner))
    for _, text in statement.strings:
        if has_a_magic(statement) or _NAMES_A_VARIABLE.search(text):
            names.update(re.findall(r"\w+", text))
    return names


def _surely_bound(statement: Statement) -> set[str]:
    """If it fails instead, the name stays as it was. The child notices where that is then read."""
    match statement.node:
        case ast.Assign(targets):
            return {name for target in targets for name in _names(target, ast.Store)}
    return statement.binds if statement.is_import or statement.is_definition else set()


def _updated(block: Statement) -> set[str]:
    parts = ast.walk(block.node) if block.node else ()
    return {name for part in parts if isinstance(part, ast.AugAssign) for name in _names(part.target)}


def _names(node: ast.AST, context: type = ast.expr_context) -> set[str]:
    return {
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, context)
    }


def has_a_magic(statement: Statement) -> bool:
    return "__import__" in statement.reads and any(text == RUNTIME for _, text in statement.strings)
