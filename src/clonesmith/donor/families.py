"""From records to fragments, and from fragments to families that share one label.

Both steps take a table of records (named int64 columns) that holds all that there is of each group.
"""

from typing import NamedTuple

import numpy as np

from clonesmith.formats.arrays import Arrays
from clonesmith.reads import flags
from clonesmith.reads._records import number_groups
from clonesmith.reads.hashing import mix

NO_SET = 1 << 40
_LAST = 1 << 62  # added to a value that should count only when a group has no other


class Groups:
    """Rows grouped by a key."""

    def __init__(self, keys: np.ndarray) -> None:
        self.of, self.firsts = number_groups(np.ascontiguousarray(keys))

    def lowest(self, values: np.ndarray) -> np.ndarray:
        result = values[self.firsts]
        np.minimum.at(result, self.of, values)
        return result

    def highest(self, values: np.ndarray) -> np.ndarray:
        result = values[self.firsts]
        np.maximum.at(result, self.of, values)
        return result

    def any(self, marked: np.ndarray) -> np.ndarray:
        result = np.zeros(len(self.firsts), bool)
        result[self.of[marked]] = True
        return result


def pool_evidence(groups: np.ndarray, count: int, evidence: Arrays) -> Arrays:
    """For each group, the weights for each haplotype within the largest phase set that it has seen."""
    sets = np.full(count, NO_SET)
    np.minimum.at(sets, groups, evidence["phase_set"])
    counted = evidence["phase_set"] == sets[groups]
    pooled = {"phase_set": sets}
    for side in ("first", "second"):
        pooled[side] = np.zeros(count, np.int64)
        np.add.at(pooled[side], groups[counted], evidence[side][counted])
    return pooled


def join_fragments(records: Arrays) -> np.ndarray:
    """Give each record its fragment's `locus`, `molecule`, `duplicate` and `link`; say whose primaries are all here.

    Fragments with one link may be a family: it is their MI tag, or else their library, unclipped ends and strands.
    """
    flag, fragments = records["flag"], Groups(records["name"])
    primary = (flag & flags.NOT_PRIMARY) == 0
    last = np.where(primary & ((flag & flags.UNMAPPED) == 0), 0, _LAST)
    records["locus"] = (fragments.lowest(records["locus"] | last) & ~_LAST)[fragments.of]
    records["duplicate"] = fragments.any((flag & (flags.DUPLICATE | flags.UNMAPPED)) == flags.DUPLICATE)[
        fragments.of
    ]

    low = fragments.lowest(records["five_prime"] | last)
    high = fragments.highest(records["five_prime"] - last)
    first_flag = flag[fragments.firsts]
    lone = np.flatnonzero(
        (low == high) & ((first_flag & (flags.PAIRED | flags.MATE_UNMAPPED | flags.UNMAPPED)) == 1)
    )
    high[lone] = -records["mate"][fragments.firsts[lone]]  # of an absent mate, only the start is known
    link = mix(mix(low ^ records["library"][fragments.firsts]) + high)
    if records["molecule"].any():
        molecule = fragments.highest(records["molecule"])  # a hash of either sign, or 0 without the tag
        molecule = np.where(molecule != 0, molecule, fragments.lowest(records["molecule"]))
        records["molecule"], link = molecule[fragments.of], np.where(molecule != 0, molecule, link)
    records["link"] = link[fragments.of]

    second = (flag & flags.SECOND) != 0
    whole = fragments.any(primary & ~second) & fragments.any(
        primary & (second | ((flag & flags.PAIRED) == 0))
    )
    return whole[fragments.of]


class Families(NamedTuple):
    groups: Groups
    key: np.ndarray  # these are per record
    locus: np.ndarray
    phase: np.ndarray  # 0 without evidence; else the phase set plus one, negative for its second allele
    conflict: np.ndarray  # per family: is there evidence for both?


def join_families(records: Arrays) -> Families:
    """A flagged duplicate takes the key of a fragment with its link. Unflagged ones merge only by MI tag."""
    key, duplicate = records["name"], records["duplicate"].astype(bool)
    if duplicate.any():
        linked = Groups(records["link"])
        rank = key & _LAST - 1 | np.where(duplicate, _LAST, 0)
        chosen = np.flatnonzero(rank == linked.lowest(rank)[linked.of])
        original = np.empty(len(linked.firsts), np.int64)
        original[linked.of[chosen]] = key[chosen]
        key = np.where(duplicate, original[linked.of], key)
    if records["molecule"].any():
        key = np.where(records["molecule"] != 0, records["molecule"], key)

    families = Groups(key)
    seen = np.flatnonzero(records["phase_set"] != NO_SET)
    evidence = {name: records[name][seen] for name in ("phase_set", "first", "second")}
    pooled = pool_evidence(families.of[seen], len(families.firsts), evidence)
    phase = (np.sign(pooled["first"] - pooled["second"]) * (pooled["phase_set"] + 1)).astype(np.int32)
    conflict = (pooled["first"] > 0) & (pooled["second"] > 0)
    return Families(
        families, key, families.lowest(records["locus"])[families.of], phase[families.of], conflict
    )
