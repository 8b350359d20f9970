"""What a method is given: the same SNVs, copy number and purity, in each of the layouts that methods read."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.formats.contigs import plain_key
from clonesmith.formats.copy_number import read_copy_number, write_copy_number
from clonesmith.formats.pyclone import ReadCounts, mutation_id, write_counts
from clonesmith.formats.tables import write_table
from clonesmith.scoring.scramble import scramble
from clonesmith.study.model import NO_ERROR
from clonesmith.study.snvs import Snvs

_STATE = ["major", "minor", "fraction", "major2", "minor2"]
_DIPLOID = [1, 1, 1, np.nan, np.nan]


@dataclass(frozen=True)
class MethodInputs:
    snvs: Snvs
    purities: dict[str, float]
    segments: dict[str, pd.DataFrame]  # by sample, as `read_copy_number` gives them

    def segment_rows(self, sample: str) -> np.ndarray:
        """The row of the segment that holds each SNV, or -1."""
        segments = self.segments[sample]
        numbers = {name: number for number, name in enumerate(map(plain_key, segments["contig"]))}
        offsets = np.array([numbers[plain_key(contig)] for contig in segments["contig"]]) << 40
        starts, ends = offsets + segments["start"].to_numpy(), offsets + segments["end"].to_numpy()
        places = np.array([(numbers.get(plain_key(site[0]), -1) << 40) + site[1] for site in self.snvs.sites])
        order = np.argsort(starts, kind="stable")
        rows = order[np.searchsorted(starts[order], places, side="right") - 1]
        return np.where((starts[rows] <= places) & (places <= ends[rows]), rows, -1)

    def states(self, sample: str) -> np.ndarray:
        """The five _STATE columns, for each SNV. One outside every segment is taken to be diploid."""
        return np.vstack([self.segments[sample][_STATE].to_numpy(float), _DIPLOID])[
            self.segment_rows(sample)
        ].T

    def counts(self) -> ReadCounts:
        """Each SNV has the commoner state of its segment."""
        copies = []
        for sample in self.purities:
            major, minor, fraction, major2, minor2 = self.states(sample)
            copies.append(np.where((fraction < 0.5) & ~np.isnan(major2), [major2, minor2], [major, minor]))
        minor, major = np.sort(np.stack(copies, axis=2).round().clip(0).astype(np.int64), axis=0)
        ids = [mutation_id(*site) for site in self.snvs.sites]
        ref, alt = self.snvs.reads[..., 0], self.snvs.reads[..., 1]
        purity = np.array(list(self.purities.values()))
        return ReadCounts(ids, list(self.purities), ref, alt, major, minor, np.full_like(ref, 2), purity)

    def write(self, folder: Path) -> None:
        """All but the Battenberg tables."""
        write_counts(folder / "counts.tsv", self.counts())
        write_table(folder / "purity.tsv", ("sample", "cellularity"), self.purities.items())
        with open(folder / "snvs.vcf", "w", encoding="utf-8") as vcf:
            vcf.write("##fileformat=VCFv4.2\n")
            vcf.writelines(f"##contig=<ID={name}>\n" for name in dict.fromkeys(s[0] for s in self.snvs.sites))
            vcf.write('##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reference and alternate reads">\n')
            vcf.write(
                "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *self.purities]) + "\n"
            )
            line = "{}\t{}\t.\t{}\t{}\t.\tPASS\t.\tAD" + "\t{},{}" * len(self.purities) + "\n"
            depths = self.snvs.reads.reshape(len(self.snvs.sites), -1).tolist()
            vcf.writelines(
                line.format(*site, *reads) for site, reads in zip(self.snvs.sites, depths, strict=True)
            )


def write_with_error(source: Path, target: Path, error: str, seed: int) -> pd.DataFrame:
    """Copy a Battenberg table with an error such as `ploidy` or `gain-20`, and return its segments."""
    file = read_copy_number(source)
    mode, _, percent = error.partition("-")
    segments = file.segments
    if mode != NO_ERROR:
        segments = scramble(segments, mode, int(percent) / 100 if percent else None, seed=seed)
    write_copy_number(target, file, segments)
    return segments
