"""Results files of reconstruction methods. Expected scores are worked out by hand."""

import gzip
import json
import zipfile

import pytest

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.reconstructions import Reconstruction
from clonesmith.scoring.joining import join
from clonesmith.scoring.score import score, score_answer
from clonesmith.scoring.truth_files import Call, build_truth, write_smchet_truth

PARENTS = {"trunk": None, "left": "trunk", "right": "trunk"}
SHARES = {"trunk": 0.8, "left": 0.4, "right": 0.2}
CLONES = ["trunk"] * 4 + ["left"] * 2 + ["right"] * 2
CALLS = [Call("chr1", 10 * n, "A", "T", clone, name=f"v{n}") for n, clone in enumerate(CLONES, 1)]
CLUSTER = {"trunk": 0, "left": 1, "right": 2}
PERFECT = {"1B": 1, "1C": 1, "2A": 1, "cF": 1}


@pytest.fixture
def truth(tmp_path):
    (tmp_path / "truth").mkdir()
    write_smchet_truth(tmp_path / "truth", CALLS, PARENTS, {"tumour": SHARES})
    return tmp_path / "truth"


def table(path, header, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in [header.split(), *rows]))
    return path


def answers(*arguments, **options):
    return {name: value for name, value in score(*arguments, **options).values.items() if value is not None}


def pyclone(path, calls=CALLS, spelling="{0.contig}:{0.position}:{0.ref}:{0.alt}"):
    header = (
        "mutation_id sample_id cluster_id cellular_prevalence cellular_prevalence_std cluster_assignment_prob"
    )
    rows = [(spelling.format(c), "T", CLUSTER[c.clone], SHARES[c.clone] / 0.8, 0.01, 1) for c in calls[::-1]]
    return table(path, header, rows)


@pytest.mark.parametrize(
    "spelling",
    ["{0.contig}:{0.position}:A:T", "1:{0.position}", "chr1_{0.position}", "1_{0.position}_a>t", "{0.name}"],
)
def test_pyclone_vi_is_joined_by_mutation_and_gives_ccf(truth, tmp_path, spelling):
    assert answers(truth, pyclone(tmp_path / "out.tsv", spelling=spelling)) == PERFECT


def test_a_given_purity_scales_the_ccfs_and_answers_1a(truth, tmp_path):
    values = answers(truth, pyclone(tmp_path / "out.tsv"), purity=0.4)
    assert values["1A"] == pytest.approx(0.6)
    assert values["1C"] == pytest.approx(1 - (4 * 0.4 + 2 * 0.2 + 2 * 0.1) / 8)


def test_left_out_and_unknown_mutations_are_counted(truth, tmp_path, clonesmith):
    path = pyclone(tmp_path / "out.tsv", [*CALLS[:6], CALLS[6]._replace(alt="G")])
    done = clonesmith("score", "--truth", truth, "--prediction", path, "--json")
    values = json.loads(done.stdout)
    assert values["mutations"] == {"joined": 6, "left_out": 2, "not_in_truth": 1}
    assert [values["1B"], values["1C"], values["2A"]] == pytest.approx([0.75, 1 - 2 * 0.2 / 8, 1])
    assert "2 calls are not placed" in done.stderr


def test_phyclone_with_its_tree_and_an_outlier(truth, tmp_path):
    header = "mutation_id clone_id cluster_id sample_id ccf clonal_prev"
    rows = [(c.name, CLUSTER[c.clone], n, "T", SHARES[c.clone] / 0.8, 0.25) for n, c in enumerate(CALLS)]
    path = table(tmp_path / "table.tsv", header, rows)
    (tmp_path / "tree.nwk").write_text("((1,2)0)root;\n")
    assert answers(truth, path) == PERFECT | {"3A": 1}
    # A chain is wrong about the 8 ordered pairs of left and right; the worse baseline gets 16 of 64 right.
    (tmp_path / "tree.nwk").write_text("(((2)1)0)root;\n")
    assert answers(truth, path)["3A"] == pytest.approx(0.5 + 0.5 * (56 - 16) / (64 - 16))
    table(path, header, [("v1", -1, 0, "T", 0, 0), *rows[1:]])
    assert score(truth, path).mutations["left_out"] == 1


def test_dpclust_from_any_of_its_files(truth, tmp_path):
    stem = tmp_path / "T_2000iters_1000burnin"
    info = [(1, 1.05, 4), (2, 0.5, 2), (4, 0.25, 2)]
    number = {"trunk": 1, "left": 2, "right": 4}
    places = [(1, c.position - 1, c.position) for c in CALLS]
    assigned = [(*place, number[clone], 1) for place, clone in zip(places, CLONES, strict=True)]
    likely = [(*row[:3], *(int(row[3] == n) for n in (1, 2, 4)), row[3]) for row in assigned[::-1]]
    columns = "chr start end prob.cluster.1 prob.cluster.2 prob.cluster.4 most.likely.cluster"
    paths = [
        table(stem.with_name(f"{stem.name}_{name}"), header, rows)
        for name, header, rows in [
            ("bestClusterInfo.txt", "cluster.no location no.of.mutations", info),
            (
                "bestConsensusAssignments.bed",
                "chr start end cluster likelihood",
                [*assigned, (1, 4, 5, "NA", "NA")],
            ),
            ("mutationClusterLikelihoods.bed", columns, likely),
        ]
    ]
    for path in paths:
        assert answers(truth, path) == pytest.approx(PERFECT | {"1C": 1 - 4 * 0.04 / 8, "2B": 1})


def test_phylowgs_uses_its_likeliest_tree_and_gives_prevalence(truth, tmp_path):
    populations = {str(n): {"cellular_prevalence": [share]} for n, share in enumerate([1, 0.8, 0.4, 0.2])}
    trees = {
        "0": {"llh": -90.0, "populations": populations, "structure": {"0": [1], "1": [2], "2": [3]}},
        "1": {"llh": -50.0, "populations": populations, "structure": {"0": [1], "1": [2, 3]}},
    }
    ssms = {f"s{n}": {"name": f"1_{call.position}"} for n, call in enumerate(CALLS)}
    (tmp_path / "x.summ.json.gz").write_bytes(
        gzip.compress(json.dumps({"trees": trees, "params": {}}).encode())
    )
    (tmp_path / "x.muts.json.gz").write_bytes(gzip.compress(json.dumps({"ssms": ssms}).encode()))
    members = {str(n + 1): {"ssms": [f"s{i}" for i in range(8) if CLUSTER[CLONES[i]] == n]} for n in range(3)}
    with zipfile.ZipFile(tmp_path / "x.mutass.zip", "w") as archive:
        archive.writestr("1.json", json.dumps({"mut_assignments": members}))
    assert answers(truth, tmp_path / "x.summ.json.gz") == PERFECT | {"1A": 1, "3A": 1}


def test_a_plain_table_of_several_samples_with_a_report(tmp_path, clonesmith):
    samples = {"R1": SHARES, "R2": {"trunk": 0.5, "left": 0.5, "right": 0.0}}
    write_smchet_truth(tmp_path, CALLS, PARENTS, samples)
    ccfs = {"R2": {"trunk": 1, "left": 0.8, "right": 0.002}, "R1": {"trunk": 1, "left": 0.5, "right": 0.25}}
    names = {"trunk": "<b>", "left": "L", "right": "R"}
    rows = [(c.name, sample, names[c.clone], ccfs[sample][c.clone]) for sample in ccfs for c in CALLS]
    path = table(tmp_path / "mine.tsv", "Mutation Sample Cluster CCF", rows)
    (tmp_path / "mine.nwk").write_text("((L)empty,R)<b>;")
    options = ["--tree", tmp_path / "mine.nwk", "--report", tmp_path / "r.html", "--json"]
    values = json.loads(clonesmith("score", "--truth", tmp_path, "--prediction", path, *options).stdout)
    assert values["samples"]["R1"] == {"1A": None, "1B": 1, "1C": 1, "cF": 1}
    assert values["samples"]["R2"] == pytest.approx({"1A": None, "1B": 1, "1C": 1 - 0.202 / 8, "cF": 1})
    assert values["3A"] == 1
    page = (tmp_path / "r.html").read_text()
    assert "<td>trunk</td><td>4</td><td>0</td><td>0</td>" in page
    assert page.count("<img") == 3 and "<b>" not in page
    with pytest.raises(UsageError, match="for each of R1, R2"):
        score(tmp_path, path, purity=0.5)


def test_a_sample_typed_two_ways_is_one(truth, tmp_path):
    rows = [(c.name, "Tumour" if n % 2 else "TUMOUR", c.clone, SHARES[c.clone]) for n, c in enumerate(CALLS)]
    assert answers(truth, table(tmp_path / "mine.tsv", "mutation sample cluster prevalence", rows)) == PERFECT


def test_scoring_in_memory():
    truth = build_truth(CALLS, PARENTS, {"tumour": SHARES})
    result = Reconstruction([call.name for call in CALLS], CLONES, {"": SHARES}, False, PARENTS, {"": 0.7})
    values = score_answer(truth, join(truth, result)).values
    assert values == pytest.approx(PERFECT | {"1A": 0.9, "3A": 1, "2B": None, "3B": None})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("v1", "T", 1, 1), ("v1", "T", 2, 1)], "line 3: v1 is in a second cluster"),
        ([("v1", "T", 1, 100)], "line 2: ccf is 100; give a fraction"),
        ([("chr9:1", "T", 1, 1)], "places none of the truth's calls"),
        ([("v1", "A", 1, 1), ("v1", "B", 1, 1)], "has the samples 'A', 'B', but the truth has one sample"),
        ([("", "T", 1, 1)], "line 2: mutation is ''"),
        ([], "no mutations"),
    ],
)
def test_bad_tables(truth, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        score(truth, table(tmp_path / "bad.tsv", "mutation sample cluster ccf", rows))


@pytest.mark.parametrize(("tree", "message"), [("(1)0;", "no node named '2'"), ("((1,2)0;", "not a Newick")])
def test_bad_trees(truth, tmp_path, tree, message):
    (tmp_path / "t.nwk").write_text(tree)
    with pytest.raises(InputError, match=message):
        score(truth, pyclone(tmp_path / "out.tsv"), tree=tmp_path / "t.nwk")
