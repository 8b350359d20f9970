"""A donor cut into shards: runs of consecutive tiles.

On a shared disk, tasks read them from the BAM itself. Elsewhere each is a file, of just those bytes of the BAM.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clonesmith.formats.arrays import load_arrays
from clonesmith.formats.germline import Germline
from clonesmith.formats.reference import Reference
from clonesmith.pipeline.sharing import Allowance
from clonesmith.reads import bgzf
from clonesmith.reads.header import Header
from clonesmith.reads.source import BamSource, Extent

FASTA, GERMLINE, WHOLE = "reference.fa", "germline", "whole.reads"


@dataclass(frozen=True)
class Shards:
    header: Header
    extents: list[Extent]  # by tile
    tiles: list[list[int]]  # by shard
    shared_disk: bool

    def source(self, folder: Path, shard: int) -> BamSource:
        """Its file need be there only if it is read."""
        if self.shared_disk:
            return BamSource(folder / WHOLE, self.header)
        return BamSource(folder / f"{shard}.reads", self.header, self.extents[self.tiles[shard][0]][0] >> 16)

    def copy_out(self, bam: Path, folder: Path, shard: int) -> int:
        """Write a shard's file, and return its size."""
        source, end = self.source(folder, shard), self.extents[self.tiles[shard][-1]][1]
        at, stop = source.first_byte, end >> 16
        with open(bam, "rb") as whole, open(source.path, "wb") as part:
            if end & 0xFFFF:  # it shares a block with the next shard
                stop += next(bgzf.blocks(memoryview(os.pread(whole.fileno(), bgzf.MAX_BLOCK, stop))))[1]
            whole.seek(at)
            while chunk := whole.read(min(1 << 20, stop - at)):
                at += part.write(chunk)
        return stop - source.first_byte

    def reference(self, folder: Path) -> Reference:
        return Reference(folder / FASTA, folder / "index", self.header.contigs)


@dataclass(frozen=True)
class CutDonor:
    shards: Shards
    inputs: dict[str, dict[str, Any]]  # as run.json describes them
    allowance: Allowance


def read_germline(folder: Path) -> Germline:
    return Germline(**load_arrays(folder / GERMLINE))


def genome_bytes(folder: Path) -> int:
    """The size of the reference, its indexes and the germline, in whichever form it is here."""
    return sum(
        path.stat().st_size for name in (f"{FASTA}*", GERMLINE, "phasing") for path in folder.glob(name)
    )
