"""Phasing beside WhatsHap on real reads, and each stage on real haplotypes, the third with Beagle."""

import subprocess
from itertools import pairwise

import pytest
from conftest import unavailable
from phasing.comparing import compare, phased_sites, rival_commands
from phasing.real_family import make_family

from clonesmith.donor.phasing.run import PhaseInputs, phase

DONORS = ["na12878-platinum", "na12878-broad", "ceu-trio", "na12889-male", "hg003-hifi", "hg002-ont"]


@pytest.mark.parametrize("name", DONORS)
def test_no_more_switches_than_whatshap(name, shared, tool, tmp_path):
    donor, results = shared / "data/donors" / name, []
    for output, command in rival_commands(donor, tmp_path, tool("whatshap")).items():
        subprocess.run(command, check=True, capture_output=True)
        results.append(compare(output, donor / "germline.vcf.gz"))
    (switches, joins), (their_switches, their_joins) = results
    assert switches <= their_switches
    assert joins >= max(1, their_joins - 2)  # and not by declining to join


@pytest.mark.parametrize("name", ["na12878-platinum", "hg003-hifi", "hg002-ont"])
def test_calls_recover_the_known_snvs_and_their_phase(name, shared, tmp_path):
    donor, output = shared / "data/donors" / name, tmp_path / "called.vcf.gz"
    phase(PhaseInputs([donor / "donor.bam"], donor / "ref.fa.gz"), output)
    called, known = (
        {site for site in phased_sites(path) if max(map(len, site[2])) == 1}
        for path in (output, donor / "germline.vcf.gz")
    )
    assert len(called & known) > 0.9 * len(known)
    assert len(called & known) > (0.75 if name == "hg002-ont" else 0.9) * len(called)  # R9.4 errors recur
    switches, joins = compare(output, donor / "germline.vcf.gz")
    assert switches == 0
    assert joins > 50


def test_a_real_trio_gets_the_parents_that_genome_in_a_bottle_gives(shared, tmp_path):
    donor, output = shared / "data/donors/ceu-trio", tmp_path / "phased.vcf.gz"
    bams = [donor / f"{name}.bam" for name in ("mother", "donor", "father")]
    phase(
        PhaseInputs(bams, donor / "ref.fa.gz", donor / "germline.unphased.vcf.gz", donor / "trio.ped"), output
    )
    ours, known = phased_sites(output), phased_sites(shared / "data/donors/na12878-broad/germline.vcf.gz")
    both = [site for site in ours if site in known and known[site][0] == 1]
    assert len(both) >= 15
    assert [ours[site][1] for site in both] == [known[site][1] for site in both]
    assert len({phase_set for phase_set, _ in ours.values()}) == 1


@pytest.fixture(scope="module")
def family(root, shared, tool, tmp_path_factory):
    panel, reference = root / ".tools/panel.vcf.gz", shared / "data/reference/grch37_20_1-20Mb.fa.gz"
    if not panel.exists():
        unavailable("the haplotype panel is not there; `make test-platforms` fetches it")
    return make_family(panel, reference, 1_800_000, tmp_path_factory.mktemp("family"), tool("beagle"))


def test_each_stage_lengthens_the_sets(family, tmp_path):
    output = tmp_path / "phased.vcf.gz"
    inputs = PhaseInputs(family.bams, family.reference, family.unphased, family.ped, family.beagle)
    stages = phase(inputs, output)["stages"][:-1]
    assert [row["stage"] for row in stages] == ["input", "reads", "parents", "population"]
    for before, after in pairwise(stages):
        assert after["sets"] < before["sets"]
        assert after["n50_sites"] > before["n50_sites"]
    switches, joins = compare(output, family.truth)
    assert switches < min(0.01 * joins, compare(family.beagle, family.truth)[0])


def test_beagle_extends_the_reads_and_the_reads_correct_beagle(family, tmp_path):
    output = tmp_path / "phased.vcf.gz"
    inputs = PhaseInputs(family.bams[:1], family.reference, family.unphased, None, family.beagle)
    _, reads, population, _ = phase(inputs, output)["stages"]
    assert population["n50"] > 100 * reads["n50"]
    assert compare(output, family.truth)[0] < compare(family.beagle, family.truth)[0]
