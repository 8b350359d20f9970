"""Who a panel selects and how many of them respond, by exact sums over a cohort."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from clonesmith.errors import UsageError
from clonesmith.tmb.cohort import Cohort, Threshold
from clonesmith.tmb.model import PAPER_NOISE, WES, Noise, Panel, mutations_at, panel_cutoff, parse_panel
from clonesmith.tmb.response import FITTED_RESPONSE, Response

MOST_CELLS = 2_000_000


class Prediction(NamedTuple):
    """One cell of the grid. A ratio with nobody in its denominator is NaN."""

    cohort: str
    panel_mb: Panel
    threshold: float
    response: str
    selected: float
    PPA: float
    NPA: float
    OPA: float
    PPV: float
    NPV: float
    ORR: float
    cutoff: int  # the fewest recorded mutations that select a patient
    unselected_ORR: float  # if everyone were treated
    response_threshold: float


def cutoffs(cohort: Cohort, panel: Panel, thresholds: np.ndarray) -> np.ndarray:
    """The fewest mutations that select: above each threshold on a panel, at or above it on the exome."""
    if panel == WES:
        return np.ceil(mutations_at(thresholds, cohort.exome_mb)).astype(np.int64)
    return panel_cutoff(thresholds, panel)


def selection(cohort: Cohort, panel: Panel, thresholds: np.ndarray, noise: Noise) -> np.ndarray:
    """Θ: the chance of selection at each of the cohort's levels (columns), for each threshold (rows)."""
    if panel == WES:
        return cohort.reaches(thresholds).astype(float)
    return noise.at_least(panel * cohort.burdens, panel_cutoff(thresholds, panel))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """part / whole, and NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)


def predict(
    cohorts: Sequence[Cohort],
    panels: Sequence[Panel],
    thresholds: Sequence[Threshold],
    responses: Sequence[Response] = (FITTED_RESPONSE,),
    noise: Noise = PAPER_NOISE,
) -> list[Prediction]:
    """Every combination of cohort, panel, threshold and response, in that order."""
    cells = len(cohorts) * len(panels) * len(thresholds) * len(responses)
    if cells > MOST_CELLS:
        raise UsageError(f"the grid has {cells:,} cells, and the limit is {MOST_CELLS:,}; split it")
    panels = [parse_panel(panel) for panel in panels]
    rows = []
    for cohort in cohorts:
        taus = np.array([cohort.threshold(threshold) for threshold in thresholds])
        responders = [response.chances(cohort, taus) * cohort.weights for response in responses]
        unselected = [responding.sum(axis=1).tolist() for responding in responders]
        own_taus = [response.thresholds(cohort, taus).tolist() for response in responses]
        for panel in panels:
            theta = selection(cohort, panel, taus, noise)
            agreement = _agreement(theta, cohort.reaches(taus), cohort.weights).tolist()
            selected = (theta * cohort.weights).sum(axis=1)
            rates = [ratio((theta * responding).sum(axis=1), selected).tolist() for responding in responders]
            fewest = cutoffs(cohort, panel, taus).tolist()
            for (t, tau), (r, response) in product(enumerate(taus.tolist()), enumerate(responses)):
                cell = (cohort.name, panel, tau, response.name)
                outcome = (rates[r][t], fewest[t], unselected[r][t], own_taus[r][t])
                rows.append(Prediction._make((*cell, *agreement[t], *outcome)))
    return rows


def _agreement(theta: np.ndarray, high: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each threshold: the selected fraction, PPA, NPA, OPA, PPV and NPV."""
    true_in, false_in = (theta * high) @ weights, (theta * ~high) @ weights
    false_out, true_out = ((1 - theta) * high) @ weights, ((1 - theta) * ~high) @ weights
    everyone = (true_in + false_in) + (true_out + false_out)
    return np.column_stack(
        [
            (true_in + false_in) / everyone,
            ratio(true_in, true_in + false_out),
            ratio(true_out, true_out + false_in),
            (true_in + true_out) / everyone,
            ratio(true_in, true_in + false_in),
            ratio(true_out, true_out + false_out),
        ]
    )
