"""What went wrong other than an answer, and whose fault it was. This is the one place that decides.

A fault of the `machine` never becomes a score. The other kinds do, and staff are told wherever they cost points.
"""

import errno
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple

from grader.course.config import Limits
from grader.files import printable
from grader.sandbox.parent.supervision import PROVED_ENDLESS, Stopped, out_of_memory, scratch_bytes
from grader.sandbox.protocol.messages import Raised

DISK_IS_FULL = "The disk that holds temporary files is full. Make room on it, or name another in TMPDIR."
# With less than this free, a write may have failed inside a library or a `try`, where we do not see it.
NO_ROOM_BYTES = 1 << 20

_LIMITS = {
    "time": "Processor time (cpu_seconds, or load_seconds at the top level).",
    "waiting": "The code slept or waited for too long.",
}


class Incident(NamedTuple):
    kind: Literal["machine", "limit", "missing_library", "missing_download", "missing_file", "refused"]
    text: str  # For staff. It is the same for all who met the same cause.


def of_stop(stop: Stopped) -> Incident | None:
    if stop.kind == "machine":
        return Incident("machine", stop.text)
    if stop.text == PROVED_ENDLESS:  # It is a wrong answer, which no higher limit would help.
        return None
    if stop.kind in ("time", "waiting", "memory", "size", "crash"):
        return Incident("limit", _LIMITS.get(stop.kind, stop.text))
    return None


def may_be_for_want_of_memory(incident: Incident) -> bool:
    """A library that gets none may crash."""
    return incident.kind == "limit" and incident.text not in _LIMITS.values()


def of_error(error: Raised, limits: Limits, is_short_of: Callable[[int], bool]) -> Incident | None:
    """Ask while the child's files are still on the disk."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        # Anyone can raise this error, so the disk itself is asked.
        is_true = is_short_of(scratch_bytes(limits))
        return (
            Incident("machine", DISK_IS_FULL)
            if is_true
            else Incident("refused", "A write found the disk full.")
        )
    if error.missing_module:
        return Incident("missing_library", printable(error.missing_module.partition(".")[0], 80))
    if error.builtin == "MemoryError":
        return Incident("limit", out_of_memory(limits))
    if error.errno == errno.EFBIG:
        return Incident("limit", f"The code wrote a file of more than {limits.file_mb} MB.")
    if error.errno == errno.EMFILE:
        return Incident("limit", "The code had too many files open at once.")
    if error.builtin == "FileNotFoundError" or error.errno == errno.ENOENT:
        return Incident("missing_file", printable(missing_name(error), 120))
    if error.builtin == "OSError" and error.text.startswith("Cannot save file into a non-existent directory"):
        return Incident("missing_file", "A folder that the code writes to.")
    if error.builtin == "PermissionError" or error.errno in (errno.EPERM, errno.EACCES):
        target = f"opening {error.filename}" if error.filename else "a new process, a socket or the like"
        return Incident("refused", printable(f"Confinement refused {target}.", 160))
    return None


def missing_name(error: Raised) -> str:
    """Of the file that was not found. numpy gives it only in its message, and Windows paths take either slash."""
    return PureWindowsPath(error.filename or error.text.removesuffix(" not found.")).name


def of_download(address: str) -> Incident:
    """`address` is a URL, or only a host where the code did not go through `urllib` or `requests`."""
    return Incident(
        "missing_download", f"A download {'of' if '/' in address else 'from'} {printable(address, 200)}."
    )
