import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from reference.datasets import irises, tumours, wines


@pytest.mark.parametrize(
    ("ours", "theirs"), [(irises, load_iris), (wines, load_wine), (tumours, load_breast_cancer)]
)
def test_a_data_set_is_what_scikit_learn_loads(ours, theirs):
    for mine, expected in zip(ours(), theirs(return_X_y=True), strict=True):
        assert_array_equal(mine, expected, strict=True)
