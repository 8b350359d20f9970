"""The Galaxy tools and workflows, on the server that `make galaxy` starts."""

import gzip
import json
import os
import re
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pysam
import pytest
import yaml

from clonesmith.formats.tables import read_table
from clonesmith.tmb.reproduce import FILES as PAPER_FILES

ROOT = Path(__file__).resolve().parents[2]
FOLDER, PROGRAMS = ROOT / "galaxy_tools", ROOT / ".tools" / "galaxy" / "planemo" / "bin"
sys.path.insert(0, str(FOLDER / "local"))
from galaxy_client import temporary_galaxy  # noqa: E402

DATA = FOLDER / "test-data"
TOOLS = [path for path in sorted(FOLDER.glob("*.xml")) if ElementTree.parse(path).getroot().tag == "tool"]
WORKFLOWS = sorted(FOLDER.glob("workflows/*.gxwf.yml"), reverse=True)  # the longest first
AWKWARD = """Ann's "first" $(echo run); `id` & more"""


@pytest.fixture(scope="module")
def launch(tool, tmp_path_factory):
    """Start a program of planemo's environment, and give the future of the finished process."""
    tool(str(PROGRAMS / "planemo"))
    folder = tmp_path_factory.mktemp("planemo")
    environment = os.environ | {"PLANEMO_GLOBAL_WORKSPACE": str(folder), "PYTHONDONTWRITEBYTECODE": ""}
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True, "timeout": 1500}
    with ThreadPoolExecutor() as pool:
        yield lambda name, *words: pool.submit(subprocess.run, [PROGRAMS / name, *words], **options)


@pytest.fixture(scope="module")
def tool_lint(launch):
    return launch("planemo", "lint", "--fail_level", "warn", "--report_level", "warn", FOLDER)


@pytest.fixture(scope="module")
def workflow_lint(launch):
    return launch("planemo", "workflow_lint", "--fail_level", "warn", *WORKFLOWS)


@pytest.fixture(scope="module")
def galaxy(launch, tmp_path_factory):
    tables = f"--data-tables={FOLDER / 'tool_data_table_conf.xml.test'}"
    with temporary_galaxy(tmp_path_factory.mktemp("galaxy"), tables) as (galaxy, _):
        yield galaxy


@pytest.fixture(scope="module")
def key(galaxy):
    """Left to itself, planemo would make a new key, and so revoke the one in use."""
    return galaxy.call(f"users/{galaxy.call('users/current')['id']}/api_key")


@pytest.fixture(scope="module")
def tool_batch(galaxy, key, launch, tmp_path_factory):
    report, ids = tmp_path_factory.mktemp("tools") / "report.json", [f"clonesmith_{p.stem}" for p in TOOLS]
    return launch("python", ROOT / "tests/galaxy/run_tool_tests.py", galaxy.url, key, report, *ids), report


@pytest.fixture(scope="module")
def workflow_batch(galaxy, key, launch, tmp_path_factory):
    report = tmp_path_factory.mktemp("workflows") / "report.json"
    server = ["--engine", "external_galaxy", "--galaxy_url", galaxy.url, "--galaxy_user_key", key]
    options = ["--polling_backoff", "1", "--test_output_json", report]
    return launch("planemo", "test", *server, *options, *WORKFLOWS), report


@pytest.fixture(scope="module", autouse=True)
def head_start(request):
    """The linters run while the server starts, and the batches while the tests above theirs do."""
    for name in ("tool_lint", "workflow_lint", "workflow_batch", "tool_batch"):
        if any(name in item.fixturenames for item in request.session.items):
            request.getfixturevalue(name)


@pytest.fixture(scope="module")
def history(galaxy):
    return galaxy.new_history()


@pytest.fixture(scope="module")
def uploaded(galaxy, history):
    datatypes = {"donor.bam": "bam", "truth.tar": "tar", "calls.vcf": "vcf"}
    datasets = galaxy.upload(history, {DATA / name: datatype for name, datatype in datatypes.items()})
    return dict(zip(datatypes, datasets, strict=True))


@pytest.fixture
def download(galaxy, tmp_path):
    def save(dataset):
        (tmp_path / dataset["id"]).write_bytes(galaxy.download(dataset))
        return tmp_path / dataset["id"]

    return save


def test_the_tools_have_no_lint(tool_lint):
    done = tool_lint.result()
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("Linting tool") == len(TOOLS)


def test_the_workflows_have_no_lint(workflow_lint):
    done = workflow_lint.result()
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.stem)
def test_the_server_starts_with_a_workflow_that_opens_without_warnings(galaxy, path):
    label = yaml.safe_load(path.read_text())["label"]
    oldest = min(
        (one for one in galaxy.call("workflows") if one["name"] == label), key=lambda one: one["create_time"]
    )
    form = galaxy.call(f"workflows/{oldest['id']}/download?style=run")
    assert not form["has_upgrade_messages"], [step.get("messages") for step in form["steps"]]


def records(path):
    with pysam.AlignmentFile(str(path)) as bam:
        return [read.to_string() for read in bam]


def variants(lines):
    return [line for line in lines if not line.startswith("#")]


def test_a_seed_gives_the_same_tumour_as_on_the_command_line(galaxy, history, download, clonesmith, tmp_path):
    design = tmp_path / "design.yaml"
    design.write_text((DATA / "design.yaml").read_text().replace("normal: 0", "normal: 15"))
    made = galaxy.run("make_donor", history, {"reference|genome_size": 50_000, "seed": 5})["outputs"]
    form = {"bam": made["reads"], "vcf": made["germline"], "reference|fasta": made["fasta"]}
    job = galaxy.run("simulate", history, form | {"design": galaxy.upload(history, {design: "yaml"})[0]})

    clonesmith("make-donor", "--outdir", tmp_path, "--genome-size", 50_000, "--depth", 120, "--seed", 5)
    donor = ["--bam", "donor.bam", "--vcf", "germline.vcf.gz", "--reference", "ref.fa"]
    clonesmith("simulate", "--design", design, *donor, "--outdir", "out", cwd=tmp_path)

    reads = galaxy.elements(job["output_collections"]["reads"])
    assert set(reads) == {"tumour", "normal"}
    for sample, bam in reads.items():
        from_galaxy = records(download(bam))
        assert len(from_galaxy) > 4_000
        assert from_galaxy == records(tmp_path / "out" / f"{sample}.bam")
    somatic = download(job["outputs"]["somatic"])
    with gzip.open(tmp_path / "out" / "truth" / "somatic.vcf.gz", "rt") as expected:
        assert variants(somatic.read_text().splitlines(keepends=True)) == variants(expected)


def test_an_awkward_dataset_name_stays_text(galaxy, history, uploaded, download):
    calls = uploaded["calls.vcf"]
    galaxy.call(f"histories/{history}/contents/{calls['id']}", {"name": AWKWARD}, "PUT")
    job = galaxy.run("score_calls", history, {"truth": uploaded["truth.tar"], "vcf": calls})
    # Galaxy itself replaces the punctuation in a dataset's name. A shell would have replaced the commands.
    (callset,) = set(read_table(download(job["outputs"]["accuracy"]), {"callset": ()})["callset"])
    assert re.fullmatch(r"Ann\S+s \S+first\S+ .\(echo run\). .id. . more", callset)


def test_an_awkward_share_name_stays_text(galaxy, history, uploaded):
    form = {"bam": uploaded["donor.bam"], "among|shares_0|name": AWKWARD}
    (share,) = galaxy.elements(galaxy.run("allocate_reads", history, form)["output_collections"]["reads"])
    assert unquote(share) == AWKWARD


def test_a_failed_check_keeps_its_figures_under_the_longest_sample_name(
    galaxy, history, uploaded, clonesmith, tmp_path
):
    sample, design = "sample".ljust(100, "0"), yaml.safe_load((DATA / "design.yaml").read_text())
    design["samples"] = [{"name": sample, "prevalence": {"trunk": 0.8, "sub": 0.3}}]
    (tmp_path / "design.yaml").write_text(json.dumps(design))
    donor = ["--bam", DATA / "donor.bam", "--vcf", DATA / "germline.vcf", "--reference", DATA / "ref.fa"]
    clonesmith("simulate", "--design", "design.yaml", *donor, "--outdir", "out", cwd=tmp_path)
    with tarfile.open(tmp_path / "truth.tar", "w") as tar:
        tar.add(tmp_path / "out" / "truth", "truth")
    (truth,) = galaxy.upload(history, {tmp_path / "truth.tar": "tar"})
    not_the_tumour = galaxy.collect(history, {sample: uploaded["donor.bam"]})
    job = galaxy.run("verify", history, {"reads": not_the_tumour, "truth": truth}, expect="error")
    assert job["exit_code"] == 1 and "disagree with its truth" in job["stderr"]
    (figure,) = galaxy.elements(job["output_collections"]["figures"])
    assert sample in figure


def test_a_series_needs_two_different_fractions(galaxy, history, uploaded):
    form = {"listed|variants": uploaded["calls.vcf"], "bam": uploaded["donor.bam"], "percentages": "5, 5.0"}
    with pytest.raises(RuntimeError, match="two different percentages"):
        galaxy.run("spike_series", history, form | {"reference|source": "cached"})


def test_the_paper_is_rechecked_from_files_uploaded_as_in_a_browser(
    galaxy, history, download, shared, tmp_path
):
    """For speed, with the start of each large file and a fifth of the counts."""
    for name in PAPER_FILES:
        opened = gzip.open if name.endswith(".gz") else open
        with opened(shared / "data/tmb" / name, "rb") as whole, opened(tmp_path / name, "wb") as part:
            lines = list(islice(whole, 12_000))
            part.writelines(lines[::5] if name == "tcga_mutation_counts.tsv" else lines)
    files = galaxy.upload(history, {tmp_path / name: "auto" for name in PAPER_FILES})
    job = galaxy.run("tmb_reproduce", history, {"data": files})
    findings = read_table(download(job["outputs"]["findings"]), {"measure": (), "value": ()})
    values = dict(zip(findings["measure"], findings["value"], strict=True))
    assert float(values["rate on total_exonic counts"]) == pytest.approx(0.044, abs=0.001)
    assert 0 < float(values["in-silico TSO500, LUAD"]) <= 1


def passed(batch, is_chosen):
    """How many of the batch's tests were chosen, once all of those are seen to have passed."""
    running, report = batch
    done = running.result()
    assert report.exists(), done.stdout + done.stderr
    tests = [test for test in json.loads(report.read_text())["tests"] if is_chosen(test["id"])]
    for test in tests:
        data = test["data"]
        stderr = (data.get("job") or {}).get("stderr")
        problems = data.get("output_problems"), data.get("execution_problem"), stderr
        assert data["status"] == "success", (test["id"], problems)
    return len(tests)


@pytest.mark.parametrize("path", TOOLS, ids=lambda path: path.stem)
def test_tool(tool_batch, path):
    count = passed(tool_batch, lambda name: name.rpartition("-")[0] == f"clonesmith_{path.stem}")
    assert count == len(ElementTree.parse(path).findall("tests/test")) > 0


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.stem)
def test_workflow(workflow_batch, path):
    assert passed(workflow_batch, lambda name: name.startswith(path.name)) == 1
