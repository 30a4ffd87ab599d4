"""Right solutions by other routes, as students write them."""

import numpy as np
from scipy.special import softmax


def posterior(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return softmax(np.log(prior) + np.log(likelihood))


def fit_beta_prior(rates: np.ndarray) -> list[float]:
    first, second = sum(rates) / len(rates), sum(rates**2) / len(rates)
    a = first * (first - second) / (second - first**2)
    return [a, a / first - a]


def shrink_rates(successes: np.ndarray, trials: np.ndarray, a: float, b: float) -> np.ndarray:
    trust = trials / (trials + a + b)
    return trust * successes / np.maximum(trials, 1) + (1 - trust) * a / (a + b)


def normal_posterior(xbar: float, n: int, sigma2: float, mu: float, tau2: float) -> tuple[float, float]:
    gain = tau2 / (tau2 + sigma2 / n)
    return mu + gain * (xbar - mu), (1 - gain) * tau2
