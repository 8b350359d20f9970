"""The human genome builds, as chromosome lengths with made-up bases."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache

import numpy as np

from clonesmith.errors import UsageError
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK, Contigs
from clonesmith.formats.reference import Reference

_CHROMOSOMES = (*map(str, range(1, 23)), "X", "Y")
# fmt: off
_BUILDS = {
    "GRCh37": ("", (
        249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022,
        141213431, 135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753,
        81195210, 78077248, 59128983, 63025520, 48129895, 51304566, 155270560, 59373566,
    )),
    "GRCh38": ("chr", (
        248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636,
        138394717, 133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345,
        83257441, 80373285, 58617616, 64444167, 46709983, 50818468, 156040895, 57227415,
    )),
}
# fmt: on
_PERIOD = 262_139  # a prime, so that no two contigs start alike
_REPEAT_UNITS = (1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8)


def build_contigs(name: str) -> Contigs:
    """GRCh37's chromosomes are named 1, 2, ... and GRCh38's chr1, chr2, ..."""
    for build, (prefix, lengths) in _BUILDS.items():
        if build.lower() == name.lower():
            return Contigs([prefix + chromosome for chromosome in _CHROMOSOMES], lengths)
    raise UsageError(f"no built-in genome is named {name!r}; choose {' or '.join(_BUILDS)}, or give a FASTA")


@cache
def _pattern() -> bytes:
    """Random bases with many short tandem repeats, so that every channel of every signature has sites."""
    rng = np.random.default_rng([*b"stand-in"])
    letters = np.frombuffer(b"ACGT", np.uint8)[rng.integers(4, size=_PERIOD)].tobytes()
    starts = range(0, _PERIOD - 64, 64)
    units = rng.choice(_REPEAT_UNITS, len(starts))
    lengths = rng.integers(units + 1, 7 * units + 1)
    bases = bytearray(letters)
    for start, unit, length in zip(starts, units.tolist(), lengths.tolist(), strict=True):
        bases[start : start + length] = (letters[start : start + unit] * 7)[:length]
    return bytes(bases)


class StandIn(Reference):
    """One fixed pattern, repeated along every contig, except for the `trusted` (place, bases)."""

    def __init__(self, contigs: Contigs, trusted: Iterable[tuple[int, bytes]] = ()) -> None:
        self.contigs = contigs
        self._twice = _pattern() * 2
        self._trusted = {place + at: base for place, bases in trusted for at, base in enumerate(bases)}
        self._trusted_places = sorted(self._trusted)

    def has(self, contig: int) -> bool:
        return 0 <= contig < len(self.contigs)

    def fetch(self, start: int, end: int) -> bytes:
        return self.fetch_once(start, end)

    def fetch_once(self, start: int, end: int) -> bytes:
        contig = (end - 1) >> CONTIG_SHIFT
        if start >> CONTIG_SHIFT != contig or (end - 1) & POSITION_MASK >= self.contigs.lengths[contig]:
            return self._padded(start, end, contig)
        offset, size = start % _PERIOD, end - start
        bases = (self._twice if size <= _PERIOD else self._twice * (size // _PERIOD))[offset : offset + size]
        if not self._trusted:
            return bases
        changed, places = bytearray(bases), self._trusted_places
        for place in places[bisect_left(places, start) : bisect_left(places, end)]:
            changed[place - start] = self._trusted[place]
        return bytes(changed)

    def _padded(self, start: int, end: int, contig: int) -> bytes:
        """With N for what lies off the contig."""
        first, stop = self.contigs.span(contig)
        first, stop = max(first, start), min(stop, end)
        inside = self.fetch_once(first, stop) if first < stop else b""
        return (b"N" * (first - start) + inside).ljust(end - start, b"N")
