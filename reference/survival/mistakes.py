import numpy as np
import pandas as pd

from grader import Chart, Layer, mistake, picture

from . import solution


@mistake("kaplan_meier", says="You drop the censored rows. Each is at risk until its time.")
def censored_dropped(time: np.ndarray, event: np.ndarray) -> pd.Series:
    return solution.kaplan_meier(time[event == 1], event[event == 1])


@mistake("kaplan_meier", says="You count censored rows as events. They leave the risk set without one.")
def censored_as_events(time: np.ndarray, event: np.ndarray) -> pd.Series:
    return solution.kaplan_meier(time, np.ones_like(event))


@mistake("kaplan_meier", says="You remove rows censored at t before the events at t. They are still at risk.")
def censored_too_soon(time: np.ndarray, event: np.ndarray) -> pd.Series:
    return solution.kaplan_meier(time - 0.5 * (1 - event), event)


@mistake("kaplan_meier", says="You give the share who get through each time. Multiply those shares up.")
def no_running_product(time: np.ndarray, event: np.ndarray) -> pd.Series:
    survival = solution.kaplan_meier(time, event)
    return survival / survival.shift(fill_value=1)


@mistake(
    "kaplan_meier", says="You list times at which rows are only censored. Keep just the times with an event."
)
def censored_times_listed(time: np.ndarray, event: np.ndarray) -> pd.Series:
    return solution.kaplan_meier(time, event).reindex(np.unique(time)).ffill().fillna(1)


@mistake("kaplan_meier", says="You give the survival just before each time. Include the events at that time.")
def survival_before(time: np.ndarray, event: np.ndarray) -> pd.Series:
    return solution.kaplan_meier(time, event).shift(fill_value=1)


@mistake("hazard_ratio", says="That is the log of the hazard ratio. Take its exponential.")
def log_ratio(beta: np.ndarray, x1: np.ndarray, x2: np.ndarray) -> float:
    return float(beta @ (x1 - x2))


@mistake("hazard_ratio", says="Your ratio is upside down. The first subject's hazard goes on top.")
def ratio_inverted(beta: np.ndarray, x1: np.ndarray, x2: np.ndarray) -> float:
    return solution.hazard_ratio(beta, x2, x1)


@mistake("cox_survival", says="You multiply survival by the hazard ratio. Raise it to that power.")
def survival_multiplied(s0: np.ndarray, beta: np.ndarray, x: np.ndarray) -> np.ndarray:
    return s0 * np.exp(beta @ x)


@mistake("cox_survival", says="Your power is the score itself. It should be the score's exponential.")
def no_exponential(s0: np.ndarray, beta: np.ndarray, x: np.ndarray) -> np.ndarray:
    return s0 ** (beta @ x)


@mistake("cox_partial_loglik", says="Your risk sets leave out the other rows with the same time. Use >=.")
def strict_risk_set(beta: np.ndarray, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> float:
    risk = np.exp(X @ beta)
    return sum(np.log(risk[i] / (risk[i] + risk[time > time[i]].sum())) for i in np.flatnonzero(event))


@mistake("cox_partial_loglik", says="You add a term for censored rows too. They only belong to risk sets.")
def term_for_every_row(beta: np.ndarray, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> float:
    return solution.cox_partial_loglik(beta, X, time, np.ones_like(event))


@mistake(
    "cox_partial_loglik", says="Your risk sets leave out the censored rows. Each is at risk until its time."
)
def censored_not_at_risk(beta: np.ndarray, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> float:
    seen = event == 1
    return solution.cox_partial_loglik(beta, X[seen], time[seen], event[seen])


@mistake("concordance", says="You get 1 - C. A higher risk should go with an earlier event.")
def risk_reversed(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    return solution.concordance(time, event, -risk)


@mistake("concordance", says="You ignore censoring. If the earlier row is censored, the order is unknown.")
def all_events(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    return solution.concordance(time, np.ones_like(event), risk)


@mistake("concordance", says="You give nothing for equal risks. Such a pair earns a half.")
def ties_lost(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    return solution.concordance(time, event, risk + 1e-9 * (time - event / 2))


@mistake("concordance", says="You skip all pairs with equal times. An event precedes a row censored then.")
def tied_times_skipped(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    i, j = np.nonzero((time[:, None] < time) & (event[:, None] == 1))
    return float(np.mean((risk[i] > risk[j]) + (risk[i] == risk[j]) / 2))


@picture("kaplan_meier")
def both_curves(got: pd.Series, expected: pd.Series, time: np.ndarray, event: np.ndarray) -> Chart:
    curves = {"Kaplan-Meier": expected, "yours": pd.Series(got)}
    layers = [Layer.of("steps", [0, *curve.index], [1, *curve], label) for label, curve in curves.items()]
    return Chart("Your survival curve and the right one", layers, "time", "survival")
