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

from ..datasets import tumours
from . import mistakes, solution

solve = Solver(solution, mistakes)


def _radii() -> tuple[np.ndarray, np.ndarray]:
    """Whether each is malignant, and the mean radius of its cell nuclei."""
    X, benign = tumours()
    return 1 - benign, X[:, 0]


@question
def probability_by_hand(rng: Generator) -> Question:
    theta, x = np.array([-rng.integers(1, 5), rng.integers(2, 10) / 10]), int(rng.integers(1, 9))
    z = theta[0] + theta[1] * x
    p = solve(lambda s: s.predict_proba(np.array([[x]]), theta)[0])
    return Numeric(
        f"A logistic model has intercept {num(theta[0])} and slope {num(theta[1])}. Find $P(y = 1)$ at $x = {x}$.",
        answer=p,
        within=0.005,
        wrong={np.exp(z): "Those are the odds. The probability is odds / (1 + odds)."},
        explanation=f"The score is $z = {num(z)}$, so $p = 1 / (1 + e^{{-z}}) = {p}$.",
    )


@question
def odds_ratio(rng: Generator) -> Question:
    slope, extra = int(rng.integers(2, 9)) / 10, int(rng.integers(2, 5))
    ratio = np.exp(slope * extra)
    return Numeric(
        f"""
        In a logistic model of default, the number of missed payments has the coefficient {slope}. With all
        else fixed, by what factor do {extra} more missed payments multiply the odds of default?
        """,
        answer=ratio,
        wrong={
            slope * extra: "That is the change in the log of the odds.",
            extra * np.exp(slope): "Each payment multiplies the odds again, so the factors multiply.",
        },
        explanation=f"The log-odds rise by {num(slope * extra)}, so the odds grow by $e^{{{num(slope * extra)}}}$.",
    )


@question
def rate_from_a_table(rng: Generator) -> Question:
    threshold, rate = int(rng.integers(24, 34)) / 2, pick(rng, ["sensitivity", "specificity"])
    counts = solution.confusion_rates(*_radii(), threshold)
    tp, fp, tn, fn = (counts[name] for name in ("tp", "fp", "tn", "fn"))
    right, missed, intruders = (tp, fn, fp) if rate == "sensitivity" else (tn, fp, fn)
    rows = {"": ["Malignant", "Benign"], "Called malignant": [tp, fp], "Called benign": [fn, tn]}
    return Numeric(
        f"""
        In the Wisconsin data, call a tumour malignant (positive) if the mean radius of its cell nuclei is at
        least {num(threshold)}. Find the {rate} of this rule. {table(rows)}
        """,
        answer=counts[rate],
        within=0.005,
        wrong={
            right
            / (right + intruders): "You divide by a column. Divide by the row of tumours truly in the class."
        },
        explanation=f"""
        It is the share of truly {"malignant" if rate == "sensitivity" else "benign"} tumours that are called
        correctly: {right} of {right + missed}.
        """,
    )


@question
def cost_from_a_table(rng: Generator) -> Question:
    tp, fn, fp, tn = (int(rng.integers(low, 3 * low)) for low in (40, 5, 20, 300))
    c_fp, c_fn = int(rng.integers(2, 9)), 10 * int(rng.integers(3, 12))
    return Numeric(
        f"""
        A needless fraud review costs {c_fp}, and a missed fraud costs {c_fn}. Right decisions cost nothing. Find
        the total cost. {table({"": ["Fraud", "Honest"], "Reviewed": [tp, fp], "Passed": [fn, tn]})}
        """,
        answer=c_fp * fp + c_fn * fn,
        wrong={c_fp * fn + c_fn * fp: "The errors are exchanged. A needless review is of an honest payment."},
        explanation=rf"FP is {fp} and FN is {fn}, so it is ${c_fp} \times {fp} + {c_fn} \times {fn}$.",
    )


@question(points=2, tests="AUC is the chance of a yes")
def auc_by_hand(rng: Generator) -> Question:
    positives, negatives = np.sort(rng.integers(3, 10, 3)) / 10, np.sort(rng.integers(1, 8, 4)) / 10
    require(np.isin(positives, negatives).any())
    y, scores = np.repeat([1, 0], [3, 4]), np.concatenate([positives, negatives])
    area, gaps = solve(lambda s: s.auc(y, scores)), positives[:, None] - negatives
    return Numeric(
        f"Three positive rows score {num(positives)}, and four negative rows score {num(negatives)}. Find the AUC.",
        answer=area,
        wrong={3 / 7: "That is the share of positives, on which the AUC does not depend."},
        explanation=f"""
        Of the 12 pairs, the positive wins {np.sum(gaps > 0)} and ties {np.sum(gaps == 0)}. A tie counts a half,
        so the AUC is {area}.
        """,
    )


@question(tests="AUC is the chance of a yes")
def meaning_of_auc() -> Question:
    return Choice(
        "A model of who will cancel a subscription has an AUC of 0.8. What has a chance of 80%?",
        answer="A random canceller outscores a random stayer",
        wrong={
            "A random customer cancels rather than stays": "That is the base rate, which the AUC ignores.",
            "A random customer is classified correctly": "That is accuracy, which needs a threshold.",
            "A customer flagged by the model goes on to cancel": "That is precision, which needs a threshold.",
        },
        explanation="The AUC is the share of positive-negative pairs in the right order, ties counting half.",
    )


@question
def moving_the_threshold(rng: Generator) -> Question:
    before, after = rng.choice(np.arange(2, 9), 2, replace=False) / 10
    with_threshold, against = ["Specificity", "False negatives"], ["Sensitivity", "False positives"]
    rises, falls = (with_threshold, against) if after > before else (against, with_threshold)
    return Multiple(
        f"A model's threshold for calling a row positive goes from {before} to {after}. Which of these can rise?",
        answer=rises,
        wrong=dict.fromkeys(falls, "This can only fall or stay level.")
        | {"AUC": "It covers all thresholds at once."},
        explanation=f"""
        {"Fewer" if after > before else "More"} rows are called positive, in both classes. That moves along the
        ROC curve, and leaves the curve itself unchanged.
        """,
    )


@question
def model_for_a_probability() -> Question:
    return Match(
        "Match each goal with the model that suits it.",
        answer={
            "The chance that a patient is readmitted": "Logistic regression",
            "The number of days that a patient stays": "Linear regression",
            "A yes or no from the widest gap between two classes": "Support vector machine",
        },
        wrong=["A constant model"],
        explanation="A line can predict below 0 or above 1, and an SVM gives no probability. The logit model does.",
    )
