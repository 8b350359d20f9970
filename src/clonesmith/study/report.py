"""The report of a study."""

from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.report.page import Section, Table, write_report
from clonesmith.scoring.score import MEANINGS
from clonesmith.study.figures import depth_figure, error_figure, ranking_figure
from clonesmith.study.model import NO_ERROR
from clonesmith.study.outcome import COSTS, OK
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
    path: Path,
    *,
    scores: pd.DataFrame,
    calls: pd.DataFrame,
    cna_calls: pd.DataFrame,
    ranking: pd.DataFrame,
    regression: pd.DataFrame,
) -> None:
    """One page, from the study's tables."""
    runs = _runs(scores)
    sections = []
    if len(ranking):
        text = (
            f"Mean raw scores over all runs, with 95% intervals from resampling by {ranking['resampled'][0]}. "
            "The gap is to the leader on the same runs; where its interval holds 0, the study cannot tell the "
            "two apart. A crash or time-out scores 0."
        )
        sections.append(Section("Methods", text, ranking_figure(ranking), _ranking_table(ranking)))
    if len(failed := runs[runs["status"] != OK]):
        columns = ["method", "tumour", "depth", "snv_caller", "cna_caller", "cna_error", "status", "message"]
        text = f"{len(failed):,} in all. Each one's log is run/log.txt in its folder of steps/."
        sections.append(Section("Runs without a score", text, table=_table(failed[columns][:MOST_FAILURES])))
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
        _regression_section(regression),
        Section(
            "SNV callers",
            "Over all tumours, on the autosomes. False positives are a share of the calls, and false negatives a "
            "share of the true SNVs.",
            table=_table(_caller_errors(calls)),
        ),
        Section("Cost", "Of one finished run.", table=_table(_costs(runs, calls, cna_calls))),
    ]
    write_report(
        path, "Subclonal reconstruction study", summarise(scores, ranking).replace("\n", "; "), sections
    )


def _runs(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores["subchallenge"] == "2A"]


def _table(frame: pd.DataFrame) -> Table:
    rows = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    return Table([name.replace("_", " ") for name in frame], rows)


def _ranking_table(ranking: pd.DataFrame) -> Table:
    def cell(value: float, low: float, high: float) -> str:
        return f"{value:.3f}" + ("" if np.isnan(low) else f" ({low:.3f} to {high:.3f})")

    rows = [
        (
            *(f"{row.subchallenge}: {MEANINGS[row.subchallenge]}", row.rank, row.method, row.failures),
            cell(row.mean, row.low, row.high),
            cell(row.gap, row.gap_low, row.gap_high) if row.rank > 1 else "",
        )
        for row in ranking.itertuples()
    ]
    return Table(["sub-challenge", "rank", "method", "failures", "mean", "gap"], rows)


def _regression_section(regression: pd.DataFrame) -> Section:
    """Main effects side by side, and which factors interact."""
    text = (
        "Main effects on the logit scale, with standard errors, against the first tumour, caller and method, the "
        "full depth and no added error. Runs of one tumour share their reads, so the errors are optimistic. "
        "regression.tsv also has the p-values and the interactions' terms."
    )
    cells: dict[str, dict[str, str]] = {}
    pairs: dict[str, dict[str, None]] = {part: {} for part in regression["subchallenge"]}
    for row in regression.itertuples():
        if " : " in row.term:
            factors = (
                term.partition("=")[0].replace("cna_share", "cna_error") for term in row.term.split(" : ")
            )
            pairs[row.subchallenge][" with ".join(factors)] = None
        elif row.note:
            cells.setdefault("note", {})[row.subchallenge] = row.note
        else:
            cells.setdefault(row.term, {})[row.subchallenge] = (
                f"{row.estimate:+.2f}\xa0±\xa0{row.standard_error:.2f}"
            )
    cells["interactions"] = {part: "; ".join(found) for part, found in pairs.items()}
    rows = [
        [term, *(values.get(part, "") for part in pairs)]
        for term, values in cells.items()
        if any(values.values())
    ]
    return Section("Regression", text, table=Table(["term", *pairs], rows))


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
    calls = calls.astype(dict.fromkeys(counts, float)).assign(failures=calls["status"] != OK)
    totals = calls.groupby(["snv_caller", "depth"], sort=False)[[*counts, "failures"]].sum()
    shares = {
        "false_positive_share": totals["false_positives"] / totals["calls"],
        "false_negative_share": totals["false_negatives"] / totals["true_snvs"],
    }
    table = totals[["failures", "calls", "true_snvs"]].astype(int).assign(**shares)
    return table.reset_index().sort_values("snv_caller", kind="stable")


def _costs(runs: pd.DataFrame, calls: pd.DataFrame, cna_calls: pd.DataFrame) -> pd.DataFrame:
    kinds = {
        "method": runs.rename(columns={"method": "name"}),
        "SNV caller": calls.rename(columns={"snv_caller": "name"}),
        "copy-number caller": cna_calls.rename(columns={"cna_caller": "name"}),
    }
    every = pd.concat(
        table[table["status"] == OK][["name", *COSTS]].astype(dict.fromkeys(COSTS, float)).assign(kind=kind)
        for kind, table in kinds.items()
    )
    entries = every.dropna(subset="wall_seconds").groupby(["kind", "name"], sort=False)
    return entries.agg(
        median_CPU_seconds=("cpu_seconds", "median"),
        most_CPU_seconds=("cpu_seconds", "max"),
        most_memory_MB=("memory_mb", "max"),
    ).reset_index()
