"""The six guarantees, on the donor in test-data/."""

import json
from collections import Counter, defaultdict
from copy import copy

import numpy as np
import pysam
import pytest
from recounting import (
    allele_counts,
    bases_seen,
    by_name,
    carriers_on_haplotype,
    first_haplotype_share,
    lines,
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
    variants,
    with_reads,
)
from scipy.stats import binomtest

from clonesmith.donor import label_open
from clonesmith.tumour.design import Design
from clonesmith.tumour.design_file import write_design

BUSY = {
    "depth": {"tumour": 22, "normal": 8},
    "clones": [
        {
            "name": "trunk",
            "prevalence": 0.8,
            "events": [
                {"type": "snvs", "count": 300},
                {"type": "indels", "count": 60},
                {"type": "doublets", "count": 20},
                {"type": "translocation", "positions": ["chr1:9000", "chr2:12000"], "haplotypes": [1, 2]},
                {"type": "inversion", "region": "chr1:15001-20000"},
                {"type": "deletion", "region": "chr2:3001-3100"},
            ],
        },
        {
            "name": "left",
            "parent": "trunk",
            "prevalence": 0.4,
            "events": [{"type": "duplication", "region": "chrX:3001-6000"}],
        },
    ],
}


@pytest.fixture(scope="module")
def busy(small_donor, tmp_path_factory):
    return small_donor.simulate(BUSY, tmp_path_factory.mktemp("busy") / "out")


def test_depth_baf_and_vaf_follow_from_one_genome(small_donor, tmp_path):
    events = [
        {"type": "snvs", "count": 400, "region": "chr1", "haplotype": 1},
        {"type": "gain", "region": "chr1", "haplotype": 1},
        {"type": "loss", "region": "chr2", "haplotype": 2},
    ]
    out = small_donor.simulate(one_clone(events, 0.8, depth={"tumour": 25, "normal": 0}), tmp_path)
    bam, phased = out / "tumour.bam", phased_snvs(out / "truth/germline.vcf.gz")
    per_copy = 25 * (25_400 + 19_400 + 10_400) / (2.8 * 25_400 + 1.2 * 19_400 + 2 * 10_400)
    for contig, end, first, second in (
        ("chr1", 26_200, 1.8, 1),
        ("chr2", 20_200, 1, 0.2),
        ("chrX", 11_200, 1, 1),
    ):
        assert mean_depth(bam, contig, 800, end) == pytest.approx(per_copy * (first + second), rel=0.07)
        shown = first_haplotype_share(
            bam, {site: bases for site, bases in phased.items() if site[0] == contig}
        )
        assert binomtest(*shown, first / (first + second)).pvalue > 1e-3
    ref, alt = allele_counts(bam, snvs(out / "truth/somatic.vcf.gz"))
    assert alt.sum() / (ref + alt).sum() == pytest.approx(1.6 / 2.8, abs=0.025)
    on_haplotype, carriers = carriers_on_haplotype(out)
    assert carriers > 500
    assert on_haplotype / carriers >= 0.985
    assert not (out / "normal.bam").exists()


def test_variants_of_sibling_clones_never_share_a_fragment(small_donor, tmp_path):
    clones = [{"name": name, "prevalence": 0.5, "events": [{"type": "snvs", "count": 500}]} for name in "ab"]
    out = small_donor.simulate({"clones": clones}, tmp_path)
    somatic = snvs(out / "truth/somatic.vcf.gz")
    seen = bases_seen(out / "tumour.bam", {(each.contig, each.start) for each in somatic}, min_quality=30)
    shown = defaultdict(list)
    for each in somatic:
        for name, bases in seen[each.contig, each.start].items():
            if bases == {each.alts[0]}:
                shown[name].append((each.info["CLONE"], each.info["HAP"]))
    several = [set(found) for found in shown.values() if len(found) > 1]
    assert len(several) > 1_000
    assert sum(len(found) > 1 for found in several) <= 0.005 * len(several)  # sequencing errors


def test_the_truth_counts_what_was_written(busy):
    somatic = snvs(busy / "truth/somatic.vcf.gz")
    for sample in ("tumour", "normal"):
        stated = np.array([each.samples[sample]["AD"] for each in somatic]).T
        found = allele_counts(busy / f"{sample}.bam", somatic)
        assert np.abs(stated - found).sum() <= 0.025 * stated.sum()  # errors, and bases that are clipped
    assert stated[1].sum() == 0


@pytest.mark.parametrize("depth", [4, 40])
def test_counts_are_binomial_and_never_forced(small_donor, tmp_path, depth):
    scores, empty, expected_empty = [], 0, 0
    for seed in range(6):
        design = one_clone(
            [{"type": "snvs", "count": 150}], 0.3, seed=seed, depth={"tumour": depth, "normal": 0}
        )
        out = small_donor.simulate(design, tmp_path / str(seed))
        ref, alt = allele_counts(out / "tumour.bam", snvs(out / "truth/somatic.vcf.gz"))
        total = (ref + alt)[ref + alt > 0]
        alt = alt[ref + alt > 0]
        scores += list((alt - 0.15 * total) / np.sqrt(total * 0.15 * 0.85))
        empty, expected_empty = empty + (alt == 0).sum(), expected_empty + (0.85**total).sum()
    assert abs(np.mean(scores)) < 0.13
    assert np.std(scores) == pytest.approx(1, abs=0.1)
    assert empty == pytest.approx(expected_empty, abs=4 * np.sqrt(expected_empty) + 1)


def test_no_fragment_is_used_twice(small_donor, tmp_path):
    samples = [{"name": name, "prevalence": {"trunk": share}} for name, share in (("R1", 0.9), ("R2", 0.2))]
    design = one_clone([{"type": "snvs", "count": 300}], None, samples=samples, normal_contamination=0.1)
    out = small_donor.simulate(design, tmp_path)
    bams = [out / f"{sample}.bam" for sample in ("R1", "R2", "normal")]
    written = Counter((each.query_name, each.flag) for bam in bams for each in records(bam))
    assert written == Counter(
        (each.query_name, each.flag) for each in records(small_donor.bam)
    )  # the most it allows
    assert sum(len(names(bam)) for bam in bams) == len(names(small_donor.bam))
    somatic = snvs(out / "truth/somatic.vcf.gz")
    for bam, vaf in zip(bams, (0.45, 0.1, 0.05), strict=True):
        ref, alt = allele_counts(bam, somatic)
        assert alt.sum() / (ref + alt).sum() == pytest.approx(vaf, abs=0.02)
        assert somatic[0].samples[bam.stem]["EVAF"] == pytest.approx(vaf)
        with pysam.AlignmentFile(str(bam)) as file:
            assert file.header["HD"]["SO"] == "coordinate"
            assert {group["SM"] for group in file.header["RG"]} == {bam.stem}


def test_another_seed_draws_other_reads(small_donor, tmp_path):
    design = one_clone([], depth={"tumour": 15, "normal": 0})
    one, two = (
        names(small_donor.simulate(design, tmp_path / str(seed), seed=seed) / "tumour.bam") for seed in (1, 2)
    )
    assert len(one & two) / len(one) == pytest.approx(len(one) / len(names(small_donor.bam)), abs=0.04)


def with_relatives(record):
    """Each read gets a flagged duplicate; some get a secondary on another contig, some a family by MI tag."""
    if record.is_duplicate or record.is_unmapped or record.mate_is_unmapped:
        return []
    kind, relative = sum(record.query_name.encode()) % 3, copy(record)
    if kind == 0:
        relative.query_name, relative.is_duplicate = f"{record.query_name}/twin", True
    elif kind == 1:
        relative.query_name = f"{record.query_name}/twin"
        record.set_tag("MI", f"{record.query_name}/A")
        relative.set_tag("MI", f"{record.query_name}/B")
    else:
        relative.is_secondary, relative.reference_id = True, (record.reference_id + 1) % 3
        relative.reference_start = record.reference_start % 10_000
    return [record, relative]


def test_a_family_shares_one_fate_and_one_edit(small_donor, tmp_path):
    # Where two unflagged pairs have the same ends, nothing says whose duplicate a third one is.
    ends = {name: min(each.reference_start for each in own) for name, own in by_name(small_donor.bam).items()}
    alone = set({start: name for name, start in ends.items()}.values())
    donor = with_reads(
        small_donor, tmp_path / "donor", lambda each: with_relatives(each) * (each.query_name in alone)
    )
    events = [{"type": "snvs", "count": 500}, {"type": "loss", "region": "chr2:5001-9000", "haplotype": 1}]
    out = donor.simulate(one_clone(events, 0.7, depth={"tumour": 25, "normal": 15}), tmp_path / "out")
    given, edited = by_name(donor.bam), 0
    for sample in ("tumour", "normal"):
        written = by_name(out / f"{sample}.bam")
        for name, own in written.items():
            assert sorted(each.flag for each in own) == sorted(each.flag for each in given[name])
            original = name.removesuffix("/twin")
            family = [
                each
                for member in (original, f"{original}/twin")
                if member in given
                for each in written[member]
            ]
            assert len(family) == 4
            assert len({(each.is_read2, each.query_sequence) for each in family}) == 2
            edited += {each.query_sequence for each in own} != {each.query_sequence for each in given[name]}
    assert edited > 1_000


def test_unflagged_reads_at_one_position_stay_apart(small_donor, tmp_path):
    def twinned(record):
        twin = copy(record)
        twin.query_name += "/twin"
        return [] if record.is_duplicate else [record, twin]

    donor = with_reads(small_donor, tmp_path / "donor", twinned)
    kept = names(
        donor.simulate(one_clone([], depth={"tumour": 30, "normal": 0}), tmp_path / "out") / "tumour.bam"
    )
    assert np.mean([f"{name}/twin" in kept for name in kept if "twin" not in name]) < 0.4


def test_an_edited_record_looks_like_the_donors(busy, small_donor):
    given, edited = primaries(small_donor.bam), 0
    for key, record in primaries(busy / "tumour.bam").items():
        tags = [
            [(tag, kind) for tag, _, kind in each.get_tags(with_value_type=True) if tag != "SA"]
            for each in (record, given[key])
        ]
        assert tags[0] == tags[1]
        assert record.get_forward_qualities() == given[key].get_forward_qualities()
        edited += record.query_sequence != given[key].query_sequence
    assert edited > 1_000
    assert stale_tags(busy / "tumour.bam", small_donor.reference) == set()
    assert stale_mates(busy / "tumour.bam") == set()
    assert any(record.is_supplementary for record in records(busy / "tumour.bam"))
    with pysam.AlignmentFile(str(busy / "tumour.bam")) as file:
        assert "trunk" not in str(file.header)
        assert "CL" not in file.header["PG"][-1]


def test_the_normal_is_the_donors_own_records(busy, small_donor):
    assert set(lines(busy / "normal.bam")) < set(lines(small_donor.bam))


def test_threads_and_a_prepared_donor_give_the_same_bytes(busy, small_donor, clonesmith, tmp_path):
    write_design(Design.model_validate(BUSY), tmp_path / "design.yaml")
    clonesmith("prepare", *small_donor.options, "--output", tmp_path / "donor", "--threads", 2)
    options = ["--design", tmp_path / "design.yaml", "--regions", small_donor.regions, "--threads", 3]
    clonesmith("simulate", *options, "--donor", tmp_path / "donor", "--outdir", tmp_path / "out")
    files = [path.relative_to(busy) for path in busy.rglob("*") if path.is_file() and path.name != "run.json"]
    assert len(files) > 20
    for file in files:
        assert (tmp_path / "out" / file).read_bytes() == (busy / file).read_bytes(), file


def test_the_result_does_not_depend_on_where_tiles_are_cut(busy, small_donor, tmp_path, monkeypatch):
    monkeypatch.setattr("clonesmith.reads.source.TILE_BYTES", 20_000)
    monkeypatch.setattr(label_open, "ROWS_IN_MEMORY", 2_000)  # so that open records go by way of the disk
    out = small_donor.simulate(BUSY, tmp_path)
    for sample in ("tumour", "normal"):
        assert sorted(lines(out / f"{sample}.bam")) == sorted(lines(busy / f"{sample}.bam"))
    assert list(map(str, variants(out / "truth/somatic.vcf.gz"))) == list(
        map(str, variants(busy / "truth/somatic.vcf.gz"))
    )


def test_a_thinner_run_is_a_subset(busy, small_donor, tmp_path):
    half = small_donor.simulate(BUSY, tmp_path / "half", depth_fraction=0.5)
    lower = small_donor.simulate(BUSY | {"depth": {"tumour": 11, "normal": 8}}, tmp_path / "lower")
    for out, sample, share in (
        (half, "tumour", 0.5),
        (half, "normal", 0.5),
        (lower, "tumour", 0.5),
        (lower, "normal", 1),
    ):
        few, all_ = set(lines(out / f"{sample}.bam")), set(lines(busy / f"{sample}.bam"))
        assert few <= all_
        assert len(few) / len(all_) == pytest.approx(share, abs=0.05)


def test_the_resolved_design_makes_the_same_tumour(busy, small_donor, tmp_path):
    design = json.loads((busy / "truth/run.json").read_text())["design"]
    assert {event["type"] for event in design["clones"][0]["events"]} == {
        "variant",
        "translocation",
        "inversion",
        "deletion",
    }
    assert lines(small_donor.simulate(design, tmp_path) / "tumour.bam") == lines(busy / "tumour.bam")


def test_too_much_depth_is_refused_with_the_event_and_the_limit(small_donor, clonesmith, tmp_path):
    events = [
        {"type": "snvs", "count": 5},
        *[{"type": "gain", "region": "chr2:5001-6000", "haplotype": 2}] * 3,
    ]
    write_design(
        Design.model_validate(one_clone(events, depth={"tumour": 30, "normal": 15})), tmp_path / "d.yaml"
    )
    command = [
        "simulate",
        "--design",
        tmp_path / "d.yaml",
        *small_donor.options,
        "--regions",
        small_donor.regions,
    ]
    message = clonesmith(*command, "--outdir", tmp_path / "out", status=1).stderr
    assert "clone 'trunk', event 4 (gain)" in message
    assert not (tmp_path / "out").exists()
    donor_depth = np.average(
        [
            mean_depth(small_donor.bam, contig, 800, end)
            for contig, end in (("chr1", 26_200), ("chr2", 20_200), ("chrX", 11_200))
        ],
        weights=(25_400, 19_400, 10_400),
    )
    # There, the tumour takes 4 parts of haplotype 2 and the normal half a part. The gains add 1.5 in 55.2 kb.
    allowed = float(message.split("allows tumour ")[1].split("x")[0])
    assert allowed == pytest.approx(donor_depth / (4 / (1 + 1.5 / 55.2) + 0.5), abs=0.15)

    write_design(Design.model_validate(one_clone(events, depth={"tumour": allowed})), tmp_path / "d.yaml")
    assert "nothing was written" in clonesmith(*command, "--outdir", tmp_path / "out", "--dry-run").stdout
    assert not (tmp_path / "out").exists()


def test_every_event_has_a_status(small_donor, tmp_path):
    def snv(position):
        ref = small_donor.bases("chr2", position - 1, position)
        return {
            "type": "variant",
            "position": f"chr2:{position}",
            "ref": ref,
            "alt": "AC"[ref == "A"],
            "haplotype": 1,
        }

    donor = with_reads(small_donor, tmp_path / "donor", lambda each: [each] * (each.reference_name != "chrX"))
    events = [snv(3_000), snv(9_000), {"type": "loss", "region": "chr2:8001-10000", "haplotype": 1}]
    out = donor.simulate(
        one_clone([*events, {"type": "deletion", "region": "chrX:2001-5000", "haplotype": 2}]),
        tmp_path / "out",
        regions=None,
    )
    assert [row["status"] for row in table(out / "truth/events.tsv")] == ["made", "lost", "made", "no_reads"]
    assert [
        list(row.values()) for row in table(out / "truth/copy_number.tsv") if row["contig"] == "chrX"
    ] == [
        ["chrX", "1", "2000", "trunk", "1", "1"],
        ["chrX", "2001", "5000", "trunk", "1", "0"],
        ["chrX", "5001", "12000", "trunk", "1", "1"],
    ]
    assert (out / "truth/truth.1C.txt").read_text() == "1\t1\t1\n"
