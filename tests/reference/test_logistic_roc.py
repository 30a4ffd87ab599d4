import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from statsmodels.datasets import anes96
from statsmodels.discrete.discrete_model import Logit

from reference.logistic_roc import solution

election = anes96.load_pandas().data
X, y = election[["selfLR", "age", "income"]].to_numpy(), election["vote"].to_numpy(int)
scores = election["selfLR"].to_numpy()  # Seven values, so there are many ties.


def test_fit_and_probabilities_match_statsmodels():
    fitted = Logit(y, np.insert(X, 0, 1, axis=1)).fit(disp=False)
    assert_allclose(solution.fit_logistic(X, y), fitted.params)
    assert_allclose(solution.predict_proba(X, fitted.params), fitted.predict())


def test_confusion_rates_match_scikit_learn():
    rates = solution.confusion_rates(y, scores, 5)
    assert [[rates["tn"], rates["fp"]], [rates["fn"], rates["tp"]]] == metrics.confusion_matrix(
        y, scores >= 5
    ).tolist()
    assert_allclose(
        [rates["specificity"], rates["sensitivity"]], metrics.recall_score(y, scores >= 5, average=None)
    )


def test_curve_and_area_match_scikit_learn():
    assert_allclose(solution.roc_points(y, scores), metrics.roc_curve(y, scores, drop_intermediate=False)[:2])
    assert solution.auc(y, scores) == pytest.approx(metrics.roc_auc_score(y, scores))


@pytest.mark.parametrize(("c_fp", "c_fn"), [(1, 1), (1, 9), (99, 1)])
def test_cheapest_threshold_matches_a_search_along_the_curve(c_fp, c_fn):
    fpr, tpr, thresholds = metrics.roc_curve(y, scores)
    costs = c_fp * fpr * np.sum(y == 0) + c_fn * (1 - tpr) * np.sum(y == 1)
    assert solution.cheapest_threshold(y, scores, c_fp, c_fn) == thresholds[costs.argmin()]
