"""The TMB report: the kinds of figure in Golkaram et al. (2020), for the user's cohorts and panels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clonesmith.errors import UsageError
from clonesmith.report.page import Section, Table, write_report
from clonesmith.tmb.cohort import Cohort, Threshold, tcga_cohorts
from clonesmith.tmb.design import USUAL_TRIAL, Plan, Trial, design, leanest
from clonesmith.tmb.fit_noise import Pairs, fit_noise
from clonesmith.tmb.fit_report import CAVEAT, noise_sections, response_sections
from clonesmith.tmb.fit_response import Outcomes, ResponseFit, fit_response
from clonesmith.tmb.harmonise import Measure, harmonise
from clonesmith.tmb.model import PAPER_NOISE, WES, Noise, Panel, panel_label
from clonesmith.tmb.predict import predict
from clonesmith.tmb.response import FITTED_RESPONSE, Response
from clonesmith.tmb.simulate import Sampling, Simulation

MOST_COHORTS = 10  # as many as the lines have colours
TARGETS: tuple[tuple[float, Measure], ...] = ((0.2, "selected"), (0.5, "ORR"))


@dataclass(frozen=True, slots=True)
class Study:
    """What the report covers. Figures that need one threshold or panel take the middle one."""

    cohorts: Sequence[Cohort]
    panels: Sequence[Panel]
    thresholds: Sequence[Threshold]
    response: Response = FITTED_RESPONSE
    noise: Noise = PAPER_NOISE
    trial: Trial = USUAL_TRIAL
    seed: int = 1

    @property
    def threshold(self) -> Threshold:
        return self.thresholds[(len(self.thresholds) - 1) // 2]

    @property
    def panel(self) -> Panel:
        sizes = [panel for panel in self.panels if panel != WES] or [1.0]
        return sizes[(len(sizes) - 1) // 2]


def write_tmb_report(
    path: Path, study: Study, *, pairs: Pairs | None = None, outcomes: Outcomes | None = None
) -> None:
    """Write the page. `outcomes` gives a fitted response in place of the study's; `pairs` checks noise."""
    if len(study.cohorts) > MOST_COHORTS:
        raise UsageError(f"a report draws up to {MOST_COHORTS} cohorts; choose some with --cohort")
    sections = noise_sections(pairs, fit_noise(pairs, study.seed), study.seed) if pairs else []
    response: Response | ResponseFit = study.response
    if outcomes:
        fits = fit_response(outcomes, seed=study.seed)
        sections += response_sections(outcomes, fits)
        response, study = fits[0], replace(study, response=Response(fits[0].name))
    plans = [
        design(
            cohort, study.panels, study.thresholds, response, study.trial, noise=study.noise, seed=study.seed
        )
        for cohort in study.cohorts
    ]
    figures = [draw(study) for draw in (_readings, _agreement, _response_rates, _harmonisation, _slopes)]
    summary = (
        f"{', '.join(cohort.name for cohort in study.cohorts)}, with λ = {study.noise.lam:g}, "
        f"C0 = {study.noise.c0:g} and the response {study.response.name}. {CAVEAT} "
        "The built-in histologies derive from data of the TCGA Research Network."
    )
    write_report(path, "Panel TMB", summary, [_choices(study, plans), *figures, *sections, _all_plans(plans)])


def _grid(plots: int, columns: int, height: float = 2.7) -> tuple[Figure, list[Axes]]:
    rows, columns = -(-plots // columns), min(plots, columns)
    figure = Figure(figsize=(min(9, 4.5 * columns), height * rows))
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(plots)]


def _over_panels(
    axes: Axes, study: Study, lines: Sequence[Sequence[float]], title: str, ylabel: str = ""
) -> None:
    """A line for each cohort."""
    for cohort, values in zip(study.cohorts, lines, strict=True):
        axes.plot(values, marker="o", markersize=3, label=cohort.name)
    _label_panels(axes, study)
    axes.set(title=title, ylabel=ylabel)


def _label_panels(axes: Axes, study: Study) -> None:
    axes.set_xticks(
        range(len(study.panels)), [panel_label(panel).removesuffix(" Mb") for panel in study.panels]
    )
    axes.set_xlabel("panel (Mb)")


def _legend(figure: Figure, study: Study) -> Figure:
    names = [cohort.name for cohort in study.cohorts]
    figure.legend(figure.axes[-1].lines, names, loc="outside upper center", ncols=5, frameon=False)
    return figure


def _plan_table(plans: Sequence[Plan]) -> Table:
    def number(value: float, form: str) -> str:
        return "none" if np.isnan(value) else format(value, form)

    def ranged(values: Sequence[float], form: str) -> str:
        return "{} ({} to {})".format(*(number(value, form) for value in values))

    rows = [
        (
            *(plan.cohort, panel_label(plan.panel_mb), plan.threshold, plan.cutoff, f"{plan.selected:.1%}"),
            ranged((plan.ORR, plan.ORR_lower, plan.ORR_upper), ".1%"),
            *(f"{plan.control_rate:.1%}", number(plan.enrol, ",")),
            ranged((plan.screen, plan.screen_lower, plan.screen_upper), ","),
        )
        for plan in plans
    ]
    return Table(
        ("cohort", "panel", "threshold", "cutoff", "selected", "ORR", "control", "enrol", "screen"), rows
    )


def _choices(study: Study, plans: Sequence[Sequence[Plan]]) -> Section:
    figure, plots = _grid(len(plans), 2, 3)
    for axes, cells in zip(plots, plans, strict=True):
        rates = np.reshape([plan.ORR for plan in cells], (len(study.panels), -1)).T
        axes.imshow(rates, cmap="Blues", vmin=0, vmax=1, origin="lower", aspect="auto")
        if rates.size <= 80:
            for (row, column), rate in np.ndenumerate(rates):
                text = "" if np.isnan(rate) else f"{rate:.0%}"
                axes.text(
                    column, row, text, ha="center", va="center", color="white" if rate > 0.6 else "black"
                )
        _label_panels(axes, study)
        axes.set_yticks(range(len(study.thresholds)), map(str, study.thresholds))
        axes.set(title=cells[0].cohort, ylabel="threshold")
    trial = study.trial
    text = (
        "The response rate of the selected patients. The table has each cohort's choice that screens the "
        f"fewest, for a {trial.arms}-arm trial with {trial.power:.0%} power at a two-sided level of {trial.alpha:g}. "
        "Ranges are 95% bootstrap intervals."
    )
    best = [plan for plan in map(leanest, plans) if plan]
    return Section("Choice of panel and threshold", text, figure, _plan_table(best))


def _all_plans(plans: Sequence[Sequence[Plan]]) -> Section:
    text = "The cutoff is the fewest mutations that select a patient. None: no trial of any size would do."
    return Section("Every choice", text, table=_plan_table([plan for cells in plans for plan in cells]))


def _readings(study: Study) -> Section:
    figure, plots = _grid(len(study.cohorts), 2, 3)
    for axes, cohort in zip(plots, study.cohorts, strict=True):
        sampling = Sampling(replicates=1, patients=3000, seed=study.seed)
        drawn = Simulation(cohort, study.panel, study.threshold, study.response, sampling, study.noise)
        threshold = drawn.prediction.threshold
        wrong = (
            drawn.selected[0]
            != cohort.reaches([threshold])[0, np.searchsorted(cohort.levels, drawn.exome[0])]
        )
        axes.scatter(
            drawn.true_tmb[0], drawn.tmb[0], s=5, c=np.where(wrong, "C3", "C0"), alpha=0.3, linewidths=0
        )
        axes.axvline(threshold, color="0.5", linewidth=0.8)
        axes.axhline(threshold, color="0.5", linewidth=0.8)
        reach = max(1.5 * np.quantile(drawn.tmb, 0.98), 2 * threshold, 1)
        limits = (-0.02 * reach, reach)
        axes.set(title=cohort.name, xlabel="true TMB", ylabel="panel TMB", xlim=limits, ylim=limits)
    text = (
        f"Simulated readings on {panel_label(study.panel)}. "
        f"Red patients fall on the wrong side of the threshold, {study.threshold}."
    )
    return Section("What the panel reads", text, figure)


def _agreement(study: Study) -> Section:
    cells = [
        predict([cohort], study.panels, [study.threshold], noise=study.noise) for cohort in study.cohorts
    ]
    figure, plots = _grid(6, 3)
    for axes, measure in zip(plots, ("selected", "PPA", "NPA", "OPA", "PPV", "NPV"), strict=True):
        _over_panels(axes, study, [[getattr(cell, measure) for cell in line] for line in cells], measure)
    text = (
        f"At the threshold {study.threshold}: the fraction selected; positive, negative and overall "
        "agreement with the true TMB; and predictive values. Whole-count cutoffs make the lines jagged."
    )
    return Section("Agreement with the exome", text, _legend(figure, study))


def _response_rates(study: Study) -> Section:
    gamma = study.response if study.response.name.lower().startswith("gamma") else FITTED_RESPONSE
    figure, plots = _grid(9, 3, 2.4)
    first = study.cohorts[0]
    fixed = first.threshold(study.threshold)
    curve = Cohort.of("", np.linspace(0, 4 * max(fixed, 5), 400), exome_mb=1)
    for column, response in enumerate((Response("step"), Response("step_80_20"), gamma)):
        drawn = replace(response, threshold=first.threshold(response.threshold or study.threshold))
        plots[column].plot(curve.burdens, drawn.chances(curve, np.array([fixed]))[0], color="black")
        plots[column].set(
            title=response.name, xlabel="true TMB", ylabel="chance of response", ylim=(-0.03, 1.03)
        )
        for row, threshold in enumerate((study.threshold, "top20"), 1):
            lines = [
                [cell.ORR for cell in predict([cohort], study.panels, [threshold], [response], study.noise)]
                for cohort in study.cohorts
            ]
            _over_panels(plots[3 * row + column], study, lines, f"threshold {threshold}", "ORR")
            plots[3 * row + column].set_ylim(-0.03, 1.03)
    text = "Three response functions, with the response rate at one threshold and at each cohort's top 20%."
    return Section("Response rate", text, _legend(figure, study))


def _harmonisation(study: Study) -> Section:
    figure, plots = _grid(4, 2)
    for row, shape in enumerate((1, 10)):
        response = Response(f"gamma_{shape}", "top20")
        treated, responding = (
            [
                harmonise(cohort, study.panels, target, match, response, study.noise)
                for cohort in study.cohorts
            ]
            for target, match in TARGETS
        )
        rates = [[cell.interpolated_ORR for cell in line] for line in treated]
        shares = [[cell.interpolated_selected for cell in line] for line in responding]
        _over_panels(plots[2 * row], study, rates, f"20% treated, shape {shape}", "ORR")
        _over_panels(plots[2 * row + 1], study, shares, f"50% ORR, shape {shape}", "fraction treated")
    text = (
        "A threshold can match the fraction treated or the response rate across panels, but not both. "
        "Each gamma response is 50% at the cohort's 80th percentile. A missing point is out of reach."
    )
    return Section("Harmonising thresholds", text, _legend(figure, study))


def _slopes(study: Study) -> Section:
    large = {name: cohort for name, cohort in tcga_cohorts().items() if cohort.patients > 100}
    cohorts = (large | {cohort.name: cohort for cohort in study.cohorts}).values()
    sampling = Sampling(seed=study.seed)
    lines = [
        Simulation(cohort, study.panel, sampling=sampling, noise=study.noise).summary() for cohort in cohorts
    ]
    lines.sort(key=lambda line: line.median_tmb)
    figure, (axes,) = _grid(1, 1, 3.5)
    figure.set_figwidth(9)
    names = [line.cohort for line in lines]
    slopes, spreads = [line.slope for line in lines], [line.slope_sd for line in lines]
    axes.errorbar(
        names, slopes, spreads, fmt="o", markersize=4, label="panel on exome, ± one standard deviation"
    )
    axes.plot(names, [line.reverse_slope for line in lines], "s", markersize=4, label="exome on panel")
    axes.axhline(1, color="0.6", linewidth=0.8)
    axes.tick_params(axis="x", labelrotation=90)
    axes.set(xlabel="histology, by rising median TMB", ylabel="regression slope")
    axes.legend(frameon=False)
    text = (
        f"Every histology is read by the same {panel_label(study.panel)} panel, whose true slope is 1. "
        "The slopes still differ, most at low burden, so regression is a poor way to convert between assays."
    )
    return Section("The slope artefact", text, figure)
