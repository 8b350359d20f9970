"""The limit of detection: the allele fraction at which a caller finds 95% of the variants."""

from collections import Counter
from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from clonesmith.scoring.accuracy import TYPES, Z_95, proportion
from clonesmith.scoring.matching import Outcome

HIT_RATE = 0.95
ALL = "all"
_PROBIT_OF_HIT_RATE = 1.6448536269514722
_MOST_LEVELS = 20


class Detection(NamedTuple):
    """How often one variant, or all of a type, was found at one allele fraction."""

    type: str
    variant: str
    vaf: float
    trials: int
    found: int
    rate: float
    rate_low: float
    rate_high: float


class Limit(NamedTuple):
    """The fit is probit(chance of a call) = intercept + slope * log10(VAF). `note` says why there is none."""

    type: str
    trials: int
    found: int
    limit: float = nan
    limit_low: float = nan
    limit_high: float = nan
    lowest_passing_vaf: float = nan  # of those tested, with all the higher ones at the hit rate too
    intercept: float = nan
    slope: float = nan
    note: str = ""


def detection_limits(outcomes: Sequence[Outcome]) -> tuple[list[Limit], list[Detection]]:
    """For each type of variant, from the outcomes of all the runs together."""
    limits, rates = [], []
    for kind in TYPES:
        trials = [each for each in outcomes if each.type == kind and each.status != "false"]
        if not trials:
            continue
        vafs = np.array([each.expected_vaf for each in trials])
        found = np.array([each.status == "true" for each in trials])
        variants, levels = [_name(each) for each in trials], _levels(vafs)
        pooled = _rates(kind, [ALL] * len(trials), levels, found)
        failed = max((row.vaf for row in pooled if row.rate < HIT_RATE), default=0)
        passing = min((row.vaf for row in pooled if row.vaf > failed), default=nan)
        limits.append(fit_limit(kind, vafs, found, variants)._replace(lowest_passing_vaf=passing))
        rates += pooled + _rates(kind, variants, levels, found)
    return limits, rates


def _name(outcome: Outcome) -> str:
    return ("{}:{}{} {}:{}{}" if outcome.type == "SV" else "{}:{} {}>{}").format(*outcome.place)


def _levels(vafs: np.ndarray) -> list[float]:
    """The fractions that were tested or, if they are many, each rounded to one digit."""
    levels = [float(f"{vaf:.4g}") for vaf in vafs.tolist()]
    return levels if len(set(levels)) <= _MOST_LEVELS else [float(f"{vaf:.1g}") for vaf in levels]


def _rates(kind: str, variants: list[str], levels: list[float], found: np.ndarray) -> list[Detection]:
    keys = list(zip(variants, levels, strict=True))
    hits = Counter(key for key, hit in zip(keys, found.tolist(), strict=True) if hit)
    return [
        Detection(kind, *key, trials, hits[key], *proportion(hits[key], trials))
        for key, trials in sorted(Counter(keys).items())
    ]


def fit_limit(kind: str, vafs: np.ndarray, found: np.ndarray, variants: Sequence[str]) -> Limit:
    """Probit regression, with a 95% interval by the delta method.

    A site that is shallow or hard in one replicate is so in all, so the trials are not independent. The interval
    is the wider of the model's own and the one that takes each variant as a cluster.
    """
    from statsmodels.discrete.discrete_model import Probit

    result = Limit(kind, len(found), int(found.sum()))
    if cause := _why_no_fit(vafs, found):
        return result._replace(note=cause)
    model = Probit(found.astype(float), np.column_stack([np.ones(len(vafs)), np.log10(vafs)]))
    fit = model.fit(disp=False, maxiter=200, warn_convergence=False)
    intercept, slope = fit.params.tolist()
    if not fit.mle_retvals["converged"] or slope < Z_95 * fit.bse[1]:
        return result._replace(note="detection does not clearly rise with the VAF; test more replicates")
    exponent = (_PROBIT_OF_HIT_RATE - intercept) / slope
    if exponent > 0:
        return result._replace(intercept=intercept, slope=slope, note="the fit does not reach 95% at any VAF")
    gradient = np.array([1, exponent]) / slope
    weights = fit.cov_params() @ gradient
    influence = np.bincount(
        np.unique(variants, return_inverse=True)[1], model.score_obs(fit.params) @ weights
    )
    clustered = influence @ influence * len(influence) / max(len(influence) - 1, 1)
    margin = Z_95 * np.sqrt(max(gradient @ weights, clustered))
    limit, low, high = (float(10 ** min(exponent + side * margin, 0)) for side in (0, -1, 1))
    note = "" if vafs.min() <= limit <= vafs.max() else "outside the VAFs that were tested"
    return result._replace(
        limit=limit, limit_low=low, limit_high=high, intercept=intercept, slope=slope, note=note
    )


def _why_no_fit(vafs: np.ndarray, found: np.ndarray) -> str:
    if found.all():
        return "every variant was found; test lower VAFs"
    if not found.any():
        return "no variant was found; test higher VAFs, and check that each --vcf goes with its --truth"
    if vafs.max() < 1.001 * vafs.min():
        return "one VAF was tested; test several"
    if vafs[~found].max() <= vafs[found].min():
        return "detection jumps from none to all; test more VAFs in between"
    if vafs[found].max() <= vafs[~found].min():
        return "detection falls as the VAF rises; check that each --vcf goes with its --truth"
    return ""


def overview(limits: Sequence[Limit]) -> list[list[object]]:
    """As a table for people, header first."""

    def percent(value: float) -> str:
        return f"{100 * value:.3g}%" if value == value else "-"

    table: list[list[object]] = [
        [
            "type",
            "trials",
            "found",
            "95% limit of detection",
            "its 95% interval",
            "lowest VAF passing",
            "note",
        ]
    ]
    for row in limits:
        interval = f"{percent(row.limit_low)} to {percent(row.limit_high)}" if row.limit == row.limit else "-"
        table.append([*row[:3], percent(row.limit), interval, percent(row.lowest_passing_vaf), row.note])
    return table
