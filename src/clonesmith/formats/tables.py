"""Tables with a header, as programs write them and as spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from clonesmith.errors import InputError
from clonesmith.formats.text import open_text

if TYPE_CHECKING:
    from _csv import Reader

    import pandas as pd

SEPARATORS = ("\t", ",", ";", "|", " ")
HEADER_SEARCH_LINES = 500
TITLE_LINES = 10  # how far below a line that could be the header a better one is looked for
GROUPED_DIGITS = r"[1-9]\d{0,2}([,' \xa0\u202f]\d{3})+"
SUMMARY_LABEL = r"(?i)((grand |sub)?totals?|sum|mean|average|median):?"  # of a row that is not data
# Text that a spreadsheet would run, or that would be taken for such text once its apostrophe is in front.
_FORMULA = re.compile(r"'*([=@\t\r]|[+-](?![\d.]*$))")
Columns = Mapping[str, Sequence[str]]  # our name for a column -> other spellings of it


@dataclass(frozen=True, slots=True)
class Header:
    line: int  # 1-based
    separator: str
    names: list[str]
    positions: dict[str, int]  # of the wanted columns that are present


def fold(name: str) -> str:
    """A name without the case, spacing and punctuation in which spellings differ."""
    return re.sub(r"[^0-9a-z]", "", name.casefold())


def label_key(name: str) -> str:
    """One key for the ways in which a group's name is typed. Signs stay, since HER2+ is not HER2-."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def find_header(path: Path, required: Columns, optional: Columns | None = None) -> Header:
    """The line that names every required column; titles and comments above it are passed over."""
    if path.is_fifo():
        raise InputError(f"{path} is a pipe, and a table is read twice; save it as a file")
    wanted = {**required, **(optional or {})}
    fewest_missing = list(required)
    found: list[Header] = []
    with open_text(path) as text:
        for number, line in enumerate(islice(text, HEADER_SEARCH_LINES), 1):
            if found and number > found[0].line + TITLE_LINES:
                break
            for separator in [mark for mark in SEPARATORS if mark in line or mark == "\t"]:
                names = next(_reader([line[: csv.field_size_limit()]], separator), [])
                positions = _positions(names, wanted)
                missing = [name for name in required if name not in positions]
                if not missing:
                    found.append(Header(number, separator, [name.strip() for name in names], positions))
                fewest_missing = min(fewest_missing, missing, key=len)
    if not found:
        raise InputError(
            f"{path} has no column named {' or '.join(map(repr, fewest_missing))}; "
            f"its header must name {', '.join(required)}"
        )
    header = max(found, key=_likeness_to_a_header)
    folded = [fold(name) for name in header.names]
    for position in header.positions.values():
        if folded.count(folded[position]) > 1:
            raise InputError(
                f"{path}, line {header.line}: two columns are named {header.names[position]!r}; rename one"
            )
    return header


def _likeness_to_a_header(header: Header) -> tuple[int, bool, int]:
    """A title or a row of data can hold a column's name too, but in a sentence, alone or among numbers."""
    cells = sum(map(bool, header.names)) if header.separator != " " else 0
    return len(header.positions), not any(name.isdigit() for name in header.names), cells


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Reader:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _positions(names: Sequence[str], wanted: Columns) -> dict[str, int]:
    folded = [fold(name) for name in names]
    positions = {}
    for ours, spellings in wanted.items():
        present = [fold(spelling) for spelling in (ours, *spellings) if fold(spelling) in folded]
        if present:
            positions[ours] = folded.index(present[0])
    return positions


def read_table(
    path: Path, required: Columns, optional: Columns | None = None, *, others: bool = False
) -> pd.DataFrame:
    """The wanted columns as stripped text under our names, indexed by line number.

    Empty rows, comments and repeats of the header are left out, as are the row numbers that R writes.
    With `others`, the remaining columns come too, under the names that the file gives them.
    """
    import pandas as pd

    header = find_header(path, required, optional)
    names = dict(enumerate(map(cell_text, header.names))) if others else {}
    names |= {position: ours for ours, position in header.positions.items()}
    lines, rows = data_rows(path, header)
    columns = {position: [row[position].strip() for row in rows] for position in sorted(names)}
    table = pd.DataFrame(columns, index=pd.Index(lines, dtype=int), dtype=str)
    table.columns = [names[position] for position in columns]
    return table


def data_rows(path: Path, header: Header) -> tuple[list[int], list[list[str]]]:
    """The line number and cells of each row of data, at least as wide as the header."""
    lines, rows = [], []
    with open_text(path) as text:
        reader = _reader(islice(text, header.line, None), header.separator, strict=True)
        line = header.line + 1
        try:
            for row in reader:
                content = "".join(row).strip()
                if content and row != header.names and not _is_comment(row, header):
                    lines.append(line)
                    rows.append(list(map(cell_text, row)) if "'" in content else row)
                line = header.line + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: the row is malformed ({error}); check its quotes"
            ) from error
    width = len(header.names)
    numbered = all(len(row) == width + 1 and row[0].isdigit() and row[-1].strip() for row in rows)
    if numbered and header.separator != "," and len({row[0] for row in rows}) == len(rows):
        return lines, [row[1:] for row in rows]
    for line, row in zip(lines, rows, strict=True):
        if len(row) < width:
            row += [""] * (width - len(row))
        elif len(row) > width and "".join(row[width:]).strip():
            raise InputError(
                f"{path}, line {line}: there are {len(row)} cells under {width} column names; "
                f"name every column, and quote any value that holds {header.separator!r}"
            )
    return lines, rows


def _is_comment(row: list[str], header: Header) -> bool:
    """A full row that starts with # is data, such as sample #1 or a spreadsheet's #N/A."""
    return row[0].startswith("#") and (row[0][1:2] in " #" or (len(header.names) > 1 and not any(row[1:])))


def numbers(path: Path, column: pd.Series, *, blank: Collection[str] = ()) -> pd.Series:
    """A column of `read_table` as finite numbers; values in `blank` become NaN, and others are an error.

    Commas are read as decimal marks where the column shows that they cannot be thousands separators.
    """
    import numpy as np
    import pandas as pd

    values = pd.to_numeric(column, errors="coerce").astype(float)
    left_blank = column.isin(blank)
    if (values.isna() & ~left_blank).any() and _has_decimal_commas(column[~left_blank].astype(str)):
        values = pd.to_numeric(column.str.replace(",", "."), errors="coerce").astype(float)
    wrong = ~np.isfinite(values) & ~left_blank
    if wrong.any():
        has_digits = re.search(r"\d", str(column[wrong.idxmax()]))
        fix = (
            "write it with a decimal point and no thousands separator"
            if has_digits
            else "fill it in or delete the row"
        )
        refuse_rows(path, column, wrong, f"not a number; {fix}")
    return values.mask(left_blank)


def holds_remarks(column: pd.Series) -> bool:
    """Whether a column of `read_table` is words, and not numbers that may be faulty or missing."""
    return bool(
        column.str.fullmatch(r"(?i)(n/?a|nan|)").mean() < 1 and not column.str.match(r"[-+.\d]").any()
    )


def _has_decimal_commas(column: pd.Series) -> bool:
    decimal = column.str.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
    grouped = column.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}")
    return bool((decimal & ~grouped).any() and not column.str.contains(".", regex=False).any())


def whole_numbers(path: Path, column: pd.Series) -> pd.Series:
    """A column of `read_table` as counts or positions: integers from 0, whose digits may be grouped."""
    plain = column.str.fullmatch(r"\d+")
    digits = column
    if not plain.all():
        grouped = column.str.fullmatch(GROUPED_DIGITS)
        # 40,000 could be forty with three decimals, unless other rows show that there are none.
        if plain.any() or (grouped & ~column.str.endswith(",000")).any():
            digits = column.mask(grouped, column.str.replace(r"\D", "", regex=True))
        ambiguous = digits.str.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}") | digits.map(has_lost_digits)
        refuse_rows(path, column, ambiguous, "which is ambiguous; write a whole number in plain digits")
    values = numbers(path, digits)
    refuse_rows(path, column, (values % 1 != 0) | ~values.between(0, 2**53), "not a whole number from 0 up")
    return values.astype("int64")


def has_lost_digits(text: str) -> bool:
    """Whether this is a whole number as a spreadsheet shortens it: 123456789 as 1.23E+08."""
    found = re.fullmatch(r"\d(?:[.,](\d+))?E\+(\d\d)", text)
    return found is not None and len(found[1] or "") < int(found[2])


def refuse_rows(path: Path, column: pd.Series, wrong: pd.Series, cause: str) -> None:
    """Raise InputError for the first row of a `read_table` column that is marked wrong."""
    if wrong.any():
        line = wrong.idxmax()
        raise InputError(f"{path}, line {line}: {column.name} is {str(column[line])[:60]!r}, {cause}")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a tab-separated table in which no text can run as a spreadsheet formula."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        print_table(file, header, rows)


def print_table(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As `write_table`, to an open file."""
    writer = csv.writer(file, delimiter="\t", lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "NA" if value != value else f"{value:.10g}"
    if isinstance(value, str) and _FORMULA.match(value):
        return "'" + value
    return value


def cell_text(cell: str) -> str:
    """Without the apostrophe that `write_table` puts before a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_written(path: Path, required: Collection[str] = ()) -> pd.DataFrame:
    """Exactly the text that `write_table` was given, by line number: a name may start with # or a space."""
    import pandas as pd

    fix = "copy it again, or write it again"
    try:
        with open_text(path) as text:
            table = pd.read_csv(text, sep="\t", dtype=str, na_filter=False, index_col=False)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{path} is not as clonesmith wrote it ({str(error).strip()}); {fix}") from error
    if missing := [name for name in required if name not in table]:
        raise InputError(f"{path} is not as clonesmith wrote it (it lacks {missing[0]!r}); {fix}")
    for name in table:
        if guarded := {cell: cell_text(cell) for cell in table[name].unique() if cell.startswith("'")}:
            table[name] = table[name].replace(guarded)
    return table.set_axis(table.index + 2)
