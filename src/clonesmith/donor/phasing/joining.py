"""Joining phase sets on the word of witnesses that saw several of them.

A witness is a fragment, or anything else that knows alleles to lie on one chromosome.
"""

from typing import NamedTuple

import numpy as np

from clonesmith.donor.families import Groups

CERTAIN = 40  # weights are phred-scaled, and no one witness counts for more
_MARGINS = (400, 120, 40, 11)  # firm joins come first, so that weak ones are judged on whole sets
_LEAST_AGREEMENT = 0.7  # of the weight for and against a join
_NEIGHBOURS = 3  # a set is compared with this many that follow it on a witness, to step over a false site


class Sightings(NamedTuple):
    """Rows are in order of witness. A weight is positive for the set's first haplotype."""

    witnesses: np.ndarray
    sets: np.ndarray
    weights: np.ndarray

    def where(self, rows: np.ndarray) -> Sightings:
        return Sightings(*(column[rows] for column in self))


class Joins(NamedTuple):
    """For each set, the lowest-numbered one that it is joined to, and whether it turns over to match that."""

    leaders: np.ndarray
    turned: np.ndarray

    @classmethod
    def none(cls, count: int) -> Joins:
        return cls(np.arange(count), np.zeros(count, bool))

    def then(self, later: Joins) -> Joins:
        return Joins(later.leaders[self.leaders], self.turned ^ later.turned[self.leaders])

    def apply(self, seen: Sightings) -> Sightings:
        weights = np.where(self.turned[seen.sets], -seen.weights, seen.weights)
        return Sightings(seen.witnesses, self.leaders[seen.sets], weights)


def join(seen: Sightings, count: int) -> Joins:
    """Join sets numbered below `count`, in rounds.

    In each round every set takes its best-supported partner (as in Borůvka's algorithm), and the evidence is then
    pooled again over the grown sets.
    """
    present, numbers = np.unique(seen.sets, return_inverse=True)
    seen, found = _pooled(seen._replace(sets=numbers)), Joins.none(len(present))
    for margin in _MARGINS:
        while len((links := _links(seen, margin))[0]):
            step = _take_best(*links, len(present))
            seen, found = _pooled(step.apply(seen)), found.then(step)
    joins = Joins.none(count)
    joins.leaders[present], joins.turned[present] = present[found.leaders], found.turned
    return joins


def in_pairs(chains: np.ndarray, sets: np.ndarray, is_first: np.ndarray) -> Sightings:
    """A witness for each two neighbouring rows of a chain: a haplotype that is to be trusted only locally.

    `is_first` says whether the chain carries the set's first allele there.
    """
    order = np.argsort(chains, kind="stable")
    left = np.flatnonzero(np.diff(chains[order]) == 0)
    rows = order[np.column_stack([left, left + 1]).ravel()]
    return Sightings(np.arange(len(rows)) // 2, sets[rows], np.where(is_first[rows], CERTAIN, -CERTAIN))


def vote(one: np.ndarray, two: np.ndarray) -> np.ndarray:
    """Two weights from one witness are as sure as the weaker; negative if they differ in sign."""
    return np.minimum(np.minimum(np.abs(one), np.abs(two)), CERTAIN) * np.sign(one) * np.sign(two)


def is_consistent(net: np.ndarray, total: np.ndarray) -> np.ndarray:
    return (total + net) / 2 >= _LEAST_AGREEMENT * total


def _pooled(seen: Sightings) -> Sightings:
    """One row for each witness and set, without the witnesses that have nothing to join."""
    witnesses = np.cumsum(np.diff(seen.witnesses, prepend=seen.witnesses[:1]) != 0)
    groups = Groups(witnesses << 32 | seen.sets)
    weights = np.bincount(groups.of, seen.weights).astype(np.int64)
    pooled = Sightings(witnesses[groups.firsts], seen.sets[groups.firsts], weights).where(weights != 0)
    return pooled.where(np.bincount(pooled.witnesses)[pooled.witnesses] > 1)


def _links(seen: Sightings, margin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of sets that may join, and the net weight for their first haplotypes being one."""
    keys, votes = [], []
    for step in range(1, _NEIGHBOURS + 1):
        rows = np.flatnonzero(seen.witnesses[step:] == seen.witnesses[:-step])
        one, two = seen.where(rows), seen.where(rows + step)
        keys.append(np.minimum(one.sets, two.sets) << 32 | np.maximum(one.sets, two.sets))
        votes.append(vote(one.weights, two.weights))
    key, cast = np.concatenate(keys), np.concatenate(votes)
    pairs = Groups(key)
    net, total = np.bincount(pairs.of, cast), np.bincount(pairs.of, np.abs(cast))
    firm = (np.abs(net) >= margin) & is_consistent(np.abs(net), total)
    key = key[pairs.firsts[firm]]
    return key >> 32, key & 0xFFFFFFFF, net[firm]


def _take_best(lower: np.ndarray, upper: np.ndarray, net: np.ndarray, count: int) -> Joins:
    """Follow each set's strongest link. Links are strictly ranked, so the only loops are mutual choices."""
    ranked = np.lexsort((upper, lower, -np.abs(net)))
    choosers, firsts = np.unique(np.column_stack([lower, upper])[ranked], return_index=True)
    best = ranked[firsts // 2]
    joins = Joins.none(count)
    joins.leaders[choosers], joins.turned[choosers] = lower[best] + upper[best] - choosers, net[best] < 0
    roots = choosers[joins.leaders[joins.leaders[choosers]] == choosers]
    roots = roots[roots < joins.leaders[roots]]
    joins.leaders[roots], joins.turned[roots] = roots, False
    while (joins.leaders[joins.leaders] != joins.leaders).any():
        joins = joins.then(joins)
    lowest = np.arange(count)
    np.minimum.at(lowest, joins.leaders, np.arange(count))
    return joins.then(Joins(lowest, joins.turned[lowest]))
