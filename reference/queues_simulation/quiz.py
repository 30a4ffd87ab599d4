import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Numeric, Question, Solver, num, pick, question, table

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question(tests="Kendall's K is the length of the waiting line")
def decode_kendall(rng: Generator) -> Question:
    c, room = int(rng.integers(2, 6)), int(rng.integers(3, 12))
    return Numeric(
        f"In the usual reading of M/G/{c}/{c + room}, how many customers at most can be waiting for service?",
        answer=room,
        wrong={c + room: "The capacity counts those in service too."},
        explanation=f"The system holds {c + room}, and when it is full {c} of them are being served.",
    )


@question
def littles_law(rng: Generator) -> Question:
    rate, minutes = 6 * int(rng.integers(2, 9)), 5 * int(rng.integers(3, 10))
    return Numeric(
        f"A clinic sees {rate} arrivals an hour, and a visit lasts {minutes} minutes on average, waiting "
        "included. How many patients are there, on average?",
        answer=rate * minutes / 60,
        wrong={rate * minutes: "The rate is per hour, so put the time in hours too."},
        explanation=rf"By Little's law, $L = \lambda W$ = {rate} × {minutes}/60.",
    )


@question
def wait_in_line(rng: Generator) -> Question:
    lam = int(rng.integers(6, 20))
    mu = lam + int(rng.integers(2, 6))
    return Numeric(
        f"An M/M/1 desk gets {lam} customers an hour and can serve {mu} an hour. How long is the mean wait "
        "before service starts?",
        answer=solve(lambda s: 60 * s.mm1(lam, mu)["Wq"], mistakes.w_for_wq),
        unit="minutes",
        within=0.1,
        explanation=f"The time in the system is 60/{mu - lam} minutes, of which service takes 60/{mu}.",
    )


@question
def queue_by_hand(rng: Generator) -> Question:
    arrivals, services = (
        np.append(0, rng.integers(1, 3, 3).cumsum()),
        rng.integers([11, 4, 4, 2], [18, 7, 7, 7]),
    )
    waits = solution.simulate_queue(arrivals, services, 2)
    rows = table({"Customer": range(1, 5), "Arrives at": arrivals, "Service takes": services}, across=True)
    return Numeric(
        f"Two idle servers share one FIFO line. How long does customer 4 wait before service? {rows}",
        answer=solve(lambda s: int(s.simulate_queue(arrivals, services, 2)[-1]), mistakes.time_in_system),
        explanation=f"Each takes the first free server, so services start at {num(arrivals + waits)}.",
    )


@question
def euler_steps(rng: Generator) -> Question:
    y0, rate, dt = 10 * int(rng.integers(4, 13)), pick(rng, [0.1, 0.2, 0.4]), pick(rng, [0.5, 2])
    states = solution.euler(lambda t, y: -rate * y, y0, dt, 2)
    return Numeric(
        f"A tank holds {y0} litres and drains as $y' = -{rate} y$. What is left after two Euler steps of {dt}?",
        answer=solve(lambda s: s.euler(lambda t, y: -rate * y, y0, dt, 2)[-1], mistakes.dt_forgotten),
        explanation=f"Each step multiplies by 1 - {rate} × {dt}, so the states are {num(states)}.",
    )


@question
def how_many_runs(rng: Generator) -> Question:
    runs, factor = 10 * int(rng.integers(5, 21)), int(rng.integers(2, 6))
    return Choice(
        f"With {runs} replications, the interval for a mean wait is {factor} times as wide as you want. "
        "About how many do you need in all?",
        answer=runs * factor**2,
        wrong={
            runs * factor: "The width falls with the square root of the number of runs.",
            round(runs * factor**0.5): "Square the factor, rather than take its root.",
            runs * factor**3: "That is more than is needed.",
        },
        explanation=rf"The standard error is $s / \sqrt{{n}}$, so it takes {factor**2} times as many runs.",
    )


@question
def parts_of_a_simulation() -> Question:
    return Match(
        "In a discrete-event simulation of airport security, what is each of these?",
        answer={
            "A passenger": "Entity",
            "A scanner": "Resource",
            "Scanning a bag": "Action",
            "Choosing the shorter lane": "Decision point",
            "The mean wait": "Statistic",
        },
        explanation="Entities move through the model and are routed at decision points. Actions take time "
        "and tie up resources, and statistics record what happened.",
    )


@question
def queue_behaviour() -> Question:
    return Match(
        "Name each behaviour.",
        answer={
            "A driver sees the line at the pumps and drives on": "Balking",
            "A caller hangs up after ten minutes on hold": "Abandonment",
            "The plate washed last is the first to be used": "LIFO",
            "Tickets are called in the order of issue": "FIFO",
        },
        explanation="To balk is never to join; to abandon is to join and leave. FIFO serves the earliest "
        "arrival first, and LIFO the latest.",
    )


@question
def kind_of_simulation() -> Question:
    return Match(
        "What kind of simulation is each?",
        answer={
            "A tank cools by a fixed differential equation": "Continuous and deterministic",
            "Calls arrive at random and wait for an agent": "Discrete-event and stochastic",
            "Trains arrive and leave exactly to a timetable": "Discrete-event and deterministic",
        },
        wrong=["Continuous and stochastic"],
        explanation="A continuous state changes all the time, and a discrete one only at events. Only a "
        "stochastic model differs from run to run, and so needs replications.",
    )


@question
def right_mean_wrong_spread() -> Question:
    return Choice(
        "A simulated call centre matches the real mean wait, but its waits vary far less than real ones. "
        "You want to ask what-if questions about very long waits. What now?",
        answer="Mend the model's sources of variation first",
        wrong={
            "Go ahead, as the right mean validates the model": "Long waits depend on the spread.",
            "Add replications until the two spreads agree": "More runs describe the same wrong model better.",
            "Drop the longest real waits as being outliers": "They are the very thing to be predicted.",
        },
        explanation="A model is valid only for what it reproduces. This one will understate long waits.",
    )
