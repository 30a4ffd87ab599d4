"""Translates Jupyter's own syntax into Python, line for line. No shell ever runs.

IPython's transformer is no use here: it hides the code of `%time` in a string, and moves lines.
"""

import ast
import re
from typing import NamedTuple

RUNTIME = "grader.sandbox.child.magics"

# Each magic that later code can depend on, and the function in `magics` that does its work.
_EMULATED = {
    name: name for name in ("cd", "pushd", "popd", "pwd", "mkdir", "env", "run", "autoreload", "timeit")
}
_EMULATED |= {"set_env": "env", "sql": "sql"}
_EMULATED_CELLS = {"writefile": "writefile", "file": "writefile", "timeit": "timeit", "sql": "sql"}
_LAYS_OUT_FILES = ("unzip", "tar", "gunzip", "cp", "mv", "wget", "curl")
_RUN_THEIR_CODE = ("time", "prun", "capture")
_PYLAB = "from pylab import *; import numpy, matplotlib, pylab, numpy as np, matplotlib.pyplot as plt"

# These see whatever students type, so they never backtrack.
_ESCAPED = re.compile(r"(\s*+)([\w, .\[\]()*'\"]++=\s*+)?([%!?])(\w*+)(.*)")
_CELL_MAGIC = re.compile(r"\s*+%%(\w++)(.*)")
_HELP = re.compile(r"(\s*+)[\w.*]++\?\??\s*+")
_INSTALL = re.compile(
    r"(\s*+)(?:pip3?|conda|mamba|uv|python3? -m pip) (?:install|uninstall|list|show|freeze)\b.*"
)
_WITHOUT_PERCENT = re.compile(
    r"(?:cd|pushd|mkdir|env|set_env|run|time|timeit|prun|autoreload|pylab|ls|ll|cat|cp|mv|rm|load_ext|matplotlib)"
    r" ++(?!-=|/=|//)[\w.~/\"'${-].*"
)
_LONE_COMMAND = re.compile(r"\s*+(?:pwd|popd|ls|cd|(?:cd|ls) ++[/-][\w/.-]*+)\s*+")
_PROFILER_OPTIONS = re.compile(r"(?>--no-raise-error\s++|-[lsTD]\s++\S++\s++|-[rq]\s++)*+")
_WORD = re.compile(r"""(?>"[^"]*+"|'[^']*+'|\\ |\S)++""")
_QUOTED = re.compile(r""""[^"]*+"|'[^']*+'""")
_SILENCING = re.compile(r"[12&]?>\s*+/dev/null|2>&1|\s#.*")
_SQL_OPTION = re.compile(
    r"\s*+(?:(--(?:save|with|alias|file|close)|-[SwAfx])[ =]\s*+(\S++)"
    r"|(--(?:no-execute|no-index|persist-replace|persist|append|connections)|-[NnPpl])(?!\S))"
)
_SQL_SHORT = {"S": "save", "A": "alias", "f": "file", "N": "no-execute", "n": "no-index", "p": "persist"}
_SQL_SHORT["P"] = "persist-replace"
_SQL_URL = re.compile(r"""\s*+(?:"([\w+]++://[^"]*+)"|'([\w+]++://[^']*+)'|([\w+]++://\S*+))""")
_SQL_TARGET = re.compile(r"\s*+((?!\d)\w++)\s*+=?\s*+<<")


class SqlCommand(NamedTuple):
    options: dict[str, str]
    url: str
    target: str  # The variable before `<<`.
    text: str


class Translation(NamedTuple):
    code: str
    note: str


class MagicCall(NamedTuple):
    function: str
    line: str
    body: str = ""


def translate_line(line: str) -> Translation | None:
    """For a line that Python has refused, so that strings and `% 2` are never touched."""
    left_out = "Left out a line that only Jupyter or a shell understands."
    if plain := _HELP.fullmatch(line) or _INSTALL.fullmatch(line):
        return Translation(f"{plain[1]}pass", left_out)
    magic = _ESCAPED.fullmatch(f"%{line}" if _WITHOUT_PERCENT.fullmatch(line) else line)
    if not magic:
        return None
    indent, target, escape, name, rest = magic.groups("")
    rest = rest.strip()
    if escape == "%" and name in _RUN_THEIR_CODE and rest:
        code = _PROFILER_OPTIONS.sub("", rest, count=1)
        return Translation(indent + target + code, f"Ran this line without %{name}.")
    if escape in "!%" and not target and shell_commands(name + magic[5]):
        return Translation(indent + _call("shell", name + magic[5]), f"Did what {escape}{name} does.")
    if escape == "%" and name == "config" and rest.startswith("SqlMagic.autopandas"):
        return Translation(indent + _call("configure_sql", rest), "Did what %config does.")
    if escape == "%" and name == "sql":
        target += _sql_assignment(rest, "")
    if (escape == "%" and name in _EMULATED) or (escape == "!" and name == "mkdir" and _is_one_command(rest)):
        return Translation(indent + target + _call(_EMULATED[name], rest), f"Did what {escape}{name} does.")
    if escape == "%" and name == "pylab":
        return Translation(indent + _PYLAB, "Made the imports that %pylab makes.")
    return Translation(f"{indent}pass", left_out)


def translate_cell(cell: str) -> tuple[str, list[tuple[int, str]]]:
    """A cell without its cell magics, and a note on each with the number of lines above it."""
    cell = _dedented(cell)
    if _LONE_COMMAND.fullmatch(cell):  # Python would take it for a variable, or a division.
        return re.sub(r"(?=\w)", "%", cell, count=1), []
    notes, above, position = [], 0, 0
    while magic := _CELL_MAGIC.match(cell, position):
        name, position, above = magic[1], magic.end(), above + magic[0].count("\n")
        if name in _RUN_THEIR_CODE:
            notes.append((above, f"Ran this cell without %%{name}."))
            continue
        code, note, body = "", f"Left out this %%{name} cell.", cell[position:]
        if name in _EMULATED_CELLS:
            code = _call(_EMULATED_CELLS[name], magic[2].strip(), body.removesuffix("\n")[1:] + "\n")
            code = (_sql_assignment(magic[2], body) if name == "sql" else "") + code
            note = f"Did what %%{name} does."
        return "\n" * above + code + "\n" * body.count("\n"), [*notes, (above, note)]
    return "\n" * above + (_dedented(cell[position:]) if position else cell), notes


def exported_magic(node: ast.AST) -> str | None:
    """The cell that a statement stands for, where Jupyter has saved a notebook as a script."""
    match node:
        case ast.Expr(value=call):
            target = ""
        case ast.Assign(targets=[ast.Name(id=name)], value=call):
            target = f"{name} = "
        case _:
            return None
    match call:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            match method, [getattr(argument, "value", None) for argument in arguments]:
                case "run_cell_magic", [str(magic), str(line), str(body)]:
                    return f"%%{magic} {line}\n{body}"
                case "run_line_magic", [str(magic), str(line)]:
                    return f"{target}%{magic} {line}"
                case "system", [str(line)]:
                    return f"!{line}"
    return None


def magic_call(node: ast.AST | None) -> MagicCall | None:
    """Recognises a statement that the translation made."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Call(ast.Name("__import__"), [ast.Constant(module)]), name), [_, *texts]
            )
        ) if module == RUNTIME and 1 <= len(texts) <= 2:
            return MagicCall(name, *(str(getattr(text, "value", "")) for text in texts))
    return None


def split_arguments(line: str) -> tuple[str, list[str]]:
    """The options that come first, run together, and the other words. Windows paths get forward slashes."""
    words = _words(line)
    first = next((at for at, word in enumerate(words) if word == "-" or word[:1] != "-"), len(words))
    return "".join(words[:first]), words[first:]


def appends(options: str, operands: list[str]) -> bool:
    """Whether a `%%writefile` adds to its file."""
    return "a" in options or not {"-a", "--append"}.isdisjoint(operands)


def shell_commands(line: str) -> list[list[str]]:
    """The words of each command in a line that only lays out files. Nothing for any other line."""
    parts = re.split(r"&&|;", _SILENCING.sub("", line))
    commands = [_words(part) for part in parts if _is_one_command(_QUOTED.sub("", part))]
    is_known = all(words[:1] and words[0] in (*_LAYS_OUT_FILES, "mkdir") for words in commands)
    does_more = any(words[:1] != ["mkdir"] for words in commands)
    return commands if is_known and does_more and len(commands) == len(parts) else []


def sql_command(line: str, body: str) -> SqlCommand:
    """The parts of a `%sql` line or a `%%sql` cell. What is not SQL comes first, in any order."""
    text, position, options, url, target = f"{line}\n{body}", 0, {}, "", ""
    while True:
        if found := _SQL_OPTION.match(text, position, len(line)):
            name = (found[1] or found[3]).lstrip("-")
            options[_SQL_SHORT.get(name, name)] = (found[2] or "").strip("\"'")
        elif not url and (found := _SQL_URL.match(text, position)):
            url = found[1] or found[2] or found[3]
        elif not target and (found := _SQL_TARGET.match(text, position)):
            target = found[1]
        else:
            return SqlCommand(options, url, target, text[position:])
        position = found.end()


def _sql_assignment(line: str, body: str) -> str:
    """`rows << SELECT` becomes a plain assignment, so that it is known which statement sets the name."""
    target = sql_command(line, body).target
    return target and f"{target} = "


def _words(line: str) -> list[str]:
    return [re.sub(r"""["']|\\(?= )""", "", word).replace("\\", "/") for word in _WORD.findall(line)]


def _call(function: str, *texts: str) -> str:
    return f"__import__({RUNTIME!r}, fromlist='*').{function}(globals(), {', '.join(map(repr, texts))})"


def _is_one_command(line: str) -> bool:
    return not re.search("[;&|<>]", line)


def _dedented(cell: str) -> str:
    """Jupyter forgives a cell that is indented as a whole."""
    first = re.search(r"^([ \t]*+)[^\s#]", cell, re.MULTILINE)
    return "\n".join(line.removeprefix(first[1]) for line in cell.split("\n")) if first and first[1] else cell
