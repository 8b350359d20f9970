"""The molecule that a fragment is taken to come from: one copy in one population, and what is joined to it."""

from typing import NamedTuple

import numpy as np

from clonesmith.formats.alleles import trim
from clonesmith.simulate.strand import Strand
from clonesmith.tumour.model import Tumour
from clonesmith.tumour.segments import GAP, Segment, breakends, flip

LEFT, RIGHT = 0, 1


class Beyond(NamedTuple):
    """What lies past one end of a template, reading away from it."""

    strand: Strand
    junctions: list[tuple[int, int]]  # how many bases lie before each, and its index in the tumour
    free_end: int  # how many lie before the molecule ends; the reference stands in for the rest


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

    def _walk(self, segments: tuple[Segment, ...], reach: int) -> Beyond:
        parts: list[Strand] = []
        junctions, previous = [], segments[0]
        for segment in segments[1:]:
            if segment is GAP or not reach:
                break
            if ends := breakends(previous, segment):
                junctions.append(
                    (sum(part.length for part in parts), self.tumour.junction_in(self.population, ends))
                )
            taken = min(reach, segment.end - segment.start)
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
        nearby = np.arange(*tumour.variant_table.place.searchsorted(bounds))
        return nearby[tumour.carries(self.population, segment.copy, nearby)].tolist()
