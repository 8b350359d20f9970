"""Synthetic fragments, for a shallow donor and for new sequence."""

from collections import Counter
from copy import copy

import numpy as np
import pysam
import pytest
from recounting import (
    allele_counts,
    first_haplotype_share,
    lines,
    marked_duplicates,
    mean_depth,
    names,
    one_clone,
    phased_snvs,
    primaries,
    records,
    snvs,
    stale_mates,
    stale_tags,
    table,
    with_reads,
)

from clonesmith.errors import InputError
from clonesmith.formats.reference import reverse_complement
from clonesmith.verify.run import verify

EVENTS = [
    {"type": "snvs", "count": 200},
    {"type": "indels", "count": 20},
    {"type": "inversion", "region": "chr2:5001-8000"},
]
DOUBLE = one_clone(EVENTS, 0.6, depth={"tumour": 140, "normal": 0})


@pytest.fixture(scope="module")
def doubled(small_donor, tmp_path_factory):
    return small_donor.simulate(DOUBLE, tmp_path_factory.mktemp("doubled") / "out", top_up=True)


def test_it_is_never_the_default(small_donor, tmp_path):
    with pytest.raises(InputError, match=r"too shallow.*--top-up"):
        small_donor.simulate(DOUBLE, tmp_path)


def test_half_synthetic_reads_give_the_depth_and_pass_verify(doubled, small_donor):
    bam = doubled / "tumour.bam"
    assert mean_depth(bam, "chr1", 800, 26_200) == pytest.approx(140, rel=0.04)
    ref, alt = allele_counts(bam, snvs(doubled / "truth/somatic.vcf.gz"))
    assert alt.sum() / (ref + alt).sum() == pytest.approx(0.3, abs=0.015)
    assert stale_tags(bam, small_donor.reference) == stale_mates(bam) == set()
    assert verify(doubled, report=False).failures == []


def test_the_truth_states_the_synthetic_share(doubled, small_donor):
    real = names(small_donor.bam)
    counted = [
        each.query_name not in real for each in records(doubled / "tumour.bam") if not each.flag & 0xD04
    ]
    stated = [float(row["synthetic_share"]) for row in table(doubled / "truth/segments.tsv")]
    assert stated == pytest.approx([np.mean(counted)] * len(stated), abs=0.03)
    assert np.mean(counted) == pytest.approx(0.5, abs=0.05)


def test_new_reads_resemble_the_donors_and_are_no_copies(doubled, small_donor):
    real, written = primaries(small_donor.bam), primaries(doubled / "tumour.bam")
    old = [each for key, each in written.items() if key in real and each.is_proper_pair]
    new = [each for key, each in written.items() if key not in real and each.is_proper_pair]
    for measure, tolerance in (
        (lambda read: abs(read.template_length), 0.02),
        (lambda read: np.mean(read.query_qualities), 0.01),
        (lambda read: read.get_tag("NM"), 0.1),
    ):
        assert np.mean([*map(measure, new)]) == pytest.approx(np.mean([*map(measure, old)]), rel=tolerance)
    # With binned qualities, even two of the donor's reads are sometimes alike to the letter.
    seen = Counter((each.query_sequence, each.query_qualities_str) for each in old if not each.is_duplicate)
    by_chance = sum(count for count in seen.values() if count > 1) / seen.total()
    assert (
        np.mean([(each.query_sequence, each.query_qualities_str) in seen for each in new]) < 1.5 * by_chance
    )


def test_no_duplicates_are_added_beyond_chance(doubled, small_donor, tmp_path):
    bam = doubled / "tumour.bam"
    inserts = [
        each.template_length for each in records(bam) if each.template_length > 0 and not each.flag & 0xD00
    ]
    # Two pairs collide if they share a start, a length and which of their reads comes first.
    same_length = np.sum((np.bincount(inserts) / len(inserts)) ** 2)
    chance = len(inserts) ** 2 / 2 * same_length / 58_000 / 2
    added = marked_duplicates(bam, tmp_path / "topped") - marked_duplicates(
        small_donor.bam, tmp_path / "donor"
    )
    assert added <= chance + 4 * np.sqrt(chance)


def test_threads_change_nothing_and_thinning_gives_a_subset(doubled, small_donor, tmp_path):
    half = small_donor.simulate(DOUBLE, tmp_path, threads=2, top_up=True, depth_fraction=0.75)
    few, all_ = set(lines(half / "tumour.bam")), set(lines(doubled / "tumour.bam"))
    assert few <= all_
    assert len(few) / len(all_) == pytest.approx(0.75, abs=0.02)


def test_a_focal_amplification_is_topped_up_alone(small_donor, tmp_path):
    gains = [{"type": "gain", "region": "chr1:10001-14000", "haplotype": 1}] * 9
    out = small_donor.simulate(one_clone(gains, depth={"tumour": 30, "normal": 15}), tmp_path, top_up=True)
    bam, real = out / "tumour.bam", names(small_donor.bam)
    kept = [
        mean_depth(bam, "chr1", *span) / mean_depth(small_donor.bam, "chr1", *span)
        for span in ((10_500, 13_500), (15_000, 26_000))
    ]
    assert kept[0] / kept[1] == pytest.approx(11 / 2, rel=0.1)
    phased = phased_snvs(out / "truth/germline.vcf.gz")
    first, both = first_haplotype_share(
        bam, phased, lambda contig, at: contig == "chr1" and 10_500 < at < 13_500
    )
    assert first / both == pytest.approx(10 / 11, abs=0.04)
    new = [each for each in records(bam) if each.query_name not in real]
    assert all(each.reference_name == "chr1" and 9_400 < each.reference_start < 14_600 for each in new)
    assert not names(bam) & names(out / "normal.bam")


def test_new_fragments_of_an_amplicon_keep_its_ends(small_donor, tmp_path):
    def amplified(record):
        plain = record.is_proper_pair and not record.is_duplicate and record.reference_name == "chr1"
        if not plain or min(record.reference_start, record.next_reference_start) % 500 > 3:
            return []
        twins = [copy(record) for _ in range(30)]
        for number, twin in enumerate(twins):
            twin.query_name += f":{number}"
            twin.set_tag("RX", "AAAAA-AAAAA")
        return twins

    donor = with_reads(small_donor, tmp_path / "donor", amplified)
    design = one_clone([], depth={"tumour": 100, "normal": 0})
    bam = donor.simulate(design, tmp_path / "out", top_up=True, regions=None) / "tumour.bam"
    real, ends = (
        names(donor.bam),
        {(each.reference_start, each.template_length) for each in records(donor.bam)},
    )
    kept = [
        (each.reference_start, each.template_length) in ends
        for each in records(bam)
        if each.query_name not in real
    ]
    assert len(kept) > 1_000
    assert np.mean(kept) > 0.9  # an indel or a clip of the model's can move one
    umis = {(each.query_name, each.get_tag("RX")) for each in records(bam) if each.query_name not in real}
    assert len(umis) == len(dict(umis))  # mates agree
    assert len({umi for _, umi in umis}) > 0.95 * len(umis)
    assert {(len(umi), umi[5]) for _, umi in umis} == {(11, "-")}


@pytest.mark.parametrize("top_up", [False, True])
def test_an_insertion_has_junction_reads_and_with_top_up_an_inside(small_donor, tmp_path, top_up):
    sequence = "".join(np.random.default_rng(1).choice(list("ACGT"), 3_000))
    event = {"type": "insertion", "position": "chr1:12000", "sequence": sequence, "haplotype": 1}
    out = small_donor.simulate(one_clone([event], depth={"tumour": 50, "normal": 0}), tmp_path, top_up=top_up)
    reads = [each.query_sequence for each in primaries(out / "tumour.bam").values()]

    def showing(text):
        turned = reverse_complement(text.encode()).decode()
        return sum(text in read or turned in read for read in reads)

    assert showing(small_donor.bases("chr1", 11_988, 12_000) + sequence[:12]) >= 5
    assert showing(sequence[-12:] + small_donor.bases("chr1", 12_000, 12_012)) >= 5
    inside = np.mean([showing(sequence[at : at + 15]) for at in range(700, 2_300, 50)])
    length = len(reads[0])
    assert inside == pytest.approx(25 * (length - 14) / length * top_up, rel=0.25)
    assert stale_mates(out / "tumour.bam") == set()
    pysam.index(str(out / "tumour.bam"), str(tmp_path / "check.bai"))  # it refuses records out of order
    assert verify(out, report=False).failures == []
