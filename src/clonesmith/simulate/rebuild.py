"""New bases for a read that meets an indel or a junction on its template.

A short read keeps its 5' end, its length and its qualities; an indel moves its 3' end. A long read is a whole
molecule, so it grows or shrinks, and stops at a free end. Both keep their errors.
"""

from typing import NamedTuple

import numpy as np

from clonesmith.formats.germline import Germline
from clonesmith.formats.reference import Reference
from clonesmith.reads.fragment import is_long
from clonesmith.reads.per_base import take_bases
from clonesmith.reads.record import ON_QUERY, ON_REFERENCE, SOFT_CLIP, Record
from clonesmith.simulate.strand import NONE, Strand
from clonesmith.simulate.template import LEFT, RIGHT, Template

_ACGT = np.frombuffer(b"ACGT", np.uint8)
_CODE = np.full(256, -1)
_CODE[_ACGT] = range(4)
_FOREIGN_MISMATCH = 0.3  # a clip that differs more from the reference is adapter, or belongs elsewhere
_TRUSTED_QUALITY = 20
_INDEL_SHADOW = 15  # bases round a germline indel where a mismatch may be the aligner's doing
_LONGEST_ERROR = 20


class Rebuilt(NamedTuple):
    record: Record  # with the new bases, and still the old alignment
    strand: Strand
    junctions: set[int]  # those between the fragment's locus and this read's far end


class _Decoded(NamedTuple):
    """A read's bases on the reference, less its foreign clips, with its differences from the donor's haplotype."""

    strand: Strand
    errors: np.ndarray  # how far each base is turned round ACGT
    steps: np.ndarray  # how many haplotype bases each one moves on: 0 for an inserted error

    def part(self, chosen: slice) -> "_Decoded":
        return _Decoded(self.strand.part(chosen), self.errors[chosen], self.steps[chosen])

    def followed_by(self, other: "_Decoded") -> "_Decoded":
        errors, steps = np.append(self.errors, other.errors), np.append(self.steps, other.steps)
        return _Decoded(Strand.join([self.strand, other.strand]), errors, steps)

    def mirrored(self) -> "_Decoded":
        """Complementing reverses the order of ACGT. A skip now comes before the base on its other side."""
        skips = np.maximum(self.steps - 1, 0)[::-1]
        return _Decoded(
            self.strand.mirrored(), -self.errors[::-1], np.minimum(self.steps, 1)[::-1] + np.roll(skips, 1)
        )


def _turned(bases: np.ndarray, errors: np.ndarray) -> np.ndarray:
    return np.where(_CODE[bases] < 0, bases, _ACGT[(_CODE[bases] + errors) & 3])


def _decode(record: Record, reference: Reference, germline: Germline) -> _Decoded:
    operations, lengths = np.array(record.cigar).T
    on_query = np.isin(operations, ON_QUERY)
    advance = np.isin(operations, (*ON_REFERENCE, SOFT_CLIP))
    clips = [length * (operation == SOFT_CLIP) for operation, length in (record.cigar[0], record.cigar[-1])]
    places = np.cumsum(np.repeat(advance, lengths * (advance | on_query))) + (record.start - clips[0] - 1)
    places = places[np.repeat(on_query, lengths * (advance | on_query))]
    strand = Strand.of(record.bases, places)._replace(origins=np.arange(len(places)))

    known = np.frombuffer(reference.fetch(int(places[0]), int(places[-1]) + 1), np.uint8)[places - places[0]]
    steps = np.diff(places, prepend=places[0] - 1)
    comparable = (_CODE[strand.bases] >= 0) & (_CODE[known] >= 0) & (steps > 0)
    errors = (_CODE[strand.bases] - _CODE[known]) * comparable & 3
    foreign = [
        clip * (np.count_nonzero(differs[:clip]) > _FOREIGN_MISMATCH * clip + 1)
        for clip, differs in zip(clips, (strand.bases != known, (strand.bases != known)[::-1]), strict=True)
    ]
    for site in germline.between(places[0] - _INDEL_SHADOW, places[-1] + _INDEL_SHADOW):
        ref, *alleles = germline.alleles(site)
        shadow = _INDEL_SHADOW * any(len(allele) != len(ref) for allele in alleles)
        place = germline.places[site]
        inherited = slice(*places.searchsorted((place - shadow, place + len(ref) + shadow)))
        errors[inherited] = 0
        if shadow:
            steps[inherited] = 1
    # An indel in a short read, or a long one in a long read, is far more often germline than an error.
    steps[steps > _LONGEST_ERROR if is_long(record) else steps != 1] = 1
    return _Decoded(strand, errors, steps).part(slice(foreign[0], len(places) - foreign[1]))


def rebuild(record: Record, template: Template, variants: list[int]) -> Rebuilt:
    """`variants` are all those that the template carries near the read."""
    host = template.tumour.host
    assert host.reference is not None
    read = _decode(record, host.reference, host.haplotypes.germline)
    first, stop = int(read.strand.origins[0]), int(read.strand.origins[-1]) + 1
    long = is_long(record)
    if not long:
        # A doubtful mismatch belongs to its cycle. A confident one may be germline, and stays with its place.
        doubtful = read.errors * (np.frombuffer(record.qualities, np.uint8)[first:stop] < _TRUSTED_QUALITY)
        read = _Decoded(
            read.strand._replace(bases=_turned(read.strand.bases, -doubtful)),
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
    else:
        strand = strand.part(slice(first - stop, None) if record.reverse else slice(stop - first))
        rebuilt.bases = record.bases[:first] + _turned(strand.bases, doubtful).tobytes() + record.bases[stop:]
    return Rebuilt(rebuilt, strand, crossed_left | crossed_right)


def _padded(
    read: _Decoded, template: Template, variants: list[int], *, at_left: bool
) -> tuple[_Decoded, list[int]]:
    """The read with enough of the haplotype on its 3' end to make up for deletions, and the variants on all that."""
    table, places = template.tumour.variant_table, read.strand.places
    low, high, pad = int(places[0]), int(places[-1]) + 1, read.strand.part(slice(0))
    while pad.length < (
        lost := sum(table.end[each] - table.start[each] for each in variants if table.is_indel[each])
    ):
        if at_left:
            low -= lost + _INDEL_SHADOW
            pad = template.haplotype_strand(low, int(places[0]), template.haplotype)
        else:
            high += lost + _INDEL_SHADOW
            pad = template.haplotype_strand(int(places[-1]) + 1, high, template.haplotype)
        variants = template.variants(low, high)
    added = _Decoded(pad, np.zeros(pad.length, np.int64), np.ones(pad.length, np.int64))
    return (added.followed_by(read) if at_left else read.followed_by(added)), variants


def _overhang(outer: _Decoded, template: Template, side: int, long: bool) -> tuple[Strand, set[int]]:
    """Rewrite the bases past one end of the template, which read away from it; say which junctions they pass."""
    old = outer.strand
    if not old.length or not template.is_joined(side):
        return old.part(slice(0 if long else None)), set()
    gap = old.places[0] - template.high if side == RIGHT else template.low - 1 - old.places[0]
    distances = gap + np.cumsum(outer.steps) - outer.steps[0]
    beyond = template.beyond(side, int(distances[-1]) + 1)
    new = beyond.strand.part(distances)
    literal = (outer.steps == 0) | (_CODE[old.bases] < 0)
    new = new._replace(
        bases=np.where(literal, old.bases, _turned(new.bases, outer.errors)), origins=old.origins
    )
    reached = distances[old.origins != NONE].max(initial=-1)
    crossed = {junction for offset, junction in beyond.junctions if offset <= reached}
    return new.part(distances < beyond.free_end) if long else new, crossed
