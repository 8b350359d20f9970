"""The last step: one tidy table of scores, its analysis, and the report."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from clonesmith.formats.tables import write_table
from clonesmith.scoring.score import MEANINGS
from clonesmith.study.model import NO_ERROR
from clonesmith.study.outcome import COSTS
from clonesmith.study.ranking import rank_methods
from clonesmith.study.regression import regress
from clonesmith.study.report import summarise, write_study_report
from clonesmith.study.scores import RUNS
from clonesmith.study.tasks import Place, Settings, read_json
from clonesmith.study.union import CALLS

SCORE_COLUMNS = (
    *("tumour", "depth", "effective_depth", "snv_caller"),
    *("cna_caller", "cna_depth", "cna_error", "cna_share"),
    *("method", "subchallenge", "score", "scaled", "status", "message", "snvs", "lineages", *COSTS),
)
CALL_COLUMNS = (
    *("tumour", "depth", "snv_caller", "calls", "true_snvs", "false_positives", "false_negatives"),
    *("false_positive_share", "false_negative_share", "status", "message", *COSTS),
)
CNA_COLUMNS = ("tumour", "depth", "cna_caller", "sample", "purity", "ploidy", "status", "message", *COSTS)


def report_step(settings: Settings, place: Place, folder: Path) -> None:
    scores = tidy_scores([run for task in settings["scores"] for run in read_json(place.needs / task / RUNS)])
    rows = [row for task in settings["unions"] for row in read_json(place.needs / task / CALLS)]
    calls = pd.DataFrame(rows, columns=list(CALL_COLUMNS))
    rows = [
        labels | row
        for task, labels in settings["cna_calls"].items()
        for row in read_json(place.needs / task / CALLS)
    ]
    tables = {
        "scores": scores,
        "calls": calls,
        "cna_calls": pd.DataFrame(rows, columns=list(CNA_COLUMNS)),
        "ranking": rank_methods(scores),
        "regression": regress(scores),
    }
    for name, table in tables.items():
        write_table(folder / f"{name}.tsv", list(table), table.fillna(float("nan")).itertuples(index=False))
    write_study_report(folder / "report.html", **tables)
    (folder / "summary.txt").write_text(summarise(scores, tables["ranking"]), encoding="utf-8")


def tidy_scores(runs: Sequence[Settings]) -> pd.DataFrame:
    """A row for each run and sub-challenge, with the raw score and the paper's scaled one.

    Scores are scaled to the tumour's best run at the full depth with perfect calls (any calls, if it has no such
    run) and no added error, and capped at 1.
    """
    rows = []
    for run in runs:
        mode, _, percent = run["cna_error"].partition("-")
        error = {"cna_error": mode, "cna_share": int(percent) / 100 if percent else float(mode != NO_ERROR)}
        values = run.get("scores", {})
        rows += [run | error | {"subchallenge": part, "score": values.get(part)} for part in MEANINGS]
    table = pd.DataFrame(rows, columns=[*SCORE_COLUMNS, "perfect"])
    table = table.astype(dict.fromkeys(("score", "snvs", "lineages", *COSTS), float))
    ideal = table["perfect"] == table.groupby("tumour")["perfect"].transform("max")
    ideal &= (table["depth"] == table["depth"].max()) & (table["cna_error"] == NO_ERROR)
    best = table["score"].where(ideal).groupby([table["tumour"], table["subchallenge"]]).transform("max")
    table["scaled"] = (table["score"] / best.where(best > 0)).clip(upper=1)
    return table[list(SCORE_COLUMNS)]
