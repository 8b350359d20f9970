"""`spike` on the small donor, with the reads counted independently."""

import csv
import json

import numpy as np
import pytest
from recounting import allele_counts, bases_seen, carriers_on_haplotype, lines, names, phased_snvs, snvs
from scipy.stats import binom, binomtest

from clonesmith.donor.prepare import DonorFiles
from clonesmith.donor.stored import PreparedDonor, prepare
from clonesmith.errors import InputError, UsageError
from clonesmith.simulate import stages
from clonesmith.simulate.plan import Settings
from clonesmith.simulate.run import simulate
from clonesmith.spike.run import Spiking, dry_run, spike


def listing(folder, *rows):
    (folder / "list.txt").write_text("\n".join(rows) + "\n")
    return [folder / "list.txt"]


def ranges(vaf, contig="chr1"):
    return [f"{contig} {start} {start + 100} {vaf}" for start in range(1_000, 20_000, 600)]


def test_a_donor_without_a_vcf_keeps_every_read_and_its_haplotypes(clonesmith, small_donor, tmp_path):
    (variants,) = listing(tmp_path, *ranges(0.1), *ranges(0.4, "chr2"), "chr1 23000 25000 INV 0.3")
    files = ["--bam", small_donor.bam, "--reference", small_donor.reference]
    done = clonesmith("spike", "--variants", variants, *files, "--outdir", tmp_path / "out", "--json")
    out, (run,) = tmp_path / "out", json.loads(done.stdout)["runs"]
    assert sorted(path.name for path in out.iterdir()) == [
        "design.yaml",
        "truth",
        "tumour.bam",
        "tumour.bam.bai",
    ]
    assert names(out / "tumour.bam") == names(small_donor.bam)
    ref, alt = allele_counts(out / "tumour.bam", snvs(out / "truth/somatic.vcf.gz"))
    for vaf, rows in (0.1, slice(32)), (0.4, slice(32, 64)):
        assert binomtest(alt[rows].sum(), (ref + alt)[rows].sum(), vaf).pvalue > 1e-3
    assert (run["supported_small_variants"], run["supported_junctions"]) == (
        pytest.approx((alt >= 3).sum(), abs=1),
        2,
    )

    # Judged by the donor's true heterozygous sites, which spike was not given.
    somatic, true_sites = snvs(out / "truth/somatic.vcf.gz"), phased_snvs(small_donor.vcf)
    seen = bases_seen(
        out / "tumour.bam", {(each.contig, each.start) for each in somatic} | set(true_sites), min_quality=20
    )
    linked = []
    for each in somatic:
        carriers = {name for name, bases in seen[each.contig, each.start].items() if bases == {each.alts[0]}}
        linked += [[min(seen[site][name]) for name in carriers & seen[site].keys()] for site in true_sites]
    linked = [bases for bases in linked if len(bases) >= 4]
    assert len(linked) > 8 and all(len(set(bases)) == 1 for bases in linked)


def test_high_close_and_rival_variants_show_their_own_vafs(small_donor, tmp_path):
    rows, wanted = [], {}
    for start in range(2_000, 26_000, 1_500):
        for position, vafs in (start, [0.75]), (start + 4, [0.1]), (start + 700, [0.15, 0.1]):
            alts = "ACGT".replace(small_donor.bases("chr1", position - 1, position), "")
            rows += [f"chr1 {position} {position} {vaf} {alt}" for vaf, alt in zip(vafs, alts, strict=False)]
            wanted |= {
                (position - 1, alt): (position - start, vaf) for vaf, alt in zip(vafs, alts, strict=False)
            }
    spike(Spiking(listing(tmp_path, *rows)), small_donor.files, tmp_path / "out")
    seen = bases_seen(tmp_path / "out/tumour.bam", {("chr1", position) for position, _ in wanted})
    for group in set(wanted.values()):
        shown = [
            bases == {alt}
            for (position, alt), own in wanted.items()
            if own == group
            for bases in seen["chr1", position].values()
        ]
        assert binomtest(sum(shown), len(shown), group[1]).pvalue > 1e-3, group
    agreeing, linked = carriers_on_haplotype(tmp_path / "out")
    assert linked > 50 and agreeing >= linked - 1


def test_the_design_is_an_ordinary_one(small_donor, tmp_path):
    variants = listing(
        tmp_path, "chr1 5000 5003 0.9 DEL", "chr2 9000 9000 TRN chrX 5000 5000 ++ 0.3", "chr2 900 999"
    )
    spike(Spiking(variants, depth=30, normal_depth=10, seed=4), small_donor.files, tmp_path / "spiked")
    simulate(tmp_path / "spiked/design.yaml", small_donor.files, tmp_path / "simulated")
    for name in ("tumour.bam", "normal.bam"):
        assert lines(tmp_path / "spiked" / name) == lines(tmp_path / "simulated" / name)


def test_routing_a_few_families_at_a_time_changes_nothing(small_donor, tmp_path, monkeypatch):
    rows = (f"chr1 {start} {start + 40} 0.3" for start in range(1_000, 26_000, 200))
    spiking = Spiking(listing(tmp_path, *rows, "chr2 9000 9000 TRN chrX 5000 5000 ++ 0.3"))
    spike(spiking, small_donor.files, tmp_path / "once")
    monkeypatch.setattr(stages, "ROUTED_BYTES", 1)
    spike(spiking, small_donor.files, tmp_path / "often")
    once, often = tmp_path / "once", tmp_path / "often"
    assert lines(once / "tumour.bam") == lines(often / "tumour.bam")
    assert (once / "truth/somatic.vcf.gz").read_bytes() == (often / "truth/somatic.vcf.gz").read_bytes()


def test_a_series_has_the_same_sites_and_other_draws_and_can_be_extended(small_donor, tmp_path):
    variants, out = listing(tmp_path, *ranges("")), tmp_path / "out"
    prepare(small_donor.files, tmp_path / "donor")
    spike(Spiking(variants, [0.05, 0.3], replicates=2), PreparedDonor(tmp_path / "donor"), out)
    folders = sorted(out.iterdir())
    assert [each.name for each in folders] == [f"vaf-{vaf}_rep-{n}" for vaf in (0.05, 0.3) for n in (1, 2)]
    truths = [snvs(folder / "truth/somatic.vcf.gz") for folder in folders]
    assert len({tuple((each.pos, each.alleles) for each in truth) for truth in truths}) == 1
    assert len({tuple(each.samples[0]["AD"] for each in truth) for truth in truths}) == 4
    assert [{round(each.samples[0]["EVAF"], 6) for each in truth} for truth in truths] == [{0.05}] * 2 + [
        {0.3}
    ] * 2
    spike(Spiking(variants, [0.3, 0.5]), small_donor.files, tmp_path / "other")
    assert lines(tmp_path / "other/vaf-0.3_rep-1/tumour.bam") == lines(out / "vaf-0.3_rep-1/tumour.bam")


def test_a_dry_run_gives_each_sites_binomial_chance(clonesmith, small_donor, tmp_path):
    (variants,) = listing(tmp_path, *ranges(""), "chr1 26990 26990")
    options = ["--vaf", "5%", "--min-reads", 4, "--dry-run", "--outdir", tmp_path / "out"]
    done = clonesmith("spike", "--variants", variants, *small_donor.options, *options)
    rows = list(csv.DictReader(done.stdout.splitlines(), delimiter="\t"))
    sites = [("chr1", int(row["position"]) - 1) for row in rows]
    fragments = np.array([len(seen) for seen in bases_seen(small_donor.bam, sites).values()])
    assert [float(row["depth"]) for row in rows] == fragments.tolist()
    assert [float(row["chance"]) for row in rows] == pytest.approx(binom.sf(3, fragments, 0.05), rel=1e-5)
    assert not (tmp_path / "out").exists()

    (half,) = dry_run(Spiking([variants], [0.05], depth=34.15, min_reads=4), small_donor.files)
    kept = 34.15 / half["donor_depth"]
    assert [site["chance"] for site in half["sites"]] == pytest.approx(binom.sf(3, fragments, 0.05 * kept))


def test_a_duplication_thins_the_rest_unless_topped_up(small_donor, tmp_path):
    spiking = Spiking(listing(tmp_path, "chr1 5000 6000 DUP 1 0.5", "chr2 900 900"))
    (plain,), (topped,) = (
        dry_run(spiking, small_donor.files, Settings(top_up=top_up)) for top_up in (False, True)
    )
    assert "list.txt, line 1 (duplication)" in plain["limited_by"]
    assert plain["limited_by_type"] == "duplication"
    (fragments,) = map(len, bases_seen(small_donor.bam, [("chr2", 899)]).values())
    assert [run["sites"][1]["depth"] for run in (plain, topped)] == pytest.approx([fragments / 2, fragments])


def test_a_refusal_writes_nothing_and_loses_nothing(small_donor, tmp_path):
    out = tmp_path / "out"
    rivals = listing(tmp_path, *(f"chr1 900 {900 + size} 0.1 DEL" for size in (2, 3, 4)))
    with pytest.raises(InputError, match=r"line \d: it cannot share a chromosome"):
        spike(Spiking(rivals, [0.01, 0.45]), small_donor.files, out)
    with pytest.raises(InputError, match="too shallow for tumour 500x"):
        spike(Spiking(rivals, depth=500), small_donor.files, out)
    homozygous = next(each for each in snvs(small_donor.vcf) if each.samples[0]["GT"] == (1, 1))
    for files in small_donor.files, DonorFiles(small_donor.bam, None, small_donor.reference):
        with pytest.raises(InputError, match="line 1: the donor has a germline variant there"):
            spike(Spiking(listing(tmp_path, f"chr1 {homozygous.pos} {homozygous.pos}")), files, out)
    assert not out.exists()

    variants = listing(tmp_path, "chr1 900 900")
    (out / "rep-2").mkdir(parents=True)
    (out / "rep-2/design.yaml").write_text("mine")
    with pytest.raises(UsageError, match="exists and differs"):
        spike(Spiking(variants, replicates=2), small_donor.files, out)
    assert [path.name for path in out.rglob("*")] == ["rep-2", "design.yaml"]
    first, written = spike(Spiking(variants), small_donor.files, out), (out / "tumour.bam").stat()
    assert spike(Spiking(variants), small_donor.files, out) == first
    assert (out / "tumour.bam").stat().st_mtime_ns == written.st_mtime_ns
    (out / "tumour.bam").unlink()
    assert spike(Spiking(variants), small_donor.files, out) == first
    assert (out / "tumour.bam").stat().st_size == written.st_size
    with pytest.raises(UsageError, match="already holds"):
        spike(Spiking(variants, seed=2), small_donor.files, out)
    spike(Spiking(variants, seed=2), small_donor.files, out, force=True)
    assert "seed: 2" in (out / "design.yaml").read_text()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--vaf", "5"], 2, "--vaf: the VAF is '5'"),
        (["--vaf", "0.1", "--replicates", 5_000], 2, "limit of 1,000 runs"),
        ([], 1, "line 2: it has no VAF; add one, or give --vaf"),
    ],
)
def test_misuse(clonesmith, small_donor, tmp_path, options, status, message):
    (variants,) = listing(tmp_path, "chr,pos,ref,alt", "chr1,5,A,C")
    arguments = ["--variants", variants, *small_donor.options, "--outdir", tmp_path / "out", *options]
    assert message in clonesmith("spike", *arguments, status=status).stderr
