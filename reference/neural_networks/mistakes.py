from itertools import pairwise

import numpy as np

from grader import mistake

from . import solution

Array = np.ndarray
Gradients = tuple[Array, ...]


@mistake("softmax", says="Your columns add up to 1. Each row is one case, so work along axis=1.")
def wrong_axis(Z: Array) -> Array:
    return solution.softmax(Z.T).T


@mistake("softmax", says="np.exp overflows for large scores. Subtract each row's maximum first.")
def overflow(Z: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True)


@mistake(
    "softmax", says="You subtract the whole array's maximum, so a low row becomes 0 / 0. Use each row's own."
)
def one_maximum_for_all(Z: Array) -> Array:
    return overflow(Z - Z.max())


@mistake(
    "forward", says="You apply ReLU to the output too, so it is never negative. The last layer is linear."
)
def relu_on_output(X: Array, weights: list[Array], biases: list[Array]) -> Array:
    return np.maximum(0, solution.forward(X, weights, biases))


@mistake("forward", says="You apply no ReLU, so your layers collapse to one linear model.")
def no_activation(X: Array, weights: list[Array], biases: list[Array]) -> Array:
    for W, b in zip(weights, biases, strict=True):
        X = X @ W + b
    return X


@mistake(
    "count_parameters", says="You count the weights alone. Every hidden and output neuron has a bias too."
)
def biases_uncounted(sizes: list[int]) -> int:
    return sum(inputs * outputs for inputs, outputs in pairwise(sizes))


@mistake("count_parameters", says="You give the inputs biases too. Only hidden and output neurons have them.")
def inputs_given_biases(sizes: list[int]) -> int:
    return biases_uncounted(sizes) + sum(sizes)


@mistake("gradients", says="Your derivatives are n times too large. The loss is a mean, so divide by n.")
def not_divided_by_n(X: Array, y: Array, W1: Array, b1: Array, W2: Array, b2: Array) -> Gradients:
    return tuple(len(y) * part for part in solution.gradients(X, y, W1, b1, W2, b2))


@mistake(
    "gradients", says="Your derivatives are twice too large. The loss is half the MSE, which cancels the 2."
)
def half_forgotten(X: Array, y: Array, W1: Array, b1: Array, W2: Array, b2: Array) -> Gradients:
    return tuple(2 * part for part in solution.gradients(X, y, W1, b1, W2, b2))


def _with_mask(
    mask: Array | bool, X: Array, y: Array, W1: Array, b1: Array, W2: Array, b2: Array
) -> Gradients:
    E1 = (solution.forward(X, [W1, W2], [b1, b2]) - y[:, None]) / len(y) @ W2.T * mask
    return X.T @ E1, E1.sum(axis=0), *solution.gradients(X, y, W1, b1, W2, b2)[2:]


@mistake(
    "gradients", says="You pass the error back through neurons that are off. Set it to 0 wherever Z <= 0."
)
def mask_missing(X: Array, y: Array, W1: Array, b1: Array, W2: Array, b2: Array) -> Gradients:
    return _with_mask(True, X, y, W1, b1, W2, b2)


@mistake("gradients", says="You give ReLU a slope of 1 at exactly 0. Use Z > 0, not Z >= 0.")
def slope_one_at_zero(X: Array, y: Array, W1: Array, b1: Array, W2: Array, b2: Array) -> Gradients:
    return _with_mask(X @ W1 + b1 >= 0, X, y, W1, b1, W2, b2)


@mistake(
    "xor_network",
    says="Your network has no hidden layer, so it is linear, and no linear model gives XOR.",
    when=lambda network: len(network[0]) == 1,
)
def no_hidden_layer() -> tuple[list[Array], list[Array]]:
    return [np.ones((2, 1))], [np.zeros(1)]


def _wrong_only_for_both(network: tuple[list[Array], list[Array]]) -> bool:
    weights, biases = ([np.asarray(layer, float) for layer in part] for part in network)
    outputs = solution.forward(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), weights, biases)[:, 0]
    return (np.abs(outputs - [0, 1, 1, 0]) > 0.01).tolist() == [False, False, False, True]


@mistake(
    "xor_network",
    says="Your network is right except at (1, 1), where it must give 0. Try it with forward.",
    when=lambda network: len(network[0]) > 1 and _wrong_only_for_both(network),
)
def inclusive_or() -> tuple[list[Array], list[Array]]:
    return [np.ones((2, 2)), np.array([[1.0], [-1]])], [np.array([0.0, -1]), np.zeros(1)]


@mistake("forward", says="You leave out the last layer's biases. It has no ReLU, but it does have biases.")
def output_bias_missing(X: Array, weights: list[Array], biases: list[Array]) -> Array:
    return solution.forward(X, weights, biases) - biases[-1]


@mistake("count_parameters", says="You count one bias for each layer. Each neuron has its own.")
def one_bias_per_layer(sizes: list[int]) -> int:
    return biases_uncounted(sizes) + len(sizes) - 1


@mistake(
    "gradients",
    says="Your bias derivatives are divided by n twice. E already holds 1 / n, so sum its columns.",
)
def biases_averaged(X: Array, y: Array, W1: Array, b1: Array, W2: Array, b2: Array) -> Gradients:
    dW1, db1, dW2, db2 = solution.gradients(X, y, W1, b1, W2, b2)
    return dW1, db1 / len(y), dW2, db2 / len(y)
