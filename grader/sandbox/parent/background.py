"""Lowers the priority of work that is only practice, so that graded work and pages get the processor first.

Only Linux runs a course's server. Elsewhere the learner is alone, and there is nobody to give way to.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

NICENESS = 10
QUICK_SECONDS = 0.25  # A child that needs more may be in an endless loop.
MAX_SLOWDOWN = 10  # Somebody is waiting, and a busy machine may have no time to spare for minutes.


def give_way() -> None:
    """For this process, which leads a session, and all that it will start."""
    if sys.platform == "linux":
        os.nice(NICENESS)
        # Linux may share the processor between sessions first, and then a process's own niceness counts for little.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(NICENESS))


def use_spare_time(pid: int) -> None:
    """From now on the process runs only when nothing else would."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))
