"""A caller's small variants, each in the clone and on the copies that its reads fit best."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from clonesmith.tumour.recipes.like.copies import Placed
from clonesmith.tumour.recipes.like.profile import Allele, Profile

EARLY = 2.0  # in place of a share of cells: in the trunk, before any change of copy number
MOST_CLONES = 10
_GRID = [step / 20 for step in range(1, 20)]
_OUTLIERS = 0.01  # the share of calls whose VAF fits no clone
_MOST_FITTED = 3_000
_ROUNDS = 40


class Call(NamedTuple):
    contig: str
    position: int
    ref: str
    alt: str
    ref_count: int  # both 0 if unknown
    alt_count: int


def variant_events(calls: Sequence[Call], profile: Profile, purity: float, seed: int) -> Iterator[Placed]:
    """A call where the tumour has no copy is passed over. One with no read counts is clonal."""
    rng = np.random.default_rng([seed, *b"like"])
    changed = {
        allele.ccf for along in profile.stretches.values() for each in along for allele in each.alleles
    }
    # The table's own subclones come first, so that they win a tie with the grid.
    levels = list(dict.fromkeys([1.0, *sorted(changed - {0}, reverse=True), *_GRID]))
    places = ((profile.key(call.contig), call.position) for call in calls)
    found = [(profile.alleles_at(*place), profile.is_haploid(place[0])) for place in places]
    states = {state: number for number, state in enumerate(dict.fromkeys(found))}
    state_of = np.array([states[state] for state in found], int)
    if not states:
        return
    vafs = np.array([_vafs(*state, [EARLY, *levels], purity) for state in states])
    alive = np.flatnonzero(vafs[:, :2].sum(axis=(1, 2))[state_of])
    counts = np.array([call[4:] for call in calls], float)
    fitted = rng.permutation(alive[counts[alive].any(axis=1)])[:_MOST_FITTED]
    clones, weights = _select(
        _by_clone(_likelihoods(vafs[state_of[fitted]], counts[fitted])), levels, changed
    )

    times = [0, *(clone + 1 for clone in clones)]
    fits = _likelihoods(vafs[:, times][state_of[alive]], counts[alive])
    best = (_by_clone(fits) * weights).argmax(axis=1) * counts[alive].any(axis=1)
    # Copies that fit alike are drawn alike.
    fits *= (np.maximum(np.arange(len(times)) - 1, 0) == best[:, None])[:, :, None] * rng.uniform(
        1, 1.001, fits.shape
    )
    fits[~counts[alive].any(axis=1), 0] *= 0.5
    alleles_of = [alleles for alleles, _ in states]
    for row, choice in zip(
        alive.tolist(), fits.reshape(len(alive), 2 * len(times)).argmax(axis=1).tolist(), strict=True
    ):
        call, ccf, side = calls[row], [EARLY, *levels][times[choice // 2]], choice % 2
        if profile.sex is None and profile.key(call.contig) == "X":  # so that a donor of either sex will do
            side = 0
        event = {
            "type": "variant",
            "position": f"{call.contig}:{call.position}",
            "ref": call.ref,
            "alt": call.alt,
        }
        yield ccf, event | {"haplotype": side + 1, "copy": _carriers(alleles_of[state_of[row]][side], ccf)[1]}


def _carriers(allele: Allele, ccf: float) -> tuple[float, int]:
    """A variant's mean copies in a cancer cell, if it arises at the end of a clone's events, and on which copy."""
    first, later, changed = allele
    if ccf == EARLY:
        return allele.mean, 1
    if not allele.at(ccf):
        return 0, 1
    if ccf <= changed or 0 < later <= first:
        return ccf, 1
    if later > first > 1:
        return ccf, first  # not the copy that is gained
    return ccf + changed * (later - 1), 1


def _vafs(alleles: tuple[Allele, Allele], haploid: bool, times: list[float], purity: float) -> np.ndarray:
    """By time and haplotype; 0 where no variant can be."""
    total = (1 - purity) * (2 - haploid) + purity * sum(allele.mean for allele in alleles)
    copies = np.array([[_carriers(allele, time)[0] for allele in alleles] for time in times])
    return copies * purity / (total or 1)


def _likelihoods(vafs: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """By call, time and haplotype. Under an outlier's flat chance, the nearest VAF still wins."""
    ref, alt = counts.T[:, :, None, None]
    shown = vafs.clip(1e-3, 1 - 1e-3)
    ways = gammaln(ref + alt + 1) - gammaln(ref + 1) - gammaln(alt + 1)
    logs = ways + xlogy(alt, shown) + xlog1py(ref, -shown)
    return (np.exp(logs) + _OUTLIERS / (ref + alt + 1) / (1 - logs / 10)) * (vafs > 0)


def _by_clone(likelihoods: np.ndarray) -> np.ndarray:
    """The mean over a clone's possible copies. The trunk has the first two times."""
    sums, ways = likelihoods.sum(axis=2), np.count_nonzero(likelihoods, axis=2)
    sums[:, 1], ways[:, 1] = sums[:, :2].sum(axis=1), ways[:, :2].sum(axis=1)
    return sums[:, 1:] / np.maximum(ways[:, 1:], 1)


def _select(likelihoods: np.ndarray, levels: list[float], known: set[float]) -> tuple[list[int], np.ndarray]:
    """The columns that the calls need, by the Bayesian information criterion, and their weights.

    The size of a subclone that the table has is no new parameter, so it costs half as much.
    """
    chosen, weights = [0], np.ones(1)
    if not len(likelihoods):
        return chosen, weights
    costs = np.array([0.5 if level in known else 1 for level in levels]) * np.log(len(likelihoods) + 1)

    def scored(columns: list[int]) -> tuple[float, list[int], np.ndarray]:
        own, shares = likelihoods[:, columns], np.full(len(columns), 1 / len(columns))
        for _ in range(_ROUNDS):
            shares = shares * ((1 / (own @ shares)) @ own) / len(own)
        return float(np.log(own @ shares).sum() - costs[columns].sum()), columns, shares

    score = scored(chosen)[0]
    while True:
        others = [column for column in range(len(levels)) if column not in chosen]
        fewer = [[each for each in chosen if each != column] for column in chosen[1:]]
        more = [[*chosen, column] for column in others if len(chosen) < MOST_CLONES]
        moved = [
            [*rest, column]
            for rest, gone in zip(fewer, chosen[1:], strict=True)
            for column in others
            if abs(levels[column] - levels[gone]) < 0.11
        ]
        best = max(map(scored, fewer + more + moved), key=lambda each: each[0])
        if best[0] <= score + 1e-6:
            return chosen, weights
        score, chosen, weights = best
