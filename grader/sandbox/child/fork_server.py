"""The process from which children are forked. It has the libraries imported, and has never seen a secret.

A child pays for every page of memory that it is first to write to, and merely using a Python object writes to
it. So all that is the same for every child is done here, and the way from fork to student code is kept short.
"""

import gc
import os
import signal
import socket
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import msgspec

from grader.sandbox.child.file_access import FILES
from grader.sandbox.child.resources import ResourceLimits, impose_fixed_limits, mapped_bytes
from grader.sandbox.protocol.messages import Channel, encode
from grader.sandbox.protocol.setup import Clone, Order, Ready, Reap, Setup

if TYPE_CHECKING:
    from grader.sandbox.child.confinement import Confinement

MAX_ORDER_BYTES = 1 << 14
DESCRIPTOR_BYTES = 4

_decode_order = msgspec.msgpack.Decoder(Order).decode


def main(connections: list[socket.socket]) -> None:
    control = Channel(connections[0])
    with suppress(EOFError, ConnectionError):
        setup = msgspec.msgpack.decode(control.receive(), type=Setup)
        confinement = None
        if setup.confined:
            from grader.sandbox.child.confinement import Confinement, Unavailable

            try:
                confinement = Confinement(setup.readable, setup.hidden, os.curdir)
            except Unavailable as reason:
                control.send(encode(Ready("none", str(reason))))
                return
        FILES.install()
        preload(setup, setup.preload)
        fork_server = ForkServer(setup, confinement)
        stop_reporting_errors()
        control.send(encode(Ready(confinement.kind if confinement else "none")))
        # A clone starts again from here, so that code can recurse just as deep whichever one forks it.
        while clone := fork_server.serve(control):
            control = clone
    os._exit(0)


def stop_reporting_errors() -> None:
    """Until now standard error was kept, to explain a failed start. Students' code must not fill that file."""
    os.dup2(1, 2)


def preload(setup: Setup, modules: list[str]) -> None:
    gc.disable()
    warnings.simplefilter("ignore")
    for module in modules:
        with suppress(Exception):  # A student who needs it gets the same error, and staff are told.
            import_module(module)
    from grader.sandbox.child import (
        dispatch,  # noqa: F401
        magics,  # noqa: F401
    )
    from grader.sandbox.child.forbidding import WATCH
    from grader.sandbox.child.warm_up import warm_up

    WATCH.add(setup.forbidden)
    warm_up()
    gc.freeze()  # Else a child's first collection would copy every page that the libraries fill.
    gc.enable()


class ForkServer:
    def __init__(self, setup: Setup, confinement: "Confinement | None") -> None:
        from grader.sandbox.child.confinement import die_with_parent
        from grader.sandbox.child.dispatch import Child

        self._setup = setup
        self._confinement = confinement
        self._die_with_parent = die_with_parent
        self._child = Child()
        self._shared_bytes = 0
        os.umask(0o077)
        impose_fixed_limits()

    def serve(self, control: Channel) -> Channel | None:
        """Takes orders until its judge is gone. In a new clone, it returns the clone's own channel."""
        limits = ResourceLimits(self._shared_bytes)
        receive, reply = control.connection.recvmsg, control.connection.send
        room_for_a_socket = socket.CMSG_SPACE(DESCRIPTOR_BYTES)
        while True:
            # The judge awaits the answer to each order, so they arrive one by one.
            message, attached, _, _ = receive(MAX_ORDER_BYTES, room_for_a_socket)
            if not message:
                return None
            order = _decode_order(message)
            if isinstance(order, Reap):
                os.kill(order.pid, signal.SIGKILL)
                reply(encode(os.waitstatus_to_exitcode(os.waitpid(order.pid, 0)[1])))
                continue
            descriptor = int.from_bytes(attached[0][2], sys.byteorder)
            if isinstance(order, Clone):
                if (pid := os.fork()) == 0:
                    return self._become_clone(control, descriptor, order)
                os.waitpid(pid, 0)
            elif (pid := os.fork()) == 0:
                self._become_child(control.connection.fileno(), descriptor, order.scratch, limits)
            os.close(descriptor)
            reply(encode(pid))

    def _become_child(self, control: int, descriptor: int, scratch: str, limits: ResourceLimits) -> NoReturn:
        try:
            os.close(control)
            self._die_with_parent()
            os.chdir(scratch)
            if self._confinement:
                self._confinement.enter(scratch)
            self._child.serve(_channel(descriptor), limits)
        finally:
            os._exit(1)

    def _become_clone(self, control: Channel, descriptor: int, order: Clone) -> Channel:
        control.connection.close()
        # Orphaned, so that it needs no reaping and outlives the judge that asked for it.
        if os.fork():
            os._exit(0)
        if order.modules:
            preload(self._setup, order.modules)
        channel = _channel(descriptor)
        if order.shared:
            self._load_shared(order.shared)
            channel.send(b"")
        return channel

    def _load_shared(self, path: str) -> None:
        from grader.sandbox.child import sharing

        before = mapped_bytes()
        sharing.load(path)
        gc.freeze()
        self._shared_bytes += mapped_bytes() - before


def _channel(descriptor: int) -> Channel:
    return Channel(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptor))
