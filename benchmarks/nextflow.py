"""Compare the CPU time of the pipeline's tasks with that of `simulate` and `verify` on the command line.

python benchmarks/nextflow.py ../shared/data/donors/na12878-platinum SCRATCH [--copies 400] [--shards 4] [--copied]

Needs samtools, and Nextflow (--engine). The tasks' figures are those of Nextflow's own trace.
"""

import argparse
import csv
import filecmp
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from simulate import DESIGN, measure, records
from tiled_donor import tile_donor

PROJECT = Path(__file__).resolve().parent.parent
SCATTERED = ("SIGHT_ALLELES", "LABEL_SHARDS", "LABEL_AGAIN", "EDIT_SHARDS", "WRITE_SHARDS")
OF_A_TUMOUR = ("PLAN_TUMOUR", "EDIT_SHARDS", "ROUTE_EDITS", "WRITE_SHARDS", "JOIN_TUMOUR")


def tasks_by_process(trace):
    tasks = defaultdict(list)
    with open(trace, newline="") as file:
        for task in csv.DictReader(file, delimiter="\t"):
            tasks[task["process"].rpartition(":")[2]].append(task)
    return tasks


def cpu_seconds(tasks):
    return sum(float(task["realtime"]) / 1000 * float(task["%cpu"]) / 100 for task in tasks)


def staged_bytes(tasks):
    """What the tasks' own scripts copy in."""
    scripts = (Path(task["workdir"], ".command.run").read_text() for task in tasks)
    paths = [Path(shlex.split(line)[2]) for text in scripts for line in re.findall(r"cp -fRL /.*", text)]
    files = (file for path in paths for file in (path.iterdir() if path.is_dir() else [path]))
    return sum(file.stat().st_size for file in files)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--copies", type=int, default=400)
    parser.add_argument("--shards", default="4")
    parser.add_argument("--engine", default="nextflow")
    parser.add_argument(
        "--copied", action="store_true", help="give each task copies of its inputs, as a cloud does"
    )
    options = parser.parse_args()
    donor = tile_donor(options.source, options.scratch.absolute() / f"tiled{options.copies}", options.copies)
    files = {"bam": donor / "donor.bam", "vcf": donor / "germline.vcf.gz", "reference": donor / "ref.fa"}
    folder = options.scratch.absolute() / "nextflow"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    row = {"design": folder / "design.yaml", **files}
    row["design"].write_text(DESIGN.format(snvs=100, indels=10, svs=6))
    with open(folder / "sheet.csv", "w", newline="") as sheet:
        csv.writer(sheet).writerows([["id", *row], ["tumour", *row.values()]])

    clonesmith, by_hand = [sys.executable, "-m", "clonesmith"], folder / "by-hand"
    given = [f"--{name}={path}" for name, path in row.items()]
    simulating = measure([*clonesmith, "simulate", *given, "--outdir", by_hand], 1).cpu
    verifying = measure([*clonesmith, "verify", by_hand], 1).cpu
    pipeline = [options.engine, "run", PROJECT, "--input", "sheet.csv", "--shards", options.shards]
    if options.copied:
        (folder / "nextflow.config").write_text("process.stageInMode = 'copy'\n")
    subprocess.run([*pipeline, "--publish_mode", "link"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for name in ("tumour.bam", "normal.bam"):
        if not filecmp.cmp(by_hand / name, folder / "results/tumour" / name, shallow=False):
            raise SystemExit(f"the pipeline's {name} differs from the command line's")

    tasks = tasks_by_process(folder / "results/pipeline_info/trace.tsv")
    size = sum(path.stat().st_size for path in files.values())
    print(f"{records(files['bam']):,} records in {size / 1e9:.2f} GB")
    print(f"{'process':<18}{'tasks':>6}{'CPU s':>8}{'MiB':>6}{'staged / donor':>16}")
    for name, own in tasks.items():
        memory = max(int(task["peak_rss"]) for task in own) / 2**20
        print(
            f"{name:<18}{len(own):>6}{cpu_seconds(own):>8.1f}{memory:>6.0f}{staged_bytes(own) / size:>16.2f}"
        )
    total = sum(map(cpu_seconds, tasks.values()))
    serial = total - sum(cpu_seconds(tasks[name]) for name in SCATTERED)
    print(f"command line: {simulating:.1f} CPU s to simulate and {verifying:.1f} to verify")
    print(
        f"tasks: {total:.1f} CPU s, {total / (simulating + verifying):.2f}x; not scattered: {serial / total:.1%}"
    )
    print(
        f"staged for the tumour: {sum(staged_bytes(tasks[name]) for name in OF_A_TUMOUR) / size:.2f}x the donor"
    )


if __name__ == "__main__":
    main()
