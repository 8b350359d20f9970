"""Values along a genome, from bedGraph, wig, bigWig or a table with a header."""

import math
import re
from array import array
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs, place_of
from clonesmith.formats.tables import find_header, fold, numbers, read_table, whole_numbers
from clonesmith.formats.text import open_text

MAX_BINS = 10_000_000
_BIGWIG_MAGIC = (b"\x26\xfc\x8f\x88", b"\x88\x8f\xfc\x26")
_NO_VALUE = ("", ".", "NA", "na", "NaN", "nan", "N/A", "#N/A", "NULL", "null")
_COORDINATES = {
    "contig": ("chr", "chrom", "chromosome", "seqnames"),
    "start": ("chromStart",),
    "end": ("stop", "chromEnd"),
}
_VALUE_NAME = re.compile(r"value|datavalue|score|weight|signal|.*timing.*|(.*\d|mean|median)?rt")
Bin = tuple[str, int, int, float]


class Track(NamedTuple):
    """Sorted bins of places that do not overlap, with the mean and spread of the whole file by length."""

    bins: np.ndarray
    values: np.ndarray
    mean: float
    deviation: float


def read_track(path: Path, contigs: Contigs) -> Track:
    """The bins that have a value and lie on `contigs`."""
    names: dict[str, int] = {}
    fields = array("d")
    for name, start, end, value in islice(_bins(path), MAX_BINS + 1):
        fields.extend((names.setdefault(name, len(names)), start, end, value))
    rows = np.frombuffer(fields).reshape(-1, 4)
    if len(rows) > MAX_BINS:
        raise InputError(f"{path} has more than {MAX_BINS:,} bins; average it over wider ones")
    named, starts, ends, values = rows.T
    known = np.isfinite(values) & (ends > starts)
    if not known.any():
        raise InputError(f"{path} holds no values; give a bedGraph, wig or bigWig track")
    widths = (ends - starts)[known]
    mean = float(np.average(values[known], weights=widths))
    deviation = math.sqrt(np.average((values[known] - mean) ** 2, weights=widths))

    found = [contigs.find(name) for name in names]
    if all(contig is None for contig in found):
        raise InputError(
            f"{path} has none of the reference's contigs (it starts with {next(iter(names))!r}); "
            "give a track of this genome"
        )
    spans = np.array([(0, 0) if contig is None else contigs.span(contig) for contig in found])
    first, last = spans[named.astype(np.intp)].T
    bins = np.minimum(rows[:, 1:3].astype(np.int64) + first[:, None], last[:, None])
    kept = np.flatnonzero(known & (bins[:, 1] > bins[:, 0]))
    kept = kept[np.argsort(bins[kept, 0], kind="stable")]
    bins, values = bins[kept], values[kept]
    overlapping = bins[1:, 0] < bins[:-1, 1]
    if overlapping.any():
        where = contigs.position_text(int(bins[1:][overlapping][0, 0]))
        raise InputError(f"{path} has two values at {where}; give one track, whose bins do not overlap")
    return Track(bins, values, mean, deviation)


def _bins(path: Path) -> Iterator[Bin]:
    if path.is_fifo():
        raise InputError(f"{path} is a pipe, and a track is read twice; save it as a file")
    with open(path, "rb") as file:
        if file.read(4) in _BIGWIG_MAGIC:
            return _bigwig_bins(path)
    try:
        find_header(path, _COORDINATES)
    except InputError:
        return _text_bins(path)
    return _table_bins(path)


def _bigwig_bins(path: Path) -> Iterator[Bin]:
    try:
        import pybigtools
    except ModuleNotFoundError as error:
        raise InputError(
            f"{path} is a bigWig, which needs pybigtools; run `pip install -r bigwig-requirements.txt` in "
            "clonesmith's folder, or give the track as bedGraph"
        ) from error
    try:
        with open(path, "rb") as file:  # by name, the library would go by the suffix
            bigwig = pybigtools.open(file)
            for name in bigwig.chroms():
                for start, end, value in bigwig.records(name):
                    yield name, start, end, value
    except Exception as error:  # the library raises the base class
        raise InputError(f"{path} is a damaged or truncated bigWig; copy it again") from error


def _table_bins(path: Path) -> Iterator[Bin]:
    table = read_table(path, _COORDINATES, others=True)
    others = [name for name in table.columns if name and name not in _COORDINATES]
    likely = others if len(others) == 1 else [name for name in others if _VALUE_NAME.fullmatch(fold(name))]
    if len(likely) != 1:
        raise InputError(f"{path}: cannot tell which column is the track, of {others}; name that one 'value'")
    starts, ends = (whole_numbers(path, table[name]) for name in ("start", "end"))
    values = numbers(path, table[likely[0]], blank=_NO_VALUE)
    return zip(table["contig"], starts, ends, values, strict=True)


def _text_bins(path: Path) -> Iterator[Bin]:
    """bedGraph lines, and wig's two kinds of block."""
    block = contig = ""
    start = step = span = 0
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            cells = line.replace('"', "").split()
            if len(cells) == 1 and not block:
                cells = line.replace('"', "").strip().split(";" if ";" in line else ",")
            if not any(cells) or cells[0] in ("track", "browser") or cells[0].startswith("#"):
                continue
            try:
                if cells[0] in ("fixedStep", "variableStep"):
                    block, settings = cells[0], dict(cell.split("=") for cell in cells[1:])
                    contig, step = settings["chrom"], int(settings.get("step", 1))
                    start, span = int(settings.get("start", 1)) - 1, int(settings.get("span", step))
                    continue
                if block == "fixedStep" and len(cells) == 1:
                    found = contig, start, start + span, _value(cells[0])
                    start += step
                elif block == "variableStep" and len(cells) == 2:
                    found = contig, int(cells[0]) - 1, int(cells[0]) - 1 + span, _value(cells[1])
                else:
                    name, first, last, value = cells
                    found = name, int(float(first)), int(float(last)), _value(value)
                if not 0 <= found[1] <= found[2] < place_of(1, 0):
                    raise ValueError
            except (ValueError, KeyError, OverflowError) as error:
                raise InputError(
                    f"{path}, line {number}: {line.strip()[:60]!r} is neither wig nor bedGraph "
                    "(contig, start, end, and a value with a decimal point)"
                ) from error
            yield found


def _value(text: str) -> float:
    return math.nan if text in _NO_VALUE else float(text)
