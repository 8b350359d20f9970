"""Keeping a record's alignment tags true after its bases or its alignment change."""

import re
from io import StringIO
from itertools import groupby
from typing import NamedTuple

from clonesmith.formats.reference import Reference
from clonesmith.reads.record import (
    ALIGNED,
    DELETION,
    DIFFERENT,
    EQUAL,
    INSERTION,
    MATCH,
    ON_QUERY,
    ON_REFERENCE,
    Cigar,
    Record,
)

_NONZERO = re.compile(rb"[^\0]")


class Scoring(NamedTuple):
    match: int
    mismatch: int
    gap: tuple[int, int]  # to open, and for each base
    long_gap: tuple[int, int]
    local: bool  # is the score that of the best stretch?


_SCORINGS = (
    Scoring(1, 4, (6, 1), (6, 1), True),  # bwa mem, DRAGEN
    Scoring(2, 4, (4, 2), (24, 1), False),  # minimap2 map-ont and map-pb
    Scoring(1, 4, (6, 2), (26, 1), False),  # minimap2 map-hifi
    Scoring(2, 8, (12, 2), (24, 1), False),  # minimap2 sr
    Scoring(0, 6, (5, 3), (5, 3), False),  # bowtie2, at full base quality
)


class Comparison:
    """A mapped record against the reference: its CIGAR in =/X form, its MD, and counts."""

    def __init__(self, record: Record, reference: Reference) -> None:
        self.cigar: Cigar = []
        self.matches = self.mismatches = self.gaps = self.gap_bases = self.mismatch_quality = 0
        target = reference.fetch(record.start, record.end).replace(
            b"N", b"n"
        )  # N matches nothing, not even N
        md, run, on_query, on_target = [], 0, 0, 0
        for operation, length in _as_matches(record.cigar):
            if operation == MATCH:
                read, known = (
                    record.bases[on_query : on_query + length],
                    target[on_target : on_target + length],
                )
                done = 0
                if read != known:
                    for found in _NONZERO.finditer(
                        (int.from_bytes(read) ^ int.from_bytes(known)).to_bytes(length)
                    ):
                        at = found.start()
                        self._add(EQUAL, at - done)
                        self._add(DIFFERENT, 1)
                        md.append(f"{run + at - done}{chr(known[at])}")
                        run, done = 0, at + 1
                        self.mismatches += 1
                        self.mismatch_quality += record.qualities[on_query + at]
                self._add(EQUAL, length - done)
                run += length - done
                self.matches += length
            else:
                self.cigar.append((operation, length))
                if operation in (INSERTION, DELETION):
                    self.gaps, self.gap_bases = self.gaps + 1, self.gap_bases + length
                if operation == DELETION:
                    md.append(f"{run}^{target[on_target : on_target + length].decode()}")
                    run = 0
            on_query += length * (operation in ON_QUERY)
            on_target += length * (operation in ON_REFERENCE)
        self.matches -= self.mismatches
        self.md = f"{''.join(md)}{run}".upper()

    def _add(self, operation: int, length: int) -> None:
        if self.cigar and self.cigar[-1][0] == operation:
            length += self.cigar.pop()[1]
        if length:
            self.cigar.append((operation, length))

    @property
    def distance(self) -> int:
        return self.mismatches + self.gap_bases

    @property
    def divergence(self) -> float:
        """With each gap counted once."""
        return 1 - self.matches / max(self.matches + self.mismatches + self.gaps, 1)

    def score(self, scoring: Scoring) -> int:
        total = best = 0
        for operation, length in self.cigar:
            if operation == EQUAL:
                total += scoring.match * length
            elif operation == DIFFERENT:
                total -= scoring.mismatch * length
            elif operation in (INSERTION, DELETION):
                total -= min(opening + each * length for opening, each in (scoring.gap, scoring.long_gap))
            if scoring.local:
                total, best = max(total, 0), max(total, best)
        return best if scoring.local else total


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


def _as_matches(cigar: Cigar) -> Cigar:
    if len(cigar) == 1 and cigar[0][0] == MATCH:
        return cigar
    runs = groupby(cigar, lambda step: MATCH if step[0] in ALIGNED else step[0])
    return [(operation, sum(length for _, length in steps)) for operation, steps in runs]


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
        if b"tp" in original.tags and (best := original.number(b"ms")) is not None:  # else `ms` is samtools'
            record.update_number(b"ms", best + change)
    return new.distance
