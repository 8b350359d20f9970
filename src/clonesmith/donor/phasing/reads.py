"""The first stage: sets joined by the fragments that cross them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from clonesmith.donor.evidence import observe
from clonesmith.donor.families import Groups
from clonesmith.donor.phasing.joining import Sightings, is_consistent, vote
from clonesmith.donor.phasing.seeking import (
    FARTHEST_MATE,
    Tile,
    read_within,
    spans_between_sets,
    tiles_within,
)
from clonesmith.donor.phasing.sets import Phasing
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK, Contigs
from clonesmith.formats.germline import Germline
from clonesmith.formats.reference import Reference
from clonesmith.reads import flags
from clonesmith.reads.batch import Batch
from clonesmith.reads.hashing import mix
from clonesmith.reads.source import BamSource, Extent
from clonesmith.workers import run_tasks

_MIN_MAPPING_QUALITY = 20
_MAPPING_QUALITY_BYTE = 13  # of a raw record
_LEAST_SHARE, _DEVIATIONS = 0.2, 3  # a rarer allele, this far from a half, marks a false heterozygote
_ROWS_AT_ONCE = 2_000_000  # whole contigs are joined in batches of about this many sightings


class Library(NamedTuple):
    """One BAM, and the reference under its contig names."""

    source: BamSource
    records: Extent
    reference: Reference


class Found(NamedTuple):
    """What one tile saw. Sites are indices into `Phasing.sites`."""

    fragments: np.ndarray
    sites: np.ndarray
    weights: np.ndarray
    alleles: np.ndarray  # twice the site, plus one for its second allele
    counts: np.ndarray  # how often each of those was seen, by any fragment


@dataclass(frozen=True)
class Survey:
    """Where one library could join sets. Its tiles can be read apart, in any process."""

    germline: Germline  # the heterozygous sites on the library's own contigs, with their sets so far
    sites: np.ndarray  # theirs among `Phasing.sites`
    wanted: np.ndarray
    tiles: list[Tile]

    @classmethod
    def of(
        cls, phasing: Phasing, contigs: Contigs, library: Library, extents: list[Extent] | None = None
    ) -> Survey:
        """`contigs` are those that the germline's places refer to; a library may list them otherwise."""
        source, own = library.source, library.source.header.contigs
        renumbered = np.array([-1 if (index := own.find(name)) is None else index for name in contigs.names])
        places = renumbered[phasing.places >> CONTIG_SHIFT] << CONTIG_SHIFT | phasing.places & POSITION_MASK
        order = np.argsort(places, kind="stable")[np.count_nonzero(places < 0) :]
        view = replace(
            phasing.germline,
            places=places[order],
            phase_sets=phasing.sets[order],
            bounds=phasing.germline.bounds[phasing.sites[order]],
        )
        wanted = spans_between_sets(source, library.records, view.places, view.phase_sets)
        tiles = tiles_within(source, extents or source.tiles(library.records), wanted) if len(wanted) else []
        return cls(view, order, wanted, tiles)

    def read(self, source: BamSource, reference: Reference, index: int) -> Found | None:
        """What one of `tiles` holds."""
        batch = read_within(source, self.tiles[index], self.wanted)
        if not len(batch):
            return None
        found = _sight(batch, self.germline, reference)
        return found._replace(
            sites=self.sites[found.sites].astype(np.int32),
            alleles=self.sites[found.alleles >> 1] << 1 | found.alleles & 1,
        )


def join_by_reads(
    phasing: Phasing, contigs: Contigs, libraries: Sequence[Library], threads: int = 1
) -> Phasing:
    def read_all() -> Iterator[Found]:
        for number, library in enumerate(libraries):
            survey = Survey.of(phasing, contigs, library)
            task = partial(survey.read, library.source, library.reference)
            for found in filter(None, run_tasks(task, range(len(survey.tiles)), threads, "Phasing")):
                yield found._replace(fragments=found.fragments + number)  # libraries may share read names

    return join_found(phasing, read_all())


def join_found(phasing: Phasing, tiles: Iterable[Found]) -> Phasing:
    counts, kept = np.zeros((len(phasing.sites), 2), np.int64), list(tiles)
    for found in kept:
        counts.ravel()[found.alleles] += found.counts
    rarer, depth = counts.min(axis=1), counts.sum(axis=1)
    credible = (rarer >= _LEAST_SHARE * depth) | (depth - 2 * rarer < _DEVIATIONS * np.sqrt(depth))
    for seen in _by_contigs(phasing, kept):
        phasing = _join_checked(phasing, seen.where(credible[seen.sets]))
    return phasing


def _join_checked(phasing: Phasing, seen: Sightings) -> Phasing:
    """Join, and join again without the sites that turn out at odds with their sets.

    Errors come in clusters, so a false site can agree with its neighbour and yet with neither haplotype.
    """
    joined = phasing.joined(phasing.joins.apply(seen))
    in_sets = joined.joins.apply(seen)
    own = Groups(seen.witnesses << 32 | seen.sets)
    together = Groups(seen.witnesses << 32 | in_sets.sets)
    others = (
        np.bincount(together.of, in_sets.weights)[together.of] - np.bincount(own.of, in_sets.weights)[own.of]
    )
    votes = vote(in_sets.weights, others)
    net, total = (np.bincount(seen.sets, weights) for weights in (votes, np.abs(votes)))
    sound = is_consistent(net, total)[seen.sets]
    return joined if sound.all() else phasing.joined(phasing.joins.apply(seen.where(sound)))


def _by_contigs(phasing: Phasing, tiles: list[Found]) -> Iterator[Sightings]:
    """The sightings of single sites, by fragment and then by place, in batches that share no contig."""
    tiles = [tile for tile in tiles if len(tile.sites)]
    contig_of = phasing.places >> CONTIG_SHIFT
    sizes = np.zeros(phasing.first_set, np.int64)
    for tile in tiles:
        np.add.at(sizes, contig_of[tile.sites], 1)
    batch_of = ((np.cumsum(sizes) - sizes) // _ROWS_AT_ONCE)[contig_of]
    spans = [(batch_of[tile.sites.min()], batch_of[tile.sites.max()]) for tile in tiles]
    for batch in np.unique(batch_of[sizes[contig_of] > 0]):
        parts = [tile[:3] for tile, (low, high) in zip(tiles, spans, strict=True) if low <= batch <= high]
        fragments, sites, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
        seen = Sightings(Groups(fragments).of, sites, weights).where(batch_of[sites] == batch)
        yield seen.where(np.argsort(seen.witnesses << 32 | seen.sets, kind="stable"))


def _sight(batch: Batch, germline: Germline, reference: Reference) -> Found:
    rows, sites, weights = observe(batch, germline, reference)
    quality = batch.data[batch.offsets[rows] + _MAPPING_QUALITY_BYTE]
    usable = ((batch.flag[rows] & flags.NO_DEPTH) == 0) & (quality >= _MIN_MAPPING_QUALITY)
    rows, sites, weights = rows[usable], sites[usable], weights[usable]

    # A supplementary part or a far mate may be of another molecule, so it speaks for itself alone.
    start, mate = batch.start[rows], batch.mate[rows]
    paired = (np.abs(mate - start) <= FARTHEST_MATE) & ((batch.flag[rows] & flags.SUPPLEMENTARY) == 0)
    fragments = mix(batch.name[rows]) ^ np.where(paired, np.minimum(start, mate), start)
    groups, sets = Groups(fragments), germline.phase_sets[sites]
    mate_elsewhere = paired & ((mate <= batch.start[0]) | (mate >= batch.start[-1]))
    useful = ((groups.lowest(sets) != groups.highest(sets)) | groups.any(mate_elsewhere))[groups.of]
    alleles, counts = np.unique(sites << 1 | (weights < 0), return_counts=True)
    return Found(fragments[useful], sites[useful], weights[useful].astype(np.int8), alleles, counts)
