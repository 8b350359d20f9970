"""What a method says about a tumour, and the truth that it is held to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

# No method reports an exact zero for a clone that one sample of several lacks.
PRESENT_CCF = 0.01


class Site(NamedTuple):
    contig: str
    position: int  # 1-based
    ref: str
    alt: str
    name: str = "."  # the VCF's ID


@dataclass(slots=True)
class Composition:
    """Sub-challenge 1, for one sample. None is not answered."""

    purity: float | None = None
    lineages: int | None = None
    counts: np.ndarray | None = None  # SNVs in each cluster
    prevalences: np.ndarray | None = None  # each cluster's share of all cells


@dataclass(slots=True)
class Answer:
    """A reconstruction, with SNVs in the order of the truth's calls. None is not answered."""

    samples: dict[str, Composition] = field(default_factory=dict)
    clusters: np.ndarray | None = None  # 2A: each SNV's cluster, from 0
    parents: np.ndarray | None = None  # 3A: each cluster's parent, -1 for the normal cell
    coclustering: Path | np.ndarray | None = None  # 2B: a file, or SNVs x clusters probabilities
    ancestry: Path | None = None  # 3B; probabilities need none, since `parents` gives it
    names: Sequence[str] = ()  # of the clusters, where they have any
    mutations: dict[str, int] = field(default_factory=dict)  # how many were joined, left out and unknown


@dataclass(slots=True)
class Truth(Answer):
    """The right answer. Its `clusters` cover only the real calls."""

    real: np.ndarray | None = None  # for each call: False for a false positive
    sites: Path | Sequence[Site] = ()  # the calls, or the VCF that lists them


def prune(parents: Mapping[str, str | None], kept: Collection[str]) -> tuple[list[str], np.ndarray]:
    """The kept nodes, ancestors first, and the index of each one's nearest kept ancestor (or -1)."""
    children: dict[str | None, list[str]] = {}
    for node, parent in parents.items():
        children.setdefault(parent, []).append(node)
    names: list[str] = []
    above: list[int] = []
    waiting = [(root, -1) for root in reversed(children.get(None, []))]
    while waiting:
        node, ancestor = waiting.pop()
        if node in kept:
            names.append(node)
            above.append(ancestor)
            ancestor = len(names) - 1
        waiting += [(child, ancestor) for child in reversed(children.get(node, []))]
    return names, np.array(above, dtype=np.int64)


def count_lineages(prevalences: np.ndarray, purity: float, samples: int) -> int:
    """How many clusters are present in one of a tumour's samples."""
    least = PRESENT_CCF * purity * (1 - 1e-9) if samples > 1 else 0
    return int(np.count_nonzero(prevalences > least))
