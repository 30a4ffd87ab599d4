import sqlite3
from contextlib import closing

import numpy as np
import pytest

from grader import close_to, same_plot, same_rows


@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_are_shares(student):
    "Each share is between 0 and 1"
    assert 0 < student.dole_share < 1
    assert 0 < student.dole_given_well_off < 1
    assert 0 < student.well_off_given_dole < 1


@pytest.mark.parametrize("name", ["dole_share", "dole_given_well_off", "well_off_given_dole"])
def test_q1_share(student, reference, name):
    "Each share is taken of the right people"
    assert getattr(student, name) == close_to(getattr(reference, name), rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q2_is_a_query(student):
    "The query is text that selects"
    assert "select" in student.query.lower()


def test_q2_on_another_table(student, reference, sql, tmp_path):
    "Gives each party's size and share, on other people too"
    path = tmp_path / "survey.db"
    with closing(sqlite3.connect(path)) as database:
        reference.survey.iloc[::3].to_sql("survey", database, index=False)
    assert sql.run(student.query, path) == same_rows(sql.run(reference.query, path))


@pytest.mark.public
@pytest.mark.weight(0)
def test_q3_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q3_bars(plots):
    "The bars show Dole's share in each party"
    assert plots.student == same_plot(plots.reference, extras=True)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q4_of_an_even_split(student):
    "A half of 100 has a standard error of 0.05"
    assert student.standard_error(0.5, 100) == close_to(0.05)


def test_q4_of_other_polls(student, reference):
    "Is right for other shares and sizes"
    for p, n in [(0.12, 37), (0.7, 1500)]:
        assert student.standard_error(p, n) == close_to(reference.standard_error(p, n))


@pytest.mark.public
@pytest.mark.weight(0)
def test_q5_of_an_even_split(student):
    "A half of 100 gives 0.402 to 0.598"
    assert student.interval(0.5, 100) == close_to((0.402, 0.598), atol=1e-4)


def test_q5_of_another_poll(student, reference, calls):
    "Is right for another poll, and calls standard_error"
    assert student.interval(0.3, 60) == close_to(reference.interval(0.3, 60), atol=1e-4)
    assert calls(student.interval, "standard_error", 0.3, 60), "Call standard_error, and use its result."


@pytest.mark.public
@pytest.mark.weight(0)
def test_q6_has_every_poll(student):
    "There are 2,000 shares"
    assert np.shape(student.shares) == (2000,)


def test_q6_shares(student, reference):
    "The shares vary as those of polls of 100 do"
    shares, truth = np.asarray(student.shares, float), reference.dole_share
    # Each bound is more than six standard errors wide.
    assert shares.mean() == close_to(truth, atol=0.008)
    assert shares.std() == close_to(np.sqrt(truth * (1 - truth) / 100), rtol=0.1)


def test_q6_coverage(student, reference):
    "The coverage is that of your own polls"
    shares = np.asarray(student.shares, float)
    holds = abs(shares - reference.dole_share) <= 1.96 * np.sqrt(shares * (1 - shares) / 100)
    assert student.coverage == close_to(holds.mean(), atol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q7_counts_everyone(student):
    "The eight expected numbers add up to 944"
    assert np.shape(student.expected) == (8,)
    assert np.sum(student.expected) == close_to(944, atol=0.5)


def test_q7_fit(student, reference):
    "The chance and the expected numbers are the binomial model's"
    assert student.daily_chance == close_to(reference.daily_chance, rtol=1e-4)
    assert np.asarray(student.expected) == close_to(reference.expected, rtol=1e-3)
