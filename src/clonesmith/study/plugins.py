"""The one contract of callers and methods: a folder with input/ and output/, and a command that runs in it."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clonesmith.errors import ClonesmithError, InputError
from clonesmith.study import supervisor
from clonesmith.study.outcome import FAILED, OK, TIMEOUT, Outcome
from clonesmith.study.tasks import Place, Settings

ENGINES = ("apptainer", "singularity", "docker", "podman")
_LOG = "log.txt"


@dataclass
class Job:
    """One run of an entry. The step fills `input`, calls `run`, and gets the answer by its `read`."""

    entry: Settings
    place: Place
    folder: Path

    def __post_init__(self) -> None:
        self.folder = self.folder.absolute()
        self.input, self.output = self.folder / "input", self.folder / "output"
        self.input.mkdir(parents=True)
        self.output.mkdir()

    def link(self, name: str, source: Path) -> None:
        """Put a file in input/, with its BAM index."""
        for index in ("", ".bai", ".csi"):
            if (path := source.with_name(source.name + index)).exists():
                (self.input / (name + index)).symlink_to(path.resolve())

    def run(
        self, variables: Mapping[str, object], builtin: Callable[[], object], read: Callable[[], object]
    ) -> Outcome:
        """Run the command, or else `builtin`, and then `read`. No fault of the entry's is raised."""
        try:
            outcome = self._judge(
                self._call(builtin) if "builtin" in self.entry else self._execute(variables)
            )
        except ClonesmithError as error:
            outcome = Outcome(FAILED, str(error))
        try:
            if outcome.status == OK:
                read()
        except (ClonesmithError, OSError) as error:
            outcome.status, outcome.message = FAILED, f"unreadable answer: {error}"
        outcome.message = outcome.message.replace(f"{self.folder}/", "")
        self._tidy(keep_all=outcome.status != OK)
        return outcome

    def answer(self, default: str) -> Path:
        return find_answer(self.output, self.entry.get("answer", default))

    def _call(self, builtin: Callable[[], object]) -> dict[str, Any]:
        """A fork is limited and measured as a command is, without Python's start-up."""
        parent = os.getpid()
        with open(self.folder / _LOG, "w", encoding="utf-8") as log:
            if child := os.fork():
                return supervisor.wait_for(child, self.entry["timeout"])
            status = 1
            try:
                os.setsid()
                threading.Thread(target=_end_when_orphaned, args=(parent,), daemon=True).start()
                os.dup2(log.fileno(), 2)
                builtin()
                status = 0
            except Exception as error:
                print(
                    error if isinstance(error, ClonesmithError) else traceback.format_exc(),
                    file=log,
                    flush=True,
                )
            finally:
                os._exit(status)

    def _execute(self, variables: Mapping[str, object]) -> dict[str, Any]:
        for name, stored in self.entry["files"].items():
            (self.folder / name).symlink_to((self.place.files / stored).resolve())
        values = {**variables, "THREADS": self.place.threads, "OPTIONS": self.entry.get("options", "")}
        exports = "".join(f"export {name}={shlex.quote(str(value))}\n" for name, value in values.items())
        (self.folder / "run.sh").write_text(f"set -e\n{exports}{self.entry['command']}\n", encoding="utf-8")
        container = self._container() if "container" in self.entry else []
        watcher = [sys.executable, "-I", "-S", supervisor.__file__, str(self.entry["timeout"])]
        with (
            open(self.folder / _LOG, "wb") as log,
            subprocess.Popen(
                [*watcher, *container, "sh", "run.sh"], cwd=self.folder, stdout=subprocess.PIPE, stderr=log
            ) as process,
        ):
            try:
                printed = process.communicate()[0]
            finally:
                process.terminate()
        result = json.loads(printed) if printed else {"exit": process.returncode}
        if container[1:2] == ["run"]:  # the work was not done by our child, so only the clock is true
            result |= {"cpu_seconds": None, "memory_mb": None}
        return result

    def _container(self) -> list[str]:
        """The start of a command line that shows the container this folder and its inputs, and nothing else."""
        image = self.place.file(self.entry.get("image"))
        engines = ENGINES[:2] if image else ENGINES
        engine = next(filter(shutil.which, engines), None)
        if engine is None:
            raise ClonesmithError(f"a container needs one of {', '.join(engines)}; install one")
        here, name = self.folder.resolve(), self.entry["container"]
        links = sorted({link.resolve() for link in self.folder.rglob("*") if link.is_symlink()})
        mounts = [f"{here}:{here}", *(f"{path}:{path}:ro" for path in links)]
        if engine in ENGINES[:2]:
            name = str(image.resolve()) if image else name if "://" in name else f"docker://{name}"
            binds = [f"--bind={mount}" for mount in mounts]
            return [
                engine,
                "exec",
                "--containall",
                "--no-privs",
                "--workdir",
                str(here),
                *binds,
                "--pwd",
                str(here),
                name,
            ]
        user = [f"--user={os.getuid()}:{os.getgid()}"] if engine == "docker" else []
        volumes = [f"--volume={mount}" for mount in mounts]
        start = [engine, "run", "--rm", "--init", "--entrypoint=", *user, *volumes, f"--workdir={here}"]
        return [*start, name.removeprefix("docker://")]

    def _judge(self, result: dict[str, Any]) -> Outcome:
        status = result.pop("exit")
        if status is None:
            return Outcome(TIMEOUT, f"stopped after {self.entry['timeout']:g} s", **result)
        if status == 0:
            return Outcome(**result)
        with open(self.folder / _LOG, "rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 2000))
            last = log.read().decode(errors="replace").strip().splitlines()[-1:]
        ending = f"exit status {status}" if status > 0 else f"killed by signal {-status}"
        return Outcome(FAILED, ": ".join([ending, *last])[:300], **result)

    def _tidy(self, *, keep_all: bool) -> None:
        """A task's folder may move, so it keeps no link. After a success it keeps only the log and output/."""
        for link in [path for path in self.folder.rglob("*") if path.is_symlink()]:
            if link.is_relative_to(self.output) and link.is_file():
                shutil.copyfile(link, copy := self.folder / ".copy")
                copy.replace(link)
            else:
                link.unlink()
        for path in () if keep_all else list(self.folder.iterdir()):
            if path.is_dir() and path != self.output:
                shutil.rmtree(path, ignore_errors=True)
            elif path.is_file() and path.name not in (_LOG, "run.sh"):
                path.unlink()


def _end_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os.killpg(0, signal.SIGKILL)


def find_answer(output: Path, pattern: str) -> Path:
    """The one file or folder in output/ that fits the pattern."""
    found = sorted(output.glob(pattern))
    if len(found) != 1:
        raise InputError(
            f"output/ must hold one {pattern}, but has {len(found)}; or name the file as `answer`"
        )
    return found[0]
