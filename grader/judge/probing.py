"""How code behaves, beyond its values: `printed`, `written`, `seed`, `without` and `calls`."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from typing import Any, NoReturn

import numpy as np

from grader.errors import GraderError
from grader.judge.compare import Difference, Tolerance, difference
from grader.judge.conversation import Conversation, Local, SolutionError, Target
from grader.judge.matchers import COMPARISONS, Comparisons
from grader.judge.proxies import Asker, Handle, RemoteFunction
from grader.sandbox.child import probes
from grader.sandbox.parent.session import OnCallBack
from grader.sandbox.parent.supervision import Allowance, Stopped

MAX_FILE_BYTES = 50_000_000


def ask(conversation: Asker, service: str, /, *args: Any, **kwargs: Any) -> Any:
    return conversation.ask("call", f"<{service}>", None, (args, kwargs))


def ask_about(service: str, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Asks the solution that the function belongs to."""
    if not isinstance(function, RemoteFunction | Handle):
        raise TypeError("a function of `student` or `reference` is needed here")
    named = function.__name__ if isinstance(function, RemoteFunction) else function
    return ask(function._conversation, service, named, *args, **kwargs)


def fail(summary: str, detail: str = "") -> NoReturn:
    """Fails the check as a matcher does. Students see the summary, so it holds no value."""
    COMPARISONS.get(Comparisons()).last = Difference(summary, detail)
    raise AssertionError() if COMPARISONS.get(None) else AssertionError(Difference(summary, detail))


def printed(function: Any, /, *args: Any, **kwargs: Any) -> str:
    text = ask_about("printed", function, *args, **kwargs)
    if not isinstance(text, str):
        raise TypeError("what was printed is not text")
    return text


def written(conversation: Conversation, name: str) -> bytes:
    conversation.has_state = True
    content = ask(conversation, "file", str(name), MAX_FILE_BYTES)
    if not isinstance(content, bytes):
        fail(f"There is no file {name}. Write it in the folder that holds your work.")
    if len(content) > MAX_FILE_BYTES:
        fail(f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB.")
    return content


class OwnRandomState:
    """Solutions that run in the judge would otherwise draw from one generator, each moving it on for the other."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._states = random.getstate(), np.random.get_state()

    def begin(self, allowance: Allowance) -> None:
        self._target.begin(allowance)

    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        with probes.random_state_kept():
            random.setstate(self._states[0])
            np.random.set_state(self._states[1])
            reply = self._target.ask(request, on_call_back)
            self._states = random.getstate(), np.random.get_state()
        return reply


def seed(student: Conversation, reference: Conversation, number: int) -> None:
    for conversation in (student, reference):
        conversation.has_state = True
        if isinstance(conversation._target, Local):
            conversation._target = OwnRandomState(conversation._target)
    ask(student, "seed", int(number))
    with suppress(GraderError):  # There may be no solution. A check that goes on to use it is told so then.
        ask(reference, "seed", int(number))


@contextmanager
def without(conversation: Conversation, name: str) -> Iterator[None]:
    conversation.has_state = True
    try:
        ask(conversation, "hide", name)
    except NameError:  # The check may expect a NameError, but not for this reason.
        conversation.stopped = Stopped("undefined", f"{name} is not defined.")
        raise conversation.stopped from None
    try:
        yield
    finally:
        # A check that is stopped may leave the process alive, and later checks need the name.
        stop, conversation.stopped = conversation.stopped, None
        with suppress(Stopped, SolutionError):
            ask(conversation, "restore", name)
        conversation.stopped = stop or conversation.stopped


def calls(outer: Any, helper: str, /, *args: Any, **kwargs: Any) -> bool:
    def run(change: tuple[int, int] | None) -> Any:
        same_args, same_kwargs = [*map(_unspent, args)], {key: _unspent(kwargs[key]) for key in kwargs}
        return _comparable(ask_about("spy", outer, helper, change, *same_args, **same_kwargs))

    count, usual = run(None)
    problem = f"The code does not call {helper}."
    if count:
        problem = f"The code calls {helper}, but its answer does not depend on the result."
        for alteration in range(len(probes.ALTERATIONS) + 1):
            try:
                if difference(run((alteration, 10 * count + 100))[1], usual, Tolerance(0, 0)):
                    return True
            except SolutionError:
                return True
    COMPARISONS.get(Comparisons()).last = Difference(problem)
    return False


def _unspent(argument: Any) -> Any:
    """Sending a generator draws from it, and every run must get the same numbers."""
    return deepcopy(argument) if isinstance(argument, np.random.Generator) else argument


def _comparable(reply: Any) -> Any:
    """An argument that is not data has a new handle in every reply, which is no change."""
    count, (result, arguments, output) = reply
    return int(count), (result, tuple(value for value in arguments if not isinstance(value, Handle)), output)
