"""Shell lines that lay out data are done in Python."""

import gzip
import shutil
from pathlib import Path

import pytest

from tests.kinds.test_sql import names_after


@pytest.mark.parametrize(
    ("line", "made"),
    [
        ("!unzip -o -q data.zip", "d/a.csv"),
        ("!unzip -oj 'data.zip' -d {folder} > /dev/null", "out/a.csv"),
        ("!mkdir -p x/y && tar xzf data.tar.gz -C x/y  # Unpack.", "x/y/d/a.csv"),
        ("!gunzip b.csv.gz", "b.csv"),
        ("!cp -r source/d e; mv e/*.csv .", "a.csv"),
        ("!wget -q --no-check-certificate -O 'my file.csv' {url}", "my file.csv"),
        ("!wget -nc {url} -P in", "in/a.csv"),
        ("!curl -sLO {url}", "a.csv"),
        ("!cp /content/drive/a.csv source/d/a.csv", "source/d/a.csv"),
        ("!wget -O source/d/a.csv {url}.absent", "source/d/a.csv"),
        ("!cp b.csv.gz source/d/a.csv | cat", "source/d/a.csv"),
    ],
)
def test_the_file_is_there_afterwards(tmp_path, monkeypatch, line, made):
    monkeypatch.chdir(tmp_path)
    (original := tmp_path / "source" / "d" / "a.csv").parent.mkdir(parents=True)
    original.write_text("1\n")
    for kind in ("zip", "gztar"):
        shutil.make_archive("data", kind, "source")
    Path("b.csv.gz").write_bytes(gzip.compress(b"1\n"))
    names_after(f"folder, url = 'out', {original.as_uri()!r}", line)
    assert Path(made).read_text() == "1\n"
