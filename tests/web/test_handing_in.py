"""What is taken, when, and what the student is then shown."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from io import BytesIO

import pytest

from grader.course.stubs import stub_notebook, stub_script
from grader.gradebook.ledger import Ledger
from grader.records import unpack
from grader.workflow.upload_protocol import ServerVerdict, zipped
from tests.web.helpers import HALF, RIGHT, words


def standing(server, name, student):
    server.settle(name)
    edition = server.site.catalogue.edition()
    return Ledger(server.book, edition.course, edition.assignments[name]).standing(student.id)


def arriving(student, *moment):
    student.client.environ_base["HTTP_received"] = str(datetime(*moment, tzinfo=UTC).timestamp())


@contextmanager
def released(server, *names):
    for name in names:
        server.staff.post(f"/staff/assignments/{name}/release", released="yes")
    try:
        yield
    finally:
        for name in names:
            server.staff.post(f"/staff/assignments/{name}/release", released="no")


def test_what_cannot_be_work_is_refused_and_costs_no_attempt(server):
    student, course = server.student(), server.site.catalogue.edition().course
    for name, content, cause in [
        ("", b"", "Choose a file"),
        ("spread.py", b"", "is empty"),
        ("spread.py", stub_script(course, "spread"), "No task has been started in spread.py"),
        ("mine.ipynb", stub_notebook(course, "spread"), "No task has been started in mine.ipynb"),
        ("spread.ipynb", '{"cells": [', "half-written"),
        ("work.pdf", b"%PDF-1.7", "no code and no answer in work.pdf"),
        ("work.zip", b"PK\x03\x04 cut short", "damaged"),
        ("work.zip", zipped({"../spread.py": RIGHT.encode()}), "points outside"),
    ]:
        assert cause in words(student.upload("hw", content, name))
    assert server.book.attempts("hw", student.id) == []


@pytest.mark.parametrize(
    ("name", "content", "score"),
    [
        ("C:\\Users\\me\\hw 1 (2).py", RIGHT.replace("\n", "\r\n").encode("utf-16"), 3),
        ("work.zip", zipped({"hw/spread.py": RIGHT.encode(), "__MACOSX/._x": b"0"}), 3),
        ("spread.py", RIGHT.replace("def average", "def avrage").replace("def variance", "def varience"), 0),
        ("spread.py", "def average(values)\n    return 1 +\n", 0),
    ],
    ids=["as Windows saves it", "zip", "misspelt", "syntax error"],
)
def test_real_work_is_taken_however_it_comes(server, name, content, score):
    student = server.student()
    assert "SHA-256" in words(student.upload("hw", content, name))
    assert standing(server, "hw", student).score == score


def test_several_files_go_together(server):
    student = server.student()
    files = {"spread.py": "from tools import average, variance\n", "tools.py": RIGHT}
    student.post(
        "/assignments/hw/attempts", work=[(BytesIO(text.encode()), name) for name, text in files.items()]
    )
    assert standing(server, "hw", student).score == 3


def test_size_and_rate_are_limited(server):
    student = server.student()
    for name, content in (
        ("big.py", b"#" * 26_000_000),
        ("small.zip", zipped({"big.py": b"#" * 26_000_000})),
    ):
        response = student.upload("hw", content, name)
        assert (response.status_code, "more than 25 MB" in response.text) == (413, True)
    responses = [student.upload("hw", b"") for _ in range(11)]
    assert responses[0].status_code == 200
    assert (responses[-1].status_code, "10 uploads a minute" in responses[-1].text) == (429, True)
    assert 0 < int(responses[-1].headers["Retry-After"]) <= 60
    assert server.book.attempts("hw", student.id) == []


def test_a_double_click_takes_one_attempt(server):
    student = server.student()
    tabs = [server.student(student.id) for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        receipts = set(threads.map(lambda tab: tab.upload("hw", RIGHT).request.path, tabs))
    assert len(receipts) == len(server.book.attempts("hw", student.id)) == 1


def test_times_are_judged_by_arrival(server):
    student = server.student()
    arriving(student, 2020, 1, 10, 12, 0, 0, 999_000)
    student.upload("shut", RIGHT)
    assert standing(server, "shut", student).score == 3
    arriving(student, 2020, 1, 10, 12, 0, 1)
    assert "takes the place of your earlier attempt" in words(student.get("/assignments/shut"))
    assert "1 day late" in words(student.upload("shut", RIGHT + "# late"))
    assert float(standing(server, "shut", student).score) == 2.7
    arriving(student, 2020, 1, 12, 12, 0, 1)
    assert "has closed" in words(student.upload("shut", RIGHT + "# too late"))
    server.staff.post(
        f"/staff/assignments/shut/student/extend?student={student.id}", until="2020-01-13T12:00"
    )
    student.upload("shut", RIGHT + "# extended")
    assert (standing(server, "shut", student).score, len(server.book.attempts("shut", student.id))) == (3, 3)


def test_nothing_of_an_assignment_is_had_before_it_opens(server):
    student = server.student()
    paths = ["/assignments/later", "/assignments/later/handout.zip", "/lessons/future"]
    assert [student.get(path).status_code for path in paths] == [403] * 3
    assert student.upload("later", RIGHT).status_code == 403
    assert student.get("/practice/future/steps/1").status_code == 404
    arriving(student, 2100, 3, 1, 9)
    assert [student.get(path).status_code for path in paths] == [200] * 3


def test_quiz_attempts_are_limited_and_keys_wait_for_the_release(server):
    student = server.student()
    right = server.answers("quiz", student.id)
    number = right["question"][0]
    student.post("/assignments/quiz/quiz", **right | {number: "-5"}, hand_in="")
    assert standing(server, "quiz", student).score == 6
    report = student.post("/assignments/quiz/quiz", **right | {number: "-6"}, hand_in="").request.path
    assert student.post("/assignments/quiz/quiz", **right | {number: "-6"}, hand_in="").request.path == report
    assert "No attempts are left" in words(student.post("/assignments/quiz/quiz", **right, hand_in=""))
    assert student.post("/assignments/quiz/quiz/answers", **right).status_code == 409
    assert standing(server, "quiz", student).score == 6

    explanation, practice = "The squared deviations average", "/practice/spread/variance_by_hand/1"
    api = student.client.get(f"/api{report.removeprefix('/assignments')}", headers=bearer(student))
    assert [question.key for question in unpack(api.data, ServerVerdict).result.questions] == [""] * 7
    for page in (student.get(report), student.get("/assignments/quiz/quiz"), student.post(practice, show="")):
        assert explanation not in page.text
    with released(server, "quiz"):
        assert explanation in student.get(report).text
        assert student.post(practice, show="").status_code == 404  # Another quiz has this question too.
        with released(server, "both"):
            assert explanation in student.post(practice, show="").text


def bearer(student):
    return {"Authorization": f"Bearer {student.token}"}


def test_saved_answers_are_checked_for_form_only_and_staff_can_hand_them_in(server):
    student = server.student()
    right = server.answers("quiz", student.id)
    number = right["question"][0]

    def save(typed):
        return student.post("/assignments/quiz/quiz/answers", question=number, **{number: typed})

    assert save("two-ish").json["difficulties"][number]
    assert "cannot be read" in words(
        student.post("/assignments/quiz/quiz", **right | {number: "?"}, hand_in="")
    )
    wrong, correct = save("-5").json, save(right[number]).json
    assert wrong | {"csrf_token": "", "answers": {}} == correct | {"csrf_token": "", "answers": {}}
    assert correct["difficulties"][number] == ""
    assert student.post("/assignments/quiz/quiz/answers", question="reworded").status_code == 409
    assert "Answers not handed in" in words(student.get("/assignments"))
    assert "saved, but not handed in" in words(server.staff.get("/staff/assignments/quiz"))
    server.staff.post(f"/staff/assignments/quiz/student/answers?student={student.id}")
    assert standing(server, "quiz", student).score == 8
    assert "Answers not handed in" not in words(student.get("/assignments"))


def test_code_and_quiz_count_together_and_endless_attempts_tell_nothing_of_the_quiz(server):
    student = server.student()
    right = server.answers("both", student.id)
    student.upload("both", HALF)
    report = student.post("/assignments/both/quiz", **right, hand_in="").request.path
    assert standing(server, "both", student).score == 1 + 3
    assert "1 of 3 points" in words(student.get(report))
    assert "Question 1" not in words(student.get(report))
    assert "4 of 6" not in words(student.get("/assignments")) + words(student.get("/assignments/both"))
    api = student.client.get(f"/api{report.removeprefix('/assignments')}", headers=bearer(student))
    shown = unpack(api.data, ServerVerdict).result
    assert (shown.score, shown.questions) == (1, [])
    student.upload("both", RIGHT)
    assert "No task has been started" in words(student.upload("both", "def average(values): ...\n"))
    assert standing(server, "both", student).score == 6
    with released(server, "both"):
        assert "4 of 6 points" in words(student.get(report))


def test_a_release_ends_handing_in_but_waits_for_an_extension(server):
    student, extended = server.student(), server.student()
    server.staff.post(f"/staff/assignments/hw/student/extend?student={extended.id}", until="2100-02-01T09:00")
    reports = [each.upload("hw", HALF).request.path for each in (student, extended)]
    server.settle("hw")
    assert "The scored input" not in student.get(reports[0]).text
    with released(server, "hw"):
        assert "The scored input" in student.get(reports[0]).text
        assert "no more work is taken" in words(student.upload("hw", RIGHT))
        assert "The scored input" not in extended.get(reports[1]).text
        extended.upload("hw", RIGHT)
        arriving(extended, 2100, 2, 1, 9, 1, 1)
        assert "The scored input" in extended.get(reports[1]).text
    assert [standing(server, "hw", each).score for each in (student, extended)] == [1, 3]


def test_staff_mistakes_change_nothing(server):
    student = server.student()
    student.upload("hw", HALF)
    server.settle("hw")
    for action, form, cause in [
        ("override", {"score": "4", "reason": "x"}, "is worth 3"),
        ("override", {"score": "nan", "reason": "x"}, "Write points as"),
        ("override", {"score": "2"}, "needs a reason"),
        ("extend", {"until": "soon"}, "not a date"),
        ("comment", {"comment": " "}, "empty"),
        ("undo", {"number": "99999"}, "no change"),
    ]:
        page = server.staff.post(f"/staff/assignments/hw/student/{action}?student={student.id}", **form)
        assert cause in words(page)
    assert server.book.decisions("hw", student.id) == []
    assert server.staff.get("/staff/assignments/hw/student", student="nobody").status_code == 404
