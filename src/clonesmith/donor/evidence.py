"""What records say at heterozygous sites."""

from itertools import takewhile
from typing import NamedTuple

import numpy as np

from clonesmith.formats.germline import Germline
from clonesmith.formats.reference import Reference
from clonesmith.reads import _records, flags
from clonesmith.reads.batch import Batch, spread

_MIN_QUALITY = 5
_CONTEXT = 200  # how far a repeat round an indel is followed
_FLANK = 2


class Observations(NamedTuple):
    rows: np.ndarray
    sites: np.ndarray
    weights: np.ndarray  # a base quality: positive for the genotype's first allele, negative for its second


def observe(batch: Batch, germline: Germline, reference: Reference) -> Observations:
    """Every usable sighting of a heterozygous site by a primary or supplementary record of a sorted batch."""
    nearby = germline.between(batch.start[0], batch.end.max())
    sites = nearby.start + np.flatnonzero(germline.phase_sets[nearby.start : nearby.stop] >= 0)
    places: np.ndarray = germline.places[sites]
    rows, which = spread(*np.searchsorted(places, np.array([batch.start, batch.end])))
    usable = (batch.flag[rows] & (flags.UNMAPPED | flags.SECONDARY)) == 0
    rows, which = rows[usable], which[usable]

    windows, alleles = np.zeros((len(sites), 5), np.int64), bytearray()
    for index in np.flatnonzero(np.bincount(which)).tolist():
        first, last, one, two = _window(reference, int(places[index]), *germline.alleles(sites[index]))
        windows[index] = first, last, len(alleles), len(alleles) + len(one), len(alleles) + len(one + two)
        alleles += one + two
    weights = _records.observe(batch.data, batch.offsets[rows], which, windows, alleles)
    clear = np.abs(weights) >= _MIN_QUALITY
    return Observations(rows[clear], sites[which[clear]], weights[clear])


def _window(
    reference: Reference, place: int, ref: bytes, one: bytes, two: bytes
) -> tuple[int, int, bytes, bytes]:
    """The first and last place that a read must span to tell two alleles apart, and how each reads there."""
    if len(ref) == len(one) == len(two):
        return place, place + len(ref) - 1, one, two
    before = reference.fetch(place - _CONTEXT, place)
    after = reference.fetch(place + len(ref), place + len(ref) + _CONTEXT)
    shorter = min(len(one), len(two))
    right = _shared_prefix(one + after, two + after) - shorter
    left = _shared_prefix((before + one)[::-1], (before + two)[::-1]) - shorter
    before, after = before[-max(left + _FLANK, 1) :], after[: max(right + _FLANK, 1)]
    return place - len(before), place + len(ref) + len(after) - 1, before + one + after, before + two + after


def _shared_prefix(one: bytes, two: bytes) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, two, strict=False)))
