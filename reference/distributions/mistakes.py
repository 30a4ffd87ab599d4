import math
from statistics import NormalDist

import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution

Pair = tuple[float, float]


@mistake(
    "binomial_pmf", says="That is the chance of one sequence. Multiply by the number of them, n choose k."
)
def coefficient_missing(k: int, n: int, p: float) -> float:
    return p**k * (1 - p) ** (n - k) if 0 <= k <= n else 0.0


@mistake(
    "binomial_pmf", says="Your powers are exchanged: p goes with the k successes, 1 - p with the failures."
)
def success_and_failure_exchanged(k: int, n: int, p: float) -> float:
    return solution.binomial_pmf(k, n, 1 - p)


@mistake(
    "geometric_pmf",
    says="You take k as the number of trials, as scipy does. Here it counts only the failures.",
)
def trials_counted(k: int, p: float) -> float:
    return solution.geometric_pmf(k - 1, p)


@mistake(
    "geometric_pmf", says="That is the chance of k failures in a row. The success must follow: multiply by p."
)
def success_left_out(k: int, p: float) -> float:
    return solution.geometric_pmf(k, p) / p


@mistake("geometric_pmf", says="You use the formula for a negative k too. No count is below 0, so return 0.")
def negative_k_not_handled(k: int, p: float) -> float:
    return (1 - p) ** k * p


@mistake("geometric_pmf", says="You exchange p and 1 - p. Each of the k failures has the chance 1 - p.")
def successes_counted(k: int, p: float) -> float:
    return p**k * (1 - p) if k >= 0 else 0.0


@mistake("poisson_pmf", says="You ignore the length of the window. The mean count is rate * t.")
def window_ignored(k: int, rate: float, t: float = 1) -> float:
    return solution.poisson_pmf(k, rate)


@mistake("poisson_pmf", says="You divide the rate by t. A longer window holds more arrivals: rate * t.")
def divided_by_window(k: int, rate: float, t: float = 1) -> float:
    return solution.poisson_pmf(k, rate / t)


@mistake(
    "poisson_pmf", says="The power and the factorial overflow for a large k. Work with their logarithms."
)
def formula_overflows(k: int, rate: float, t: float = 1) -> float:
    return math.exp(-rate * t) * (rate * t) ** k / math.factorial(k) if k >= 0 else 0.0


@mistake(
    "exponential_cdf", says="You use the rate as the mean gap. The mean gap, scipy's scale, is 1 / rate."
)
def rate_as_scale(x: float, rate: float) -> float:
    return solution.exponential_cdf(x, 1 / rate)


@mistake("exponential_cdf", says="Your chance is negative when x is. No gap is below 0, so return 0 there.")
def negative_x_not_handled(x: float, rate: float) -> float:
    return 1 - math.exp(-rate * x)


@mistake("exponential_cdf", says="That is the density at x. The chance of at most x is 1 - exp(-rate * x).")
def density_for_chance(x: float, rate: float) -> float:
    return rate * math.exp(-rate * x) if x >= 0 else 0.0


@mistake("exponential_cdf", says="You shift x by 1 / rate, which scipy takes as loc unless you write scale=.")
def scale_passed_as_loc(x: float, rate: float) -> float:
    return solution.exponential_cdf(x - 1 / rate, 1)


@mistake(
    "weibull_pdf_hazard", says="Shape and scale are exchanged. The scale divides t; the shape is the power."
)
def shape_and_scale_exchanged(t: float, shape: float, scale: float) -> Pair:
    return solution.weibull_pdf_hazard(t, shape=scale, scale=shape)


@mistake(
    "weibull_pdf_hazard",
    says="Both values lack a division by the scale: the hazard starts with shape / scale.",
)
def scale_factor_missing(t: float, shape: float, scale: float) -> Pair:
    return solution.weibull_pdf_hazard(t / scale, shape, 1)


@mistake("normal_approx_binomial", says="You leave out the continuity correction. Standardise k + 0.5.")
def no_correction(k: int, n: int, p: float) -> float:
    return NormalDist(n * p, math.sqrt(n * p * (1 - p))).cdf(k)


@mistake("normal_approx_binomial", says="You subtract 0.5, which leaves k itself out. For at most k, add it.")
def correction_subtracted(k: int, n: int, p: float) -> float:
    return solution.normal_approx_binomial(k - 1, n, p)


@mistake("normal_approx_binomial", says="You divide by the variance. Divide by its square root, the SD.")
def variance_as_sd(k: int, n: int, p: float) -> float:
    return NormalDist(n * p, n * p * (1 - p)).cdf(k + 0.5)


@mistake("normal_approx_binomial", says="Your z is too large by a factor of √2. With erf, use erf(z / √2).")
def erf_not_rescaled(k: int, n: int, p: float) -> float:
    return NormalDist(n * p, math.sqrt(n * p * (1 - p) / 2)).cdf(k + 0.5)


@picture("weibull_pdf_hazard")
def both_curves(got: Pair, expected: Pair, t: float, shape: float, scale: float) -> Chart:
    ages = np.linspace(t / 4, 2 * t, 40)
    density, hazard = np.transpose([solution.weibull_pdf_hazard(age, shape, scale) for age in ages])
    layers = [
        Layer.of("line", ages, density, "density"),
        Layer.of("dashed", ages, hazard, "hazard"),
        Layer.of("crosses", [t, t], got, "yours", ["density", "hazard"]),
    ]
    return Chart("The density and the hazard by age, with your two values", layers, "age", "rate")
