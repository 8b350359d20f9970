"""2B and 3B for membership probabilities with few distinct rows, as when they follow from read counts.

The scores are those of soft.py, but SNVs with one row and one true cluster are counted together.
"""

import math

import numpy as np

from clonesmith.scoring import hard
from clonesmith.scoring.answers import Answer
from clonesmith.scoring.curves import Curve
from clonesmith.scoring.pair_blocks import has_ancestry

MOST_DISTINCT_ROWS = 2500  # their pairs are sorted in memory


def score_memberships(
    answer: Answer, real: np.ndarray, clusters: np.ndarray, tree: hard.Spans | None
) -> dict[str, float] | None:
    """As `score_soft`, or None for an answer that has to be streamed."""
    if not isinstance(answer.coclustering, np.ndarray) or answer.ancestry is not None:
        return None
    rows, row_of = np.unique(answer.coclustering[real], axis=0, return_inverse=True)
    if len(rows) > MOST_DISTINCT_ROWS:
        return None
    sizes = np.bincount(clusters, minlength=0 if tree is None else len(tree.first))
    counts = np.zeros((len(sizes), len(rows)))  # of SNVs, by true cluster and row
    np.add.at(counts, (clusters, row_of.ravel()), 1)
    together = (rows @ rows.T).round(12)
    scores = {"2B": hard.normalise_clustering(sizes, _divergence(together, counts), _area(together, counts))}
    if tree is not None and answer.parents is not None and has_ancestry(answer):
        correlation = _correlation(rows, counts, tree, hard.spans(answer.parents))
        scores["3B"] = hard.normalise_correlation(sizes, tree, correlation)
    return scores


def _divergence(together: np.ndarray, counts: np.ndarray) -> float:
    own = together.diagonal()  # between two SNVs of one row; an SNV with itself has 1 instead
    totals = together @ counts.sum(axis=0) - own + 1
    divergence = 0.0
    for members in counts[counts.any(axis=1)]:
        held = np.flatnonzero(members)
        weights, size, total = members[held], members.sum(), totals[held]
        pairs = _entropies(together[np.ix_(held, held)] / total[:, None], size) @ weights
        pairs += _entropies(1 / total, size) - _entropies(own[held] / total, size)
        divergence += weights @ pairs + size * math.log(4 / size)
    return divergence


def _entropies(predicted: np.ndarray, size: float) -> np.ndarray:
    both = predicted + 1 / size
    return predicted * np.log(np.maximum(predicted, 1e-300)) - both * np.log(both)


def _area(together: np.ndarray, counts: np.ndarray) -> float:
    weights = counts.sum(axis=0)
    snvs = int(weights.sum())
    extra = hard.padding(snvs)
    below = np.tri(len(weights), k=-1, dtype=bool)
    # Pairs of two rows, pairs within a row, the diagonal, and the rest of the padding.
    values = np.concatenate([together[below], together.diagonal(), [1, 0]])
    ends = [snvs + extra, (snvs + extra) ** 2 - snvs**2 - extra]
    pairs = np.concatenate([np.outer(2 * weights, weights)[below], weights * (weights - 1), ends])
    true = np.concatenate(
        [(2 * counts.T @ counts)[below], (counts**2).sum(axis=0) - weights, [snvs + extra, 0]]
    )
    order = np.argsort(values)[::-1]
    order = order[pairs[order] > 0]
    pairs = pairs[order]
    curve = Curve()
    curve.extend(values[order], true[order] / pairs, pairs)
    return curve.area


def _relations(tree: hard.Spans) -> list[np.ndarray]:
    """Whether two clusters are the same, ancestor and descendant, descendant and ancestor, or cousins."""
    first, after = tree
    same, above = np.eye(len(first)), ((first[:, None] < first) & (first < after[:, None])).astype(float)
    return [same, above, above.T, 1 - same - above - above.T]


def _correlation(rows: np.ndarray, counts: np.ndarray, truth: hard.Spans, predicted: hard.Spans) -> float:
    """Each relation's probability is a bilinear form in two rows, so no sum needs the pairs themselves."""
    weights, snvs = counts.sum(axis=0), counts.sum()
    rows = np.column_stack([rows, np.ones(len(rows))])  # cousins get what is left of 1, even of rounded rows
    forms = [np.pad(relation, (0, 1)) for relation in _relations(predicted)[:3]]
    forms.append(-np.sum(forms, axis=0))
    forms[-1][-1, -1] = 1
    sums, gram = counts @ rows, rows.T * weights @ rows
    products = squares = snvs  # each SNV with itself
    for form, true in zip(forms, _relations(truth), strict=True):
        own = (rows @ form * rows).sum(axis=1)
        products += np.vdot(sums @ form @ sums.T, true) - true.diagonal() @ counts @ own
        squares += np.vdot(form @ gram, gram @ form) - weights @ own**2
    quarter = snvs**2 / 4
    return float((products - quarter) / math.sqrt((squares - quarter) * 3 * quarter))
