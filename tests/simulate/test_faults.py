"""Kills, dead workers and full disks."""

import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

# The command, with one of its stages made to kill a process when it reaches a tile.
KILLING = """
import os, signal, sys
from clonesmith.cli.main import main
from clonesmith.donor.label_tile import TileLabeller
from clonesmith.simulate.stages import Stages

stage = sys.argv[1]
owner = TileLabeller if stage == "label" else Stages
work = getattr(owner, stage)

def watched(self, tile, *rest):
    if tile == 5:
        os.kill(os.getpid(), signal.SIGKILL)
    return work(self, tile, *rest)

setattr(owner, stage, watched)
main(sys.argv[2:])
"""


@pytest.fixture
def command(small_donor, tmp_path):
    folder = shutil.copytree(small_donor.folder, tmp_path / "inputs")
    files = [
        "--bam",
        folder / "donor.bam",
        "--vcf",
        folder / "germline.vcf.gz",
        "--reference",
        folder / "ref.fa",
    ]
    return ["simulate", "--design", folder / "design.yaml", *files, "--outdir"]


def killed(stage, *arguments):
    words = [sys.executable, "-c", KILLING, stage, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False, timeout=300)


def visible(folder):
    return [path.name for path in folder.iterdir() if not path.name.startswith(".")]


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != "run.json"
    }


@pytest.mark.parametrize("stage", ["label", "edit_tile", "write_tile"])
def test_a_killed_run_resumes_to_the_same_result(command, clonesmith, tmp_path, stage):
    clonesmith(*command, tmp_path / "whole")
    assert killed(stage, *command, tmp_path / "out").returncode == -signal.SIGKILL
    assert visible(tmp_path / "out") == []
    finished = [
        path for kind in ("summary", "outbox", "pieces") for path in (tmp_path / "out").rglob(f"*.{kind}")
    ]
    for number, path in enumerate(finished):
        os.link(path, tmp_path / f"kept{number}")  # a piece that is made again would lose this link
    assert "resuming" in killed("write_tile", *command, tmp_path / "out").stderr
    assert len(finished) >= 5
    assert all(path.stat().st_nlink == 2 for path in finished)
    assert "resuming" in clonesmith(*command, tmp_path / "out").stderr
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


@pytest.mark.parametrize("changed", ["design", "vcf"])
def test_pieces_of_other_inputs_are_not_reused(command, clonesmith, tmp_path, changed):
    assert killed("write_tile", *command, tmp_path / "out").returncode == -signal.SIGKILL
    if changed == "design":
        command[2].write_text(command[2].read_text().replace("0.45", "0.15"))
    else:
        text = subprocess.check_output(["gzip", "-dc", command[6]], text=True)
        command[6].write_text(text.replace("0|1", "x").replace("1|0", "0|1").replace("\tx", "\t1|0"))
    assert "resuming" not in clonesmith(*command, tmp_path / "out").stderr
    clonesmith(*command, tmp_path / "fresh")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


def test_a_dead_worker_ends_the_run_with_a_message(command, tmp_path):
    done = killed("write_tile", *command, tmp_path / "out", "--threads", 2)
    assert done.returncode == 1
    assert done.stderr.startswith("clonesmith: error: a worker process died")
    assert visible(tmp_path / "out") == []


@pytest.mark.parametrize(("limit", "threads"), [(2_000, 1), (50_000, 2), (400_000, 2)])
def test_a_full_disk_ends_the_run_with_a_message(command, clonesmith, tmp_path, limit, threads):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    done = clonesmith(*command, tmp_path / "out", "--threads", threads, status=1, preexec_fn=fill)
    assert "make room" in done.stderr
    assert visible(tmp_path / "out") == []
    clonesmith(*command, tmp_path / "out")
    assert "tumour.bam" in visible(tmp_path / "out")
