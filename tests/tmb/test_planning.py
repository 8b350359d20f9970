"""Matching thresholds, sizing trials, and fitting the model."""

import json
import math
import re

import numpy as np
import pytest
from scipy import optimize, stats

from clonesmith.errors import UsageError
from clonesmith.tmb.cohort import Cohort, load_cohorts
from clonesmith.tmb.design import Trial, design, leanest
from clonesmith.tmb.fit_noise import Pairs, cramer_test, fit_noise
from clonesmith.tmb.fit_response import Outcomes, fit_response
from clonesmith.tmb.harmonise import Reference, harmonise
from clonesmith.tmb.model import WES, Noise
from clonesmith.tmb.predict import predict
from clonesmith.tmb.response import Response

LUAD, SKCM = load_cohorts(["LUAD", "SKCM"])


@pytest.mark.parametrize("match", ["selected", "ORR"])
@pytest.mark.parametrize(("panel", "size"), [(0.8, 0.8), (1.31, 1.31), (20, 20), (WES, 35.6)])
def test_harmonise_finds_the_best_of_all_cutoffs(match, panel, size):
    (found,) = harmonise(SKCM, [panel], Reference(1.31, 10), match)
    target = getattr(predict([SKCM], [1.31], [10])[0], match)
    every = predict([SKCM], [panel], (np.arange(1500) + 0.5) / size)
    least = np.nanmin([abs(getattr(cell, match) - target) for cell in every])
    (check,) = predict([SKCM], [panel], [found.threshold])
    assert abs(getattr(check, match) - target) == pytest.approx(least, abs=1e-12)
    assert (found.cutoff, found.selected, found.ORR) == pytest.approx(
        (check.cutoff, check.selected, check.ORR)
    )
    assert getattr(found, f"interpolated_{match}") == pytest.approx(target)


def test_harmonise_holds_the_response_at_the_references_threshold():
    (found,) = harmonise(LUAD, [0.5], Reference(WES, 10), response=Response("step"))
    assert found.threshold != 10
    assert (
        pytest.approx(predict([LUAD], [0.5], [found.threshold], [Response("step", 10)])[0].ORR) == found.ORR
    )


def test_targets_out_of_reach_and_already_met():
    assert math.isnan(harmonise(LUAD, [1], 0.9, "ORR", Response("step_80_20", 10))[0].threshold)
    panel, exome = harmonise(LUAD, [1, WES], 0.01, "ORR")
    assert (panel.cutoff, exome.cutoff, exome.selected) == pytest.approx((1, 0, 1))


def test_enrolment_matches_textbook_sizes():
    # R's power.prop.test(p1 = 0.5, p2 = 0.75, power = 0.9) gives 76.7 a group.
    assert Trial(power=0.9).enrolment(np.array(0.75), np.array(0.5)) == 2 * 77
    # ((1.96 * sqrt(0.16) + 0.8416 * sqrt(0.24)) / 0.2) ** 2 = 35.8
    assert Trial(arms=1).enrolment(np.array(0.4), np.array(0.2)) == 36


def test_a_planned_trial_has_its_power():
    (plan,) = design(LUAD, [1], [10], trial=Trial(control_rate=0.3))
    arm, rng = plan.enrol // 2, np.random.default_rng(1)
    treated, control = (rng.binomial(arm, rate, 20_000) / arm for rate in (plan.ORR, 0.3))
    pooled = (treated + control) / 2
    assert np.mean(treated - control > 1.96 * np.sqrt(2 * pooled * (1 - pooled) / arm)) == pytest.approx(
        0.8, abs=0.02
    )
    assert plan.screen == math.ceil(plan.enrol / plan.selected)
    assert plan.screen_lower < plan.screen < plan.screen_upper


def test_the_bootstrap_interval_is_binomial_where_it_should_be():
    cohort = Cohort.of("two", [0] * 240 + [1000] * 160)
    (plan,) = design(cohort, [WES], [0], Response("step", 10), Trial(0.1))
    assert (plan.ORR_lower, plan.ORR_upper) == pytest.approx(
        stats.binom.ppf([0.025, 0.975], 400, 0.4) / 400, abs=0.006
    )


def test_hopeless_and_meaningless_designs():
    assert leanest(design(LUAD, [1, WES], [10, 5000], trial=Trial(control_rate=0.95))) is None
    with pytest.raises(UsageError, match="--response-threshold"):
        design(LUAD, [1], [6, 10], Response("step"))


def outcomes_of(patients, shape, rate):
    rng = np.random.default_rng(2)
    burdens = rng.lognormal(2, 0.8, patients)
    return Outcomes(burdens, rng.random(patients) < stats.gamma.cdf(burdens, shape, scale=1 / rate))


def test_response_fit_recovers_the_truth_and_matches_curve_fit():
    outcomes = outcomes_of(1000, 3, 0.3)
    best = fit_response(outcomes, [1, 3, 10])[0]
    (rate,), _ = optimize.curve_fit(
        lambda x, rate: stats.gamma.cdf(x * rate, 3), outcomes.burdens, outcomes.responded, [0.3]
    )
    assert (best.shape, best.rate) == pytest.approx((3, rate), rel=1e-4)
    lower, upper = best.row()[3:5]
    assert 0.25 < lower < 0.3 < upper < 0.35


def test_a_fitted_response_widens_the_design_interval():
    fit = fit_response(outcomes_of(30, 1, 0.05), [1])[0]
    (sure,), (unsure,) = (design(LUAD, [1], [10], response) for response in (Response(fit.name), fit))
    assert sure.ORR == unsure.ORR
    assert unsure.ORR_upper - unsure.ORR_lower > 3 * (sure.ORR_upper - sure.ORR_lower)


def test_chances_of_each_count_match_draws():
    noise, counts = Noise(2, 1.5), np.arange(60)
    chances = noise.exactly(np.full(60, 1.2), counts)
    drawn = np.bincount(noise.draw(np.full(200_000, 1.2), np.random.default_rng(1)), minlength=60) / 200_000
    assert chances.sum() == pytest.approx(1)
    assert chances == pytest.approx(drawn, abs=0.003)


def test_noise_fit_recovers_the_truth_and_rejects_other_constants():
    rng = np.random.default_rng(4)
    exome = rng.choice(LUAD.mutations, 600)
    mean = exome * 1.3 / 35.6
    panel = np.maximum(np.rint(rng.normal(mean, 1.5 + mean**0.5) + rng.poisson(3, 600)), 0)
    fitted, paper = fit_noise(Pairs(panel, exome, 1.3))
    assert 2.2 < fitted.lam_lower < 3 < fitted.lam_upper < 3.8
    assert 1 < fitted.c0_lower < 1.5 < fitted.c0_upper < 2
    assert fitted.paired_cramer_p > 0.05
    assert paper.paired_cramer_p < 0.01


def test_cramer_statistic_and_level():
    rng = np.random.default_rng(5)
    first, second = rng.normal(size=(2, 30, 1))
    # In one dimension it is n/4 times the squared energy distance.
    energy = stats.energy_distance(first[:, 0], second[:, 0])
    assert cramer_test(first, second, rng)[0] == pytest.approx(30 / 4 * energy**2)
    levels = np.array([cramer_test(*rng.normal(size=(2, 15, 2)), rng)[1:] for _ in range(150)])
    assert all(stats.kstest(column, "uniform").pvalue > 0.001 for column in levels.T)
    assert max(cramer_test(first, second + 2, rng)[1:]) < 0.01


def test_commands_chain_from_readings_to_a_report(clonesmith, tmp_path):
    readings, page = tmp_path / "readings.tsv", tmp_path / "report.html"
    options = ("--panel-mb", 1, "--replicates", 1, "--lambda", 4, "--readings", readings)
    clonesmith("tmb", "simulate", "--cohort", "LUAD", *options)
    fitted = json.loads(clonesmith("tmb", "fit", "--pairs", readings, "--json").stdout)["rows"][0]
    assert fitted["lam"] == pytest.approx(4, abs=0.5)

    readings.write_text(readings.read_text().replace("LUAD", "<b>$x$"))
    clonesmith(
        "tmb", "report", "--counts", readings, "--outcomes", readings, "--pairs", readings, "--output", page
    )
    html = page.read_text()
    assert html.count('src="data:image/png') == html.count("src=") == 8
    assert "not a diagnostic" in html
    assert "&lt;b&gt;$x$" in html
    assert not re.search("<b>|href=", html)


def test_harmonise_and_design_commands(clonesmith):
    options = ("--cohort", "LUAD", "--panel-mb", 1, "--threshold", 10, "--json")
    done = clonesmith("tmb", "harmonise", *options, "--from-panel-mb", 1, "--match", "ORR")
    assert json.loads(done.stdout)["rows"][0]["cutoff"] == 11
    assert "--from-panel-mb" in clonesmith("tmb", "harmonise", *options, status=2).stderr
    done = clonesmith(
        "tmb", "design", *options, "--response", "step_75_75", "--control-rate", 0.5, "--power", 0.9
    )
    assert json.loads(done.stdout)["rows"][0]["enrol"] == 154


def test_the_papers_claims_come_out_as_published_or_not(clonesmith, shared):
    done = clonesmith("tmb", "reproduce", "--data", shared / "data/tmb", "--json")
    found = {row["measure"]: (row["value"], row["up_to"]) for row in json.loads(done.stdout)["rows"]}
    for measure, expected, tolerance in [
        ("ORR at the top-20% threshold", (0.346, None), 5e-4),
        ("unselected ORR at the top-20% threshold", (0.2, None), 5e-4),
        ("ORR at threshold 6", (0.435, None), 5e-4),
        ("relative excess at threshold 8", (0.1, None), 5e-3),
        ("best of shapes 1, 2, 3 and 10 on total_exonic counts", (1, None), 0),
        ("rate on total_exonic counts", (0.044, None), 5e-5),
        ("rate on nonsynonymous counts", (0.0676, None), 5e-5),
        ("model, lung, 1.3 Mb", (0.87, None), 5e-3),
        ("in-silico TSO500, LUAD", (0.919, None), 1e-3),
        ("LUSC PPV at 4.0 Mb, threshold 10", (0.77, None), 5e-3),
        ("relative loss, BRCA, 1 Mb", (0.15, 0.32), 5e-3),
        ("relative gain over 1 Mb, LUAD", (0.06, 0.12), 5e-3),
        ("mean slope of exome on panel", (0.01, 1), 0.01),
        ("mean excess mutations on three in-silico panels, PRAD", (0.6, 0.9), 0.05),
    ]:
        assert found[measure] == pytest.approx(expected, abs=tolerance), measure
