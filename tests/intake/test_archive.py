"""One student's file, folder or zip."""

import os
import stat
import struct
import zipfile
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake import archive
from grader.intake.archive import read_path, read_upload
from tests.intake.helpers import CODE, unpacked, zipped

CLUTTER = {
    "__MACOSX/work/._hw1.py": b"x",
    "work/._hw1.py": b"x",
    "work/.DS_Store": b"x",
    "work/Thumbs.db": b"x",
    "work/.git/HEAD": b"x",
    "work/.grader/handout": b"x",
    "work/.ipynb_checkpoints/hw1-checkpoint.ipynb": b"x",
    "work/__pycache__/hw1.cpython-311.pyc": b"x",
    "work/hw1.py~": b"x",
    "work/myenv/pyvenv.cfg": b"x",
    "work/myenv/bin/activate_this.py": b"x",
    "work/conda/conda-meta/history": b"x",
    "work/conda/cwp.py": b"x",
}


def upload(files):
    return read_upload("kim", "work.zip", zipped(files))


def test_wrapper_folders_and_clutter_go_and_all_else_stays(tmp_path):
    work = {"hw1.py": CODE, "lib/helper.py": b"N = 1", "data/sales.csv": b"a", "notes.pdf": b"%PDF"}
    files = CLUTTER | {f"work/{name}": content for name, content in work.items()}
    assert upload(files).files == work
    assert read_path("kim", unpacked(tmp_path, files)).files == work


def test_work_beside_an_environment_made_in_its_own_folder_is_kept():
    assert upload({"pyvenv.cfg": b"x", "bin/tool.py": b"x", "hw1.py": CODE}).files == {"hw1.py": CODE}


def test_links_in_an_environment_are_only_clutter(tmp_path):
    unpacked(tmp_path, {"hw1.py": CODE, "env/pyvenv.cfg": b"x", "env/bin/": b""})
    (tmp_path / "env/bin/python").symlink_to("absent")
    assert read_path("kim", tmp_path).files == {"hw1.py": CODE}


def test_the_working_folder_can_be_read(tmp_path, monkeypatch):
    monkeypatch.chdir(unpacked(tmp_path, {"hw1.py": CODE}))
    assert read_path("kim", type(tmp_path)(".")).files == {"hw1.py": CODE}


@pytest.mark.parametrize(
    ("sent", "kept"),
    [("AB hw1 (2).ipynb",) * 2, ("hw1.py.txt",) * 2, (r"C:\Users\kim\hw1.py", "hw1.py"), ("..", "upload")],
)
def test_an_upload_keeps_its_name_but_no_path(sent, kept):
    assert read_upload("kim", sent, CODE).files == {kept: CODE}


def test_a_zip_in_a_zip_is_opened():
    assert upload({"outer/inner.ZIP": zipped({"hw/hw1.py": CODE})}).files == {"hw1.py": CODE}


def test_a_zip_beside_the_folder_it_was_made_from_overwrites_nothing():
    files = upload({"hw.zip": zipped({"hw1.py": b"old"}), "hw/hw1.py": CODE}).files
    assert files == {"hw/hw1.py": CODE, "hw (2)/hw1.py": b"old"}


def test_zipped_data_can_still_be_opened_as_a_zip():
    data = zipped({"sales.csv": b"a,b"})
    assert upload({"hw1.py": CODE, "sales.zip": data}).files["sales.zip"] == data


def test_a_broken_zip_beside_the_work_costs_nothing():
    assert upload({"hw1.py": CODE, "extras.zip": b"PK"}).files == {"hw1.py": CODE}


def test_names_are_read_however_the_zip_spells_them():
    from_a_mac = zipped({"ZoXX.py": CODE}).replace(b"ZoXX", "Zoë".encode())
    from_old_windows = zipped({"ZoX.py": CODE}).replace(b"ZoX", "Zoë".encode("cp437"))
    for content in (from_a_mac, from_old_windows, zipped({"Zoe\u0308.py": CODE})):
        assert read_upload("kim", "work.zip", content).files == {"Zoë.py": CODE}


def test_backslashes_from_powershell_are_folders():
    entries = [zipfile.ZipInfo(name) for name in (r"hw\hw1.py", r"hw\.git\HEAD")]
    for entry in entries:
        entry.create_system = 0
    assert upload(dict.fromkeys(entries, CODE)).files == {"hw1.py": CODE}


def _link():
    entry = zipfile.ZipInfo("answers.py")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def _nested(depth):
    return zipped({"again.zip": _nested(depth - 1)} if depth else {"hw1.py": CODE})


def _patched(content, offset, value):
    """The zip with one field of its first directory entry changed."""
    at = content.index(b"PK\x01\x02") + offset
    return content[:at] + value + content[at + len(value) :]


REFUSED = {
    "climbs out": (zipped({"hw1.py": CODE, "a/../../x.py": b"x"}), "points outside"),
    "climbs out on Windows": (zipped({"hw1.py": CODE, r"..\x.py": b"x"}), "points outside"),
    "absolute": (zipped({"hw1.py": CODE, "/tmp/x.py": b"x"}), "points outside"),
    "drive": (zipped({"hw1.py": CODE, "C:/x.py": b"x"}), "points outside"),
    "link": (zipped({"hw1.py": CODE, _link(): "../solution.py"}), "answers.py is a link"),
    "too large": (_patched(zipped({"hw1.py": CODE}), 24, struct.pack("<I", 2**31)), "larger than 100 MB"),
    "larger than it says": (_patched(zipped({"hw1.py": bytes(10**6)}), 24, struct.pack("<I", 9)), "damaged"),
    "too many": (zipped({f"{n}.py": b"x" for n in range(2001)}), "more than 2,000 files"),
    "too deep": (zipped({"a/" * 500 + "hw1.py": CODE}), "nested more than 20"),
    "zips without end": (_nested(6), "zips are nested"),
    "long name": (zipped({"é" * 200 + ".py": CODE}), "longer than 255"),
    "password": (_patched(zipped({"hw1.py": CODE}), 8, b"\x01"), "password"),
    "bzip2": (zipped({"hw1.py": CODE}, zipfile.ZIP_BZIP2), "unusual method"),
    "half written": (zipped({"hw1.py": CODE})[:60], "cut short"),
    "zero bytes": (b"", "cut short"),
    "only an empty file": (zipped({"hw1.py": b""}), "hw1.py is empty"),
    "another archive": (zipped({"hw1.rar": b"Rar!"}), "not a zip"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause_and_keeps_no_files(content, cause):
    submission = read_upload("kim", "work.zip", content)
    assert cause in submission.problem
    assert submission.files == {}


def test_nested_zips_share_one_budget(monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    part = zipped({"hw1.py": bytes(600)})
    assert upload({"a.zip": part}).problem is None
    assert "larger than" in upload({"a.zip": part, "b.zip": part}).problem


def test_clutter_does_not_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    assert upload({"hw1.py": CODE, ".venv/big.so": bytes(5000)}).files == {"hw1.py": CODE}


@pytest.mark.parametrize("make", [lambda path: path.symlink_to("../private.py"), os.mkfifo])
def test_links_and_pipes_on_disk_are_not_opened(tmp_path, make):
    unpacked(tmp_path, {"private.py": b"secret", "kim/hw1.py": CODE})
    make(tmp_path / "kim/other.py")
    submission = read_path("kim", tmp_path / "kim")
    assert (submission.files, "link or a device" in submission.problem) == ({}, True)


def test_an_empty_folder_is_no_work_and_no_fault(tmp_path):
    submission = read_path("kim", tmp_path)
    assert (submission.files, submission.problem) == ({}, None)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_gives_a_verdict_and_never_altered_work(changes):
    content = bytearray(zipped({zipfile.ZipInfo("hw/hw1.py"): CODE, zipfile.ZipInfo("hw/é.py"): CODE}))
    for position, byte in changes:
        content[position % len(content)] = byte
    submission = read_upload("kim", "work.zip", bytes(content))
    assert set(submission.files.values()) <= {CODE}


@settings(max_examples=200)
@given(st.sets(st.text("ab./\\:é \n", min_size=1, max_size=6), min_size=1, max_size=5))
def test_whatever_the_entries_are_called_the_paths_are_safe_to_write(names):
    paths = [PurePosixPath(name) for name in upload(dict.fromkeys(sorted(names), CODE)).files]
    for path in paths:
        assert not path.is_absolute()
        assert ".." not in path.parts
        assert not set(str(path)) & set("\\:\n")
        assert not set(path.parents) & set(paths)
