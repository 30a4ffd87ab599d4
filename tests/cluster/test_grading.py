"""A cluster with one sound worker."""

import shutil
import socket
import sys

import psutil
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.cluster import connection, workers
from grader.cluster import pool as cluster_module
from grader.cluster.connection import Scheduler, is_private
from grader.cluster.on_worker import limits_for_worker
from grader.course.config import Limits
from grader.course.secret import course_secret
from grader.errors import GraderError
from tests.cluster.helpers import wait_until, write_certificates
from tests.engine import test_snapshot
from tests.engine.helpers import FULL, notebook, scores, script, submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs confinement")


@pytest.fixture(scope="module")
def worker(machines):
    # The keys and the scratch folder lie among this worker's libraries, which student code may read.
    return machines.add_worker(PYTHONPATH=f"{machines.scratch}:{machines.files[2].parent}")[0]


def grade_one(cluster, work):
    ((_, result),) = cluster.grade([(0, submission(work))])
    return result


def grade_command(course, folder, out, *options):
    words = ["grade", "basics", folder, "--course", course.root, "--out", out, *options]
    return CliRunner().invoke(main, list(map(str, words)))


def test_the_command_writes_what_it_would_on_one_machine(machines, worker, course, tmp_path):
    work = {
        "right.py": script(),
        "notebook.ipynb": notebook(script()),
        "named.py": script(mean="return x.sum() / (len(x) - 1)", centre="return x - mean(x)"),
        "raises.py": script(ends="return x[999]"),
        "data.py": script(mean="return np.sum(x) / len(x) * int(open('data/sales.csv').read())"),
        "empty.py": "",
    }
    (folder := tmp_path / "class").mkdir()
    for name, text in work.items():
        (folder / name).write_text(text)

    far = grade_command(course, folder, tmp_path / "far", "--scheduler", machines.address, *machines.options)
    near = grade_command(course, folder, tmp_path / "near", "--jobs", "1", "--reveal")
    assert (far.exit_code, near.exit_code, far.stderr) == (0, 0, ""), far.output
    assert "5 graded, 1 unreadable" in far.stdout
    # With nothing to grade, this only writes out the staff's view of what the cluster found.
    assert "Nothing needed grading" in grade_command(course, folder, tmp_path / "far", "--reveal").output
    for name in ("results.jsonl", "grades.csv", "reports/named.html"):
        assert (tmp_path / "far/basics" / name).read_text() == (tmp_path / "near/basics" / name).read_text()
    assert machines.copies() == []
    assert psutil.Process(worker.pid).children(recursive=True) == []


def test_a_worker_needs_no_shared_disk_and_keeps_all_from_students(machines, worker, course):
    secret = course_secret(course)
    remote = machines.cluster(course)
    with remote:
        shutil.rmtree(course.root)
        assert scores(grade_one(remote, script())) == FULL
        (copy,) = machines.copies()
        judges = psutil.Process(worker.pid).children()
        stored = {
            path.relative_to(copy / "course").as_posix(): path for path in copy.rglob("*.*") if path.is_file()
        }
        assert "data/exam.csv" not in stored  # Another assignment's.
        for path in stored.values():
            assert secret.key not in path.read_bytes() and secret.key.hex().encode() not in path.read_bytes()

        (spilled := copy.parent / "spilled").write_text("Another student's work")
        private = [stored["reference/basics/solution.py"], stored["course.toml"], spilled, machines.files[2]]
        for path in [stored["data/sales.csv"], *private]:
            result = grade_one(remote, script(mean=f"open({str(path)!r}).read()\nreturn np.sum(x) / len(x)"))
            assert scores(result)["mean"] == (0 if path in private else 2), path
        assert psutil.Process(worker.pid).children() == judges  # They stayed warm.
    assert machines.copies() == []


def test_a_silent_run_is_cleared_away_and_carries_on_when_it_wakes(machines, worker, course, monkeypatch):
    monkeypatch.setattr(cluster_module, "LEASE_SECONDS", 0.5)
    monkeypatch.setattr(workers, "RENEW_SECONDS", 1.5)
    with machines.cluster(course) as remote:
        (first,) = wait_until(machines.copies)
        wait_until(lambda: not first.exists())
        monkeypatch.setattr(workers, "RENEW_SECONDS", 0.1)
        assert scores(grade_one(remote, script())) == FULL


def test_a_broken_course_is_named_by_the_instructors_own_path(machines, worker, course):
    checks = course.reference / "basics" / "checks.py"
    checks.write_text("import no_such_library\n")
    with machines.cluster(course) as remote, pytest.raises(GraderError) as refusal:
        grade_one(remote, script())
    assert f"{checks}, line 1" in str(refusal.value)
    assert machines.copies() == []
    assert "course.toml" not in machines.log()  # Dask logs the arguments of a call that raises.


@pytest.mark.parametrize(
    ("address", "private"),
    [
        ("tls://head.example:8786", True),
        ("tcp://127.0.0.1:8786", True),
        ("tcp://[::1]:8786", True),
        ("tcp://localhost:8786", True),
        ("tcp://head.example:8786", False),
        ("tcp://localhost.example:8786", False),
        ("tcp://192.0.2.1:8786", False),
    ],
)
def test_only_tls_and_loopback_are_private(address, private):
    assert is_private(address) is private


def test_unsafe_and_mistyped_addresses_are_refused(machines, course, tmp_path):
    port = machines.address.rpartition(":")[2]
    for options, message in [
        (["--scheduler", f"tcp://0.0.0.0:{port}"], "is not encrypted"),
        (["--scheduler", f"tcp://127.0.0.1:{port}", *machines.options], "is not encrypted"),
        (["--scheduler", machines.address], "needs --tls-ca-file"),
        (["--scheduler", "tls://127.0.0.1"], "Write it as tls://HOST:PORT"),
        (["--scheduler", ""], "Write it as tls://HOST:PORT"),
        (machines.options, "Name it with --scheduler"),
    ]:
        done = grade_command(course, course.root / "data", tmp_path / "out", *options)
        assert (done.exit_code, message in done.stderr) == (2, True), done.output


def test_a_strangers_certificate_and_an_absent_scheduler_are_explained(machines, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.5)
    strangers = write_certificates(tmp_path / "tls")
    for files in (strangers, (machines.files[0], *strangers[1:]), (*machines.files[:2], strangers[2])):
        with pytest.raises(GraderError, match="Could not connect"):
            Scheduler(machines.address, *files).connect()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(GraderError, match="See that it is running"):
            Scheduler(f"127.0.0.1:{unused.getsockname()[1]}").connect()


def test_a_slow_worker_gives_more_time():
    limits = Limits(cpu_seconds=2, load_seconds=10)
    assert limits_for_worker(limits, 3) == Limits(cpu_seconds=6, load_seconds=30)
    assert limits_for_worker(limits, 0.5) == limits_for_worker(limits, 1.1) == limits


def test_a_worker_gets_the_data_that_only_checks_read(machines, worker, tmp_path):
    with machines.cluster(test_snapshot.shop(tmp_path / "shop")) as remote:
        assert scores(grade_one(remote, test_snapshot.SOLUTION)) == {"total": 1}
