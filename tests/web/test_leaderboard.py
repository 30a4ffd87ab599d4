"""The example of docs/leaderboard.md, on a server."""

import re
from pathlib import Path

import numpy as np
import pytest

from grader.course.folder import Course
from grader.errors import GraderError
from grader.judge.public_share import score_apart
from grader.web.site import Site
from tests.web.helpers import SETTINGS, Served, words, write_course

PAGE = Path(__file__).parents[2] / "docs" / "leaderboard.md"
SOLUTION = '''"""House prices"""
from grader import task

@task(forbid=["numpy.polyval"])
def price_model(houses):
    """A price for each house."""
    return houses["size"] * 10
'''
ASSIGNMENTS = """
[assignments.houses]
topics = ["houses"]

[assignments.houses_later]
topics = ["houses"]
opens = 2100-03-01T09:00:00
"""
ROWS = 20


def public_rows():
    seen = []
    score_apart(
        lambda score: None, lambda rows, _: seen.append(rows) or 0, range(ROWS), range(ROWS), better="lower"
    )
    return seen[0].tolist()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaderboard")
    topic = write_course(folder, SETTINGS + ASSIGNMENTS).reference / "houses"
    topic.mkdir()
    (topic / "solution.py").write_text(SOLUTION)
    (topic / "checks.py").write_text(re.search(r"```python\n(.*?)```", PAGE.read_text(), re.S)[1])
    (topic / "held_out.csv").write_text(
        "id,size,price\n" + "".join(f"{n},{n},{10 * n}\n" for n in range(ROWS))
    )
    with Site(Course(folder / "course"), folder / "graded", "http://localhost", jobs=2) as site:
        site.queue.start()
        yield Served(site, folder)


def hand_in(server, student, error):
    code = f"import numpy as np\ndef price_model(houses):\n    size = houses['size']\n    return size * 10 + {error}\n"
    student.upload("houses", code, "houses.py")
    server.settle("houses")
    return server.book.attempts("houses", student.id)[-1].outcome.score


def table(visitor, prefix=""):
    rows = re.findall(r"<tr><td>.*?</tr>", visitor.get(f"{prefix}/assignments/houses/leaderboard").text, re.S)
    return [re.sub(r"\w+ \w+ \d{4}", "alias", " ".join(re.sub("<.*?>", " ", row).split())) for row in rows]


def test_the_public_share_ranks_and_the_rest_grades(server):
    assert "Nobody has a score yet" in words(server.student().get("/assignments/houses/leaderboard"))
    ann, tuned, twin, poor, banned, broken = server.student("ann"), *(server.student() for _ in range(5))
    assert [hand_in(server, ann, error) for error in (3, 2, 10)] == [1, 1, 0.5]
    assert hand_in(server, twin, -2) == 1
    assert hand_in(server, tuned, f"99 * ~size.isin({public_rows()})") == 0
    assert hand_in(server, poor, 50) == 0
    assert hand_in(server, banned, "np.polyval([0], 1)") == 0
    assert hand_in(server, broken, "np.nan") == 0

    assert sorted(table(ann)) == ["1 alias 0 1", "2 alias 2 1", "2 alias You 2 3", "4 alias 50 1"]
    shown = words(twin.get("/assignments/houses/leaderboard"))
    assert "in place 2 of 4" in shown and "price_model: Mean absolute error" in shown
    assert "Ann" not in shown
    assert "2 alias Ann Example 2 3" in table(server.staff, "/staff")


def test_it_is_linked_and_served_only_where_an_open_assignment_has_one(server):
    student = server.student()
    for visitor, page in ((student, "/assignments"), (server.staff, "/staff/assignments")):
        assert f"{page}/houses/leaderboard" in visitor.get(f"{page}/houses").text
        assert "/leaderboard" not in visitor.get(f"{page}/hw").text
    assert "has no leaderboard" in words(student.get("/assignments/hw/leaderboard"))
    assert student.get("/assignments/houses_later/leaderboard").status_code == 403


def test_the_split_never_moves():
    assert public_rows() == [1, 8, 9, 10, 16, 17]


@pytest.mark.parametrize(
    "options", [{"better": "best"}, {"better": "lower", "share": 1}, {"better": "lower", "share": 0.01}]
)
def test_a_bad_setting_is_the_checks_fault(options):
    with pytest.raises(GraderError):
        score_apart(print, np.dot, range(ROWS), range(ROWS), **options)
