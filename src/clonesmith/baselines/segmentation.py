"""Circular binary segmentation (Olshen et al. 2004) of several tracks at once."""

from itertools import pairwise

import numpy as np

_THRESHOLD = 40.0  # the fall in squared error, in variances, that a change must bring
_CUTS = 100  # places tried at first in a stretch; the best two are then moved site by site
_LEAST_SITES = 8


def noise(tracks: np.ndarray) -> np.ndarray:
    """Each row's variance, from the differences between neighbours, to which changes of level add little."""
    return (np.diff(tracks) ** 2).sum(axis=1) / max(2 * (tracks.shape[1] - 1), 1)


def find_changes(tracks: np.ndarray, least_noise: np.ndarray) -> list[int]:
    """The edges of segments of the columns, from 0 to their number."""
    edges, waiting = {0, tracks.shape[1]}, [(0, tracks.shape[1])]
    while waiting:
        start, stop = waiting.pop()
        gain, first, last = _best_arc(_running_sums(tracks[:, start:stop], least_noise))
        if gain > _THRESHOLD:
            found = sorted({start, start + first, start + last, stop})
            edges.update(found)
            waiting += pairwise(found)
    return _without_weak_edges(tracks, sorted(edges), least_noise)


def _running_sums(tracks: np.ndarray, least_noise: np.ndarray) -> np.ndarray:
    """Of the deviations from the mean, in units of the noise."""
    spread = np.sqrt(np.maximum(noise(tracks), least_noise) + 1e-12)
    return np.pad(((tracks.T - tracks.mean(axis=1)) / spread).cumsum(axis=0), ((1, 0), (0, 0)))


def _gains(sums: np.ndarray, firsts: np.ndarray | np.integer, lasts: np.ndarray) -> np.ndarray:
    """The fall in squared error if the sites from a first to a last have their own level."""
    total, inside = len(sums) - 1, lasts - firsts
    gains = (
        ((sums[lasts] - sums[firsts]) ** 2).sum(axis=-1) * total / np.maximum(inside * (total - inside), 1)
    )
    return gains * ((inside >= _LEAST_SITES) & (total - inside >= _LEAST_SITES))


def _best_arc(sums: np.ndarray) -> tuple[float, int, int]:
    every = np.arange(len(sums))
    cuts = np.unique(np.linspace(0, len(sums) - 1, _CUTS).astype(int))
    last = cuts[_gains(sums, cuts[:, None], cuts).max(axis=0).argmax()]
    first = _gains(sums, every, last).argmax()
    gains = _gains(sums, every[first], every)
    return float(gains.max()), int(first), int(gains.argmax())


def _without_weak_edges(tracks: np.ndarray, edges: list[int], least_noise: np.ndarray) -> list[int]:
    """An arc has two ends, but often only one is a change."""
    kept = edges[:1]
    for edge, following in pairwise(edges[1:]):
        sums = _running_sums(tracks[:, kept[-1] : following], least_noise)
        if _gains(sums, np.array(0), np.array(edge - kept[-1])) > _THRESHOLD / 2:
            kept.append(edge)
    return [*kept, edges[-1]]
