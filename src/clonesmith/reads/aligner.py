"""Aligning a read to a few windows of the reference, so that no genome index is needed."""

import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from clonesmith.formats.reference import Reference
from clonesmith.reads.record import HARD_CLIP, SOFT_CLIP, Cigar

Windows = tuple[tuple[int, int], ...]  # disjoint spans of places
_MEMORY_DISK = Path("/dev/shm")  # bwa syncs each index file, which on a real disk costs more than aligning


class Hit(NamedTuple):
    """One part of a read's alignment. The CIGAR covers the whole read, with soft clips."""

    start: int
    reverse: bool
    cigar: Cigar
    mapq: int


class WindowAligner:
    """bwa mem for short reads, and minimap2 for long ones. The primary hit comes first."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._index = lru_cache(maxsize=16)(self._build)

    def align(self, bases: bytes, windows: Windows, preset: str | None) -> list[Hit]:
        """`preset` is minimap2's, or None for bwa."""
        return self._index(windows, preset)(bases.decode())

    def _build(self, windows: Windows, preset: str | None) -> Callable[[str], list[Hit]]:
        with tempfile.TemporaryDirectory(dir=_MEMORY_DISK if _MEMORY_DISK.is_dir() else None) as folder:
            fasta = Path(folder, "windows.fa")
            fasta.write_bytes(
                b"".join(b">%d\n%s\n" % (start, self._reference.fetch(start, end)) for start, end in windows)
            )
            return _minimap2(fasta, preset) if preset else _bwa(fasta, windows)


def _bwa(fasta: Path, windows: Windows) -> Callable[[str], list[Hit]]:
    import pybwa

    pybwa.set_bwa_verbosity(pybwa.BwaVerbosity.QUIET)
    pybwa.BwaIndex.index(fasta)
    aligner, options = pybwa.BwaMem(prefix=fasta), pybwa.BwaMemOptions().finalize()

    def align(bases: str) -> list[Hit]:
        # One read at a time, since bwa breaks ties by a read's number in its batch.
        return [
            Hit(
                windows[found.reference_id][0] + found.reference_start,
                found.is_reverse,
                [
                    (SOFT_CLIP if operation == HARD_CLIP else operation, length)
                    for operation, length in found.cigartuples
                ],
                found.mapping_quality,
            )
            for found in aligner.align([bases], options)[0]
            if not found.is_unmapped and not found.is_secondary
        ]

    return align


def _minimap2(fasta: Path, preset: str) -> Callable[[str], list[Hit]]:
    import mappy

    aligner = mappy.Aligner(str(fasta), preset=preset, n_threads=1)

    def align(bases: str) -> list[Hit]:
        hits = []
        for found in aligner.map(bases):
            left, right = (found.q_st, len(bases) - found.q_en)[:: found.strand]
            cigar = [
                (SOFT_CLIP, left),
                *((operation, length) for length, operation in found.cigar),
                (SOFT_CLIP, right),
            ]
            if found.is_primary:
                hits.append(
                    Hit(
                        int(found.ctg) + found.r_st,
                        found.strand < 0,
                        [step for step in cigar if step[1]],
                        found.mapq,
                    )
                )
        return hits

    return align
