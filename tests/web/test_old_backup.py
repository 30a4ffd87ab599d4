"""A backup that grader 0.1.0 made, with its course's settings, a secret made for this test, and one manifest.

Every later version must open it whole: never remake it.
"""

from fractions import Fraction
from pathlib import Path
from zipfile import ZipFile

import pytest

from grader.course.folder import Course
from grader.gradebook.drafts import Drafts
from grader.gradebook.ledger import Ledger
from grader.intake.roster import parse_roster
from grader.web import invitations
from grader.web.app import create_app
from grader.web.sign_in import User
from grader.web.site import Site
from tests.web.helpers import Visitor, read_links, until, write_course

ANNS_TOKEN = "a" * 64


@pytest.fixture
def site(tmp_path):
    root = write_course(tmp_path).root
    with ZipFile(Path(__file__).with_name("backup-0.1.0.zip")) as backup:
        backup.extractall(tmp_path)
    with Site(Course(root), tmp_path / "graded", "http://localhost", jobs=1) as restored:
        yield restored


def ledger(site, name):
    edition = site.catalogue.edition()
    return Ledger(site.book, edition.course, edition.assignments[name])


def test_it_opens_whole(site):
    hw = ledger(site, "hw")
    assert [each.score for each in hw.standings()] == [1, Fraction(5, 2), 3]
    assert hw.teams() == {"bo@example.edu": "ann@example.edu"}
    ann = ledger(site, "quiz").standing("ann")
    assert ann.score == ann.max_score > 0
    assert Drafts(site.book, "quiz").answers("bo") == {"spread/x": "0,5"}
    assert site.links.owner(ANNS_TOKEN) == User("student", "ann", "Ann Lee")
    assert site.links.owner("b" * 64) == User("staff", "Lecturer")
    assert [student for student, link in site.links.listed("student").items() if link.revoked] == ["cy"]
    assert [site.book.is_released(name) for name in ("hw", "quiz")] == [False, True]
    assert [site.book.is_revealed(name) for name in ("hw", "quiz")] == [True, False]


def test_a_roster_with_other_ids_keeps_each_persons_link_draft_paper_and_grade(site):
    student = Visitor(create_app(site), f"#{ANNS_TOKEN}")
    site.book.release("quiz", "staff", released=False)
    paper = student.get("/assignments/quiz/quiz").text
    rows = "1,Ann Lee,ann@example.edu\n2,Bo Li,bo@example.edu\n3,Cy Diaz,cy@example.edu\n4,Di Wu,di@example.edu\n"
    _, path = invitations.enrol(
        site.book, parse_roster("new.csv", f"id,name,email\n{rows}".encode()), "staff"
    )
    assert list(read_links(path)) == ["4"]
    assert site.links.owner(ANNS_TOKEN) == User("student", "1", "Ann Lee")
    assert Drafts(site.book, "quiz").answers("2") == {"spread/x": "0,5"}
    after = student.get("/assignments/quiz/quiz").text
    assert after[after.index("<fieldset") :] == paper[paper.index("<fieldset") :]

    site.queue.start()
    site.queue.add(site.book.attempts("quiz"))
    until(lambda: site.queue.finished["quiz"])
    quiz = ledger(site, "quiz")
    ann = quiz.standing("1")
    assert (ann.score, ann.attention, quiz.result(ann).student) == (ann.max_score, [], "1")
