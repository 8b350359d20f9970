"""The gains and losses that make a profile. Gains copy the oldest copy, and losses take the youngest."""

from collections.abc import Iterable, Iterator

from clonesmith.tumour.recipes.like.profile import Profile, Stretch
from clonesmith.tumour.recipes.parts import Fields, wgd

Placed = tuple[float, Fields]  # an event, after the share of the cancer cells that have it


def copy_number_events(profile: Profile) -> Iterator[Placed]:
    if profile.doubled:
        yield 1, wgd()
    for contig, along in profile.stretches.items():
        for side in range(1 if profile.is_haploid(contig) else 2):
            for ccf, kind, copy, start, end in _changes(along, side, 1 + profile.doubled):
                region = f"{profile.names[contig]}:{start}-{end}"
                yield ccf, {"type": kind, "region": region, "haplotype": side + 1, "copy": copy}


def _changes(along: list[Stretch], side: int, usual: int) -> Iterator[tuple[float, str, int, int, int]]:
    """The trunk's go in layers, each as long as it can be, so that a copy ends only where the count steps."""
    for copy in range(usual, 0, -1):
        for span in _runs(stretch for stretch in along if stretch.alleles[side].first < copy):
            yield 1, "loss", copy, *span
    for level in range(usual, max((stretch.alleles[side].first for stretch in along), default=0)):
        for span in _runs(stretch for stretch in along if stretch.alleles[side].first > level):
            yield 1, "gain", 1, *span
    for start, end, alleles in along:
        first, later, ccf = alleles[side]
        yield from ((ccf, "loss", copy, start, end) for copy in range(first, later, -1))
        yield from ((ccf, "gain", 1, start, end) for _ in range(first, later))


def _runs(stretches: Iterable[Stretch]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for start, end, _ in stretches:
        runs.append((runs.pop()[0] if runs and runs[-1][1] + 1 == start else start, end))
    return runs
