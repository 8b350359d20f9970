"""One sample's germline variants, from a VCF into compact arrays."""

import logging
import re
import sys
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.arrays import Arrays
from clonesmith.formats.genome import CONTIG_SHIFT, Contigs, place_of
from clonesmith.formats.text import open_text

HOMOZYGOUS, HAPLOID = -1, -2  # in place of a phase set
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Germline:
    """Sites in order of place. Phase sets are numbered from the largest; an unphased site is a set of its own."""

    places: np.ndarray
    phase_sets: np.ndarray
    bounds: np.ndarray  # (n, 4): REF and the two haplotypes' alleles lie between these offsets in `bases`
    bases: np.ndarray

    @classmethod
    def empty(cls) -> Germline:
        nothing = np.empty(0, np.int64)
        return cls(nothing, nothing, nothing.reshape(0, 4), np.empty(0, np.uint8))

    def __len__(self) -> int:
        return len(self.places)

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def alleles(self, site: int) -> tuple[bytes, bytes, bytes]:
        """REF, then the first and the second allele of the genotype."""
        ref, first, second, end = self.bounds[site].tolist()
        text = self.bases[ref:end].tobytes()
        return text[: first - ref], text[first - ref : second - ref], text[second - ref :]

    def between(self, start: int, end: int) -> range:
        """The sites whose position lies from one place to another."""
        return range(*self.places.searchsorted((start, end)).tolist())

    def spans(self) -> np.ndarray:
        return np.column_stack([self.places, self.places + self.bounds[:, 1] - self.bounds[:, 0]])

    def first_sites(self) -> np.ndarray:
        """Each phase set's first site."""
        sets, firsts = np.unique(self.phase_sets, return_index=True)
        return firsts[sets >= 0]

    def draw_flips(self, seed: int) -> np.ndarray:
        """Which phase sets swap their haplotypes. Each contig's largest never does, so it reads as in the VCF."""
        contig_of_set = self.places[self.first_sites()] >> CONTIG_SHIFT
        flips = np.random.default_rng([seed, *b"phase"]).random(len(contig_of_set)) < 0.5
        flips[np.unique(contig_of_set, return_index=True)[1]] = False
        return flips


@dataclass(frozen=True)
class Haplotypes:
    """A germline with every phase set turned one way."""

    germline: Germline
    flips: np.ndarray

    def alleles(self, site: int) -> tuple[bytes, bytes, bytes]:
        """REF, haplotype 1's allele and haplotype 2's."""
        ref, first, second = self.germline.alleles(site)
        phase_set = self.germline.phase_sets[site]
        return (ref, second, first) if phase_set >= 0 and self.flips[phase_set] else (ref, first, second)

    def __iter__(self) -> Iterator[tuple[bytes, bytes, bytes]]:
        """The `alleles` of every site, several times faster than asking for each."""
        germline, bases = self.germline, self.germline.bases.tobytes()
        flipped = np.append(self.flips, [False, False])[germline.phase_sets]
        for first in range(0, len(germline), 100_000):
            rows = slice(first, first + 100_000)
            for (ref, one, two, end), flip in zip(
                germline.bounds[rows].tolist(), flipped[rows].tolist(), strict=True
            ):
                if flip:
                    yield bases[ref:one], bases[two:end], bases[one:two]
                else:
                    yield bases[ref:one], bases[one:two], bases[two:end]

    def variants(self, start: int, end: int, haplotype: int) -> Iterator[tuple[int, bytes, bytes]]:
        """The place, REF and ALT of what one haplotype (0 or 1) carries from one place to another."""
        for site in self.germline.between(start, end):
            ref, *alleles = self.alleles(site)
            if alleles[haplotype] != ref:
                yield int(self.germline.places[site]), ref, alleles[haplotype]


def read_germline(path: Path, contigs: Contigs, sample: str | None, *, insist: bool = False) -> Germline:
    """The passing, non-reference, fully called genotypes with plain alleles.

    A VCF with one sample is taken under any name, unless `insist` is set.
    """
    return read_numbered_germline(path, contigs, sample, insist=insist)[0]


def read_numbered_germline(
    path: Path, contigs: Contigs, sample: str | None, *, insist: bool = False
) -> tuple[Germline, np.ndarray]:
    """As `read_germline`, with each site's line number."""
    sites, sizes, bases = array("q"), array("q"), bytearray()  # three numbers a site in each
    set_numbers: dict[tuple[int, str], int] = {}
    unphased, matched = 0, False
    name, contig, origin, length, previous = None, None, 0, 0, (-1, "")
    with open_text(path) as text:
        lines = enumerate(text, 1)
        column = _read_header(path, lines, contigs, sample, insist)
        for number, line in lines:
            row = line.rstrip().split("\t", column + 1)
            if line[0] == "#" or (len(row) == 1 and not row[0]):
                continue
            if len(row) <= column or not row[1].isdecimal():
                raise InputError(f"{path}, line {number}: not a whole, tab-separated VCF record")
            if row[0] != name:
                name, contig = row[0], contigs.find(row[0])
                if contig is not None:
                    origin, length, matched = place_of(contig, 0), contigs.lengths[contig], True
            if contig is None or row[6].upper() not in ("PASS", "."):
                continue
            values, ref = row[column].split(":"), row[3]
            try:
                if not (called := _genotype(row[8], values[0])):
                    continue
                choices = f"{ref},{row[4]}".split(",")
                first, second = choices[called.first], choices[called.second]
            except ValueError, IndexError:
                raise InputError(
                    f"{path}, line {number}: {values[0]!r} is not a diploid genotype of this record"
                ) from None
            one, two = ref if first == "*" else first, ref if second == "*" else second
            joined = f"{ref}{one}{two}"
            if ref == one == two or not (joined.isalpha() and joined.isascii()):
                continue
            if not 0 < (position := int(row[1])) <= length:  # only a breakend may lie on a telomere
                raise InputError(
                    f"{path}, line {number}: {name}:{row[1]} is off the contig; check the genome build"
                )
            place = origin + position - 1
            if first == second:
                phase_set = HAPLOID if called.is_haploid else HOMOZYGOUS
            elif called.is_phased:
                named = values[called.set_field] if called.set_field < len(values) else "."
                phase_set = set_numbers.setdefault((contig, named), len(set_numbers) + unphased)
            elif previous == (place, values[0][::-1]):  # 1/0 and 0/1, the halves of a 1/2 that was split
                phase_set = sites[-2]
            else:
                phase_set = len(set_numbers) + unphased
                unphased += 1
            previous = place, values[0]
            sites.fromlist([place, phase_set, number])
            sizes.fromlist([len(ref), len(one), len(two)])
            bases += joined.encode()
    if name is not None and not matched:
        raise InputError(
            f"{path} has no record on the BAM's contigs (it has {name!r}); give this donor's VCF"
        )
    if name is not None and not sites:
        log.warning("%s has no passing genotype of this sample that differs from the reference", path)
    offsets = np.append(0, np.cumsum(sizes, dtype=np.int64))
    bounds = np.column_stack([offsets[:-1].reshape(-1, 3), offsets[3::3]])
    places, sets, numbers = np.array(sites).reshape(-1, 3).T
    order = np.argsort(places, kind="stable")
    germline = Germline(places[order], rank_sets(sets)[order], bounds[order], np.array(bases.upper()))
    return germline, numbers[order]


class _Genotype(NamedTuple):
    first: int  # alleles, by number
    second: int
    is_haploid: bool
    is_phased: bool
    set_field: int  # where PS is among the sample's values, or else past them


@lru_cache(1024)
def _genotype(keys: str, text: str) -> _Genotype | None:
    """From FORMAT and a sample's first value. None unless fully called; ValueError unless of one or two alleles."""
    called = text.replace("|", "/").strip("/").split("/")
    if not keys.startswith("GT") or "." in called:
        return None
    if len(called) > 2 or not all(map(str.isdecimal, called)):
        raise ValueError(text)
    is_phased = "|" in text and ":PSL" not in keys  # those of VCF 4.4 are left to the reads to join
    set_field = keys.split(":").index("PS") if ":PS:" in f"{keys}:" else sys.maxsize
    return _Genotype(int(called[0]), int(called[-1]), len(called) == 1, is_phased, set_field)


def rank_sets(sets: np.ndarray) -> np.ndarray:
    """Phase sets numbered again from the largest; negative values stay."""
    ranked, phased = sets.astype(np.int32), sets >= 0
    ranked[phased] = np.argsort(np.argsort(-np.bincount(sets[phased]), kind="stable"))[sets[phased]]
    return ranked


def _read_header(
    path: Path, lines: Iterator[tuple[int, str]], contigs: Contigs, sample: str | None, insist: bool
) -> int:
    """Check the contigs, and return the sample's column."""
    for _, line in lines:
        if declared := re.match(r"##contig=<ID=([^,>]+).*\blength=(\d+)", line):
            contig = contigs.find(declared[1])
            if (
                contig is not None
                and contigs.lengths[contig] != int(declared[2])
                and int(declared[2]) > 20_000
            ):
                raise InputError(  # mitochondria differ within one build, and are passed over
                    f"{path}: {declared[1]} is {int(declared[2]):,} bp long, but {contigs.lengths[contig]:,} bp "
                    "in the BAM; give a VCF of the same genome build"
                )
        elif line.upper().startswith("#CHROM"):
            names = line.rstrip().split("\t")[9:]
            if sample in names:
                return 9 + names.index(sample)
            if len(names) == 1 and not insist:
                return 9
            if not names:
                raise InputError(
                    f"{path} has no tab-separated sample column; give a VCF with the donor's genotypes"
                )
            raise InputError(
                f"{path} has the samples {', '.join(names[:10])}, and none is {sample or 'named in the BAM'}; "
                "choose the donor with --sample"
            )
    raise InputError(f"{path} is not a VCF: it has no #CHROM line")
