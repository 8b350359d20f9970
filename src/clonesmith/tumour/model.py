"""A tumour's clone genomes, and the mix of cells in each sample.

A *population* is a clone's own cells, numbered as in the design; the last one is the normal cells. A *stretch*
is a run of places between neighbouring breakpoints of all the genomes together, so nothing changes within it.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from clonesmith.formats import intervals
from clonesmith.formats.alleles import trim
from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.tumour.design import NORMAL, Design
from clonesmith.tumour.host import Host
from clonesmith.tumour.karyotype import Karyotype
from clonesmith.tumour.segments import GAP, Breakends, Segment
from clonesmith.tumour.small_variants import SmallVariant
from clonesmith.tumour.structural import StructuralEvent
from clonesmith.tumour.trees import Ancestry


class Junction(NamedTuple):
    ends: Breakends
    clone: int
    kind: str  # the type of the event that made it
    inserted: int  # bases of new sequence between its ends


class Change(NamedTuple):
    """One structural event as it was made; `number` is that of the design's event."""

    clone: int
    number: int
    event: StructuralEvent
    junctions: list[Junction]
    gained: tuple[Segment, ...]


class SegmentTable(NamedTuple):
    """Every segment of every distinct karyotype, by contig, then karyotype, then age."""

    contig: np.ndarray
    karyotype: np.ndarray
    born: np.ndarray
    start: np.ndarray
    end: np.ndarray
    haplotype: np.ndarray
    copy: np.ndarray
    chromosome: np.ndarray
    position: np.ndarray  # in its chromosome


class VariantTable(NamedTuple):
    """The small variants as columns. `start` and `end` bound the reference bases that change."""

    place: np.ndarray
    start: np.ndarray
    end: np.ndarray
    haplotype: np.ndarray
    copy: np.ndarray
    clone: np.ndarray
    is_indel: np.ndarray


@dataclass(eq=False)
class Tumour:
    design: Design
    host: Host
    genomes: list[Karyotype]  # by population
    changes: list[Change]
    variants: list[SmallVariant]  # by place
    spectrum: dict[str, float]  # expected among the random SNVs

    def __post_init__(self) -> None:
        self.normal = len(self.genomes) - 1
        self.clones = Ancestry([*self.design.parent_indexes(), -1])
        self.copies = Ancestry(self.genomes[-1].genealogy.parents)
        numbers = {karyotype: number for number, karyotype in enumerate(dict.fromkeys(self.genomes))}
        self.karyotypes = list(numbers)
        self.karyotype_of = np.array([numbers[genome] for genome in self.genomes])
        self.junctions = sorted(junction for change in self.changes for junction in change.junctions)
        self.segments_on = lru_cache(maxsize=1024)(self._segments_on)

    @cached_property
    def samples(self) -> list[str]:
        """The tumour samples, then the normal if the design asks for one."""
        return [*self.design.prevalences(), *([] if self.design.depth.normal == 0 else [NORMAL])]

    @property
    def tumour_samples(self) -> list[str]:
        return [sample for sample in self.samples if sample != NORMAL]

    @cached_property
    def cells(self) -> np.ndarray:
        """The share of each sample's cells in each population."""
        rows = np.array([[*shares.values(), 1.0] for shares in self.design.prevalences().values()])
        own = rows.copy()
        np.subtract.at(own.T, self.design.parent_indexes(), rows.T[:-1])  # a root's -1 is the normal cells
        own[own < 1e-9] = 0
        if NORMAL not in self.samples:
            return own
        tumour_cells = own[0, :-1].sum()
        spill = own[0, :-1] * self.design.normal_contamination / (tumour_cells or 1)
        return np.vstack([own, np.append(spill, 1 - spill.sum())])

    @cached_property
    def segments(self) -> SegmentTable:
        rows = [
            (each.start >> CONTIG_SHIFT, number, each.born, *each[:4], chromosome, position)
            for number, karyotype in enumerate(self.karyotypes)
            for chromosome, held in enumerate(karyotype.chromosomes)
            for position, each in enumerate(held)
            if each is not GAP and not each.inserted
        ]
        return SegmentTable(*np.array(sorted(rows), np.int64).reshape(-1, 9).T.copy())

    @cached_property
    def breakpoints(self) -> np.ndarray:
        """Where each stretch starts. The last one runs on for ever."""
        return np.unique(np.concatenate([[0], self.segments.start, self.segments.end]))

    @cached_property
    def inner_breakpoints(self) -> np.ndarray:
        """Those that events made."""
        ends = [
            place for held in self.genomes[self.normal].chromosomes for each in held for place in each[:2]
        ]
        joined = [end.place + end.keeps_left for junction in self.junctions for end in junction.ends]
        return np.union1d(np.setdiff1d(self.breakpoints, [0, *ends]), np.array(joined, np.int64))

    def stretch_of(self, places: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.breakpoints, places, side="right") - 1

    @cached_property
    def modelled(self) -> np.ndarray:
        """Whether each stretch lies on a contig that has segments."""
        spans = [self.host.contigs.span(contig) for contig in np.unique(self.segments.contig).tolist()]
        return intervals.contains(np.array(spans).reshape(-1, 2), self.breakpoints)

    @cached_property
    def copy_numbers(self) -> np.ndarray:
        """By karyotype, haplotype and stretch."""
        steps = np.zeros((len(self.karyotypes), 2, len(self.breakpoints)), np.int16)
        table = self.segments
        np.add.at(steps, (table.karyotype, table.haplotype, self.stretch_of(table.start)), 1)
        np.subtract.at(steps, (table.karyotype, table.haplotype, self.stretch_of(table.end)), 1)
        counts = np.cumsum(steps, axis=2, dtype=np.int16)
        counts[:, :, ~self.modelled] = np.array([1 << each.doublings for each in self.karyotypes])[
            :, None, None
        ]
        return counts

    @cached_property
    def karyotype_cells(self) -> np.ndarray:
        """The share of each sample's cells that have each karyotype."""
        return np.array([np.bincount(self.karyotype_of, cells) for cells in self.cells])

    @cached_property
    def mean_copies(self) -> np.ndarray:
        """C(h): copies per cell, by sample, haplotype and stretch."""
        return np.einsum("sk,khi->shi", self.karyotype_cells, self.copy_numbers)

    def _segments_on(self, stretch: int, haplotype: int) -> np.ndarray:
        """Rows of `segments`."""
        table, place = self.segments, self.breakpoints[stretch]
        first, stop = table.contig.searchsorted([place >> CONTIG_SHIFT, (place >> CONTIG_SHIFT) + 1])
        holds = (table.start[first:stop] <= place) & (place < table.end[first:stop])
        return first + np.flatnonzero(holds & (table.haplotype[first:stop] == haplotype))

    def draw_copies(
        self, sample: int, stretch: int, haplotype: int, draws: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For draws in [0, 1), a population and a row of `segments`, by the weight of cells; -1 where none is."""
        rows = self.segments_on(stretch, haplotype)
        if not len(rows) or not self.mean_copies[sample, haplotype, stretch]:
            return np.full(len(draws), self.normal), np.full(len(draws), -1)
        counts = self.copy_numbers[:, haplotype, stretch][self.karyotype_of]
        weights = self.cells[sample] * counts
        reach = np.cumsum(weights)
        scaled = draws * reach[-1]
        population = np.searchsorted(reach, scaled, side="right")
        nth = (reach[population] - scaled) / self.cells[sample, population]
        first_row = np.searchsorted(self.segments.karyotype[rows], self.karyotype_of[population])
        return population, rows[first_row + np.minimum(nth.astype(np.int64), counts[population] - 1)]

    @cached_property
    def variant_table(self) -> VariantTable:
        rows = []
        for variant in self.variants:
            start, ref, alt = trim(*variant[:3])
            rows.append(
                (variant.place, start, start + len(ref), *variant[3:5], variant.clone, len(ref) != len(alt))
            )
        return VariantTable(*np.array(rows, np.int64).reshape(-1, 7).T.copy())

    @cached_property
    def longest_ref(self) -> int:
        return max((len(variant.ref) for variant in self.variants), default=0)

    def carries(
        self, population: np.ndarray | int, copy: np.ndarray | int, variant: np.ndarray
    ) -> np.ndarray:
        """Whether a copy in a population has inherited a variant, given that it holds the variant's place."""
        table = self.variant_table
        return self.clones.descends(population, table.clone[variant]) & self.copies.descends(
            copy, table.copy[variant]
        )

    def junction_in(self, population: int, ends: Breakends) -> int:
        """The index in `junctions` of one that a population has."""
        return next(
            index
            for index in self._junctions_by_ends[ends]
            if self.clones.descends(population, self.junctions[index].clone)
        )

    @cached_property
    def _junctions_by_ends(self) -> dict[Breakends, list[int]]:
        found = defaultdict(list)
        for index, junction in enumerate(self.junctions):
            found[junction.ends].append(index)
        return found
