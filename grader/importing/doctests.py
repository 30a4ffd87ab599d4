"""Reads a doctest, a cell or a test function as statements, each with the output that it should give."""

import ast
import doctest
import io
import re
import textwrap
import tokenize
from dataclasses import dataclass, field

from grader.importing.checks_names import Unconvertible

AUTOTEST = "__autotest__"  # Stands for nbgrader's `### AUTOTEST`, as a call on each expression.

_CONFIG = re.compile(
    r"""^["']{3} *# *BEGIN TEST CONFIG.*?# *END TEST CONFIG""", re.DOTALL | re.MULTILINE | re.IGNORECASE
)
_MARK = re.compile(r"(HIDDEN|IGNORE|SEED|(BEGIN|END) HIDDEN TESTS|(HIDDEN )?TEST *#*|doctest:.*)")
_AUTOTEST = re.compile(r"^([ \t]*)### *(?:HASHED +)?AUTOTEST +(.*?);? *$", re.MULTILINE)


@dataclass
class Script:
    body: list[ast.stmt]
    comments: dict[int, str]  # By line.
    title: str = ""
    outputs: dict[ast.stmt, str] = field(default_factory=dict)  # What a top-level statement shows.
    errors: dict[ast.stmt, str] = field(default_factory=dict)  # What it raises, such as "ValueError: empty".
    printed: str = ""  # What all the statements print together.
    is_cell: bool = False  # Whether the notebook's functions saw the names that it set.


def read_doctest(text: str) -> Script:
    text = textwrap.dedent(text)
    try:
        examples = doctest.DocTestParser().get_examples(text)
    except ValueError as error:
        raise Unconvertible(f"it is not a valid doctest ({error})") from None
    # The parser drops comments, which are the hints. Every line keeps its number.
    lines = [line.strip()[3:].strip() if re.match(r"\s*>>> *#", line) else "" for line in text.splitlines()]
    examples = [example for example in examples if not example.options.get(doctest.SKIP)]
    for example in examples:
        source = example.source.splitlines()
        lines[example.lineno : example.lineno + len(source)] = source
    script = _parsed("\n".join(lines))
    for example in examples:
        last_line = example.lineno + example.source.count("\n")
        own = [statement for statement in script.body if example.lineno < statement.lineno <= last_line]
        if not own or not example.want:
            continue
        if example.options.get(doctest.ELLIPSIS) and "..." in (example.exc_msg or example.want):
            raise Unconvertible("its expected text has a wildcard")
        if example.exc_msg:
            is_vague = example.options.get(doctest.IGNORE_EXCEPTION_DETAIL)
            script.errors[own[-1]] = (
                example.exc_msg.partition(":")[0] if is_vague else example.exc_msg
            ).strip()
        else:
            script.outputs[own[-1]] = example.want.replace("<BLANKLINE>", "").rstrip("\n")
    return script


def read_cell(code: str, expected: str | None) -> Script:
    script = _parsed(_AUTOTEST.sub(_as_calls, _CONFIG.sub("", code)))
    script.is_cell, expected = True, (expected or "").strip("\n")
    _take_title(script)
    for statement in script.body[:]:  # A cell may announce its own success.
        match statement:
            case ast.Expr(ast.Call(ast.Name("print"), [ast.Constant(str(text))], [])):
                script.body.remove(statement)
                expected = re.sub(
                    rf"^{re.escape(text)}$\n?", "", expected, count=1, flags=re.MULTILINE
                ).strip("\n")
    if expected and script.body:
        *earlier, last = script.body
        prints = any(
            isinstance(node, ast.Name) and node.id == "print" for one in earlier for node in ast.walk(one)
        )
        if prints:
            script.printed = expected
        else:
            script.outputs[last] = expected
    return script


def read_function(code: str) -> Script:
    """Otter passes the notebook's names by the function's parameters, and all of them as `env`."""
    script = _parsed(_CONFIG.sub("", code))
    functions = [statement for statement in script.body if isinstance(statement, ast.FunctionDef)]
    if not functions:
        raise Unconvertible("it defines no test function")
    test = next((one for one in reversed(functions) if one.name.startswith("test")), functions[-1])
    before = script.body[: script.body.index(test)]
    script.body = [_FromEnvironment().visit(statement) for statement in test.body]
    _take_title(script)
    script.body[:0] = before
    return script


class _FromEnvironment(ast.NodeTransformer):
    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(ast.Name("env"), ast.Constant(str(name)), ast.Load()):
                return ast.copy_location(ast.Name(name, ast.Load()), node)
        return self.generic_visit(node)


def _as_calls(found: re.Match[str]) -> str:
    try:
        parts = ast.parse(found[2]).body
    except SyntaxError:
        raise Unconvertible("an AUTOTEST line is not Python") from None
    return found[1] + "; ".join(f"{AUTOTEST}({ast.unparse(part)})" for part in parts)


def _take_title(script: Script) -> None:
    match script.body:
        case [ast.Expr(ast.Constant(str(text))), *rest]:
            script.title, script.body = " ".join(text.split()), rest


def _parsed(code: str) -> Script:
    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError) as error:
        raise Unconvertible(f"it is not plain Python ({error})") from None
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    comments = {
        token.start[0]: token.string.lstrip("#").strip() for token in tokens if token.type == tokenize.COMMENT
    }
    return Script(body, {line: text for line, text in comments.items() if text and not _MARK.fullmatch(text)})
