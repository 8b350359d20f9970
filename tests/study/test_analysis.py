"""Padding, scaling, ranking, trends and regression, on scores whose answers are known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from clonesmith.scoring.answers import Answer, Composition
from clonesmith.study.padding import pad
from clonesmith.study.ranking import rank_methods
from clonesmith.study.regression import regress
from clonesmith.study.results import tidy_scores
from clonesmith.study.trends import gain_per_doubling, with_change

RUN = {
    **{"tumour": "a", "depth": 128, "snv_caller": "perfect", "cna_caller": "truth", "cna_depth": "same"},
    **{"cna_error": "none", "method": "m", "status": "ok", "lineages": 3},
}


def run(score, part="2A", **labels):
    fields = RUN | labels
    derived = {"perfect": fields["snv_caller"] == "perfect", "effective_depth": fields["depth"]}
    return derived | fields | {"scores": {part: score}}


def tidy(runs, part="2A"):
    return tidy_scores(runs).query("subchallenge == @part")


def test_padding_adds_one_cluster_at_prevalence_zero_beside_the_tree(tmp_path):
    part = Composition(0.8, 2, np.array([2, 1]), np.array([0.8, 0.3]))
    memberships = np.array([[1, 0], [0.6, 0.4], [0, 1]])
    padded = pad(Answer({"t": part}, np.array([0, 0, 1]), np.array([-1, 0]), memberships), 3, 2, tmp_path)
    assert padded.clusters.tolist() == [0, 0, 1, 2, 2] and padded.parents.tolist() == [-1, 0, -1]
    assert padded.coclustering.tolist() == [[1, 0, 0], [0.6, 0.4, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]]
    after = padded.samples["t"]
    assert (after.purity, after.lineages) == (0.8, 2)
    assert (after.counts.tolist(), after.prevalences.tolist()) == ([2, 1, 2], [0.8, 0.3, 0])


def test_padded_matrices_keep_the_missed_snvs_together_and_unrelated(tmp_path):
    (together := tmp_path / "a").write_text("1 0.25\n0.25 1\n")
    (ancestry := tmp_path / "b").write_text("0\t0.75\n0\t0\n")
    padded = pad(Answer(coclustering=together, ancestry=ancestry), 2, 2, tmp_path)
    assert np.loadtxt(padded.coclustering).tolist() == [[1, 0.25, 0, 0], [0.25, 1, 0, 0], *[[0, 0, 1, 1]] * 2]
    assert np.loadtxt(padded.ancestry).tolist() == [[0, 0.75, 0, 0], *[[0] * 4] * 3]


def test_scores_are_scaled_to_each_tumours_best_ideal_run_and_capped():
    cases = [
        (run(0.8, method="best"), 1),
        (run(0.6), 0.75),
        (run(0.4, depth=8), 0.5),
        (run(0.9, depth=64), 1),
        (run(0.95, snv_caller="real"), 1),
        (run(0.99, cna_error="gain-20"), 1),
        (run(0.5, tumour="b"), 1),
        (run(0.2, tumour="b", depth=8), 0.4),
        (run(0.6, tumour="patient", snv_caller="real"), 1),
        (run(0.3, tumour="patient", snv_caller="real", depth=8), 0.5),
    ]
    scores = tidy([one for one, _ in cases])
    assert list(scores["scaled"]) == pytest.approx([scaled for _, scaled in cases])
    assert list(scores["score"]) == [one["scores"]["2A"] for one, _ in cases]
    assert scores[["cna_error", "cna_share"]].iloc[5].tolist() == ["gain", 0.2]


def test_without_an_ideal_score_nothing_is_scaled():
    assert tidy([run(None, status="failed"), run(0.4, depth=8)])["scaled"].isna().all()


def test_pairing_tells_apart_methods_whose_own_intervals_overlap():
    levels = np.linspace(0.2, 0.8, 30)
    runs = [
        run(level + edge, tumour=f"t{n}", method=method)
        for (n, level), (method, edge) in product(enumerate(levels), {"worse": 0, "better": 0.02}.items())
    ]
    better, worse = rank_methods(tidy(runs)).itertuples()
    assert (better.method, better.rank, better.share_best, worse.rank) == ("better", 1, 1, 2)
    assert (worse.gap_low, worse.gap, worse.gap_high) == pytest.approx([-0.02] * 3)
    reach = 1.96 * levels.std() / np.sqrt(30)
    assert (worse.low, worse.high) == pytest.approx((0.5 - reach, 0.5 + reach), abs=0.006)


def test_a_failure_ranks_as_zero_and_a_missing_input_counts_against_nobody():
    runs = [
        *(run(0.9, method="flaky"), run(None, method="flaky", depth=64, status="timeout")),
        *(run(0.5, method="steady"), run(0.5, method="steady", depth=64)),
        *(run(None, method=method, depth=8, status="no input") for method in ("flaky", "steady")),
    ]
    ranking = rank_methods(tidy(runs))[["method", "runs", "failures", "mean"]]
    assert ranking.to_numpy().tolist() == [["steady", 2, 0, 0.5], ["flaky", 2, 1, 0.45]]


def test_trends_find_a_slope_a_plateau_and_an_errors_harm():
    curve = {8: 0.7, 16: 0.8, 32: 0.9, 64: 1, 128: 1, 256: 1}
    runs = [run(score, depth=depth) for depth, score in curve.items()]
    runs += [run(score - 0.3, depth=depth, cna_error="ploidy") for depth, score in curve.items()]
    gains = gain_per_doubling(tidy(runs))
    assert gains == pytest.approx(
        {"all": np.polyfit(range(6), [*curve.values()], 1)[0], "below": 0.1, "above": 0}
    )
    assert list(with_change(tidy(runs))["change"]) == pytest.approx([-0.3] * 6)


EFFECTS = {
    **{"intercept": 1.2, "tumour=t1": -0.5, "depth=32": -0.6, "depth=8": -1.4, "snv_caller=real": -0.3},
    **{"cna_error=ploidy": -0.8, "method=new": 0.4},
    **{"cna_error=ploidy : method=new": 0.6},
}


@pytest.mark.parametrize("part", ["2A", "1B"])
def test_the_regression_recovers_known_coefficients(part):
    random = np.random.default_rng(1)
    levels = {
        "tumour": ["t0", "t1"],
        "depth": [8, 32, 128],
        "snv_caller": ["perfect", "real"],
        "cna_error": ["none", "ploidy"],
        "method": ["old", "new"],
    }
    runs = []
    for cell in [*product(*levels.values())] * 15:
        labels = dict(zip(levels, cell, strict=True))
        present = {"intercept", *(f"{key}={value}" for key, value in labels.items())}
        mean = expit(sum(size for term, size in EFFECTS.items() if set(term.split(" : ")) <= present))
        score = random.beta(50 * mean, 50 * (1 - mean)) if part == "2A" else random.binomial(40, mean) / 40
        runs.append(run(score, part, lineages=39, **labels))
    scores = tidy(runs, part).assign(scaled=lambda table: table["score"])
    fitted = regress(scores).query("subchallenge == @part").set_index("term")
    expected = pd.Series(EFFECTS | ({"log precision": np.log(50)} if part == "2A" else {}))
    errors = fitted["standard_error"][expected.index]
    assert (errors < 0.07).all()
    assert ((fitted["estimate"][expected.index] - expected).abs() < 3 * errors).all()
    # Each of nine absent interactions passes by chance one time in twenty.
    assert len(fitted) <= len(expected) + 2


def test_a_model_that_cannot_be_fitted_says_why():
    notes = regress(tidy_scores([run(0.5), run(0.4, depth=8), run(1, "1B", depth=16)])).set_index(
        "subchallenge"
    )
    assert notes["note"][["1A", "1B", "2A"]].tolist() == [
        "not fitted: there are no scores",
        "not fitted: the scores do not vary",
        "not fitted: there are too few runs",
    ]
