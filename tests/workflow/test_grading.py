import pytest
from msgspec.structs import astuple

from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import safe_name
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import GRADEBOOK_FILE
from tests.gradebook.helpers import LATE_RULES, write_course
from tests.workflow.helpers import RIGHT, SCORED_INPUT, WRONG, ScriptedPool


def grade_changes(summary):
    return [astuple(grade_change) for grade_change in summary.grade_changes]


def test_the_outputs(desk):
    desk.grade(roster=desk.sheet("id,name\nann,Ann Lee\nbo,Bo Li\ncy,Cy Wu\n"))
    assert desk.files().keys() == {
        *("grades.csv", "index.html", "results.jsonl", "staff/bo.html"),
        *("reports/ann.html", "reports/bo.html", "reports/cy.html"),
    }
    assert desk.scores() == {"ann": "10", "bo": "4", "cy": "missing"}
    assert [
        (each["format"], each["student"], each["status"], each["score"], each["max_score"])
        for each in desk.lines()
    ] == [
        (1, "ann", "graded", 10, 10),
        (1, "bo", "graded", 4, 10),
        (1, "cy", "missing", None, 10),
    ]


def test_scored_inputs_reach_students_only_while_revealed(desk):
    public = {"results.jsonl", "reports/bo.html"}
    for reveal in (False, True, False):
        desk.grade(reveal=reveal)
        assert desk.containing(SCORED_INPUT) - {"index.html"} == {
            "staff/bo.html",
            *(public if reveal else ()),
        }
    assert desk.pool.asked == []


def test_a_revealing_run_that_was_stopped_leaves_nothing_revealed_after_the_next(desk):
    desk.grade()
    manifest = (desk.hw / ".manifest").read_bytes()
    desk.grade(reveal=True)
    (desk.hw / ".manifest").write_bytes(manifest)
    desk.grade()
    assert desk.containing(SCORED_INPUT) - {"index.html"} == {"staff/bo.html"}


def test_nothing_changed_so_nothing_is_graded_or_written(desk, monkeypatch):
    desk.grade()
    before = desk.files()
    monkeypatch.setattr("grader.workflow.grading.Pool", None)
    assert "Nothing needed grading" in desk.run("grade", "hw", desk.work)
    assert desk.files() == before


def test_only_what_changed_is_graded_and_written(desk):
    desk.grade()
    before = desk.files()
    desk.hand_in(bo=RIGHT)
    assert grade_changes(desk.grade()) == [("bo", "4", "10", "new work")]
    assert desk.pool.asked == ["bo"]
    assert {name for name, _ in desk.files().items() & before.items()} == {"reports/ann.html"}
    assert "staff/bo.html" not in desk.files()


def test_a_deleted_output_comes_back(desk):
    desk.grade()
    names = desk.files().keys()
    for name in ("reports/ann.html", "staff/bo.html", "index.html"):
        (desk.hw / name).unlink()
    desk.grade()
    assert desk.files().keys() == names


def test_edited_checks_regrade_stored_work_and_decisions_stay(desk):
    desk.hand_in(cy=WRONG)
    desk.grade()
    desk.run("adjust", "override", "hw", "cy", "5", "--reason", "Appeal", "--comment", "Close enough")
    (desk.work / "bo.py").unlink()
    desk.edit_checks()
    assert grade_changes(desk.grade(ScriptedPool(worth_of_wrong=3))) == [("bo", "4", "7", "checks changed")]
    assert desk.scores() == {"ann": "10", "bo": "7", "cy": "5"}
    assert "reports/cy.html" in desk.containing("Close enough")
    assert "bo - 4 to 7 (checks changed)" in desk.run("adjust", "log", "hw")


def test_a_dry_run_stores_nothing(desk):
    assert desk.grade(dry_run=True).scores == [4, 10]
    assert not desk.out.exists()
    desk.grade()
    desk.edit_checks()
    before = desk.files(), (desk.out / GRADEBOOK_FILE).read_bytes()
    predicted = grade_changes(desk.grade(ScriptedPool(worth_of_wrong=3), dry_run=True))
    assert (desk.files(), (desk.out / GRADEBOOK_FILE).read_bytes()) == before
    assert (
        predicted
        == grade_changes(desk.grade(ScriptedPool(worth_of_wrong=3)))
        == [("bo", "4", "7", "checks changed")]
    )


def test_a_grader_error_keeps_the_result_and_is_retried(desk):
    desk.grade()
    desk.edit_checks()
    summary = desk.grade(ScriptedPool(faulty=["bo"]))
    assert (desk.scores(), desk.lines()[1]["score"]) == ({"ann": "10", "bo": "held"}, 4)
    assert [concern.students for concern in summary.concerns] == [["bo"]]
    summary = desk.grade(ScriptedPool(worth_of_wrong=3))
    assert (desk.pool.asked, summary.concerns, desk.scores()["bo"]) == (["bo"], [], "7")


def test_another_secret_stops_grading(desk):
    desk.grade()
    (desk.course / ".grader-secret").unlink()
    desk.hand_in(bo=RIGHT)
    with pytest.raises(GraderError, match="another secret"):
        desk.grade()
    assert len(desk.attempts()) == 2


def test_times_from_a_sheet_and_a_moved_deadline(desk):
    write_course(desk.course, LATE_RULES + 'attempt = "best"')
    [concern] = desk.grade().concerns
    assert (concern.students, "--times" in concern.text) == (["ann", "bo"], True)
    sheet = "id,submitted at\nann,2026-10-{} 12:00\nbo,2026-10-20 12:00\n"
    summary = desk.grade(times=desk.sheet(sheet.format(25)))
    assert (grade_changes(summary), summary.concerns) == ([("ann", "10", "9", "late penalty 0% to 10%")], [])
    desk.grade(times=desk.sheet(sheet.format(26)))  # A correction, not a second attempt.
    assert (desk.scores()["ann"], len(desk.attempts())) == ("8", 2)
    write_course(desk.course, LATE_RULES.replace("10-24", "10-30"))
    assert grade_changes(desk.grade()) == [("ann", "8", "10", "late penalty 20% to 0%")]
    assert desk.pool.asked == []


def test_new_work_with_an_old_sheets_time_is_flagged(desk):
    write_course(desk.course, LATE_RULES)
    desk.grade(roster=desk.sheet("id,submitted at\nann,2026-10-20 12:00\nbo,2026-10-20 12:00\n"))
    desk.hand_in(bo=RIGHT)
    [concern] = desk.grade().concerns
    assert (concern.students, "same time" in concern.text) == (["bo"], True)


def test_a_roster_given_later_doubles_nobody_and_is_remembered(desk):
    desk.grade()
    desk.run("adjust", "override", "hw", "bo", "5", "--reason", "Appeal")
    desk.grade(roster=desk.sheet("id,username\n001,ann\n002,bo\n003,cy\n"))
    assert desk.scores() == {"001": "10", "002": "5", "003": "missing"}
    assert [line["student"] for line in desk.lines()] == ["001", "002", "003"]
    assert "reports/ann.html" not in desk.files()
    assert desk.grade().graded == {}
    assert len(desk.attempts()) == 2


def test_work_follows_a_corrected_roster(desk):
    desk.grade(roster=desk.sheet("id,submitted as\n1,ann\n2,bo\n"))
    desk.grade(roster=desk.sheet("id,submitted as\n1,bo\n2,ann\n"))
    assert desk.scores() == {"1": "4", "2": "10"}
    assert len(desk.attempts()) == 2


def test_ids_stay_text(desk):
    ids = ["007", "NA", "=1+1", "<b>", "Zoë Ångström", "Ann"]
    if (desk.work / "Ann.py").exists():
        pytest.skip("This file system ignores case.")
    desk.hand_in(**dict.fromkeys(ids, WRONG))
    desk.grade()
    assert {line["student"] for line in desk.lines()} == {*ids, "ann", "bo"}
    assert {f"reports/{safe_name(each)}.html" for each in ids} <= desk.files().keys()
    assert "=1+1" not in desk.scores()


def test_the_summary_starts_with_what_needs_a_person(desk):
    desk.hand_in(cy="import plotkit", di="import plotkit as sns", stranger=RIGHT)
    desk.grade(roster=desk.sheet("id\nann\nbo\ncy\ndi\n"))
    lines = desk.run("grade", "hw", desk.work).splitlines()
    assert (lines[0], lines[1].split()[0]) == ("Unmatched", "stranger.py")
    assert lines[3:5] == ["Missing library", "  2 students (cy, di): plotkit"]
    assert "Out of 10: mean 8.5, median 10, lowest 4, highest 10." in lines
    assert "index.html" in desk.containing("stranger.py")


def test_outputs_among_the_submissions_are_no_student(desk):
    desk.out = desk.work / "graded"
    desk.grade()
    assert desk.grade().statuses == {"graded": 2}
    desk.out = desk.work
    with pytest.raises(GraderError, match="another --out"):
        desk.grade()


def test_installing_a_library_regrades_those_who_needed_it(desk, monkeypatch, tmp_path):
    desk.hand_in(cy="import plotkit")
    desk.grade()
    assert desk.grade().graded == {}
    (tmp_path / "plotkit.py").write_text("raise SystemExit('Must not be imported')")
    monkeypatch.syspath_prepend(tmp_path)
    assert (desk.grade().graded, desk.pool.asked) == ({"plotkit is now installed": 1}, ["cy"])
    assert desk.grade().graded == {}


def test_everything_can_be_graded_again_on_request(desk):
    desk.grade()
    assert grade_changes(desk.grade(ScriptedPool(worth_of_wrong=3), regrade=True)) == [
        ("bo", "4", "7", "graded again")
    ]
    assert desk.pool.asked == ["ann", "bo"]


def test_answers_are_not_revealed_during_an_extension(desk):
    write_course(desk.course, LATE_RULES)
    desk.hand_in(cy=WRONG)
    desk.grade(reveal=True)
    desk.run("adjust", "extend", "hw", "bo", "2999-01-01 12:00")
    revealed = desk.containing(SCORED_INPUT)
    assert "reports/cy.html" in revealed and "reports/bo.html" not in revealed


def test_only_those_who_handed_in_together_are_a_team(desk):
    desk.hand_in(pair=RIGHT)
    desk.grade(roster=desk.sheet("id,Submitted as,Group\nann,,A\nbo,,A\ncy,pair,A\ndi,pair,A\n"))
    with Gradebook(desk.out) as book:
        course = Course(desk.course)
        assert Ledger(book, course, course.assignment("hw")).teams() == {"di": "cy"}
