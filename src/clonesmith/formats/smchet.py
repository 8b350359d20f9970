"""The answer and truth files of the SMC-Het challenge."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.plain_numbers import number_blocks, read_numbers, row_error
from clonesmith.formats.text import open_text

_ANSWER_NAME = re.compile(r"(.*?)[._-]?(1A|1B|1C|2A|2B|3A|3B)\.txt(\.gz)?", re.IGNORECASE)
_VERDICTS = {"true": True, "false": False}
_LARGEST_ID = 2**53


def find_answers(folder: Path, *, truth: bool) -> dict[str, dict[Path, str]]:
    """For each sub-challenge, the folder's files and what stands before `1A.txt` in their names.

    Where a truth and a prediction share the folder, the truth's files have `truth` in their names.
    """
    matches = {
        path: match
        for path in sorted(folder.iterdir())
        if not path.name.startswith(".") and (match := _ANSWER_NAME.fullmatch(path.name))
    }
    wanted = [path for path in matches if ("truth" in path.name.lower()) == truth]
    found: dict[str, dict[Path, str]] = {}
    for path in wanted or matches:
        found.setdefault(matches[path][2].upper(), {})[path] = matches[path][1]
    return found


def find_scoring_vcf(folder: Path) -> Path | None:
    """The VCF whose last column says which calls are real."""
    found = [path for path in sorted(folder.iterdir()) if re.match(r"[^.].*\.vcf(\.gz)?$", path.name)]
    return only([path for path in found if "scoring" in path.name.lower()], "scoring VCF")


def only(paths: list[Path], what: str) -> Path | None:
    """The one path, if there is any."""
    if len(paths) > 1:
        names = ", ".join(path.name for path in paths)
        raise InputError(f"{paths[0].parent} has more than one {what} ({names}); keep one in the folder")
    return paths[0] if paths else None


def read_verdicts(path: Path) -> np.ndarray:
    """For each record of a scoring VCF, whether it is a real SNV."""
    verdicts = bytearray()
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            if line[0] == "#":
                continue
            if line.endswith("\tTrue\n"):
                verdicts.append(True)
            elif fields := line.rsplit(None, 1):
                if fields[-1].lower() not in _VERDICTS:
                    raise InputError(
                        f"{path}, line {number}: the last column is {fields[-1][:40]!r}, not True or False; "
                        "`clonesmith score-calls` writes a scoring VCF for a caller's"
                    )
                verdicts.append(_VERDICTS[fields[-1].lower()])
    return np.frombuffer(verdicts, dtype=bool)


def read_purity(path: Path) -> float:
    """1A."""
    values = _single_row(path)
    _require(path, (values >= 0) & (values <= 1), values, "the purity is {}, but must be from 0 to 1")
    return float(values[0])


def read_lineages(path: Path, least: int = 1) -> int:
    """1B."""
    return int(_whole(path, _single_row(path), least, "the number of lineages")[0])


def read_prevalences(path: Path, calls: int | None) -> tuple[np.ndarray, np.ndarray]:
    """1C: each cluster's SNV count and cellular prevalence. The counts must add up to `calls`."""
    ids, counts, prevalences = read_numbers(path, 3, missing="NA").T
    _in_order(path, ids)
    # A truth lists its false positives even when there are none, and so does DPClust's SMC-Het wrapper.
    kept = (counts != 0) | (prevalences != 0)
    counts = _whole(path, np.where(kept, counts, 1), 1, "the SNV count")[kept]
    in_range = (prevalences >= 0) & (prevalences <= 1)
    _require(path, in_range, prevalences, "the prevalence is {}, but must be from 0 to 1")
    if not counts.size or (calls is not None and counts.sum() != calls):
        cause = f"the SNV counts add up to {counts.sum()}, but there are {calls} calls"
        raise row_error(path, len(ids), f"{cause}; count every call, the unassigned at prevalence 0")
    return counts, prevalences[kept]


def read_clusters(path: Path, expected: int | None, what: str) -> np.ndarray:
    """2A: each SNV's cluster id, from 1. There must be `expected` of them, which are `what`."""
    ids = _whole(path, read_numbers(path, 1)[:, 0], 1, "the cluster id")
    if expected is not None:
        check_rows(path, len(ids), expected, what)
    return ids


def read_tree(path: Path, ids: np.ndarray | None = None, ids_path: Path | None = None) -> np.ndarray:
    """3A: each cluster's parent, from 0, with -1 for the normal cell. `ids` of 2A must use every cluster."""
    rows, parents = read_numbers(path, 2).T
    _in_order(path, rows)
    parents = _whole(path, parents, 0, "the parent")
    size = len(parents)
    _require(path, parents <= size, parents, f"the parent is {{}}, but there are only {size} clusters")
    top = np.append(0, parents)
    for _ in range(size.bit_length()):  # each round doubles the climb
        top = top[top]
    _require(path, top[1:] == 0, rows, "the ancestors of cluster {} form a cycle; a root has the parent 0")
    if ids is not None and ids_path is not None:
        _require(ids_path, ids <= size, ids, f"cluster {{}} is not among the {size} clusters of the tree")
        used = np.bincount(ids, minlength=size + 1)[1:] > 0
        _require(path, used, rows, "cluster {} has no SNV in 2A; with a tree, the ids must have no gaps")
    return parents - 1


def read_memberships(path: Path, calls: int, clusters: int) -> np.ndarray:
    """2B as each SNV's probability of being in each cluster. Rows are scaled to add up to exactly 1."""
    values = np.concatenate(list(probability_blocks(path, calls, clusters, max(1, 2**19 // clusters))))
    sums = values.sum(axis=1)
    cause = (
        f"the row has {clusters} values that add up to {{}}; a co-clustering matrix has {calls} in a row, "
        "and a row of membership probabilities adds up to 1"
    )
    _require(path, abs(sums - 1) <= 0.02, sums, cause)
    return values / sums[:, None]


def probability_blocks(path: Path, calls: int, columns: int, rows: int) -> Iterator[np.ndarray]:
    """2B or 3B in blocks of rows, with its shape and range checked."""
    done = 0
    for block in number_blocks(path, columns, rows):
        if block.min() < 0 or block.max() > 1:
            row, column = np.argwhere((block < 0) | (block > 1))[0]
            cause = f"column {column + 1} is {block[row, column]}, but a probability is from 0 to 1"
            raise row_error(path, done + row, cause)
        done += len(block)
        if done > calls:
            raise row_error(path, calls, f"there are more rows than the {calls} calls; give one row a call")
        if len(block) < rows:
            check_rows(path, done, calls, "calls")
        yield block
    check_rows(path, done, calls, "calls")


def check_rows(path: Path, found: int, expected: int, what: str) -> None:
    """Refuse a file that does not have a row for each of `what`."""
    if found != expected:
        cause = f"the file has {found} rows, but there are {expected} {what}; give one row each, in VCF order"
        raise row_error(path, min(found, expected), cause)


def _single_row(path: Path) -> np.ndarray:
    values = read_numbers(path, 1)[:, 0]
    if len(values) > 1:
        raise row_error(path, 1, "there is a second row, but the file must hold one number")
    return values


def _in_order(path: Path, ids: np.ndarray) -> None:
    _require(path, ids == np.arange(1, len(ids) + 1), ids, "the id is {}, but ids must run 1, 2, 3, ...")


def _whole(path: Path, values: np.ndarray, least: int, what: str) -> np.ndarray:
    sound = (values >= least) & (values < _LARGEST_ID) & (values == np.floor(values))
    _require(path, sound, values, f"{what} is {{}}, but must be a whole number from {least}")
    return values.astype(np.int64)


def _require(path: Path, sound: np.ndarray, values: np.ndarray, cause: str) -> None:
    """Refuse the first row that is not sound; its value fills the braces in `cause`."""
    if not sound.all():
        row = int(sound.argmin())
        raise row_error(path, row, cause.format(f"{values[row]:.12g}"))
