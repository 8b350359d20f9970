"""λ and C0 from tumours counted on both a panel and the exome, and tests of the model's fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clonesmith.tmb.model import EXOME_MB, LARGEST_CONSTANT, PAPER_NOISE, Noise

CRAMER_PATIENTS = 1000  # the test's memory grows with the square of this, so larger cohorts are subsampled
PERMUTATIONS = 999
HALF_CHI_SQUARED_95 = 1.92073


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each tumour's mutations on the panel and on the exome."""

    panel: np.ndarray
    exome: np.ndarray
    panel_mb: float
    exome_mb: float = EXOME_MB

    @property
    def expected(self) -> np.ndarray:
        """The panel's share of each exome count."""
        return self.exome * self.panel_mb / self.exome_mb


class NoiseFit(NamedTuple):
    """One choice of the constants, and how well it describes the pairs."""

    constants: str  # "fitted" or "paper"
    patients: int
    panel_mb: float
    lam: float
    c0: float
    log_likelihood: float
    residual_spread: float  # the standard deviation of standardised residuals: 1 if the model is right
    cramer_statistic: float
    cramer_p: float  # treating observed and simulated tumours as two independent samples, as the paper does
    paired_cramer_p: float  # exchanging each tumour only with its own simulation, which is more sensitive
    lam_lower: float = np.nan  # 95% profile-likelihood intervals
    lam_upper: float = np.nan
    c0_lower: float = np.nan
    c0_upper: float = np.nan


def fit_noise(pairs: Pairs, seed: int = 1) -> list[NoiseFit]:
    """The maximum-likelihood constants, then the paper's for comparison."""
    from scipy.optimize import minimize  # slow to import, and only needed here

    (expected, recorded), tumours = np.unique([pairs.expected, pairs.panel], axis=1, return_counts=True)

    def cost(lam: float, c0: float) -> float:
        return -float(tumours @ np.log(np.maximum(Noise(lam, c0).exactly(expected, recorded), 1e-300)))

    start = np.clip([np.mean(pairs.panel - pairs.expected), 0.5], 0.5, LARGEST_CONSTANT)
    best = minimize(
        lambda x: cost(*x) / len(pairs.panel), start, bounds=[(0, LARGEST_CONSTANT)] * 2, tol=1e-10
    )
    lam, c0 = best.x.tolist()
    lam_lower, lam_upper = _profile_interval(cost, lam, c0)
    c0_lower, c0_upper = _profile_interval(lambda first, second: cost(second, first), c0, lam)
    fitted, paper = (
        NoiseFit(
            name,
            len(pairs.panel),
            pairs.panel_mb,
            noise.lam,
            noise.c0,
            -cost(noise.lam, noise.c0),
            residual_spread(pairs, noise),
            *_test_fit(pairs, noise, np.random.default_rng(seed)),
        )
        for name, noise in (("fitted", Noise(lam, c0)), ("paper", PAPER_NOISE))
    )
    return [
        fitted._replace(lam_lower=lam_lower, lam_upper=lam_upper, c0_lower=c0_lower, c0_upper=c0_upper),
        paper,
    ]


def _profile_interval(cost: Callable[[float, float], float], best: float, other: float) -> list[float]:
    """Where the first argument keeps the cost, minimised over the second, near its least."""
    from scipy.optimize import brentq, minimize_scalar

    ceiling = cost(best, other) + HALF_CHI_SQUARED_95
    others = (0, min(3 * other + 10, LARGEST_CONSTANT))

    def excess(value: float) -> float:
        return minimize_scalar(lambda x: cost(value, x), bounds=others, options={"xatol": 1e-3}).fun - ceiling

    ends = []
    for limit in (0.0, LARGEST_CONSTANT):
        steps = (best + (limit - best) * share for share in (1 / 256, 1 / 16, 1))
        outside = next((value for value in steps if excess(value) > 0), None)
        if outside is None:
            ends.append(limit)
        else:
            ends.append(brentq(excess, best, outside, xtol=1e-3) if excess(best) < 0 else best)
    return ends


def residual_spread(pairs: Pairs, noise: Noise) -> float:
    """The observed scatter of panel counts as a multiple of the model's."""
    modelled = np.sqrt((noise.c0 + np.sqrt(pairs.expected)) ** 2 + noise.lam + 1 / 12)
    return float(np.std((pairs.panel - pairs.expected - noise.lam) / modelled))


def _test_fit(pairs: Pairs, noise: Noise, rng: np.random.Generator) -> tuple[float, float, float]:
    chosen = rng.permutation(len(pairs.panel))[:CRAMER_PATIENTS]
    expected = pairs.expected[chosen]
    observed, simulated = (
        np.column_stack([expected, counts]) / pairs.panel_mb
        for counts in (pairs.panel[chosen], noise.draw(expected, rng))
    )
    return cramer_test(observed, simulated, rng)


def cramer_test(
    first: np.ndarray, second: np.ndarray, rng: np.random.Generator
) -> tuple[float, float, float]:
    """Baringhaus and Franz's statistic for two samples of n points, with its unpaired and paired P values."""
    from scipy.spatial.distance import cdist

    size = len(first)
    points = np.vstack([first, second])
    distances = cdist(points, points)

    def statistics(sides: np.ndarray) -> np.ndarray:
        """For each row that puts n points on side +1 and n on side -1."""
        return -((sides @ distances) * sides).sum(axis=1) / (4 * size)

    actual = np.repeat([[1.0, -1.0]], size, axis=1)
    statistic = float(statistics(actual)[0])
    swaps = rng.choice([1.0, -1.0], (PERMUTATIONS, size))
    unpaired, paired = (
        float(1 + (statistics(sides) >= statistic - 1e-9).sum()) / (1 + PERMUTATIONS)
        for sides in (rng.permuted(actual.repeat(PERMUTATIONS, axis=0), axis=1), np.hstack([swaps, -swaps]))
    )
    return statistic, unpaired, paired
