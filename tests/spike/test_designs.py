"""The designs that lists become. The genome model, which knows nothing of lists, says what VAFs they have."""

import random

import numpy as np
import pytest

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs, place_of
from clonesmith.simulate.counts_only.genomes import StandIn
from clonesmith.spike.changes import plan_changes
from clonesmith.spike.lineages import arrange
from clonesmith.spike.sites import Site
from clonesmith.tumour.evolution import grow_tumour
from clonesmith.tumour.expected import expected_junctions, expected_variants
from clonesmith.tumour.host import Host

CONTIGS = Contigs(["1", "2", "X"], [100_000] * 3)
HOST = Host(CONTIGS, np.array([CONTIGS.span(contig) for contig in range(3)]), "male", StandIn(CONTIGS))


def snv(place, vaf, nth=0):
    ref = HOST.reference.fetch(place, place + 1)
    alt = bytes([b"ACGT".replace(ref, b"")[nth]])
    return Site(f"snv {place} {nth}", "variant", ((place, place + 1),), vaf, None, ref, alt)


def region(kind, start, end, vaf, copies=1):
    return Site(f"{kind} {start}", kind, ((start, end),), vaf, copies=copies)


def translocation(one, other, vaf):
    return Site(f"translocation {one}", "translocation", ((one, one + 1), (other, other + 1)), vaf)


def grown(sites, seed=1):
    """The tumour, once every site is shown to have its VAF."""
    tumour = grow_tumour(arrange(plan_changes(sites, HOST, seed), CONTIGS, seed=seed), HOST)
    made = dict(
        zip((each[:3] for each in tumour.variants), expected_variants(tumour).fraction[0], strict=True)
    )
    asked = {(site.spans[0][0], site.ref, site.alt): site.vaf for site in sites if site.kind == "variant"}
    assert made == pytest.approx(asked, abs=1e-7)
    fractions = expected_junctions(tumour).fraction[0]
    for site in sites:
        if site.kind in ("deletion", "inversion", "translocation"):
            first = site.spans[0][0] - (site.kind != "translocation")
            (index,) = (at for at, each in enumerate(tumour.junctions) if each.ends[0].place == first)
            assert fractions[index] == pytest.approx(site.vaf, abs=1e-7), site
    return tumour


def test_a_vaf_above_one_half_loses_the_other_haplotype_in_just_enough_cells():
    tumour = grown([snv(10_000, 0.8), snv(10_001, 0.6), snv(10_500, 0.01), snv(50_000, 0.5)])
    copies = tumour.mean_copies[0][:, tumour.stretch_of(np.array([7_000, 10_000, 50_000]))]
    assert np.sort(copies, axis=0) == pytest.approx(np.array([[1, 0.25, 1], [1, 1, 1]]))


def test_a_males_x_needs_no_loss():
    assert not grown([snv(place_of(2, 500), 1), snv(place_of(2, 501), 0.7)]).changes


def test_rival_alleles_get_separate_lineages():
    tumour = grown(
        [*(snv(at, vaf, nth) for at in (70, 71) for nth, vaf in enumerate((0.2, 0.1, 0.1))), snv(9, 0.25)]
    )
    for one in tumour.variants:
        for other in tumour.variants:
            assert (
                one is other or one.place != other.place or not tumour.clones.related(one.clone, other.clone)
            )


@pytest.mark.parametrize("vafs", [(0.5, 0.5), (0.4, 0.4, 0.1), (0.7, 0.3), (0.9, 0.05, 0.05)])
def test_rivals_too_common_for_separate_lineages_take_both_haplotypes(vafs):
    assert {
        each.haplotype for each in grown([snv(70, vaf, nth) for nth, vaf in enumerate(vafs)]).variants
    } == {0, 1}


def test_a_duplications_vaf_is_the_share_of_chromosomes_with_it():
    tumour = grown([region("duplication", 1_000, 9_000, 0.2, copies=3), snv(5_000, 0.1)])
    assert tumour.mean_copies[0][:, tumour.stretch_of(np.array([5_000]))].sum() == pytest.approx(
        2 + 2 * 0.2 * 3
    )


def test_translocations_that_close_a_circle_are_kept_apart():
    grown([translocation(100, place_of(1, 900), 0.5), translocation(5_000, place_of(1, 400), 0.5)])


@pytest.mark.parametrize(
    ("sites", "message"),
    [
        ([snv(70, 0.6), snv(70, 0.5, 1)], "snv 70 .: it cannot share a chromosome with snv 70 ."),
        ([snv(70, 0.4, nth) for nth in range(3)], "too few other cells"),
        ([region("deletion", 10, 900, 1), snv(70, 0.1)], "snv 70 0: the deletions and duplications over it"),
        ([region("inversion", 0, 900, 0.1)], "reaches an end of the contig"),
        ([snv(place_of(2, 500), 0.1)._replace(haplotype=2)], "only haplotype 1"),
    ],
)
def test_what_no_tumour_can_have_is_refused(sites, message):
    with pytest.raises(InputError, match=message):
        grown(sites)


def test_crowded_random_lists_keep_every_vaf_or_are_refused():
    made = 0
    for seed in range(150):
        draw = random.Random(seed)
        places = [place_of(draw.randrange(3), at) for at in draw.sample(range(100, 60_000, 7), 26)]
        vafs = [
            round(draw.uniform(0.5, 1) if draw.random() < 0.08 else draw.uniform(0.01, 0.3), 3)
            for _ in places
        ]
        sites = [snv(place, vaf) for place, vaf in zip(places[:20], vafs, strict=False)]
        sites += [snv(place, 0.02 * nth, nth) for place in places[:3] for nth in (1, 2)]
        for place, vaf in zip(places[20:25], vafs[20:], strict=False):
            kind = draw.choice(["deletion", "inversion", "duplication"])
            sites.append(region(kind, place, place + 7 * draw.randint(9, 900) + 3, vaf))
        sites.append(translocation(places[25] % 2**32, place_of(draw.randint(1, 2), 70_000), vafs[25]))
        try:
            grown(sites, seed)
        except InputError as error:
            assert "spike it in another run" in str(error)
        else:
            made += 1
    assert made > 100
