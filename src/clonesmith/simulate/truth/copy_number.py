"""Copy number by clone and by sample."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from clonesmith.formats.battenberg import write_battenberg
from clonesmith.formats.tables import write_table
from clonesmith.tumour.budget import Budget, donor_shares, kept_share
from clonesmith.tumour.model import Tumour
from clonesmith.tumour.profiles import battenberg_segments, runs, sample_runs

_SEGMENTS = "contig start end sample normal_copies hap1 hap2 donor_depth expected_depth synthetic_share"


def write_copy_number(folder: Path, tumour: Tumour, budget: Budget) -> None:
    write_table(
        folder / "copy_number.tsv", ("contig", "start", "end", "clone", "hap1", "hap2"), _clone_rows(tumour)
    )
    write_table(folder / "segments.tsv", _SEGMENTS.split(), _sample_rows(tumour, budget))
    for number, sample in enumerate(tumour.tumour_samples):
        write_battenberg(
            folder / f"battenberg.{sample}.txt", battenberg_segments(tumour, budget.supply, number)
        )


def _clone_rows(tumour: Tumour) -> Iterator[tuple[object, ...]]:
    profiles = [
        [(run[:3], counts[:, run.stretches.start].tolist()) for run in runs(tumour, counts)]
        for counts in tumour.copy_numbers
    ]
    for clone, karyotype in zip(tumour.design.clones, tumour.karyotype_of, strict=False):
        for where, copies in profiles[karyotype]:
            yield *where, clone.name, *copies


def _sample_rows(tumour: Tumour, budget: Budget) -> Iterator[tuple[object, ...]]:
    normal = tumour.copy_numbers[tumour.karyotype_of[tumour.normal]].sum(axis=0)
    shares = kept_share(tumour) * budget.rates[:, None] * budget.fraction
    given, lacking = (each.sum(axis=1) for each in donor_shares(tumour, budget))
    synthetic = lacking / np.maximum(given + lacking, 1e-300)
    for number, sample in enumerate(tumour.samples):
        for *where, stretches in sample_runs(tumour, number, synthetic[number]):
            length = budget.supply.length[stretches].sum()
            depth = (
                float(budget.supply.bases_in_regions[stretches].sum() / length) if length else float("nan")
            )
            copies = tumour.mean_copies[number, :, stretches.start].tolist()
            yield (
                *where,
                sample,
                normal[stretches.start],
                *copies,
                depth,
                depth * float(shares[number, stretches.start]),
                float(synthetic[number, stretches.start]),
            )
