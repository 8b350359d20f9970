"""BED files, as programs write them and as people save them."""

import csv
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.contigs import ContigKey
from clonesmith.formats.intervals import merge
from clonesmith.formats.tables import GROUPED_DIGITS, SUMMARY_LABEL, has_lost_digits
from clonesmith.formats.text import open_text

LARGEST_POSITION = 2**40
_NUMBER_LIKE = re.compile(r"[-+]?\d[\d.,'\seE+]*")
_POSITION = re.compile(r"\d+(\.0+)?|\d(\.\d+)?[eE]\+\d\d")


def read_bed(path: Path) -> dict[str, np.ndarray]:
    """Each contig, as the file spells it, with its merged and sorted (n, 2) array of 0-based intervals."""
    bounds: dict[str, list[int]] = defaultdict(list)
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            try:
                contig, first, second = line.split("\t", 3)[:3]
                start, end = int(first), int(second)
                plain = contig in bounds and 0 <= start <= end <= LARGEST_POSITION
            except ValueError:
                plain = False
            if not plain:
                interval = _parse(line, f"{path}, line {number}", may_be_header=not bounds)
                if interval is None:
                    continue
                contig, start, end = interval
            bounds[contig] += (start, end)
    regions = {contig: merged for contig, flat in bounds.items() if len(merged := merge(flat))}
    if not regions:
        raise InputError(f"{path} covers no bases; a BED line is a contig, a 0-based start and a larger end")
    return regions


def by_key(regions: Mapping[str, np.ndarray], key: ContigKey) -> dict[str, np.ndarray]:
    """What `read_bed` gave, with the spellings of one contig merged under its key."""
    keyed: dict[str, np.ndarray] = {}
    for contig, rows in regions.items():
        earlier = keyed.get(key(contig))
        keyed[key(contig)] = rows if earlier is None else merge(np.vstack([earlier, rows]))
    return keyed


def _parse(line: str, where: str, *, may_be_header: bool) -> tuple[str, int, int] | None:
    """A contig's first line, or any that is not plain BED: its interval, or None if it has none."""
    fields = _fields(line)
    if not any(fields) or re.match(r"#|(track|browser)(\s|$)", fields[0]):
        return None
    if fields[0] in ("@HD", "@SQ"):
        raise InputError(f"{where}: this is a 1-based interval list; convert it with IntervalListToBed")
    if may_be_header and not any(_NUMBER_LIKE.fullmatch(field) for field in fields[1:3]):
        starts = [index for index, field in enumerate(fields) if field.lower() in ("start", "chromstart")]
        if starts and starts[0] != 1:
            raise InputError(f"{where}: the first three columns must be contig, start and end; reorder them")
        return None
    if len(fields) < 3 or not all(fields[:3]):
        raise InputError(f"{where}: expected a contig, a start and an end, but found {line.strip()[:60]!r}")
    if re.fullmatch(SUMMARY_LABEL, fields[0]):
        raise InputError(f"{where}: {fields[0]!r} looks like a summary and not a contig; delete the row")
    start, end = (_position(field, where) for field in fields[1:3])
    if end < start:
        raise InputError(f"{where}: the end, {end}, is before the start, {start}; swap them")
    return fields[0], start, end


def _fields(line: str) -> list[str]:
    """Split at the first kind of separator that gives three fields."""
    line = line.strip("\n")[: csv.field_size_limit()]
    for separator in "\t;,":
        fields = [field.strip() for field in next(csv.reader([line], delimiter=separator), [])]
        # In `chr1 1,000 2,000` the commas group digits.
        if len(fields) >= 3 and not re.fullmatch(r"\S+\s+\d+(\s.*)?", fields[0]):
            return fields
    return line.split()


def _position(text: str, where: str) -> int:
    digits = re.sub(r"\D", "", text) if re.fullmatch(GROUPED_DIGITS, text) else text
    exact = _POSITION.fullmatch(digits) and not has_lost_digits(digits) and not digits.endswith(".000")
    value = float(digits) if exact else -1.0
    if not (0 <= value <= LARGEST_POSITION and value.is_integer()):
        raise InputError(f"{where}: {text[:30]!r} is not a position; write a whole number from 0, in full")
    return int(value)
