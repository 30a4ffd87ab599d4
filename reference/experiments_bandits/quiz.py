import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Choice,
    Match,
    Multiple,
    Numeric,
    Question,
    Solver,
    num,
    pick,
    question,
    require,
    table,
)

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def z_of_a_test(rng: Generator) -> Question:
    n, x_a, lift = pick(rng, [200, 400, 500]), int(rng.integers(20, 60)), int(rng.integers(8, 30))
    pooled, z = (
        (2 * x_a + lift) / (2 * n),
        solve(lambda s: s.ab_test(x_a, n, x_a + lift, n)[0], mistakes.a_less_b),
    )
    return Numeric(
        f"Page A gets {x_a} orders from {n} visitors, and page B gets {x_a + lift} from another {n}. "
        "What is the pooled z for B less A?",
        answer=z,
        explanation=f"The pooled rate is {num(pooled, 5)}, so the standard error is "
        f"{np.sqrt(pooled * (1 - pooled) * 2 / n):.5f}. The difference, {num(lift / n, 4)}, is {z} times that.",
    )


@question(tests="A fractional design has fewer factors")
def count_runs(rng: Generator) -> Question:
    k, (name, cut) = int(rng.integers(5, 9)), pick(rng, [("half", 1), ("quarter", 2)])
    runs = 2 ** (k - cut)
    return Choice(
        f"What does a {name} fraction of the two-level factorial design for {k} factors look like?",
        answer=f"{runs} runs that vary {k} factors",
        wrong={
            f"{runs} runs that vary {k - cut} factors": "A fraction drops runs. Every factor stays in.",
            f"{2**k} runs that vary {k} factors": "That is the full design.",
            f"{2 * k} runs that vary {k} factors": "Combinations multiply: they do not add.",
        },
        explanation=f"The full design has $2^{k} = {2**k}$ runs. The fraction keeps {runs} of them and all of "
        "the factors, so some effects are aliased.",
    )


@question(tests="Balance means that factors appear equally often")
def is_it_balanced(rng: Generator) -> Question:
    verdicts = [
        "Yes",
        "No: a factor is high more often than low",
        "No: levels are even, but their pairs are not",
    ]
    kind, design = int(rng.integers(3)), solution.factorial_design(3, half=True)
    if kind == 1:
        design[0, 0] = 1
    if kind == 2:
        design[:, 2] = -design[:, 0]
    design = rng.permutation(rng.permutation(design), axis=1)
    return Choice(
        f"Is this design balanced? {table(dict(zip(['Heat', 'Time', 'Salt'], design.T, strict=True)))}",
        answer=verdicts[kind],
        among=[*verdicts, "No: a design needs all eight runs for that"],
        explanation="In a balanced design of four runs, each column has each level twice, and every two "
        "columns show each of the four pairs of levels once. It need not have every combination of all three.",
    )


@question
def effect_by_hand(rng: Generator) -> Question:
    design = solution.factorial_design(2)
    y = 40 + design @ rng.integers(2, 9, 2) + rng.integers(-2, 3, 4)
    runs = table({"Heat": design[:, 0], "Time": design[:, 1], "Yield": y})
    return Numeric(
        f"What is the main effect of heat, from low to high? {runs}",
        answer=solve(lambda s: s.main_effects(design, y)[0], mistakes.effect_halved),
        explanation=f"The mean yield is {num(y[2:].mean())} at high heat and {num(y[:2].mean())} at low. The "
        "regression slope would be half of the difference.",
    )


@question
def f_from_sums(rng: Generator) -> Question:
    k, size, between, within = (int(value) for value in rng.integers([3, 4, 20, 40], [6, 9, 90, 150]))
    return Numeric(
        f"An experiment has {k} groups of {size}. The sum of squares is {between} between groups and "
        f"{within} within them. What is F?",
        answer=between / (k - 1) / (within / (k * size - k)),
        wrong={between / within: mistakes.sums_not_means},
        explanation=f"Divide each by its degrees of freedom: ({between}/{k - 1}) / ({within}/{k * size - k}).",
    )


@question
def chance_of_best_arm(rng: Generator) -> Question:
    arms, eps = int(rng.integers(3, 7)), pick(rng, [0.1, 0.2, 0.3, 0.4])
    return Numeric(
        rf"Epsilon-greedy with $\epsilon = {eps}$ explores evenly over all {arms} arms. What is the chance "
        "that it next plays the arm with the best mean so far?",
        answer=1 - eps + eps / arms,
        within=0.002,
        wrong={1 - eps: mistakes.best_arm_skipped},
        explanation=f"It exploits, or explores and lands there anyway: {num(1 - eps)} + {eps}/{arms}.",
    )


@question
def next_arm(rng: Generator) -> Question:
    counts, means = rng.integers(5, 60, 3), rng.integers(20, 80, 3) / 100
    bounds, names = means + np.sqrt(2 * np.log(counts.sum()) / counts), ["Red", "Green", "Blue"]
    require(np.diff(np.sort(bounds))[-1] > 0.03)
    return Choice(
        f"Which arm does UCB1 play next? {table({'Arm': names, 'Plays': counts, 'Mean reward': means})}",
        answer=names[solution.ucb1_choice(counts, means)],
        among=names,
        explanation=rf"With $N = {counts.sum()}$, mean plus $\sqrt{{2 \ln N / n}}$ comes to {num(bounds, 2)}.",
    )


@question
def name_the_block() -> Question:
    return Match(
        "Two fertilisers are tried in five fields whose soils differ. Each field is halved, and a coin "
        "decides which half gets which. What part does each of these play?",
        answer={
            "The fertiliser": "Factor",
            "The field": "Block",
            "The harvest": "Response",
            "The coin": "Randomisation",
        },
        explanation="The fields differ in ways that are of no interest, so the fertilisers are compared "
        "within each. The coin controls for whatever differs between the halves.",
    )


@question
def sound_ab_test() -> Question:
    return Multiple(
        "Which of these help an ordinary A/B test to give a sound answer?",
        answer=[
            "Visitors are assigned at random",
            "The sample is like the whole population",
            "The number of visitors is fixed beforehand",
        ],
        wrong={"It stops once p first dips below 0.05": "Repeated looks give far more than 5% false alarms."},
        explanation="Randomising makes the groups comparable, and a representative sample lets the result "
        "carry over. A fixed sample size keeps false alarms at the stated rate.",
    )


@question
def fixed_test_or_bandit() -> Question:
    return Match(
        "Which approach suits each aim?",
        answer={
            "Get the most clicks from five headlines while the story is fresh": "A bandit",
            "Report, with an interval, how much a new checkout lifts sales": "A fixed A/B test",
            "Screen seven oven settings in only sixteen bakes": "A fractional factorial design",
        },
        wrong=["A full factorial design"],
        explanation="A bandit earns while it learns, but starves weak arms of data. A fixed test measures "
        "one difference well. Seven factors in full would take 128 bakes.",
    )
