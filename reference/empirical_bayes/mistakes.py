import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution


@mistake("posterior", says="Those are the joint probabilities. Divide them by their total.")
def not_normalised(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    return prior * likelihood


@mistake("posterior", says="You ignore the prior, as if all hypotheses were equally common.")
def base_rate_ignored(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    return likelihood / likelihood.sum()


@mistake(
    "posterior", says="You divide by the total of the likelihoods. Divide by that of prior times likelihood."
)
def wrong_total(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    return prior * likelihood / likelihood.sum()


@mistake("fit_beta_prior", says="Your variance divides by n - 1. This task divides by n.")
def sample_variance(rates: np.ndarray) -> tuple[float, float]:
    strength = rates.mean() * (1 - rates.mean()) / rates.var(ddof=1) - 1
    return rates.mean() * strength, (1 - rates.mean()) * strength


@mistake("fit_beta_prior", says="You use the SD of the rates where the formula has their variance.")
def sd_for_variance(rates: np.ndarray) -> tuple[float, float]:
    strength = rates.mean() * (1 - rates.mean()) / rates.std() - 1
    return rates.mean() * strength, (1 - rates.mean()) * strength


@mistake("fit_beta_prior", says="Your a + b is 1 too large. Take 1 off m(1 - m)/v.")
def one_not_subtracted(rates: np.ndarray) -> tuple[float, float]:
    a, b = solution.fit_beta_prior(rates)
    return a + rates.mean(), b + 1 - rates.mean()


@mistake(
    "shrink_rates", says="You add only b to the trials. The prior's successes are trials too: add a + b."
)
def only_b_added(successes: np.ndarray, trials: np.ndarray, a: float, b: float) -> np.ndarray:
    return (successes + a) / (trials + b)


@mistake(
    "shrink_rates", says="That is the formula for the posterior's mode. The mean takes nothing off a and b."
)
def mode_for_mean(successes: np.ndarray, trials: np.ndarray, a: float, b: float) -> np.ndarray:
    return solution.shrink_rates(successes, trials, a - 1, b - 1)


@mistake("normal_posterior", says="Your weights are exchanged. The more precise source gets the larger one.")
def weights_exchanged(xbar: float, n: int, sigma2: float, mu: float, tau2: float) -> tuple[float, float]:
    return solution.normal_posterior(mu, n, sigma2, xbar, tau2)


@mistake(
    "normal_posterior", says="You treat the mean as one observation. Its variance is that of one, over n."
)
def n_ignored(xbar: float, n: int, sigma2: float, mu: float, tau2: float) -> tuple[float, float]:
    return solution.normal_posterior(xbar, 1, sigma2, mu, tau2)


@mistake("normal_posterior", says="You square the spreads. They are variances already.")
def variances_squared(xbar: float, n: int, sigma2: float, mu: float, tau2: float) -> tuple[float, float]:
    return solution.normal_posterior(xbar, n, sigma2**2, mu, tau2**2)


@mistake("normal_posterior", says="Your second number is the SD. Return the variance.")
def sd_returned(xbar: float, n: int, sigma2: float, mu: float, tau2: float) -> tuple[float, float]:
    mean, variance = solution.normal_posterior(xbar, n, sigma2, mu, tau2)
    return mean, variance**0.5


@mistake("normal_posterior", says="Your second number is the precision. The variance is its reciprocal.")
def precision_returned(xbar: float, n: int, sigma2: float, mu: float, tau2: float) -> tuple[float, float]:
    mean, variance = solution.normal_posterior(xbar, n, sigma2, mu, tau2)
    return mean, 1 / variance


@picture("posterior")
def before_and_after(
    got: np.ndarray, expected: np.ndarray, prior: np.ndarray, likelihood: np.ndarray
) -> Chart:
    places = range(len(prior))
    layers = [
        Layer.of("bars", places, prior, "prior"),
        Layer.of("points", places, expected, "posterior"),
        Layer.of("crosses", places, got, "yours"),
    ]
    return Chart("The prior, with your posterior and the right one", layers, "hypothesis", "probability")
