import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Multiple, Numeric, Question, Solver, num, pick, question, table

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def count_the_columns(rng: Generator) -> Question:
    p = int(rng.integers(3, 11))
    width = solve(
        lambda s: s.poly2(np.ones((1, p))).shape[1], mistakes.no_interactions, mistakes.products_twice
    )
    return Numeric(
        f"How many columns has the degree-2 expansion of {p} inputs, counting the column of ones?",
        answer=width,
        explanation=f"The ones, {p} inputs, {p} squares and {p * (p - 1) // 2} products of pairs make {width}.",
    )


@question(tests="Degree-2 expansion appends 1, a, b, a², b², ab")
def expand_a_row(rng: Generator) -> Question:
    row = rng.choice(np.arange(2, 10), (1, 2), replace=False)
    return Choice(
        f"What row does scikit-learn's `PolynomialFeatures(2)` make of the row {num(row[0])}?",
        answer=solve(lambda s: s.poly2(row)[0]),
        wrong={
            num([*row[0], *solution.poly2(row)[0]]): "It returns a new matrix, with each input in it once."
        },
        explanation="The order is $1, a, b, a^2, ab, b^2$.",
    )


@question(tests="With powers and interactions, one weight is the effect of a")
def effect_with_an_interaction(rng: Generator) -> Question:
    own, other, square, cross = rng.integers(2, 8, 4)
    a, b = rng.integers(1, 6, 2)
    change = int(own + square * (2 * a + 1) + cross * b)
    return Numeric(
        rf"""A model is $\hat{{y}} = 10 + {own}a + {other}b + {square}a^2 + {cross}ab$. By how much does the
        prediction change when $a$ goes from {a} to {a + 1}, with $b$ held at {b}?""",
        answer=change,
        wrong={
            own: "$a^2$ and $ab$ change along with $a$.",
            change - cross * b: "The interaction changes too.",
        },
        explanation=f"""$a$ rises by 1, $a^2$ by {2 * a + 1} and $ab$ by {b}: {own} + {square} × {2 * a + 1} +
            {cross} × {b} = {change}. No single weight is the effect of $a$.""",
    )


@question
def predict_from_dummies(rng: Generator) -> Question:
    intercept, slope, area = (
        10 * int(rng.integers(20, 50)),
        int(rng.integers(4, 9)),
        10 * int(rng.integers(4, 9)),
    )
    effects = {"north": 0, "east": 10 * int(rng.integers(2, 9)), "west": -10 * int(rng.integers(2, 9))}
    district = pick(rng, effects)
    terms = {
        "Term": ["Intercept", "area", "east", "west"],
        "Weight": [intercept, slope, *list(effects.values())[1:]],
    }
    rent = intercept + slope * area + effects[district]
    return Numeric(
        f"""A model of rent uses area and dummies for the district: north, east or west. Predict the rent of a flat
        in the {district} with an area of {area}. {table(terms, across=True)}""",
        answer=rent,
        wrong={rent - intercept: "The intercept applies to every district."},
        explanation=f"""North has no dummy, so it is the base. The {district} differs from it by {effects[district]},
            which is added to {intercept} + {slope} × {area} to give {rent}.""",
    )


@question(tests="The weight on ln x is the effect of a 1% rise in x")
def level_log(rng: Generator) -> Question:
    beta, pct = 10 * int(rng.integers(3, 10)), pick(rng, [1, 10, 20, 50])
    change = solution.log_feature_effect(beta, pct)
    # At 1% the shortcut is as good as exact.
    shortcut = {beta * pct / 100: mistakes.small_change_shortcut} if pct > 1 else {}
    return Numeric(
        rf"""A model is $\text{{sales}} = 120 + {beta} \ln(\text{{spend}})$. Find the exact change in predicted
        sales when spend rises by {pct}%.""",
        answer=change,
        wrong={beta * pct: mistakes.weight_per_percent, **shortcut},
        explanation=rf"The log rises by $\ln {num(1 + pct / 100)}$, and {beta} times that is {num(change)}.",
    )


@question(tests="With ln y as response, a weight is the percent change")
def log_level(rng: Generator) -> Question:
    beta, rooms = pick(rng, [0.15, 0.2, 0.25, 0.3, 0.35]), int(rng.integers(2, 4))
    change = solve(
        lambda s: s.log_response_effect(beta, rooms), mistakes.weight_as_percent, mistakes.not_compounded
    )
    return Numeric(
        rf"""A model is $\ln(\text{{price}}) = 11 + {beta} \times \text{{rooms}}$. By exactly what percentage do
        {rooms} more rooms raise the predicted price?""",
        answer=change,
        within=0.2,
        unit="%",
        explanation=f"The price is multiplied by $e^{{{num(beta * rooms)}}}$, which is a rise of {change:.1f}%.",
    )


@question
def engels_elasticity() -> Question:
    # Fitted to the 235 households of Engel (1857), as distributed with statsmodels. Public domain.
    return Choice(
        r"""Engel's Belgian household budgets give $\ln(\text{food}) = 0.55 + 0.86 \ln(\text{income})$. What does
        the 0.86 say?""",
        answer="With 1% more income, food spending is about 0.86% higher",
        wrong={
            "With 1% more income, food spending is about 86% higher": "Both sides are already in percentages.",
            "With 1 franc more income, food spending is 0.86 francs higher": "That reads it as if neither were logged.",
            "With 1 franc more income, food spending is about 86% higher": "Income is logged too.",
        },
        explanation="With both sides logged, the weight is an elasticity. Below 1, food's share falls as income rises.",
    )


@question(tests="Keeping every dummy makes the design matrix non-invertible")
def dummy_trap() -> Question:
    return Multiple(
        "Every combination of region and season occurs in the data. Which designs $D$ make $D^T D$ singular?",
        answer=[
            "An intercept, and a dummy for every region",
            "No intercept, and dummies for every region and every season",
        ],
        wrong={
            "No intercept, and a dummy for every region": "Each weight is then simply a region's mean.",
            "An intercept, and dummies for all regions and seasons but one of each": "That is the usual coding.",
            "Any design that has more rows than it has columns": "$D$ need not be square for $D^T D$ to be invertible.",
        },
        explanation="""A full set of dummies adds up to a column of ones. That is redundant only beside an intercept or
            another full set. $D$ is seldom square, so it is $D^T D$ whose inverse is at stake.""",
    )


@question
def weight_on_bedrooms() -> Question:
    return Choice(
        "A model of house prices uses floor area and bedrooms. The weight on bedrooms is negative. What does that say?",
        answer="Among houses of equal area, those with more bedrooms are predicted to cost less",
        wrong={
            "Over all the houses in the data, those with more bedrooms cost less on average": (
                "They are also larger, and may well cost more."
            ),
            "Building an extension with one more bedroom is predicted to lower a house's price": (
                "An extension changes the area too."
            ),
            "The fit has gone wrong, since more bedrooms must always go with a higher price": (
                "At a fixed area, more bedrooms means smaller rooms."
            ),
        },
        explanation="A weight compares rows that agree on all the other columns.",
    )
