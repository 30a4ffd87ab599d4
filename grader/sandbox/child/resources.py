"""The limits that the system itself holds a child to. Time is watched from outside."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform != "win32":
    import resource

MAX_OPEN_FILES = 128


class ResourceLimits:
    """Memory is limited to what this process has mapped by now, and the course's allowance on top."""

    def __init__(self, shared_bytes: int = 0) -> None:
        """What was worked out once for the class counts against the allowance, as if the code had made it."""
        # The limit for the student's code, and for sending its answer.
        self._memory: tuple[int, int] | None = None
        self._mapped_bytes = mapped_bytes() - shared_bytes

    def impose(self, memory_mb: int, file_mb: int) -> None:
        if sys.platform != "win32":
            _lower(resource.RLIMIT_FSIZE, file_mb << 20, file_mb << 20)
        if sys.platform == "linux":
            allowed = self._mapped_bytes + (memory_mb << 20)
            self._memory = _lower(resource.RLIMIT_AS, allowed, allowed + (memory_mb << 20))

    @contextmanager
    def room_to_send(self) -> Iterator[None]:
        """Copying an answer is the grader's cost, so it gets as much memory again."""
        if sys.platform != "linux" or self._memory is None:
            yield
            return
        resource.setrlimit(resource.RLIMIT_AS, (self._memory[1], self._memory[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_AS, self._memory)


def impose_fixed_limits() -> None:
    """They are the same for every child, so a fork server takes them on and its children inherit them."""
    if sys.platform != "win32":
        _lower(resource.RLIMIT_CORE, 0, 0)
        _lower(resource.RLIMIT_NOFILE, MAX_OPEN_FILES, MAX_OPEN_FILES)


def mapped_bytes() -> int:
    """0 except on Linux, which alone can limit them."""
    if sys.platform != "linux":
        return 0
    return int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()


def _lower(kind: int, soft: int, hard: int) -> tuple[int, int]:
    """A limit that the machine has set lower stays."""
    if sys.platform != "win32":
        if (ceiling := resource.getrlimit(kind)[1]) != resource.RLIM_INFINITY:
            soft, hard = min(soft, ceiling), min(hard, ceiling)
        resource.setrlimit(kind, (soft, hard))
    return soft, hard
