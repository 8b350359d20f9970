"""What runs again, and what does not."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from studies import ONE_CLUSTER, study_in, table, write_study

from clonesmith.study.plan import make_plan, write_plan
from clonesmith.study.steps import run_task
from clonesmith.study.tasks import Place, read_task

COSTS = ["cpu_seconds", "wall_seconds", "memory_mb"]


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    """They are most of a tiny study's time."""
    monkeypatch.setattr("clonesmith.study.results.write_study_report", lambda path, **_: path.touch())


def rerun(folder, **fields):
    """The tasks whose folders are made anew."""

    def marks():
        return {path.parent.name: path.stat().st_mtime_ns for path in folder.glob("out/steps/*/done")}

    before = marks()
    study_in(folder, **fields)
    return {task for task, mark in marks().items() if before.get(task) != mark}


def steps_of(tasks):
    return sorted(task.partition("+")[0] for task in tasks)


def test_adding_a_method_runs_only_that_method(tmp_path):
    assert "simulate" in steps_of(rerun(tmp_path))
    assert rerun(tmp_path) == set()
    assert rerun(tmp_path, methods=["baseline", {"name": "new", "command": ONE_CLUSTER}]) == {
        "reconstruct+pair+40x+perfect+truth+40x+none+new",
        "score+pair+40x+perfect+new",
        "report",
    }
    assert set(table(tmp_path / "out")["method"]) == {"baseline", "new"}
    assert rerun(tmp_path) == {"report"}
    assert set(table(tmp_path / "out")["method"]) == {"baseline"}


def test_a_failure_an_edited_script_and_a_changed_design_run_again(tmp_path):
    methods = [{"name": "mine", "command": "sh mine.sh", "files": ["mine.sh"]}]
    (tmp_path / "mine.sh").write_text("exit 1")
    study_in(tmp_path, methods=methods)
    assert steps_of(rerun(tmp_path, methods=methods)) == ["reconstruct", "report", "score"]
    for purity, expected in ((0.5, 0.7), (0.75, 0.95)):
        (tmp_path / "mine.sh").write_text(f"echo {purity} > output/1A.txt")
        assert steps_of(rerun(tmp_path, methods=methods)) == ["reconstruct", "report", "score"]
        assert table(tmp_path / "out")["score"][0] == pytest.approx(expected)
    assert "simulate" in steps_of(
        rerun(tmp_path, methods=methods, tumours=[{"name": "pair", "preset": "linear"}])
    )


def test_threads_and_scattered_steps_give_the_same_scores(tmp_path):
    """Each step is given only what its task lists, as under a workflow engine."""
    out = study_in(tmp_path, threads=2, depths=[10, 40], cna_errors=["mix-50"])
    plan = tmp_path / "plan"
    write_plan(make_plan(tmp_path / "study.yaml"), plan)
    for task in json.loads((plan / "plan.json").read_text())["tasks"]:
        (place := tmp_path / "place").mkdir()
        for source, names in ((plan / "files", task["files"]), (tmp_path / "made", task["needs"])):
            for name in names:
                (place / name).symlink_to(source / name)
        run_task(read_task(plan / f"tasks/{task['id']}.json"), Place(place, place), tmp_path / "made")
        shutil.rmtree(place)
    pd.testing.assert_frame_equal(
        *(table(one).drop(columns=COSTS) for one in (out, tmp_path / "made/report"))
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    return os.popen(f"ps -o stat= -p {pid}").read().strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("stop", ["kill", "ctrl-c"])
def test_a_stopped_study_leaves_nothing_running_and_resumes(tmp_path, stop):
    gate, pids = tmp_path / "gate", tmp_path / "pids"
    waiting = f"test -e {gate} || {{ echo $$ >> {pids}; sleep 600; }}; {ONE_CLUSTER}"
    fields = {
        "methods": [{"name": "waits", "command": waiting}],
        "cna_errors": ["gain-50", "loss-50", "ploidy"],
    }
    options = ["--study", write_study(tmp_path, **fields), "--outdir", tmp_path / "out", "--threads", "2"]
    process = subprocess.Popen(
        [sys.executable, "-m", "clonesmith", "study", *options],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(lambda: pids.exists() and len(pids.read_text().split()) == 2)
        process.kill() if stop == "kill" else os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    finally:
        process.kill()
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))
    assert not (tmp_path / "out/scores.tsv").exists()

    gate.touch()
    assert set(steps_of(rerun(tmp_path, **fields))) == {"reconstruct", "score", "report"}
    assert set(table(tmp_path / "out")["status"]) == {"ok"}
    assert not list((tmp_path / "out").rglob(".*"))
