"""Dealing a BAM's fragments, unedited, to shares or to the nodes of a design's tree, as the paper does."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from clonesmith.donor.labelled import Labels
from clonesmith.donor.prepare import DonorFiles, check_donor, label_donor
from clonesmith.donor.split import split_donor
from clonesmith.errors import InputError, UsageError
from clonesmith.formats.tables import write_table
from clonesmith.simulate.plan import Settings, host_of, read_regions
from clonesmith.simulate.windows import WindowedTickets
from clonesmith.tumour.design import NORMAL
from clonesmith.tumour.design_file import design_fields, read_design
from clonesmith.tumour.evolution import grow_tumour
from clonesmith.tumour.expected import equal_rows
from clonesmith.tumour.model import Tumour
from clonesmith.tumour.profiles import sample_runs
from clonesmith.workspace import stamp, workspace

_HEADER = "contig start end haplotype node cells copies C M share_of_tumour share_of_reads share_of_parent"


def allocate_shares(
    files: DonorFiles, shares: Mapping[str, float], outdir: Path, *, seed: int = 1, threads: int = 1
) -> None:
    """Write <name>.bam for each share. No fragment goes to two, and what is left over goes to none."""
    names, bounds = list(shares), np.cumsum(list(shares.values()))
    if not all(share >= 0 for share in shares.values()) or bounds[-1] > 1 + 1e-9:
        raise UsageError(f"the shares add up to {bounds[-1]:g}; each must be at least 0, and all at most 1")
    with workspace(
        outdir, ["shares", *map(stamp, files.paths()), list(shares.items()), seed], files.paths()
    ) as work:
        donor = label_donor(check_donor(replace(files, call_within=()), work.scratch), work.scratch, threads)
        tickets = WindowedTickets(donor, seed)

        def route(tile: int, labels: Labels) -> np.ndarray:
            return _deal(bounds, tickets.of(tile, labels))

        split_donor(donor, route, names.__getitem__, range(len(names)), work, threads)


def _deal(bounds: np.ndarray, tickets: np.ndarray) -> np.ndarray:
    outputs = np.searchsorted(bounds.round(12), tickets, side="right")
    return np.where(outputs < len(bounds), outputs, -1)


def allocate_to_nodes(
    files: DonorFiles,
    design_path: Path,
    outdir: Path,
    settings: Settings,
    *,
    haplotype: int | None = None,
    threads: int = 1,
) -> None:
    """Write a BAM for each clone's own cells, normal.bam for the normal cells, and proportions.tsv.

    A node gets cells * copies / M of a haplotype's fragments, where M is the highest C. `haplotype` (1 or 2) says
    that all the reads are of one, as after `phase_split`; otherwise the VCF, or a coin, decides.
    """
    design = settings.seeded(read_design(design_path))
    names = [*(clone.name for clone in design.clones), NORMAL]
    if len(design.samples) > 1 or len({name.lower() for name in names}) < len(names):
        raise InputError(
            f"{design_path} must have one sample, no clone named {NORMAL}, and no names that differ only in case"
        )
    inputs = [*files.paths(), *settings.paths()]
    identity = ["nodes", *map(stamp, inputs), files.sample, design_fields(design), haplotype]
    with workspace(outdir, identity, [*inputs, design_path]) as work:
        donor = label_donor(check_donor(replace(files, call_within=()), work.scratch), work.scratch, threads)
        regions = read_regions(settings.regions, donor.contigs) if settings.regions else None
        tumour = grow_tumour(design, replace(host_of(donor, design, regions), reference=None))
        most = float(tumour.mean_copies[0].max())  # even where this BAM has no reads, so that all files agree
        tickets, host = WindowedTickets(donor, design.seed), tumour.host

        def route(tile: int, labels: Labels) -> np.ndarray:
            sides = labels.haplotypes(design.seed, host.haplotypes.flips, host.haploid)
            sides = sides if haplotype is None else np.full_like(sides, haplotype - 1)
            held, outputs = tickets.of(tile, labels), np.empty(len(sides), np.int64)
            for (stretch, side), rows in equal_rows(tumour.stretch_of(labels.locus), sides):
                outputs[rows] = _deal(np.cumsum(_weights(tumour, stretch, side)) / most, held[rows])
            return outputs

        split_donor(donor, route, names.__getitem__, range(len(names)), work, threads)
        write_table(work.results / "proportions.tsv", _HEADER.split(), _proportions(tumour, names, most))


def _weights(tumour: Tumour, stretch: int, side: int) -> np.ndarray:
    return tumour.cells[0] * tumour.copy_numbers[tumour.karyotype_of, side, stretch]


def _proportions(tumour: Tumour, names: list[str], most: float) -> Iterator[tuple[object, ...]]:
    """`share_of_parent` is the paper's read proportion: a node's lineage over its parent's, or over all."""
    parents = [*tumour.design.parent_indexes(), -1]
    for *where, stretches in sample_runs(tumour, 0):
        for side in (0, 1):
            weights = _weights(tumour, stretches.start, side)
            running = np.concatenate([[0], np.cumsum(weights[tumour.clones.preorder])])
            total = float(running[-1])
            lineages = [*(running[tumour.clones.stop] - running[tumour.clones.first]).tolist(), total]
            copies = tumour.copy_numbers[tumour.karyotype_of, side, stretches.start]
            for node, weight in enumerate(weights.tolist()):
                shares = weight / (total or 1), weight / most, lineages[node] / (lineages[parents[node]] or 1)
                yield (
                    *where,
                    side + 1,
                    names[node],
                    float(tumour.cells[0, node]),
                    copies[node],
                    total,
                    most,
                    *shares,
                )
