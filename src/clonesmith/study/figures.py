"""The figures of a study: its ranking, and Figures 5 and 6 of Salcedo et al. 2020."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, ScalarFormatter

from clonesmith.study.model import NO_ERROR
from clonesmith.study.trends import PLATEAU_DEPTH, with_change

_PARTS = ("1C", "2A")
_MARKERS = "os^Dv<>P"


def ranking_figure(ranking: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 3))
    axes = figure.subplots()
    parts, methods = list(ranking["subchallenge"].unique()), ranking.groupby("method", sort=False)
    for number, (method, rows) in enumerate(methods):
        places = rows["subchallenge"].map(parts.index) + _dodge(number, len(methods))
        axes.vlines(places, rows["low"], rows["high"], color=f"C{number}")
        axes.plot(places, rows["mean"], "o", color=f"C{number}", label=method)
    axes.set_xticks(range(len(parts)), parts)
    axes.set(xlabel="sub-challenge", ylabel="mean score")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def depth_figure(scores: pd.DataFrame) -> Figure:
    """1C and 2A: by tumour above, and by effective depth below. Shapes are methods; colours are callers, if several."""
    figure = Figure(figsize=(10, 7))
    panels = figure.subplots(2, 2)
    scores = scores[scores["cna_error"] == NO_ERROR]
    tumours, callers, methods = (list(scores[key].unique()) for key in ("tumour", "snv_caller", "method"))
    for part, by_tumour, by_depth in zip(_PARTS, *panels, strict=True):
        runs = scores[scores["subchallenge"] == part]
        pipelines = runs.groupby(["snv_caller", "method"], sort=False)
        for number, ((caller, method), rows) in enumerate(pipelines):
            style = {
                "color": f"C{callers.index(caller) if len(callers) > 1 else number}",
                "marker": _MARKERS[methods.index(method) % len(_MARKERS)],
            }
            places = rows["tumour"].map(tumours.index) + _dodge(number, len(pipelines))
            sizes = 8 + 40 * rows["depth"] / scores["depth"].max()
            by_tumour.scatter(places, rows["scaled"], sizes, alpha=0.6, linewidths=0, **style)
            by_depth.scatter(rows["effective_depth"], rows["scaled"], 10, alpha=0.35, linewidths=0, **style)
            means = rows.groupby("depth")[["effective_depth", "scaled"]].mean()
            label = f"{caller}, {method}" if part == _PARTS[0] else None
            by_depth.plot(means["effective_depth"], means["scaled"], label=label, **style)
        by_tumour.set_xticks(range(len(tumours)), tumours, rotation=45, ha="right")
        by_tumour.set(title=f"{part} by tumour (larger is deeper)", ylabel="scaled score")
        by_depth.axvline(PLATEAU_DEPTH, color="0.7", linestyle=":")
        by_depth.set(title=f"{part} by effective depth", xlabel="effective depth", ylabel="scaled score")
        _doubling_axis(by_depth, scores["effective_depth"])
    figure.legend(loc="outside lower center", ncols=4, frameon=False, title="SNV caller, method")
    return figure


def error_figure(scores: pd.DataFrame) -> Figure:
    """1C and 2A under each kind of copy-number error: at the full depth above, and by depth below."""
    figure = Figure(figsize=(10, 7))
    panels = figure.subplots(2, 2)
    errors, changes = list(scores["cna_error"].unique()), with_change(scores)
    full = scores[scores["depth"] == scores["depth"].max()]
    for part, at_full, by_depth in zip(_PARTS, *panels, strict=True):
        pipelines = full[full["subchallenge"] == part].groupby(["snv_caller", "method"], sort=False)
        for number, ((caller, method), rows) in enumerate(pipelines):
            means = rows.groupby("cna_error")["scaled"].agg(["mean", "sem"]).reindex(errors)
            places = np.arange(len(errors)) + _dodge(number, len(pipelines))
            at_full.errorbar(places, means["mean"], means["sem"], fmt="o", label=f"{caller}, {method}")
        at_full.set_xticks(range(len(errors)), errors)
        at_full.set(title=f"{part} at {scores['depth'].max():g}x", xlabel="error", ylabel="scaled score")
        for error, rows in changes[changes["subchallenge"] == part].groupby("cna_error", sort=False):
            means = rows.groupby("depth")["change"].agg(["mean", "sem"])
            by_depth.errorbar(means.index, means["mean"], means["sem"], marker="o", label=error)
        by_depth.axhline(0, color="0.7", linestyle=":")
        by_depth.set(title=f"{part} by depth", xlabel="depth", ylabel="change in scaled score")
        _doubling_axis(by_depth, scores["depth"])
    for axes, title in zip(panels[:, 1], ("SNV caller, method", "error"), strict=True):
        axes.legend(frameon=False, title=title, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _dodge(number: int, count: int) -> float:
    return 0.6 * ((number + 0.5) / count - 0.5)


def _doubling_axis(axes: Axes, depths: pd.Series) -> None:
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(depths.min() / 1.5, depths.max() * 1.5)  # over a doubling, so that it holds a tick
