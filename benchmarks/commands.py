"""Time every command through each interface, on a small input and on one ten times its size.

python benchmarks/commands.py SCRATCH [--interfaces shell python nextflow galaxy] [--commands simulate tmb]

Prints a Markdown table of CPU seconds, from one run of each. `make test-platforms` installs Nextflow and Galaxy.
"""

import argparse
import shutil
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from every_command.inputs import make_inputs
from every_command.jobs import jobs

PROJECT = Path(__file__).resolve().parent.parent
INTERFACES = ("shell", "python", "nextflow", "galaxy")
SCALES = (1, 10)


def read_settings():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scratch", type=absolute, help="the inputs made here are kept for the next run")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument(
        "--commands", nargs="+", metavar="NAME", help="a row of the table, or its first words"
    )
    parser.add_argument(
        "--at-once", type=int, default=2, help="interfaces side by side; 1 is quieter and slower"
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


def time_interface(interface, chosen, settings):
    """Its columns' figures, by job, and the notes on them."""
    cells, notes, started = {name: defaultdict(list) for name in chosen}, [], time.monotonic()
    folder = settings.scratch / f"in-{interface}"
    with import_module(f"every_command.in_{interface}").timer(settings, notes) as time_sizes:
        for name, sizes in chosen.items():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for figures in time_sizes(sizes, folder):
                print(name, figures, file=sys.stderr)
                for column, figure in figures.items():
                    cells[name][column].append(figure)
    print(f"{interface} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    return cells, notes


def print_table(results):
    rows = defaultdict(dict)
    for cells, _ in results:
        for name, own in cells.items():
            rows[name] |= own
    columns = list(next(iter(rows.values())))
    print("| Command |", *(f"{column} |" for column in columns))
    print("|---" * (len(columns) + 1) + "|")
    for name, row in rows.items():
        print(f"| `{name}` |", *(f"{' / '.join(row[column])} |" for column in columns))
    print("\nCPU seconds, small / ten times; one figure where the input has no size.")
    print(*(note for _, notes in results for note in notes), sep="\n")


def main():
    settings = read_settings()
    if not (chosen := chosen_jobs(settings)):
        sys.exit(f"no command is named {' or '.join(settings.commands)}")
    interfaces = [interface for interface in INTERFACES if interface in settings.interfaces]
    # A fresh process for each, or one's imports and children would count in another's memory and CPU.
    with ProcessPoolExecutor(settings.at_once, max_tasks_per_child=1) as pool:
        longest_first = {one: pool.submit(time_interface, one, chosen, settings) for one in interfaces[::-1]}
    print_table([longest_first[interface].result() for interface in interfaces])


if __name__ == "__main__":
    main()
