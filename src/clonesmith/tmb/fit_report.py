"""Figures that set the TMB model beside the data that it was fitted to."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy.special import gammainc

from clonesmith.report.page import Section, Table
from clonesmith.tmb.fit_noise import NoiseFit, Pairs
from clonesmith.tmb.fit_response import RESPONSE_FIT_COLUMNS, Outcomes, ResponseFit
from clonesmith.tmb.model import Noise

CAVEAT = "This is a model for planning studies, after Golkaram et al. (2020). It is not a diagnostic."
SIMULATED_READINGS = 200_000


def noise_sections(pairs: Pairs, fits: Sequence[NoiseFit], seed: int = 1) -> list[Section]:
    """The pairs within the model's range, and the QQ plot."""
    rng = np.random.default_rng(seed)
    figure = Figure(figsize=(9, 4))
    scatter, qq = figure.subplots(1, 2)
    scatter.plot(pairs.exome / pairs.exome_mb, pairs.panel / pairs.panel_mb, ".", color="0.35", markersize=3)
    grid = np.linspace(0, np.sqrt(pairs.expected.max()), 60) ** 2
    levels = np.arange(1, 100) / 100
    observed = np.quantile(pairs.panel, levels) / pairs.panel_mb
    for index, fit in enumerate(fits):
        noise = Noise(fit.lam, fit.c0)
        label = f"{fit.constants}: λ = {fit.lam:.2f}, C0 = {fit.c0:.2f}"
        band = np.quantile(noise.draw(np.tile(grid, (5000, 1)), rng), [0.025, 0.975], axis=0)
        scatter.plot(grid / pairs.panel_mb, band.T / pairs.panel_mb, color=f"C{index}", linewidth=1)
        simulated = noise.draw(np.tile(pairs.expected, SIMULATED_READINGS // len(pairs.panel) + 1), rng)
        qq.plot(np.quantile(simulated, levels) / pairs.panel_mb, observed, ".", label=label)
    qq.axline((0, 0), slope=1, color="0.6", linewidth=1)
    qq.set(xlabel="model's panel TMB", ylabel="observed panel TMB", title="QQ plot of percentiles")
    qq.legend(frameon=False)
    scatter.set(xlabel="exome TMB", ylabel="panel TMB", title="Tumours, and the model's 95% range")
    text = (
        "A small Cramér P value means that the observed pairs differ from the model's. The paired test is "
        "the more sensitive. A residual spread below 1 means that the panel is less noisy than the model."
    )
    table = Table(["", *(fit.constants for fit in fits)], list(zip(NoiseFit._fields, *fits, strict=True))[1:])
    return [Section("Panel noise: model against data", text, figure, table)]


def response_sections(outcomes: Outcomes, fits: Sequence[ResponseFit]) -> list[Section]:
    """Patients' outcomes with each fitted curve."""
    figure = Figure(figsize=(7, 3.5))
    axes = figure.subplots()
    grid = np.linspace(0, outcomes.burdens.max(), 200)
    best = fits[0]
    band = gammainc(best.shape, np.quantile(best.resampled_rates, [0.025, 0.975])[:, None] * grid)
    axes.fill_between(grid, band[0], band[1], alpha=0.15)
    for fit in fits:
        axes.plot(grid, gammainc(fit.shape, fit.rate * grid), label=fit.name)
    axes.plot(outcomes.burdens, outcomes.responded.astype(int), "|", color="black")
    axes.set(xlabel="exome TMB", ylabel="chance of response")
    axes.legend(frameon=False)
    text = (
        f"Ticks are the {len(outcomes.burdens)} patients, of whom {outcomes.responded.sum()} responded. "
        "The band is the 95% bootstrap interval of the best shape."
    )
    return [
        Section("Fitted response", text, figure, Table(RESPONSE_FIT_COLUMNS, [fit.row() for fit in fits]))
    ]
