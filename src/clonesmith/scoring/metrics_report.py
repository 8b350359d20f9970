"""The page of the metric study."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from clonesmith.report.page import Section, Table, write_report
from clonesmith.scoring.candidates import METRICS
from clonesmith.scoring.scenarios import CONDITIONS

if TYPE_CHECKING:
    from clonesmith.scoring.metric_study import MetricStudy

HARD = {"2A": "Clusters (2A)", "3A": "Trees (3A)"}


def write_metrics_report(path: Path, study: MetricStudy) -> None:
    """Write the page, and its figures as PNG files beside it."""
    sections = [
        Section(
            "What each mistake costs",
            "The mean score over the trees on which the mistake can be made.",
            _mistakes(study.scores),
            png_name="mistakes.png",
        ),
        Section(
            "The three conditions",
            "A metric must fall as the number of lineages departs from the truth, as more SNVs are in the "
            "wrong lineage, and as more are in noise lineages. The table says if it falls at every step.",
            _series(study.series),
            _table(study.conditions.map(lambda cell: {True: "yes", False: "no"}.get(cell, cell))),
            png_name="conditions.png",
        ),
        Section(
            "Correlation among metrics",
            "Spearman's correlation over all trees and mistakes.",
            table=_wide(study.correlations, ["metric", "other"]),
        ),
    ]
    if study.agreement is not None:
        text = "Spearman's correlation with the ranking within each tree, averaged over the trees."
        sections.append(
            Section("Agreement with your ranking", text, table=_wide(study.agreement, ["rater", "metric"]))
        )
    summary = (
        "Candidate metrics on 30 trees of 1,200 SNVs and their mistakes, after Salcedo et al. (2020). Every "
        "metric is 1 for a perfect answer; AJSD is shown as 1 less the divergence in bits, and 'official' is "
        "the challenge's score. The paper's expert rankings are not public, and none is used here."
    )
    write_report(path, "Metrics for subclonal reconstruction", summary, sections)


def _table(frame: pd.DataFrame) -> Table:
    return Table(list(frame), frame.to_numpy().tolist())


def _wide(frame: pd.DataFrame, keys: list[str]) -> Table:
    return _table(frame.pivot_table("spearman", keys, "challenge", sort=False).round(3).reset_index())


def _mistakes(scores: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 3.4))
    for axes, (challenge, title) in zip(figure.subplots(1, 2, sharey=True), HARD.items(), strict=True):
        means = scores[scores["challenge"] == challenge].groupby("mistake", sort=False)[list(METRICS)].mean()
        axes.imshow(means.to_numpy(), vmin=0, vmax=1, cmap="Blues_r", aspect="auto")
        for row, values in enumerate(means.to_numpy()):
            for column, value in enumerate(values):
                text = "-" if pd.isna(value) else f"{value:.2f}"
                axes.text(
                    column, row, text, ha="center", va="center", color="white" if value < 0.4 else "black"
                )
        axes.set_xticks(range(len(METRICS)), METRICS)
        axes.set_yticks(range(len(means)), means.index)
        axes.set_title(title)
    return figure


def _series(series: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 4.6))
    panels = figure.subplots(len(HARD), len(CONDITIONS), sharey=True, sharex="col")
    for row, (challenge, title) in zip(panels, HARD.items(), strict=True):
        row[0].set_ylabel(title)
        for axes, condition in zip(row, CONDITIONS, strict=True):
            part = series[(series["challenge"] == challenge) & (series["condition"] == condition)]
            lines = axes.plot(part["amount"].to_numpy(), part[list(METRICS)].to_numpy(), marker=".")
    for top, bottom, (condition, amount) in zip(panels[0], panels[-1], CONDITIONS.items(), strict=True):
        top.set_title(condition)
        bottom.set_xlabel(amount)
    figure.legend(lines, METRICS, loc="outside upper center", ncols=len(METRICS), frameon=False)
    return figure
