"""The candidate metrics of the SMC-Het metric study, on a table of true against predicted clusters."""

import math

import numpy as np

from clonesmith.scoring import hard
from clonesmith.scoring.composition import score_clonal_fraction
from clonesmith.scoring.curves import Curve
from clonesmith.scoring.scenarios import Guess

METRICS = ("MCC", "Pearson", "AUPR", "AJSD", "cF", "official")
NOISE_LEVELS = 64
SAME, ANCESTOR, DESCENDANT, COUSIN = range(4)


def measure(truth: Guess, guess: Guess, challenge: int, noise: float = 0) -> dict[str, float]:
    """Every metric for sub-challenge 2 or 3, where 1 is perfect; NaN where a correlation is undefined.

    With `noise`, each pair of different SNVs gives up a Beta(1, b) share of its certainty, with that mean.
    The shares are the distribution's quantiles, not draws, so pairs of clusters stand in for pairs of SNVs.
    """
    true, predicted = np.nonzero(guess.table)
    cells = hard.Overlaps(true, predicted, guess.table[true, predicted])
    trees = hard.spans(truth.parents), hard.spans(guess.parents)
    values, labels, weights = _entries(cells, *trees, challenge, noise)
    everywhere = weights * cells.snvs[:, None]
    pearson = _correlation(values, labels, everywhere)
    divergences = _divergences(values, labels, weights)
    sizes = guess.table.sum(axis=1)
    if challenge == 3:
        official = hard.normalise_correlation(sizes, trees[0], pearson)
    else:
        padded = _padded_area(values, labels, everywhere, int(sizes.sum()))
        official = hard.normalise_clustering(sizes, cells.snvs @ divergences, padded)
    top = guess.table[:, guess.children(-1)[0]].sum()
    return {
        "MCC": _correlation(values >= 0.5, labels, everywhere),
        "Pearson": pearson,
        "AUPR": _area(values, labels, everywhere),
        "AJSD": 1 - np.average(divergences, weights=cells.snvs) / (2 * math.log(2)),
        "cF": score_clonal_fraction(sizes[truth.children(-1)[0]], top),
        "official": min(1, max(0, official)),
    }


def _relations(nodes: np.ndarray, tree: hard.Spans) -> np.ndarray:
    first, after = tree.first[nodes], tree.after[nodes]
    above = (first[:, None] < first) & (first < after[:, None])
    return np.select([nodes[:, None] == nodes, above, above.T], [SAME, ANCESTOR, DESCENDANT], COUSIN)


def _entries(
    cells: hard.Overlaps, true: hard.Spans, predicted: hard.Spans, challenge: int, noise: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For an SNV of each cell: the values in its row of the matrix, their labels, and how many of each."""
    relations = np.arange(4 if challenge == 3 else 1)
    right = _relations(cells.true, true)[..., None, None] == relations
    stated = _relations(cells.predicted, predicted)[..., None, None] == relations
    levels = NOISE_LEVELS if noise else 1
    doubt = 1 - ((np.arange(levels)[:, None] + 0.5) / levels) ** (noise / (1 - noise))
    values = np.where(stated, 1 - doubt, doubt / max(1, len(relations) - 1))
    others = (cells.snvs - np.eye(len(cells.snvs)))[..., None, None] / levels
    itself = np.tile(relations == SAME, (len(cells.snvs), 1))
    parts = zip(
        np.broadcast_arrays(values, right, others), (itself, itself, np.ones(itself.shape)), strict=True
    )
    values, labels, weights = (np.hstack([part.reshape(len(own), -1), own]) for part, own in parts)
    return values, labels, weights


def _correlation(values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    (variance, covariance), (_, label_variance) = np.cov(
        values.ravel(), labels.ravel(), aweights=weights.ravel()
    )
    spread = variance * label_variance
    return covariance / math.sqrt(spread) if min(variance, label_variance) > 1e-15 else math.nan


def _divergences(values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Twice the Jensen-Shannon divergence of each row, scaled to add up to 1, from the true row."""
    predicted, true = (part / (part * weights).sum(axis=1, keepdims=True) for part in (values, labels))
    middle = np.maximum((predicted + true) / 2, 1e-300)
    terms = sum(part * np.log(np.maximum(part, 1e-300) / middle) for part in (predicted, true))
    return (terms * weights).sum(axis=1)


def _padded_area(values: np.ndarray, labels: np.ndarray, weights: np.ndarray, snvs: int) -> float:
    extra = hard.padding(snvs)
    padded_weights = np.append(weights, [extra, (snvs + extra) ** 2 - snvs**2 - extra])
    return _area(np.append(values, [1, 0]), np.append(labels, [True, False]), padded_weights)


def _area(values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    values, labels, weights = (part[weights > 0] for part in (values, labels, weights))
    curve, order = Curve(), np.argsort(-values)
    curve.extend(values[order], labels[order], weights[order])
    return curve.area
