"""What holds for a process that runs any command: its logging, its start-up cost, and how it fails."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from clonesmith.errors import ClonesmithError, WorkerDiedError


@contextmanager
def as_command(out_of_memory: int = 1) -> Iterator[None]:
    """Turn a failure into one message, and an exit with 1 for bad data, 2 for misuse, or `out_of_memory`."""
    # Idle BLAS threads spin at import, which costs more CPU than a small command does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The collector would search the libraries for garbage again and again as they load, and once more at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    logging.basicConfig(format="clonesmith: %(message)s")
    logging.getLogger("clonesmith").setLevel(logging.INFO)
    try:
        yield
    except (WorkerDiedError, MemoryError) as error:
        _fail(str(error) or "out of memory", out_of_memory)
    except ClonesmithError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        cause = error.strerror or str(error)
        _fail(f"{error.filename}: {cause}" if error.filename else cause, 1)


def _fail(message: str, status: int) -> NoReturn:
    if os.environ.get("CLONESMITH_DEBUG"):
        raise
    print(f"clonesmith: error: {message}", file=sys.stderr)
    sys.exit(status)
