"""Uploads that must not cost a student their attempt, their answers or their time."""

import os
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import psutil
import pytest

from grader.course.stubs import stub_script
from grader.gradebook.store import Gradebook
from grader.web import readers
from grader.web.context import RECEIVED_KEY
from grader.web.listening import listen
from grader.web.readers import Readers, TooCostly
from grader.web.server import RequestDispatcher
from grader.web.site import UPLOADS_AT_ONCE
from grader.workflow.upload_protocol import zipped
from grader.workflow.upload_rules import expected_for, look_through
from tests.web.helpers import HALF, RIGHT, read_links, served, server_process, until, words, write_course
from tests.web.test_handing_in import bearer, standing

DATA = b"1,2,3\n" * 200_000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("uploads")) as running:
        yield running


def answer_file(server, name, student, wrong=()):
    paper = server.site.catalogue.edition().paper(name, student.id)
    keys = {number: each.question.typed_key for number, each in enumerate(paper.questions, 1)}
    return {paper.name: paper.filled(keys | dict.fromkeys(wrong, "-5")).encode()}


def test_other_files_do_not_replace_right_work_at_any_size(server):
    student, course = server.student(), server.site.catalogue.edition().course
    stub = stub_script(course, "spread").encode()
    student.upload("hw", RIGHT)
    for files, cause in [
        ({"work.pdf": b"%PDF-1.7" + DATA}, "no code and no answer in work.pdf"),
        ({"spread.py": stub, "data.csv": DATA}, "No task has been started"),
        ({"spread.py": stub + b"print(1)\nrows = 3\n"}, "No task has been started"),
        ({"trees.py": b"def gini(counts):\n    return 0.5\n"}, "asks for average, variance"),
        ({"spread.py": b"def gini(counts):\n    return 0.5\n", "data.txt": DATA}, "asks for average"),
    ]:
        assert cause in words(student.upload("hw", zipped(files), "work.zip"))
    assert (standing(server, "hw", student).score, len(server.book.attempts("hw", student.id))) == (3, 1)
    student.upload("hw", zipped({"spread.py": HALF.encode(), "data.csv": DATA}), "work.zip")
    assert standing(server, "hw", student).score == 1


@pytest.mark.parametrize(
    ("names", "is_taken"),
    [
        ("average", True),
        ("average gini", False),
        ("averages gini", False),
        ("variance gini", True),
        ("average variance gini", True),
    ],
)
def test_a_task_name_that_two_topics_share(server, names, is_taken):
    course = server.site.catalogue.edition().course
    others = [{"average", "averages", "gini"}]
    expected = expected_for(course, course.assignment("hw"))._replace(other_tasks=others)
    code = "".join(f"def {name}(x):\n    return 1\n" for name in names.split())
    assert (not look_through({"work.py": code.encode()}, expected).no_code) == is_taken


def test_an_upload_asks_before_it_takes_unreadable_answers_along(server):
    student = server.student()
    right = server.answers("both", student.id)
    student.post("/assignments/both/quiz", **right | {right["question"][0]: "two-ish"})
    page = student.upload("both", RIGHT)
    assert "Nothing was handed in. Your saved answer to question 1 cannot be read" in words(page)
    assert 'name="despite_unreadable" required' in page.text
    work = zipped({"spread.py": RIGHT.encode()})
    assert student.client.post("/api/both/attempts", data=work, headers=bearer(student)).status_code == 422
    assert server.book.attempts("both", student.id) == []
    student.upload("both", RIGHT, despite_unreadable="on")
    assert len(server.book.attempts("both", student.id)) == 1


def test_saved_answers_win_over_an_old_answer_file_which_fills_their_gaps(server):
    student = server.student()
    right = server.answers("both", student.id)
    first = right["question"][0]
    student.post("/assignments/both/quiz/answers", question=first, **{first: right[first]})
    files = {"spread.py": RIGHT.encode()} | answer_file(server, "both", student, wrong=[1])
    assert "it counts, and not both-answers.txt" in words(student.upload("both", zipped(files), "work.zip"))
    assert standing(server, "both", student).score == 6


def test_one_half_of_the_work_does_not_erase_the_other(server):
    student = server.student()
    student.upload("both", HALF)
    student.upload("both", zipped(answer_file(server, "both", student)), "answers.zip")
    assert standing(server, "both", student).score == 1 + 3
    student.upload("both", RIGHT)
    assert standing(server, "both", student).score == 3 + 3
    assert "no new attempt was used" in words(student.upload("both", RIGHT))


def test_the_servers_own_process_parses_no_students_code(server, monkeypatch):
    student, parsed = server.student(), []
    monkeypatch.setattr("grader.submission.source._add_code", lambda *details: parsed.append(details))
    student.upload("hw", HALF + "%matplotlib inline\n# A remark of my own\n")
    assert standing(server, "hw", student).score == 1
    assert "A remark of my own" in server.staff.get("/staff/assignments/hw/student", student=student.id).text
    assert server.staff.get("/staff/assignments/hw").status_code == 200
    assert parsed == []


def test_code_past_the_reading_limit_is_refused(server, monkeypatch):
    student = server.student()
    with monkeypatch.context() as patch:
        patch.setattr(readers, "MOST_SECONDS", 0.01)
        assert "too much time or memory to read" in words(student.upload("hw", RIGHT + "x = [1]\n" * 100_000))
    assert server.book.attempts("hw", student.id) == []
    student.upload("hw", RIGHT)
    assert standing(server, "hw", student).score == 3


def test_a_reader_is_limited_and_replaced():
    pool = Readers(1)
    try:
        with pytest.raises(TooCostly):
            pool.run(re.match, "(a+)+$", "a" * 60 + "b", seconds=0.05)
        with pytest.raises(TooCostly):
            pool.run(bytearray, 3 << 30)
        first = pool.run(os.getpid)
        os.kill(first, signal.SIGKILL)
        assert pool.run(os.getpid) not in (first, os.getpid())
        assert not psutil.pid_exists(first)
    finally:
        pool.close()


def test_arrival_is_noted_before_a_request_waits_and_pages_pass_uploads():
    go_on = threading.Event()

    def app(environ, start_response):
        return [b"page"] if environ["PATH_INFO"] == "/" else go_on.wait()

    listener = listen("127.0.0.1", 0)
    reception = RequestDispatcher(app, listener)
    uploads = [{"PATH_INFO": "/api/hw/attempts"} for _ in range(3 * UPLOADS_AT_ONCE)]
    with listener, ThreadPoolExecutor(len(uploads)) as threads:
        try:
            for environ in uploads:
                threads.submit(reception, environ, None)
            until(lambda: all(RECEIVED_KEY in environ for environ in uploads))
            assert reception({"PATH_INFO": "/"}, None) == [b"page"]
        finally:
            released_at = time.time()
            go_on.set()
    reception.close()
    assert max(environ[RECEIVED_KEY] for environ in uploads) <= released_at


def test_an_upload_that_waits_to_be_accepted_keeps_its_time(tmp_path):
    write_course(tmp_path)
    with server_process(tmp_path) as process, Gradebook(tmp_path / "graded") as book:
        token = read_links(tmp_path / "graded" / "links.csv")["ann"].partition("#")[2]
        connection = HTTPConnection(process.address.removeprefix("http://"))
        process.send_signal(signal.SIGSTOP)
        try:
            started_at = time.time()
            work = zipped({"spread.py": RIGHT.encode()})
            connection.request("POST", "/api/hw/attempts", work, {"Authorization": f"Bearer {token}"})
            time.sleep(0.3)
            resumed_at = time.time()
        finally:
            process.send_signal(signal.SIGCONT)
        assert connection.getresponse().status == 201
        connection.close()
        # On a busy machine, the server errs towards an earlier time.
        assert started_at - 5 < book.attempts("hw")[0].submitted_at.timestamp() < resumed_at
