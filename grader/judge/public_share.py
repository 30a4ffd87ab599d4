"""Splits private data in two: a public share that ranks a model, and the rest that grades it.

The two have no row in common, so fitting a model to its place on the leaderboard earns no points.
"""

from collections.abc import Callable
from math import isfinite
from typing import Any

import numpy as np

from grader.errors import GraderError
from grader.judge.probing import fail
from grader.records import PublicScore

PUBLIC_SHARE = 0.3


def score_apart(
    record: Callable[[PublicScore], None],
    metric: Callable[[Any, Any], float],
    labels: Any,
    predicted: Any,
    *,
    better: str,
    share: float = PUBLIC_SHARE,
) -> float:
    """Records `metric(labels, predicted)` on the public share, and returns it on the other rows."""
    if better not in ("higher", "lower"):
        raise GraderError('leaderboard needs better="higher" or better="lower".')
    truth, guesses = np.asarray(labels), np.asarray(predicted)
    count = round(share * len(truth))
    if not 0 < count < len(truth):
        raise GraderError(
            f"a share of {share} of {len(truth)} rows leaves none to rank by or none to grade by."
        )
    if guesses.shape[:1] != truth.shape[:1]:
        fail(
            "There must be one prediction for each row.", f"got shape {guesses.shape}, for {len(truth)} rows."
        )
    # numpy promises that this generator never changes, so an upgrade moves no row, and no grade.
    is_public = np.random.RandomState(0).permutation(len(truth)) < count
    public, private = (float(metric(truth[rows], guesses[rows])) for rows in (is_public, ~is_public))
    if isfinite(public):
        record(PublicScore(public, lower_is_better=better == "lower"))
    return private
