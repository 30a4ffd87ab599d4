"""Answers requests about one namespace: the student's, in a child, or the reference's, in the judge."""

import builtins
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import PurePath
from types import FrameType
from typing import Any, cast

import numpy as np

from grader.errors import GraderError
from grader.runner import wire
from grader.runner.arguments import Unpacker
from grader.runner.protocol import Answer, CallBack, Raised, Request, Returned, Undefined

MAX_PRINTED = 2000
MAX_CAUSES = 50

AskJudge = Callable[[CallBack], Answer]


def no_call_backs(call: CallBack) -> Answer:
    raise GraderError("nothing to call back")


class Printed(io.TextIOBase):
    """Stands for standard output. Keeps the start and drops the rest, so no amount of printing fails."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._text = ""

    def write(self, text: str) -> int:
        if len(self._text) < MAX_PRINTED:
            self._text += text[: MAX_PRINTED - len(self._text)]
        return len(text)

    def take(self) -> str:
        text, self._text = self._text, ""
        return _sendable(text)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        pass

    def reconfigure(self, **settings: object) -> None:
        pass

    def fileno(self) -> int:
        return 1

    @property
    def buffer(self) -> Any:
        return sys.__stdout__ and sys.__stdout__.buffer


class Callback:
    """A function that runs on the judge's side."""

    def __init__(self, host: "Host", target: str | int) -> None:
        self._host, self._target = host, target
        self.__name__ = str(target)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._host.call_back(self._target, args, kwargs)

    def __deepcopy__(self, memo: object) -> "Callback":
        return self  # scikit-learn's clone copies every parameter.


class Host:
    def __init__(self, namespace: dict[str, Any], file_name: str, ask_judge: AskJudge) -> None:
        self.namespace = namespace
        self.file_name = file_name
        self.ask_judge = ask_judge
        self.printed = Printed()
        # Entered while a reply is encoded, which is the grader's cost and not the solution's.
        self.sending: Callable[[], AbstractContextManager[object]] = nullcontext
        self._handles: list[Any] = []

    def answer(self, request: Request) -> Returned | Raised | Undefined:
        if request.first:
            self._handles.clear()
        if isinstance(request.target, str) and request.target not in self.namespace:
            return Undefined()
        try:
            return self._perform(request)
        except (Exception, SystemExit, KeyboardInterrupt, GeneratorExit) as error:
            return self.describe(error)

    def describe(self, error: BaseException) -> Raised:
        frames, trace = [], error.__traceback__
        while trace:
            frames.append((trace.tb_frame, trace.tb_lineno))
            trace = trace.tb_next
        line = self.innermost_line(reversed(frames))
        del frames
        error.__traceback__ = None  # Frees what a runaway allocation holds.
        try:
            text = _sendable(str(error)[:MAX_PRINTED])
        except Exception:
            text = ""
        causes = list(_causes(error))
        missing = next((cause.name for cause in causes if isinstance(cause, ModuleNotFoundError)), None)
        # A URLError is an OSError with no number, around the one that has it.
        failed = next((cause for cause in causes if isinstance(cause, OSError) and cause.errno), OSError())
        return Raised(
            type(error).__name__,
            nearest_builtin(error).__name__,
            text,
            line,
            self.printed.take(),
            missing_module=_name(missing),
            errno=int(failed.errno) if isinstance(failed.errno, int) and abs(failed.errno) < 2**31 else None,
            filename=_name(failed.filename),
        )

    def innermost_line(self, frames: Iterable[tuple[FrameType, int]]) -> int | None:
        return next((line for frame, line in frames if frame.f_code.co_filename == self.file_name), None)

    def call_back(self, target: str | int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        def pass_on(value: Any) -> int:
            # A helper that takes a generator gets one seeded from it; -1 and below are those seeds.
            return (
                -1 - int(value.integers(2**62))
                if isinstance(value, np.random.Generator)
                else self._keep(value)
            )

        answer = self.ask_judge(CallBack(target, wire.encode((args, kwargs), pass_on)))
        value = self._unpack(answer.content, None)
        if answer.is_error:
            raise value
        return value

    def _perform(self, request: Request) -> Returned:
        target = request.target
        value = self.namespace[target] if isinstance(target, str) else self._handles[target]
        if request.attribute is not None:
            value = getattr(value, request.attribute)
        watched = None
        if request.action == "call" and request.times is not None:
            calls = (self._unpack(request.arguments, repeat) for repeat in range(request.times))
            value = [value(*args, **kwargs) for args, kwargs in calls]
        elif request.action == "call":
            args, kwargs = self._unpack(request.arguments, None)
            value = value(*args, **kwargs)
            watched = [*args, *kwargs.values()] if request.watch else None
        with self.sending():
            left = None if watched is None else wire.encode(watched, lambda other: 0)
            return Returned(wire.encode(value, self._keep), self.printed.take(), left)

    def _unpack(self, content: bytes, repeat: int | None) -> Any:
        def resolve(kind: str, number: int) -> Any:
            if kind == "seed":
                return np.random.default_rng(number + (repeat or 0))
            return self._handles[number] if kind == "handle" else Callback(self, number)

        return Unpacker(content, resolve).load()

    def _keep(self, value: Any) -> int:
        self._handles.append(value)
        return len(self._handles) - 1


def nearest_builtin(error: BaseException) -> type:
    """The closest class that the other process is sure to know."""
    known: type = next(kind for kind in type(error).__mro__ if getattr(builtins, kind.__name__, None) is kind)
    return known


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error, and then those that led to it, nearest first."""
    found = [error]
    for cause in found:
        yield cause
        for earlier in (vars(cause).get("reason"), cause.__cause__, cause.__context__):
            is_new = isinstance(earlier, BaseException) and not any(earlier is seen for seen in found)
            if is_new and len(found) < MAX_CAUSES:
                found.append(cast(BaseException, earlier))


def _name(name: object) -> str | None:
    if not isinstance(name, str | bytes | PurePath):
        return None
    return _sendable(os.fsdecode(name)[:MAX_PRINTED])


def _sendable(text: str) -> str:
    return text.encode(errors="replace").decode()
