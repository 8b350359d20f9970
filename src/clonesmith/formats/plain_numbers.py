"""Files of numbers with no header, read whole or in blocks of rows."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.text import open_text

_PADDING = " \t\r\n,;"
_WIDE = 1000  # columns, from which the faster ways of reading pay
_LONG_VALUE = 14  # characters; past 15 digits, NumPy's parser is three times slower than pandas'


def data_lines(text: Iterable[str]) -> Iterator[str]:
    """The lines that are neither empty nor comments, without padding."""
    return (bare for line in text if (bare := line.strip(_PADDING)) and bare[0] != "#")


def row_error(path: Path, row: int, cause: str) -> InputError:
    """An error naming the line of the 0-based data row, or the last line if the file ends before it."""
    number = 1
    with open_text(path) as text:
        for number, line in enumerate(text, 1):  # noqa: B007
            row -= any(data_lines([line]))
            if row < 0:
                break
    return InputError(f"{path}, line {number}: {cause}")


def count_columns(path: Path) -> int:
    """The number of fields in the first row; 0 for an empty file."""
    with open_text(path) as text:
        first = next(data_lines(text), "")
    return len(first.split(_separator(first)))


def read_numbers(path: Path, columns: int, *, missing: str | None = None) -> np.ndarray:
    """The whole file as rows of finite numbers. In the last column, the word `missing` is 0."""
    with open_text(path) as text:
        lines = list(data_lines(text))
    if not lines:
        raise InputError(f"{path}, line 1: the file is empty; fill it in or remove it")
    if missing:
        lines = [line.removesuffix(missing) + "0" if line.endswith(missing) else line for line in lines]
    return _parse(path, lines, 0, columns, _separator(lines[0]) if columns > 1 else None)


def number_blocks(path: Path, columns: int, rows: int) -> Iterator[np.ndarray]:
    """The file as blocks of `rows` rows of finite numbers; the last may be shorter."""
    with open_text(path) as text:
        lines = data_lines(text if columns < _WIDE else _long_lines(text))
        first = list(islice(lines, 1))
        lines, done = chain(first, lines), 0
        while block := list(islice(lines, rows)):
            yield _parse(path, block, done, columns, _separator(first[0]))
            done += len(block)


def _long_lines(text: TextIO) -> Iterator[str]:
    """A text file decodes 8 KiB at a time, which is slow for lines many times as long."""
    return (line.decode("utf-8-sig") for line in io.BufferedReader(text.buffer, 2**20))  # type: ignore[type-var]


def _separator(line: str) -> str | None:
    """None is any white space. A comma separates only where nothing else does, so 0,5 is never two values."""
    if ";" in line:
        return ";"
    return "," if "," in line and "\t" not in line and " " not in line.replace(", ", ",") else None


def _parse(path: Path, lines: list[str], first_row: int, columns: int, separator: str | None) -> np.ndarray:
    try:
        values = _parse_wide(lines, columns, separator) if columns >= _WIDE else None
        if values is None:
            values = np.loadtxt(lines, delimiter=separator, comments=None, quotechar='"', ndmin=2)
        if values.shape == (len(lines), columns) and np.isfinite(values).all():
            return values
    except ValueError:
        pass
    for row, line in enumerate(lines, first_row):
        fields = [field.strip(' "') for field in line.split(separator)]
        for column, field in enumerate(fields, 1):
            if not _is_number(field):
                cause = f"{field[:40]!r} in column {column} is not a finite number"
                raise row_error(path, row, f"{cause}; write numbers with a decimal point, and no header")
        if len(fields) != columns:
            raise row_error(path, row, f"the row has {len(fields)} values, but must have {columns}")
    raise row_error(path, first_row, "the rows from here on are not plain numbers; check their quotes")


def _is_number(field: str) -> bool:
    try:
        return field.isascii() and "_" not in field and bool(np.isfinite(float(field)))
    except ValueError:
        return False


def _parse_wide(lines: list[str], columns: int, separator: str | None) -> np.ndarray | None:
    """The values by a way that is faster than NumPy's parser, or None if the rows allow none."""
    mark = separator or ("\t" if "\t" in lines[0] else " ")
    first = lines[0].partition(mark)[0]
    same_width = all(len(line) + 1 == columns * (len(first) + 1) for line in lines)
    if same_width and re.fullmatch(r"\d(\.\d{1,14})?", first):
        return _parse_fixed_point(lines, columns, mark, len(first))
    if len(lines[0]) >= _LONG_VALUE * columns and _pandas_rounds_exactly():
        return _parse_long_values(lines, columns, mark)
    return None


def _parse_fixed_point(lines: list[str], columns: int, mark: str, width: int) -> np.ndarray | None:
    """Values like 1 or 0.250. Up to 15 digits are a whole number in a double, so one division is exact."""
    cells = np.frombuffer((mark.join(lines) + mark).encode("ascii"), np.uint8).reshape(-1, width + 1).T.copy()
    digits = [cells[place] - ord("0") for place in range(width) if place != 1]
    punctuated = (cells[-1] == ord(mark)).all() and (width == 1 or (cells[1] == ord(".")).all())
    if not punctuated or max(digit.max() for digit in digits) > 9:
        return None
    values = digits[0].astype(float)
    for digit in digits[1:]:
        values *= 10
        values += digit
    values /= 10 ** (len(digits) - 1)
    return values.reshape(-1, columns)


def _parse_long_values(lines: list[str], columns: int, mark: str) -> np.ndarray | None:
    """Values at full precision, read by pandas as one long column."""
    import pandas as pd

    text = mark.join(lines).encode()
    ends = np.cumsum([len(line) + 1 for line in lines])
    marks = np.frombuffer(text, np.uint8) == ord(mark)
    rows = np.split(marks, ends[:-1] - 1)
    if any(np.count_nonzero(row[1:]) != columns - 1 for row in rows):
        return None
    column = pd.read_csv(
        io.BytesIO(text), sep="|", lineterminator=mark, header=None, dtype=float, na_filter=False
    )
    return column.to_numpy().reshape(-1, columns)


@cache
def _pandas_rounds_exactly() -> bool:
    """Before 3.1, pandas could miss by one bit, which changes the ties of a precision-recall curve."""
    import pandas as pd

    return tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
