"""Outputs that appear whole or not at all, and never on top of an input."""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from clonesmith.errors import UsageError

Inputs = Iterable[Path | None]
_STAGING = ".partial-"


def refuse_to_overwrite(targets: Iterable[Path], inputs: Inputs) -> None:
    """Raise UsageError if writing a target, which may be a folder, would replace an input."""
    sources = [source for source in inputs if source is not None]
    for target in targets:
        for source in sources:
            if source.resolve().is_relative_to(target.resolve()):
                raise UsageError(f"writing {target} would overwrite the input {source}; choose another place")


def publish(staging: Path, outdir: Path, inputs: Inputs = (), *, last: str = "") -> None:
    """Move everything in `staging` into `outdir`, replacing files of the same name and no others.

    A file named `last` moves after the rest, so that it can mark the output as whole.
    """
    ordered = sorted(staging.rglob("*"), key=lambda made: (made.name == last, made))
    moves = [(made, outdir / made.relative_to(staging)) for made in ordered if made.is_file()]
    refuse_to_overwrite([target for _, target in moves], inputs)
    for made, target in moves:
        target.parent.mkdir(parents=True, exist_ok=True)
        os.replace(made, target)


@contextmanager
def staged_folder(outdir: Path, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield a hidden folder to write in; its files move to `outdir` only if the block succeeds."""
    created = not outdir.exists()
    outdir.mkdir(parents=True, exist_ok=True)
    clear_abandoned(outdir)
    root = Path(tempfile.mkdtemp(prefix=_STAGING, dir=outdir))
    try:
        with open(root / "unlocked", "wb") as lock:
            # It gets its name only once it is held, and never on a file system without locks.
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.rename(lock.name, root / _lock_name())
            (staging := root / "files").mkdir()
            yield staging
            publish(staging, outdir, inputs)
    finally:
        shutil.rmtree(root, ignore_errors=True)
        if created and not any(outdir.iterdir()):
            outdir.rmdir()


def clear_abandoned(outdir: Path) -> None:
    """Remove the staged folders of runs that were killed: those whose lock is free."""
    for root in outdir.glob(f"{_STAGING}*"):
        with suppress(OSError), open(root / _lock_name(), "r+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(root)


def _lock_name() -> str:
    """Some cluster file systems lock within one machine only, where another's live run would look dead."""
    return f"lock.{safe_name(os.uname().nodename)}"


@contextmanager
def staged_file(output: Path, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield a path to write; it, and any file written beside it, moves into place if the block succeeds."""
    inputs = list(inputs)
    refuse_to_overwrite([output], inputs)
    with staged_folder(output.parent, inputs) as staging:
        yield staging / output.name


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write a piece of work in progress, which exists under its name only once it is complete."""
    partial = path.with_name(f"{path.name}.partial")
    with open(partial, "wb") as file:
        yield file
    os.replace(partial, path)


def safe_name(text: str) -> str:
    """Any text as part of a file name that is not hidden and stays in its folder."""
    return re.sub(r"^\.", "%2E", quote(text, safe="+"))
