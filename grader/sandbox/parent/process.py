"""A child process as its judge sees it from outside."""

import os
import re
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass
class Process:
    pid: int
    connection: socket.socket
    scratch: Path
    end: Callable[[], int]  # Kills it, cleans up, and gives its exit code.
    given_bytes: int = 0  # What the scratch folder held before the code ran.
    is_background: bool = False

    def cpu_seconds(self) -> float:
        if sys.platform == "linux":
            return time.clock_gettime((~self.pid << 3) | 2)  # The clock that clock_getcpuclockid(pid) gives.
        return self._measure(lambda member: sum(member.cpu_times()[:2]))

    def resident_bytes(self) -> int:
        """0 on Linux, which enforces the memory limit itself."""
        return 0 if sys.platform == "linux" else self.peak_bytes()

    def peak_bytes(self) -> int:
        """Of the memory that the limit counts. Only Linux remembers the peak; elsewhere it is the present size."""
        if sys.platform != "linux":
            return int(self._measure(lambda member: member.memory_info().rss))
        peak = re.search(rb"VmPeak:\s*(\d+) kB", Path(f"/proc/{self.pid}/status").read_bytes())
        return int(peak[1]) << 10 if peak else 0

    def started_bytes(self) -> int:
        """Of the fork server that it was forked from. A child that is a new interpreter counts its libraries too."""
        parent = psutil.Process(self.pid).parent()
        return (
            parent.memory_info().vms
            if parent and parent.pid != os.getpid() and sys.platform == "linux"
            else 0
        )

    def is_asleep(self) -> bool:
        """False while a thread waits for the processor or the disk. Only Linux tells that from sleep."""
        states = []
        for thread in Path(f"/proc/{self.pid}/task").glob("*/stat") if sys.platform == "linux" else ():
            with suppress(OSError):
                states.append(thread.read_bytes().rpartition(b")")[2].split()[0])
        return all(state in b"SZ" for state in states)

    def ends_within(self, seconds: float) -> bool:
        """Waits without reaping it, so that its exit code is kept for `end`."""
        deadline = time.monotonic() + seconds
        while self._measure(lambda member: member.status() != psutil.STATUS_ZOMBIE):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.002)
        return True

    def _measure(self, read: Callable[[psutil.Process], float]) -> float:
        try:
            parent = psutil.Process(self.pid)
            # On Windows a virtual environment's python.exe only starts the real one.
            return sum(map(read, [parent, *(parent.children() if sys.platform == "win32" else ())]))
        except psutil.Error:
            return 0
