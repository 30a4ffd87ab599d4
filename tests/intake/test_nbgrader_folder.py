"""nbgrader's `submitted` folder gives each student's work for this assignment, with its time."""

import shutil
from datetime import UTC, datetime

import pytest

from grader.errors import GraderError
from grader.intake.download import open_class


@pytest.fixture
def submitted(tmp_path):
    for student, assignment, time in (
        ("ana", "ps1", "2026-02-02 14:58:23.5 America/Los_Angeles\r\n"),
        ("ana", "ps10", "2026-03-01 10:00:00 UTC"),
        ("ben", "ps1", "2026-02-03 01:00:00.000000 UTC"),
        ("cy", "ps10", "2026-03-01 10:00:00 UTC"),
        ("di", "ps1", "yesterday"),
    ):
        folder = tmp_path / "submitted" / student / assignment
        folder.mkdir(parents=True)
        (folder / "timestamp.txt").write_text(time)
        (folder / "work.py").write_text(f"{assignment} = 1")
    return tmp_path / "submitted"


@pytest.mark.parametrize("zipped", [False, True])
def test_only_this_assignments_folders_are_read(submitted, zipped):
    if zipped:
        shutil.make_archive(submitted, "zip", submitted.parent, "submitted")
    with open_class(submitted.with_suffix(".zip" if zipped else ""), names=["ps1"]) as found:
        assert {entry.student: entry.submitted_at for entry in found.entries} == {
            "ana": datetime(2026, 2, 2, 22, 58, 23, 500000, UTC),
            "ben": datetime(2026, 2, 3, 1, tzinfo=UTC),
            "di": None,
        }
        assert all(entry.load().files == {"work.py": b"ps1 = 1"} for entry in found.entries)
        assert [notice.partition(" ")[0] for notice in found.notices] == ["di/ps1/timestamp.txt"]


def test_work_outside_any_assignments_folder_is_not_lost(submitted):
    (submitted / "cy" / "ps1.py").write_text("ps1 = 1")
    with open_class(submitted, names=["ps1"]) as found:
        assert [each.label for each in found.unmatched] == ["cy"]


def test_an_assignment_that_nobody_has_is_refused(submitted):
    with pytest.raises(GraderError, match="they have ps1, ps10"), open_class(submitted, names=["hw1"]):
        pass
