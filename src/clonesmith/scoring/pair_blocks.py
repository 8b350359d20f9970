"""Soft answers as checked blocks of rows, each with the part of the transpose that has been seen."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.plain_numbers import row_error
from clonesmith.formats.smchet import probability_blocks
from clonesmith.scoring.answers import Answer
from clonesmith.scoring.hard import spans

BLOCK_ENTRIES = 2**17
FEWEST_ROWS = 32
MOST_MEMBERSHIP_ROWS = 50_000
LARGEST_SUM = 1.001


class Rows(NamedTuple):
    """Rows start:stop of a square matrix M."""

    start: int
    values: np.ndarray  # M[start:stop, :]
    mirror: np.ndarray  # M.T[start:stop, :stop]

    @property
    def stop(self) -> int:
        return self.start + len(self.values)

    def without(self, kept: np.ndarray) -> Rows:
        """The same block of the matrix that has only the kept rows and columns."""
        if kept.all():
            return self
        rows = kept[self.start : self.stop]
        return Rows(
            int(kept[: self.start].sum()),
            self.values[rows].compress(kept, axis=1),
            self.mirror[rows].compress(kept[: self.stop], axis=1),
        )


def has_ancestry(answer: Answer) -> bool:
    """Whether the answer gives 3B, as a matrix or as probabilities over the clusters of its tree."""
    memberships, parents = answer.coclustering, answer.parents
    if answer.ancestry is not None:
        return True
    return (
        isinstance(memberships, np.ndarray) and parents is not None and memberships.shape[1] == len(parents)
    )


def pair_blocks(answer: Answer, calls: int) -> Iterator[tuple[Rows, Rows | None]]:
    """The co-clustering and, if there is one, the ancestry matrix, in step."""
    source = answer.coclustering
    assert source is not None
    # Once glibc has freed one large array, it reuses smaller ones' pages, which saves a quarter of the time.
    np.empty(31 * 2**20, np.uint8)
    rows = max(FEWEST_ROWS, BLOCK_ENTRIES // calls)
    if isinstance(source, Path):
        together = _symmetric(source, _read(source, calls, rows, diagonal=1))
    elif calls > MOST_MEMBERSHIP_ROWS:
        raise InputError(
            f"2B has {calls:,} SNVs, but membership probabilities are scored for at most "
            f"{MOST_MEMBERSHIP_ROWS:,}; leave 2B out, or thin the calls with `clonesmith thin-vcf`"
        )
    else:
        together = _products(source, source, rows, diagonal=1)
    if answer.ancestry is not None:
        for pair in zip(together, _read(answer.ancestry, calls, rows, diagonal=0), strict=True):
            _check_sum(answer.ancestry, *pair)
            yield pair
    elif has_ancestry(answer):
        assert isinstance(source, np.ndarray) and answer.parents is not None
        first, after = spans(answer.parents)
        under = source @ ((first[:, None] < first) & (first < after[:, None]))
        yield from zip(together, _products(under, source, rows, diagonal=0), strict=True)
    else:
        yield from ((block, None) for block in together)


def _products(left: np.ndarray, right: np.ndarray, rows: int, *, diagonal: int) -> Iterator[Rows]:
    """left @ right.T, rounded so that equal rows tie in whatever order their terms were added."""
    for start in range(0, len(left), rows):
        stop = min(start + rows, len(left))
        values = (left[start:stop] @ right.T).round(12)
        mirror = values[:, :stop] if left is right else (right[start:stop] @ left[:stop].T).round(12)
        for part in values, mirror:
            np.fill_diagonal(part[:, start:], diagonal)
        yield Rows(start, values, mirror)


def _read(path: Path, calls: int, rows: int, *, diagonal: int) -> Iterator[Rows]:
    for block in _mirrored(probability_blocks(path, calls, calls, rows), rows):
        found = block.values.diagonal(block.start)
        wrong = ~np.isclose(found, diagonal)
        if wrong.any():
            cause = f"the diagonal is {found[wrong.argmax()]}, but must be {diagonal}"
            raise row_error(path, block.start + int(wrong.argmax()), cause)
        yield block


def _mirrored(blocks: Iterable[np.ndarray], rows: int) -> Iterator[Rows]:
    """The upper triangle waits in a scratch file, as one strip of columns for each later block."""

    def strip(start: int) -> int:
        return 4 * start * (start - rows)  # bytes in the strips before it

    with tempfile.TemporaryFile() as scratch:
        for number, values in enumerate(blocks):
            start, (height, width) = number * rows, values.shape
            stop = start + height
            above = np.empty((stop, height))
            scratch.seek(strip(start))
            scratch.readinto(above[:start].data)
            above[start:] = values[:, start:stop]
            for later in range(stop, width, rows):
                tile = np.ascontiguousarray(values[:, later : later + rows])
                scratch.seek(strip(later) + 8 * start * tile.shape[1])
                scratch.write(tile.data)
            yield Rows(start, values, np.ascontiguousarray(above.T))


def _symmetric(path: Path, blocks: Iterable[Rows]) -> Iterator[Rows]:
    for block in blocks:
        seen = block.values[:, : block.stop]
        if not np.array_equal(seen, block.mirror):
            wrong = np.argwhere(~(np.isclose(seen, block.mirror) & np.isclose(block.mirror, seen)))
            if len(wrong):
                row, column = wrong[0]
                cause = (
                    f"column {column + 1} is {seen[row, column]}, but row {column + 1}, column "
                    f"{block.start + row + 1} is {block.mirror[row, column]}; the matrix must be symmetric"
                )
                raise row_error(path, block.start + row, cause)
        yield block


def _check_sum(path: Path, together: Rows, ancestry: Rows) -> None:
    total = np.maximum(together.values[:, : together.stop], together.mirror)
    total += ancestry.values[:, : ancestry.stop]
    total += ancestry.mirror
    if total.max() > LARGEST_SUM:
        row, column = np.argwhere(total > LARGEST_SUM)[0]
        cause = (
            f"in column {column + 1}, the probabilities of the same cluster (2B), of ancestor and of "
            f"descendant add up to {total[row, column]:.6g}, but must not pass 1"
        )
        raise row_error(path, together.start + row, cause)
