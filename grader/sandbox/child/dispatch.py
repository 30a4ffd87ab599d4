"""The process that runs one student's code, one request at a time."""

import faulthandler
import os
import pickle
import random
import signal
import sys
import threading
import warnings
from functools import partial
from pathlib import Path
from time import process_time
from traceback import walk_stack
from types import FrameType, FunctionType, ModuleType
from typing import Any, NoReturn

import grader
from grader.sandbox.child import host as hosting
from grader.sandbox.child import services
from grader.sandbox.child.downloads import Downloads
from grader.sandbox.child.file_access import FILES
from grader.sandbox.child.forbidding import WATCH, chose_to_call
from grader.sandbox.child.host import Host
from grader.sandbox.child.loading import StudentLoader
from grader.sandbox.child.loop_watch import LoopWatch
from grader.sandbox.child.rerun import Rerunner
from grader.sandbox.child.resources import ResourceLimits
from grader.sandbox.child.skipping import Skipper
from grader.sandbox.child.undo import Undo
from grader.sandbox.protocol.messages import (
    BATCH_BYTES,
    BATCHES_UNTIL,
    BEFORE_ANY_STEP,
    LEND,
    Answer,
    Batch,
    CallBack,
    Channel,
    Endless,
    Forbidden,
    Load,
    Loaded,
    Message,
    Noticed,
    NoticeKind,
    Opened,
    Probe,
    Raised,
    Replies,
    Request,
    Reran,
    Rerun,
    Returned,
    Run,
    Step,
    StepStarted,
    Undefined,
    decode_order,
)

MAX_REPORTED_FAILURES = 200
_CHAINED = "A value is being set on a copy"  # How pandas 3 starts its warning.


class Child:
    """Making one fits this process for student code. A fork server makes one, and each of its forks serves."""

    def __init__(self) -> None:
        module = sys.modules["__main__"] = ModuleType("__main__")
        self._host = Host(vars(module), "", self._ask_judge)
        services.install(self._host)
        self._host.services[LEND] = self._pickled
        self._undo: Undo | None = None
        self._rerunner: Rerunner | None = None
        self._forbidden: dict[str, list[str]] = {}
        self._own_files: set[str] = set()
        self._task: str | None = None  # None while loading.
        self._told: set[object] = set()  # What has been noticed since the last order or step.
        self._sending = threading.Lock()
        sys.stdout = sys.stderr = self._host.printed
        # A notebook's self-check must not start another.
        vars(grader)["check"] = lambda *args, **kwargs: None
        vars(sys.modules["builtins"]).setdefault("display", print)  # Jupyter provides it.
        WATCH.on_call = self._on_watched_call
        self._downloads = Downloads(partial(self._notice, "download"))
        self._skipper = Skipper(self._host.namespace, partial(self._notice, "skipped", ""))
        warnings.filterwarnings("always", _CHAINED)
        self._show_warning, warnings.showwarning = warnings.showwarning, self._on_warning

    def serve(self, channel: Channel, limits: ResourceLimits) -> NoReturn:
        """The working folder is the scratch folder."""
        try:
            self._channel, self._limits = channel, limits
            self._move_in()
            while True:
                order = decode_order(channel.receive())
                self._told.clear()
                if isinstance(order, Request):
                    self._send(self._answer_each([order])[0])
                elif isinstance(order, Batch):
                    self._send(Replies(self._answer_each(order.requests)))
                elif isinstance(order, Run):
                    self._send(self._run(order))
                elif isinstance(order, Rerun):
                    self._send(self._rerun(order))
                elif isinstance(order, Load):
                    self._load(order)
                elif isinstance(order, Probe):
                    self._send(Opened([path for path in order.paths if _can_open(path)]))
        finally:
            os._exit(1)  # Never back into the fork server's loop, nor through exit handlers.

    def _move_in(self) -> None:
        self._folder = os.environ["HOME"] = os.environ["TMPDIR"] = os.getcwd()  # noqa: PTH109
        sys.dont_write_bytecode = True
        if tempfile := sys.modules.get("tempfile"):
            vars(tempfile)["tempdir"] = self._folder
        random.seed(0)  # A fork may reseed it; numpy's global generator is seeded in the fork server.
        self._host.sending = self._limits.room_to_send
        if sys.platform != "win32":  # The supervisor asks by this signal where the code is.
            faulthandler.register(signal.SIGUSR1, self._channel.connection.fileno(), all_threads=False)

    def _answer(self, request: Request) -> Returned | Raised | Undefined:
        self._task, FILES.arguments = request.task, request.arguments
        if self._undo and request.first:
            self._undo.begin()
        if self._undo and isinstance(request.target, str):
            self._skipper.before_answering(request.target)
            self._undo.protect(request.target)
        if self._rerunner is None:
            return self._host.answer(request)
        with self._rerunner.counting():
            return self._host.answer(request)

    def _answer_each(self, requests: list[Request]) -> list[Returned | Raised | Undefined]:
        """A lone request comes this way too, so that code can recurse just as deep in a batch."""
        replies, size = [], 0
        for request in requests:
            self._told.clear()
            replies.append(reply := self._answer(request))
            size += len(reply.value) if isinstance(reply, Returned) else 0
            if size > BATCH_BYTES or process_time() > BATCHES_UNTIL:
                break
        return replies

    def _run(self, run: Run) -> Loaded:
        def before_step(index: int, step: Step) -> None:
            if not step.is_quick:
                self._told.clear()
                self._send(StepStarted(index))

        self._task, FILES.arguments = None, b""
        if self._undo:
            self._undo.restore()
        failures = self._loader.run(run, before_step)
        self._host.printed.take()
        return Loaded(failures[:MAX_REPORTED_FAILURES])

    def _rerun(self, order: Rerun) -> Reran:
        self._task, FILES.arguments = None, b""
        if self._undo:
            self._undo.restore()
        self._rerunner = self._rerunner or Rerunner(self._host.namespace, self._host.file_name)
        reply = self._rerunner.rerun(order, lambda run: self._loader.run(run, lambda index, step: None))
        self._host.printed.take()
        return reply

    def _pickled(self, name: str) -> bytes | None:
        """None for a function or class of the notebook's own, which cannot travel and is called back instead."""
        value = self._host.namespace[name]
        is_code = isinstance(value, FunctionType | type) and value.__module__ == "__main__"
        return None if is_code else pickle.dumps(value, pickle.HIGHEST_PROTOCOL)

    def _load(self, load: Load) -> None:
        host = self._host
        host.file_name = load.file_name
        self._forbidden, self._own_files = load.forbidden, {load.file_name, *load.modules, "<string>"}
        for names in load.forbidden.values():
            WATCH.add(names)
        if load.loops:
            LoopWatch(load.file_name, load.loops, self._on_endless)
        self._undo = Undo(host.namespace) if load.undoes_checks else None
        self._loader = StudentLoader(host, load, self._folder, self._skipper)
        if failure := self._loader.lay_out():
            self._send(Loaded([(BEFORE_ANY_STEP, failure)]))
            return
        FILES.begin(self._folder, load.data, list(load.files), self._notice)
        self._limits.impose(load.memory_mb, load.file_mb)
        self._send(StepStarted(BEFORE_ANY_STEP))
        self._loader.import_libraries()
        self._downloads.begin({url: Path(self._folder, name) for url, name in load.downloads.items()})

    def _on_warning(self, message: Warning | str, *args: Any, **kwargs: Any) -> None:
        if str(message).startswith(_CHAINED):
            self._notice("chained", "")
        else:
            self._show_warning(message, *args, **kwargs)

    def _on_watched_call(self, name: str, function: object, caller: FrameType) -> None:
        if self._task is not None and name not in self._forbidden.get(self._task, ()):
            return
        if not chose_to_call(function, caller, self._is_students):
            return
        if self._task is None:  # The judge will find out whether an answer depends on it.
            self._notice("forbidden", name)
            return
        # It is said at once, so that no `except` can hide it.
        self._send(Forbidden(name, self._host.innermost_line(walk_stack(caller))))
        os._exit(1)

    def _on_endless(self) -> None:
        self._send(Endless())
        self._channel.receive()  # Nothing comes: the supervisor reads the line, and ends this process.

    def _is_students(self, frame: FrameType) -> bool:
        """The host counts too: it calls whatever the student has bound to a task's name."""
        file_name = frame.f_code.co_filename
        return (
            file_name in self._own_files
            or file_name.startswith(self._folder)
            or frame.f_globals is vars(hosting)
        )

    def _notice(self, kind: NoticeKind, name: str) -> None:
        frames = walk_stack(sys._getframe())
        lines = [line for frame, line in frames if frame.f_code.co_filename == self._host.file_name]
        if (key := (kind, name, *lines[-1:])) not in self._told:
            self._told.add(key)
            self._send(Noticed(kind, name, lines))

    def _ask_judge(self, call: CallBack) -> Answer:
        self._send(call)
        answer: Answer = decode_order(self._channel.receive())
        return answer

    def _send(self, message: Message) -> None:
        with self._sending, self._limits.room_to_send():
            self._channel.send_reply(message)


def _can_open(path: bytes) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))
    except OSError:
        return False
    return True
