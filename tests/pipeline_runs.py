"""Running the pipeline on a real Nextflow, and comparing what it writes with the command line's files."""

import csv
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "test-data"
DONOR = {
    "bam": DATA / "donor.bam",
    "vcf": DATA / "germline.vcf.gz",
    "reference": DATA / "ref.fa",
    "regions": DATA / "region.bed",
}
PIPELINE = (
    "main.nf nextflow.config nextflow_schema.json conf lib modules workflows bin test-data environment.yml"
)
PACKAGE = "pyproject.toml setup.py README.md LICENSE bigwig-requirements.txt src containers"


@dataclass(frozen=True)
class Run:
    folder: Path
    log: str
    outdir: Path

    def tasks(self, *processes):
        """The rows of the trace, with `process` cut to its own name."""
        with open(self.outdir / "pipeline_info/trace.tsv", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        rows = [row | {"process": row["process"].rpartition(":")[2]} for row in rows]
        return [row for row in rows if not processes or row["process"] in processes]


def environment(folder, **more):
    """Tasks find this Python first."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    own = {"NXF_HOME": str(folder / "home"), "NXF_ANSI_LOG": "false", "PATH": path, "LC_ALL": "C.UTF-8"}
    # Without bytecode, each task would compile a copied package anew.
    return os.environ | own | {"PYTHONDONTWRITEBYTECODE": ""} | more


def command(engine, folder, *arguments, project=ROOT, config=""):
    (folder / "home").mkdir(parents=True, exist_ok=True)
    (folder / "home/config").write_text(config)  # given -c, 25.04's strict parser forgets the profiles
    return [engine, "run", str(project), *map(str, arguments)]


def run(engine, folder, *arguments, status=0, outdir="out", prefix=(), env=None, **options):
    words = [*map(str, prefix), *command(engine, folder, "--outdir", outdir, *arguments, **options)]
    done = subprocess.run(
        words,
        cwd=folder,
        env=environment(folder, **env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return Run(folder, done.stdout, folder / outdir)


def write_sheet(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def options_of(row):
    return [f"--{name.replace('_', '-')}={value}" for name, value in row.items() if name != "id"]


def copy_of(names, folder):
    """Some of the checkout's files, elsewhere."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names.split():
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.egg-info", "*.pyc"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def files_in(folder):
    return {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}


def _comparable(path):
    if path.name != "run.json":
        return path.read_bytes()
    record = json.loads(path.read_bytes())
    inputs = [record["inputs"].pop("others", []), record.pop("inputs").values()]
    checksums = [each | {"path": None} for kind in inputs for each in kind]
    return record | {"command": None, "fingerprint": None, "versions": None, "inputs": checksums}


def assert_same_files(found, expected, *, but=()):
    """The same names and the same bytes, except for the paths and versions in run.json."""
    found, expected = files_in(found), files_in(expected)
    assert expected and found.keys() == expected.keys()
    compared = [name for name in expected if not name.endswith(but)]
    assert compared
    assert [name for name in compared if _comparable(found[name]) != _comparable(expected[name])] == []
