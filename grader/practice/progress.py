"""What a learner has done, in a SQLite file. Schedule and mastery are derived from it on each read."""

import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import user_folder
from grader.practice.recognising import course_key
from grader.records import PartResult, Result

# The file's `user_version` is how many of these it has had. Add to the end, and never edit one.
MIGRATIONS = [
    (
        """CREATE TABLE answers (
            learner TEXT NOT NULL, course TEXT NOT NULL, topic TEXT NOT NULL, name TEXT NOT NULL,
            at REAL NOT NULL, credit REAL NOT NULL, mistake TEXT)""",
        "CREATE INDEX answers_by_learner ON answers (learner, course, at)",
        """CREATE TABLE tasks (
            learner TEXT NOT NULL, course TEXT NOT NULL, topic TEXT NOT NULL, name TEXT NOT NULL,
            passed INTEGER NOT NULL DEFAULT 0, hints INTEGER NOT NULL DEFAULT 0,
            put_off_until REAL NOT NULL DEFAULT 0, PRIMARY KEY (learner, course, topic, name))""",
        """CREATE TABLE topics (
            learner TEXT NOT NULL, course TEXT NOT NULL, topic TEXT NOT NULL,
            at REAL NOT NULL, file BLOB, PRIMARY KEY (learner, course, topic))""",
    ),
    (
        """CREATE TABLE courses (
            key TEXT NOT NULL, id TEXT NOT NULL, title TEXT NOT NULL, handout TEXT NOT NULL,
            folder BLOB NOT NULL)""",
        """CREATE TABLE former_titles AS
            SELECT course AS key FROM answers UNION SELECT course FROM tasks UNION SELECT course FROM topics""",
        "ALTER TABLE tasks ADD not_checked INTEGER NOT NULL DEFAULT 0",
    ),
    (
        """CREATE TABLE replies (
            learner TEXT NOT NULL, course TEXT NOT NULL, topic TEXT NOT NULL, name TEXT NOT NULL,
            seed TEXT NOT NULL, typed TEXT NOT NULL, is_counted INTEGER NOT NULL,
            PRIMARY KEY (learner, course, topic, name, seed))""",
    ),
]

_ONE_REPLY = "(learner, course, topic, name, seed) = (?, ?, ?, ?, ?)"

Key = tuple[str, str]  # A topic, and the name of a task or question.


class PastAnswer(NamedTuple):
    at: float  # Seconds since 1970, like every time here.
    credit: float


class Reply(NamedTuple):
    """What was answered on the page of one variant of a question."""

    typed: str
    is_counted: bool  # An essay is not, until the learner has judged it.


class TaskState(NamedTuple):
    passed: bool = False  # When it was last checked.
    hints: int = 0
    put_off_until: float = 0
    not_checked: bool = False  # It is written, but nothing in the handout can decide it.

    @property
    def is_to_do(self) -> bool:
        return not (self.passed or self.not_checked)


class History(NamedTuple):
    answers: dict[Key, list[PastAnswer]]  # Oldest first.
    tasks: dict[Key, TaskState]
    topics: list[str]  # Those that were worked on, latest first.
    files: dict[str, Path]  # Where each topic's work was last seen.

    def has_met(self, topic_id: str) -> bool:
        """A learner who has started the exercise, or answered a question, has had the lesson."""
        return topic_id in {*self.files, *(topic for topic, _ in (*self.answers, *self.tasks))}


class Progress:
    """One learner's progress in one course. A server passes its own `path`, and the student as `learner`.

    Each call is one transaction on its own connection, so threads, other terminals and Ctrl-C do no harm.
    """

    def __init__(self, course: Course, path: Path | None = None, learner: str = "") -> None:
        self.path = path or user_folder() / "progress.sqlite"
        self._course = course
        self._who = (learner, "")  # The course's key is looked up in each transaction.

    def record_answer(self, result: PartResult, at: float | None = None) -> None:
        with self._transaction() as database:
            self._add_answer(database, result, at or time.time())

    def record_reply(self, question: Key, seed: int, typed: str, result: PartResult | None) -> None:
        """Keeps the first text that a variant gets, and counts its first result."""
        with self._transaction() as database:
            key = (*self._who, *question, str(seed))
            database.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?, ?, 0)", (*key, typed))
            counting = f"UPDATE replies SET is_counted = 1 WHERE {_ONE_REPLY} AND NOT is_counted"
            if result and database.execute(counting, key).rowcount:
                self._add_answer(database, result, time.time())

    def reply(self, question: Key, seed: int) -> Reply | None:
        with self._transaction() as database:
            query = f"SELECT typed, is_counted FROM replies WHERE {_ONE_REPLY}"
            row = database.execute(query, (*self._who, *question, str(seed))).fetchone()
        return Reply(row[0], bool(row[1])) if row else None

    def record_check(self, result: Result, folder: Path | None = None) -> None:
        """Notes which tasks pass. `folder` holds the files that were checked."""
        if result.status != "graded":
            return
        with self._transaction() as database:
            for task in result.tasks:
                if task.topic in result.files:
                    self._set(database, (task.topic, task.name), "passed = ?", task.status == "passed")
                    self._set(
                        database, (task.topic, task.name), "not_checked = ?", task.status == "not_checked"
                    )
            for topic, name in result.files.items():
                self._visit(database, topic, folder and folder / name)

    def record_visit(self, topic: str, file: Path | None = None) -> None:
        """Notes that the learner chose a topic, so that practice goes on with it."""
        with self._transaction() as database:
            self._visit(database, topic, file)

    def put_off(self, task: Key, until: float) -> None:
        with self._transaction() as database:
            self._set(database, task, "put_off_until = ?", until)

    def take_hint(self, task: Key) -> int:
        """Counts one more request for a hint, and returns how many there have been."""
        with self._transaction() as database:
            self._set(database, task, "hints = hints + ?", 1)
            query = "SELECT hints FROM tasks WHERE (learner, course, topic, name) = (?, ?, ?, ?)"
            return int(database.execute(query, (*self._who, *task)).fetchone()[0])

    def history(self) -> History:
        history = History(defaultdict(list), {}, [], {})
        if not self.path.exists():
            return history
        with self._transaction() as database:

            def rows(columns: str, order: str = "topic") -> sqlite3.Cursor:
                query = f"SELECT {columns} WHERE learner = ? AND course = ? ORDER BY {order}, rowid"
                return database.execute(query, self._who)

            for topic, name, at, credit in rows("topic, name, at, credit FROM answers", "at"):
                history.answers[topic, name].append(PastAnswer(at, credit))
            for topic, name, passed, hints, until, not_checked in rows(
                "topic, name, passed, hints, put_off_until, not_checked FROM tasks"
            ):
                history.tasks[topic, name] = TaskState(bool(passed), hints, until, bool(not_checked))
            for topic, file in rows("topic, file FROM topics", "at DESC"):
                history.topics.append(topic)
                if file:
                    history.files[topic] = Path(os.fsdecode(file))
        return history._replace(answers=dict(history.answers))

    def _add_answer(self, database: sqlite3.Connection, result: PartResult, at: float) -> None:
        credit = result.score / result.max_score if result.max_score else result.status == "passed"
        database.execute(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*self._who, result.topic, result.name, at, float(credit), result.mistake),
        )

    def _set(self, database: sqlite3.Connection, task: Key, change: str, value: float) -> None:
        key = (*self._who, *task)
        database.execute(
            "INSERT OR IGNORE INTO tasks (learner, course, topic, name) VALUES (?, ?, ?, ?)", key
        )
        database.execute(
            f"UPDATE tasks SET {change} WHERE (learner, course, topic, name) = (?, ?, ?, ?)", (value, *key)
        )

    def _visit(self, database: sqlite3.Connection, topic: str, file: Path | None) -> None:
        database.execute(
            "INSERT INTO topics VALUES (?, ?, ?, ?, ?) ON CONFLICT (learner, course, topic)"
            " DO UPDATE SET at = excluded.at, file = coalesce(excluded.file, file)"
            # Most checks change nothing, and then need not wait for the disk.
            " WHERE file IS NOT excluded.file"
            " OR at < (SELECT max(at) FROM topics WHERE learner = excluded.learner)",
            (*self._who, topic, time.time(), file and bytes(file.absolute())),
        )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE")
                self._migrate(database)
                learner = self._who[0]
                self._who = (learner, course_key(database, self._course, is_only_course=bool(learner)))
                yield database
                database.execute("COMMIT")
        except (sqlite3.OperationalError, OSError) as error:
            raise GraderError(
                f"Your progress in {self.path} cannot be opened or saved: {error}. "
                "Put that right, or set GRADER_HOME to another folder."
            ) from error
        except sqlite3.DatabaseError as error:
            raise GraderError(
                f"Your progress in {self.path} is damaged: {error}. Restore it, or move it away to start afresh."
            ) from error

    def _migrate(self, database: sqlite3.Connection) -> None:
        [version] = database.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise GraderError(f"{self.path} was written by a newer grader. Upgrade the grader to use it.")
        for number, statements in enumerate(MIGRATIONS[version:], version + 1):
            for statement in (*statements, f"PRAGMA user_version = {number}"):
                database.execute(statement)
