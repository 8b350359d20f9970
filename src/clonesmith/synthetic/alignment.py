"""Alignments of reads whose origin is known, scored as `bwa mem` scores them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from clonesmith.synthetic.germline import INSERTED

_MISMATCH, _GAP_OPEN, _CLIP = 4, 6, 5
Cigar = tuple[tuple[int, str], ...]


@dataclass(slots=True)
class Alignments:
    """A row for each read. Offsets are into the reference window."""

    starts: np.ndarray
    ends: np.ndarray
    edits: np.ndarray  # NM
    scores: np.ndarray  # AS
    differences: list[bytes]  # MD
    cigars: dict[int, Cigar]  # only those that are not all M


class _Alignment(NamedTuple):
    start: int
    end: int
    edits: int
    score: int
    differences: bytes
    cigar: Cigar


def align(window: np.ndarray, reads: np.ndarray, origins: np.ndarray, firsts: np.ndarray) -> Alignments:
    """Align reads whose first bases are at `firsts` in `origins`, the window offsets of haplotype bases."""
    count, length = reads.shape
    breaks = np.append(0, np.cumsum((np.diff(origins) != 1) | (origins[:-1] == INSERTED)))
    gapped = np.flatnonzero(breaks[firsts + length - 1] != breaks[firsts])
    starts = origins[firsts].astype(np.int64)
    starts[gapped] = 0
    expected = sliding_window_view(window, length)[starts]
    wrong = expected != reads
    wrong[gapped] = False
    rows, columns = np.divmod(np.flatnonzero(wrong), length)
    edits = np.bincount(rows, minlength=count)
    found = Alignments(
        starts,
        starts + length,
        edits,
        length - (1 + _MISMATCH) * edits,
        _ungapped_differences(rows, columns, expected),
        {},
    )
    for row in gapped.tolist():
        best = _align_across_indel(window, reads[row], origins[firsts[row] : firsts[row] + length])
        found.starts[row], found.ends[row], found.edits[row], found.scores[row] = best[:4]
        found.differences[row], found.cigars[row] = best[4:]
    return found


def _ungapped_differences(rows: np.ndarray, columns: np.ndarray, expected: np.ndarray) -> list[bytes]:
    count, length = expected.shape
    texts = [b"%d" % length] * count
    previous, text, done = -1, b"", 0
    for row, column, base in zip(
        *(a.tolist() for a in (rows, columns, expected[rows, columns])), strict=True
    ):
        if row != previous:
            previous, text, done = row, b"", 0
        text, done = b"%b%d%c" % (text, column - done, base), column + 1
        texts[row] = b"%b%d" % (text, length - done)
    return texts


def _align_across_indel(window: np.ndarray, read: np.ndarray, origins: np.ndarray) -> _Alignment:
    """The true alignment, unless clipping a short end or leaving out the gap scores better."""
    columns = np.flatnonzero(origins != INSERTED)
    cuts = np.flatnonzero((np.diff(columns) != 1) | (np.diff(origins[columns]) != 1)) + 1
    blocks = [
        (int(columns[first]), int(origins[columns[first]]), end - first)
        for first, end in zip([0, *cuts.tolist()], [*cuts.tolist(), len(columns)], strict=True)
    ]
    choices = [
        [(0, offset - column, len(read))]
        for column, offset, size in (blocks[0], blocks[-1])
        if 0 <= offset - column <= len(window) - len(read) and 2 * size >= len(read)
    ]
    choices.append(blocks)
    if len(blocks) > 1 and min(blocks[0][2], blocks[-1][2]) < len(read) // 4:
        choices.append(blocks[1:] if blocks[0][2] < blocks[-1][2] else blocks[:-1])
    return max(
        (_describe(window, read, choice) for choice in choices),
        key=lambda found: found.score - _CLIP * sum(operation == "S" for _, operation in found.cigar),
    )


def _describe(window: np.ndarray, read: np.ndarray, blocks: list[tuple[int, int, int]]) -> _Alignment:
    """The alignment that pairs each block's read column, window offset and size, and clips the rest."""
    column, offset, _ = blocks[0]
    cigar, text, matched, edits, score = [(column, "S")], b"", 0, 0, 0
    for next_column, next_offset, size in blocks:
        for gap, operation in ((next_column - column, "I"), (next_offset - offset, "D")):
            if gap:
                cigar.append((gap, operation))
                edits, score = edits + gap, score - _GAP_OPEN - gap
        if next_offset > offset:
            text, matched = b"%b%d^%b" % (text, matched, window[offset:next_offset].tobytes()), 0
        column, offset, done = next_column + size, next_offset + size, 0
        for wrong in (read[next_column:column] != window[next_offset:offset]).nonzero()[0].tolist():
            text = b"%b%d%c" % (text, matched + wrong - done, int(window[next_offset + wrong]))
            matched, done, edits, score = 0, wrong + 1, edits + 1, score - 1 - _MISMATCH
        matched, score = matched + size - done, score + size
        cigar.append((size, "M"))
    cigar.append((len(read) - column, "S"))
    return _Alignment(
        blocks[0][1],
        offset,
        edits,
        score,
        b"%b%d" % (text, matched),
        tuple(part for part in cigar if part[0]),
    )
