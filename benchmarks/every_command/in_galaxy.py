"""A job as a tool of the Galaxy that `make galaxy` starts, with the form filled in from the job's options."""

import os
import re
import shutil
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

from every_command.jobs import one_at_a_time

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "galaxy_tools" / "local"))
from galaxy_client import temporary_galaxy

TOOLS = {"simulate --counts-only": "simulate_counts"}  # the others are named after their commands
DATATYPES = {".vcf.gz": "vcf_bgzip", ".gz": "auto", ".fa": "fasta"}
DATATYPES |= {f".{name}": name for name in ("bam", "tar", "txt", "yaml")}


def cpu_seconds(pid):
    """Of a process and its descendants, running or finished."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:  # one of its threads has just ended
        return cpu_seconds(pid) if Path(f"/proc/{pid}").exists() else 0
    children = " ".join(lists).split()
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def fill(fields, wanted, prefix=""):
    """Yield (path, field, option, value) for each field that is wanted, by its name or its option's."""
    for field in fields:
        path = prefix + field["name"]
        if field["type"] == "section":
            yield from fill(field["inputs"], wanted, f"{path}|")
        elif field["type"] == "conditional":
            yield from max(branches(field, wanted, f"{path}|"), key=lambda one: len(options_in(one)))
        elif option := option_of(field, wanted):
            yield path, field, option, wanted[option]


def branches(conditional, wanted, prefix):
    """How each branch would be filled in; or only the one that an option selects."""
    switch = conditional["test_param"]
    option = option_of(switch, wanted)
    for case in conditional["cases"]:
        if not option or case["value"] == wanted[option]:
            yield [
                (prefix + switch["name"], switch, option, case["value"]),
                *fill(case["inputs"], wanted, prefix),
            ]


def options_in(filled):
    return {option for _, _, option, _ in filled if option}


def option_of(field, wanted):
    names = field["name"], (field.get("argument") or "").lstrip("-").replace("-", "_")
    return next((name for name in names if name in wanted), None)


def paths_in(value):
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return [one for one in values if isinstance(one, Path)]


def as_upload(path, folder):
    """A file and its datatype. A simulation's folder goes as the archive of its truth."""
    if path.is_dir():
        with tarfile.open(folder / f"{path.name}.tar", "w") as tar:
            tar.add(path / "truth", "truth")
        return Path(tar.name), "tar"
    return path, next((kind for end, kind in DATATYPES.items() if path.name.endswith(end)), "tabular")


@contextmanager
def timer(settings, notes):
    home = settings.scratch / "galaxy"
    shutil.rmtree(home, ignore_errors=True)
    with temporary_galaxy(home) as (galaxy, server):
        history = galaxy.new_history()
        galaxy.run("design", history, {})  # the server finishes starting during its first job

        datasets = {}

        def upload(values):
            paths = {path for value in values for path in paths_in(value)} - datasets.keys()
            if paths:
                uploads = dict(as_upload(path, home) for path in paths)
                datasets.update(zip(paths, galaxy.upload(history, uploads), strict=True))

        def entered(field, value):
            if field["type"] == "data_collection":
                return galaxy.collect(history, {name: datasets[path] for name, path in value.items()})
            if field["type"] == "data":
                return [datasets[path] for path in value] if isinstance(value, list) else datasets[value]
            return value

        def time(job, folder):
            tool = TOOLS.get(job.name) or re.sub("[ -]", "_", job.command)
            wanted = {name: value for name, value in (job.options | job.form).items() if value is not None}
            filled = list(fill(galaxy.call(f"tools/clonesmith_{tool}?io_details=true")["inputs"], wanted))
            if unused := wanted.keys() - options_in(filled):
                raise SystemExit(f"the form of {tool} has no field for {', '.join(unused)}")
            upload(wanted.values())
            form = {path: entered(field, value) for path, field, _, value in filled}
            before = cpu_seconds(server.pid)
            galaxy.run(tool, history, form)
            return {"Galaxy": f"{cpu_seconds(server.pid) - before:.1f}"}

        notes.append(
            "Galaxy's figure counts all its processes, from the request until the outputs are ready, and no "
            f"upload. The server takes {cpu_seconds(server.pid):.0f} CPU s to start."
        )
        yield one_at_a_time(time)
