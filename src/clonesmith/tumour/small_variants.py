"""A design's SNVs, doublets and indels, each put on one copy in the clone where it arises."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.formats.alleles import left_align, trim
from clonesmith.formats.reference import Reference
from clonesmith.tumour.channels import classify
from clonesmith.tumour.design import Design, RandomVariants, Variant
from clonesmith.tumour.host import Host, MutationInputs
from clonesmith.tumour.karyotype import Impossible, Karyotype
from clonesmith.tumour.mutagenesis import Mutagenesis, Request
from clonesmith.tumour.structural import pick_copy
from clonesmith.tumour.trees import Ancestry

_INDEL_MARGIN = 5  # of bases free from other variants, so that a random indel has one spelling
_FIT = "lower `count` (`clonesmith design --regions` fits a preset to a donor)"
_ROUNDS = 10
_MOST_WEIGHT = 4  # times the ploidy: beyond it, more copies draw no more variants


class SmallVariant(NamedTuple):
    """In left-aligned VCF form. `clone` and `event` are indexes in the design; `age` numbers the copy."""

    place: int
    ref: bytes
    alt: bytes
    haplotype: int
    copy: int
    age: int
    clone: int
    event: int


class Pending(NamedTuple):
    """An event, with the karyotype that it happens in."""

    clone: int
    number: int
    event: Variant | RandomVariants
    karyotype: Karyotype


@dataclass
class _Quota:
    """What a random event still needs, and the channels that it has lost to occupied sites."""

    pending: Pending
    request: Request
    most_weight: int
    needed: int
    owed: Counter[object] = field(default_factory=Counter)


@contextmanager
def refusing(design: Design, clone: int, event: int) -> Iterator[None]:
    try:
        yield
    except (Impossible, InputError) as error:
        raise design.refuse(clone, event, str(error)) from error


def spell(host: Host, event: Variant) -> tuple[int, bytes, bytes]:
    """An explicit variant's place, REF and ALT, checked and left-aligned."""
    assert host.reference is not None
    place, ref, alt = host.position(event.position), event.ref.encode(), event.alt.encode()
    found = host.reference.fetch(place, place + len(ref))
    if found != ref:
        raise Impossible(
            f"the reference has {found.decode()} at {event.position}, not {event.ref}; correct `ref`"
        )
    if ref == alt:
        raise Impossible("ref and alt are the same")
    return left_align(host.reference, place, ref, alt)


def free_haplotypes(host: Host, place: int, ref: bytes, alt: bytes) -> list[int]:
    """Those of 1 and 2 on which no germline variant changes the same bases."""
    own = set(footprint(place, ref, alt))
    nearby = (host.haplotypes.variants(place - 1_000, place + len(ref), side) for side in (0, 1))
    return [
        haplotype
        for haplotype, germline in enumerate(nearby, 1)
        if all(own.isdisjoint(footprint(*each)) for each in germline)
    ]


class VariantPlacer:
    def __init__(self, design: Design, host: Host, reference: Reference, inputs: MutationInputs) -> None:
        self.design, self.host, self.reference, self.inputs = design, host, reference, inputs
        self.rng = np.random.default_rng([design.seed, *b"small variants"])
        self.variants: list[SmallVariant] = []
        self.spectrum: Counter[str] = Counter()  # SNVs asked in each SBS96 channel
        self._occupied: set[int] = set()

    def place_explicit(self, events: Sequence[Pending], clones: Ancestry, copies: Ancestry) -> None:
        """`clones` is by index in the design."""
        on_base: dict[int, list[SmallVariant]] = defaultdict(list)
        for clone, number, event, karyotype in events:
            if not isinstance(event, Variant):
                continue
            with refusing(self.design, clone, number):
                place, ref, alt = spell(self.host, event)
                free = free_haplotypes(self.host, place, ref, alt)
                if not free or event.haplotype not in (None, *free):
                    raise Impossible("the donor has a germline variant there on that haplotype; move it")
                haplotype = free[0] if len(free) == 1 else event.haplotype
                segment, age = pick_copy(karyotype, place, haplotype, event.nth_copy, self.rng)
                variant = SmallVariant(place, ref, alt, segment.haplotype, segment.copy, age, clone, number)
                for half_base in footprint(place, ref, alt):
                    for other in on_base[half_base]:
                        label = self.design.event_label(other.clone, other.event)
                        if other[:3] == variant[:3]:
                            raise Impossible(
                                f"{label} is the same variant; for two copies, follow it with a gain"
                            )
                        if clones.related(other.clone, clone) and copies.related(other.copy, variant.copy):
                            raise Impossible(f"it overlaps {label} on the same copy; move one, or join them")
                    on_base[half_base].append(variant)
            self._keep(variant)

    def place_random(self, events: Sequence[Pending]) -> None:
        wanted = [each for each in events if isinstance(each.event, RandomVariants)]
        if not wanted and not self.inputs.paths():
            return
        source = Mutagenesis(
            self.reference,
            self.host.regions,
            signature_tables=self.inputs.signature_tables,
            replication_timing=self.inputs.replication_timing,
            timing_strength=self.design.replication_timing_strength,
            weight_tracks=self.inputs.weight_tracks,
        )
        self._check_room(wanted)
        most_copies = {
            karyotype: karyotype.most_copies() for karyotype in {each.karyotype for each in wanted}
        }
        quotas = [self._quota(source, each, most_copies[each.karyotype]) for each in wanted]
        germline = intervals.merge(self.host.haplotypes.germline.spans())
        for attempt in range(_ROUNDS):
            quotas = [quota for quota in quotas if quota.needed]
            keep_spectrum = attempt < _ROUNDS // 2
            surplus = 3 ** (attempt % (_ROUNDS // 2)) * (1.2 if attempt < _ROUNDS // 2 else 4)
            requests = [
                quota.request._replace(
                    count=min(int(surplus * quota.needed * _odds(quota)) + 4, _most_draws(quota))
                )
                for quota in quotas
            ]
            for quota, drawn in zip(quotas, self._draw(source, quotas, requests), strict=True):
                self._fill(quota, drawn, germline, keep_spectrum)
        for quota in quotas:
            if quota.needed:
                asked = quota.request.count
                cause = f"only {asked - quota.needed:,} of {asked:,} fit on the copies in the regions; {_FIT}"
                raise self.design.refuse(quota.pending.clone, quota.pending.number, cause)

    def _check_room(self, events: Sequence[Pending]) -> None:
        room = intervals.total_length(self.host.regions)
        for clone, number, event, _ in events:
            assert isinstance(event, RandomVariants)
            room -= event.count * (2 * _INDEL_MARGIN + 2 if event.type == "indels" else 1)
            if room < 0:
                raise self.design.refuse(
                    clone, number, f"the regions have no room for so many variants; {_FIT}"
                )

    def _quota(self, source: Mutagenesis, pending: Pending, most_copies: int) -> _Quota:
        event = pending.event
        assert isinstance(event, RandomVariants)
        with refusing(self.design, pending.clone, pending.number):
            source.check(event.type, event.signatures)
            span = self.host.region(event.region) if event.region else None
        if event.type == "snvs":
            for channel, share in source.spectrum(event.type, event.signatures).items():
                self.spectrum[channel] += share * event.count  # type: ignore[assignment]
        most_weight = min(most_copies, _MOST_WEIGHT * 2 << pending.karyotype.doublings)
        return _Quota(
            pending, Request(event.type, event.signatures, event.count, span), most_weight, event.count
        )

    def _draw(
        self, source: Mutagenesis, quotas: Sequence[_Quota], requests: Sequence[Request]
    ) -> list[list[tuple[int, bytes, bytes]]]:
        try:
            return source.draw(requests, self.rng)
        except InputError:
            for quota in quotas:  # to name the event
                with refusing(self.design, quota.pending.clone, quota.pending.number):
                    source.draw([quota.request._replace(count=1)], self.rng)
            raise

    def _fill(
        self,
        quota: _Quota,
        drawn: Sequence[tuple[int, bytes, bytes]],
        germline: np.ndarray,
        keep_spectrum: bool,
    ) -> None:
        """Accept draws in proportion to the copies at their place, since every copy mutates alike.

        Rare motifs fill up first. So in a large event, a draw that lands on an occupied site is made good from its
        own channel.
        """
        clone, number, event, karyotype = quota.pending
        margin = _INDEL_MARGIN if quota.request.kind == "indels" else 0
        spans = np.array([(place - margin, place + len(ref) + margin) for place, ref, _ in drawn]).reshape(
            -1, 2
        )
        on_germline = intervals.overlaps(germline, *spans.T).tolist()
        tickets = self.rng.integers(max(quota.most_weight, 1), size=len(drawn)).tolist()
        picks = self.rng.random(len(drawn)).tolist()
        keep_spectrum &= quota.request.count >= 500
        haplotype = None if event.haplotype is None else event.haplotype - 1
        owed = quota.owed.total() if keep_spectrum else 0
        for (place, ref, alt), span, taken, ticket, pick in zip(
            drawn, spans.tolist(), on_germline, tickets, picks, strict=True
        ):
            if not quota.needed:
                return
            copies = karyotype.copies_at(place, haplotype)
            if ticket >= len(copies):
                continue
            taken = taken or not self._occupied.isdisjoint(range(*span))
            if owed == quota.needed:
                if taken or not quota.owed[channel := classify(self.reference, place, ref, alt)]:
                    continue
                quota.owed[channel] -= 1
                owed -= 1
            elif taken:
                if keep_spectrum:
                    quota.owed[classify(self.reference, place, ref, alt)] += 1
                    owed += 1
                continue
            segment = copies[int(pick * len(copies))]
            age = sum(each.haplotype == segment.haplotype and each.born <= segment.born for each in copies)
            self._keep(SmallVariant(place, ref, alt, segment.haplotype, segment.copy, age, clone, number))
            quota.needed -= 1

    def _keep(self, variant: SmallVariant) -> None:
        margin = 0 if len(variant.ref) == len(variant.alt) else _INDEL_MARGIN
        self._occupied.update(range(variant.place - margin, variant.place + len(variant.ref) + margin))
        self.variants.append(variant)


def _most_draws(quota: _Quota) -> int:
    """In one round; it bounds the time that a design with too many variants takes to be refused."""
    return int(2 * quota.request.count * _odds(quota)) + 20_000


def _odds(quota: _Quota) -> float:
    """How many draws it takes for one to pass, at the usual copy number."""
    usual = (1 if quota.pending.event.haplotype else 2) << quota.pending.karyotype.doublings
    return max(quota.most_weight / usual, 1)


def footprint(place: int, ref: bytes, alt: bytes) -> range:
    """The bases that a variant changes, doubled, so that an insertion can take the gap between two."""
    place, ref, _ = trim(place, ref, alt)
    return range(2 * place, 2 * (place + len(ref)) - 1) if ref else range(2 * place - 1, 2 * place)
