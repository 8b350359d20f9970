"""Spellings of a small variant."""

from clonesmith.formats.genome import POSITION_MASK
from clonesmith.formats.reference import Reference


def trim(place: int, ref: bytes, alt: bytes) -> tuple[int, bytes, bytes]:
    """Only the bases that change; either allele may come out empty."""
    while ref and alt and ref[-1] == alt[-1]:
        ref, alt = ref[:-1], alt[:-1]
    while ref and alt and ref[0] == alt[0]:
        place, ref, alt = place + 1, ref[1:], alt[1:]
    return place, ref, alt


def left_align(reference: Reference, place: int, ref: bytes, alt: bytes) -> tuple[int, bytes, bytes]:
    """The normal VCF form: as short and as far left as it goes, with an anchor base for an indel."""
    place, ref, alt = trim(place, ref, alt)
    if ref and alt:
        return place, ref, alt
    while place & POSITION_MASK:
        before = reference.fetch(place - 1, place)
        place, ref, alt = place - 1, before + ref, before + alt
        if ref[-1] != alt[-1]:
            return place, ref, alt
        ref, alt = ref[:-1], alt[:-1]
    after = reference.fetch(place + len(ref), place + len(ref) + 1)  # at a contig's start the anchor follows
    return place, ref + after, alt + after
