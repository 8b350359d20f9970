"""A caller's SNVs as a study passes them on: passing, autosomal, single bases, with reads in every sample."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.bed import by_key
from clonesmith.formats.caller_vcf import read_caller_vcf
from clonesmith.formats.contigs import ContigKey, is_autosome, plain_key
from clonesmith.scoring.answers import Site
from clonesmith.study.tasks import read_json, write_json

_FILE = "snvs.json"
Key = tuple[str, int, str, str]


class Snvs(NamedTuple):
    sites: list[Key]
    reads: np.ndarray  # SNVs x samples x (reference, alternate)

    def write(self, folder: Path) -> None:
        write_json(folder / _FILE, [self.sites, self.reads.tolist()])

    def subset(self, kept: Sequence[bool]) -> Snvs:
        return Snvs(
            [site for site, keep in zip(self.sites, kept, strict=True) if keep],
            self.reads[np.array(kept, bool)],
        )

    def within(self, regions: Mapping[str, np.ndarray]) -> Snvs:
        """Those inside the merged, 0-based intervals of a BED file."""
        edges = {contig: rows.ravel().tolist() for contig, rows in by_key(regions, plain_key).items()}
        return self.subset(
            [bisect_left(edges.get(plain_key(site[0]), ()), site[1]) % 2 == 1 for site in self.sites]
        )


def read_snvs(folder: Path) -> Snvs:
    sites, reads = read_json(folder / _FILE)
    return Snvs(list(map(tuple, sites)), np.array(reads, dtype=np.int64))


def respelled(site: Key) -> Key:
    """The same for `chr1` and `1`."""
    return plain_key(site[0]), *site[1:]


def single_bases(site: Site, key: ContigKey) -> Iterator[Key]:
    """The SNVs that an autosomal substitution of any length is made of."""
    if len(site.ref) == len(site.alt) and is_autosome(key(site.contig)):
        for offset, (ref, alt) in enumerate(zip(site.ref, site.alt, strict=True)):
            if ref != alt:
                yield site.contig, site.position + offset, ref, alt


def read_caller_snvs(path: Path, samples: Sequence[str], key: ContigKey) -> Snvs:
    """Any caller's VCF. With one sample, its column may have any name."""
    file = read_caller_vcf(path, samples)
    columns = list(file.counts) if len(samples) == len(file.counts) == 1 else samples
    if absent := [name for name in columns if name not in file.counts]:
        raise InputError(f"{path} has no column for the sample {absent[0]}")
    reads = np.stack([file.counts[name] for name in columns], axis=1)
    sites = map(
        Site, *(file.variants[name].tolist() for name in ("contig", "position", "ref", "alt")), strict=True
    )
    rows: dict[Key, int] = {}
    for row, (site, verdict) in enumerate(zip(sites, file.variants["filter"].tolist(), strict=True)):
        for snv in single_bases(site, key) if verdict == "PASS" else ():
            rows.setdefault(snv, row)
    reads = reads[list(rows.values())]
    if (reads.max(axis=1, initial=-1) < 0).any():
        raise InputError(f"{path} has an SNV without read counts; give them as FORMAT AD")
    return Snvs(list(rows), reads.clip(0))
