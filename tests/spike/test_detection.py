"""The limit of detection, against curves whose limit is known."""

import json

import numpy as np
import pytest
from recounting import bases_seen, snvs, table
from scipy.optimize import brentq
from scipy.stats import binom, norm

from clonesmith.errors import UsageError
from clonesmith.scoring.detection import fit_limit
from clonesmith.scoring.replicates import score_replicates
from clonesmith.spike.run import Spiking, spike

LEVELS = np.array([0.002, 0.004, 0.007, 0.01, 0.02])


def test_two_levels_give_the_line_through_their_probits():
    """Half are found at 1% and 84% at 2%, so 95% is reached after 1.645 / 0.994 doublings."""
    found = np.r_[np.arange(100) < 50, np.arange(100) < 84]
    limit = fit_limit("SNV", np.repeat([0.01, 0.02], 100), found, list(map(str, range(200))))
    assert limit.limit == pytest.approx(0.01 * 2 ** (1.644854 / 0.994458), rel=1e-5)
    assert limit.note == "outside the VAFs that were tested"


@pytest.mark.parametrize("between_sites", [0, 0.8])
def test_the_interval_covers_the_true_limit_even_when_sites_differ(between_sites):
    """Each site shifts the probit by its own normal draw; over all sites the limit is 1%."""
    rng, covered = np.random.default_rng(1), []
    sites, vafs = np.repeat(np.arange(40), 25), np.tile(LEVELS, 200)
    for _ in range(200):
        shifts = between_sites * rng.normal(size=40)[sites] + np.sqrt(1 - between_sites**2) * rng.normal(
            size=1_000
        )
        limit = fit_limit("SNV", vafs, shifts < norm.ppf(0.95) + 4 * np.log10(vafs / 0.01), sites)
        covered.append(limit.limit_low < 0.01 < limit.limit_high)
    assert 0.9 <= np.mean(covered) < 0.995


def test_a_caller_that_needs_five_reads_has_nearly_the_binomial_limit():
    vafs = np.repeat(LEVELS, 2_000)
    found = np.random.default_rng(1).binomial(1_000, vafs) >= 5
    exact = brentq(lambda vaf: binom.sf(4, 1_000, vaf) - 0.95, 0.001, 0.1)
    assert exact < fit_limit("SNV", vafs, found, np.arange(len(vafs))).limit < 1.1 * exact


@pytest.mark.parametrize(
    ("vafs", "found", "note"),
    [
        ([1, 2], [1, 1], "test lower VAFs"),
        ([1, 2], [0, 0], "no variant was found"),
        ([1, 1], [0, 1], "one VAF was tested"),
        ([1, 2, 2, 3], [0, 0, 1, 1], "jumps from none to all"),
        ([1, 2], [1, 0], "falls as the VAF rises"),
        ([1, 1, 2, 2], [0, 1, 0, 1], "does not clearly rise"),
    ],
)
def test_data_that_cannot_give_a_limit_say_why(vafs, found, note):
    limit = fit_limit("SNV", np.array(vafs) / 100, np.array(found, bool), ["a"] * len(vafs))
    assert np.isnan(limit.limit) and note in limit.note


def test_score_calls_over_a_series(clonesmith, small_donor, tmp_path):
    (tmp_path / "list.txt").write_text("".join(f"chr1 {at} {at + 50}\n" for at in range(1_000, 26_000, 250)))
    levels = [0.03, 0.06, 0.12, 0.24]
    spike(Spiking([tmp_path / "list.txt"], levels), small_donor.files, tmp_path / "series")
    runs, vcfs, hits = [tmp_path / f"series/vaf-{vaf}_rep-1" for vaf in levels], [], []
    for run in runs:
        called = [each for each in snvs(run / "truth/somatic.vcf.gz") if each.samples[0]["AD"][1] >= 4]
        hits.append(len(called))
        for half in (0, 1):  # a run's calls may come in several files
            vcfs.append(run / f"{half}.vcf")
            rows = (
                f"chr1\t{each.pos}\t.\t{each.ref}\t{each.alts[0]}\t.\tPASS\t.\n" for each in called[half::2]
            )
            vcfs[-1].write_text("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n" + "".join(rows))
    options = [f"--truth={run}" for run in runs] + [f"--vcf={vcf}" for vcf in vcfs]
    printed = json.loads(clonesmith("score-calls", *options, "--outdir", tmp_path / "out", "--json").stdout)

    rates = table(tmp_path / "out/detection.tsv")
    assert [(float(row["vaf"]), int(row["found"])) for row in rates[:4]] == list(
        zip(levels, hits, strict=True)
    )
    assert len(rates) == 4 + 400 and printed["all runs"]["SNV"]["found"] == sum(hits)
    sites = [(each.contig, each.start) for each in snvs(runs[0] / "truth/somatic.vcf.gz")]
    depths = [len(fragments) for fragments in bases_seen(small_donor.bam, sites).values()]
    exact = brentq(lambda vaf: binom.sf(3, depths, vaf).mean() - 0.95, 0.01, 0.5)
    limit = printed["detection_limit"]["SNV"]
    assert limit["limit_low"] < exact < limit["limit_high"]
    assert limit["lowest_passing_vaf"] == (0.12 if hits[2] >= 95 else 0.24)
    assert float(table(tmp_path / "out/detection_limit.tsv")[0]["limit"]) == pytest.approx(limit["limit"])
    assert "Limit of detection" in (tmp_path / "out/report.html").read_text()

    with pytest.raises(UsageError, match="4 --truth and 3 --vcf"):
        score_replicates(runs, vcfs[:3], tmp_path / "bad")
    with pytest.raises(UsageError, match="given twice"):
        score_replicates([runs[0], runs[0] / "truth"], vcfs[:2], tmp_path / "bad")
