import numpy as np
import pytest

from grader import close_to

COLOURS = ["amber", "blue", "green", "pink", "red", "white"]


def levels(rng):
    """Categories that are not in sorted order, and whose base does not sort first."""
    return np.sort(rng.choice(COLOURS, rng.size(3, 5), replace=False))[::-1].tolist()


def labels(rng, categories):
    """Each category at least once, and some more often."""
    return rng.permutation([*categories, *rng.choice(categories, rng.size(2, 30))])


@pytest.mark.parametrize("columns", [1, 2, 4])
def test_poly2_of_several_widths(student, reference, rng, columns):
    """Expands one, two and four inputs in the stated order"""
    X = rng.normal(2, 3, (rng.size(2, 12), columns)).round(1)
    assert student.poly2(X) == close_to(reference.poly2(X))


@pytest.mark.weight(2)
def test_one_hot_in_the_listed_order(student, reference, rng):
    """Drops the first listed category, and keeps the order of the rest"""
    categories = levels(rng)
    values = labels(rng, categories)
    assert student.one_hot(values, categories) == close_to(reference.one_hot(values, categories))


@pytest.mark.weight(2)
@pytest.mark.parametrize("absent", [0, 1])
def test_one_hot_with_a_category_absent(student, reference, rng, absent):
    """Keeps the same columns when the base or another category does not occur"""
    categories = levels(rng)
    values = labels(rng, np.delete(categories, absent))
    assert student.one_hot(values, categories) == close_to(reference.one_hot(values, categories))


@pytest.mark.weight(0.5)
def test_one_hot_with_labels_that_overlap(student, reference, rng):
    """Matches whole labels, when one is part of another"""
    base, colour, *_ = levels(rng)
    categories = [base, colour, f"dark {colour}"]
    values = labels(rng, categories)
    assert student.one_hot(values, categories) == close_to(reference.one_hot(values, categories))


@pytest.mark.weight(0.5)
def test_one_hot_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    categories = levels(rng)
    assert not student.one_hot.changes_arguments(labels(rng, categories), categories), (
        "pop, remove and sort alter the caller's list."
    )


def test_one_hot_with_an_unknown_value(student, rng):
    """Raises ValueError for a value that is not listed"""
    categories = levels(rng)
    with pytest.raises(ValueError):
        student.one_hot(np.insert(labels(rng, categories), 2, "tan"), categories)


@pytest.mark.parametrize("place", [0, 1])
def test_category_effects_against_the_base(student, reference, rng, place):
    """Measures every group from the named base"""
    categories = levels(rng)
    groups = labels(rng, categories)
    problem = groups, rng.normal(50, 10, len(groups)), categories[place]
    assert student.category_effects(*problem) == close_to(reference.category_effects(*problem), ordered=False)


@pytest.mark.parametrize("sign", [1, -1])
def test_log_feature_effect_of_a_change(student, reference, rng, sign):
    """Gives the exact effect of a rise and of a fall"""
    change = rng.uniform(5, 90), sign * rng.uniform(5, 60)
    assert student.log_feature_effect(*change) == close_to(reference.log_feature_effect(*change))


@pytest.mark.parametrize("sign", [1, -1])
def test_log_response_effect_of_a_change(student, reference, rng, sign):
    """Gives the exact percentage for a positive and a negative weight"""
    change = sign * rng.uniform(0.1, 0.6), rng.uniform(1.5, 4)
    assert student.log_response_effect(*change) == close_to(reference.log_response_effect(*change))
