"""The exit status by which the engine decides on another attempt."""

import subprocess
import sys

import pytest
from pipeline_runs import ROOT

LAUNCHER = """
import os
from clonesmith.cli.process import as_command
from clonesmith.errors import InputError
from clonesmith.workers import run_tasks

def refuse():
    raise InputError("no such tumour")

with as_command():
    {}
"""


@pytest.mark.parametrize(
    ("work", "status", "note"),
    [
        ("list(run_tasks(lambda _: os.kill(os.getpid(), 9), range(2), 2, ''))", 137, False),
        ("bytearray(2**60)", 137, False),
        ("open('gone')", 1, False),
        ("refuse()", 0, True),
    ],
)
def test_only_a_want_of_memory_looks_like_a_kill(tmp_path, work, status, note):
    (tmp_path / "launcher.py").write_text(LAUNCHER.format(work))
    words = [sys.executable, ROOT / "bin/pipeline_step.py", "attempt", "--", "launcher.py"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, (tmp_path / "fault.txt").exists()) == (status, note)
    assert "Traceback" not in done.stderr
