"""Which libraries and system files a child may read, and the environment variables that it is given."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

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
        # SQLite reads its folder for large sorts once, in the fork server, and a child can write only to its own.
        "SQLITE_TMPDIR": os.curdir,
        **REPEATABLE,
        "HOME": str(home),
        "USERPROFILE": str(home),
        "TZ": "UTC",
        "PLOTLY_RENDERER": "json",  # Otherwise `show` would start a web server and a browser.
        "MPLCONFIGDIR": str(cache),
        "PYTHONPATH": os.pathsep.join(libraries),
    }
