"""Scoring a subclonal reconstruction by the rules of the SMC-Het challenge."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from statistics import fmean

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.smchet import find_answers
from clonesmith.scoring import hard
from clonesmith.scoring.answers import Answer, Truth
from clonesmith.scoring.composition import score_composition
from clonesmith.scoring.folders import read_answer, read_truth
from clonesmith.scoring.memberships import score_memberships
from clonesmith.scoring.pair_blocks import has_ancestry, pair_blocks
from clonesmith.scoring.soft import score_soft

MEANINGS = {
    "1A": "purity",
    "1B": "number of lineages",
    "1C": "prevalences",
    "2A": "clusters",
    "2B": "clusters, soft",
    "3A": "tree",
    "3B": "tree, soft",
    "cF": "clonal fraction",
}
PER_SAMPLE = ("1A", "1B", "1C", "cF")
Purity = float | Mapping[str, float] | None


@dataclass(slots=True)
class Scores:
    """Scores from 0 to 1, keyed as MEANINGS. None is not answered, or has no truth."""

    values: dict[str, float | None]  # with several samples, sub-challenge 1 is their mean
    samples: dict[str, dict[str, float | None]] = field(default_factory=dict)
    mutations: dict[str, int] = field(default_factory=dict)  # how a method's own results were joined

    def as_dict(self) -> dict[str, object]:
        """The object that `--json` prints."""
        details = {"samples": self.samples, "mutations": self.mutations}
        return {**self.values, **{key: value for key, value in details.items() if value}}


def score(truth: Path, prediction: Path, *, tree: Path | None = None, purity: Purity = None) -> Scores:
    """Score a folder of SMC-Het answers, or a method's own results file, against a truth folder."""
    return score_answer(*load(truth, prediction, tree=tree, purity=purity))


def load(
    truth: Path, prediction: Path, *, tree: Path | None = None, purity: Purity = None
) -> tuple[Truth, Answer]:
    """Read both sides. `tree` (Newick) and `purity` complete a method's own results."""
    known = read_truth(truth)
    if prediction.is_dir():
        if tree is not None or purity is not None:
            raise UsageError("--tree and --purity go with a results file; a folder has its own 3A and 1A")
        return known, read_answer(prediction, list(known.samples), _count_calls(known))
    from clonesmith.formats.reconstructions import read_reconstruction
    from clonesmith.scoring.joining import join

    try:
        result = read_reconstruction(prediction, tree)
    except InputError as error:
        if prediction in chain(*find_answers(prediction.parent, truth=False).values()):
            raise InputError(f"{error}. If it is one of the SMC-Het files, give its folder") from error
        raise
    return known, join(known, result, purity=purity)


def _count_calls(truth: Truth) -> int | None:
    if truth.real is not None:
        return len(truth.real)
    return next((int(part.counts.sum()) for part in truth.samples.values() if part.counts is not None), None)


def answered(answer: Answer) -> list[str]:
    """The scores for which there is an answer."""
    parts = answer.samples.values()
    present = {
        "1A": any(part.purity is not None for part in parts),
        "1B": any(part.lineages is not None for part in parts),
        "1C": any(part.counts is not None for part in parts),
        "2A": answer.clusters is not None,
        "2B": answer.coclustering is not None,
        "3A": answer.clusters is not None and answer.parents is not None,
        "3B": has_ancestry(answer),
    }
    present["cF"] = present["1C"]
    return [name for name in MEANINGS if present[name]]


def validate(truth: Truth, answer: Answer) -> list[str]:
    """Finish checking a loaded answer without scoring it, and return what it answers."""
    if answer.ancestry is not None or isinstance(answer.coclustering, Path):
        calls = _count_calls(truth)
        if calls is None:
            raise InputError("the truth has no scoring VCF, so the size of 2B is unknown; add it")
        for _ in pair_blocks(answer, calls):
            pass
    return answered(answer)


def score_answer(truth: Truth, answer: Answer) -> Scores:
    """Score in memory: see `build_truth` and `join` for making the two sides without files."""
    samples = {
        name: score_composition(truth.samples[name], part)
        for name, part in answer.samples.items()
        if name in truth.samples
    }
    values = _score_pairs(truth, answer)
    for name in PER_SAMPLE:
        each = [_clamp(scores[name]) for scores in samples.values() if name in scores]
        if each and len(each) == len(truth.samples):
            values[name] = fmean(each)
    result = Scores(_complete(values, tuple(MEANINGS)), mutations=answer.mutations)
    if len(truth.samples) > 1:
        result.samples = {name: _complete(samples.get(name, {}), PER_SAMPLE) for name in truth.samples}
    return result


def _score_pairs(truth: Truth, answer: Answer) -> dict[str, float]:
    if truth.real is None or truth.clusters is None or not {"2A", "2B"} & set(answered(answer)):
        return {}
    if len(truth.clusters) < 2:
        where = truth.sites if isinstance(truth.sites, Path) else "the truth"
        raise InputError(f"{where} has under two true SNVs, but 2A to 3B score pairs; answer only 1A to 1C")
    tree = None if truth.parents is None else hard.spans(truth.parents)
    scores = {}
    if answer.clusters is not None:
        cells = hard.overlaps(truth.clusters, answer.clusters[truth.real])
        scores["2A"] = hard.score_clusters(cells)
        if tree is not None and answer.parents is not None:
            scores["3A"] = hard.score_tree(cells, tree, hard.spans(answer.parents))
    if answer.coclustering is not None:
        soft = (answer, truth.real, truth.clusters, tree)
        scores |= score_memberships(*soft) or score_soft(*soft)
    return scores


def tabulate(scores: Scores, answer: Answer) -> list[list[str]]:
    """The scores as a table for people, header first."""
    given = answered(answer)

    def cell(name: str, value: float | None, known: bool = False) -> str:
        if value is not None:
            return f"{value:.4f}"
        return "no truth" if name in given and not known else "not answered"

    rows = [["part", "measures", "score", *scores.samples]]
    for name, meaning in MEANINGS.items():
        known = any(sample.get(name) is not None for sample in scores.samples.values())
        each = [
            cell(name, sample[name], known) if name in sample else "" for sample in scores.samples.values()
        ]
        rows.append([name, meaning, cell(name, scores.values[name], known), *each])
    return rows


def _clamp(value: float) -> float:
    return float(min(1, max(0, round(value, 13))))


def _complete(values: Mapping[str, float], names: tuple[str, ...]) -> dict[str, float | None]:
    return {name: _clamp(values[name]) if name in values else None for name in names}
