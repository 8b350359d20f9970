"""Trial planning: for each panel and threshold, how many patients to screen and to enrol."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammainc, ndtri

from clonesmith.errors import UsageError
from clonesmith.tmb.cohort import Cohort, Threshold
from clonesmith.tmb.fit_response import BOOTSTRAPS, ResponseFit
from clonesmith.tmb.model import PAPER_NOISE, Noise, Panel
from clonesmith.tmb.predict import predict, ratio, selection
from clonesmith.tmb.response import FITTED_RESPONSE, Response


@dataclass(frozen=True, slots=True)
class Trial:
    """A test of the treated patients' response rate against a control rate."""

    control_rate: float | None = None  # None: the cohort's response rate without selection
    power: float = 0.8
    alpha: float = 0.05  # two-sided
    arms: int = 2  # 2: randomised one to one; 1: against a known rate

    def __post_init__(self) -> None:
        if not (0 < self.alpha < 0.5 <= self.power < 1 and self.arms in (1, 2)):
            raise UsageError("power must be from 0.5 to below 1, alpha between 0 and 0.5, and arms 1 or 2")
        if self.control_rate is not None and not 0 <= self.control_rate < 1:
            raise UsageError(f"the control rate is {self.control_rate:g}; give a fraction, such as 0.2")

    def enrolment(self, treated: np.ndarray, control: np.ndarray) -> np.ndarray:
        """Patients in all arms, by the normal approximation; infinite where treatment is no better."""
        if self.arms == 1:
            null, actual = control * (1 - control), treated * (1 - treated)
        else:
            null = (treated + control) * (1 - (treated + control) / 2)
            actual = treated * (1 - treated) + control * (1 - control)
        spread = ndtri(1 - self.alpha / 2) * np.abs(null) ** 0.5 + ndtri(self.power) * np.abs(actual) ** 0.5
        gain = np.where(treated - control > 1e-12, treated - control, np.nan)
        per_arm = np.maximum(np.ceil((spread / gain) ** 2), 1)
        return np.where(np.isnan(gain), np.inf, self.arms * per_arm)


USUAL_TRIAL = Trial()


class Plan(NamedTuple):
    """One choice of panel and threshold, with 95% bootstrap intervals. NaN patients: no trial would do."""

    cohort: str
    panel_mb: Panel
    threshold: float
    cutoff: int
    selected: float
    ORR: float
    ORR_lower: float
    ORR_upper: float
    control_rate: float
    enrol: float
    screen: float
    screen_lower: float
    screen_upper: float


def design(
    cohort: Cohort,
    panels: Sequence[Panel],
    thresholds: Sequence[Threshold],
    response: Response | ResponseFit = FITTED_RESPONSE,
    trial: Trial = USUAL_TRIAL,
    *,
    noise: Noise = PAPER_NOISE,
    seed: int = 1,
) -> list[Plan]:
    """A plan for each panel and threshold.

    The bootstrap resamples the cohort's patients and, given a `ResponseFit`, the response's rate too.
    """
    function = Response(response.name) if isinstance(response, ResponseFit) else response
    if function.has_threshold and function.threshold is None and len(thresholds) > 1:
        raise UsageError(
            f"to compare thresholds, the response {function.name} needs its own; give --response-threshold"
        )
    taus = np.array([cohort.threshold(threshold) for threshold in thresholds])
    rng = np.random.default_rng(seed)
    weights = rng.multinomial(cohort.patients, cohort.weights, BOOTSTRAPS) / cohort.patients
    if isinstance(response, ResponseFit):
        responders = weights * gammainc(response.shape, response.resampled_rates[:, None] * cohort.burdens)
    else:
        responders = weights * function.chances(cohort, taus[:1])
    fixed = trial.control_rate
    controls = responders.sum(axis=1, keepdims=True) if fixed is None else np.array(fixed)
    plans = []
    for panel in panels:
        cells = predict([cohort], [panel], thresholds, [function], noise)
        theta = selection(cohort, cells[0].panel_mb, taus, noise).T
        selected = weights @ theta
        rates = ratio(responders @ theta, selected)
        screens = _screening(trial.enrolment(rates, controls), selected)
        for column, cell in enumerate(cells):
            control = cell.unselected_ORR if fixed is None else fixed
            enrol = trial.enrolment(np.array(cell.ORR), np.array(control))
            patients: list[float | np.ndarray] = [
                enrol,
                _screening(enrol, np.array(cell.selected)),
                *_interval(screens[:, column]),
            ]
            choice = (cell.cohort, cell.panel_mb, cell.threshold, cell.cutoff, cell.selected)
            rate = (cell.ORR, *_interval(rates[:, column]), control)
            plans.append(Plan._make((*choice, *rate, *map(_whole, patients))))
    return plans


def leanest(plans: Sequence[Plan]) -> Plan | None:
    """The plan that screens the fewest patients, if any would do."""
    return min((plan for plan in plans if plan.screen > 0), key=lambda plan: plan.screen, default=None)


def _screening(enrol: np.ndarray, selected: np.ndarray) -> np.ndarray:
    return np.ceil(np.round(enrol / np.maximum(selected, 1e-30), 6))


def _interval(draws: np.ndarray) -> list[float]:
    draws = draws[~np.isnan(draws)]
    return np.quantile(draws, [0.025, 0.975], method="nearest").tolist() if len(draws) else [np.nan, np.nan]


def _whole(patients: float | np.ndarray) -> float:
    return int(patients) if patients < 1e10 else np.nan
