from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge, SGDRegressor

from grader import close_to, frequencies

from ..inputs import linear_data
from ..randomness import assert_follows_rng

TRIALS = 300


def assert_split(split, n, n_val, n_test):
    assert len(split) == 3, "Return three sets of rows: (train, validation, test)."
    train, val, test = split
    assert sorted([*train, *val, *test]) == list(range(n)), "Each row must be in exactly one of the sets."
    assert (len(val), len(test)) == (n_val, n_test), (
        "Validation gets n * f_val rows and test gets n * f_test, each rounded down."
    )


def contest(rng):
    """Three models and three sets. Training favours "loose", validation "middling" and test "stiff"."""
    n = rng.size(5, 30)
    X = rng.permuted(np.tile(np.arange(n), (3, 1)), axis=1)[:, :, None] + rng.uniform(0, 0.5, (3, n, 1))
    # A ridge penalty equal to the sum of squares of x halves the slope.
    halving = round(n * X[0].var())
    models = {"loose": LinearRegression(), "middling": Ridge(halving), "stiff": Ridge(50 * halving)}
    slope, level = rng.integers(4, 9), rng.integers(20, 50)
    sets = [
        (x, (level + share * slope * (x[:, 0] - n / 2) + rng.uniform(-1, 1, n)).round(2))
        for x, share in zip(X, (1, 0.5, 0), strict=True)
    ]
    return models, sets


@pytest.mark.weight(2)
def test_random_split_rounds_down(student, rng):
    """Puts each row in one set, and rounds the held-out sizes down"""
    n = rng.size(12, 80)
    n_val, n_test = (int(size) for size in rng.choice(np.arange(1, n // 3), 2, replace=False))
    f_val, f_test = round((n_val + 0.7) / n, 3), round((n_test + 0.8) / n, 3)
    for split in student.random_split.repeat(10, n, f_val, f_test, rng):
        assert_split(split, n, n_val, n_test)


@pytest.mark.parametrize("shares", [(0.25, 0.0), (0.0, 0.25)])
def test_random_split_with_an_empty_set(student, rng, shares):
    """Allows a share of 0"""
    n = 4 * rng.size(3, 20)
    for split in student.random_split.repeat(10, n, *shares, rng):
        assert_split(split, n, n * shares[0], n * shares[1])


@pytest.mark.weight(2)
def test_random_split_is_fair(student, rng):
    """Gives every split the same chance"""
    splits = student.random_split.repeat(TRIALS, 4, 0.25, 0.25, rng)
    for split in splits:
        assert_split(split, 4, 1, 1)
    counts = Counter((*val, *test) for _, val, test in splits)
    seen = [counts[held_out] for held_out in permutations(range(4), 2)]
    assert seen == frequencies(np.full(12, 1 / 12), trials=TRIALS), "Every split must be equally likely."


def test_random_split_follows_rng(student, rng):
    """Takes its randomness from rng"""
    assert_follows_rng(student.random_split, 4 * rng.size(3, 9), 0.25, 0.25, rng=rng)


@pytest.mark.parametrize("labels", [["train", "val", "test"], ["train", "train", "train", "val", "test"]])
def test_rotation_split_deals_in_turn(student, reference, rng, labels):
    """Deals out every row, when the last round is incomplete and when labels repeat"""
    pattern = rng.permutation(labels).tolist()
    n = len(pattern) * rng.size(1, 12) + int(rng.integers(1, len(pattern)))
    assert student.rotation_split(n, pattern) == close_to(reference.rotation_split(n, pattern))


@pytest.mark.parametrize("spare", [0, 1, 2])
def test_kfold_indices_cuts_in_order(student, reference, rng, spare):
    """Cuts consecutive folds, of which the first take any spare rows"""
    k = rng.size(3, 7)
    n = k * rng.size(2, 8) + spare
    assert student.kfold_indices(n, k) == close_to(reference.kfold_indices(n, k))


@pytest.mark.weight(0.5)
def test_kfold_indices_leaves_one_out(student, reference, rng):
    """Holds out one row at a time when k is n"""
    n = rng.size(3, 12)
    assert student.kfold_indices(n, n) == close_to(reference.kfold_indices(n, n))


@pytest.mark.weight(2)
@pytest.mark.parametrize("spare", [0, 2])
def test_cross_val_mse_averages_the_folds(student, reference, rng, spare):
    """Averages the held-out MSEs of equal and of unequal folds"""
    k = rng.size(3, 5)
    X = rng.normal(5, 2, (k * rng.size(2, 8) + spare, rng.size(1, 3)))
    problem = Ridge(int(rng.integers(1, 9))), X, X.sum(axis=1) + rng.normal(0, 2, len(X)), k
    assert student.cross_val_mse(*problem) == close_to(reference.cross_val_mse(*problem))


def test_cross_val_mse_leaves_one_out(student, reference, rng):
    """Is leave-one-out when k is n"""
    X, y = (part[:7] for part in linear_data(rng, columns=1))
    problem = LinearRegression(), X, y, len(y)
    assert student.cross_val_mse(*problem) == close_to(reference.cross_val_mse(*problem))


def test_cross_val_mse_starts_afresh(student, reference, rng):
    """Carries nothing from one fold's fit to the next"""
    X, y = linear_data(rng, columns=2)
    remembering = SGDRegressor(warm_start=True, max_iter=2, tol=None, shuffle=False, random_state=0)
    problem = remembering, X, y, 3
    assert student.cross_val_mse(*problem) == close_to(reference.cross_val_mse(*problem))


@pytest.mark.weight(3)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_select_then_test_chooses_on_validation(student, reference, rng, place):
    """Chooses on the validation set and scores on the test set"""
    models, sets = contest(rng)
    names = ["loose", "stiff"]
    names.insert(place, "middling")
    models = {name: models[name] for name in names}
    assert student.select_then_test(models, *sets) == close_to(reference.select_then_test(models, *sets))


def test_select_then_test_with_a_tie(student, reference, rng):
    """Gives a tie to the model that comes first"""
    models, sets = contest(rng)
    models |= {name: Ridge(models["middling"].alpha) for name in ("twin", "another twin")}
    assert student.select_then_test(models, *sets) == close_to(reference.select_then_test(models, *sets))
