"""PED (or FAM) files: family, individual, father, mother, and columns that are not needed here."""

import csv
from pathlib import Path
from typing import NamedTuple

from clonesmith.errors import InputError
from clonesmith.formats.text import open_text

_NOBODY = {"0", "0.0", "", ".", "-", "-9", "NA", "N/A"}


class Parents(NamedTuple):
    father: str | None
    mother: str | None


def read_pedigree(path: Path) -> dict[str, Parents]:
    """Each individual's parents. A header reads as one more individual, whom no VCF names."""
    pedigree: dict[str, Parents] = {}
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            cells = _cells(line.strip("\r\n"))
            if len(cells) < 4 or not cells[1] or cells[0].startswith("#"):
                continue
            name, parents = (
                cells[1],
                Parents(*(None if cell.upper() in _NOBODY else cell for cell in cells[2:4])),
            )
            if pedigree.setdefault(name, parents) != parents:
                raise InputError(
                    f"{path}, line {number}: {name} is listed again with other parents; keep one line"
                )
    if not pedigree:
        raise InputError(f"{path} is not a PED file; give lines of family, individual, father and mother")
    return pedigree


def _cells(line: str) -> list[str]:
    """PED is parted by white space, but a spreadsheet may have saved it."""
    for separator in "\t;,|":
        if line.count(separator) >= 3:
            cells = next(
                csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
            )
            return [cell.strip() for cell in cells]
    return line.split()
