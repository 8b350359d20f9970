"""What moves the scores: beta regression for 1A, 1C, 2A and 2B, and a binomial GLM for 1B."""

import warnings
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.othermod.betareg import BetaModel

from clonesmith.study.model import NO_ERROR

MODELS = {"1A": "beta", "1B": "binomial", "1C": "beta", "2A": "beta", "2B": "beta"}
FACTORS = ("tumour", "depth", "snv_caller", "cna_caller", "cna_depth", "cna_error", "method")
COLUMNS = "subchallenge model runs term estimate standard_error p_value note"
SIGNIFICANCE = 0.05
RUNS_PER_COEFFICIENT = 3  # fewer, and the likelihood-ratio test keeps interactions that are not there
MOST_COEFFICIENTS = 300
Fitter = Callable[[pd.DataFrame], Any]


def regress(scores: pd.DataFrame) -> pd.DataFrame:
    """Coefficients on the logit scale, for a table in the layout of scores.tsv.

    Each factor's reference is its first level, but for depth it is the deepest. A pairwise interaction is kept if
    it lowers the AIC and passes a likelihood-ratio test. A model that cannot be fitted gets a row that says why.
    """
    rows = []
    for part, model in MODELS.items():
        runs = scores[scores["subchallenge"] == part].dropna(subset="scaled" if model == "beta" else "score")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # a fit is judged by its result
            terms = _fit_part(runs.reset_index(drop=True), model)
        rows += [(part, model, len(runs), *term) for term in terms]
    return pd.DataFrame(rows, columns=COLUMNS.split())


def _fit_part(runs: pd.DataFrame, model: str) -> list[tuple]:
    def unfitted(cause: str) -> list[tuple]:
        return [("", np.nan, np.nan, np.nan, f"not fitted: {cause}")]

    if runs["scaled" if model == "beta" else "score"].round(9).nunique() < 2:
        return unfitted("the scores do not vary" if len(runs) else "there are no scores")
    effects = _main_effects(runs)
    design = _independent(
        pd.concat([pd.Series(1.0, runs.index, name="intercept"), *effects.values()], axis=1)
    )
    if len(runs) < design.shape[1] + 2:
        return unfitted("there are too few runs")
    fit = _beta(runs) if model == "beta" else _binomial(runs)
    if (result := fit(design)) is None:
        return unfitted("the model did not converge")
    design, result = _add_interactions(design, result, effects, fit)
    estimates, errors, p_values = (
        np.asarray(part).tolist() for part in (result.params, result.bse, result.pvalues)
    )
    names = [*design, "log precision"]
    return [(name, *values, "") for name, *values in zip(names, estimates, errors, p_values, strict=False)]


def _main_effects(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    effects = {}
    for factor in FACTORS:
        levels = list(runs[factor].unique())
        levels = sorted(levels, reverse=True) if factor == "depth" else levels
        levels.sort(key=lambda level: level != {"cna_error": NO_ERROR, "cna_depth": "full"}.get(factor))
        if len(levels) > 1:
            label = "{}={:g}" if factor == "depth" else "{}={}"
            effects[factor] = pd.DataFrame(
                {label.format(factor, level): (runs[factor] == level).astype(float) for level in levels[1:]}
            )
    if "cna_error" in effects:  # a slope, since the paper's 15 scrambles differ only in kind and amount
        effects["cna_error"]["cna_share"] = runs["cna_share"].where(runs["cna_error"] != "ploidy", 0.0)
    return effects


def _independent(design: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that earlier ones imply, as in a grid with empty cells."""
    residual, kept = (design.T @ design).to_numpy(copy=True), []
    for column in range(design.shape[1]):
        if (pivot := residual[column, column]) > 1e-7:
            residual -= np.outer(residual[column], residual[column]) / pivot
            kept.append(column)
    return design.iloc[:, kept]


def _add_interactions(
    design: pd.DataFrame, result: Any, effects: dict[str, pd.DataFrame], fit: Fitter
) -> tuple[pd.DataFrame, Any]:
    """Each is tried alone, and those that pass are then tested in turn, the best first."""

    def attempt(first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, Any] | None:
        if design.shape[1] + first.shape[1] * second.shape[1] > MOST_COEFFICIENTS:
            return None
        products = pd.DataFrame({f"{a} : {b}": first[a] * second[b] for a in first for b in second})
        wider = _independent(pd.concat([design, products], axis=1))
        added = wider.shape[1] - design.shape[1]
        if not added or len(wider) < RUNS_PER_COEFFICIENT * wider.shape[1] or (tried := fit(wider)) is None:
            return None
        better = tried.aic < result.aic and chi2.sf(2 * (tried.llf - result.llf), added) < SIGNIFICANCE
        return (wider, tried) if better else None

    alone = [(found[1].aic, pair) for pair in combinations(effects.values(), 2) if (found := attempt(*pair))]
    for _, pair in sorted(alone, key=lambda candidate: candidate[0]):
        design, result = attempt(*pair) or (design, result)
    return design, result


def _beta(runs: pd.DataFrame) -> Fitter:
    # The beta distribution has no mass at 0 or 1, so scores are drawn in as Smithson and Verkuilen propose.
    response = ((runs["scaled"] * (len(runs) - 1) + 0.5) / len(runs)).to_numpy()

    def fit(design: pd.DataFrame) -> Any:
        try:
            result = BetaModel(response, design.to_numpy()).fit(maxiter=2000, gtol=1e-6, disp=False)
            converged = np.abs(result.mle_retvals["gopt"]).max() < 1e-3
            return result if converged and np.isfinite([result.llf, *result.bse]).all() else None
        except np.linalg.LinAlgError, ValueError:
            return None

    return fit


def _binomial(runs: pd.DataFrame) -> Fitter:
    """1B is a count of successes out of one more than the true number of lineages."""
    trials = runs["lineages"] + 1
    response = np.column_stack([runs["score"] * trials, (1 - runs["score"]) * trials])

    def fit(design: pd.DataFrame) -> Any:
        try:
            result = GLM(response, design.to_numpy(), family=Binomial()).fit()
            return result if result.converged and np.isfinite(result.llf) else None
        except np.linalg.LinAlgError, ValueError:
            return None

    return fit
