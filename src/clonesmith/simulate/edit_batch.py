"""Finding and editing the few fragments of a batch that the tumour changes."""

from collections import defaultdict
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from clonesmith.donor.families import Groups
from clonesmith.donor.label_tile import ROW_BITS, extent_of, is_near
from clonesmith.donor.labelled import Donor, Labels
from clonesmith.formats import intervals
from clonesmith.reads import flags
from clonesmith.reads.batch import Batch
from clonesmith.reads.outside_aligner import OutsideAligner
from clonesmith.reads.record import Record
from clonesmith.simulate.allocation import UNUSED, Allocation
from clonesmith.simulate.counting import count_alleles, variants_near
from clonesmith.simulate.edit_fragment import FragmentEditor
from clonesmith.simulate.edits import MOVED, Edit
from clonesmith.simulate.template import Template
from clonesmith.tumour.expected import equal_rows


def reach_of(low: np.ndarray, high: np.ndarray, locus: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where each record's copy is drawn, and the span from there over the record's bases.

    That is its family's locus, unless the record lies too far away to be on the same piece of DNA.
    """
    anchor = np.where(is_near(low, high, locus), locus, low + (high - low) // 2)
    return anchor, np.minimum(low, anchor), np.maximum(high, anchor + 1)


class _Survey(NamedTuple):
    samples: np.ndarray  # for every row of the batch
    rows: np.ndarray  # those that are kept, and near a site; the rest is for these
    population: np.ndarray
    segment: np.ndarray
    changed: np.ndarray
    reshaped: np.ndarray  # by an indel or a breakpoint


class BatchEditor:
    def __init__(self, donor: Donor, allocation: Allocation, aligner: OutsideAligner | None = None) -> None:
        self.donor, self.allocation, self.tumour = donor, allocation, allocation.tumour
        self.fragments = FragmentEditor(self.tumour, donor, aligner)
        self.template = lru_cache(maxsize=4096)(partial(Template, self.tumour))

    @cached_property
    def sites(self) -> np.ndarray:
        """The places that can change a record or be counted in one: small variants, and breakpoints."""
        table, breakpoints = self.tumour.variant_table, self.tumour.inner_breakpoints
        variants = np.column_stack([table.place, table.end + 1])
        return intervals.merge(np.concatenate([variants, breakpoints[:, None] + [-1, 1]]))

    def to_realign(self, batch: Batch, labels: Labels, whole: np.ndarray) -> np.ndarray:
        """Whether each record's fragment may need the aligner."""
        survey, fragments = self._survey(batch, labels, whole), Groups(batch.name)
        return fragments.any(survey.rows[survey.reshaped])[fragments.of]

    def edit(
        self, batch: Batch, labels: Labels, addresses: np.ndarray, whole: np.ndarray
    ) -> tuple[list[Edit], list[np.ndarray]]:
        """The edits, and tallies for `Counts`, of the records marked `whole`: those with all their family here."""
        samples, rows, population, segment, changed, _ = self._survey(batch, labels, whole)
        drawn = np.column_stack([rows, population, segment])[changed].tolist()
        templates = {row: self.template(*copy) for row, *copy in drawn}
        fragments = Groups(batch.name)
        chosen = np.flatnonzero(fragments.any(rows[changed])[fragments.of] & whole)
        members: dict[int, dict[Record, int]] = defaultdict(dict)
        for fragment, row in zip(fragments.of[chosen].tolist(), chosen.tolist(), strict=True):
            members[fragment][Record(batch.raw(row))] = row
        results = self.fragments.edit(
            {record: templates.get(row) for record, row in own.items()} for own in members.values()
        )

        edits, counted, as_aligned = [], {}, batch.counts_in_depth()
        for (fragment, own), result in zip(members.items(), results, strict=True):
            first = fragments.firsts[fragment]
            before = {record: (batch.raw(row), int(addresses[row])) for record, row in own.items()}
            edits += self._differences(before, result.records, int(samples[first]))
            for record in result.rebuilt:
                as_aligned[own[record]] = False
            if not batch.flag[first] & (flags.DUPLICATE | flags.QC_FAIL):
                counted[fragment] = result
        rows = rows[as_aligned[rows]]
        spans = fragments.of[rows], batch.start[rows], batch.end[rows], batch.flag[rows] & flags.SUPPLEMENTARY
        return edits, count_alleles(self.tumour, samples[fragments.firsts], counted, np.array(spans))

    def _survey(self, batch: Batch, labels: Labels, whole: np.ndarray) -> _Survey:
        tumour = self.tumour
        samples, haplotypes = self.allocation.assign(labels)
        kept = np.flatnonzero(whole & (samples != UNUSED) & ((batch.flag & flags.UNMAPPED) == 0))
        low, high = (each[kept] for each in extent_of(batch))
        anchor, reach_low, reach_high = reach_of(low, high, labels.locus[kept])
        near = intervals.overlaps(self.sites, reach_low, reach_high)
        rows = kept[near]
        population, segment = self.draw(samples[rows], haplotypes[rows], anchor[near], labels.key[rows])

        reshaped = tumour.stretch_of(reach_low[near]) != tumour.stretch_of(reach_high[near] - 1)
        reshaped &= population != tumour.normal
        which, variants = variants_near(tumour, low[near], high[near])
        carried = tumour.carries(population[which], tumour.segments.copy[segment[which]], variants)
        reshaped[which[carried & (tumour.variant_table.is_indel[variants] == 1)]] = True
        changed = reshaped.copy()
        changed[which[carried]] = True
        return _Survey(samples, rows, population, segment, changed, reshaped)

    def draw(
        self, samples: np.ndarray, haplotypes: np.ndarray, anchors: np.ndarray, keys: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each record's population, and its row of the tumour's segments."""
        draws = self.allocation.draws(keys)
        population, segment = np.empty((2, len(keys)), np.int64)
        for (sample, stretch, side), rows in equal_rows(samples, self.tumour.stretch_of(anchors), haplotypes):
            population[rows], segment[rows] = self.tumour.draw_copies(sample, stretch, side, draws[rows])
        return population, segment

    def inserted(self, record: Record, sample: int, order: int) -> Edit:
        """The edit that puts a record where it sorts."""
        tile = max(int(self.donor.tiles["start"].searchsorted(record.start, side="right")) - 1, 0)
        return Edit(tile, MOVED, sample, order, record.encode())

    def _differences(
        self, before: dict[Record, tuple[bytes, int]], after: list[Record], sample: int
    ) -> list[Edit]:
        """A record that keeps its position keeps its row, so that its order among its neighbours tells nothing."""
        edits, waiting = [], {record: record.encode() for record in after}
        for original, (raw, address) in before.items():
            heirs = [each for each, new in waiting.items() if new[4:12] == raw[4:12]]  # contig and position
            heir = (
                original if original in heirs else next((each for each in heirs if each not in before), None)
            )
            written = b"" if heir is None else waiting.pop(heir)
            if written != raw:
                edits.append(Edit(address >> ROW_BITS, address & (1 << ROW_BITS) - 1, sample, 0, written))
        order = min(address for _, address in before.values())
        return edits + [self.inserted(record, sample, order) for record in waiting]
