r"""Case study: a power company's shut-offs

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
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grader import given, task


@given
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


@task(
    points=3,
    hints=[
        "Ask of each column whether it would be known on the day of the decision.",
        "Scale the four honest features, fit a logistic regression, and take column 1 of predict_proba.",
        "In the example written_off equals the outcome in train but is 0 throughout current, so leave it "
        "out. Of the rest, days_overdue tells: those above 100 never paid. So the first account, at 30 "
        "days, gets a p near 0, and the last, at 179, a p near 1.",
    ],
)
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
    features = ["days_overdue", "missed_payments", "years_as_customer", "monthly_kwh"]
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(train[features], train["never_paid"])
    return model.predict_proba(current[features])[:, 1]


@task(
    points=1,
    hints=[
        "The visit is paid for either way.",
        "Usage is saved with probability p; harm is done with 1 - p.",
        "In the example the first account gives 0.9 * 100 - 20 - 0.1 * 300 = 40, and the second 0.5 * 200 - "
        "20 - 0.5 * 300 = -70.",
    ],
)
def expected_benefit(
    p: np.ndarray, usage_cost: np.ndarray, visit_cost: float, wrongful_cost: float
) -> np.ndarray:
    """The expected benefit of disconnecting each account, which may be negative.

    The arrays p and usage_cost hold each one's chance of never paying, and what its usage would then cost.

    >>> expected_benefit(np.array([0.9, 0.5]), np.array([100.0, 200.0]), 20.0, 300.0)
    array([40.0, -70.0])
    """
    return p * usage_cost - visit_cost - (1 - p) * wrongful_cost


@task(
    points=2,
    hints=[
        "Keep your position and the stops that are left. Measure from where you are, not from the depot.",
        "After the last stop, drive home. Divide the distance by the speed, then add the service times.",
        "In the example (3, 0) is nearest, at 3 km. From there (3, 4) is 4 km, and home is 5 more. The 12 "
        "km take 12 / 0.5 = 24 minutes, and two stops add 20.",
    ],
)
def route_minutes(depot: np.ndarray, stops: np.ndarray, speed: float, service: float) -> float:
    """The minutes for a round trip from depot that always drives to the nearest stop not yet visited.

    depot is (x, y) in km, and stops has such a row for each stop; with no rows the trip takes 0. Distances
    are straight lines, and never tie. speed is in km per minute, and each stop takes service minutes.

    >>> route_minutes(np.array([0.0, 0.0]), np.array([[3.0, 4.0], [3.0, 0.0]]), 0.5, 10.0)
    44.0
    """
    here, left, distance = depot, list(stops), 0.0
    while left:
        gaps = np.linalg.norm(np.array(left) - here, axis=1)
        here, distance = left.pop(gaps.argmin()), distance + gaps.min()
    return float(distance + np.linalg.norm(here - depot)) / speed + service * len(stops)


@task(
    points=3,
    hints=[
        "First set aside the protected accounts, and those that would lose money.",
        "What is left is a knapsack. Use dynamic programming or scipy.optimize.milp, or try every subset.",
        "In the example account 3 is protected. Account 0 earns 70 in 40 minutes, and leaves no time for "
        "another. Accounts 1 and 2 fill the 60 minutes, and earn 50 + 40 = 90.",
    ],
)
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
    plans: dict[int, list[int]] = {0: []}  # The best set for each total time.
    for account in np.flatnonzero(~protected).tolist():
        for used, plan in list(plans.items()):
            time = used + minutes[account]
            if time <= budget:
                plans[time] = max(
                    plans.get(time, []), [*plan, account], key=lambda chosen: benefit[chosen].sum()
                )
    return max(plans.values(), key=lambda chosen: benefit[chosen].sum())


@task(
    points=1,
    uses=["expected_benefit"],
    hints=[
        "Only the selected accounts count.",
        "This is expected_benefit, once p is known to be 1 or 0.",
        "In the example account 0 never paid, so it saves 500 - 20 = 480. Account 2 did pay, so it costs 20 "
        "+ 300 = 320. The total is 480 - 320 = 160.",
    ],
)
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
    return expected_benefit(never_paid, usage_cost, visit_cost, wrongful_cost)[selected].sum()
