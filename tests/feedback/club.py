"""A course whose checks are mostly plain asserts on literal cases, and a class that is wrong in many ways."""

from tests.engine.helpers import write_course

CONFIG = 'libraries = ["numpy", "pandas"]\n[limits]\ncpu_seconds = 0.3\n'
ROWS = [
    f"{'abc'[n % 3]},{'' if n == 7 else round(2 + n * 1.37 + n * n % 5, 2)},{n % 4 + 1}" for n in range(30)
]

SOLUTION = '''
"""Club"""
from typing import Annotated
import numpy as np
import pandas as pd
from grader import given, task

sales = given(pd.read_csv("data/sales.csv"))

mean_price: Annotated[float, task()] = sales["price"].mean()
"""The mean price."""

by_shop: Annotated[pd.DataFrame, task()] = sales.groupby("shop")[["price", "quantity"]].sum()
"""Each shop's totals."""

@task()
def position(x, seq):
    """Where x belongs in the sorted seq, before any equal item."""
    return sum(item < x for item in seq)

@task()
def tally(words):
    """How often each word occurs."""
    return {word: words.count(word) for word in words}

@task(inputs=lambda rng: (rng.uniform(0.1, 0.4, rng.size(3, 9)),))
def chance_of_any(p):
    """The probability that at least one of some independent events happens."""
    return 1 - np.prod(1 - p)

@task(uses=["chance_of_any"], inputs=lambda rng: (rng.uniform(0.1, 0.4, rng.size(3, 9)), rng.uniform(5, 9)))
def risk(p, cost):
    """The cost times the chance of any event."""
    return cost * chance_of_any(p)

@task(inputs=lambda rng: (rng.integers(1, 50, rng.size(5, 9)),))
def smooth(x):
    """Return (levels, changes): running means, and each one less the one before. x is no pair (a, b)."""
    levels = np.cumsum(x) / np.arange(1, len(x) + 1)
    return levels, np.diff(levels, prepend=0)

@task()
class Till:
    """Takes amounts."""
    def __init__(self, start):
        self.amounts = [start]
    def add(self, amount):
        self.amounts.append(amount)
    def largest(self):
        return max(self.amounts)
'''

CHECKS = '''
import pytest
from grader import close_to

def test_mean_price(student, reference):
    assert student.mean_price == close_to(reference.mean_price), f"Leave out missing prices: {reference.mean_price}"

@pytest.mark.parametrize(
    ("x", "seq", "at"), [(42, [-5, 1, 3, 17], 4), (5, [1, 5, 10], 1), (7, [1, 5, 10], 2), (-9, [2, 4], 0), (3, [], 0)]
)
def test_position(student, x, seq, at):
    assert student.position(x, seq) == at

def test_tally(student):
    assert student.tally(["oak", "elm", "oak", "ash", "oak", "elm"]) == {"oak": 3, "elm": 2, "ash": 1}
    assert student.tally(["fir", "ash"]) == {"fir": 1, "ash": 1}

def test_tally_changes_nothing(student):
    """Leaves its arguments unchanged"""
    assert not student.tally.changes_arguments(["oak", "elm", "oak"])

def test_Till(student):
    till = student.Till(5)
    till.add(12)
    till.add(7)
    assert till.largest() == 12
    assert student.Till(3).largest() == 3
'''

RIGHT = {
    "mean_price": 'mean_price = sales["price"].mean()',
    "by_shop": 'by_shop = sales.groupby("shop").sum()',
    "position": "def position(x, seq):\n    return len([item for item in seq if item < x])",
    "tally": "def tally(words):\n    return {word: words.count(word) for word in words}",
    "chance_of_any": "def chance_of_any(p):\n    return 1 - (1 - p).prod()",
    "risk": "def risk(p, cost):\n    return cost * chance_of_any(p)",
    "smooth": "def smooth(x):\n    levels = x.cumsum() / range(1, len(x) + 1)\n"
    "    return levels, numpy.diff(levels, prepend=0)",
    "Till": "class Till:\n    def __init__(self, start):\n        self.top = start\n"
    "    def add(self, amount):\n        self.top = max(self.top, amount)\n"
    "    def largest(self):\n        return self.top",
}


def write_club(root, mistakes=""):
    course = write_course(root, config=CONFIG, solution=SOLUTION, checks=CHECKS, mistakes=mistakes)
    (root / "data" / "sales.csv").write_text("\n".join(["shop,price,quantity", *ROWS, ""]))
    return course


def work(**pieces):
    """It does not import numpy as `np`, which examples use."""
    return "\n".join(
        ['import numpy, pandas\nsales = pandas.read_csv("data/sales.csv")', *(RIGHT | pieces).values()]
    )


def slip(name, right, wrong):
    assert right in RIGHT[name]
    return {name: RIGHT[name].replace(right, wrong)}
