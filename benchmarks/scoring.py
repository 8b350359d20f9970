"""CPU time and memory of `clonesmith score`, beside the time that pandas takes only to read the same files.

    python benchmarks/scoring.py [--large]

`--large` adds soft matrices of 20,000 SNVs, which need 22 GB of scratch space.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from clonesmith.scoring.truth_files import Call, write_smchet_truth

PARENTS = {"a": None, "b": "a", "c": "a", "d": "b", "e": "b"}
TREE = "1\t0\n2\t1\n3\t2\n4\t2\n5\t1\n"
ABOVE = np.array([[0, 1, 1, 1, 1], [0, 0, 1, 1, 0], [0] * 5, [0] * 5, [0] * 5])
# The import is left out of pandas' time, and counted in ours.
PANDAS = """
import sys, time, pandas
start = time.process_time()
for path in sys.argv[1:]:
    pandas.read_csv(path, sep="\\t", header=None, comment="#" if path.endswith(".vcf") else None)
print(time.process_time() - start)
"""
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def write_truth(folder, snvs, random):
    """One call in twenty is false. Returns a cluster for each call."""
    clusters = random.choice(5, snvs, p=[0.4, 0.25, 0.15, 0.1, 0.1])
    names = np.where(random.random(snvs) < 0.05, None, np.array(list("abdec"), object)[clusters])
    calls = [Call("chr1", 200 * n + 1, "C", "T", name, ((45, 15),)) for n, name in enumerate(names)]
    write_smchet_truth(
        folder, calls, PARENTS, {"tumour": dict(zip(PARENTS, [0.9, 0.5, 0.3, 0.2, 0.1], strict=True))}
    )
    return clusters


def write_hard(folder, clusters, random):
    guess = np.where(random.random(len(clusters)) < 0.2, random.integers(5, size=len(clusters)), clusters)
    (folder / "pred.2A.txt").write_text("\n".join(map(str, (guess + 1).tolist())) + "\n")
    (folder / "pred.3A.txt").write_text(TREE)


def write_soft(folder, clusters, random, digits, suffix):
    doubt = 0 if digits == 0 else 0.4
    memberships = (1 - doubt) * np.eye(5)[clusters] + doubt * random.dirichlet(np.ones(5), len(clusters))
    for part, left, diagonal in ("2B", memberships, 1), ("3B", memberships @ ABOVE, 0):
        path = folder / f"pred.{part}.txt{suffix}"
        with gzip.open(path, "wb", compresslevel=1) if suffix else open(path, "wb") as file:
            for start in range(0, len(clusters), 100):
                block = left[start : start + 100] @ memberships.T
                np.fill_diagonal(block[:, start:], diagonal)
                file.write(as_text(block, digits))


def as_text(block, digits):
    """Fixed-point text, many times faster than np.savetxt. None is up to three decimals, as R writes them."""
    if digits is None:
        words = np.array([f"{n / 1000:g}" for n in range(1001)], object)[np.rint(block * 1000).astype(int)]
        return "".join("\t".join(row) + "\n" for row in words.tolist()).encode()
    scaled = np.rint(block * 10**digits).astype(np.int64)
    text = np.full((*block.shape, digits + 2 + bool(digits)), ord("."), np.uint8)
    for place in [*range(digits + 1, 1, -1), 0]:
        rest = scaled // 10
        text[..., place], scaled = scaled - 10 * rest + ord("0"), rest
    text[..., -1] = ord("\t")
    text[:, -1, -1] = ord("\n")
    return text.tobytes()


def python(*arguments):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, *map(str, arguments)], env=environment)
    return [float(word) for word in output.split()]


def compare(title, snvs, write, *options):
    with tempfile.TemporaryDirectory() as name:
        folder, random = Path(name), np.random.default_rng(1)
        write(folder, write_truth(folder, snvs, random), random, *options)
        command = [sys.executable, "-m", "clonesmith", "score", "--truth", folder, "--prediction", folder]
        files = sorted([*folder.glob("*.txt*"), *folder.glob("*.vcf")])
        huge = write is write_soft and snvs > 10_000  # pandas would need over 6 GiB
        seconds, memory = min(python("-c", MEASURE, *command) for _ in range(1 if huge else 3))
        line = f"{title:34} {snvs:>9,} SNVs {seconds:7.2f} s {memory:5.0f} MiB"
        if not huge:
            (reading,) = min(python("-c", PANDAS, *files) for _ in range(3))
            line += f"   pandas {reading:5.2f} s   ratio {seconds / reading:.2f}"
        print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    large = parser.parse_args().large
    compare("2A and 3A", 1_000_000, write_hard)
    compare("2B and 3B, zeros and ones", 4000, write_soft, 0, "")
    compare("2B and 3B, varying widths", 4000, write_soft, None, "")
    compare("2B and 3B, 4 decimals", 4000, write_soft, 4, "")
    compare("2B and 3B, 4 decimals, gzip", 4000, write_soft, 4, ".gz")
    compare("2B and 3B, 17 decimals", 4000, write_soft, 17, "")
    if large:
        compare("2B and 3B, 17 decimals", 20_000, write_soft, 17, "")


if __name__ == "__main__":
    main()
