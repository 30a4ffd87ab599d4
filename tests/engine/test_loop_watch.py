"""A loop that is proved endless is stopped early. One that only looks so must be left to finish."""

import pytest

from tests.engine.helpers import CONFIG, FULL, grading, scores, script, task, told, write_course

PROVED = "keep repeating"
# Whatever ends these loops changes out of sight, and not before the loop has been watched.
SOON = "0.15"
HIDDEN = {
    "the clock": (
        "import time",
        f"end = time.process_time() + {SOON}\nwhile time.process_time() < end:\n    pass",
    ),
    "the clock, imported in a helper": (
        "def now():\n    import time\n    return time.process_time()",
        f"end = now() + {SOON}\nwhile now() < end:\n    pass",
    ),
    "an iterator": ("", "items = iter([0] * 3_000_000 + [1])\nwhile not next(items):\n    pass"),
    "a generator of random numbers": (
        "",
        "draw = np.random.default_rng(7).random\nwhile draw() > 1e-6:\n    pass",
    ),
    "numpy's global generator": ("", "np.random.seed(1)\nwhile np.random.rand() > 2e-6:\n    pass"),
    "a frame's sample": (
        "import pandas as pd\nROWS = pd.Series([0] * 999 + [1])",
        "np.random.seed(8)\nwhile not ROWS.sample().sum():\n    pass",
    ),
    "a helper's global": (
        "calls = 0\ndef go_on():\n    global calls\n    calls += 1\n    return calls % 1_000_000",
        "while go_on():\n    pass",
    ),
    "a helper's default": (
        "def go_on(n=[0]):\n    n[0] += 1\n    return n[0] % 1_000_000",
        "while go_on():\n    pass",
    ),
    "a tally that a closure reads": (
        "",
        "n = 0\ndone = lambda: n > 2_000_000\nwhile not done():\n    n += 1",
    ),
    "a tally by another name": ("", "seen = same = []\nwhile len(same) < 3_000_000:\n    seen.append(0)"),
    "a count that the condition reads": ("", "n = 0\nwhile n < 3_000_000:\n    n = n + 1"),
    "a sum of another variable": ("", "n = m = 0\nwhile n < 3_000_000:\n    m += 1\n    n = m + 1"),
    "an outer for": ("", "for i in [0] * 3000:\n    while i < 1:\n        i += sum(range(5000))"),
    "an inner for": ("", "while x is not None:\n    for i in [0] * 6_000_000:\n        pass\n    break"),
    "a generator's consumer": (
        "def ones():\n    while True:\n        yield sum(range(5000))",
        "sum(one for one, _ in zip(ones(), range(3000)))",
    ),
    "an alarm": (
        "import signal\ndef ring(*_):\n    raise TimeoutError",
        f"signal.signal(signal.SIGALRM, ring)\nsignal.setitimer(signal.ITIMER_REAL, {SOON})\n"
        "try:\n    while True:\n        pass\nexcept TimeoutError:\n    pass",
    ),
}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    config = CONFIG.replace("cpu_seconds = 0.5", "cpu_seconds = 5").replace("matplotlib.pyplot", "pandas")
    with grading(write_course(tmp_path_factory.mktemp("course"), config=config)) as grade:
        yield grade


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", "at = total = 0\nwhile at < len(x):\n    total += x[at]"),
        (
            "",
            "at, turns, found = 0, 0, []\nwhile at < len(x):\n    turns = turns + 1\n    found.insert(0, at)",
        ),
        ("", "found = []\nwhile True:\n    found.append(x[0])\n    print(x)"),
        (
            "def flip(x):\n    return -np.sort(x)[::-1]",
            "y = x\nwhile np.linalg.norm(y) > 1:\n    y = flip(y)",
        ),
        (
            "import pandas as pd",
            "rows = pd.DataFrame({'x': x, 'name': 'a'})\nwhile len(rows):\n    rows.drop(0)",
        ),
    ],
)
def test_a_loop_that_repeats_itself_is_stopped_at_its_line(grade, before, body):
    result = grade(script(before, mean=body))
    assert scores(result) == FULL | {"mean": 0}
    assert PROVED in told(result, "mean")
    assert task(result, "mean").place.code.startswith("while ")
    assert not [note for note in result.notes if note.kind == "limit"]


def test_a_loop_that_runs_to_the_limit_is_shown_and_not_the_helper_that_it_calls(tmp_path):
    helper, body = "def busy():\n    return sum(range(50_000))", "n = 1\nwhile n > 0:\n    n += busy()"
    with grading(write_course(tmp_path)) as grade:
        result = grade(script(helper, mean=body))
    assert task(result, "mean").place.code == "while n > 0:"
    assert [note for note in result.notes if note.kind == "limit"]


@pytest.mark.parametrize("cause", HIDDEN)
def test_a_loop_that_ends_for_a_hidden_cause_keeps_its_points(grade, cause):
    before, body = HIDDEN[cause]
    assert scores(grade(script(before, mean=f"{body}\nreturn np.mean(x)"))) == FULL


def test_a_loop_at_the_top_level_is_left_out(grade):
    result = grade(script("TABLE = {}\nwhile not TABLE:\n    pass", mean="return np.mean(x) + len(TABLE)"))
    assert scores(result) == FULL
    assert any(PROVED in note.text for note in result.notes)
