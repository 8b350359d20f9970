"""The bases over which mutations are counted: a burden's denominator."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.errors import InputError
from clonesmith.formats.bed import read_bed
from clonesmith.formats.contigs import contig_key
from clonesmith.formats.intervals import intersect, merge, overlaps, total_length

NO_BASES = merge([])


@dataclass(frozen=True, eq=False)
class Territory:
    """Merged intervals by contig key, so that `chr1` is `1` and `23` is `X`."""

    intervals: dict[str, np.ndarray]

    @classmethod
    def read(cls, path: Path) -> "Territory":
        intervals: dict[str, np.ndarray] = {}
        for contig, rows in read_bed(path).items():
            key = contig_key(contig)
            intervals[key] = merge(np.vstack([intervals[key], rows])) if key in intervals else rows
        return cls(intervals)

    @property
    def megabases(self) -> float:
        return sum(map(total_length, self.intervals.values())) / 1e6

    def __and__(self, other: "Territory") -> "Territory":
        return Territory(
            {key: intersect(rows, other.intervals.get(key, NO_BASES)) for key, rows in self.intervals.items()}
        )

    def has_any(self, contigs: Iterable[str]) -> bool:
        """Whether the territory names one of the contigs."""
        return any(contig_key(contig) in self.intervals for contig in contigs)

    def touches(self, rows: pd.DataFrame) -> np.ndarray:
        """Whether each mutation overlaps the territory."""
        starts, ends = rows["start"].to_numpy(), rows["end"].to_numpy()
        touching = np.zeros(len(rows), dtype=bool)
        for contig, at in rows.groupby("contig", observed=True).indices.items():
            touching[at] = overlaps(self.intervals.get(contig_key(contig), NO_BASES), starts[at], ends[at])
        return touching


def shared_by(territories: Mapping[Path, Territory]) -> Territory:
    """The bases that are in every BED file."""
    shared = reduce(Territory.__and__, territories.values())
    if not shared.megabases:
        names = " and ".join(map(str, territories))
        raise InputError(f"{names} share no bases; check that they are for the same genome build")
    return shared
