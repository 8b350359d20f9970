"""The paper's rule that makes callers and depths comparable: every answer covers the union of all calls."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from clonesmith.formats.text import open_text
from clonesmith.scoring.answers import Answer, Composition
from clonesmith.scoring.joining import LEFT_OUT


def pad(answer: Answer, own: int, extra: int, scratch: Path) -> Answer:
    """The answer for `own` SNVs, followed by `extra` more in one cluster at prevalence 0, beside the tree.

    That cluster is no lineage, so 1B stays. Padded matrices are written in `scratch`.
    """
    if not extra:
        return answer
    has_one = list(answer.names[-1:]) == [LEFT_OUT]  # of the SNVs that the method dropped
    padded = replace(answer, samples={name: _pad_part(part, extra) for name, part in answer.samples.items()})
    if answer.clusters is not None:
        clusters = int(answer.clusters.max()) + 1 if answer.parents is None else len(answer.parents)
        padded.clusters = np.append(answer.clusters, np.full(extra, clusters - has_one))
    if answer.parents is not None and not has_one:
        padded.parents = np.append(answer.parents, -1)
    if isinstance(answer.coclustering, np.ndarray):
        chances = np.pad(answer.coclustering, ((0, extra), (0, int(not has_one))))
        chances[own:, -1] = 1
        padded.coclustering = chances
    elif answer.coclustering is not None:
        padded.coclustering = _pad_matrix(answer.coclustering, scratch / "2B.txt", own, extra, "1")
    if answer.ancestry is not None:
        padded.ancestry = _pad_matrix(answer.ancestry, scratch / "3B.txt", own, extra, "0")
    return padded


def _pad_part(part: Composition, extra: int) -> Composition:
    if part.counts is None or part.prevalences is None:
        return part
    return replace(part, counts=np.append(part.counts, extra), prevalences=np.append(part.prevalences, 0.0))


def _pad_matrix(source: Path, target: Path, own: int, extra: int, corner: str) -> Path:
    tail, last = "\t0" * extra + "\n", "\t".join(["0"] * own + [corner] * extra) + "\n"
    with open_text(source) as rows, open(target, "w", encoding="utf-8") as padded:
        padded.writelines("\t".join(row.replace(",", " ").split()) + tail for row in rows if row.strip())
        padded.writelines(last for _ in range(extra))
    return target
