"""Labelling the open records of all tiles together, a bounded number at a time."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from clonesmith.donor.families import join_families, join_fragments
from clonesmith.donor.label_tile import ROW_BITS, count_evidence
from clonesmith.formats.arrays import Arrays

ROWS_IN_MEMORY = 200_000


def label_open(
    waiting: Iterable[Arrays], rows: int, tiles: int, scratch: Path, store: Callable[[int, Arrays], None]
) -> np.ndarray:
    """Call `store` with the labels of each tile that has open records; return the counts of evidence."""
    buckets = rows // ROWS_IN_MEMORY + 1
    evidence = np.zeros(4, np.int64)

    def with_fragments(records: Arrays) -> Arrays:
        join_fragments(records)
        return records

    def labelled(records: Arrays) -> Arrays:
        families = join_families(records)
        evidence[:] += count_evidence(families, np.ones(len(families.conflict), bool))
        address = records["address"]
        leads = address == families.groups.lowest(address)[families.groups.of]
        own = {name: records[name] for name in ("address", "low", "high")}
        return own | {"key": families.key, "locus": families.locus, "phase": families.phase, "leads": leads}

    by_name = _regroup(waiting, lambda part: part["name"] % buckets, buckets, scratch / "name")
    by_link = _regroup(
        map(with_fragments, by_name), lambda part: part["link"] % buckets, buckets, scratch / "link"
    )
    by_tile = _regroup(
        map(labelled, by_link),
        lambda part: (part["address"] >> ROW_BITS) * buckets // tiles,
        buckets,
        scratch / "tile",
    )
    for labels in by_tile:
        order = np.argsort(labels["address"])
        for tile, part in _split(labels, order, labels["address"][order] >> ROW_BITS):
            store(tile, {"rows": part.pop("address") & (1 << ROW_BITS) - 1} | part)
    return evidence


def _split(table: Arrays, order: np.ndarray, sorted_values: np.ndarray) -> Iterator[tuple[int, Arrays]]:
    values, starts = np.unique(sorted_values, return_index=True)
    for value, rows in zip(values.tolist(), np.split(order, starts[1:]), strict=False):
        yield value, {name: column[rows] for name, column in table.items()}


def _concatenate(tables: list[Arrays]) -> Arrays:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _regroup(
    tables: Iterable[Arrays], bucket_of: Callable[[Arrays], np.ndarray], buckets: int, prefix: Path
) -> Iterator[Arrays]:
    """The same rows, one bucket at a time, by way of the disk if there are several."""
    if buckets == 1:
        yield _concatenate(list(tables))
        return
    paths = [Path(f"{prefix}.{bucket}") for bucket in range(buckets)]
    for path in paths:
        path.write_bytes(b"")
    for table in _in_bulk(tables):
        bucket = bucket_of(table)
        order = np.argsort(bucket, kind="stable")
        for number, part in _split(table, order, bucket[order]):
            with open(paths[number], "ab") as file:
                pickle.dump(part, file, pickle.HIGHEST_PROTOCOL)
    for path in paths:
        parts = []
        with open(path, "rb") as file:
            while file.peek():
                parts.append(pickle.load(file))
        path.unlink()
        if parts:
            yield _concatenate(parts)


def _in_bulk(tables: Iterable[Arrays]) -> Iterator[Arrays]:
    """Small tables joined, so that a bucket is not written in crumbs."""
    held, rows = [], 0
    for table in tables:
        held.append(table)
        rows += len(table["address"])
        if rows >= ROWS_IN_MEMORY // 4:
            yield _concatenate(held)
            held, rows = [], 0
    if held:
        yield _concatenate(held)
