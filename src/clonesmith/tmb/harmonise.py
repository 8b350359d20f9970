"""The threshold at which one panel treats as many patients as another, or has as many respond."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from clonesmith.errors import UsageError
from clonesmith.tmb.cohort import Cohort, Threshold
from clonesmith.tmb.model import PAPER_NOISE, WES, Noise, Panel, parse_panel
from clonesmith.tmb.predict import cutoffs, predict, ratio
from clonesmith.tmb.response import FITTED_RESPONSE, Response

Measure = Literal["selected", "ORR"]
FEWEST_SELECTED = 1e-4  # a cutoff that selects a smaller share is no use to a trial
CUTOFFS_PER_STEP = 128


@dataclass(frozen=True, slots=True)
class Reference:
    """The assay to match."""

    panel: Panel
    threshold: Threshold


class Match(NamedTuple):
    """Counts are whole, so a panel seldom meets the target exactly. One that cannot reach it has NaN."""

    cohort: str
    panel_mb: Panel
    match: Measure
    target: float
    threshold: float = np.nan  # the shortest number that gives `cutoff`
    cutoff: float = np.nan  # the whole count that comes closest to the target
    selected: float = np.nan
    ORR: float = np.nan
    interpolated_selected: float = np.nan  # between the two cutoffs on either side of the target
    interpolated_ORR: float = np.nan


def harmonise(
    cohort: Cohort,
    panels: Sequence[Panel],
    target: Reference | float,
    match: Measure = "selected",
    response: Response = FITTED_RESPONSE,
    noise: Noise = PAPER_NOISE,
) -> list[Match]:
    """For each panel, the threshold that matches a reference assay or a stated fraction.

    The response is the patients' own, so its threshold stays put: by default, at the reference's.
    """
    if isinstance(target, Reference):
        if response.threshold is None:
            response = replace(response, threshold=target.threshold)
        (reference,) = predict([cohort], [target.panel], [target.threshold], [response], noise)
        goal = getattr(reference, match)
    elif not 0 < target <= 1:
        raise UsageError(f"the target is {target:g}; give a fraction above 0 and up to 1, such as 0.2")
    elif response.has_threshold and response.threshold is None:
        raise UsageError(f"the response {response.name} needs a threshold; give --response-threshold")
    else:
        goal = target
    responders = response.chances(cohort, np.zeros(1))[0] * cohort.weights
    return [
        _closest(Match(cohort.name, parse_panel(panel), match, goal), cohort, responders, noise)
        for panel in panels
    ]


def _closest(unmet: Match, cohort: Cohort, responders: np.ndarray, noise: Noise) -> Match:
    """Raise the cutoff from 0 until the measure passes the target."""
    panel = unmet.panel_mb
    for first in count(0, CUTOFFS_PER_STEP):
        tried = np.arange(first, first + CUTOFFS_PER_STEP + 1)
        if panel == WES:
            theta = (cohort.levels >= tried[:, None]).astype(float)
        else:
            theta = noise.at_least(panel * cohort.burdens, tried)
        selected = theta @ cohort.weights
        rates = ratio(theta @ responders, selected)
        gaps = unmet.target - selected if unmet.match == "selected" else rates - unmet.target
        gaps[np.abs(gaps) < 1e-12] = 0
        (passed,) = np.nonzero((gaps >= 0) & np.append(True, selected[:-1] >= FEWEST_SELECTED))
        if len(passed):
            break
        if selected[-1] < FEWEST_SELECTED:
            return unmet
    after = passed[0]
    before = max(after - 1, 0)  # a target that needs no selection at all is met at cutoff 0
    closer = after if gaps[after] <= -gaps[before] and selected[after] > 0 else before
    # Selecting a random part of the patients who read exactly `before` meets the target exactly.
    responding = theta @ responders
    surplus = gaps if unmet.match == "selected" else gaps * selected
    way = surplus[before] / (surplus[before] - surplus[after]) if after else 0.0
    share, mass = ((1 - way) * curve[before] + way * curve[after] for curve in (selected, responding))
    # A panel must read above its threshold, so it needs at least one mutation.
    best = 1 if tried[closer] == 0 and panel != WES else closer
    return unmet._replace(
        threshold=_shortest_threshold(cohort, panel, int(tried[best])),
        cutoff=int(tried[best]),
        selected=float(selected[best]),
        ORR=float(rates[best]),
        interpolated_selected=float(share),
        interpolated_ORR=float(ratio(mass, share)),
    )


def _shortest_threshold(cohort: Cohort, panel: Panel, cutoff: int) -> float:
    middle = max(cutoff - 0.5, 0) / (cohort.exome_mb if panel == WES else panel)
    rounded = np.array([round(middle, digits) for digits in range(9)])
    return float(rounded[np.argmax(cutoffs(cohort, panel, rounded) == cutoff)])
