"""Methods ranked on the runs that they share, with paired bootstrap intervals."""

import numpy as np
import pandas as pd

from clonesmith.study.outcome import NO_INPUT, OK

CONDITION = ["tumour", "depth", "snv_caller", "cna_caller", "cna_depth", "cna_error", "cna_share"]
COLUMNS = "subchallenge rank method runs failures mean low high gap gap_low gap_high share_best resampled"
REPLICATES = 2000
FEWEST_TUMOURS = 5


def rank_methods(scores: pd.DataFrame, *, seed: int = 1) -> pd.DataFrame:
    """Each method's mean raw score, and its gap to the leader, with 95% intervals.

    A crash or a time-out scores 0, so that giving up on hard tumours earns nothing. Every method is resampled
    together: by tumour, since a tumour's runs are alike, or by tumour and depth where tumours are few.
    """
    rows = []
    for part, runs in scores[scores["status"] != NO_INPUT].groupby("subchallenge", sort=False):
        runs = runs[runs["method"].isin(runs.dropna(subset="score")["method"])]
        if runs.empty:
            continue
        grid = runs.pivot(index=CONDITION, columns="method", values="score").fillna(0)
        unit = ["tumour"] if runs["tumour"].nunique() >= FEWEST_TUMOURS else ["tumour", "depth"]
        groups = grid.groupby(unit)
        sums, sizes = groups.sum().to_numpy(), groups.size().to_numpy()
        weights = np.random.default_rng(seed).multinomial(
            len(sizes), np.full(len(sizes), 1 / len(sizes)), REPLICATES
        )
        replicates = weights @ sums / (weights @ sizes)[:, None]
        if len(sizes) < 2:
            replicates = np.full_like(replicates, np.nan)
        means = grid.mean().to_numpy()
        order = np.argsort(-means, kind="stable")
        failures = runs[runs["status"] != OK]["method"].value_counts()
        for column in order:
            method, own = grid.columns[column], replicates[:, column]
            rank, lead = 1 + int((means > means[column]).sum()), order[0]
            mean = (means[column], *_interval(own))
            gap = (means[column] - means[lead], *_interval(own - replicates[:, lead]))
            best = float(np.mean(own >= replicates.max(axis=1))) if len(sizes) > 1 else np.nan
            rows.append(
                (
                    part,
                    rank,
                    method,
                    len(grid),
                    int(failures.get(method, 0)),
                    *mean,
                    *gap,
                    best,
                    " and ".join(unit),
                )
            )
    return pd.DataFrame(rows, columns=COLUMNS.split())


def _interval(replicates: np.ndarray) -> list[float]:
    return np.quantile(replicates, [0.025, 0.975]).tolist()
