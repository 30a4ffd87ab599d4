"""A course with a data file, two variables and two functions."""

from tests.engine.helpers import write_course

CONFIG = """
libraries = ["numpy", "pandas"]
[limits]
cpu_seconds = 1
load_seconds = 0.5
memory_mb = 256
"""
SALES = "price,quantity\n" + "".join(f"{2 + n * 1.37:.2f},{n % 4}\n" for n in range(10))
MEAN_PRICE = "8.16"  # No row has this price, so that an example may show rows.

SOLUTION = '''
"""Shop"""
from typing import Annotated
import pandas as pd
from grader import given, task

sales = given(pd.read_csv("data/sales.csv"))

mean_price: Annotated[float, task()] = sales["price"].mean()
"""The mean price."""

spread: Annotated[float, task(forbid=["numpy.ptp"])] = sales["price"].max() - sales["price"].min()
"""The range of prices."""

@task(inputs=lambda rng: (pd.DataFrame({"price": rng.uniform(1, 9, 4), "quantity": [0, 1, 2, 3]}),))
def revenue(df):
    """Price times quantity, totalled."""
    return (df["price"] * df["quantity"]).sum()

@task(uses=["mean_price"], inputs=lambda rng: (rng.uniform(1, 9),))
def premium(price):
    """How far a price is above the mean."""
    return price - mean_price
'''

RIGHT = {
    "load": 'sales = pd.read_csv("data/sales.csv")',
    "mean_price": 'mean_price = sales["price"].mean()',
    "spread": 'spread = sales["price"].max() - sales["price"].min()',
    "revenue": "def revenue(df):\n    return df.price @ df.quantity",
    "premium": "def premium(price):\n    return price - mean_price",
}
FULL = dict.fromkeys(["mean_price", "spread", "revenue", "premium"], 1)


def write_shop(root):
    course = write_course(root, config=CONFIG, solution=SOLUTION, checks="")
    (root / "data" / "sales.csv").write_text(SALES)
    return course


def work(before="", after="", **pieces):
    return "\n".join(["import numpy as np, pandas as pd", before, *(RIGHT | pieces).values(), after])


def for_staff(result):
    return list(dict.fromkeys((note.kind, note.text) for note in result.notes if note.staff_only))
