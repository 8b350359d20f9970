"""The page of a somatic caller's accuracy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from clonesmith.report.page import Section, Table, write_report
from clonesmith.scoring.accuracy import TYPES, VAF_BINS, Accuracy, overview

MOST_ROWS = 200


def write_calls_report(path: Path, rows: Sequence[Accuracy], first: Sequence[Section] = ()) -> None:
    """Write the page, with the `first` sections on top, and recall.png beside it."""

    def table(by: str) -> Table:
        header, *body = overview(rows, by)
        return Table(list(map(str, header)), body[:MOST_ROWS])

    sections = [
        *first,
        Section("Overall", "An MNV counts once for each base that it changes.", table=table("all")),
        Section(
            "By allele fraction",
            "Recall goes by the expected fraction, and precision by the one that the caller reports.",
            _recall_figure(rows),
            table("vaf"),
            png_name="recall.png",
        ),
        Section(
            "By supporting reads", "No caller can find a variant that no read has.", table=table("reads")
        ),
    ]
    if any(row.by == "clone" for row in rows):
        text = "A false call has no clone, so there is only recall."
        sections.insert(-1, Section("By clone", text, table=table("clone")))
    if any(row.type == "SV" for row in rows):
        sections.append(Section("By kind of junction", table=table("sv_type")))
    summary = (
        f"Intervals are 95% Wilson intervals. A table shows up to {MOST_ROWS} rows; accuracy.tsv has all."
    )
    write_report(path, "Accuracy of somatic calls", summary, sections)


def _recall_figure(rows: Sequence[Accuracy]) -> Figure:
    rows = [row for row in rows if row.by == "vaf" and row.truth]
    kinds = [kind for kind in TYPES if any(row.type == kind for row in rows)] or ["SNV"]
    callsets = list(dict.fromkeys(row.callset for row in rows))
    figure = Figure(figsize=(max(5, 2.6 * len(kinds)), 3.2))
    panels = figure.subplots(1, len(kinds), sharey=True, squeeze=False)[0]
    for axes, kind in zip(panels, kinds, strict=True):
        lines = []
        for number, callset in enumerate(callsets):
            shown = [row for row in rows if (row.callset, row.type) == (callset, kind)]
            recall, low, high = np.array([row[6:9] for row in shown]).reshape(-1, 3).T
            offset = 0.4 * ((number + 0.5) / len(callsets) - 0.5)
            places = [VAF_BINS.index(row.group) + offset for row in shown]
            lines.append(
                axes.errorbar(places, recall, [recall - low, high - recall], marker="o", elinewidth=0.7)
            )
        axes.set_xticks(range(len(VAF_BINS)), VAF_BINS, rotation=45, ha="right")
        axes.set(
            title=kind,
            xlabel="Expected allele fraction",
            xlim=(-0.5, len(VAF_BINS) - 0.5),
            ylim=(-0.03, 1.03),
        )
    panels[0].set_ylabel("Recall")
    if callsets:
        figure.legend(lines, callsets, loc="outside upper center", ncols=3, frameon=False)
    return figure
