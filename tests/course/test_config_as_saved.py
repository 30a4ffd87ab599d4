"""`course.toml` as people save and paste it."""

import pytest

from grader.course.config import ConfigFile
from grader.errors import CourseError

CLEAN = 'format = 1\ntitle = "Données"\n[assignments.hw]\ntopics = ["sampling"]\nattempt = "best"\n'


def read(tmp_path, content):
    (tmp_path / "course.toml").write_bytes(content)
    return ConfigFile(tmp_path / "course.toml").read()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_the_same_from_windows(tmp_path, encoding):
    config = read(tmp_path, CLEAN.replace("\n", "\r\n").encode(encoding))
    assert (config.title, config.assignments["hw"].attempt) == ("Données", "best")


@pytest.mark.parametrize(
    ("typed", "slip", "cause"),
    [
        ("title = ", "title =\u00a0", "line 2: .* no-break space"),
        ('"best"', "“best”", "line 5: .* left double quotation mark"),
        ("format", "```toml\nformat", "line 1: .*```toml"),
        ("= 1", '= "1"', "line 1: format: Expected `int`"),
        ("= 1", "= 2", "line 1: .*Upgrade"),
        ('"best"', '"Best"', 'line 5: attempt is "last" or "best"'),
    ],
)
def test_a_slip_is_named_with_its_line(tmp_path, typed, slip, cause):
    with pytest.raises(CourseError, match=cause):
        read(tmp_path, CLEAN.replace(typed, slip).encode())
