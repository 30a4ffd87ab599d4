"""`grader submit`, with and without a server."""

import threading
from functools import partial
from hashlib import sha256
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from werkzeug.serving import make_server

from grader.authoring.release import handout_files
from grader.cli import main
from grader.course.folder import Course
from grader.files import write_file
from grader.quiz.paper import Paper
from grader.records import Submission
from grader.workflow.upload_rules import require_work
from tests.web.helpers import HALF, RIGHT
from tests.web.helpers import words as text_of

AVERAGE = RIGHT.partition("def variance")[0]


@pytest.fixture
def handout(server, tmp_path, monkeypatch):
    def enter(name):
        course = Course(server.folder / "course")
        for path, content in handout_files(course, course.assignment(name)).items():
            write_file(tmp_path / name / path, content)
        monkeypatch.chdir(tmp_path / name)
        monkeypatch.setenv("GRADER_HOME", str(tmp_path / "home"))
        return tmp_path / name

    return enter


@pytest.fixture(scope="module")
def address(server):
    listener = make_server("127.0.0.1", 0, server.app, threaded=True)
    threading.Thread(target=listener.serve_forever, args=(0.02,)).start()
    yield f"http://127.0.0.1:{listener.port}"
    listener.shutdown()


def submit(*words, **more):
    return CliRunner().invoke(main, ["submit", *words], **more)


def test_absent_empty_and_untouched_files_are_refused(handout):
    folder = handout("hw")
    (folder / "empty.py").touch()
    for words, cause in [
        ((), "No task has been started in spread."),
        (("spread.ipynb",), "No task has been started in spread.ipynb"),
        (("spread.py", "empty.py"), "empty.py is empty"),
        (("gone.py",), "does not exist"),
        (("--server", "grader.example.edu"), "not a server's address"),
    ]:
        outcome = submit(*words)
        assert (outcome.exit_code, cause in outcome.output) == (2, True), outcome.output
    for name in ("spread.py", "spread.ipynb"):
        (folder / name).unlink()
    assert "There is no work for hw" in submit().output
    (folder / "mine.py").write_text(RIGHT)
    (folder / "mine copy.py").write_text(HALF)
    assert "More than one file here answers spread" in submit().output
    assert list(folder.glob("*.zip")) == []


def test_the_package_holds_the_work_its_modules_and_the_quiz(server, handout):
    folder = handout("both")
    edition = server.site.catalogue.edition()
    paper = Paper(edition.course, edition.assignments["both"], server.site.secret, "ann")
    files = {
        "spread.py": RIGHT.replace("sum(values)", "total(values)") + "from tools import total\n",
        "tools.py": "total = sum\n",
        paper.name: paper.filled({2: "false"}),
    }
    for name, text in {**files, "diary.txt": "Private"}.items():
        (folder / name).write_text(text)
    outcome = submit()
    assert outcome.exit_code == 0, outcome.output
    package = folder / "both-submission.zip"
    with ZipFile(package) as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == files
    for path in (package, *(folder / name for name in files)):
        content = path.read_bytes()
        assert (
            f"{path.name}, {len(content):,} bytes\n    SHA-256 {sha256(content).hexdigest()}"
            in outcome.output
        )
    assert "It is not handed in yet" in outcome.output


def test_work_goes_to_the_server_and_the_link_is_asked_for_once(server, handout, address):
    folder, student = handout("hw"), server.student()
    link = f"{address}/sign-in#{student.token}"
    assert "No task has been started" in submit("--server", address, input=link).output
    (folder / "spread.py").write_text(HALF)
    assert "not a whole personal link" in submit("--server", address, input=link[:-5]).output
    assert "not for" in submit("--server", address, input=f"https://other.example/#{student.token}").output
    assert "no longer in force" in submit("--server", address, input="0" * 64).output

    outcome = submit("--server", address, input=link)
    assert outcome.exit_code == 0, outcome.output
    for expected in ("attempt 1", student.id, sha256(HALF.encode()).hexdigest(), "1 of 3 points"):
        assert expected in outcome.output
    assert student.token not in outcome.output
    assert (folder.parent / "home/links.json").stat().st_mode & 0o077 == 0
    assert "no new attempt was used" in submit("--server", address).output
    (folder / "spread.py").write_text(RIGHT)
    assert "3 of 3 points" in submit("--server", address).output
    assert len(server.book.attempts("hw", student.id)) == 2


def test_a_server_that_is_away_is_named(server, handout):
    (handout("hw") / "spread.py").write_text(RIGHT)
    listener = make_server("127.0.0.1", 0, server.app)
    listener.server_close()
    outcome = submit("--server", f"http://127.0.0.1:{listener.port}", env={"GRADER_LINK": "0" * 64})
    assert (outcome.exit_code, "did not answer" in outcome.output) == (2, True)


def test_unanswered_questions_are_named(server):
    course = Course(server.folder / "course")
    with_quiz = next(each for each in map(course.assignment, course.config.assignments) if each.quizzes)
    work = Submission(student="", files={"answers.txt": b"Answer 1: 4\nAnswer 2:\n"})
    assert require_work(course, with_quiz, work)[-1] == "Question 2 of the quiz has no answer."


def test_a_handout_says_where_its_quiz_is(handout):
    (handout("hw") / "hw-answers.txt").write_text("Answer 1: 4\n")
    assert "hw-quiz.html" in CliRunner().invoke(main, ["quiz", "hw"]).output
    assert "grader submit" in CliRunner().invoke(main, ["check", "hw-answers.txt"]).output


def test_work_that_drops_an_answered_task_is_asked_about(server, handout, address):
    folder, student = handout("hw"), server.student()
    student.upload("hw", RIGHT)
    page = student.upload("hw", AVERAGE, "other.py")
    assert "no answer to variance, which attempt 1 answered" in page.text
    assert 'name="despite_dropped"' in page.text
    (folder / "spread.py").write_text(AVERAGE)
    send = partial(submit, "--server", address, env={"GRADER_LINK": student.token})
    declined = send(input="n")
    assert declined.exit_code and "no answer to variance" in declined.output
    assert len(server.book.attempts("hw", student.id)) == 1
    assert "attempt 2" in send(input="y").output
    assert "attempt 3" in student.upload("hw", AVERAGE + "# Nothing more is dropped.").text
    student.upload("hw", RIGHT)
    assert "attempt 5" in send("--yes").output
    student.upload("hw", HALF)
    assert "attempt 7" in student.upload("hw", AVERAGE, despite_dropped="on").text


def test_the_sites_report_says_what_else_to_hand_in(server):
    student = server.student()
    page = student.upload("both", "from mine import total\n" + RIGHT.replace("sum(", "total("))
    server.settle("both")
    report = text_of(student.get(page.request.path))
    assert "Answer on the assignment's quiz page" in report and "both-answers.txt" not in report
    assert "hand in mine.py together with this file" in report
