"""Python source as statements in a form that survives renaming and reformatting.

A regular expression reads it, not `ast`: that is several times faster, and a syntax error does not matter.
"""

import builtins
import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

# Far more than any assignment asks for. Past it, a file is not compared.
MOST_CHARACTERS = 200_000

_TOKEN = re.compile(
    r"""[^\S\n]*+(
        [A-Za-z]{0,2}+(?: \"\"\"(?>[^"\\]++|\\.|"(?!""))*+(?:\"\"\")? | '''(?>[^'\\]++|\\.|'(?!''))*+(?:''')?
                        | "(?>[^"\\\n]++|\\.)*+"? | '(?>[^'\\\n]++|\\.)*+'? )
      | \.?\d[\w.]*+ | \.?[^\W\d]\w*+ | \n[ \t]*+ | \#[^\n]*+ | \\\n | [-+*/<>=!:]= | \S
    )""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = frozenset(keyword.kwlist)
_BUILT_IN = frozenset(dir(builtins))
_OPENS_SUITE = frozenset(
    ("if", "elif", "else", "for", "while", "with", "try", "except", "finally", "def", "class")
)
# Signatures come with the exercise, and imports are a matter of course.
_SAYS_NOTHING = frozenset(("def", "class", "import", "from", "@", "pass", "async"))

_WHOLE = 1  # The bit that tells a whole function's shape from a statement's.


class StatementShape(NamedTuple):
    shape: int  # Equal for statements that differ only in names and layout; 0 for those that say nothing.
    size: int  # In tokens.
    block: int  # Which top-level function or class holds it, from 1; 0 for top-level code.
    first_line: int
    last_line: int
    defines: str  # The name after `def` or `class`, or before a top-level `=`.


def read_blocks(text: str) -> list[list[StatementShape]]:
    """The statements of each top-level function or class, and the top-level code as one more block."""
    blocks: dict[int, list[StatementShape]] = {}
    for statement in _statements(text):
        blocks.setdefault(statement.block, []).append(statement)
    return list(blocks.values())


def whole_shape(block: list[StatementShape]) -> int | None:
    """Equal for functions with the same statements in any order; None for top-level code and one-liners."""
    shapes = sorted({statement.shape for statement in block} - {0})
    return crc32(repr(shapes).encode()) | _WHOLE if block[0].block and len(shapes) > 1 else None


def is_whole(shape: int) -> bool:
    return bool(shape & _WHOLE)


def _statements(text: str) -> Iterator[StatementShape]:
    """Every statement but docstrings, in order. The head of a loop or an `if` is a statement of its own."""
    blocks = block = 0
    for tokens, first_line, last_line, at_margin in _split(text[:MOST_CHARACTERS]):
        head = tokens[0]
        defines = ""
        if at_margin:
            is_definition = head in ("def", "class") and len(tokens) > 1
            blocks += is_definition
            block = blocks if is_definition else 0
            defines = tokens[1] if is_definition else head if tokens[1:2] in (["="], [":"]) else ""
        if head in _SAYS_NOTHING:
            yield StatementShape(0, 0, block, first_line, last_line, defines)
        elif len(tokens) > 1 or head[-1] not in "'\"":
            words = _normalised(tokens)
            shape = crc32(" ".join(words).encode(errors="replace")) & ~_WHOLE
            yield StatementShape(shape, len(words), block, first_line, last_line, defines)


def _split(text: str) -> Iterator[tuple[list[str], int, int, bool]]:
    """Each statement's tokens, its first and last line, and whether it starts in the first column."""
    tokens: list[str] = []
    line = first_line = 1
    depth = 0
    at_margin = True
    for token in _TOKEN.findall(text + "\n"):
        start = token[0]
        if start not in "\n([{)]};:\\#" and "\n" not in token and token not in ("def", "class"):
            tokens.append(token)  # The usual case: a token that neither nests nor ends a statement.
        elif start == "\n":
            if not depth:
                if tokens:
                    yield tokens, first_line, line, at_margin
                    tokens = []
                first_line, at_margin = line + 1, token == "\n"
            line += 1
        elif start in "([{":
            depth += 1
            tokens.append(token)
        elif start in ")]}":
            depth = max(depth - 1, 0)
            tokens.append(token)
        elif (
            start in ";:"
            and not depth
            and tokens
            and (start == ";" or (token == ":" and tokens[0] in _OPENS_SUITE))
        ):
            yield tokens, first_line, line, at_margin
            tokens, first_line, at_margin = [], line, at_margin and start == ";"
        elif start == "\\":
            line += token.count("\n")
        elif start != "#":
            if depth and token in ("def", "class") and tokens:  # A bracket above was never closed.
                yield tokens, first_line, max(line - 1, first_line), at_margin
                tokens, first_line, depth, at_margin = [], line, 0, True
            line += token.count("\n")
            tokens.append(token)
    if tokens:
        yield tokens, first_line, max(line - 1, first_line), at_margin


def _normalised(tokens: list[str]) -> list[str]:
    """Names that a student may choose become numbers. Round brackets, commas and kinds of quote go."""
    words: list[str] = []
    names: dict[str, str] = {}
    depth = 0
    previous = ""
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        if token in "(,)":
            depth += (token == "(") - (token == ")")
        elif token.isidentifier():
            is_fixed = (
                token in _KEYWORDS
                or (following == "(" and token in _BUILT_IN)
                or (depth and following == "=")
            )
            words.append(token if is_fixed else names.setdefault(token, f"${len(names)}"))
        elif previous == "self" and token[0] == ".":
            words.append(names.setdefault(token, f"${len(names)}"))
        elif token[-1] in "'\"":
            # The text of an f-string is dropped, since it holds names that may be changed.
            words.append("f'" if token[0] in "fF" else "'" + token.lstrip("rRuUbB").strip("'\""))
        else:
            words.append(token)
        previous = token
    return words
