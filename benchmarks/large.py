"""One simulation of 100 million real records, and what it implies for a 60x human genome.

python benchmarks/large.py ../shared/data/donors/na12878-platinum SCRATCH [--copies 2000]

Needs samtools, and 25 GB in SCRATCH.
"""

import argparse
import sys
from pathlib import Path

from simulate import DESIGN, measure, records
from tiled_donor import donor_options, tile_donor

GENOME_RECORDS = 60 * 3.1e9 / 101  # at the tiled donor's read length


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--copies", type=int, default=2_000)
    options = parser.parse_args()
    donor = tile_donor(options.source, options.scratch / f"tiled{options.copies}", options.copies, level=1)
    design, out = options.scratch / "large.yaml", options.scratch / "large"
    design.write_text(DESIGN.format(snvs=2_000, indels=200, svs=20))
    files = donor_options(donor)
    command = [sys.executable, "-m", "clonesmith", "simulate", "--design", design, *files, "--outdir", out]
    cost, total = measure([*command, "--threads", 2], 1, out), records(donor / "donor.bam")
    written, size = records(*out.glob("*.bam")), sum(path.stat().st_size for path in out.glob("*.bam"))
    print(f"{total:,} records in, {written:,} out ({size / 1e9:.1f} GB)")
    print(f"{cost.cpu:.0f} CPU s, {cost.wall:.0f} s on two threads, {cost.mebibytes:.0f} MiB")
    scale = GENOME_RECORDS / total
    print(
        f"a 60x genome is {scale:.1f} times that: {cost.cpu * scale / 3600:.1f} CPU h, {size * scale / 1e9:.0f} GB"
    )


if __name__ == "__main__":
    main()
