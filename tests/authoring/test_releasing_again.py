"""A second release neither loses the instructor's files nor leaves private data in the handout."""

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from grader.authoring.release import release
from grader.cli import main
from grader.course.folder import HANDOUT_FILE, Course
from grader.errors import GraderError
from grader.files import write_file
from grader.records import pack
from tests.web.helpers import RIGHT, write_course


@pytest.fixture
def out(tmp_path):
    return tmp_path / "handout"


@pytest.fixture
def release_with(tmp_path, out):
    course = write_course(tmp_path)
    for name in ("open.csv", "exam/key.csv"):
        write_file(course.root / "data" / name, name)

    def run(*data):
        return release(course, replace(course.assignment("hw"), data=list(data)), out)

    run("open.csv", "exam")
    return run


def as_0_1_0(out):
    write_file(out / HANDOUT_FILE, pack(replace(Course(out).handout, data=None, digests={})))


def test_only_what_was_released_is_removed(out, release_with):
    write_file(out / "data/mine/notes.txt", "Mine")
    assert release_with("open.csv").removed == ["data/exam/key.csv"]
    assert sorted(path.name for path in (out / "data").rglob("*")) == ["mine", "notes.txt", "open.csv"]


def test_a_handout_that_lists_no_data_loses_its_copies_of_private_files(out, release_with):
    as_0_1_0(out)
    assert release_with("open.csv").removed == ["data/exam/key.csv"]


@pytest.mark.parametrize(
    ("prepare", "name", "data", "cause"),
    [
        (lambda out, again: None, "exam/key.csv", [], "was edited here"),
        (lambda out, again: again("open.csv"), "exam/key.csv", [], "private in the course"),
        (lambda out, again: again("exam"), "open.csv", ["open.csv"], "would be overwritten"),
        (lambda out, again: as_0_1_0(out), "exam/key.csv", [], "may be your own"),
        (lambda out, again: as_0_1_0(out), "notes.txt", [], "may be your own"),
    ],
)
def test_a_file_in_doubt_stops_the_release(out, release_with, prepare, name, data, cause):
    prepare(out, release_with)
    write_file(out / "data" / name, "Mine")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(GraderError, match=f"{name} .*{cause}"):
        release_with(*data)
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


def test_submit_warns_of_edited_course_data(out, release_with, monkeypatch):
    monkeypatch.chdir(out)
    write_file(out / "spread.py", RIGHT)
    write_file(out / "data/open.csv", "cleaned")
    said = CliRunner().invoke(main, ["submit"]).output
    assert "You have changed data/open.csv, but grading uses the course's own copy" in said
    assert "key.csv" not in said
