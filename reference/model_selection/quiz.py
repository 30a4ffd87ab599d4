import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Numeric, Question, Solver, num, pick, question, require, table

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def bic_by_hand(rng: Generator) -> Question:
    loglik, k, n = -int(rng.integers(40, 200)), int(rng.integers(3, 9)), 10 * int(rng.integers(3, 20))
    bic = solve(lambda s: s.information_criteria(loglik, k, n)[2])
    return Numeric(
        f"A model with {k} parameters has a log-likelihood of {loglik} on {n} rows. Find its BIC.",
        answer=bic,
        within=0.1,
        wrong={2 * k - 2 * loglik: "That is the AIC."},
        explanation=rf"${k} \ln {n} - 2 \times ({loglik}) = {bic:.2f}$.",
    )


@question
def compare_by_aic(rng: Generator) -> Question:
    k = np.sort(rng.choice(np.arange(2, 12), 4, replace=False))
    loglik = -int(rng.integers(80, 150)) + np.cumsum(rng.integers(1, 6, 4))
    aic = 2 * k - 2 * loglik
    require(np.sum(aic == aic.min()) == 1 and aic.argmin() != 3)
    names = [f"Model {number}" for number in range(1, 5)]
    return Choice(
        f"Which model does AIC prefer? {table({'Fit': names, 'Parameters': k, 'Log-likelihood': loglik})}",
        answer=names[aic.argmin()],
        among=names,
        wrong={names[3]: "It has the highest likelihood, but not by enough to pay for its parameters."},
        explanation=rf"$2k - 2\ell$ is {num(aic)}, and the lowest wins.",
    )


@question
def aic_of_stack_loss(rng: Generator) -> Question:
    # Fitted to the stack loss data of Brownlee (1965), as distributed with statsmodels. Public domain.
    p = int(rng.integers(1, 4))
    features, sse = ["air flow", "water temperature", "acid strength"][:p], [319.1, 188.8, 178.8][p - 1]
    loglik = solution.gaussian_loglik(np.full(21, np.sqrt(sse / 21)))
    aic = solve(lambda s: s.information_criteria(loglik, p + 1, 21)[0], mistakes.loglik_added)
    return Numeric(
        f"""Brownlee recorded a plant's loss of ammonia on 21 days. Least squares with an intercept and these
        features leaves an SSE of {sse}: {", ".join(features)}. Find the AIC from the normal log-likelihood, with all
        its constants, and with $k$ as the number of coefficients.""",
        answer=aic,
        within=0.2,
        wrong={aic.value - 2: "The intercept is a coefficient too."},
        explanation=rf"""$\ell = -10.5 (\ln(2\pi \times {sse}/21) + 1) = {loglik:.2f}$ and $k = {p + 1}$, so
            $2k - 2\ell = {aic:.2f}$.""",
    )


@question
def relative_likelihood(rng: Generator) -> Question:
    best, gap = int(rng.integers(100, 400)), int(rng.integers(10, 50)) / 10
    return Numeric(
        f"Two models have AICs of {best} and {num(best + gap)}. Find the worse one's relative likelihood.",
        answer=np.exp(-gap / 2),
        within=0.005,
        wrong={
            np.exp(-gap): "Halve the difference first.",
            np.exp(gap / 2): "That is the better over the worse.",
        },
        explanation=f"$e^{{-{num(gap)}/2}} = {num(np.exp(-gap / 2))}$. Only the difference in AIC matters.",
    )


@question(tests="BIC always penalises more than AIC")
def which_charges_more(rng: Generator) -> Question:
    small, large = int(rng.integers(4, 8)), int(rng.integers(8, 20))
    return Match(
        "For each sample size, which criterion charges more for one extra parameter?",
        answer={f"n = {small}": "AIC", f"n = {large}": "BIC", f"n = {100 * large}": "BIC"},
        wrong=["They charge the same"],
        explanation=rf"""AIC charges 2 and BIC charges $\ln n$, which passes 2 at $n = 8$. Here
            $\ln {small} = {np.log(small):.2f}$ and $\ln {large} = {np.log(large):.2f}$.""",
    )


@question
def follow_a_greedy_search(rng: Generator) -> Question:
    subsets = ["None", "u", "v", "w", "u, v", "u, w", "v, w", "u, v, w"]
    # The search adds one feature and stops, although the other two make the best model.
    first = int(rng.integers(3))
    singles = np.roll([80, 90 + rng.integers(5), 96 + rng.integers(5)], first)
    pairs = np.roll([rng.integers(60, 75), 81, 82], first)[::-1]
    aic = np.array([100, *singles, *pairs, pairs.min() + 1]) + 10 * rng.integers(1, 20)
    direction = pick(rng, ["forward", "backward"])
    ends = {"forward": subsets[1 + first], "backward": subsets[6 - first]}
    return Choice(
        f"""These are the AICs of all subsets of three features. Where does {direction} stepwise search stop?
        {table({"Features": subsets, "AIC": aic})}""",
        answer=ends[direction],
        among=subsets[1:],
        explanation=f"""Forward search adds {ends["forward"]}, and then no single addition helps. Backward search
            removes {ends["forward"]}, and then no removal helps. Only backward search finds the pair that works
            together: a greedy search never looks two steps ahead.""",
    )


@question
def ridge_with_one_feature(rng: Generator) -> Question:
    x, y = np.arange(-2, 3), np.sort(rng.choice(20, 5, replace=False))
    lam = pick(rng, [2, 5, 10, 15, 30])
    slope = solve(lambda s: s.ridge_fit(x[:, None], y, lam)[1], mistakes.penalty_on_mse)
    return Numeric(
        rf"""Ridge minimises $SSE + {lam} b^2$ for the line $a + bx$. Find the slope $b$.
        {table({"x": x, "y": y}, across=True)}""",
        answer=slope,
        wrong={x @ y / 10: "That is the least-squares slope, with no penalty."},
        explanation=rf"x is centred, so $b = \sum xy / (\sum x^2 + \lambda) = {x @ y} / (10 + {lam}) = {slope}$.",
    )


@question
def penalty_for_the_job() -> Question:
    return Match(
        "Which penalty suits each aim best?",
        answer={
            "Shrink every slope, and drop no feature": "Ridge",
            "Keep as few features as will do, even one of two near-copies": "Lasso",
            "Drop useless features, but keep correlated ones together": "Elastic net",
        },
        explanation="""The absolute-value penalty has a corner at 0, which gives exact zeros. The squared penalty has
            none, and shares weight among correlated features. The elastic net has some of each.""",
    )


@question(tests="Least squares is maximum likelihood when squared errors are normal")
def least_squares_as_likelihood() -> Question:
    return Choice(
        """Least squares is maximum likelihood if certain quantities are independent and normal, with constant
        variance. Which?""",
        answer="The errors around the true line",
        wrong={
            "The squares of the errors": "Squares are never negative, so they cannot be normal.",
            "The values of each of the features": "The model assumes nothing about how the features are distributed.",
            "The responses around their overall mean": "Each response is compared with its own prediction.",
        },
        explanation="""The normal log-density of an error is a constant less a multiple of its square. Summed over
            independent errors, the likelihood is highest where the SSE, the total misfit, is lowest.""",
    )


@question
def lasso_and_units() -> Question:
    return Choice(
        "You fit a lasso to unscaled features, then convert one from metres to kilometres and refit. What happens?",
        answer="It needs a larger slope, so it is more likely to be dropped",
        wrong={
            "It needs a smaller slope, so it is more likely to be kept": "Its values shrink, so its slope must grow.",
            "Its slope is rescaled, and the predictions stay the same": "That holds for plain least squares.",
            "It needs a larger slope, so it is more likely to be kept": "The penalty charges for size.",
        },
        explanation="The same effect now takes a slope 1,000 times as large, and so pays 1,000 times the penalty.",
    )
