"""A caller's segments, as each haplotype's copies in the first cancer cell and in the subclone that changes them."""

import logging
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import floor, isnan
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.contigs import ContigKey, key_for
from clonesmith.formats.copy_number import read_copy_number
from clonesmith.tumour.design import MAX_COPIES, MAX_STRUCTURAL_EVENTS

NEARLY_WHOLE = 0.05  # a fractional copy number this close to a whole one is noise
NARROW_GAP = 0.01  # of the two segments beside it: only the spacing of the caller's markers
log = logging.getLogger(__name__)


class Allele(NamedTuple):
    """A haplotype has `later` copies in the share `ccf` of the cancer cells, and `first` in the rest."""

    first: int
    later: int
    ccf: float = 0.0

    def at(self, ccf: float) -> int:
        """In the clone of this size, when the clones lie on one chain."""
        return self.later if ccf <= self.ccf else self.first

    @property
    def mean(self) -> float:
        return self.first + self.ccf * (self.later - self.first)


class Stretch(NamedTuple):
    start: int  # 1-based, inclusive
    end: int
    alleles: tuple[Allele, Allele]


@dataclass(frozen=True)
class Profile:
    """Contigs go by `key`. What no stretch covers is as in the normal cell, or doubled with the genome."""

    stretches: dict[str, list[Stretch]]
    names: dict[str, str]
    doubled: bool
    sex: str | None
    purity: float | None
    key: ContigKey

    def is_haploid(self, contig: str) -> bool:
        return self.sex == "male" and contig in ("X", "Y")

    def alleles_at(self, contig: str, position: int) -> tuple[Allele, Allele]:
        along = self.stretches.get(contig, [])
        index = bisect_right(along, position, key=lambda stretch: stretch.start) - 1
        if index >= 0 and position <= along[index].end:
            return along[index].alleles
        usual = (1 + self.doubled) * (contig != "Y" or self.sex == "male")
        second = usual * (not self.is_haploid(contig))
        return Allele(usual, usual), Allele(second, second)


def read_profile(path: Path, sample: str | None = None, genome: Iterable[str] = ()) -> Profile:
    """Haplotype 1 is the major allele throughout. `genome` has the names of the donor's contigs, if known."""
    table = _one_sample(path, read_copy_number(path).segments, sample)
    key_of = key_for(table["contig"].unique(), genome)
    table = table.assign(key=table["contig"].map(key_of), length=table["end"] - table["start"] + 1)
    table = table[table["total"].notna() & (table["length"] > 0) & (table["key"] != "MT")]
    if table.empty:
        raise InputError(f"{path} has no segment with a copy number; check that the caller finished")
    _check(path, table)
    sex = _sex(table)
    if sex != "male" and (table["total"][table["key"] == "Y"] > 0).any():
        log.warning("%s: its X and Y are a female's, so the segments on Y are left out", path)
    table = table[(table["key"] != "Y") | (sex == "male")]
    major = table["major"].fillna(table["total"] / 2).combine(table["minor"].fillna(0), max)
    doubled = bool(table["length"][major >= 1.5].sum() > table["length"].sum() / 2)
    aberrant = table["prevalence"][(table["total"] != 2) | (table["minor"] == 0)]
    purity = float(aberrant.max()) if aberrant.max() > 0 else None
    if purity:  # FACETS gives shares of all cells
        table = table.assign(fraction=(table["prevalence"] / purity).clip(upper=1).fillna(1))

    stretches: dict[str, list[Stretch]] = defaultdict(list)
    for row in table.sort_values("start", kind="stable").itertuples():
        alleles = _alleles(row, 1 + doubled, haploid=sex == "male" and row.key in ("X", "Y"))
        if stretches[row.key] and row.end <= stretches[row.key][-1].end:
            raise InputError(f"{path}, line {row.Index}: the segment lies inside another; keep one of them")
        _append(stretches[row.key], Stretch(max(row.start, 1), row.end, alleles))
    names = {key: _donor_name(name, key) for name, key in zip(table["contig"], table["key"], strict=True)}
    return Profile({key: _merged(stretches[key]) for key in names}, names, doubled, sex, purity, key_of)


def _donor_name(name: str, key: str) -> str:
    return key if name in ("23", "24") else name


def _one_sample(path: Path, table: pd.DataFrame, sample: str | None) -> pd.DataFrame:
    samples = list(table["sample"].unique())
    if sample in samples or (sample is None and len(samples) == 1):
        return table[table["sample"] == (sample or samples[0])]
    if samples == [""]:
        raise UsageError(f"{path} has no column of samples; leave out --like-sample")
    listed = ", ".join(samples[:10]) + ", ..." * (len(samples) > 10)
    raise UsageError(f"{path} has the samples {listed}; choose one of them with --like-sample")


def _check(path: Path, table: pd.DataFrame) -> None:
    if len(table) > 10 * MAX_STRUCTURAL_EVENTS:
        raise InputError(
            f"{path} has more than the limit of {10 * MAX_STRUCTURAL_EVENTS:,} segments; merge them"
        )
    copies, shares = table[["total", "major", "minor", "major2", "minor2"]], table[["fraction", "prevalence"]]
    for wrong, cause in (
        (table[["contig"]] == "", "the contig is empty"),
        (copies > MAX_COPIES, f"a copy number is above the limit of {MAX_COPIES:,}"),
        (copies <= -1, "a copy number is negative; give copy numbers, and not log ratios"),
        ((shares < 0) | (shares > 1), "the share of cells is not from 0 to 1"),
    ):
        if wrong.any(axis=None):
            raise InputError(f"{path}, line {wrong.any(axis=1).idxmax()}: {cause}")


def _sex(table: pd.DataFrame) -> str | None:
    """Male if most of Y is there, and little of X has two alleles."""
    x, y = (table[table["key"] == key] for key in "XY")
    if x.empty and y.empty:
        return None
    has_y = y["length"][y["total"] >= 0.5].sum() > y["length"].sum() / 2
    return "male" if has_y and x["length"][x["minor"] >= 0.5].sum() <= x["length"].sum() / 10 else "female"


def _alleles(row: Any, usual: int, *, haploid: bool) -> tuple[Allele, Allele]:
    def state(major: float, minor: float) -> tuple[float, float]:
        major, minor = max(major, 0), max(minor, 0)
        return (major + minor, 0) if haploid else (major, minor)

    minor = floor(row.total / 2) if isnan(row.minor) else row.minor
    called = state(row.total - minor if isnan(row.minor) else row.major, minor)
    share = round(row.fraction, 3)
    if isnan(row.major2) or isnan(row.minor2):
        called, other = (max(called), min(called)), state(1, not haploid)
    else:
        other = state(row.major2, row.minor2)
        if _regains(called, other) and _regains(other, called):
            other = other[1], other[0]
        if _regains(other, called) or (
            not _regains(called, other)
            and (_distance(called, usual), -share) < (_distance(other, usual), share - 1)
        ):
            called, other, share = other, called, round(1 - share, 3)
    if share in (0, 1):
        one, two = (_fractional(copies, usual) for copies in (called if share else other))
    else:
        pairs = zip(map(round, other), map(round, called), strict=True)
        one, two = (Allele(first, later, share * (first != later)) for first, later in pairs)
    return one, two


def _regains(first: tuple[float, float], later: tuple[float, float]) -> bool:
    """A haplotype that is lost cannot come back."""
    return any(round(after) > 0 == round(before) for before, after in zip(first, later, strict=True))


def _distance(state: tuple[float, float], usual: int) -> float:
    return sum(abs(copies - usual) for copies in state)


def _fractional(copies: float, usual: int) -> Allele:
    """A mean between two whole numbers is a mixture of them, in which the one nearer to the usual came first."""
    if abs(copies - round(copies)) <= NEARLY_WHOLE:
        return Allele(round(copies), round(copies))
    low = floor(copies)
    first, later = (low, low + 1) if copies > usual else (low + 1, low)
    return Allele(first, later, round(abs(copies - first), 2))


def _append(along: list[Stretch], stretch: Stretch) -> None:
    """An overlap goes to the earlier segment, and a narrow gap is shared."""
    if along:
        last = along[-1]
        gap = stretch.start - last.end - 1
        if gap <= NARROW_GAP * (stretch.end - last.start + 1 - gap):
            along[-1] = last._replace(end=last.end + max(gap, 0) // 2)
            stretch = stretch._replace(start=along[-1].end + 1)
    along.append(stretch)


def _merged(along: list[Stretch]) -> list[Stretch]:
    merged = along[:1]
    for stretch in along[1:]:
        if (merged[-1].end + 1, merged[-1].alleles) == (stretch.start, stretch.alleles):
            stretch = stretch._replace(start=merged.pop().start)
        merged.append(stretch)
    return merged
