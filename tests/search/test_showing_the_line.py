"""The line reaches every student, after the grade and without the corrected code."""

import json
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.course.secret import course_secret
from grader.engine.pool import Pool
from grader.gradebook.store import Gradebook
from grader.workflow.grading import grade_class
from tests.search.helpers import NO_ROOT, work
from tests.web.helpers import HALF, served, until, words


class Counting:
    """A real pool that counts its searches, and can be stopped at the first."""

    def __init__(self, pool, stops=False):
        self.pool, self.stops, self.searches = pool, stops, 0

    def grade(self, pairs):
        def counted():
            for key, submission in pairs:
                if submission.search and self.stops:
                    raise KeyboardInterrupt
                self.searches += bool(submission.search)
                yield key, submission

        return self.pool.grade(counted())


def test_grades_are_stored_first_and_the_same_code_is_searched_once(course, tmp_path):
    (handed_in := tmp_path / "class").mkdir()
    (handed_in / "ann.py").write_text(work(spread=NO_ROOT))
    (handed_in / "bob.py").write_text("# Mine\n\n" + work(spread=NO_ROOT.replace("centre", "m")))
    assignment, out = course.assignment("basics"), tmp_path / "graded"
    with Pool(course, assignment, course_secret(course), jobs=1) as pool:
        with pytest.raises(KeyboardInterrupt):
            grade_class(course, assignment, handed_in, out, pool=Counting(pool, stops=True))
        with Gradebook(out) as book:
            assert [each.outcome.score for each in book.attempts("basics")] == [5, 5]
        counting = Counting(pool)
        for _ in range(2):
            grade_class(course, assignment, handed_in, out, pool=counting)
    assert counting.searches == 1
    results = (out / "basics" / "results.jsonl").read_text()
    places = [json.loads(line)["tasks"][0]["cause"]["places"] for line in results.splitlines()]
    assert [(place["file"], place["line"], place["code"]) for (place,) in places] == [
        ("ann.py", 5, "squares = (x + centre) ** 2"),
        ("bob.py", 7, "squares = (x + m) ** 2"),
    ]
    report = (out / "basics" / "reports" / "ann.html").read_text()
    assert "Look at an operator" in report
    assert "x - centre" not in report + results


def test_check_shows_the_line_and_only_the_last_hint_shows_the_edit(course, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "basics.py").write_text(work(spread=NO_ROOT))
    check, first, last = (
        CliRunner().invoke(main, ["--course", str(course.root), *command]).output
        for command in (["check"], ["hint", "spread"], ["hint", "spread"])
    )
    assert "basics.py, line 5: squares = (x + centre) ** 2" in check
    assert "x - centre" not in check + first
    assert "squares = (x - centre) ** 2" in last


def test_watch_shows_the_verdict_and_then_the_line(course, tmp_path):
    (tmp_path / "basics.py").write_text(work(spread=NO_ROOT))
    command = [sys.executable, "-m", "grader", "--course", course.root, "check", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as watcher:
        try:
            first, second = ("".join(iter(lambda: _until_checked(watcher), "")) for _ in range(2))
        finally:
            watcher.send_signal(signal.SIGINT)
    assert "5 of 6 points" in first
    assert ("line 5" in first, "line 5" in second) == (False, True)


def _until_checked(watcher):
    line = watcher.stdout.readline()
    return "" if line.startswith("Checked at") else line


def test_the_server_adds_the_line_to_a_stored_result(tmp_path):
    with served(tmp_path) as server:
        student = server.student()
        report = student.upload("hw", HALF).request.path
        until(lambda: "Look at a number" in words(student.get(report)))
