"""Parses students' text in other processes, under a limit, so that no file can hold the server up."""

import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import LifoQueue
from typing import Any, TypeVar, cast

from grader import processes
from grader.errors import GraderError
from grader.sandbox.protocol.messages import Channel

Value = TypeVar("Value")

MOST_SECONDS = 10  # Processor time, so that the limit is no stricter on a busy machine.
MOST_MEMORY_MB = 2000
_OVER_THE_LIMIT = 3  # An exit status.


class TooCostly(GraderError):
    """The text took more time or memory than a reader has."""


class Readers:
    """Each process is started when it is first wanted, and is kept."""

    def __init__(self, count: int) -> None:
        self._all = [_ReaderProcess() for _ in range(count)]
        self._free: LifoQueue[_ReaderProcess] = LifoQueue()
        for reader in self._all:
            self._free.put(reader)

    def run(self, function: Callable[..., Value], *arguments: object, seconds: float | None = None) -> Value:
        """`function` is one of ours, and never runs the text, so what comes back is trusted."""
        job = pickle.dumps((function, arguments, seconds or MOST_SECONDS))
        reader = self._free.get()
        try:
            try:
                reply = reader.ask(job)
            except (EOFError, OSError):  # It was ended from outside, which is no fault of the text.
                reply = reader.ask(job)
        finally:
            self._free.put(reader)
        value, error = pickle.loads(reply)
        if error:
            raise error
        return cast(Value, value)

    def close(self) -> None:
        for reader in self._all:
            reader.close()


class _ReaderProcess:
    def __init__(self) -> None:
        self._started: tuple[subprocess.Popen[bytes], list[socket.socket]] | None = None

    def ask(self, job: bytes) -> bytes:
        self._started = process, (connection,) = self._started or processes.start_family(__name__, 1)
        channel = Channel(connection)
        try:
            channel.send(job)
            return channel.receive()
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            self.close()
            if process.returncode == _OVER_THE_LIMIT or (
                sys.platform != "win32" and process.returncode == -signal.SIGPROF
            ):
                raise TooCostly("The code takes too much time or memory to read.") from None
            raise

    def close(self) -> None:
        started, self._started = self._started, None
        if started:
            process, (connection,) = started
            connection.close()
            process.kill()
            process.wait()


def main(connections: list[socket.socket]) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY_MB << 20, MOST_MEMORY_MB << 20))
    channel = Channel(connections[0])
    with suppress(EOFError, ConnectionError):
        while True:
            channel.send(pickle.dumps(_outcome(*pickle.loads(channel.receive()))))


def _outcome(function: Callable[..., object], arguments: tuple[Any, ...], seconds: float) -> object:
    if sys.platform != "win32":
        # With no handler the signal ends the process, even in the middle of a regular expression.
        signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return function(*arguments), None
    except (MemoryError, RecursionError):
        os._exit(_OVER_THE_LIMIT)
    except Exception as error:
        return None, error
    finally:
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, 0)
