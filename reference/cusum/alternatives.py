"""Right solutions by other routes, as students write them."""

import numpy as np
import pandas as pd


def cusum_up(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    walk = np.cumsum(x - (mu + c))
    return walk - np.minimum(0, np.minimum.accumulate(walk))


def cusum_down(x: np.ndarray, mu: float, c: float) -> list[float]:
    sums = [0.0]
    for value in x:
        sums.append(max(sums[-1] + (mu - c) - value, 0))
    return sums[1:]


def first_alarm(x: np.ndarray, mu: float, c: float, threshold: float) -> tuple[int, str] | None:
    sums = {"up": cusum_up(x, mu, c), "down": np.array(cusum_down(x, mu, c))}
    return min(((t, side) for side in sums for t in np.where(sums[side] >= threshold)[0]), default=None)


def alarm_performance(runs: np.ndarray, change_at: int, mu: float, c: float, threshold: float) -> list[float]:
    alarms = [first_alarm(run, mu, c, threshold) for run in runs]
    delays = pd.Series([np.nan if alarm is None else alarm[0] - change_at for alarm in alarms])
    return [(delays < 0).mean(), delays[delays >= 0].mean()]
