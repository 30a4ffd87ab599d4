import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution

Alarm = tuple[int, str] | None


@mistake("cusum_up", says="You clip a plain running total afterwards. Reset to 0 at each step, then go on.")
def clipped_total(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    return np.maximum(0, np.cumsum(x - mu - c))


@mistake("cusum_up", says="Your statistic goes negative. It resets to 0 whenever it would.")
def no_reset(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    return np.cumsum(x - mu - c)


@mistake("cusum_up", says="You add the slack. It is taken off: the step is x - mu - c.")
def slack_added(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    return solution.cusum_up(x, mu, -c)


@mistake("cusum_up", says="You skip the first observation. The statistic is 0 before it, not after it.")
def first_skipped(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    return np.append(0, solution.cusum_up(x[1:], mu, c))


@mistake("cusum_down", says="You mirror the slack too. It is still taken off: the step is mu - x - c.")
def slack_mirrored(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    return solution.cusum_down(x, mu, -c)


@mistake("first_alarm", says="You wait for a statistic to exceed the threshold. Reaching it is enough.")
def strictly_above(x: np.ndarray, mu: float, c: float, threshold: float) -> Alarm:
    return solution.first_alarm(x, mu, c, np.nextafter(threshold, np.inf))


@mistake("first_alarm", says="You watch for rises only. A fall needs the second, mirrored statistic.")
def rises_only(x: np.ndarray, mu: float, c: float, threshold: float) -> Alarm:
    times = np.flatnonzero(solution.cusum_up(x, mu, c) >= threshold)
    return (int(times[0]), "up") if len(times) else None


@mistake("first_alarm", says="You report a rise even when a fall alarms earlier. Compare their times.")
def rises_first(x: np.ndarray, mu: float, c: float, threshold: float) -> Alarm:
    return rises_only(x, mu, c, threshold) or solution.first_alarm(x, mu, c, threshold)


@mistake(
    "first_alarm",
    says="You miss an alarm at index 0 alone. As 0 counts as false, test how many indices there are.",
)
def index_zero_as_false(x: np.ndarray, mu: float, c: float, threshold: float) -> Alarm:
    larger = np.maximum(solution.cusum_up(x, mu, c), solution.cusum_down(x, mu, c))
    return solution.first_alarm(x, mu, c, threshold) if np.any(larger[1:] >= threshold) else None


@mistake("alarm_performance", says="You stop at the first run with no alarm. Skip it, and go on to the rest.")
def stops_at_a_silent_run(
    runs: np.ndarray, change_at: int, mu: float, c: float, threshold: float
) -> tuple[float, float]:
    reached = np.logical_and.accumulate([bool(solution.first_alarm(run, mu, c, threshold)) for run in runs])
    return solution.alarm_performance(np.where(reached[:, None], runs, mu), change_at, mu, c, threshold)


@mistake("alarm_performance", says="You count an alarm at change_at as false. It has a delay of 0.")
def prompt_alarm_false(
    runs: np.ndarray, change_at: int, mu: float, c: float, threshold: float
) -> tuple[float, float]:
    share, delay = solution.alarm_performance(runs, change_at + 1, mu, c, threshold)
    return share, delay + 1


@mistake("alarm_performance", says="Your share leaves out the runs that never alarm. Divide by all the runs.")
def silent_runs_dropped(
    runs: np.ndarray, change_at: int, mu: float, c: float, threshold: float
) -> tuple[float, float]:
    alarming = np.array([run for run in runs if solution.first_alarm(run, mu, c, threshold)])
    return solution.alarm_performance(alarming, change_at, mu, c, threshold)


@mistake("cusum_up", says="You measure from the mean of x, which a shift drags along. Use the given mu.")
def own_mean(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    return solution.cusum_up(x, x.mean(), c)


@mistake("cusum_down", says="Your statistic has the opposite sign. Add up mu - x - c, with a floor at 0.")
def kept_negative(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    return -solution.cusum_down(x, mu, c)


@mistake(
    "alarm_performance", says="With no delays to average you give 0, as if detection were instant. Give nan."
)
def zero_for_no_detection(
    runs: np.ndarray, change_at: int, mu: float, c: float, threshold: float
) -> tuple[float, float]:
    share, delay = solution.alarm_performance(runs, change_at, mu, c, threshold)
    return share, 0.0 if np.isnan(delay) else delay


@picture("cusum_up")
def both_statistics(got: np.ndarray, expected: np.ndarray, x: np.ndarray, mu: float, c: float) -> Chart:
    times = range(len(x))
    layers = [
        Layer.of("bars", times, x - mu - c, "x - mu - c"),
        Layer.of("line", times, expected, "CUSUM"),
        Layer.of("dashed", times, got, "yours"),
    ]
    return Chart("Each step, with your statistic and the right one", layers, "index", "statistic")
