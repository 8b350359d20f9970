"""The baseline reconstruction: clusters from a binomial mixture, and a tree by the sum rule."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clonesmith.baselines.clusters import find_clusters
from clonesmith.baselines.mixture import Mixture
from clonesmith.errors import InputError
from clonesmith.formats.outputs import staged_folder
from clonesmith.formats.pyclone import ReadCounts, read_counts
from clonesmith.formats.tables import write_table
from clonesmith.scoring.answers import Answer, Composition, count_lineages
from clonesmith.scoring.truth_files import write_hard_answer

_SLACK = 0.05  # of the trunk's prevalence: how far children may exceed their parent, for noise
_MANY_OUTLIERS = 0.3
log = logging.getLogger(__name__)


def reconstruct(counts: ReadCounts) -> Answer:
    """Answer all seven sub-challenges, with the SNVs in the order of `counts`. Cluster 0 is the trunk."""
    mixture = Mixture(counts)
    model = find_clusters(mixture)
    if (outliers := model.sizes[-1] ** 2) > _MANY_OUTLIERS:
        log.warning(
            "%.0f%% of the SNVs fit no cluster; check their copy numbers and the purity", 100 * outliers
        )
    memberships = mixture.posterior(model)[1]
    # A cluster that is no SNV's likeliest cannot be reported, so the others share its probability.
    kept = np.unique(memberships.argmax(axis=0))
    kept = kept[np.argsort(-model.prevalences[kept].sum(axis=1), kind="stable")]
    prevalences, memberships = model.prevalences[kept], memberships[kept].T[mixture.row_of]
    memberships /= memberships.sum(axis=1, keepdims=True)
    clusters = memberships.argmax(axis=1)
    sizes = np.bincount(clusters, minlength=len(kept))
    samples = {
        name: Composition(
            float(shares.max()), count_lineages(shares, shares.max(), len(counts.samples)), sizes, shares
        )
        for name, shares in zip(counts.samples, prevalences.T, strict=True)
    }
    if len(samples) == 1:
        samples[counts.samples[0]].lineages = len(kept)
    return Answer(samples, clusters, sum_rule_tree(prevalences), memberships)


def sum_rule_tree(prevalences: np.ndarray) -> np.ndarray:
    """Each cluster's parent, or -1, given their prevalences by cluster (largest first) and sample.

    Each goes under the smallest cluster that still has room for it in every sample, or else the one with most.
    """
    parents, room = np.full(len(prevalences), -1), prevalences.copy()
    for cluster in range(1, len(prevalences)):
        excess = np.maximum(prevalences[cluster] - room[:cluster] - _SLACK * prevalences[0], 0).sum(axis=1)
        parents[cluster] = cluster - 1 - np.argmin(excess[::-1])
        room[parents[cluster]] -= prevalences[cluster]
    return parents


def reconstruct_file(path: Path, outdir: Path) -> Answer:
    """Reconstruct from a table in PyClone-VI's layout, and write the answers and mutations.tsv in `outdir`."""
    counts = read_counts(path)
    if len(counts.samples) > 1:
        _check_names(path, counts.samples)
    answer = reconstruct(counts)
    assert answer.clusters is not None and isinstance(answer.coclustering, np.ndarray)
    with staged_folder(outdir, [path]) as staging:
        write_answer(staging, answer)
        certainty = answer.coclustering.max(axis=1).round(4)
        rows = zip(counts.ids, (answer.clusters + 1).tolist(), certainty.tolist(), strict=True)
        write_table(staging / "mutations.tsv", ("mutation_id", "cluster", "probability"), rows)
    return answer


def _check_names(path: Path, samples: Sequence[str]) -> None:
    for name in samples:
        if not re.fullmatch(r"\w[\w .+-]{0,99}", name):
            raise InputError(
                f"{path}: the sample {name[:60]!r} cannot be part of a file's name; use letters, digits and _ . + -"
            )


def write_answer(folder: Path, answer: Answer) -> None:
    """Write what `reconstruct` returns. 2B.txt holds memberships, which with 3A.txt answer 3B too."""
    assert isinstance(answer.coclustering, np.ndarray)
    folder.mkdir(parents=True, exist_ok=True)
    write_hard_answer(folder, answer)
    np.savetxt(folder / "2B.txt", answer.coclustering, fmt="%.6f", delimiter="\t")
