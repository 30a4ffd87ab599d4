"""The SQLite file: opening it, bringing it up to date, and transactions that threads and processes share."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from time import sleep

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import OperationalError

from grader.errors import GraderError
from grader.gradebook import schema
from grader.gradebook.faults import explained, is_busy
from grader.gradebook.tables import all_tables
from grader.gradebook.upgrading import read_sheets_again

BUSY_SECONDS = 60
# With SQLite's usual 4096, storing and reading a large notebook takes nearly three times as long.
PAGE_BYTES = 16384


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        _create_private(path)
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # Transactions are begun by hand: the driver's own would not take the write lock at the start.
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", lambda driver, _: driver.execute("PRAGMA foreign_keys = ON"))
        self._one_writer = Lock()  # Threads queue here; left to SQLite, they would sleep and poll.
        try:
            self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with explained(self.path), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[Connection]:
        """A transaction: all of it is stored, or none. Once committed it outlives a killed process, and if
        `durable` a power cut too. What can be worked out again need not wait for the disk."""
        with self._one_writer, self.reading() as connection:
            connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def _bring_up_to_date(self) -> None:
        with self.reading() as connection:
            if self._stored_format(connection) == schema.FORMAT:
                return
            connection.exec_driver_sql(f"PRAGMA page_size = {PAGE_BYTES}")  # Only a new file heeds it.
            _use_write_ahead_log(connection)
        with self.writing() as connection:
            stored = self._stored_format(connection)  # Another process may have got there first.
            if stored is None:
                # Importing Alembic costs as much as grading twenty students, so a new file is made directly.
                all_tables().create_all(connection)
                connection.exec_driver_sql("CREATE TABLE alembic_version (version_num TEXT PRIMARY KEY)")
                connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (schema.FORMAT,))
            elif stored != schema.FORMAT:
                migrate(connection)

    def _stored_format(self, connection: Connection) -> str | None:
        tables = connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
        if not tables:
            return None
        if "alembic_version" not in tables:
            raise GraderError(f"{self.path} is some other program's database. Choose another --out.")
        stored: str = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""
        if stored > schema.FORMAT:
            raise GraderError(
                f"{self.path} was written by a newer grader (format {stored}; this one reads up to "
                f"{schema.FORMAT}). Upgrade the grader. The gradebook has not been changed."
            )
        return stored


def migrate(connection: Connection) -> None:
    from alembic.command import upgrade
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    upgrade(config, "head")
    read_sheets_again(connection)


def copy_database(source: Path, target: Path) -> None:
    """A consistent copy, also while others write."""
    _create_private(target)
    with explained(source), closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def _use_write_ahead_log(connection: Connection) -> None:
    """Lets readers work beside a writer. For this one change, SQLite does not wait its turn."""
    for tries_left in range(100, -1, -1):
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError as error:
            if not (tries_left and is_busy(error)):
                raise
            sleep(0.05)


def _create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # An existing file is not opened: closing it would drop this process's SQLite locks on it.
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
