"""The baseline copy-number caller, on counts drawn here from the copies in each cell."""

import numpy as np
import pytest

from clonesmith.baselines.copy_number import call_copy_number
from clonesmith.errors import InputError
from clonesmith.formats.snp_counts import SnpCounts, log_ratio

SITES, SPACING = 1000, 10_000
NORMAL, DOUBLED = [(1, 1)] * 6, [(2, 2)] * 6


def draw(purity, contigs, depth=60):
    """Each contig is (major, minor) copies, or a list of them for equal parts. The phase is random."""
    rng = np.random.default_rng(3)
    parts = [np.array(each, float).reshape(-1, 2) for each in contigs]
    doses = purity * np.concatenate([each.repeat(SITES // len(each), axis=0) for each in parts]) + 1 - purity
    ref, alt = rng.permuted(rng.poisson(doses * depth / doses.sum(axis=1).mean()), axis=1).T
    names = np.arange(1, len(contigs) + 1).astype(str).repeat(SITES)
    positions = np.tile(SPACING * np.arange(1, SITES + 1), len(contigs))
    return SnpCounts(names, positions, ref, alt, log_ratio(ref + alt, rng.poisson(30, len(ref))))


@pytest.mark.parametrize(
    ("purity", "depth", "contigs"),
    [
        (0.7, 60, [(1, 0), (2, 1), (2, 0), *NORMAL]),
        (0.7, 8, [(1, 0), (2, 1), (2, 0), *NORMAL]),
        (0.3, 60, [(1, 0), (2, 1), (5, 1), *NORMAL]),
        (1.0, 60, [(1, 0), (2, 1), (0, 0), *NORMAL]),
        (0.6, 60, [(2, 0), (2, 1), (3, 2), *DOUBLED]),
    ],
)
def test_purity_and_whole_chromosomes(purity, depth, contigs):
    calls = call_copy_number(draw(purity, contigs, depth))
    assert calls.purity_known
    assert calls.purity == pytest.approx(purity, abs=0.03)
    assert calls.ploidy == pytest.approx(np.mean(contigs) * 2, abs=0.1)
    assert [segment.states[0][:2] for segment in calls.segments] == contigs


def test_a_change_inside_a_contig_is_placed_and_the_segments_meet():
    calls = call_copy_number(draw(0.8, [[(1, 1), (2, 0), (1, 1), (1, 1), (2, 1)], (1, 0), *NORMAL]))
    first = [segment for segment in calls.segments if segment.contig == "1"]
    assert [segment.states[0] for segment in first] == [(1, 1, 1), (2, 0, 1), (1, 1, 1), (2, 1, 1)]
    assert [segment.end / SPACING for segment in first] == pytest.approx([200, 400, 800, 1000], abs=5)
    assert [segment.start for segment in first] == [1, *(segment.end + 1 for segment in first[:-1])]


def test_a_subclonal_loss_has_two_states():
    calls = call_copy_number(draw(0.8, [(1, 0.7), (1, 0), (2, 1), *NORMAL]))
    kept, lost = calls.segments[0].states
    assert (kept[:2], lost[:2]) == ((1, 1), (1, 0))
    assert (kept[2], lost[2]) == pytest.approx((0.7, 0.3), abs=0.04)


@pytest.mark.parametrize("depth", [8, 60])
def test_a_balanced_genome_takes_its_purity_from_snvs(depth):
    snps = draw(0.6, NORMAL, depth)
    alone = call_copy_number(snps)
    assert (alone.purity, alone.purity_known, len(alone.segments)) == (1, False, len(NORMAL))
    alt = np.random.default_rng(1).binomial(100, np.repeat([0.3, 0.1], [400, 600]))
    helped = call_copy_number(snps, vafs=(alt, np.full(1000, 100)))
    assert helped.purity == pytest.approx(0.6, abs=0.02)
    assert {segment.states[0] for segment in helped.segments} == {(1, 1, 1)}


@pytest.mark.filterwarnings("error")
def test_one_site_is_enough_but_no_reads_are_not():
    def one_site(reads):
        return SnpCounts(np.array(["1"]), np.array([9]), np.array([reads]), np.array([reads]), np.zeros(1))

    assert call_copy_number(one_site(5)).segments[0].states == [(1, 1, 1)]
    with pytest.raises(InputError, match="no heterozygous SNV has reads"):
        call_copy_number(one_site(0))
