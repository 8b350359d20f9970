"""Oriented pieces of the donor's haplotypes, and the chromosomes that they make up."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple


class Segment(NamedTuple):
    """Places from `start` to `end` on one haplotype (0 or 1).

    `copy` is a node in the genealogy of copies, and says which small variants the segment inherits. `born`
    orders the copies of a place by age. `homologue` names the chromosome copy that the segment comes from: a gain
    or a WGD makes a new one, a tandem duplication does not. A segment of `inserted` bases has no length on
    the reference.
    """

    start: int
    end: int
    haplotype: int
    copy: int = 0
    born: int = 0
    homologue: int = 0
    reverse: bool = False
    inserted: bytes = b""

    def flipped(self) -> Segment:
        return self if self is GAP else self._replace(reverse=not self.reverse)

    def runs_into(self, following: Segment) -> bool:
        """Whether the two read on as the donor's haplotype does."""
        if (
            (self.haplotype, self.reverse) != (following.haplotype, following.reverse)
            or self.inserted
            or following.inserted
        ):
            return False
        return following.end == self.start if self.reverse else self.end == following.start


GAP = Segment(0, 0, -1)  # where a loss took sequence away: the two sides have free ends, and no junction
Chromosome = tuple[Segment, ...]


class Breakend(NamedTuple):
    place: int  # the last base before the junction
    keeps_left: bool  # does the kept sequence lie at lower places?
    haplotype: int


Breakends = tuple[Breakend, Breakend]


def joins(segments: Iterable[Segment]) -> Iterator[tuple[int, Breakends]]:
    """Each junction, lower place first, with the index of the segment before it.

    Inserted bases are part of the junction between the two segments that flank them.
    """
    placed = ((index, segment) for index, segment in enumerate(segments) if not segment.inserted)
    for (index, left), (following, right) in pairwise(placed):
        if left is GAP or right is GAP or (following == index + 1 and left.runs_into(right)):
            continue
        one = Breakend(left.start if left.reverse else left.end - 1, not left.reverse, left.haplotype)
        two = Breakend(right.end - 1 if right.reverse else right.start, right.reverse, right.haplotype)
        yield index, (one, two) if one <= two else (two, one)


def flip(chromosome: Chromosome) -> Chromosome:
    return tuple(segment.flipped() for segment in reversed(chromosome))


def tidy(segments: Iterable[Segment]) -> Chromosome:
    """Without gaps at the ends or side by side."""
    kept: list[Segment] = []
    for segment in segments:
        if segment is not GAP or (kept and kept[-1] is not GAP):
            kept.append(segment)
    return tuple(kept[:-1] if kept and kept[-1] is GAP else kept)


def cut(chromosome: Chromosome, homologue: int, place: int) -> Chromosome:
    """The same chromosome, with a boundary just before `place` in each segment of one homologue."""
    pieces: list[Segment] = []
    for segment in chromosome:
        if segment.start < place < segment.end and segment.homologue == homologue:
            halves = [segment._replace(end=place), segment._replace(start=place)]
            pieces += reversed(halves) if segment.reverse else halves
        else:
            pieces.append(segment)
    return tuple(pieces)
