"""Running a simulation and counting in its BAMs with pysam alone, for tests that must not trust the product."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pysam

from clonesmith.donor.prepare import DonorFiles
from clonesmith.simulate.plan import Settings
from clonesmith.simulate.run import simulate
from clonesmith.tumour.design import Design

NOT_COUNTED = 0x4 | 0x100 | 0x200 | 0x400


@dataclass(frozen=True)
class DonorFolder:
    folder: Path

    @property
    def bam(self):
        return self.folder / "donor.bam"

    @property
    def vcf(self):
        return self.folder / "germline.vcf.gz"

    @property
    def reference(self):
        return next(path for path in (self.folder / "ref.fa", self.folder / "ref.fa.gz") if path.exists())

    @property
    def regions(self):
        return self.folder / "region.bed"

    @property
    def files(self):
        return DonorFiles(self.bam, self.vcf, self.reference)

    @property
    def options(self):
        return ["--bam", self.bam, "--vcf", self.vcf, "--reference", self.reference]

    def bases(self, contig, start, end):
        with pysam.FastaFile(str(self.reference)) as fasta:
            return fasta.fetch(contig, start, end).upper()

    def simulate(self, design, outdir, threads=1, **settings):
        settings.setdefault("regions", self.regions if self.regions.exists() else None)
        simulate(Design.model_validate(design), self.files, outdir, Settings(**settings), threads=threads)
        return outdir


def one_clone(events, prevalence=1.0, **fields):
    return {"clones": [{"name": "trunk", "prevalence": prevalence, "events": events}], **fields}


def records(bam):
    with pysam.AlignmentFile(str(bam), check_sq=False) as file:
        return list(file.fetch(until_eof=True))


def lines(bam):
    return [record.to_string() for record in records(bam)]


def names(bam):
    return {record.query_name for record in records(bam)}


def by_name(bam):
    found = defaultdict(list)
    for record in records(bam):
        found[record.query_name].append(record)
    return found


def primaries(bam):
    return {(each.query_name, each.is_read2): each for each in records(bam) if not each.flag & 0x900}


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def variants(vcf):
    with pysam.VariantFile(str(vcf)) as file:
        return list(file)


def snvs(vcf):
    return [each for each in variants(vcf) if {len(allele) for allele in each.alleles} == {1}]


def phased_snvs(vcf):
    """(contig, 0-based position) -> haplotype 1's base and haplotype 2's."""
    pairs = {(each.contig, each.start): each.samples[0].alleles for each in snvs(vcf)}
    return {site: alleles for site, alleles in pairs.items() if len(set(alleles)) == 2}


def mean_depth(bam, contig, start, end):
    """As `samtools depth -a` counts."""
    with pysam.AlignmentFile(str(bam)) as file:
        reads = (read for read in file.fetch(contig, start, end) if not read.flag & NOT_COUNTED)
        return sum(read.get_overlap(start, end) for read in reads) / (end - start)


def bases_seen(bam, sites, *, duplicates=False, min_quality=0):
    """(contig, position) -> fragment name -> the set of bases that its reads show there."""
    wanted = defaultdict(list)
    for contig, position in sorted(sites):
        wanted[contig].append(position)
    wanted = {contig: np.array(positions) for contig, positions in wanted.items()}
    seen = {site: defaultdict(set) for site in sites}
    for read in records(bam):
        if read.flag & NOT_COUNTED & ~(0x400 * duplicates) or read.reference_name not in wanted:
            continue
        positions = wanted[read.reference_name]
        inside = positions[
            slice(*positions.searchsorted([read.reference_start, read.reference_end]))
        ].tolist()
        if inside:
            index_at = {position: index for index, position in read.get_aligned_pairs(matches_only=True)}
            bases, qualities = read.query_sequence, read.query_qualities
            for position in inside:
                index = index_at.get(position)
                if index is not None and (qualities is None or qualities[index] >= min_quality):
                    seen[read.reference_name, position][read.query_name].add(bases[index])
    return seen


def allele_counts(bam, wanted):
    """For each SNV, the fragments that show its REF and those that show its ALT."""
    seen = bases_seen(bam, {(each.contig, each.start) for each in wanted})
    counts = [
        [
            sum(bases == {allele} for bases in seen[each.contig, each.start].values())
            for allele in each.alleles
        ]
        for each in wanted
    ]
    return np.array(counts).T


def first_haplotype_share(bam, phased, keep=lambda _contig, _position: True):
    """The fragments with haplotype 1's base, and those with either, over the sites that `keep` accepts."""
    seen = bases_seen(bam, [site for site in phased if keep(*site)])
    shown = [(bases, phased[site]) for site, fragments in seen.items() for bases in fragments.values()]
    first, second = (sum(bases == {alleles[side]} for bases, alleles in shown) for side in (0, 1))
    return np.array([first, first + second])


def carriers_on_haplotype(outdir, sample="tumour"):
    """Of fragments with an SNV and a heterozygous site: those on the stated haplotype, and all."""
    somatic, phased = snvs(outdir / "truth/somatic.vcf.gz"), phased_snvs(outdir / "truth/germline.vcf.gz")
    sites = {(each.contig, each.start) for each in somatic}
    seen = bases_seen(outdir / f"{sample}.bam", sites | set(phased), min_quality=13)
    votes = defaultdict(int)
    for site, alleles in phased.items():
        for name, bases in seen[site].items():
            votes[name] += (bases == {alleles[0]}) - (bases == {alleles[1]})
    agree = [
        (votes[name] > 0) == (each.info["HAP"] == 1)
        for each in somatic
        for name, bases in seen[each.contig, each.start].items()
        if bases == {each.alts[0]} and votes[name]
    ]
    return np.array([sum(agree), len(agree)])


def stale_tags(bam, reference):
    """The records whose NM or MD differs from what `samtools calmd` gives them."""
    fresh = pysam.calmd("--no-PG", "-Q", str(bam), str(reference)).splitlines()
    stale = set()
    for record, line in zip(records(bam), (line for line in fresh if line[0] != "@"), strict=True):
        tags = {field[:2]: field[5:] for field in line.split("\t")[11:]}
        if any(record.has_tag(tag) and str(record.get_tag(tag)) != tags[tag] for tag in ("NM", "MD")):
            stale.add(record.query_name)
    return stale


def stale_mates(bam):
    """The fragments in which a mate field, a mate tag or an SA tag does not describe the record that it means."""
    stale = set()
    for name, own in by_name(bam).items():
        for record in own:
            mate = next(
                (each for each in own if each.is_read2 != record.is_read2 and not each.flag & 0x900), None
            )
            if mate and not _describes_mate(record, mate):
                stale.add(name)
            parts = [each for each in own if each.is_read2 == record.is_read2 and each.has_tag("SA")]
            for part in parts:
                place = f"{part.reference_name},{part.reference_start + 1},{'-' if part.is_reverse else '+'},"
                entries = [
                    each for each in dict(record.tags).get("SA", "").split(";") if each.startswith(place)
                ]
                ending = f",{part.get_tag('NM')}" if part.has_tag("NM") else ""
                if (
                    part is not record
                    and not record.is_secondary
                    and not any(each.endswith(ending) for each in entries)
                ):
                    stale.add(name)
    return stale


def _describes_mate(record, mate):
    tags = dict(record.tags)
    return (
        (record.next_reference_id, record.next_reference_start) == (mate.reference_id, mate.reference_start)
        and (record.mate_is_reverse, record.mate_is_unmapped) == (mate.is_reverse, mate.is_unmapped)
        and tags.get("MC", mate.cigarstring) == mate.cigarstring
        and tags.get("MQ", mate.mapping_quality) == mate.mapping_quality
        and (bool(record.flag & 0x900) or record.template_length == -mate.template_length)
        and (bool(record.flag & 0x900) or record.is_proper_pair == mate.is_proper_pair)
    )


def rewrite(source, target, change=lambda record: [record], header=None):
    """A sorted, indexed BAM of what `change` makes of each record."""
    with pysam.AlignmentFile(str(source)) as file:
        made = [new for record in file for new in change(record)]
        with pysam.AlignmentFile(str(target), "wb", header=header or file.header) as out:
            for record in sorted(
                made, key=lambda each: (each.reference_id & 0xFFFFFFFF, each.reference_start)
            ):
                out.write(record)
    pysam.index(str(target))
    return target


def with_reads(donor, folder, change):
    """The donor with other reads."""
    folder.mkdir()
    for path in donor.folder.iterdir():
        if not path.name.startswith("donor.bam"):
            (folder / path.name).symlink_to(path)
    rewrite(donor.bam, folder / "donor.bam", change)
    return DonorFolder(folder)


def marked_duplicates(bam, prefix):
    """The pairs that `samtools markdup` calls duplicates, whatever their flags said."""
    named, fixed, placed, marked = (f"{prefix}.{step}.bam" for step in range(4))
    pysam.sort("-n", "-o", named, str(bam))
    pysam.fixmate("-m", named, fixed)
    pysam.sort("-o", placed, fixed)
    pysam.markdup("-c", placed, marked)
    return len({each.query_name for each in records(marked) if each.is_duplicate})
