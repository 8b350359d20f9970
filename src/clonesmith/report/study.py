"""The report of a study."""

from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.report.page import Section, Table, write_report
from clonesmith.report.study_figures import depth_figure, error_figure, ranking_figure
from clonesmith.study.model import NO_ERROR
from clonesmith.study.outcome import OK
from clonesmith.study.trends import PLATEAU_DEPTH, gain_per_doubling

MOST_FAILURES = 50


def summarise(scores: pd.DataFrame, ranking: pd.DataFrame) -> str:
    """A few lines of plain text: how the runs ended, and the methods in order of 2A."""
    runs = _runs(scores)
    endings = ", ".join(f"{count:,} {status}" for status, count in runs["status"].value_counts().items())
    lines = [f"runs: {len(runs):,} ({endings})"]
    for row in ranking[ranking["subchallenge"] == "2A"].itertuples():
        interval = "" if np.isnan(row.low) else f" (95% interval {row.low:.3f} to {row.high:.3f})"
        lines.append(f"{row.method}: mean 2A {row.mean:.3f}{interval}")
    for row in runs[runs["status"] != OK].drop_duplicates(["method", "status"]).itertuples():
        lines.append(f"{row.method}, {row.status} (as on {row.tumour} at {row.depth:g}x): {row.message}")
    return "\n".join(lines)


def write_study_report(
    path: Path, scores: pd.DataFrame, calls: pd.DataFrame, ranking: pd.DataFrame, regression: pd.DataFrame
) -> None:
    """One page, from the study's four tables."""
    runs = _runs(scores)
    sections = []
    if len(ranking):
        text = (
            "Mean raw scores over all runs, with 95% bootstrap intervals. The gap is to the leader on the same "
            "runs; where its interval holds 0, the study cannot tell the two apart. A crash or time-out scores 0."
        )
        sections.append(Section("Methods", text, ranking_figure(ranking), _table(ranking)))
    if scores["scaled"].notna().any():
        sections.append(
            Section("Depth and SNV callers (the paper's Figure 5)", _depth_text(scores), depth_figure(scores))
        )
    if scores["scaled"][scores["cna_error"] != NO_ERROR].notna().any():
        text = (
            "Above, mean scaled scores at the full depth, by the error put into the copy number. Below, the change "
            "from the same run without the error, by depth. Bars are standard errors."
        )
        sections.append(Section("Copy-number errors (the paper's Figure 6)", text, error_figure(scores)))
    sections += [
        Section(
            "Regression",
            "Coefficients are on the logit scale, against the first tumour, caller and method, the full depth and "
            "no added error. An interaction (a : b) is kept if it lowers the AIC and passes a likelihood-ratio "
            "test. Runs of one tumour share their reads, so p-values are optimistic. Shown are the main effects, "
            "and the interaction terms with p under 0.01; regression.tsv has them all.",
            table=_table(
                regression[~regression["term"].str.contains(" : ") | (regression["p_value"] < 0.01)]
            ),
        ),
        Section(
            "SNV callers",
            "Over all tumours, on the autosomes. False positives are a share of the calls, and false negatives a "
            "share of the true SNVs.",
            table=_table(_caller_errors(calls)),
        ),
        Section("Cost", "Of one finished run.", table=_table(_costs(runs))),
    ]
    if len(failed := runs[runs["status"] != OK]):
        columns = ["method", "tumour", "depth", "snv_caller", "cna_caller", "cna_error", "status", "message"]
        text = f"{len(failed):,} in all. Each one's log is run/log.txt in its folder of steps/."
        sections.append(Section("Runs without a score", text, table=_table(failed[columns][:MOST_FAILURES])))
    write_report(
        path, "Subclonal reconstruction study", summarise(scores, ranking).replace("\n", "; "), sections
    )


def _runs(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores["subchallenge"] == "2A"]


def _table(frame: pd.DataFrame) -> Table:
    rows = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    return Table([name.replace("_", " ") for name in frame], rows)


def _depth_text(scores: pd.DataFrame) -> str:
    text = (
        "Scores without added errors, scaled to each tumour's best full-depth run with perfect calls. Effective "
        "depth is the depth at which a pure diploid tumour has as many reads of each chromosome copy."
    )
    gains = gain_per_doubling(scores)
    where = {"all": "over all depths", "below": f"below {PLATEAU_DEPTH}x", "above": f"above {PLATEAU_DEPTH}x"}
    found = [f"{gain:+.3f} {where[name]}" for name, gain in gains.items() if not np.isnan(gain)]
    return text + (f" Each doubling of it changes 2A by {', '.join(found)}." if found else "")


def _caller_errors(calls: pd.DataFrame) -> pd.DataFrame:
    counts = ["calls", "true_snvs", "false_positives", "false_negatives"]
    totals = (
        calls.astype(dict.fromkeys(counts, float)).groupby(["snv_caller", "depth"], sort=False)[counts].sum()
    )
    shares = {
        "false_positive_share": totals["false_positives"] / totals["calls"],
        "false_negative_share": totals["false_negatives"] / totals["true_snvs"],
    }
    return totals.astype(int).assign(**shares).reset_index().sort_values("snv_caller", kind="stable")


def _costs(runs: pd.DataFrame) -> pd.DataFrame:
    finished = runs[runs["status"] == OK].groupby("method", sort=False)
    return finished.agg(
        median_cpu_seconds=("cpu_seconds", "median"),
        most_cpu_seconds=("cpu_seconds", "max"),
        most_memory_mb=("memory_mb", "max"),
    ).reset_index()
