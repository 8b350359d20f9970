"""Each site's chance of getting enough reads, before any is written."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from clonesmith.donor.labelled import Donor
from clonesmith.formats import intervals
from clonesmith.reads.batch import spread
from clonesmith.simulate.plan import Plan
from clonesmith.spike.changes import Change
from clonesmith.tumour.budget import kept_share
from clonesmith.workers import run_tasks


class Chance(NamedTuple):
    """Depths count families: the reads of one molecule, duplicates included, count once."""

    contig: str
    position: int
    type: str
    ref: str
    alt: str
    vaf: float
    depth: float
    expected_reads: float
    chance: float


def count_families(donor: Donor, changes: Sequence[Change], threads: int) -> dict[int, int]:
    """By probe, the donor's families with a read over it."""
    places = np.unique([place for change in changes for place in change.probes])
    spans = intervals.merge(places[:, None] + [0, 1])
    tiles = np.flatnonzero(intervals.overlaps(spans, *donor.tiles["reach"].T)).tolist()
    closed, opened = np.zeros(len(places), np.int64), [np.empty((0, 2), np.int64)]
    for counts, pairs in run_tasks(partial(_count_tile, donor, places, spans), tiles, threads, "Counting"):
        closed += counts
        opened.append(pairs)
    counts = closed + np.bincount(np.unique(np.concatenate(opened), axis=0)[:, 0], minlength=len(places))
    return dict(zip(places.tolist(), counts.tolist(), strict=True))


def _count_tile(
    donor: Donor, places: np.ndarray, spans: np.ndarray, tile: int
) -> tuple[np.ndarray, np.ndarray]:
    """The families that lie wholly in a tile, by place; and the others, as pairs of a place's index and a key."""
    opened = donor.open_labels(tile) or dict.fromkeys(("rows", "key", "low", "high"), np.empty(0, np.int64))
    wanted = opened["rows"][intervals.overlaps(spans, opened["low"], opened["high"])]
    batch, labels, rows = donor.read_near(tile, spans, wanted)
    is_open = np.isin(rows, opened["rows"])
    labels.key[is_open] = opened["key"][np.isin(opened["rows"], rows)]
    stops = np.where(batch.counts_in_depth(), places.searchsorted(batch.end), 0)
    record, place = spread(np.searchsorted(places, np.asarray(batch.start, np.int64)), stops)
    pairs = np.unique(np.column_stack([place, labels.key[record].view(np.int64), is_open[record]]), axis=0)
    return np.bincount(pairs[pairs[:, 2] == 0, 0], minlength=len(places)), pairs[pairs[:, 2] == 1, :2]


def chances(changes: Sequence[Change], families: dict[int, int], plan: Plan, min_reads: int) -> list[Chance]:
    """Each of the donor's families is kept, and given the variant, independently of the others."""
    tumour, rows = plan.tumour, []
    kept = kept_share(tumour)[0] * plan.budget.rates[0]
    for change in (change for change in changes if change.probes):
        site, available = change.site, np.array([families[place] for place in change.probes])
        depth = float(np.mean(available * kept[tumour.stretch_of(np.array(change.probes))]))
        trials = max(round(available.mean()), int(np.ceil(depth - 1e-6)))  # a top-up adds to the donor's
        expected = depth * site.vaf
        chance = bdtrc(min_reads - 1, trials, min(expected / trials, 1)) if trials >= min_reads else 0
        alleles = (site.ref.decode(), site.alt.decode()) if change.is_small else (".", ".")
        where = tumour.host.contigs.locate(site.spans[0][0])
        rows.append(Chance(*where, site.kind, *alleles, site.vaf, depth, expected, float(chance)))
    return rows
