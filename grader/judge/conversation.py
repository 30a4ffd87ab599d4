"""The calls that one run of one check makes on one solution."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from types import FunctionType, MethodType
from typing import Any, Literal, NoReturn, Protocol

import numpy as np

from grader.course.folder import MODULE_PREFIX
from grader.course.topic import Topic
from grader.errors import GraderError
from grader.files import printable
from grader.judge.compare import Tolerance, difference
from grader.judge.formatting import Code
from grader.judge.proxies import Handle, RemoteFunction, Stream
from grader.sandbox.child import services
from grader.sandbox.child.host import UNREADABLE, Host, nearest_builtin, no_call_backs
from grader.sandbox.parent.session import OnCallBack
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.sandbox.protocol import wire
from grader.sandbox.protocol.arguments import Packer, Reference, Unpacker, is_importable
from grader.sandbox.protocol.messages import (
    Answer,
    CallBack,
    Raised,
    Request,
    Returned,
    Undefined,
    decode_order,
    decode_reply,
    encode,
)

_NO_ARGUMENTS = Packer(lambda value: None).pack(((), {}))


class Target(Protocol):
    """A loaded solution: a `Session` for student code, or `Local` for the course's own."""

    def begin(self, allowance: Allowance) -> None: ...
    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes: ...


class Local:
    """Trusted code in this process, behind the same wire as a child, so that checks see the same things."""

    def __init__(
        self,
        namespace: dict[str, Any],
        answers: dict[bytes, bytes] | None = None,
        replaced_services: dict[str, Callable[..., Any]] | None = None,
    ) -> None:
        self._answers = answers or {}
        self._host = Host(namespace, "", no_call_backs)
        services.install(self._host)
        self._host.services |= replaced_services or {}

    def begin(self, allowance: Allowance) -> None:
        pass

    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        self._host.ask_judge = on_call_back or no_call_backs
        return self._answers.get(request) or encode(self._host.answer(decode_order(request)))


class Opaque(Code):
    """An object that stayed with the solution, as it is shown and compared afterwards."""

    __slots__ = ()


@dataclass(frozen=True)
class Call:
    """One request and its final reply, as they travelled."""

    sent: bytes
    received: bytes
    callbacks: Sequence[Callable[..., Any]] = ()

    @cached_property
    def request(self) -> Request:
        request: Request = decode_order(self.sent)
        return request

    @property
    def reply(self) -> Returned | Raised | Undefined:
        reply = decode_reply(self.received)
        assert isinstance(reply, Returned | Raised | Undefined)  # A target lets nothing else through.
        return reply

    @property
    def has_arguments(self) -> bool:
        return self.request.arguments not in (b"", _NO_ARGUMENTS)

    def value(self) -> Any:
        """A fresh copy of what was returned; None if nothing was."""
        reply = self.reply
        if not isinstance(reply, Returned):
            return None
        return wire.decode(reply.value, lambda number, kind: Opaque(f"<{kind} object>"))

    def arguments(self, *, shown: bool = False) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Fresh copies; or, to be shown, with Python in place of generators and functions."""

        def resolve(kind: str, number: int) -> Any:
            if kind == "seed":
                return Code(f"np.random.default_rng({number})") if shown else np.random.default_rng(number)
            if kind == "handle":
                return Opaque("result")
            function = self.callbacks[number]
            return Code(function.__doc__ or function.__name__.strip("<>")) if shown else function

        return Unpacker(self.request.arguments, resolve).load() if self.request.arguments else ((), {})

    def changed_arguments(self) -> list[int]:
        """The positions of the arguments that a watched call altered."""
        reply = self.reply
        if not isinstance(reply, Returned) or reply.arguments is None:
            return []
        args, kwargs = self.arguments()
        sent = wire.encode([*args, *kwargs.values()], lambda other: 0, None)
        before, after = (
            wire.decode(content, lambda number, kind: None) for content in (sent, reply.arguments)
        )
        pairs = enumerate(zip(before, after, strict=True))
        return [at for at, (old, new) in pairs if difference(new, old, Tolerance(0, 0))]


class SolutionError(Exception):
    """What a solution raised, rebuilt in the check as a subclass of the nearest built-in exception."""

    raised: Raised


@cache
def _error_class(builtin: str, is_linear_algebra: bool) -> type[SolutionError]:
    base = np.linalg.LinAlgError if is_linear_algebra else getattr(builtins, builtin, None)
    if not (isinstance(base, type) and issubclass(base, Exception)) or base in (Exception, ExceptionGroup):
        return SolutionError
    members = {"__init__": Exception.__init__, "__str__": Exception.__str__}
    return type(base.__name__, (SolutionError, base), members)


class Conversation:
    """`earlier` holds calls that the target has already answered: they are not made twice."""

    def __init__(
        self, topic: Topic, task: str, target: Target, *, watch: bool = False, earlier: Sequence[Call] = ()
    ) -> None:
        self.topic, self._task, self._target, self._watch = topic, task, target, watch
        self._earlier = list(earlier)
        self._callbacks: list[Callable[..., Any]] = []
        self.calls: list[Call] = []
        self.empty_answers = 0
        self.stopped: Stopped | None = None
        self.fault: GraderError | None = None  # The grader's own failure to carry a value.
        self.is_lazy = False  # Whether the check steps through generators, in place of getting lists.
        self.has_state = False  # Whether a reply can depend on more than its request.

    def ask(
        self,
        action: Literal["call", "read"],
        target: str | int,
        attribute: str | None = None,
        arguments: tuple[tuple[Any, ...], dict[str, Any]] | None = None,
        *,
        times: int | None = None,
        watch: bool = False,
        lazy: bool | None = None,
    ) -> Any:
        if self.stopped:
            raise self.stopped
        task = (
            target
            if isinstance(target, str) and self.topic.task(target) and not self.topic.is_notebook
            else self._task
        )
        packed = b"" if arguments is None else Packer(self._refer).pack(arguments)
        exact = self.topic.is_notebook  # Its checks may have come from tools that see the values themselves.
        lazy = (self.is_lazy or exact) if lazy is None else lazy
        request = Request(
            task, action, target, attribute, packed, times, watch or self._watch, not self.calls, lazy, exact
        )
        try:
            return self._interpret(request, self._exchange(encode(request)))
        except Stopped as stop:
            self.stopped = stop  # Kept, so that not even a bare `except` in a check loses it.
            raise

    def answer_in(self, call: Call) -> Any:
        """What `ask` gives for a call that has been made already."""
        self.calls.append(call)
        return self._interpret(call.request, call)

    def _exchange(self, sent: bytes) -> Call:
        number = len(self.calls)
        if number < len(self._earlier) and self._earlier[number].sent == sent:
            call = self._earlier[number]
        else:
            self._earlier = []
            received = self._target.ask(sent, self._on_call_back if self._callbacks else None)
            call = Call(sent, received, tuple(self._callbacks))
        self.calls.append(call)
        return call

    def _interpret(self, request: Request, call: Call) -> Any:
        reply = call.reply
        if isinstance(reply, Undefined):
            raise Stopped("undefined", f"{request.target} is not defined.")
        if isinstance(reply, Raised):
            if reply.kind == UNREADABLE:
                self._fail("the arguments cannot be rebuilt in another process. Pass plain data.", reply.text)
            self.empty_answers += request.attribute == "__next__" and reply.builtin == "StopIteration"
            _raise(reply)
        try:
            value = wire.decode(reply.value, self._handle)
        except wire.TooLarge as error:
            self.calls.pop()
            raise Stopped("size", f"The answer cannot be read: {error}.") from None
        except wire.WireError as error:
            self.calls.pop()
            if error.__cause__ is None:  # No library failed on it: our encoder never wrote these bytes.
                raise Stopped("crash", "The code interfered with the grader's connection.") from None
            self._fail("the grader cannot read this kind of answer.", repr(error.__cause__))
        self.empty_answers += _is_empty(value)
        return value

    def _fail(self, problem: str, cause: str) -> NoReturn:
        self.fault = GraderError(f"{problem} ({printable(cause, 200)})")
        raise self.fault

    def _handle(self, number: int, kind: str) -> Any:
        self.has_state = True
        return (Stream if kind == wire.ITERATOR else Handle)(self, number, kind)

    def _refer(self, value: Any) -> Reference | None:
        if isinstance(value, Handle) and value._conversation is self:
            return Reference("handle", value._number)
        is_function = isinstance(value, FunctionType | MethodType)
        owner = value if is_function or isinstance(value, type) else type(value)
        is_the_courses = str(getattr(owner, "__module__", "")).startswith(MODULE_PREFIX)
        if isinstance(value, RemoteFunction) or (
            is_function and (is_the_courses or not is_importable(value))
        ):
            self.has_state = True
            self._callbacks.append(value)
            return Reference("callback", len(self._callbacks) - 1)
        if is_the_courses or isinstance(value, Handle):
            raise GraderError(
                f"a {owner.__name__} cannot be an argument: the course's code never enters a student's process. "
                "Pass data, library objects or functions."
            )
        return None

    def _on_call_back(self, call: CallBack) -> Answer:
        def perform() -> Any:
            args, kwargs = call_back_arguments(call)
            return self._callbacks[int(call.target)](*args, **kwargs)

        return answer_with(perform, self._refer)


def _is_empty(value: Any) -> bool:
    """A generator holds nothing itself: each item that it yields is an answer of its own."""
    if isinstance(value, Handle | dict):
        return isinstance(value, Stream)
    return not value if isinstance(value, list | tuple) else getattr(value, "size", 1) == 0


def call_back_arguments(call: CallBack) -> tuple[tuple[Any, ...], dict[str, Any]]:
    def fetch(number: int, kind: str) -> Any:
        if number >= 0:
            raise wire.WireError("only data can be passed to this function")
        return np.random.default_rng(-1 - number)

    args, kwargs = wire.decode(call.arguments, fetch)
    return args, kwargs


def answer_with(perform: Callable[[], Any], refer: Callable[[Any], Reference | None]) -> Answer:
    try:
        return Answer(Packer(refer).pack(perform()), is_error=False)
    except Exception as error:
        known = nearest_builtin(error)
        plain = (
            known
            if known in (ValueError, TypeError, KeyError, IndexError, ZeroDivisionError)
            else RuntimeError
        )
        return Answer(Packer(refer).pack(plain(str(error)[:500])), is_error=True)


def _raise(reply: Raised) -> NoReturn:
    if reply.builtin == "NotImplementedError":
        raise Stopped("unfinished", "The code raised NotImplementedError.", reply.line)
    if reply.builtin == "RecursionError":
        raise Stopped(
            "crash", "The code passed Python's recursion limit. Does the recursion end?", reply.line
        )
    if reply.builtin in ("SystemExit", "KeyboardInterrupt", "GeneratorExit", "BaseException"):
        raise Stopped("crash", "The code tried to end the Python process.", reply.line)
    error = _error_class(reply.builtin, reply.kind == "LinAlgError")(reply.text)
    error.raised = reply
    raise error
