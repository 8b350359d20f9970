"""How a caller's or a method's run ended, and what it cost."""

from dataclasses import asdict, dataclass
from pathlib import Path

from clonesmith.study.tasks import read_json, write_json

OUTCOME = "outcome.json"
OK, FAILED, TIMEOUT, NO_INPUT = "ok", "failed", "timeout", "no input"
COSTS = ("cpu_seconds", "wall_seconds", "memory_mb")


@dataclass
class Outcome:
    status: str = OK
    message: str = ""
    cpu_seconds: float | None = None
    wall_seconds: float | None = None
    memory_mb: float | None = None  # the peak of its largest process

    def write(self, folder: Path) -> None:
        write_json(folder / OUTCOME, asdict(self))


def read_outcome(folder: Path) -> Outcome:
    return Outcome(**read_json(folder / OUTCOME))
