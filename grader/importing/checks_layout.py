"""Lays out generated Python as a person would: double quotes, short lines, and a printed table line by line."""

import ast
import io
import sys
import textwrap
import tokenize
from collections.abc import Iterable
from itertools import groupby

from grader.importing.checks_names import Imported

WIDTH = 110


def import_lines(imports: Iterable[Imported]) -> str:
    def section(one: Imported) -> int:
        return (
            2 if one.module == "grader" else int(one.module.partition(".")[0] not in sys.stdlib_module_names)
        )

    sections = []
    for _, members in groupby(
        sorted(imports, key=lambda one: (section(one), bool(one.member), one)), section
    ):
        lines = []
        for module, same in groupby(members, lambda one: one.module if one.member else one.statement):
            first, *others = same
            names = ", ".join(one.statement.partition(" import ")[2] for one in (first, *others))
            line = f"from {module} import {names}" if first.member else first.statement
            lines.append(line if len(line) <= WIDTH else f"from {module} import (\n{_filled(names, 4)},\n)")
        sections.append("\n".join(lines))
    return "\n\n".join(sections)


def _filled(text: str, indent: int) -> str:
    return textwrap.fill(text, WIDTH, initial_indent=" " * indent, subsequent_indent=" " * indent)


def laid_out(source: str) -> str:
    """`source` is as `ast.unparse` writes it. The layout never changes what it means."""
    try:
        text = "\n".join(map(_line, source.split("\n")))
        return text if ast.dump(ast.parse(text)) == ast.dump(ast.parse(source)) else source
    except (SyntaxError, tokenize.TokenError):  # A docstring runs over several lines.
        return source


def _quoted(text: str) -> str:
    return repr(text) if '"' in text else '"' + repr('"' + text)[2:-1].replace("\\'", "'") + '"'


def _line(line: str) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    line, inner = line.lstrip(), indent + "    "
    tokens = [token for token in tokenize.generate_tokens(io.StringIO(line).readline) if token.string.strip()]
    pieces, depth, end = [""], 0, 0  # A line may break between two pieces.
    for at, token in enumerate(tokens):
        gap, word, end = line[end : token.start[1]], token.string, token.end[1]
        if token.type == tokenize.STRING and word[0] in "'\"" and word[:3] != '"""':
            value = ast.literal_eval(word)
            is_message = (
                not depth
                and at == len(tokens) - 1
                and tokens[0].string == "assert"
                and tokens[at - 1].string == ","
            )
            word = _quoted(value)
            if depth and "\n" in value.strip("\n"):
                word = "".join(f"\n{inner}{_quoted(part)}" for part in value.splitlines(keepends=True)) + (
                    f"\n{indent}" if tokens[at + 1].string == ")" else ""
                )
            elif is_message and len(indent + line) > WIDTH:
                parts = textwrap.wrap(
                    value,
                    WIDTH - len(inner) - 4,
                    drop_whitespace=False,
                    replace_whitespace=False,
                    expand_tabs=False,
                )
                word = "(" + "".join(f"\n{inner}{_quoted(part)}" for part in parts) + f"\n{indent})"
        if depth and at and (tokens[at - 1].string == "," or word in ("and", "or", "for")):
            pieces.append("")
        pieces[-1] += gap + word
        if token.type == tokenize.OP:
            depth += (word in "([{") - (word in ")]}")
    text = indent + pieces[0]
    for piece in pieces[1:]:
        fits = len(text.rpartition("\n")[2] + piece.partition("\n")[0]) <= WIDTH
        text += piece if fits else f"\n{inner}{piece.lstrip()}"
    return text
