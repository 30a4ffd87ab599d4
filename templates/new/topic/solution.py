"""$title

Write the lesson here, in Markdown. Students get it, with each task's signature and docstring.
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=["An array has the methods .max() and .min()."],
    inputs=lambda rng: (rng.normal(50, 10, rng.size(4, 40)),),
)
def spread(x: np.ndarray) -> float:
    """The largest value of x minus the smallest.

    >>> spread(np.array([3.0, 9.0, 4.0]))
    6.0
    """
    return x.max() - x.min()


@task(
    points=2,
    uses=["spread"],
    hints=["Shift first, so that the smallest value is 0."],
    inputs=lambda rng: (rng.normal(50, 10, rng.size(4, 40)),),
)
def rescale(x: np.ndarray) -> np.ndarray:
    """x shifted and scaled to run from 0 to 1. Its values are not all equal.

    >>> rescale(np.array([2.0, 10.0, 4.0]))
    array([0.0, 1.0, 0.25])
    """
    return (x - x.min()) / spread(x)
