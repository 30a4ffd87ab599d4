"""Right solutions by other routes, as students write them."""

import math

import numpy as np
import pandas as pd
from scipy.optimize import milp
from sklearn.neighbors import KNeighborsClassifier


def nonpayer_probability(train: pd.DataFrame, current: pd.DataFrame) -> pd.Series:
    X = train.drop(columns=["written_off", "never_paid"])
    model = KNeighborsClassifier(15).fit(X / X.std(), train["never_paid"])
    return pd.Series(model.predict_proba(current[X.columns] / X.std())[:, 1])


def expected_benefit(
    p: np.ndarray, usage_cost: np.ndarray, visit_cost: float, wrongful_cost: float
) -> list[float]:
    return [p[i] * (usage_cost[i] + wrongful_cost) - wrongful_cost - visit_cost for i in range(len(p))]


def route_minutes(depot: np.ndarray, stops: np.ndarray, speed: float, service: float) -> float:
    route, left = [tuple(depot)], set(map(tuple, stops))
    while left:
        route.append(min(left, key=lambda stop: math.dist(stop, route[-1])))
        left.remove(route[-1])
    return sum(math.dist(route[i - 1], route[i]) for i in range(len(route))) / speed + len(stops) * service


def select_shutoffs(
    benefit: np.ndarray, minutes: np.ndarray, budget: int, protected: np.ndarray
) -> np.ndarray:
    best = milp(-benefit, integrality=1, bounds=(0, 1 - protected), constraints=(minutes, 0, budget))
    return np.flatnonzero(best.x > 0.5)


def realised_saving(
    selected: list[int],
    never_paid: np.ndarray,
    usage_cost: np.ndarray,
    visit_cost: float,
    wrongful_cost: float,
) -> float:
    return sum(usage_cost[i] if never_paid[i] else -wrongful_cost for i in selected) - visit_cost * len(
        selected
    )
