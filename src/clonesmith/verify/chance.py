"""How likely counts are, given a range of expected values. Counts may be fractions, after weighting.

A two-sided p-value is twice the smaller tail. It is left to exceed 1, so that items keep their order.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, gammainc, gammaincc

_TINY = 1e-12
_OUTLIERS = 0.005


def at_most(count: np.ndarray, trials: np.ndarray, rate: np.ndarray | float) -> np.ndarray:
    """The binomial chance of `count` or fewer."""
    return at_least(trials - count, trials, 1 - rate)


def at_least(count: np.ndarray, trials: np.ndarray, rate: np.ndarray | float) -> np.ndarray:
    """The binomial chance of `count` or more."""
    count = np.minimum(count, trials)
    return np.where(
        count > 0, betainc(np.maximum(count, _TINY), trials - count + 1, np.clip(rate, 0, 1)), 1.0
    )


def poisson_outside(count: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The two-sided p-value of a Poisson count whose mean is somewhere from `low` to `high`."""
    above = np.where(count > 0, gammainc(np.maximum(count, _TINY), high), 1.0)
    return 2 * np.minimum(above, gammaincc(count + 1, low))


@dataclass(frozen=True, slots=True)
class Trials:
    """At each site: fragments, those with an allele, the range of its expected share, and the variance's
    multiple of the binomial's."""

    fragments: np.ndarray
    carriers: np.ndarray
    low: np.ndarray
    high: np.ndarray
    inflation: np.ndarray

    def pooled(self, groups: np.ndarray, count: int) -> np.ndarray:
        """The two-sided p-value of each group of sites; NaN for a group with too few."""
        sides = [
            self._excess(groups, count, self.carriers, self.high),
            self._excess(groups, count, self.fragments - self.carriers, 1 - self.low),
        ]
        return 2 * np.minimum(*sides)

    def excess(self, groups: np.ndarray, count: int) -> np.ndarray:
        """As `pooled`, but only for too many carriers."""
        return self._excess(groups, count, self.carriers, self.high)

    def _excess(self, groups: np.ndarray, count: int, carriers: np.ndarray, rates: np.ndarray) -> np.ndarray:
        # A real donor has a few sites that its VCF gets wrong, so each group's worst do not count.
        expected = self.fragments * rates.clip(0, 1)
        order = np.lexsort((expected - carriers, groups))
        order = order[self.fragments[order] > 0]
        sizes = np.bincount(groups[order], minlength=count)
        rank = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[groups[order]]
        kept = order[rank >= np.ceil(_OUTLIERS * sizes)[groups[order]]]
        fragments, seen, mean, variance = (
            np.bincount(groups[kept], values[kept], count)
            for values in (self.fragments, carriers, expected, self.fragments * self.inflation)
        )
        weight = fragments / np.maximum(variance, 1)
        p_values = at_least(seen * weight, fragments * weight, mean / np.maximum(fragments, 1))
        return np.where(fragments > 0, p_values, np.nan)
