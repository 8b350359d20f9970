"""The limit of detection, as a section of a report."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from scipy.special import ndtr

from clonesmith.report.page import Section, Table
from clonesmith.scoring.detection import ALL, HIT_RATE, Detection, Limit, overview


def detection_section(limits: Sequence[Limit], rates: Sequence[Detection]) -> Section:
    header, *body = overview(limits)
    text = (
        "Points are the shares found at each allele fraction, and the curve is a probit fit. The limit is where the "
        "curve reaches 95%, and the band is its interval. detection.tsv has each variant's own rates."
    )
    figure = _figure(limits, rates) if limits else None
    return Section("Limit of detection", text, figure, Table(list(map(str, header)), body), "detection.png")


def _figure(limits: Sequence[Limit], rates: Sequence[Detection]) -> Figure:
    figure = Figure(figsize=(max(5, 3.2 * len(limits)), 3.2))
    panels = figure.subplots(1, len(limits), sharey=True, squeeze=False)[0]
    for axes, limit in zip(panels, limits, strict=True):
        shown = [(row.vaf, *row[5:]) for row in rates if (row.type, row.variant) == (limit.type, ALL)]
        vafs, rate, low, high = np.array(shown).T
        axes.errorbar(vafs, rate, [rate - low, high - rate], fmt="o", elinewidth=0.7)
        along = np.geomspace(vafs.min() / 1.5, min(np.fmax(vafs.max(), limit.limit) * 1.5, 1), 200)
        axes.plot(along, ndtr(limit.intercept + limit.slope * np.log10(along)), color="C1")
        axes.axhline(HIT_RATE, color="grey", linewidth=0.7, linestyle=":")
        if not np.isnan(limit.limit):
            axes.axvline(limit.limit, color="C1", linewidth=0.7)
            axes.axvspan(limit.limit_low, limit.limit_high, color="C1", alpha=0.15, linewidth=0)
        axes.set(title=limit.type, xlabel="Expected allele fraction", xscale="log", ylim=(-0.03, 1.03))
        axes.set_xlim(along[0], along[-1])
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:g}%"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    panels[0].set_ylabel("Share found")
    return figure
