"""The paper's windowed sampling, as a ticket for each family.

Families are numbered in the order of their first records. Within each window of 1,000 they get the ranks 0 to 999
in a random order, and the window gets one jitter in [0, 1). A ticket is (rank + jitter) / 1,000, so any share p of
the tickets holds floor(1000 p) families, or one more, and each family with a chance of exactly p.
"""

from functools import cached_property

import numpy as np

from clonesmith.donor.families import Groups
from clonesmith.donor.labelled import Donor, Labels

WINDOW = 1_000


class WindowedTickets:
    def __init__(self, donor: Donor, seed: int) -> None:
        self.donor, self.seed = donor, seed
        self._before = np.concatenate([[0], np.cumsum(donor.tiles["families"])])
        _ = self._open_families  # once, before any worker forks

    def of(self, tile: int, labels: Labels) -> np.ndarray:
        """Each record's ticket."""
        families = Groups(labels.key)
        tickets = self._of_leads(tile)[families.firsts][families.of]
        if opened := self.donor.open_labels(tile):
            keys, known = self._open_families
            tickets[opened["rows"]] = known[keys.searchsorted(opened["key"])]
        return tickets

    def _of_leads(self, tile: int) -> np.ndarray:
        """By record; only a family's first has a meaningful one."""
        first, stop = self._before[tile : tile + 2].tolist()
        tickets = [np.empty(0)]
        for window in range(first // WINDOW, -(-stop // WINDOW)):
            rng = np.random.default_rng([self.seed, window, *b"window"])
            size = min(WINDOW, self._before[-1] - window * WINDOW)
            tickets.append((rng.permutation(size) + rng.random()) / size)
        leads = self.donor.leads(tile)
        result = np.zeros(len(leads))
        result[leads] = np.concatenate(tickets)[first % WINDOW :][: stop - first]
        return result

    @cached_property
    def _open_families(self) -> tuple[np.ndarray, np.ndarray]:
        """Sorted keys and their tickets, since an open family's first record may be in any tile."""
        keys, tickets = [np.empty(0, np.int64)], [np.empty(0)]
        for tile in range(self.donor.tile_count):
            if opened := self.donor.open_labels(tile):
                keys.append(opened["key"][opened["leads"]])
                tickets.append(self._of_leads(tile)[opened["rows"][opened["leads"]]])
        order = np.argsort(np.concatenate(keys))
        return np.concatenate(keys)[order], np.concatenate(tickets)[order]
