"""A cell's chromosomes, and the structural events that change them. Each event gives a new karyotype."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.tumour.segments import GAP, Breakends, Chromosome, Segment, cut, flip, joins, tidy


class Impossible(Exception):
    """An event that this karyotype cannot undergo."""


@dataclass
class Genealogy:
    """Who descends from whom among the copies of a whole tumour. Copies 0 and 1 are the donor's haplotypes."""

    parents: list[int] = field(default_factory=lambda: [-1, -1])
    clock: count[int] = field(default_factory=lambda: count(2))

    def replicate(
        self, originals: Sequence[Segment], *, new_homologue: bool
    ) -> dict[Segment, tuple[Segment, Segment]]:
        """Each segment's two successors. Both are new nodes, so that a later variant on one is not on the other."""
        nodes = {}
        for copy in sorted({segment.copy for segment in originals}):
            nodes[copy] = len(self.parents)
            self.parents += [copy, copy]
        ages = {age for segment in originals for age in (segment.born, segment.homologue)}
        younger = {age: next(self.clock) for age in sorted(ages)}
        return {
            segment: (
                segment._replace(copy=nodes[segment.copy]),
                segment._replace(
                    copy=nodes[segment.copy] + 1,
                    born=younger[segment.born],
                    homologue=younger[segment.homologue] if new_homologue else segment.homologue,
                ),
            )
            for segment in originals
        }


@dataclass(frozen=True, eq=False)
class Karyotype:
    """`doublings` counts the WGDs, which also apply to the contigs that are not modelled."""

    chromosomes: tuple[Chromosome, ...]
    genealogy: Genealogy
    doublings: int = 0
    gained: tuple[Segment, ...] = ()  # what the latest gain or duplication copied

    @cached_property
    def _by_contig(self) -> dict[int, list[tuple[Segment, int]]]:
        found = defaultdict(list)
        for number, chromosome in enumerate(self.chromosomes):
            for segment in chromosome:
                if segment is not GAP and not segment.inserted:
                    found[segment.start >> CONTIG_SHIFT].append((segment, number))
        return found

    def _overlapping(self, start: int, end: int) -> list[tuple[Segment, int]]:
        on_contig = self._by_contig.get(start >> CONTIG_SHIFT, ())
        return [found for found in on_contig if found[0].start < end and start < found[0].end]

    def copies_at(self, place: int, haplotype: int | None = None) -> list[Segment]:
        """The segments that hold a place, oldest first."""
        found = (segment for segment, _ in self._overlapping(place, place + 1))
        return sorted(
            (each for each in found if haplotype in (None, each.haplotype)), key=lambda each: each.born
        )

    def homologues_in(self, start: int, end: int, haplotype: int) -> dict[int, int]:
        """The homologues with sequence in a region, oldest first, each with the number of its bases that it has."""
        bases: dict[int, int] = {}
        reached: dict[int, int] = {}
        for segment, _ in sorted(self._overlapping(start, end)):
            if segment.haplotype == haplotype:
                first = max(segment.start, reached.get(segment.homologue, start))
                reached[segment.homologue] = max(first, min(segment.end, end))
                bases[segment.homologue] = (
                    bases.get(segment.homologue, 0) + reached[segment.homologue] - first
                )
        return dict(sorted(bases.items()))

    def most_copies(self) -> int:
        """The highest total copy number anywhere."""
        steps = sorted(
            step
            for chromosome in self.chromosomes
            for segment in chromosome
            for step in ((segment.start, 1), (segment.end, -1))
        )
        level = highest = 0
        for _, change in steps:
            level += change
            highest = max(highest, level)
        return highest

    def junctions(self) -> Counter[Breakends]:
        return Counter(ends for chromosome in self.chromosomes for _, ends in joins(chromosome))

    def doubled(self) -> Karyotype:
        segments = [
            segment for chromosome in self.chromosomes for segment in chromosome if segment is not GAP
        ]
        twins = self.genealogy.replicate(segments, new_homologue=True) | {GAP: (GAP, GAP)}
        sets = (
            tuple(twins[each][side] for each in chromosome)
            for side in (0, 1)
            for chromosome in self.chromosomes
        )
        return Karyotype(tuple(sets), self.genealogy, self.doublings + 1)

    def gain(self, start: int, end: int, homologue: int) -> Karyotype:
        """Another copy of all that a homologue has in a region, junctions inside it included, with free ends."""
        holders = self._cut_out(start, end, homologue)
        inside = [each for held in holders.values() for each in held if _within(each, start, end, homologue)]
        twins = self.genealogy.replicate(inside, new_homologue=True)
        kept = [
            tuple(twins[each][0] if each in twins else each for each in held) for held in holders.values()
        ]
        extra = [tidy(twins[each][1] if each in twins else GAP for each in held) for held in holders.values()]
        return self._replacing(holders, kept + extra, inside)

    def loss(self, start: int, end: int, homologue: int) -> Karyotype:
        holders = self._cut_out(start, end, homologue)
        return self._replacing(holders, (_without(held, start, end, homologue) for held in holders.values()))

    def rearranged(self, kind: str, start: int, end: int, homologue: int) -> Karyotype:
        """Break a homologue at both ends of a region, and delete, duplicate or invert what lies between.

        After earlier rearrangements, that is what the chromosome has there, whatever its coordinates. An end that
        is already lost moves inwards to the first base that is left.
        """
        present = [each for each, _ in self._overlapping(start, end) if each.homologue == homologue]
        start, end = (
            max(start, min(each.start for each in present)),
            min(end, max(each.end for each in present)),
        )
        holders = self._cut_out(start, end, homologue)
        ends = [
            (number, index, segment)
            for number, held in holders.items()
            for index, segment in enumerate(held)
            if _within(segment, start, end, homologue)
            and not segment.inserted
            and (segment.start == start or segment.end == end)
        ]
        firsts = [(number, index) for number, index, each in ends if each.start == start]
        lasts = [(number, index) for number, index, each in ends if each.end == end]
        spans = [
            (_bases(holders[number], min(one, two), max(one, two)), number, one, two)
            for number, one in firsts
            for other, two in lasts
            if number == other
        ]
        if not spans:
            if kind != "deletion":
                raise Impossible(
                    "a translocation has put its two ends on different chromosomes; move one end"
                )
            return self._deleted_across(holders, firsts[0], lasts[0], (start, end, homologue))
        _, number, one, two = min(spans)
        held = holders[number]
        # The breaks are just outside the two bases, as the reference runs.
        low, high = sorted((one + held[one].reverse, two + (not held[two].reverse)))
        before, span, after = held[:low], held[low:high], held[high:]
        if not tidy(span):
            raise Impossible("earlier events have left nothing between its two ends; move one end")
        if kind == "duplication":
            twins = self.genealogy.replicate([each for each in span if each is not GAP], new_homologue=False)
            span = tuple(twins[each][side] if each in twins else GAP for side in (0, 1) for each in span)
        else:
            span = flip(span) if kind == "inversion" else ()
        return self._replacing(
            [number], [tidy(before + span + after)], held[low:high] if kind == "duplication" else ()
        )

    def translocated(
        self, breaks: Sequence[tuple[int, Segment]], *, reciprocal: bool, inverted: bool
    ) -> Karyotype:
        """Break two chromosomes, each after a place in one of its segments, and join them crosswise."""
        numbers, sides = zip(*(self._broken(*each) for each in breaks), strict=True)
        if numbers[0] == numbers[1]:
            raise Impossible("both positions are on one chromosome; use an inversion or a deletion")
        (left, right), (other_left, other_right) = sides
        if inverted:
            other_left, other_right = flip(other_right), flip(other_left)
        products = [left + other_right, other_left + right]
        return self._replacing(numbers, map(tidy, products if reciprocal else products[:1]))

    def joined(self, ends: Sequence[tuple[int, Segment, bool]]) -> Karyotype:
        """Join two ends, each a place in a segment and whether its left side is kept. Nothing is lost.

        Two ends of one piece would close a ring, which is opened in the middle of its longest segment.
        """
        if ends[0] == ends[1]:
            raise Impossible("an end cannot be joined to itself; use two copies")
        karyotype = self
        for end in ends:
            number, kept, loose = karyotype._parted(*end)
            karyotype = karyotype._replacing([number], [tidy(kept), tidy(loose)])
        (number, first, _), (other, second, _) = (karyotype._parted(*end) for end in ends)
        if number != other:
            return karyotype._replacing([number, other], [first + flip(second)])
        at, longest = max(enumerate(first), key=lambda each: each[1].end - each[1].start)
        halves = cut((longest,), longest.homologue, (longest.start + longest.end) // 2)
        if len(halves) < 2:
            raise Impossible("its two ends are too close; move one")
        return karyotype._replacing([number], [(halves[1], *first[at + 1 :], *first[:at], halves[0])])

    def _parted(self, place: int, copy: Segment, keeps_left: bool) -> tuple[int, Chromosome, Chromosome]:
        """The chromosome with a copy of a place: its number, the kept part, which the place ends, and the rest."""
        segment, number = next(
            found
            for found in self._overlapping(place, place + 1)
            if (found[0].haplotype, found[0].born) == (copy.haplotype, copy.born)
        )
        held = self.chromosomes[number]
        if segment.reverse == keeps_left:
            held, segment = flip(held), segment.flipped()
        index = held.index(segment)
        pieces = cut((segment,), segment.homologue, place + keeps_left)
        return number, held[:index] + pieces[:1], pieces[1:] + held[index + 1 :]

    def with_insertion(self, place: int, segment: Segment, bases: bytes) -> Karyotype:
        """New sequence after a place in one segment."""
        number, (left, right) = self._broken(place, segment)
        new = segment._replace(
            start=place + 1, end=place + 1, born=next(self.genealogy.clock), reverse=False, inserted=bases
        )
        return self._replacing([number], [(*left, new, *right)])

    def _broken(self, place: int, segment: Segment) -> tuple[int, tuple[Chromosome, Chromosome]]:
        """A segment's chromosome by number, and its two parts, turned so that the place ends the first."""
        number = next(number for each, number in self._overlapping(place, place + 1) if each == segment)
        held = self.chromosomes[number]
        if segment.reverse:
            held, segment = flip(held), segment.flipped()
        index = held.index(segment)
        pieces = cut((segment,), segment.homologue, place + 1)
        return number, (held[:index] + pieces[:1], pieces[1:] + held[index + 1 :])

    def _deleted_across(
        self,
        holders: dict[int, Chromosome],
        first: tuple[int, int],
        last: tuple[int, int],
        region: tuple[int, int, int],
    ) -> Karyotype:
        """A deletion over a translocation's breakpoint joins its two flanks; what it cuts loose has free ends."""
        flanks, loose = [], []
        for (number, index), keeps_left in ((first, True), (last, False)):
            held = holders[number]
            if held[index].reverse:
                held, index = flip(held), len(held) - 1 - index
            flanks.append(held[:index] if keeps_left else held[index + 1 :])
            loose.append(held[index:] if keeps_left else held[: index + 1])
        others = [held for number, held in holders.items() if number not in (first[0], last[0])]
        products = [flanks[0] + flanks[1], *loose, *others]
        return self._replacing(holders, (_without(held, *region) for held in products))

    def _cut_out(self, start: int, end: int, homologue: int) -> dict[int, Chromosome]:
        """By number, the chromosomes with part of a homologue's region, cut at the region's ends."""
        numbers = sorted(
            {number for each, number in self._overlapping(start, end) if each.homologue == homologue}
        )
        return {
            number: cut(cut(self.chromosomes[number], homologue, start), homologue, end) for number in numbers
        }

    def _replacing(
        self, numbers: Iterable[int], products: Iterable[Chromosome], gained: Iterable[Segment] = ()
    ) -> Karyotype:
        gone = set(numbers)
        kept = [chromosome for number, chromosome in enumerate(self.chromosomes) if number not in gone]
        return Karyotype((*kept, *filter(None, products)), self.genealogy, self.doublings, tuple(gained))


def _within(segment: Segment, start: int, end: int, homologue: int) -> bool:
    return (
        segment is not GAP
        and segment.homologue == homologue
        and start <= segment.start
        and segment.end <= end
    )


def _bases(chromosome: Chromosome, first: int, last: int) -> int:
    return sum(segment.end - segment.start for segment in chromosome[first : last + 1])


def _without(chromosome: Chromosome, start: int, end: int, homologue: int) -> Chromosome:
    return tidy(GAP if _within(segment, start, end, homologue) else segment for segment in chromosome)


def germline_karyotype(spans: Iterable[tuple[int, int]], haploid: Sequence[Sequence[int]]) -> Karyotype:
    """Both haplotypes of each contig's span, but only the first in the haploid stretches."""
    chromosomes = []
    for start, end in spans:
        second: Chromosome = (Segment(start, end, 1, 1, 1, 1),)
        for first, last in haploid:
            second = _without(cut(cut(second, 1, first), 1, last), first, last, 1)
        chromosomes += [(Segment(start, end, 0),), second]
    return Karyotype(tuple(filter(None, chromosomes)), Genealogy())
