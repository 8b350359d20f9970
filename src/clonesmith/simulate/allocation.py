"""Which sample, if any, each family goes to."""

import numpy as np

from clonesmith.donor.labelled import Labels
from clonesmith.reads.hashing import uniform
from clonesmith.tumour.budget import Budget, donor_shares
from clonesmith.tumour.design import NORMAL
from clonesmith.tumour.model import Tumour

UNUSED = -1


class Allocation:
    """A family holds one ticket in [0, 1), and each sample owns a window of tickets for each haplotype and stretch.

    Tumour samples stack up from 0 and the normal hangs from 1. A shallower sample only shortens its own window, so
    it keeps a subset of the same fragments.
    """

    def __init__(self, tumour: Tumour, budget: Budget) -> None:
        self.tumour = tumour
        given, lacking = donor_shares(tumour, budget)
        self.shortfall = lacking * budget.fraction
        widths = given.transpose(0, 2, 1).reshape(len(given), -1)
        self._lows = np.cumsum(widths, axis=0) - widths
        if NORMAL in tumour.samples:
            self._lows[-1] = 1 - widths[-1] * budget.fraction
        self._highs = self._lows + widths * budget.fraction

    def assign(self, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
        """Each record's sample (or UNUSED) and haplotype."""
        host, seed = self.tumour.host, self.tumour.design.seed
        haplotypes = labels.haplotypes(seed, host.haplotypes.flips, host.haploid)
        window = 2 * self.tumour.stretch_of(labels.locus) + haplotypes
        tickets = uniform(labels.key, seed, "ticket")
        samples = np.full(len(tickets), UNUSED, np.int8)
        for sample, (lows, highs) in enumerate(zip(self._lows, self._highs, strict=True)):
            np.putmask(samples, (lows[window] <= tickets) & (tickets < highs[window]), sample)
        return samples, haplotypes

    def draws(self, keys: np.ndarray) -> np.ndarray:
        """For the choice among a haplotype's copies."""
        return uniform(keys, self.tumour.design.seed, "copy")
