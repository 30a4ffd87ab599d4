"""The process that runs one student's code, one request at a time."""

import marshal
import os
import pickle
import random
import signal
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from traceback import walk_stack
from types import FrameType, ModuleType
from typing import NoReturn

import grader
from grader.runner.forbidding import WATCH
from grader.runner.host import Callback, Host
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
    Raised,
    Request,
    Step,
    Stuck,
    decode_order,
    encode,
)

MAX_REPORTED_FAILURES = 200


class Child:
    """Its working folder is its scratch folder."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._module = ModuleType("__main__")
        self._host = Host(vars(self._module), "", self._ask_judge)
        self._forbidden: dict[str, list[str]] = {}
        self._offences: dict[str, Forbidden] = {}
        self._task: str | None = None
        self._is_loading = False
        self._folder = os.getcwd()  # noqa: PTH109

    def serve(self) -> NoReturn:
        try:
            self._become_students()
            while True:
                order = decode_order(self._channel.receive())
                if isinstance(order, Request):
                    self._send(self._answer(order))
                elif isinstance(order, Load):
                    self._send(self._load(order))
                elif isinstance(order, Probe):
                    self._send(Opened([path for path in order.paths if _can_open(path)]))
        finally:
            os._exit(1)  # Never back into the template's loop, nor through exit handlers.

    def _become_students(self) -> None:
        sys.modules["__main__"] = self._module
        sys.stdout = sys.stderr = self._host.printed
        sys.path.insert(0, self._folder)
        sys.dont_write_bytecode = True
        os.environ.update(HOME=self._folder, TMPDIR=self._folder)
        if tempfile := sys.modules.get("tempfile"):
            vars(tempfile)["tempdir"] = self._folder
        random.seed(0)  # A fork reseeds it; numpy's global generator is seeded in the template.
        vars(grader)["check"] = lambda *args, **kwargs: (
            None
        )  # A notebook's self-check must not start another.
        vars(sys.modules["builtins"]).setdefault("display", print)  # Jupyter provides it.
        WATCH.on_call = self._on_watched_call
        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, self._on_time_up)

    def _answer(self, request: Request) -> Message:
        self._task = request.task
        if request.task in self._offences:
            return self._offences[request.task]
        reply = self._host.answer(request)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            with suppress(Exception):
                pyplot.close(
                    "all"
                )  # As a notebook does after each cell; else every call draws on one figure.
        return reply

    def _load(self, load: Load) -> Loaded:
        host = self._host
        host.file_name = load.file_name
        host.namespace["__file__"] = os.path.join(self._folder, load.file_name.rpartition("/")[2])  # noqa: PTH118
        sys.argv = [load.file_name]
        self._forbidden = load.forbidden
        WATCH.add(name for names in load.forbidden.values() for name in names)
        for name, content in load.files.items():
            with suppress(OSError, ValueError):
                _write_inside(Path(self._folder), name, content)
        for module in load.imports:
            if module not in sys.modules:
                with suppress(BaseException):  # The statement that names it reports the failure.
                    import_module(module)
        helpers = {
            name: pickle.loads(value) if value else Callback(host, name)
            for name, value in load.helpers.items()
        }
        failures = []
        self._is_loading = True
        for index, step in enumerate(load.steps):
            self._task = load.variables.get(index)
            if not step.is_quick:
                self._send(Progress(index))
            host.namespace.update(helpers)
            if failure := self._run(step):
                failures.append((index, failure))
        self._is_loading = False
        host.namespace.update(helpers)
        host.printed.take()
        return Loaded(failures[:MAX_REPORTED_FAILURES])

    def _run(self, step: Step) -> Raised | None:
        failure = None
        try:
            if step.code:
                exec(marshal.loads(step.code), self._host.namespace)
                return None
        except BaseException as error:
            failure = self._host.describe(error)
        for name in step.replaces:
            self._host.namespace.pop(name, None)
        return failure

    def _on_watched_call(self, name: str, caller: FrameType) -> None:
        if self._task is None or name not in self._forbidden.get(self._task, ()):
            return
        file_name = caller.f_code.co_filename
        if file_name not in (self._host.file_name, "<string>") and not file_name.startswith(self._folder):
            return
        offence = Forbidden(name, self._host.innermost_line(walk_stack(caller)))
        if self._is_loading:
            self._offences[self._task] = offence
            return
        self._send(offence)  # Said at once, so that no `except` can hide it.
        os._exit(1)

    def _on_time_up(self, number: int, frame: FrameType | None) -> None:
        self._send(Stuck(self._host.innermost_line(walk_stack(frame))))
        os._exit(1)

    def _ask_judge(self, call: CallBack) -> Answer:
        self._send(call)
        answer: Answer = decode_order(self._channel.receive())
        return answer

    def _send(self, message: Message) -> None:
        self._channel.send(encode(message))


def _write_inside(folder: Path, name: str, content: bytes) -> None:
    path = (folder / name).resolve()
    if path.is_relative_to(folder.resolve()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _can_open(path: bytes) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))
    except OSError:
        return False
    return True
