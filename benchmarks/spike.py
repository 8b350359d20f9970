"""Time `spike` of 1,000 SNVs into 5 million real records, beside `varforge edit` and `samtools view -b`.

python benchmarks/spike.py ../shared/data/donors/na12878-platinum SCRATCH [--varforge PATH]

Every figure is of a whole command, the least of `--repeats` runs. Needs samtools, and `cargo install varforge`.
"""

import argparse
import random
import sys
from pathlib import Path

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
    peer = measure([options.varforge, *editing], options.repeats)
    costs = {"varforge edit": (peer, edited.stat().st_size)}
    costs["samtools view -b"] = (
        measure(["samtools", "view", "-b", "-o", edited, bam], options.repeats),
        edited.stat().st_size,
    )
    measure([*clonesmith, "prepare", *files, *germline, "--output", prepared], 1)
    for name, source in (
        ("spike --bam --vcf", files + germline),
        ("spike --bam", files),
        ("spike --donor", ["--donor", prepared]),
    ):
        cost = measure(
            [*clonesmith, "spike", "--variants", snvs, *source, "--outdir", out], options.repeats, out
        )
        costs[name] = cost, (out / "tumour.bam").stat().st_size
    print(f"{records(bam):,} records in, {records(out / 'tumour.bam'):,} out")
    for name, (cost, size) in costs.items():
        print(
            f"{name}: {cost.cpu:.2f} CPU s, {cost.cpu / peer.cpu:.2f}x varforge, {cost.mebibytes:,.0f} MiB; "
            f"writes {size / 1e6:.0f} MB"
        )


if __name__ == "__main__":
    main()
