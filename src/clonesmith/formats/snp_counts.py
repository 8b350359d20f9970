"""Reads at heterozygous germline SNVs, from which copy number is called."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from xopen import xopen

from clonesmith.formats.tables import print_table, read_written

_COLUMNS = ("contig", "position", "sample", "ref_counts", "alt_counts", "logR", "BAF")


@dataclass(frozen=True, slots=True)
class SnpCounts:
    """One tumour sample, by contig and then position (1-based)."""

    contigs: np.ndarray
    positions: np.ndarray
    ref: np.ndarray
    alt: np.ndarray
    logr: np.ndarray


def log_ratio(tumour: np.ndarray, normal: np.ndarray | None) -> np.ndarray:
    """log2 of each site's depth over the normal's, each against its own mean. Without a normal, of the first alone."""

    def relative(depths: np.ndarray) -> np.ndarray:
        # Half a read keeps the logarithm finite, and takes away most of its bias at low depth.
        return np.log2((depths + 0.5) / (depths.mean() if depths.any() else 0.5))

    return relative(tumour) if normal is None else relative(tumour) - relative(normal)


def write_snps(path: Path, samples: Mapping[str, SnpCounts]) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for sample, snps in samples.items():
            depth = snps.ref + snps.alt
            baf = np.divide(snps.alt, depth, out=np.full(len(depth), np.nan), where=depth > 0)
            columns = snps.contigs, snps.positions, np.full(len(depth), sample), snps.ref, snps.alt
            yield from zip(
                *(each.tolist() for each in (*columns, snps.logr.round(4), baf.round(4))), strict=True
            )

    with xopen(path, "wt", encoding="utf-8", newline="", threads=0) as file:
        print_table(file, _COLUMNS, rows())


def read_snps(path: Path) -> dict[str, SnpCounts]:
    """Each sample of a file that `write_snps` wrote."""
    numeric = {"position": int, "ref_counts": int, "alt_counts": int, "logR": float}
    table = read_written(path, _COLUMNS).astype(numeric)
    return {
        str(sample): SnpCounts(rows["contig"].to_numpy(str), *(rows[name].to_numpy() for name in numeric))
        for sample, rows in table.groupby("sample", sort=False)
    }
