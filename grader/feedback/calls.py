"""A check's calls as Python that a student can paste below their own code."""

import re
from collections.abc import Iterator
from typing import Any

from grader.feedback.scenarios import PRINTED
from grader.judge.conversation import Call, Opaque
from grader.judge.formatting import Code, as_code, is_pandas
from grader.sandbox.protocol import wire
from grader.sandbox.protocol.arguments import Unpacker
from grader.sandbox.protocol.messages import Raised

MAX_LINE = 90
_IMPORTS = {
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "datetime.": "import datetime",
    "islice(": "from itertools import islice",
    "Fraction(": "from fractions import Fraction",
    "Decimal(": "from decimal import Decimal",
    "PosixPath(": "from pathlib import PosixPath",
}


def script(calls: list[Call], *, shows_every_call: bool = False) -> str:
    """The last call, after those that made or changed the objects that it uses."""
    makers: list[int] = []  # The call that gave each handle.
    needs: list[set[int]] = []
    for at, call in enumerate(calls):
        needs.append(
            {at}.union(*(needs[makers[handle]] for handle in _handles_in(call) if handle < len(makers)))
        )
        makers += [at] * (_handles_from(call) if call is not calls[-1] else 0)
    kept = set(needs[-1])
    if shows_every_call:  # An error that the check asked for would end the example early.
        kept |= {at for at, call in enumerate(calls) if not isinstance(call.reply, Raised)}
    objects = {at for at in kept if calls[at].request.action == "call"} - {len(calls) - 1}
    for at, call in enumerate(calls):
        is_seed = call.request.target == "<seed>"
        if is_seed or (call.request.action == "call" and not objects.isdisjoint(needs[at])):
            kept |= needs[at]

    names: dict[int, str] = {}  # By handle.
    imports: set[str] = set()
    lines, made = [], 0
    for at in sorted(kept):
        text = _expression(calls[at], names)
        imports.update(_estimators_in(calls[at].arguments(shown=True)))
        handles = [handle for handle, maker in enumerate(makers) if maker == at]
        if handles and calls[at].request.action == "read":
            names |= dict.fromkeys(handles, text)
        elif handles and any(at in needs[later] for later in kept if later > at):
            made += 1
            name = f"result{made}" if made > 1 else "result"
            is_whole = len(handles) == 1 and not isinstance(calls[at].value(), list | tuple)
            parts = calls[at].value() if not is_whole else ()
            places = [f"{name}[{place}]" for place, part in enumerate(parts) if isinstance(part, Opaque)]
            names |= dict(zip(handles, [name] if is_whole else places, strict=False))
            lines.append(f"{name} = {text}")
        else:
            lines.append(text)
    return "\n".join([*sorted(imports), *lines])


def with_imports(call: str, own_code: str) -> str:
    """With the imports that it needs and the student's file lacks."""
    lines = [
        line
        for use, line in _IMPORTS.items()
        if re.search(rf"(?<![\w.'\"]){re.escape(use)}", call)
        and not re.search(rf"^{line}\b", f"{own_code}\n{call}", re.MULTILINE)
    ]
    return "\n".join([*lines, call])


def is_pasteable(call: str) -> bool:
    """Whether nothing was cut, and every argument has a form in Python."""
    try:
        compile(call, "<example>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


def _handles_from(call: Call) -> int:
    found: list[int] = []
    if content := getattr(call.reply, "value", None):
        wire.decode(content, lambda number, kind: found.append(number))
    return len(found)


def _handles_in(call: Call) -> list[int]:
    request = call.request
    found = [request.target] if isinstance(request.target, int) else []
    if b"handle" in request.arguments:
        Unpacker(
            request.arguments, lambda kind, number: found.append(number) if kind == "handle" else None
        ).load()
    return found


def _expression(call: Call, names: dict[int, str]) -> str:
    request = call.request
    target = request.target if isinstance(request.target, str) else names.get(request.target, "result")
    args, kwargs = call.arguments(shown=True)
    handles = iter(_handles_in(call)[isinstance(request.target, int) :])
    args = tuple(
        Code(names.get(next(handles, -1), each)) if isinstance(each, Opaque) else each for each in args
    )
    if target == "<seed>":
        return f"import random\nrandom.seed({args[0]})\nnp.random.seed({args[0]})"
    if target == PRINTED:
        target, args = args[0], args[1:]
    if request.attribute in ("__len__", "__iter__", "__next__"):
        return f"{request.attribute.strip('_')}({target})"
    if request.attribute in ("__getitem__", "__contains__"):
        item = as_code(args[0])
        return f"{target}[{item}]" if request.attribute == "__getitem__" else f"{item} in {target}"
    if request.action == "read" and isinstance(request.target, int) and not request.attribute:
        return f"list({target})"
    text = f"{target}.{request.attribute}" if request.attribute else target
    if request.action == "read":
        return text
    parts = [*map(_argument, args), *(f"{name}={_argument(value)}" for name, value in kwargs.items())]
    is_long = len(", ".join(parts)) > MAX_LINE
    text += "(\n" + "".join(f"    {part},\n" for part in parts) + ")" if is_long else f"({', '.join(parts)})"
    if request.times:
        return f"[{text.replace('default_rng(', 'default_rng(i + ')} for i in range({request.times})]"
    return text


def _argument(value: Any) -> str:
    made_by = value.attrs.get("shown_as") if is_pandas(value, "DataFrame", "Series") else None
    return as_code(Code(made_by) if made_by else value)


def _estimators_in(value: Any) -> Iterator[str]:
    """They are shown by their class's name, which the student may not have imported."""
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _estimators_in(part)
    elif hasattr(type(value), "get_params"):
        yield f"from {type(value).__module__.partition('._')[0]} import {type(value).__name__}"
        yield from _estimators_in(value.get_params(deep=False))
