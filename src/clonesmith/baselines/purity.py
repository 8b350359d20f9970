"""The purity and ploidy under which the segments' copy numbers are most nearly whole and least eventful."""

from typing import NamedTuple

import numpy as np

_PURITIES = np.linspace(0.1, 1, 91)[:, None]
_SCALES = np.exp(np.linspace(np.log(0.6), np.log(2.2), 261))  # of the copies per cell, against no change
_MOST_SEGMENTS = 150
_LEAST_ERROR = 0.005  # of a dose; the grid is no finer
_SUBCLONAL = 0.3  # of the changes
_UNCHANGED = 0.7
_TAIL = 0.15 * 0.4 ** np.arange(30)
# By the copies of an unchanged allele, 1 or 2: the prior of that genome, and of 0, 1, 2, ... copies.
_GENOMES = {
    1: (0.7, np.array([0.12, _UNCHANGED, *_TAIL * 0.72])),
    2: (0.3, np.array([0.05, 0.12, _UNCHANGED, *_TAIL * 0.52])),
}
_VAF_ERROR = 0.015


class Doses(NamedTuple):
    values: np.ndarray  # by allele (major, minor) and segment
    errors: np.ndarray  # by segment
    sites: np.ndarray


def fit_purity(doses: Doses, trunk_vaf: float | None) -> tuple[float, float]:
    """The purity, and the copies per cell where the doses add up to 1.

    `trunk_vaf` is that of the trunk's SNVs, on one copy or, after a doubling, perhaps on two.
    """
    largest = np.argsort(-doses.sites, kind="stable")[:_MOST_SEGMENTS]
    errors = np.hypot(doses.errors[largest], _LEAST_ERROR)
    weights = np.minimum(10 * doses.sites[largest] / doses.sites.max(), 1)  # a sliver may be an artefact
    fits = []
    for base, (prior, chances) in _GENOMES.items():
        unchanged = 2 * (1 - _PURITIES + base * _PURITIES)
        cells = unchanged * _SCALES
        score = np.full(cells.shape, np.log(prior))
        for pair, error, weight in zip(doses.values.T[largest].tolist(), errors, weights, strict=True):
            for dose in set(pair):  # a balanced segment is one measurement
                score += weight * _log_density(dose, error, cells, base, chances)
        if trunk_vaf is not None:
            misses = (np.arange(1, base + 1) * _PURITIES / unchanged - trunk_vaf) / _VAF_ERROR
            score += np.log(np.exp(misses**2 / -2).mean(axis=1, keepdims=True) + 2e-3)
        score += 1e-3 * _PURITIES  # where nothing tells, the sample is pure
        row, column = np.unravel_index(score.argmax(), score.shape)
        fits.append((np.logaddexp.reduce(score.ravel()), float(_PURITIES[row, 0]), float(cells[row, column])))
    _, purity, copies_per_cell = max(fits)
    return round(purity, 2), copies_per_cell


def _log_density(dose: float, error: float, cells: np.ndarray, base: int, chances: np.ndarray) -> np.ndarray:
    """Of one dose, over the grid: a peak at each whole copy number, and subclonal ones evenly between."""
    stretch = cells / _PURITIES
    copies = dose * stretch - (1 - _PURITIES) / _PURITIES
    below = np.minimum(np.maximum(copies, 0), len(chances) - 2).astype(int)
    clonal = chances * np.where(np.arange(len(chances)) == base, 1, 1 - _SUBCLONAL)
    lower, upper = (
        np.log(clonal / (error * np.sqrt(2 * np.pi)))[whole] - ((copies - whole) / (error * stretch)) ** 2 / 2
        for whole in (below, below + 1)
    )
    between = _SUBCLONAL * np.minimum(chances[:-1], chances[1:])[below] * np.where(copies < 0, 1e-3, 1)
    # The best account, not their sum, or unchanged segments would vote for a purity at which all look alike.
    return np.maximum(np.maximum(lower, upper), np.log(between * stretch / base))
