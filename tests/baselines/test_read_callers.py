"""The baselines that read BAMs: on reads built here, and against pysam's counts in a simulated tumour."""

import numpy as np
import pysam
import pytest
from recounting import allele_counts, bases_seen, one_clone, phased_snvs, snvs, variants

from clonesmith.baselines.snp_pileup import count_snps
from clonesmith.baselines.snv_caller import call_snvs
from clonesmith.errors import InputError
from clonesmith.reads.source import BamSource

GENOME = "ACGTTGCAAGCTAGGATCCATGACTTAGCGTACCGATTAC" * 3
SITE = 20  # 0-based, a T


def read(base="T", cigar="41M", **fields):
    return {"query_sequence": GENOME[:SITE] + base + GENOME[SITE + 1 : 41], "cigarstring": cigar, **fields}


def write_bam(path, reads, contig="chr1"):
    with pysam.AlignmentFile(str(path), "wb", reference_names=[contig], reference_lengths=[120]) as bam:
        for number, fields in enumerate(reads):
            record = pysam.AlignedSegment(bam.header)
            usual = {
                "query_name": f"r{number}",
                "reference_id": 0,
                "reference_start": 0,
                "mapping_quality": 60,
            }
            for name, value in (usual | fields).items():
                setattr(record, name, value)
            if "query_qualities" not in fields:
                record.query_qualities = [30] * record.query_length
            bam.write(record)
    return path


def call(folder, tumour, normal, contig="chr1"):
    (folder / "ref.fa").write_text(f">chr1\n{GENOME}\n")
    bams = write_bam(folder / "t.bam", tumour), write_bam(folder / "n.bam", normal, contig)
    call_snvs({"tumour": bams[0]}, bams[1], folder / "ref.fa", folder / "calls.vcf.gz")
    return variants(folder / "calls.vcf.gz")


def test_a_call_has_the_odds_worked_out_by_hand(tmp_path):
    (found,) = call(tmp_path, [read("G")] * 4 + [read()] * 6, [read()] * 10)
    assert (found.start, found.alleles, list(found.filter)) == (SITE, ("T", "G"), ["PASS"])
    assert [sample["AD"] for sample in found.samples.values()] == [(6, 4), (10, 0)]
    assert found.info["TLOD"] == pytest.approx(np.log10(0.4**4 * 0.6**6 / (0.001 / 3) ** 4), abs=0.05)
    assert found.info["NLOD"] == pytest.approx(np.log10(2**10), abs=0.05)


@pytest.mark.parametrize(
    "third",
    [
        read("C"),
        read("G", flag=0x400),
        read("G", flag=0x800),
        read("G", mapping_quality=10),
        read("G", query_qualities=[10] * 41),
        read("G", query_name="r0"),
        read("G", "21S20M"),
        read("G", query_sequence=None),
    ],
)
def test_two_good_fragments_and_a_doubtful_one_make_no_call(tmp_path, third):
    assert call(tmp_path, [read("G"), read("G"), third], [read()] * 10) == []


@pytest.mark.parametrize(
    ("others", "normal", "filters"),
    [
        ([], [read()] * 7, ["germline"]),
        ([], [read()] * 20 + [read("G")] * 20, ["germline", "in_normal"]),
        ([read()] * 20, [read()] * 60 + [read("G")] * 3, ["in_normal"]),
        ([read(cigar="38M2I1M")] * 3, [read()] * 20, ["near_gap"]),
    ],
)
def test_each_filter(tmp_path, others, normal, filters):
    (found,) = call(tmp_path, [read("G")] * 5 + others, normal)
    assert list(found.filter) == filters


def test_empty_bams_give_no_calls_and_unlike_ones_are_refused(tmp_path):
    assert call(tmp_path, [], []) == []
    with pytest.raises(InputError, match="list different contigs"):
        call(tmp_path, [read()], [read()], contig="other")


@pytest.fixture(scope="module")
def tumour(small_donor, tmp_path_factory):
    design = one_clone([{"type": "snvs", "count": 150}], 0.8, depth={"tumour": 40, "normal": 25})
    return small_donor.simulate(design, tmp_path_factory.mktemp("tumour"))


@pytest.mark.parametrize("tile_bytes", [1 << 22, 1 << 16])
def test_simulated_snvs_are_found_and_germline_ones_are_not(tumour, small_donor, monkeypatch, tile_bytes):
    monkeypatch.setattr(BamSource.cut, "__defaults__", (tile_bytes,))
    output = tumour / f"{tile_bytes}.vcf.gz"
    call_snvs({"T": tumour / "tumour.bam"}, tumour / "normal.bam", small_donor.reference, output, threads=2)
    passing = [each for each in variants(output) if "PASS" in each.filter]
    called, true = (
        {(each.contig, each.pos, each.alts) for each in records}
        for records in (passing, snvs(tumour / "truth/somatic.vcf.gz"))
    )
    assert called <= true
    assert len(called) > 0.95 * len(true)
    reported = np.array([each.samples["T"]["AD"] for each in passing]).sum(axis=0)
    assert reported == pytest.approx(allele_counts(tumour / "tumour.bam", passing).sum(axis=1), rel=0.08)


def test_snp_counts_equal_a_recount(tumour, small_donor):
    snps = count_snps(tumour / "tumour.bam", tumour / "normal.bam", small_donor.vcf)
    sites = list(zip(snps.contigs.tolist(), (snps.positions - 1).tolist(), strict=True))
    heterozygous = phased_snvs(small_donor.vcf)
    assert set(sites) <= set(heterozygous) and len(sites) > len(heterozygous) / 2
    seen = bases_seen(tumour / "tumour.bam", sites, min_quality=20)
    for site, ref, alt in zip(sites, snps.ref, snps.alt, strict=True):
        base = small_donor.bases(*site, site[1] + 1)
        (other,) = set(heterozygous[site]) - {base}
        assert [ref, alt] == [sum(each in bases for bases in seen[site].values()) for each in (base, other)]
