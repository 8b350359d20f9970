"""Sub-challenges 2 and 3 for hard answers, from the overlaps of true and predicted clusters alone."""

import math
from typing import NamedTuple

import numpy as np


class Overlaps(NamedTuple):
    """The non-empty cells of the table of true against predicted clusters."""

    true: np.ndarray
    predicted: np.ndarray
    snvs: np.ndarray


class Spans(NamedTuple):
    """Nodes numbered depth-first: a node's descendants are those with first < their first < after."""

    first: np.ndarray
    after: np.ndarray


def overlaps(true: np.ndarray, predicted: np.ndarray) -> Overlaps:
    """Tabulate two labellings of the same SNVs, each numbered from 0."""
    width = int(predicted.max()) + 1
    cells, count = np.unique(true * width + predicted, return_counts=True)
    return Overlaps(cells // width, cells % width, count)


def spans(parents: np.ndarray) -> Spans:
    """Number a forest in which a root has the parent -1."""
    above = parents.tolist()
    nodes = len(above)
    depth, top = np.append(np.ones(nodes, np.int64), 0), np.append(parents, -1)
    for _ in range(nodes.bit_length()):  # each round doubles the climb
        depth, top = depth + depth[top], top[top]
    downwards = np.argsort(depth[:-1], kind="stable").tolist()
    size = [1] * (nodes + 1)  # index -1 is the normal cell
    for node in reversed(downwards):
        size[above[node]] += size[node]
    first, free = [0] * nodes, [0] * (nodes + 1)
    for node in downwards:
        first[node] = free[above[node]]
        free[above[node]] += size[node]
        free[node] = first[node] + 1
    return Spans(np.array(first), np.add(first, size[:-1]))


def score_clusters(cells: Overlaps) -> float:
    """2A."""
    sizes, predicted = np.bincount(cells.true, cells.snvs), np.bincount(cells.predicted, cells.snvs)
    count = cells.snvs.astype(float)
    divergence = _divergence(count, sizes[cells.true], predicted[cells.predicted], rows=count)
    return normalise_clustering(sizes, divergence, _area(sizes, count @ count, float(predicted @ predicted)))


def padding(snvs: float) -> int:
    """Sub-challenge 2 appends this many SNVs, each alone in its cluster."""
    return math.isqrt(int(snvs))


def normalise_clustering(sizes: np.ndarray, divergence: float, area: float) -> float:
    """The score of sub-challenge 2, against the worse of `one cluster` and `all apart` on each measure."""
    sizes = sizes[sizes > 0].astype(float)
    snvs = sizes.sum()
    worst_divergence = max(_divergence(sizes, sizes, snvs, rows=sizes), _divergence(1, sizes, 1, rows=sizes))
    worst_area = min(_area(sizes, sizes @ sizes, snvs**2), _area(sizes, snvs, snvs))
    return (max(0, 1 - divergence / worst_divergence) + max(0, (area - worst_area) / (1 - worst_area))) / 2


def _divergence(
    shared: np.ndarray | float, true: np.ndarray, predicted: np.ndarray | float, *, rows: np.ndarray
) -> float:
    """Summed over `rows` SNVs whose true and predicted clusters have these sizes and share `shared` SNVs."""
    mean = (true + predicted) / 2
    of_true, of_predicted = shared / true, shared / predicted
    inside = of_true * np.log(predicted / mean) + of_predicted * np.log(true / mean)
    return float(rows @ (inside + (2 - of_true - of_predicted) * math.log(2)))


def _area(sizes: np.ndarray, right_pairs: float, predicted_pairs: float) -> float:
    extra = padding(sizes.sum())
    hits, positives = extra + right_pairs, extra + sizes @ sizes
    precision, recall = hits / (extra + predicted_pairs), hits / positives
    base_rate = positives / (sizes.sum() + extra) ** 2
    return recall * (1 + precision) / 2 + (1 - recall) * (precision + base_rate) / 2


def score_tree(cells: Overlaps, true: Spans, predicted: Spans) -> float:
    """3A."""
    sizes = np.bincount(cells.true, cells.snvs, len(true.first))
    agreement = _agreeing_pairs(cells, true, predicted) / sizes.sum() ** 2
    return normalise_correlation(sizes, true, _correlation(agreement))


def normalise_correlation(sizes: np.ndarray, tree: Spans, correlation: float) -> float:
    """The score of sub-challenge 3, on which the worse of `one cluster` and `all cousins` gets one half."""
    sizes = sizes.astype(float)
    snvs = sizes.sum()
    worst = _correlation(min(sizes @ sizes, snvs + cousin_pairs(sizes, tree)) / snvs**2)
    return 0.5 + 0.5 * (correlation - worst) / (1 - worst)


def _correlation(agreement: float) -> float:
    return (4 * agreement - 1) / 3


def cousin_pairs(sizes: np.ndarray, tree: Spans) -> float:
    """Ordered pairs of SNVs on different branches."""
    before = np.append(0, np.bincount(tree.first, sizes).cumsum())
    below = before[tree.after] - before[tree.first + 1]
    return sizes.sum() ** 2 - sizes @ sizes - 2 * sizes @ below


def _agreeing_pairs(cells: Overlaps, one: Spans, other: Spans) -> float:
    """Ordered pairs with one relation in both trees, in time near linear in the number of cells."""
    rows, columns, count = cells.true, cells.predicted, cells.snvs.astype(float)
    if len(other.first) > len(one.first):  # the work grows with the logarithm of the second tree
        one, other, rows, columns = other, one, columns, rows
    cousins = sum(
        cousin_pairs(np.bincount(nodes, count, len(tree.first)), tree)
        for nodes, tree in ((rows, one), (columns, other))
    )
    order = np.argsort(one.first[rows])
    rows, columns, count = rows[order], columns[order], count[order]
    first, after = other.first[columns], other.after[columns]
    # In this order the cells of a node of the first tree are a run, and its descendants' are the next.
    before = np.append(0, np.bincount(one.first[rows], minlength=len(one.first)).cumsum())
    same, under, end = before[one.first[rows]], before[one.first[rows] + 1], before[one.after[rows]]

    def pairs(keys: np.ndarray, start: np.ndarray, stop: np.ndarray, limit: np.ndarray) -> float:
        return count @ _weight_below(keys, count, start, stop, limit)

    not_past = pairs(first, under, end, after)
    ancestor_in_both = not_past - pairs(first, under, end, first + 1)
    ancestor_and_related = not_past - pairs(after, under, end, first + 1)
    same_and_ancestor = pairs(first, same, under, after) - pairs(first, same, under, first + 1)
    same_in_both = count @ count
    related_in_both = same_in_both + 2 * (ancestor_and_related + same_and_ancestor)
    cousin_in_both = cousins + related_in_both - count.sum() ** 2
    return same_in_both + 2 * ancestor_in_both + cousin_in_both


def _weight_below(
    keys: np.ndarray, weights: np.ndarray, start: np.ndarray, stop: np.ndarray, limit: np.ndarray
) -> np.ndarray:
    """For each query, the weight of the items in start:stop whose key is under its limit.

    This is a wavelet matrix: items are split on one bit after another, and each range follows its limit.
    """
    total = np.zeros(len(limit))
    for bit in reversed(range(int(max(keys.max(), limit.max())).bit_length())):
        low = (keys >> bit) & 1 == 0
        lows, weight = np.append(0, low.cumsum()), np.append(0, (weights * low).cumsum())
        high = (limit >> bit) & 1 == 1
        total += high * (weight[stop] - weight[start])
        start, stop = (np.where(high, lows[-1] + at - lows[at], lows[at]) for at in (start, stop))
        order = np.argsort(~low, kind="stable")
        keys, weights = keys[order], weights[order]
    return total
