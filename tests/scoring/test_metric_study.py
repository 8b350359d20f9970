import numpy as np
import pandas as pd
import pytest
from scoring import plain_scores as plain

from clonesmith.errors import InputError
from clonesmith.scoring.candidates import measure
from clonesmith.scoring.metric_study import read_ranking, study_metrics
from clonesmith.scoring.scenarios import Guess, scenarios, trees

SCENARIOS = {(case.tree, case.mistake): case for case in scenarios()}


@pytest.fixture(scope="module")
def study():
    return study_metrics()


def test_30_trees_and_233_mistakes_that_keep_every_snv():
    assert (len(trees()), len(SCENARIOS)) == (30, 233)
    for case in SCENARIOS.values():
        assert case.truth.table.sum() == 1200 and case.guess.table.min() >= 0
        assert np.array_equal(case.guess.table.sum(axis=1), case.truth.table.diagonal())


@pytest.mark.parametrize(
    ("tree", "mistake", "shape", "sizes"),
    [
        ("t011", "split bottom", "0113", [400, 400, 200, 200]),
        ("t011", "merge bottom", "01", [400, 800]),
        ("t0113", "merge bottom", "011", [300, 300, 600]),
        ("t0122", "merge top", "011", [600, 300, 300]),
        ("t012", "wrong parent", "011", [400] * 3),
        ("t011", "wrong parent", "012", [400] * 3),
        ("t0113", "wrong parent", "0123", [300] * 4),
        ("t0122", "linear", "0123", [300] * 4),
        ("t012_25_25_50", "all in one", "0", [1200]),
        ("t0", "extra child", "01", [984, 216]),
    ],
)
def test_mistakes(tree, mistake, shape, sizes):
    guess = SCENARIOS[tree, mistake].guess
    assert ("".join(str(parent + 1) for parent in guess.parents), list(guess.table.sum(axis=0))) == (
        shape,
        sizes,
    )


def test_an_extra_cluster_takes_a_quarter_of_its_neighbours():
    guess = SCENARIOS["t0122", "extra intermediate"].guess
    assert list(guess.parents) == [-1, 0, 4, 4, 1]
    assert guess.table[0, 4] == 0 and guess.table[:, 4].sum() == 900 // 4


def whole_matrices(guess, truth):
    true, predicted = (np.repeat(side, guess.table[guess.table > 0]) for side in np.nonzero(guess.table))
    return plain.matrices(predicted, guess.parents), plain.matrices(true, truth.parents)


@pytest.mark.parametrize("mistake", ["merge top plus extra", "wrong parent", "split bottom"])
def test_metrics_against_whole_matrices(mistake):
    _, _, truth, guess = SCENARIOS["t01123", mistake]
    guess = Guess(guess.parents, guess.table // 20)
    predicted, true = whole_matrices(guess, truth)
    for challenge, x, y, official in [
        (2, predicted[0], true[0], plain.score_2(predicted[0], true[0])),
        (3, plain.block(*predicted), plain.block(*true), plain.score_3(predicted, true)),
    ]:
        (tn, fn), (fp, tp) = np.histogram2d(x.ravel(), y.ravel(), 2)[0]
        values = measure(truth, guess, challenge)
        del values["cF"]
        assert values == pytest.approx(
            {
                "MCC": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
                "Pearson": np.corrcoef(x.ravel(), y.ravel())[0, 1],
                "AUPR": plain.area(x, y),
                "AJSD": 1 - plain.divergence(x, y) / len(x) / 2 / np.log(2),
                "official": official,
            }
        )


def test_soft_metrics_against_drawn_noise():
    _, _, truth, guess = SCENARIOS["t0122", "merge top"]
    guess = Guess(guess.parents, guess.table // 3)
    (together, _), (true, _) = whole_matrices(guess, truth)
    noisy = abs(together - np.random.default_rng(1).beta(1, 4, together.shape)).round(2)
    np.fill_diagonal(noisy, 1)
    values = measure(truth, guess, 2, noise=0.2)
    expected = [
        np.corrcoef(noisy.ravel(), true.ravel())[0, 1],
        plain.area(noisy, true),
        plain.score_2(noisy, true),
    ]
    assert [values["Pearson"], values["AUPR"], values["official"]] == pytest.approx(expected, abs=0.015)


def test_clonal_fraction_tells_the_two_merges_apart(study):
    values = study.scores.set_index(["challenge", "tree", "mistake"]).sort_index().loc["3A", "t012"]
    assert values.loc["merge top", "Pearson"] == values.loc["merge bottom", "Pearson"]
    assert (values.loc["merge top", "cF"], values.loc["merge bottom", "cF"]) == (0, 1)


def test_the_papers_four_metrics_meet_its_conditions_and_clonal_fraction_does_not(study):
    met = study.conditions[study.conditions["challenge"].isin(["2A", "3A"])]
    assert len(met) == 8 and met[["MCC", "Pearson", "AUPR", "AJSD", "official"]].all(axis=None)
    assert not met["cF"].all()


def test_the_command_with_a_ranking(study, tmp_path, clonesmith):
    scores = study.scores[study.scores["challenge"] == "3A"]
    ranks = scores[["tree", "mistake"]].assign(rank=scores.groupby("tree")["AJSD"].rank(ascending=False))
    both = [ranks.assign(rater="same"), ranks.assign(rater="opposite", rank=9 - ranks["rank"])]
    pd.concat(both).assign(challenge="SC3").to_csv(tmp_path / "mine.csv", index=False)
    clonesmith("metrics", "--outdir", tmp_path / "out", "--ranking", tmp_path / "mine.csv")
    agreement = pd.read_csv(tmp_path / "out/agreement.tsv", sep="\t", index_col=[0, 1, 2])["spearman"]
    assert [agreement["3A", rater, "AJSD"] for rater in ("same", "opposite")] == pytest.approx([1, -1])
    assert set(agreement.index.get_level_values(0)) == {"3A", "3B"}
    assert "Agreement with your ranking" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("t01,wrong parent,1\n", "line 2: the study has no mistake"),
        ("t01,linear,1\n01,Linear,2\n", "line 3: this mistake is ranked twice"),
        ("t01,linear,\n", "ranks nothing"),
    ],
)
def test_bad_rankings(study, tmp_path, rows, message):
    (tmp_path / "r.csv").write_text("tree,mistake,rank\n" + rows)
    with pytest.raises(InputError, match=message):
        read_ranking(tmp_path / "r.csv", study.scores)
