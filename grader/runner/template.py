"""The process from which children are forked. It has the libraries imported, and has never seen a secret."""

import gc
import os
import signal
import socket
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import msgspec

from grader.runner.protocol import Channel, encode
from grader.runner.setup import Clone, Fork, Ready, Reap, Setup

if TYPE_CHECKING:
    from grader.runner.confinement import Confinement

MAX_OPEN_FILES = 128

_decode_order = msgspec.msgpack.Decoder(Fork | Clone | Reap).decode


def main(connections: list[socket.socket]) -> None:
    control = Channel(connections[0])
    with suppress(EOFError, ConnectionError):
        setup = msgspec.msgpack.decode(control.receive(), type=Setup)
        confinement = None
        if setup.confined:
            from grader.runner.confinement import Confinement, Unavailable

            try:
                confinement = Confinement(setup.readable, setup.hidden, os.curdir)
            except Unavailable as reason:
                control.send(encode(Ready("none", str(reason))))
                return
        preload(setup.preload, setup.forbidden)
        control.send(encode(Ready(confinement.kind if confinement else "none")))
        Template(setup, confinement).serve(control)
    os._exit(0)


def preload(modules: list[str], forbidden: list[str]) -> None:
    gc.disable()
    warnings.simplefilter("ignore")
    for module in modules:
        with suppress(Exception):  # A student who needs it gets the same error, and staff are told.
            import_module(module)
    from grader.runner.forbidding import WATCH
    from grader.runner.warm_up import use_huge_pages, warm_up

    WATCH.add(forbidden)
    warm_up()
    gc.freeze()  # Else a child's first collection would copy every page that the libraries fill.
    gc.enable()
    if sys.platform == "linux":
        use_huge_pages()


def limit_resources(setup: Setup, mapped_bytes: int | None) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: setup.file_mb << 20,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
    }
    if mapped_bytes:
        limits[resource.RLIMIT_AS] = mapped_bytes + (setup.memory_mb << 20)
    for kind, wanted in limits.items():
        hard = resource.getrlimit(kind)[1]
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (limit, limit))


def mapped_bytes() -> int | None:
    """The size of this process's address space, where the system can limit it."""
    if sys.platform != "linux":
        return None
    with open("/proc/self/statm", "rb") as sizes:  # noqa: PTH123
        return int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")


class Template:
    def __init__(self, setup: Setup, confinement: "Confinement | None") -> None:
        self._setup = setup
        self._confinement = confinement

    def serve(self, control: Channel) -> None:
        """Takes orders until its judge is gone."""
        import resource  # noqa: F401  # Here once, not in every child.

        from grader.runner.confinement import die_with_parent

        self._die_with_parent = die_with_parent
        self._mapped_bytes = mapped_bytes()
        while True:
            # One byte carries the socket, if any; the order follows.
            byte, descriptors, _, _ = socket.recv_fds(control.connection, 1, 1)
            if not byte:
                return
            order = _decode_order(control.receive())
            if isinstance(order, Reap):
                control.send(encode(self._reap(order.pid)))
                continue
            with socket.socket(fileno=descriptors[0]) as connection:
                become = self._become_child if isinstance(order, Fork) else self._become_template
                control.send(encode(_fork(control, become, Channel(connection), order)))

    def _become_child(self, channel: Channel, order: Fork) -> None:
        from grader.runner.child import Child

        self._die_with_parent()
        os.chdir(order.scratch)
        os.umask(0o077)
        limit_resources(self._setup, self._mapped_bytes)
        if self._confinement:
            self._confinement.enter(order.scratch)
        Child(channel).serve()

    def _become_template(self, control: Channel, order: Clone) -> None:
        if os.fork():  # Orphaned, so that it needs no reaping and outlives the judge that asked for it.
            return
        if order.modules:
            preload(order.modules, [])
        self.serve(control)

    def _reap(self, pid: int) -> int:
        os.kill(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _fork(control: Channel, become: Callable[..., None], channel: Channel, order: Fork | Clone) -> int:
    pid = os.fork()
    if pid == 0:
        _live(control, become, channel, order)
    if isinstance(order, Clone):
        os.waitpid(pid, 0)
    return pid


def _live(control: Channel, become: Callable[..., None], channel: Channel, order: Fork | Clone) -> NoReturn:
    try:
        control.connection.close()
        become(channel, order)
    finally:
        os._exit(1)
