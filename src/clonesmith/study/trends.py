"""The paper's headline quantities, from a table in the layout of scores.tsv."""

import numpy as np
import pandas as pd

from clonesmith.study.model import NO_ERROR
from clonesmith.study.ranking import CONDITION

PLATEAU_DEPTH = 60


def gain_per_doubling(scores: pd.DataFrame, part: str = "2A") -> dict[str, float]:
    """The scaled score's slope on log2 effective depth, within each series of depths and without added errors.

    `all` is over every depth; `below` and `above` are over the steps between depths whose geometric middle is on
    that side of the paper's plateau.
    """
    runs = scores[(scores["subchallenge"] == part) & (scores["cna_error"] == NO_ERROR)].dropna(
        subset="scaled"
    )
    runs = runs.assign(doublings=np.log2(runs["effective_depth"])).sort_values("depth")
    series = runs.groupby([*(key for key in CONDITION if key != "depth"), "method"])[["doublings", "scaled"]]
    centred, steps = runs[["doublings", "scaled"]] - series.transform("mean"), series.diff()
    middle = runs["doublings"] - steps["doublings"] / 2
    parts = {
        "all": centred,
        "below": steps[middle <= np.log2(PLATEAU_DEPTH)],
        "above": steps[middle > np.log2(PLATEAU_DEPTH)],
    }
    spreads = {name: float((rows["doublings"] ** 2).sum()) for name, rows in parts.items()}
    return {
        name: float(rows["doublings"] @ rows["scaled"]) / spreads[name] if spreads[name] > 1e-12 else np.nan
        for name, rows in parts.items()
    }


def with_change(scores: pd.DataFrame) -> pd.DataFrame:
    """The runs with an added copy-number error, and their `change` in scaled score from the run without it."""
    keys = [*(key for key in CONDITION if key not in ("cna_error", "cna_share")), "method", "subchallenge"]
    untouched = scores["cna_error"] == NO_ERROR
    before = scores["scaled"].where(untouched).groupby([scores[key] for key in keys]).transform("max")
    return scores.assign(change=scores["scaled"] - before)[~untouched]
