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
"""

from itertools import pairwise

import numpy as np

from grader import task


@task(
    points=2,
    forbid=["scipy.special.softmax"],
    hints=[
        "Subtract each row's own maximum before np.exp.",
        "With axis=1 and keepdims=True, max and sum give a column that lines up with the rows.",
        "In the example, subtracting each row's maximum leaves (-1, 0) and (0, 0). The exponentials are "
        "(0.3679, 1) and (1, 1), with the totals 1.3679 and 2. Divide each row by its own total.",
    ],
)
def softmax(Z: np.ndarray) -> np.ndarray:
    """Turn each row of the 2-D array Z into probabilities that add up to 1.

    The result has Z's shape. It must be right even when some rows are near +1000 and others near
    -1000.

    >>> softmax(np.array([[0.0, 1.0], [1000.0, 1000.0]]))
    array([[0.2689, 0.7311], [0.5, 0.5]])
    """
    powers = np.exp(Z - Z.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@task(
    points=2,
    hints=[
        "Each layer's output is the next one's input.",
        "Loop over all layers but the last, which has no ReLU.",
        "In the example, the input 4 gives the hidden sums (4, -4), which ReLU turns into (4, 0). The "
        "output is 4 × 2 + 0 × 3 - 5 = 3. The input -1 gives (-1, 1) and then (0, 1), so its output is 3 "
        "- 5 = -2. That stays negative, as the last layer has no ReLU.",
    ],
)
def forward(X: np.ndarray, weights: list[np.ndarray], biases: list[np.ndarray]) -> np.ndarray:
    """The network's outputs, as a 2-D array with a row for each row of X and a column per output.

    There are one or more layers. Layer i has weights[i], shaped (inputs, outputs), and the 1-D
    biases[i]. Every layer but the last applies ReLU; the last is linear.

    >>> weights = [np.array([[1.0, -1.0]]), np.array([[2.0], [3.0]])]
    >>> forward(np.array([[4.0], [-1.0]]), weights, [np.zeros(2), np.array([-5.0])])
    array([[3.0], [-2.0]])
    """
    H = X
    for W, b in zip(weights[:-1], biases[:-1], strict=True):
        H = np.maximum(0, H @ W + b)
    return H @ weights[-1] + biases[-1]


@task(
    points=1,
    hints=[
        "Take the sizes in neighbouring pairs.",
        "Each neuron has one weight for each input, and one bias.",
        "In the example, each of the 3 hidden neurons has 2 weights and a bias, which makes 9. The output "
        "neuron has 3 weights and a bias, which makes 4. The total is 13.",
    ],
)
def count_parameters(sizes: list[int]) -> int:
    """The number of weights and biases in a fully connected network.

    sizes holds the number of inputs, then the size of each hidden layer (if any), then the number
    of outputs. The inputs have no biases.

    >>> count_parameters([2, 3, 1])
    13
    """
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))


@task(
    points=3,
    hints=[
        "Run the network forwards, and keep Z and H. Then follow the three steps of the summary.",
        "The predictions are a column, so subtract y[:, None]. Subtracting y itself gives an n by n table.",
        "Multiply the hidden layer's error by (Z > 0), entry by entry.",
        "In the example, Z is (2, -1), H is (2, 0) and the predictions are (6, 0). So the output's error "
        "is (6 - 2, 0 - 1) / 2 = (2, -0.5). Times the weight 3 that is (6, -1.5), and the neuron was off "
        "in the second row, so the hidden error is (6, 0). Then dW1 = 2 × 6 - 1 × 0 = 12, db1 = 6, dW2 = "
        "2 × 2 - 0 × 0.5 = 4 and db2 = 2 - 0.5 = 1.5.",
    ],
)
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
    Z = X @ W1 + b1
    H = np.maximum(0, Z)
    E2 = (H @ W2 + b2 - y[:, None]) / len(y)
    E1 = np.where(Z > 0, E2 @ W2.T, 0)
    return X.T @ E1, E1.sum(axis=0), H.T @ E2, E2.sum(axis=0)


@task(
    points=2,
    uses=["forward", "gradients"],
    hints=[
        "Two hidden neurons are enough, and you can choose their weights by hand.",
        "ReLU(a - b) is 1 for just one of the four inputs. Which neuron would pick out the other one?",
        "For the inputs (0, 0), (0, 1), (1, 0) and (1, 1), ReLU(a - b) gives 0, 0, 1, 0 and ReLU(b - a) "
        "gives 0, 1, 0, 0. Their sum is XOR, with no bias needed. Each neuron's weights make one column, "
        "so the weights have the shapes (2, 2) and (2, 1), and the biases (2,) and (1,).",
    ],
)
def xor_network() -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Any (weights, biases), in the form that forward takes, of a network that computes XOR.

    It has two inputs, one output and any hidden layers. For (0, 0), (0, 1), (1, 0) and (1, 1), its
    outputs must be within 0.01 of 0, 1, 1 and 0.

    >>> weights, biases = xor_network()
    >>> np.shape(weights[0])[0], np.shape(weights[-1])[1], np.shape(biases[-1])
    (2, 1, (1,))
    """
    # One neuron counts the inputs that are on. The other fires only when both are, and cancels it.
    return [np.ones((2, 2)), np.array([[1.0], [-2.0]])], [np.array([0.0, -1.0]), np.zeros(1)]
