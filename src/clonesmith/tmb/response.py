"""Ψ: the chance that a patient of a given true burden responds to treatment."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.special import gammainc, gammaincinv

from clonesmith.errors import UsageError
from clonesmith.tmb.cohort import Cohort, Threshold

PAPER_RESPONSE = "gamma_1_0.044"
_NUMBER = r"(\d*\.?\d+(?:e[-+]?\d+)?)"


@dataclass(frozen=True, slots=True)
class Response:
    """A response function, by name.

    `step` is 1 from its threshold up and 0 below, and `step_80_20` is 80% and 20%. `gamma_SHAPE_RATE` is the
    incomplete gamma function, and `gamma_SHAPE` takes the rate that makes it one half at its threshold.
    """

    name: str = PAPER_RESPONSE
    threshold: Threshold | None = None  # None follows the assay's

    def __post_init__(self) -> None:
        self._parse()

    @property
    def has_threshold(self) -> bool:
        """Whether the function depends on a threshold at all."""
        kind, _, second = self._parse()
        return kind == "step" or second is None

    def thresholds(self, cohort: Cohort, assay_thresholds: np.ndarray) -> np.ndarray:
        """The response's own threshold beside each of the assay's; NaN if it has none."""
        if not self.has_threshold:
            return np.full(len(assay_thresholds), np.nan)
        if self.threshold is None:
            return assay_thresholds
        return np.full(len(assay_thresholds), cohort.threshold(self.threshold))

    def chances(self, cohort: Cohort, assay_thresholds: np.ndarray) -> np.ndarray:
        """Ψ at each of the cohort's levels (columns), for each of the assay's thresholds (rows)."""
        kind, first, second = self._parse()
        thresholds = self.thresholds(cohort, assay_thresholds)
        if second is None:
            rates = gammaincinv(first, 0.5) / np.maximum(thresholds, 1e-12)
            return gammainc(first, rates[:, None] * cohort.burdens)
        if kind == "step":
            return np.where(cohort.reaches(thresholds), first / 100, second / 100)
        return np.tile(gammainc(first, second * cohort.burdens), (len(thresholds), 1))

    def _parse(self) -> tuple[str, float, float | None]:
        name = self.name.lower()
        if name == "step":
            return "step", 100, 0
        step = re.fullmatch(f"step_{_NUMBER}_{_NUMBER}", name)
        if step and max(float(step[1]), float(step[2])) <= 100:
            return "step", float(step[1]), float(step[2])
        gamma = re.fullmatch(f"gamma_{_NUMBER}(?:_{_NUMBER})?", name)
        if gamma and all(0 < float(number) < 1e6 for number in gamma.groups() if number):
            return "gamma", float(gamma[1]), float(gamma[2]) if gamma[2] else None
        raise UsageError(
            f"unknown response {self.name!r}; give step, step_HIGH_LOW in percent (step_80_20), "
            f"gamma_SHAPE_RATE ({PAPER_RESPONSE}) or gamma_SHAPE"
        )


FITTED_RESPONSE = Response()
