"""A BAM's reads as shuffled FASTQ. They are dealt into buckets by a hash of the name, then sorted by it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from isal import igzip

from clonesmith.formats.outputs import safe_name
from clonesmith.reads import _records, bgzf, flags
from clonesmith.reads.hashing import mix
from clonesmith.reads.source import BamSource, Extent, open_bam
from clonesmith.workers import run_tasks

KINDS = ("R1", "R2", "orphans", "single")
_ORPHAN, _SINGLE = 2, 3
_CARRIED = b"RXQXMMML"  # UMIs and base modifications, which no aligner can find again
_NO_GROUP = "no-read-group"
BUCKET_BYTES, _MOST_BUCKETS = 1 << 23, 1000  # of the BAM; a bucket is sorted in memory
_HELD_BYTES = 1 << 25  # so that buckets are not written in crumbs


@dataclass
class FastqFile:
    path: Path
    read_group: str
    kind: str
    reads: int = 0
    digest: hashlib._Hash = field(default_factory=hashlib.sha256)

    def append(self, reads: int, blocks: bytes) -> None:
        with open(self.path, "ab" if self.reads else "wb") as file:
            file.write(blocks)
        self.digest.update(blocks)
        self.reads += reads


def write_fastq(bam: Path, scratch: Path, threads: int = 1) -> list[FastqFile]:
    """Beside `bam`, a file for each read group and kind that has reads. The two files of pairs are in step."""
    source, records = open_bam(bam)
    groups = [group["ID"] for group in source.header.entries("@RG")]
    count = min(bam.stat().st_size // BUCKET_BYTES + 1, _MOST_BUCKETS)
    buckets = [scratch / f"{bam.stem}.{number}.bucket" for number in range(count)]
    tiles = source.cut(records)
    _fill(buckets, run_tasks(partial(_deal, source, tiles, count), range(len(tiles)), threads, "Shuffling"))

    files = [
        FastqFile(bam.with_name(f"{bam.stem}.{safe_name(group)}_{kind}.fastq.gz"), group, kind)
        for group in (*groups, _NO_GROUP)
        for kind in KINDS
    ]
    for parts in run_tasks(partial(_spell, source, groups, buckets), range(count), threads, "Writing FASTQ"):
        for number, part in parts.items():
            files[number].append(*part)
    written = [file for file in files if file.reads]
    for file in written:
        file.append(0, bgzf.END_OF_FILE)
    return written


def _shuffling_keys(names: np.ndarray) -> np.ndarray:
    return mix(names).view(np.uint64)


def _deal(source: BamSource, tiles: list[Extent], buckets: int, tile: int) -> list[bytes]:
    """A tile's primary records, compressed, for each bucket. The buckets are in order of key."""
    batch = source.batch(source.inflate(tiles[tile]).data)
    rows = np.flatnonzero((batch.flag & flags.NOT_PRIMARY) == 0)
    bucket = ((_shuffling_keys(batch.name[rows]) >> 32) * buckets >> 32).astype(np.int16)
    data, offsets = batch.gather(rows[np.argsort(bucket, kind="stable")])
    ends = offsets[np.cumsum(np.bincount(bucket, minlength=buckets))]
    return [igzip.compress(part.data, 1) for part in np.split(data, ends[:-1])]


def _fill(buckets: list[Path], dealt: Iterable[list[bytes]]) -> None:
    held: list[list[bytes]] = []

    def flush() -> None:
        for path, *parts in zip(buckets, *held, strict=True):
            with open(path, "ab") as file:
                file.writelines(parts)
        held.clear()

    for path in buckets:
        path.unlink(missing_ok=True)  # a killed run's
    size = 0
    for parts in dealt:
        held.append(parts)
        if (size := size + sum(map(len, parts))) > _HELD_BYTES:
            flush()
            size = 0
    flush()


def _spell(
    source: BamSource, groups: list[str], buckets: list[Path], bucket: int
) -> dict[int, tuple[int, bytes]]:
    """By file, the number of a bucket's reads and their compressed text."""
    with igzip.open(buckets[bucket]) as file:
        batch = source.batch(np.frombuffer(file.read(), np.uint8))
    buckets[bucket].unlink()
    group = np.zeros(len(batch), np.int64)
    if len(groups) > 1:
        numbers = defaultdict(
            lambda: len(groups), {_records.hash_text(name): n for n, name in enumerate(groups)}
        )
        hashes, which = np.unique(_records.scan_tags(batch.data, batch.offsets)[0], return_inverse=True)
        group = np.array([numbers[each] for each in hashes.tolist()], np.int64)[which]
    ends = batch.flag & (flags.FIRST | flags.SECOND)
    kind = np.select([ends == flags.FIRST, ends == flags.SECOND], [0, 1], _SINGLE)
    table = np.array([kind, _shuffling_keys(batch.name).view(np.int64), group])
    rows = np.lexsort(table.view(np.uint64))
    rows = rows[np.diff(table[:, rows], prepend=-1).any(axis=0)]  # a file may hold a primary twice
    kind, keys, group = table[:, rows]
    pairs = np.flatnonzero((kind[:-1] == 0) & (kind[1:] == 1) & (np.diff(keys) == 0) & (np.diff(group) == 0))
    file_of = np.maximum(kind, _ORPHAN)
    file_of[pairs], file_of[pairs + 1] = 0, 1
    file_of += group * len(KINDS)
    spelled = {}
    for number in np.unique(file_of).tolist():
        own = rows[file_of == number]
        text = _records.as_fastq(batch.data, batch.offsets[own], _CARRIED)
        spelled[number] = len(own), b"".join(bgzf.compress(text.data))
    return spelled
