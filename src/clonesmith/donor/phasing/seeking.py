"""Finding the parts of a BAM that could join two phase sets, without an index and without reading the rest."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clonesmith.formats import intervals
from clonesmith.formats.genome import UNPLACED, place_of
from clonesmith.reads.batch import Batch
from clonesmith.reads.source import BamSource, Extent, unsorted

FARTHEST_MATE = 20_000  # beyond mate-pair libraries; mates further apart are taken for a chimera
_PROBE_BYTES = 1 << 16  # a search narrower than this costs more than it saves
_SAMPLES = 8


class Tile(NamedTuple):
    number: int
    extent: Extent
    span: tuple[int, int]  # its records start within these places


def spans_between_sets(
    source: BamSource, records: Extent, places: np.ndarray, sets: np.ndarray
) -> np.ndarray:
    """The surroundings of each spot where neighbouring sites lie in different sets, and a fragment can join them."""
    changes = np.flatnonzero(np.diff(sets))
    gaps = np.column_stack([places[changes], places[changes + 1]])
    if not len(gaps) or records[0] >= records[1]:
        return gaps[:0]
    reach = fragment_reach(sample_records(source, records))
    return intervals.merge(gaps[gaps[:, 1] - gaps[:, 0] < reach] + [-reach, reach])


def tiles_within(source: BamSource, extents: list[Extent], wanted: np.ndarray) -> list[Tile]:
    """Those of a BAM's tiles in which a record may start in the `wanted` spans."""
    starts = [place_at(source, start) for start, _ in extents[1:]]
    lows = np.maximum.accumulate([0, *(start or 0 for start in starts)])
    highs = np.minimum.accumulate(
        [UNPLACED, *(UNPLACED if start is None else start for start in starts[::-1])]
    )
    spans = np.column_stack([lows, highs[::-1]])
    numbers = np.flatnonzero(intervals.overlaps(wanted, spans[:, 0], spans[:, 1] + 1)).tolist()
    return [Tile(number, extents[number], tuple(spans[number].tolist())) for number in numbers]


def read_within(source: BamSource, tile: Tile, wanted: np.ndarray) -> Batch:
    """Every record of the tile that starts in the `wanted` spans, and some others."""
    runs = intervals.merge(list(_search(source, tile.extent, tile.span, wanted)))
    batch = source.batch(*(source.inflate((start, end)).data for start, end in runs.tolist()))
    if (np.diff(batch.start, prepend=tile.span[0]) < 0).any():
        raise unsorted(source, f"byte {tile.extent[0] >> 16:,} or soon after")
    return batch


def place_at(source: BamSource, offset: int) -> int | None:
    """Where the record at a virtual offset is aligned, unless the end of its block cuts that off."""
    start = source.peek(offset, 12)[4:]
    if len(start) < 8:
        return None
    contig, position = struct.unpack("<ii", start)
    return UNPLACED if contig < 0 else place_of(contig, max(position, 0))


def sample_records(source: BamSource, records: Extent) -> Batch:
    """A few runs of records, spread evenly along the file."""
    parts = source.cut(records, max(_size(records) // _SAMPLES + 1, _PROBE_BYTES))
    return source.batch(*(source.inflate(_head(source, part)).data for part in parts))


def _head(source: BamSource, extent: Extent) -> Extent:
    """The start of an extent, as far as the first record boundary that can be found."""
    size = _PROBE_BYTES
    while 2 * size < _size(extent):
        parts = source.cut((extent[0], extent[0] + (2 * size << 16)), size)
        if len(parts) > 1:
            return parts[0]
        size *= 2
    return extent


def _size(extent: Extent) -> int:
    return (extent[1] >> 16) - (extent[0] >> 16)


def fragment_reach(sample: Batch) -> int:
    """A generous bound on what one fragment spans."""
    apart = np.abs(sample.mate - sample.start)
    spans = sample.end - sample.start + np.where(apart <= FARTHEST_MATE, apart, 0)
    return 2 * int(np.quantile(spans, 0.998, method="higher"))


def _search(source: BamSource, extent: Extent, span: tuple[int, int], wanted: np.ndarray) -> Iterator[Extent]:
    """Halve an extent, whose records start within `span`, until a part is not wanted or is not worth halving."""
    wanted = wanted[wanted[:, 1].searchsorted(span[0]) : wanted[:, 0].searchsorted(span[1], side="right")]
    if not len(wanted):
        return
    covered = intervals.total_length(wanted.clip(*span))
    if _size(extent) > _PROBE_BYTES * len(wanted) and covered < 0.7 * (span[1] - span[0]):
        halves = source.cut(extent, _size(extent) // 2 + 1)
        if len(halves) == 2 and (middle := place_at(source, halves[1][0])) is not None:
            yield from _search(source, halves[0], (span[0], middle), wanted)
            yield from _search(source, halves[1], (middle, span[1]), wanted)
            return
    yield extent
