"""Words for failures of the grader's own processes and of the machine, which name the real cause."""

import signal
import subprocess
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from grader.errors import GraderError, MachineFault
from grader.sandbox.parent.launcher import remove_folder

_SECONDS_TO_END = 2
_SIGKILL = 9  # The signal module lacks this name on Windows.


def described(error: BaseException) -> str:
    """For an exception that one of the grader's processes did not expect."""
    if isinstance(error, GraderError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'This machine'}: {error.strerror}. Put that right, then try again."
    trace = "".join(traceback.format_exception(error, limit=-4)).rstrip()
    return f"The grader itself failed. Please report it, with this:\n{trace}"


def ending(process: subprocess.Popen[bytes]) -> str:
    """The rest of a sentence about a process that closed its connection without a word."""
    try:
        code = process.wait(_SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        return "ended without an answer."
    if code == -_SIGKILL:
        return "was killed from outside, as happens when the machine is short of memory."
    how = f"crashed ({signal.strsignal(-code)})" if code < 0 else f"ended with status {code}"
    return f"{how}. Anything that it printed is on standard error."


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A folder that only this user can open, and that is removed afterwards."""
    try:
        folder = Path(mkdtemp(prefix="grader-")).resolve()
    except OSError as error:
        raise no_temporary_room(error) from None
    try:
        yield folder
    finally:
        remove_folder(folder)


def no_temporary_room(error: OSError) -> MachineFault:
    return MachineFault(
        f"The temporary disk is full, or cannot be written to ({error.strerror}), so nothing was graded. "
        "Make room on it, or set TMPDIR to a folder that has room."
    )
