"""The server grades from one state of the course, and follows every file that a check reads."""

from grader.files import write_file
from tests.web.helpers import RIGHT, served, until


def test_work_that_came_while_a_file_was_away_is_graded_when_it_is_back(tmp_path):
    with served(tmp_path) as server:
        catalogue, root = server.site.catalogue, tmp_path / "course"
        key, checks = root / "private/key.txt", root / "reference/spread/checks.py"
        write_file(key, "7")
        checks.write_text(checks.read_text() + '\nKEY = open("private/key.txt").read()\n')
        before = catalogue.edition(look=True).conditions("hw")
        catalogue.edition(look=True)
        key.write_text("77")
        assert catalogue.edition(look=True).conditions("hw")["data"] != before["data"]

        key.rename(tmp_path / "away")
        catalogue.edition(look=True)
        server.student().upload("hw", RIGHT)
        until(lambda: server.book.attempts("hw")[0].error)
        assert server.book.attempts("hw")[0].outcome.score is None
        (tmp_path / "away").rename(key)
        catalogue.edition(look=True)
        until(lambda: not server.book.attempts("hw")[0].error)
        outcome = server.book.attempts("hw")[0].outcome
        assert outcome.score == outcome.max_score
