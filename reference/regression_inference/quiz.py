import numpy as np
from numpy.random import Generator
from scipy import stats

from grader.quiz import Choice, Multiple, Numeric, Question, num, pick, pick_some, question, require, table

from . import mistakes, solution


@question
def residual_sd(rng: Generator) -> Question:
    n, p, sse = int(rng.integers(12, 25)), int(rng.integers(2, 6)), 10 * int(rng.integers(20, 90))
    s = np.sqrt(sse / (n - p - 1))
    return Numeric(
        f"""A regression on {n} rows has an intercept and {p} features. Its squared residuals add up to {sse}.
        Find $s$, the usual estimate of the errors' SD.""",
        answer=s,
        wrong={
            np.sqrt(sse / n): mistakes.divided_by_n,
            np.sqrt(sse / (n - p)): mistakes.intercept_not_counted,
            s**2: "That is $s^2$.",
        },
        explanation=rf"""{p + 1} coefficients leave {n - p - 1} degrees of freedom, so
            $s = \sqrt{{{sse}/{n - p - 1}}} = {num(s)}$.""",
    )


@question
def upper_end_of_an_interval(rng: Generator) -> Question:
    coef, se, df = int(rng.integers(20, 90)) / 10, int(rng.integers(11, 30)) / 10, int(rng.integers(4, 12))
    level, levels = pick(rng, [0.9, 0.95]), np.array([0.9, 0.95, 0.975, 0.995])
    quantiles = stats.t.ppf(levels, df)
    high = solution.confidence_intervals(np.array([coef]), np.array([se]), df, level)[0, 1]
    return Numeric(
        f"""A slope is estimated as {coef}, with a standard error of {se} on {df} degrees of freedom. Find the upper
        end of its two-sided {level:.0%} interval. {table({"Quantile": levels, "t": quantiles}, across=True)}""",
        answer=high,
        within=0.02,
        wrong={
            coef + se * stats.t.ppf(level, df): mistakes.wrong_quantile,
            coef + se * stats.norm.ppf((1 + level) / 2): mistakes.normal_quantile,
        },
        explanation=f"""Each tail gets {num((1 - level) / 2)}, so use the {num((1 + level) / 2)} quantile:
            {coef} + {num((high - coef) / se)} × {se} = {high:.2f}.""",
    )


@question
def intervals_as_tests(rng: Generator) -> Question:
    names = pick_some(rng, ["rain", "sun", "soil", "wind", "slope", "frost"], 5)
    low = rng.integers(-60, 30, 5) / 10
    high = low + rng.integers(5, 50, 5) / 10
    clear = low * high > 0
    require(1 < clear.sum() < 4 and np.abs([low, high]).min() > 0.05)
    return Multiple(
        f"""These are 95% intervals for a model's weights. Which features have a two-sided p-value below 0.05?
        {table({"Feature": names, "Low": low, "High": high})}""",
        answer=np.array(names)[clear].tolist(),
        wrong=dict.fromkeys(np.array(names)[~clear].tolist(), "Its interval contains 0."),
        explanation="The p-value is below 0.05 just when the 95% interval excludes 0, on either side.",
    )


@question
def p_value_from_a_tail(rng: Generator) -> Question:
    t, se, df = int(rng.integers(12, 23)) / 10, int(rng.integers(2, 6)), int(rng.integers(8, 30))
    tail = round(stats.t.sf(t, df), 3)
    return Numeric(
        f"""A weight is estimated as {num(-t * se)} with a standard error of {se}. On the model's {df} degrees of
        freedom, $P(T > {t}) = {tail}$. Find the weight's two-sided p-value.""",
        answer=2 * tail,
        within=0.002,
        wrong={tail: mistakes.one_tail, 2 - 2 * tail: mistakes.sign_kept},
        explanation=f"The statistic is -{t}. Values at least as far from 0 lie in both tails: 2 × {tail}.",
    )


@question
def intervals_that_miss(rng: Generator) -> Question:
    samples, level = 200 * int(rng.integers(2, 11)), pick(rng, [80, 90, 95, 99])
    misses = samples * (100 - level) // 100
    return Numeric(
        f"""You simulate {samples} samples from a model whose assumptions hold, and build a {level}% interval for
        the slope from each. How many do you expect to lie wholly *above* the true slope?""",
        answer=misses // 2,
        wrong={
            misses: "That counts the misses on both sides.",
            samples - misses: "Those cover the true slope.",
        },
        explanation=f"{100 - level}% of {samples}, or {misses}, are expected to miss: half above and half below.",
    )


@question(tests="This 95% interval holds the true weight with probability 0.95")
def meaning_of_an_interval() -> Question:
    return Choice(
        "A 95% confidence interval for a weight is 1.2 to 3.4. What does the 95% mean?",
        answer="Intervals built this way cover the true weight in 95% of samples",
        wrong={
            "The true weight lies between 1.2 and 3.4 with probability 0.95": "It is fixed: inside, or not.",
            "The estimate will fall between 1.2 and 3.4 in 95% of new samples": "Estimates centre on the truth.",
            "The effect lies between 1.2 and 3.4 for 95% of the individuals": "It concerns one weight, not people.",
        },
        explanation="The interval is what varies from sample to sample. The 95% is the method's rate of success.",
    )


@question(tests="A p-value is the chance of the observed data under a zero weight")
def meaning_of_a_p_value() -> Question:
    return Choice(
        "A weight has a p-value of 0.03. Taking the model as right, 0.03 is the chance of what?",
        answer="A statistic at least this extreme, if the true weight is 0",
        wrong={
            "Exactly the data that were observed, if the true weight is 0": "It includes all more extreme results.",
            "A true weight of 0, given the data that were observed": "It assumes a weight of 0, so cannot rate that.",
            "An estimate of the opposite sign, if the study is repeated": "That depends on the unknown true weight.",
        },
        explanation="A p-value is a tail area, worked out on the assumption that the true weight is 0.",
    )


@question(tests="p-values measure how important a predictor is")
def ten_million_orders(rng: Generator) -> Question:
    is_large, is_clear = pick(rng, [True, False]), pick(rng, [True, False])
    weight = int(rng.integers(12, 20)) if is_large else int(rng.integers(2, 6)) / 100
    z = int(rng.integers(6, 10)) if is_clear else pick(rng, [0.5, 0.8, 1.0])
    options = {
        (True, True): "Strong evidence of an effect, and a large estimate",
        (True, False): "Strong evidence of an effect, and a small estimate",
        (False, True): "Little evidence of an effect, and a large estimate",
        (False, False): "Little evidence of an effect, and a small estimate",
    }
    return Choice(
        f"""Orders at a shop average £{10 * rng.integers(5, 9)}. In a regression, a new button's weight is
        £{weight:.2f} an order, with a standard error of £{num(weight / z, 2)}. What do the data give?""",
        answer=options[is_clear, is_large],
        among=options.values(),
        explanation=f"""The weight lies about {z} standard errors from 0, and that, with the degrees of freedom,
            sets the p-value. Its size is a separate matter: compare £{weight:.2f} with an order. With ten million
            rows even a trivial effect can have a tiny p-value, and with ten rows a large one may not.""",
    )


@question
def normal_multiplier_in_a_small_sample() -> Question:
    return Choice(
        "With 4 degrees of freedom and normal errors, you use estimate ± 1.96 SE. How often does it cover the truth?",
        answer="About 88% of the time",
        wrong={
            "About 95% of the time": "That needs the t multiplier, 2.78.",
            "About 99% of the time": "The interval is too narrow, not too wide.",
            "About 68% of the time": "That is the normal's figure for one SE.",
        },
        explanation="The SE is itself uncertain, so the t distribution has heavier tails: 12% lies beyond ±1.96.",
    )
