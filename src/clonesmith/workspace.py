"""A hidden folder beside the outputs, where a long run keeps its progress so that it can resume."""

import errno
import fcntl
import hashlib
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from clonesmith import __version__
from clonesmith.errors import ClonesmithError, InputError, UsageError
from clonesmith.formats.outputs import Inputs, clear_abandoned, publish
from clonesmith.formats.run_record import RUN_RECORD

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Workspace:
    scratch: Path  # kept across a kill, for a run with the same identity
    results: Path  # starts empty; moves to the output folder at the end


def stamp(path: Path) -> list[object]:
    """What changes when a file is replaced or edited."""
    status = path.stat()
    return [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def digest(identity: object) -> str:
    """A short stand-in for everything that a run's results depend on, given as JSON values."""
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


@contextmanager
def workspace(
    outdir: Path, identity: object, inputs: Inputs, name: str = "clonesmith"
) -> Iterator[Workspace]:
    """`identity` is everything that the results depend on, as JSON values; None for a run that always starts afresh.

    A refusal leaves nothing behind. Any other failure keeps the finished pieces.
    """
    created = [folder for folder in (outdir, *outdir.parents) if not folder.exists()]
    root = outdir / f".{name}.unfinished"
    root.mkdir(parents=True, exist_ok=True)
    clear_abandoned(outdir)
    work = Workspace(root / "scratch", root / "results")

    def clear() -> None:
        shutil.rmtree(root, ignore_errors=True)
        with suppress(OSError):
            for folder in created:
                folder.rmdir()

    with open(root / "identity", "a+", encoding="utf-8") as record:
        try:
            fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno == errno.EWOULDBLOCK:  # some cluster file systems have no locks, which is no fault
                raise UsageError(
                    f"another run is writing to {outdir}; wait for it, or choose another"
                ) from error
        try:
            record.seek(0)
            wanted = json.dumps([__version__, identity])
            if identity is not None and record.read() == wanted:
                log.info("resuming the unfinished run in %s", outdir)
            else:
                shutil.rmtree(work.scratch, ignore_errors=True)
                record.truncate(0)
                record.write(wanted)
                record.flush()
            shutil.rmtree(work.results, ignore_errors=True)
            work.scratch.mkdir(exist_ok=True)
            work.results.mkdir()
            yield work
            publish(work.results, outdir, inputs, last=RUN_RECORD)
        except InputError, UsageError, FileNotFoundError:
            clear()
            raise
        except OSError as error:
            shutil.rmtree(work.results, ignore_errors=True)
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise ClonesmithError(
                    f"cannot write to {outdir}: {error.strerror}; make room, and the same command will resume"
                ) from error
            raise
    clear()
