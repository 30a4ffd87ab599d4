import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Numeric, Order, Question, Solver, num, question, require, table

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def one_neuron(rng: Generator) -> Question:
    x, w, b = (
        rng.integers(1, 6, 3),
        rng.choice([-2, -1, -0.5, 0.5, 1, 2, 3], 3),
        int(rng.choice([-3, -2, 1, 2, 4])),
    )
    z = x @ w + b
    require(z != 0)
    return Numeric(
        f"A ReLU neuron has the weights ({num(w)}) and the bias {b}. What does it output for the input ({num(x)})?",
        answer=max(0.0, z),
        wrong={z: "ReLU turns a negative sum into 0."} if z < 0 else {z - b: "Add the bias too."},
        explanation=rf"The weighted sum plus the bias is {num(z)}, and ReLU gives $\max(0, {num(z)})$.",
    )


@question(points=2)
def small_network(rng: Generator) -> Question:
    x, (W1, b1, W2) = int(rng.integers(1, 5)), rng.choice([-3, -2, -1, 1, 2, 3], (3, 2))
    b2, Z = int(rng.integers(-4, 5)), x * W1 + b1
    require(Z.min() < 0 < Z.max())
    output = solve(
        lambda s: s.forward(np.array([[x]]), [W1[None], W2[:, None]], [b1, np.array([b2])])[0, 0],
        mistakes.no_activation,
    )
    return Numeric(
        f"""
        A network has one input, two hidden ReLU neurons, and a linear output with the bias {b2}. Find its
        output for $x = {x}$. {table({"Neuron": [1, 2], "Weight in": W1, "Bias": b1, "Weight out": W2})}
        """,
        answer=output,
        explanation=f"""
        The hidden sums are {num(Z)}, which ReLU turns into {num(np.maximum(0, Z))}. Weighting these and
        adding the bias gives {output}.
        """,
    )


@question
def parameter_count(rng: Generator) -> Question:
    sizes = rng.integers([3, 5, 3, 1], [12, 20, 10, 4]).tolist()
    count = solve(lambda s: s.count_parameters(sizes))
    layers = [solution.count_parameters(sizes[i : i + 2]) for i in range(3)]
    return Numeric(
        f"""
        A fully connected network has {sizes[0]} inputs, hidden layers of {sizes[1]} and {sizes[2]} neurons, and an
        output layer of {sizes[3]}. How many weights and biases does it have in all?
        """,
        answer=count,
        explanation=f"A layer has (inputs + 1) × outputs parameters. These have {num(layers)}, or {count} in all.",
    )


@question
def softmax_by_hand(rng: Generator) -> Question:
    z = rng.choice(np.arange(1, 6), 3, replace=False)
    p = solution.softmax(z[None])[0, 0]
    return Numeric(
        f"A network's outputs for three classes are {num(z)}. What probability does softmax give the first class?",
        answer=p,
        within=0.005,
        wrong={z[0] / z.sum(): "Take the exponential of each output before dividing by the total."},
        explanation=f"The exponentials are {num(np.exp(z), 2)}. The first is {num(p)} of their total.",
    )


@question
def stacked_linear_layers(rng: Generator) -> Question:
    (a, c, e), (b, d) = rng.choice([-3, -2, 2, 3, 4], 3), rng.integers(1, 6, 2)
    return Numeric(
        f"""
        Three layers have no activation: $h = {a}x + {b}$, then $g = {c}h + {d}$, then $y = {e}g$. Together they
        make one straight line in $x$. What is its slope?
        """,
        answer=int(a * c * e),
        wrong={int(a + c + e): "Each layer multiplies what the last one gave it."},
        explanation=f"The slopes multiply, to {a * c * e}. Without activations, depth adds nothing to a linear model.",
    )


@question
def what_deep_adds() -> Question:
    return Choice(
        "What does a deep network have that a network with one hidden layer lacks?",
        answer="Features that are built from other learned features",
        wrong={
            "The ability to fit a relation that is not a straight line": "One hidden layer can already do that.",
            "A loss with one minimum, which training is sure to find": "Neither has that.",
            "Protection from overfitting when there are few rows": "More parameters call for more data.",
        },
        explanation="Deep means many layers. Early ones find features such as edges, and later ones combine them.",
    )


@question
def one_training_step() -> Question:
    return Order(
        "Put one step of training a network with one hidden layer in order.",
        answer=[
            "Work out the hidden neurons' values",
            "Work out the predictions",
            "Find the error at the output",
            "Pass the error back to the hidden layer",
            "Move the hidden layer's weights against their gradient",
        ],
        explanation="Values flow forwards and errors flow backwards. A weight moves once its gradient is known.",
    )


@question
def when_to_use_a_network() -> Question:
    return Match(
        "Match each job with the approach that suits it best.",
        answer={
            "Recognise spoken words, given a million labelled recordings": "A deep network",
            "Estimate and explain the effect of price on sales, from 60 rows": "Linear regression",
            "Work out the tax due under a published schedule": "Explicit rules",
        },
        wrong=["Logistic regression"],
        explanation="Networks pay off where nobody can write the rule down and examples are plentiful.",
    )
