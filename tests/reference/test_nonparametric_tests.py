import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from reference.nonparametric_tests import solution

X, Y = np.random.default_rng(0).integers(0, 12, (2, 40)).astype(float)


def test_rank_statistics_match_scipy_with_ties_and_zeros():
    assert_array_equal(solution.midranks(X), stats.rankdata(X))
    assert solution.signed_rank(X, Y) == stats.wilcoxon(X, Y).statistic
    assert solution.signed_rank(X, m=4) == stats.wilcoxon(X - 4).statistic
    assert solution.mann_whitney_u(X, Y[:25]) == stats.mannwhitneyu(X, Y[:25]).statistic


@pytest.mark.parametrize("counts", [(9, 2, 11, 20), (3, 70, 45, 1), (4, 5, 5, 4), (4, 0, 0, 4)])
def test_mcnemar_matches_statsmodels(counts):
    a, b = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], counts, axis=0).T
    assert solution.mcnemar_p(a, b) == pytest.approx(mcnemar(np.reshape(counts, (2, 2)), exact=True).pvalue)


@pytest.mark.parametrize(
    ("row", "design"),
    [
        ("One", (1, False)),
        ("Two, paired", (2, True)),
        ("Two, independent", (2, False)),
        ("More, independent", (5, False)),
    ],
)
def test_choose_test_follows_the_table_in_the_lesson(row, design):
    names = [solution.choose_test(*design, measure) for measure in ("means", "ranks", "binary")]
    assert f"| {row} | {' | '.join(names)} |" in solution.__doc__
