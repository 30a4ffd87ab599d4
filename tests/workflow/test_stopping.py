"""Real commands in real processes, stopped at bad moments."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from grader.gradebook.stored import GRADEBOOK_FILE
from tests.workflow.helpers import RIGHT, WRONG, Desk

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Needs confinement, signals and rlimits")

# Sleeping has the run stopped in the middle of its work, at no cost in CPU.
SLOW = "import time\n" + RIGHT.replace("return 2 * x", "time.sleep(0.1)\n    return 2 * x")


def fill(desk, size, right=RIGHT):
    students = {f"s{number:03}": number % 3 > 0 for number in range(size)}
    desk.hand_in(
        **{student: f"# {student}\n{right if good else WRONG}" for student, good in students.items()}
    )
    return {student: "10" if good else "4" for student, good in students.items()}


def hold(desk, first):
    """The slow work of ten students sleeps until the file that this returns is removed."""
    file = desk.folder / f"hold-{first}"
    file.touch()
    wait = f"while os.path.exists({str(file)!r}): time.sleep(0.02)\n    time.sleep"
    for number in range(first, first + 10):
        work = desk.work / f"s{number:03}.py"
        work.write_text("import os\n" + work.read_text().replace("time.sleep", wait))
    return file


def start(desk):
    command = [sys.executable, "-m", "grader", "grade", "hw", desk.work, "--jobs", "2", *desk.where]
    return psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def graded(desk):
    return sum(attempt.outcome is not None for attempt in desk.attempts())


def reports(desk):
    return list(desk.hw.glob("reports/*.html"))


def test_after_ctrl_c_and_kill_9_two_runs_at_once_finish_the_class(tmp_path):
    desk = Desk(tmp_path, "limits = { cpu_seconds = 60 }\n")  # Code may sleep for as long, too.
    expected = fill(desk, 40, SLOW)
    first_hold, second_hold = hold(desk, 20), hold(desk, 30)  # No run can finish before it is stopped.

    run = start(desk)
    wait_until(lambda: (desk.out / GRADEBOOK_FILE).exists() and graded(desk) >= 3)
    family = run.children(recursive=True)
    os.killpg(run.pid, signal.SIGINT)  # As a terminal does.
    said = run.communicate()[0]
    assert (run.returncode, said.strip()) == (130, "Stopped. Run the same command to carry on from here.")
    assert family and not any(map(is_running, family))
    assert not list(desk.out.rglob("*.partial"))
    assert not any(attempt.error for attempt in desk.attempts())

    stored = graded(desk)
    first_hold.unlink()
    run = start(desk)
    wait_until(lambda: graded(desk) >= stored + 3)
    family = run.children(recursive=True)
    run.kill()
    second_hold.unlink()
    run.communicate()
    wait_until(lambda: not any(map(is_running, family)))
    left = 40 - graded(desk)
    assert 0 < left <= 34

    runs = [start(desk), start(desk)]
    said = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert f"Graded now: {left} new work." in said and "Nothing needed grading." in said
    assert desk.scores() == expected
    assert len(desk.attempts()) == len(desk.lines()) == len(reports(desk)) == 40


def test_running_out_of_room_loses_and_doubles_nothing(tmp_path):
    desk = Desk(tmp_path)
    expected = fill(desk, 40)
    code = (
        "import resource, sys, pathlib\n"
        "from grader.cli import main\n"
        "from tests.workflow.helpers import ScriptedPool\n"
        "import contextlib, grader.engine.pool\n"
        "grader.engine.pool.Pool = lambda *_, **__: contextlib.nullcontext(ScriptedPool())\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)\n"
        "main(sys.argv[2:])"
    )
    stored = []
    for room in (20_000, 350_000):
        command = [sys.executable, "-B", "-c", code, str(room), "grade", "hw", desk.work, *desk.where]
        ran = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
        assert ran.returncode == 2
        assert GRADEBOOK_FILE in ran.stderr and "Make room" in ran.stderr and "Traceback" not in ran.stderr
        assert not list(desk.out.rglob("*.partial"))
        stored.append(graded(desk))
    assert 0 == stored[0] < stored[1] < 40
    desk.grade()
    assert len(desk.pool.asked) == 40 - stored[1]
    assert (desk.scores(), len(desk.attempts())) == (expected, 40)
