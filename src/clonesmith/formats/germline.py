"""One sample's germline variants, from a VCF into compact arrays."""

import logging
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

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
    def empty(cls) -> "Germline":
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
    numbers = array("q")
    places, sets, ends, bases = array("q"), array("q"), array("q", [0]), bytearray()
    set_numbers: dict[tuple[int, str], int] = {}
    unphased = records = matched = 0
    name, contig, previous = None, None, (-1, "")
    with open_text(path) as text:
        lines = enumerate(text, 1)
        column = _read_header(path, lines, contigs, sample, insist)
        for number, line in lines:
            row = line.rstrip().split("\t", column + 1)
            if row == [""] or line[0] == "#":
                continue
            if len(row) <= column or not row[1].isdecimal():
                raise InputError(f"{path}, line {number}: not a whole, tab-separated VCF record")
            if row[0] != name:
                name, contig = row[0], contigs.find(row[0])
            records, matched = records + 1, matched + (contig is not None)
            if contig is None or row[6].upper() not in ("PASS", ".") or not row[8].startswith("GT"):
                continue
            values = row[column].split(":")
            called = values[0].replace("|", "/").strip("/").split("/")
            if "." in called:
                continue
            choices = [row[3], *row[4].split(",")]
            if len(called) > 2 or not all(
                index.isdecimal() and int(index) < len(choices) for index in called
            ):
                raise InputError(
                    f"{path}, line {number}: {values[0]!r} is not a diploid genotype of this record"
                )
            first, second = choices[int(called[0])], choices[int(called[-1])]
            alleles = row[3], row[3] if first == "*" else first, row[3] if second == "*" else second
            joined = "".join(alleles)
            if alleles[0] == alleles[1] == alleles[2] or not (joined.isalpha() and joined.isascii()):
                continue
            if not 0 < int(row[1]) <= contigs.lengths[contig]:  # only a breakend may lie on a telomere
                raise InputError(
                    f"{path}, line {number}: {name}:{row[1]} is off the contig; check the genome build"
                )
            place = place_of(contig, int(row[1]) - 1)
            if first == second:
                sets.append(HAPLOID if len(called) == 1 else HOMOZYGOUS)
            elif "|" in values[0] and ":PSL" not in row[8]:  # those of VCF 4.4 are left to the reads to join
                named = dict(zip(row[8].split(":"), values, strict=False)).get("PS", ".")
                sets.append(set_numbers.setdefault((contig, named), len(set_numbers) + unphased))
            elif previous == (place, values[0][::-1]):  # 1/0 and 0/1, the halves of a 1/2 that was split
                sets.append(sets[-1])
            else:
                sets.append(len(set_numbers) + unphased)
                unphased += 1
            previous = place, values[0]
            places.append(place)
            numbers.append(number)
            for allele in alleles:
                ends.append(ends[-1] + len(allele))
            bases += joined.upper().encode()
    if records and not matched:
        raise InputError(
            f"{path} has no record on the BAM's contigs (it has {name!r}); give this donor's VCF"
        )
    if records and not places:
        log.warning("%s has no passing genotype of this sample that differs from the reference", path)
    offsets = np.array(ends)
    bounds = np.column_stack([offsets[:-1].reshape(-1, 3), offsets[3::3]])
    order = np.argsort(places, kind="stable")
    sites = np.array(places)[order], rank_sets(np.array(sets))[order], bounds[order], np.array(bases)
    return Germline(*sites), np.array(numbers)[order]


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
