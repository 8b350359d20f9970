"""Adapting a design made for a whole human genome to the contigs and regions that a donor has."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.bed import read_bed
from clonesmith.formats.contigs import is_autosome
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK, Contigs
from clonesmith.formats.intervals import merge, total_length
from clonesmith.formats.reference import Reference
from clonesmith.tumour.design import CopyChange, Design, RandomRearrangements, RandomVariants
from clonesmith.tumour.landscape import Landscape
from clonesmith.tumour.sites import Territory

BASES_PER_VARIANT = 200
BASES_PER_REARRANGEMENT = 20_000
_SMALLEST_REARRANGEMENT = 50
_PROBES = 100


@dataclass(frozen=True)
class Target:
    """Where a donor has reads: merged (n, 2) places on its contigs."""

    contigs: Contigs
    regions: np.ndarray


def read_target(reference: Path | None, regions: Path | None) -> Target:
    """From a BED file, or else from the known bases of a FASTA; with both, the BED on the FASTA's contigs."""
    bed = read_bed(regions) if regions else {}
    if reference is None:
        contigs = Contigs(list(bed), [POSITION_MASK] * len(bed))
        return Target(contigs, merge(contigs.place_intervals(bed)))
    with tempfile.TemporaryDirectory() as scratch:
        fasta = Reference(reference, Path(scratch))
        places = merge(fasta.contigs.place_intervals(bed)) if bed else _known_bases(fasta)
    if not len(places):
        raise InputError(
            f"{regions} lies on none of the contigs of {reference}; give regions of that genome"
            if bed
            else f"{reference} holds only N; give the donor's reference"
        )
    return Target(fasta.contigs, places)


def _known_bases(reference: Reference) -> np.ndarray:
    """Whole contigs, unless a glance shows much N: only then is it worth reading them all."""
    spans = merge([reference.contigs.span(contig) for contig in range(len(reference.contigs))])
    territory = Territory(reference, Landscape(spans, np.ones(len(spans))))
    probes = np.concatenate(list(territory.landscape.sample(_PROBES, np.random.default_rng(0))))
    bases, at = territory.read(probes)
    if np.mean(bases[at] == ord("N")) > 0.25:
        territory.drop_gaps()
    return merge(territory.landscape.pieces)


def fit_design(design: Design, target: Target) -> Design:
    """A copy of a preset or random design whose events fit the target and lie inside it."""
    fitted = design.model_copy(deep=True)
    events = [event for clone in fitted.clones for event in clone.events]
    size = total_length(target.regions)
    small = [event for event in events if isinstance(event, RandomVariants)]
    scale = _scale_counts(small, size / BASES_PER_VARIANT)
    stretches = _place_changes([event for event in events if isinstance(event, CopyChange)], target)
    # Small beside the regions, and beside any stretch, which a deletion must not take from a later event.
    longest = min(
        [int(np.diff(target.regions).max()) // 10, *((end - start) // 4 for start, end in stretches)]
    )
    rearrangements = [event for event in events if isinstance(event, RandomRearrangements)]
    _scale_counts(rearrangements, size / BASES_PER_REARRANGEMENT * (longest >= 2 * _SMALLEST_REARRANGEMENT))
    for event in rearrangements:
        largest = min(event.size[1], longest)
        event.size = (min(event.size[0], max(largest // 4, _SMALLEST_REARRANGEMENT)), largest)
    for clone in fitted.clones:
        clone.events = [event for event in clone.events if getattr(event, "count", 1)]
    notes = [f"counts are scaled by {scale:.2g}"] if scale < 1 else []
    notes += ["stretches stand in for chromosomes"] if stretches else []
    if notes:
        fitted.description += f" Fitted to {size:,} bp: {', and '.join(notes)}."
    return fitted


def _scale_counts(events: Sequence[RandomVariants | RandomRearrangements], room: float) -> float:
    """Lower the counts in proportion until they fit; an `snvs` event keeps at least one."""
    totals = np.cumsum([0, *(event.count for event in events)])
    scale = min(1, room / max(int(totals[-1]), 1))
    for event, count in zip(events, np.diff(np.round(totals * scale)), strict=True):
        event.count = max(int(count), min(event.count, int(event.type == "snvs")))
    return scale


def _place_changes(changes: list[CopyChange], target: Target) -> list[tuple[int, int]]:
    """Keep the chromosomes if the regions are on them all; else give each a stretch, and return those."""
    contigs = target.contigs
    on = target.regions[:, 0] >> CONTIG_SHIFT
    found = {change.region: contigs.find(change.region) for change in changes}
    if set(found.values()) <= set(on.tolist()):
        for change in changes:
            change.region = contigs.names[found[change.region] or 0]
        return []
    diploid = np.array([is_autosome(contigs.key(name)) for name in contigs.names])[on]
    regions = target.regions[diploid] if diploid.any() else target.regions
    stretches = dict(zip(found, _stretches(regions, len(found)), strict=True))
    for change in changes:
        change.region = contigs.region_text(*stretches[change.region])
        if not diploid.any():
            change.haplotype = 1
    return list(stretches.values())


def _stretches(regions: np.ndarray, count: int) -> list[tuple[int, int]]:
    """Every other one of 2 * count + 1 equal parts of the regions, each cut down to its main contig."""
    widths = regions[:, 1] - regions[:, 0]
    before = np.cumsum(widths) - widths
    cuts = np.arange(1, 2 * count + 1) * widths.sum() // (2 * count + 1)
    if widths.sum() <= 2 * count:
        raise InputError(f"the regions hold only {widths.sum()} bases, too few for this design; widen them")
    rows = np.searchsorted(before, cuts, side="right") - 1
    stretches = []
    for start, end in (regions[rows, 0] + cuts - before[rows]).reshape(-1, 2).tolist():
        inside = merge(regions.clip(start, end))
        on = inside[:, 0] >> CONTIG_SHIFT
        inside = inside[on == np.bincount(on, inside[:, 1] - inside[:, 0]).argmax()]
        stretches.append((int(inside[0, 0]), int(inside[-1, 1])))
    return stretches
