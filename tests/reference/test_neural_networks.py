import numpy as np
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn.neural_network import MLPRegressor

from reference.neural_networks import solution

rng = np.random.default_rng(0)
X, y = rng.normal(size=(12, 3)), rng.normal(size=12)


def test_softmax_matches_scipy():
    assert_allclose(solution.softmax(500 * X), special.softmax(500 * X, axis=1))


def test_outputs_and_parameter_count_match_scikit_learn():
    model = MLPRegressor(hidden_layer_sizes=(5, 4), random_state=0).partial_fit(X, X[:, :2])
    assert_allclose(solution.forward(X, model.coefs_, model.intercepts_), model.predict(X))
    assert solution.count_parameters([3, 5, 4, 2]) == sum(
        part.size for part in model.coefs_ + model.intercepts_
    )


def test_gradients_match_finite_differences():
    def unpack(theta):
        return theta[:12].reshape(3, 4), theta[12:16], theta[16:20, None], theta[20:]

    def loss(theta):
        W1, b1, W2, b2 = unpack(theta)
        return np.mean((solution.forward(X, [W1, W2], [b1, b2])[:, 0] - y) ** 2) / 2

    theta = np.random.default_rng(1).normal(size=21)
    found = np.concatenate([part.ravel() for part in solution.gradients(X, y, *unpack(theta))])
    assert_allclose(found, optimize.approx_fprime(theta, loss), atol=1e-5)


def test_xor_network_gives_the_truth_table():
    inputs = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    assert_allclose(solution.forward(inputs, *solution.xor_network())[:, 0], inputs[:, 0] ^ inputs[:, 1])
