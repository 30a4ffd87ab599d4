"""`%sql` without its packages, and queries on the author's database."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from grader import same_rows
from grader.errors import GraderError
from grader.judge.matchers import COMPARISONS, Comparisons
from grader.judge.queries import Queries, Query
from grader.sandbox.child import magics
from grader.sandbox.child.sql import SqlSession
from grader.submission.picking import Work
from tests.engine.helpers import notebook


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("my shop.db")) as connection:
        connection.executescript(
            "CREATE TABLE t (item, n); INSERT INTO t VALUES ('tea', 1), ('a;b', 2), ('hushed', NULL)"
        )
    return tmp_path / "my shop.db"


def names_after(*cells):
    namespace = {}
    (candidate,) = Work({"work.ipynb": notebook(*cells).encode()}).candidates
    for statement in candidate.statements:
        exec(statement.code, namespace)
    return namespace


@pytest.mark.parametrize(
    "cells",
    [
        ["x = %sql SELECT n FROM t WHERE item = 'a;b' -- Why?"],
        ["%sql x << SELECT n FROM t WHERE n % 2 = 0"],
        ["%%sql\nx <<\nSELECT 1;\nSELECT n /* ; */ FROM t WHERE n = 1 << 1;\n-- The end."],
        ["%%sql sqlite:// x <<\nCREATE TABLE t AS SELECT 2 AS n; SELECT * FROM t"],
        ["import numpy\nk = numpy.int64(2)", "x = %sql SELECT n FROM t WHERE n = :k"],
        ["k = 2", "x = %sql SELECT n FROM t WHERE n = {k} AND n = $k"],
        ["k = 2", "%%sql x <<\nSELECT n FROM t WHERE n = {{k}}"],
        ["def f(k):\n    r = %sql SELECT n FROM t WHERE n = :k\n    return r\nx = f(2)"],
        [
            "r = %sql SELECT * FROM t\nx = [(r.DataFrame().n[1],)]\nassert r[1].n == r['a;b'][1] == r.dict()['n'][1]"
        ],
        ["%config SqlMagic.autopandas = True\nr = %sql SELECT n FROM t\nx = [(r.n.max(),)]"],
        [
            "%%sql --save a --no-execute\nSELECT * FROM t WHERE n > 1",
            "%sql --save b SELECT n FROM a",
            "%%sql --with b x <<\nWITH c AS (SELECT * FROM b) SELECT * FROM c",
        ],
        ["import pandas\nu = pandas.DataFrame({'n': [2]})\n%sql --persist u\nx = %sql SELECT n FROM u"],
        ["import sqlite3\nc = sqlite3.connect(':memory:')\n%sql c --alias other\nx = %sql SELECT 2"],
        [
            "import sqlalchemy\ne = sqlalchemy.create_engine('sqlite:///my shop.db')\n%sql sqlite://\n%sql e",
            "x = %sql SELECT MAX(n) FROM t",
        ],
    ],
)
def test_the_forms_of_both_packages(database, monkeypatch, cells):
    monkeypatch.setattr(magics, "SESSION", SqlSession())
    assert names_after('%load_ext sql\n%sql "sqlite:///my shop.db"', *cells)["x"] == [(2,)]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("DELETE FROM t", "only reads"),
        ("ATTACH 'other.db' AS other", "only reads"),
        ("VACUUM INTO 'other.db'", "only reads"),
        ("PRAGMA journal_mode = WAL", "only reads"),
        ("SELECT 1; DROP TABLE t", "more than one statement"),
        ("SELECT nothing_like_it FROM t", "no such column"),
        ("", "not valid"),
        (..., "not the text"),
        ("SELECT json_extract('{}', item) FROM t WHERE n IS NULL", "stops with an error"),
        ("WITH r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r) SELECT COUNT(*) FROM r", "too long"),
        (
            "WITH r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r) SELECT zeroblob(999999) FROM r",
            "too many rows",
        ),
        (
            "WITH r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r) SELECT zeroblob(999999) FROM r ORDER BY -i",
            "memory",
        ),
    ],
)
def test_a_query_can_only_read_within_limits(database, query, words):
    before = database.read_bytes()
    COMPARISONS.set(log := Comparisons())
    with pytest.raises(AssertionError):
        Queries.run(query, database, seconds=1)
    assert words in str(log.last).lower() and "hushed" not in str(log.last)
    assert (database.read_bytes(), [*database.parent.iterdir()]) == (before, [database])


def test_a_query_keeps_its_parameters(database):
    query = Query("SELECT item FROM t, json_each('[1]') WHERE n = :k", {"k": 1}, [], None)
    assert Queries.run(query, database) == same_rows([("tea",)])


def test_a_bad_database_is_the_authors_fault(database):
    database.write_text("This is no database, whatever its name says.")
    for path in (database, "absent.db"):
        with pytest.raises(GraderError, match="cannot be read"):
            Queries.run("SELECT 1", path)


def test_rows_are_compared_as_sql_gives_them():
    rows = [("tea", 1), ("jam", 1), (None, 2.5), ("tea", None)]
    table = pd.DataFrame(rows, columns=["item", "n"])
    assert rows[::-1] == same_rows(table) and table[["n", "item"]] == same_rows(table, names=True)
    assert [rows[1], rows[0], *rows[2:]] == same_rows(table, order_by="n")
    assert rows[::-1] != same_rows(table, order_by="n") and rows != same_rows(table, names=True)
    assert [rows[0], rows[0], *rows[2:]] != same_rows(table) and rows[1:] != same_rows(table)
    assert [] == same_rows(table[:0]) and [] != same_rows(table) and "rows" != same_rows(table)  # noqa: SIM300
