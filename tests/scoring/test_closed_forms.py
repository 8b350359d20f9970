"""The closed forms and the streaming pass against whole matrices, on seeded random answers."""

import numpy as np
import pytest
from scoring import plain_scores as plain

from clonesmith.formats.plain_numbers import number_blocks
from clonesmith.scoring import curves, pair_blocks
from clonesmith.scoring.answers import Answer, Truth
from clonesmith.scoring.score import score_answer


def random_truth(random, most_clusters):
    real = random.random(random.integers(2, 45)) < random.choice([0.6, 1.1])
    real[random.choice(len(real), 2, replace=False)] = True
    clusters, parents = plain.random_answer(random, real.sum(), most_clusters)
    return Truth(clusters=clusters, parents=parents, real=real)


def plain_scores(truth, together, ancestry):
    true = plain.matrices(truth.clusters, truth.parents)
    predicted = [matrix[np.ix_(truth.real, truth.real)] for matrix in (together, ancestry)]
    return pytest.approx([plain.score_2(predicted[0], true[0]), plain.score_3(predicted, true)], abs=1e-10)


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a small matrix take the path of a huge one: many blocks, runs and merges."""
    monkeypatch.setattr(pair_blocks, "BLOCK_ENTRIES", 1)
    monkeypatch.setattr(pair_blocks, "FEWEST_ROWS", 4)
    monkeypatch.setattr(curves, "RUN_ITEMS", 50)
    monkeypatch.setattr(curves, "MERGE_ITEMS", 16)
    monkeypatch.setattr(curves, "INDEX_STEP", 4)


@pytest.mark.parametrize("most_clusters", [3, 8, 50])
def test_hard_answers(most_clusters):
    random = np.random.default_rng(most_clusters)
    for _ in range(150):
        truth = random_truth(random, most_clusters)
        clusters, parents = plain.random_answer(random, len(truth.real), random.choice([4, 50]))
        values = score_answer(truth, Answer(clusters=clusters, parents=parents)).values
        assert [values["2A"], values["3A"]] == plain_scores(truth, *plain.matrices(clusters, parents))


@pytest.mark.parametrize("seed", range(40))
def test_soft_matrices(seed, small_blocks, tmp_path):
    random = np.random.default_rng(seed)
    truth = random_truth(random, 6)
    draws = [plain.matrices(*plain.random_answer(random, len(truth.real), 6)) for _ in range(8)]
    together, ancestry = np.tensordot(random.dirichlet(np.ones(8)), draws, 1).clip(0, 1)
    if seed % 2:  # symmetric only within the tolerance, so the two triangles do not tie
        together *= 1 - 1e-6 * random.random(together.shape)
    np.savetxt(tmp_path / "2B.txt.gz", together)
    np.savetxt(tmp_path / "3B.txt", ancestry, delimiter="\t")
    answer = Answer(coclustering=tmp_path / "2B.txt.gz", ancestry=tmp_path / "3B.txt")
    values = score_answer(truth, answer).values
    assert [values["2B"], values["3B"]] == plain_scores(truth, together, ancestry)


@pytest.mark.parametrize("seed", range(20))
def test_membership_probabilities(seed, small_blocks):
    random = np.random.default_rng(seed)
    truth = random_truth(random, 6)
    _, parents = plain.random_answer(random, 10, 5)
    memberships = random.multinomial(16, random.dirichlet(np.ones(len(parents))), len(truth.real)) / 16
    together = memberships @ memberships.T
    ancestry = memberships @ plain.matrices(np.arange(len(parents)), parents)[1] @ memberships.T
    np.fill_diagonal(together, 1)
    np.fill_diagonal(ancestry, 0)
    values = score_answer(truth, Answer(coclustering=memberships, parents=parents)).values
    assert [values["2B"], values["3B"]] == plain_scores(truth, together, ancestry)


def test_a_cluster_for_each_of_many_snvs_needs_no_matrix():
    n = 50_000
    chain, star = np.arange(n) - 1, np.append(-1, np.zeros(n - 1, int))
    truth = Truth(clusters=np.arange(n), parents=chain, real=np.ones(n, bool))
    values = score_answer(truth, Answer(clusters=np.arange(n), parents=star)).values
    right, baseline = (n + 2 * (n - 1)) / n**2, 1 / n  # the diagonal, and the root's pairs
    assert values["2A"] == 1
    assert values["3A"] == pytest.approx(0.5 + 0.5 * (right - baseline) / (1 - baseline), abs=1e-12)


@pytest.mark.parametrize("separator", ["\t", " ", ",", "  "])
@pytest.mark.parametrize("form", ["%.18e", "%.14f", "%.3f", "%.0f", "%g"])
def test_wide_rows_are_read_exactly(separator, form, tmp_path):
    cells = np.char.mod(form, np.random.default_rng(1).random((5, 1200))).tolist()
    cells[3][7] = "1e-09"  # as wide as a value with three decimals
    (tmp_path / "m.txt").write_bytes("\r\n".join(map(separator.join, cells)).encode("utf-8-sig"))
    values = [[float(cell) for cell in row] for row in cells]
    assert np.array_equal(np.vstack(list(number_blocks(tmp_path / "m.txt", 1200, 2))), values)
