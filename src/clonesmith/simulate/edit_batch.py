"""Finding the few fragments of a batch that the tumour changes, and counting alleles in all that it keeps."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from clonesmith.donor.families import Groups
from clonesmith.donor.label_tile import ROW_BITS, extent_of, is_near
from clonesmith.donor.labelled import Donor, Labels
from clonesmith.formats import intervals
from clonesmith.reads import flags
from clonesmith.reads.batch import Batch, spread
from clonesmith.reads.record import Record
from clonesmith.simulate.allocation import UNUSED, Allocation
from clonesmith.simulate.edit_fragment import EditedFragment, FragmentEditor
from clonesmith.simulate.edits import MOVED, Edit, tally
from clonesmith.simulate.template import Template
from clonesmith.tumour.expected import equal_rows


def reach_of(
    low: np.ndarray, high: np.ndarray, locus: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each record's copy is drawn, and the span from there over the record's bases.

    That is its family's locus, unless the record lies too far away to be on the same piece of DNA.
    """
    anchor = np.where(is_near(low, high, locus), locus, low + (high - low) // 2)
    return anchor, np.minimum(low, anchor), np.maximum(high, anchor + 1)


class BatchEditor:
    def __init__(self, donor: Donor, allocation: Allocation) -> None:
        self.donor, self.allocation, self.tumour = donor, allocation, allocation.tumour
        self._fragments = FragmentEditor(self.tumour, donor)
        self._template = lru_cache(maxsize=4096)(partial(Template, self.tumour))

    @cached_property
    def sites(self) -> np.ndarray:
        """The places that can change a record or be counted in one: small variants, and breakpoints."""
        table, breakpoints = self.tumour.variant_table, self.tumour.inner_breakpoints
        return intervals.merge(
            np.concatenate([np.column_stack([table.place, table.end + 1]), breakpoints[:, None] + [-1, 1]])
        )

    def edit(
        self, batch: Batch, labels: Labels, addresses: np.ndarray, whole: np.ndarray
    ) -> tuple[list[Edit], list[np.ndarray]]:
        """The edits, and tallies for `Counts`, of the records marked `whole`: those with all their family here."""
        samples, haplotypes = self.allocation.assign(labels)
        kept = np.flatnonzero(whole & (samples != UNUSED))
        low, high = (each[kept] for each in extent_of(batch))
        anchor, reach_low, reach_high = reach_of(low, high, labels.locus[kept])
        near = intervals.overlaps(self.sites, reach_low, reach_high) & (
            (batch.flag[kept] & flags.UNMAPPED) == 0
        )
        rows = kept[near]
        population, segment = self._draw(samples[rows], haplotypes[rows], anchor[near], labels.key[rows])

        crossing = self.tumour.stretch_of(reach_low[near]) != self.tumour.stretch_of(reach_high[near] - 1)
        which, variants = self._variants_near(low[near], high[near])
        busy = crossing & (population != self.tumour.normal)
        busy[
            which[self.tumour.carries(population[which], self.tumour.segments.copy[segment[which]], variants)]
        ] = True
        busy &= segment >= 0
        templates = dict(
            zip(
                rows[busy].tolist(),
                zip(population[busy].tolist(), segment[busy].tolist(), strict=True),
                strict=True,
            )
        )

        fragments = Groups(batch.name)
        members = defaultdict(list)
        chosen = kept[fragments.any(rows[busy])[fragments.of[kept]]]
        for fragment, row in zip(fragments.of[chosen].tolist(), chosen.tolist(), strict=True):
            members[fragment].append(row)
        edits: list[Edit] = []
        edited: dict[int, EditedFragment] = {}
        as_aligned = np.ones(len(batch), bool)
        for fragment, own in members.items():
            raws = [batch.raw(row) for row in own]
            records = [Record(raw) for raw in raws]
            result = self._fragments.edit(
                records, [self._template(*templates[row]) if row in templates else None for row in own]
            )
            edits += self._differences(result, records, raws, addresses[own].tolist(), int(samples[own[0]]))
            for record in result.rebuilt:
                as_aligned[own[records.index(record)]] = False
            if not batch.flag[own[0]] & (flags.DUPLICATE | flags.QC_FAIL):
                edited[fragment] = result
        counted = rows[as_aligned[rows] & batch.counts_in_depth()[rows]]
        return edits, self._count(batch, counted, fragments, samples[fragments.firsts], edited)

    def _draw(
        self, samples: np.ndarray, haplotypes: np.ndarray, anchors: np.ndarray, keys: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each record's population, and its row of the tumour's segments."""
        draws = self.allocation.draws(keys)
        population, segment = np.empty((2, len(keys)), np.int64)
        for (sample, stretch, haplotype), rows in equal_rows(
            samples, self.tumour.stretch_of(anchors), haplotypes
        ):
            population[rows], segment[rows] = self.tumour.draw_copies(sample, stretch, haplotype, draws[rows])
        return population, segment

    def _variants_near(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a span and a variant that lies in it or touches its start."""
        table = self.tumour.variant_table
        firsts = np.searchsorted(table.place, low - self.tumour.longest_ref)
        which, variants = spread(firsts, np.searchsorted(table.place, high))
        touching = table.end[variants] >= low[which]
        return which[touching], variants[touching]

    def _differences(
        self,
        result: EditedFragment,
        records: list[Record],
        raws: list[bytes],
        addresses: list[int],
        sample: int,
    ) -> list[Edit]:
        """A record that keeps its position keeps its row, so that its order among its neighbours tells nothing."""
        edits = []
        waiting = {record: record.encode() for record in result.records}
        for original, raw, address in zip(records, raws, addresses, strict=True):
            heirs = [each for each in waiting if waiting[each][4:12] == raw[4:12]]  # contig and position
            heir = (
                original if original in heirs else next((each for each in heirs if each not in records), None)
            )
            written = b"" if heir is None else waiting.pop(heir)
            if written != raw:
                edits.append(Edit(address >> ROW_BITS, address & (1 << ROW_BITS) - 1, sample, 0, written))
        for record, raw in waiting.items():
            tile = max(int(np.searchsorted(self.donor.tiles["start"], record.start, side="right")) - 1, 0)
            edits.append(Edit(tile, MOVED, sample, addresses[0], raw))
        return edits

    def _count(
        self,
        batch: Batch,
        rows: np.ndarray,
        fragments: Groups,
        samples: np.ndarray,
        edited: dict[int, EditedFragment],
    ) -> list[np.ndarray]:
        """A fragment counts once for a variant: as alternate if given it, as reference if it covers it otherwise."""
        table = self.tumour.variant_table
        rebuilt = [(fragment, *span, 0) for fragment, each in edited.items() for span in each.spans]
        aligned = (
            fragments.of[rows],
            batch.start[rows],
            batch.end[rows],
            batch.flag[rows] & flags.SUPPLEMENTARY,
        )
        owner, low, high, supplementary = np.concatenate([np.array(aligned), _table(rebuilt, 4)], axis=1)
        which, variants = self._variants_near(low, high)
        start, end, indel = table.start[variants], table.end[variants], table.is_indel[variants] == 1
        # An indel is told from the reference at its left edge, and is never made in a supplementary part.
        covers = (start < high[which]) & np.where(
            indel, (low[which] < start) & (supplementary[which] == 0), low[which] < end
        )
        covered = owner[which[covers]] << 32 | variants[covers]

        carrier, given = _table(
            [(fragment, variant) for fragment, each in edited.items() for variant in each.given], 2
        )
        which, rivals = self._variants_near(table.start[given], table.end[given] + 1)
        own_start, own_end = table.start[given[which]], table.end[given[which]]
        clash = (table.start[rivals] < own_end) & (own_start < table.end[rivals]) | (
            table.start[rivals] == own_start
        )
        not_reference = np.concatenate([carrier << 32 | given, carrier[which[clash]] << 32 | rivals[clash]])
        plain = np.setdiff1d(covered, not_reference)
        crosser, junctions = _table(
            [(fragment, index) for fragment, each in edited.items() for index in each.junctions], 2
        )
        return [
            tally(samples[plain >> 32], plain & 0xFFFFFFFF),
            tally(samples[carrier], given),
            tally(samples[crosser], junctions),
        ]


def _table(rows: Sequence[tuple[int, ...]], columns: int) -> np.ndarray:
    return np.array(rows, np.int64).reshape(-1, columns).T
