"""Gives the judge children: forked from a fork server, or spawned where there is no fork."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import cast

import msgspec
from platformdirs import user_cache_path

from grader import processes
from grader.errors import CannotConfine, GraderError
from grader.files import PACKAGE, printable
from grader.records import Sandbox
from grader.sandbox.parent.environment import library_path, readable_paths, scrubbed_environment
from grader.sandbox.parent.process import Process
from grader.sandbox.protocol.messages import Channel, encode
from grader.sandbox.protocol.setup import Clone, Fork, Order, Ready, Reap, Setup

MAX_FORK_SERVERS = 6
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def cannot_confine(reason: str) -> CannotConfine:
    return CannotConfine(
        f"Students' code cannot be confined on this machine: {reason}. Grade on Linux 5.13 or later (WSL 2 and "
        "most virtual machines will do), or as root in a container. If you trust the code, pass --no-sandbox."
    )


class Launcher:
    """Starts importing at once. `preload` is in every child; each of `optional` only where a student's code
    names its package, so that what a child has imported never depends on who was graded before."""

    def __init__(
        self,
        *,
        folder: Path,
        preload: list[str],
        optional: list[str],
        forbidden: list[str],
        data: dict[str, Path],
        passed: dict[str, Path],
        hidden: list[Path],
        confined: bool,
    ) -> None:
        self._folder, self._optional, self.data, self.hidden = folder, optional, data, hidden
        self.passed = passed  # Files whose paths only the checks know. No child has them from the start.
        self.is_background = False  # Whether its children give way to other work.
        self.forks = processes.can_fork()
        libraries = library_path([*hidden, PACKAGE])
        self._setup = Setup(
            preload,
            forbidden,
            confined,
            readable_paths(libraries, data.values()),
            [str(path) for path in hidden],
        )
        cache = user_cache_path("exercise-grader", appauthor=False) / "matplotlib"
        self._environment = scrubbed_environment(folder, libraries, cache)
        # The first fork server is under "". The others each hold what one topic's class shares.
        self._roots: dict[str, Channel] = {}
        self._fork_servers: dict[tuple[str, frozenset[str]], Channel] = {}  # Those with more modules.
        self._errors = TemporaryFile(dir=folder)  # noqa: SIM115
        if self.forks:
            self._roots[""] = self._start("grader.sandbox.child.fork_server", folder)[1]
        elif confined:
            raise cannot_confine(
                "it does not run Linux" if sys.platform != "linux" else "GRADER_SPAWN is set"
            )
        else:
            self._spare = self._spawn()

    @cached_property
    def sandbox(self) -> Sandbox:
        """Waits for the fork server."""
        if not self.forks:
            return "none"
        ready = msgspec.msgpack.decode(self._greeting(self._roots[""]), type=Ready)
        if ready.refusal:
            raise cannot_confine(ready.refusal)
        return cast(Sandbox, ready.sandbox)

    def launch(self, imports: Iterable[str] = (), working_folder: str = "", shares: str = "") -> Process:
        """The course's data is laid out at the top of the scratch folder, and again in `working_folder`."""
        if not self.forks:
            # The next one imports while this one works.
            process, self._spare = self._spare, self._spawn()
            self._greeting(Channel(process.connection))
        else:
            process = self._fork(self._fork_server_for(imports, shares))
        process.is_background = self.is_background
        try:
            process.given_bytes = sum(
                self._lay_out(process.scratch, folder) for folder in {"", working_folder}
            )
        except BaseException:
            process.end()
            raise
        return process

    def share(self, topic: str, recordings: Path) -> bool:
        """Starts the fork server whose children inherit a topic's recordings. False if it could not load them."""
        fork_server = Channel(self._connect(self._fork_server_for(()), Clone([], str(recordings)))[0])
        try:
            fork_server.receive()
        except (EOFError, ConnectionError):
            fork_server.connection.close()
            return False
        self._roots[topic] = fork_server
        return True

    def without(self, name: str) -> "Launcher":
        """One that leaves out a data file, so that a program can bring another in its place."""
        twin = copy(self)
        twin.data = {other: path for other, path in self.data.items() if other != name}
        return twin

    def add_passed_files(self, process: Process) -> None:
        """They are copied, since a confined child has no right to the originals."""
        for name, path in self.passed.items():
            target = process.scratch / name
            if target.parent.resolve().is_relative_to(process.scratch.resolve()):
                target.parent.mkdir(parents=True, exist_ok=True)
                remove_folder(target) if target.is_dir() else target.unlink(missing_ok=True)
                process.given_bytes += _copy(path, process.scratch, Path(name))

    def is_short_of(self, size: int) -> bool:
        """Whether the scratch folders' disk refuses so many bytes. Only trying shows quotas and spent inodes too."""
        try:
            with TemporaryFile(dir=self._folder) as file:
                file.writelines(bytes(1 << 20) for _ in range(size >> 20))
        except OSError:
            return True
        return False

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._folder).free

    def close(self) -> None:
        """For a process that outlives its launcher. A fork server ends when its connection does."""
        if self.forks:
            self.adopt({})
        else:
            self._spare.end()
        self._errors.close()

    def branch(self) -> dict[str, Channel]:
        """Fork servers of its own for a judge that is about to be forked from this one."""
        return {
            name: Channel(self._connect(self._fork_server_for((), name), Clone([]))[0])
            for name in self._roots
        }

    def adopt(self, branch: dict[str, Channel]) -> None:
        for fork_server in (*self._roots.values(), *self._fork_servers.values()):
            fork_server.connection.close()
        self._roots, self._fork_servers = branch, {}

    def _greeting(self, channel: Channel) -> bytes:
        """The first message of a new interpreter. If it died instead, its last words say why."""
        try:
            return channel.receive()
        except (EOFError, ConnectionError):
            self._errors.seek(0)
            said = printable(self._errors.read()[-1500:].decode(errors="replace").strip())
            cause = said or "It was killed without a word. Is the machine short of memory?"
            raise GraderError(f"The process that runs students' code could not start.\n{cause}") from None

    def _fork(self, fork_server: Channel) -> Process:
        scratch = Path(mkdtemp(dir=self._folder))
        connection, pid = self._connect(fork_server, Fork(str(scratch)))

        def end() -> int:
            with connection:  # Closed afterwards, or the child would wake to find it so.
                code = _order(fork_server, Reap(pid))
            self._clean_up(scratch, pid)
            return code

        return Process(pid, connection, scratch, end)

    def _fork_server_for(self, imports: Iterable[str], shares: str = "") -> Channel:
        _ = self.sandbox
        named = {module.partition(".")[0] for module in imports}
        modules = frozenset(module for module in self._optional if module.partition(".")[0] in named)
        if not (modules := modules.difference(self._setup.preload)):
            return self._roots[shares]
        fork_server = self._fork_servers.pop((shares, modules), None)
        if fork_server is None:
            fork_server = Channel(self._connect(self._roots[shares], Clone(sorted(modules)))[0])
            if len(self._fork_servers) >= MAX_FORK_SERVERS:
                self._fork_servers.pop(next(iter(self._fork_servers))).connection.close()
        self._fork_servers[shares, modules] = fork_server  # The last is the most recently used.
        return fork_server

    def _connect(self, fork_server: Channel, order: Fork | Clone) -> tuple[socket.socket, int]:
        ours, theirs = socket.socketpair()
        with theirs:
            return ours, _order(fork_server, order, theirs.fileno())

    def _start(self, module: str, folder: Path) -> tuple[subprocess.Popen[bytes], Channel]:
        process, (connection,) = processes.start(
            module, 1, cwd=folder, env=self._environment, stdout=subprocess.DEVNULL, stderr=self._errors
        )
        channel = Channel(connection)
        with suppress(ConnectionError):  # Its greeting will tell.
            channel.send(encode(self._setup))
        return process, channel

    def _spawn(self) -> Process:
        scratch = Path(mkdtemp(dir=self._folder))
        process, channel = self._start("grader.sandbox.child.spawned", scratch)

        def end() -> int:
            process.kill()
            channel.connection.close()
            code = process.wait()
            remove_folder(scratch)
            return code

        return Process(process.pid, channel.connection, scratch, end)

    def _lay_out(self, scratch: Path, folder: str) -> int:
        """Returns the number of bytes that it copied."""
        copied = 0
        for name, path in self.data.items():
            place = Path(folder, name)
            (scratch / place).parent.mkdir(parents=True, exist_ok=True)
            if self._setup.confined and self.sandbox == "landlock":
                (scratch / place).symlink_to(path.resolve())
            else:  # Nothing else would stop a student's code from overwriting the original.
                copied += _copy(path, scratch, place)
        return copied

    def _clean_up(self, scratch: Path, pid: int) -> None:
        remove_folder(scratch)
        if self.sandbox == "user":
            from grader.sandbox.child.confinement import user_of

            # Any user may write there, which would carry scored inputs to the run that makes examples.
            for entry in (entry for folder in _SHARED_FOLDERS for entry in Path(folder).glob("*")):
                with suppress(OSError):
                    if entry.lstat().st_uid == user_of(pid):
                        remove_folder(entry) if entry.is_dir() else entry.unlink()


def _copy(source: Path, scratch: Path, place: Path) -> int:
    """Returns its size. The child may run as another user, who must be able to use the copy and its folders."""
    # Only a new file will do: a running child could put a link in its place.
    with source.open("rb") as original, (scratch / place).open("xb") as duplicate:
        shutil.copyfileobj(original, duplicate)
    for entry in (place, *place.parents[:-1]):
        (scratch / entry).chmod(0o666 if entry == place else 0o777)
    return source.stat().st_size


def _order(fork_server: Channel, order: Order, *descriptors: int) -> int:
    socket.send_fds(fork_server.connection, [encode(order)], descriptors)
    if not (answer := fork_server.connection.recv(16)):
        raise EOFError
    return msgspec.msgpack.decode(answer, type=int)


def remove_folder(folder: Path) -> None:
    """Also where student code has made folders unreadable or absurdly deep."""
    try:
        os.rmdir(folder)  # noqa: PTH106
    except OSError:
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)
        if folder.exists() and sys.platform != "win32":
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, "--", folder], check=False, stderr=subprocess.DEVNULL)
