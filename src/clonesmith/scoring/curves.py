"""The exact area under a precision-recall curve, for more items than fit in memory."""

import os
from collections import defaultdict
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

RUN_ITEMS = 2**21  # sorted at a time
MERGE_ITEMS = 2**17  # merged at a time
INDEX_STEP = 256  # every so-manyth key of a run stays in memory


class Curve:
    """Trapezoids from (recall 0, precision 1), over items that arrive from the highest value down."""

    def __init__(self) -> None:
        self.hits = self.called = self.twice_area = 0.0
        self.precision = 1.0

    def extend(self, values: np.ndarray, true: np.ndarray, weights: np.ndarray) -> None:
        """Add items in descending order. Ties enter together, so they must come in one call."""
        if not len(values):
            return
        last = np.append(values[1:] != values[:-1], True)
        called = weights.cumsum()[last] + self.called
        hits = (weights * true).cumsum()[last] + self.hits
        precision = np.append(self.precision, hits / called)
        self.twice_area += np.diff(hits, prepend=self.hits) @ (precision[1:] + precision[:-1])
        self.hits, self.called, self.precision = hits[-1], called[-1], precision[-1]

    @property
    def area(self) -> float:
        return self.twice_area / (2 * self.hits)


@dataclass(frozen=True, slots=True)
class _Run:
    """Distinct keys in ascending order, then their counts, in the scratch file."""

    offset: int
    length: int
    weight: int
    index: np.ndarray


class Tally:
    """Labelled values from 0 to 1, kept as sorted runs in a scratch file and merged a range at a time.

    A key is the value's bits, which sort as the value does, followed by the label.
    """

    def __init__(self, scratch: BinaryIO) -> None:
        self._file = scratch
        self._waiting: dict[int, list[np.ndarray]] = defaultdict(list)
        self._runs: list[_Run] = []

    def add(self, values: np.ndarray, true: np.ndarray, weight: int = 1) -> None:
        """Count each value `weight` times."""
        keys = values.view(np.uint64) << 1  # the sign goes, so -0.0 is 0
        keys |= true
        self._waiting[weight].append(keys.ravel())
        if sum(map(len, self._waiting[weight])) >= RUN_ITEMS:
            self._spill(weight)

    def _spill(self, weight: int) -> None:
        keys = np.concatenate(self._waiting.pop(weight))
        if not len(keys):
            return
        keys.sort()
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        counts = np.diff(starts.astype(np.uint32), append=np.uint32(len(keys)))
        keys = keys[starts]
        self._runs.append(_Run(self._file.tell(), len(keys), weight, keys[::INDEX_STEP].copy()))
        self._file.write(keys.data)
        self._file.write(counts.data)

    def area(self) -> float:
        """The area under the curve of everything added."""
        for weight in list(self._waiting):
            self._spill(weight)
        self._file.flush()
        sample = np.sort(np.concatenate([run.index for run in self._runs]))
        floors = np.unique(sample[:: max(1, MERGE_ITEMS // INDEX_STEP)] >> 1 << 1)
        unread = [run.length for run in self._runs]
        curve = Curve()
        for floor in floors[::-1]:
            pieces = [self._read(run, floor, stop) for run, stop in zip(self._runs, unread, strict=True)]
            unread = [stop - len(keys) for stop, (keys, _) in zip(unread, pieces, strict=True)]
            keys, weights = map(np.concatenate, zip(*pieces, strict=True))
            order = np.argsort(keys, kind="stable")[::-1]  # a stable sort merges the runs
            keys = keys[order]
            curve.extend(keys >> 1, (keys & 1).astype(bool), weights[order])
        return curve.area

    def _read(self, run: _Run, floor: np.uint64, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The keys of a run from `floor` up to its item `stop`, and their weights."""
        start = min(stop, max(0, int(np.searchsorted(run.index, floor)) - 1) * INDEX_STEP)
        file = self._file.fileno()
        keys = np.frombuffer(os.pread(file, 8 * (stop - start), run.offset + 8 * start), np.uint64)
        counts = np.frombuffer(
            os.pread(file, 4 * (stop - start), run.offset + 8 * run.length + 4 * start), np.uint32
        )
        kept = np.searchsorted(keys, floor)
        return keys[kept:], counts[kept:] * float(run.weight)
