"""Files of numbers with no header, read whole or in blocks of rows."""

import io
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.text import open_text

_PADDING = " \t\n,;"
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
        lines = data_lines(text)
        first = list(islice(lines, 1))
        lines, done = chain(first, lines), 0
        while block := list(islice(lines, rows)):
            yield _parse(path, block, done, columns, _separator(first[0]))
            done += len(block)


def _separator(line: str) -> str | None:
    """None is any white space. A comma separates only where nothing else does, so 0,5 is never two values."""
    if ";" in line:
        return ";"
    return "," if "," in line and "\t" not in line and " " not in line.replace(", ", ",") else None


def _parse(path: Path, lines: list[str], first_row: int, columns: int, separator: str | None) -> np.ndarray:
    try:
        values = _parse_long_values(lines, columns, separator)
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


def _parse_long_values(lines: list[str], columns: int, separator: str | None) -> np.ndarray | None:
    """Wide rows at full precision, read as one long column; None where that would not be faster."""
    if columns < 1000 or len(lines[0]) < _LONG_VALUE * columns or not _pandas_rounds_exactly():
        return None
    import pandas as pd

    mark = separator or ("\t" if "\t" in lines[0] else " ")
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
