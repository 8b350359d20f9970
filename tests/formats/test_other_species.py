"""Chromosomes 23 and 24 are autosomes in cattle or dogs, and other names for X and Y in human files."""

import gzip

import pytest
from studies import study_in, table

from clonesmith.formats.reconstructions import Reconstruction
from clonesmith.formats.variant_lists import read_variant_lists
from clonesmith.scoring.calls import CallOptions, compare_calls
from clonesmith.scoring.joining import join
from clonesmith.scoring.truth_files import Call, build_truth
from clonesmith.tmb.count import Assay, count
from clonesmith.tumour.recipes.like.design import Calls, like_design

COLUMNS = "#CHROM POS ID REF ALT QUAL FILTER INFO"
MAF = "Tumor_Sample_Barcode Chromosome Start_Position Variant_Classification"


def save(path, *lines):
    text = "".join(line.replace(" ", "\t") + "\n" for line in lines).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("chr22", [("true", "SNV"), ("true", "SV")]),
        ("chr23", [("missed", "SNV"), ("false", "SNV"), ("missed", "SV"), ("false", "SV")]),
    ],
    ids=["human", "cattle"],
)
def test_a_call_on_23_finds_a_variant_on_x_only_in_a_human(tmp_path, other, expected):
    contigs = [f"##contig=<ID={name},length=9000>" for name in (other, "chrX")]
    variant = "chrX 50 v A T . PASS CLONE=trunk EVAF:AD 0.5:9,9"
    save(tmp_path / "somatic.vcf.gz", *contigs, f"{COLUMNS} FORMAT tumour", variant)
    save(tmp_path / "clones.tsv", "clone parent sample prevalence", "trunk  tumour 1")
    save(
        tmp_path / "structural.bedpe",
        "#chrom1 end1 chrom2 end2 name strand1 strand2 type clone sample expected_fraction support",
        "chrX 1000 chrX 5001 j + - DEL trunk tumour 0.5 9",
    )
    deletion = "23 1000 . A <DEL> . PASS SVTYPE=DEL;END=5000"
    calls = save(tmp_path / "calls.vcf", COLUMNS, "23 50 . A T . PASS .", deletion)
    regions = save(tmp_path / "regions.bed", "X 0 9000", "23 0 9000")
    outcomes = compare_calls(tmp_path, [calls], CallOptions(regions=regions)).outcomes["calls"]
    assert [outcome[:2] for outcome in outcomes] == expected


def test_a_methods_mutations_on_23_and_x_keep_their_own_clusters():
    calls = [Call("chr23", 5, "A", "T", "a"), Call("chrX", 5, "A", "T", "a")]
    truth = build_truth(calls, {"a": None}, {"tumour": {"a": 1}})
    answer = join(truth, Reconstruction(["X:5", "23:5"], ["of X", "of 23"]))
    assert [answer.names[cluster] for cluster in answer.clusters] == ["of 23", "of X"]


@pytest.mark.parametrize(
    ("bed", "rows", "mutations", "bases"),
    [
        (["23 0 100", "X 0 100"], ["a 23 50", "a X 50"], [2], 200),
        (["X 0 100"], ["a 23 60", "a X 50"], [1], 100),
        (["X 0 100"], ["a 23 60", "a 29 50"], [0], 100),
        (["X 0 100"], ["a 23 60", "b X 50"], [1, 1], 100),
        (["X 0 100"], ["a 23 60", "a 25 50"], [1], 100),
    ],
    ids=["both in the panel", "both in a sample", "cattle", "joined human studies", "PLINK's numbers"],
)
def test_burdens(tmp_path, bed, rows, mutations, bases):
    maf = save(tmp_path / "a.maf", MAF, *(f"{row} Missense_Mutation" for row in rows))
    burdens = count([maf], Assay(panel=save(tmp_path / "panel.bed", *bed)))
    assert burdens["mutations"].tolist() == mutations
    assert burdens["megabases"][0] == pytest.approx(bases / 1e6)


def test_a_design_like_a_dogs_tumour_gains_23_and_not_x(tmp_path):
    segments = save(tmp_path / "t.txt", "chr start end major minor", "23 1 900 2 1", "38 1 900 1 1")
    (gain,) = like_design(Calls(segments), purity=1).clones[0].events
    assert (gain.type, gain.region) == ("gain", "23:1-900")


def test_a_listed_junction_from_23_to_x_is_a_translocation(tmp_path):
    listed = save(tmp_path / "a.vcf", "##fileformat=VCFv4.2", COLUMNS, "23 50 . A A[X:900[ . PASS SVTYPE=BND")
    assert [entry.kind for entry in read_variant_lists([listed]).entries] == ["translocation"]


def test_a_study_keeps_an_autosome_23(tmp_path, small_donor, monkeypatch):
    monkeypatch.setattr("clonesmith.study.results.write_study_report", lambda path, **_: path.touch())
    bases = small_donor.bases("chr1", 0, 9000)
    reference = save(tmp_path / "ref.fa", ">chr23", bases, ">chrX", bases)
    clone = {"name": "trunk", "prevalence": 1, "events": [{"type": "snvs", "count": 20}]}
    out = study_in(tmp_path, reference=str(reference), tumours=[{"name": "a", "inline": {"clones": [clone]}}])
    assert table(out, "calls")[["calls", "true_snvs"]].values.tolist() == [[20, 20]]
