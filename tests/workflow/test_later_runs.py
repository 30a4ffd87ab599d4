"""Each run adds to what earlier runs stored, and exports only what is settled."""

import csv
from datetime import datetime

import pytest
from msgspec.structs import replace

from grader.course.folder import Course
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.records import Note
from grader.workflow.lms_extensions import record_extensions
from tests.gradebook.helpers import LATE_RULES, write_course
from tests.workflow.helpers import RIGHT, WRONG, Desk, ScriptedPool

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,hw (77)\nPoints Possible,,,,,10\n"
    '"Lee, Ann",1,,ann,A,\n"Li, Bo",2,,bo,A,\n"Peña, Cy",3,,cy,A,\n'
)
MYSTERY = RIGHT + "# No name.\n"


class LackingPool(ScriptedPool):
    """Wrong work failed for want of a library."""

    def _mark(self, submission):
        result = super()._mark(submission)
        return replace(result, notes=[Note("missing_library", "plotkit")] * (result.score < 10))


def by_email(desk, **texts):
    usual, desk.work = desk.work, desk.folder / f"email-{len(desk.attempts())}"
    desk.work.mkdir()
    desk.hand_in(**texts)
    summary = desk.grade()
    desk.work = usual
    return summary


def uploaded(desk):
    with (desk.hw / "canvas-grades.csv").open(encoding="utf-8-sig") as file:
        return {row["SIS Login ID"]: row["hw (77)"] for row in csv.DictReader(file)}


@pytest.fixture
def unmatched(desk):
    desk.hand_in(mystery=MYSTERY)
    desk.grade(roster=desk.sheet(CANVAS))
    return desk


def test_unmatched_work_outlasts_an_emailed_file_and_its_download(unmatched):
    desk = unmatched
    (desk.work / "mystery.py").unlink()
    assert "mystery.py" in by_email(desk, bo=RIGHT).unmatched[0]
    assert "mystery.py" in desk.run("export", "hw", "--zero-missing", exit_code=2)
    desk.run("adjust", "give", "hw", "mystery.py", "cy")
    assert desk.grade().unmatched == []
    desk.run("export", "hw", "--zero-missing")
    assert uploaded(desk) == {"ann": "10", "bo": "10", "cy": "10"}


def test_giving_work_lasts_through_a_rerun_and_can_be_undone(unmatched):
    desk = unmatched
    number = desk.run("adjust", "give", "hw", "mystery.py", "bo").split()[0]
    assert (desk.grade().unmatched, desk.scores()["2"]) == ([], "10")
    desk.run("adjust", "undo", "hw", number)
    assert (len(desk.grade().unmatched), desk.scores()["2"]) == (1, "4")


@pytest.mark.parametrize("words", [("dismiss", "hw", "mystery.py"), ("settle", "hw", "unmatched")])
def test_dismissed_work_stays_dismissed_until_it_changes(unmatched, words):
    desk = unmatched
    desk.run("adjust", *words)
    assert desk.grade().unmatched == []
    desk.run("export", "hw", "--zero-missing")
    assert uploaded(desk)["cy"] == "0"
    desk.hand_in(mystery=WRONG)
    assert len(desk.grade().unmatched) == 1


def test_a_better_file_name_settles_unmatched_work(unmatched):
    (unmatched.work / "mystery.py").rename(unmatched.work / "cy.py")
    assert (unmatched.grade().unmatched, unmatched.scores()["3"]) == ([], "10")


def test_a_better_roster_settles_unmatched_work(desk):
    desk.hand_in(mystery=MYSTERY)
    desk.grade(roster=desk.sheet("id\nann\nbo\ncy\n"))
    summary = desk.grade(roster=desk.sheet("id,Submitted as\nann,\nbo,\ncy,mystery\n"))
    assert (summary.unmatched, desk.scores()["cy"]) == ([], "10")


def test_a_classmates_equal_work_does_not_settle_it(desk):
    desk.hand_in(mystery=RIGHT)
    desk.grade(roster=desk.sheet(CANVAS))
    (desk.work / "mystery.py").unlink()
    assert len(desk.grade().unmatched) == 1


def test_the_first_command_again_leaves_the_resubmission_counting(desk):
    desk.grade()
    by_email(desk, bo=RIGHT)
    summary = desk.grade()
    assert (desk.scores()["bo"], summary.grade_changes) == ("10", [])
    assert "is stored for bo" in summary.notices[0]


def test_a_held_grade_is_in_no_export_until_it_is_settled(desk):
    summary = desk.grade(LackingPool(), roster=desk.sheet(CANVAS))
    assert (summary.statuses["held"], desk.scores()["2"]) == (1, "held")
    assert (desk.lines()[1]["standing"]["status"], desk.lines()[1]["standing"]["score"]) == ("held", None)
    for words in (("hw", "--zero-missing"), ("hw", "--to", "xlsx"), ("--term",)):
        [line] = [line for line in desk.run("export", *words).splitlines() if "plotkit" in line]
        assert line.endswith(": 2")
    assert uploaded(desk) == {"ann": "10", "cy": "0"}
    assert '"Li, Bo",held,,hw' in (desk.out / "term.csv").read_text()

    assert "4 held -> 4  (settled)" in desk.run("adjust", "settle", "hw", "missing-library")
    assert "plotkit" not in desk.run("export", "hw")
    assert (uploaded(desk)["bo"], desk.scores()["2"]) == ("4", "4")


def test_work_after_a_reveal_has_fresh_inputs_that_a_regrade_repeats(desk):
    class Watching(ScriptedPool):
        def _mark(self, submission):
            draws.append((submission.student, submission.draw))
            return super()._mark(submission)

    draws = []
    desk.grade(reveal=True)
    desk.hand_in(cy=RIGHT)
    desk.grade(reveal=True)
    desk.hand_in(di=RIGHT)
    desk.grade()
    desk.grade(Watching(), regrade=True)
    assert draws == [("ann", 0), ("bo", 0), ("cy", 1), ("di", 2)]


def test_staff_are_warned_of_an_extension_beside_a_release(desk):
    write_course(desk.course, LATE_RULES)
    desk.grade()
    assert "shown" not in desk.run("adjust", "extend", "hw", "bo", "2999-01-01 12:00")
    assert "while an extension runs for bo." in desk.run("adjust", "release", "hw")
    assert "runs for ann, bo." in desk.run("adjust", "extend", "hw", "ann", "2999-01-01 12:00")


def test_an_extension_from_moodle_is_recorded_once_and_yields_to_staff(desk):
    def grant(day):
        with Gradebook(desk.out) as book:
            ledger = Ledger(book, course, course.assignment("hw"))
            notices = record_extensions(ledger, {"bo": datetime.fromisoformat(f"2026-11-{day}T12:00Z")})
            return book.decisions("hw"), notices

    write_course(desk.course, LATE_RULES)
    course = Course(desk.course)
    desk.grade()
    [first], _ = grant(10)
    assert grant(10) == ([first], [])
    desk.run("adjust", "undo", "hw", first.id)
    assert grant(10) == ([], [])
    assert [each.time.day for each in grant(12)[0]] == [12]
    desk.run("adjust", "extend", "hw", "bo", "2026-11-11 12:00")
    decisions, [notice] = grant(14)
    assert (decisions[-1].time.day, "Moodle gives bo" in notice) == (11, True)


def test_a_worksheets_extension_lifts_the_penalty(desk):
    write_course(desk.course, LATE_RULES)
    desk.work = desk.folder / "moodle"
    (desk.work / "Kim Park_1_assignsubmission_file").mkdir(parents=True)
    (desk.work / "Kim Park_1_assignsubmission_file/sums.py").write_text(RIGHT)
    worksheet = desk.sheet(
        "Identifier,Full name,Email address,Status,Last modified (submission),Last modified (grade)\n"
        'Participant 1,Kim Park,kim@x.edu,"Submitted for grading - Extension granted until: Friday, 30 October '
        '2026, 12:00 PM","Tuesday, 27 October 2026, 9:00 AM",-\n'
    )
    desk.grade(roster=worksheet)
    desk.grade()
    assert desk.scores() == {"kim@x.edu": "10"}
    assert desk.run("adjust", "log", "hw").count("Moodle  extension") == 1


def test_no_zero_goes_to_a_student_whose_extension_still_runs(tmp_path):
    desk = Desk(tmp_path, "deadline = 2020-09-14T23:59:00")
    desk.hand_in(ann=RIGHT)
    sheet = "Student,ID,SIS Login ID,Section,hw (77)\nAnn,1,ann,A,\nBo,2,bo,A,\nCy,3,cy,A,\n"
    desk.grade(roster=desk.sheet(sheet))
    desk.run("adjust", "extend", "hw", "bo", "2999-01-01 12:00")
    desk.run("adjust", "extend", "hw", "cy", "2020-09-20 12:00")
    assert "still have time to hand in" in desk.run("export", "hw", "--zero-missing")
    assert (desk.hw / "canvas-grades.csv").read_text().splitlines()[1:] == ["Ann,1,ann,A,10", "Cy,3,cy,A,0"]
