"""Fragments that show an indel or a junction. Evidence comes as rows of event and name hash."""

import numpy as np

from clonesmith.reads import flags
from clonesmith.reads.batch import Batch
from clonesmith.verify.bases import SLIP, Pileup, within

LONGEST_INDEL = 30  # aligners clip most reads with a longer one
_SHORTEST_CLIP = 5


def indel_evidence(pileup: Pileup, places: np.ndarray, growth: np.ndarray) -> np.ndarray:
    """Gaps of an indel's size near its place."""
    gap_places, names, sizes = pileup.gaps()
    gaps, indels = within(places, gap_places - SLIP, gap_places + SLIP)
    return np.stack([indels, names[gaps]])[:, sizes[gaps] == growth[indels]]


class Ends:
    """Both ends of every junction, in order of place."""

    def __init__(self, junctions: np.ndarray) -> None:
        places = np.append(junctions["place1"], junctions["place2"]).astype(np.int64)
        keeps_left = np.append(junctions["strand1"] == "+", junctions["strand2"] == "+")
        order = np.argsort(places, kind="stable")
        partners = (order + len(junctions)) % max(1, len(places))
        self.junctions = order % max(1, len(junctions))
        self.places, self.keeps_left = places[order], keeps_left[order]
        self.partner_places, self.partner_keeps_left = places[partners], keeps_left[partners]

    def crossing(self, batch: Batch, pileup: Pileup) -> np.ndarray:
        """Fragments that cross a junction: clipped at it, gapped across it, or with a mate beyond it."""
        found = [self._clipped(batch, pileup.rows), self._gapped(pileup), self._paired(batch, pileup.rows)]
        ends, names = np.hstack(found)
        return np.stack([self.junctions[ends], names])

    def passing(self, batch: Batch, rows: np.ndarray) -> np.ndarray:
        """Fragments that follow the reference past a junction's end; one past both ends appears twice."""
        rows = rows[(batch.flag[rows] & (flags.PAIRED | flags.SECOND) != flags.PAIRED | flags.SECOND)]
        paired = batch.insert[rows] > 0
        starts = np.where(paired, np.minimum(batch.start[rows], batch.mate[rows]), batch.start[rows])
        stops = np.where(paired, starts + batch.insert[rows], batch.end[rows])
        reads, ends = within(self.places, starts + _SHORTEST_CLIP, stops - _SHORTEST_CLIP)
        return np.stack([self.junctions[ends], batch.name[rows[reads]]])

    def _clipped(self, batch: Batch, rows: np.ndarray) -> np.ndarray:
        found = []
        for keeps_left, clips, edges in (
            (True, batch.right_clip, batch.end),
            (False, batch.left_clip, batch.start),
        ):
            clipped = rows[clips[rows] >= _SHORTEST_CLIP]
            reads, ends = within(self.places, edges[clipped] - SLIP, edges[clipped] + SLIP)
            found.append(np.stack([ends, batch.name[clipped[reads]]])[:, self.keeps_left[ends] == keeps_left])
        return np.hstack(found)

    def _gapped(self, pileup: Pileup) -> np.ndarray:
        """A small deletion or duplication, which the aligner may draw anywhere along the repeated bases."""
        places, names, sizes = pileup.gaps()
        reach = SLIP + np.maximum(sizes, 0)
        gaps, ends = within(self.places, places - reach, places + reach)
        left, other = self.keeps_left[ends], self.partner_keeps_left[ends]
        growth = self.places[ends] - self.partner_places[ends] + 1
        fits = left & ~other & (np.abs(sizes[gaps] - growth) <= np.abs(growth) // 5)
        return np.stack([ends, names[gaps]])[:, fits]

    def _paired(self, batch: Batch, rows: np.ndarray) -> np.ndarray:
        inserts = batch.insert[batch.insert > 0]
        reach = int(2 * np.median(inserts)) if len(inserts) else 1000
        odd = flags.PAIRED | flags.PROPER | flags.SUPPLEMENTARY
        rows = rows[batch.flag[rows] & odd == flags.PAIRED]
        reads, ends = within(self.places, batch.start[rows] - reach, batch.end[rows] + reach)
        rows, flag = rows[reads], batch.flag[rows[reads]]

        def faces(
            starts: np.ndarray, reverse: np.ndarray, places: np.ndarray, left: np.ndarray
        ) -> np.ndarray:
            inside = np.where(left, places - starts, starts - places)
            return ((reverse == 0) == left) & (inside >= -SLIP) & (inside <= reach)

        ours = faces(batch.start[rows], flag & flags.REVERSE, self.places[ends], self.keeps_left[ends])
        theirs = faces(
            batch.mate[rows],
            flag & flags.MATE_REVERSE,
            self.partner_places[ends],
            self.partner_keeps_left[ends],
        )
        return np.stack([ends, batch.name[rows]])[:, ours & (theirs | (flag & flags.MATE_UNMAPPED > 0))]


def count_fragments(evidence: list[np.ndarray], events: int) -> np.ndarray:
    """The distinct fragments for each event."""
    rows = np.hstack([np.empty((2, 0), np.int64), *evidence])
    _, firsts = np.unique(rows[0] + rows[1], return_index=True)
    return np.bincount(rows[0, firsts], minlength=events)


def count_passing(passing: list[np.ndarray], crossing: list[np.ndarray], junctions: int) -> np.ndarray:
    """The fragments that pass each junction's two ends, on average, and do not cross it."""
    passed, crossed = (np.hstack([np.empty((2, 0), np.int64), *parts]) for parts in (passing, crossing))
    return np.bincount(passed[0, ~np.isin(passed.sum(axis=0), crossed.sum(axis=0))], minlength=junctions) / 2
