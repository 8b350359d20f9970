"""Each long command, killed at random moments, leaves no wrong file and then finishes as if it had not been."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

ROUNDS = int(os.environ.get("CLONESMITH_ROUNDS", "3"))


def commands(donor, out):
    design = ["--design", donor.folder / "design.yaml"]
    threads = ["--threads", 2]
    return {
        "simulate": ["simulate", *design, *donor.options, "--outdir", out, *threads],
        "counts-only": [
            "simulate",
            *design,
            "--counts-only",
            "--reference",
            donor.reference,
            "--outdir",
            out,
        ],
        "prepare": ["prepare", *donor.options, "--output", out / "donor", *threads],
        "phase": ["phase", *donor.options, "--rephase", "--output", out / "phased.vcf.gz", *threads],
        "phase-split": ["phase-split", *donor.options, "--outdir", out, *threads],
        "allocate-reads": ["allocate-reads", *donor.options, *design, "--outdir", out, *threads],
        "spike": [
            "spike",
            "--variants",
            out.parent / "list.txt",
            *donor.options,
            "--outdir",
            out,
            "--replicates",
            2,
        ],
        "make-donor": ["make-donor", "--genome-size", 100_000, "--depth", 30, "--outdir", out],
    }


def shown(out):
    """The files that a user sees. run.json holds the command, with its folder."""
    files = [path.relative_to(out) for path in out.rglob("*") if path.is_file() and path.name != "run.json"]
    return {
        path: (out / path).read_bytes() for path in files if not any(part[0] == "." for part in path.parts)
    }


@pytest.mark.parametrize(
    "name",
    ["simulate", "counts-only", "prepare", "phase", "phase-split", "allocate-reads", "spike", "make-donor"],
)
def test_a_kill_at_any_moment_does_no_harm(name, small_donor, clonesmith, tmp_path):
    (tmp_path / "list.txt").write_text("chr1 2000 2000 0.3\nchr2 5000 5000 0.1\n")
    started = time.perf_counter()
    clonesmith(*commands(small_donor, tmp_path / "whole")[name])
    seconds, whole = time.perf_counter() - started, shown(tmp_path / "whole")
    out, rng = tmp_path / "out", random.Random(name)
    words = commands(small_donor, out)[name]
    for _ in range(ROUNDS):
        command = [sys.executable, "-m", "clonesmith", *map(str, words)]
        with subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL) as process:
            time.sleep(seconds * rng.uniform(0.4, 1))
            os.killpg(process.pid, signal.SIGKILL)
        assert shown(out).items() <= whole.items()
    clonesmith(*words)
    assert shown(out) == whole
    assert not list(out.rglob(".*")), "work in progress was left behind"
