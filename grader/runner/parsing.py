"""Parses Python as students leave it: what is broken is set aside, and every line keeps its number."""

import ast
import re
import warnings
from dataclasses import dataclass, field

MAX_PARSED_CHARACTERS = 10_000_000  # Each syntax error has part of the file parsed again.

_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(\w+)\s*(?::[^=]+)?=(?!=)")
_TIMED = re.compile(r"(\s*(?:\w+\s*=\s*)?)%time\s+(.+)")
_RUN = re.compile(r"%run\s+(?:-i\s+)?(?:\./)?([A-Za-z_]\w*)(?:\.py)?\s*")
_IPYTHON_ONLY = re.compile(r"(\s*)(?:[%!?].*|[\w, ]+=\s*[%!].*|[\w.]+\?\??\s*|(?:pip3?|conda) install .*)")


@dataclass
class Broken:
    """Top-level code that is not valid Python."""

    line: int  # Of the error.
    message: str
    names: list[str]  # What it was meant to define.
    last_line: int
    is_definition: bool


@dataclass
class Parsed:
    statements: list[ast.stmt | Broken] = field(default_factory=list)
    repairs: list[tuple[int, str]] = field(default_factory=list)
    characters: int = 0  # The work done so far.


class TooBroken(Exception):
    pass


def parse_lines(lines: list[str], start: int, stop: int, parsed: Parsed) -> None:
    """Adds the statements of `lines[start:stop]`, one script or cell. Repairs are made in `lines`."""
    while True:
        end = stop
        outcome = _attempt(lines, start, end, parsed)
        while isinstance(outcome, SyntaxError):
            culprit = min(max((outcome.lineno or 1) - 1, start), end - 1)
            if _repair_ipython(lines, culprit, parsed):
                break
            # An open quote or bracket is reported late, so step back until what comes before is whole.
            end = _statement_start(lines, start, culprit, outcome)
            outcome = _attempt(lines, start, end, parsed)
        else:
            parsed.statements += outcome
            start = end if end == stop else _set_aside(lines, end, stop, parsed)
            if start == stop:
                return


def _attempt(lines: list[str], start: int, stop: int, parsed: Parsed) -> list[ast.stmt] | SyntaxError:
    text = "\n".join(lines[start:stop]) + "\n"
    parsed.characters += len(text) + start // 10
    if parsed.characters > MAX_PARSED_CHARACTERS:
        raise TooBroken
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n" * start + text).body
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):
        return SyntaxError("the code is nested too deeply", ("", stop, 0, ""))


def _repair_ipython(lines: list[str], index: int, parsed: Parsed) -> bool:
    """Only a line that Python has refused is treated as IPython's, so strings and `% 2` are never touched."""
    if timed := _TIMED.fullmatch(lines[index]):
        lines[index] = timed[1] + timed[2]
        parsed.repairs.append((index + 1, "Ran this line without %time."))
    elif run := _RUN.fullmatch(lines[index]):
        lines[index] = f"from {run[1]} import *"
        parsed.repairs.append((index + 1, "Ran this line as an import."))
    elif magic := _IPYTHON_ONLY.fullmatch(lines[index]):
        lines[index] = magic[1] + "pass"
        parsed.repairs.append((index + 1, "Left out a line that only Jupyter or a shell understands."))
    else:
        return False
    return True


def _statement_start(lines: list[str], start: int, index: int, error: SyntaxError) -> int:
    if isinstance(error, IndentationError) and error.msg.startswith("unindent"):
        above = next((lines[at] for at in range(index - 1, start - 1, -1) if lines[at].strip()), "")
        if _DEFINITION.match(lines[index]) or above.split()[:1] == ["return"]:
            return index  # A stray space must not cost the finished function above.
    heads = (at for at in range(index, start - 1, -1) if _STARTS_STATEMENT.match(lines[at]))
    first = next(heads, start)
    for earlier in heads:
        if not lines[earlier].startswith("@"):
            break
        first = earlier
    return first


def _set_aside(lines: list[str], start: int, stop: int, parsed: Parsed) -> int:
    """Deals with the statement at `start`, which does not parse where it stands. Returns where the next begins."""
    end, head = start + 1, lines[start]
    while end < stop and (head.startswith("@") or not _STARTS_STATEMENT.match(lines[end])):
        head = lines[end] if _STARTS_STATEMENT.match(lines[end]) else head
        end += 1
    outcome = _attempt(lines, start, end, parsed)
    if isinstance(outcome, IndentationError) and _repair_tabs(lines, start, end, parsed):
        outcome = _attempt(lines, start, end, parsed)
    if not isinstance(outcome, SyntaxError):
        parsed.statements += outcome
        return end
    names = _intended_names(lines[start:end])
    is_definition = any(_DEFINITION.match(line) or "= lambda" in line for line in lines[start:end])
    previous = parsed.statements[-1] if parsed.statements else None
    if not names and isinstance(previous, Broken) and previous.last_line == start:
        previous.last_line = end  # The rest of the same accident.
    else:
        line = min(max(outcome.lineno or 0, start + 1), end)
        # The message's own line numbers would be wrong in a notebook.
        message = re.sub(r" \(detected at line \d+\)| on line \d+", "", outcome.msg)
        parsed.statements.append(
            Broken(line, f"{type(outcome).__name__}: {message}", names, end, is_definition)
        )
    return end


def _repair_tabs(lines: list[str], start: int, stop: int, parsed: Parsed) -> bool:
    spaced = [re.sub(r"^[ \t]+", lambda indent: indent[0].expandtabs(4), line) for line in lines[start:stop]]
    if isinstance(_attempt(spaced, 0, len(spaced), parsed), SyntaxError):
        return False
    lines[start:stop] = spaced
    parsed.repairs.append((start + 1, "Tabs and spaces were mixed here; each tab was read as four spaces."))
    return True


def _intended_names(lines: list[str]) -> list[str]:
    head = next((line for line in lines if line.strip() and not line.startswith(("@", "#"))), "")
    if found := _DEFINITION.match(head) or _ASSIGNMENT.match(head):
        return [found[1]]
    return [found[1] for line in lines if (found := _DEFINITION.match(line))]
