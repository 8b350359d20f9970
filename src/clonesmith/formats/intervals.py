"""Sets of bases on one contig: int64 arrays of shape (n, 2), 0-based and half-open.

`merge` takes any rows. The other functions expect what it returns: sorted rows that do not touch.
"""

import numpy as np
from numpy.typing import ArrayLike


def merge(intervals: ArrayLike) -> np.ndarray:
    """Sort the rows, join those that overlap or touch, and drop empty ones."""
    rows = np.asarray(intervals, dtype=np.int64).reshape(-1, 2)
    rows = rows[rows[:, 1] > rows[:, 0]]
    if not len(rows):
        return rows
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    starts, reach = rows[:, 0], np.maximum.accumulate(rows[:, 1])
    gap = starts[1:] > reach[:-1]
    return np.column_stack([starts[np.append(True, gap)], reach[np.append(gap, True)]])


def intersect(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The bases that are in both sets."""
    # Each row of the first set meets one run of rows of the second.
    low = np.searchsorted(second[:, 1], first[:, 0], side="right")
    met = np.searchsorted(second[:, 0], first[:, 1], side="left") - low
    ours = first.repeat(met, axis=0)
    theirs = second[np.arange(met.sum()) + np.repeat(low + met - met.cumsum(), met)]
    return np.column_stack([np.maximum(ours[:, 0], theirs[:, 0]), np.minimum(ours[:, 1], theirs[:, 1])])


def total_length(intervals: np.ndarray) -> int:
    """The number of bases in the set."""
    return int((intervals[:, 1] - intervals[:, 0]).sum())


def overlaps(intervals: np.ndarray, starts: ArrayLike, ends: ArrayLike) -> np.ndarray:
    """Whether each half-open span shares a base with the set."""
    following = np.searchsorted(intervals[:, 1], starts, side="right")
    return np.append(intervals[:, 0], np.iinfo(np.int64).max)[following] < np.asarray(ends)


def contains(intervals: np.ndarray, positions: ArrayLike) -> np.ndarray:
    """Whether each 0-based position is in the set."""
    return overlaps(intervals, positions, np.add(positions, 1))
