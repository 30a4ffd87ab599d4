"""How every benchmark starts a command, times it and prints the figures."""

import ctypes
import os
import platform
import resource
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter, sleep

import click
import psutil

from grader.course.folder import Course
from grader.course.secret import Secret
from grader.engine.pool import Pool
from grader.processes import usable_cores
from grader.records import Result, Submission

GRADER = [sys.executable, "-m", "grader"]
_PR_SET_CHILD_SUBREAPER = 36
# The judges are other processes, so this counts only intake, storage, outputs and talking to the judges.
# On Linux, ru_maxrss would start from the size of the benchmark's own process.
_SELF_MEASURING = """
import re, resource, sys, time
from grader.cli import main
main(sys.argv[1:], standalone_mode=False)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
if sys.platform == "linux":
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(time.process_time(), peak / 1024)
"""

# Whatever is timed runs from compiled bytecode, as an installed package does.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

Command = Sequence[str | Path]


@dataclass
class Timing:
    seconds: float = 0.0
    cpu_seconds: float = 0.0  # Of every process that was started. Other work on the machine moves it less.
    output: str = ""
    main_cpu_seconds: float = 0.0  # These two are of the `grader` command's own process.
    main_megabytes: float = 0.0


@contextmanager
def stopwatch() -> Iterator[Timing]:
    """Times a block that starts processes and sees them end."""
    _reap_orphans()
    timing, cpu_before, start = Timing(), _children_cpu(), perf_counter()
    yield timing
    timing.seconds = perf_counter() - start
    _reap_orphans()
    timing.cpu_seconds = _children_cpu() - cpu_before


def run(command: Command, *, cwd: Path | None = None, codes: Sequence[int] = (0,), **settings: str) -> str:
    """What a command prints. It must exit with one of `codes`. `settings` are environment variables."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode not in codes:
        words = " ".join(map(str, command))
        raise click.ClickException(f"{words} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def timed(command: Command, *, expect: str = "", cwd: Path | None = None, **settings: str) -> Timing:
    """Times one command, whose output must hold `expect`."""
    with stopwatch() as timing:
        timing.output = run(command, cwd=cwd, codes=(0,), **settings)
    if expect not in timing.output:
        raise click.ClickException(f"Expected {expect!r}, but the command said:\n{timing.output}")
    return timing


def timed_grader(words: Command, *, expect: str, **settings: str) -> Timing:
    """Times one `grader` command, and what its main process uses."""
    timing = timed([sys.executable, "-c", _SELF_MEASURING, *words], expect=expect, cwd=None, **settings)
    timing.main_cpu_seconds, timing.main_megabytes = map(float, timing.output.splitlines()[-1].split())
    return timing


def timed_submissions(
    course: Course, topic: str, scripts: Iterable[str], *, sandbox: bool = True
) -> list[tuple[Result, Timing]]:
    """Grades with one judge, one at a time. The first includes the judge's start. CPU time is in ticks of 10 ms."""
    _reap_orphans()
    results, cpu_before, start = [], _living_cpu(), perf_counter()
    with Pool(
        course, course.assignment(topic), Secret.fresh(), jobs=1, sandbox=sandbox, copy_course=sandbox
    ) as pool:
        for script in scripts:
            result = pool.submit(Submission(student="s", files={f"{topic}.py": script.encode()})).result()
            seconds, cpu = perf_counter() - start, _living_cpu()
            results.append((result, Timing(seconds, cpu - cpu_before)))
            cpu_before, start = cpu, perf_counter()
    return results


def typical(timings: Iterable[Timing]) -> Timing:
    """The median run."""
    ordered = sorted(timings, key=lambda timing: timing.seconds)
    return ordered[len(ordered) // 2]


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, with the first column to the left and the others to the right."""
    lines = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    for first, *others in lines:
        click.echo(f"| {' | '.join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])])} |")


def machine() -> str:
    return f"{usable_cores()} cores, {platform.machine()} {platform.system()}, Python {platform.python_version()}"


def _reap_orphans() -> None:
    if sys.platform == "linux":  # Orphans come to us, and not to init, so that their CPU time is counted.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    deadline = perf_counter() + 1
    with suppress(ChildProcessError):
        while perf_counter() < deadline:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                sleep(0.005)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _living_cpu() -> float:
    """Of the processes below this one, with the children that they have reaped."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total
