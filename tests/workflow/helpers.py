"""A class on disk, and a stand-in for the pool, for tests of what happens around grading."""

import csv
import json

from click.testing import CliRunner
from msgspec.structs import replace

from grader.cli import main
from grader.course.folder import Course
from grader.gradebook.store import Gradebook
from grader.records import CheckResult, Example, Note
from grader.workflow.grading import grade_class
from grader.workflow.judges import GradingOptions
from tests.gradebook.helpers import marked, write_course

RIGHT = "def double(x):\n    return 2 * x\n\n\ndef square(x):\n    return x * x\n"
WRONG = RIGHT.replace("x * x", "x + x")
SCORED_INPUT = "square(987654)"


class ScriptedPool:
    """Marks by looking at the text, and remembers whom it was asked about."""

    def __init__(self, worth_of_wrong=0, faulty=()):
        self.asked = []
        self.worth_of_wrong = worth_of_wrong
        self.faulty = faulty

    def grade(self, pairs):
        for key, submission in pairs:
            self.asked += [] if submission.search else [submission.student]
            yield key, self._mark(submission)

    def _mark(self, submission):
        student = submission.student
        [(name, content)] = submission.files.items()
        if student in self.faulty:
            return marked(student, square=None)
        if b"x + x" not in content:
            notes = [Note("missing_library", "plotkit")] if b"plotkit" in content else []
            return replace(marked(student), files={"sums": name}, notes=notes)
        result = marked(student, square=self.worth_of_wrong, behaviour="abc123")
        double, square = result.tasks
        evidence = Example(call=SCORED_INPUT, got="1", expected="2", explanation="")
        check = CheckResult(
            name="test_square",
            title="Squares",
            status="failed",
            score=square.score,
            max_score=square.max_score,
            evidence=evidence,
        )
        return replace(result, parts=[double, replace(square, checks=[check])], files={"sums": name})


class Desk:
    """An instructor's folder: a course, a class and the outputs."""

    def __init__(self, folder, rules=""):
        self.folder = folder
        self.course = folder / "course"
        self.work = folder / "class"
        self.out = folder / "graded"
        self.hw = self.out / "hw"
        self.work.mkdir(exist_ok=True)
        write_course(self.course, rules)

    def hand_in(self, **texts):
        for student, text in texts.items():
            (self.work / f"{student}.py").write_text(text)

    def sheet(self, text, name="class.csv"):
        (self.folder / name).write_text(text)
        return self.folder / name

    def edit_checks(self):
        with (self.course / "reference/sums/checks.py").open("a") as file:
            file.write("\nTOLERANCE = 1\n")

    def grade(self, pool=None, **options):
        self.pool = pool or ScriptedPool()
        course = Course(self.course)
        return grade_class(
            course, course.assignment("hw"), self.work, self.out, GradingOptions(**options), pool=self.pool
        )

    def run(self, *words, exit_code=0, typed=None):
        ran = CliRunner().invoke(main, [*map(str, words), *self.where], input=typed, catch_exceptions=False)
        assert ran.exit_code == exit_code, ran.output
        return ran.output

    @property
    def where(self):
        return ["--course", str(self.course), "--out", str(self.out)]

    def scores(self):
        with (self.hw / "grades.csv").open(encoding="utf-8-sig") as file:
            return {row["student"]: row["score"] or row["status"] for row in csv.DictReader(file)}

    def lines(self):
        return [json.loads(line) for line in (self.hw / "results.jsonl").read_bytes().splitlines()]

    def attempts(self):
        with Gradebook(self.out, create=False) as book:
            return book.attempts("hw")

    def files(self):
        """When each output was written, by name."""
        return {
            path.relative_to(self.hw).as_posix(): path.stat().st_mtime_ns
            for path in self.hw.rglob("*")
            if path.is_file() and path.name not in (".lock", ".manifest")
        }

    def containing(self, text):
        return {name for name in self.files() if text in (self.hw / name).read_text(encoding="utf-8")}
