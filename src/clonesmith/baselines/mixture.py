"""A binomial mixture over cellular prevalence, in which the trunk's SNVs can be on several copies.

An SNV on m copies, in a share p of all cells, has the VAF m p / (copies per cell). A *component* is the trunk
with one multiplicity, or a subclone with m = 1. The last component is for outliers, with any VAF alike.
"""

import math
from typing import NamedTuple

import numpy as np

from clonesmith.formats.pyclone import ReadCounts

_MULTIPLICITIES = np.array([1, 2, 3, 4, 6, 8, 1 << 40])  # each is cut to the major copy number
_TRUNK_HEADROOM = 1.15  # the trunk may exceed the given purity by this factor, since that is an estimate
_PSEUDOCOUNT = 0.05
_MOST_CYCLES = 40


class Model(NamedTuple):
    prevalences: np.ndarray  # by cluster, the trunk first, then by sample
    sizes: np.ndarray  # square roots of the shares of each cluster, and last of the outliers
    multiplicities: np.ndarray  # square roots of the trunk's shares, by multiplicity and copy-number state


class Mixture:
    """The distinct rows of counts, grouped by their copy-number state in all the samples together."""

    def __init__(self, counts: ReadCounts) -> None:
        samples = len(counts.samples)
        major = np.maximum(counts.major, 1)  # an SNV that was seen is on some copy, whatever was called
        states, state = _distinct(np.hstack([major, counts.minor, counts.normal]))
        rows, self.row_of = _distinct(np.column_stack([state, counts.alt, counts.ref]))
        self.weights = np.bincount(self.row_of).astype(float)
        self._state_sizes = np.bincount(rows[:, 0])
        self._state_starts = np.cumsum(self._state_sizes) - self._state_sizes
        self._reads = rows[:, 1:].T.astype(float, order="C")  # alternate in each sample, then reference
        self.alt, self.ref = self._reads[:samples], self._reads[samples:]
        self._outlier = _log_beta(self.alt + 1, self.ref + 1).sum(axis=0)
        self._error = max(counts.error_rate, 1e-6)

        major, minor, normal = states.T.reshape(3, samples, -1)
        purity = counts.purity[:, None]
        copies = np.maximum(purity * (major + minor) + (1 - purity) * normal, 1e-3)
        self._possible = np.append(0, _MULTIPLICITIES[:-1])[:, None] < major.max(axis=0)
        self._possible = self._possible[self._possible.any(axis=1)]
        self._options = len(self._possible)
        self._slopes = np.minimum(_MULTIPLICITIES[: self._options, None, None], major) / copies
        self.purity = counts.purity
        self._ceiling = np.minimum(counts.purity * _TRUNK_HEADROOM, 1)

    def trunk_only(self) -> Model:
        shares = self._possible / self._possible.sum(axis=0)
        return Model(self.purity[None], np.sqrt([0.99, 0.01]), np.sqrt(shares))

    def own_prevalences(self, rows: np.ndarray) -> np.ndarray:
        """What each of these rows suggests by itself, if on one copy."""
        vaf = self.alt[:, rows] / np.maximum(self.alt[:, rows] + self.ref[:, rows], 1)
        return np.minimum((vaf / self._by_row(self._slopes[0])[:, rows]).T, self._ceiling)

    def subclone_likelihoods(self, prevalences: np.ndarray) -> np.ndarray:
        """Log-likelihoods, by candidate subclone and row."""
        return self._log_likelihoods(self._vafs(prevalences[:, :, None] * self._slopes[0]))

    def posterior(self, model: Model) -> tuple[np.ndarray, np.ndarray]:
        """Each row's log-likelihood, and its probabilities by cluster and row, given that it is no outlier."""
        joint = self._joint(model, self._component_vafs(model)[1])
        shares = _normalise(joint[:-1].copy())[1]
        return _normalise(joint)[0], self._by_cluster(shares)

    def fit(self, model: Model, tolerance: float, *, anchored: bool = False) -> tuple[Model, float]:
        """Climb by EM, sped up by SQUAREM (Varadhan and Roland 2008); returns the log-likelihood too.

        If `anchored`, the trunk stays at the given purity.
        """
        reached, longest = -np.inf, 4.0
        for _ in range(_MOST_CYCLES):
            once, _ = self._step(model, anchored)
            twice, between = self._step(once, anchored)
            start, first, second = (
                np.concatenate([part.ravel() for part in each]) for each in (model, once, twice)
            )
            change, bend = first - start, second - 2 * first + start
            stride = min(max(np.sqrt(change @ change / (bend @ bend + 1e-300)), 1), longest)
            leap = Model(
                *(
                    a + 2 * stride * (b - a) + stride**2 * (c - 2 * b + a)
                    for a, b, c in zip(model, once, twice, strict=True)
                )
            )
            leap = leap._replace(prevalences=leap.prevalences.clip(0, self._ceiling))
            model, after = self._step(leap, anchored)
            if after < between:
                model, after, longest = twice, between, max(longest / 4, 2)
            elif stride == longest:
                longest *= 4
            if after - reached < tolerance:
                return model, after
            reached = after
        return model, reached

    def _step(self, model: Model, anchored: bool) -> tuple[Model, float]:
        """One round of EM, and the log-likelihood before it. Prevalences move by weighted least squares."""
        slopes, vafs = self._component_vafs(model)
        likelihoods, shares = _normalise(self._joint(model, vafs))
        shares *= self.weights
        members = np.add.reduceat(shares, self._state_starts, axis=1)
        reads = np.add.reduceat(shares[:-1, None] * self._reads, self._state_starts, axis=2)
        alt, ref = reads[:, : len(self.alt)], reads[:, len(self.alt) :]
        pull = slopes / (vafs * (1 - vafs))
        pull *= vafs < 1 - 2 * self._error  # where the VAF is at its limit, it says nothing more
        above = self._by_cluster((pull * (alt - self._error * (alt + ref))).sum(axis=2))
        below = self._by_cluster((pull * slopes * (alt + ref)).sum(axis=2)) * (1 - 2 * self._error)
        prevalences = ((above + 1e-9 * model.prevalences) / (below + 1e-9)).clip(0, self._ceiling)
        if anchored:
            prevalences[0] = self.purity
        np.minimum(prevalences, prevalences[0], out=prevalences)
        sizes = self._by_cluster(members.sum(axis=1)) + _PSEUDOCOUNT
        in_trunk = (members[: self._options] + 10 * _PSEUDOCOUNT) * self._possible
        fitted = Model(prevalences, np.sqrt(sizes / sizes.sum()), np.sqrt(in_trunk / in_trunk.sum(axis=0)))
        return fitted, float(likelihoods @ self.weights)

    def _component_vafs(self, model: Model) -> tuple[np.ndarray, np.ndarray]:
        """The VAF for each unit of prevalence, and the VAF, by component, sample and state."""
        order = np.arange(self._options + len(model.prevalences) - 1)
        slopes = self._slopes[np.where(order < self._options, order, 0)]
        return slopes, self._vafs(
            slopes * model.prevalences[np.maximum(order - self._options + 1, 0), :, None]
        )

    def _vafs(self, exact: np.ndarray) -> np.ndarray:
        return self._error + (1 - 2 * self._error) * np.minimum(exact, 1)

    def _log_likelihoods(self, vafs: np.ndarray) -> np.ndarray:
        logs = np.log(np.concatenate([vafs, 1 - vafs], axis=1))
        return np.einsum("jsn,sn->jn", self._by_row(logs), self._reads)

    def _joint(self, model: Model, vafs: np.ndarray) -> np.ndarray:
        sizes, trunk = model.sizes**2 / (model.sizes @ model.sizes), model.multiplicities**2
        priors = np.empty((len(vafs) + 1, trunk.shape[1]))
        priors[: self._options], priors[self._options :] = (
            sizes[0] * trunk / trunk.sum(axis=0),
            sizes[1:, None],
        )
        joint = self._by_row(np.log(priors + 1e-300))
        joint[:-1] += self._log_likelihoods(vafs)
        joint[-1] += self._outlier
        return joint

    def _by_row(self, by_state: np.ndarray) -> np.ndarray:
        return by_state.repeat(self._state_sizes, axis=-1)

    def _by_cluster(self, by_component: np.ndarray) -> np.ndarray:
        trunk = by_component[: self._options].sum(axis=0, keepdims=True)
        return np.concatenate([trunk, by_component[self._options :]])


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique(axis=0)` with the inverse, several times faster."""
    order = np.lexsort(rows.T[::-1])
    rows = rows[order]
    new = np.append(True, (rows[1:] != rows[:-1]).any(axis=1))
    inverse = np.empty(len(rows), np.int64)
    inverse[order] = np.cumsum(new) - 1
    return rows[new], inverse


def _normalise(joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's log of the sum of exponentials, and `joint` overwritten with the shares of that sum."""
    top = joint.max(axis=0)
    joint -= top
    np.exp(np.maximum(joint, -60, out=joint), out=joint)  # numbers that underflow are slow
    total = joint.sum(axis=0)
    joint /= total
    return top + np.log(total), joint


def _log_beta(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    values, index = np.unique([first, second, first + second], return_inverse=True)
    one, two, both = np.array(list(map(math.lgamma, values)))[index].reshape(3, *first.shape)
    return one + two - both
