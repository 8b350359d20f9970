"""A large donor of real reads: a small one, repeated on many contigs under new read names.

python benchmarks/tiled_donor.py ../shared/data/donors/na12878-platinum OUT --copies 100
"""

import argparse
import gzip
import subprocess
from pathlib import Path

import pysam

FLANK = 10_000


def donor_files(folder: Path) -> dict[str, Path]:
    """What `tile_donor` or `make-donor` wrote, by the option that takes it."""
    return {"bam": folder / "donor.bam", "vcf": folder / "germline.vcf.gz", "reference": folder / "ref.fa"}


def donor_options(folder: Path) -> list[str]:
    return [f"--{option}={path}" for option, path in donor_files(folder).items()]


def tile_donor(source: Path, outdir: Path, copies: int, level: int = 6) -> Path:
    """Write donor.bam, ref.fa, germline.vcf.gz and region.bed, unless they are there. Needs samtools."""
    if (outdir / "region.bed").exists():
        return outdir
    outdir.mkdir(parents=True, exist_ok=True)
    contig, start, end = (source / "region.bed").read_text().split()[:3]
    offset, length = int(start) - FLANK, int(end) - int(start) + 2 * FLANK
    names = [f"tile{number}" for number in range(1, copies + 1)]

    bases = pysam.FastaFile(str(source / "ref.fa.gz")).fetch(contig, offset, offset + length)
    with open(outdir / "ref.fa", "w") as fasta:
        fasta.writelines(f">{name}\n{bases}\n" for name in names)
    pysam.faidx(str(outdir / "ref.fa"))

    with gzip.open(source / "germline.vcf.gz", "rt") as text:
        lines = [line for line in text if not line.startswith("##contig")]
    sites = [line.split("\t", 2) for line in lines if not line.startswith("#")]
    with open(outdir / "germline.vcf", "w") as vcf:
        vcf.writelines(line for line in lines if line.startswith("##"))
        vcf.writelines(f"##contig=<ID={name},length={length}>\n" for name in names)
        vcf.writelines(line for line in lines if line.startswith("#CHROM"))
        for name in names:
            vcf.writelines(f"{name}\t{int(position) - offset}\t{rest}" for _, position, rest in sites)
    pysam.tabix_index(str(outdir / "germline.vcf"), preset="vcf", force=True)

    with pysam.AlignmentFile(str(source / "donor.bam")) as bam:
        groups = [line for line in str(bam.header).splitlines() if line.startswith("@RG")]
        rows = [record.to_string().split("\t") for record in bam]
    template = []
    for row in rows:
        if row[6] == "=" and 0 < int(row[7]) - offset < length:  # a mate further off has no place to go
            row[0], row[2] = f"{row[0]}:\0", "\0"
            row[3], row[7] = str(int(row[3]) - offset), str(int(row[7]) - offset)
            template.append("\t".join(row) + "\n")
    header = ["@HD\tVN:1.6\tSO:coordinate", *(f"@SQ\tSN:{name}\tLN:{length}" for name in names), *groups, ""]
    target = f"{outdir / 'donor.bam'}##idx##{outdir / 'donor.bam.bai'}"
    command = ["samtools", "view", "-@", "2", "-O", f"bam,level={level}", "--write-index", "-o", target, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as samtools:
        samtools.stdin.write("\n".join(header))
        text = "".join(template)
        for name in names:
            samtools.stdin.write(text.replace("\0", name))
    if samtools.returncode:
        raise SystemExit("samtools failed")
    (outdir / "region.bed").write_text("".join(f"{name}\t{FLANK}\t{length - FLANK}\n" for name in names))
    return outdir


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("outdir", type=Path)
    parser.add_argument("--copies", type=int, default=100)
    parser.add_argument("--level", type=int, default=6, help="of compression; 1 is quicker to make")
    arguments = parser.parse_args()
    tile_donor(arguments.source, arguments.outdir, arguments.copies, arguments.level)
