"""The molecule that a fragment is taken to come from: one copy in one population, and what is joined to it."""

from typing import NamedTuple

import numpy as np

from clonesmith.formats.alleles import trim
from clonesmith.simulate.strand import NONE, Strand
from clonesmith.tumour.model import Tumour
from clonesmith.tumour.segments import GAP, Segment, flip, joins

LEFT, RIGHT = 0, 1


class Beyond(NamedTuple):
    """What lies past one end of a template, reading away from it."""

    strand: Strand
    junctions: list[tuple[int, int]]  # how many bases lie before each, and its index in the tumour
    free_end: int  # how many lie before the molecule ends; the reference stands in for the rest


class Molecule(NamedTuple):
    strand: Strand
    junctions: set[int]


class Template:
    """From `low` to `high` the molecule reads as the donor's haplotype does, apart from its small variants."""

    def __init__(self, tumour: Tumour, population: int, row: int) -> None:
        self.tumour, self.population = tumour, population
        chromosome = tumour.genomes[population].chromosomes[tumour.segments.chromosome[row]]
        first = last = int(tumour.segments.position[row])
        if chromosome[first].reverse:
            chromosome = flip(chromosome)
            first = last = len(chromosome) - 1 - first
        while first and chromosome[first - 1].runs_into(chromosome[first]):
            first -= 1
        while last + 1 < len(chromosome) and chromosome[last].runs_into(chromosome[last + 1]):
            last += 1
        self._own = chromosome[first : last + 1]
        self._sides = chromosome[: first + 1], chromosome[last:]
        self._beyond: dict[int, Beyond] = {}
        self._latest: tuple[tuple[int, ...], list[int]] = (), []
        self.low, self.high, self.haplotype = self._own[0].start, self._own[-1].end, self._own[0].haplotype

    def is_joined(self, side: int) -> bool:
        """Whether there is a junction at one end, and not a free end."""
        held = self._sides[side]
        return len(held) > 1 and held[1 if side == RIGHT else -2] is not GAP

    def variants(self, low: int, high: int) -> list[int]:
        """The small variants that it carries on or beside some places, in order."""
        return [variant for segment in self._own for variant in self._carried(segment, low, high)]

    def haplotype_strand(self, low: int, high: int, haplotype: int) -> Strand:
        """The donor's own bases."""
        host = self.tumour.host
        assert host.reference is not None
        strand = Strand.of(host.reference.fetch(low, high), np.arange(low, high))
        for variant in host.haplotypes.variants(low, high, haplotype):
            strand = strand.spliced(*trim(*variant))
        return strand

    def with_variants(self, strand: Strand, variants: list[int]) -> Strand:
        for variant in variants:
            strand = strand.spliced(*trim(*self.tumour.variants[variant][:3]), variant)
        return strand

    def beyond(self, side: int, length: int) -> Beyond:
        """At least `length` bases."""
        reach = length
        while side not in self._beyond or self._beyond[side].strand.length < length:
            reach = 2 * reach + 500  # room for deletions, and for the next reads
            self._beyond[side] = self._walk(
                self._sides[RIGHT] if side == RIGHT else flip(self._sides[LEFT]), reach
            )
        return self._beyond[side]

    def molecule(self, anchor: int, offset: int, length: int) -> Molecule:
        """The bases from `offset` bases after a place on it, wherever they lead."""
        reach = abs(offset) + length
        while True:
            reach += reach // 2
            low, high = max(self.low, anchor - reach), min(self.high, anchor + reach)
            own = self.with_variants(
                self.haplotype_strand(low, high, self.haplotype), self.variants(low, high)
            )
            first = int(own.places.searchsorted(anchor)) + offset
            before, after = max(-first, 0), max(first + length - own.length, 0)
            if (not before or low == self.low) and (not after or high == self.high):
                break
        parts = [own]
        junctions: set[int] = set()
        for side, needed, unused in ((LEFT, before, before - length), (RIGHT, after, after - length)):
            if needed:
                beyond = self.beyond(side, needed)
                part = beyond.strand.part(slice(needed))
                parts = [part.mirrored(), *parts] if side == LEFT else [*parts, part]
                for at, index in beyond.junctions:  # an insertion has a second edge
                    edges = (at, at + self.tumour.junctions[index].inserted)
                    junctions.update(index for edge in edges if unused < edge < needed)
        return Molecule(Strand.join(parts).part(slice(first + before, first + before + length)), junctions)

    def insertion_beside(self, place: int) -> int | None:
        """The junction that starts right beside a place at one end."""
        side = RIGHT if place == self.high - 1 else LEFT if place == self.low else None
        return None if side is None else dict(self.beyond(side, 1).junctions).get(0)

    def _walk(self, segments: tuple[Segment, ...], reach: int) -> Beyond:
        parts: list[Strand] = []
        junctions, previous, joined = [], segments[0], joins(segments)
        ahead = next(joined, None)
        for index, segment in enumerate(segments[1:]):
            if segment is GAP or not reach:
                break
            if ahead and ahead[0] == index:
                junctions.append(
                    (sum(part.length for part in parts), self.tumour.junction_in(self.population, ahead[1]))
                )
                ahead = next(joined, None)
            taken = min(reach, len(segment.inserted) or segment.end - segment.start)
            if segment.inserted:
                part = Strand.of(
                    segment.inserted[-taken:] if segment.reverse else segment.inserted[:taken],
                    np.full(taken, NONE),
                )
            else:
                low = segment.end - taken if segment.reverse else segment.start
                part = self.haplotype_strand(low, low + taken, segment.haplotype)
                part = self.with_variants(part, self._carried(segment, low, low + taken))
            parts.append(part.mirrored() if segment.reverse else part)
            reach, previous = reach - taken, segment
        free_end = sum(part.length for part in parts)
        if reach:
            low = previous.start - reach if previous.reverse else previous.end
            rest = self.haplotype_strand(low, low + reach, previous.haplotype)
            parts.append(rest.mirrored() if previous.reverse else rest)
        return Beyond(Strand.join(parts), junctions, free_end)

    def _carried(self, segment: Segment, low: int, high: int) -> list[int]:
        tumour = self.tumour
        if segment.end <= low - tumour.longest_ref or high <= segment.start:
            return []
        bounds = max(low - tumour.longest_ref, segment.start), min(high, segment.end)
        asked = segment.copy, *tumour.variant_table.place.searchsorted(bounds).tolist()
        if asked != self._latest[0]:  # one read after another asks the same
            nearby = np.arange(*asked[1:])
            self._latest = asked, nearby[tumour.carries(self.population, segment.copy, nearby)].tolist()
        return self._latest[1]
