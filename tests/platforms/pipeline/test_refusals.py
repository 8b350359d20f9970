"""Bad sheets and parameters, and tasks that are killed."""

import json
import shutil

from pipeline_runs import DATA, DONOR, ROOT, run, write_sheet


def test_every_fault_is_reported_before_any_read_is_edited(strict, tmp_path, translocation):
    text = translocation["design"].read_text()
    (tmp_path / "deep.yaml").write_text(text.replace("tumour: 24", "tumour: 500"))
    (tmp_path / "broken.yaml").write_text(text.replace("prevalence: 0.4", "prevalence: most"))
    (tmp_path / "cut.bam").write_bytes(DONOR["bam"].read_bytes()[:-100])
    (tmp_path / "out/sound").mkdir(parents=True)
    shutil.copy(DONOR["bam"], tmp_path / "out/sound/normal.bam")
    changes = [
        {"id": "sound"},
        {"id": "../outside"},
        {"id": "SOUND"},
        {"id": "missing", "vcf": "gone.vcf"},
        {"id": "broken", "design": "broken.yaml"},
        {"id": "deep", "design": "deep.yaml"},
        {"id": "cut", "bam": "cut.bam"},
        {"id": "overwritten", "bam": "out/sound/normal.bam"},
    ]
    sheet = write_sheet(tmp_path / "sheet.csv", *(translocation | change for change in changes))
    done = run(strict, tmp_path, "--input", sheet, status=1)
    report = done.log.partition("Faults in")[2]
    for fault in (
        "../outside (line 3): id names a folder",
        "SOUND (line 4): line 2 has the same id",
        f"missing (line 5): vcf {tmp_path}/gone.vcf does not exist",
        f"broken (line 6): {tmp_path}/broken.yaml",
        "deep: ",
        f"{tmp_path}/cut.bam is truncated",
        "where results go; choose another --outdir",
    ):
        assert fault in report, report
    assert not done.tasks("EDIT_SHARDS")
    assert {path.name for path in done.outdir.iterdir()} == {"sound", "pipeline_info"}
    assert (done.outdir / "sound/normal.bam").read_bytes() == DONOR["bam"].read_bytes()
    assert not (tmp_path / "outside").exists()


def test_bad_parameters_are_refused_together(engine, tmp_path):
    arguments = ["--shard", 3, "--threads", "many", "--workflow", "simulat", "-profile", "apptainer"]
    log = run(engine, tmp_path, *arguments, status=1).log
    for fault in (
        "--shard is not a parameter",
        "--threads is 'many'",
        "choose from simulate,",
        "give --input",
        "needs --container",
    ):
        assert fault in log


def test_help_comes_from_the_schema(strict, tmp_path):
    log = run(strict, tmp_path, "--help").log
    for name, rule in json.loads((ROOT / "nextflow_schema.json").read_bytes())["properties"].items():
        assert f"--{name} " in log
        assert rule["description"] in log
    assert not (tmp_path / "out").exists()


def test_a_killed_task_is_retried_with_more(oldest, tmp_path):
    config = "process { withName: DESIGN_TUMOUR { beforeScript = { task.attempt == 1 ? 'exit 137' : '' } } }"
    sheet = write_sheet(tmp_path / "sheet.csv", {"id": "a", "preset": "cll"})
    done = run(oldest, tmp_path, "--workflow", "design", "--input", sheet, config=config)
    first, second = done.tasks("DESIGN_TUMOUR")
    assert (first["exit"], second["exit"]) == ("137", "0")
    assert [int(second[kind]) / int(first[kind]) for kind in ("memory", "time")] == [2, 2]
    assert (done.outdir / "a/cll.yaml").is_file()


def test_refused_rows_are_listed_and_the_others_are_scored(oldest, tmp_path):
    case = ROOT / "tests/scoring/cases/split_into_sibling"
    for name in ("short", "text"):
        shutil.copytree(case, tmp_path / f"{name} [1]")
    (tmp_path / "short [1]/pred.2A.txt").write_text("1\n")
    (tmp_path / "text [1]/pred.1A.txt").write_text("high\n")
    predictions = {"short": "short [1]", "sound": case, "text": "text [1]"}
    sheet = write_sheet(
        tmp_path / "sheet.csv",
        *({"id": name, "truth": case, "prediction": path} for name, path in predictions.items()),
    )
    arguments = ["--workflow", "score", "--input", sheet, "-resume"]
    done = run(oldest, tmp_path, *arguments, status=1)
    assert f"short: {tmp_path}/short [1]/pred.2A.txt" in done.log
    assert f"text: {tmp_path}/text [1]/pred.1A.txt" in done.log
    assert (done.outdir / "scores.tsv").read_text().count("\n") == 2

    # Nextflow does not look inside a folder for changes.
    (tmp_path / "short [1]/pred.2A.txt").write_bytes((case / "pred.2A.txt").read_bytes())
    (tmp_path / "text [1]/pred.1A.txt").write_text("0.5\n")
    done = run(oldest, tmp_path, *arguments)
    assert {task["tag"] for task in done.tasks("SCORE") if task["status"] != "CACHED"} == {"short", "text"}
    assert (done.outdir / "scores.tsv").read_text().count("\n") == 4


def test_a_faulty_study_gets_its_one_message(strict, tmp_path):
    (tmp_path / "study.yaml").write_text((DATA / "study-counts.yaml").read_text().replace("cll", "xyz"))
    log = run(strict, tmp_path, "--workflow", "study", "--input", "study.yaml", status=1).log
    assert f"study.yaml: {tmp_path}/study.yaml" in log
    assert "xyz" in log
