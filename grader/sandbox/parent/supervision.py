"""Talks to a child from outside, and holds it to its limits whatever it does."""

import os
import re
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NoReturn, TypeVar

import msgspec

from grader.course.config import Limits
from grader.sandbox.parent import background
from grader.sandbox.parent.process import Process
from grader.sandbox.protocol.messages import (
    HEADER_BYTES,
    LOOK_SECONDS,
    Endless,
    Loop,
    Reply,
    decode_reply,
    frame,
)

POLL_SECONDS = 0.05
LOOKS_AT_LOOPS = (0.03, 0.5)  # After so much processor time. A loop may need a while to settle.
MIN_WAITING_SECONDS = 3.0
MAX_SLOWDOWN = 50  # Wall-clock over CPU time, beyond which the machine is too busy to grade on.
DYING_SECONDS = 5.0  # How long a process may take to end.
MAX_TRACEBACK_BYTES = 1 << 16
MAX_SCRATCH_ENTRIES = 5000
SCRATCH_FILES = 4  # The scratch folder holds this many files of the largest size.
RESIDENT_LIBRARY_MB = 400
PROVED_ENDLESS = "The code is in an endless loop: the values that decide whether it ends keep repeating."

# The child's own loop lies under all of a student's frames, unless there are too many to list.
_END_OF_TRACEBACK = re.compile(rb" in serve\n|\n  \.\.\.\n")
_SIGNALS_FROM_OUTSIDE = (
    () if sys.platform == "win32" else (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
)

Value = TypeVar("Value")


# `machine` is the one kind that is not the student's doing.
Cause = Literal[
    "time", "waiting", "memory", "size", "crash", "forbidden", "undefined", "unfinished", "machine"
]


class Stopped(BaseException):
    """Student code could not go on. It is no Exception, so that `pytest.raises(Exception)` cannot swallow it."""

    def __init__(
        self, kind: Cause, text: str, line: int | None = None, *, top_line: int | None = None
    ) -> None:
        super().__init__(text)
        self.kind, self.text, self.line = kind, text, line  # The text holds nothing that the child said.
        self.top_line = top_line  # The outermost line that was running.


@dataclass(frozen=True)
class Allowance:
    cpu_seconds: float
    reply_bytes: int


class Supervisor:
    def __init__(
        self, process: Process, limits: Limits, file_name: str = "", *, loops: Sequence[Loop] = ()
    ) -> None:
        """`file_name` is that of the student's code, in which a stop is to be located."""
        self.process, self._limits, self._file_name = process, limits, file_name
        self._pending = bytearray()
        self._loops = loops
        self._has_spoken = False  # Until then, a signal might find it without a handler.
        self.is_alive = True
        process.connection.settimeout(POLL_SECONDS)

    def allow(self, allowance: Allowance) -> None:
        """Starts the clocks afresh."""
        self._allowance = allowance
        self._cpu_start = self._cpu_seen = self.process.cpu_seconds()
        self._wall_start = self._wall_seen = time.monotonic()
        self._waited = self._charged = self._blocked = 0.0
        self._looks = list(LOOKS_AT_LOOPS) if self._loops and sys.platform != "win32" else []

    @property
    def cpu_used(self) -> float:
        return self.process.cpu_seconds() - self._cpu_start + self._charged

    def written_bytes(self) -> float:
        return _folder_bytes(str(self.process.scratch)) - self.process.given_bytes

    def grown_bytes(self) -> int:
        """The most memory that the child has had, beyond what it was started with."""
        return self.process.peak_bytes() - self.process.started_bytes()

    def charge(self, seconds: float) -> None:
        """Counts time that the judge spent for the child."""
        self._charged += seconds
        self._wall_seen = time.monotonic()
        self._check_cpu()

    def send(self, message: bytes) -> None:
        rest, self._blocked = memoryview(frame(message)), 0.0
        while rest:
            rest = rest[self._while_watching(self.process.connection.send, rest) :]

    def receive(self) -> tuple[Reply, bytes]:
        content = self._next_message()
        try:
            reply: Reply = decode_reply(content)
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            self.reject_reply()
        self._has_spoken = True
        if isinstance(reply, Endless):
            self._interrupt("time", PROVED_ENDLESS)
        self._check_cpu()
        return reply, content

    def stop(self, reason: Stopped) -> NoReturn:
        self.end()
        raise reason

    def reject_reply(self) -> NoReturn:
        """For a message that only tampering could have produced."""
        self.stop(Stopped("crash", "The code interfered with the grader's connection."))

    def end(self) -> int:
        if not self.is_alive:
            return 0
        self.is_alive = False
        return self.process.end()

    def _next_message(self) -> bytes:
        self._fill(HEADER_BYTES)
        size = int.from_bytes(self._pending[:HEADER_BYTES])
        if size > self._allowance.reply_bytes:
            megabytes = self._allowance.reply_bytes >> 20
            self.stop(
                Stopped("size", f"The answer is larger than {megabytes} MB, far more than the right one.")
            )
        self._fill(HEADER_BYTES + size)
        content = bytes(memoryview(self._pending)[HEADER_BYTES : HEADER_BYTES + size])
        del self._pending[: HEADER_BYTES + size]
        return content

    def _fill(self, size: int) -> None:
        while len(self._pending) < size:
            piece = self._while_watching(self.process.connection.recv, 1 << (16 if size < 1 << 16 else 20))
            if not piece:
                self._crashed()
            self._pending += piece

    def _while_watching(self, attempt: Callable[..., Value], argument: object) -> Value:
        while True:
            # By the clock, not only at a time-out: a child that trickles bytes is watched too.
            if time.monotonic() - self._wall_seen >= POLL_SECONDS:
                self._inspect()
            started = time.monotonic()
            try:
                return attempt(argument)
            except TimeoutError:
                continue
            except OSError:
                self._crashed()
            finally:
                self._blocked += time.monotonic() - started

    def _inspect(self) -> None:
        self._check_cpu()
        self._have_loops_watched()
        cpu, now = self.process.cpu_seconds(), time.monotonic()
        if self.process.is_background and self.cpu_used > background.QUICK_SECONDS:
            background.use_spare_time(self.process.pid)
        # Only time for which we waited on a sleeping child counts, so that a busy machine changes no grade.
        if cpu - self._cpu_seen < 0.001 and self.process.is_asleep():
            self._waited += min(self._blocked, 2 * POLL_SECONDS)
        self._cpu_seen, self._wall_seen, self._blocked = cpu, now, 0.0
        wait_limit = max(MIN_WAITING_SECONDS, self._allowance.cpu_seconds)
        if self._waited > wait_limit:
            self._interrupt("waiting", f"The code waited or slept for more than {wait_limit:.0f} seconds.")
        slowdown = background.MAX_SLOWDOWN if self.process.is_background else MAX_SLOWDOWN
        if now - self._wall_start > slowdown * wait_limit:
            self.stop(Stopped("machine", "The machine was too busy to run the code. Use fewer --jobs."))
        if self.process.resident_bytes() > (self._limits.memory_mb + RESIDENT_LIBRARY_MB) << 20:
            self._interrupt("memory", out_of_memory(self._limits))
        if self.written_bytes() > scratch_bytes(self._limits):
            self._interrupt("size", "The code wrote too many or too large files.")

    def _have_loops_watched(self) -> None:
        if self._looks and self._has_spoken and self.cpu_used > self._looks[0]:
            del self._looks[0]
            # Watching slows the code, so that time is given back.
            self._allowance = replace(self._allowance, cpu_seconds=self._allowance.cpu_seconds + LOOK_SECONDS)
            with suppress(OSError):
                os.kill(self.process.pid, signal.SIGUSR2)

    def _check_cpu(self) -> None:
        if self.cpu_used > self._allowance.cpu_seconds:
            limit = (
                f"{self._allowance.cpu_seconds:.0f} seconds"
                if self._allowance.cpu_seconds >= 1.5
                else "its share"
            )
            self._interrupt(
                "time", f"The code used more than {limit} of processor time. Is there an endless loop?"
            )

    def _interrupt(self, kind: Cause, text: str) -> NoReturn:
        lines = self._running_lines()
        innermost, outermost = (lines[0], lines[-1]) if lines else (None, None)
        # Which line of a loop, or of a helper that it calls, was running is chance. The nearest `while` is not.
        loops = (
            each.first for line in lines for each in self._loops[::-1] if each.first <= line <= each.last
        )
        self.stop(
            Stopped(kind, text, next(loops, innermost) if kind == "time" else innermost, top_line=outermost)
        )

    def _running_lines(self) -> list[int]:
        """Innermost first. On this signal `faulthandler` writes them, even from inside compiled code."""
        written, deadline = b"", time.monotonic() + DYING_SECONDS
        if sys.platform != "win32":
            with suppress(OSError):
                os.kill(self.process.pid, signal.SIGUSR1)
                self.process.connection.settimeout(DYING_SECONDS)
                while len(written) < MAX_TRACEBACK_BYTES and time.monotonic() < deadline:
                    written += (piece := self.process.connection.recv(MAX_TRACEBACK_BYTES))
                    if not piece or _END_OF_TRACEBACK.search(written):
                        break
        name = re.escape(self._file_name.encode("ascii", "backslashreplace"))
        return [int(line) for line in re.findall(rb'File "%b", line (\d{1,9}) ' % name, written)]

    def _crashed(self) -> NoReturn:
        if not self.process.ends_within(DYING_SECONDS):
            self.reject_reply()  # It has closed the connection, and runs on.
        code = self.end()
        # A confined child can send no signal, so one of these came from outside.
        if -code in _SIGNALS_FROM_OUTSIDE:
            reason = f"The code's process was killed from outside ({signal.Signals(-code).name})."
            raise Stopped("machine", f"{reason} Is the machine short of memory?")
        how = (
            "ended the Python process"
            if code in range(256)
            else "crashed Python (a segmentation fault or the like)"
        )
        raise Stopped("crash", f"The code {how}.")


def out_of_memory(limits: Limits) -> str:
    return f"The code used more than {limits.memory_mb} MB of memory."


def scratch_bytes(limits: Limits) -> int:
    """How much a student's code may write."""
    return SCRATCH_FILES * limits.file_mb << 20


def _folder_bytes(scratch: str) -> float:
    """Infinite if it has too many entries to count."""
    folders, count, size = [scratch], 0, 0
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                count += 1
                size += entry.stat(follow_symlinks=False).st_size
                if count > MAX_SCRATCH_ENTRIES:
                    return float("inf")
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return size
