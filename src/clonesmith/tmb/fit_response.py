"""The gamma response function that fits patients' outcomes best, by least squares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammainc

from clonesmith.errors import UsageError

BOOTSTRAPS = 2000
PAPER_SHAPES = (1.0, 2.0, 3.0, 10.0)
RESPONSE_FIT_COLUMNS = ("response", "shape", "rate", "rate_lower", "rate_upper", "squared_error")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each treated patient's true TMB, and whether they responded."""

    burdens: np.ndarray
    responded: np.ndarray


@dataclass(frozen=True, eq=False)
class ResponseFit:
    shape: float
    rate: float  # per mutation/Mb
    squared_error: float
    resampled_rates: np.ndarray  # refitted on bootstrap samples of the patients

    @property
    def name(self) -> str:
        """The fit as a `Response` name."""
        return f"gamma_{self.shape:g}_{self.rate:.4g}"

    def row(self) -> tuple[object, ...]:
        """The values of RESPONSE_FIT_COLUMNS; the rate's interval is the bootstrap's 95%."""
        interval = np.quantile(self.resampled_rates, [0.025, 0.975]).tolist()
        return self.name, self.shape, self.rate, *interval, self.squared_error


def fit_response(
    outcomes: Outcomes, shapes: Sequence[float] = PAPER_SHAPES, seed: int = 1
) -> list[ResponseFit]:
    """The best rate for each shape, with the best shape first."""
    if not all(0.01 <= shape <= 1000 for shape in shapes):
        raise UsageError("a shape, the number of neoepitopes that a response needs, is from 0.01 to 1000")
    fits = [_fit_rate(outcomes, shape, np.random.default_rng(seed)) for shape in shapes]
    return sorted(fits, key=lambda fit: fit.squared_error)


def _fit_rate(outcomes: Outcomes, shape: float, rng: np.random.Generator) -> ResponseFit:
    def errors(rates: np.ndarray, burdens: np.ndarray, responded: np.ndarray) -> np.ndarray:
        return (gammainc(shape, rates[:, None] * burdens) - responded) ** 2

    # At large shapes the error has several minima, so a grid finds the deepest. It also serves the
    # bootstrap. Burdens within 1% of each other are pooled for it, which bounds its cost.
    pooled = np.exp(np.round(np.log(np.maximum(outcomes.burdens, 1e-9)), 2))
    groups, patients = np.unique([pooled, outcomes.responded], axis=1, return_counts=True)
    grid = shape * np.geomspace(1e-5, 1e2, 1200)
    on_grid = errors(grid, *groups)
    resamples = rng.multinomial(patients.sum(), patients / patients.sum(), BOOTSTRAPS)
    resampled = grid[np.argmin(resamples @ on_grid.T, axis=1)]
    rates, totals = grid, on_grid @ patients
    for span in 0.05 / 8 ** np.arange(6):
        rates = rates[np.argmin(totals)] * np.exp(np.linspace(-span, span, 17))
        totals = errors(rates, outcomes.burdens, outcomes.responded).sum(axis=1)
    return ResponseFit(shape, float(rates[np.argmin(totals)]), float(totals.min()), resampled)
