"""A BAM read as raw records, in tiles that workers can take apart. It needs no index."""

import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import deflate
import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.reads import _records, bgzf
from clonesmith.reads.batch import Batch
from clonesmith.reads.header import Header

TILE_BYTES = 1 << 22
_FEWEST_TILES, _SMALLEST_TILE = 16, 1 << 17
_PEEKED = 4096  # enough for a dozen short reads
Extent = tuple[int, int]  # from one virtual offset to another


@dataclass(frozen=True, slots=True)
class Inflated:
    data: np.ndarray
    checksum: int  # of the compressed bytes
    block_offsets: np.ndarray  # in the file
    block_starts: np.ndarray  # in `data`; the first is negative if the extent starts inside it

    def virtual_offsets(self, offsets: np.ndarray) -> np.ndarray:
        block = np.searchsorted(self.block_starts, offsets, side="right") - 1
        return self.block_offsets[block] << 16 | offsets - self.block_starts[block]


@dataclass(frozen=True)
class BamSource:
    """A BAM's records. With `first_byte`, the file is a slice that starts at that byte of the BAM."""

    path: Path
    header: Header
    first_byte: int = 0

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Report malformed content as the file's fault."""
        try:
            yield
        except ValueError as error:
            raise InputError(f"{self.path} is damaged ({error}); copy it again") from error

    def inflate(self, extent: Extent, added: bytes = b"") -> Inflated:
        """Any `added` records follow the extent's, which saves copying it all to append them."""
        first, last = extent[0] >> 16, extent[1] >> 16
        skip, keep = extent[0] & 0xFFFF, extent[1] & 0xFFFF
        compressed = self._bytes(first, last - first + (bgzf.MAX_BLOCK if keep else 0))
        with self.decoding():
            found, used = [], 0
            for block in bgzf.blocks(compressed):
                found.append(block)
                used = block[1]
                if first + block[0] >= last:
                    break
            if used < last - first + bool(keep):
                raise ValueError("it ends early")
            starts = np.cumsum([0, *(size for _, _, size in found)])
            data = np.empty(starts[-1] + len(added), np.uint8)
            view = data.data
            for (start, end, size), at in zip(found, starts.tolist(), strict=False):
                if size:
                    view[at : at + size] = bgzf.inflate(compressed[start:end])
        offsets = np.array([first + start for start, _, _ in found], np.int64)
        stop = starts[-2] + keep if keep else starts[-1]
        view[stop : stop + len(added)] = added
        checksum = deflate.crc32(compressed[:used])
        return Inflated(data[skip : stop + len(added)], checksum, offsets, starts[:-1] - skip)

    def batch(self, *parts: np.ndarray) -> Batch:
        """Runs of whole records as one batch."""
        filled = [part for part in parts if len(part)] or [np.empty(0, np.uint8)]
        with self.decoding():
            return Batch(filled[0] if len(filled) == 1 else np.concatenate(filled), len(self.header.contigs))

    def tiles(self, records: Extent) -> list[Extent]:
        """The usual cut, which depends on the BAM alone. A small one gets smaller tiles, to be shared out too."""
        fitting = max(self.path.stat().st_size // _FEWEST_TILES, _SMALLEST_TILE)
        return self.cut(records, min(TILE_BYTES, fitting))

    def cut(self, records: Extent, tile_bytes: int = TILE_BYTES) -> list[Extent]:
        """Tiles of about `tile_bytes` compressed bytes that together hold every record.

        A boundary is recognised by its content. Reading the tile before it confirms it, since a tile's records
        must fill it exactly.
        """
        first, last = records[0] >> 16, records[1] >> 16
        guesses = (self._boundary_between(at, last) for at in range(first + tile_bytes, last, tile_bytes))
        inner = {guess for guess in guesses if records[0] < guess < records[1]}
        return list(pairwise(sorted({*records, *inner})))

    def peek(self, offset: int, size: int) -> bytes:
        """The bytes at a virtual offset, as far as its block has them."""
        skip = offset & 0xFFFF
        with self.decoding():
            return bgzf.peek(self._bytes(offset >> 16, bgzf.MAX_BLOCK), skip + size)[skip:]

    def _boundary_between(self, offset: int, stop: int) -> int:
        """The first record in the first block that starts after `offset`, or -1 if that is in doubt."""
        ahead = self._bytes(offset, min(bgzf.MAX_BLOCK + 16, stop - offset)).tobytes()
        skipped = ahead.find(bgzf.SIZE_FIELD, 10)
        if skipped < 0:
            return -1
        block, contigs = offset + skipped - 10, len(self.header.contigs)
        with suppress(ValueError, InputError):  # the marks of a block can occur by chance
            if (found := _records.find_boundary(self.peek(block << 16, _PEEKED), contigs)) >= 0:
                return block << 16 | found
            *_, (_, end, _) = bgzf.blocks(self._bytes(block, min(3 * bgzf.MAX_BLOCK, stop - block)))
            inflated = self.inflate((block << 16, block + end << 16))
            if (found := _records.find_boundary(inflated.data, contigs)) >= 0:
                return int(inflated.virtual_offsets(np.array([found]))[0])
        return -1

    def _bytes(self, offset: int, count: int) -> memoryview:
        with open(self.path, "rb", buffering=0) as file:
            return memoryview(os.pread(file.fileno(), count, offset - self.first_byte))


def unsorted(source: BamSource, where: str) -> InputError:
    return InputError(f"{source.path} is not sorted by position (at {where}); sort it with `samtools sort`")


def open_bam(path: Path) -> tuple[BamSource, Extent]:
    """The BAM, and the extent of its records; InputError if it is not one, is cut short or is declared unsorted."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if file.read(4) != bgzf.MAGIC:
            raise InputError(f"{path} is not a BAM file; convert it with `samtools sort`")
        file.seek(max(0, size - len(bgzf.END_OF_FILE)))
        if file.read() != bgzf.END_OF_FILE:
            raise InputError(f"{path} is truncated (its end-of-file marker is missing); copy it again")
    header, first_record = _read_header(BamSource(path, Header("", Contigs([], []))))
    if any(line.get("SO") == "queryname" for line in header.entries("@HD")):
        raise InputError(f"{path} is sorted by name, not by position; sort it with `samtools sort`")
    if not len(header.contigs):
        raise InputError(f"{path} has no contigs; align its reads first")
    return BamSource(path, header), (first_record, size - len(bgzf.END_OF_FILE) << 16)


def _read_header(source: BamSource) -> tuple[Header, int]:
    data, next_block, last_block, last_start, at = bytearray(), 0, 0, 0, 0

    def take(count: int) -> bytes:
        nonlocal next_block, last_block, last_start, at
        while len(data) < at + count:
            compressed = source._bytes(next_block, bgzf.MAX_BLOCK)
            _, end, size = next(bgzf.blocks(compressed), (0, 0, 0))
            if not end:
                raise ValueError("its header ends early")
            last_block, last_start, next_block = next_block, len(data), next_block + end
            data.extend(bgzf.inflate(compressed[:end]) if size else b"")
        at += count
        return bytes(data[at - count : at])

    def number() -> int:
        return struct.unpack("<I", take(4))[0]

    with source.decoding():
        if take(4) != b"BAM\1":
            raise InputError(f"{source.path} is not a BAM file; give aligned reads")
        text = take(number()).rstrip(b"\0").decode(errors="surrogateescape")
        entries: Sequence[tuple[str, int]] = [
            (take(number())[:-1].decode(), number()) for _ in range(number())
        ]
    contigs = Contigs([name for name, _ in entries], [length for _, length in entries])
    return Header(text, contigs), next_block << 16 if at == len(data) else last_block << 16 | at - last_start
