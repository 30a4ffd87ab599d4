"""A class with written answers in a real gradebook. Its results are made without running any code."""

from datetime import UTC, datetime
from fractions import Fraction

from msgspec.structs import replace

from grader.course.folder import Course
from grader.engine.results import assignment_parts
from grader.export.mark_sheet import read_sheet
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.marks import Mark
from grader.gradebook.stored import Arrival, DownloadRecord
from grader.intake.roster import read_roster
from grader.marking.desk import Marking
from grader.records import PartResult, Result, Submission, Written
from grader.submission.written_key import BLANK, digest
from tests.engine.bikes import question
from tests.engine.helpers import notebook
from tests.gradebook.helpers import CONDITIONS

WHY, HOW = "essay/why", "essay/how"
CELLS = [
    ("markdown", "# Essay"),
    *question("sum", "## Sum", "total = 1 + 1 # SOLUTION", points=4),
    *question("why", "## Why?", ("markdown", "**SOLUTION:** Because."), manual=True, points=4),
    *question("how", "## How?", ("markdown", "**SOLUTION:** Thus."), manual=True, points=2),
]
RUBRIC = """
[why]
items = [{ points = 3, text = "Names the cause" }, { points = 1, text = "Gives an example" }]

[how]
items = [{ points = -1, text = "No units" }, { points = -1.5, text = "Wrong method" }]
"""


def key_of(text):
    return digest(text) if text else BLANK


class Room:
    def __init__(self, book, folder):
        self.book, self.folder = book, folder
        topic = folder / "reference/essay"
        topic.mkdir(parents=True)
        (topic / "solution.ipynb").write_text(notebook(*CELLS))
        (topic / "checks.py").write_text("def test_sum(student):\n    assert student.total == 2\n")
        self.rubric_file = topic / "rubric.toml"
        self.rubric_file.write_text(RUBRIC)
        self.set_rules("")

    def set_rules(self, rules):
        settings = f'timezone = "UTC"\n[assignments.hw]\ntopics = ["essay"]\n{rules}'
        (self.folder / "course.toml").write_text(settings)
        self.course = Course(self.folder)
        self.assignment = self.course.assignment("hw")
        self.parts = assignment_parts(self.course, self.assignment)

    def enrol(self, text):
        (self.folder / "class.csv").write_text(text)
        self.book.set_roster("hw", read_roster(self.folder / "class.csv"), "staff")

    def hand_in(self, student, why="", how="", checked=4, team="", address=None):
        files = {"essay.txt": f"{why} {how} {checked} {len(self.book.attempts('hw', student))}".encode()}
        work = Submission(student=student, files=files)
        self.book.add_download("hw", DownloadRecord(), [[Arrival(work, team=team, address=address)]])
        attempt = max(self.book.attempts("hw", student), key=lambda each: each.id)
        self.grade(attempt, why, how, checked)
        return attempt

    def grade(self, attempt, why="", how="", checked=4):
        scale = Fraction(self.assignment.points or 10) / 10
        first, *written = self.parts
        parts = [PartResult.of(first, "partial", score=Fraction(checked))] + [
            PartResult.of(part, "unmarked", answer=text, written=Written(key=key_of(text), blank=not text))
            for part, text in zip(written, (why, how), strict=True)
        ]
        parts = [replace(each, score=each.score * scale, max_score=each.max_score * scale) for each in parts]
        points = {"score": checked * scale, "max_score": 10 * scale}
        result = Result(student=attempt.student, status="graded", parts=parts, **points)
        self.book.store_result(attempt, result, CONDITIONS)

    def marking(self, who="mia"):
        return Marking(self.book, self.course, self.assignment, who)

    def items(self, part):
        return {item.text: item for item in self.marking().rubric(part).current().items}

    def form(self, part, *items, adjustment=0, comment=""):
        known = self.items(part)
        ids = frozenset(known[text].id for text in items)
        return Mark(items=ids, adjustment=Fraction(adjustment), comment=comment)

    def mark(self, part, text, *items, who="mia", student=None, **more):
        marking, key = self.marking(who), key_of(text)
        with self.book.database.reading() as connection:
            seen = marking.in_force(connection, part, key).get(student)
        marking.save(part, {key: seen.id if seen else 0}, self.form(part, *items, **more), student=student)

    def sheet(self, *rows, header="student,question,points,comment"):
        return read_sheet("marks.csv", "\n".join([header, *rows]).encode(), self.marking("head"))

    def ledger(self):
        return Ledger(self.book, self.course, self.assignment)

    def scores(self):
        return {each.student: each.score for each in self.ledger().standings()}

    def points(self, part):
        return {each.student: each.part_scores.get(part) for each in self.ledger().standings()}

    def shown(self, student):
        return self.ledger().shown_standing(student, datetime.now(UTC))

    def decide(self, action, *arguments, **options):
        self.book.record(getattr(Adjustments(self.ledger(), "head"), action)(*arguments, **options))
