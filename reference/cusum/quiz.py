import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Chart,
    Choice,
    Layer,
    Match,
    Multiple,
    Numeric,
    Question,
    Solver,
    num,
    pick,
    question,
    require,
    table,
)

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question(tests="CUSUM discards negative totals")
def three_steps(rng: Generator) -> Question:
    mu, c = int(rng.integers(20, 60)), int(rng.integers(1, 3))
    x = mu + rng.integers([-7, 3, 0], [-1, 9, 9])
    return Numeric(
        rf"A CUSUM for increases has $\mu = {mu}$ and slack {c}, and starts at 0. "
        f"What is it after the observations {num(x)}?",
        answer=solve(lambda s: int(s.cusum_up(x, mu, c)[-1])),
        explanation=f"The steps are {num(x - mu - c)}. Adding each to the previous statistic, and "
        f"resetting to 0 when it would be negative, gives {num(solution.cusum_up(x, mu, c))}.",
    )


@question
def steps_of_a_fall(rng: Generator) -> Question:
    mu, c = int(rng.integers(20, 60)), int(rng.integers(1, 3))
    x = mu - rng.integers([3, -9, 3, 1], [7, -2, 9, 9])
    return Numeric(
        f"Jars should weigh {mu} g. A CUSUM for *decreases* has a slack of {c} g and starts at 0. "
        f"What is it after jars of {num(x)} g?",
        answer=solve(lambda s: int(s.cusum_down(x, mu, c)[-1])),
        explanation=rf"The steps $\mu - x - c$ are {num(mu - x - c)}, so the statistic runs "
        f"{num(solution.cusum_down(x, mu, c))}.",
    )


@question
def time_to_alarm(rng: Generator) -> Question:
    c, excess, needed = (int(value) for value in rng.integers([1, 2, 3], [4, 6, 9]))
    threshold = excess * needed - int(rng.integers(excess))
    return Numeric(
        f"A CUSUM for increases stands at 0, with slack {c} and threshold {threshold}. From now on every "
        rf"observation is exactly {c + excess} above $\mu$. How many observations does the alarm take?",
        answer=needed,
        explanation=f"Each adds {c + excess} - {c} = {excess}. After {needed} the statistic is "
        f"{excess * needed}, and for the first time at or above {threshold}.",
    )


@question
def delay_of_runs(rng: Generator) -> Question:
    change = int(rng.integers(20, 60))
    times = change + rng.permutation([*rng.integers(-15, -1, 2), *rng.integers(0, 12, 4)])
    delays = times[times >= change] - change
    return Numeric(
        f"In six simulated runs the mean shifts at index {change}. What is the mean delay of the runs "
        f"that gave no false alarm? {table({'Run': range(1, 7), 'First alarm': times}, across=True)}",
        answer=delays.mean(),
        wrong={times.mean() - change: "An alarm before the change is false. It is not a negative delay."},
        explanation=f"Two runs alarm before the change. The others have delays of {num(delays)}.",
    )


@question
def read_the_chart(rng: Generator) -> Question:
    x = rng.normal(0, 1, 30)
    x[rng.integers(8, 18) :] += 1.5
    sums, low = solution.cusum_up(x, 0, 0.5), int(rng.integers(4, 8))
    first = int(np.argmax(sums >= low))
    require(sums.max() > low + 3 and np.abs(sums - low).min() > 0.3)
    layers = [Layer.of("line", range(30), sums, "CUSUM"), Layer.of("points", range(30), sums, "CUSUM")]
    return Numeric(
        f"At about which index would this CUSUM first alarm, with a threshold of {low}?",
        answer=first,
        within=1,
        chart=Chart("A CUSUM statistic over 30 observations", layers, "index", "statistic"),
        explanation=f"It first reaches {low} at index {first}, somewhat after the climb began: that is the delay.",
    )


@question
def tuning(rng: Generator) -> Question:
    setting, raised = pick(rng, ["slack", "threshold"]), bool(rng.integers(2))
    cautious, eager = "Fewer false alarms, longer delays", "More false alarms, shorter delays"
    return Choice(
        f"You {'raise' if raised else 'lower'} the {setting} of a CUSUM. What should you expect?",
        answer=cautious if raised else eager,
        among=[cautious, "Fewer false alarms, shorter delays", "More false alarms, longer delays", eager],
        explanation="A higher slack or threshold asks for more evidence, whether the change is real or "
        "not. A lower one asks for less. One kind of error is always traded for the other.",
    )


@question(tests="CUSUM adds to the threshold, discards negative totals and sees any change")
def how_it_works() -> Question:
    return Multiple(
        r"Which are true of the statistic $S_t = \max(0, S_{t-1} + x_t - \mu - c)$?",
        answer=[
            "A second statistic is needed to see a fall",
        ],
        wrong={
            "It turns negative after a run of low readings": "It restarts from 0 instead.",
            "Each observation is added to the threshold": "It is added to the statistic. The threshold is fixed.",
            "Observations below the mean are left out of it": "They count: they pull it down, as far as 0.",
            "It climbs after any lasting change in the mean": "After a fall it just sits at 0.",
        },
        explanation="Each step is added to the previous statistic, with a floor at 0, and the result is "
        "compared with a fixed threshold. Falls need the mirrored statistic.",
    )


@question
def choose_a_detector() -> Question:
    return Match(
        "Match each need with the tool that suits it.",
        answer={
            "Notice soon that a filling machine has drifted slightly high": "CUSUM for increases",
            "Notice soon that a pump's mean pressure has sagged a little": "CUSUM for decreases",
            "Flag one wildly wrong sensor reading": "A limit on each single value",
            "Estimate next week's demand": "A forecasting model",
        },
        explanation="A small lasting shift shows only when evidence is added up, in the direction of "
        "interest. One wild value needs no sum, and CUSUM makes no forecast.",
    )


@question
def costly_misses() -> Question:
    return Choice(
        "A CUSUM watches a bearing's temperature. A needless inspection is cheap, but late detection "
        "wrecks the turbine. Which settings suit?",
        answer="A small slack, with a threshold set low",
        wrong={
            "A large slack and a high threshold": "That avoids the cheap error at the price of the dear one.",
            "A slack above the shift that matters": "Then the statistic drifts down even after the shift.",
            "A threshold that grows with each reading": "Detection would get slower the longer it ran.",
        },
        explanation="When delay is the dear error, make the detector sensitive and accept more false alarms.",
    )
