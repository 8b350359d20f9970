"""Reads as labs' own tools leave them: clipped, tagged and merged after alignment."""

import numpy as np
import pytest
from recounting import (
    one_clone,
    primaries,
    records,
    stale_mates,
    stale_tags,
    variants,
    with_reads,
)

from clonesmith.verify.run import verify

INDELS = [{"type": "indels", "count": 12}]


@pytest.fixture
def donor_with(small_donor, tmp_path):
    """donor_with(change) has the pairs on 6 kb of one contig, with `change` made to each plainly aligned read."""

    def make(change):
        def changed(record):
            starts = record.reference_start, record.next_reference_start
            if (record.reference_id, record.next_reference_id) != (0, 0) or max(starts) > 6_000:
                return []
            if record.cigarstring != "150M":
                return []
            for tag in ("MC", "MD"):
                record.set_tag(tag, None)
            change(record)
            return [record]

        donor = with_reads(small_donor, tmp_path / "donor", changed)
        donor.regions.unlink()
        return donor

    return make


def clip_3_prime(record, hard, soft):
    """As primer and overlap clippers do. The leftmost read of a pair is the forward one, so TLEN stays."""
    bases, qualities = record.query_sequence, record.query_qualities
    kept = slice(hard, None) if record.is_reverse else slice(150 - hard)
    record.query_sequence, record.query_qualities = bases[kept], qualities[kept]
    steps = [step for step in ((0, 150 - hard - soft), (4, soft), (5, hard)) if step[1]]
    record.cigartuples = steps[::-1] if record.is_reverse else steps
    record.reference_start += (hard + soft) * record.is_reverse
    record.next_reference_start += (hard + soft) * record.mate_is_reverse
    record.set_tag("NM", None)


def clips_at_3_prime(record):
    steps = dict(record.cigartuples[:2] if record.is_reverse else record.cigartuples[-2:])
    return steps.get(5, 0), steps.get(4, 0)


@pytest.mark.parametrize(("hard", "soft", "depth"), [(20, 0, 25), (0, 20, 25), (10, 10, 25), (10, 10, 70)])
def test_clipped_reads_get_their_indels_and_keep_their_clips(donor_with, tmp_path, hard, soft, depth):
    donor = donor_with(lambda record: clip_3_prime(record, hard, soft))
    design = one_clone(INDELS, depth={"tumour": depth, "normal": 0})
    out = donor.simulate(design, tmp_path / "out", top_up=depth > 60)
    ref, alt = np.sum([each.samples[0]["AD"] for each in variants(out / "truth/somatic.vcf.gz")], axis=0)
    assert alt / (ref + alt) == pytest.approx(0.5, abs=0.1)
    gapped = [each for each in records(out / "tumour.bam") if set(each.cigarstring) & set("ID")]
    assert len(gapped) > alt / 2
    written = list(primaries(out / "tumour.bam").values())
    assert {each.infer_read_length() for each in written} == {150}
    # A clip with several sequencing errors passes for the aligner's own.
    for group in (gapped, written):
        assert np.mean([clips_at_3_prime(each) >= (hard, soft) for each in group]) > 0.97
    assert stale_mates(out / "tumour.bam") == stale_tags(out / "tumour.bam", donor.reference) == set()
    assert verify(out, report=False).failures == []


def test_a_read_that_is_clipped_whole_is_left_alone(donor_with, tmp_path):
    def overlapped(record):
        if record.is_read2:
            record.cigarstring = "150S"

    donor = donor_with(overlapped)
    out = donor.simulate(one_clone(INDELS, depth={"tumour": 15, "normal": 0}), tmp_path / "out")
    given = primaries(donor.bam)
    for key, record in primaries(out / "tumour.bam").items():
        assert record.is_read1 or record.query_sequence == given[key].query_sequence
