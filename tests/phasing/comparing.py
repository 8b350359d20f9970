"""Judging a phased VCF against a known one, through htslib and none of the code under test."""

import gzip
import shutil
import sys
from collections import defaultdict
from itertools import pairwise

import pysam


def phased_sites(path, sample=0):
    """For each phased heterozygous site, by contig, position and alleles: its set and its first allele."""
    with pysam.VariantFile(str(path)) as vcf:
        calls = ((record, record.samples[sample]) for record in vcf)
        return {
            (record.contig, record.pos, frozenset(call.alleles)): (call.get("PS"), call.alleles[0])
            for record, call in calls
            if call.phased and len(set(call.alleles)) == 2
        }


def compare(path, truth):
    """Switch errors, and the pairs of neighbouring sites that both files phase."""
    known, blocks = phased_sites(truth), defaultdict(list)
    for site, (phase_set, first) in phased_sites(path).items():
        if site in known:
            blocks[site[0], phase_set, known[site][0]].append(first == known[site][1])
    switched = [one != two for block in blocks.values() for one, two in pairwise(block)]
    return sum(switched), len(switched)


def write_unphased(source, output):
    """Copy a VCF with no trace of its phase, and return its first sample's name."""
    with (
        pysam.VariantFile(str(source)) as vcf,
        pysam.VariantFile(str(output), "w", header=vcf.header) as copy,
    ):
        for record in vcf:
            if "PS" in record.format:
                del record.format["PS"]
            for call in record.samples.values():
                call["GT"], call.phased = tuple(sorted(call["GT"], key=lambda allele: allele or 0)), False
            copy.write(record)
        return vcf.header.samples[0]


def plain_reference(donor, folder):
    """A donor's FASTA, decompressed if need be: WhatsHap is very slow on a compressed one."""
    if (donor / "ref.fa").exists():
        return donor / "ref.fa"
    reference = folder / f"{donor.name}.fa"
    with gzip.open(donor / "ref.fa.gz") as packed, open(reference, "wb") as plain:
        shutil.copyfileobj(packed, plain)
    shutil.copyfile(donor / "ref.fa.gz.fai", f"{reference}.fai")
    return reference


def rival_commands(donor, folder, whatshap):
    """The commands with which clonesmith, then WhatsHap, phase a donor's variants afresh; keyed by output."""
    bam, unphased = donor / "donor.bam", folder / f"{donor.name}.unphased.vcf"
    sample = write_unphased(donor / "germline.vcf.gz", unphased)
    ours, theirs = folder / f"{donor.name}.clonesmith.vcf.gz", folder / f"{donor.name}.whatshap.vcf"
    common = ["--reference", plain_reference(donor, folder), "--sample", sample, "--output"]
    return {
        ours: [sys.executable, "-m", "clonesmith", "phase", *common, ours, "--vcf", unphased, "--bam", bam],
        theirs: [whatshap, "phase", "--ignore-read-groups", *common, theirs, unphased, bam],
    }
