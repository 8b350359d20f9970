"""Time `simulate` beside `samtools view -s` keeping the same share, and `phase-split` beside whatshap.

python benchmarks/simulate.py ../shared/data/donors/na12878-platinum SCRATCH [--copies 100] [--whatshap PATH]

Every figure is of a whole command, the least of `--repeats` runs. Needs samtools.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pysam
from tiled_donor import donor_files, donor_options, tile_donor

DESIGN = """
depth: {{tumour: 17, normal: 8.5}}
clones:
  - name: trunk
    prevalence: 0.8
    events:
      - {{type: snvs, count: {snvs}}}
      - {{type: indels, count: {indels}}}
      - {{type: svs, count: {svs}, size: [300, 5000], types: {{deletion: 1, inversion: 1, translocation: 1}}}}
      - {{type: gain, region: tile1, haplotype: 1}}
  - name: left
    parent: trunk
    prevalence: 0.35
    events: [{{type: loss, region: tile2, haplotype: 2}}]
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    mebibytes: float  # of the largest process


def measure(command, repeats, outdir=None):
    costs = []
    for _ in range(repeats):
        if outdir:
            shutil.rmtree(outdir, ignore_errors=True)
        started = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"failed: {command}")
        costs.append((usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024))
    return Cost(*map(min, zip(*costs, strict=True)))


def records(*bams):
    lines = (
        line for bam in bams for line in subprocess.check_output(["samtools", "idxstats", bam]).splitlines()
    )
    return sum(int(count) for line in lines for count in line.split()[2:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--copies", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--whatshap")
    parser.add_argument(
        "--brief", action="store_true", help="leave out the costs of variants and phase-split"
    )
    options = parser.parse_args()
    folder = tile_donor(options.source, options.scratch / f"tiled{options.copies}", options.copies)
    bam, vcf, reference = donor_files(folder).values()
    files = donor_options(folder)
    out, prepared = options.scratch / "out", options.scratch / "prepared.donor"
    clonesmith = [sys.executable, "-m", "clonesmith"]

    def simulate(donor, threads=1, snvs=100, indels=10, svs=0):
        design = options.scratch / "design.yaml"
        design.write_text(DESIGN.format(snvs=snvs, indels=indels, svs=svs))
        command = [*clonesmith, "simulate", "--design", design, *donor, "--outdir", out, "--threads", threads]
        return measure(command, options.repeats, out)

    preparing = measure([*clonesmith, "prepare", *files, "--output", prepared], options.repeats)
    from_bam, from_donor = simulate(files), simulate(["--donor", prepared])
    written = sorted(out.glob("*.bam"))
    total, size = records(bam), sum(path.stat().st_size for path in written)
    share, sampled = records(*written) / total, options.scratch / "sampled.bam"
    peer = measure(
        ["samtools", "view", "-b", "-s", share, "--write-index", "-o", sampled, bam], options.repeats
    )
    print(f"{total:,} records, {share:.1%} kept; samtools view -s: {peer.cpu:.2f} CPU s")
    print(f"files are {size / sampled.stat().st_size - 1:.1%} larger than samtools'")
    print(
        f"prepare: {preparing.cpu:.2f} CPU s, {prepared.stat().st_size / bam.stat().st_size:.1%} of the BAM's size"
    )
    for name, donor, cost in (
        ("a BAM", files, from_bam),
        ("a prepared donor", ["--donor", prepared], from_donor),
    ):
        print(
            f"from {name}: {cost.cpu:.2f} CPU s, {cost.cpu / peer.cpu:.2f}x samtools, {cost.mebibytes:.0f} MiB; "
            f"two threads: {cost.wall / simulate(donor, threads=2).wall:.2f}x as fast"
        )
    if options.brief:
        return

    plain = simulate(["--donor", prepared], snvs=0, indels=0)
    for kind, count in (("snvs", 1000), ("snvs", 10_000), ("indels", 1000), ("svs", 200)):
        cost = simulate(["--donor", prepared], **({"snvs": 0, "indels": 0} | {kind: count}))
        if kind == "svs":
            kind, count = "junctions", len((out / "truth" / "structural.bedpe").read_text().splitlines()) - 1
        print(f"{count:,} clonal {kind}: {1000 * (cost.cpu - plain.cpu) / count:.2f} ms each")

    design = options.scratch / "design.yaml"
    design.write_text(DESIGN.format(snvs=100, indels=10, svs=0).replace("17", "104").replace("8.5", "0"))
    small = tile_donor(options.source, options.scratch / "tiled3", 3)
    given = donor_options(small)
    topped = measure(
        [*clonesmith, "simulate", "--design", design, *given, "--top-up", "--outdir", out], 1, out
    )
    with (
        pysam.AlignmentFile(str(small / "donor.bam")) as real,
        pysam.AlignmentFile(str(out / "tumour.bam")) as made,
    ):
        names = {record.query_name for record in real}
        new = sum(record.query_name not in names for record in made)
    print(f"--top-up: {1e6 * topped.cpu / new:.0f} microseconds for each of {new:,} new records")

    split = measure([*clonesmith, "phase-split", *files, "--outdir", out], options.repeats, out)
    print(f"phase-split: {1e6 * split.cpu / total:.2f} microseconds a record")
    if options.whatshap:
        tagging = measure([options.whatshap, "haplotag", "-r", reference, "-o", sampled, vcf, bam], 1)
        print(f"whatshap haplotag: {1e6 * tagging.cpu / total:.2f} microseconds a record")


if __name__ == "__main__":
    main()
