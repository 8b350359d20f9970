"""Recall and precision, overall and by clone, allele fraction and reads."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import isnan, nan, sqrt
from typing import NamedTuple

from clonesmith.scoring.matching import Outcome

TYPES = ("SNV", "MNV", "indel", "SV")
VAF_EDGES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1)
VAF_BINS = tuple(f"{low:g}-{high:g}" for low, high in pairwise(VAF_EDGES))
READ_EDGES = (0, 1, 3, 6, 11)
READ_BINS = ("0", "1 to 2", "3 to 5", "6 to 10", "over 10")
Z_95 = 1.959963984540054


class Accuracy(NamedTuple):
    callset: str
    type: str
    by: str  # all, clone, vaf, reads or sv_type
    group: str
    truth: int
    found: int
    recall: float
    recall_low: float
    recall_high: float
    calls: int
    true_calls: int
    precision: float
    precision_low: float
    precision_high: float


def proportion(hits: int, total: int) -> tuple[float, float, float]:
    """The share and its 95% Wilson interval; NaN for no trials."""
    if not total:
        return nan, nan, nan
    centre = hits + Z_95**2 / 2
    spread = Z_95 * sqrt(hits * (total - hits) / total + Z_95**2 / 4)
    low, high = ((centre + sign * spread) / (total + Z_95**2) for sign in (-1, 1))
    return hits / total, low if hits else 0.0, high if hits < total else 1.0


def summarise(callset: str, outcomes: Iterable[Outcome], clones: Sequence[str]) -> list[Accuracy]:
    """Recall goes by the expected allele fraction, and precision by the called one."""
    truth: Counter[tuple[str, str, str, bool]] = Counter()
    calls: Counter[tuple[str, str, str, bool]] = Counter()
    alike = Counter(
        (
            o.status,
            o.type,
            o.sv_type,
            o.clone,
            _vaf_bin(o.expected_vaf),
            _read_bin(o.reads),
            _vaf_bin(o.called_vaf),
        )
        for o in outcomes
    )
    for (status, kind, sv_type, clone, expected, reads, called), count in alike.items():
        shared = {"all": "all", "sv_type": sv_type}
        if status != "false":
            for by, group in (shared | {"clone": clone, "vaf": expected, "reads": reads}).items():
                truth[kind, by, group, status == "true"] += count
        if status != "missed":
            for by, group in (shared | {"vaf": called}).items():
                calls[kind, by, group, status == "true"] += count
    strata = {"all": ["all"], "sv_type": ["DEL", "DUP", "INV", "TRA"], "clone": clones}
    strata |= {"vaf": VAF_BINS, "reads": READ_BINS}
    rows = []
    for key in ((kind, by, group) for kind in TYPES for by, groups in strata.items() for group in groups):
        found, right = truth[*key, True], calls[*key, True]
        real, made = found + truth[*key, False], right + calls[*key, False]
        if real or made:
            recall, precision = proportion(found, real), proportion(right, made)
            rows.append(Accuracy(callset, *key, real, found, *recall, made, right, *precision))
    return rows


def _vaf_bin(vaf: float) -> str:
    return "" if isnan(vaf) else VAF_BINS[bisect_right(VAF_EDGES, vaf, 1, len(VAF_BINS)) - 1]


def _read_bin(reads: float) -> str:
    return "" if isnan(reads) else READ_BINS[bisect_right(READ_EDGES, reads) - 1]


def overview(rows: Iterable[Accuracy], by: str = "all") -> list[list[object]]:
    """One stratification as a table for people, header first."""

    def share(value: float, low: float, high: float) -> str:
        return "-" if isnan(value) else f"{value:.3f} ({low:.3f}-{high:.3f})"

    table: list[list[object]] = [
        ["calls", "type", by, "truth", "found", "false", "recall (95%)", "precision (95%)"]
    ]
    for row in rows:
        if row.by == by:
            false = row.calls - row.true_calls if row.calls or by == "all" else "-"
            table.append(
                [*row[:2], row.group, row.truth, row.found, false, share(*row[6:9]), share(*row[11:])]
            )
    return [line[:2] + line[3:] for line in table] if by == "all" else table
