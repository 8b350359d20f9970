"""The trees and mistakes of the SMC-Het metric study, and series of growing error."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SNVS = 1200
# Digit k is the parent of cluster k, and 0 is the normal cell.
_SHAPES = (
    *("0", "01", "011", "012", "0113", "0122", "0123"),
    *("01123", "01133", "01134", "01224", "01233", "01234"),
    *("011233", "011235", "011335", "011344", "011345", "012234", "012244", "012245", "012335", "012344"),
    "012345",
)
_UNEQUAL_CHAINS = (
    *((25, 25, 50), (25, 50, 25), (50, 25, 25)),
    *((20, 20, 20, 40), (20, 40, 20, 20), (40, 20, 20, 20)),
)
CONDITIONS = {
    "too few lineages": "lineages merged away",
    "too many lineages": "lineages split off",
    "wrong lineage": "share of SNVs misplaced",
    "noise lineage": "share of SNVs in noise",
}


@dataclass(frozen=True, slots=True)
class Guess:
    """A predicted tree (-1 is the normal cell), and its SNVs from each true cluster (rows)."""

    parents: np.ndarray
    table: np.ndarray

    def children(self, node: int) -> np.ndarray:
        return np.flatnonzero(self.parents == node)

    def moved(self, node: int | np.ndarray, parent: int) -> Guess:
        parents = self.parents.copy()
        parents[node] = parent
        return Guess(parents, self.table)

    def merged(self, node: int, into: int) -> Guess:
        table = self.table.copy()
        table[:, into] += table[:, node]
        parents = np.delete(np.where(self.parents == node, into, self.parents), node)
        return Guess(parents - (parents > node), np.delete(table, node, axis=1))

    def extended(self, taken: np.ndarray, parent: int) -> Guess:
        """With a new cluster of the SNVs in `taken`, which is shaped like the table."""
        return Guess(
            np.append(self.parents, parent), np.column_stack([self.table - taken, taken.sum(axis=1)])
        )

    def split(self, node: int, share: float) -> Guess:
        """With that share of a cluster as its child."""
        taken = np.zeros_like(self.table)
        taken[:, node] = np.round(self.table[:, node] * share)
        return self.extended(taken, node)


class Scenario(NamedTuple):
    tree: str
    mistake: str
    truth: Guess
    guess: Guess


def _tree(shape: str, sizes: list[int] | None = None) -> Guess:
    return Guess(
        np.array([int(digit) - 1 for digit in shape]), np.diag(sizes or [SNVS // len(shape)] * len(shape))
    )


def trees() -> dict[str, Guess]:
    """The 30 true trees. A name starts with a letter, so that a spreadsheet keeps its zero."""
    found = {f"t{shape}": _tree(shape) for shape in _SHAPES}
    for percents in _UNEQUAL_CHAINS:
        shape = "0123"[: len(percents)]
        found[f"t{shape}_{'_'.join(map(str, percents))}"] = _tree(shape, [SNVS * p // 100 for p in percents])
    return found


def scenarios(seed: int = 1) -> Iterator[Scenario]:
    """The 233 pairs of a tree and a mistake."""
    random = np.random.default_rng(seed)
    for name, truth in trees().items():
        for mistake, guess in _mistakes(truth, random):
            yield Scenario(name, mistake, truth, guess)


def _mistakes(truth: Guess, random: np.random.Generator) -> Iterator[tuple[str, Guess]]:
    last = len(truth.parents) - 1
    yield "split bottom", truth.split(last, 0.5)
    if last == 0:
        yield "extra child", truth.split(last, 0.18)
        return
    parent = truth.parents[last]
    siblings = [node for node in truth.children(parent) if node != last]
    yield "merge bottom", truth.merged(last, siblings[0] if siblings else parent)
    yield "merge top", truth.merged(1, 0)
    yield "extra intermediate", _intermediate(truth, random)
    yield "merge top plus extra", _intermediate(truth.merged(1, 0), random)
    if last > 1:
        grandparent = truth.parents[parent]
        if grandparent >= 0 and len(truth.children(grandparent)) == 1:
            yield "wrong parent", truth.moved(last, grandparent)
        elif siblings:
            yield "wrong parent", truth.moved(last, siblings[0])
        else:
            uncle = next(node for node in truth.children(grandparent) if node != parent)
            yield "wrong parent", truth.moved(parent, uncle)
    yield "linear", Guess(np.arange(last + 1) - 1, truth.table)
    yield "all in one", Guess(np.array([-1]), truth.table.sum(axis=1, keepdims=True))


def _intermediate(guess: Guess, random: np.random.Generator) -> Guess:
    """A new cluster between the last cluster's parent and its children, with a quarter of all their SNVs."""
    parent = guess.parents[-1]
    children = guess.children(parent)
    donors = np.append(children, parent) if parent >= 0 else children
    draws = random.multinomial(guess.table[:, donors].sum() // 4, np.full(len(donors), 1 / len(donors)))
    taken = np.zeros_like(guess.table)
    for donor, count in zip(donors, draws, strict=True):
        taken[:, donor] = random.multivariate_hypergeometric(guess.table[:, donor], count)
    return guess.extended(taken, parent).moved(children, len(guess.parents))


def condition_series() -> Iterator[tuple[str, float, Guess, Guess]]:
    """(condition, amount of error, truth, guess), from no error up, on six equal clusters."""
    truth = _tree("011223")
    clusters = len(truth.parents)
    fewer = more = truth
    for step in range(clusters):
        yield "too few lineages", step, truth, fewer
        yield "too many lineages", step, truth, more
        last = clusters - 1 - step
        if last:
            fewer, more = fewer.merged(last, fewer.parents[last]), more.split(last, 0.5)
    for share in (0, 0.1, 0.2, 0.3, 0.4, 0.5):
        count = round(share * SNVS / clusters)
        strays = count // (clusters - 1) * (1 - clusters * np.eye(clusters, dtype=int))
        yield "wrong lineage", share, truth, Guess(truth.parents, truth.table + strays)
        # Three noise lineages, each a child of the root and an even mix of the true ones.
        noisy = truth
        for part in np.diff(np.linspace(0, count, 4).round().astype(int)) if count else ():
            noisy = noisy.extended(part * np.eye(clusters, len(noisy.parents), dtype=int), 0)
        yield "noise lineage", share, truth, noisy
