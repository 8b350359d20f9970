"""The exact sums, against reference values, a plain restatement of the model, and simulation."""

import json
import math
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from clonesmith.errors import UsageError
from clonesmith.tmb.cohort import Cohort, load_cohorts, tcga_cohorts
from clonesmith.tmb.model import WES, Noise, panel_cutoff
from clonesmith.tmb.predict import predict
from clonesmith.tmb.response import Response
from clonesmith.tmb.simulate import Sampling, Simulation

EXPECTED = pd.read_csv(Path(__file__).with_name("expected.tsv"), sep="\t", dtype={"panel_mb": str})
KEYS, MEASURES = list(EXPECTED)[:4], list(EXPECTED)[4:]
GRID = [
    word
    for key in KEYS
    for word in ("--" + key.replace("_", "-"), ",".join(map(str, EXPECTED[key].unique())))
]
SMALL = Cohort.of("small", [0, 30, 30, 200, 356, 900])


def differences(done):
    rows = pd.DataFrame(json.loads(done.stdout)["rows"])
    rows["panel_mb"] = [size if size == WES else f"{size:g}" for size in rows["panel_mb"]]
    gaps = (rows.set_index(KEYS)[MEASURES] - EXPECTED.set_index(KEYS)).abs()
    assert gaps.shape == (180, 7)
    assert gaps.notna().all(axis=None)
    return gaps


def test_all_reference_rows_match(clonesmith, shared):
    counts = shared / "data/tmb/tcga_mutation_counts.tsv"
    assert (
        differences(clonesmith("tmb", "predict", "--counts", counts, *GRID, "--json")).max(axis=None) < 1e-9
    )


def test_built_in_cohorts_come_close_to_the_full_counts(clonesmith):
    gaps = differences(clonesmith("tmb", "predict", *GRID, "--json"))
    assert gaps[["selected", "OPA"]].max(axis=None) < 0.002
    assert gaps.loc[["LUAD", "LUSC"]].max(axis=None) < 0.005


def test_built_in_quantiles_are_those_of_the_public_counts(shared):
    table = pd.read_csv(shared / "data/tmb/tcga_mutation_counts.tsv", sep="\t")
    assert set(tcga_cohorts()) == set(table["cohort"])
    levels = np.linspace(0.001, 0.999, 500)
    for name, counts in table.groupby("cohort")["mutations"]:
        cohort = tcga_cohorts()[name]
        assert cohort.patients == len(counts)
        assert (cohort.mutations == np.quantile(counts, levels + 1e-9, method="inverted_cdf")).all()


def test_one_cell_is_one_flat_object_and_undefined_is_null(clonesmith):
    done = clonesmith("tmb", "predict", "--cohort", "uvm", "--panel-mb", "wes", "--threshold", 500, "--json")
    cell = json.loads(done.stdout)
    assert list(cell)[:11] == list(EXPECTED)
    assert (cell["selected"], cell["NPA"], cell["PPV"], cell["cutoff"]) == (0, 1, None, 17800)


@pytest.mark.parametrize(("lam", "c0", "exome_mb"), [(1, 0.5, 35.6), (0, 2, 30), (25, 0.1, 50)])
def test_constants_enter_as_the_model_says(lam, c0, exome_mb):
    def chance(count):
        mean = 0.8 * count / exome_mb
        return sum(
            math.exp(-lam) * lam**j / math.factorial(j) * (1 - NormalDist(mean + j, c0 + mean**0.5).cdf(8.5))
            for j in range(120)
        )

    cohort = Cohort.of("small", SMALL.mutations, exome_mb)
    (cell,) = predict([cohort], [0.8], [10], [Response("step_70_10", 5)], Noise(lam, c0))
    chances = [chance(count) for count in SMALL.mutations]
    responses = [0.7 if count / exome_mb >= 5 else 0.1 for count in SMALL.mutations]
    assert cell.cutoff == 9
    assert cell.selected == pytest.approx(np.mean(chances), abs=1e-12)
    assert pytest.approx(np.average(responses, weights=chances), abs=1e-12) == cell.ORR


def test_whole_products_do_not_slip_by_rounding():
    assert 1.16 * 25 < 29
    assert panel_cutoff(25, 1.16) == 30
    assert predict([SMALL], [WES], [10])[0].selected == pytest.approx(2 / 6)  # 356 is exactly 10 per Mb


def test_top_share_keeps_patients_tied_at_the_threshold():
    for tied in range(1, 200):
        cohort = Cohort.of("ties", [0] * 7 + [tied] * 3)
        assert predict([cohort], [WES], ["top20"])[0].selected == pytest.approx(0.3)


def test_a_gamma_without_a_rate_is_one_half_at_its_threshold():
    (cell,) = predict([Cohort.of("one", [356])], [1], [3], [Response("gamma_10", 10)])
    assert pytest.approx(0.5) == cell.ORR


def test_smoothing_matches_scipys_kernel_estimate():
    counts = np.random.default_rng(1).lognormal(4, 1, 80).round()
    kernel = stats.gaussian_kde(np.log1p(counts))
    for cell in predict([Cohort.of("c", counts).smoothed()], [WES], [1, 3, 10]):
        above = kernel.integrate_box_1d(np.log1p(cell.threshold * 35.6), np.inf)
        assert cell.selected == pytest.approx(above, abs=3e-4)


def test_a_pool_weighs_cohorts_by_their_patients():
    lung, small, both = predict(load_cohorts(["LUAD", "UVM", "LUAD+UVM"]), [1], [6])
    assert both.selected == pytest.approx((516 * lung.selected + 80 * small.selected) / 596, abs=1e-3)


@pytest.mark.parametrize("name", ["LUAD", "PRAD", "DLBC"])
@pytest.mark.parametrize(("panel", "threshold"), [(0.5, 6), (1.3, "top20"), (WES, 3)])
def test_simulation_agrees_with_prediction(name, panel, threshold):
    (cohort,) = load_cohorts([name])
    sampling = Sampling(replicates=400_000 // cohort.patients, seed=3)
    drawn = Simulation(cohort, panel, threshold, Response("step_80_20"), sampling)
    (exact,) = predict([cohort], [panel], [threshold], [Response("step_80_20")])
    summary = drawn.summary()
    for simulated, expected, size in (
        (summary.selected, exact.selected, drawn.selected.size),
        (summary.ORR, exact.ORR, drawn.selected.sum()),
    ):
        assert abs(simulated - expected) < 4 * math.sqrt(expected * (1 - expected) / size)


def test_regression_is_least_squares_and_shows_the_artefact():
    low, high = (Simulation(cohort, 1.0) for cohort in load_cohorts(["THCA", "LUAD"]))
    fits = [stats.linregress(x, y) for x, y in zip(high.true_tmb, high.tmb, strict=True)]
    assert high.summary().slope == pytest.approx(np.mean([fit.slope for fit in fits]))
    assert high.summary().intercept == pytest.approx(np.mean([fit.intercept for fit in fits]))
    assert high.summary().r_squared == pytest.approx(np.mean([fit.rvalue**2 for fit in fits]))
    assert low.summary().slope_sd > 3 * high.summary().slope_sd
    assert low.summary().reverse_slope < 0.5 < high.summary().reverse_slope
    assert high.summary(against=1.0).slope < 0.95  # an independent reading, whose noise flattens the line


def test_readings_depend_on_the_seed_alone(clonesmith, tmp_path):
    def readings(cohorts, seed):
        options = ("--panel-mb", 1, "--replicates", 2, "--seed", seed, "--readings", tmp_path / "r.tsv")
        clonesmith("tmb", "simulate", "--cohort", cohorts, *options)
        return [line for line in (tmp_path / "r.tsv").read_text().splitlines() if line.startswith("UVM")]

    first = readings("UVM", 1)
    assert len(first) == 160
    assert first == readings("ACC,UVM", 1) != readings("UVM", 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: predict([SMALL], [1300000], [10]), "in megabases"),
        (lambda: predict([SMALL], ["nan"], [10]), "in megabases"),
        (lambda: predict([SMALL], [1], ["-1"]), "neither mutations per Mb"),
        (lambda: predict([SMALL], [1], ["top100"]), "neither mutations per Mb"),
        (lambda: predict([SMALL], [1] * 2000, [1] * 2000), "the limit is"),
        (lambda: Response("step_120_20"), "unknown response"),
        (lambda: Response("gamma_0_1"), "unknown response"),
        (lambda: Noise(-1, 0.5), "lambda and C0"),
        (lambda: load_cohorts(["lung"]), "no built-in cohort 'lung'.*LUAD"),
        (lambda: Simulation(SMALL, 1, sampling=Sampling(10**9)), "ask for fewer"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(UsageError, match=message):
        call()
