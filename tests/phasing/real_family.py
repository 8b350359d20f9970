"""A trio whose parents are two people of a phased panel, with simulated reads and Beagle's phasing of the child."""

import gzip
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pysam

from clonesmith.synthetic.donor import Genome, make_donor
from clonesmith.synthetic.library import Sequencing

MEMBERS = ("child", "father", "mother")


@dataclass(frozen=True)
class Family:
    bams: list[Path]  # in the order of MEMBERS
    reference: Path
    truth: Path  # the child's paternal|maternal genotypes
    unphased: Path
    ped: Path
    beagle: Path


def make_family(panel, reference, end, folder, beagle="beagle"):
    """Covers chromosome 20 from 1 Mb to `end`. The parents are left out of the panel that Beagle sees."""
    with gzip.open(panel, "rt") as text:
        titles, *rows = (line.split() for line in text if not line.startswith("##"))
    rows = [row for row in rows if int(row[1]) < end]
    genotypes = [(f"{row[9][0]}|{row[10][0]}", row[9], row[10]) for row in rows]

    def write(name, samples, calls):
        with open(folder / name, "w") as vcf:
            vcf.write(
                '##fileformat=VCFv4.2\n##contig=<ID=20>\n##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
            )
            vcf.write("\t".join([*titles[:9], *samples]) + "\n")
            for row, call in zip(rows, calls, strict=True):
                vcf.write("\t".join([*row[:7], ".", "GT", *call]) + "\n")
        return folder / name

    (folder / "region.bed").write_text(f"20\t1000000\t{end}\n")
    for number, member in enumerate(MEMBERS):
        vcf = write(f"{member}.vcf", [member], (trio[number : number + 1] for trio in genotypes))
        genome = Genome(reference, vcf, folder / "region.bed")
        made = make_donor(folder / member, genome, Sequencing(depth=30), seed=number)
        header = folder / "header.sam"
        header.write_text(pysam.view("-H", str(made.bam)).replace("SM:donor", f"SM:{member}"))
        (folder / f"{member}.bam").write_bytes(pysam.reheader(str(header), str(made.bam)))

    calls = [["/".join(sorted(call.split("|"))) for call in trio] for trio in genotypes]
    target = write("target.vcf", MEMBERS[:1], (trio[:1] for trio in calls))
    others = write("panel.vcf", titles[11:], (row[11:] for row in rows))
    options = [
        f"gt={target.name}",
        f"ref={others.name}",
        "out=beagle",
        "impute=false",
        "nthreads=1",
        "seed=1",
    ]
    subprocess.run([beagle, *options], cwd=folder, check=True, capture_output=True)
    (folder / "trio.ped").write_text("1 child father mother 0 0\n")
    return Family(
        [folder / f"{member}.bam" for member in MEMBERS],
        made.reference,
        folder / "child.vcf",
        write("trio.vcf", MEMBERS, calls),
        folder / "trio.ped",
        folder / "beagle.vcf.gz",
    )
