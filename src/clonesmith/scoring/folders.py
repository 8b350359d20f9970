"""A folder of SMC-Het files, as a truth or as an answer."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats import smchet
from clonesmith.formats.plain_numbers import count_columns
from clonesmith.formats.run_record import truth_folder
from clonesmith.formats.tables import cell_text
from clonesmith.formats.text import open_text
from clonesmith.scoring.answers import Answer, Composition, Truth
from clonesmith.scoring.truth_files import CLONE_NAMES

Found = dict[str, dict[Path, str]]
PER_SAMPLE = ("1A", "1B", "1C")


def read_truth(folder: Path) -> Truth:
    """Whichever truth files the folder has."""
    folder = truth_folder(folder)
    found = smchet.find_answers(folder, truth=True)
    vcf = smchet.find_scoring_vcf(folder)
    if not found and vcf is None:
        raise InputError(
            f"{folder} has no truth.1A.txt, ..., truth.3A.txt or truth.scoring.vcf; "
            "give a folder that `simulate` or `score-calls` wrote"
        )
    truth = Truth()
    if vcf is not None:
        truth.real, truth.sites = smchet.read_verdicts(vcf), vcf
        if not truth.real.any():
            raise InputError(f"{vcf} has no true SNV, so there is nothing to score; use a tumour with SNVs")
    elif "2A" in found:
        raise InputError(f"{folder} has no scoring VCF; 2A and 3A need truth.scoring.vcf to tell real calls")
    calls = None if truth.real is None else len(truth.real)
    stems = dict.fromkeys(stem for part in PER_SAMPLE for stem in found.get(part, {}).values())
    samples = [re.sub(r"^(.*?\.)??truth\.", "", stem) for stem in stems] if len(stems) > 1 else [""]
    truth.samples = _read_compositions(found, samples, calls, fewest_lineages=0)
    if truth.real is not None:
        _read_hard(truth, found, int(truth.real.sum()), "True calls")
    if (folder / CLONE_NAMES).is_file() and truth.parents is not None:
        with open_text(folder / CLONE_NAMES) as text:  # not `read_written`, since pandas is slow to import
            names = [cell_text(row[-1]) for row in csv.reader(text, delimiter="\t") if row][1:]
        truth.names = names if len(names) == len(truth.parents) else ()
    return truth


def read_answer(folder: Path, samples: Sequence[str], calls: int | None) -> Answer:
    """Whichever answers the folder has, for `calls` SNVs. Matrices are checked later, as they stream."""
    found = smchet.find_answers(folder, truth=False)
    if not found:
        raise InputError(
            f"{folder} has no file whose name ends in 1A.txt, ..., 3B.txt.gz; "
            "for a method's own results, give the file and not its folder"
        )
    answer = Answer(_read_compositions(found, samples, calls, fewest_lineages=1))
    matrix, answer.ancestry = _one(found, "2B"), _one(found, "3B")
    if matrix is None and answer.ancestry is not None:
        raise InputError(f"{answer.ancestry}: 3B is scored together with 2B, which is missing; add it")
    if matrix is not None and calls is not None:
        columns = count_columns(matrix)
        square = columns in (0, calls)
        answer.coclustering = matrix if square else smchet.read_memberships(matrix, calls, columns)
    _read_hard(answer, found, calls, "calls")
    return answer


def _one(found: Found, part: str) -> Path | None:
    return smchet.only(list(found.get(part, {})), f"{part} file")


def _read_hard(answer: Answer, found: Found, rows: int | None, what: str) -> None:
    clusters, tree = _one(found, "2A"), _one(found, "3A")
    ids = smchet.read_clusters(clusters, rows, what) if clusters else None
    if tree is not None and ids is None and not isinstance(answer.coclustering, np.ndarray):
        raise InputError(f"{tree}: 3A is scored together with 2A, which is missing; add it")
    if tree is not None:
        answer.parents = smchet.read_tree(tree, ids, clusters)
    if ids is not None and tree is not None:
        answer.clusters = ids - 1
    elif ids is not None:
        names, answer.clusters = np.unique(ids, return_inverse=True)
        answer.names = names.astype(str).tolist()


def _read_compositions(
    found: Found, samples: Sequence[str], calls: int | None, *, fewest_lineages: int
) -> dict[str, Composition]:
    compositions = {sample: Composition() for sample in samples}
    for part in PER_SAMPLE:
        owners = {path: _owner(path, stem, samples) for path, stem in found.get(part, {}).items()}
        for sample, composition in compositions.items():
            path = smchet.only([path for path in owners if owners[path] == sample], f"{part} file")
            if path is None:
                continue
            if part == "1A":
                composition.purity = smchet.read_purity(path)
            elif part == "1B":
                composition.lineages = smchet.read_lineages(path, 0 if len(samples) > 1 else fewest_lineages)
            else:
                composition.counts, composition.prevalences = smchet.read_prevalences(path, calls)
    return compositions


def _owner(path: Path, stem: str, samples: Sequence[str]) -> str:
    """The sample that a file of sub-challenge 1 is about."""
    if len(samples) == 1:
        return samples[0]
    named = [sample for sample in samples if re.search(rf"(^|[._-]){re.escape(sample)}$", stem)]
    if not named:
        raise InputError(
            f"{path} names none of the samples {', '.join(samples)}; name it like {samples[0]}.1A.txt"
        )
    return max(named, key=len)
