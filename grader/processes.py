"""Starts the grader's own helper processes, each joined to its parent by sockets."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

from grader.files import PACKAGE

if sys.platform == "win32":
    from grader.windows_job import Job

    _jobs: dict[subprocess.Popen[bytes], Job] = {}  # By the leader of each family.

# One thread each: the cores are shared out by process, and CPU time must mean the same everywhere.
REPEATABLE = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    "MALLOC_ARENA_MAX": "1",
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


def can_fork() -> bool:
    """macOS's numerical libraries do not survive a fork. GRADER_SPAWN=1 takes the other way on Linux too."""
    return sys.platform == "linux" and not os.environ.get("GRADER_SPAWN")


def start(module: str, count: int, **options: Any) -> tuple[subprocess.Popen[bytes], list[socket.socket]]:
    """Runs a module's `main(connections)` in a new interpreter, and returns our ends of the connections."""
    pairs = [socket.socketpair() for _ in range(count)]
    theirs = [pair[1] for pair in pairs]
    # -P keeps the working folder off the path. This package is found where we found it, last of all.
    boot = (
        f"import sys; sys.path.append({str(PACKAGE.parent)!r}); import grader; sys.path.pop(); "
        f"from grader.processes import inherited; from {module} import main; main(inherited())"
    )
    command = [sys.executable, "-P", "-c", boot]
    if sys.platform == "win32":
        # A virtual environment's python.exe only starts the real one, and a socket is shared with one
        # process id. So the real one is started, and told of the environment, as multiprocessing does.
        command[0] = vars(sys)["_base_executable"]
        options["env"] = {**options.get("env", os.environ), "__PYVENV_LAUNCHER__": sys.executable}
        process = subprocess.Popen(command, stdin=subprocess.PIPE, **options)
        assert process.stdin
        with process.stdin:
            process.stdin.write(" ".join(end.share(process.pid).hex() for end in theirs).encode())
    else:
        descriptors = [end.fileno() for end in theirs]
        command += map(str, descriptors)
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=descriptors, **options)
    for end in theirs:
        end.close()
    return process, [pair[0] for pair in pairs]


def start_family(module: str, count: int) -> tuple[subprocess.Popen[bytes], list[socket.socket]]:
    """Starts a trusted process that will start others. Ctrl-C reaches only us, and we end them all."""
    options: dict[str, Any] = {"env": os.environ | REPEATABLE, "stdout": subprocess.DEVNULL}
    if sys.platform == "win32":
        leader, ends = start(module, count, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP, **options)
        _jobs[leader] = Job(leader.pid)  # It starts nothing until it has been sent its first message.
        return leader, ends
    return start(module, count, start_new_session=True, **options)


def end_family(leader: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        import psutil

        members = []
        with suppress(psutil.Error):
            members = psutil.Process(leader.pid).children(recursive=True)
        if job := _jobs.pop(leader, None):
            job.close()
        with suppress(psutil.Error):
            psutil.wait_procs(members, timeout=5)  # Until they are gone, their folders cannot be removed.
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def inherited() -> list[socket.socket]:
    if sys.platform == "win32":
        return [socket.fromshare(bytes.fromhex(share)) for share in sys.stdin.read().split()]
    return [socket.socket(fileno=int(descriptor)) for descriptor in sys.argv[1:]]
