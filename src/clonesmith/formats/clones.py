"""A truth folder's clones.tsv: the tree, and each clone's share of the cells of each sample."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from clonesmith.formats.tables import numbers, read_written, write_table

_COLUMNS = ("clone", "parent", "sample", "prevalence")


class Clones(NamedTuple):
    parents: dict[str, str | None]
    prevalences: dict[str, dict[str, float]]  # sample -> clone -> share of all cells, descendants included


def purities_of(
    parents: Mapping[str, str | None], prevalences: Mapping[str, Mapping[str, float]]
) -> dict[str, float]:
    """Each sample's share of tumour cells, which is that of the roots together."""
    roots = [clone for clone, parent in parents.items() if parent is None]
    return {
        sample: min(1.0, sum(shares.get(root, 0.0) for root in roots))
        for sample, shares in prevalences.items()
    }


def write_clones(path: Path, clones: Clones) -> None:
    rows = (
        (clone, parent or "", sample, shares[clone])
        for sample, shares in clones.prevalences.items()
        for clone, parent in clones.parents.items()
    )
    write_table(path, _COLUMNS, rows)


def read_clones(path: Path) -> Clones:
    table = read_written(path, _COLUMNS)
    table["prevalence"] = numbers(path, table["prevalence"])
    parents: dict[str, str | None] = {}
    prevalences: dict[str, dict[str, float]] = {}
    for clone, parent, sample, share in zip(*(table[name].tolist() for name in _COLUMNS), strict=True):
        parents[clone] = parent or None
        prevalences.setdefault(sample, {})[clone] = share
    return Clones(parents, prevalences)
