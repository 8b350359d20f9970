"""BAI and CSI indexes, built from what was written so that no output is read back."""

import struct
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from clonesmith.formats.arrays import Arrays
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK, UNPLACED, Contigs
from clonesmith.reads import bgzf

_LEAF = 14  # a smallest bin, and a window of the linear index, spans 2**14 bases
_BAI_DEPTH, _CSI_DEPTH = 5, 6


def index_piece(starts: np.ndarray, ends: np.ndarray, unmapped: np.ndarray, offsets: np.ndarray) -> Arrays:
    """The index entries of sorted records; `offsets` are virtual, with one more for the end.

    The first two columns of every table are virtual offsets, counted from the piece's start.
    """
    placed = int(np.searchsorted(starts, UNPLACED))
    unplaced = np.array([len(starts) - placed])
    first, last = starts[:placed] >> _LEAF, ends[:placed] - 1 >> _LEAF
    node = first << 3  # a bin's first window, and its height above the leaves
    straddling = np.flatnonzero(first != last)
    height = (np.frexp(first[straddling] ^ last[straddling])[1].astype(np.int64) + 2) // 3
    node[straddling] = first[straddling] >> 3 * height << 3 * height << 3 | height

    edges = _run_edges(node)
    order = np.argsort(node[edges[:-1]], kind="stable")
    chunks = _table(offsets, edges[:-1], edges[1:], node[edges[:-1]])[order]
    reach = np.maximum.accumulate(last)
    steps = _run_edges(reach)[:-1]
    contig = starts[:placed] >> CONTIG_SHIFT
    edges = _run_edges(contig)
    missing = np.diff(np.searchsorted(np.flatnonzero(unmapped), edges))
    return {
        "chunks": _join_neighbours(chunks),
        "windows": _table(offsets, steps, steps, reach[steps]),
        "contigs": _table(
            offsets, edges[:-1], edges[1:], contig[edges[:-1]], np.diff(edges) - missing, missing
        ),
        "unplaced": unplaced,
    }


def _table(offsets: np.ndarray, firsts: np.ndarray, stops: np.ndarray, *columns: np.ndarray) -> np.ndarray:
    """A row for each run of records."""
    return np.column_stack((offsets[firsts], offsets[stops], *columns))


def _run_edges(values: np.ndarray) -> np.ndarray:
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.concatenate([[0], changes, [len(values)]]) if len(values) else np.zeros(1, np.int64)


def _join_neighbours(chunks: np.ndarray) -> np.ndarray:
    """Chunks of one bin that meet in a block become one, as the block is inflated either way."""
    opens = np.ones(len(chunks), bool)
    opens[1:] = (chunks[1:, 2] != chunks[:-1, 2]) | (chunks[1:, 0] >> 16 > chunks[:-1, 1] >> 16)
    joined = chunks[opens]
    joined[:, 1] = chunks[np.roll(opens, -1), 1]
    return joined


def write_index(bam: Path, contigs: Contigs, pieces: Sequence[tuple[int, Arrays]]) -> None:
    """Write BAI, or CSI if a contig is too long for it, from each piece's file offset and entries."""

    def table(name: str, columns: int) -> np.ndarray:
        shift = np.array([1 << 16, 1 << 16] + [0] * (columns - 2))
        parts = [entries[name] + offset * shift for offset, entries in pieces]
        return np.concatenate([np.empty((0, columns), np.int64), *parts])

    chunks, windows, totals = table("chunks", 3), table("windows", 3), table("contigs", 5)
    chunks = _join_neighbours(chunks[np.argsort(chunks[:, 2], kind="stable")])
    nodes, reach = chunks[:, 2].copy(), np.maximum.accumulate(windows[:, 2])
    csi = max(contigs.lengths) >= 1 << _LEAF + 3 * _BAI_DEPTH
    depth = _CSI_DEPTH if csi else _BAI_DEPTH
    parts = [
        b"CSI\1" + struct.pack("<iii", _LEAF, depth, 0) if csi else b"BAI\1",
        struct.pack("<i", len(contigs)),
    ]
    rows_by_contig = np.searchsorted(totals[:, 2], np.arange(len(contigs) + 1)).tolist()
    for contig in range(len(contigs)):
        rows = totals[rows_by_contig[contig] : rows_by_contig[contig + 1]]
        if not len(rows):
            parts.append(bytes(4 if csi else 8))
            continue
        origin, stop = contig << CONTIG_SHIFT - _LEAF, contig + 1 << CONTIG_SHIFT - _LEAF
        last_window = reach[np.searchsorted(reach, stop) - 1]
        linear = windows[np.searchsorted(reach, np.arange(origin, last_window + 1)), 0]
        own = chunks[slice(*np.searchsorted(nodes, [origin << 3, stop << 3]))]
        edges = _run_edges(own[:, 2]).tolist()
        parts.append(struct.pack("<i", len(edges)))
        for begin, end in pairwise(edges):
            node = int(own[begin, 2])
            height, window = min(node & 7, depth), node >> 3 & POSITION_MASK >> _LEAF
            number = ((1 << 3 * (depth - height)) - 1) // 7 + (window >> 3 * height)
            parts += [
                _bin(number, int(linear[window]) if csi else None, end - begin),
                own[begin:end, :2].tobytes(),
            ]
        parts.append(_bin(((1 << 3 * depth + 3) - 1) // 7 + 1, 0 if csi else None, 2))
        parts.append(struct.pack("<4q", rows[0, 0], rows[-1, 1], rows[:, 3].sum(), rows[:, 4].sum()))
        if not csi:
            parts += [struct.pack("<i", len(linear)), linear.tobytes()]
    parts.append(struct.pack("<q", sum(int(entries["unplaced"][0]) for _, entries in pieces)))
    content = b"".join(parts)
    if csi:
        content = b"".join([*bgzf.compress(content), bgzf.END_OF_FILE])
    Path(f"{bam}.{'csi' if csi else 'bai'}").write_bytes(content)


def _bin(number: int, first_offset: int | None, chunks: int) -> bytes:
    if first_offset is None:
        return struct.pack("<Ii", number, chunks)
    return struct.pack("<Iqi", number, first_offset, chunks)
