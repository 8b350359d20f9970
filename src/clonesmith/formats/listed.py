"""One entry of a list of variants to spike in, whatever the list's layout."""

import re
from typing import NamedTuple

from clonesmith.errors import InputError
from clonesmith.formats.contigs import plain_key
from clonesmith.formats.junctions import Junction

SMALLEST_VAF = 1e-6


class Listed(NamedTuple):
    """`start` and `end` are 1-based and inclusive. What they bound depends on `kind`:

    variant: the bases that `alt` replaces; none, with `end` one below `start`, for an insertion before `start`.
    snv, insertion: where its position is chosen. deletion, duplication, inversion: its region.
    translocation: the base before the first break.
    """

    origin: str  # the file and the line
    kind: str
    contig: str
    start: int
    end: int
    vaf: float | None
    ref: str | None = None  # to check against the reference
    alt: str | None = None  # an SNV's is drawn if left out; an insertion's may name a sequence of a FASTA
    haplotype: int | None = None
    copies: int = 1  # that a duplication adds
    partner: tuple[str, int] | None = None  # the base before a translocation's second break
    inverted: bool = False
    repeated: int = 0  # bases of an insertion's target-site duplication
    motif: str = ""  # where an insertion goes, with ^ at the cut


def from_junction(origin: str, junction: Junction, vaf: float | None) -> Listed:
    """The simplest event that makes a junction. An unknown orientation is taken as head to tail."""
    if "." in (junction.strand1, junction.strand2):
        junction = junction._replace(strand1="+", strand2="-")
    if (plain_key(junction.contig2), junction.position2) < (
        plain_key(junction.contig1),
        junction.position1,
    ):
        junction = junction.flipped()
    contig, _, strand1, other, _, strand2 = junction
    first, second = junction.position1 - (strand1 == "-"), junction.position2 - (strand2 == "-")
    if plain_key(contig) != plain_key(other):
        event = Listed(origin, "translocation", contig, first, first, vaf)
        return event._replace(partner=(other, second), inverted=strand1 == strand2)
    kind = {"+-": "deletion", "-+": "duplication"}.get(strand1 + strand2, "inversion")
    return Listed(origin, kind, contig, first + 1, second, vaf)


def parse_vaf(origin: str, text: str, *, percent: bool = False) -> float:
    """A fraction, or a percentage if it or its column has a % sign."""
    try:
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if percent or "%" in text else 1)
    except ValueError:
        value = float("nan")
    if not SMALLEST_VAF <= value <= 1:
        raise InputError(
            f"{origin}: the VAF is {text[:40]!r}; give a fraction from {SMALLEST_VAF:f} to 1, "
            "or a percentage with its % sign"
        )
    return value


def parse_bases(origin: str, text: str) -> str:
    if not re.fullmatch("[ACGTacgt]*", text):
        raise InputError(f"{origin}: {text[:40]!r} is not an allele; write it with A, C, G and T")
    return text.upper()
