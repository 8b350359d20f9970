"""A design's structural events applied to a karyotype, drawing whatever the design leaves out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clonesmith.formats import intervals
from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.tumour.design import (
    CopyChange,
    Insertion,
    Join,
    RandomRearrangements,
    Rearrangement,
    Translocation,
    Wgd,
)
from clonesmith.tumour.host import Host
from clonesmith.tumour.karyotype import Impossible, Karyotype
from clonesmith.tumour.segments import Segment

StructuralEvent = CopyChange | Wgd | Rearrangement | Translocation | Join | Insertion
_TRIES = 2_000
_FLANK = 100  # of known bases on each side of a random breakpoint


class Step(NamedTuple):
    event: StructuralEvent  # with every draw resolved
    karyotype: Karyotype  # after it


def pick_copy(
    karyotype: Karyotype, place: int, haplotype: int | None, nth: int | None, rng: np.random.Generator
) -> tuple[Segment, int]:
    """One of the segments that hold a place, and its number by age on its haplotype."""
    copies = [karyotype.copies_at(place, side) if haplotype in (None, side + 1) else [] for side in (0, 1)]
    choices = [(each, age) for side in copies for age, each in enumerate(side, 1) if nth in (None, age)]
    if not choices:
        raise _no_such_copy(haplotype, nth, max(map(len, copies)))
    return choices[rng.integers(len(choices))]


def _pick_homologue(
    karyotype: Karyotype, span: tuple[int, int], event: CopyChange | Rearrangement, rng: np.random.Generator
) -> tuple[int, int, int]:
    """A homologue, its haplotype and its number by age. A drawn one is among those with most of the region."""
    sides = {
        side: karyotype.homologues_in(*span, side - 1) for side in (1, 2) if event.haplotype in (None, side)
    }
    choices = [
        (bases, homologue, side, age)
        for side, found in sides.items()
        for age, (homologue, bases) in enumerate(found.items(), 1)
        if event.nth_copy in (None, age)
    ]
    if not choices:
        raise _no_such_copy(event.haplotype, event.nth_copy, max(map(len, sides.values())))
    fullest = [choice[1:] for choice in choices if choice[0] >= 0.9 * max(choices)[0]]
    return fullest[rng.integers(len(fullest))]


def _no_such_copy(haplotype: int | None, nth: int | None, present: int) -> Impossible:
    where = f"haplotype {haplotype}" if haplotype else "either haplotype"
    if present:
        return Impossible(f"copy {nth} is asked, but {where} has only {present} there")
    return Impossible(
        f"no copy of {where} is there: an earlier event lost it, or the donor has only one X or Y"
    )


def apply(host: Host, karyotype: Karyotype, event: StructuralEvent, rng: np.random.Generator) -> Step:
    if isinstance(event, Wgd):
        return Step(event, karyotype.doubled())
    if isinstance(event, Translocation | Join):
        return _rejoin(host, karyotype, event, rng)
    if isinstance(event, Insertion):
        place = host.position(event.position)
        segment, age = pick_copy(karyotype, place, event.haplotype, event.nth_copy, rng)
        drawn = event.model_copy(update={"haplotype": segment.haplotype + 1, "nth_copy": age})
        return Step(drawn, karyotype.with_insertion(place, segment, event.sequence.encode()))
    span = host.region(event.region)
    homologue, haplotype, age = _pick_homologue(karyotype, span, event, rng)
    if isinstance(event, Rearrangement):
        changed = karyotype.rearranged(event.type, *span, homologue)
    else:
        changed = (karyotype.gain if event.type == "gain" else karyotype.loss)(*span, homologue)
    return Step(event.model_copy(update={"haplotype": haplotype, "nth_copy": age}), changed)


def _rejoin(host: Host, karyotype: Karyotype, event: Translocation | Join, rng: np.random.Generator) -> Step:
    places = [host.position(text) for text in event.positions]
    asked = zip(places, event.haplotypes or (None, None), event.copies or (None, None), strict=True)
    segments, ages = zip(*(pick_copy(karyotype, *each, rng) for each in asked), strict=True)
    breaks = list(zip(places, segments, strict=True))
    if isinstance(event, Join):
        changed = karyotype.joined(
            [(*end, sign == "+") for end, sign in zip(breaks, event.strands, strict=True)]
        )
    else:
        changed = karyotype.translocated(breaks, reciprocal=event.reciprocal, inverted=event.inverted)
    drawn = {"haplotypes": tuple(segment.haplotype + 1 for segment in segments), "copies": ages}
    return Step(event.model_copy(update=drawn), changed)


def draw_rearrangements(
    host: Host, karyotype: Karyotype, event: RandomRearrangements, rng: np.random.Generator
) -> Iterator[Step]:
    """Events whose breakpoints all lie in the regions, and each make a junction."""
    several_contigs = host.regions[0, 0] >> CONTIG_SHIFT != host.regions[-1, 0] >> CONTIG_SHIFT
    kinds = ["deletion", "duplication", "inversion", *(["translocation"] if several_contigs else [])]
    weights = {str(kind): weight for kind, weight in event.types.items()} or dict.fromkeys(kinds, 1.0)
    shares = np.array(list(weights.values())) / sum(weights.values())
    reach = np.cumsum(host.regions[:, 1] - host.regions[:, 0])

    def random_place() -> int:
        offset = rng.integers(reach[-1])
        row = reach.searchsorted(offset, side="right")
        return int(host.regions[row, 1] - reach[row] + offset)

    def attempt(kind: str) -> Step:
        first = random_place()
        size = round(np.exp(rng.uniform(*np.log(event.size))))
        last = random_place() if kind == "translocation" else first + size - 1
        if not (_is_sound(host, first) and _is_sound(host, last)):
            raise Impossible
        if (first >> CONTIG_SHIFT != last >> CONTIG_SHIFT) != (kind == "translocation"):
            raise Impossible
        concrete: StructuralEvent
        if kind == "translocation":
            positions = host.contigs.position_text(first), host.contigs.position_text(last)
            concrete = Translocation(type="translocation", positions=positions)
        else:
            concrete = Rearrangement.model_validate(
                {"type": kind, "region": host.contigs.region_text(first, last + 1)}
            )
        step = apply(host, karyotype, concrete, rng)
        if isinstance(step.event, Rearrangement):
            homologue = _pick_homologue(karyotype, (first, last + 1), step.event, rng)[0]
            ends = (karyotype.copies_at(place) for place in (first - 1, first, last, last + 1))
            if not all(any(each.homologue == homologue for each in copies) for copies in ends):
                raise Impossible
        return step

    for kind in rng.choice(list(weights), event.count, p=shares).tolist():
        for _ in range(_TRIES):
            try:
                step = attempt(kind)
            except Impossible:
                continue
            karyotype = step.karyotype
            yield step
            break
        else:
            fix = "it needs two contigs with reads" if kind == "translocation" else "lower `size` or `count`"
            raise Impossible(f"the regions have no room for a random {kind}; {fix}")


def _is_sound(host: Host, place: int) -> bool:
    if not intervals.contains(host.regions, place):
        return False
    return host.reference is None or b"N" not in host.reference.fetch(place - _FLANK, place + _FLANK)
