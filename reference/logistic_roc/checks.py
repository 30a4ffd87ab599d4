import numpy as np
import pytest

from grader import close_to

from ..inputs import overlapping_classes


def scored_rows(rng, *, tied):
    """Both classes have scores on each side of 0.5, with more false positives there than false negatives."""
    y = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0, *rng.integers(0, 2, rng.size(0, 30))])
    high = np.array([1, 1, 0, 1, 1, 1, 0, 0, 0, 0, *y[10:]])
    scores = 0.5 * high + rng.uniform(0.06, 0.44, len(y))
    if tied:
        scores = scores.round(1)
        scores[3] = scores[0]
    order = rng.permutation(len(y))
    return y[order], scores[order]


def ranked(rng, labels):
    """Shuffled rows whose labels, from the lowest score to the highest, are as given."""
    scores = np.sort(rng.choice(np.arange(1, 1000), len(labels), replace=False)) / 1000
    order = rng.permutation(len(labels))
    return np.array(labels)[order], scores[order]


def assert_cheapest(student, y, scores, c_fp, c_fn):
    def cost(threshold):
        return c_fp * np.sum(scores[y == 0] >= threshold) + c_fn * np.sum(scores[y == 1] < threshold)

    threshold, candidates = student.cheapest_threshold(y, scores, c_fp, c_fn), [*scores, np.inf]
    assert np.ndim(threshold) == 0 and threshold in candidates, "Return one of the scores, or np.inf."
    paid, least = cost(threshold), min(map(cost, candidates))
    assert paid == least, f"Your threshold costs {paid:g}, but another costs only {least:g}."


@pytest.mark.weight(2)
def test_predict_proba_of_ordinary_rows(student, reference, rng):
    """Turns each row's score into a probability"""
    X = rng.normal(0, 1, (rng.size(3, 30), rng.size(2, 5)))
    theta = np.array([rng.uniform(0.5, 2), *rng.normal(0, 1, X.shape[1])])
    assert student.predict_proba(X, theta) == close_to(reference.predict_proba(X, theta))


def test_predict_proba_of_extreme_rows(student, rng):
    """Gives 1 and 0 for scores near +1000 and -1000"""
    X = rng.uniform(450, 495, (2, 1)) * [[1], [-1]]
    assert student.predict_proba(X, np.array([rng.uniform(-2, 2), 2.0])) == close_to([1.0, 0.0])


@pytest.mark.parametrize("columns", [1, 2])
def test_fit_logistic_on_overlapping_classes(student, reference, rng, columns):
    """Maximises the likelihood, with no penalty"""
    while True:
        X, y = overlapping_classes(rng, 6, 40)
        # Three rows come again with the other label, so that no plane separates the classes.
        X, y = np.vstack([X, X[:3]])[:, :columns], np.concatenate([y, 1 - y[:3]])
        design = np.column_stack([np.ones(len(X)), X])
        if np.linalg.svd(design[:3], compute_uv=False).min() < 0.3:
            continue
        theta = reference.fit_logistic(X, y)
        p = reference.predict_proba(X, theta)
        # A sharp optimum is met by any solver's default tolerance, and steep slopes show up a penalty.
        is_sharp = np.linalg.eigvalsh(design.T * (p * (1 - p)) @ design / len(y)).min() > 0.04
        if is_sharp and np.abs(theta[1:]).max() > 0.7:
            break
    if columns == 1:
        # With no coefficient above 0, a test for convergence that forgets `abs` stops at the first step.
        if theta[0] > 0:
            y, theta = 1 - y, -theta
        X, theta = X * -np.sign(theta[1]), -np.abs(theta)
    assert student.fit_logistic(X, y) == close_to(theta, rtol=0, atol=0.01)


@pytest.mark.weight(2)
def test_confusion_rates_between_scores(student, reference, rng):
    """Counts the four outcomes, and gives both rates"""
    arguments = *scored_rows(rng, tied=False), rng.uniform(0.45, 0.55)
    assert student.confusion_rates(*arguments) == close_to(reference.confusion_rates(*arguments))


def test_confusion_rates_at_a_score(student, reference, rng):
    """Calls a score that equals the threshold positive"""
    y, scores = scored_rows(rng, tied=True)
    arguments = y, scores, np.sort(scores)[-3]
    assert student.confusion_rates(*arguments) == close_to(reference.confusion_rates(*arguments))


@pytest.mark.parametrize("tied", [False, True])
def test_roc_points_for_each_score(student, reference, rng, tied):
    """Gives (0, 0) and one point for each distinct score, with and without ties"""
    y, scores = scored_rows(rng, tied=tied)
    assert student.roc_points(y, scores) == close_to(reference.roc_points(y, scores))


@pytest.mark.parametrize(("tied", "reverse"), [(False, False), (True, False), (False, True)])
def test_auc_over_all_pairs(student, reference, rng, tied, reverse):
    """Scores good and bad rankings, and counts a tie as a half"""
    y, scores = scored_rows(rng, tied=tied)
    y = 1 - y if reverse else y
    assert student.auc(y, scores) == close_to(reference.auc(y, scores))


@pytest.mark.weight(2)
@pytest.mark.parametrize(("c_fp", "c_fn"), [(1.0, 6.0), (6.0, 1.0), (2.0, 3.0)])
def test_cheapest_threshold_for_unequal_costs(student, rng, c_fp, c_fn):
    """Moves the threshold to avoid the dearer error"""
    labels = [*[0] * rng.size(1, 20), 1, 0, 0, 1, 1, 1, 0, 1, *[1] * rng.size(0, 5)]
    assert_cheapest(student, *ranked(rng, labels), c_fp, c_fn)


def test_cheapest_threshold_with_rare_positives(student, rng):
    """Pays for each wrong row, however large its class"""
    assert_cheapest(student, *ranked(rng, [*[0] * rng.size(5, 30), 1, 0, 0, 1]), 2.0, 3.0)


def test_cheapest_threshold_with_tied_scores(student, rng):
    """Treats rows with the same score alike"""
    y, scores = scored_rows(rng, tied=True)
    assert_cheapest(student, y, scores, *rng.integers(1, 5, 2).astype(float))


@pytest.mark.parametrize(("c_fp", "c_fn"), [(50.0, 1.0), (1.0, 50.0)])
def test_cheapest_threshold_at_the_ends(student, rng, c_fp, c_fn):
    """Calls nothing, or everything, positive when that is cheapest"""
    assert_cheapest(student, *ranked(rng, [1, *rng.integers(0, 2, rng.size(2, 20)), 0]), c_fp, c_fn)
