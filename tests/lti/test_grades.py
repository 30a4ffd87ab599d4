"""Which grades reach the LMS, and that they do so whatever goes wrong on the way."""

import threading
import time
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from itertools import pairwise

import pytest
from click.testing import CliRunner
from flask import request

from grader.cli import main
from grader.gradebook.store import Gradebook
from grader.lti import calls, passback, services
from grader.web.backup import back_up
from tests.engine.bikes import cells_of, write_bikes
from tests.engine.helpers import notebook
from tests.lti.helpers import PAGE, Joined
from tests.web.helpers import HALF, RIGHT, until, words


def test_grades_follow_work_and_decisions_into_each_assignments_own_column(lms, peer):
    # The third is on the second page of the list of columns, and nobody opens it.
    lms.pick("both", "shut")
    ann = lms.visitor("ann")
    ann.upload("hw", HALF)
    until(lambda: peer.grade("ann") == 1)
    ann.upload("hw", RIGHT)
    until(lambda: peer.grade("ann") == 3)
    lms.override("ann", 0, "both")
    undone = lms.override("bob", "2.5", "shut")
    lms.flush()
    assert (peer.grade("ann", 1), peer.grade("bob", 2)) == (0, 2.5)
    assert [peer.cells[cell]["scoreMaximum"] for cell in [(0, "ann"), (1, "ann")]] == [3, 6]
    lms.book.record(lms.adjust("shut").undo(undone), lms.adjust().excuse("ann@lms.example"))
    lms.flush()
    assert (lms.sent("ann"), lms.sent("bob")) == ([1, 3, 0, None], [2.5, None])


def test_a_hidden_or_held_grade_waits(lms, peer):
    lms.pick("both", "later")
    lms.override("ann", 1, "later")
    lms.visitor("ann").upload("both", RIGHT)  # Its quiz has endless attempts, so its marks are hidden.
    lms.visitor("bob").upload("hw", HALF.replace("    centre =", "    import seaborn_extras\n    centre ="))
    until(lambda: not lms.book.waiting())
    lms.flush()
    assert lms.ledger().standing("bob@lms.example").held
    assert lms.sent("ann") == lms.sent("bob") == []
    lms.book.release("both", "test")
    lms.book.record(lms.adjust().settle("missing-library"))
    lms.flush()
    assert (lms.sent("ann"), lms.sent("bob")) == ([3], [1])
    lms.book.release("both", "test", released=False)
    until(lambda: lms.sent("ann") == [3, None])


def test_a_marked_grade_waits_for_the_mark_and_for_release(tmp_path, peer):
    cells = cells_of(write_bikes(tmp_path / "course"))
    with (tmp_path / "course" / "course.toml").open("a") as file:
        file.write('[assignments.hw]\ntopics = ["bikes"]\n')
    (tmp_path / "marks.csv").write_text("student,question,points\nann@lms.example,q7,2\n")
    with Joined(tmp_path, peer) as lms:
        lms.start()
        lms.connect("hw")
        for user in ("ann", "bob"):
            work = notebook(*((kind, text.replace("Because.", f"Because {user}.")) for kind, text in cells))
            lms.visitor(user).upload("hw", work, "bikes.ipynb")
        until(lambda: not lms.book.waiting())
        places = ["--course", str(tmp_path / "course"), "--out", str(lms.site.folder)]
        marked = CliRunner().invoke(main, ["adjust", "marks", "hw", str(tmp_path / "marks.csv"), *places])
        assert marked.exit_code == 0, marked.output
        lms.flush()
        assert lms.sent("ann") == []
        lms.book.release("hw", "test")
        lms.flush()
        assert lms.ledger().standing("bob@lms.example").status == "unmarked"
        assert (lms.sent("ann"), lms.sent("bob")) == ([9], [])
        (tmp_path / "marks.csv").write_text("student,question,points\nbob@lms.example,q7,0\n")
        CliRunner().invoke(main, ["adjust", "marks", "hw", str(tmp_path / "marks.csv"), *places])
        until(lambda: lms.sent("bob") == [7])


def test_a_new_deadline_in_the_courses_file_moves_grades(lms, peer):
    lms.visitor("ann").upload("hw", RIGHT)
    until(lambda: peer.grade("ann") == 3)
    settings, due = lms.folder / "course" / "course.toml", datetime.now(UTC) - timedelta(hours=12)
    settings.write_text(settings.read_text().replace("2100-01-15T23:59:00", f"{due:%Y-%m-%dT%H:%M:%S}"))
    until(lambda: peer.grade("ann") == 2.7)


def test_a_failing_lms_is_tried_ever_less_often_and_gets_only_the_newest_grade_after_a_restart(lms, peer):
    times = []
    peer.trouble["scores"] = lambda: times.append(time.monotonic()) or ("Down for repairs", 502)
    lms.override("ann", 1)
    until(lambda: len(times) >= 5)
    gaps = [later - earlier for earlier, later in pairwise(times[:5])]
    assert all(gap >= 0.05 * 2**number for number, gap in enumerate(gaps))
    assert passback.delay_after(10_000) == timedelta(minutes=15)
    assert "Ann Example: 1 of 3" in (page := words(lms.staff.get(PAGE))) and "Down for repairs" in page
    assert "has not taken 1 grade" in words(lms.staff.get("/staff/people"))
    status = CliRunner().invoke(main, ["serve", "lms", "status", "--out", str(lms.site.folder)])
    assert (status.exit_code, "ann@lms.example: " in status.output) == (1, True)

    lms.override("bob", 1)
    until(lambda: "bob" in lms.missing())
    newer = lms.adjust().override("ann@lms.example", Fraction(2), "While the server is down")
    lms.close()
    with Gradebook(lms.site.folder) as book:
        book.record(newer)
    peer.trouble.clear()
    lms.start()
    lms.flush()
    assert (lms.sent("ann"), lms.sent("bob")) == ([2], [1])
    assert "has not taken" not in words(lms.staff.get("/staff/people"))


def test_a_grade_that_stalls_on_the_way_never_lands_on_a_newer_one(lms, peer, monkeypatch):
    lms.flush()
    stalled, go_on, outcomes = [], threading.Event(), []

    def stall():
        if not stalled:
            stalled.append(request.json)
            go_on.wait(60)
            outcomes.append(peer.take_score(0, stalled[0]))
            return outcomes[0]
        return None

    monkeypatch.setattr(calls, "SECONDS_TO_ANSWER", 0.5)
    peer.trouble["scores"] = stall
    lms.override("ann", 1)
    until(lambda: stalled)
    lms.override("ann", 2)
    until(lambda: peer.grade("ann") == 2)
    go_on.set()
    assert until(lambda: outcomes)[0][1] == 409
    assert peer.grade("ann") == 2


def test_a_lost_answer_is_no_conflict_but_a_later_grade_in_the_lms_is(lms, peer):
    def lose_answer():
        peer.take_score(0, request.json)
        del peer.trouble["scores"]
        return "", 504

    peer.trouble["scores"] = lose_answer
    lms.override("bob", 1)
    until(lambda: lms.sent("bob") and not lms.missing())

    def typed_meanwhile():
        peer.take_score(0, request.json | {"scoreGiven": 0.5})
        del peer.trouble["scores"]

    peer.trouble["scores"] = typed_meanwhile
    lms.override("ann", 2)
    until(lambda: "The LMS has a later grade, 0.5" in words(lms.staff.get(PAGE)))
    lms.flush()
    assert peer.grade("ann") == 0.5
    lms.staff.post(f"{PAGE}/send-again", id=lms.site.lti.registry.columns()[0].id, user="ann")
    until(lambda: peer.grade("ann") == 2)
    assert lms.sent("bob") == [1]


@pytest.mark.parametrize(
    "refusal",
    [("", 429, {"Retry-After": "1"}), ("403 Forbidden (Rate Limit Exceeded)", 403)],
    ids=["429", "Canvas"],
)
def test_a_rate_limit_is_heeded_even_through_a_restart(lms, peer, monkeypatch, refusal):
    monkeypatch.setattr(services, "PAUSE", timedelta(seconds=1 if refusal[1] == 403 else 0))
    times = []

    def limit():
        times.append(datetime.now(UTC))
        return refusal if len(times) == 1 else None

    peer.trouble["scores"] = limit
    lms.override("ann", 1)
    until(lambda: lms.site.lti.registry.platforms()[0].paused_until)
    lms.override("bob", 2)
    lms.start()
    lms.staff.post(f"{PAGE}/hurry")
    until(lambda: (peer.grade("ann"), peer.grade("bob")) == (1, 2))
    assert times[1] - times[0] >= timedelta(seconds=1)


def test_one_refused_grade_holds_up_no_other_and_an_ended_token_is_replaced(lms, peer):
    peer.trouble["scores"] = lambda: ("Not a student", 422) if request.json["userId"] == "ann" else None
    lms.override("ann", 1)
    lms.override("bob", 1)
    until(lambda: peer.grade("bob") == 1 and "Not a student" in words(lms.staff.get(PAGE)))
    ended = []

    def end_token():
        ended.append(request.authorization.token)
        return ("", 401) if len(ended) == 1 else None

    tokens = peer.requests.count("token")
    peer.trouble["scores"] = end_token
    until(lambda: peer.grade("ann") == 1)
    assert peer.requests.count("token") == tokens + 1


def test_a_backup_holds_the_registration_the_key_and_the_queue(lms, peer):
    peer.trouble["scores"] = lambda: ("", 500)
    lms.override("ann", 1)
    until(lms.missing)
    for name in ("restored", "trial"):
        back_up(lms.site.catalogue.edition().course, lms.book, lms.folder / name)
    lms.close()
    peer.trouble.clear()

    # A copy that is served elsewhere leaves the real course alone.
    lms.start("trial", "http://localhost:8001")
    lms.override("bob", 1)
    until(lambda: "bob" in lms.missing())
    assert "nothing is sent to it" in words(lms.staff.get(PAGE))
    lms.start("restored")
    lms.flush()
    assert (lms.sent("ann"), lms.sent("bob")) == ([1], [])
    assert lms.launch("ann").user == ("student", "ann@lms.example")
