"""How a mapped record differs from the reference."""

import re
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


class Comparison:
    """A mapped record against the reference: its CIGAR in =/X form, its MD, and counts."""

    def __init__(self, record: Record, reference: Reference) -> None:
        self.cigar: Cigar = []
        self.matches = self.mismatches = self.gaps = self.gap_bases = self.mismatch_quality = 0
        # N matches nothing, not even N.
        target = reference.fetch(record.start, record.end).replace(b"N", b"n")
        md, run, on_query, on_target = [], 0, 0, 0
        for operation, length in as_matches(record.cigar):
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


def as_matches(cigar: Cigar) -> Cigar:
    if len(cigar) == 1 and cigar[0][0] == MATCH:
        return cigar
    runs = groupby(cigar, lambda step: MATCH if step[0] in ALIGNED else step[0])
    return [(operation, sum(length for _, length in steps)) for operation, steps in runs]
