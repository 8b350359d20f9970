"""Time `tmb predict` beside a Monte Carlo, and `tmb count` beside pandas reading the same MAF.

Usage: python benchmarks/tmb.py [MAF rows]. Times are CPU seconds, the least of three runs.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd

from clonesmith.tmb.cohort import tcga_cohorts
from clonesmith.tmb.count import Assay, count

CLONESMITH = ("-m", "clonesmith", "tmb")
CLASSES = {"Missense_Mutation": 0.62, "Silent": 0.23, "Nonsense_Mutation": 0.05, "Intron": 0.1}


def cpu_seconds(work):
    def used():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(3):
        before = used()
        work()
        times.append(used() - before)
    return min(times)


def process_seconds(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return cpu_seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def monte_carlo_cell(counts, panel, threshold, rng):
    """One cell from a million patients, in plain vectorised NumPy."""
    burden = rng.choice(counts, 1_000_000) / 35.6
    mean = panel * burden
    reading = np.maximum(np.rint(rng.normal(mean, 0.5 + np.sqrt(mean)) + rng.poisson(1, len(mean))), 0)
    chosen, high = reading / panel > threshold, burden >= threshold
    table = np.bincount(2 * chosen + high, minlength=4) / len(mean)
    return table, np.mean(1 - np.exp(-0.044 * burden[chosen]))


def time_predict():
    panels, thresholds = np.arange(1, 21) / 5, np.arange(1, 21)
    grid = ("--panel-mb", ",".join(map(str, panels)), "--threshold", ",".join(map(str, thresholds)))
    cells = len(tcga_cohorts()) * len(panels) * len(thresholds)
    exact = process_seconds(*CLONESMITH, "predict", "--cohort", "all", *grid)
    rng = np.random.default_rng(1)
    some = [(cohort.mutations, rng.choice(panels), rng.integers(1, 6)) for cohort in tcga_cohorts().values()][
        ::3
    ]
    sampled = cpu_seconds(lambda: [monte_carlo_cell(*cell, rng) for cell in some]) / len(some)
    print(f"predict, {cells:,} cells, whole command: {exact:.2f} s")
    print(
        f"Monte Carlo: {1000 * sampled:.0f} ms a cell, so {cells * sampled / exact:,.0f}x as long for the grid"
    )


def write_inputs(folder, rows):
    """An exome of 190,000 exons, a panel of 9,000 of them, and a MAF of 3,000 tumours."""
    rng = np.random.default_rng(1)
    exons = pd.DataFrame(
        {
            "contig": rng.choice([*map(str, range(1, 23)), "X"], 190_000),
            "start": rng.integers(0, 10**8, 190_000),
        }
    )
    exons = exons.assign(end=exons["start"] + 180).sort_values(["contig", "start"])
    exons.to_csv(folder / "coding.bed", sep="\t", header=False, index=False)
    exons.sample(9000, random_state=1).to_csv(folder / "panel.bed", sep="\t", header=False, index=False)
    hit = exons.sample(rows, replace=True, random_state=2)
    position = hit["start"] + rng.integers(1, 181, rows)
    maf = {
        "Hugo_Symbol": [f"GENE{exon // 10}" for exon in hit.index],
        "Chromosome": hit["contig"],
        "Start_Position": position,
        "End_Position": position,
        "Variant_Classification": rng.choice(list(CLASSES), rows, p=list(CLASSES.values())),
        "Variant_Type": "SNP",
        "Reference_Allele": rng.choice(list("CT"), rows),
        "Tumor_Seq_Allele2": rng.choice(list("AG"), rows),
        "Tumor_Sample_Barcode": [f"TUMOUR-{n:05}" for n in np.sort(rng.integers(0, 3000, rows))],
    }
    pd.DataFrame(maf).to_csv(folder / "cohort.maf", sep="\t", index=False)
    return folder / "cohort.maf", folder / "panel.bed", folder / "coding.bed"


def time_count(rows):
    with tempfile.TemporaryDirectory() as folder:
        maf, panel, coding = write_inputs(Path(folder), rows)
        read = cpu_seconds(lambda: pd.read_csv(maf, sep="\t", dtype={"Chromosome": str}))
        script = "import sys, pandas; pandas.read_csv(sys.argv[1], sep='\\t', dtype={'Chromosome': str})"
        read_process = process_seconds("-c", script, maf)
        print(f"pandas.read_csv, {rows:,} MAF rows: {read:.2f} s; as a process {read_process:.2f} s")
        for name, assay, options in (
            ("exome", Assay(), ()),
            ("coding part of a panel", Assay(panel, coding), ("--panel", panel, "--coding", coding)),
        ):
            call = cpu_seconds(lambda assay=assay: count([maf], assay))
            process = process_seconds(*CLONESMITH, "count", maf, *options)
            print(
                f"count, {name}: {call:.2f} s ({call / read:.2f}x); "
                f"as a process {process:.2f} s ({process / read_process:.2f}x)"
            )


if __name__ == "__main__":
    time_predict()
    time_count(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
