"""New bases for a read that meets an indel or a junction on its template.

A short read keeps its 5' end, its length and its qualities; an indel moves its 3' end. A long read is a whole
molecule, so it grows or shrinks, and stops at a free end. Both keep their errors.
"""

from typing import NamedTuple

import numpy as np

from clonesmith.reads.fragment import is_long
from clonesmith.reads.modifications import restate_modifications
from clonesmith.reads.per_base import take_bases
from clonesmith.reads.record import Record
from clonesmith.simulate.read_errors import ReadErrors, decode, turned
from clonesmith.simulate.strand import NONE, Strand
from clonesmith.simulate.template import LEFT, RIGHT, Template

_TRUSTED_QUALITY = 20
_SPARE = 15


class Rebuilt(NamedTuple):
    record: Record  # with the new bases, and still the old alignment
    strand: Strand
    junctions: set[int]  # those between the fragment's locus and this read's far end


def rebuild(record: Record, template: Template, variants: list[int]) -> Rebuilt:
    """`variants` are all those that the template carries near the read."""
    host = template.tumour.host
    assert host.reference is not None
    read = decode(record, host.reference, host.haplotypes.germline)
    first, stop = int(read.strand.origins[0]), int(read.strand.origins[-1]) + 1
    long = is_long(record)
    if not long:
        # A doubtful mismatch belongs to its cycle. A confident one may be germline, and stays with its place.
        doubtful = read.errors * (np.frombuffer(record.qualities, np.uint8)[first:stop] < _TRUSTED_QUALITY)
        read = ReadErrors(
            read.strand._replace(bases=turned(read.strand.bases, -doubtful)),
            read.errors - doubtful,
            read.steps,
        )
        read, variants = _padded(read, template, variants, at_left=record.reverse)

    left, right = read.strand.places.searchsorted((template.low, template.high)).tolist()
    before, crossed_left = _overhang(read.part(slice(left)).mirrored(), template, LEFT, long)
    after, crossed_right = _overhang(read.part(slice(right, None)), template, RIGHT, long)
    middle = template.with_variants(read.strand.part(slice(left, right)), variants)
    strand = Strand.join([before.mirrored(), middle, after])

    rebuilt = record.copy()
    if long:
        head = np.arange(first if before.length == left else 0)
        tail = np.arange(stop, len(record.bases) if after.length == read.strand.length - right else stop)
        origins = np.maximum.accumulate(np.maximum(strand.origins, first))
        take_bases(rebuilt, np.concatenate([head, origins, tail]))
        rebuilt.bases = (
            record.bases[: len(head)] + strand.bases.tobytes() + record.bases[stop : stop + len(tail)]
        )
        restate_modifications(rebuilt, record.bases, np.concatenate([head, strand.origins, tail]))
    else:
        strand = strand.part(slice(first - stop, None) if record.reverse else slice(stop - first))
        rebuilt.bases = record.bases[:first] + turned(strand.bases, doubtful).tobytes() + record.bases[stop:]
        origins = np.concatenate([np.arange(first), strand.origins, np.arange(stop, len(record.bases))])
        restate_modifications(rebuilt, record.bases, origins)
    return Rebuilt(rebuilt, strand, crossed_left | crossed_right)


def _padded(
    read: ReadErrors, template: Template, variants: list[int], *, at_left: bool
) -> tuple[ReadErrors, list[int]]:
    """The read with enough of the haplotype on its 3' end to make up for deletions, and the variants on all that."""
    table, places = template.tumour.variant_table, read.strand.places
    low, high, pad = int(places[0]), int(places[-1]) + 1, read.strand.part(slice(0))
    while pad.length < (
        lost := sum(table.end[each] - table.start[each] for each in variants if table.is_indel[each])
    ):
        if at_left:
            low -= lost + _SPARE
            pad = template.haplotype_strand(low, int(places[0]), template.haplotype)
        else:
            high += lost + _SPARE
            pad = template.haplotype_strand(int(places[-1]) + 1, high, template.haplotype)
        variants = template.variants(low, high)
    added = ReadErrors(pad, np.zeros(pad.length, np.int64), np.ones(pad.length, np.int64))
    return (added.followed_by(read) if at_left else read.followed_by(added)), variants


def _overhang(outer: ReadErrors, template: Template, side: int, long: bool) -> tuple[Strand, set[int]]:
    """Rewrite the bases past one end of the template, which read away from it; say which junctions they pass."""
    old = outer.strand
    if not old.length or not template.is_joined(side):
        return old.part(slice(0 if long else None)), set()
    gap = old.places[0] - template.high if side == RIGHT else template.low - 1 - old.places[0]
    distances = gap + np.cumsum(outer.steps) - outer.steps[0]
    beyond = template.beyond(side, int(distances[-1]) + 1)
    new = outer.laid_over(beyond.strand, distances)
    reached = distances[old.origins != NONE].max(initial=-1)
    crossed = {junction for offset, junction in beyond.junctions if offset <= reached}
    return new.part(distances < beyond.free_end) if long else new, crossed
