"""What a forked child inherits, and where it runs."""

import os

import psutil
import pytest

from grader.course.secret import course_secret
from grader.engine.pool import Pool
from tests.engine.helpers import CONFIG, FULL, SOLUTION, grading, scores, script, submission, write_course

THREADED_LIBRARY = """
import os, threading

lock = threading.Lock()
taken = threading.Event()

def hold():
    with lock:
        taken.set()
        threading.Event().wait()

def renew():
    global lock
    lock = threading.Lock()

os.register_at_fork(after_in_child=renew)
threading.Thread(target=hold, daemon=True).start()
taken.wait()
"""


def test_a_librarys_locks_are_renewed_if_it_has_started_a_thread(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/busy.py").write_text(THREADED_LIBRARY)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    course = write_course(
        tmp_path / "course", config=CONFIG.replace('"numpy"', '"numpy", "busy"'), solution=SOLUTION
    )
    with grading(course) as grade:
        work = script("import busy", mean="return x.mean() * busy.lock.acquire(blocking=False)")
        assert scores(grade(work)) == FULL


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize("fills_the_machine", [True, False])
def test_judges_keep_to_a_core_each_only_when_every_core_has_one(course, fills_the_machine):
    everywhere = os.sched_getaffinity(0)
    cores = sorted(everywhere)[:2]
    earlier = set(psutil.Process().children(recursive=True))
    os.sched_setaffinity(0, cores)
    try:
        jobs = 2 if fills_the_machine else 3
        with Pool(course, course.assignment("basics"), course_secret(course), jobs=jobs) as pool:
            slow = submission(script("import time", mean="time.sleep(0.2)\nreturn x.mean()"))
            results = [result for _, result in pool.grade((number, slow) for number in range(jobs))]
            family = set(psutil.Process().children(recursive=True)) - earlier
            kept_to = {tuple(member.cpu_affinity()) for member in family}
    finally:
        os.sched_setaffinity(0, everywhere)
    assert [scores(result) for result in results] == [FULL] * jobs
    assert kept_to == ({(core,) for core in cores} if fills_the_machine else {tuple(cores)})
