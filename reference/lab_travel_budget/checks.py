import numpy as np
import pytest

from grader import close_to, same_plot


@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_are_in_order(student):
    "The cheapest trips cost less than those that were taken"
    assert 0 < student.least_budget < student.spent


@pytest.mark.parametrize("name", ["spent", "travelled", "least_budget"])
def test_q1_total(student, reference, name):
    "Each total is over the right trips"
    assert getattr(student, name) == close_to(getattr(reference, name), rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q2_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q2_points(plots):
    "The points show every option's hours against its dollars"
    assert plots.student == same_plot(plots.reference, extras=True)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q3_shape(student):
    "Three travellers get three rows of four shares"
    assert np.shape(student.best_plan(student.dollars.head(3), student.hours.head(3), 100)) == (3, 4)


@pytest.mark.parametrize(("travellers", "budget"), [(12, 500), (40, 9000)])
def test_q3_plan(student, reference, travellers, budget):
    "The plan is possible, and none is faster"
    dollars, hours = reference.dollars.tail(travellers), reference.hours.tail(travellers)
    plan, best = (np.asarray(each.best_plan(dollars, hours, budget)) for each in (student, reference))
    assert plan.shape == best.shape, "Return a row for each traveller, and a column for each mode."
    assert plan.min() > -1e-6, "No share may be negative."
    assert plan.sum(axis=1) == close_to(np.ones(travellers), atol=1e-6), "Each row must add up to 1."
    assert np.sum(plan * dollars.to_numpy()) <= budget + 0.01, "The plan is over its budget."
    assert np.sum(plan * hours.to_numpy()) == close_to(np.sum(best * hours.to_numpy()), rtol=1e-6)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q4_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q4_curve(student, reference, plots):
    "The line shows the least hours against the budget"
    assert np.ravel(student.least_hours) == close_to(reference.least_hours, rtol=1e-4)
    assert plots.student == same_plot(plots.reference, extras=True, rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q5_is_positive(student):
    "The price is positive"
    assert student.hour_price > 0


def test_q5_price(student, reference):
    "It is the dollars for one hour, at the margin"
    assert student.hour_price == close_to(reference.hour_price, rtol=1e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q6_when_time_is_free(student):
    "At a price of 0, everyone takes their cheapest mode"
    assert student.by_rule(student.dollars, student.hours, 0)[0] == close_to(4045)


def test_q6_other_prices(student, reference):
    "Is right for other travellers and prices"
    tables = reference.dollars.tail(50), reference.hours.tail(50)
    for price in (7.31, 23.17):
        assert student.by_rule(*tables, price) == close_to(reference.by_rule(*tables, price))


def test_q6_ties(student, reference):
    "Of modes that tie, takes the first"
    # At a price of 0 only dollars count, and those are whole numbers, so the ties are exact.
    tables = reference.dollars, reference.hours
    assert student.by_rule(*tables, 0) == close_to(reference.by_rule(*tables, 0))


@pytest.mark.public
@pytest.mark.weight(0)
def test_q7_is_positive(student):
    "The price is positive"
    assert student.past_price > 0


def test_q7_on_new_travellers(student, reference):
    "The price comes from past, and the totals from future"
    assert student.past_price == close_to(reference.past_price, rtol=1e-3)
    assert student.future_dollars == close_to(reference.future_dollars, rtol=1e-4)
    assert student.future_hours == close_to(reference.future_hours, rtol=1e-4)
