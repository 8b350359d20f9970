"""Memberships scored by their distinct rows, held to the same answer scored pair by pair."""

import numpy as np
import pytest

from clonesmith.scoring import hard
from clonesmith.scoring.answers import Answer
from clonesmith.scoring.memberships import MOST_DISTINCT_ROWS, score_memberships
from clonesmith.scoring.soft import score_soft


def random_tree(random, nodes):
    return np.array([random.integers(-1, node) for node in range(nodes)])


@pytest.mark.parametrize("seed", range(12))
def test_grouped_rows_score_as_their_pairs_do(seed):
    random = np.random.default_rng(seed)
    calls, true_nodes, nodes = random.integers(20, 150), random.integers(1, 6), random.integers(1, 6)
    rows = np.vstack([random.dirichlet(np.full(nodes, 0.5), 12).round(6), np.eye(nodes)])
    real = random.random(calls) < 0.9
    clusters = random.integers(true_nodes, size=calls)
    memberships = rows[(3 * clusters + random.integers(5, size=calls)) % len(rows)]
    answer = Answer({}, None, random_tree(random, nodes), memberships)
    sides = (answer, real, clusters[real], hard.spans(random_tree(random, true_nodes)))
    expected = score_soft(*sides)
    assert set(expected) == {"2B", "3B"}
    assert score_memberships(*sides) == pytest.approx(expected, abs=1e-9)


def test_many_distinct_rows_are_left_to_stream():
    calls = MOST_DISTINCT_ROWS + 1
    answer = Answer({}, None, None, np.random.default_rng(1).dirichlet([1, 1], calls))
    assert score_memberships(answer, np.ones(calls, bool), np.arange(calls) % 2, None) is None
