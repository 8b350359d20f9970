"""A sample sheet, as the arguments of one command for each row. Faults are gathered rather than raised."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.formats.tables import fold, label_key, read_table

FORMAT_VERSION = 1
# Beside the rows' folders.
RESERVED = ("pipeline_info", "cohort.html", "cohort.tsv", "sarek.csv", "scores.tsv")
LONGEST_ID = 200  # bytes; a file name may have 255
_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0")


@dataclass(frozen=True)
class Column:
    """An option of the command. `check` raises ValueError for a value that the command would refuse."""

    flag: str  # empty for an argument
    is_file: bool = False
    required: bool = False
    repeats: bool = False  # its values are separated by semicolons
    is_switch: bool = False
    spellings: tuple[str, ...] = ()
    check: Callable[[str], object] = str


@dataclass
class Row:
    line: int
    id: str
    options: list[tuple[str, str | None]] = field(default_factory=list)  # a switch has no value
    files: list[tuple[str, str]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@dataclass
class Sheet:
    rows: list[Row] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # of the sheet as a whole
    ignored: list[str] = field(default_factory=list)  # columns
    outputs: list[str] = field(default_factory=lambda: list(RESERVED))  # names in --outdir
    format_version: int = FORMAT_VERSION


def read_sheet(path: Path, columns: Mapping[str, Column]) -> Sheet:
    """Paths are left as they were typed: only the engine can see the files."""
    required = {name: column.spellings for name, column in columns.items() if column.required}
    optional = {name: column.spellings for name, column in columns.items() if not column.required}
    try:
        table = read_table(path, {"id": ()} | required, optional, others=True)
    except InputError as error:
        return Sheet(faults=[str(error)])
    sheet = Sheet(faults=[] if len(table) else [f"{path} has no rows under its header"])
    for name in table.columns:
        if name and name != "id" and name not in columns:
            if close := get_close_matches(fold(name), list(columns), 1, 0.8):
                sheet.faults.append(
                    f"{path} has a column {name!r}; rename it, to {close[0]} if you mean that"
                )
            else:
                sheet.ignored.append(name)
    first_lines: dict[str, int] = {}
    for line, cells in table[[name for name in ("id", *columns) if name in table]].iterrows():
        row = Row(line, cells["id"], faults=list(_id_faults(cells["id"])))
        if not row.faults:
            sheet.outputs.append(row.id)
        first = first_lines.setdefault(label_key(row.id), line)
        if row.id and first != line:
            row.faults.append(
                f"line {first} has the same id; give each row its own, in more than letter case"
            )
        for name, text in cells.drop("id").items():
            try:
                _add(row, columns[name], text)
            except ValueError as error:
                row.faults.append(f"{name} {error}")
        sheet.rows.append(row)
    return sheet


def _id_faults(name: str) -> Iterator[str]:
    if not name:
        yield "id is empty; fill it in"
    elif re.search(r"^\.|[/\\\x00-\x1f]", name) or len(name.encode()) > LONGEST_ID:
        yield f"id names a folder, so it must not start with a dot, hold / or \\, or exceed {LONGEST_ID} bytes"
    elif label_key(name) in RESERVED:
        yield "id is the name of one of the pipeline's own outputs; choose another"


def _add(row: Row, column: Column, text: str) -> None:
    values = [value.strip() for value in (text.split(";") if column.repeats else [text]) if value.strip()]
    if column.required and not values:
        raise ValueError("is empty; fill it in")
    for value in values:
        if re.search(r"[\x00-\x1f]", value):
            raise ValueError("holds a tab or a line break; remove it")
        try:
            column.check(value)
        except ValueError as error:
            raise ValueError(f"is {value[:60]!r}: {error}") from error
        if column.is_file:
            row.files.append((column.flag, value))
        elif not column.is_switch:
            row.options.append((column.flag, value))
        elif value.lower() in _YES:
            row.options.append((column.flag, None))
        elif value.lower() not in _NO:
            raise ValueError(f"is {value[:60]!r}; write yes or no")


def error_grid(row: Row) -> Iterator[Row]:
    """A row for each of its modes and fractions, with the output named. Left out, they are the paper's."""
    from clonesmith.scoring.scramble import MODES

    def given(flag: str) -> list[str]:
        return [value.lower() for name, value in row.options if name == flag and value]

    fractions = sorted({float(text) for text in given("--fraction")}) or [0.1, 0.2, 0.3, 0.4, 0.5]
    modes = list(dict.fromkeys(given("--mode") or MODES))
    if not set(modes) <= set(MODES):
        row.faults.append(f"mode must be among {', '.join(MODES)}, separated by semicolons")
    if not all(0 <= fraction <= 1 for fraction in fractions):
        row.faults.append("fraction must be a share of the segments, from 0 to 1")
    if row.faults:
        yield row
        return
    others = [option for option in row.options if option[0] not in ("--mode", "--fraction")]
    for mode in modes:
        for fraction in [1] if mode == "ploidy" else fractions:
            name = mode if mode == "ploidy" else f"{mode}-{100 * fraction:.10g}"
            cell = [("--mode", mode), ("--fraction", str(fraction)), ("--output", f"out/{name}.txt")]
            yield replace(row, options=[*others, *cell])
