"""Finding the few places where a donor's reads differ from the reference, so that a caller need see no others."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from clonesmith.donor.phasing.reads import Library
from clonesmith.donor.phasing.seeking import fragment_reach, read_within, sample_records, tiles_within
from clonesmith.formats import intervals
from clonesmith.reads import _records, bgzf
from clonesmith.reads.batch import Batch, spread
from clonesmith.reads.source import open_bam

_FEWEST_READS, _LEAST_SHARE = 2, 0.1  # well below what a heterozygous call needs


def screen(library: Library, spans: np.ndarray, excerpt: Path) -> tuple[Library, np.ndarray]:
    """Write the reads over the suspect places within `spans` to `excerpt`; return it, and those places as spans."""
    source, suspects = library.source, [spans[:0]]
    with open(excerpt, "wb") as file:
        file.writelines(bgzf.compress(source.header.encode()))

        def keep(batch: Batch) -> None:
            near = intervals.merge(np.concatenate(suspects[-3:]))
            rows = np.flatnonzero(intervals.overlaps(near, batch.start, batch.end))
            file.writelines(bgzf.compress(batch.gather(rows)[0].data))

        # A tile waits for the next, since a place at its edge may look suspect from one side only.
        waiting = None
        for batch in _batches(library, spans):
            suspects.append(_suspects(library, batch, spans))
            if waiting:
                keep(waiting)
            waiting = batch
        if waiting:
            keep(waiting)
        file.write(bgzf.END_OF_FILE)
    return Library(*open_bam(excerpt), library.reference), intervals.merge(np.concatenate(suspects))


def _batches(library: Library, spans: np.ndarray) -> Iterator[Batch]:
    source = library.source
    reach = fragment_reach(sample_records(source, library.records)) // 2
    wanted = intervals.merge(spans - [reach, 0])
    for tile in tiles_within(source, source.tiles(library.records), wanted):
        if batch := read_within(source, tile, wanted):
            yield batch


def _suspects(library: Library, batch: Batch, spans: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(batch.counts_in_depth() & intervals.overlaps(spans, batch.start, batch.end))
    start, end = batch.start[rows], batch.end[rows]
    pieces = intervals.intersect(intervals.merge(np.column_stack([start, end])), spans)
    which, piece = spread(
        np.searchsorted(pieces[:, 1], start, side="right"), np.searchsorted(pieces[:, 0], end)
    )
    bases = b"".join(library.reference.fetch(*ends) for ends in pieces.tolist())
    sizes = pieces[:, 1] - pieces[:, 0]
    windows = np.column_stack([pieces, np.cumsum(sizes) - sizes])
    depth, differing = _records.count_differences(
        batch.data, batch.offsets[rows[which]], piece, windows, bases
    )
    places = spread(*pieces.T)[1][(differing >= _FEWEST_READS) & (differing >= _LEAST_SHARE * depth)]
    return places[:, None] + [0, 1]
