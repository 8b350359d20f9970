"""Sub-challenges 2 and 3 for soft answers, in one pass over their rows."""

import math
import tempfile

import numpy as np

from clonesmith.scoring import hard
from clonesmith.scoring.answers import Answer
from clonesmith.scoring.curves import Tally
from clonesmith.scoring.pair_blocks import Rows, has_ancestry, pair_blocks


def score_soft(
    answer: Answer, real: np.ndarray, clusters: np.ndarray, tree: hard.Spans | None
) -> dict[str, float]:
    """2B, and 3B where there are both a true tree and an ancestry. `clusters` covers the `real` calls."""
    snvs, extra = len(clusters), hard.padding(len(clusters))
    sizes = np.bincount(clusters, minlength=0 if tree is None else len(tree.first))
    labels = clusters.astype(np.min_scalar_type(len(sizes)))
    divergence = products = squares = 0.0
    with tempfile.TemporaryFile() as scratch:
        tally = Tally(scratch)
        for together, ancestry in pair_blocks(answer, len(real)):
            together = together.without(real)
            rows = labels[together.start : together.stop]
            same = rows[:, None] == labels
            divergence += _divergence(together.values, same, sizes[rows])
            _count(tally, together, same)
            if ancestry is not None and tree is not None:
                ancestry = ancestry.without(real)
                products += _products(together, ancestry, clusters, tree)
                squares += _squares(together, ancestry)
        tally.add(np.ones(1), np.ones(1, bool), extra)
        tally.add(np.zeros(1), np.zeros(1, bool), (snvs + extra) ** 2 - snvs**2 - extra)
        scores = {"2B": hard.normalise_clustering(sizes, divergence, tally.area())}
    if tree is not None and has_ancestry(answer):
        # Each pair's four entries add up to 1 on both sides, so every mean is a quarter.
        products += hard.cousin_pairs(sizes.astype(float), tree)
        quarter = snvs**2 / 4
        correlation = (products - quarter) / math.sqrt((squares - quarter) * 3 * quarter)
        scores["3B"] = hard.normalise_correlation(sizes, tree, correlation)
    return scores


def _divergence(values: np.ndarray, same: np.ndarray, sizes: np.ndarray) -> float:
    """Only the true cluster needs logarithms: elsewhere, probability adds ln 2 a unit."""
    predicted = values.ravel().compress(same.ravel()) / values.sum(axis=1).repeat(sizes)
    both = predicted + (1 / sizes).repeat(sizes)
    entropies = predicted @ np.log(np.maximum(predicted, 1e-300)) - np.log(sizes).sum() - both @ np.log(both)
    return entropies + 2 * len(values) * math.log(2)


def _count(tally: Tally, block: Rows, same: np.ndarray) -> None:
    start, stop = block.start, block.stop
    tally.add(block.values[:, start:stop], same[:, start:stop])
    below, above = block.values[:, :start], block.mirror[:, :start]
    if np.array_equal(below, above):
        tally.add(below, same[:, :start], 2)
    else:
        tally.add(below, same[:, :start])
        tally.add(above, same[:, :start])


def _products(together: Rows, ancestry: Rows, clusters: np.ndarray, tree: hard.Spans) -> float:
    """The predicted probability of each pair's true relation, less 1 for each pair of cousins."""
    nodes, rows = np.unique(clusters[together.start : together.stop], return_inverse=True)
    first, after = tree.first[clusters], tree.after[clusters]
    begin, end = tree.first[nodes, None], tree.after[nodes, None]
    cousin = ((first >= end) | (after <= begin)).astype(float)
    summing = (rows == np.arange(len(nodes))[:, None]).astype(float)  # adds up the rows of each cluster
    same, under = first == begin, (first > begin) & (first < end)
    return float(
        np.vdot(summing @ together.values, same - cousin)
        + 2 * np.vdot(summing @ ancestry.values, under - cousin)
    )


def _squares(together: Rows, ancestry: Rows) -> float:
    """The sum of squares of the four predicted matrices, over this block and its mirror image."""
    start, stop = together.start, together.stop
    unrelated = 1 - ancestry.values[:, :stop] - ancestry.mirror
    below = unrelated - together.values[:, :stop]
    above = unrelated[:, :start] - together.mirror[:, :start]
    parts = (together.values, ancestry.values, below, above)
    return sum(weight * np.vdot(part, part) for weight, part in zip((1, 2, 1, 1), parts, strict=True))
