"""The share of cells and the haplotype that give each site its VAF, and the losses that high VAFs need.

A change on one copy in a share p of the cells has the VAF p / T, where T is the mean number of copies there.
So where p would pass 1, the other haplotype is lost around it, in just enough cells.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.spike.sites import Site, Span
from clonesmith.tumour.host import Host
from clonesmith.tumour.small_variants import footprint, free_haplotypes

LOSS_FLANK = 2_000  # beyond any short-read fragment that reaches the site
MOST_RIVALS = 1_000
_COPIES_ADDED = {"deletion": -1, "duplication": 1, "loss": -1}
_ROUNDING = 1e-9


@dataclass(eq=False)
class Change:
    """`clashes` cannot be on one copy of a chromosome with it."""

    site: Site
    probes: list[int]  # where its VAF is measured
    allowed: set[int]  # haplotypes
    prevalence: float = 0.0
    haplotype: int = 0
    clashes: set[Change] = field(default_factory=set)

    @property
    def is_small(self) -> bool:
        return self.site.kind == "variant"


def plan_changes(sites: Sequence[Site], host: Host, seed: int) -> list[Change]:
    """One change for each site, in order, and then the losses."""
    rng = np.random.default_rng([seed, *b"haplotypes"])
    changes = [_change(site, host) for site in sites]
    _settle_prevalences(changes, {}, host)
    losses = _losses([change for change in changes if change.prevalence > 1 + _ROUNDING], host, rng)
    if losses:
        _settle_prevalences(changes, losses, host)
    changes += losses
    _find_clashes(changes)
    coins = dict(zip(changes, rng.integers(2, size=len(changes)).tolist(), strict=True))
    for change in sorted(changes, key=lambda each: (len(each.allowed), each.is_small, -each.prevalence)):
        if not 0 < change.prevalence <= 1 + _ROUNDING and change.site.kind != "loss":
            raise InputError(
                f"{change.site.origin}: the deletions and duplications over it do not allow a VAF of "
                f"{change.site.vaf:g}; lower their VAFs, or spike it in another run"
            )
        load = dict.fromkeys(sorted(change.allowed, reverse=bool(coins[change])), 0.0)
        for other in change.clashes:
            if other.haplotype in load:
                load[other.haplotype] = max(load[other.haplotype], other.prevalence)
        change.haplotype = min(load, key=load.__getitem__)
    return [change for change in changes if change.prevalence > _ROUNDING]


def _change(site: Site, host: Host) -> Change:
    start, end = site.spans[0]
    probes = [first for first, _ in site.spans]
    if site.kind in ("deletion", "duplication", "inversion"):
        first, stop = host.contigs.span(start >> CONTIG_SHIFT)
        probes = [place for place in (start - 1, end) if first <= place < stop]
        if len(probes) < 2:
            raise InputError(f"{site.origin}: it reaches an end of the contig, where no read can span it")
    allowed = {1, 2} if site.haplotype is None else {site.haplotype}
    if len(host.haploid) and any(intervals.overlaps(host.haploid, *span) for span in site.spans):
        allowed &= {1}
        if not allowed:
            raise InputError(f"{site.origin}: the donor is male, and has only haplotype 1 there")
    if site.kind == "variant":
        allowed &= set(free_haplotypes(host, start, site.ref, site.alt))
        if not allowed:
            raise InputError(
                f"{site.origin}: the donor has a germline variant there; move it or leave it out"
            )
    return Change(site, probes, allowed)


def _losses(high: list[Change], host: Host, rng: np.random.Generator) -> dict[Change, list[Change]]:
    """A loss around each cluster of changes, which all go on the other haplotype."""
    around = [(_flanked(span, host), change) for change in high for span in change.site.spans]
    windows = intervals.merge([span for span, _ in around])
    members: dict[int, list[Change]] = defaultdict(list)
    for (start, _), change in around:
        members[int(windows[:, 1].searchsorted(start, side="right"))].append(change)
    losses = {}
    for window, kept in members.items():
        start, end = windows[window].tolist()
        allowed = set.intersection(*(change.allowed for change in kept))
        allowed -= {2} if intervals.overlaps(host.haploid, start, end) else set()
        if not allowed:
            raise InputError(
                f"{kept[-1].site.origin}: it and the other VAFs above one half nearby need one haplotype, but "
                "the list or the donor's germline variants part them; spike it in another run"
            )
        haplotype = sorted(allowed)[rng.integers(len(allowed))]
        for change in kept:
            change.allowed = {haplotype}
        losses[Change(Site(kept[0].site.origin, "loss", ((start, end),), 0), [], {3 - haplotype})] = kept
    return losses


def _flanked(span: Span, host: Host) -> Span:
    first, stop = host.contigs.span(span[0] >> CONTIG_SHIFT)
    return max(span[0] - LOSS_FLANK, first), min(span[1] + LOSS_FLANK, stop)


def _settle_prevalences(changes: list[Change], losses: dict[Change, list[Change]], host: Host) -> None:
    """Overlapping events alter one another's T, so this repeats until nothing moves."""
    probes = np.unique([place for change in changes for place in change.probes])
    haploid = intervals.contains(host.haploid, probes)
    altering = [change for change in (*changes, *losses) if change.site.kind in _COPIES_ADDED]
    reach = probes.searchsorted([change.site.spans[0] for change in altering]).tolist()
    for _ in range(200):
        before, totals = [change.prevalence for change in altering], 2.0 - haploid
        for change, (first, stop) in zip(altering, reach, strict=True):
            added = _COPIES_ADDED[change.site.kind] * change.site.copies * change.prevalence
            totals[first:stop] += added * (~haploid[first:stop] if change in losses else 1)
        total_at = dict(zip(probes.tolist(), totals.tolist(), strict=True))
        for change in changes:
            change.prevalence = (
                change.site.vaf * sum(map(total_at.__getitem__, change.probes)) / len(change.probes)
            )
        for loss, kept in losses.items():
            inside = range(*loss.site.spans[0])
            excess = (total_at[at] - 1 / each.site.vaf for each in kept for at in each.probes if at in inside)
            loss.prevalence = min(max(loss.prevalence + max(excess), 0), 1)
        if np.allclose(before, [change.prevalence for change in altering], rtol=0, atol=1e-12):
            return


def _find_clashes(changes: list[Change]) -> None:
    small = sorted((change for change in changes if change.is_small), key=lambda change: change.site.spans)
    large = [change for change in changes if not change.is_small]
    on_base = defaultdict(list)
    for change in small:
        for half_base in footprint(change.site.spans[0][0], change.site.ref, change.site.alt):
            on_base[half_base].append(change)
            if len(on_base[half_base]) > MOST_RIVALS:
                raise InputError(f"{change.site.origin}: over {MOST_RIVALS:,} variants change one base")
    pairs = [
        pair for rivals in {tuple(each) for each in on_base.values()} for pair in combinations(rivals, 2)
    ]

    small_spans = np.array([change.site.spans[0] for change in small]).reshape(-1, 2)
    owners = [change for change in large for _ in change.site.spans]
    spans = np.array([span for change in large for span in change.site.spans]).reshape(-1, 2)
    for owner, (start, end) in zip(owners, spans.tolist(), strict=True):
        touching = np.flatnonzero((spans[:, 0] <= end) & (start <= spans[:, 1]))
        pairs += [(owner, owners[row]) for row in touching.tolist() if owners[row] is not owner]
        if owner.site.kind in _COPIES_ADDED:
            inside = np.flatnonzero((small_spans[:, 0] < end) & (start < small_spans[:, 1]))
            pairs += [(owner, small[row]) for row in inside.tolist()]
    for one, other in (*pairs, *_rejoining([each for each in large if each.site.kind == "translocation"])):
        one.clashes.add(other)
        other.clashes.add(one)


def _rejoining(translocations: list[Change]) -> list[tuple[Change, Change]]:
    """One whose two contigs are already linked could find both its breaks on one chromosome."""
    linked: dict[int, set[int]] = {}
    on_contig: dict[int, list[Change]] = defaultdict(list)
    pairs = []
    for change in translocations:
        one, other = (start >> CONTIG_SHIFT for start, _ in change.site.spans)
        if other in linked.get(one, ()):
            pairs += [(change, earlier) for earlier in on_contig[one] + on_contig[other]]
        group = linked.get(one, {one}) | linked.get(other, {other})
        linked |= dict.fromkeys(group, group)
        on_contig[one].append(change)
        on_contig[other].append(change)
    return pairs
