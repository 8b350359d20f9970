"""Edited records on their way to the tile where they sort, and the counts taken as they were made."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clonesmith.formats.arrays import Arrays

MOVED = -1


class Edit(NamedTuple):
    """A record for `row` of a tile, or one to insert by position if `row` is MOVED. No bytes means removal."""

    tile: int
    row: int
    sample: int
    order: int  # among the moved records at one position: the address of the fragment's first record
    raw: bytes


def pack_edits(edits: Sequence[Edit]) -> Arrays:
    fields = np.array([(*edit[:4], len(edit.raw)) for edit in edits], np.int64).reshape(-1, 5)
    return {"edits": fields, "raw": np.frombuffer(b"".join(edit.raw for edit in edits), np.uint8)}


def unpack_edits(arrays: Arrays) -> Iterator[Edit]:
    raw, at = arrays["raw"].tobytes(), 0
    for tile, row, sample, order, size in arrays["edits"].tolist():
        yield Edit(tile, row, sample, order, raw[at : at + size])
        at += size


class Counts(NamedTuple):
    """Non-duplicate fragments written, by sample and then by variant or junction."""

    ref: np.ndarray
    alt: np.ndarray
    junctions: np.ndarray

    @classmethod
    def zeros(cls, samples: int, variants: int, junctions: int) -> Counts:
        return cls(*(np.zeros((samples, size), np.int64) for size in (variants, variants, junctions)))

    def add(self, sightings: Iterable[np.ndarray]) -> None:
        """`sightings` are a `tally` for each field."""
        for total, (sample, index, count) in zip(self, sightings, strict=True):
            np.add.at(total, (sample, index), count)


def tally(samples: np.ndarray, indexes: np.ndarray) -> np.ndarray:
    """Rows of sample, index and how often the two come together."""
    codes, counts = np.unique(samples.astype(np.int64) << 32 | indexes, return_counts=True)
    return np.array([codes >> 32, codes & 0xFFFFFFFF, counts])
