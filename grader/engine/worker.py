"""A judge's process: it collects the checks once, forks its fellows, and grades whatever it is sent."""

import gc
import os
import socket
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret, secret_path
from grader.engine.results import grade, ungraded
from grader.errors import CannotConfine, GraderError
from grader.files import BUNDLE, user_folder
from grader.records import Note, Result, Submission, pack, unpack
from grader.runner.launcher import Launcher
from grader.runner.protocol import Channel

if TYPE_CHECKING:
    from grader.judge.collection import Cases

JUDGE_MEMORY_MB = 6144


class Brief(Struct, frozen=True):
    """What a judge is told when it starts."""

    course: str
    assignment: Assignment
    secret: bytes
    confined: bool
    for_a_class: bool
    protect: list[str]
    folder: str  # For scratch folders. It is shared by all judges of a pool.


class Response(Struct, frozen=True):
    """To a submission; and once, empty, when the judge is ready."""

    result: Result | None = None
    refusal: str = ""  # Why nothing can be graded until the user puts it right.
    cannot_confine: bool = False


def main(connections: list[socket.socket]) -> None:
    channels = [Channel(connection) for connection in connections]
    with suppress(EOFError, ConnectionError):
        brief = unpack(channels[0].receive(), Brief)
        try:
            _start(brief, channels)
        except GraderError as error:
            for channel in channels:
                channel.send(
                    pack(Response(refusal=str(error), cannot_confine=isinstance(error, CannotConfine)))
                )
    os._exit(0)


def make_launcher(
    course: Course,
    assignment: Assignment,
    folder: Path,
    confined: bool,
    protect: Sequence[Path] = (),
    *,
    for_a_class: bool = False,
) -> Launcher:
    topics = [course.topic(topic) for topic in assignment.topics]
    private = [
        course.reference,
        course.root / ".git",
        secret_path(course),
        user_folder(),
        BUNDLE / "reference",
        *protect,
    ]
    hidden = list(dict.fromkeys(path.resolve() for path in private))
    libraries = course.libraries(assignment)
    packages = {"numpy", *(library.partition(".")[0] for topic in topics for library in topic.libraries)}
    return Launcher(
        folder=folder,
        preload=[module for module in libraries if module.partition(".")[0] in packages],
        optional=libraries,
        forbidden=sorted({name for topic in topics for task in topic.tasks for name in task.forbid}),
        data=course.data_files(assignment),
        limits=assignment.limits or course.config.limits,
        hidden=hidden,
        confined=confined,
        for_a_class=for_a_class,
    )


def _start(brief: Brief, channels: list[Channel]) -> None:
    course = Course(Path(brief.course))
    confined = brief.confined and bool(brief.assignment.topics)
    # First, so that the template imports its libraries while this process imports its own.
    launcher = make_launcher(
        course,
        brief.assignment,
        Path(brief.folder),
        confined,
        [*map(Path, brief.protect)],
        for_a_class=brief.for_a_class,
    )
    os.chdir(course.root)
    warnings.simplefilter("ignore")
    gc.disable()
    from grader.judge.collection import with_checks

    with_checks(
        course, brief.assignment.topics, lambda cases: _serve(brief, course, cases, launcher, channels)
    )


def _serve(brief: Brief, course: Course, cases: "Cases", launcher: Launcher, channels: list[Channel]) -> None:
    from grader.judge.judge import Judge
    from grader.runner.probe import probe

    assignment, secret = brief.assignment, Secret(brief.secret)
    judge = Judge(course, assignment, cases, launcher, secret)
    judge.warm_up()
    if launcher.sandbox != "none":
        probe(launcher, assignment.limits or course.config.limits)
    _limit_memory()
    gc.freeze()
    gc.enable()
    channel = _fork_fellows(channels, launcher)
    with suppress(EOFError, ConnectionError):
        channel.send(pack(Response()))
        while True:
            submission = unpack(channel.receive(), Submission)
            try:
                response = Response(grade(course, assignment, secret, judge, launcher.sandbox, submission))
            except GraderError as error:
                response = Response(refusal=str(error))
            except (EOFError, ConnectionError):
                raise  # The template has died. The pool starts a new judge, and tries again.
            except Exception:
                problem = "The grader failed on this submission. Staff: see the note, and please report it."
                failed = ungraded(course, assignment, submission.student, "grader_error", problem)
                response = Response(replace(failed, notes=[Note("attention", traceback.format_exc(-4))]))
            channel.send(pack(response))
    raise EOFError


def _fork_fellows(channels: list[Channel], launcher: Launcher) -> Channel:
    """Gives each channel a process of its own, with everything that this one has imported and worked out."""
    mine = channels[0]
    for channel in channels[1:]:
        branch = launcher.branch()
        if os.fork() == 0:
            launcher.adopt(branch)
            mine = channel
            break
        branch.connection.close()
    for channel in channels:
        if channel is not mine:
            channel.connection.close()
    # Left to itself, Linux often has two of them queue for one core while another is idle.
    if sys.platform == "linux" and len(channels) == len(cores := sorted(os.sched_getaffinity(0))) > 1:
        launcher.keep_to(cores[channels.index(mine)])
    return mine


def _limit_memory() -> None:
    """An answer of the wrong shape can broadcast to anything; a MemoryError beats taking the machine down."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(
                resource.RLIMIT_DATA, (JUDGE_MEMORY_MB << 20, resource.getrlimit(resource.RLIMIT_DATA)[1])
            )
