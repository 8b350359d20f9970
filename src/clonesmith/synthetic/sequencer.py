"""Base qualities as a short-read instrument reports them, and the errors that they promise."""

import numpy as np

from clonesmith.synthetic.genome import BASES

LEVELS = np.array([8, 12, 23, 37], np.uint8)  # binned, as current instruments do
_PROFILES = 8192  # for each read of a pair
_CODE = np.zeros(256, np.uint8)
_CODE[BASES] = range(4)


class Sequencer:
    """Each read takes one of many quality strings, which costs far less than a draw for every base."""

    def __init__(self, read_length: int, rng: np.random.Generator) -> None:
        cycle = np.linspace(0, 1, read_length)
        poor_by_cycle = 0.015 + 0.07 * cycle**2.5 + 0.02 * np.exp(-cycle * read_length / 2)
        poor_by_read = rng.lognormal(-0.4, 0.9, (2 * _PROFILES, 1))
        poor_by_read[_PROFILES:] *= 1.5  # second reads are worse
        poorness = rng.random((2 * _PROFILES, read_length)) / (poor_by_read * poor_by_cycle)
        self._qualities = LEVELS[np.digitize(poorness, [0.04, 0.35, 1])]
        self._errors_before = np.append(0, np.cumsum(10 ** (self._qualities / -10.0)))
        self._length = read_length

    def read(
        self, bases: np.ndarray, second: np.ndarray, reverse: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Add errors to `bases` (a row for each read, on the forward strand), and return their qualities."""
        profiles = rng.integers(0, _PROFILES, len(bases)) + second * _PROFILES
        qualities = self._qualities[profiles]
        qualities[reverse] = qualities[reverse, ::-1]
        low = self._errors_before[profiles * self._length]
        high = self._errors_before[(profiles + 1) * self._length]
        rows = np.repeat(np.arange(len(bases)), rng.poisson(high - low))
        cycles = (np.searchsorted(self._errors_before, rng.uniform(low[rows], high[rows])) - 1) % self._length
        columns = np.where(reverse[rows], self._length - 1 - cycles, cycles)
        bases[rows, columns] = BASES[(_CODE[bases[rows, columns]] + rng.integers(1, 4, len(rows))) % 4]
        return qualities
