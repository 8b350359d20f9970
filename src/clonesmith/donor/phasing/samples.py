"""Whose reads each BAM holds, and whose genotypes each column."""

import logging
from collections.abc import Sequence
from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.formats.pedigree import Parents, read_pedigree

log = logging.getLogger(__name__)


def choose_donor(vcf: Path, columns: Sequence[str], named: Sequence[str | None], ped: Path | None) -> str:
    """The donor's column: by the BAMs' sample names, of which a parent's is never the donor's beside a child's."""
    if len(columns) == 1:
        return columns[0]
    pedigree = read_pedigree(ped) if ped else {}
    elders = {parent for name in named if name in pedigree for parent in pedigree[name]}
    candidates = [name for name in dict.fromkeys(named) if name in columns and name not in elders]
    if not candidates:
        raise InputError(
            f"{vcf} has the samples {', '.join(columns[:10]) or '(none)'}, and no BAM names the donor among them; "
            "choose the donor with --sample"
        )
    return str(max(candidates, key=lambda name: any(pedigree.get(name or "", ()))))


def find_parents(ped: Path, donor: str, vcf: Path, columns: Sequence[str]) -> Parents:
    """The donor's parents, without one whose genotypes the VCF lacks."""
    parents = read_pedigree(ped).get(donor, Parents(None, None))
    named = [name for name in parents if name]
    if not named:
        raise InputError(
            f"{ped} names no parent of {donor}; check its second column, or choose with --sample"
        )
    absent = [name for name in named if name not in columns]
    if absent == named:
        raise InputError(
            f"{vcf} has no column for {' or '.join(absent)}, whom {ped} names as {donor}'s parents; "
            "give a VCF in which the family is called together"
        )
    if absent:
        log.warning("%s has no column for %s, so only the other parent is used", vcf, absent[0])
    return Parents(*(None if name in absent else name for name in parents))


def assign_bams(
    bams: Sequence[Path], named: Sequence[str | None], donor: str, parents: Parents, columns: Sequence[str]
) -> list[str]:
    """Each BAM's owner. One that is not a parent's is the donor's, if those agree on a name that is no one else's."""
    owners = [name if name and name in parents else donor for name in named]
    own = {name: bam for bam, name, owner in zip(bams, named, owners, strict=True) if name and owner == donor}
    expected = donor if donor in own else next((name for name in own if name not in columns), donor)
    if stranger := next((name for name in own if name != expected), None):
        raise InputError(
            f"{own[stranger]} holds {stranger}, who is neither {expected} nor a parent with genotypes; name the "
            "parents with --ped, or give the donor's BAMs one sample name with `samtools addreplacerg`"
        )
    if None in named and any(owner != donor for owner in owners) and (own or named.count(None) > 1):
        raise InputError(
            f"{bams[named.index(None)]} names no sample, so it could be a parent's; add one with "
            "`samtools addreplacerg`"
        )
    if donor not in owners:
        raise InputError(f"none of the BAMs holds {donor}'s reads; add the donor's with --bam")
    return owners
