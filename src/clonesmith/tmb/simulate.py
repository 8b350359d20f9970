"""Seeded panel readings for a cohort, and the regressions that harmonisation studies run on such readings."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clonesmith.errors import UsageError
from clonesmith.tmb.cohort import Cohort, Threshold
from clonesmith.tmb.model import PAPER_NOISE, WES, Noise, Panel, parse_panel
from clonesmith.tmb.predict import predict, ratio
from clonesmith.tmb.response import FITTED_RESPONSE, Response

MOST_READINGS = 10_000_000
READING_COLUMNS = (
    *("cohort", "replicate", "patient", "panel_mb", "exome_mutations", "true_tmb"),
    *("panel_mutations", "panel_tmb", "selected", "responded"),
)


@dataclass(frozen=True, slots=True)
class Sampling:
    """How many readings to draw."""

    replicates: int = 100  # readings of each patient; each replicate has its own regression
    patients: int | None = None  # None: as many as the cohort has
    seed: int = 1


USUAL_SAMPLING = Sampling()


class Summary(NamedTuple):
    """Means over the replicates, with the exact prediction beside the simulated fractions."""

    cohort: str
    panel_mb: Panel
    patients: int
    median_tmb: float
    slope: float  # of panel TMB on the reference's
    slope_sd: float
    intercept: float
    r_squared: float
    reverse_slope: float  # of the reference's TMB on the panel's
    threshold: float
    selected: float
    predicted_selected: float
    ORR: float
    predicted_ORR: float


class Simulation:
    """Readings of one cohort on one panel. Arrays have a row per replicate and a column per patient."""

    def __init__(
        self,
        cohort: Cohort,
        panel: Panel,
        threshold: Threshold = 10,
        response: Response = FITTED_RESPONSE,
        sampling: Sampling = USUAL_SAMPLING,
        noise: Noise = PAPER_NOISE,
    ) -> None:
        self._shape = (sampling.replicates, sampling.patients or cohort.patients)
        if not 0 < self._shape[0] * self._shape[1] <= MOST_READINGS:
            raise UsageError(f"patients times replicates must be from 1 to {MOST_READINGS:,}; ask for fewer")
        self._cohort, self._noise, self._seed = cohort, noise, sampling.seed
        (self.prediction,) = predict([cohort], [panel], [threshold], [response], noise)
        panel, taus = self.prediction.panel_mb, np.array([self.prediction.threshold])
        # Systematic sampling: unbiased at any size, and each patient once at the cohort's own size.
        points, size = len(cohort.mutations), self._shape[1]
        offsets = self._stream("patients").integers(points, size=(sampling.replicates, 1))
        chosen = (np.arange(size) * points + offsets) // size
        self.exome = cohort.mutations[chosen]
        self.true_tmb = self.exome / cohort.exome_mb
        self.counts, self.tmb = self._read(panel, "panel")
        level = np.searchsorted(cohort.levels, cohort.mutations)[chosen]
        if panel == WES:
            self.selected = cohort.reaches(taus)[0, level]
        else:
            self.selected = self.counts >= self.prediction.cutoff
        self.responded = (
            self._stream("response").random(self._shape) < response.chances(cohort, taus)[0, level]
        )

    def summary(self, against: Panel = WES) -> Summary:
        """Regress each replicate on the true TMB, or on an independent reading by another panel."""
        _, reference = self._read(parse_panel(against), "reference")
        x, y = (values - values.mean(axis=1, keepdims=True) for values in (reference, self.tmb))
        xy = (x * y).sum(axis=1)
        slopes = ratio(xy, (x * x).sum(axis=1) * (np.ptp(reference, axis=1) > 0))
        reverse = ratio(xy, (y * y).sum(axis=1) * (np.ptp(self.tmb, axis=1) > 0))
        exact = self.prediction
        return Summary(
            cohort=exact.cohort,
            panel_mb=exact.panel_mb,
            patients=self._shape[1],
            median_tmb=float(np.median(self._cohort.mutations) / self._cohort.exome_mb),
            slope=float(slopes.mean()),
            slope_sd=float(slopes.std(ddof=1)) if len(slopes) > 1 else np.nan,
            intercept=float(np.mean(self.tmb.mean(axis=1) - slopes * reference.mean(axis=1))),
            r_squared=float(np.mean(slopes * reverse)),
            reverse_slope=float(reverse.mean()),
            threshold=exact.threshold,
            selected=float(self.selected.mean()),
            predicted_selected=exact.selected,
            ORR=float(ratio((self.selected & self.responded).sum(), self.selected.sum())),
            predicted_ORR=exact.ORR,
        )

    def readings(self) -> Iterator[tuple[object, ...]]:
        """One row of READING_COLUMNS per reading."""
        name, panel = self.prediction.cohort, self.prediction.panel_mb
        flags = self.selected.view(np.int8), self.responded.view(np.int8)
        columns = (self.exome, self.true_tmb, self.counts, self.tmb, *flags)
        for replicate in range(self._shape[0]):
            patients = zip(*(column[replicate].tolist() for column in columns), strict=True)
            for patient, values in enumerate(patients, 1):
                yield (name, replicate + 1, patient, panel, *values)

    def _read(self, panel: Panel, purpose: str) -> tuple[np.ndarray, np.ndarray]:
        if panel == WES:
            return self.exome, self.true_tmb
        counts = self._noise.draw(panel * self.true_tmb, self._stream(f"{purpose} {panel}"))
        return counts, counts / panel

    def _stream(self, purpose: str) -> np.random.Generator:
        """Named streams keep a cohort's draws the same whatever else the run simulates."""
        return np.random.default_rng([self._seed, zlib.crc32(f"{self._cohort.name} {purpose}".encode())])
