"""The segment files of copy-number callers, as one table, and back in the layout that each came in."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from xopen import xopen

from clonesmith.errors import InputError
from clonesmith.formats.battenberg import SOLUTION_COLUMNS
from clonesmith.formats.tables import (
    Columns,
    cell_text,
    find_header,
    fold,
    numbers,
    read_table,
    whole_numbers,
)
from clonesmith.formats.text import open_text

STATE_COLUMNS = ("total", "major", "minor", "fraction", "major2", "minor2")
_MISSING = ("", "NA", "NaN", "nan", "na", "N/A", "#N/A", ".")
_PLACE: Columns = {
    "contig": ("chr", "chrom", "chromosome"),
    "start": ("startpos", "start_position", "start_position.bp.", "loc.start"),
    "end": ("endpos", "end_position", "end_position.bp.", "loc.end"),
}
_SAMPLE: Columns = {"sample": ("sample_id",)}


@dataclass(frozen=True, slots=True)
class Layout:
    caller: str
    required: Columns
    optional: Columns = field(default_factory=dict)
    derived: Sequence[str] = ()  # columns that describe the called state, and are void once it changes
    first_base: int = 1


LAYOUTS = (
    Layout(
        "Battenberg",
        {"major": ("nMaj1_A",), "minor": ("nMin1_A",), "fraction": ("frac1_A",)},
        {"major2": ("nMaj2_A",), "minor2": ("nMin2_A",), "fraction2": ("frac2_A",), "total": ("ntot",)},
        derived=SOLUTION_COLUMNS[6:],
    ),
    Layout(
        "TITAN",
        {"major": ("MajorCN",), "minor": ("MinorCN",), "total": ("Copy_Number",)},
        {"fraction": ("Cellular_Frequency", "Cellular_Prevalence", "Clonal_Frequency")},
        derived=("TITAN_state", "TITAN_call"),
    ),
    Layout(
        "PURPLE",
        {
            "major": ("majorAllelePloidy", "majorAlleleCopyNumber"),
            "minor": ("minorAllelePloidy", "minorAlleleCopyNumber"),
            "total": ("copyNumber",),
        },
    ),
    Layout("Sequenza", {"total": ("CNt",), "major": ("A",), "minor": ("B",)}),
    Layout("FACETS", {"total": ("tcn.em",), "minor": ("lcn.em",)}, {"prevalence": ("cf.em",)}),
    Layout("ASCAT", {"total": ("Tumour TCN", "Tumor TCN"), "minor": ("Tumour BCN", "Tumor BCN")}),
    Layout(
        "plain", {"major": ("nMajor", "major_cn"), "minor": ("nMinor", "minor_cn")}, {"total": ("total_cn",)}
    ),
    Layout("CNVkit", {"total": ("cn",)}, {"major": ("cn1",), "minor": ("cn2",)}, first_base=0),
)


@dataclass(frozen=True, slots=True)
class CopyNumberFile:
    """`segments` is indexed by line number, and has these columns, with NaN where the caller gives none.

    sample, contig, start and end (1-based, inclusive); major, minor and their total; fraction, the share of
    cancer cells in that state; major2 and minor2, the state of the rest (Battenberg); prevalence, the share
    of all cells (FACETS).
    """

    segments: pd.DataFrame
    layout: Layout
    lines: list[str]
    separator: str
    names: list[str]  # of the rows' fields
    positions: Mapping[str, int]


def read_copy_number(path: Path) -> CopyNumberFile:
    """Read the segments of Battenberg, TITAN, PURPLE, Sequenza, FACETS, ASCAT or CNVkit, by column name."""
    header = find_header(path, _PLACE)
    present = set(map(fold, header.names))
    for layout in LAYOUTS:
        if all(present & set(map(fold, (ours, *theirs))) for ours, theirs in _spellings(layout).items()):
            break
    else:
        raise InputError(
            f"{path}, line {header.line}: no column holds copy numbers; give the segments of Battenberg, "
            "TITAN, PURPLE, Sequenza, FACETS, ASCAT or `cnvkit.py call`, or name two columns major and minor"
        )
    header = find_header(path, {**_PLACE, **layout.required}, {**_SAMPLE, **layout.optional})
    with open_text(path) as text:
        lines = [line.rstrip("\n") for line in text]
    body = enumerate(islice(lines, header.line, None), header.line + 1)
    rows = {number: _split(line, header.separator) for number, line in body if not line.startswith("#")}
    rows = {number: row for number, row in rows.items() if "".join(row).strip()}
    if not rows:
        raise InputError(f"{path} has a header but no segments; check that the caller finished")
    # R writes row names without a heading, so every field stands one to the right of its name.
    shift = int(all(len(row) == len(header.names) + 1 and row[-1] for row in rows.values()))
    positions = {name: position + shift for name, position in header.positions.items()}
    needed = max(positions[name] for name in (*_PLACE, *layout.required))
    for number, row in rows.items():
        if len(row) <= needed or any(row[len(header.names) + shift :]):
            raise InputError(
                f"{path}, line {number}: the row has {len(row)} fields, but the header has "
                f"{len(header.names)}; check its separators"
            )
    text_columns = {
        name: pd.Series(
            [(row[at] if at < len(row) else "").strip() for row in rows.values()], list(rows), str
        )
        for name, at in positions.items()
    }
    segments = _typed(path, pd.DataFrame(text_columns), layout)
    return CopyNumberFile(segments, layout, lines, header.separator, [""] * shift + header.names, positions)


def _spellings(layout: Layout) -> dict[str, Sequence[str]]:
    """Only the plain layout is known by our own names for its columns."""
    if layout.caller == "plain":
        return dict(layout.required)
    return {theirs[0]: theirs for theirs in layout.required.values()}


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator), []) if '"' in line else line.split(separator)


def _typed(path: Path, text: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    table = pd.DataFrame({"sample": text.get("sample", ""), "contig": text["contig"].map(cell_text)})
    table["start"] = whole_numbers(path, text["start"]) + 1 - layout.first_base
    table["end"] = whole_numbers(path, text["end"])
    for name in (*STATE_COLUMNS, "prevalence"):
        table[name] = numbers(path, text[name], blank=_MISSING) if name in text else np.nan
    if "total" not in layout.required:  # Battenberg's ntot is a measurement, and not a state's total
        table["total"] = table["major"] + table["minor"]
    table["major"] = table["major"].fillna(table["total"] - table["minor"])
    table["fraction"] = table["fraction"].fillna(1.0)
    backwards = table["end"] < table["start"] - 1
    if backwards.any():
        raise InputError(
            f"{path}, line {backwards.idxmax()}: the segment ends before it starts; swap the two"
        )
    return table


def write_copy_number(path: Path, source: CopyNumberFile, segments: pd.DataFrame) -> None:
    """Write `source` again with the states of `segments`. A line whose state is the same stays as it was."""
    lines = list(source.lines)
    void = set(map(fold, source.layout.derived))
    derived = [at for at, name in enumerate(source.names) if fold(name) in void]
    changed = segments[differs(source.segments, segments)]
    for number, state in zip(changed.index, changed.to_dict("records"), strict=True):
        row = _split(lines[number - 1], source.separator)
        row += [""] * (len(source.names) - len(row))
        if not np.isnan(state["major2"]):
            state["fraction2"] = rest = 1 - state["fraction"]
            state["total"] = state["total"] * state["fraction"] + (state["major2"] + state["minor2"]) * rest
        for at in derived:
            row[at] = "NA"
        for name in source.positions.keys() & {*STATE_COLUMNS, "fraction2"}:
            at, value = source.positions[name], state.get(name, np.nan)
            if not np.isnan(value):
                row[at] = f"{value:.15g}"
            elif row[at] not in _MISSING:
                row[at] = "NA"
        lines[number - 1] = source.separator.join(_quoted(cell, source.separator) for cell in row)
    with xopen(path, "wt", encoding="utf-8", threads=0) as file:
        file.writelines(line + "\n" for line in lines)


def _quoted(cell: str, separator: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if separator in cell or '"' in cell else cell


def differs(before: pd.DataFrame, after: pd.DataFrame) -> np.ndarray:
    """Whether each segment's state has changed."""
    old, new = (np.column_stack([table[name] for name in STATE_COLUMNS]) for table in (before, after))
    return ~np.isclose(old, new, rtol=0, atol=0, equal_nan=True).all(axis=1)


def read_purity(path: Path) -> tuple[float, float]:
    """The purity and ploidy in PURPLE's purity file or in Battenberg's rho_and_psi; NaN where it has none."""
    columns: Columns = {"purity": ("rho", "cellularity"), "ploidy": ("psi",)}
    header = find_header(path, columns)
    with open_text(path) as text:
        rows = [_split(line.rstrip("\n"), header.separator) for line in text]
    best = [number for number, row in enumerate(rows, 1) if row[0] == "FRAC_GENOME"]
    if best:  # Battenberg names its rows, and its fit is this one
        row = rows[best[0] - 1]
        shift = len(row) - len(header.names)
        table = pd.DataFrame({name: row[at + shift] for name, at in header.positions.items()}, best[:1])
    else:
        table = read_table(path, columns)
    if table.empty:
        raise InputError(f"{path} has a header but no values; check that the caller finished")
    purity, ploidy = (float(numbers(path, table[name], blank=_MISSING).iloc[0]) for name in columns)
    return purity, ploidy
