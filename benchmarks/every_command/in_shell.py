"""A job as a whole command."""

import sys
from contextlib import chdir, contextmanager

from simulate import measure

from every_command.jobs import ARGUMENTS, one_at_a_time


def word(option, value):
    flag = f"--{option.replace('_', '-')}"
    return value if option in ARGUMENTS else flag if value is True else f"{flag}={value}"


@contextmanager
def timer(settings, notes):
    clonesmith = [sys.executable, "-m", "clonesmith"]
    notes.append(f"`--help` takes {measure([*clonesmith, '--help'], 3).cpu:.2f} CPU s.")

    def time(job, folder):
        words = [*job.command.split(), *(word(*option) for option in job.options.items()), job.output]
        with chdir(folder):
            cost = measure([*clonesmith, *words], 1)
        return {"Command line": f"{cost.cpu:.1f}", "MiB": f"{cost.mebibytes:.0f}"}

    yield one_at_a_time(time)
