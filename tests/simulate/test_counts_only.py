"""Counts without reads, against arithmetic and against the reads of the same design."""

import numpy as np
import pandas as pd
import pytest
from recounting import allele_counts, one_clone, snvs, table
from scipy import stats

from clonesmith.errors import ClonesmithError
from clonesmith.simulate.counts_only.draw import reads_by
from clonesmith.simulate.counts_only.run import simulate_counts
from clonesmith.simulate.plan import Settings
from clonesmith.tumour.design import Design


def three_clones(count, purity=0.8):
    some = {"type": "snvs", "count": count}
    gain, loss = (
        {"type": kind, "region": at, "haplotype": 1} for kind, at in (("gain", "chr1"), ("loss", "chr2"))
    )
    return {
        "depth": {"tumour": 36, "normal": 10},
        "clones": [
            {"name": "trunk", "prevalence": purity, "events": [some, gain]},
            {"name": "left", "parent": "trunk", "prevalence": 0.4, "events": [loss, some]},
            {"name": "right", "parent": "trunk", "prevalence": 0.15, "events": [some]},
        ],
    }


def run(design, folder, genome="GRCh38", **settings):
    simulate_counts(Design.model_validate(design), genome, folder, Settings(**settings))
    counts = pd.read_csv(folder / "counts.tsv", sep="\t")
    return counts.assign(contig=counts["mutation_id"].str.partition(":")[0]).set_index("mutation_id")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counts")
    return folder, run(three_clones(1500), folder)


def test_vafs_are_distributed_as_in_the_reads_of_the_same_design(small_donor, tmp_path):
    design = three_clones(500)
    reads = small_donor.simulate(design, tmp_path / "reads")
    ref, alt = allele_counts(reads / "tumour.bam", snvs(reads / "truth/somatic.vcf.gz"))
    in_reads = (alt / (ref + alt))[(alt > 0) & (ref > 0)]

    def agreement(design, name):
        counts = run(design, tmp_path / name, small_donor.reference, regions=small_donor.regions)
        return stats.ks_2samp(in_reads, counts["alt_counts"] / counts.eval("ref_counts + alt_counts")).pvalue

    assert agreement(design, "same") > 0.01
    assert agreement(three_clones(500, purity=0.6), "other") < 0.001


def test_depth_and_baf_follow_the_copies(whole):
    snps = pd.read_csv(whole[0] / "snps.tsv.gz", sep="\t").assign(depth=lambda t: t.ref_counts + t.alt_counts)
    first = {
        (each.contig, each.pos): each.samples[0]["GT"][0] for each in snvs(whole[0] / "truth/germline.vcf.gz")
    }
    on_first = [first[site] == 1 for site in zip(snps["contig"], snps["position"], strict=True)]
    snps["first"] = np.where(on_first, snps["alt_counts"], snps["ref_counts"])
    means = snps.groupby("contig")[["depth", "first", "logR"]].mean()
    assert snps["depth"].mean() == pytest.approx(36, rel=0.01)
    for contig, copies in (("chr1", 1.8), ("chr2", 0.6)):  # of haplotype 1, in the mean cell
        ours, plain = means.loc[contig], means.loc["chr3"]
        assert ours["depth"] / plain["depth"] == pytest.approx((copies + 1) / 2, rel=0.02)
        assert ours["logR"] - plain["logR"] == pytest.approx(np.log2((copies + 1) / 2), abs=0.05)
        assert ours["first"] / ours["depth"] == pytest.approx(copies / (copies + 1), abs=0.01)


def test_the_table_is_the_truths_calls_with_their_copy_number(whole):
    folder, counts = whole
    lines = (folder / "truth/truth.scoring.vcf").read_text().splitlines()
    calls = [line.split("\t") for line in lines if line[0] != "#"]
    assert list(counts.index) == [":".join([*call[:2], *call[3:5]]) for call in calls]
    assert counts["alt_counts"].min() == 1 and set(counts["tumour_content"]) == {0.8}
    states = counts.groupby("contig")[["major_cn", "minor_cn", "normal_cn"]].agg(set)
    assert states.loc["chr1"].tolist() == [{2}, {1}, {2}]
    assert states.loc["chrX"].tolist() == [{1}, {1}, {2}]
    clones = np.loadtxt(folder / "truth/truth.2A.txt")
    plain = counts[(clones == 1) & ~counts["contig"].isin(["chr1", "chr2"])]
    assert (
        stats.binomtest(plain["alt_counts"].sum(), plain.eval("ref_counts + alt_counts").sum(), 0.4).pvalue
        > 1e-3
    )


def test_a_shallower_run_is_a_subset(whole, tmp_path):
    half = run(three_clones(1500), tmp_path, depth_fraction=0.5)[["ref_counts", "alt_counts"]]
    full = whole[1].loc[half.index, half.columns]
    assert (half <= full).all(axis=None)
    assert half["ref_counts"].sum() / full["ref_counts"].sum() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("depth", [0.3, 8, 37.7, 8000])
def test_counts_are_poisson_at_any_depth(depth):
    drawn = reads_by(depth, np.full(20_000, 0.5), [1])
    assert drawn.mean() == pytest.approx(depth / 2, abs=4 * np.sqrt(depth / 2 / 20_000))
    assert drawn.var() == pytest.approx(depth / 2, rel=0.08)
    assert (drawn <= reads_by(depth * 1.01, np.full(20_000, 0.5), [1])).all()


def test_a_seed_fixes_the_counts_and_another_run_is_not_overwritten(small_donor, tmp_path):
    design, genome = three_clones(20), small_donor.reference
    first = run(design, tmp_path / "a", genome)
    assert first.equals(run(design, tmp_path / "b", genome))
    assert not first.equals(run(design, tmp_path / "c", genome, seed=9))
    with pytest.raises(ClonesmithError, match="--force"):
        run(design, tmp_path / "a", genome, seed=9)
    assert len(table(tmp_path / "a/counts.tsv")) == len(first)


def test_a_man_on_grch37_has_one_x_and_keeps_a_named_variant(tmp_path):
    named = {"type": "variant", "position": "chr17:7577120", "ref": "C", "alt": "T"}
    design = one_clone([named, {"type": "snvs", "count": 1500}], 0.6, sex="male", depth={"tumour": 100})
    counts = run(design, tmp_path, "grch37")
    assert "17:7577120:C:T" in counts.index
    x = counts[(counts["contig"] == "X") & (counts["normal_cn"] == 1)]
    assert len(x) > 15 and set(x["minor_cn"]) == {0}
    assert (x["ref_counts"].mean(), x["alt_counts"].mean()) == pytest.approx((21, 31.5), rel=0.15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--genome", "mm10"), "choose GRCh37 or GRCh38"),
        (("--bam", "donor.bam"), "uses no donor"),
        (("--format", "fastq"), "writes no reads"),
    ],
)
def test_misuse(clonesmith, root, tmp_path, options, message):
    command = "simulate", "--design", "design.yaml", "--counts-only", "--outdir", tmp_path / "out"
    assert message in clonesmith(*command, *options, status=2, cwd=root / "test-data").stderr
    assert not (tmp_path / "out").exists()
