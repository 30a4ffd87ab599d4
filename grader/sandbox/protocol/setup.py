"""What a fork server is told, and the orders that it takes. None of it is secret."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from grader.processes import REPEATABLE

_SYSTEM_FILES = (
    *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/etc/ld.so.cache"),
    *(
        "/etc/mime.types",
        "/etc/os-release",
        "/usr/share/zoneinfo",
        "/usr/share/fonts",
        "/dev/urandom",
        "/dev/zero",
    ),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)
_PASSED_ON = ("OPENBLAS_CORETYPE", "LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")


class Setup(Struct, frozen=True):
    preload: list[str]
    forbidden: list[str]
    confined: bool
    readable: list[str]
    hidden: list[str]
    for_a_class: bool  # Whether enough children will be forked to repay a slower, larger start.


class Ready(Struct, frozen=True):
    sandbox: str
    refusal: str = ""  # Why this machine cannot confine.


class Fork(Struct, tag=True, frozen=True):
    """Comes with the new child's socket, and is answered with its pid."""

    scratch: str


class Clone(Struct, tag=True, frozen=True):
    """Comes with the socket of a new fork server that has these modules too."""

    modules: list[str]


class Reap(Struct, tag=True, frozen=True):
    """Kills a child, and is answered with its exit code."""

    pid: int


class Pin(Struct, tag=True, frozen=True):
    """Keeps the fork server and all that it forks on one core."""

    core: int


Order = Fork | Clone | Reap | Pin


def library_path(private: Iterable[Path]) -> list[str]:
    """Where this interpreter finds libraries, less folders that are there because work is being done in them."""
    installed = {*site.getsitepackages(), site.getusersitepackages(), *sysconfig.get_paths().values()}
    private = list(private)
    return [
        entry
        for entry in dict.fromkeys(sys.path)
        if entry in installed
        or (entry and not any(path.is_relative_to(Path(entry).resolve()) for path in private))
    ]


def readable_paths(libraries: list[str], data: Iterable[Path]) -> list[str]:
    prefixes = [Path(prefix) / "lib" for prefix in (sys.prefix, sys.base_prefix)]
    paths = {path.resolve() for path in (*map(Path, (*libraries, *_SYSTEM_FILES)), *prefixes, *data)}
    return sorted(str(path) for path in paths if not paths.intersection(path.parents))


def scrubbed_environment(home: Path, libraries: list[str], cache: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        **REPEATABLE,
        "HOME": str(home),
        "USERPROFILE": str(home),
        "TZ": "UTC",
        "MPLCONFIGDIR": str(cache),
        "PYTHONPATH": os.pathsep.join(libraries),
    }
