"""A design from another model's frequencies of mutations, or of clones, in each sample."""

import logging
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.frequencies import Frequencies, read_frequencies
from clonesmith.tumour.design import TUMOUR, Design
from clonesmith.tumour.recipes import parts
from clonesmith.tumour.recipes.parts import WHOLE

MAX_DISTINCT_ROWS = 20_000  # without a parent column
LARGEST_ADJUSTMENT = 0.02  # of a prevalence, to make it nest; enough for a table that was rounded
_ROUNDING = 100  # millionths; a smaller adjustment is not worth a message
_MOST_ORDERS = 50
_SEARCH_EFFORT = 500_000_000  # rows x rows x samples, over all orders: a few seconds
Tree = tuple[
    list[int], list[int], np.ndarray
]  # rows with parents first, each row's parent or -1, prevalences

log = logging.getLogger(__name__)


def frequencies_design(path: Path, *, unit: str | None = None, purity: float = 1.0, seed: int = 1) -> Design:
    """Each row becomes SNVs with the row's frequencies, on a diploid genome.

    `unit` is `ccf` (share of tumour cells), `prevalence` (share of all cells) or `vaf` (half of that); by
    default it is what the header says, or else `ccf`. Without a parent column, a tree that fits is found.
    """
    table = read_frequencies(path)
    if unit is None and table.unit is None and table.values.max() <= 0.5:
        raise InputError(
            f"{path} has no value above 0.5, so these may be VAFs or shares of cells; say which with --unit"
        )
    unit = unit or table.unit or "ccf"
    if unit != "ccf" and purity != 1:
        raise UsageError(f"a {unit} already allows for the purity; leave out --purity")
    asked = np.round(table.values * WHOLE * {"ccf": purity, "prevalence": 1, "vaf": 2}[unit]).astype(np.int64)
    whole = round(purity * WHOLE)
    if table.parents is None:
        asked, firsts, cluster = np.unique(asked, axis=0, return_index=True, return_inverse=True)
        if len(asked) > MAX_DISTINCT_ROWS:
            raise InputError(
                f"{path} has more than {MAX_DISTINCT_ROWS:,} different rows; round them or add a parent column"
            )
        labels = [table.names[first] for first in firsts]
        counts = np.bincount(cluster.ravel(), table.counts).astype(int).tolist()
        order, parents, shares = _find_tree(asked, whole)
        names = [f"c{rank + 1}" for rank in np.argsort(order)]
    else:
        labels, names, counts = table.names, table.names, table.counts
        order, parents, shares = _given_tree(path, table, asked, whole)
    _check_adjustments(path, table, labels, asked - shares)
    clones = [
        parts.clone(
            names[row],
            names[parents[row]] if parents[row] >= 0 else None,
            None,
            {"type": "snvs", "count": counts[row]},
        )
        for row in order
    ]
    samples = [TUMOUR] if len(table.samples) == 1 else [parts.file_safe(name) for name in table.samples]
    description = f"From the frequencies in {path.name}, read as {unit}."
    try:
        return parts.sampled_design(clones, shares[order], samples, seed=seed, description=description)
    except ValidationError as error:
        fault = error.errors()[0]
        where = getattr(fault.get("ctx", {}).get("error"), "location", fault["loc"])
        listed = samples if where[0] == "samples" else [names[row] for row in order]
        subject = f"{str(where[0])[:-1]} {listed[int(where[1])]!r}" if len(where) > 1 else where[0]
        raise InputError(f"{path}: {subject}: {fault['msg'].removeprefix('Value error, ')}") from error


def _find_tree(asked: np.ndarray, whole: int) -> Tree:
    """The tree that lowers the frequencies least, of those from some orders that put parents first.

    Finding an exact one is NP-hard for several samples. For one sample the first order is exact.
    """
    rng = np.random.default_rng(0)
    commonness, trees, lowered = asked.sum(axis=1), [], []
    for _ in range(np.clip(_SEARCH_EFFORT // (len(asked) * asked.size), 1, _MOST_ORDERS)):
        trees.append(_hang_in_order(asked, whole, np.argsort(-commonness, kind="stable").tolist()))
        lowered.append((asked - trees[-1][2]).max())
        if lowered[-1] <= _ROUNDING:
            break
        commonness = asked ** rng.uniform(0.2, 1) @ rng.uniform(0.5, 1, asked.shape[1])
    return trees[np.argmin(lowered)]


def _hang_in_order(asked: np.ndarray, whole: int, order: list[int]) -> Tree:
    """Hang each row under the clone whose own cells hold it most tightly in every sample."""
    room = np.zeros((asked.shape[1], len(asked) + 1), np.int64)  # each clone's own cells, by rank from 1
    room[:, 0] = whole
    parents, shares = [-1] * len(asked), asked.copy()
    for rank, row in enumerate(order, 1):
        left = room[:, :rank] - asked[row, :, None]
        lacking = -left.min(axis=0).clip(max=0)
        best = np.flatnonzero(lacking == lacking.min())
        if len(best) > 1:
            best = best[best > 0]  # a new root is the last resort
        parent = best[left[:, best].sum(axis=0).argmin()]
        shares[row] = np.minimum(asked[row], room[:, parent])
        room[:, parent] -= shares[row]
        room[:, rank] = shares[row]
        parents[row] = order[parent - 1] if parent else -1
    return order, parents, shares


def _given_tree(path: Path, table: Frequencies, asked: np.ndarray, whole: int) -> Tree:
    rows: dict[str | None, int] = {None: -1, **{name: row for row, name in enumerate(table.names)}}
    children: list[list[int]] = [[] for _ in rows]
    parents = []
    for row, parent in enumerate(table.parents or ()):
        if parent not in rows:
            raise InputError(
                f"{path}: the parent of {table.names[row]!r} is {parent!r}, which has no row; "
                "leave a root's parent empty"
            )
        parents.append(rows[parent])
        children[rows[parent]].append(row)
    order, shares = [-1], np.vstack([asked, np.full(asked.shape[1], whole)])
    for row in order:
        total = np.maximum(shares[children[row]].sum(axis=0), 1)
        shares[children[row]] = shares[children[row]] * np.minimum(total, shares[row]) // total
        order += children[row]
    if unreached := set(range(len(asked))) - set(order):
        raise InputError(
            f"{path}: the ancestors of {table.names[min(unreached)]!r} form a cycle; mend the parents"
        )
    return order[1:], parents, shares[:-1]


def _check_adjustments(path: Path, table: Frequencies, labels: list[str], lowered: np.ndarray) -> None:
    row, sample = np.unravel_index(lowered.argmax(), lowered.shape)
    largest = lowered[row, sample] / WHOLE
    if largest > LARGEST_ADJUSTMENT:
        fix = "give true frequencies, without the noise of reads" + ", and a parent column" * (
            not table.parents
        )
        raise InputError(
            f"{path}: no clone has room for {labels[row]!r} in {table.samples[sample]} ({largest:.3g} of the "
            f"cells too few), as children cannot add up to more than their parent; {fix}"
        )
    if lowered.max() > _ROUNDING:
        changed = np.count_nonzero((lowered > _ROUNDING).any(axis=1))
        log.warning("%s: %d clones are lowered, by at most %.2g, so that they nest", path, changed, largest)
