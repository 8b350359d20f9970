"""The SMC-Het metric study: how candidate metrics judge the same mistakes."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.outputs import staged_folder
from clonesmith.formats.tables import fold, numbers, read_table, write_table
from clonesmith.scoring.candidates import METRICS, measure
from clonesmith.scoring.scenarios import condition_series, scenarios

DEFAULT_NOISE = 0.1
LARGEST_NOISE = 0.5


@dataclass(frozen=True, slots=True)
class MetricStudy:
    scores: pd.DataFrame  # challenge (2A, 2B, 3A, 3B), tree, mistake, and a column for each metric
    series: pd.DataFrame  # challenge, condition, amount, and the metrics
    conditions: pd.DataFrame  # challenge, condition, and whether each metric falls at every step
    correlations: pd.DataFrame  # challenge, metric, other, spearman, scenarios
    agreement: (
        pd.DataFrame | None
    )  # challenge, rater, metric, spearman (mean over trees), standard_error, trees


def study_metrics(*, ranking: Path | None = None, noise: float = DEFAULT_NOISE, seed: int = 1) -> MetricStudy:
    """Score every mistake by every metric, and compare the metrics with each other and with a `ranking`."""
    if not 0 <= noise <= LARGEST_NOISE:
        raise UsageError(f"the noise is {noise}; give a mean from 0 to {LARGEST_NOISE}")
    challenges = {"2A": (2, 0.0), "2B": (2, noise), "3A": (3, 0.0), "3B": (3, noise)}

    def table(cases: list[tuple], first: str, second: str) -> pd.DataFrame:
        rows = [
            {"challenge": name, first: case[0], second: case[1], **measure(case[2], case[3], *settings)}
            for name, settings in challenges.items()
            for case in cases
        ]
        return pd.DataFrame(rows).round(12)  # so that equal scores tie in a ranking

    scores = table(list(scenarios(seed)), "tree", "mistake")
    series = table(list(condition_series()), "condition", "amount")
    # An answer with no variation has no correlation; like a chance answer, it explains nothing.
    by_condition = series.fillna(0).groupby(["challenge", "condition"], sort=False)[list(METRICS)]
    conditions = by_condition.agg(lambda values: bool((np.diff(values) < 0).all())).reset_index()
    agreement = None if ranking is None else _agreement(scores, read_ranking(ranking, scores))
    return MetricStudy(scores, series, conditions, _correlations(scores), agreement)


def _correlations(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for challenge, part in scores.groupby("challenge"):
        spearman = part[list(METRICS)].corr("spearman")
        for metric, other in combinations(METRICS, 2):
            defined = int((part[metric].notna() & part[other].notna()).sum())
            rows.append((challenge, metric, other, spearman.loc[metric, other], defined))
    return pd.DataFrame(rows, columns=["challenge", "metric", "other", "spearman", "scenarios"])


def read_ranking(path: Path, scores: pd.DataFrame) -> pd.DataFrame:
    """Rows of rater, challenge (2 or 3), tree, mistake and rank, where 1 is the mildest. Blank ranks go."""
    table = read_table(path, {"tree": (), "mistake": (), "rank": ()}, {"rater": ("expert",), "challenge": ()})
    table = table.assign(rank=numbers(path, table["rank"], blank=("", "NA"))).dropna(subset="rank")
    if table.empty:
        raise InputError(f"{path} ranks nothing; fill in `rank`, with 1 for a tree's mildest mistake")
    cases = {
        (fold(tree), fold(mistake)): (tree, mistake) for tree, mistake in scores[["tree", "mistake"]].values
    }
    rows = {}
    for line, row in table.iterrows():
        case = cases.get(("t" + fold(row["tree"]).removeprefix("t"), fold(row["mistake"])))
        if case is None:
            raise InputError(
                f"{path}, line {line}: the study has no mistake {row['mistake']!r} on the tree {row['tree']!r}; "
                "start from the ranking_template.tsv that this command writes"
            )
        asked = fold(row.get("challenge", "")).removeprefix("sc")[:1]
        if asked not in ("", "2", "3"):
            raise InputError(
                f"{path}, line {line}: the challenge is {row['challenge']!r}; give 2, 3 or nothing"
            )
        for challenge in asked or "23":
            key = (row.get("rater") or "you", challenge, *case)
            if key in rows:
                raise InputError(
                    f"{path}, line {line}: this mistake is ranked twice; name each rater in `rater`"
                )
            rows[key] = (*key, row["rank"])
    return pd.DataFrame(rows.values(), columns=["rater", "number", "tree", "mistake", "rank"])


def _agreement(scores: pd.DataFrame, ranking: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation within each tree, averaged over trees; 1 if worse ranks score lower."""
    joined = scores.fillna(0).assign(number=scores["challenge"].str[0]).merge(ranking)
    joined["mildness"] = -joined["rank"]
    rows = []
    for (challenge, rater), part in joined.groupby(["challenge", "rater"]):
        by_tree = part.groupby("tree")[[*METRICS, "mildness"]].corr("spearman").xs("mildness", level=1)
        for metric in METRICS:
            values = by_tree[metric].dropna()
            rows.append((challenge, rater, metric, values.mean(), values.sem(), len(values)))
    return pd.DataFrame(rows, columns=["challenge", "rater", "metric", "spearman", "standard_error", "trees"])


def run_metric_study(
    outdir: Path, *, ranking: Path | None = None, noise: float = DEFAULT_NOISE, seed: int = 1
) -> MetricStudy:
    """Write the study's tables, a template for one's own ranking, and the report."""
    from clonesmith.scoring.metrics_report import write_metrics_report

    study = study_metrics(ranking=ranking, noise=noise, seed=seed)
    tables = {
        "scores": study.scores,
        "condition_series": study.series,
        "conditions": study.conditions,
        "correlations": study.correlations,
        "agreement": study.agreement,
    }
    if ranking is None and not (outdir / "ranking_template.tsv").exists():  # it may have been filled in
        tables["ranking_template"] = study.scores[["tree", "mistake"]].drop_duplicates().assign(rank="")
    with staged_folder(outdir, [ranking]) as folder:
        for name, table in tables.items():
            if table is not None:
                write_table(folder / f"{name}.tsv", list(table), table.itertuples(index=False, name=None))
        write_metrics_report(folder / "report.html", study)
    return study
