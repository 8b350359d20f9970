"""Giving a read with new bases its new records, in the donor's style."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from clonesmith.formats.genome import UNPLACED
from clonesmith.formats.reference import Reference, reverse_complement
from clonesmith.reads import flags
from clonesmith.reads.aligner import Hit, Query, Windows, align_in_windows
from clonesmith.reads.clipping import hard_clipped, masked_ends, soft_clipped
from clonesmith.reads.comparison import Comparison
from clonesmith.reads.fragment import Read, is_long, is_part, link_parts
from clonesmith.reads.header import Header
from clonesmith.reads.outside_aligner import OutsideAligner
from clonesmith.reads.per_base import reorient
from clonesmith.reads.placements import alternative_spans, list_alternatives
from clonesmith.reads.record import HARD_CLIP, SOFT_CLIP, Record
from clonesmith.reads.retag import retag

_OF_AN_ALIGNMENT = (b"NM", b"MD", b"SA", b"XA", b"XM", b"XO", b"XG")
_ACCURATE_DIVERGENCE = 0.02


@dataclass(frozen=True)
class SplitStyle:
    """How the donor's aligner writes the further parts of a split read."""

    soft_clipped: bool
    flag: int

    @classmethod
    def of(cls, header: Header) -> SplitStyle:
        options = {
            word
            for program in header.entries("@PG")
            if program.get("PN", "").startswith(("bwa", "minimap2", "pbmm2"))
            for word in (program.get("PN", ""), *program.get("CL", "").split())
        }
        return cls(
            bool(options & {"-Y", "pbmm2"}), flags.SECONDARY if "-M" in options else flags.SUPPLEMENTARY
        )


class Job(NamedTuple):
    read: Read
    rebuilt: Record  # its primary with new bases, and still with the old alignment
    windows: Windows


class Realigner:
    def __init__(self, reference: Reference, header: Header, aligner: OutsideAligner | None = None) -> None:
        self.reference, self.style, self.aligner = reference, SplitStyle.of(header), aligner

    def realign(self, jobs: Sequence[Job]) -> None:
        """Replace each read's records."""
        if not jobs:
            return
        queries = [self._query(job) for job in jobs]
        if self.aligner:
            found = self.aligner.align(self.reference.contigs, queries)
        else:
            found = align_in_windows(self.reference, queries)
        for job, query, hits in zip(jobs, queries, found, strict=True):
            left_out = len(job.rebuilt.bases) - len(query.bases)
            self._replace(job.read, job.rebuilt, [_with_tail(hit, left_out) for hit in hits])
        self._realign_alternatives(jobs, queries)

    def _realign_alternatives(self, jobs: Sequence[Job], queries: Sequence[Query]) -> None:
        """Each XA entry describes the old bases, so the new ones are aligned again where it points."""
        spans = [alternative_spans(job.rebuilt, self.reference.contigs) for job in jobs]
        again = [
            query._replace(windows=(span,)) for query, own in zip(queries, spans, strict=True) for span in own
        ]
        found = iter(align_in_windows(self.reference, again) if again else ())
        for (read, rebuilt, _), query, own in zip(jobs, queries, spans, strict=True):
            if own:
                assert read.moved_from is not None
                left_out = len(rebuilt.bases) - len(query.bases)
                hits = [_with_tail(hit, left_out) for hits in islice(found, len(own)) for hit in hits]
                candidates = [self._place(rebuilt, hit, read.moved_from, first=True) for hit in hits]
                for part in filter(is_part, read.records):
                    list_alternatives(part, candidates, self.reference)

    def _query(self, job: Job) -> Query:
        original, bases, preset = job.read.primary, job.rebuilt.bases, None
        assert original is not None
        if is_long(original):
            accurate = Comparison(original, self.reference).divergence < _ACCURATE_DIVERGENCE
            preset = "map-hifi" if accurate else "map-ont"
        used = int(original.number(b"XC") or len(bases))  # `bwa aln -q` leaves out a poor 3' end
        return Query(
            (reverse_complement(bases) if original.reverse else bases)[:used].decode(), job.windows, preset
        )

    def _replace(self, read: Read, rebuilt: Record, hits: list[Hit]) -> None:
        original = read.primary
        assert original is not None
        hits = _masked(hits, masked_ends(original, self.reference), original.reverse)
        parts = [self._place(rebuilt, hit, original, first=hit is hits[0]) for hit in hits]
        if parts:
            link_parts(
                parts, [retag(part, original, self.reference) for part in parts], self.reference.contigs
            )
            for part in parts:
                if (second_best := part.number(b"XS")) and (best := part.number(b"AS")) is not None:
                    part.update_number(b"XS", min(second_best, best))
        else:
            parts = [_unmapped(rebuilt)]
        # An alternative placement stays if it has no bases to go stale, and the read is still its length and here.
        same = len(rebuilt.bases) == len(original.bases) and _overlap(parts[0], original)
        alternatives = [other for other in read.others if same and not is_part(other) and not other.bases]
        read.primary, read.others, read.moved_from = parts[0], parts[1:] + alternatives, original

    def _place(self, rebuilt: Record, hit: Hit, original: Record, *, first: bool) -> Record:
        record = rebuilt.copy()
        record.start, record.cigar = hit.start, hit.cigar
        if hit.reverse != record.reverse:
            record.flag ^= flags.REVERSE
            record.bases = reverse_complement(record.bases)
            reorient(record, slice(None, None, -1))
        # A window knows nothing of repeats elsewhere, so the donor's mapping quality is the better guide.
        if not (first and _overlap(record, original)):
            record.mapq = hit.mapq if self.aligner else min(hit.mapq, original.mapq)
        if not first:
            record.flag |= self.style.flag
            if not self.style.soft_clipped:
                _hard_clip(record)
        missing = original.hard_clips()[:: 1 if record.reverse == original.reverse else -1]
        record.cigar = hard_clipped(record.cigar, *missing)
        return record


def _masked(hits: list[Hit], ends: tuple[int, int], reverse: bool) -> list[Hit]:
    """Clipped by `ends`, which are left and right on the strand that `reverse` names."""
    kept = []
    for hit in hits:
        start, cigar = soft_clipped(hit.start, hit.cigar, *ends[:: 1 if hit.reverse == reverse else -1])
        if cigar:
            kept.append(hit._replace(start=start, cigar=cigar))
    return kept


def _with_tail(hit: Hit, length: int) -> Hit:
    """With more bases clipped at the read's 3' end."""
    if not length:
        return hit
    cigar = hit.cigar[::-1] if hit.reverse else list(hit.cigar)
    cigar.append((SOFT_CLIP, length + (cigar.pop()[1] if cigar[-1][0] == SOFT_CLIP else 0)))
    return hit._replace(cigar=cigar[::-1] if hit.reverse else cigar)


def _overlap(one: Record, other: Record) -> bool:
    return one.start < other.end and other.start < one.end


def _hard_clip(record: Record) -> None:
    left, right = (
        length * (operation == SOFT_CLIP) for operation, length in (record.cigar[0], record.cigar[-1])
    )
    part = slice(left, len(record.bases) - right)
    reorient(record, part)
    record.bases = record.bases[part]
    record.cigar = [
        (HARD_CLIP if operation == SOFT_CLIP else operation, length) for operation, length in record.cigar
    ]


def _unmapped(record: Record) -> Record:
    record.flag = record.flag & ~flags.PROPER | flags.UNMAPPED
    record.cigar, record.mapq = [], 0
    record.start = record.start if record.flag & flags.PAIRED else UNPLACED
    record.tags = {tag: value for tag, value in record.tags.items() if tag not in _OF_AN_ALIGNMENT}
    record.update_number(b"AS", 0)
    record.update_number(b"XS", 0)
    return record
