"""Accommodations and sittings by command, as docs/term.md has them."""

import shlex
import shutil
from datetime import UTC, datetime, timedelta

from grader.course.folder import Course
from grader.files import BUNDLE
from grader.gradebook.ledger import Ledger
from grader.gradebook.sittings import sitting_line
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE
from grader.intake.roster import parse_roster
from tests.test_docs import blocks, commands
from tests.workflow.helpers import RIGHT, Desk


def test_the_manuals_syllabus_and_commands_work(tmp_path):
    desk, now = Desk(tmp_path), datetime.now(UTC)
    for topic in ("simple_regression", "sampling"):
        shutil.copytree(BUNDLE / "reference" / topic, desk.course / "reference" / topic)
    syllabus = blocks("docs/term.md", "toml")[0]
    (desk.course / "course.toml").write_text(syllabus.replace("closes = 2026", "closes = 2126"))
    course = Course(desk.course)
    course.check_syllabus()
    *giving, another = (shlex.split(line)[1:] for line in commands("docs/term.md") if " scores " not in line)
    with Gradebook(desk.out) as book:

        def policy():
            return Ledger(book, course, course.assignment("midterm")).policy("nokafor")

        book.set_roster(WHOLE_COURSE, parse_roster("class.csv", b"id,name\nnokafor,N Okafor\n"), "test")
        book.record(sitting_line("start", "midterm", "nokafor", "nokafor", now))
        for words in giving:
            desk.run(*words)
        assert policy().sitting.ends - now == timedelta(minutes=75 + 10 + 15) and policy().max_attempts == 2
        assert "has not ended" in desk.run(*another, exit_code=2)
        book.record(sitting_line("end", "midterm", "nokafor", "test", policy().sitting.ends))
        desk.run(*another)
        assert policy().sitting.started is None


def test_more_slip_days_move_the_grade_in_the_files(tmp_path):
    desk = Desk(tmp_path, "deadline = 2026-01-10T12:00:00\nlate_percent_per_day = 10\n")
    desk.hand_in(ann=RIGHT, bo=RIGHT)
    desk.grade()
    for student in ("ann", "bo"):
        desk.run("adjust", "time", "hw", student, "2026-01-13 09:00")
    assert "Grades moved in hw" in desk.run("adjust", "accommodate", "ann", "--slip-days", "2")
    assert desk.scores() == {"ann": "9", "bo": "7"}
