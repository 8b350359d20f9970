"""What a panel records for a tumour of known burden, after Golkaram et al. (2020).

With m mutations expected on the panel, it records max(0, round(m + Normal(0, C0 + √m) + Poisson(λ))).
"""

from dataclasses import dataclass
from typing import Final, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, ndtr, xlogy

from clonesmith.errors import UsageError

WES: Final = "WES"  # the whole exome, read without noise
Panel = float | Literal["WES"]  # a panel is its size in Mb
EXOME_MB = 35.6
LARGEST_MB = 3200.0
LARGEST_CONSTANT = 200.0


@dataclass(frozen=True, slots=True)
class Noise:
    """The two constants of a panel's error; the defaults are the paper's."""

    lam: float = 1.0  # λ: the mean number of extra mutations, such as the drivers that panels target
    c0: float = 0.5  # C0: the part of the standard deviation that does not grow with the count

    def __post_init__(self) -> None:
        if not (0 <= self.lam <= LARGEST_CONSTANT and 0 <= self.c0 <= LARGEST_CONSTANT):
            raise UsageError(
                f"lambda and C0 must be from 0 to {LARGEST_CONSTANT:g}, not {self.lam}, {self.c0}"
            )

    def draw(self, expected: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One recorded count for each expected count."""
        reading = rng.normal(expected, self._spread(expected)) + rng.poisson(self.lam, expected.shape)
        return np.maximum(np.rint(reading), 0).astype(np.int64)

    def at_least(self, expected: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
        """Θ: the chance of recording each cutoff (rows) or more, for each expected count (columns)."""
        extras, chances = self._extra_mutations()
        # Neighbouring cutoffs share most of their terms, so each normal tail is computed once.
        needed, row = np.unique(cutoffs[None, :] - extras[:, None], return_inverse=True)
        tails = ndtr((expected - needed[:, None] + 0.5) / self._spread(expected))
        reached = np.zeros((len(cutoffs), len(expected)))
        for chance, rows in zip(chances, row.reshape(len(extras), -1), strict=True):
            reached += chance * tails[rows]
        reached[cutoffs <= 0] = 1
        return np.minimum(reached, 1)

    def exactly(self, expected: np.ndarray, recorded: np.ndarray) -> np.ndarray:
        """The chance of each recorded count, given the expected count beside it."""
        extras, chances = self._extra_mutations()
        error, spread = recorded - extras[:, None] - expected, self._spread(expected)
        # Mirrored into the lower tail, where the difference of two probabilities keeps its precision.
        within = ndtr((0.5 - np.abs(error)) / spread) - ndtr((-0.5 - np.abs(error)) / spread)
        clipped = recorded == 0
        within[:, clipped] = ndtr((error[:, clipped] + 0.5) / spread[clipped])
        return chances @ within

    def _spread(self, expected: np.ndarray) -> np.ndarray:
        return np.maximum(self.c0 + np.sqrt(expected), 1e-12)

    def _extra_mutations(self) -> tuple[np.ndarray, np.ndarray]:
        """The Poisson terms that can change a sum in double precision."""
        extras = np.arange(int(self.lam + 10 * self.lam**0.5) + 20)
        chances = np.exp(xlogy(extras, self.lam) - self.lam - gammaln(extras + 1))
        return extras[chances > 1e-18], chances[chances > 1e-18]


PAPER_NOISE = Noise()


def mutations_at(threshold: ArrayLike, megabases: float) -> np.ndarray:
    """Threshold times size, freed of binary rounding: 1.16 Mb at 25 per Mb is 29, not 28.999999999999996."""
    return np.round(np.multiply(threshold, megabases), 9)


def panel_cutoff(threshold: ArrayLike, megabases: float) -> np.ndarray:
    """The fewest mutations with which a panel reads above the threshold."""
    return np.floor(mutations_at(threshold, megabases)).astype(np.int64) + 1


def check_megabases(size: float, what: str) -> float:
    """The size, if a panel or an exome could have it."""
    if not 0.001 <= size <= LARGEST_MB:
        raise UsageError(f"{what} is {size:g} Mb; give it in megabases, from 0.001 to {LARGEST_MB:g}")
    return float(size)


def parse_panel(text: str | float) -> Panel:
    """A size in Mb, or WES."""
    if str(text).strip().upper() in (WES, "EXOME"):
        return WES
    try:
        return check_megabases(float(text), "the panel")
    except ValueError:
        raise UsageError(f"the panel {text!r} is neither a size in Mb, such as 1.3, nor WES") from None


def panel_label(panel: Panel) -> str:
    """`1.3 Mb` or `WES`."""
    return WES if panel == WES else f"{panel:g} Mb"
