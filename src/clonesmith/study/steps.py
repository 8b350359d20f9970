"""Running one task, on one machine or under a workflow engine."""

import shutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.study.tasks import Place, Settings, Task

Step = Callable[[Settings, Place, Path], None]
_MODULES = {
    "prepare": "samples",
    "simulate": "samples",
    "call": "calling",
    "union": "union",
    "reconstruct": "methods",
    "score": "scores",
    "report": "results",
}


def load_step(step: str) -> Step:
    """The function `<step>_step`, which writes into the folder that it is given."""
    return getattr(import_module(f"clonesmith.study.{_MODULES[step]}"), f"{step}_step")


def run_task(task: Task, place: Place, outdir: Path) -> Path:
    """Write the task's folder in `outdir`, whole or not at all, and return it."""
    for needed in [
        *(place.needs / name for name in task.needs),
        *(place.files / name for name in task.files),
    ]:
        if not needed.exists():
            raise InputError(
                f"the task {task.id} needs {needed}, which is missing; check --needs and --files"
            )
    folder, partial = outdir / task.id, outdir / f".{task.id}.partial"
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        load_step(task.step)(task.settings, place, partial)
        shutil.rmtree(folder, ignore_errors=True)
        return partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
