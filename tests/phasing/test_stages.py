"""Each stage on a few sites, whose answer can be seen by eye."""

import numpy as np
import pytest
from phasing.building import both
from phasing.comparing import compare, write_unphased

from clonesmith.donor.phasing import reads
from clonesmith.donor.phasing.joining import Sightings, join
from clonesmith.donor.phasing.run import PhaseInputs, phase

TRIO = ("kid", "dad", "mum")


def run(build, bams, vcf, **options):
    phase(PhaseInputs(bams, build.reference, vcf, **options), build.output)
    return build.result()


def unphased(build, *positions):
    return build.vcf(dict.fromkeys(positions, "0/1"))


def sets_of(result):
    return [phase_set for _, phase_set, _ in result.values()]


def test_noisy_witnesses_give_back_hidden_haplotypes():
    rng = np.random.default_rng(1)
    hidden = rng.choice([-1, 1], 2_000)
    sets = (rng.integers(0, 1_991, 8_000)[:, None] + np.arange(10)).ravel()
    witnesses = np.arange(len(sets)) // 10
    errors = np.where(rng.random(len(sets)) < 0.05, -1, 1)
    joins = join(
        Sightings(witnesses, sets, 13 * hidden[sets] * errors * rng.choice([-1, 1], 8_000)[witnesses]), 2_000
    )
    assert (joins.leaders == 0).all()
    assert (joins.turned == (hidden != hidden[0])).all()


def test_pairs_chain_sites_and_the_table_counts_the_sets(build):
    bam = build.bam(both({100: 0, 400: 1}) + both({400: 1, 700: 1}) + both({5000: 1, 5200: 1}))
    result = run(build, [bam], unphased(build, 100, 400, 700, 5000, 5200, 9000))
    assert sets_of(result) == [100, 100, 100, 5000, 5000, 9000]
    assert [stage for *_, stage in result.values()] == ["reads"] * 5 + ["random"]
    assert result[100][0] != result[400][0] == result[700][0]
    assert result[5000][0] == result[5200][0]
    assert (build.output.parent / "phased.sets.tsv").read_text().splitlines() == [
        "stage\tsets\tn50\tn50_sites\tlongest\tphased_sites\theterozygous_sites",
        "input\t6\t1\t1\t1\t0\t6",
        "reads\t3\t601\t3\t601\t5\t6",
        "random\t1\t8901\t6\t8901\t6\t6",
    ]


@pytest.mark.parametrize(
    "fragments",
    [
        both({100: 0, 400: 1, "flag": 0x400}),
        both({100: 0, 400: 1, "flag": 0x200}),
        both({100: 0, 400: 1, "flag": 0x800}),
        both({100: 0, 400: 1, "mapq": 5}),
        both({100: 0, 50_000: 1}),
        both({100: 0, 400: 1}) + both({100: 0, 400: 0}),
        [{100: 0, 400: 1, "quality": 8}],
        [{100: 0, 400: 0}] * 12 + [{100: 1}] * 12,
    ],
    ids=["duplicate", "failed", "supplementary", "mismapped", "chimera", "tie", "poor base", "false site"],
)
def test_what_is_no_evidence_joins_nothing(build, fragments):
    assert sets_of(run(build, [build.bam(fragments)], unphased(build, 100, 400, 50_000))) == [
        100,
        400,
        50_000,
    ]


def test_long_reads_step_over_a_site_that_fits_neither_haplotype(build):
    fragments = both({100: 0, 900: 0, 2000: 1}, 5) + both({100: 0, 900: 1, 2000: 1}, 5)
    result = run(build, [build.bam(fragments)], unphased(build, 100, 900, 2000))
    assert sets_of(result) == [100, 900, 100]
    assert result[100][0] != result[2000][0]


def test_a_mate_pair_library_with_other_contig_names_and_the_same_read_names(build):
    short = build.bam(both({100: 0, 400: 1}) + both({6400: 0, 6700: 0}))
    long = build.bam(both({400: 0, 6400: 1}), name="mates", contigs=("2", "1"))
    result = run(build, [short, long], unphased(build, 100, 400, 6400, 6700))
    assert sets_of(result) == [100] * 4
    assert result[400][0] != result[100][0] == result[6400][0] == result[6700][0]


def test_given_sets_stay_and_others_turn_to_fit_them(build):
    vcf = build.vcf({100: "0|1:7", 400: "0|1:7", 700: "0|1:7", 1000: "0/1", 1300: "1|0:9", 1600: "0|1:9"})
    links = both({100: 0, 400: 1}) + both({700: 0, 1000: 1}) + both({1000: 1, 1300: 0})
    assert run(build, [build.bam(links)], vcf) == {
        100: ("0|1", 100, "input"),
        400: ("0|1", 100, "input"),
        700: ("0|1", 100, "input"),
        1000: ("1|0", 100, "reads"),
        1300: ("0|1", 100, "reads"),
        1600: ("1|0", 100, "input"),
    }
    afresh = run(build, [build.bam(links)], vcf, rephase=True)
    assert sets_of(afresh) == [100, 100, 700, 700, 700, 1600]
    assert afresh[100][0] != afresh[400][0]


def test_parents_genotypes_give_paternal_then_maternal(build):
    genotypes = {
        1000: "0/1 1/1 0/0",
        2000: "0/1 0/0 0/1",
        3000: "1/0 0/1 1/1",
        4000: "0/1 ./. 0/0",
        5000: "0/1 1 0/1",
        6000: "0/1 0/1 0/1",
        7000: "0/1 0/0 0/0",
        8000: "0/1 0/1 ./.",
    }
    result = run(build, [build.bam([{1000: 0}])], build.vcf(genotypes, TRIO), ped=build.ped())
    assert list(result.values())[:5] == [
        (call, 1000, "parents") for call in ("1|0", "0|1", "0|1", "1|0", "1|0")
    ]
    assert sets_of(result)[5:] == [6000, 7000, 8000]


@pytest.mark.parametrize(("parent", "expected"), [("dad", "0|1"), ("mum", "1|0")])
def test_a_parents_reads_settle_a_site_where_all_are_heterozygous(build, parent, expected):
    """The child has only REF at 2000, so the parent gave the haplotype with REF there, which has REF at 2300."""
    vcf = build.vcf({1000: "0/1 1/1 0/0", 2000: "0/0 0/1 0/1", 2300: "0/1 0/1 0/1"}, TRIO)
    child = build.bam([{1000: 0}])
    assert run(build, [child], vcf, ped=build.ped())[2300][1:] == (2300, "random")
    bams = [build.bam(both({2000: 0, 2300: 0}), parent), child]
    assert run(build, bams, vcf, ped=build.ped())[2300] == (expected, 1000, "parents")


def test_reads_outrank_parents_and_parents_outrank_the_population(build):
    calls = dict.fromkeys((100, 400, 700, 5000), "0/1 1/1 0/0") | {9000: "0/1 0/1 0/1"}
    population = build.vcf({100: "0|1", 400: "0|1", 700: "0|1", 5000: "0|1", 9000: "1|0"}, name="beagle.vcf")
    bam = build.bam(both({100: 1, 400: 1}) + both({400: 1, 700: 0}))
    result = run(build, [bam], build.vcf(calls, TRIO), ped=build.ped(), population_phase=population)
    assert result[100][0] == result[400][0] != result[700][0]
    assert result[5000][0] == "1|0"
    assert result[9000][0] == "0|1"


def test_a_switch_in_the_population_phase_stays_local(build):
    """The reads put 100 and 400 in trans, the population in cis; each neighbour follows the nearer one."""
    population = build.vcf(dict.fromkeys((50, 100, 400, 3000), "0|1") | {8000: "0/1"}, name="beagle.vcf")
    vcf, bam = unphased(build, 50, 100, 400, 3000, 8000), build.bam(both({100: 0, 400: 1}))
    result = run(build, [bam], vcf, population_phase=population)
    assert result[50][0] == result[100][0] != result[400][0] == result[3000][0]
    assert [stage for *_, stage in result.values()] == [
        "population",
        "population",
        "reads",
        "population",
        "random",
    ]


def test_the_seed_only_turns_whole_sets_and_collapse_names_one(build):
    positions = range(1000, 41_000, 1000)
    inputs = PhaseInputs([build.bam([{1000: 0}])], build.reference, unphased(build, *positions))
    results = []
    for seed in (1, 1, 2):
        phase(inputs, build.output, seed=seed)
        results.append(build.result())
    assert results[0] == results[1] != results[2]
    assert sets_of(results[2]) == list(positions)
    assert 10 <= sum(call == "0|1" for call, *_ in results[0].values()) <= 30
    phase(inputs, build.output, collapse=True)
    assert build.result() == {site: (call, 1000, "random") for site, (call, *_) in results[0].items()}


def test_a_synthetic_donor_is_phased_rightly_however_the_work_is_divided(synthetic, tmp_path, monkeypatch):
    write_unphased(synthetic.vcf, tmp_path / "in.vcf")
    inputs = PhaseInputs([synthetic.bam], synthetic.reference, tmp_path / "in.vcf")
    phase(inputs, tmp_path / "whole.vcf")
    switches, joins = compare(tmp_path / "whole.vcf", synthetic.vcf)
    assert switches == 0
    assert joins > 50
    monkeypatch.setattr("clonesmith.reads.source.TILE_BYTES", 20_000)
    monkeypatch.setattr(reads, "_ROWS_AT_ONCE", 1)
    phase(inputs, tmp_path / "parts.vcf", threads=2)
    assert (tmp_path / "parts.vcf").read_text() == (tmp_path / "whole.vcf").read_text()
