"""The process that runs one student's code, one request at a time."""

import os
import random
import shutil
import signal
import sys
from contextlib import suppress
from traceback import walk_stack
from types import FrameType, ModuleType
from typing import NoReturn

import grader
from grader.runner import host as hosting
from grader.runner.forbidding import WATCH, chose_to_call
from grader.runner.host import Host
from grader.runner.loading import StudentLoader
from grader.runner.protocol import (
    Answer,
    CallBack,
    Channel,
    Forbidden,
    Load,
    Loaded,
    Message,
    Opened,
    Probe,
    Progress,
    Request,
    Step,
    Stuck,
    decode_order,
    encode,
)

MAX_REPORTED_FAILURES = 200


class Child:
    """Making one fits this process for student code. A template makes one, and each of its forks serves."""

    def __init__(self) -> None:
        module = sys.modules["__main__"] = ModuleType("__main__")
        self._host = Host(vars(module), "", self._ask_judge)
        self._forbidden: dict[str, list[str]] = {}
        self._offences: dict[str, Forbidden] = {}
        self._own_files: set[str] = set()
        self._task: str | None = None
        self._is_loading = False
        sys.stdout = sys.stderr = self._host.printed
        # A notebook's self-check must not start another, and a copied file cannot be given a mode.
        vars(grader)["check"] = _do_nothing
        vars(shutil).update(copymode=_do_nothing, copystat=_do_nothing)
        vars(sys.modules["builtins"]).setdefault("display", print)  # Jupyter provides it.
        WATCH.on_call = self._on_watched_call
        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, self._on_time_up)

    def serve(self, channel: Channel) -> NoReturn:
        """The working folder is the scratch folder."""
        try:
            self._channel = channel
            self._move_in()
            while True:
                order = decode_order(channel.receive())
                if isinstance(order, Request):
                    self._send(self._answer(order))
                elif isinstance(order, Load):
                    self._send(self._load(order))
                elif isinstance(order, Probe):
                    self._send(Opened([path for path in order.paths if _can_open(path)]))
        finally:
            os._exit(1)  # Never back into the template's loop, nor through exit handlers.

    def _move_in(self) -> None:
        self._folder = os.environ["HOME"] = os.environ["TMPDIR"] = os.getcwd()  # noqa: PTH109
        sys.path.insert(0, self._folder)
        sys.dont_write_bytecode = True
        if tempfile := sys.modules.get("tempfile"):
            vars(tempfile)["tempdir"] = self._folder
        random.seed(0)  # A fork may reseed it; numpy's global generator is seeded in the template.

    def _answer(self, request: Request) -> Message:
        self._task = request.task
        if request.task in self._offences:
            return self._offences[request.task]
        reply = self._host.answer(request)
        # As a notebook does after each cell; else every call draws on one figure.
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            with suppress(Exception):
                pyplot.close("all")
        return reply

    def _load(self, load: Load) -> Loaded:
        def before_step(index: int, step: Step) -> None:
            self._task = load.variables.get(index)
            if not step.is_quick:
                self._send(Progress(index))

        host = self._host
        host.file_name = load.file_name
        host.namespace["__file__"] = self._folder + os.sep + load.file_name.rpartition("/")[2]
        sys.argv = [load.file_name]
        self._forbidden, self._own_files = load.forbidden, {*load.own_files, "<string>"}
        for names in load.forbidden.values():
            WATCH.add(names)
        self._is_loading = True
        failures = StudentLoader(host, load, self._folder).run(before_step)
        self._is_loading = False
        host.printed.take()
        return Loaded(failures[:MAX_REPORTED_FAILURES])

    def _on_watched_call(self, name: str, function: object, caller: FrameType) -> None:
        if self._task is None or name not in self._forbidden.get(self._task, ()):
            return
        if not chose_to_call(function, caller, self._is_students):
            return
        offence = Forbidden(name, self._host.innermost_line(walk_stack(caller)))
        if self._is_loading:
            self._offences[self._task] = offence
            return
        self._send(offence)  # Said at once, so that no `except` can hide it.
        os._exit(1)

    def _is_students(self, frame: FrameType) -> bool:
        """The host counts too: it calls whatever the student has bound to a task's name."""
        file_name = frame.f_code.co_filename
        return (
            file_name in self._own_files
            or file_name.startswith(self._folder)
            or frame.f_globals is vars(hosting)
        )

    def _on_time_up(self, number: int, frame: FrameType | None) -> None:
        self._send(Stuck(self._host.innermost_line(walk_stack(frame))))
        os._exit(1)

    def _ask_judge(self, call: CallBack) -> Answer:
        self._send(call)
        answer: Answer = decode_order(self._channel.receive())
        return answer

    def _send(self, message: Message) -> None:
        self._channel.send(encode(message))


def _do_nothing(*args: object, **kwargs: object) -> None:
    pass


def _can_open(path: bytes) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))
    except OSError:
        return False
    return True
