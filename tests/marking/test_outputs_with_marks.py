"""Marks from a sheet to every output, on notebooks that are really graded."""

import zipfile

from grader.course.folder import Course
from grader.course.secret import course_secret
from grader.export.feedback_zip import write_feedback
from grader.gradebook.marks import Mark
from grader.gradebook.store import Gradebook
from grader.marking.desk import Marking
from grader.quiz.paper import Paper
from tests.engine.bikes import cells_of, index_of, write_bikes
from tests.engine.helpers import notebook
from tests.marking.helpers import WHY
from tests.quiz.helpers import ESSAYS, copied_course
from tests.workflow.helpers import Desk
from tests.workflow.test_written_answers import CANVAS, rows

RUBRIC = '[q7]\nitems = [{ points = -0.75, text = "Names no cause" }]\n'
MARK_OF_ANN = ("Names no cause", "Say why", "9.25")


def test_students_get_their_marks_at_release_and_not_before(tmp_path):
    desk = Desk(tmp_path)
    desk.course, desk.hw = tmp_path / "bikes", desk.out / "bikes"
    cells = cells_of(write_bikes(desk.course))
    (desk.course / "reference/bikes/rubric.toml").write_text(RUBRIC)
    for name, text in {
        "leeann_1001_50011": "It rained.<script>x</script>",
        "ngbo_1002_50012": "It was far.",
    }.items():
        cells[index_of(cells, "Question 7") + 1] = ("markdown", text)
        (desk.work / f"{name}_bikes.ipynb").write_text(notebook(*cells))
    desk.run("grade", "bikes", desk.work, "--roster", desk.sheet(CANVAS))

    def sent(*options):
        desk.run("export", "bikes", *options)
        return {row["ID"]: row["Bikes (7)"] for row in rows(desk.hw / "canvas-grades.csv") if row["ID"]}

    def for_ann():
        sent()
        with zipfile.ZipFile(desk.hw / "canvas-feedback.zip") as archive:
            feedback = archive.read(archive.namelist()[0]).decode()
        return (desk.hw / "reports/1001.html").read_text(encoding="utf-8").split("</style>")[-1], feedback

    before = for_ann()
    with Gradebook(desk.out) as book:
        course = Course(desk.course)
        marking = Marking(book, course, course.assignment("bikes"), "mia")
        holders = marking.question("bikes/q7").holders
        [key] = [key for key in holders if holders[key][0].student == "1001"]
        [item] = marking.rubric("bikes/q7").current().items
        marking.save("bikes/q7", {key: 0}, Mark(items=frozenset([item.id]), comment="Say why"))
    assert "Still to mark: 1 answer" in desk.run("adjust", "refresh", "bikes")
    assert desk.scores() == {"1001": "9.25", "1002": "unmarked", "1003": "missing"}
    assert "marks are not released to them" in desk.run("export", "bikes")
    assert sent() == {} and sent("--before-release") == {"1001": "9.25"}
    assert for_ann() == before

    said = desk.run(
        "adjust", "marks", "bikes", desk.sheet("student,question,points,comment\nbo,q7,1,\n", "m.csv")
    )
    assert "Everything is marked" in said and sent() == {}
    desk.run("export", "--term")
    assert [list(row.values())[2] for row in rows(desk.out / "term.csv")] == ["9.25", "8", "missing"]

    assert "Everything is marked" in desk.run("adjust", "release", "bikes")
    assert sent() == {"1001": "9.25", "1002": "8"}
    report, feedback = for_ann()
    assert all(words in text for words in ("It rained.", *MARK_OF_ANN) for text in (report, feedback))
    assert "<script>" not in report and "mia" not in report + feedback
    desk.run("adjust", "release", "bikes", "--withdraw")
    assert for_ann() == before
    desk.run("adjust", "override", "bikes", "bo", "5", "--reason", "Oral exam")
    assert sent() == {"1002": "5"}
    assert "mia  mark 1001" in desk.run("adjust", "log", "bikes", "ann")


def test_a_teams_feedback_page_has_its_mark_but_nothing_of_one_members(room, tmp_path):
    for student in ("ann", "bo"):
        room.hand_in(student, "rain", "walk", team="Reds", address="moodle:Reds_7_assignsubmission_file_")
    room.mark(WHY, "rain", "Names the cause", comment="For both")
    room.sheet("ann,how,1,For Ann", "bo,how,2,For Bo")

    def page():
        write_feedback(tmp_path / "feedback.zip", room.ledger(), "moodle")
        with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
            [name] = archive.namelist()
            return archive.read(name).decode()

    assert "For both" not in page()
    room.book.release("hw", "head")
    found = [words in page() for words in ("Names the cause", "For both", "For Ann", "For Bo")]
    assert found == [True, True, False, False]


def test_a_quizs_essays_are_marked_like_any_written_answer(tmp_path):
    desk = Desk(tmp_path)
    (tmp_path / "quiz").mkdir()
    desk.course, desk.hw = copied_course(tmp_path / "quiz", ESSAYS).root, desk.out / "week"
    (desk.course / "course.toml").write_text('[assignments.week]\nquizzes = ["spread"]\n')
    course = Course(desk.course)
    paper = Paper(course, course.assignment("week"), course_secret(course), "ana")
    (desk.work / "ana").mkdir()
    (desk.work / "ana/week-answers.txt").write_text(
        paper.filled({1: "4", 2: "It is robust."}), encoding="utf-8"
    )
    desk.run("grade", "week", desk.work)
    sheet = desk.sheet("student,question,points,comment\nana,why,1.5,To what?\nana,is_it_large,0,\n", "m.csv")
    desk.run("adjust", "marks", "week", sheet)
    assert desk.scores() == {"ana": "2.5"}
    assert "reports/ana.html" not in desk.containing("To what?") | desk.containing("Outliers do not")
    desk.run("adjust", "release", "week")
    assert "reports/ana.html" in desk.containing("To what?") & desk.containing("It is robust.")
