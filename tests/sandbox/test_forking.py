"""What a forked child inherits."""

from tests.engine.helpers import CONFIG, FULL, SOLUTION, grading, scores, script, write_course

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
