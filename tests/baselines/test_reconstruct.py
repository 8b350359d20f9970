"""The baseline reconstruction, on counts drawn here from the textbook VAF."""

import json
from dataclasses import replace

import numpy as np
import pytest

from clonesmith.baselines.reconstruct import reconstruct, reconstruct_file, sum_rule_tree
from clonesmith.errors import InputError
from clonesmith.formats.pyclone import ReadCounts, read_counts
from clonesmith.scoring.score import score

HEADER = "mutation_id\tsample_id\tref_counts\talt_counts\tmajor_cn\tminor_cn\tnormal_cn\ttumour_content\n"
ROWS = "b\tR1\t30\t10\t2\t1\t2\t0.8\na\tR1\t25\t5\t1\t1\t2\t0.8\na\tR2\t20\t7\t1\t0\t2\t0.55\n"


def draw(groups, purity, depth, major=1, minor=1):
    """Groups of (SNVs, copies that carry them, prevalence in each sample), and each SNV's group."""
    rng, purity = np.random.default_rng(5), np.array(purity)
    sizes, copies, prevalences = map(np.array, zip(*groups, strict=True))
    vaf = (copies[:, None] * prevalences / (purity * (major + minor) + 2 * (1 - purity))).repeat(sizes, 0)
    alt, ref, ones = rng.poisson(depth * vaf), rng.poisson(depth * (1 - vaf)), np.ones(vaf.shape, int)
    ids, samples = [f"m{row}" for row in range(len(vaf))], [f"R{n + 1}" for n in range(len(purity))]
    counts = ReadCounts(ids, samples, ref, alt, major * ones, minor * ones, 2 * ones, purity)
    return counts, np.arange(len(sizes)).repeat(sizes)


def test_three_clusters_are_found_where_they_were_put():
    counts, truth = draw([(500, 1, [0.8]), (300, 1, [0.45]), (200, 1, [0.15])], [0.8], 200)
    answer = reconstruct(counts)
    assert answer.samples["R1"].prevalences == pytest.approx([0.8, 0.45, 0.15], abs=0.015)
    assert np.mean(answer.clusters == truth) > 0.98
    assert answer.coclustering.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("depth", [10, 60, 1000])
def test_noise_alone_makes_no_subclone(depth):
    assert reconstruct(draw([(2000, 1, [0.6])], [0.6], depth)[0]).samples["R1"].lineages == 1


def test_snvs_from_before_and_after_a_doubling_are_one_trunk():
    counts, _ = draw([(400, 2, [0.7]), (400, 1, [0.7]), (300, 1, [0.25])], [0.7], 200, 2, 2)
    sample = reconstruct(counts).samples["R1"]
    assert sample.prevalences == pytest.approx([0.7, 0.25], abs=0.02)
    assert sample.counts == pytest.approx([800, 300], abs=15)


def test_a_doubled_trunk_is_not_pulled_down_by_many_subclones():
    subclones = [(550, 1, [0.66]), (320, 1, [0.55]), (360, 1, [0.37]), (480, 1, [0.26]), (190, 1, [0.09])]
    counts, _ = draw([(400, 2, [0.93]), (1000, 1, [0.93]), *subclones], [0.93], 64, 2, 2)
    assert reconstruct(counts).samples["R1"].purity == pytest.approx(0.93, abs=0.06)


@pytest.mark.parametrize("given", [0.55, 1.0])
def test_the_purity_comes_from_the_snvs_when_the_given_one_is_wrong(given):
    counts, _ = draw([(800, 1, [0.6]), (400, 1, [0.2])], [0.6], 150)
    sample = reconstruct(replace(counts, purity=np.array([given]))).samples["R1"]
    assert (sample.purity, sample.lineages) == (pytest.approx(0.6, abs=0.015), 2)


def test_a_second_sample_parts_siblings_that_the_first_cannot():
    groups = [(300, 1, [0.8, 0.6]), (200, 1, [0.35, 0.5]), (200, 1, [0.35, 0.0])]
    counts, truth = draw(groups, [0.8, 0.6], 100)
    answer = reconstruct(counts)
    assert np.mean(answer.clusters == truth) > 0.98
    assert [sample.lineages for sample in answer.samples.values()] == [3, 2]


def test_vafs_that_follow_no_clusters_get_a_warning(caplog):
    counts, _ = draw([(300, 1, [0.8, 0.8])], [0.8, 0.8], 200)
    reconstruct(counts)
    assert not caplog.text
    alt = np.random.default_rng(1).integers(200, size=(300, 2))
    reconstruct(replace(counts, alt=alt, ref=200 - alt))
    assert "of the SNVs fit no cluster" in caplog.text


@pytest.mark.parametrize(
    ("prevalences", "parents"),
    [
        ([[0.9], [0.6], [0.5]], [-1, 0, 1]),
        ([[0.9, 0.9], [0.6, 0.1], [0.2, 0.4]], [-1, 0, 0]),
        ([[0.9, 0.9], [0.6, 0.3], [0.2, 0.5], [0.4, 0.1]], [-1, 0, 0, 1]),
    ],
)
def test_children_fit_inside_their_parent_in_every_sample(prevalences, parents):
    assert sum_rule_tree(np.array(prevalences)).tolist() == parents


@pytest.mark.parametrize(
    "rows",
    [
        "a\tT\t5\t5\t1\t1\t2\t1\n",
        "a\tT\t0\t0\t0\t0\t0\t0\nb\tT\t0\t0\t1\t1\t2\t0\n",
        "a\tT\t0\t9000000\t900\t0\t2\t1\nb\tT\t9000000\t0\t1\t1\t1\t1\n",
        "a\tT\t5\t5\t1\t1\t2\t1\nb\tT\t9\t2\t1\t1\t2\t1\nb\tU\t9\t0\t1\t1\t2\t0\n",
    ],
)
@pytest.mark.filterwarnings("error")
def test_extreme_counts_still_get_a_whole_answer(tmp_path, rows):
    (tmp_path / "in.tsv").write_text(HEADER + rows)
    answer = reconstruct_file(tmp_path / "in.tsv", tmp_path / "out")
    assert answer.coclustering.sum(axis=1) == pytest.approx(1)
    assert all(0 <= sample.purity <= 1 for sample in answer.samples.values())


@pytest.mark.parametrize("samples", [1, 3])
def test_the_command_answers_all_seven_parts(clonesmith, tmp_path, samples):
    shares = [(0.8, 0.45, 0.15), (0.6, 0.1, 0), (0.7, 0.6, 0.5)][:samples]
    design = {
        "clones": [
            {"name": name, "parent": parent, "events": [{"type": "snvs", "count": 150}]}
            for name, parent in (("a", None), ("b", "a"), ("c", "b"))
        ],
        "samples": [
            {"name": f"R{n}", "depth": 300, "prevalence": dict(zip("abc", each, strict=True))}
            for n, each in enumerate(shares)
        ],
    }
    (tmp_path / "design.yaml").write_text(json.dumps(design))
    clonesmith("simulate", "--design", tmp_path / "design.yaml", "--counts-only", "--outdir", tmp_path)
    clonesmith("reconstruct", "--input", tmp_path / "counts.tsv", "--outdir", tmp_path / "answer")
    scores = score(tmp_path, tmp_path / "answer").values
    assert set(scores) == {"1A", "1B", "1C", "2A", "2B", "3A", "3B", "cF"}
    assert min(scores.values()) > 0.95


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROWS,
        "\ufeffMy tumour\n\n" + (HEADER.upper() + ROWS).replace("\t", ",").replace("\n", "\r\n"),
        (HEADER + ROWS).replace("\t", ";").replace(".", ",") + ";;;;;;;\n",
        HEADER.replace("alt_counts", "var_counts").replace("tumour", "tumor") + ROWS.replace("30", "30.0"),
    ],
)
def test_counts_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "in.tsv").write_bytes(text.encode())
    counts = read_counts(tmp_path / "in.tsv")
    assert (counts.ids, counts.samples, counts.purity.tolist()) == (["b", "a"], ["R1", "R2"], [0.8, 0.55])
    assert (counts.ref.tolist(), counts.alt.tolist()) == ([[30, 0], [25, 20]], [[10, 0], [5, 7]])
    assert counts.minor[1].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no mutations"),
        (HEADER.replace("minor_cn", "other") + ROWS, "no column named 'minor_cn'"),
        (HEADER + ROWS.replace("25", "-1"), "line 3: ref_counts is '-1', not a whole number"),
        (HEADER + ROWS.replace("a\tR1", "b\tR1"), "line 3: mutation_id is 'b', which this sample already"),
        (HEADER + ROWS.replace("2\t1\t2", "1\t2\t2"), "line 2: minor_cn is '2', more than major_cn"),
        (HEADER + ROWS.replace("0.55", "55"), "line 4: tumour_content is '55', but must be a fraction"),
        (HEADER + ROWS.replace("0.8", "0.7", 1), "line 3: tumour_content is '0.8', unlike"),
        (HEADER + ROWS.replace("R2", "../R2"), "'../R2' cannot be part of a file's name"),
    ],
)
def test_bad_counts_are_refused_and_nothing_is_written(tmp_path, text, message):
    (tmp_path / "in.tsv").write_text(text)
    with pytest.raises(InputError, match=message):
        reconstruct_file(tmp_path / "in.tsv", tmp_path / "out")
    assert not (tmp_path / "out").exists()
