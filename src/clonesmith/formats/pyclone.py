"""PyClone-VI's input: each mutation's reads and copy number in each sample.

Plain numbers are read without pandas, whose import takes longer than a reconstruction.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.tables import Columns, data_rows, find_header, numbers, whole_numbers, write_table

if TYPE_CHECKING:
    import pandas as pd

ERROR_RATE = 0.001
MAX_SAMPLES = 100
_COUNTS = ("ref_counts", "alt_counts", "major_cn", "minor_cn", "normal_cn")
_REQUIRED: Columns = dict.fromkeys(("mutation_id", "sample_id", *_COUNTS), ()) | {
    "alt_counts": ("var_counts",)
}
_OPTIONAL: Columns = {"tumour_content": ("tumor_content", "purity"), "error_rate": ()}
_ABSENT = (0, 0, 1, 1, 2)  # no reads, so it says nothing


@dataclass(frozen=True, slots=True)
class ReadCounts:
    """`ref` to `normal` are by mutation, then sample."""

    ids: list[str]
    samples: list[str]
    ref: np.ndarray
    alt: np.ndarray
    major: np.ndarray
    minor: np.ndarray
    normal: np.ndarray
    purity: np.ndarray  # by sample
    error_rate: float = ERROR_RATE


def mutation_id(contig: str, position: int, ref: str, alt: str) -> str:
    return f"{contig}:{position}:{ref}:{alt}"


def write_counts(path: Path, counts: ReadCounts) -> None:
    values = np.stack([counts.ref, counts.alt, counts.major, counts.minor, counts.normal], axis=2).tolist()
    purities = counts.purity.tolist()
    rows = (
        (name, sample, *cells, purity)
        for name, by_sample in zip(counts.ids, values, strict=True)
        for sample, cells, purity in zip(counts.samples, by_sample, purities, strict=True)
    )
    write_table(path, (*_REQUIRED, "tumour_content"), rows)


def read_counts(path: Path) -> ReadCounts:
    """Mutations and samples in order of first appearance. A mutation has no reads in a sample that lacks it."""
    table = _Table(path)
    (ids, mutation), (samples, sample) = table.labels("mutation_id"), table.labels("sample_id")
    if len(samples) > MAX_SAMPLES:
        raise InputError(
            f"{path} has {len(samples):,} samples, but the limit is {MAX_SAMPLES}; check sample_id"
        )
    repeated = np.ones(len(mutation), bool)
    repeated[np.unique(mutation * len(samples) + sample, return_index=True)[1]] = False
    table.refuse("mutation_id", repeated, "which this sample already has; keep one row for each")

    values = np.tile(_ABSENT, (len(ids), len(samples), 1))
    values[mutation, sample] = np.column_stack([table.whole(name) for name in _COUNTS])
    ref, alt, major, minor, normal = np.moveaxis(values, 2, 0)
    table.refuse("minor_cn", (minor > major)[mutation, sample], "more than major_cn; swap the two")

    content, purity = table.shares("tumour_content", 1.0), np.zeros(len(samples))
    purity[sample[::-1]] = content[::-1]
    table.refuse(
        "tumour_content",
        abs(content - purity[sample]) > 1e-6,
        "unlike this sample's first row; give one value",
    )
    errors = table.shares("error_rate", ERROR_RATE)
    table.refuse("error_rate", errors >= 0.5, "but must be below 0.5")
    return ReadCounts(ids, samples, ref, alt, major, minor, normal, purity, float(errors.mean()))


class _Table:
    def __init__(self, path: Path) -> None:
        header = find_header(path, _REQUIRED, _OPTIONAL)
        self._path = path
        self._lines, rows = data_rows(path, header)
        if not rows:
            raise InputError(f"{path} has a header but no mutations, so there is nothing to reconstruct")
        self._text = {name: [row[at].strip() for row in rows] for name, at in header.positions.items()}

    def refuse(self, name: str, wrong: np.ndarray | Sequence[bool], cause: str) -> None:
        if np.any(wrong):
            row = int(np.argmax(wrong))
            raise InputError(
                f"{self._path}, line {self._lines[row]}: {name} is {self._text[name][row][:60]!r}, {cause}"
            )

    def labels(self, name: str) -> tuple[list[str], np.ndarray]:
        """The distinct values, and each row's index among them."""
        text = self._text[name]
        self.refuse(name, [not cell for cell in text], "but must not be empty; fill it in or delete the row")
        index = {label: number for number, label in enumerate(dict.fromkeys(text))}
        return list(index), np.array([index[label] for label in text])

    def whole(self, name: str) -> np.ndarray:
        text = self._text[name]
        if all(map(str.isdecimal, text)) and max(map(len, text)) < 15:
            return np.array(text, np.int64)
        return whole_numbers(self._path, self._series(name)).to_numpy()

    def shares(self, name: str, default: float) -> np.ndarray:
        if name not in self._text:
            return np.full(len(self._lines), default)
        values = None
        with suppress(ValueError):
            values = np.array(self._text[name], float)
        if values is None:
            values = numbers(self._path, self._series(name)).to_numpy()
        self.refuse(name, ~((values >= 0) & (values <= 1)), "but must be a fraction from 0 to 1")
        return values

    def _series(self, name: str) -> pd.Series:
        import pandas as pd

        return pd.Series(self._text[name], self._lines, str, name)
