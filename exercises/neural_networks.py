r"""Neural networks

A **neuron** takes a weighted sum of its inputs, adds a **bias**, and applies an **activation**,
here $\text{ReLU}(z) = \max(0, z)$. A **layer** is many neurons at once, with one column of $W$ for
each. With one **hidden** layer and a linear output:

$$Z = X W_1 + b_1, \qquad H = \text{ReLU}(Z), \qquad \hat{y} = H W_2 + b_2$$

Without the activation, any stack of layers is one linear model, which cannot even give XOR. A
**deep** network has many hidden layers, each building on the features of the last. For classes,
**softmax** turns a row of outputs into probabilities: $e^{z_j} / \sum_k e^{z_k}$. Subtracting the
row's largest $z$ first prevents overflow.

Training moves every weight against the gradient of the loss, which **backpropagation** finds. For
half the mean squared error over $n$ rows:

1. The error at the output is $E_2 = (\hat{y} - y) / n$, a column.
2. The error at the hidden layer, $E_1$, is $E_2 W_2^T$, set to 0 wherever $Z \le 0$.
3. A layer's weights have the gradient (its input)$^T E$, and its biases the column sums of $E$.

Use a network for images, sound and text, when examples are plentiful. The usual trap is to use one
on a small table, where it overfits easily and explains nothing.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 2 points
def softmax(Z: np.ndarray) -> np.ndarray:
    """Turn each row of the 2-D array Z into probabilities that add up to 1.

    The result has Z's shape. It must be right even when some rows are near +1000 and others near
    -1000.

    >>> softmax(np.array([[0.0, 1.0], [1000.0, 1000.0]]))
    array([[0.2689, 0.7311], [0.5, 0.5]])

    Work it out yourself: do not call scipy.special.softmax.
    """
    raise NotImplementedError


# 2 points
def forward(X: np.ndarray, weights: list[np.ndarray], biases: list[np.ndarray]) -> np.ndarray:
    """The network's outputs, as a 2-D array with a row for each row of X and a column per output.

    There are one or more layers. Layer i has weights[i], shaped (inputs, outputs), and the 1-D
    biases[i]. Every layer but the last applies ReLU; the last is linear.

    >>> weights = [np.array([[1.0, -1.0]]), np.array([[2.0], [3.0]])]
    >>> forward(np.array([[4.0], [-1.0]]), weights, [np.zeros(2), np.array([-5.0])])
    array([[3.0], [-2.0]])
    """
    raise NotImplementedError


# 1 point
def count_parameters(sizes: list[int]) -> int:
    """The number of weights and biases in a fully connected network.

    sizes holds the number of inputs, then the size of each hidden layer (if any), then the number
    of outputs. The inputs have no biases.

    >>> count_parameters([2, 3, 1])
    13
    """
    raise NotImplementedError


# 3 points
def gradients(
    X: np.ndarray, y: np.ndarray, W1: np.ndarray, b1: np.ndarray, W2: np.ndarray, b2: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The derivatives of half the mean squared error, as (dW1, db1, dW2, db2).

    The network is ReLU(X @ W1 + b1) @ W2 + b2. The shapes are X (n, p), y (n,), W1 (p, h), b1 (h,),
    W2 (h, 1) and b2 (1,). Each derivative has the shape of its parameter. Take the slope of ReLU at
    exactly 0 to be 0.

    >>> X, y = np.array([[2.0], [-1.0]]), np.array([2.0, 1.0])
    >>> gradients(X, y, np.array([[1.0]]), np.zeros(1), np.array([[3.0]]), np.zeros(1))
    (array([[12.0]]), array([6.0]), array([[4.0]]), array([1.5]))
    """
    raise NotImplementedError


# 2 points
def xor_network() -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Any (weights, biases), in the form that forward takes, of a network that computes XOR.

    It has two inputs, one output and any hidden layers. For (0, 0), (0, 1), (1, 0) and (1, 1), its
    outputs must be within 0.01 of 0, 1, 1 and 0.

    >>> weights, biases = xor_network()
    >>> np.shape(weights[0])[0], np.shape(weights[-1])[1], np.shape(biases[-1])
    (2, 1, (1,))
    """
    raise NotImplementedError
