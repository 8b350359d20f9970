"""A sample's phase sets as they grow."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clonesmith.donor.phasing.joining import Joins, Sightings, join
from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.formats.germline import Germline, rank_sets
from clonesmith.reads.batch import spread


@dataclass(frozen=True)
class Phasing:
    """Each heterozygous site of `germline`, with its set and whether its two alleles have changed places.

    The sets below `first_set` stand for the contigs' paternal|maternal phases. Being the lowest, they never turn.
    """

    germline: Germline
    sites: np.ndarray
    joins: Joins
    first_set: int

    @classmethod
    def of(cls, germline: Germline) -> Phasing:
        sites = np.flatnonzero(germline.phase_sets >= 0)
        first_set = int(germline.places.max(initial=0) >> CONTIG_SHIFT) + 1
        sets = germline.phase_sets[sites].astype(np.int64) + first_set
        return cls(germline, sites, Joins(sets, np.zeros(len(sites), bool)), first_set)

    @property
    def sets(self) -> np.ndarray:
        return self.joins.leaders

    @property
    def turned(self) -> np.ndarray:
        return self.joins.turned

    @cached_property
    def places(self) -> np.ndarray:
        return self.germline.places[self.sites]

    def joined(self, seen: Sightings) -> Phasing:
        """With the sets joined that `seen` connects. No set is ever broken, so earlier evidence wins a conflict."""
        return replace(self, joins=self.joins.then(join(seen, self.first_set + len(self.sites))))

    def as_germline(self) -> Germline:
        old, swapped = self.germline, self.sites[self.turned]
        sets, bounds, bases = old.phase_sets.copy(), old.bounds.copy(), old.bases.copy()
        sets[self.sites] = self.sets
        _, first, second, end = old.bounds[swapped].T
        bounds[swapped, 2] = first + end - second
        rows, offsets = spread(first, end)
        bases[offsets] = old.bases[first[rows] + (offsets + (second - 2 * first)[rows]) % (end - first)[rows]]
        return Germline(old.places, rank_sets(sets), bounds, bases)

    def leading_sites(self) -> np.ndarray:
        """For each site, the first of its set, as an index into `sites`."""
        _, firsts, which = np.unique(self.sets, return_index=True, return_inverse=True)
        return firsts[which]

    def accompanied(self) -> np.ndarray:
        """Whether each site is phased against anything."""
        return (np.bincount(self.sets)[self.sets] > 1) | (self.sets < self.first_set)

    def measure(self) -> dict[str, int]:
        """A lone site counts as a set. A set's length is from its first site to its last, in bases."""
        lengths = np.zeros(len(self.sites), np.int64)
        leading = self.leading_sites()
        np.maximum.at(lengths, leading, self.places - self.places[leading] + 1)
        return {
            "sets": int(np.count_nonzero(lengths)),
            "n50": _n50(lengths),
            "n50_sites": _n50(np.bincount(leading)),
            "longest": int(lengths.max(initial=0)),
            "phased_sites": int(self.accompanied().sum()),
            "heterozygous_sites": len(self.sites),
        }


def _n50(sizes: np.ndarray) -> int:
    """The size such that sets at least as large hold half of the total."""
    falling = np.sort(np.append(sizes, 0))[::-1]
    return int(falling[np.cumsum(falling).searchsorted(falling.sum() / 2)])


def without_phase(germline: Germline) -> Germline:
    heterozygous = germline.phase_sets >= 0
    sets = np.where(heterozygous, np.cumsum(heterozygous) - 1, germline.phase_sets)
    return replace(germline, phase_sets=sets.astype(np.int32))
