"""Parses Python as students leave it: what is broken is set aside, and every line keeps its number."""

import ast
import re
import warnings
from codeop import PyCF_ALLOW_INCOMPLETE_INPUT  # type: ignore[attr-defined]
from dataclasses import dataclass, field

from grader.submission.jupyter import translate_line

MAX_PARSED_CHARACTERS = 10_000_000  # Each syntax error has the code around it parsed again.
_COST_OF_A_PARSE = 200  # As characters, however short the text.
_CUT_SHORT = "incomplete input"

_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINITION = re.compile(r"\s*+(?:async\s++)?(?:def|class)\s++(\w+)", re.IGNORECASE)
_QUOTED_OR_NO_BREAK_SPACE = re.compile(r"""("(?>[^"\\]|\\.)*+"?|'(?>[^'\\]|\\.)*+'?)|\xa0""")
_ASSIGNMENT = re.compile(r"(\w++)\s*+(?::[^=]++)?=(?!=)")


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
    """Adds the statements of `lines[start:stop]`, one script or cell. Repairs are made in `lines`.

    After an error it reads one statement, then twice as many lines each time, so no error costs the whole file.
    """
    size = stop - start
    while start < stop:
        heads = (at for at in range(start + size, stop) if _STARTS_STATEMENT.match(lines[at]))
        end = next(heads, stop)
        outcome = _attempt(lines, start, end, parsed, may_go_on=end < stop)
        size = 2 * (end - start)
        if not isinstance(outcome, SyntaxError):
            parsed.statements += outcome
            start = end
        elif outcome.msg != _CUT_SHORT:
            start, size = _get_past(outcome, lines, start, end, stop, parsed), 1


def _get_past(error: SyntaxError, lines: list[str], start: int, end: int, stop: int, parsed: Parsed) -> int:
    """Repairs or sets aside the first fault in `lines[start:end]`. Returns where to read on."""
    outcome: list[ast.stmt] | SyntaxError = error
    while isinstance(outcome, SyntaxError):
        culprit = min(max((outcome.lineno or 1) - 1, start), end - 1)
        if _repair_spaces(lines, culprit, outcome, parsed) or _repair_ipython(lines, culprit, stop, parsed):
            return start
        # An open quote or bracket is reported late, so step back until what comes before is whole.
        end = _statement_start(lines, start, culprit, outcome)
        outcome = _attempt(lines, start, end, parsed) if end > start else []
    parsed.statements += outcome
    return _set_aside(lines, end, stop, parsed)


def _attempt(
    lines: list[str], start: int, stop: int, parsed: Parsed, may_go_on: bool = False
) -> list[ast.stmt] | SyntaxError:
    text = "\n".join(lines[start:stop]) + "\n"
    parsed.characters += len(text) + _COST_OF_A_PARSE
    if parsed.characters > MAX_PARSED_CHARACTERS:
        raise TooBroken
    # Blank lines are the quickest way to the right line numbers, unless they would dwarf the text.
    padding = start if start < 50 * len(text) else 0
    flags = ast.PyCF_ONLY_AST | PyCF_ALLOW_INCOMPLETE_INPUT * may_go_on
    try:
        with warnings.catch_warnings(action="ignore"):
            module: ast.Module = compile("\n" * padding + text, "", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) + start - padding
        return error
    except (RecursionError, MemoryError, ValueError):
        return SyntaxError("the code is nested too deeply", ("", stop, 0, ""))
    return (module if padding == start else ast.increment_lineno(module, start)).body


def _repair_spaces(lines: list[str], index: int, error: SyntaxError, parsed: Parsed) -> bool:
    """Code that is pasted from a page or a slide brings no-break spaces. Those in strings stay."""
    if not error.msg.endswith("U+00A0"):
        return False
    spaced = _QUOTED_OR_NO_BREAK_SPACE.sub(lambda found: found[1] or " ", lines[index])
    if spaced == lines[index]:
        return False
    lines[index] = spaced
    parsed.repairs.append((index + 1, "Read the no-break spaces in this line as spaces."))
    return True


def _repair_ipython(lines: list[str], index: int, stop: int, parsed: Parsed) -> bool:
    # One magic may stand inside another, but a line that holds thousands is not peeled one by one.
    if [line for line, _ in parsed.repairs[-3:]] == [index + 1] * 3 or not translate_line(lines[index]):
        return False
    last = next((at for at in range(index, stop) if not lines[at].endswith("\\")), stop - 1)
    joined = " ".join(line.removesuffix("\\") for line in lines[index : last + 1])
    if translation := translate_line(joined):
        lines[index : last + 1] = [translation.code, *[""] * (last - index)]
        parsed.repairs.append((index + 1, translation.note))
    return bool(translation)


def _statement_start(lines: list[str], start: int, index: int, error: SyntaxError) -> int:
    if isinstance(error, IndentationError) and error.msg.startswith(("unindent", "unexpected indent")):
        above = next((lines[at] for at in range(index - 1, start - 1, -1) if lines[at].strip()), "")
        if error.msg.startswith("unindent"):
            is_finished = bool(_DEFINITION.match(lines[index])) or above.split()[:1] == ["return"]
        else:
            is_finished = above.startswith(("import ", "from "))
        if is_finished:
            return index  # A stray space must not cost the function or the import above.
    upwards = (at for at in range(index, start - 1, -1) if at == start or not lines[at - 1].endswith("\\"))
    heads = (at for at in upwards if _STARTS_STATEMENT.match(lines[at]))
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
