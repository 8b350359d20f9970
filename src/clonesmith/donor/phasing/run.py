"""Phasing one sample of a VCF, stage by stage."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from clonesmith.donor.phasing.joining import Joins
from clonesmith.donor.phasing.output import STAGES, PhasedLines, write_phased
from clonesmith.donor.phasing.parents import Member, join_by_parents, read_inheritance
from clonesmith.donor.phasing.population import join_by_population, read_population_phase
from clonesmith.donor.phasing.reads import join_by_reads
from clonesmith.donor.phasing.samples import assign_bams, choose_donor, find_parents
from clonesmith.donor.phasing.sets import Phasing, without_phase
from clonesmith.donor.prepare import CheckedDonor, DonorFiles, called_vcf, check_alleles, check_donor
from clonesmith.errors import InputError, UsageError
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK
from clonesmith.formats.germline import read_numbered_germline
from clonesmith.formats.outputs import refuse_to_overwrite
from clonesmith.formats.pedigree import Parents
from clonesmith.formats.tables import write_table
from clonesmith.formats.vcf_lines import FIRST_SAMPLE, read_header
from clonesmith.reads.hashing import uniform
from clonesmith.workspace import stamp, workspace


@dataclass(frozen=True)
class PhaseInputs:
    bams: Sequence[Path]  # the donor's, and any of its parents'
    reference: Path
    vcf: Path | None = None  # without one, the first BAM's germline is called
    ped: Path | None = None
    population_phase: Path | None = None
    sample: str | None = None  # the donor's column, if the BAMs' sample names do not settle it
    rephase: bool = False  # forget the phase that the VCF has

    def paths(self) -> list[Path]:
        return [
            path for path in (*self.bams, self.reference, self.vcf, self.ped, self.population_phase) if path
        ]


def table_path(output: Path) -> Path:
    return output.with_name(re.sub(r"(?i)(\.vcf)?(\.gz)?$", "", output.name) + ".sets.tsv")


def phase(
    inputs: PhaseInputs, output: Path, *, seed: int = 1, collapse: bool = False, threads: int = 1
) -> dict[str, Any]:
    """Write the phased VCF and its table of sets; return the donor's `sample` name and the table's `stages`.

    Every heterozygous genotype is phased. PS names the sets that evidence holds together, or with `collapse`
    one set for each contig.
    """
    _check_options(inputs, output)
    identity = ["phase", *map(stamp, inputs.paths())]
    with workspace(output.parent, identity, inputs.paths(), name=output.name) as work:
        bams = [_open(bam, inputs, work.scratch / str(number)) for number, bam in enumerate(inputs.bams)]
        vcf = inputs.vcf or called_vcf(bams[0], work.scratch, threads)
        family = _Family(inputs, vcf, bams, threads)
        lines, stages = family.phase_donor()
        joined = stages[next(reversed(stages))]
        stages["random"] = _collapsed(joined, stages["input"], seed)
        named = stages["random"] if collapse else joined
        phase_sets = (named.places[named.leading_sites()] & POSITION_MASK) + 1
        phased = PhasedLines(lines, stages["random"].turned, _distinct(phase_sets, named), _joined_by(stages))
        write_phased(vcf, family.column(family.donor), phased, family.contigs, work.results / output.name)
        rows = [{"stage": name} | phasing.measure() for name, phasing in stages.items()]
        write_table(
            table_path(work.results / output.name), list(rows[0]), (list(row.values()) for row in rows)
        )
    return {"sample": family.donor, "stages": rows}


def _check_options(inputs: PhaseInputs, output: Path) -> None:
    if output.suffix.lower() == ".bcf" or output.is_dir():
        raise UsageError(f"--output {output}: give a file name that ends in .vcf.gz or .vcf")
    if inputs.ped and not inputs.vcf:
        raise UsageError("--ped needs a --vcf with the parents' genotypes")
    if not inputs.bams or len({bam.resolve() for bam in inputs.bams}) < len(inputs.bams):
        raise UsageError("give at least one --bam, and none twice")
    refuse_to_overwrite([output, table_path(output)], inputs.paths())


def _open(bam: Path, inputs: PhaseInputs, folder: Path) -> CheckedDonor:
    folder.mkdir(exist_ok=True)
    return check_donor(DonorFiles(bam, reference=inputs.reference), folder)


class _Family:
    """The donor and its parents, each with a column of the VCF and any number of BAMs."""

    def __init__(self, inputs: PhaseInputs, vcf: Path, bams: list[CheckedDonor], threads: int) -> None:
        self.inputs, self.vcf, self.bams, self.threads = inputs, vcf, bams, threads
        self.samples = read_header(vcf).samples
        named = [next(iter(bam.source.header.samples()), None) for bam in bams]
        self.donor = inputs.sample or choose_donor(vcf, self.samples, named, inputs.ped)
        if self.donor not in self.samples:
            raise InputError(f"{vcf} has no sample {self.donor}; choose among {', '.join(self.samples[:10])}")
        self.parents = Parents(None, None)
        if inputs.ped:
            self.parents = find_parents(inputs.ped, self.donor, vcf, self.samples)
        self.owners = assign_bams(inputs.bams, named, self.donor, self.parents, self.samples)
        self.first_bam = bams[self.owners.index(self.donor)]
        self.contigs = self.first_bam.source.header.contigs

    def column(self, sample: str) -> int:
        return FIRST_SAMPLE + self.samples.index(sample)

    def phase_donor(self) -> tuple[np.ndarray, dict[str, Phasing]]:
        """The line of each heterozygous site, and the phasing after each stage that has evidence."""
        donor = self._genotypes(self.donor)
        check_alleles(self.vcf, donor.phasing.germline, self.first_bam.library().reference)
        path = self.inputs.population_phase
        population = read_population_phase(path, self.contigs, self.donor) if path else None
        stages = {"input": donor.phasing}
        stages["reads"] = latest = self._with_reads(donor, self.donor).phasing
        if any(self.parents):
            columns = [self.column(name) if name else None for name in (*self.parents, self.donor)]
            parents = {
                side: self._with_reads(self._genotypes(name), name)
                for side, name in enumerate(self.parents)
                if name
            }
            inheritance = read_inheritance(self.vcf, columns)
            stages["parents"] = latest = join_by_parents(Member(latest, donor.lines), parents, inheritance)
        if population:
            stages["population"] = join_by_population(latest, population)
        return donor.lines, stages

    def _genotypes(self, sample: str) -> Member:
        germline, lines = read_numbered_germline(self.vcf, self.contigs, sample)
        phasing = Phasing.of(without_phase(germline) if self.inputs.rephase else germline)
        return Member(phasing, lines[phasing.sites])

    def _with_reads(self, member: Member, sample: str) -> Member:
        own = [bam.library() for bam, owner in zip(self.bams, self.owners, strict=True) if owner == sample]
        return Member(join_by_reads(member.phasing, self.contigs, own, self.threads), member.lines)


def _collapsed(phasing: Phasing, given: Phasing, seed: int) -> Phasing:
    """One set for each contig. A coin turns each set but a parental one and the largest that the input had."""
    turned = uniform(phasing.places[phasing.leading_sites()] ^ phasing.sets << 40, seed, "phase") < 0.5
    contigs = phasing.places >> CONTIG_SHIFT
    largest = np.full(phasing.first_set, phasing.first_set + len(contigs))
    np.minimum.at(largest, contigs[given.accompanied()], given.sets[given.accompanied()])
    turned &= (phasing.sets >= phasing.first_set) & (phasing.sets != largest[contigs])
    return replace(phasing, joins=Joins(contigs, phasing.turned ^ turned))


def _distinct(names: np.ndarray, phasing: Phasing) -> np.ndarray:
    """Two sets can start at one position, in a split multi-allelic site; the later takes the next free number."""
    firsts, which = np.unique(phasing.leading_sites(), return_inverse=True)
    rank = np.arange(len(firsts))
    places = phasing.places[firsts]
    return names + (np.maximum.accumulate(places - rank) + rank - places)[which]


def _joined_by(stages: dict[str, Phasing]) -> np.ndarray:
    """The stage that tied each site to an earlier one; for the first of a set, the stage that tied it to any."""
    evidenced = [(STAGES.index(name), phasing) for name, phasing in stages.items() if name != "random"]
    joined = np.full(len(stages["input"].sites), STAGES.index("random"))
    for stage, phasing in reversed(evidenced):
        joined[phasing.accompanied()] = stage
    for stage, phasing in reversed(evidenced):
        joined[phasing.leading_sites() != np.arange(len(joined))] = stage
    return joined
