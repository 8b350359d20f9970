"""What each release wrote still opens whole.

A folder here holds a design, and what that release's `prepare` and `simulate` made of it and the donor in test-data/.
"""

import json
import shutil
from pathlib import Path

import pytest
from recounting import variants

from clonesmith.donor.stored import PreparedDonor
from clonesmith.simulate.plan import Settings
from clonesmith.simulate.run import dry_run, simulate
from clonesmith.verify.run import verify


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
def stored(request):
    return request.param


def test_its_design_and_donor_give_the_same_plan(stored):
    summary = dry_run(stored / "design.yaml", PreparedDonor(stored / "prepared.donor"))
    assert (summary["clones"], summary["small_variants"], summary["junctions"]) == (3, 140, 1)


def test_its_resolved_design_makes_the_reads_that_its_truth_describes(stored, small_donor, tmp_path):
    design, out = tmp_path / "resolved.json", tmp_path / "out"
    design.write_text(json.dumps(json.loads((stored / "truth/run.json").read_bytes())["design"]))
    simulate(
        design,
        PreparedDonor(stored / "prepared.donor"),
        out,
        Settings(regions=small_donor.folder / "region.bed"),
    )
    then, now = (list(map(str, variants(folder / "truth/somatic.vcf.gz"))) for folder in (stored, out))
    assert now == then
    shutil.rmtree(out / "truth")
    shutil.copytree(stored / "truth", out / "truth")
    assert verify(out, reference=small_donor.reference, report=False).passed


def test_its_truth_scores_itself_perfectly(stored, clonesmith):
    done = clonesmith("score", "--truth", stored / "truth", "--prediction", stored / "truth", "--json")
    scores = json.loads(done.stdout)
    assert [scores[part] for part in ("1A", "1B", "1C", "2A", "3A")] == pytest.approx([1] * 5)
