import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grader import equality, mistake

from . import solution


def _minutes_in_order(depot: np.ndarray, stops: np.ndarray, speed: float, service: float) -> float:
    legs = np.diff(np.vstack([depot, stops, depot]), axis=0)
    return np.linalg.norm(legs, axis=1).sum() / speed + service * len(stops)


@mistake(
    "nonpayer_probability",
    says="Your probabilities are far too low, as when a model leans on written_off. That column is recorded "
    "after the outcome, so leave it out.",
    when=lambda p, train, current: np.shape(p) == (len(current),) and 0 <= np.mean(p) < 0.3,
)
def leaked_feature(train: pd.DataFrame, current: pd.DataFrame) -> np.ndarray:
    model = make_pipeline(StandardScaler(), LogisticRegression())
    return model.fit(train[current.columns], train["never_paid"]).predict_proba(current)[:, 1]


@mistake(
    "nonpayer_probability",
    says="You return labels of 0 and 1. The later steps need probabilities: see predict_proba.",
    when=lambda p, *_: set(p) == {0, 1} and np.mean(p) >= 0.3,
)
def hard_labels(train: pd.DataFrame, current: pd.DataFrame) -> np.ndarray:
    return solution.nonpayer_probability(train, current).round()


@mistake(
    "nonpayer_probability",
    says="Your probabilities fall as accounts get more overdue, like the chance of paying. Take the other class.",
    when=lambda p, train, current: np.corrcoef(p, current["days_overdue"])[0, 1] < -0.2,
)
def chance_of_paying(train: pd.DataFrame, current: pd.DataFrame) -> np.ndarray:
    return 1 - solution.nonpayer_probability(train, current)


@mistake("expected_benefit", says="You leave out the harm of disconnecting someone who would have paid.")
def harm_ignored(
    p: np.ndarray, usage_cost: np.ndarray, visit_cost: float, wrongful_cost: float
) -> np.ndarray:
    return p * usage_cost - visit_cost


@mistake("expected_benefit", says="You weight the cost of the visit by p. It is paid whatever the outcome.")
def visit_weighted(
    p: np.ndarray, usage_cost: np.ndarray, visit_cost: float, wrongful_cost: float
) -> np.ndarray:
    return p * (usage_cost - visit_cost) - (1 - p) * wrongful_cost


@mistake("expected_benefit", says="You weight the harm by p. A shut-off is wrongful with probability 1 - p.")
def harm_weighted_by_p(
    p: np.ndarray, usage_cost: np.ndarray, visit_cost: float, wrongful_cost: float
) -> np.ndarray:
    return p * (usage_cost - wrongful_cost) - visit_cost


@mistake("route_minutes", says="Your route ends at the last stop. Add the drive back to the depot.")
def no_return_leg(depot: np.ndarray, stops: np.ndarray, speed: float, service: float) -> float:
    here, left, distance = depot, list(stops), 0.0
    while left:
        gaps = np.linalg.norm(np.array(left) - here, axis=1)
        here, distance = left.pop(gaps.argmin()), distance + gaps.min()
    return distance / speed + service * len(stops)


@mistake("route_minutes", says="You visit the stops as they are listed. Go to the nearest one each time.")
def listed_order(depot: np.ndarray, stops: np.ndarray, speed: float, service: float) -> float:
    return _minutes_in_order(depot, stops, speed, service)


@mistake("route_minutes", says="You order the stops by distance from the depot. Measure from the last stop.")
def nearest_to_depot(depot: np.ndarray, stops: np.ndarray, speed: float, service: float) -> float:
    return _minutes_in_order(depot, stops[np.linalg.norm(stops - depot, axis=1).argsort()], speed, service)


@mistake("route_minutes", says="You multiply the distance by the speed. Divide it.")
def speed_multiplied(depot: np.ndarray, stops: np.ndarray, speed: float, service: float) -> float:
    return solution.route_minutes(depot, stops, 1 / speed, service)


@mistake("select_shutoffs", says="You choose protected accounts. No benefit outweighs that rule.")
def protected_chosen(
    benefit: np.ndarray, minutes: np.ndarray, budget: int, protected: np.ndarray
) -> list[int]:
    return solution.select_shutoffs(benefit, minutes, budget, np.zeros_like(protected))


@mistake(
    "select_shutoffs", says="You go down a ranking by benefit. Two shorter visits can beat the best one."
)
def ranked_by_benefit(
    benefit: np.ndarray, minutes: np.ndarray, budget: int, protected: np.ndarray
) -> list[int]:
    chosen: list[int] = []
    for account in np.argsort(-benefit, kind="stable").tolist():
        if benefit[account] > 0 and not protected[account] and minutes[[*chosen, account]].sum() <= budget:
            chosen.append(account)
    return chosen


@mistake("select_shutoffs", says="You reject sets that use the budget exactly. They fit.")
def budget_never_filled(
    benefit: np.ndarray, minutes: np.ndarray, budget: int, protected: np.ndarray
) -> list[int]:
    return solution.select_shutoffs(benefit, minutes, budget - 1, protected)


@equality("select_shutoffs")
def same_accounts(one: list[int], other: list[int]) -> bool:
    return sorted(one) == sorted(other)


@mistake("realised_saving", says="You count usage as saved for those who would have paid. They save nothing.")
def payers_usage_saved(
    selected: list[int],
    never_paid: np.ndarray,
    usage_cost: np.ndarray,
    visit_cost: float,
    wrongful_cost: float,
) -> float:
    return np.sum((usage_cost - visit_cost - (1 - never_paid) * wrongful_cost)[selected])


@mistake(
    "realised_saving",
    says="You leave out the cost of the visit for those who would have paid. Every visit costs it.",
)
def wrongful_visits_free(
    selected: list[int],
    never_paid: np.ndarray,
    usage_cost: np.ndarray,
    visit_cost: float,
    wrongful_cost: float,
) -> float:
    return np.sum(np.where(never_paid, usage_cost - visit_cost, -wrongful_cost)[selected])
