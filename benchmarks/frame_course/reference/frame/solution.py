"""A million rows, as argument and as result"""

import pandas as pd

from grader import task


@task()
def with_totals(sales: pd.DataFrame) -> pd.DataFrame:
    """The sales, with a column "total" of price times quantity."""
    return sales.assign(total=sales["price"] * sales["quantity"])
