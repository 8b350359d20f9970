"""Tables of the frequency of mutations, or of clones, in each sample of a tumour."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from clonesmith.errors import InputError
from clonesmith.formats.tables import fold, holds_remarks, numbers, read_table, refuse_rows, whole_numbers

_NAME = {
    "mutation": ("mutation id", "mut id", "id", "variant", "snv", "clone", "clone id", "cluster", "name")
}
_OPTIONAL = {
    "parent": ("parent id",),
    "count": ("snvs", "mutations", "n snvs", "n mutations"),
    "sample": ("sample id", "biopsy", "region"),
}
_UNITS = {"vaf": "vaf", "af": "vaf", "ccf": "ccf", "prevalence": "prevalence", "cp": "prevalence"}
_LOCATION = ("chr", "chrom", "chromosome", "contig", "pos", "position", "start", "end")
_NO_PARENT = ("", "NA", "-", ".", "None", "none")


class Frequencies(NamedTuple):
    names: list[str]
    parents: list[str | None] | None  # if the table has them
    counts: list[int]  # of SNVs in each row
    samples: list[str]
    values: np.ndarray  # a row for each name and a column for each sample
    unit: str | None  # vaf, ccf or prevalence, if the header says


def read_frequencies(path: Path) -> Frequencies:
    """Read a table with a column for each sample, or with a `sample` column and a row for each pair."""
    table = read_table(path, _NAME, _OPTIONAL, others=True)
    columns = [name for name in table.columns if name and name not in _NAME | _OPTIONAL]
    if len(set(columns)) == len(columns):
        columns = [name for name in columns if fold(name) not in _LOCATION and not holds_remarks(table[name])]
    if "sample" in table and len(columns) > 1:
        columns = [name for name in columns if _unit_of(name) or fold(name) in ("frequency", "freq")]
    if (
        table.empty
        or not columns
        or len(set(columns)) < len(columns)
        or ("sample" in table and len(columns) > 1)
    ):
        raise InputError(
            f"{path} needs rows of frequencies: in a column for each sample, each with a name of its own, "
            "or in one column beside a 'sample' column"
        )
    keys = ["mutation", "sample"] if "sample" in table else ["mutation"]
    for key in keys:
        refuse_rows(path, table[key], table[key] == "", "but every row needs one")
    refuse_rows(path, table["mutation"], table.duplicated(keys), "which an earlier row has too; remove one")
    values = pd.DataFrame({name: _shares(path, table[name]) for name in columns})
    rows = table.drop_duplicates("mutation")
    if "sample" in table:
        by_pair = values[columns[0]].set_axis(pd.MultiIndex.from_frame(table[keys]))
        values = by_pair.unstack(fill_value=0).loc[rows["mutation"], table["sample"].unique()]
    units = {_unit_of(name) for name in columns}
    if len(units) > 1:
        raise InputError(f"{path} mixes kinds of column ({', '.join(columns[:6])}); keep one for each sample")
    return Frequencies(
        names=rows["mutation"].tolist(),
        parents=[None if name in _NO_PARENT else name for name in rows["parent"]]
        if "parent" in rows
        else None,
        counts=whole_numbers(path, rows["count"]).tolist() if "count" in rows else [1] * len(rows),
        samples=values.columns.tolist(),
        values=values.to_numpy(),
        unit=units.pop(),
    )


def _unit_of(column: str) -> str | None:
    return next((_UNITS[word] for word in re.split(r"[^a-z]+", column.lower()) if word in _UNITS), None)


def _shares(path: Path, column: pd.Series) -> pd.Series:
    percentage = column.str.endswith("%")
    shares = numbers(path, column.str.rstrip("% ")) / np.where(percentage, 100, 1)
    refuse_rows(path, column, ~shares.between(0, 1), "not a frequency; write 0 to 1, or a percentage with %")
    return shares
