"""Aligning reads to a few windows of the reference, so that no genome index is needed."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pysam import AlignedSegment

from clonesmith.formats.reference import Reference
from clonesmith.reads.record import HARD_CLIP, SOFT_CLIP, Cigar

Windows = tuple[tuple[int, int], ...]  # disjoint spans of places
_MEMORY_DISK = Path("/dev/shm")  # bwa syncs each index file, which on a real disk costs more than aligning


class Query(NamedTuple):
    bases: str  # as sequenced
    windows: Windows
    preset: str | None  # minimap2's for a long read; None for a short one


class Hit(NamedTuple):
    """One part of a read's alignment. The CIGAR covers the whole read, with soft clips."""

    start: int
    reverse: bool
    cigar: Cigar
    mapq: int


def hit_of(found: AlignedSegment, contig_start: int) -> Hit:
    steps = found.cigartuples or []
    cigar = [(SOFT_CLIP if operation == HARD_CLIP else operation, length) for operation, length in steps]
    return Hit(contig_start + found.reference_start, found.is_reverse, cigar, found.mapping_quality)


def align_in_windows(reference: Reference, queries: Sequence[Query]) -> list[list[Hit]]:
    """With bwa mem or minimap2. A read's primary hit comes first, and does not depend on the other reads."""
    groups = defaultdict(list)
    for index, query in enumerate(queries):
        if query.windows:  # a read of new sequence alone has none, and stays unmapped
            groups[query.windows, query.preset].append(index)
    hits: list[list[Hit]] = [[] for _ in queries]
    with tempfile.TemporaryDirectory(dir=_MEMORY_DISK if _MEMORY_DISK.is_dir() else None) as folder:
        fasta = Path(folder, "windows.fa")
        for (windows, preset), members in groups.items():
            fasta.write_bytes(
                b"".join(b">%d\n%s\n" % (low, reference.fetch(low, high)) for low, high in windows)
            )
            reads = [queries[index].bases for index in members]
            found = _minimap2(fasta, preset, reads) if preset else _bwa(fasta, windows, reads)
            for index, own in zip(members, found, strict=True):
                hits[index] = own
    return hits


def _bwa(fasta: Path, windows: Windows, reads: list[str]) -> list[list[Hit]]:
    import pybwa

    pybwa.set_bwa_verbosity(pybwa.BwaVerbosity.QUIET)
    pybwa.BwaIndex.index(fasta)
    aligner, options = pybwa.BwaMem(prefix=fasta), pybwa.BwaMemOptions().finalize()
    hits = []
    for bases, found in zip(reads, aligner.align(reads, options), strict=True):
        if _is_tied(found):  # bwa breaks ties by a read's number in its batch
            found = aligner.align([bases], options)[0]
        placed = [each for each in found if not each.is_unmapped and not each.is_secondary]
        hits.append([hit_of(each, windows[each.reference_id][0]) for each in placed])
    return hits


def _is_tied(found: Sequence[AlignedSegment]) -> bool:
    scores = [[each.get_tag(tag) for tag in ("AS", "XS") if each.has_tag(tag)] for each in found]
    positive = [score for both in scores for score in both if score]
    return len(set(positive)) < len(positive)


def _minimap2(fasta: Path, preset: str, reads: list[str]) -> list[list[Hit]]:
    import mappy

    aligner = mappy.Aligner(str(fasta), preset=preset, n_threads=1)
    hits: list[list[Hit]] = [[] for _ in reads]
    for bases, own in zip(reads, hits, strict=True):
        for found in aligner.map(bases):
            left, right = (found.q_st, len(bases) - found.q_en)[:: found.strand]
            steps = [(SOFT_CLIP, left), *((kind, length) for length, kind in found.cigar), (SOFT_CLIP, right)]
            if found.is_primary:
                cigar = [step for step in steps if step[1]]
                own.append(Hit(int(found.ctg) + found.r_st, found.strand < 0, cigar, found.mapq))
    return hits
