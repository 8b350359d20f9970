"""Tasks see staged files, but messages and records must name the user's own."""

import re
import runpy
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clonesmith.errors import InputError, UsageError, WorkerDiedError

Origins = Mapping[str, str]  # a staged file's path in the task's folder -> where the user has it
FAULT = Path("fault.txt")


def in_own_words(message: str, origins: Origins) -> str:
    if not origins:
        return message
    names = "|".join(map(re.escape, sorted(origins, key=len, reverse=True)))
    staged = rf"(?<![\w/])(?:{re.escape(str(Path.cwd()))}/)?({names})"
    return re.sub(staged, lambda found: origins[found[1]], message)


def with_origin(described: Mapping[str, Any], origins: Origins) -> dict[str, Any]:
    """An input as run.json describes it."""
    return {**described, "path": in_own_words(described["path"], origins)}


@contextmanager
def noting_fault(origins: Origins) -> Iterator[None]:
    """A refusal goes to fault.txt, and the task succeeds, so that the pipeline can report them all together."""
    try:
        yield
    except (InputError, UsageError) as error:
        FAULT.write_text(in_own_words(str(error), origins), encoding="utf-8", errors="replace")


def run_launcher(command: list[str]) -> None:
    """Run a script of bin/ in this process. A refusal or a want of memory is raised, and does not become an exit."""
    sys.argv = [shutil.which(command[0]) or command[0], *command[1:]]
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.__context__, InputError | UsageError | WorkerDiedError | MemoryError):
            raise stop.__context__ from None
        if stop.code:
            raise
