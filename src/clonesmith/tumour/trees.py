"""Descent in a forest, in constant time."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np


class Ancestry:
    """In preorder, a node's descendants follow it: they are the ranks from its `first` up to its `stop`."""

    def __init__(self, parents: Sequence[int]) -> None:
        children = defaultdict(list)
        for node in reversed(range(len(parents))):
            children[parents[node]].append(node)
        self.preorder: list[int] = []
        waiting = children[-1]
        while waiting:
            self.preorder.append(waiting.pop())
            waiting += children[self.preorder[-1]]
        sizes = [1] * len(parents)
        for node in reversed(self.preorder):
            if parents[node] >= 0:
                sizes[parents[node]] += sizes[node]
        self.first = np.zeros(len(parents), np.int64)
        self.first[self.preorder] = np.arange(len(self.preorder))
        self.stop = self.first + sizes

    def descends(self, nodes: np.ndarray | int, ancestors: np.ndarray | int) -> np.ndarray:
        """Whether each node is its ancestor, or below it."""
        rank = self.first[nodes]
        return (self.first[ancestors] <= rank) & (rank < self.stop[ancestors])

    def related(self, one: int, other: int) -> bool:
        return bool(self.descends(one, other) or self.descends(other, one))
