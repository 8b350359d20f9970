"""CPU time and peak memory of `make-donor`, and of `verify` beside the `simulate` that it checks.

Usage: python benchmarks/verify.py [GENOME_MB]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tiled_donor import donor_options


def measure(label, *arguments):
    command = [sys.executable, "-m", "clonesmith", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{label} failed")
    print(
        f"{label:50} {usage.ru_utime + usage.ru_stime:6.1f} s {usage.ru_maxrss / 1024:6.0f} MiB", flush=True
    )


def design(clones, snvs):
    """A binary tree whose root has half of the SNVs, and rearrangements."""
    events = [{"type": "snvs", "count": snvs // 2}, {"type": "svs", "count": 20}]
    tree = [{"name": "c1", "prevalence": 0.8, "events": events}]
    for number in range(2, clones + 1):
        tree.append(
            {
                "name": f"c{number}",
                "parent": f"c{number // 2}",
                "prevalence": 0.8 * 0.45 ** (number.bit_length() - 1),
                "events": [{"type": "snvs", "count": snvs // 2 // (clones - 1)}],
            }
        )
    return {"clones": tree}


def main(megabases=20):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        size = ("--genome-size", megabases * 1_000_000, "--depth", 30)
        measure(f"make-donor, {megabases} Mb at 30x", "make-donor", "--outdir", folder, *size)
        for clones, snvs in ((3, 1000), (2001, 100_000)):
            (folder / "design.yaml").write_text(json.dumps(design(clones, snvs)))
            outdir, name = folder / str(clones), f"{clones:,} clones, {snvs:,} SNVs"
            measure(
                f"simulate, {name}",
                "simulate",
                "--design",
                folder / "design.yaml",
                *donor_options(folder),
                "--outdir",
                outdir,
            )
            measure(f"verify, {name}", "verify", outdir)
            measure(f"verify --no-report, {name}", "verify", outdir, "--no-report")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
