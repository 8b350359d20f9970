"""A task: one run of one step, which reads only its own files and the folders of the tasks that it needs."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clonesmith import __version__
from clonesmith.errors import InputError, UsageError

FORMAT_VERSION = 1
STEPS = ("prepare", "simulate", "call", "union", "reconstruct", "score", "report")
Settings = dict[str, Any]


@dataclass(frozen=True)
class Task:
    id: str  # its step and its place in the grid, joined by +
    needs: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    settings: Settings = field(default_factory=dict)

    @property
    def step(self) -> str:
        return self.id.partition("+")[0]

    def as_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, "clonesmith": __version__, **vars(self)})


@dataclass(frozen=True)
class Place:
    """Where a task finds what it reads."""

    files: Path
    needs: Path
    threads: int = 1

    def file(self, name: str | None) -> Path | None:
        return self.files / name if name else None


def read_task(path: Path, step: str | None = None) -> Task:
    """A task as the plan wrote it, which must be one of `step`."""
    try:
        fields = read_json(path)
        version, task = fields["format_version"], Task(*(fields[key] for key in Task.__annotations__))
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is not a task; give a file from the tasks/ of `study-step plan`") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path} was planned by another clonesmith; plan the study again")
    if step not in (None, task.step):
        raise UsageError(f"{path} is a task for `study-step {task.step}`, not for `{step}`")
    return task


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value), encoding="utf-8")
