"""The paper's grid as a counts-only study: its cost beside its method's own, and what it finds.

    python benchmarks/study.py SCRATCH [--threads 2]

5 presets x 5 depths x 17 copy-number inputs, at 5,000 SNVs, with the baseline. A second study then reuses the
simulations, to compare copy number called at each depth with that called at the full depth. A third goes on to
1,024x, to look for a plateau.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from clonesmith.study.trends import gain_per_doubling, with_change

TUMOURS = "tumours: [prostate, lung, cll, breast, colon]\nsnvs: 5000\n"
GRID = TUMOURS + "cna_errors: paper\n"
CALLED = TUMOURS + "cna_callers: [truth, baseline]\ncna_depths: [same, full]\n"
DEEP = TUMOURS + "depths: [64, 128, 256, 512, 1024]\n"


def cpu_of_children():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def run(title, text, folder, threads):
    (study := folder / "study.yaml").write_text(text)
    cpu, wall = cpu_of_children(), time.monotonic()
    options = ["--study", study, "--outdir", folder, "--threads", str(threads)]
    subprocess.run([sys.executable, "-m", "clonesmith", "study", *options], check=True)
    print(f"\n{title}: {cpu_of_children() - cpu:.1f} CPU s, {time.monotonic() - wall:.1f} s on the clock")
    return pd.read_csv(folder / "scores.tsv", sep="\t")


def show(title, scores, rows, columns, value="scaled"):
    table = scores.pivot_table(value, rows, columns, sort=False, margins=True, margins_name="mean")
    print(f"\n{title}\n{table.round(3).to_string()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scratch", type=Path, help="a new folder")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    folder, threads = arguments.scratch, arguments.threads
    folder.mkdir(parents=True)

    scores = run("the grid", GRID, folder, threads)
    runs = scores[scores["subchallenge"] == "2A"]
    print(f"{len(runs)} runs; the method itself took {runs['cpu_seconds'].sum():.1f} CPU s")
    print(f"largest process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB")
    print(f"disk: {sum(path.lstat().st_size for path in folder.rglob('*')) / 1e6:.0f} MB")
    run("again, with nothing to do", GRID, folder, threads)
    for name in ("scores.tsv", "regression.tsv", "report.html"):
        (folder / name).rename(folder / f"grid.{name}")

    plain = runs[runs["cna_error"] == "none"]
    show("effective depth", plain, "tumour", "depth", "effective_depth")
    show("raw 2A", plain, "tumour", "depth", "score")
    show("scaled 2A", plain, "tumour", "depth")
    print("\nscaled 2A per doubling:", gain_per_doubling(scores))
    print("raw 2A per doubling:", gain_per_doubling(scores.assign(scaled=scores["score"])))
    changes = with_change(scores)
    for part in ("1C", "2A"):
        rows = changes[changes["subchallenge"] == part]
        show(f"change in scaled {part}", rows, "cna_error", "depth", "change")
    show("change in scaled 2A", rows, "cna_error", "cna_share", "change")

    scores = run("called copy number", CALLED, folder, threads)
    show("scaled 2A", scores[scores["subchallenge"] == "2A"], ["cna_caller", "cna_depth"], "depth")

    scores = run("deeper", DEEP, folder, threads)
    show("raw 2A", scores[scores["subchallenge"] == "2A"], "tumour", "depth", "score")


if __name__ == "__main__":
    main()
