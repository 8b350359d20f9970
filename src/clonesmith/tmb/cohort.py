"""A cohort: the exome mutation counts of the patients who would be screened."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.special import ndtr

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.tables import label_key
from clonesmith.tmb.model import EXOME_MB, check_megabases, mutations_at

log = logging.getLogger(__name__)

Threshold = float | str  # mutations per Mb, or a share of the cohort such as "top20"
LARGEST_THRESHOLD = 1e5
SMOOTHED_POINTS = 4000


@dataclass(frozen=True, eq=False)
class Cohort:
    """Equally likely exome counts: one per patient, or evenly spaced quantiles that stand for them."""

    name: str
    mutations: np.ndarray
    patients: int  # how many real patients lie behind `mutations`; sets the width of a bootstrap
    exome_mb: float = EXOME_MB

    @classmethod
    def of(cls, name: str, mutations: Sequence[float] | np.ndarray, exome_mb: float = EXOME_MB) -> Cohort:
        """A cohort with one exome count per patient."""
        return cls(name, np.sort(np.asarray(mutations, dtype=float)), len(mutations), exome_mb)

    @cached_property
    def _tally(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.mutations, return_counts=True)

    @property
    def levels(self) -> np.ndarray:
        """The distinct counts, over which the model's sums run."""
        return self._tally[0]

    @property
    def weights(self) -> np.ndarray:
        """The share of the cohort at each level."""
        return self._tally[1] / len(self.mutations)

    @property
    def burdens(self) -> np.ndarray:
        """The true TMB at each level."""
        return self.levels / self.exome_mb

    def reaches(self, thresholds: Sequence[float] | np.ndarray) -> np.ndarray:
        """Whether each level (columns) is at or above each threshold (rows)."""
        return np.round(self.levels, 9) >= mutations_at(thresholds, self.exome_mb)[:, None]

    def threshold(self, threshold: Threshold) -> float:
        """A threshold in mutations per Mb; `top20` is this cohort's 80th percentile."""
        top = re.fullmatch(r"top[-_ ]?(\d+(?:\.\d+)?)%?", str(threshold).strip().lower())
        if top and 0 < float(top[1]) < 100:
            return float(np.quantile(self.mutations, 1 - float(top[1]) / 100)) / self.exome_mb
        try:
            if 0 <= float(threshold) <= LARGEST_THRESHOLD:
                return float(threshold)
        except ValueError:
            pass
        raise UsageError(
            f"the threshold {threshold!r} is neither mutations per Mb, from 0 to {LARGEST_THRESHOLD:g}, "
            "nor a share of the cohort, such as top20"
        )

    def one_per_patient(self) -> np.ndarray:
        """As many counts as the cohort has patients, which is its weight in a pool."""
        return self.mutations[(_midpoints(self.patients) * len(self.mutations)).astype(int)]

    def smoothed(self) -> Cohort:
        """A Gaussian kernel estimate on log(1 + count), with Scott's bandwidth."""
        logs = np.log1p(self.levels)
        if len(logs) < 2:
            return self
        bandwidth = np.log1p(self.mutations).std(ddof=1) * self.patients**-0.2
        grid = np.linspace(logs[0] - 5 * bandwidth, logs[-1] + 5 * bandwidth, 2000)
        below = np.array([ndtr((point - logs) / bandwidth) @ self.weights for point in grid])
        quantiles = np.expm1(np.interp(_midpoints(SMOOTHED_POINTS), below, grid))
        return replace(self, mutations=np.maximum(quantiles, 0))


def _midpoints(size: int) -> np.ndarray:
    return (np.arange(size) + 0.5) / size


@cache
def tcga_cohorts() -> dict[str, Cohort]:
    """The 33 built-in TCGA histologies, each as 500 quantiles."""
    text = files("clonesmith.tmb").joinpath("tcga_quantiles.tsv").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in text.splitlines() if not line.startswith("#")][1:]
    return {
        name: Cohort(name, np.array(quantiles.split(), dtype=float), int(patients))
        for name, patients, quantiles in rows
    }


def load_cohorts(
    names: Sequence[str] = (),
    counts: Path | None = None,
    *,
    count_column: str | None = None,
    exome_mb: float | None = None,
    smooth: bool = False,
) -> list[Cohort]:
    """The named cohorts, from a table of counts or else the built-in ones.

    `all` is every cohort, `LUAD+LUSC` pools two, and `pooled` pools them all. A table without a cohort
    column is one cohort.
    """
    if exome_mb is not None:
        check_megabases(exome_mb, "the exome")
    available: Mapping[str, Cohort]
    if counts is not None:
        from clonesmith.tmb.patient_tables import read_counts  # pandas is slow to import

        label = names[0] if len(names) == 1 and names[0].lower() != "all" else counts.name.split(".")[0]
        by_name, size = read_counts(counts, count_column, exome_mb)
        if "" in by_name and names:
            log.info("%s has no cohort column, so all its rows are taken as %s", counts, label)
        available = {name or label: Cohort.of(name or label, rows, size) for name, rows in by_name.items()}
    elif names:
        available = {
            name: replace(cohort, exome_mb=exome_mb or EXOME_MB) for name, cohort in tcga_cohorts().items()
        }
    else:
        raise UsageError(f"give --counts, or --cohort with one of {', '.join(tcga_cohorts())}")
    everything = not names or [name.lower() for name in names] == ["all"]
    chosen = list(available.values()) if everything else [_find(name, available, counts) for name in names]
    return [cohort.smoothed() for cohort in chosen] if smooth else chosen


def _find(name: str, available: Mapping[str, Cohort], source: Path | None) -> Cohort:
    known = {label_key(key): cohort for key, cohort in available.items()}
    cohort = known.get(label_key(name)) or known.get(label_key(name).removeprefix("tcga-"))
    if cohort:
        return cohort
    if "+" in name or name.lower() == "pooled":
        members = name.split("+") if "+" in name else available
        parts = [_find(member.strip(), available, source) for member in members]
        return Cohort.of(name, np.concatenate([part.one_per_patient() for part in parts]), parts[0].exome_mb)
    choices = ", ".join(list(available)[:40])
    if source:
        raise InputError(f"{source} has no cohort {name!r}; it has {choices}")
    raise UsageError(f"there is no built-in cohort {name!r}; give --counts, or one of {choices}")
