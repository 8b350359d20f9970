"""The donor's steps without an engine, each task with only the files that it would be given."""

import shutil

import numpy as np
import pytest
from phasing.comparing import write_unphased

from clonesmith.donor.prepare import DonorFiles, check_donor, settle_germline
from clonesmith.pipeline import donor_steps
from clonesmith.pipeline.shards import read_germline


@pytest.mark.parametrize("shared_disk", [False, True])
def test_phase_sets_are_joined_over_shards_as_on_one_machine(small_donor, tmp_path, shared_disk):
    vcf, cut = tmp_path / "unphased.vcf", tmp_path / "cut"
    write_unphased(small_donor.vcf, vcf)
    cut.mkdir()
    if shared_disk:
        (cut / "in.bam").symlink_to(small_donor.bam)
    else:
        shutil.copy(small_donor.bam, cut / "in.bam")
    files = DonorFiles(cut / "in.bam", vcf, cut / "reference.fa")
    shutil.copy(small_donor.reference, files.reference)
    donor_steps.cut(cut, files, 7, {})
    assert len(list(cut.glob("*.reads"))) == (1 if shared_disk else 7)
    for shard in range(7):
        task = tmp_path / str(shard)
        task.mkdir()
        for name in ("cut", "survey", "reference.fa", "whole.reads" if shared_disk else f"{shard}.reads"):
            (task / name).symlink_to(cut / name)
        donor_steps.sight(task, [shard])
        shutil.move(task / f"{shard}.sightings", cut)
    donor_steps.join_sets(cut)

    checked = check_donor(files, tmp_path)
    whole, found = settle_germline(checked, tmp_path).germline, read_germline(cut)
    assert whole.phase_sets.max() < 0.8 * checked.germline.phase_sets.max()
    for name, expected in whole.arrays().items():
        np.testing.assert_array_equal(found.arrays()[name], expected)
