"""A genome's contigs, and places on it.

A *place* is one integer, the contig's index times 2**32 plus a 0-based position, so that places sort as a
BAM does and intervals on different contigs never touch.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from clonesmith.formats.contigs import ContigKey, key_for

CONTIG_SHIFT = 32
POSITION_MASK = (1 << CONTIG_SHIFT) - 1
UNPLACED = 1 << 60  # after every contig


def place_of(contig: int, position: int) -> int:
    return contig << CONTIG_SHIFT | position


class Contigs:
    """Names and lengths, in order."""

    def __init__(self, names: Sequence[str], lengths: Sequence[int]) -> None:
        self.names = list(names)
        self.lengths = list(lengths)
        self._exact = {name: index for index, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def key(self) -> ContigKey:
        return key_for(self.names)

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {self.key(name): index for name, index in reversed(self._exact.items())}

    def find(self, name: str) -> int | None:
        """The index of a contig under any usual spelling (`20`, `chr20`)."""
        index = self._exact.get(name)
        return self._by_key.get(self.key(name)) if index is None else index

    def span(self, contig: int) -> tuple[int, int]:
        return place_of(contig, 0), place_of(contig, self.lengths[contig])

    def locate(self, place: int) -> tuple[str, int]:
        """The contig's name and the 1-based position."""
        return self.names[place >> CONTIG_SHIFT], (place & POSITION_MASK) + 1

    def position_text(self, place: int) -> str:
        return "{}:{}".format(*self.locate(place))

    def region_text(self, start: int, end: int) -> str:
        return f"{self.position_text(start)}-{end & POSITION_MASK}"

    def place_spans(self, spans: Iterable[tuple[str, int, int]]) -> np.ndarray:
        """As `place_intervals`, from rows of a contig, a 0-based start and an end."""
        by_contig: dict[str, list[tuple[int, int]]] = {}
        for name, start, end in spans:
            by_contig.setdefault(name, []).append((max(start, 0), end))
        return self.place_intervals({name: np.array(ends) for name, ends in by_contig.items()})

    def name_spans(self, spans: np.ndarray) -> tuple[tuple[str, int, int], ...]:
        """The reverse of `place_spans`."""
        return tuple(
            (self.names[start >> CONTIG_SHIFT], start & POSITION_MASK, end & POSITION_MASK)
            for start, end in spans.tolist()
        )

    def place_intervals(self, intervals: Mapping[str, np.ndarray]) -> np.ndarray:
        """Per-contig intervals as one sorted (n, 2) array of places, without what lies off these contigs."""
        parts = [np.empty((0, 2), np.int64)]
        for name, spans in intervals.items():
            contig = self.find(name)
            if contig is not None:
                parts.append(np.minimum(spans, self.lengths[contig]) + place_of(contig, 0))
        placed = np.concatenate(parts)
        placed = placed[placed[:, 0] < placed[:, 1]]
        return placed[np.argsort(placed[:, 0], kind="stable")]
