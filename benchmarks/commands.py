"""Time every command through each interface, on a small input and on one ten times its size.

python benchmarks/commands.py SCRATCH [--interfaces shell python nextflow galaxy] [--commands simulate tmb]

Prints a Markdown table of CPU seconds, from one run of each. `make test-platforms` installs Nextflow and Galaxy.
"""

import argparse
import shutil
import sys
import time
from collections import defaultdict
from importlib import import_module
from pathlib import Path

from every_command.inputs import make_inputs
from every_command.jobs import jobs

PROJECT = Path(__file__).resolve().parent.parent
# The shell is first: a command's peak memory starts from that of this process, which the others enlarge.
INTERFACES = ("shell", "python", "nextflow", "galaxy")
SCALES = (1, 10)


def read_settings():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scratch", type=absolute, help="the inputs made here are kept for the next run")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument(
        "--commands", nargs="+", metavar="NAME", help="a row of the table, or its first words"
    )
    parser.add_argument("--engine", type=program, default="nextflow-oldest", help="Nextflow's launcher")
    parser.add_argument("--project", type=absolute, default=PROJECT, help="the pipeline that Nextflow runs")
    parser.add_argument(
        "--paper-data", type=absolute, default=PROJECT.parent / "shared/data/tmb", help="for `tmb reproduce`"
    )
    return parser.parse_args()


def absolute(path):
    return Path(path).absolute()


def program(name):
    return absolute(name) if "/" in name else shutil.which(name) or PROJECT / ".tools" / "bin" / name


def chosen_jobs(settings):
    """Each job's sizes, by its name, with their inputs made."""
    starts, chosen = tuple(f"{name} " for name in settings.commands or ()) or "", defaultdict(list)
    for scale in SCALES:
        folder = settings.scratch / f"inputs{scale}"
        make_inputs(folder, scale)
        for job in jobs(folder, scale, settings.paper_data):
            if f"{job.name} ".startswith(starts):
                chosen[job.name].append(job)
    return chosen


def print_table(cells, notes):
    columns = list(next(iter(cells.values())))
    print("| Command |", *(f"{column} |" for column in columns))
    print("|---" * (len(columns) + 1) + "|")
    for name, row in cells.items():
        print(f"| `{name}` |", *(f"{' / '.join(row[column])} |" for column in columns))
    print("\nCPU seconds, small / ten times; one figure where the input has no size.", *notes, sep="\n")


def main():
    settings = read_settings()
    chosen, cells, notes = chosen_jobs(settings), defaultdict(lambda: defaultdict(list)), []
    if not chosen:
        sys.exit(f"no command is named {' or '.join(settings.commands)}")
    folder = settings.scratch / "job"
    for interface in sorted(set(settings.interfaces), key=INTERFACES.index):
        started = time.monotonic()
        with import_module(f"every_command.in_{interface}").timer(settings, notes) as time_sizes:
            for name, sizes in chosen.items():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                for figures in time_sizes(sizes, folder):
                    print(name, figures, file=sys.stderr)
                    for column, figure in figures.items():
                        cells[name][column].append(figure)
        print(f"{interface} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    print_table(cells, notes)


if __name__ == "__main__":
    main()
