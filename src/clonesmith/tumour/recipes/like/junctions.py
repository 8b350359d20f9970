"""A caller's junctions, each on the copies that the profile makes likeliest."""

from collections.abc import Iterable, Iterator

from clonesmith.formats.junctions import Junction
from clonesmith.tumour.recipes.like.copies import Placed
from clonesmith.tumour.recipes.like.profile import Allele, Profile

NEAR_STEP = 10_000  # how far a copy-number caller's boundary may lie from the junction that made it
End = tuple[str, int, str]  # contig key, position and strand


def junction_events(junctions: Iterable[Junction], profile: Profile) -> Iterator[Placed]:
    """One with an end where no copy is left, or none that an earlier junction has not taken, is passed over."""
    taken: set[tuple[End, int, int]] = set()
    for junction in junctions:
        strands = "+-" if "." in (junction.strand1, junction.strand2) else junction.strand1 + junction.strand2
        ends = [
            (profile.key(junction.contig1), junction.position1, strands[0]),
            (profile.key(junction.contig2), junction.position2, strands[1]),
        ]
        subclones = [_subclone(profile, end) for end in ends]
        for ccf in dict.fromkeys([subclones[0] if subclones[0] == subclones[1] else 1, 1]):
            if chosen := _choose(profile, ends, ccf, taken):
                taken.update(chosen)
                _, haplotypes, copies = zip(*chosen, strict=True)
                positions = ["{}:{}".format(*junction[:2]), "{}:{}".format(*junction[3:5])]
                event = {
                    "positions": positions,
                    "strands": strands,
                    "haplotypes": haplotypes,
                    "copies": copies,
                }
                yield ccf, {"type": "junction"} | event
                break


def _sides(profile: Profile, end: End) -> list[tuple[Allele, Allele]]:
    """For each haplotype: what it has at an end, and across the nearest boundary if the end lies by one."""
    contig, position, strand = end
    outward = 1 if strand == "+" else -1
    here = profile.alleles_at(contig, position)
    beyond = (profile.alleles_at(contig, position + outward * step) for step in (1, 100, 1_000, NEAR_STEP))
    return list(zip(here, next((each for each in beyond if each != here), here), strict=True))


def _subclone(profile: Profile, end: End) -> float:
    """The clone in which the copies come to step down at an end; the trunk if there is no other."""
    sides = _sides(profile, end)
    for ccf in sorted({1, *(allele.ccf for pair in sides for allele in pair)} - {0}, reverse=True):
        if any(here.at(ccf) > beyond.at(ccf) for here, beyond in sides):
            return ccf
    return 1


def _choose(
    profile: Profile, ends: list[End], ccf: float, taken: set[tuple[End, int, int]]
) -> list[tuple[End, int, int]]:
    """For each end, the youngest free copy of the haplotype that steps down there; nothing if one has none."""
    chosen: list[tuple[End, int, int]] = []
    for end in ends:
        options = [
            (here.at(ccf) > beyond.at(ccf), bool(chosen) and chosen[0][1] == haplotype, -haplotype, copy)
            for haplotype, (here, beyond) in enumerate(_sides(profile, end), 1)
            for copy in range(1, here.at(ccf) + 1)
            if (end, haplotype, copy) not in taken and (end, haplotype, copy) not in chosen
        ]
        if not options:
            return []
        options.sort(reverse=True)
        if chosen and _folds_back(*ends):  # it joins two sister copies
            options = [each for each in options if (-each[2], each[3]) != chosen[0][1:]] or options
        chosen.append((end, -options[0][2], options[0][3]))
    return chosen


def _folds_back(one: End, other: End) -> bool:
    return (one[0], one[2]) == (other[0], other[2]) and abs(one[1] - other[1]) <= NEAR_STEP
