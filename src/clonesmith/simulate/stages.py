"""The three stages that write the reads. Tiles are independent in the first and the last, in any order or place.

1. `edit_tile` edits the tile's closed families, and hands on the touched records of open ones.
2. `route` edits those, and sends each record that left its tile to the one where it sorts.
3. `write_tile` copies the kept records, with the edits merged in, as compressed pieces.

Each leaves files in one folder, whole or not at all, and does nothing if they are already there.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from clonesmith.donor.label_tile import ROW_BITS
from clonesmith.donor.labelled import Donor, Labels
from clonesmith.formats import intervals
from clonesmith.formats.arrays import Arrays, load_arrays, save_arrays
from clonesmith.reads import flags
from clonesmith.reads.batch import Batch
from clonesmith.reads.outside_aligner import OutsideAligner
from clonesmith.reads.pieces import write_pieces
from clonesmith.simulate.allocation import UNUSED, Allocation
from clonesmith.simulate.edit_batch import BatchEditor, reach_of
from clonesmith.simulate.edits import MOVED, Counts, Edit, pack_edits, unpack_edits
from clonesmith.simulate.top_up import TopUp
from clonesmith.tumour.budget import Budget
from clonesmith.tumour.model import Tumour

_NOTHING = np.empty(0, np.int64)
ROUTED_BYTES = 1 << 25
_REACH_SLACK = 10_000  # a family's locus can lie this far outside the tile that holds its records


class Stages:
    def __init__(
        self,
        donor: Donor,
        tumour: Tumour,
        budget: Budget,
        folder: Path,
        aligner: OutsideAligner | None = None,
    ) -> None:
        self.donor, self.tumour, self.budget, self.folder, self.aligner = (
            donor,
            tumour,
            budget,
            folder,
            aligner,
        )
        self.allocation = Allocation(tumour, budget)
        folder.mkdir(exist_ok=True)

    @cached_property
    def editor(self) -> BatchEditor:
        """Made on demand, since writing needs neither it nor the reference."""
        return BatchEditor(self.donor, self.allocation, self.aligner)

    @cached_property
    def top_up(self) -> TopUp:
        # Always on windows: the user's aligner would load its index for every tile.
        editor = BatchEditor(self.donor, self.allocation)
        return TopUp(editor, self.allocation.shortfall, self.budget.rates * self.budget.fraction)

    def tops_up(self, tile: int) -> bool:
        """Whether `edit_tile` makes new fragments, and so reads the whole tile."""
        return self.budget.top_up and self.top_up.is_needed(*self.donor.tiles["reach"][tile].tolist())

    @cached_property
    def touched_open_families(self) -> np.ndarray:
        """The sorted keys of the open families that some sample keeps, and that meet a variant or a breakpoint."""
        keys = [_NOTHING]
        for tile in self._tiles_with_sites():
            if opened := self.donor.open_labels(tile):
                touched = intervals.overlaps(
                    self.editor.sites, *reach_of(opened["low"], opened["high"], opened["locus"])[1:]
                )
                labels = Labels(*(opened[name][touched] for name in Labels._fields))
                if touched.any():
                    keys.append(labels.key[self.allocation.assign(labels)[0] != UNUSED])
        return np.unique(np.concatenate(keys))

    def _tiles_with_sites(self) -> list[int]:
        low, high = self.donor.tiles["reach"].T
        return np.flatnonzero(
            intervals.overlaps(self.editor.sites, low - _REACH_SLACK, high + _REACH_SLACK)
        ).tolist()

    def edit_tile(self, tile: int) -> None:
        """Leave `<tile>.edits` for `write_tile`, and `<tile>.outbox` for `route`."""
        outbox = self.folder / f"{tile}.outbox"
        if outbox.exists():
            return
        opened = self.donor.open_labels(tile) or dict.fromkeys(("rows", *Labels._fields), _NOTHING)
        wanted = np.isin(opened["key"], self.touched_open_families)
        batch, labels, rows = self.donor.read_near(tile, self.editor.sites, opened["rows"][wanted])
        if not len(batch) and not self.tops_up(tile):
            save_arrays(outbox, {})
            return
        handed_on = np.isin(rows, opened["rows"][wanted])
        for column, name in zip(labels, Labels._fields, strict=True):
            column[handed_on] = opened[name][wanted]
        whole = ~np.isin(rows, opened["rows"])
        if self.aligner:  # its index is loaded once, in `route`
            handed_on |= self.editor.to_realign(batch, labels, whole)
        addresses = tile << ROW_BITS | rows
        edits, tallies = self.editor.edit(batch, labels, addresses, whole & ~handed_on)
        if self.tops_up(tile):
            new, counted = self.top_up.make(*self.donor.read_tile(tile))
            edits += new
            tallies = [np.hstack(each) for each in zip(tallies, *counted, strict=True)]
        save_arrays(self.folder / f"{tile}.edits", pack_edits([edit for edit in edits if edit.tile == tile]))
        content = pack_edits([edit for edit in edits if edit.tile != tile])
        content |= {name: column[handed_on] for name, column in labels._asdict().items()}
        content |= {"address": addresses[handed_on], "records": batch.gather(np.flatnonzero(handed_on))[0]}
        content |= {f"tally_{name}": each for name, each in zip(Counts._fields, tallies, strict=True)}
        save_arrays(outbox, content)

    def route(self) -> Counts:
        """From every outbox, leave `<tile>.inbox` for each tile that gains records, and return the counts."""
        done = self.folder / "counts"
        if done.exists():
            return Counts(**load_arrays(done))
        counts = Counts.zeros(len(self.tumour.samples), len(self.tumour.variants), len(self.tumour.junctions))
        edits: list[Edit] = []
        keys = []
        for tile in range(self.donor.tile_count):
            if outbox := load_arrays(self.folder / f"{tile}.outbox"):
                edits += unpack_edits(outbox)
                counts.add(outbox[f"tally_{name}"] for name in Counts._fields)
            keys.append(np.unique(outbox.get("key", _NOTHING)))
        for batch, labels, addresses in self._whole_families(keys):
            open_edits, tallies = self.editor.edit(batch, labels, addresses, np.ones(len(batch), bool))
            edits += open_edits
            counts.add(tallies)
        inboxes = defaultdict(list)
        for edit in edits:
            inboxes[edit.tile].append(edit)
        for tile, arriving in inboxes.items():
            save_arrays(self.folder / f"{tile}.inbox", pack_edits(arriving))
        save_arrays(done, counts._asdict())
        return counts

    def _whole_families(self, keys: list[np.ndarray]) -> Iterator[tuple[Batch, Labels, np.ndarray]]:
        """The records that were handed on, in batches of bounded size. `keys` are each tile's families.

        In a deep panel every family is open, as each target spans several tiles.
        """
        tiles = np.repeat(np.arange(len(keys)), [len(each) for each in keys])
        families, latest = np.unique(np.concatenate(keys)[::-1], return_index=True)
        last_tile, waiting = tiles[::-1][latest], []
        for tile in np.unique(tiles).tolist():
            waiting.append(load_arrays(self.folder / f"{tile}.outbox"))
            if tile < tiles[-1] and sum(len(each["records"]) for each in waiting) < ROUTED_BYTES:
                continue
            batch = self.donor.source.batch(*(each["records"] for each in waiting))
            columns = {
                name: np.concatenate([each[name] for each in waiting])
                for name in (*Labels._fields, "address")
            }
            whole = last_tile[families.searchsorted(columns["key"])] <= tile
            rest: Arrays = {name: column[~whole] for name, column in columns.items()}
            waiting = [rest | {"records": batch.gather(np.flatnonzero(~whole))[0]}]
            batch = self.donor.source.batch(batch.gather(np.flatnonzero(whole))[0])
            *labels, addresses = (column[whole] for column in columns.values())
            if len(batch):
                yield batch, Labels(*labels), addresses

    def write_tile(self, tile: int) -> Path:
        """Leave `<tile>.pieces`, for `join_pieces`, with each sample under its number."""
        path = self.folder / f"{tile}.pieces"
        if path.exists():
            return path
        files = (self.folder / f"{tile}.{kind}" for kind in ("edits", "inbox"))
        edits = [edit for file in files if file.exists() for edit in unpack_edits(load_arrays(file))]
        added = [edit for edit in edits if edit.raw]
        batch, labels = self.donor.read_tile(tile, b"".join(edit.raw for edit in added))
        samples = self.allocation.assign(labels)[0]
        samples[[edit.row for edit in edits if not edit.raw]] = UNUSED
        rows = _merged_rows(batch, samples, added, len(self.tumour.samples))
        write_pieces(path, batch, enumerate(rows))
        return path


def _merged_rows(batch: Batch, samples: np.ndarray, added: list[Edit], sample_count: int) -> list[np.ndarray]:
    """Each sample's rows of a batch in order, where the rows past those of `samples` are the `added` records."""
    row, sample, order = np.array([edit[1:4] for edit in added], np.int64).reshape(-1, 3).T
    new_rows = len(samples) + np.arange(len(added))
    sources = np.arange(len(samples))
    sources[row[row != MOVED]] = new_rows[row != MOVED]
    merged = []
    for number in range(sample_count):
        rows = sources[samples == number]
        moved = (row == MOVED) & (sample == number)
        if moved.any():
            arriving = new_rows[moved]
            start, reverse = batch.start[arriving], (batch.flag[arriving] & flags.REVERSE) != 0
            by_place = np.lexsort((order[moved], reverse, start))
            # Forward reads go first at a position, as samtools sorts them.
            rows = np.insert(
                rows, batch.start[rows].searchsorted(start + reverse)[by_place], arriving[by_place]
            )
        merged.append(rows)
    return merged
