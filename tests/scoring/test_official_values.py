"""The values of the challenge's own harness, or the recommended ones where it has a bug."""

import json
import shutil
from pathlib import Path

import pytest

from clonesmith.scoring.score import score

CASES = sorted((Path(__file__).parent / "cases").iterdir())


def expected(case):
    values = json.loads((case / "expected.json").read_text())
    notes = values.pop("notes", {})
    return {name: notes[name]["recommended"] if value is None else value for name, value in values.items()}


def test_all_cases_are_here():
    assert len(CASES) == 30


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_value_matches(case):
    assert score(case, case).values == pytest.approx(expected(case), abs=1e-9, rel=0)


def test_the_command_prints_json_and_writes_nothing(clonesmith, tmp_path):
    case = CASES[0].with_name("soft_rounded_sum_above_one")
    done = clonesmith("score", "--truth", case, "--prediction", case, "--json", cwd=tmp_path)
    assert json.loads(done.stdout) == pytest.approx(expected(case), abs=1e-9)
    assert not list(tmp_path.iterdir())


def test_missing_answers_show_as_not_answered(clonesmith, tmp_path):
    case = CASES[0].with_name("merged_top_fp")
    shutil.copy(case / "pred.2A.txt", tmp_path / "subchallenge2A.txt")
    lines = clonesmith("score", "--truth", case, "--prediction", tmp_path).stdout.splitlines()
    assert lines[4].split() == ["2A", "clusters", "0.5772"]
    assert sum(line.endswith("not answered") for line in lines) == 7


def test_validation_alone(clonesmith):
    case = CASES[0].with_name("soft_ties_fp")
    done = clonesmith("score", "--truth", case, "--prediction", case, "--validate")
    assert done.stdout == "Valid: 1A, 1B, 1C, 2A, 2B, 3A, 3B, cF\n"


def test_the_challenges_own_files(shared, tmp_path):
    folder = shared / "data/formats/smc-het"
    labels = iter((folder / "Tumour1.truth.2A.txt").read_text().split())
    lines = (folder / "Tumour1.truth.scoring_vcf.vcf").read_text().splitlines()
    answer = [next(labels) if line.endswith("True") else "1" for line in lines if line[0] != "#"]
    assert len(answer) == 12_985
    (tmp_path / "2A.txt").write_text("\n".join(answer))
    assert {name: value for name, value in score(folder, tmp_path).values.items() if value} == {"2A": 1}
