"""The other workflows against the command line."""

import json
import shutil

import pytest
from pipeline_runs import DATA, DONOR, ROOT, assert_same_files, copy_of, options_of, run, write_sheet
from recounting import records, table

SAMPLES = ROOT / "galaxy_tools/test-data"


def example(engine, folder, workflow):
    return run(engine, folder, "-profile", "test", "--workflow", workflow).outdir


@pytest.fixture(scope="module")
def split_by_hand(clonesmith, small_donor, tmp_path_factory):
    folder = tmp_path_factory.mktemp("split")
    clonesmith("phase-split", *small_donor.options, "--outdir", folder / "haplotypes")
    for bam in (folder / "haplotypes").glob("*.hap?.bam"):
        options = {
            "bam": bam,
            "haplotype": bam.stem[-1],
            "design": DATA / "design.yaml",
            "regions": DONOR["regions"],
        }
        clonesmith("allocate-reads", *options_of(options), "--outdir", folder / "nodes" / bam.stem)
    return folder


def test_split(engine, tmp_path, split_by_hand):
    assert_same_files(
        example(engine, tmp_path, "split") / "three-clones", split_by_hand, but=("summary.json",)
    )
    assert len(records(split_by_hand / "nodes/chr1.hap1/left.bam")) > 100


def test_scramble(engine, clonesmith, tmp_path):
    for mode, fraction, name in (("ploidy", 1, "ploidy"), ("mix", 0.3, "mix-30"), ("mix", 0.5, "mix-50")):
        options = {"input": SAMPLES / "battenberg.tsv", "mode": mode, "fraction": fraction, "seed": 4}
        clonesmith("scramble-cna", *options_of(options), "--output", tmp_path / f"by-hand/{name}.txt")
    assert_same_files(example(engine, tmp_path, "scramble") / "small", tmp_path / "by-hand")


def test_score(engine, clonesmith, tmp_path):
    outdir = example(engine, tmp_path, "score")
    rows = table(outdir / "scores.tsv")
    assert [row["id"] for row in rows] == ["split_into_sibling", "wrong_parent_reversed"]
    for row in rows:
        case = ROOT / "tests/scoring/cases" / row.pop("id")
        scores = json.loads(clonesmith("score", "--truth", case, "--prediction", case, "--json").stdout)
        found = {part: None if text == "NA" else float(text) for part, text in row.items()}
        assert found == pytest.approx({part: scores[part] for part in row}, abs=1e-9)
        assert (outdir / case.name / "report.html").is_file()


@pytest.fixture(scope="module")
def tmb_by_hand(clonesmith, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tmb")
    grid = ["--cohort", "LUAD,LUSC", "--panel-mb", "0.5,1,WES", "--threshold", "10,20"]
    clonesmith("tmb", "predict", *grid, "--output", folder / "predictions.tsv")
    clonesmith("tmb", "report", *grid, "--output", folder / "report.html")
    return folder


def test_tmb(engine, tmp_path, tmb_by_hand):
    assert_same_files(example(engine, tmp_path, "tmb") / "lung", tmb_by_hand)
    assert len(table(tmb_by_hand / "predictions.tsv")) == 2 * 3 * 2


def test_tmb_count_takes_several_files_in_a_cell(strict, clonesmith, tmp_path):
    header, *rows = (SAMPLES / "cohort.maf").read_text().splitlines(keepends=True)
    for name, part in (("a.maf", rows[::2]), ("b.maf", rows[1::2])):
        (tmp_path / name).write_text("".join([header, *part]))
    clonesmith("tmb", "count", "a.maf", "b.maf", "--output", "by-hand/count.tsv", cwd=tmp_path)
    sheet = write_sheet(tmp_path / "sheet.csv", {"id": "both", "inputs": "a.maf; b.maf"})
    done = run(strict, tmp_path, "--workflow", "tmb-count", "--input", sheet)
    assert_same_files(done.outdir / "both", tmp_path / "by-hand")


@pytest.fixture(scope="module")
def study_by_hand(clonesmith, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    clonesmith("study", "--study", DATA / "study.yaml", "--outdir", folder)
    return folder


def without_costs(path):
    costs = ("cpu", "wall", "memory")
    return [
        {name: cell for name, cell in row.items() if not any(cost in name for cost in costs)}
        for row in table(path)
    ]


def assert_same_study(found, expected):
    assert {row["status"] for row in table(expected / "scores.tsv")} == {"ok"}
    for name in ("scores.tsv", "calls.tsv", "cna_calls.tsv", "ranking.tsv", "regression.tsv"):
        assert without_costs(found / name) == without_costs(expected / name)
    assert (found / "report.html").is_file()


def test_a_read_level_study(strict, tmp_path, study_by_hand):
    assert_same_study(example(strict, tmp_path, "study"), study_by_hand)


def test_a_study_in_one_task(oldest, tmp_path, study_by_hand):
    assert_same_study(example(oldest, tmp_path, "study-whole"), study_by_hand)


def test_a_new_method_simulates_nothing_again(oldest, tmp_path, study_by_hand):
    study = shutil.copytree(DATA, tmp_path / "it's [1] $HOME") / "study.yaml"
    env = {"PYTHONPATH": str(copy_of("src", tmp_path / "package") / "src")}
    arguments = ["--workflow", "study", "--input", study, "-resume"]
    assert_same_study(run(oldest, tmp_path, *arguments, env=env).outdir, study_by_hand)
    study.write_text(
        study.read_text().replace(
            "methods: [baseline]", "methods: [baseline, {name: crash, command: exit 3}]"
        )
    )
    done = run(oldest, tmp_path, *arguments, env=env)
    ran = [task for task in done.tasks() if task["status"] != "CACHED" and task["tag"] != "-"]
    assert ran and all(task["tag"].endswith("+crash") for task in ran)
    assert {row["status"] for row in table(done.outdir / "scores.tsv") if row["method"] == "crash"} == {
        "failed"
    }
