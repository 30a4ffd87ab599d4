"""The `rng` fixture: a numpy Generator that also knows when its draws will be shown as an example."""

from typing import Any

import numpy as np

SHOWN_DIGITS = 3


class Draws(np.random.Generator):
    """For an example, sizes are the smallest allowed and `normal` and `uniform` give short numbers."""

    def __init__(self, seed: int, *, small: bool = False) -> None:
        super().__init__(np.random.PCG64(seed))
        self.small = small

    def size(self, smallest: int, largest: int) -> int:
        """`smallest` in an example. When scored, a draw from the upper half of the range."""
        return smallest if self.small else int(self.integers((smallest + largest + 1) // 2, largest + 1))

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return self._shortened(super().normal(loc, scale, size), scale)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return self._shortened(super().uniform(low, high, size), np.subtract(high, low))

    def _shortened(self, values: Any, spread: Any) -> Any:
        narrowest = float(np.min(spread)) if self.small and np.size(spread) else 0.0
        if narrowest <= 0:
            return values
        decimals = SHOWN_DIGITS - 1 - int(np.floor(np.log10(narrowest)))
        return round(values, decimals) if isinstance(values, float) else values.round(decimals)
