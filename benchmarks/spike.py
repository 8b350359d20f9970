"""Time `spike` of 1,000 SNVs into 5 million real records, beside `varforge edit` and `samtools view -b`.

python benchmarks/spike.py ../shared/data/donors/na12878-platinum SCRATCH [--varforge PATH]

The commands take turns, so that a change in the machine's speed meets them all. Every figure is of a whole command,
the median of `--repeats` runs. Needs samtools, and `cargo install varforge`.
"""

import argparse
import random
import sys
from pathlib import Path
from statistics import median

import pysam
from simulate import measure, records
from tiled_donor import tile_donor


def write_snvs(path, donor, count):
    """Evenly spaced, off the donor's own variants, with VAFs from 5% to 50%."""
    draw = random.Random(1)
    regions = [line.split() for line in (donor / "region.bed").read_text().splitlines()]
    with pysam.VariantFile(str(donor / "germline.vcf.gz")) as germline:
        taken = {(site.contig, at) for site in germline for at in range(site.start, site.stop)}
    with pysam.FastaFile(str(donor / "ref.fa")) as fasta, open(path, "w") as vcf:
        vcf.write('##fileformat=VCFv4.2\n##INFO=<ID=VAF,Number=1,Type=Float,Description="VAF">\n')
        vcf.write("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n")
        for contig, start, end in regions:
            step = (int(end) - int(start)) * len(regions) // count
            for first in range(int(start), int(end) - step + 1, step):
                at = next(
                    at for at in draw.sample(range(first, first + step), 50) if (contig, at) not in taken
                )
                ref = fasta.fetch(contig, at, at + 1).upper()
                alt = draw.choice([base for base in "ACGT" if base != ref])
                vcf.write(
                    f"{contig}\t{at + 1}\t.\t{ref}\t{alt}\t.\tPASS\tVAF={draw.uniform(0.05, 0.5):.3f}\n"
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--copies", type=int, default=100)
    parser.add_argument("--snvs", type=int, default=1_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--varforge", default="varforge")
    options = parser.parse_args()
    donor = tile_donor(options.source, options.scratch / f"tiled{options.copies}", options.copies)
    bam, reference, snvs = donor / "donor.bam", donor / "ref.fa", options.scratch / "snvs.vcf"
    out, edited, prepared = (options.scratch / name for name in ("spiked", "edited.bam", "prepared.donor"))
    write_snvs(snvs, donor, options.snvs)
    clonesmith = [sys.executable, "-m", "clonesmith"]
    files, germline = ["--bam", bam, "--reference", reference], ["--vcf", donor / "germline.vcf.gz"]

    editing = ["edit", *files, "--variants", snvs, "--output", edited, "--truth-vcf", f"{edited}.vcf"]
    measure([*clonesmith, "prepare", *files, *germline, "--output", prepared], 1)
    spiking = [*clonesmith, "spike", "--variants", snvs, "--outdir", out]
    commands = {
        "varforge edit": ([options.varforge, *editing], edited),
        "spike --bam": ([*spiking, *files], out / "tumour.bam"),
        "spike --bam --vcf": ([*spiking, *files, *germline], out / "tumour.bam"),
        "samtools view -b": (["samtools", "view", "-b", "-o", edited, bam], edited),
        "spike --donor": ([*spiking, "--donor", prepared], out / "tumour.bam"),
    }
    costs, sizes = {name: [] for name in commands}, {}
    for _ in range(options.repeats):
        for name, (command, output) in commands.items():
            costs[name].append(measure(command, 1, out))
            sizes[name] = output.stat().st_size
    print(f"{records(bam):,} records in, {records(out / 'tumour.bam'):,} out")
    for name, own in costs.items():
        ratios = [cost.cpu / peer.cpu for cost, peer in zip(own, costs["varforge edit"], strict=True)]
        print(
            f"{name}: {median(cost.cpu for cost in own):.1f} CPU s, {median(ratios):.2f}x varforge "
            f"({min(ratios):.2f} to {max(ratios):.2f}), {own[0].mebibytes:,.0f} MiB; writes {sizes[name] / 1e6:.0f} MB"
        )


if __name__ == "__main__":
    main()
