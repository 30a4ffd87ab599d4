"""Talks to a child from outside, and holds it to its limits whatever it does."""

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NoReturn, TypeVar

import msgspec

from grader.course.config import Limits
from grader.runner.launcher import Process
from grader.runner.protocol import HEADER_BYTES, Reply, Stuck, decode_reply, frame

POLL_SECONDS = 0.05
MIN_WAITING_SECONDS = 3.0
MAX_SLOWDOWN = 50  # Wall-clock over CPU time, beyond which no busy machine explains it.
MAX_SCRATCH_ENTRIES = 5000
SCRATCH_FILES = 4  # The scratch folder holds this many files of the largest size.
RESIDENT_LIBRARY_MB = 400

Value = TypeVar("Value")


class Stopped(BaseException):
    """Student code could not go on. It is no Exception, so that `pytest.raises(Exception)` cannot swallow it."""

    def __init__(
        self,
        kind: Literal["time", "waiting", "memory", "crash", "size", "forbidden", "undefined", "unfinished"],
        text: str,
        line: int | None = None,
    ) -> None:
        super().__init__(text)
        self.kind, self.text, self.line = kind, text, line  # The text holds nothing that the child said.


@dataclass(frozen=True)
class Allowance:
    cpu_seconds: float
    reply_bytes: int


class Supervisor:
    def __init__(self, process: Process, limits: Limits) -> None:
        self._process, self._limits = process, limits
        self._pending = bytearray()
        self.is_alive = True
        process.connection.settimeout(POLL_SECONDS)

    def allow(self, allowance: Allowance) -> None:
        """Starts the clocks afresh."""
        self._allowance = allowance
        self._cpu_start = self._cpu_seen = self._process.cpu_seconds()
        self._wall_start = self._wall_seen = time.monotonic()
        self._waited = self._charged = 0.0

    @property
    def cpu_used(self) -> float:
        return self._process.cpu_seconds() - self._cpu_start + self._charged

    def charge(self, seconds: float) -> None:
        """Counts time that the judge spent for the child."""
        self._charged += seconds
        self._wall_seen = time.monotonic()
        self._check_cpu()

    def send(self, message: bytes) -> None:
        rest = memoryview(frame(message))
        while rest:
            rest = rest[self._patiently(self._process.connection.send, rest) :]

    def receive(self) -> tuple[Reply, bytes]:
        content = self._next_message()
        try:
            reply: Reply = decode_reply(content)
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            self.reject_reply()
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
        return self._process.end()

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
            piece = self._patiently(self._process.connection.recv, 1 << (16 if size < 1 << 16 else 20))
            if not piece:
                self._crashed()
            self._pending += piece

    def _patiently(self, attempt: Callable[..., Value], argument: object) -> Value:
        while True:
            # By the clock, not only at a time-out: a child that trickles bytes is watched too.
            if time.monotonic() - self._wall_seen >= POLL_SECONDS:
                self._inspect()
            try:
                return attempt(argument)
            except TimeoutError:
                continue
            except OSError:
                self._crashed()

    def _inspect(self) -> None:
        self._check_cpu()
        cpu, now = self._process.cpu_seconds(), time.monotonic()
        # Only time asleep counts as waiting, so that a busy machine changes no grade.
        if cpu - self._cpu_seen < 0.001:
            self._waited += min(now - self._wall_seen, 2 * POLL_SECONDS)
        self._cpu_seen, self._wall_seen = cpu, now
        patience = max(MIN_WAITING_SECONDS, self._allowance.cpu_seconds)
        if self._waited > patience or now - self._wall_start > MAX_SLOWDOWN * patience:
            self._interrupt("waiting", f"The code waited or slept for more than {patience:.2g} seconds.")
        if self._process.resident_bytes() > (self._limits.memory_mb + RESIDENT_LIBRARY_MB) << 20:
            self._interrupt("memory", out_of_memory(self._limits))
        if _overflows(str(self._process.scratch), SCRATCH_FILES * self._limits.file_mb << 20):
            self._interrupt("size", "The code wrote too many or too large files.")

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

    def _interrupt(self, kind: Literal["time", "waiting", "memory", "size"], text: str) -> NoReturn:
        """Asks where the child is. Inside compiled code it cannot say."""
        line = None
        if sys.platform != "win32":
            with suppress(OSError, msgspec.MsgspecError, UnicodeError, RecursionError):
                os.kill(self._process.pid, signal.SIGUSR1)
                self._process.connection.settimeout(0.5)
                reply = decode_reply(self._process.connection.recv(1024)[HEADER_BYTES:])
                line = reply.line if isinstance(reply, Stuck) else None
        self.stop(Stopped(kind, text, line))

    def _crashed(self) -> NoReturn:
        crashed = self.end() not in (*range(256), -9)
        how = "crashed Python (a segmentation fault or the like)" if crashed else "ended the Python process"
        raise Stopped("crash", f"The code {how}.")


def out_of_memory(limits: Limits) -> str:
    return f"The code used more than {limits.memory_mb} MB of memory."


def _overflows(scratch: str, limit: int) -> bool:
    folders, count, size = [scratch], 0, 0
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                count += 1
                size += entry.stat(follow_symlinks=False).st_size
                if count > MAX_SCRATCH_ENTRIES or size > limit:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return False
