import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Multiple, Numeric, Order, Question, num, pick, question, require, table

from . import mistakes, solution


@question
def best_vertex(rng: Generator) -> Question:
    corner, c = rng.integers(2, 7, 2), rng.choice(np.arange(2, 9), 2, replace=False)
    A = np.array([[1, rng.integers(2, 4)], [rng.integers(2, 4), 1]])
    b = A @ corner
    vertices = np.array([[0, 0], [b[1] / A[1, 0], 0], corner, [0, b[0] / A[0, 1]]])
    return Numeric(
        rf"What is the largest value of ${c[0]}x + {c[1]}y$ with $x + {A[0, 1]}y \le {b[0]}$, "
        rf"${A[1, 0]}x + y \le {b[1]}$ and $x, y \ge 0$?",
        answer=np.max(vertices @ c),
        explanation=f"The vertices are {num(vertices)}. There the objective is {num(vertices @ c)}.",
    )


@question
def best_projects(rng: Generator) -> Question:
    cost, value, budget = rng.integers(3, 9, 4), rng.integers(6, 20, 4), rng.integers(10, 14, 1)
    best, greedy = (
        solution.solve_binary(value, cost[None], budget),
        mistakes.greedy_ratio(value, cost[None], budget),
    )
    return Numeric(
        f"Each project is done whole or not at all, and the budget is {budget[0]}. What is the most value "
        f"that it can buy? {table({'Project': range(1, 5), 'Cost': cost, 'Value': value}, across=True)}",
        answer=value @ best,
        wrong={value @ greedy: mistakes.greedy_ratio},
        explanation=f"Of the affordable sets, none beats {{{num(1 + np.flatnonzero(best))}}}.",
    )


@question(tests="Newton's method works on any convex function")
def newton_step(rng: Generator) -> Question:
    x = rng.integers(12, 26) / 10
    return Numeric(
        rf"The convex function $f(x) = \sqrt{{1 + x^2}}$ has $f' = x / f$ and $f'' = 1 / f^3$. Where does one "
        f"full Newton step from $x = {x}$ land?",
        answer=-(x**3),
        wrong={
            0: "That is the minimum, but one step reaches it only on a quadratic.",
            x - x / np.hypot(1, x): mistakes.hessian_ignored,
        },
        explanation=f"$x - f'/f'' = x - x(1 + x^2) = -x^3$. That is further from the minimum at 0 than {x} "
        "was: full steps can diverge on a convex function, unless a line search shortens them.",
    )


@question(tests="Robust means best on average")
def robust_plan(rng: Generator) -> Question:
    costs, probs = 5 * rng.integers(2, 20, (3, 2)), np.array([0.8, 0.2])
    names, worst = ["Rent", "Buy", "Share"], costs.max(axis=1)
    robust, cheap = (solution.choose_plan(costs, probs, rule) for rule in ("worst", "expected"))
    require(robust != cheap and len(set(worst)) == len(set(costs @ [4, 1])) == 3)
    return Choice(
        "These are three plans' costs in two scenarios. Which does robust optimisation choose? "
        + table({"Plan": names, "Usual year (80%)": costs[:, 0], "Odd year (20%)": costs[:, 1]}),
        answer=names[robust],
        among=names,
        wrong={names[cheap]: "That has the least expected cost, which is a different criterion."},
        explanation=f"A robust choice looks at each plan's worst case, whatever its probability: {num(worst)}.",
    )


@question
def logic_in_binaries(rng: Generator) -> Question:
    rules = {
        "at most one of the two is built": r"$x + y \le 1$",
        "at least one of the two is built": r"$x + y \ge 1$",
        "the depot is built only if the road is": r"$x \le y$",
        "the road is built only if the depot is": r"$x \ge y$",
    }
    rule = pick(rng, rules)
    return Choice(
        f"$x$ is 1 if a depot is built and $y$ is 1 if a road is; otherwise they are 0. Which says that {rule}?",
        answer=rules[rule],
        among=rules.values(),
        explanation=f"Try all four pairs of 0 and 1: {rules[rule]} forbids just the one that breaks the rule.",
    )


@question
def classify_a_model(rng: Generator) -> Question:
    a, b, c = rng.choice(np.arange(2, 10), 3, replace=False)
    return Match(
        r"What is the narrowest class of each problem? In all of them $0 \le x, y \le 10$.",
        answer={
            rf"Maximise ${a}x + {b}y$ with $x + y \le {c}$": "Linear",
            rf"Minimise ${a}x^2 + y^2$ with $x + y \ge {c}$": "Convex quadratic",
            rf"Maximise ${b}x + {c}y$ with $x + y \le {a}$, both whole": "Integer",
            rf"Minimise $\sin({a}x) + y$ with $x + y \ge {b}$": "General non-convex",
        },
        explanation="Look at the objective, the constraints and the variables. Positive squares are convex, "
        "and a sine has many local minima.",
    )


@question(tests="A convex objective makes a convex program")
def is_it_convex() -> Question:
    return Multiple(
        "You minimise $(x - 1)^2 + y^2$. Under which constraints, taken singly, is that a convex program?",
        answer=[r"$x^2 + y^2 \le 4$", r"$x + y \ge 3$", r"$|x| \le 2$"],
        wrong={r"$x^2 + y^2 \ge 4$": "A line between two points outside a disc can pass through it."},
        explanation="The feasible set must be convex too, as a disc, a half-plane and a strip are. Only then is "
        "every local optimum sure to be global.",
    )


@question(tests="Some integer programs are unsolvable because of tree search")
def why_integers_are_hard() -> Question:
    return Choice(
        "A solver has spent hours on a program with 500 binary variables. Which account is right?",
        answer="It has an exact answer, but the problem is NP-hard",
        wrong={
            "Tree search has made it impossible to solve exactly": "Branch and bound is the remedy, not the cause.",
            "Rounding its relaxation would give the same answer": "Rounding can be infeasible or far from best.",
            "With so many variables, no optimum need exist": "Among finitely many feasible vectors, one is best.",
        },
        explanation="Trying every vector would solve it, given time. Branch and bound skips most of them, but "
        "no known method is fast on every such problem.",
    )


@question
def order_of_difficulty() -> Question:
    return Order(
        "Order these kinds of problem from the easiest to solve, as a rule, to the hardest.",
        answer=["Linear", "Convex quadratic", "General convex", "Integer linear", "General non-convex"],
        explanation="In the first three, any local optimum is global. Whole numbers call for a search, which "
        "linear relaxations can at least bound.",
    )


@question
def fitting_as_optimisation() -> Question:
    return Match(
        "A line $a + bx$ is fitted by least squares, with a slope that may not be negative. In the "
        "optimisation model, what is each of these?",
        answer={
            "$a$ and $b$": "Variables",
            "The observed $x$ and $y$": "Constants",
            "The sum of squared errors": "Objective",
            r"$b \ge 0$": "Constraint",
        },
        explanation="A statistician's variables are fixed data to the optimiser, which chooses the coefficients.",
    )
