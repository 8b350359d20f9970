"""From a design to its clones' genomes. Nothing that is drawn here depends on depth."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.tumour import structural
from clonesmith.tumour.design import (
    MAX_COPIES,
    AnyEvent,
    Design,
    Insertion,
    Join,
    RandomRearrangements,
    RandomVariants,
    Translocation,
    Variant,
)
from clonesmith.tumour.host import Host, MutationInputs
from clonesmith.tumour.karyotype import Impossible, Karyotype, germline_karyotype
from clonesmith.tumour.model import Change, Junction, Tumour
from clonesmith.tumour.processes import Processes
from clonesmith.tumour.segments import Breakends
from clonesmith.tumour.small_variants import Pending, VariantPlacer, refusing, spell
from clonesmith.tumour.trees import Ancestry


def grow_tumour(design: Design, host: Host, inputs: MutationInputs | None = None) -> Tumour:
    """Apply every clone's events to its parent's genome; InputError for one that cannot be made."""
    normal = germline_karyotype(
        map(host.contigs.span, _modelled_contigs(design, host)), host.haploid.tolist()
    )
    parents = design.parent_indexes()
    clones = Ancestry(parents)
    karyotypes = {-1: normal}
    pending: list[Pending] = []
    changes: list[Change] = []
    for clone in clones.preorder:
        karyotype = karyotypes[parents[clone]]
        for number, event in enumerate(design.clones[clone].events):
            if isinstance(event, Variant | RandomVariants):
                pending.append(Pending(clone, number, event, karyotype))
                continue
            with refusing(design, clone, number):
                for change, changed in _changes(design, host, karyotype, clone, number):
                    changes.append(change)
                    karyotype = changed
        karyotypes[clone] = karyotype

    tumour_karyotypes = [karyotypes[clone] for clone in range(len(parents))]
    if host.reference is None:
        return Tumour(design, host, [*tumour_karyotypes, normal], changes, [], {})
    placer = VariantPlacer(design, host, host.reference, inputs or MutationInputs())
    placer.place_explicit(pending, clones, Ancestry(normal.genealogy.parents))
    placer.place_random(pending)
    snvs = placer.spectrum.total()
    spectrum = {channel: count / snvs for channel, count in placer.spectrum.items()} if snvs else {}
    return Tumour(design, host, [*tumour_karyotypes, normal], changes, sorted(placer.variants), spectrum)


def check_events(design: Design, host: Host, inputs: MutationInputs) -> None:
    """Refuse what is wrong whatever the donor's reads are, so that a typing error does not wait for a pass."""
    processes = Processes(inputs.signature_tables)
    for clone, owner in enumerate(design.clones):
        for number, event in enumerate(owner.events):
            with refusing(design, clone, number):
                _places(host, event)
                if isinstance(event, RandomVariants):
                    processes.mix(event.type, event.signatures)
                elif isinstance(event, Variant):
                    spell(host, event)


def _changes(
    design: Design, host: Host, karyotype: Karyotype, clone: int, number: int
) -> Iterator[tuple[Change, Karyotype]]:
    # A stream for each event, so that the structure is the same with or without the small variants.
    rng = np.random.default_rng([design.seed, clone, number, *b"structure"])
    event = design.clones[clone].events[number]
    assert not isinstance(event, Variant | RandomVariants)
    if isinstance(event, RandomRearrangements):
        steps = structural.draw_rearrangements(host, karyotype, event, rng)
    else:
        steps = iter([structural.apply(host, karyotype, event, rng)])
    known = karyotype.junctions()
    for resolved, karyotype in steps:
        if resolved.type in ("gain", "wgd", "duplication") and karyotype.most_copies() > MAX_COPIES:
            raise Impossible(f"it makes more than the limit of {MAX_COPIES:,} copies of one place")
        before, known = known, karyotype.junctions()
        inserted = len(resolved.sequence) if isinstance(resolved, Insertion) else 0
        made = [
            Junction(ends, clone, _kind(resolved.type, ends), inserted)
            for ends in sorted(known.keys() - before.keys())
        ]
        yield Change(clone, number, resolved, made, karyotype.gained), karyotype


def _kind(event_type: str, ends: Breakends) -> str:
    """A lone junction is named after the event that it looks like."""
    if event_type != "junction":
        return event_type
    if ends[0].place >> CONTIG_SHIFT != ends[1].place >> CONTIG_SHIFT:
        return "translocation"
    if ends[0].keeps_left == ends[1].keeps_left:
        return "inversion"
    return "deletion" if ends[0].keeps_left else "duplication"


def _modelled_contigs(design: Design, host: Host) -> list[int]:
    """Those with regions or events. Every other contig just follows the WGDs."""
    contigs = set(np.unique(host.regions[:, 0] >> CONTIG_SHIFT).tolist())
    for clone in design.clones:
        for event in clone.events:
            with suppress(Impossible):  # refused with its line when its turn comes
                contigs.update(place >> CONTIG_SHIFT for place in _places(host, event))
    absent_y = host.contigs.find("Y") if host.sex == "female" else None
    with_regions = absent_y is not None and (host.regions[:, 0] >> CONTIG_SHIFT == absent_y).any()
    return sorted(contigs if with_regions else contigs - {absent_y})


def _places(host: Host, event: AnyEvent) -> list[int]:
    if isinstance(event, Translocation | Join):
        return [host.position(text) for text in event.positions]
    if isinstance(event, Variant | Insertion):
        return [host.position(event.position)]
    region = getattr(event, "region", None)
    return [host.region(region)[0]] if region else []
