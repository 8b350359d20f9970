"""`--workflow simulate` against the command line."""

import csv
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pysam
import pytest
from pipeline_runs import (
    DATA,
    DONOR,
    PIPELINE,
    assert_same_files,
    command,
    copy_of,
    environment,
    run,
    write_sheet,
)
from recounting import records, rewrite, table

PAGES = (".html",)  # they name their own folder
AWKWARD = "it's $(touch made) [1] $HOME é"
TUMOUR_STEPS = ("PLAN_TUMOUR", "EDIT_SHARDS", "ROUTE_EDITS", "WRITE_SHARDS", "JOIN_TUMOUR")
# Inputs are copied, as on a cloud; each task notes their size once they are there.
COPYING = """
process.scratch = true
process.stageInMode = 'copy'
env.BASH_ENV = "${launchDir}/note_staged.sh"
"""
NOTE_STAGED = """
case $0 in */.command.sh) find . -type f ! -name '.command*' -printf '%s\\n' > "${0%/*}/staged" ;; esac
"""


@pytest.fixture(scope="module")
def awkward(oldest, tmp_path_factory):
    """Two tumours of one donor in 7 shards, with copied staging, and with the worst of names everywhere."""
    folder = tmp_path_factory.mktemp("awkward")
    own = folder / AWKWARD
    shutil.copytree(DATA, own)
    (own / "donor.bam").rename(own / "donor[1].bam")
    (own / "donor1.bam").write_text("what the shell would take for it")
    (own / "ref.fa.fai").unlink()
    (own / "translocation.yaml").rename(own / f"{AWKWARD}.yaml")
    donor = {name: path.name for name, path in DONOR.items()} | {"bam": "donor[1].bam"}
    sheet = write_sheet(
        own / f"{AWKWARD}.csv",
        {"id": AWKWARD, "design": f"{AWKWARD}.yaml", **donor, "seed": ""},
        {"id": "007", "design": "design.yaml", **donor, "bam": own / "donor[1].bam", "seed": 5},
    )
    (folder / "note_staged.sh").write_text(NOTE_STAGED)
    return run(oldest, folder, "--input", sheet, "--shards", 7, outdir=f"out {AWKWARD}", config=COPYING)


def test_seven_shards_give_the_command_line_s_bytes(awkward, by_hand, translocation):
    assert_same_files(awkward.outdir / AWKWARD, by_hand(translocation), but=PAGES)
    assert_same_files(
        awkward.outdir / "007", by_hand({"design": DATA / "design.yaml", **DONOR, "seed": 5}), but=PAGES
    )
    (cut,) = awkward.tasks("CUT_DONOR")
    assert len(list(Path(cut["workdir"]).glob("*.reads"))) == 7
    assert len([task for task in awkward.tasks("WRITE_SHARDS") if not task["tag"].startswith("007")]) > 1
    # The first shard holds the start of chr1, and the last the end of chrX.
    contigs = [
        {each.reference_name, each.next_reference_name}
        for each in records(by_hand(translocation) / "tumour.bam")
    ]
    assert contigs.count({"chr1", "chrX"}) > 10


def test_names_stay_text(awkward):
    assert not list(awkward.folder.rglob("made"))
    inputs = json.loads((awkward.outdir / AWKWARD / "truth/run.json").read_bytes())["inputs"]
    assert inputs["bam"]["path"] == str(awkward.folder / AWKWARD / "donor[1].bam")
    assert inputs["reference"]["path"] == str(awkward.folder / AWKWARD / "ref.fa")


def test_staged_bytes_stay_within_three_donors(awkward):
    size = sum(DONOR[name].stat().st_size for name in ("bam", "vcf", "reference"))
    for tumour in ("007", "it_s"):
        tasks = [task for task in awkward.tasks(*TUMOUR_STEPS) if task["tag"].startswith(tumour)]
        staged = sum(sum(map(int, Path(task["workdir"], "staged").read_text().split())) for task in tasks)
        print(f"{tumour}: {staged / size:.2f} donors")
        assert 2 * DONOR["bam"].stat().st_size < staged <= 3 * size


def test_the_cohort_has_a_page_and_a_sheet_for_sarek(awkward):
    with open(awkward.outdir / "sarek.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [(row["patient"], row["sex"], row["status"]) for row in rows[:2]] == [
        ("007", "XX", "1"),
        ("007", "XX", "0"),
    ]
    assert len({row["sample"] for row in rows}) == 4
    assert all(Path(row[kind]).is_file() for row in rows for kind in ("bam", "bai"))
    assert [row["verification"] for row in table(awkward.outdir / "cohort.tsv")] == ["passed"] * 4
    assert "it&#39;s" in (awkward.outdir / "cohort.html").read_text(encoding="utf-8")
    assert json.loads((awkward.outdir / "pipeline_info/versions.json").read_bytes())["nextflow"] == "24.10.0"
    assert (awkward.outdir / "pipeline_info/timeline.html").stat().st_size


def test_the_test_profile_runs_from_a_git_url(strict, tool, tmp_path, by_hand, translocation):
    origin = copy_of(PIPELINE, tmp_path / "origin")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (
        ["init", "-b", "main"],
        ["add", "."],
        [*identity, "commit", "-m", "Copy"],
        ["clone", "--bare", ".", "../bare.git"],
    ):
        subprocess.run([tool("git"), *words], cwd=origin, check=True, capture_output=True)
    shutil.rmtree(origin)
    url, online = f"file:{tmp_path}/bare.git", {"NXF_OFFLINE": "false"}
    done = run(
        strict, tmp_path / "run", "-r", "main", "-profile", "test", "--shards", 1, project=url, env=online
    )
    assert len(done.tasks("LABEL_SHARDS")) == 1
    assert_same_files(done.outdir / "translocation", by_hand(translocation), but=PAGES)
    assert len(json.loads((done.outdir / "pipeline_info/versions.json").read_bytes())["commit"]) == 40


def test_a_cram_with_stray_records_and_no_vcf(strict, tmp_path, by_hand):
    """Its germline is called and phased, and its labelling is repeated."""

    def with_stray(record):
        if record.reference_name != "chr1" or record.reference_start % 200 or not record.is_proper_pair:
            return [record]
        stray = pysam.AlignedSegment.fromstring(record.to_string(), record.header)
        stray.is_secondary, stray.reference_name = True, "chrX"
        stray.reference_start = 1000 + record.reference_start // 4
        return [record, stray]

    bam, cram = rewrite(DONOR["bam"], tmp_path / "strays.bam", with_stray), tmp_path / "strays.cram"
    pysam.view("-C", "-T", str(DONOR["reference"]), "-o", str(cram), str(bam), catch_stdout=False)
    row = {"id": "t", "design": DATA / "translocation.yaml", "bam": cram, "reference": DONOR["reference"]}
    done = run(strict, tmp_path, "--input", write_sheet(tmp_path / "sheet.csv", row), "--shards", 2)
    assert (len(done.tasks("SIGHT_ALLELES")), len(done.tasks("GATHER_AGAIN"))) == (2, 1)
    assert_same_files(done.outdir / "t", by_hand(row), but=PAGES)


def kill_once_edited(words, folder, env):
    """Kill the engine and its tasks, and return the hashes of those that had finished."""
    trace = folder / "out/pipeline_info/trace.tsv"
    quiet = dict.fromkeys(("stdin", "stdout"), subprocess.DEVNULL)
    with subprocess.Popen(words, cwd=folder, env=env, start_new_session=True, **quiet) as engine:
        while not (trace.exists() and "EDIT_SHARDS" in trace.read_text()):
            assert engine.poll() is None
            time.sleep(0.05)
        finished = {
            line.split("\t")[1] for line in trace.read_text().splitlines()[1:] if "VERSIONS" not in line
        }
        time.sleep(0.2)  # the engine writes its cache just after its trace
        os.killpg(engine.pid, signal.SIGKILL)
    return finished


def test_resume_repeats_only_what_has_changed(oldest, tmp_path, by_hand, translocation):
    package = copy_of("src", tmp_path / "package") / "src"
    design = Path(shutil.copy(translocation["design"], tmp_path))
    rows = [translocation | {"id": "first", "design": design}]
    arguments, env = ["--input", tmp_path / "sheet.csv", "--shards", 2], {"PYTHONPATH": str(package)}

    def resume():
        done = run(oldest, tmp_path, *arguments, "-resume", env=env)
        return done, [task for task in done.tasks() if task["status"] != "CACHED"]

    def names(tasks):
        return {task["tag"].partition(":")[0] for task in tasks} - {"-"}

    write_sheet(tmp_path / "sheet.csv", *rows)
    finished = kill_once_edited(
        command(oldest, tmp_path, *arguments, "--outdir", "out"), tmp_path, environment(tmp_path, **env)
    )
    assert not (tmp_path / "out/first").exists()
    done, ran = resume()
    assert len(finished) >= 7
    assert finished <= {task["hash"] for task in done.tasks() if task["status"] == "CACHED"}
    assert_same_files(done.outdir / "first", by_hand(translocation), but=PAGES)

    rows.insert(0, translocation | {"id": "added"})
    write_sheet(tmp_path / "sheet.csv", *rows)
    done, ran = resume()
    assert names(ran) == {"added"}

    # The design keeps its size and its date, which is all that Nextflow itself looks at.
    before = design.stat()
    design.write_text(design.read_text().replace("seed: 2", "seed: 3"))
    os.utime(design, ns=(before.st_atime_ns, before.st_mtime_ns))
    done, ran = resume()
    assert names(ran) == {"first"}
    assert json.loads((done.outdir / "first/truth/run.json").read_bytes())["seed"] == 3

    with open(package / "clonesmith/__init__.py", "a") as source:
        source.write('__version__ = "99.0"\n')
    write_sheet(tmp_path / "sheet.csv", rows[1])
    done, ran = resume()
    assert ran == done.tasks()
    assert json.loads((done.outdir / "first/truth/run.json").read_bytes())["versions"]["clonesmith"] == "99.0"
