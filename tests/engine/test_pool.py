"""The pool, on each of the ways that a child can be started and confined."""

import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import psutil
import pytest

from grader.course.secret import course_secret
from grader.engine.pool import Pool
from grader.errors import CannotConfine, GraderError
from grader.files import PACKAGE
from tests.engine.helpers import CHECKS, FULL, grading, scores, script, submission, told, write_course

BODIES = [
    "return np.mean(x)",
    "return np.median(x)",
    "return sum(x) / (len(x) - 1)",
    "return np.mean(x) + np.random.rand()",
    "import random\nreturn random.random()",
    "np.mean = None\nreturn x.mean()",
    "import os; os._exit(3)",
    "import matplotlib\nreturn matplotlib.pyplot and np.mean(x)",
    "import sys\nreturn np.mean(x) + ('matplotlib' in sys.modules)",
]


def test_order_and_jobs_change_no_result(course):
    works = [(number, submission(script(mean=body))) for number, body in enumerate(BODIES)]
    runs = []
    for jobs in (1, 3):
        with Pool(course, course.assignment("basics"), course_secret(course), jobs=jobs) as pool:
            runs.append(dict(pool.grade(works)))
        random.Random(0).shuffle(works)
    assert runs[0] == runs[1]
    assert len({result.score for result in runs[0].values()}) > 1


def test_a_killed_judge_is_replaced_and_nothing_is_left_behind(course):
    before = set(psutil.Process().children())
    with grading(course) as grade:
        assert scores(grade(script())) == FULL
        (judge,) = set(psutil.Process().children()) - before
        family = [judge, *judge.children(recursive=True)]
        judge.kill()
        assert scores(grade(script())) == FULL
        family += [
            member for child in set(psutil.Process().children()) - before for member in child.children()
        ]
    _, alive = psutil.wait_procs(family, timeout=10)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


def test_the_spawn_path_grades_alike_but_cannot_confine(course, monkeypatch):
    monkeypatch.setenv("GRADER_SPAWN", "1")
    with grading(course, sandbox=False) as grade:
        result = grade(script(mean="while True: pass", centre="return x - mean(x)"))
        assert (scores(result), result.sandbox) == (FULL | {"mean": 0}, "none")
        assert "processor time" in told(result, "mean")
    with grading(course) as grade, pytest.raises(CannotConfine, match="--no-sandbox"):
        grade(script())


def test_a_broken_course_is_reported_at_its_line(tmp_path):
    course = write_course(tmp_path, checks=f"import absent\n{CHECKS}")
    with grading(course) as grade, pytest.raises(GraderError, match=r"checks.py, line 1: ModuleNotFound"):
        grade(script())


WITHOUT_LANDLOCK = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)  # landlock_create_ruleset
rules.load()
"""


@pytest.fixture(scope="module")
def public_python():
    """A way to run this grader as any user, which a Python in root's home folder does not allow."""
    if os.geteuid() != 0:
        pytest.skip("needs root, to become other users")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for part in ("grader", "templates"):
            shutil.copytree(PACKAGE.parent / part, folder / "code" / part)
        environment = {"PYTHONPATH": f"{folder / 'code'}:{sysconfig.get_path('purelib')}", "PATH": os.defpath}
        for python in (sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"):
            trial = ["env", python, "-c", "import numpy, pytest"]
            if not subprocess.run(
                trial, env=environment, user=65534, cwd=folder, capture_output=True
            ).returncode:
                yield folder, python, environment
                return
    pytest.skip("no Python of this version, with these libraries, is readable by other users")


def grade_elsewhere(public_python, name, body, *, preamble="", user=0, private=True):
    folder, python, environment = public_python
    home = folder / name
    root = write_course(home / "course").root
    (home / "class").mkdir()
    (home / "class" / "s.py").write_text(script(mean=body.format(root=root)))
    for path in (home, *home.rglob("*")):
        os.chown(path, user, user)
    if private:
        for path in (root / "reference", home / "class"):
            path.chmod(0o700)
    program = f"{preamble}\nfrom grader.cli import main\nmain()"
    done = subprocess.run(
        [python, "-c", program, "--course", root, "grade", "basics", "class", "--jobs", "1"],
        env=environment | {"HOME": str(home)},
        user=user,
        cwd=home,
        capture_output=True,
        text=True,
    )
    results = home / "graded" / "basics" / "results.jsonl"
    return json.loads(results.read_text()) if done.returncode == 0 else done.stderr


GUARDED = """try:
    open('{root}/reference/basics/checks.py')
except PermissionError:
    return np.mean(x) * np.loadtxt('data/sales.csv')"""


def test_an_ordinary_user_confines(public_python):
    result = grade_elsewhere(public_python, "ordinary", GUARDED, user=65534)
    assert (result["score"], result["sandbox"]) == (5, "landlock")


def test_root_without_landlock_becomes_another_user(public_python):
    result = grade_elsewhere(public_python, "container", GUARDED, preamble=WITHOUT_LANDLOCK)
    assert (result["score"], result["sandbox"]) == (5, "user")


def test_the_probe_stops_grading_when_the_checks_are_readable(public_python):
    message = grade_elsewhere(public_python, "exposed", GUARDED, preamble=WITHOUT_LANDLOCK, private=False)
    assert "nothing was graded. Run: chmod go-rwx" in message


def test_an_ordinary_user_without_landlock_is_told_the_ways_on(public_python):
    message = grade_elsewhere(public_python, "old", GUARDED, preamble=WITHOUT_LANDLOCK, user=65534)
    assert "no Landlock" in message
    assert "--no-sandbox" in message
