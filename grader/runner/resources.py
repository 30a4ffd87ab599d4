"""The limits that the system itself holds a child to. Time is watched from outside."""

import sys

from grader.runner.setup import Setup

MAX_OPEN_FILES = 128


class ResourceLimits:
    """Memory is limited to what this process has mapped by now, and the course's allowance on top."""

    def __init__(self, setup: Setup) -> None:
        self._limits: list[tuple[int, tuple[int, int]]] = []
        if sys.platform == "win32":
            return
        import resource

        self._set_limit = resource.setrlimit
        wanted = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: setup.file_mb << 20,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        }
        if sys.platform == "linux":
            with open("/proc/self/statm", "rb") as sizes:  # noqa: PTH123
                mapped_bytes = int(sizes.read().split()[0]) * resource.getpagesize()
            wanted[resource.RLIMIT_AS] = mapped_bytes + (setup.memory_mb << 20)
        for kind, limit in wanted.items():
            hard = resource.getrlimit(kind)[1]
            allowed = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            self._limits.append((kind, (allowed, allowed)))

    def impose(self) -> None:
        for kind, bounds in self._limits:
            self._set_limit(kind, bounds)
