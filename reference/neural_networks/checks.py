from itertools import pairwise

import numpy as np
import pytest

from grader import close_to


def mirrored_rows(rng, columns):
    """Rows come with their negatives, so that each first-layer neuron is on for some and off for others."""
    X = rng.normal(0, 3, (rng.size(2, 10), columns))
    return np.vstack([X, -X])


@pytest.mark.parametrize("extra_columns", [0, 1])
def test_softmax_of_each_row(student, reference, rng, extra_columns):
    """Makes each row add up to 1, in square and oblong arrays"""
    rows = rng.size(2, 6)
    Z = rng.normal(0, 2, (rows, rows + extra_columns))
    assert student.softmax(Z) == close_to(reference.softmax(Z))


def test_softmax_of_extreme_rows(student, reference, rng):
    """Copes with scores near +1000 and -1000"""
    Z = rng.normal(0, 2, (3, rng.size(2, 5))) + np.array([[1000], [-1000], [0]])
    Z[2, 0] += 1000
    assert student.softmax(Z) == close_to(reference.softmax(Z))


@pytest.mark.parametrize(("hidden_layers", "outputs"), [(0, 2), (1, 1), (3, 2)])
def test_forward_through_the_layers(student, reference, rng, hidden_layers, outputs):
    """Applies ReLU in every hidden layer, and none at the output"""
    sizes = [rng.size(2, 4), *(rng.size(2, 8) for _ in range(hidden_layers)), outputs]
    X, weights = mirrored_rows(rng, sizes[0]), [rng.normal(0, 1, shape) for shape in pairwise(sizes)]
    biases = []
    for depth in range(1, len(sizes)):
        # Biases near minus the mean put each neuron's values on both sides of 0.
        unbiased = reference.forward(X, weights[:depth], [*biases, np.zeros(sizes[depth])])
        biases.append((rng.uniform(0.1, 0.3) * unbiased.std(axis=0) - unbiased.mean(axis=0)).round(2))
    assert student.forward(X, weights, biases) == close_to(reference.forward(X, weights, biases))


@pytest.mark.parametrize("hidden_layers", [0, 1, 3])
def test_count_parameters_of_layers(student, reference, rng, hidden_layers):
    """Counts the weights and biases of shallow and deep networks"""
    sizes = rng.choice(np.arange(2, rng.size(9, 200)), hidden_layers + 2, replace=False).tolist()
    assert student.count_parameters(sizes) == close_to(reference.count_parameters(sizes))


@pytest.mark.weight(3)
@pytest.mark.parametrize("layer", [1, 2])
def test_gradients_of_each_layer(student, reference, rng, layer):
    """Gives the derivatives for the hidden layer and for the output layer"""
    p, h = rng.size(2, 4), rng.size(3, 7)
    X = mirrored_rows(rng, p)
    network = rng.normal(0, 1, (p, h)), rng.normal(0, 0.5, h), rng.normal(0, 1, (h, 1)), rng.normal(0, 1, 1)
    arguments, part = (X, rng.normal(2, 3, len(X)), *network), slice(2 * layer - 2, 2 * layer)
    assert student.gradients(*arguments)[part] == close_to(reference.gradients(*arguments)[part])


def test_gradients_at_the_kink(student, reference, rng):
    """Takes the slope of ReLU at 0 to be 0"""
    kink = float(rng.integers(1, 9))
    network = np.ones((1, 1)), np.array([-kink]), rng.uniform(1, 3, (1, 1)), rng.uniform(1, 3, 1)
    arguments = kink + np.array([[0], [0.5], [-2]]), rng.uniform(-9, -1, 3), *network
    assert student.gradients(*arguments) == close_to(reference.gradients(*arguments))


def test_xor_network_on_all_four_inputs(student, reference):
    """Gives 0, 1, 1 and 0"""
    weights, biases = ([np.asarray(layer, float) for layer in part] for part in student.xor_network())
    inputs = 2
    assert len(weights) == len(biases) > 0, "Give one array of weights and one of biases for each layer."
    for W, b in zip(weights, biases, strict=True):
        assert W.ndim == 2 and len(W) == inputs, "Shape each layer's weights (inputs, outputs)."
        inputs = W.shape[1]
        assert b.shape == (inputs,), "A layer's biases are a 1-D array, with one for each of its outputs."
    assert inputs == 1, "The last layer must have one output."
    outputs = reference.forward(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), weights, biases)[:, 0]
    assert outputs == close_to([0.0, 1, 1, 0], atol=0.01), "These are its outputs for 00, 01, 10 and 11."


@pytest.mark.weight(0.25)
def test_softmax_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.softmax.changes_arguments(rng.normal(0, 2, (2, rng.size(2, 5))))
