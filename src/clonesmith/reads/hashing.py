"""Random numbers that depend only on a key, so that every record of a fragment draws the same ones."""

import numpy as np

_MULTIPLIERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)  # those of SplitMix64


def mix(keys: np.ndarray) -> np.ndarray:
    """Scramble int64 keys, one to one."""
    state = keys.view(np.uint64)
    state = (state ^ state >> 30) * _MULTIPLIERS[0]
    state ^= state >> 27
    state *= _MULTIPLIERS[1]
    state ^= state >> 31
    return state.view(np.int64)


def uniform(keys: np.ndarray, seed: int, purpose: str) -> np.ndarray:
    """One number in [0, 1) for each key, independent between seeds and between purposes."""
    salt = np.random.SeedSequence([seed, *purpose.encode()]).generate_state(1, np.uint64).view(np.int64)
    return (mix(keys ^ salt) & (1 << 53) - 1) * 2.0**-53
