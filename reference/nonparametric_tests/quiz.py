import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Multiple, Numeric, Question, Solver, num, pick, question, table

from . import mistakes, solution

solve = Solver(solution, mistakes)

STUDIES = [
    ("Two classifiers label the same 200 images, each one rightly or wrongly.", 2, True, "binary"),
    (
        "Twelve people's blood pressure is taken before and after a diet; a few changes are huge.",
        2,
        True,
        "ranks",
    ),
    ("Nine patients and ten others, on another drug, rate their pain from 1 to 10.", 2, False, "ranks"),
    ("Of 30 parts, 6 are faulty, though the maker claims a rate of 5%.", 1, False, "binary"),
    ("Separate panels rate four recipes as poor, fair, good or superb.", 4, False, "ranks"),
    ("Twenty tyres' wear is measured by two gauges; the differences look normal.", 2, True, "means"),
]


@question
def pick_the_test(rng: Generator) -> Question:
    story, n_samples, paired, measure = pick(rng, STUDIES)
    name = solution.choose_test(n_samples, paired, measure)
    design = "paired samples" if paired else "one sample" if n_samples == 1 else "independent samples"
    return Choice(
        f"{story} Which test suits best?",
        answer=name,
        among=["binomial", "McNemar", "paired t", "signed-rank", "Mann-Whitney", "Kruskal-Wallis"],
        explanation=f"The study has {design}, and calls for a test on "
        f"{'yes-or-no outcomes' if measure == 'binary' else measure}: the {name} test.",
    )


@question
def rank_of_a_tie(rng: Generator) -> Question:
    values, copies = rng.choice(np.arange(10, 40), 5, replace=False), int(rng.integers(1, 3))
    x, tied = rng.permutation([*values, *[values[0]] * copies]), values[0]
    below, place = np.sum(x < tied), list(x).index(tied)
    return Numeric(
        f"What is the midrank of {tied} among {num(x)}?",
        answer=solve(lambda s: s.midranks(x)[place], mistakes.ties_lowest),
        explanation=f"Its copies take the places {below + 1} to {below + 1 + copies}, and share their average.",
    )


@question
def signed_rank_by_hand(rng: Generator) -> Question:
    d = rng.permutation([0, *rng.choice(np.arange(1, 12), 5, replace=False) * [1, 1, 1, -1, -1]])
    before, kept = rng.integers(40, 70, 6), d[d != 0]
    ranks = solution.midranks(np.abs(kept))
    scores = table({"Pupil": range(1, 7), "Before": before, "After": before + d}, across=True)
    return Numeric(
        rf"Find the signed-rank statistic $\min(W_+, W_-)$ of these paired scores. {scores}",
        answer=solve(lambda s: int(s.signed_rank(before + d, before)), mistakes.zeros_ranked),
        explanation=f"Without the zero, the differences are {num(kept)}, and their sizes rank {num(ranks)}. "
        f"So $W_+ = {num(ranks[kept > 0].sum())}$ and $W_- = {num(ranks[kept < 0].sum())}$.",
    )


@question
def u_by_hand(rng: Generator) -> Question:
    x, y = np.split(rng.choice(np.arange(10, 30), 6, replace=False), 2)
    y = rng.permutation([*y, x[0]])
    wins = [solution.mann_whitney_u(x[[i]], y) for i in range(3)]
    return Numeric(
        f"Sample $x$ is {num(x)} and sample $y$ is {num(y)}. What is the Mann-Whitney $U$ of $x$?",
        answer=solve(lambda s: s.mann_whitney_u(x, y), mistakes.rank_sum, mistakes.ties_lost),
        explanation=f"The values of $x$ beat {num(wins)} values of $y$, with a half for the tie. Add these up.",
    )


@question
def mcnemar_by_hand(rng: Generator) -> Question:
    both, neither, only_a, only_b = (int(count) for count in rng.integers([20, 5, 4, 0], [60, 15, 8, 3]))
    a, b = np.repeat([[1, 1], [0, 0], [1, 0], [0, 1]], [both, neither, only_a, only_b], axis=0).T
    p = solve(lambda s: s.mcnemar_p(a, b), mistakes.agreeing_pairs_counted)
    return Numeric(
        f"Two models classify the same cases. Both are right on {both} and both wrong on {neither}. Only "
        f"the first is right on {only_a}, and only the second on {only_b}. Find McNemar's exact two-sided p.",
        answer=p,
        within=0.001,
        wrong={p.value / 2: "That is one tail. Double it."},
        explanation=f"Only the {only_a + only_b} disagreements count. The chance of at most {only_b} heads in "
        f"that many fair tosses is {p.value / 2:.4f}, and p is twice that.",
    )


@question(tests="The signed-rank test involves normal data, or assumes nothing")
def remaining_assumption() -> Question:
    return Choice(
        "You test a median with the signed-rank test, on independent values. What else does it assume?",
        answer="That their distribution is symmetric",
        wrong={
            "That their distribution is normal": "Only the statistic is about normal, in large samples.",
            "Nothing, since it uses only ranks": "On skewed data it rejects the true median far too often.",
            "That there are at least 30 of them": "Exact p-values exist for small samples.",
        },
        explanation="It treats a difference of any size as equally likely to be positive or negative, which "
        "is symmetry. A long tail on one side gives that side the large ranks.",
    )


@question(tests="An unknown distribution rules out means, and rank tests compare medians")
def means_and_medians() -> Question:
    return Multiple(
        "Two large independent samples come from distributions of unknown shape. Which are true?",
        answer=["Their means can still be compared", "Mann-Whitney may reject though the medians are equal"],
        wrong={
            "Only a test on ranks is valid for them": "Large-sample and permutation tests of means are too.",
            "Mann-Whitney tests equal medians, whatever the shapes": "That holds only under a pure shift.",
        },
        explanation="Means of large samples are about normal. Mann-Whitney asks how often $x > y$, which can "
        "differ from a half when the medians agree but the shapes do not.",
    )


@question
def effect_of_an_outlier() -> Question:
    return Multiple(
        "The largest value in two samples, 95, is mistyped as 950. Which of these stay the same?",
        answer=["The Mann-Whitney $U$", "Every value's midrank"],
        wrong={
            "The two-sample $t$": "Both a mean and an SD change.",
            "The gap between the means": "One mean rises with the outlier.",
        },
        explanation="The value is still the largest, so no rank changes, nor does anything made from ranks.",
    )
