"""A course with a syllabus, whose times lie around the moment at which a test runs."""

import re
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from threading import Thread

from werkzeug.serving import make_server

from grader.records import Submission
from tests.web.helpers import until, words

ONE_NUMBER = 'quizzes = ["spread/variance_by_hand"]'


def from_now(**amount):
    return (datetime.now(UTC) + timedelta(**amount)).replace(microsecond=0).isoformat()


def handed_in(server, name, student, code, **when):
    """Work that came at another time, graded by the server's judges."""
    time = datetime.fromisoformat(from_now(**when))
    files = {"spread.py": f"{code}# {time}\n".encode()}
    attempt = server.book.add_attempt(name, Submission(student=student.id, files=files, submitted_at=time))
    server.site.queue.add([attempt])
    until(lambda: server.book.attempt(attempt.id).outcome)
    return attempt


def text(response):
    """A page's words, with a space between those of different elements."""
    assert response.status_code == 200, words(response)
    response.set_data(re.sub(r"(</(dt|dd|td|th)>|<br>)", r"\1 ", response.text))
    response.__dict__.pop("text", None)
    return words(response)


def sign_in(tab, link):
    tab.goto(link)
    tab.wait_for_url("**/assignments")


@contextmanager
def listening(app):
    """Its address on loopback. A thread is ready seconds sooner than `grader serve`."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
