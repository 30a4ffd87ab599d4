"""A judge's process: it collects the checks once, forks the other judges, and grades whatever it is sent."""

import faulthandler
import gc
import os
import socket
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret, secret_path
from grader.engine.data_use import data_use, released_files
from grader.engine.failures import described
from grader.engine.results import grade, ungraded
from grader.engine.watching import watch_opens
from grader.errors import CannotConfine, GraderError, MachineFault
from grader.files import BUNDLE, user_folder
from grader.records import Note, Result, Submission, pack, unpack
from grader.sandbox.parent.background import give_way
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.protocol.messages import Channel

if TYPE_CHECKING:
    from grader.engine.code_grading import CodeGrader
    from grader.judge.collection import Cases

JUDGE_MEMORY_MB = 6144


class JudgeSettings(Struct, frozen=True):
    """What a judge is told when it starts."""

    course: str
    origin: str  # The author's own folder, where `course` is a copy of it.
    assignment: Assignment
    secret: bytes
    confined: bool
    protect: list[str]
    folder: str  # For scratch folders. It is shared by all judges of a pool.
    background: bool = False


class Response(Struct, frozen=True):
    """To a submission; and once, empty, when the judge is ready."""

    result: Result | None = None
    refusal: str = ""  # Why nothing can be graded until the user puts it right.
    cannot_confine: bool = False


def main(connections: list[socket.socket]) -> None:
    faulthandler.enable()
    channels = [Channel(connection) for connection in connections]
    with suppress(EOFError, OSError):
        settings = unpack(channels[0].receive(), JudgeSettings)
        try:
            _start(settings, channels)
        except Exception as error:
            response = Response(refusal=described(error), cannot_confine=isinstance(error, CannotConfine))
            for channel in channels:
                with suppress(OSError):  # A forked judge has closed all but its own.
                    channel.send(_packed(response, settings))
    os._exit(0)


def make_launcher(
    course: Course,
    assignment: Assignment,
    folder: Path,
    confined: bool,
    protect: Sequence[Path] = (),
    *,
    data: dict[str, Path] | None = None,
) -> Launcher:
    """`data` takes the place of the files that students' code may open."""
    topics = [course.topic(topic) for topic in assignment.topics]
    private = [
        course.reference,
        course.origin / "reference",
        course.origin / ".git",
        secret_path(course),
        user_folder(),
        BUNDLE / "reference",
        *protect,
    ]
    passed = {}
    if data is None:
        data = released_files(course, assignment)
        use = data_use(course, assignment)
        passed = {name: course.root / name for name in use.passed if name not in data}
        # Where students' code runs as another user, only their modes keep it from these.
        private += [course.origin / name for name in use.private if name.startswith("data/")]
    data = data | {name: path for topic in topics for name, path in course.topic_files(topic.id).items()}
    hidden = list(dict.fromkeys(path.resolve() for path in private))
    libraries = course.libraries(assignment)
    packages = {"numpy", *(library.partition(".")[0] for topic in topics for library in topic.libraries)}
    return Launcher(
        folder=folder,
        # A helper module may import requests only when it downloads, which would be too late to answer it.
        preload=[module for module in libraries if module.partition(".")[0] in packages]
        + ["requests"] * any(topic.is_notebook for topic in topics),
        optional=libraries,
        forbidden=sorted({name for topic in topics for task in topic.tasks for name in task.forbid}),
        data=data,
        passed=passed,
        hidden=hidden,
        confined=confined,
    )


def _start(settings: JudgeSettings, channels: list[Channel]) -> None:
    course = Course(Path(settings.course), origin=Path(settings.origin))
    confined = settings.confined and bool(settings.assignment.topics)
    if settings.background:
        give_way()
    # First, so that the fork server imports its libraries while this process imports its own.
    launcher = make_launcher(
        course, settings.assignment, Path(settings.folder), confined, [*map(Path, settings.protect)]
    )
    launcher.is_background = settings.background
    os.chdir(course.root)
    warnings.simplefilter("ignore")
    gc.disable()
    from grader.judge.collection import with_checks

    with_checks(
        course, settings.assignment.topics, lambda cases: _serve(settings, course, cases, launcher, channels)
    )


def _serve(
    settings: JudgeSettings, course: Course, cases: "Cases", launcher: Launcher, channels: list[Channel]
) -> NoReturn:
    from grader.engine.code_grading import CodeGrader
    from grader.sandbox.parent.probe import probe

    assignment, secret = settings.assignment, Secret(settings.secret)
    missed = _missed_files(course, assignment)
    judge = CodeGrader(course, assignment, cases, launcher, secret)
    judge.warm_up()
    if launcher.sandbox != "none":
        probe(launcher, assignment.limits)
    _limit_memory()
    gc.freeze()
    gc.enable()
    channel = _fork_judges(channels, launcher)
    with suppress(EOFError, ConnectionError):
        channel.send(pack(Response()))
        while True:
            submission = unpack(channel.receive(), Submission)
            try:
                response = Response(
                    _ungraded_work(judge, submission)
                    if submission.search or submission.only_runs
                    else grade(course, assignment, secret, judge, launcher, submission)
                )
            except MachineFault as fault:
                response = Response(
                    ungraded(course, assignment, submission.student, "grader_error", str(fault))
                )
            except GraderError as error:
                response = Response(refusal=str(error))
            except (EOFError, ConnectionError):
                raise  # The fork server has died. The pool starts a new judge, and tries again.
            except Exception:
                problem = "The grader failed on this submission. Staff: see the note, and please report it."
                failed = ungraded(course, assignment, submission.student, "grader_error", problem)
                response = Response(replace(failed, notes=[Note("attention", traceback.format_exc(-4))]))
            if missed:
                response = Response(
                    refusal=f"A check or quiz question opened {missed[0]}, which it did not open when it was "
                    "tried on the reference, so this run lacks the file. Read it at the top of checks.py or quiz.py."
                )
            channel.send(_packed(response, settings))
    os._exit(0)


def _ungraded_work(judge: "CodeGrader", submission: Submission) -> Result:
    """It holds only the parts that were searched, or what a run showed, and no score."""
    result = Result(student=submission.student, status="graded", score=None, max_score=Fraction(0))
    if submission.only_runs:
        return replace(result, outputs=judge.run(submission))
    return replace(result, parts=judge.search(submission))


def _missed_files(course: Course, assignment: Assignment) -> list[str]:
    """A list that grows when this process asks for data that its copy lacks, which is no student's fault."""
    missed: list[str] = []
    if left_out := set(data_use(course, assignment).left_out):
        watch_opens(
            course.root,
            (),
            lambda name, is_written: missed.append(name) if name in left_out and not is_written else None,
        )
    return missed


def _packed(response: Response, settings: JudgeSettings) -> bytes:
    """With the author's own paths in place of the copy's."""

    def restored(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: restored(part) for key, part in value.items()}
        if isinstance(value, list):
            return [restored(part) for part in value]
        return value.replace(settings.course, settings.origin) if isinstance(value, str) else value

    packed = pack(response)
    return (
        pack(restored(msgspec.msgpack.decode(packed))) if os.fsencode(settings.course) in packed else packed
    )


def _fork_judges(channels: list[Channel], launcher: Launcher) -> Channel:
    """Gives each channel a process of its own, with everything that this one has imported and worked out."""
    mine = channels[0]
    for channel in channels[1:]:
        branch = launcher.branch()
        if os.fork() == 0:
            launcher.adopt(branch)
            mine = channel
            break
        for fork_server in branch.values():
            fork_server.connection.close()
    for channel in channels:
        if channel is not mine:
            channel.connection.close()
    return mine


def _limit_memory() -> None:
    """An answer of the wrong shape can broadcast to anything; a MemoryError beats taking the machine down."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(
                resource.RLIMIT_DATA, (JUDGE_MEMORY_MB << 20, resource.getrlimit(resource.RLIMIT_DATA)[1])
            )
