"""Run as a script: `supervisor.py SECONDS COMMAND...` prints the command's exit status and costs as JSON.

A process inherits the peak memory of the one that starts it, so plug-ins are started from this small one. It
also ends whatever they leave running.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

GRACE_SECONDS = 2
_UNITS_IN_MB = 2**20 if sys.platform == "darwin" else 2**10


def wait_for(process: int, seconds: float) -> dict[str, float | None]:
    """Wait for a child that leads a process group. `exit` is None after a time-out."""
    started, parent = time.monotonic(), os.getppid()
    try:
        while (waited := time.monotonic() - started) < seconds and os.getppid() == parent:
            ended, status, usage = os.wait4(process, os.WNOHANG)
            if ended:
                return {
                    "exit": os.waitstatus_to_exitcode(status),
                    "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 3),
                    "wall_seconds": round(waited, 3),
                    "memory_mb": round(usage.ru_maxrss / _UNITS_IN_MB, 1),
                }
            time.sleep(min(0.2, 0.002 + waited / 100))
        return {"exit": None, "wall_seconds": round(waited, 3)}
    finally:
        _end_group(process)


def _end_group(leader: int) -> None:
    """Asked first, so that a container's client can stop the container."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGTERM)
        for _ in range(GRACE_SECONDS * 50):
            time.sleep(0.02)
            with suppress(ChildProcessError):
                os.waitpid(leader, os.WNOHANG)
            os.killpg(leader, 0)
        os.killpg(leader, signal.SIGKILL)


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    child = subprocess.Popen(
        sys.argv[2:], stdin=subprocess.DEVNULL, stdout=sys.stderr, start_new_session=True
    )
    print(json.dumps(wait_for(child.pid, float(sys.argv[1]))))
