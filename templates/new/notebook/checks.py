"""Ordinary pytest. `student.x` is x as it stands at the end of the question that the check is named after."""

import pytest

from grader import close_to


@pytest.mark.public
def test_q1_is_plausible(student):
    "The total is between 100 and 1,000"
    assert 100 < student.total < 1000


@pytest.mark.weight(3)
def test_q1_value(student, reference):
    assert student.total == close_to(reference.total)


@pytest.mark.public
def test_q2_of_everything(student):
    "The whole total is 100%"
    assert student.percent(student.total) == close_to(100)


@pytest.mark.weight(3)
def test_q2_of_any_amount(student, reference, rng):
    amount = rng.uniform(10, 400)
    assert student.percent(amount) == close_to(reference.percent(amount))
