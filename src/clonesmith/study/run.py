"""A whole study on one machine."""

import hashlib
import json
import logging
import os
import shutil
from pathlib import Path

from clonesmith.formats.outputs import refuse_to_overwrite
from clonesmith.study.outcome import FAILED, OUTCOME, read_outcome
from clonesmith.study.plan import REPORT, Plan, link_files, make_plan
from clonesmith.study.steps import load_step, run_task
from clonesmith.study.tasks import Place, Task
from clonesmith.workers import run_tasks
from clonesmith.workspace import workspace

log = logging.getLogger(__name__)

RESULTS = ("scores.tsv", "calls.tsv", "cna_calls.tsv", "ranking.tsv", "regression.tsv", "report.html")
_DONE = "done"


def run_study(study: Plan | Path, outdir: Path, *, threads: int = 1) -> str:
    """Write the RESULTS in `outdir`, and return a summary for people.

    Tasks keep their folders in `outdir`/steps. One runs again only if its settings or inputs have changed, or if
    its plug-in failed.
    """
    plan = make_plan(study) if isinstance(study, Path) else study
    steps = outdir / "steps"
    refuse_to_overwrite([steps, *(outdir / name for name in RESULTS)], plan.inputs())
    with workspace(outdir, None, plan.inputs(), name="study") as work:
        link_files(plan, steps / "files")
        runner = _Runner(plan, steps)
        for step, tasks in plan.by_step().items():
            runner.run(step, tasks, threads)
        for name in RESULTS:
            shutil.copyfile(steps / REPORT / name, work.results / name)
    return (steps / REPORT / "summary.txt").read_text(encoding="utf-8")


class _Runner:
    def __init__(self, plan: Plan, steps: Path) -> None:
        self.steps = steps
        self.stamps = {name: _stamp(path) for name, path in plan.files.items()}
        self.receipts: dict[str, str] = {}  # each finished task's fingerprint, then a mark of that very run

    def run(self, step: str, tasks: list[Task], threads: int) -> None:
        waiting = [task for task in tasks if not self._is_done(task)]
        if tasks:
            log.info("%s: %d to run, %d already done", step, len(waiting), len(tasks) - len(waiting))
        if not waiting:
            return
        load_step(step)  # once, before the workers fork
        alone = len(waiting) == 1  # only then may the task start workers of its own
        place = Place(self.steps / "files", self.steps, threads if alone else 1)
        if step == "simulate" and not alone:
            from clonesmith.study.samples import check_budgets

            check_budgets([task.settings for task in waiting], place)

        def run_one(number: int) -> str:
            receipt = f"{self._fingerprint(waiting[number])} {os.urandom(8).hex()}"
            (run_task(waiting[number], place, self.steps) / _DONE).write_text(receipt, encoding="ascii")
            return receipt

        receipts = run_tasks(run_one, range(len(waiting)), threads, step.capitalize())
        self.receipts.update(zip((task.id for task in waiting), receipts, strict=True))

    def _fingerprint(self, task: Task) -> str:
        inputs = [self.receipts[name] for name in task.needs] + [self.stamps[name] for name in task.files]
        return hashlib.sha256((task.as_json() + json.dumps(inputs)).encode()).hexdigest()

    def _is_done(self, task: Task) -> bool:
        folder = self.steps / task.id
        if not (folder / _DONE).is_file():
            return False
        receipt = self.receipts[task.id] = (folder / _DONE).read_text(encoding="ascii")
        failed = (folder / OUTCOME).is_file() and read_outcome(folder).status == FAILED
        return receipt.startswith(self._fingerprint(task)) and not failed


def _stamp(path: Path) -> str:
    parts = sorted(path.rglob("*")) if path.is_dir() else [path]
    statuses = [(str(part.resolve()), part.stat()) for part in parts if part.is_file()]
    return repr([(name, status.st_size, status.st_mtime_ns) for name, status in statuses])
