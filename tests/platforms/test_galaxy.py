"""The Galaxy tools and workflows, on the server that `make galaxy` starts."""

import gzip
import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pysam
import pytest
import yaml

from clonesmith.formats.tables import read_table

FOLDER = Path(__file__).resolve().parents[2] / "galaxy_tools"
PLANEMO = FOLDER.parent / ".tools" / "galaxy" / "planemo" / "bin" / "planemo"
TOOLS = [path for path in sorted(FOLDER.glob("*.xml")) if ElementTree.parse(path).getroot().tag == "tool"]
WORKFLOWS = sorted(FOLDER.glob("workflows/*.gxwf.yml"), reverse=True)  # the longest first
AT_ONCE = 3  # a test mostly waits for Galaxy to notice its job
AWKWARD = """Ann's "first" $(echo run); `id` & more"""


class Galaxy:
    """The little of Galaxy's API that these tests need."""

    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self.browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        self.browser.open(url).close()

    def api(self, path, body=None, method=None):
        data = body and json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/api/{path}", data, headers, method=method)
        with self.browser.open(request) as response:
            return json.load(response)

    def download(self, dataset, path):
        with self.browser.open(f"{self.url}/api/datasets/{dataset}/display?raw=true") as response:
            path.write_bytes(response.read())
        return path

    def run(self, tool, history, inputs):
        started = self.api(
            "tools", {"tool_id": f"clonesmith_{tool}", "history_id": history, "inputs": inputs}
        )
        deadline = time.monotonic() + 300
        while (job := self.api(f"jobs/{started['jobs'][0]['id']}?full=true"))["state"] != "ok":
            assert job["state"] != "error" and time.monotonic() < deadline, job
            time.sleep(1)
        return job


@pytest.fixture(scope="module")
def planemo(tool, tmp_path_factory):
    program, folder = tool(str(PLANEMO)), tmp_path_factory.mktemp("planemo")
    environment = os.environ | {"PLANEMO_GLOBAL_WORKSPACE": str(folder), "GALAXY_TEST_DEFAULT_WAIT": "600"}

    def run(*arguments):
        command = [program, *map(str, arguments)]
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=1500
        )

    return run


@pytest.fixture(scope="module")
def galaxy(planemo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("galaxy")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        "--port",
        str(port),
        "--folder",
        folder,
        "--data-tables",
        FOLDER / "tool_data_table_conf.xml.test",
    ]
    command = [sys.executable, FOLDER / "local" / "serve.py", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("is ready" in line for line in server.stdout), (folder / "galaxy.log").read_text()[
                -3000:
            ]
            yield Galaxy(f"http://127.0.0.1:{port}", folder)
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def results(galaxy, planemo):
    """Every result of `planemo test`, with its test's id."""
    # Left to itself, each planemo would make a new key, and so revoke the others'.
    key = galaxy.api(f"users/{galaxy.api('users/current')['id']}/api_key")

    def run(paths):
        report = galaxy.folder / f"{paths[0].stem}.json"
        server = ["--galaxy_url", galaxy.url, "--galaxy_user_key", key]
        reports = ["--test_output_json", report, "--test_output", report.with_suffix(".html")]
        done = planemo("test", "--engine", "external_galaxy", *server, *reports, *paths)
        assert report.exists(), done.stdout + done.stderr
        return json.loads(report.read_text())["tests"]

    batches = [*([path] for path in WORKFLOWS), *(TOOLS[start::AT_ONCE] for start in range(AT_ONCE))]
    with ThreadPoolExecutor(AT_ONCE + 1) as pool:
        return [test for batch in pool.map(run, batches) for test in batch]


@pytest.fixture(scope="module")
def teaching(galaxy, results):
    """The history that the teaching workflow's test left, and its datasets' ids by step and output."""
    (test,) = (test for test in results if test["id"].startswith("teaching_tumour"))
    invocation = galaxy.api(
        f"invocations/{test['data']['invocation_details']['details']['invocation_id']}?step_details=true"
    )
    steps = {step["workflow_step_label"]: step for step in invocation["steps"]}
    return invocation["history_id"], steps


def test_the_tools_have_no_lint(planemo):
    done = planemo("lint", "--fail_level", "warn", "--report_level", "warn", FOLDER)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("Linting tool") == len(TOOLS)


def test_the_workflows_have_no_lint(planemo):
    done = planemo("workflow_lint", "--fail_level", "warn", *WORKFLOWS)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.stem)
def test_the_server_starts_with_a_workflow_that_opens_without_warnings(galaxy, path):
    ids = {workflow["name"]: workflow["id"] for workflow in galaxy.api("workflows")}
    form = galaxy.api(f"workflows/{ids[yaml.safe_load(path.read_text())['label']]}/download?style=run")
    assert not form["has_upgrade_messages"], [step.get("messages") for step in form["steps"]]


def passed(tests):
    for test in tests:
        data = test["data"]
        problems = (
            data.get("output_problems"),
            data.get("execution_problem"),
            (data.get("job") or {}).get("stderr"),
        )
        assert data["status"] == "success", (test["id"], problems)
    return len(tests)


@pytest.mark.parametrize("path", TOOLS, ids=lambda path: path.stem)
def test_tool(results, path):
    tests = [test for test in results if test["id"].rpartition("-")[0] == f"clonesmith_{path.stem}"]
    assert passed(tests) == len(ElementTree.parse(path).findall("tests/test")) > 0


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.stem)
def test_workflow(results, path):
    assert passed([test for test in results if test["id"].startswith(path.name)]) == 1


def records(path):
    with pysam.AlignmentFile(str(path)) as bam:
        return [read.to_string() for read in bam]


def variants(lines):
    return [line for line in lines if not line.startswith("#")]


def test_a_seed_gives_the_same_tumour_as_on_the_command_line(galaxy, teaching, clonesmith, tmp_path):
    _, steps = teaching
    design = galaxy.download(steps["Design"]["outputs"]["design"]["id"], tmp_path / "design.yaml")
    clonesmith("make-donor", "--outdir", tmp_path, "--genome-size", 500_000, "--depth", 160, "--seed", 1)
    donor = ["--bam", "donor.bam", "--vcf", "germline.vcf.gz", "--reference", "ref.fa"]
    clonesmith("simulate", "--design", design, *donor, "--outdir", "out", cwd=tmp_path)

    simulated = steps["Simulate reads"]
    reads = galaxy.api(f"dataset_collections/{simulated['output_collections']['reads']['id']}")["elements"]
    assert {element["element_identifier"] for element in reads} == {"tumour", "normal"}
    for element in reads:
        from_galaxy = records(galaxy.download(element["object"]["id"], tmp_path / "galaxy.bam"))
        assert len(from_galaxy) > 50_000
        assert from_galaxy == records(tmp_path / "out" / f"{element['element_identifier']}.bam")
    somatic = galaxy.download(simulated["outputs"]["somatic"]["id"], tmp_path / "galaxy.vcf")
    with gzip.open(tmp_path / "out" / "truth" / "somatic.vcf.gz", "rt") as expected:
        assert variants(somatic.read_text().splitlines(keepends=True)) == variants(expected)


def test_an_awkward_dataset_name_stays_text(galaxy, teaching, tmp_path):
    history, steps = teaching
    outputs = steps["Simulate reads"]["outputs"]
    galaxy.api(f"histories/{history}/contents/{outputs['somatic']['id']}", {"name": AWKWARD}, "PUT")
    inputs = {
        name: {"src": "hda", "id": outputs[output]["id"]}
        for name, output in [("truth", "truth"), ("vcf", "somatic")]
    }
    job = galaxy.run("score_calls", history, inputs)
    accuracy = galaxy.download(job["outputs"]["accuracy"]["id"], tmp_path / "accuracy.tsv")
    # Galaxy itself replaces the punctuation in a dataset's name. A shell would have replaced the commands.
    (callset,) = set(read_table(accuracy, {"callset": ()})["callset"])
    assert re.fullmatch(r"Ann\S+s \S+first\S+ .\(echo run\). .id. . more", callset)


def test_an_awkward_share_name_stays_text(galaxy, teaching):
    history, steps = teaching
    reads = galaxy.api(f"dataset_collections/{steps['Simulate reads']['output_collections']['reads']['id']}")
    bam = {"src": "hda", "id": reads["elements"][0]["object"]["id"]}
    job = galaxy.run("allocate_reads", history, {"bam": bam, "among|shares_0|name": AWKWARD})
    (share,) = galaxy.api(f"dataset_collections/{job['output_collections']['reads']['id']}")["elements"]
    assert unquote(share["element_identifier"]) == AWKWARD
