import numpy as np
import pytest

from grader import close_to, frequencies


def whole(values):
    return np.asarray(values).astype(int)


def assert_follows_seed(draw, rng):
    seeds = rng.integers(10**6) + np.arange(6)
    first, again = ([draw(np.random.default_rng(seed)) for seed in seeds] for _ in range(2))
    assert first == close_to(again), "The same seed must give the same result. Draw only from rng."
    assert any(one != close_to(first[0]) for one in first), "Different seeds should give different results."


def test_bootstrap_indices_and_rows_left_out(student, rng):
    """Draws n rows with replacement, and lists the others"""
    n = rng.size(40, 48)  # With fewer rows, a set of them often happens to be in order.
    samples = student.bootstrap_indices.repeat(20, n, rng)
    for drawn, out_of_bag in samples:
        assert np.shape(drawn) == (n,) and set(drawn) <= set(range(n)), (
            "Draw n indices, each from 0 to n - 1."
        )
        assert out_of_bag == close_to(np.setdiff1d(np.arange(n), drawn)), (
            "List the rows that were never drawn, in increasing order."
        )
    assert any(len(set(drawn)) < n for drawn, _ in samples), (
        "No row is ever drawn twice. Draw with replacement."
    )


def test_bootstrap_indices_over_many_samples(student, rng):
    """Draws every row equally often, and leaves each out as often as chance would"""
    n, times = rng.size(20, 24), 1000
    samples = student.bootstrap_indices.repeat(times, n, rng)
    counts = np.array([np.bincount(whole(drawn), minlength=n) for drawn, _ in samples])
    assert counts.sum(axis=0) == frequencies(np.full(n, 1 / n), trials=n * times)
    assert (counts == 0).sum(axis=0) == frequencies(np.full(n, (1 - 1 / n) ** n), trials=times)


@pytest.mark.weight(0.5)
def test_bootstrap_indices_follows_its_seed(student, rng):
    """Takes its randomness from rng"""
    n = rng.size(8, 30)
    assert_follows_seed(lambda generator: student.bootstrap_indices(n, generator)[0], rng)


@pytest.mark.weight(2)
def test_feature_subset_of_the_right_size(student, rng):
    """Gives 1 + floor(log2 p) different columns, also when p is 1 or a power of 2"""
    power = 2 ** rng.size(8, 10)
    for p in (power - 1, power, 3, 1):
        for columns in student.feature_subset.repeat(60, p, rng):
            assert np.shape(columns) == (p.bit_length(),), (
                f"With p = {p} there should be {p.bit_length()} columns."
            )
            assert set(columns) <= set(range(p)), "Each index must be from 0 to p - 1."
            assert len(set(columns)) == len(columns), "No column may come twice. Draw without replacement."


def test_feature_subset_over_many_draws(student, rng):
    """Picks every column, and every pair of columns, equally often"""
    p, times = rng.size(5, 12), 600
    picked = np.array(
        [np.isin(np.arange(p), columns) for columns in student.feature_subset.repeat(times, p, rng)]
    )
    alone, second = p.bit_length() / p, (p.bit_length() - 1) / (p - 1)
    chances = np.where(np.eye(p), alone, alone * second)
    assert picked.T @ whole(picked) == frequencies(chances, trials=times)


@pytest.mark.weight(0.5)
def test_feature_subset_follows_its_seed(student, rng):
    """Takes its randomness from rng"""
    p = rng.size(20, 60)
    assert_follows_seed(lambda generator: student.feature_subset(p, generator), rng)


def test_aggregate_numbers(student, reference, rng):
    """Averages the trees for each point"""
    trees = rng.size(3, 9)
    preds = rng.normal(20, 5, (trees, trees + 1))
    assert student.aggregate(preds, "regression") == close_to(reference.aggregate(preds, "regression"))


@pytest.mark.weight(0.5)
def test_aggregate_whole_numbers(student, reference, rng):
    """Averages integer predictions without rounding"""
    preds = rng.integers(0, 20, (2, rng.size(3, 9)))
    preds[1, 0] = preds[0, 0] + 1
    assert student.aggregate(preds, "regression") == close_to(reference.aggregate(preds, "regression"))


@pytest.mark.parametrize("votes", [[0, 7, 3, 7, 2, 7, 4], [6, 2, 6, 2, 0]], ids=["plurality", "tie"])
def test_aggregate_labels(student, reference, rng, votes):
    """Takes the commonest label, and the smallest on a tie"""
    preds = np.add.outer(votes, rng.integers(0, 3, rng.size(2, 12)))
    preds[:, 1:] = rng.permuted(preds[:, 1:], axis=0)
    assert student.aggregate(preds, "classification") == close_to(
        reference.aggregate(preds, "classification")
    )


@pytest.mark.parametrize("loss", ["squared", "absolute", "logistic"])
def test_pseudo_residuals_for_each_loss(student, reference, rng, loss):
    """Gives the negative gradient of squared, absolute and logistic loss"""
    n = rng.size(4, 30)
    y = np.resize([1.0, 0.0], n) if loss == "logistic" else rng.normal(0, 3, n)
    f = y + np.resize([1, -1, 0], n) * rng.uniform(1.5, 3, n)
    assert student.pseudo_residuals(y, f, loss) == close_to(reference.pseudo_residuals(y, f, loss))


@pytest.mark.weight(2)
@pytest.mark.parametrize("rounds", [0, 1, 6])
def test_boost_predict_on_a_curve(student, reference, rng, rounds):
    """Starts from the mean, and adds one shrunken stump in each round"""
    # Training values are multiples of 4 and new ones are odd, so none lies on a threshold.
    x = 4.0 * rng.permutation(rng.size(5, 24))
    y, new = (
        30 + 9 * np.sin(x / 12) + rng.normal(0, 1, len(x)),
        2.0 * rng.integers(-2, 2 * len(x), len(x) + 1) + 1,
    )
    arguments = x[:, None], y, new[:, None], rounds, rng.uniform(0.2, 0.7)
    assert student.boost_predict(*arguments) == close_to(reference.boost_predict(*arguments))


@pytest.mark.weight(2)
def test_boost_predict_with_several_columns(student, reference, rng):
    """Lets each stump choose its column"""
    n = rng.size(6, 24)
    X = 4.0 * np.column_stack([rng.permutation(n) for _ in range(rng.size(2, 3))])
    y = 30 + X[:, 0] / 2 - X[:, -1] + rng.normal(0, 2, n)
    # New rows lie beside training rows, so two columns that split those alike also predict alike.
    arguments = X, y, X[1:] + rng.choice([-1, 1], X[1:].shape), 8, rng.uniform(0.5, 0.9)
    assert student.boost_predict(*arguments) == close_to(reference.boost_predict(*arguments))


@pytest.mark.weight(0.5)
def test_boost_predict_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    X = rng.uniform(0, 9, (rng.size(4, 12), 1))
    assert not student.boost_predict.changes_arguments(X, rng.normal(30, 5, len(X)), X + 1, 2, 0.5)
