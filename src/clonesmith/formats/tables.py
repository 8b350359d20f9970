"""Tables with a header, as programs write them and as spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from clonesmith.errors import InputError
from clonesmith.formats.text import open_text

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = ("\t", ",", ";", "|", " ")
HEADER_SEARCH_LINES = 500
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


def find_header(path: Path, required: Columns, optional: Columns | None = None) -> Header:
    """The first line that names every required column; titles and comments above it are passed over."""
    wanted = {**required, **(optional or {})}
    fewest_missing = list(required)
    with open_text(path) as text:
        for number, line in enumerate(islice(text, HEADER_SEARCH_LINES), 1):
            for separator in sorted(SEPARATORS, key=lambda mark: mark not in line):
                names = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
                positions = _positions(names, wanted)
                missing = [name for name in required if name not in positions]
                if not missing:
                    return Header(number, separator, [name.strip() for name in names], positions)
                fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(
        f"{path} has no column named {' or '.join(map(repr, fewest_missing))}; "
        f"its header must name {', '.join(required)}"
    )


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
    """The wanted columns as stripped text under our names, indexed by line number, without empty rows.

    With `others`, the remaining columns come too, under the names that the file gives them.
    """
    import pandas as pd

    header = find_header(path, required, optional)
    names = dict(enumerate(header.names)) if others else {}
    names |= {position: ours for ours, position in header.positions.items()}
    with open_text(path) as text:
        for _ in range(header.line - 1):
            text.readline()
        try:
            table = pd.read_csv(
                text,
                sep=header.separator,
                usecols=sorted(names),
                index_col=False,
                dtype=str,
                na_filter=False,
                skip_blank_lines=False,
            )
        except pd.errors.ParserError as error:
            raise InputError(f"{path} is not a well-formed table ({error}); check its quotes") from error
    table.columns = [names[position] for position in sorted(names)]
    table.index += header.line + 1
    table = table.apply(lambda column: column.str.strip())
    return table[(table != "").any(axis=1)]


def numbers(path: Path, column: pd.Series, *, blank: Collection[str] = ()) -> pd.Series:
    """A column of `read_table` as finite numbers; values in `blank` become NaN, and others are an error."""
    import numpy as np
    import pandas as pd

    values = pd.to_numeric(column, errors="coerce").astype(float)
    wrong = ~np.isfinite(values) & ~column.isin(blank)
    if wrong.any():
        line = wrong.idxmax()
        raise InputError(
            f"{path}, line {line}: {column.name} is {column[line]!r}, not a number; "
            "write it with a decimal point and no thousands separator"
        )
    return values


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a tab-separated table in which no text can run as a spreadsheet formula."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "NA" if value != value else f"{value:.10g}"
    if isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.]*$)", value):
        return "'" + value
    return value
