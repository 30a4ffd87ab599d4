import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine

from grader.errors import GraderError
from grader.gradebook import schema
from grader.gradebook.database import migrate
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import GRADEBOOK_FILE
from grader.gradebook.tables import all_tables
from tests.gradebook.helpers import work


def run_sql(folder, statement):
    with closing(sqlite3.connect(folder / GRADEBOOK_FILE)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_build_the_same_tables_as_a_new_file_gets(tmp_path):
    oldest = shutil.copy(Path(__file__).with_name("gradebook-0002.sqlite"), tmp_path)
    with create_engine(f"sqlite:///{oldest}", poolclass=NullPool).begin() as connection:
        migrate(connection)
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.FORMAT
        assert compare_metadata(context, all_tables()) == []


def test_alembic_is_not_imported_for_a_new_or_current_file(tmp_path):
    code = (
        "import sys, pathlib; from grader.gradebook.store import Gradebook\n"
        "for _ in range(2): Gradebook(pathlib.Path(sys.argv[1]))\n"
        "print('alembic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).strip() == "False"


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    Gradebook(tmp_path).database.close()
    run_sql(tmp_path, "UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / GRADEBOOK_FILE).read_bytes()
    with pytest.raises(GraderError, match=r"newer grader.*Upgrade"):
        Gradebook(tmp_path)
    assert (tmp_path / GRADEBOOK_FILE).read_bytes() == before


def test_other_files_are_refused(tmp_path):
    run_sql(tmp_path, "CREATE TABLE recipes (name)")
    with pytest.raises(GraderError, match="other program"):
        Gradebook(tmp_path)
    (tmp_path / GRADEBOOK_FILE).write_text("student,score\n" * 100)
    with pytest.raises(GraderError, match="not a gradebook"):
        Gradebook(tmp_path)


def test_reading_does_not_make_a_gradebook(tmp_path):
    with pytest.raises(GraderError, match="no gradebook"):
        Gradebook(tmp_path / "typo", create=False)
    assert not (tmp_path / "typo").exists()


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_the_files_are_private(book):
    book.add_attempt("hw", work("ann"))
    files = list(book.folder.iterdir())
    assert len(files) == 3  # The database, its log and the log's index.
    assert [path for path in (book.folder, *files) if path.stat().st_mode & 0o077] == []


def test_another_secret_stops_grading(book, tmp_path):
    book.require_secret("aaaa", tmp_path / "secret")
    book.require_secret("aaaa", tmp_path / "secret")
    with pytest.raises(GraderError, match=r"another secret.*aaaa.*bbbb"):
        book.require_secret("bbbb", tmp_path / "secret")


def test_many_may_create_and_write_at_once(tmp_path):
    def upload(number):
        with Gradebook(tmp_path) as book:
            return book.add_attempt("hw", work("ann", str(number))).arrival

    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(upload, range(8))) == list(range(1, 9))
