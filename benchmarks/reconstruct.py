"""`clonesmith reconstruct` beside PyClone-VI: 2A and CPU time of the whole commands, on random tumours.

    python benchmarks/reconstruct.py PYCLONE_VI [--count 24] [--seed 3]

The baseline was tuned on the presets and on the cohorts of seeds 1 and 2020, so judge it on another seed.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from clonesmith.scoring.score import score
from clonesmith.simulate.counts_only.run import simulate_counts
from clonesmith.tumour.design import Depth
from clonesmith.tumour.recipes.cohorts import random_design

DEPTHS = (16, 32, 64, 128)
SAMPLES = (1, 1, 3)
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "NUMBA")}


def cpu_seconds(*command):
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | ONE_THREAD
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def compare(pyclone, design, folder):
    """The number of SNVs, then ours and PyClone-VI's 2A, 1C and CPU seconds."""
    simulate_counts(design, "GRCh38", folder, autosomes_only=True)
    counts, ours, fit, theirs = (folder / name for name in ("counts.tsv", "ours", "fit.h5", "theirs.tsv"))
    seconds = (
        cpu_seconds(sys.executable, "-m", "clonesmith", "reconstruct", "--input", counts, "--outdir", ours),
        cpu_seconds(pyclone, "fit", "-i", counts, "-o", fit, "-c", 10, "-d", "binomial", "-r", 1, "--seed", 1)
        + cpu_seconds(pyclone, "write-results-file", "-i", fit, "-o", theirs),
    )
    (ours / "2B.txt").unlink()  # not compared, and slower to score than all the rest
    scores = [score(folder, answer).values for answer in (ours, theirs)]
    snvs = len((ours / "2A.txt").read_text().split())
    return [snvs, *(each[part] for part in ("2A", "1C") for each in scores), *seconds]


def show(title, row):
    print(f"{title:22} {row[0]:6.0f}", *(f"{value:7.3f}" for value in row[1:]), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pyclone")
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--seed", type=int, default=3)
    options = parser.parse_args()
    print(f"{'':22}   SNVs      2A  theirs      1C  theirs   CPU s  theirs")
    results = {samples: [] for samples in SAMPLES}
    cases = zip(range(1, options.count + 1), itertools.cycle(DEPTHS), itertools.cycle(SAMPLES))
    for number, depth, samples in cases:
        design = random_design(number, seed=options.seed, samples=samples)
        design.depth = Depth(tumour=depth, normal=0)
        with tempfile.TemporaryDirectory() as scratch:
            results[samples].append(compare(options.pyclone, design, Path(scratch)))
        show(f"{len(design.clones)} clones, {samples} at {depth}x", results[samples][-1])
    for samples, rows in results.items():
        if rows:
            show(f"mean, {samples} sample(s)", np.mean(rows, axis=0))
    mean = np.mean([row for rows in results.values() for row in rows], axis=0)
    show("mean", mean)
    print(f"2A differs by {mean[1] - mean[2]:+.3f}, in {mean[5] / mean[6]:.3f} of the CPU time")


if __name__ == "__main__":
    main()
