"""Only a student's own fault becomes a score, and staff hear of all else that cost points."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from grader.course.secret import course_secret
from grader.engine.pool import Pool
from grader.errors import GraderError
from tests.engine import helpers
from tests.engine.helpers import grading, scores, script, submission, task, write_course
from tests.engine.shop import FULL, for_staff, work

TIME = ("limit", "Processor time (cpu_seconds, or load_seconds at the top level).")
DOWNLOAD = "pd.read_csv('http://localhost:9/table.csv')"


@pytest.mark.parametrize(
    ("pieces", "note"),
    [
        ({"load": "sales = pd.read_csv('other.csv')"}, ("missing_file", "other.csv")),
        (
            {"load": f"sales = {DOWNLOAD}"},
            ("missing_download", "A download of http://localhost:9/table.csv."),
        ),
        (
            {"load": f"try:\n    sales = {DOWNLOAD}\nexcept OSError:\n    sales = None"},
            ("missing_download", "A download of http://localhost:9/table.csv."),
        ),
        ({"load": "import absent\nsales = absent.load()"}, ("missing_library", "absent")),
        ({"load": "from absent import *\nsales = load()"}, ("missing_library", "absent")),
        ({"spread": "spread = sum(range(10**12))"}, TIME),
        ({"spread": "parts = [0]\nparts.append(sum(range(10**12)))\nspread = parts[-1]"}, TIME),
        (
            {"spread": "spread = len(bytearray(10**9))"},
            ("limit", "The code used more than 256 MB of memory."),
        ),
        ({"revenue": "def revenue(df):\n    while True: pass"}, TIME),
        ({"revenue": "def revenue(df):\n    import absent"}, ("missing_library", "absent")),
        (
            {"revenue": "import absent\nabsent.register()\ndef revenue(df):\n    return df.absent_sum()"},
            ("missing_library", "absent"),
        ),
        (
            {"revenue": "import os\ndef revenue(df):\n    os.fork()"},
            ("refused", "Confinement refused a new process, a socket or the like."),
        ),
    ],
)
def test_staff_are_told_what_cost_points(shop, pieces, note):
    result = shop(work(**pieces))
    assert result.score < 4
    assert for_staff(result) == [note]


@pytest.mark.parametrize("wrong", ["return 0", "return df + None"])
def test_staff_are_not_told_what_cost_nothing(shop, wrong):
    before = (
        f"import absent\nabsent.plot()\nextra = {DOWNLOAD}\nsales = pd.read_csv('old.csv')\nwhile True: pass"
    )
    result = shop(
        work(
            before,
            mean_price="mean_price = sales.price.median() + 1 if len(sales) else absent.mean()",
            revenue=f"def revenue(df):\n    {wrong}",
        )
    )
    assert (scores(result), for_staff(result)) == (FULL | {"mean_price": 0, "revenue": 0}, [])


def test_a_full_disk_cannot_be_claimed(grade):
    result = grade(script(mean="raise OSError(28, 'No space left on device')"))
    assert (result.status, scores(result)) == ("graded", helpers.FULL | {"mean": 0})


def test_a_child_that_closes_its_connection_has_only_itself_to_blame(grade):
    result = grade(script(mean="import os, time\nos.closerange(3, 99)\nos._exit(0)"))
    assert (result.status, scores(result)) == ("graded", helpers.FULL | {"mean": 0})


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount a small disk")
    monkeypatch.setattr(tempfile, "tempdir", str(disk))
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize(
    "write",
    [
        "np.savetxt('a.csv', np.ones(30_000))",
        "try: np.savetxt('a.csv', np.ones(30_000))\nexcept OSError: return 0",
    ],
)
def test_a_full_disk_gives_no_grade_until_there_is_room(course, small_disk, write):
    code = script(mean=f"{write}\nreturn x.mean()")
    with grading(course) as grade:
        assert scores(grade(script())) == helpers.FULL
        (small_disk / "other").write_bytes(bytes(psutil.disk_usage(str(small_disk)).free - 200_000))
        result = grade(code)
        assert (result.status, result.score) == ("grader_error", None)
        assert "is full" in result.problem
        (small_disk / "other").unlink()
        assert scores(grade(code)) == helpers.FULL


# One line of a student's code. It says that it is running, and sleeps until `let_go`.
WAIT = "open('running', 'w'); import os, time; [time.sleep(0.01) for _ in iter(lambda: os.path.exists('go'), True)]"


def let_go(child):
    with suppress(FileNotFoundError, ProcessLookupError):  # It has ended.
        Path(f"/proc/{child.pid}/cwd/go").touch()


def busy_children():
    """Those that have said, by a file in their scratch folder, that the student's code is running."""
    for process in psutil.Process().children(recursive=True):
        if os.path.exists(f"/proc/{process.pid}/cwd/running"):  # noqa: PTH110
            yield process


@pytest.mark.parametrize("at_top_level", [False, True])
@pytest.mark.parametrize(("kills", "status"), [(1, "graded"), (99, "grader_error")])
def test_a_child_killed_from_outside_is_tried_again(tmp_path, kills, status, at_top_level):
    course = write_course(tmp_path, config=helpers.CONFIG.replace("seconds = 0.5", "seconds = 60"))
    code = (
        script(f"K = [1]\n{WAIT}; K = [1]", mean="return x.mean() * K[0]")
        if at_top_level
        else script(mean=f"{WAIT}\nreturn x.mean()")
    )
    killed = set()
    with Pool(course, course.assignment("basics"), course_secret(course), jobs=1) as pool:
        future = pool.submit(submission(code))
        while not future.done():
            for child in set(busy_children()) - killed:
                if len(killed) < kills:
                    child.send_signal(signal.SIGKILL)
                    killed.add(child)
                else:
                    let_go(child)
            time.sleep(0.02)
    result = future.result()
    assert killed
    assert (result.status, result.score) == (status, 5 if status == "graded" else None)
    assert ("killed from outside" in result.problem) == (status != "graded")


def test_waiting_for_the_processor_is_not_sleep(course):
    """The child gets next to no processor for longer than it may sleep."""
    code = script(mean=f"{WAIT}\nwhile time.process_time() < 0.25: pass\nreturn x.mean()")
    # A slow batch is run again in a new child, which this test would never let go.
    assignment = replace(course.assignment("basics"), shortcuts=False)
    with Pool(course, assignment, course_secret(course), jobs=1) as pool:
        future = pool.submit(submission(code))
        while not (children := list(busy_children())):
            assert not future.done()
        hog = psutil.Popen([sys.executable, "-c", "while True: pass"])
        try:
            for process in (hog, *children):
                process.cpu_affinity([min(os.sched_getaffinity(0))])
            os.sched_setscheduler(children[0].pid, os.SCHED_IDLE, os.sched_param(0))
            let_go(children[0])
            threading.Event().wait(4.5)
        finally:
            hog.kill()
            hog.wait()
        assert scores(future.result()) == helpers.FULL


def test_a_failed_start_shows_its_cause(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/py_landlock.py").write_text("raise AttributeError('this Python lacks something')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    with (
        grading(write_course(tmp_path / "course")) as grade,
        pytest.raises(GraderError, match="lacks something"),
    ):
        grade(script())


def test_each_draw_has_scored_inputs_of_its_own(course):
    wrong = submission(script(mean="return 0"))
    with Pool(course, course.assignment("basics"), course_secret(course), jobs=1) as pool:
        results = [pool.submit(replace(wrong, draw=draw)).result() for draw in (0, 1, 0)]
    first, later, again = (task(result, "mean").checks[0].evidence.call for result in results)
    assert first == again != later
