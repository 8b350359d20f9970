"""Keeping a record's alignment tags true after its bases or its alignment change."""

from io import StringIO

from clonesmith.formats.reference import Reference
from clonesmith.reads.comparison import Comparison, Scoring
from clonesmith.reads.placements import restate_placements
from clonesmith.reads.record import (
    DELETION,
    DIFFERENT,
    EQUAL,
    INSERTION,
    ON_QUERY,
    ON_REFERENCE,
    Cigar,
    Record,
)

_SCORINGS = (
    Scoring(1, 4, (6, 1), (6, 1), True),  # bwa mem, DRAGEN
    Scoring(2, 4, (4, 2), (24, 1), False),  # minimap2 map-ont and map-pb
    Scoring(1, 4, (6, 2), (26, 1), False),  # minimap2 map-hifi
    Scoring(2, 8, (12, 2), (24, 1), False),  # minimap2 sr
    Scoring(0, 6, (5, 3), (5, 3), False),  # bowtie2, at full base quality
)


_MEASURES = {
    b"XM": lambda each: each.mismatches,  # bwa aln, bowtie2
    b"XO": lambda each: each.gaps,
    b"XG": lambda each: each.gap_bases,
    b"nM": lambda each: each.mismatches,  # STAR
    b"UQ": lambda each: each.mismatch_quality,  # Picard
    b"de": lambda each: each.divergence,  # minimap2
    b"dv": lambda each: each.divergence,
    b"mg": lambda each: -100 * each.divergence,  # pbmm2
    b"mc": lambda each: 100 * each.matches / max(each.matches + each.distance, 1),
}


def _difference_string(record: Record, cigar: Cigar, reference: Reference, *, long: bool) -> str:
    """minimap2's cs, from a CIGAR in =/X form."""
    query, target = (
        StringIO(record.bases.decode().lower()),
        StringIO(reference.fetch(record.start, record.end).decode().lower()),
    )
    parts = []
    for operation, length in cigar:
        read, known = (
            query.read(length * (operation in ON_QUERY)),
            target.read(length * (operation in ON_REFERENCE)),
        )
        if operation == EQUAL:
            parts.append(f"={read.upper()}" if long else f":{length}")
        elif operation == DIFFERENT:
            parts += [f"*{old}{new}" for old, new in zip(known, read, strict=True)]
        elif operation in (INSERTION, DELETION):
            parts.append(f"+{read}" if read else f"-{known}")
    return "".join(parts)


def retag(record: Record, original: Record, reference: Reference) -> int:
    """Update `record`, which has `original`'s tags, and give it that one's style of CIGAR; return its NM.

    An aligner's own measures move by as much as ours do, so they stay on its scale.
    """
    new = Comparison(record, reference)
    record.update_number(b"NM", new.distance)
    record.update_text(b"MD", new.md)
    if b"cs" in record.tags:
        record.update_text(
            b"cs", _difference_string(record, new.cigar, reference, long=b"=" in record.tags[b"cs"])
        )
    if any(operation in (EQUAL, DIFFERENT) for operation, _ in original.cigar[:4]):
        record.cigar = new.cigar
    restate_placements(record, original, new.distance, reference)
    score, measured = original.number(b"AS"), _MEASURES.keys() & original.tags.keys()
    if score is None and not measured:
        return new.distance
    old = Comparison(original, reference)
    for tag in measured:
        if (value := original.number(tag)) is not None:
            record.update_number(tag, max(value + _MEASURES[tag](new) - _MEASURES[tag](old), 0))
    if score is not None:
        scoring = _SCORINGS[0]
        if old.score(scoring) != score:
            scoring = min(_SCORINGS, key=lambda each: abs(old.score(each) - score))
        change = new.score(scoring) - old.score(scoring)
        record.update_number(b"AS", score + change)
        by_minimap2 = original.tags.get(b"tp", b"").startswith(b"A")  # else `ms` is samtools' mate score
        if by_minimap2 and (best := original.number(b"ms")) is not None:
            record.update_number(b"ms", best + change)
    return new.distance
