"""The growth model against theory, and designs from tables of frequencies."""

import numpy as np
import pytest

from clonesmith.errors import InputError, UsageError
from clonesmith.tumour.recipes.frequencies import frequencies_design
from clonesmith.tumour.recipes.growth import Growth, grow, growth_design, take_biopsies

BULK = {"biopsies": 1, "biopsy_share": 1}


def frequencies(design):
    """A row for each SNV, and a column for each sample."""
    by_clone = np.array([list(sample.values()) for sample in design.prevalences().values()]).T
    return np.repeat(by_clone, [clone.events[0].count for clone in design.clones], axis=0)


@pytest.mark.parametrize("seed", range(3))
def test_the_neutral_tail_follows_one_over_f(seed):
    """In a pure birth process with m mutations a division, m (1/f - 1/fmax) lie between f and fmax."""
    design = growth_design(Growth(cells=20_000, mutation_rate=10, min_frequency=0.002, **BULK), seed=seed)
    drawn = frequencies(design)[:, 0]
    limits = 1 / np.linspace(10, 500, 50)
    counts = [np.count_nonzero((drawn >= limit) & (drawn < 0.25)) for limit in limits]
    assert np.corrcoef(1 / limits, counts)[0, 1] ** 2 > 0.995
    assert np.polyfit(1 / limits, counts, 1)[0] == pytest.approx(2 * 10, rel=0.1)


def test_the_drivers_share_is_that_of_a_birth_process_without_space():
    def share_in_an_urn(rng, selection):
        mutant, others = 1, 9
        for luck in rng.random(490):
            grows = luck < mutant * (1 + selection) / (mutant * (1 + selection) + others)
            mutant, others = mutant + grows, others + (not grows)
        return mutant / 500

    rng = np.random.default_rng(0)
    for selection in (0.2, 1):
        settings = Growth(cells=500, driver_at=10, selection=selection, min_frequency=0.002, **BULK)
        designs = [growth_design(settings, seed=seed) for seed in range(50)]
        shares = [design.prevalences()["tumour"]["driver"] for design in designs]
        urn = [share_in_an_urn(rng, selection) for _ in range(500)]
        assert np.mean(shares) == pytest.approx(np.mean(urn), abs=3 * np.std(urn) / 50**0.5)


def test_cells_fill_a_ball_and_biopsies_are_disjoint_and_differ():
    settings = Growth(cells=8_000, biopsies=4, biopsy_share=0.05)
    tumour = grow(settings, np.random.default_rng(1))
    assert len(set(tumour.living) - set(tumour.mothers)) == len(np.unique(tumour.positions, axis=0)) == 8_000
    assert np.quantile(np.linalg.norm(tumour.positions, axis=1), 0.95) < 1.15 * 12.4  # a ball of 8,000
    assert len(set(np.concatenate(take_biopsies(tumour, settings)))) == 4 * 400
    drawn = frequencies(growth_design(settings, purity=0.6))
    assert (drawn[:500] == 0.6).all()
    assert np.count_nonzero((drawn.max(axis=1) > 0.1) & (drawn.min(axis=1) == 0)) > 20


def test_impossible_settings_are_refused():
    with pytest.raises(UsageError, match=r"--biopsy-share is 0\.5; give 2e-05 to 0\.25"):
        Growth(biopsies=4, biopsy_share=0.5)


def imported(tmp_path, text, **options):
    (tmp_path / "table.txt").write_text(text)
    return frequencies_design(tmp_path / "table.txt", **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("mutation\tA\tB\nm1\t1\t1\nm2\t0.6\t0\nm3\t0.6\t0\nm4\t0.2\t0.9\n", {"purity": 0.5}),
        ("Cluster;SNVs;A;B;Note\nx;1;50%;50%;trunk\ny;2;30%;0%\nz;1;10%;45%\n", {"unit": "prevalence"}),
        ("id,sample,depth,VAF\n1,A,9,.25\n1,B,9,.25\n2,A,9,.15\n3,A,9,.15\n4,B,9,.225\n4,A,9,.05\n", {}),
    ],
)
def test_a_table_becomes_the_one_tree_that_fits(tmp_path, text, options):
    design = imported(tmp_path, text, **options)
    tree = [(clone.name, clone.parent, clone.events[0].count) for clone in design.clones]
    assert tree == [("c1", None, 1), ("c2", "c1", 1), ("c3", "c1", 2)]
    assert design.prevalences() == {
        "A": {"c1": 0.5, "c2": 0.1, "c3": 0.3},
        "B": {"c1": 0.5, "c2": 0.45, "c3": 0},
    }


def test_given_parents_are_kept_and_rounding_is_absorbed(tmp_path, caplog):
    design = imported(tmp_path, "clone,parent,ccf\nb,a,0.51\nc,a,0.5\na,,1\n")
    assert [(clone.name, clone.parent) for clone in design.clones] == [("a", None), ("b", "a"), ("c", "a")]
    assert [clone.prevalence for clone in design.clones] == pytest.approx(
        [1, 0.51 / 1.01, 0.5 / 1.01], abs=2e-6
    )
    assert "2 clones are lowered" in caplog.text


@pytest.mark.parametrize("seed", range(4))
def test_a_models_frequencies_survive_without_its_tree(tmp_path, seed):
    drawn = frequencies(growth_design(Growth(cells=10_000, selection=seed / 4), seed=seed))
    rows = "".join(f"m{row}\t{a}\t{b}\t{c}\n" for row, (a, b, c) in enumerate(drawn))
    found = frequencies(imported(tmp_path, "mutation\tR1\tR2\tR3\n" + rows))
    assert np.sort(found, axis=0) == pytest.approx(np.sort(drawn, axis=0), abs=0.005)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,A,B\nx,0.9,0.2\ny,0.2,0.9\n", "no clone has room for '[xy]' in [AB]"),
        ("id,A\nx,0.5\ny,0.2\n", "may be VAFs.*--unit"),
        ("id,A\nx,80\n", "line 2.*not a frequency"),
        ("id,A\nx,0.8\nx,0.7\n", "line 3.*an earlier row"),
        ("id,parent,A\nx,z,0.8\n", "parent of 'x' is 'z'"),
        ("id,parent,A\nx,y,0.8\ny,x,0.8\n", "cycle"),
        ("id,A,normal\nx,0.8,0\n", "sample 'normal': this name is taken"),
        ("id,parent,A\n=x,,0.8\n", "clone '=x'"),
        ("id,A\n", "needs rows of frequencies"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, text)
