"""How likely each base of the regions is to mutate, leaving its context aside."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.formats.intervals import contains, overlaps
from clonesmith.formats.tracks import read_track

DEFAULT_TIMING_STRENGTH = 0.25  # the log of the rate falls by this for each standard deviation of earliness
_FURTHEST_DEVIATION = 3  # so that an outlier of the track does not become a hotspot
_BATCH_PLACES = 1 << 18
_BATCH_BASES = 1 << 24

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Landscape:
    """Sorted (n, 2) pieces of places, each with a rate above 0 for all of its bases."""

    pieces: np.ndarray
    rates: np.ndarray

    @property
    def widths(self) -> np.ndarray:
        return self.pieces[:, 1] - self.pieces[:, 0]

    def rates_at(self, places: np.ndarray) -> np.ndarray:
        return self.rates[np.searchsorted(self.pieces[:, 0], places, side="right") - 1]

    def scaled(self, bins: np.ndarray, factors: np.ndarray, elsewhere: float) -> Self:
        """With the rates in sorted, disjoint `bins` multiplied by their factors."""
        edges = np.sort(np.concatenate([self.pieces.ravel(), bins.ravel()]), kind="stable")
        pieces = np.column_stack([edges[:-1], edges[1:]])
        pieces = pieces[(edges[1:] > edges[:-1]) & contains(self.pieces, edges[:-1])]
        starts = pieces[:, 0]
        nearest = np.searchsorted(bins[:, 0], starts, side="right") - 1
        factor = np.append(factors, elsewhere)[np.where(contains(bins, starts), nearest, -1)]
        rates = self.rates_at(starts) * factor
        return type(self)(pieces[rates > 0], rates[rates > 0])

    def within(self, start: int, end: int) -> Self:
        first = np.searchsorted(self.pieces[:, 1], start, side="right")
        last = np.searchsorted(self.pieces[:, 0], end) if start < end else first
        return type(self)(self.pieces[first:last].clip(start, end), self.rates[first:last])

    def split(self, longest: int) -> Self:
        parts = -(-self.widths // longest)
        starts = np.repeat(self.pieces[:, 0], parts) + longest * counting(parts)
        ends = np.minimum(starts + longest, np.repeat(self.pieces[:, 1], parts))
        return type(self)(np.column_stack([starts, ends]), np.repeat(self.rates, parts))

    def sample(self, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Independent places by rate, in ascending batches that each need little memory."""
        widths = self.widths
        masses = self.rates * widths
        counts = rng.multinomial(count, masses / masses.sum())
        batch = np.cumsum(counts) // _BATCH_PLACES + np.cumsum(widths * (counts > 0)) // _BATCH_BASES
        for members in np.split(np.arange(len(batch)), np.flatnonzero(np.diff(batch)) + 1):
            chosen = np.repeat(members, counts[members])
            if len(chosen):
                offsets = (rng.random(len(chosen)) * widths[chosen]).astype(np.int64)
                yield np.sort(self.pieces[chosen, 0] + offsets)


def counting(lengths: np.ndarray) -> np.ndarray:
    """0, 1, ... up to each length in turn."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def read_landscape(
    contigs: Contigs,
    regions: np.ndarray,
    timing: Path | None,
    strength: float | None,
    weights: Sequence[Path],
) -> Landscape:
    """The regions under a replication-timing track and tracks of weights. A gap in a track is average."""
    landscape = Landscape(regions, np.ones(len(regions)))
    for number, path in enumerate((timing, *weights)):
        if path is None:
            continue
        track = read_track(path, contigs)
        if not overlaps(regions, *track.bins.T).any():
            log.warning("%s has no value in the regions, so it changes nothing", path)
        if number == 0:
            earliness = (track.values - track.mean) / (track.deviation or 1)
            earliness = earliness.clip(-_FURTHEST_DEVIATION, _FURTHEST_DEVIATION)
            slope = DEFAULT_TIMING_STRENGTH if strength is None else strength
            landscape = landscape.scaled(track.bins, np.exp(-slope * earliness), 1)
            continue
        if (track.values < 0).any():
            where = contigs.position_text(int(track.bins[track.values.argmin(), 0]))
            raise InputError(f"{path} is negative at {where}; weights are relative rates, from 0 up")
        landscape = landscape.scaled(track.bins, track.values, track.mean)
        if not len(landscape.pieces):
            raise InputError(f"{path} gives weight 0 to all of the regions, so nothing could mutate")
    return landscape
