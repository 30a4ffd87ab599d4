"""Both sides of a process that is started for one request, so that a course's code runs apart from the command."""

import faulthandler
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TypeVar

from grader import processes
from grader.engine.failures import ending
from grader.records import pack, unpack
from grader.sandbox.protocol.messages import Channel

Value = TypeVar("Value")


class NoAnswer(Exception):
    """The process ended first. The text says how, as the rest of a sentence that starts with the process."""


def ask_once(module: str, request: object, kind: type[Value], seconds: float | None = None) -> Value:
    """Starts a module whose `main` calls `answer_once`, and afterwards ends all that it started.

    Raises NoAnswer, or TimeoutError after `seconds`.
    """
    leader, (connection,) = processes.start_family(module, 1)
    try:
        connection.settimeout(seconds)
        return ask(connection, request, kind)
    except (EOFError, ConnectionError):
        raise NoAnswer(ending(leader)) from None
    finally:
        processes.end_family(leader)
        connection.close()


def ask(connection: socket.socket, request: object, kind: type[Value]) -> Value:
    channel = Channel(connection)
    channel.send(pack(request))
    return unpack(channel.receive(), kind)


def answer_once(connection: socket.socket, kind: type[Value], answer: Callable[[Value], object]) -> NoReturn:
    """Reads the request, sends the answer, and ends the process."""
    faulthandler.enable()
    channel = Channel(connection)

    def leave_with_command() -> None:
        """If the command is killed, a check that never ends must not run on."""
        with suppress(EOFError, ConnectionError):
            channel.receive()
        os._exit(1)

    with suppress(EOFError, ConnectionError):
        request = unpack(channel.receive(), kind)
        threading.Thread(target=leave_with_command, daemon=True).start()
        channel.send(pack(answer(request)))
    os._exit(0)
