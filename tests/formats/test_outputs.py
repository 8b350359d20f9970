"""Staged outputs, when runs overlap or are killed."""

import os
import subprocess
import sys

from clonesmith.formats.outputs import publish, staged_file

WRITER = """
import sys
from pathlib import Path
from clonesmith.formats.outputs import staged_file
with staged_file(Path(sys.argv[1])) as path:
    path.write_text("whole")
    print(flush=True)
    input()
"""


def halfway(output):
    process = subprocess.Popen(
        [sys.executable, "-c", WRITER, output], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    process.stdout.readline()
    return process


def test_a_later_run_clears_a_killed_runs_leftovers_and_not_a_live_runs(tmp_path):
    with halfway(tmp_path / "live") as live, halfway(tmp_path / "dead") as dead:
        dead.kill()
        dead.wait()
        assert len(os.listdir(tmp_path)) == 2
        with staged_file(tmp_path / "later") as path:
            path.touch()
        live.communicate(b"\n")
    assert sorted(os.listdir(tmp_path)) == ["later", "live"]
    assert (tmp_path / "live").read_text() == "whole"


def test_the_named_file_moves_last(tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / name).touch()
    moved = []
    monkeypatch.setattr(os, "replace", lambda made, _: moved.append(made.name))
    publish(tmp_path, tmp_path / "out", last="a")
    assert moved == ["b", "c", "a"]
