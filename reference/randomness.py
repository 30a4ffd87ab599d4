"""What the checks of every sampler ask about its use of `rng`."""

from typing import Any

import numpy as np

from grader import Draws, close_to


def assert_follows_rng(sampler: Any, *arguments: Any, rng: Draws) -> None:
    """One seed gives one result, and other seeds give others. The generator is the last argument."""
    seed = rng.integers(2**32)
    first, again = (sampler.repeat(40, *arguments, np.random.default_rng(seed)) for _ in range(2))
    assert again == close_to(first), "One seed must give one result. Take all randomness from rng."
    assert any(result != close_to(first[0]) for result in first), (
        "Every seed gives the same result. Draw from the rng that is passed in."
    )
