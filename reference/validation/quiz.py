import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Numeric, Order, Question, num, pick, question, require, table

from . import mistakes, solution


@question
def number_of_fits(rng: Generator) -> Question:
    candidates, k, n = int(rng.integers(3, 9)), pick(rng, [4, 5, 10]), 20 * int(rng.integers(2, 9))
    method, folds = pick(rng, [(f"{k}-fold", k), ("leave-one-out", n)])
    return Numeric(
        f"""You compare {candidates} models by {method} cross-validation on {n} rows, then fit the winner to all
        {n}. How many fits is that in total?""",
        answer=candidates * folds + 1,
        wrong={
            candidates * folds: "Count the final fit too.",
            candidates * (folds - 1) + 1: "Every fold is held out once, and each needs its own fit.",
        },
        explanation=f"Each model is fitted once for each of {folds} folds: {candidates} × {folds}, and then 1 more.",
    )


@question
def rows_to_train_on(rng: Generator) -> Question:
    k = int(rng.integers(4, 9))
    n = k * int(rng.integers(8, 20)) + int(rng.integers(1, k))
    train, val = solution.kfold_indices(n, k)[0]
    return Numeric(
        f"""{n} rows are cut into {k} folds as evenly as possible, the larger folds first. How many rows is the
        model fitted to while the first fold is held out?""",
        answer=len(train),
        wrong={
            len(val): "That is the fold itself.",
            n - n // k: "The first fold takes one of the spare rows.",
        },
        explanation=f"""{n} = {k} × {n // k} + {n % k}, so the first fold has {len(val)} rows, which leaves
            {len(train)}.""",
    )


@question
def leave_one_out_by_hand(rng: Generator) -> Question:
    y = 2 * rng.choice(9, 3, replace=False)
    predictions = (y.sum() - y) / 2
    mse = np.mean((y - predictions) ** 2)
    return Numeric(
        f"A model predicts the mean of its training responses. Find its leave-one-out MSE on {num(y)}.",
        answer=mse,
        wrong={y.var(): mistakes.fitted_to_every_row, 3 * mse: "That is the sum of the squared errors."},
        explanation=f"""Each value is predicted by the mean of the other two: {num(predictions)}. The errors are
            {num(y - predictions)}, and their squares average {num(mse)}.""",
    )


@question
def score_to_report(rng: Generator) -> Question:
    train = np.sort(rng.choice(np.arange(10, 30), 4, replace=False))[::-1]
    val, test = rng.choice(np.arange(31, 60), (2, 4), replace=False)
    best = val.argmin()
    require(best not in (test.argmin(), 3))
    columns = {"Degree": [1, 2, 3, 4], "Training MSE": train, "Validation MSE": val, "Test MSE": test}
    return Numeric(
        f"""Four polynomials were scored on all three sets. Choose one properly. What MSE should you report as
        its expected error on new data? {table(columns)}""",
        answer=int(test[best]),
        wrong={
            val[best]: mistakes.validation_score_reported,
            test.min(): mistakes.chosen_on_test,
            train[best]: "That is the error on the rows that it was fitted to.",
        },
        explanation=f"""Degree {best + 1} has the least validation MSE, so it is chosen, and its test MSE is
            {test[best]}. Switching to a better test score would turn the test set into a validation set.""",
    )


@question
def rotation_meets_a_cycle(rng: Generator) -> Question:
    data, cycle, part = pick(rng, [("daily", 7, "days of the week"), ("monthly", 12, "months of the year")])
    length = pick(rng, [5, 7, 14] if cycle == 7 else [4, 5, 6])
    test = solution.rotation_split(cycle * length, ["train"] * (length - 1) + ["test"])["test"]
    covered = len(set(test % cycle))
    return Numeric(
        f"""Ten years of {data} sales are split by a rotation of length {length}, whose last row goes to the test
        set. How many different {part} does the test set hold?""",
        answer=covered,
        explanation=f"""Steps of {length} round a cycle of {cycle} reach {cycle} / gcd({length}, {cycle}) =
            {covered} of its places. A rotation covers a cycle only if their lengths share no factor.""",
    )


@question(tests="Cross-validation makes a test set unnecessary")
def best_cross_validated_score() -> Question:
    return Choice(
        """You try 200 models by 10-fold cross-validation on all your data, and keep the one with the least
        error. As an estimate of the winner's error on new data, what is that error likely to be?""",
        answer="Too low, since the winner was partly picked for its luck",
        wrong={
            "Unbiased, since every prediction was for a held-out row": "Those same rows then chose the winner.",
            "Too high, since the least of many errors overstates the rest": "A minimum errs on the low side.",
            "Unbiased, since luck cancels out over as many as 200 models": "It would in a mean, not in a minimum.",
        },
        explanation="""Each score is true error plus noise, and the least tends to have kind noise. An honest
            figure needs rows that took no part in the choice: a test set, or the outer folds of nested
            cross-validation.""",
    )


@question
def steps_in_order() -> Question:
    return Order(
        "Put the steps of choosing a model by cross-validation in order.",
        answer=[
            "Set the test rows aside",
            "Cross-validate every candidate",
            "Choose the least average error",
            "Fit the winner to all the non-test rows",
            "Score the test rows",
        ],
        explanation="The test rows take no part until the one final model exists, and are then used once.",
    )


@question
def jobs_of_the_sets() -> Question:
    return Match(
        "With three sets, which one is used for each job?",
        answer={
            "Estimating a regression's slopes": "Training",
            "Choosing a polynomial's degree": "Validation",
            "Deciding between a tree and a line": "Validation",
            "Quoting the final model's error": "Test",
        },
        explanation="Training fits coefficients, validation makes every choice among models, and test only reports.",
    )


@question
def customary_shares(rng: Generator) -> Question:
    training = pick(rng, [50, 60, 70])
    held_out = (100 - training) // 2
    return Choice(
        "You have ample data and several models to compare. Which split is customary?",
        answer=f"{training}% training, {held_out}% validation, {held_out}% test",
        wrong={
            f"{held_out}% training, {training}% validation, {held_out}% test": "Fitting needs the most rows.",
            f"{training}% training, {100 - training}% validation, 0% test": "Nothing is left for an honest score.",
            f"{training}% training, 0% validation, {100 - training}% test": "The test set would have to choose.",
        },
        explanation="""With three sets, training takes 50 to 70% and the others share the rest. With a single
            model, two sets suffice and training takes 70 to 90%.""",
    )
