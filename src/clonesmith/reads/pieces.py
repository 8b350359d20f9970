"""Output BAMs, written a piece at a time by any worker and joined by copying compressed blocks."""

import hashlib
import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from clonesmith.formats.arrays import Arrays, pack, unpack
from clonesmith.formats.outputs import whole_file
from clonesmith.reads import bgzf, flags
from clonesmith.reads.batch import Batch
from clonesmith.reads.header import Header
from clonesmith.reads.index import index_piece, write_index

_PIECE = struct.Struct("<qqq")  # which output, then the sizes of its index entries and its blocks


def write_pieces(path: Path, batch: Batch, rows_by_output: Iterable[tuple[int, np.ndarray]]) -> None:
    """Store the chosen records of a batch, compressed and indexed, for each numbered output."""
    with whole_file(path) as file:
        for output, rows in rows_by_output:
            if not len(rows):
                continue
            data, offsets = batch.gather(rows)
            blocks = bgzf.compress(data.data)
            block_offsets = np.cumsum([0, *map(len, blocks)])
            block = offsets // bgzf.BLOCK_DATA
            virtual = block_offsets[block] << 16 | offsets - block * bgzf.BLOCK_DATA
            virtual[-1] = block_offsets[-1] << 16
            unmapped = batch.flag[rows] & flags.UNMAPPED
            entries = pack(index_piece(batch.start[rows], batch.end[rows], unmapped, virtual))
            file.write(b"".join([_PIECE.pack(output, len(entries), block_offsets[-1]), entries, *blocks]))


def read_pieces(path: Path) -> Iterator[tuple[int, Arrays, bytes]]:
    with open(path, "rb") as file:
        while head := file.read(_PIECE.size):
            output, entries, blocks = _PIECE.unpack(head)
            yield output, unpack(file.read(entries)), file.read(blocks)


class _Output:
    """A growing BAM. It is opened for each piece, since there may be more outputs than file handles."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path, self.header = path, header
        self.size = 0
        self.digest = hashlib.sha256()
        self.pieces: list[tuple[int, Arrays]] = []
        self.append(b"".join(bgzf.compress(header.encode())))

    def append(self, blocks: bytes) -> None:
        with open(self.path, "ab" if self.size else "wb") as file:
            file.write(blocks)
        self.digest.update(blocks)
        self.size += len(blocks)


def join_pieces(
    piece_files: Iterable[Path], describe: Callable[[int], tuple[Path, Header]], always: Iterable[int] = ()
) -> dict[Path, str]:
    """Write each output that has pieces, or is in `always`, with its index; return their SHA-256.

    `piece_files` come in the source's order, and may be yielded as workers finish them.
    """
    outputs = {number: _Output(*describe(number)) for number in always}
    for path in piece_files:
        for number, entries, blocks in read_pieces(path):
            if number not in outputs:
                outputs[number] = _Output(*describe(number))
            outputs[number].pieces.append((outputs[number].size, entries))
            outputs[number].append(blocks)
    for output in outputs.values():
        output.append(bgzf.END_OF_FILE)
        write_index(output.path, output.header.contigs, output.pieces)
    return {output.path: output.digest.hexdigest() for output in outputs.values()}
