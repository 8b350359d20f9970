"""The second stage: sets joined by which parent gave each allele."""

from array import array
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.donor.phasing.joining import Sightings, in_pairs
from clonesmith.donor.phasing.sets import Phasing
from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.formats.vcf_lines import FILTER, FORMAT, read_records

FATHER, MOTHER = 0, 1
_MISSING = -1


class Member(NamedTuple):
    phasing: Phasing
    lines: np.ndarray  # the VCF line of each heterozygous site


class Inheritance(NamedTuple):
    """What the genotypes alone say, by line of the VCF. Alleles are numbered as there."""

    genotypes: np.ndarray  # (lines, 3, 2): the father's, the mother's and the child's
    given: np.ndarray  # (lines, 2): the allele from the father and from the mother, where only one can be
    undecided: np.ndarray  # the child is heterozygous, and either parent could have given either allele


def read_inheritance(vcf: Path, columns: Sequence[int | None]) -> Inheritance:
    """`columns` are the fields of the father, the mother and the child; None for a parent who has none."""
    lines, alleles = array("q"), array("h")
    for number, fields in read_records(vcf):
        if fields[FILTER].upper() in ("PASS", ".") and "".join(fields[FORMAT : FORMAT + 1]).startswith("GT"):
            lines.append(number)
            for column in columns:
                absent = column is None or column >= len(fields)
                alleles.extend(_genotype("." if absent else fields[column or 0].partition(":")[0]))
    genotypes = np.full((max(lines, default=0) + 1, 3, 2), _MISSING, np.int16)
    genotypes[np.array(lines)] = np.array(alleles).reshape(-1, 3, 2)

    child = genotypes[:, 2]
    parents = genotypes[:, :2]

    def possible(gifts: np.ndarray) -> np.ndarray:
        could_give = ((parents == gifts[:, :, None]) | (parents == _MISSING)).any(axis=2)
        return (could_give & (gifts != _MISSING)).all(axis=1)

    straight, crossed = possible(child), possible(child[:, ::-1])
    undecided = straight & crossed & (child[:, 0] != child[:, 1])
    given = np.where(straight[:, None], child, child[:, ::-1])
    given[undecided | ~(straight | crossed)] = _MISSING
    return Inheritance(genotypes, given, undecided)


@cache
def _genotype(text: str) -> tuple[int, int]:
    called = [
        int(index) if index.isdecimal() and len(index) < 5 else _MISSING
        for index in text.replace("|", "/").strip("/").split("/")
    ]
    return (called[0], called[-1]) if len(called) <= 2 else (_MISSING, _MISSING)


def join_by_parents(child: Member, parents: Mapping[int, Member], inheritance: Inheritance) -> Phasing:
    """Put the child's sets into each contig's paternal|maternal phase.

    The genotypes settle most sites. Where all three are heterozygous, a parent's own phase ties the site to a
    neighbour at which it is known what that parent gave.
    """
    phasing = child.phasing
    paternal = inheritance.given[child.lines, FATHER]
    first_allele = inheritance.genotypes[child.lines, 2, phasing.turned.astype(int)]
    known = np.flatnonzero(paternal != _MISSING)
    by_genotype = in_pairs(
        np.tile(known, 2),
        np.concatenate([phasing.sets[known], phasing.places[known] >> CONTIG_SHIFT]),
        np.concatenate([(first_allele == paternal)[known], np.ones(len(known), bool)]),
    )
    phasing = phasing.joined(by_genotype)
    for side, parent in parents.items():
        phasing = phasing.joined(_through_parent(Member(phasing, child.lines), parent, side, inheritance))
    return phasing


def _through_parent(child: Member, parent: Member, side: int, inheritance: Inheritance) -> Sightings:
    """Walk along the parent's first haplotypes, noting which haplotype of the child each allele is on."""
    site_at = np.full(len(inheritance.given), -1)
    site_at[child.lines] = np.arange(len(child.lines))
    site, given = site_at[parent.lines], inheritance.given[parent.lines, side]
    carried = inheritance.genotypes[parent.lines, side, parent.phasing.turned.astype(int)]
    sets = parent.phasing.places >> CONTIG_SHIFT
    is_first = (carried == given) == (side == FATHER)
    usable = (given != _MISSING) & (sets < child.phasing.first_set)

    shared = np.flatnonzero(inheritance.undecided[parent.lines] & (site >= 0))
    first_allele = inheritance.genotypes[
        parent.lines[shared], 2, child.phasing.turned[site[shared]].astype(int)
    ]
    sets[shared], usable[shared] = child.phasing.sets[site[shared]], True
    is_first[shared] = carried[shared] == first_allele
    return in_pairs(parent.phasing.sets[usable], sets[usable], is_first[usable])
