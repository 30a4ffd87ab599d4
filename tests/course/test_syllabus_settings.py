"""The syllabus in `course.toml`: what it means, and where a fault in it is."""

from decimal import Decimal

import pytest

from grader.course.folder import Course
from grader.errors import CourseError
from tests.gradebook.helpers import at, write_course

SYLLABUS = """timezone = "Europe/London"
[term]
slip_days = 3
[term.letters]
A = 89.9
"B+" = 87
F = 0
[categories.homework]
weight = 40
drop_lowest = 1
[categories.exam]
weight = 60
[assignments.hw1]
topics = ["sums"]
category = "homework"
deadline = 2026-10-01T12:00:00
closes = 2026-10-09T12:00:00
[assignments.hw1.sections."Lab 1"]
deadline = 2026-10-02T12:00:00
[assignments.hw1.sections."Lab 10"]
deadline = 2026-10-03T12:00:00
[assignments.exam]
topics = ["sums"]
category = "exam"
minutes = 50
"""


def course_with(folder, text):
    write_course(folder)
    (folder / "course.toml").write_text(text)
    return Course(folder)


def test_a_boundary_is_the_number_as_typed(tmp_path):
    course = course_with(tmp_path, SYLLABUS)
    course.check_names()
    assert course.config.term.letters["A"] == Decimal("89.9")


@pytest.mark.parametrize(("sections", "day"), [([], 1), (["Lab 1"], 2), (["Lab 10", "Lab 1"], 3)])
def test_a_section_has_its_own_times_and_else_the_assignments(tmp_path, sections, day):
    own = course_with(tmp_path, SYLLABUS).assignment("hw1").for_sections(sections)
    assert (own.deadline, own.closes) == (at(f"2026-10-0{day}T11:00Z"), at("2026-10-09T11:00Z"))


@pytest.mark.parametrize(
    ("right", "wrong", "line", "words"),
    [
        ("slip_days = 3", "slip_days = -1", 3, "slip_days"),
        ("slip_days = 3", "slip_days = 1.5", 3, "slip_days"),
        ("slip_days = 3", "slipdays = 3", 3, "Did you mean slip_days"),
        ("slip_days = 3", "other_weights = [{ exams = 9 }]", 3, "Did you mean exam"),
        ("slip_days = 3", "other_weights = [{ exam = -9 }]", 3, "0 or more"),
        ("slip_days = 3", "other_weights = [{ exam = 0, homework = 0 }]", 3, "above 0"),
        ("minutes = 50", "offline = true", 22, "needs `points`"),
        ("minutes = 50", "offline = true\npoints = 5", 22, "nothing is handed in"),
        ("minutes = 50", 'minutes = 50\nteams = "roster"', 22, "Remove `teams`, or"),
        ('"B+" = 87', '"B+" = "87%"', 6, "B\\+ has no percentage"),
        ('"B+" = 87', '"B+" = nan', 6, "B\\+ has no percentage"),
        ('"B+" = 87', '"B+" = 89.9', 6, "both start at"),
        ("F = 0", "F = 50", 4, "Add F = 0"),
        ("weight = 60", "weight = -60", 12, "0 or more"),
        ("weight = 60", 'weight = "60%"', 12, "weight"),
        ("weight = 60", "", 11, "weight"),
        ("drop_lowest = 1", "drop_lowest = true", 10, "drop_lowest"),
        ('category = "exam"', 'category = "exams"', 24, "Did you mean exam"),
        ('category = "exam"', "", 22, "in no category"),
        ("minutes = 50", "extra_credit = true", 11, "in the category itself"),
        ("minutes = 50", "minutes = 0", 25, "minutes"),
        ("2026-10-03T12:00:00", "2026-10-03", 21, "time of day"),
        ("2026-10-03T12:00:00", "2026-10-13T12:00:00", 20, "closes is before deadline"),
        ("deadline = 2026-10-03", "due = 2026-10-03", 21, "no setting due"),
        ('"Lab 10"', '"LAB 1"', 20, "a name of its own"),
    ],
)
def test_a_bad_setting_is_found_at_its_line(tmp_path, right, wrong, line, words):
    with pytest.raises(CourseError, match=rf"course.toml\D*{line}\b.*{words}"):
        course_with(tmp_path, SYLLABUS.replace(right, wrong)).check_names()
