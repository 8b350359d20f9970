"""`design --like`: the truth gives the table back, and the calls keep their VAFs and junctions."""

import random
from collections import Counter

import numpy as np
import pytest
from recounting import mean_depth, table, variants
from truth_profile import states_at

from clonesmith.errors import ClonesmithError
from clonesmith.formats.genome import Contigs
from clonesmith.simulate.counts_only.run import simulate_counts
from clonesmith.tumour.design import Design
from clonesmith.tumour.evolution import grow_tumour
from clonesmith.tumour.host import Host
from clonesmith.tumour.recipes.like.design import Calls, DonorLimits, like_design

BATTENBERG = "chr startpos endpos nMaj1_A nMin1_A frac1_A nMaj2_A nMin2_A frac2_A"
VCF = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tTUMOR\n"
MB = 1_000_000


def save(path, header, *rows):
    path.write_text("".join("\t".join(str(row).split()) + "\n" for row in (header, *rows)))
    return path


def truth_of(tmp_path, calls, **options):
    simulate_counts(like_design(calls, **options), "GRCh38", tmp_path / "out", force=True)
    return tmp_path / "out" / "truth"


@pytest.mark.parametrize("seed", range(4))
def test_a_random_battenberg_table_comes_back(tmp_path, seed):
    draw, rows, wanted = random.Random(seed), [], {}
    for contig in ("chr1", "chr2", "chr3"):
        for start in range(1, 20 * MB, MB):
            first = sorted((draw.randint(0, 2 + seed), draw.randint(0, 2)), reverse=True)
            second = [max(copies + draw.choice((-1, 0, 1)), 0) for copies in first]
            share = draw.choice((0.2, 0.35, 0.5, 0.9))
            if sorted(first) == sorted(second) or draw.random() < 0.5:
                states, text = {tuple(first): 1}, "1 NA NA NA"
            else:
                states = {tuple(first): share, tuple(sorted(second, reverse=True)): 1 - share}
                text = f"{share} {second[0]} {second[1]} {1 - share}"
            rows.append(f"{contig} {start} {start + MB - 1} {first[0]} {first[1]} {text}")
            wanted |= {(contig, start): states, (contig, start + MB - 1): states}
    truth = truth_of(tmp_path, Calls(save(tmp_path / "t.txt", BATTENBERG, *rows)), purity=0.6)
    for place, states in states_at(truth, wanted).items():
        assert states == pytest.approx(wanted[place]), place
    assert table(truth / "clones.tsv")[0]["prevalence"] == "0.6"


@pytest.mark.parametrize(
    ("header", "rows", "purity", "states"),
    [
        (
            "Chromosome Start End MajorCN MinorCN Copy_Number Cellular_Frequency",
            ["1 1 1000 3 0 3 0.4"],
            1,
            {(3, 0): 0.4, (1, 1): 0.6},
        ),
        (
            "chrom start end tcn.em lcn.em cf.em",
            ["1 1 1000 1 0 0.2", "2 1 1000 3 1 0.8", "3 1 1000 2 1 1"],
            0.8,
            {(1, 0): 0.25, (1, 1): 0.75},
        ),
        (
            "chromosome start end copyNumber majorAlleleCopyNumber minorAlleleCopyNumber",
            ["1 1 1000 3.32 2.3 1.02", "2 1 9000 2 1 1"],
            1,
            {(3, 1): 0.3, (2, 1): 0.7},
        ),
        ("chromosome start end cn", ["1 0 1000 5"], 1, {(3, 2): 1}),
    ],
)
def test_each_callers_way_of_stating_a_subclone(tmp_path, header, rows, purity, states):
    design = like_design(Calls(save(tmp_path / "t.txt", header, *rows)))
    assert design.clones[0].prevalence == purity
    simulate_counts(design, "GRCh38", tmp_path / "out")
    assert states_at(tmp_path / "out/truth", [("chr1", 500)])["chr1", 500] == pytest.approx(states)


def test_a_male_has_one_x_and_one_y(tmp_path):
    rows = (f"X {5 * MB} {90 * MB} 2 0", f"24 {5 * MB} {9 * MB} 1 0", f"1 1 {200 * MB} 1 1")
    truth = truth_of(tmp_path, Calls(save(tmp_path / "t.txt", "chr start end major minor", *rows)))
    found = states_at(truth, [("chrX", 9 * MB), ("chrX", 100 * MB), ("chrY", 6 * MB)])
    assert list(found.values()) == [{(2, 0): 1}, {(1, 0): 1}, {(1, 0): 1}]


def test_snvs_find_their_clones_and_multiplicities(tmp_path):
    """At purity 0.8, chr1 is 1+1 and chr2 is 3+0; a subclone with no copy-number change holds 30% of the cancer."""
    rng, lines, vafs = np.random.default_rng(1), [], {}
    groups = [
        ("chr1", 0.8 / 2),
        ("chr1", 0.24 / 2),
        ("chr2", 2.4 / 2.8),
        ("chr2", 0.8 / 2.8),
        ("chr2", 0.24 / 2.8),
    ]
    for number, (contig, vaf) in enumerate(groups * 100):
        alt, position = rng.binomial(300, vaf), 1_000 * (number + 1)
        lines.append(f"{contig}\t{position}\t.\tC\tT\t.\tPASS\t.\tAD\t{300 - alt},{alt}\n")
        vafs[contig, position] = vaf
    lines += ["chr3\t500\t.\tC\tT\t.\tPASS\t.\tAD\t9,9\n", "chr1\t7\t.\tC\tT\t.\tweak\t.\tAD\t9,9\n"]
    (tmp_path / "s.vcf").write_text(VCF + "".join(lines))
    rows = (f"chr1 1 {9 * MB} 1 1", f"chr2 1 {MB} 3 0", "chr3 1 1000 0 0")
    calls = Calls(save(tmp_path / "t.txt", "chr start end major minor", *rows), snvs=tmp_path / "s.vcf")
    truth = truth_of(tmp_path, calls, purity=0.8)
    assert [row["prevalence"] for row in table(truth / "clones.tsv")] == ["0.8", "0.24"]
    made = {(each.contig, each.pos): each.samples[0]["EVAF"] for each in variants(truth / "somatic.vcf.gz")}
    assert made == pytest.approx(vafs, abs=1e-5)


def test_a_junction_follows_its_subclonal_deletion(tmp_path):
    rows = (f"chr1 1 {MB} 1 1 1 NA NA NA", f"chr1 {MB + 1} {2 * MB} 1 1 0.6 1 0 0.4")
    (tmp_path / "sv.vcf").write_text(
        VCF + f"chr1\t{MB}\t.\tN\t<DEL>\t.\tPASS\tSVTYPE=DEL;END={2 * MB}\tGT\t0/1\n"
    )
    truth = truth_of(tmp_path, Calls(save(tmp_path / "t.txt", BATTENBERG, *rows), svs=tmp_path / "sv.vcf"))
    (junction,) = table(truth / "structural.bedpe")
    found = [junction[name] for name in ("end1", "end2", "type", "clone", "expected_fraction")]
    assert found == [str(MB), str(2 * MB + 1), "DEL", "sub1", "0.2"]
    assert {each.info["HAP"] for each in variants(truth / "structural.vcf.gz")} == {2}


@pytest.mark.parametrize("seed", range(5))
def test_junction_events_make_themselves_alone_and_move_no_copies(seed):
    draw, contigs = random.Random(seed), Contigs(["a", "b"], [MB, MB])
    places = [f"{draw.choice('ab')}:{position}" for position in draw.sample(range(10, MB, 10), 60)]
    events = [
        {
            "type": "junction",
            "positions": places[at : at + 2],
            "strands": draw.choice(["+-", "-+", "++", "--"]),
        }
        for at in range(0, 60, 2)
    ]
    design = Design.model_validate({"clones": [{"name": "t", "prevalence": 1, "events": events}]})
    tumour = grow_tumour(design, Host(contigs, np.array([contigs.span(0), contigs.span(1)])))
    made = Counter(
        frozenset((contigs.position_text(end.place), "-+"[end.keeps_left]) for end in ends)
        for ends in tumour.genomes[0].junctions().elements()
    )
    assert made == Counter(frozenset(zip(each["positions"], each["strands"], strict=True)) for each in events)
    assert (tumour.copy_numbers == 1).all()


def test_the_reads_follow_the_table_and_pass_verify(clonesmith, small_donor, tmp_path):
    rows = ("chr1 1 12000 2 1", "chr1 12001 27000 1 0", "chr2 1 21000 1 1", "chr9 1 5000 4 4")
    segments = save(tmp_path / "t.txt", "chr start end major minor", *rows)
    germline = variants(small_donor.vcf)[20]
    ref = small_donor.bases("chr2", 4_999, 5_000)
    (tmp_path / "calls.vcf").write_text(
        VCF
        + f"{germline.contig}\t{germline.pos}\t.\t{germline.ref}\t{germline.alts[0]}\t.\tPASS\t.\tAD\t9,9\n"
        + f"chr2\t5000\t.\t{ref}\t{'AC'[ref == 'A']}\t.\tPASS\t.\tAD\t9,9\n"
        + "chr1\t12000\t.\tN\tN]chr2:9000]\t.\tPASS\tSVTYPE=BND\tAD\t9,9\n"
        + "chr2\t14000\t.\tN\t<DUP>\t.\tPASS\tSVTYPE=DUP;END=17000\tAD\t9,9\n"
    )
    calls = ["--snvs", tmp_path / "calls.vcf", "--svs", tmp_path / "calls.vcf"]
    donor = ["--reference", small_donor.reference, "--vcf", small_donor.vcf]
    done = clonesmith("design", "--like", segments, *calls, *donor, "--normal-depth", 0, "--outdir", tmp_path)
    assert "1 of 2 small variants are left out" in done.stderr
    out = tmp_path / "out"
    clonesmith("simulate", "--design", tmp_path / "like.yaml", *small_donor.options, "--outdir", out)
    spans = (("chr1", 1_000, 11_000), ("chr1", 13_000, 26_000), ("chr2", 1_000, 20_000))
    three, one, two = (mean_depth(out / "tumour.bam", *span) for span in spans)
    assert (three / two, one / two) == pytest.approx((1.5, 0.5), rel=0.12)
    junctions = table(out / "truth/structural.bedpe")
    assert [(row["type"], int(row["support"]) > 5) for row in junctions] == [("TRA", True), ("DUP", True)]
    clonesmith("verify", out)


@pytest.mark.parametrize(
    ("header", "rows", "sample", "message"),
    [
        ("sample chr start end cn", ["a 1 0 9 2", "b 1 0 9 3"], None, "samples a, b; choose one"),
        ("sample chr start end cn", ["a 1 0 9 2"], "c", "samples a; choose one"),
        ("chr start end cn", ["1 0 90 2", "1 10 20 3"], None, "line 3: the segment lies inside another"),
        ("chr start end cn", ["1 0 90 5000"], None, "line 2: a copy number is above the limit"),
        ("chr start end cn", ["1 0 90 -1.5"], None, "line 2: a copy number is negative"),
        ("chr start end cn", ["1 0 90 NA"], None, "no segment with a copy number"),
        ("chr start end cn", ["1 0 90000 3"], None, "1:90000 is off the contig"),
        ("chr start end cn", ["7 0 90 3"], None, "no segment on the donor's reference"),
        (BATTENBERG, ["1 1 90 1 1 40 1 0 60"], None, "line 2: the share of cells is not from 0 to 1"),
    ],
)
def test_a_bad_table_is_refused(small_donor, tmp_path, header, rows, sample, message):
    with pytest.raises(ClonesmithError, match=message):
        like_design(
            Calls(save(tmp_path / "t.txt", header, *rows), sample), DonorLimits(small_donor.reference)
        )
