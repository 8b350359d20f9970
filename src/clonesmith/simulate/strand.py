"""A run of bases that remembers where each came from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clonesmith.formats.reference import reverse_complement

NONE = -1


class Strand(NamedTuple):
    """For each base: its reference place, the somatic variant that it shows, and its index in the donor's read.

    A base of a small insertion has the place of the base before it, and one of a long insertion has none.
    A deletion is shown by the bases on both sides.
    """

    bases: np.ndarray
    places: np.ndarray
    variants: np.ndarray
    origins: np.ndarray

    @classmethod
    def of(cls, bases: bytes, places: np.ndarray, variant: int = NONE) -> Strand:
        return cls(
            np.frombuffer(bases, np.uint8).copy(),
            places,
            np.full(len(bases), variant),
            np.full(len(bases), NONE),
        )

    @classmethod
    def join(cls, parts: Sequence[Strand]) -> Strand:
        return cls(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))

    @property
    def length(self) -> int:
        return len(self.bases)

    def part(self, chosen: slice | np.ndarray) -> Strand:
        return Strand(*(column[chosen] for column in self))

    def mirrored(self) -> Strand:
        bases = np.frombuffer(reverse_complement(self.bases.tobytes()), np.uint8).copy()
        return Strand(bases, self.places[::-1], self.variants[::-1], self.origins[::-1])

    def spliced(self, start: int, ref: bytes, alt: bytes, variant: int = NONE) -> Strand:
        """With a variant, given as only the bases that change. The places must ascend.

        A substitution is made in place, and leaves a sequencing error as it is.
        """
        first, stop = self.places.searchsorted((start, start + len(ref))).tolist()
        if len(ref) == len(alt):
            for index in range(first, stop):
                offset = self.places[index] - start
                if index == first or self.places[index] != self.places[index - 1]:
                    self.variants[index] = variant
                    if self.bases[index] == ref[offset]:
                        self.bases[index] = alt[offset]
            return self
        before, after = self.part(slice(first)), self.part(slice(stop, None))
        if not before.length or not after.length:
            return Strand.join([before, after])
        if not alt and variant != NONE:
            before.variants[-1] = after.variants[0] = variant
        return Strand.join([before, Strand.of(alt, np.full(len(alt), start - 1), variant), after])
