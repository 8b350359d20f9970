"""Sub-challenge 1: purity, the number of lineages, their prevalences, and the clonal fraction."""

import numpy as np

from clonesmith.scoring.answers import Composition

GRID = np.arange(1000) / 1000


def score_composition(truth: Composition, answer: Composition) -> dict[str, float]:
    """1A, 1B, 1C and cF, for whichever of them both sides have."""
    scores = {}
    if truth.purity is not None and answer.purity is not None:
        scores["1A"] = 1 - abs(answer.purity - truth.purity)
    if truth.lineages is not None and answer.lineages is not None:
        scores["1B"] = 1 - abs(answer.lineages - truth.lineages) / (truth.lineages + 1)
    if truth.counts is not None and answer.counts is not None:
        assert truth.prevalences is not None and answer.prevalences is not None
        scores["1C"] = _score_prevalences(truth.counts, truth.prevalences, answer.counts, answer.prevalences)
        scores["cF"] = score_clonal_fraction(
            truth.counts[truth.prevalences.argmax()] / truth.counts.sum(),
            answer.counts[answer.prevalences.argmax()] / answer.counts.sum(),
        )
    return scores


def score_clonal_fraction(true: float, predicted: float) -> float:
    """cF, from the two shares of SNVs that are in the top cluster."""
    return max(0.0, 1 - abs(predicted - true) / true)


def _score_prevalences(
    true_counts: np.ndarray, true: np.ndarray, counts: np.ndarray, predicted: np.ndarray
) -> float:
    """The better of two comparisons: SNV by SNV, and quantile by quantile without the false positives."""
    distance = abs(np.sort(true.repeat(true_counts)) - np.sort(predicted.repeat(counts))).mean()
    real = true > 0
    if real.any() and not real.all():
        gaps = _quantiles(true_counts[real], true[real]) - _quantiles(counts, predicted)
        distance = min(distance, abs(gaps).mean())
    return 1 - distance


def _quantiles(counts: np.ndarray, prevalences: np.ndarray) -> np.ndarray:
    order = np.argsort(prevalences, kind="stable")
    # Shares are summed one by one, as the challenge's harness does: the rounding decides some grid points.
    reached = np.cumsum(counts[order] / counts.sum())
    return prevalences[order][np.searchsorted(reached, GRID)]
