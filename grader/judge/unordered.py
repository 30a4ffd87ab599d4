"""Pairs the rows of an answer with the expected rows, where their order does not matter.

Sorting alone cannot: rows that agree within a tolerance may sort differently. The pairing is only a proposal.
The paired rows are compared afterwards, so no pairing can make a wrong answer pass.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Column(NamedTuple):
    """One real number for each row of both sides."""

    got: np.ndarray
    expected: np.ndarray
    rtol: float
    atol: float

    @classmethod
    def of(cls, both: np.ndarray, rtol: float = 0.0, atol: float = 0.0) -> "Column":
        """From the answer's numbers followed by the expected ones."""
        got, expected = np.split(both.astype(float), 2)
        return cls(got, expected, rtol, atol)

    def agrees(self, got_rows: np.ndarray, expected_rows: np.ndarray | int) -> np.ndarray:
        mine, right = self.got[got_rows], self.expected[expected_rows]
        return np.asarray(np.isclose(mine, right, self.rtol, self.atol, equal_nan=True))


def pairing(columns: Sequence[Column], rows: int) -> np.ndarray:
    """For each expected row, a row of the answer. If not all can agree, the odd ones are left to each other."""
    if not columns or rows < 2:
        return np.arange(rows)
    with np.errstate(all="ignore"):
        groups = np.zeros(2 * rows, np.int64)
        for column in columns:
            groups = np.unique(groups * 2 * rows + _runs(column), return_inverse=True)[1]
        mine = np.lexsort([*(column.got for column in reversed(columns)), groups[:rows]])
        right = np.lexsort([*(column.expected for column in reversed(columns)), groups[rows:]])
        my_groups, right_groups = groups[:rows][mine], groups[rows:][right]
        if np.array_equal(my_groups, right_groups):
            agrees = np.logical_and.reduce([column.agrees(mine, right) for column in columns])
            for group in np.unique(my_groups[~agrees]):
                part = slice(*np.searchsorted(my_groups, [group, group + 1]))
                if (matched := _matching(columns, mine[part], right[part])) is None:
                    break
                mine[part] = matched
        else:
            mine = mine[np.argsort(_is_odd(my_groups, right_groups), kind="stable")]
            right = right[np.argsort(_is_odd(right_groups, my_groups), kind="stable")]
    return mine[np.argsort(right)]


def _runs(column: Column) -> np.ndarray:
    """Numbers the values of both sides in rising order, so that any two which agree get one number."""
    values, places = np.unique(np.concatenate([column.got, column.expected]), return_inverse=True)
    size = np.maximum(np.abs(values[1:]), np.abs(values[:-1]))
    is_near = np.isfinite(size) & (np.diff(values) <= 2 * (column.atol + column.rtol * size))
    return np.concatenate([[0], np.cumsum(~is_near)])[places]


def _is_odd(groups: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which rows are beyond the number that the other side has in their group. Both are sorted."""
    rank = np.arange(len(groups)) - np.searchsorted(groups, groups)
    return np.asarray(rank >= np.searchsorted(others, groups, "right") - np.searchsorted(others, groups))


def _matching(columns: Sequence[Column], mine: np.ndarray, right: np.ndarray) -> np.ndarray | None:
    """`mine` in an order in which each row agrees with that of `right`, if there is one."""
    for column in columns:
        if not column.agrees(
            mine[np.argsort(column.got[mine])], right[np.argsort(column.expected[right])]
        ).all():
            return None
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    # Each row looks only at those that are near it in the column which tells most rows apart.
    key = max(columns, key=lambda column: len(np.unique(column.expected[right])))
    mine = mine[np.argsort(key.got[mine])]
    values, edges = key.got[mine], []
    for row in right:
        centre = key.expected[row]
        reach = 2 * (key.atol + key.rtol * abs(centre)) if np.isfinite(centre) else 0
        near = np.arange(
            np.searchsorted(values, centre - reach), np.searchsorted(values, centre + reach, "right")
        )
        for column in columns:
            near = near[column.agrees(mine[near], row)]
        if not len(near):
            return None
        edges.append(near)
    starts = np.cumsum([0, *map(len, edges)])
    graph = csr_array((np.ones(starts[-1], bool), np.concatenate(edges), starts), (len(right), len(mine)))
    found = maximum_bipartite_matching(graph, perm_type="column")
    return None if (found < 0).any() else mine[found]
