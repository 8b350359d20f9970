"""Studies with reads: the callers' contract, several samples, and a real tumour."""

import shutil

import numpy as np
import pysam
import pytest
from recounting import one_clone
from studies import DATA, TWO_CLONES, records, study_in, table

from clonesmith.errors import InputError
from clonesmith.formats.contigs import human_key
from clonesmith.study.snvs import Snvs, read_caller_snvs

HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tnormal\ttumour\n"
SPY = 'cp -rL input output/seen; echo "$TUMOURS $NORMAL_NAME $REGIONS" > output/seen/variables\n'
SEGMENTS = (
    r"printf 'chromosome\tstart.pos\tend.pos\tCNt\tA\tB\nchr1\t1\t27000\t4\t3\t1\nchrX\t1\t9000\t1\t1\t0\n'"
)


def line(contig, position, ref="A", alt="T", verdict="PASS"):
    return f"{contig}\t{position}\t.\t{ref}\t{alt}\t.\t{verdict}\t.\tAD\t12,0\t15,5\n"


@pytest.fixture(scope="module", autouse=True)
def no_figures():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("clonesmith.study.results.write_study_report", lambda path, **_: path.touch())
        yield


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """The caller `fixed` is added in a second run, so that it can copy 30 of the true SNVs."""
    folder = tmp_path_factory.mktemp("reads")
    (folder / "regions.bed").write_text("1\t1000\t26000\n2\t1000\t20000\nX\t1000\t11000\n")
    fields = {
        "donor": {"bam": str(DATA / "donor.bam"), "vcf": str(DATA / "germline.vcf.gz")},
        "regions": "regions.bed",
        "depths": [24],
        "normal_depth": 12,
        "snv_callers": ["perfect", "baseline", {"name": "broken", "command": "exit 9"}],
        "cna_callers": [
            "truth",
            "baseline",
            {
                "name": "spy",
                "command": f"{SPY}{SEGMENTS} > output/segments.txt; echo 0.6 > output/purity.txt",
            },
            {"name": "percent", "command": f"{SEGMENTS} > output/segments.txt; echo 60 > output/purity.txt"},
        ],
    }
    study_in(folder, **fields)
    true = records(folder / "out/steps/simulate+pair+24x/truth/truth.scoring.vcf")
    lines = [line(*call[:2], *call[3:5]) for call in true[:30]]
    lines += [line("chr2", 19_998 + n, "N") for n in range(3)]
    lines += [line("chr2", 20_001, "N"), line("chrX", 5000, "N")]  # outside the regions, and no autosome
    (folder / "fixed.vcf").write_text((HEADER + "".join(lines)).replace("\tN\t", "\tC\t"))
    fixed = {"name": "fixed", "command": f"{SPY}cp fixed.vcf output/calls.vcf", "files": ["fixed.vcf"]}
    fields["snv_callers"].append(fixed)
    return study_in(folder, **fields)


def test_callers_get_reads_and_neither_truth_nor_phase(out):
    snv, cna = (next(out.glob(f"steps/call*{name}/run*/output/seen")) for name in ("snv+fixed", "cna+spy"))
    files = {"reference.fa", "reference.fa.fai", "reference.dict", "regions.bed", "variables"}
    files |= {f"{sample}.bam{index}" for sample in ("tumour", "normal") for index in ("", ".bai")}
    assert {path.name for path in snv.iterdir()} == files
    assert {path.name for path in cna.iterdir()} == files | {"germline.vcf"}
    assert (snv / "variables").read_text() == "tumour normal input/regions.bed\n"
    assert (snv / "regions.bed").read_text().startswith("chr1\t1000\t26000\n")
    assert {site[9].split(":")[0] for site in records(cna / "germline.vcf")} == {"0/1", "1/1"}
    with pysam.AlignmentFile(snv / "tumour.bam") as bam:
        assert "trunk" not in str(bam.header) and "truth" not in str(bam.header)


def test_a_callers_errors_are_counted_on_the_autosomes_of_the_regions(out):
    true = sum(site.contig != "chrX" for site in pysam.VariantFile(next(out.rglob("somatic.vcf.gz"))))
    calls = table(out, "calls").set_index("snv_caller")
    counted = calls.loc["fixed", ["calls", "true_snvs", "false_positives", "false_negatives"]]
    assert 60 < true < 120 and counted.tolist() == [33, true, 3, true - 30]
    assert calls.loc["fixed", "false_positive_share"] == pytest.approx(3 / 33)
    assert calls.loc["baseline", "false_positives"] <= 2 and calls.loc["baseline", "calls"] > true / 3


def test_a_failed_caller_leaves_rows_without_input(out):
    assert table(out, "calls").set_index("snv_caller").loc["broken", "message"] == "exit status 9"
    scores = table(out).query("subchallenge == '2A'")
    lacking = (scores["snv_caller"] == "broken") | (scores["cna_caller"] == "percent")
    assert len(scores) == 16 and set(scores["status"][lacking]) == {"no input"}
    assert scores["score"][~lacking].notna().all()
    assert "the purity is 60, but must be above 0 and at most 1" in "".join(scores["message"][lacking])


def test_any_callers_segments_become_battenbergs_autosomes(out):
    header, row = (out / "steps/call+pair+24x+cna+spy/battenberg.tumour.txt").read_text().splitlines()
    fields = dict(zip(header.split("\t"), row.split("\t"), strict=True))
    assert [fields[name] for name in ("endpos", "nMaj1_A", "nMin1_A")] == ["27000", "3", "1"]


def test_a_real_tumour_is_thinned_and_held_to_its_consensus(out, tmp_path):
    source = out / "steps/simulate+pair+24x"
    (consensus := tmp_path / "consensus").mkdir()
    for name in ("1C.txt", "2A.txt", "scoring.vcf"):
        shutil.copy(source / f"truth/truth.{name}", consensus)
    real = {"bam": source / "tumour.bam", "normal_bam": source / "normal.bam", "consensus": consensus}
    real = {key: str(path) for key, path in real.items()} | {"germline": str(DATA / "germline.vcf.gz")}
    fields = {
        "tumours": [{"name": "patient", "real": real | {"depth": 24}}],
        "depths": [12, 24],
        "snv_callers": ["perfect", "baseline"],
        "cna_callers": ["baseline"],
        "methods": ["baseline", {"name": "fixed", "command": "echo 0.75 > output/1A.txt"}],
    }
    with pytest.raises(InputError, match=r"truth\.1A\.txt"):
        study_in(tmp_path, **fields)
    (consensus / "truth.1A.txt").write_text("0.5\n")
    scores = table(study_in(tmp_path, **fields))
    assert set(scores["snv_caller"]) == {"baseline"} and set(scores["status"]) == {"ok"}
    assert scores.query("method == 'fixed' and subchallenge == '1A'")["score"].tolist() == [0.75, 0.75]
    assert scores.query("method == 'baseline' and subchallenge == '3A'")["score"].isna().all()
    half, whole = (
        {
            read.query_name
            for read in pysam.AlignmentFile(tmp_path / f"out/steps/simulate+patient+{n}x/tumour.bam")
        }
        for n in (12, 24)
    )
    assert half < whole and len(half) / len(whole) == pytest.approx(0.5, abs=0.03)


def test_several_samples_are_given_together_and_capped_together(tmp_path):
    samples = [
        {"name": name, "prevalence": {"trunk": n, "twig": n / 2}} for name, n in (("R1", 0.9), ("R2", 0.5))
    ]
    spy = "cp -r input output/seen; for s in $TUMOURS; do echo 0.6 > output/$s.1A.txt; done"
    out = study_in(
        tmp_path,
        tumours=[{"name": "two", "inline": TWO_CLONES | {"samples": samples}}],
        max_snvs=50,
        cna_callers=["truth"],
        methods=["baseline", {"name": "spy", "command": spy}],
    )
    seen = next(out.glob("steps/*spy/run/output/seen"))
    assert (seen / "purity.tsv").read_text() == "sample\tcellularity\nR1\t0.9\nR2\t0.5\n"
    assert len((seen / "counts.tsv").read_text().splitlines()) == 1 + 2 * 50
    scores = table(out).set_index(["method", "subchallenge"])["score"]
    assert scores["spy", "1A"] == pytest.approx((0.7 + 0.9) / 2) and scores["baseline"].notna().all()


def test_only_passing_autosomal_substitutions_go_on_and_base_by_base(tmp_path):
    lines = [
        line("1", 5),
        line("1", 9, verdict="weak"),
        line("1", 20, "ACG", "TCA"),
        line("1", 30, "A", "AT"),
    ]
    (vcf := tmp_path / "calls.vcf").write_text(HEADER + "".join(lines) + line("Y", 7))
    snvs = read_caller_snvs(vcf, ["tumour"], human_key)
    assert snvs.sites == [("1", 5, "A", "T"), ("1", 20, "A", "T"), ("1", 22, "G", "A")]
    assert snvs.reads.tolist() == [[[15, 5]]] * 3


def test_regions_hold_their_first_and_last_base():
    snvs = Snvs([("chr1", position, "A", "T") for position in (10, 11, 20, 21)], np.zeros((4, 1, 2)))
    assert [site[1] for site in snvs.within({"1": np.array([[10, 20]])}).sites] == [11, 20]


def test_copy_number_callers_are_tabled_with_their_costs(out):
    calls = table(out, "cna_calls").set_index("cna_caller")
    assert calls.loc["spy", ["purity", "ploidy"]].tolist() == [0.6, 4]
    assert calls.loc["truth", ["purity", "ploidy"]].tolist() == pytest.approx([0.8, (3 * 27 + 2 * 21) / 48])
    assert calls.loc["percent", "status"] == "failed" and calls.loc["baseline", "cpu_seconds"] > 0


def test_a_shallow_donor_is_refused_in_the_studys_terms_before_any_tumour_is_made(tmp_path):
    donor = {"bam": str(DATA / "donor.bam"), "vcf": str(DATA / "germline.vcf.gz")}
    # Six copies of a haplotype at 12x each need more than the donor's 30x or so of it.
    gains = [{"type": "gain", "region": "chr1:1-3000", "haplotype": 1}] * 5
    tumours = [
        {"name": name, "inline": one_clone(events)} for name, events in (("flat", []), ("gained", gains))
    ]
    with pytest.raises(
        InputError, match=r"gained at 24x: .* too shallow .*; lower `depths` or `normal_depth`$"
    ):
        study_in(tmp_path, donor=donor, tumours=tumours, depths=[8, 24], normal_depth=12)
    assert not list(tmp_path.glob("out/steps/simulate*"))


def test_true_doublets_put_no_caller_ahead_of_perfect_calls(tmp_path):
    events = [{"type": "snvs", "count": 10}, {"type": "doublets", "count": 20}]
    out = study_in(
        tmp_path,
        donor={"bam": str(DATA / "donor.bam"), "vcf": str(DATA / "germline.vcf.gz")},
        tumours=[{"name": "a", "inline": {"clones": [{"name": "trunk", "prevalence": 1, "events": events}]}}],
        depths=[25],
        normal_depth=20,
        snv_callers=["perfect", "baseline"],
    )
    assert len(list(pysam.VariantFile(next(out.glob("steps/*snv+baseline/run/output/calls.vcf.gz"))))) > 30
    perfect, baseline = table(out, "calls").itertuples()
    assert 0 < baseline.calls <= perfect.calls <= 10 and baseline.false_positives == 0
