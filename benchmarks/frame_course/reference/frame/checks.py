import pandas as pd

from grader import close_to


def test_with_totals(student, reference, rng):
    rows = 4 if rng.small else 1_000_000
    sales = pd.DataFrame(
        {
            "time": pd.date_range("2020-01-01", periods=rows, freq="min"),
            "shop": pd.Categorical(rng.choice(["north", "south", "west"], rows)),
            "item": rng.choice([f"item {number}" for number in range(500)], rows),
            "price": rng.uniform(1, 90, rows),
            "quantity": rng.integers(1, 9, rows),
        }
    )
    assert student.with_totals(sales) == close_to(reference.with_totals(sales))
