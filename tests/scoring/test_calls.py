"""Scoring a caller against a small truth whose every outcome is known."""

import csv
import gzip
import json

import numpy as np
import pytest
from scipy.stats import binomtest

from clonesmith.errors import InputError, UsageError
from clonesmith.scoring.accuracy import proportion
from clonesmith.scoring.answers import Site
from clonesmith.scoring.calls import CallOptions, compare_calls, score_calls
from clonesmith.scoring.normalise import Normaliser

#            1        10        20        30
SEQUENCE = "GATTACGGCTCACACACAGTTCGATGCCTAGGATC"
COLUMNS = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"
TRUTH = [  # position, ref, alt, clone, then expected VAF and alternate reads in R1 and in R2
    (2, "A", "G", "trunk", 0.4, 12, 0.25, 7),
    (5, "A", "T", "trunk", 0.4, 14, 0.25, 8),
    (7, "G", "T", "sub%3B1", 0.15, 4, 0, 0),
    (10, "TCA", "T", "trunk", 0.4, 9, 0.25, 6),
    (22, "CG", "TT", "sub%3B1", 0.15, 5, 0, 0),
    (30, "A", "C", "sub%3B1", 0.15, 0, 0, 0),
]
JUNCTIONS = [
    "chr1 999 1000 chr1 5000 5001 j1 . + - DEL",
    "chr1 8999 9000 chr2 299 300 j2 . + + TRA",
    "chr2 999 1000 chr2 1999 2000 j3 . + + INV",
    "chr2 1000 1001 chr2 2000 2001 j4 . - - INV",
]


def tabbed(lines):
    return "".join(line.replace(" ", "\t") + "\n" for line in lines)


def make_truth(tmp_path, samples):
    folder = tmp_path / "run" / "truth"
    folder.mkdir(parents=True)
    (tmp_path / "ref.fa").write_text(f">chr1\n{SEQUENCE}\n")
    run = {"format_version": 1, "inputs": {"reference": {"path": str(tmp_path / "ref.fa")}}}
    (folder / "run.json").write_text(json.dumps(run))
    records = [" ".join([COLUMNS, *samples, "normal"])]
    for number, (position, ref, alt, clone, *seen) in enumerate(TRUTH, 1):
        values = [f"0.5:{seen[2 * n]}:20,{seen[2 * n + 1]}" for n in range(len(samples))]
        fixed = f"chr1 {position} v{number} {ref} {alt} . PASS CLONE={clone};HAP=1 CP:EVAF:AD"
        records.append(" ".join([fixed, *values, "0:0:30,0"]))
    (folder / "somatic.vcf.gz").write_bytes(gzip.compress(tabbed(records).encode()))
    clones = ["clone parent sample prevalence"]
    for sample, (trunk, sub) in zip(samples, [(0.8, 0.3), (0.5, 0)], strict=False):
        clones += [f"trunk  {sample} {trunk}", f"sub;1 trunk {sample} {sub}"]
    (folder / "clones.tsv").write_text(tabbed(clones))
    header = "#chrom1 start1 end1 chrom2 start2 end2 name score strand1 strand2 type clone sample"
    rows = [f"{junction} trunk {sample} 0.4 9" for junction in JUNCTIONS for sample in samples]
    (folder / "structural.bedpe").write_text(tabbed([f"{header} expected_fraction support", *rows]))
    return folder.parent


@pytest.fixture
def truth(tmp_path):
    return make_truth(tmp_path, ["tumour"])


def caller(path, *records, samples="NORMAL TUMOR"):
    lines = [record if "AD" in record else f"{record} AD 30,0 15,5" for record in records]
    path.write_text(tabbed(["##fileformat=VCFv4.2", f"{COLUMNS} {samples}", *lines]))
    return path


@pytest.fixture
def calls(tmp_path):
    return caller(
        tmp_path / "mine.vcf",
        "1 2 . AT GT . PASS .",  # padded
        "1 5 . A T . weak .",
        "1 7 . G T,C . PASS . AD 30,0,0 10,6,4",
        "1 16 . ACAG AG . . .",  # the far end of the repeat
        "1 22 . C T . PASS .",  # half of the MNV
        "1 33 . A G . germline .",
    )


def overall(scores, callset=None):
    rows = [row for row in scores.accuracy if row.by == "all" and callset in (None, row.callset)]
    return {row.type: (row.truth, row.found, row.calls - row.true_calls) for row in rows}


def test_the_command(truth, calls, tmp_path, clonesmith):
    out = tmp_path / "out"
    printed = json.loads(
        clonesmith("score-calls", "--truth", truth, "--vcf", calls, "--outdir", out, "--json").stdout
    )
    assert [printed["mine"]["SNV"][key] for key in ("recall", "precision")] == pytest.approx([2 / 4, 2 / 3])
    with open(out / "variants.tsv") as file:
        rows = [list(row.values()) for row in csv.DictReader(file, delimiter="\t")]
    assert [(row[1], row[2], row[4], row[7], row[-1]) for row in rows] == [
        ("true", "SNV", "2", "trunk", ""),
        ("missed", "SNV", "5", "trunk", "filtered: weak"),
        ("true", "SNV", "7", "sub;1", ""),
        ("true", "indel", "10", "trunk", ""),
        ("true", "MNV", "22", "sub;1", ""),
        ("missed", "MNV", "23", "sub;1", ""),
        ("missed", "SNV", "30", "sub;1", ""),
        ("false", "SNV", "7", "", ""),
    ]
    assert (out / "truth.1C.txt").read_text() == "1\t1\t0.8\n2\t2\t0.3\n3\t1\t0\n"
    assert (
        (out / "truth.scoring.vcf")
        .read_text()
        .endswith(tabbed(["1 7 . G C . PASS . AD 10,4 False", "1 22 v5 C T . PASS . AD 15,5 True"]))
    )
    assert "0.500 (0.150-0.850)" in (out / "report.html").read_text()


def test_strata(truth, calls):
    rows = {(row.by, row.group): row for row in compare_calls(truth, [calls]).accuracy if row.type == "SNV"}
    assert (rows["clone", "sub;1"].truth, rows["clone", "sub;1"].found) == (2, 1)
    assert (rows["vaf", "0.3-0.5"].truth, rows["vaf", "0.3-0.5"].found) == (2, 1)
    assert (rows["vaf", "0.2-0.3"].calls, rows["vaf", "0.2-0.3"].true_calls) == (2, 1)  # 5/20 and 4/14
    assert (rows["reads", "0"].truth, rows["reads", "0"].found) == (1, 0)


def test_options(truth, calls, tmp_path):
    assert overall(compare_calls(truth, [calls], CallOptions(include_filtered=True)))["SNV"] == (4, 3, 2)
    (tmp_path / "r.bed").write_text("chr1\t1\t5\n")
    assert overall(compare_calls(truth, [calls], CallOptions(regions=tmp_path / "r.bed"))) == {
        "SNV": (2, 1, 0)
    }


def test_indels_match_by_repeat_unit_without_a_reference(truth, calls, tmp_path, caplog):
    (tmp_path / "ref.fa").unlink()
    other = caller(tmp_path / "other.vcf", "1 18 . AGT A . PASS .")
    scores = compare_calls(truth, [calls, other])
    assert (overall(scores, "mine")["indel"], overall(scores, "other")["indel"]) == ((1, 1, 0), (1, 0, 1))
    assert "give --reference" in caplog.text


def test_the_union_of_two_callers(truth, calls, tmp_path):
    other = caller(tmp_path / "other.vcf", "chr1 5 . A T . PASS .", "chr1 7 . G C . PASS .")
    scores = compare_calls(truth, [calls, other])
    assert overall(scores, "union")["SNV"] == (4, 3, 1)
    assert [call[:5] for call in scores.snvs] == [
        ("1", 2, "A", "G", "trunk"),
        ("1", 5, "A", "T", "trunk"),
        ("1", 7, "G", "C", None),
        ("1", 7, "G", "T", "sub;1"),
        ("1", 22, "C", "T", "sub;1"),
    ]


def test_structural_variants_by_breakpoint_distance(truth, tmp_path):
    path = caller(
        tmp_path / "sv.vcf",
        "chr1 1030 . N <DEL> . PASS SVTYPE=DEL;END=5000",
        "chr1 1001 . N <DUP> . PASS SVTYPE=DUP;END=5000",  # the right place, the wrong way round
        "chr2 300 a N N]chr1:9000] . PASS SVTYPE=BND;MATEID=b",
        "chr1 9002 b N N]chr2:301] . PASS SVTYPE=BND;MATEID=a",
        "chr2 1000 . N <INV> . PASS SVTYPE=INV;END=2000",
    )
    scores = compare_calls(truth, [path])
    assert overall(scores)["SV"] == (4, 4, 1)
    assert [o.distance for o in scores.outcomes["sv"] if o.status == "true"] == [30, 0, 0, 0]
    assert overall(compare_calls(truth, [path], CallOptions(sv_distance=29)))["SV"] == (4, 3, 2)


def test_several_samples(tmp_path):
    truth = make_truth(tmp_path, ["R1", "R2"])
    records = ["1 2 . A G . PASS . AD 9,9 8,4 9,0", "1 7 . G T . PASS . AD 9,3 9,0 9,0"]
    joint = caller(tmp_path / "joint.vcf", *records, samples="R1 R2 blood")
    assert [call.counts for call in compare_calls(truth, [joint]).snvs] == [
        ((9, 9), (8, 4)),
        ((9, 3), (9, 0)),
    ]
    assert overall(compare_calls(truth, [joint], CallOptions(sample="R2")))["SNV"] == (2, 1, 0)
    pair = caller(tmp_path / "pair.vcf", "1 7 . G T . PASS .", samples="blood R2")
    assert overall(compare_calls(truth, [pair]))["SNV"] == (2, 0, 1)
    with pytest.raises(UsageError, match="the truth has R1, R2"):
        compare_calls(truth, [pair], CallOptions(sample="R3"))


def test_an_empty_call_set(truth, tmp_path):
    scores = score_calls(truth, [caller(tmp_path / "none.vcf")], tmp_path / "out")
    assert overall(scores) == {"SNV": (4, 0, 0), "MNV": (2, 0, 0), "indel": (1, 0, 0), "SV": (4, 0, 0)}


def test_the_truth_is_never_overwritten(truth, calls):
    with pytest.raises(UsageError, match="would overwrite"):
        score_calls(truth, [calls], truth / "truth")


def test_calls_on_another_reference(truth, tmp_path):
    records = [f"1 {n} . {'C' if base == 'A' else 'A'} N . PASS ." for n, base in enumerate(SEQUENCE, 1)]
    with pytest.raises(InputError, match="35 of 35 REF alleles are not those of"):
        score_calls(truth, [caller(tmp_path / "other.vcf", *records)], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_normalised_indels_are_equal_exactly_when_they_give_the_same_sequence(tmp_path):
    random = np.random.default_rng(3)
    sequence = "G" + "".join(random.choice(list("AC"), 40)) + "A" * 450 + "G"
    (tmp_path / "ref.fa").write_text(f">1\n{sequence}\n")
    normaliser = Normaliser(tmp_path / "ref.fa")
    pairs = set()
    for start in random.integers(1, [40] * 1500 + [480] * 100):
        removed, added = sequence[start : start + random.integers(1, 5)], ""
        if random.random() < 0.5:
            removed, added = "", "".join(random.choice(list("AC"), len(removed)))
        before, rest = sequence[start - 1], sequence[start + len(removed) :]
        after = rest[: random.integers(3)]
        (change,) = normaliser.changes(Site("1", start, before + removed + after, before + added + after))
        pairs.add((change, sequence[:start] + added + rest))
    assert len(pairs) == len({change for change, _ in pairs}) == len({edited for _, edited in pairs}) > 100


@pytest.mark.parametrize(("hits", "total"), [(0, 7), (3, 11), (40, 40)])
def test_intervals_are_wilsons(hits, total):
    assert proportion(hits, total)[1:] == pytest.approx(binomtest(hits, total).proportion_ci(method="wilson"))


def test_no_index_is_left_beside_the_reference(tmp_path):
    (tmp_path / "ref.fa").write_text(">1\nGCAAAT\n")
    (change,) = Normaliser(tmp_path / "ref.fa").changes(Site("1", 4, "AA", "A"))
    assert change[1:] == (3, "A", "")
    assert [path.name for path in tmp_path.iterdir()] == ["ref.fa"]
