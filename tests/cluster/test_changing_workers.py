"""Workers that are unfit, that join late and that die."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from grader.errors import GraderError
from tests.cluster.helpers import Machines, wait_until
from tests.engine.helpers import FULL, scores, script, submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs confinement")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_each_submission_is_graded_once_and_by_a_fit_worker(machines, course, tmp_path):
    (release := tmp_path / "old" / "numpy-1.26.4.dist-info").mkdir(parents=True)
    (release / "METADATA").write_text("Name: numpy\nVersion: 1.26.4\n")
    old = machines.add_worker(PYTHONPATH=str(release.parent))
    with machines.cluster(course) as remote, pytest.raises(GraderError, match=r"It has numpy 1\.26\.4, but"):
        list(remote.grade([(0, submission(script()))]))

    told, students = [], [f"s{number}" for number in range(12)]
    first = machines.add_worker()
    with machines.cluster(course, told) as remote, ThreadPoolExecutor(1) as thread:
        # Slow enough that the worker is killed with work in hand.
        work = script(before="import time", mean="time.sleep(0.1)\nreturn np.sum(x) / len(x)")
        results = remote.grade((student, submission(work, student)) for student in students)
        graded = [next(results), next(results)]
        family = psutil.Process(first[0].pid).children(recursive=True)
        assert len(machines.copies()) == 1
        machines.kill(*first)
        wait_until(lambda: not machines.copies() and not any(map(is_alive, family)))

        rest = thread.submit(list, results)
        try:
            wait_until(lambda: "Waiting for a worker to join the cluster." in told)
            unconfined = machines.add_worker(GRADER_SPAWN="1")
            wait_until(lambda: any(unconfined[1] in line for line in told))
            assert not rest.done() and not machines.copies()
        finally:
            second = machines.add_worker()
        graded += rest.result(90)

        assert sorted(student for student, _ in graded) == sorted(students)
        for student, result in graded:
            assert (result.student, scores(result)) == (student, FULL)
            assert result.sandbox in ("landlock", "user")
        (outdated, late) = (line for line in told if line.startswith("Refused"))
        assert old[1] in outdated and "numpy 1.26.4" in outdated
        assert "cannot be confined" in late

        # With another worker to hand, Dask moves the work itself.
        machines.add_worker()
        wait_until(lambda: len(remote._workers.ready()) == 2)
        results = remote.grade((student, submission(work, student)) for student in students)
        graded = [next(results)]
        machines.kill(*second)
        graded += results
        assert sorted(student for student, result in graded if scores(result) == FULL) == sorted(students)

        results = remote.grade((student, submission(work, student)) for student in students)
        next(results)
        machines.head.kill()
        with pytest.raises(GraderError, match="connection to the scheduler was lost"):
            list(results)


def test_a_lost_scheduler_is_named_however_reconnecting_fails(course, tmp_path, monkeypatch):
    """Tornado raises this if a dying scheduler accepts a connection and then drops it."""
    pytest.importorskip("distributed")

    async def refuse(*_, **__):
        raise ValueError("IOStream is not idle; cannot convert to SSL")

    with (
        closing(Machines(tmp_path / "machines")) as machines,
        pytest.raises(GraderError, match="connection to the scheduler was lost"),
        machines.cluster(course) as remote,
    ):
        monkeypatch.setattr("tornado.tcpclient.TCPClient.connect", refuse)
        machines.head.kill()
        list(remote.grade([(0, submission(script()))]))
