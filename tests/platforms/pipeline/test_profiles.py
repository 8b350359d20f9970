"""`simulate` on a real Slurm, under Apptainer and under conda. The other profiles are only read."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from pipeline_runs import PACKAGE, PIPELINE, ROOT, assert_same_files, copy_of, environment, run, write_sheet

PICTURES = (".html", ".png")  # another Matplotlib may draw them
QUICK_BUILD = {"CFLAGS": "-O0 -g0"}


@pytest.fixture
def arguments(tmp_path, translocation):
    return ["--input", write_sheet(tmp_path / "sheet.csv", translocation)]


def without_clonesmith(*programs):
    """An environment whose PATH has only the system's folders and those of the given programs."""
    path = os.pathsep.join([*(str(Path(program).parent) for program in programs), os.defpath])
    assert not shutil.which("clonesmith", path=path)
    return {"PATH": path, "PYTHONPATH": ""}


def test_slurm(strict, tool, tmp_path, arguments, by_hand, translocation):
    tool("slurmctld")
    with tempfile.TemporaryDirectory(prefix="slurm-") as cluster:  # a socket's path must be short
        prefix = [ROOT / "tests/platforms/nextflow/with_slurm.sh", cluster]
        options = ["-profile", "slurm", "--queue", "main", "--shards", 3]
        done = run(
            strict, tmp_path, *arguments, *options, prefix=prefix, config="executor.pollInterval = '200ms'"
        )
        jobs = re.findall(r"^JobId=(\d+) ", Path(cluster, "jobs.txt").read_text(), re.MULTILINE)
    assert len(done.tasks("WRITE_SHARDS")) == 3
    # On a shared disk, the BAM is read where it lies.
    assert [path.resolve() for path in Path(done.tasks("CUT_DONOR")[0]["workdir"]).glob("*.reads")] == [
        translocation["bam"]
    ]
    assert sorted(task["native_id"] for task in done.tasks()) == sorted(jobs)
    assert_same_files(done.outdir / "translocation", by_hand(translocation), but=(".html",))


def build_image(apptainer, base, image):
    """The steps of containers/clonesmith.def, on a folder. Its %post needs more privileges than CI has."""
    subprocess.run([apptainer, "--quiet", "build", "--sandbox", image, base], check=True)
    shutil.copy(copy_of(PACKAGE, image / "opt/source") / "containers/install.sh", image / "opt/source")
    for name in ("etc/hosts", "etc/resolv.conf"):
        shutil.copyfile(f"/{name}", image / name)
    install = ["chroot", image, "sh", "/opt/source/install.sh"]
    # pip has kept the two libraries that it built for this checkout; building them again would take minutes.
    built = ["--no-deps", "--wheel-dir", image / "opt/built", "mappy", "-r", ROOT / "bigwig-requirements.txt"]
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", *built], check=True)
    own = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "PYTHONPATH": "", "PIP_FIND_LINKS": "/opt/built"}
    subprocess.run(install, env=os.environ | QUICK_BUILD | own, check=True)
    variables = (ROOT / "containers/clonesmith.def").read_text().partition("%environment")[2]
    (image / ".singularity.d/env/90-environment.sh").write_text(variables)


def test_apptainer(oldest, tool, tmp_path, arguments, by_hand, translocation):
    apptainer, base, image = tool("apptainer"), ROOT / ".tools/debian-base", tmp_path / "image"
    tool(str(base / "usr/bin/apt-get"))
    build_image(apptainer, base, image)
    options = ["-profile", "apptainer", "--container", image, "--shards", 1]
    config = "apptainer.runOptions = '--no-privs'"
    done = run(oldest, tmp_path, *arguments, *options, config=config, env=without_clonesmith(apptainer))
    assert_same_files(done.outdir / "translocation", by_hand(translocation), but=PICTURES)
    shutil.rmtree(image)


def test_conda(strict, tool, tmp_path, arguments, by_hand, translocation):
    env = without_clonesmith(tool("micromamba")) | QUICK_BUILD | {"PIP_COMPILE": "false"}
    project = copy_of(f"{PIPELINE} {PACKAGE}", tmp_path / "project")
    options = ["-profile", "conda", "--shards", 2]
    done = run(
        strict, tmp_path, *arguments, *options, project=project, config="conda.useMicromamba = true", env=env
    )
    assert json.loads((done.outdir / "pipeline_info/versions.json").read_bytes())["python"].startswith(
        "3.14."
    )
    assert_same_files(done.outdir / "translocation", by_hand(translocation), but=PICTURES)
    shutil.rmtree(tmp_path / "work/conda")


@pytest.mark.parametrize(
    ("profile", "settings"),
    [
        ("awsbatch", ["process.executor = 'awsbatch'", "process.queue = 'line'"]),
        ("googlebatch", ["process.executor = 'google-batch'"]),
        ("docker", ["docker.enabled = true"]),
    ],
)
def test_a_profile_that_cannot_run_here_resolves(oldest, tmp_path, profile, settings):
    project = copy_of("main.nf nextflow.config conf", tmp_path)
    config = project / "nextflow.config"
    given = config.read_text().replace("params.container ?: null", "'image'")
    config.write_text(given.replace("params.queue ?: null", "'line'"))
    words = [oldest, "config", "-flat", "-profile", profile]
    lines = subprocess.check_output(words, cwd=project, env=environment(tmp_path), text=True).splitlines()
    assert {*settings, "process.container = 'image'"} <= set(lines)
