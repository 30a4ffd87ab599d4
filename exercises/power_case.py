"""Case study: a power company's shut-offs

A utility has more unpaid accounts than its crews can visit. It wants to disconnect those who could
pay but never will, and to spare those who are merely late or unable to pay. **All data here are
synthetic**: `synthetic_accounts` makes them up.

1. **Who will never pay?** Given past accounts and their outcomes, use a classifier such as logistic
   regression, to get a probability $p$ for each current one. Use only what is known on the day: a
   column recorded after the outcome **leaks** it. Leave out protected attributes, such as race
   and religion, and their **proxies**.
2. **What is a visit worth?** Given a forecast of the cost $u$ of unpaid usage, the cost $v$ of a
   visit and the harm $w$ of a wrongful shut-off, use the expected benefit $p u - v - (1 - p) w$.
3. **How long does it take?** Given locations, use a routing rule, such as driving to the nearest
   stop next.
4. **Whom to visit?** Given benefits and times, use optimisation, here a knapsack, to fill the day.
   People who cannot pay, or who depend on medical equipment, are **protected**: a constraint, not a
   cost to be traded away.
5. **Did it work?** Given what happened, **back-test**: add up what the plan really saved.

The usual trap is to rank on probability alone. A near-certain non-payer who uses little power, far
from the depot, may not be worth the trip.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


def synthetic_accounts(n: int, rng: np.random.Generator, usage_effect: float = 2.0) -> pd.DataFrame:
    """Made-up past accounts to try your code on. Towns differ in how usage bears on paying."""
    overdue, missed, years, usage = rng.uniform(0, 1, (4, n))
    log_odds = 6 * (overdue + missed - years - 0.5) + 4 * usage_effect * (usage - 0.5)
    never_paid = (rng.logistic(size=n) < log_odds).astype(int)
    return pd.DataFrame(
        {
            "days_overdue": np.round(30 + 150 * overdue),
            "missed_payments": np.round(8 * missed),
            "written_off": never_paid * (rng.random(n) < 0.98),
            "years_as_customer": np.round(20 * years),
            "monthly_kwh": np.round(100 + 800 * usage),
            "never_paid": never_paid,
        }
    )


# 3 points
def nonpayer_probability(train: pd.DataFrame, current: pd.DataFrame) -> np.ndarray:
    """For each row of current, in order, the probability that the account will never pay.

    train holds one town's past accounts, with the columns of synthetic_accounts; never_paid is the
    outcome, 1 or 0. written_off is filled in when a case is closed. current has the same columns but for
    never_paid, and as its cases are open, its written_off is always 0.

    Any model passes if, trained on 500 accounts, it gives probabilities rather than labels, their AUC on
    the current accounts is at least 0.8, and their mean is within 0.15 of the share who never pay.

    >>> days = np.arange(30.0, 180.0)
    >>> others = {"missed_payments": days % 7, "years_as_customer": days % 11, "monthly_kwh": 400 + days % 13}
    >>> past = pd.DataFrame({"days_overdue": days, "written_off": 1 * (days > 100), **others})
    >>> p = np.array(nonpayer_probability(past.assign(never_paid=past.written_off), past.assign(written_off=0)))
    >>> [p[0] < 0.5, p[-1] > 0.5]
    [True, True]
    """
    raise NotImplementedError


# 1 point
def expected_benefit(
    p: np.ndarray, usage_cost: np.ndarray, visit_cost: float, wrongful_cost: float
) -> np.ndarray:
    """The expected benefit of disconnecting each account, which may be negative.

    The arrays p and usage_cost hold each one's chance of never paying, and what its usage would then cost.

    >>> expected_benefit(np.array([0.9, 0.5]), np.array([100.0, 200.0]), 20.0, 300.0)
    array([40.0, -70.0])
    """
    raise NotImplementedError


# 2 points
def route_minutes(depot: np.ndarray, stops: np.ndarray, speed: float, service: float) -> float:
    """The minutes for a round trip from depot that always drives to the nearest stop not yet visited.

    depot is (x, y) in km, and stops has such a row for each stop; with no rows the trip takes 0. Distances
    are straight lines, and never tie. speed is in km per minute, and each stop takes service minutes.

    >>> route_minutes(np.array([0.0, 0.0]), np.array([[3.0, 4.0], [3.0, 0.0]]), 0.5, 10.0)
    44.0
    """
    raise NotImplementedError


# 3 points
def select_shutoffs(
    benefit: np.ndarray, minutes: np.ndarray, budget: int, protected: np.ndarray
) -> list[int]:
    """The indices, in any order, of the accounts with the greatest total benefit that fit in budget minutes.

    benefit holds whole numbers, none of them 0, and minutes the positive integer time that each visit
    takes. Never choose an account that is True in the boolean array protected, or whose benefit is
    negative. Any best set passes, and it may be empty. There are at most 12 accounts.

    >>> benefit, protected = np.array([70, 50, 40, 99]), np.array([False, False, False, True])
    >>> sorted(select_shutoffs(benefit, np.array([40, 30, 30, 10]), 60, protected))
    [1, 2]
    """
    raise NotImplementedError


# 1 point
def realised_saving(
    selected: list[int],
    never_paid: np.ndarray,
    usage_cost: np.ndarray,
    visit_cost: float,
    wrongful_cost: float,
) -> float:
    """What disconnecting the accounts in the list of indices selected would really have saved, in total.

    never_paid (1 or 0) and usage_cost are arrays over all accounts. Each visit costs visit_cost. It saves
    the account's usage_cost if it never paid, and otherwise costs wrongful_cost too. No visits save 0.

    >>> realised_saving([0, 2], np.array([1, 1, 0]), np.array([500.0, 200.0, 90.0]), 20.0, 300.0)
    160.0
    """
    raise NotImplementedError
