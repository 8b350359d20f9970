"""Writing a donor's records out again, each fragment to one of several BAMs."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clonesmith.donor.labelled import Donor, Labels
from clonesmith.donor.prepare import DonorFiles, check_donor, label_donor
from clonesmith.formats.genome import CONTIG_SHIFT, UNPLACED
from clonesmith.formats.outputs import safe_name
from clonesmith.formats.sex_chromosomes import haploid_stretches
from clonesmith.reads.pieces import join_pieces, write_pieces
from clonesmith.workers import run_tasks
from clonesmith.workspace import Workspace, stamp, workspace

Router = Callable[
    [int, Labels], np.ndarray
]  # from a tile's labels to each record's output; negative for none


def split_donor(
    donor: Donor,
    route: Router,
    name_of: Callable[[int], str],
    always: Iterable[int],
    work: Workspace,
    threads: int,
) -> None:
    """Write the outputs that get records, and those in `always`, among the results."""
    header = donor.source.header.derived()
    pieces = run_tasks(
        partial(_split_tile, donor, route, work.scratch), range(donor.tile_count), threads, "Writing"
    )
    join_pieces(pieces, lambda output: (work.results / f"{safe_name(name_of(output))}.bam", header), always)


def _split_tile(donor: Donor, route: Router, folder: Path, tile: int) -> Path:
    path = folder / f"{tile}.pieces"
    if not path.exists():
        batch, labels = donor.read_tile(tile)
        write_pieces(path, batch, _rows_by_output(route(tile, labels)))
    return path


def _rows_by_output(outputs: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(outputs, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(outputs[order])) + 1):
        if outputs[rows[0]] >= 0:
            yield int(outputs[rows[0]]), rows


def phase_split(
    files: DonorFiles, outdir: Path, *, seed: int = 1, sex: str | None = None, threads: int = 1
) -> dict[str, Any]:
    """Write <contig>.hap1.bam, <contig>.hap2.bam, unplaced.bam and summary.json; return the summary.

    Every record goes to exactly one file, with its family, by the contig of the family's locus.
    """
    identity = ["phase-split", *map(stamp, files.paths()), files.sample, seed, sex]
    with workspace(outdir, identity, files.paths()) as work:
        donor = label_donor(check_donor(files, work.scratch), work.scratch, threads)
        facts: dict[str, Any] = donor.facts | {"sex": sex or donor.facts["sex"], "seed": seed}
        flips, haploid = donor.germline.draw_flips(seed), haploid_stretches(donor.contigs, facts["sex"])
        unplaced = 2 * len(donor.contigs)

        def route(_tile: int, labels: Labels) -> np.ndarray:
            outputs = 2 * (labels.locus >> CONTIG_SHIFT) + labels.haplotypes(seed, flips, haploid)
            return np.where(labels.locus >= UNPLACED, unplaced, outputs)

        def name_of(output: int) -> str:
            return (
                "unplaced"
                if output == unplaced
                else f"{donor.contigs.names[output // 2]}.hap{output % 2 + 1}"
            )

        used = donor.load("regions")["contigs"]
        split_donor(
            donor, route, name_of, [*(2 * used).tolist(), *(2 * used + 1).tolist(), unplaced], work, threads
        )
        (work.results / "summary.json").write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
    return facts
