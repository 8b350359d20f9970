"""Running numbered tasks in worker processes, with progress."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from clonesmith.errors import WorkerDiedError

_task: Callable[[int], Any]


def run_tasks[Result](
    task: Callable[[int], Result], numbers: Sequence[int], threads: int, title: str
) -> Iterator[Result]:
    """Each task's result, in order. Workers start at once, as forks, so `task` may use anything in memory."""
    results = map(task, numbers) if min(threads, len(numbers)) <= 1 else _in_workers(task, numbers, threads)
    if not sys.stderr.isatty() or len(numbers) <= 1:
        return results
    return _with_progress(results, len(numbers), title)


def _with_progress[Result](results: Iterator[Result], total: int, title: str) -> Iterator[Result]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), auto_refresh=False) as progress:  # no thread, as we fork
        bar = progress.add_task(title, total=total)
        for result in results:
            progress.update(bar, advance=1, refresh=True)
            yield result


def _in_workers[Result](
    task: Callable[[int], Result], numbers: Sequence[int], threads: int
) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(threads, len(numbers)), context, _start_worker, (task,))

    def results() -> Iterator[Any]:
        try:
            submitted = pool.map(_run, numbers)
            yield None
            yield from submitted
        except KeyboardInterrupt:
            for worker in multiprocessing.active_children():  # else the tasks in hand would run to their end
                worker.kill()
            raise
        except BrokenProcessPool as error:
            raise WorkerDiedError(
                "a worker process died, perhaps for lack of memory; run the command again, with fewer --threads"
            ) from error
        finally:
            pool.shutdown(cancel_futures=True)

    started = results()
    next(started)
    return started


def _start_worker(task: Callable[[int], Any]) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> Any:
    return _task(number)
