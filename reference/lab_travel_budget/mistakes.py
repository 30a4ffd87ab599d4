import pandas as pd

from grader import mistake


@mistake(
    "q1",
    says="You took each mode's cheapest traveller. For each traveller's cheapest mode, use axis=1.",
)
def down_the_columns(dollars: pd.DataFrame) -> dict[str, object]:
    return {"least_budget": dollars.min().sum()}


@mistake("q5", says="That is the hours that a dollar saves. Take its reciprocal.")
def hours_for_a_dollar(hour_price: float) -> dict[str, object]:
    return {"hour_price": 1 / hour_price}


@mistake(
    "q5",
    says="The sign is wrong. More money gives fewer hours, so subtract the new total from the old.",
)
def negative(hour_price: float) -> dict[str, object]:
    return {"hour_price": -hour_price}


@mistake(
    "q7",
    says="That price was learned from everyone, future included. Solve again for past alone.",
)
def price_from_everyone(hour_price: float) -> dict[str, object]:
    return {"past_price": hour_price}
