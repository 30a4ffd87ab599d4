"""Answers requests about one namespace: the student's, in a child, or the reference's, in the judge."""

import builtins
import io
import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import partial
from pathlib import PurePath
from types import FrameType, FunctionType
from typing import Any, cast

import numpy as np

from grader.errors import GraderError
from grader.sandbox.protocol import wire
from grader.sandbox.protocol.arguments import Unpacker
from grader.sandbox.protocol.messages import Answer, CallBack, Raised, Request, Returned, Undefined

MAX_PRINTED = 2000
MAX_CAUSES = 50
UNREADABLE = (
    "unreadable arguments"  # The kind of a `Raised` that is the grader's fault. No class has this name.
)

# As Python does these, and not by looking up the method: it has fallbacks, and checks what comes back.
_OPERATIONS: dict[str | None, Callable[..., Any]] = {
    "__len__": len,
    "__contains__": operator.contains,
    "__iter__": iter,
    "__next__": next,
}

AskJudge = Callable[[CallBack], Answer]


def no_call_backs(call: CallBack) -> Answer:
    raise GraderError("nothing to call back")


def close_figures(numbers: Iterable[int] | None = None) -> None:
    """All of pyplot's, by default. A closed figure can still be read and drawn on."""
    with suppress(Exception):
        for number in open_figures() if numbers is None else numbers:
            sys.modules["matplotlib.pyplot"].close(number)


def open_figures() -> list[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return pyplot.get_fignums() if pyplot else []


class _Unreadable(Exception):
    """Arguments that could not be rebuilt, so that the solution was never called."""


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
        # What checks can ask for besides the solution's names. Each has a name that no variable can have.
        self.services: dict[str, Callable[..., Any]] = {}
        # These are called only in a notebook topic. It goes on from a question's place once that is checked.
        self.before_cell: list[Callable[[], None]] = []
        self.after_cell: list[Callable[[], None]] = []
        self.after_place: list[Callable[[], None]] = []
        self._handles: list[Any] = []

    def answer(self, request: Request) -> Returned | Raised | Undefined:
        if request.first:
            self._handles.clear()
            close_figures()
        if isinstance(request.target, str) and not (
            request.target in self.namespace or request.target in self.services
        ):
            return Undefined()
        try:
            return self._perform(request)
        except _Unreadable as error:
            return Raised(UNREADABLE, "Exception", _sendable(str(error)[:MAX_PRINTED]))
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
        value = self._unpack(answer.content, 0)[0]
        if answer.is_error:
            raise value
        return value

    def _perform(self, request: Request) -> Returned:
        target = request.target
        value = (
            self._handles[target]
            if isinstance(target, int)
            else self.services.get(target) or self.namespace[target]
        )
        if request.attribute in _OPERATIONS:
            value = partial(_OPERATIONS[request.attribute], value)
        elif request.attribute is not None:
            value = getattr(value, request.attribute)
        watched = None
        if request.action == "call" and request.times is not None:
            calls = (self._prepare_call(request, repeat) for repeat in range(request.times))
            value = [value(*args, **kwargs) for args, kwargs in calls]
        elif request.action == "call":
            args, kwargs = self._prepare_call(request, 0)
            value = value(*args, **kwargs)
            watched = [*args, *kwargs.values()] if request.watch else None
        return self._reply(request, value, watched)

    def _prepare_call(self, request: Request, repeat: int) -> Any:
        """Its arguments. Like a notebook's cell it gets a new figure, unless it goes on with an earlier result."""
        earlier_figures = open_figures()
        try:
            arguments, has_handle = self._unpack(request.arguments, repeat)
        except MemoryError:
            raise
        except Exception as error:
            raise _Unreadable(f"{type(error).__name__}: {error}") from None
        if earlier_figures and isinstance(request.target, str) and not has_handle:
            close_figures(earlier_figures)
        return arguments

    def _reply(self, request: Request, value: Any, watched: list[Any] | None) -> Returned:
        def read(iterator: Iterator[Any]) -> list[Any]:
            room.close()  # A generator's body is the solution's code.
            items = wire.drain(iterator)
            room.enter_context(self.sending())
            return items

        with ExitStack() as room:
            room.enter_context(self.sending())
            encoder = wire.Encoder(
                self._keep,
                None if request.lazy else read,
                self._graded_class(request.task),
                exact=request.exact,
            )
            content = cast(bytes, encoder.encode(value))  # A buffer serves, and spares a copy.
            left = None if watched is None else wire.encode(watched, lambda other: 0, None)
        return Returned(content, self.printed.take(), left)

    def _graded_class(self, task: str) -> type | None:
        """The task's class, if it has methods to check: it may be built on a list or a dict, yet is not data."""
        kind = self.namespace.get(task)
        if not isinstance(kind, type):
            return None
        methods = (name for name, member in vars(kind).items() if isinstance(member, FunctionType))
        return kind if any(not name.startswith("_") for name in methods) else None

    def _unpack(self, content: bytes, repeat: int) -> tuple[Any, bool]:
        """The value, and whether there is a handle in it."""
        kinds = set()

        def resolve(kind: str, number: int) -> Any:
            kinds.add(kind)
            if kind == "seed":
                return np.random.default_rng(number + repeat)
            return self._handles[number] if kind == "handle" else Callback(self, number)

        return Unpacker(content, resolve).load(), "handle" in kinds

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
