import numpy as np
import pandas as pd

from grader import mistake


@mistake("q2", says="Your variances divide by n, as numpy's do. Pass ddof=1.")
def over_n() -> dict[str, object]:
    return {"imbalance": lambda a, b: (a.mean() - b.mean()) / np.sqrt((a.var(ddof=0) + b.var(ddof=0)) / 2)}


@mistake("q3", says="The groups are the wrong way round. Take free less costly.")
def backwards(effect: float, interval: tuple[float, float]) -> dict[str, object]:
    return {"effect": -effect, "interval": (-interval[1], -interval[0])}


@mistake("q5", says="That is the chance that costly has more. Pass the visits of free first.")
def other_group(chance_more: float) -> dict[str, object]:
    return {"chance_more": 1 - chance_more}


@mistake("q5", says="That is the count of pairs. Divide it by the product of the two groups' sizes.")
def count(chance_more: float, free: pd.DataFrame, costly: pd.DataFrame) -> dict[str, object]:
    return {"chance_more": chance_more * len(free) * len(costly)}
