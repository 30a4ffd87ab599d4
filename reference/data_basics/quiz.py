import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Multiple, Numeric, Order, Question, Solver, code, num, pick, question

from . import mistakes, solution

solve = Solver(solution, mistakes)


def _one_of_each(rng: Generator, examples: dict[str, list[str]]) -> dict[str, str]:
    return {pick(rng, cases): kind for kind, cases in examples.items()}


@question
def kinds_of_question(rng: Generator) -> Question:
    examples = {
        "Descriptive": ["Which branches lost customers last year?", "How long did repairs take in May?"],
        "Predictive": ["How many beds will be full on Friday?", "Is this applicant likely to default?"],
        "Prescriptive": ["Which routes should our vans take?", "What price should we set for each seat?"],
    }
    return Match(
        "What kind of question is each?",
        answer=_one_of_each(rng, examples),
        explanation="Description says what happened, prediction what will happen, and prescription what to do.",
    )


@question
def kinds_of_data(rng: Generator) -> Question:
    examples = {
        "Quantitative": ["A parcel's weight in grams", "The number of calls made in a day"],
        "Categorical, with many values": ["A five-digit postcode", "The number of a bus route"],
        "Binary": ["Whether a loan was repaid, coded 0 or 1", "A test's outcome, pass or fail"],
        "Unstructured": ["The text of a complaint", "A recording of a support call"],
    }
    return Match(
        "Give the best description of each kind of value.",
        answer=_one_of_each(rng, examples),
        explanation="""Go by meaning, not by storage. Digits are quantitative only if arithmetic on them makes
            sense: the average of two postcodes or bus routes is no such thing.""",
    )


@question
def which_learning(rng: Generator) -> Question:
    examples = {
        "Supervised, on unrelated rows": [
            "Learn to flag spam from messages that are already labelled",
            "Learn to price a car from a random sample of yesterday's sales",
        ],
        "Supervised, on a time series": [
            "Learn to forecast tomorrow's demand from each past day's",
            "Learn to predict a river's level from its hourly record",
        ],
        "Unsupervised": [
            "Sort customers into segments that nobody has defined",
            "Find groups of similar articles in an unlabelled archive",
        ],
    }
    return Match(
        "Which setting is each problem in?",
        answer=_one_of_each(rng, examples),
        explanation="""Learning is supervised if past data holds the answer to be predicted. In a time series the
            rows are one thing measured repeatedly, so their order matters.""",
    )


@question
def cell_of_an_r_matrix(rng: Generator) -> Question:
    nrow, ncol = pick(rng, [(2, 6), (3, 4), (4, 3), (6, 2)])
    values = rng.choice(np.arange(10, 50), pick(rng, [4, 6]), replace=False)
    row, column = int(rng.integers(1, nrow + 1)), int(rng.integers(2, ncol + 1))
    cell = solve(lambda s: int(s.r_matrix(values, nrow, ncol)[row - 1, column - 1]))
    program = f"m <- matrix(c({num(values)}), nrow = {nrow}, ncol = {ncol}); m[{row}, {column}]"
    return Numeric(
        f"What number does this line of R give? {code(program, 'r')}",
        answer=cell,
        explanation=f"""R fills down the columns and recycles the values, so column {column} is
            {num(solution.r_matrix(values, nrow, ncol)[:, column - 1])}. Counting from 1, row {row} holds {cell}.""",
    )


@question
def translate_a_negative_index(rng: Generator) -> Question:
    k = int(rng.integers(2, 6))
    return Choice(
        f"`v` is a vector of 12 numbers. Which Python means the same as R's `v[-{k}]`?",
        answer=f"`np.delete(v, {k - 1})`",
        wrong={
            f"`np.delete(v, {k})`": "R counts from 1, and Python from 0.",
            f"`v[-{k}]`": mistakes.negative_from_the_end,
            f"`v[{k}:]`": "Only the one element is left out.",
            f"`np.delete(v, -{k})`": "R counts from the front, even for a negative position.",
        },
        explanation=f"In R it is all of `v` except element {k}, which Python calls index {k - 1}.",
    )


@question
def mean_with_gaps(rng: Generator) -> Question:
    values = rng.integers(2, 30, 4)
    shown = ", ".join(rng.permutation([*map(str, values), "None", "None"]))
    return Numeric(
        f"What does `pd.Series([{shown}]).mean()` give?",
        answer=values.mean(),
        wrong={values.sum() / 6: "A missing value is not a 0, and is not counted."},
        explanation=f"pandas skips missing values in both the total and the count: {values.sum()} / 4.",
    )


@question
def mixing_numbers_and_text() -> Question:
    return Choice(
        'What do R\'s `c(1, "two", 3)` and Python\'s `np.array([1, "two", 3])` hold?',
        answer="Three pieces of text, the numbers too",
        wrong={
            "Two numbers and one piece of text": "That takes a list. A vector has one type.",
            "Two numbers and a missing value": "That happens only if you ask to convert to numbers.",
            "Nothing: both raise an error": "Both convert without a word.",
        },
        explanation='A vector has one type, and only text can represent all three. So 1 becomes `"1"`.',
    )


@question(tests="R lists have no keys")
def facts_about_r() -> Question:
    return Multiple(
        "Which statements about R are true?",
        answer=[
            "A list's elements can be named, and fetched as in `s$age`",
            "`matrix(1:4, 2, 3)` recycles its values, with a warning",
            "`ggplot2::ggplot` names a function within a package",
            "`v[-1]` is all of `v` but its first element",
        ],
        wrong={
            "`matrix(1:6, 2, 3)` has 1, 2, 3 as its first row": "It fills by column, so that row is 1, 3, 5.",
            "`x <- 1 y <- 2` is a valid line with two statements": "They need a semicolon between them.",
        },
        explanation="""A named list is R's dict. `matrix` fills by column and recycles, warning here because 4 does
            not divide 6. `package::name` is like Python's `module.name`. A negative position is left out.""",
    )


@question
def senses_of_model() -> Question:
    return Match(
        'Each of these gets called "the model". In which sense?',
        answer={
            "Logistic regression": "A family",
            "Fuel use as a linear function of weight and speed": "A specification",
            "Fuel use = 1.2 + 0.004 × weight + 0.03 × speed": "A fitted equation",
        },
        explanation="A family is a general form, a specification picks its variables, and fitting gives the numbers.",
    )


@question
def steps_of_modelling() -> Question:
    return Order(
        "A bank wants shorter queues. Put the steps of modelling in order.",
        answer=[
            "Describe arrivals and service with rates and equations",
            "Solve the equations for the mean wait",
            "Tell the manager how many desks to open",
        ],
        explanation="Abstract the situation into mathematics, analyse that, then translate the result back.",
    )
