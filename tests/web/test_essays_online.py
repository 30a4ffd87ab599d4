"""A quiz's free-text question on the site: in the form, in an attempt, and in practice."""

from playwright.sync_api import expect

from grader.course.folder import Course
from grader.marking.index import questions_of
from grader.web.answer_form import field_name
from grader.web.site import Site
from tests.quiz.helpers import ESSAYS, copied_course
from tests.web.helpers import Served, read_links, server_process, words
from tests.web.marking_class import submit


def write(folder, settings):
    root = copied_course(folder, ESSAYS).root
    (root / "course.toml").write_text(settings)
    (folder / "class.csv").write_text("id,name\nann,Ann Lee\n")
    return Course(root)


def test_a_long_essay_is_saved_as_it_is_typed_and_handed_in_whole(tmp_path, page):
    write(tmp_path, '[assignments.week]\nquizzes = ["spread/why"]\n')
    essay = "First </textarea> line, with a # in it.\n\n" + "中位数不受影响。" * 600
    with server_process(tmp_path) as live:
        page.goto(f"{live.address}/sign-in")
        page.get_by_label("Your personal link").fill(read_links(tmp_path / "graded/links.csv")["ann"])
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Assignments", timeout=30_000)
        page.goto(f"{live.address}/assignments/week/quiz")
        for text in (essay, essay + "\nThe end."):
            page.get_by_role("textbox").fill(text)
            expect(page.get_by_role("status")).to_contain_text("Saved.", timeout=30_000)
        page.reload()
        expect(page.get_by_role("textbox")).to_have_value(essay + "\nThe end.")
        assert "Outliers" not in page.content()


def test_an_essay_waits_for_a_person(tmp_path):
    course = write(tmp_path, '[assignments.week]\nquizzes = ["spread/two_and_two", "spread/why"]\n')
    with Site(course, tmp_path / "graded", "http://localhost", jobs=1) as site:
        site.queue.start()
        server = Served(site, tmp_path)
        ann, fields = (
            server.student("ann"),
            map(field_name, site.catalogue.edition().paper("week", "ann").questions),
        )
        form = dict(zip(fields, ["4", "It is\r\n<b>robust</b>."], strict=True))
        ann.post("/assignments/week/quiz", question=list(form), hand_in="", **form)
        server.settle("week")
        assert "Outliers" not in words(ann.get("/assignments/week/attempts/1"))
        assert "ann,Ann Lee,unmarked,,3" in server.staff.get("/staff/assignments/week/grades.csv").text
        desk = server.staff.get(
            "/marking/week/next", q=next(iter(questions_of(course, course.assignment("week"))))
        )
        assert all(each in words(desk) for each in ("Why prefer the median?", "Outliers do not", "robust"))
        submit(server.staff, desk, action="save", adjustment="1.5", comment="To what?")
        assert "To what?" not in ann.get("/assignments/week/attempts/1").text
        server.staff.post("/staff/marking/week/release", released="yes")
        report = words(ann.get("/assignments/week/attempts/1"))
        assert "2.5 of 3" in report and "To what?" in report


def test_in_practice_the_learner_compares_with_the_model_answer(tmp_path):
    with Site(write(tmp_path, ""), tmp_path / "graded", "http://localhost", jobs=1) as site:
        ann, address = Served(site, tmp_path).student("ann"), "/practice/spread/why/1"
        asked = ann.get(address).text
        assert "Outliers" not in asked
        field = asked.partition('<textarea id="')[2].partition('"')[0]
        compared = words(ann.post(address, check="", **{field: "It is robust."}))
        assert (
            "Model answer" in compared and "Outliers do not move it." in compared and "All of it" in compared
        )
        assert "0 of 3 questions right" in words(ann.get("/practice"))
        assert ann.post(address, credit="most").status_code == 400
        ann.post(address, credit="all")
        assert "1 of 3 questions right" in words(ann.get("/practice"))
