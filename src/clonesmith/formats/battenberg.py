"""Writing Battenberg's subclones table, the copy-number input of most reconstruction methods."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from clonesmith.formats.tables import write_table

_SOLUTION = (
    *("nMaj1_{}", "nMin1_{}", "frac1_{}", "nMaj2_{}", "nMin2_{}", "frac2_{}"),
    *("SDfrac_{}", "SDfrac_{}_BS", "frac1_{}_0.025", "frac1_{}_0.975"),
)
SOLUTION_COLUMNS = tuple(column.format(solution) for solution in "ABCDEF" for column in _SOLUTION)
COLUMNS = ("chr", "startpos", "endpos", "BAF", "pval", "LogR", "ntot", *SOLUTION_COLUMNS)


class State(NamedTuple):
    major: int
    minor: int
    fraction: float  # of the cancer cells


class Segment(NamedTuple):
    contig: str
    start: int  # 1-based, inclusive
    end: int
    baf: float  # of either allele; the file holds the larger, as Battenberg's does
    logr: float
    states: Sequence[tuple[int, int, float]]  # one or two, as State


def write_battenberg(path: Path, segments: Iterable[Segment]) -> None:
    """Write the segments as solution A. A known truth has no other solutions, so B to F are NA."""
    write_table(path, COLUMNS, map(_row, segments))


def _row(segment: Segment) -> list[object]:
    contig, start, end, baf, logr, states = segment
    if len(states) not in (1, 2):
        raise ValueError(f"Battenberg's layout holds one or two states, not {len(states)}")
    clonal = len(states) == 1
    total = sum((major + minor) * fraction for major, minor, fraction in states)
    row: list[object] = [contig, start, end, float(max(baf, 1 - baf)), int(clonal), float(logr), float(total)]
    row += [value for state in states for value in state]
    if not clonal:  # the fraction is exact: no spread, and an interval of one point
        row += [0, 0, states[0][2], states[0][2]]
    return row + ["NA"] * (len(COLUMNS) - len(row))
