"""A job as one row of a sample sheet, timed by Nextflow's trace."""

import csv
import re
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import NamedTuple

from simulate import measure

# By the job's name, where the workflow is not named after the command.
WORKFLOWS = {
    "phase-split": "split",
    "allocate-reads": "split",
    "simulate --format cram": "simulate-whole",
    "simulate --format fastq": "simulate-whole",
    "simulate --counts-only": "simulate-whole",
    "scramble-cna": "scramble",
    "study": "study-whole",
    "tmb predict": "tmb",
    "tmb report": "tmb",
}
OWN_PROCESS = {"phase-split": "PHASE_SPLIT", "allocate-reads": "ALLOCATE_READS"}
ONCE_A_RUN = ("VERSIONS", "READ_SHEET", "CHECK_DESIGNS", "TABULATE_SCORES")
# The sizes of a job share a run, to spare the engine's start, unless its tasks are not named after their rows.
RUN_APART = ("simulate", "study-whole")


class Task(NamedTuple):
    process: str
    tag: str
    cpu: float


def write_sheet(rows, path):
    with open(path, "w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["id", *rows[0]])
        for number, row in enumerate(rows):
            sheet.writerow([f"size{number}", *("yes" if value is True else value for value in row.values())])
    return path


def read_trace(path):
    with open(path, newline="") as trace:
        for task in csv.DictReader(trace, delimiter="\t"):
            cpu = float(task["realtime"]) / 1000 * float(task["%cpu"]) / 100
            yield Task(task["process"].rpartition(":")[2], task["tag"], cpu)


@contextmanager
def timer(settings, notes):
    finished, engine, checks = {}, [], []

    def run(workflow, rows, folder):
        """Each row's tasks."""
        folder = Path(mkdtemp(dir=folder))
        source = rows[0].get("study") or write_sheet(rows, folder / "sheet.csv")
        with chdir(folder):
            command = [settings.engine, "run", settings.project, "--workflow", workflow, "--input", source]
            whole = measure(command, 1).cpu
        tasks = list(read_trace(folder / "results" / "pipeline_info" / "trace.tsv"))
        engine.append(whole - sum(task.cpu for task in tasks))
        checks.append(sum(task.cpu for task in tasks if task.process in ONCE_A_RUN))
        by_row = [[] for _ in rows]
        for task in tasks:
            if task.process not in ONCE_A_RUN:
                by_row[int(re.match(r"size(\d)", task.tag)[1]) if len(rows) > 1 else 0].append(task)
        return by_row

    def time(sizes, folder):
        name, command = sizes[0].name, sizes[0].command
        workflow, rows = (
            WORKFLOWS.get(name, command.replace(" ", "-")),
            [job.options | job.sheet for job in sizes],
        )
        key = workflow, frozenset(rows[0].items())  # two commands can share a run
        if key not in finished:
            sheets = [[row] for row in rows] if workflow in RUN_APART else [rows]
            finished[key] = [tasks for sheet in sheets for tasks in run(workflow, sheet, folder)]
        for tasks in finished[key]:
            cpu = sum(task.cpu for task in tasks if task.process == OWN_PROCESS.get(name, task.process))
            yield {"Nextflow": f"{cpu:.1f}"}

    yield time
    if engine:
        notes.append(
            f"Nextflow adds to each run {median(engine):.1f} CPU s for its engine and {median(checks):.1f} to check "
            f"the sheet and versions (medians of {len(engine)} runs). Its `simulate` also verifies, its "
            "`allocate-reads` takes each haplotype's BAM in turn, and one task runs `tmb predict` and `tmb report`."
        )
