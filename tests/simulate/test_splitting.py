"""`phase-split` and `allocate-reads`."""

import json
from collections import Counter

import numpy as np
import pytest
from recounting import by_name, first_haplotype_share, lines, names, phased_snvs, records, table, with_reads

from clonesmith.donor.prepare import DonorFiles
from clonesmith.simulate.allocate import allocate_shares

TREE = """
clones:
  - {name: trunk, prevalence: 0.8, events: [{type: gain, region: chr1, haplotype: 1}]}
  - {name: "../it's $(left)", parent: trunk, prevalence: 0.3, events: [{type: loss, region: chr2, haplotype: 2}]}
"""


def test_phase_split_gives_each_fragment_one_file(small_donor, clonesmith, tmp_path):
    summary = json.loads(
        clonesmith("phase-split", *small_donor.options, "--outdir", tmp_path, "--json").stdout
    )
    bams = sorted(tmp_path.glob("*.bam"))
    wanted = [f"{contig}.hap{side}.bam" for contig in ("chr1", "chr2", "chrX") for side in (1, 2)]
    assert [bam.name for bam in bams] == [*wanted, "unplaced.bam"]
    assert Counter(line for bam in bams for line in lines(bam)) == Counter(lines(small_donor.bam))
    assert sum(len(names(bam)) for bam in bams) == len(names(small_donor.bam))
    assert {each.reference_id for each in records(bams[-1])} == {-1}
    phased = phased_snvs(small_donor.vcf)
    for bam, share in zip(bams, (1, 0) * 3, strict=False):
        first, both = first_haplotype_share(bam, phased)
        assert first / both == pytest.approx(share, abs=0.02)
    # Two reads of 150 bases meet one of n sites in 60 kb with a chance of about 1 - exp(-300 n / 60,000).
    assert summary["evidence_share"] == pytest.approx(1 - np.exp(-300 * len(phased) / 60_000), abs=0.06)
    assert summary["conflict_rate"] < 0.01


def test_every_window_gets_its_share(small_donor, clonesmith, tmp_path):
    donor = with_reads(
        small_donor,
        tmp_path / "donor",
        lambda each: [each] * (not each.is_duplicate and each.flag & 0xC == 0),
    )
    clonesmith(
        "allocate-reads", "--bam", donor.bam, "--share", "a=0.3", "--share", "b=0.2005", "--outdir", tmp_path
    )
    given, a, b = by_name(donor.bam), by_name(tmp_path / "a.bam"), by_name(tmp_path / "b.bam")
    assert not set(a) & set(b)
    assert all(own == given[name] for name, own in (a | b).items())
    order = list(given)
    windows = [order[start : start + 1_000] for start in range(0, len(order) - 999, 1_000)]
    assert {sum(name in a for name in window) for window in windows} == {300}
    assert {sum(name in b for name in window) for window in windows} == {200, 201}


def test_a_share_below_one_fragment_a_window_is_not_lost(small_donor, tmp_path):
    for seed in range(10):
        allocate_shares(DonorFiles(small_donor.bam), {"rare": 0.0005}, tmp_path / str(seed), seed=seed)
    kept = sum(len(names(tmp_path / f"{seed}/rare.bam")) for seed in range(10))
    assert kept == pytest.approx(10 * 0.0005 * len(names(small_donor.bam)), rel=0.35)


def test_nodes_get_the_papers_proportions(small_donor, clonesmith, tmp_path):
    (tmp_path / "d.yaml").write_text(TREE)
    clonesmith(
        "allocate-reads", *small_donor.options, "--design", tmp_path / "d.yaml", "--outdir", tmp_path / "out"
    )
    rows = [
        row
        for row in table(tmp_path / "out/proportions.tsv")
        if (row["contig"], row["haplotype"]) == ("chr1", "1")
    ]
    columns = ("C", "M", "share_of_tumour", "share_of_reads", "share_of_parent")
    assert np.array([[float(row[column]) for column in columns] for row in rows]) == pytest.approx(
        np.array(
            [
                [1.8, 1.8, 1 / 1.8, 1 / 1.8, 1.6 / 1.8],
                [1.8, 1.8, 0.6 / 1.8, 0.6 / 1.8, 0.6 / 1.6],
                [1.8, 1.8, *[0.2 / 1.8] * 3],
            ]
        )
    )
    left = "%2E.%2Fit%27s%20%24%28left%29"
    given = Counter(each.reference_name for each in records(small_donor.bam))
    for node, shares in (("trunk", (1.5, 1)), (left, (0.9, 0.3)), ("normal", (0.4, 0.4))):
        found = Counter(each.reference_name for each in records(tmp_path / f"out/{node}.bam"))
        assert [found[contig] / given[contig] for contig in ("chr1", "chr2")] == pytest.approx(
            np.array(shares) / 3.6, abs=0.02
        )


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        (["a=0.7", "b=0.4"], "add up to 1.1"),
        (["a=0.1", "A=0.1"], "name of its own"),
        (["a=30%"], "not a number"),
        (["a=nan"], "add up to"),
        ([], "give either"),
    ],
)
def test_wrong_shares_are_misuse(small_donor, clonesmith, tmp_path, shares, message):
    options = [word for share in shares for word in ("--share", share)]
    assert (
        message
        in clonesmith(
            "allocate-reads", "--bam", small_donor.bam, *options, "--outdir", tmp_path, status=2
        ).stderr
    )
