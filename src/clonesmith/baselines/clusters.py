"""How many clusters there are: subclones are added to the trunk for as long as each pays for itself."""

import numpy as np

from clonesmith.baselines.mixture import Mixture, Model

MOST_CLUSTERS = 30
_CANDIDATES = 48
_ROUGH, _FINE = 0.2, 0.02  # gains in log-likelihood at which a fit stops


def find_clusters(mixture: Mixture) -> Model:
    """The better of two searches, one of which holds the trunk at the given purity until its end.

    A free trunk can slide to half its prevalence on twice the copies; a held one suffers from a wrong purity.
    """
    searches = (add_clusters(mixture, anchored=anchored) for anchored in (True, False))
    return max(searches, key=lambda found: found[1])[0]


def add_clusters(mixture: Mixture, *, anchored: bool) -> tuple[Model, float]:
    """A model, and its log-likelihood less the price of its parameters."""
    snvs = mixture.weights.sum()
    price = (len(mixture.purity) + 1) / 2 * np.log(snvs)  # of a cluster, by the BIC
    candidates = _candidates(mixture)
    likelihoods = mixture.subclone_likelihoods(candidates)
    model, reached = mixture.fit(mixture.trunk_only(), _ROUGH, anchored=anchored)
    while len(model.prevalences) < min(MOST_CLUSTERS, snvs // 2):
        best, share = _best_addition(likelihoods - mixture.posterior(model)[0], mixture.weights / snvs)
        sizes = np.insert(model.sizes * np.sqrt(1 - share), -1, np.sqrt(share))
        start = Model(np.vstack([model.prevalences, candidates[best]]), sizes, model.multiplicities)
        wider, gained = mixture.fit(start, _ROUGH, anchored=anchored)
        if gained - reached < price:
            break
        model, reached = wider, gained
    # A trunk with no SNVs of its own drifts when let go, and takes the clusters below it along.
    model, reached = max(mixture.fit(model, _FINE), (model, reached), key=lambda found: found[1])
    return model, reached - price * (len(model.prevalences) - anchored / 2)


def _candidates(mixture: Mixture) -> np.ndarray:
    """Prevalences to try: a grid for one sample, and for several, those of SNVs spread through the data."""
    if len(mixture.purity) == 1:
        return np.linspace(0, mixture.purity, _CANDIDATES // 2 + 2)[1:-1]
    rows = np.random.default_rng(0).choice(mixture.row_of, 3 * _CANDIDATES)
    return mixture.own_prevalences(rows)


def _best_addition(log_ratios: np.ndarray, weights: np.ndarray) -> tuple[int, float]:
    """The candidate that adds most while the rest stay still, and its share of the SNVs."""
    excess = np.expm1(log_ratios.clip(-30, 30))
    shares = np.full((len(excess), 1), 0.05)
    for _ in range(3):
        shares *= ((1 + excess) / (1 + shares * excess)) @ weights[:, None]
        shares = shares.clip(0.01, 0.9)
    best = int(np.argmax(np.log1p(shares * excess) @ weights))
    return best, float(shares[best, 0])
