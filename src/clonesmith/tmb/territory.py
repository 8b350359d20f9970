"""The bases over which mutations are counted: a burden's denominator."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.errors import InputError
from clonesmith.formats.contigs import ContigKey
from clonesmith.formats.intervals import intersect, merge, overlaps, total_length

NO_BASES = merge([])


@dataclass(frozen=True, eq=False)
class Territory:
    """Merged intervals by contig key, so that `chr1` is `1`."""

    intervals: dict[str, np.ndarray]
    key: ContigKey

    @property
    def megabases(self) -> float:
        return sum(map(total_length, self.intervals.values())) / 1e6

    def __and__(self, other: Territory) -> Territory:
        ours, theirs = self.intervals, other.intervals
        return Territory({name: intersect(ours[name], theirs.get(name, NO_BASES)) for name in ours}, self.key)

    def has_any(self, contigs: Iterable[str]) -> bool:
        """Whether the territory names one of the contigs."""
        return any(self.key(contig) in self.intervals for contig in contigs)

    def touches(self, rows: pd.DataFrame) -> np.ndarray:
        """Whether each mutation overlaps the territory."""
        starts, ends = rows["start"].to_numpy(), rows["end"].to_numpy()
        touching = np.zeros(len(rows), dtype=bool)
        for contig, at in rows.groupby("contig", observed=True).indices.items():
            touching[at] = overlaps(self.intervals.get(self.key(contig), NO_BASES), starts[at], ends[at])
        return touching


def shared_by(territories: Mapping[Path, Territory]) -> Territory:
    """The bases that are in every BED file."""
    shared = reduce(Territory.__and__, territories.values())
    if not shared.megabases:
        names = " and ".join(map(str, territories))
        raise InputError(f"{names} share no bases; check that they are for the same genome build")
    return shared
