"""Gives the judge children: forked from a template, or spawned where there is no fork."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import cast

import msgspec
from platformdirs import user_cache_path

from grader.course.config import Limits
from grader.errors import CannotConfine
from grader.files import PACKAGE
from grader.records import Sandbox
from grader.runner import processes
from grader.runner.protocol import Channel, encode
from grader.runner.setup import (
    Clone,
    Fork,
    Order,
    Pin,
    Ready,
    Reap,
    Setup,
    library_path,
    readable_paths,
    scrubbed_environment,
)

MAX_TEMPLATES = 6
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def cannot_confine(reason: str) -> CannotConfine:
    return CannotConfine(
        f"Students' code cannot be confined on this machine: {reason}. Grade on Linux 5.13 or later (WSL 2 and "
        "most virtual machines will do), or as root in a container. If you trust the code, pass --no-sandbox."
    )


@dataclass
class Process:
    """A child, as the judge sees it."""

    pid: int
    connection: socket.socket
    scratch: Path
    cpu_seconds: Callable[[], float]
    resident_bytes: Callable[[], int]  # 0 where the system enforces the memory limit itself.
    end: Callable[[], int]  # Kills it, cleans up, and gives its exit code.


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
        limits: Limits,
        hidden: list[Path],
        confined: bool,
        for_a_class: bool,
    ) -> None:
        self._folder, self._optional, self.data, self.hidden = folder, optional, data, hidden
        self._forks = processes.can_fork()
        libraries = library_path([*hidden, PACKAGE])
        self._setup = Setup(
            preload,
            forbidden,
            confined,
            readable_paths(libraries, data.values()),
            [str(path) for path in hidden],
            limits.memory_mb,
            limits.file_mb,
            for_a_class and self._forks,
        )
        cache = user_cache_path("exercise-grader", appauthor=False) / "matplotlib"
        self._environment = scrubbed_environment(folder, libraries, cache)
        self._templates: dict[frozenset[str], Channel] = {}
        if self._forks:
            self._root = self._start("grader.runner.template", folder)[1]
        elif confined:
            raise cannot_confine(
                "it does not run Linux" if sys.platform != "linux" else "GRADER_SPAWN is set"
            )
        else:
            self._spare = self._spawn()

    @cached_property
    def sandbox(self) -> Sandbox:
        """Waits for the template."""
        if not self._forks:
            return "none"
        ready = msgspec.msgpack.decode(self._root.receive(), type=Ready)
        if ready.refusal:
            raise cannot_confine(ready.refusal)
        return cast(Sandbox, ready.sandbox)

    def launch(self, imports: Iterable[str] = ()) -> Process:
        if not self._forks:
            # The next one imports while this one works.
            process, self._spare = self._spare, self._spawn()
            Channel(process.connection).receive()
            return process
        template = self._template_for(imports)
        scratch = self._scratch()
        connection, pid = self._connect(template, Fork(str(scratch)))
        clock = (~pid << 3) | 2  # What clock_getcpuclockid(pid) gives.

        def end() -> int:
            with connection:  # Closed afterwards, or the child would wake to find it so.
                code = _order(template, Reap(pid))
            self._clean_up(scratch, pid)
            return code

        return Process(pid, connection, scratch, lambda: time.clock_gettime(clock), lambda: 0, end)

    def branch(self) -> Channel:
        """A template of its own for a judge that is about to be forked from this one."""
        return Channel(self._connect(self._template_for(()), Clone([]))[0])

    def adopt(self, branch: Channel) -> None:
        for template in (self._root, *self._templates.values()):
            template.connection.close()
        self._root, self._templates = branch, {}

    def keep_to(self, core: int) -> None:
        """A judge and its child take turns, so they need one core between them."""
        processes.stay_on(core)
        _order(self._root, Pin(core))

    def _template_for(self, imports: Iterable[str]) -> Channel:
        _ = self.sandbox
        named = {module.partition(".")[0] for module in imports}
        modules = frozenset(module for module in self._optional if module.partition(".")[0] in named)
        if not (modules := modules.difference(self._setup.preload)):
            return self._root
        template = self._templates.pop(modules, None)
        if template is None:
            template = Channel(self._connect(self._root, Clone(sorted(modules)))[0])
            if len(self._templates) >= MAX_TEMPLATES:
                self._templates.pop(next(iter(self._templates))).connection.close()
        self._templates[modules] = template  # The last is the most recently used.
        return template

    def _connect(self, template: Channel, order: Fork | Clone) -> tuple[socket.socket, int]:
        ours, theirs = socket.socketpair()
        with theirs:
            return ours, _order(template, order, theirs.fileno())

    def _start(self, module: str, folder: Path) -> tuple[subprocess.Popen[bytes], Channel]:
        process, (connection,) = processes.start(
            module, 1, cwd=folder, env=self._environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        channel = Channel(connection)
        channel.send(encode(self._setup))
        return process, channel

    def _spawn(self) -> Process:
        import psutil

        scratch = self._scratch()
        process, channel = self._start("grader.runner.spawned", scratch)

        def family() -> list[psutil.Process]:
            # On Windows a virtual environment's python.exe only starts the real one.
            parent = psutil.Process(process.pid)
            return [parent, *(parent.children() if sys.platform == "win32" else ())]

        def measure(read: Callable[[psutil.Process], float]) -> float:
            try:
                return sum(map(read, family()))
            except psutil.Error:
                return 0

        def end() -> int:
            channel.connection.close()
            process.kill()
            code = process.wait()
            remove_folder(scratch)
            return code

        return Process(
            process.pid,
            channel.connection,
            scratch,
            lambda: measure(lambda member: sum(member.cpu_times()[:2])),
            lambda: 0 if sys.platform == "linux" else int(measure(lambda member: member.memory_info().rss)),
            end,
        )

    def _scratch(self) -> Path:
        scratch = Path(mkdtemp(dir=self._folder))
        for name, path in self.data.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            if self._setup.confined and self.sandbox == "landlock":
                (scratch / name).symlink_to(path.resolve())
            else:  # Nothing else would stop a student's code from overwriting the original.
                shutil.copyfile(path, scratch / name)
                for entry in (scratch / name, *(scratch / parent for parent in Path(name).parents[:-1])):
                    entry.chmod(0o755)
        return scratch

    def _clean_up(self, scratch: Path, pid: int) -> None:
        remove_folder(scratch)
        if self.sandbox == "user":
            from grader.runner.confinement import user_of

            # Any user may write there, which would carry scored inputs to the run that makes examples.
            for entry in (entry for folder in _SHARED_FOLDERS for entry in Path(folder).glob("*")):
                with suppress(OSError):
                    if entry.lstat().st_uid == user_of(pid):
                        remove_folder(entry) if entry.is_dir() else entry.unlink()


def _order(template: Channel, order: Order, *descriptors: int) -> int:
    socket.send_fds(template.connection, [encode(order)], descriptors)
    if not (answer := template.connection.recv(16)):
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
