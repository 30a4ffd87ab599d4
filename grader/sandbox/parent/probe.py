"""Proves, with a real child and before any grading, that confinement holds on this machine."""

import json
from itertools import islice
from pathlib import Path

import numpy as np

from grader.course.config import Limits
from grader.errors import CannotConfine
from grader.sandbox.parent.launcher import Launcher, cannot_confine
from grader.sandbox.parent.session import IMPORT_SECONDS, LOAD_REPLY_BYTES
from grader.sandbox.parent.supervision import Allowance, Stopped, Supervisor
from grader.sandbox.protocol.messages import Opened, Probe, encode


def probe(launcher: Launcher, limits: Limits) -> None:
    """Raises unless what is hidden cannot be opened, and what students need can."""
    data = [path.resolve() for path in launcher.data.values()]
    hidden = [path for root in launcher.hidden for path in _samples(root) if path not in data]
    libraries = [Path(str(module.__file__)) for module in (json, np)]
    needed = libraries + (data if launcher.sandbox == "landlock" else [])  # Another user gets copies.
    child = Supervisor(launcher.launch(), limits)
    try:
        child.allow(Allowance(IMPORT_SECONDS, LOAD_REPLY_BYTES))
        child.send(encode(Probe([*map(bytes, hidden), *map(bytes, needed)])))
        reply, _ = child.receive()
    except Stopped:
        raise cannot_confine("the system refused to confine a process") from None
    finally:
        child.end()
    assert isinstance(reply, Opened)
    if exposed := [path for path in hidden if bytes(path) in reply.paths]:
        root = next(root for root in launcher.hidden if exposed[0].is_relative_to(root))
        remedy = (
            f"Run: chmod go-rwx {root}"
            if launcher.sandbox == "user"
            else "Move it out of the library folders."
        )
        raise CannotConfine(f"Students' code could read {exposed[0]}, so nothing was graded. {remedy}")
    if barred := [path for path in needed if bytes(path) not in reply.paths]:
        raise CannotConfine(
            f"Students' code could not read {barred[0]}, which it needs, so nothing was graded. "
            "Install Python and the grader where every user can read them."
        )


def _samples(root: Path) -> list[Path]:
    """The file itself, or a few files from each level of the folder."""
    if not root.is_dir():
        return [root] if root.exists() else []
    found = (path for pattern in ("*", "*/*", "*/*/*") for path in islice(root.glob(pattern), 20))
    return [path for path in found if path.is_file() and not path.is_symlink()]
