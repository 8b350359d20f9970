"""A whole counts-only simulation."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from clonesmith.formats import intervals
from clonesmith.formats.checksums import sampled_sha256, sha256
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK
from clonesmith.formats.pyclone import ReadCounts, mutation_id, write_counts
from clonesmith.formats.snp_counts import SnpCounts, log_ratio, write_snps
from clonesmith.simulate.counts_only.draw import Drawn, draw_counts
from clonesmith.simulate.counts_only.host import make_host
from clonesmith.simulate.edits import Counts
from clonesmith.simulate.plan import Plan, Settings
from clonesmith.simulate.run import COUNTS, SNPS, earlier_outputs
from clonesmith.simulate.truth.folder import write_run_record, write_truth
from clonesmith.simulate.truth.variants import perfect_calls
from clonesmith.tumour.budget import Budget, Supply, plan_budget
from clonesmith.tumour.design import NORMAL, Design
from clonesmith.tumour.design_file import design_fields, read_design
from clonesmith.tumour.evolution import grow_tumour
from clonesmith.tumour.model import Tumour
from clonesmith.tumour.profiles import battenberg_segments, sample_runs
from clonesmith.workspace import digest, stamp, workspace

DEFAULT_DEPTH = 60.0
_BOTTOMLESS = 2.0**60  # a donor's depth that no design can use up


def simulate_counts(
    design: Design | Path,
    genome: str | Path,
    outdir: Path,
    settings: Settings | None = None,
    *,
    autosomes_only: bool = False,
    force: bool = False,
    command: Sequence[str] = (),
) -> dict[str, Any]:
    """Write counts.tsv, snps.tsv.gz and the truth folder in `outdir`, and return the plan's summary.

    `genome` is "GRCh37", "GRCh38" or a FASTA. Another simulation in `outdir` is replaced only with `force`.
    """
    settings = settings or Settings()
    files = [*([genome] if isinstance(genome, Path) else []), *settings.paths()]
    inputs = [*files, *([design] if isinstance(design, Path) else [])]
    design = read_design(design) if isinstance(design, Path) else design
    identity = [design_fields(design), str(genome), list(map(stamp, files)), repr(settings), autosomes_only]
    fingerprint = digest(identity)
    earlier = earlier_outputs(outdir, [], inputs, None if force else fingerprint)
    plan = plan_counts(design, genome, settings, autosomes_only=autosomes_only)
    source = (
        {"reference": {"path": str(genome.absolute()), "sampled_sha256": sampled_sha256(genome)}}
        if isinstance(genome, Path)
        else {"genome": genome, "bases": "stand-in"}
    )
    facts = {"command": list(command), "fingerprint": fingerprint, "inputs": source | settings.described()}
    with workspace(outdir, None, inputs) as work:
        _write(plan, work.results, facts)
        for path in earlier:
            path.unlink(missing_ok=True)
    return summary(plan)


def plan_counts(
    design: Design | Path,
    genome: str | Path,
    settings: Settings | None = None,
    *,
    autosomes_only: bool = False,
) -> Plan:
    """Grow the tumour. With `autosomes_only`, nothing random falls on X or Y."""
    settings = settings or Settings()
    design = settings.seeded(read_design(design) if isinstance(design, Path) else design)
    if design.depth.tumour is None:
        design = design.model_copy(
            update={"depth": design.depth.model_copy(update={"tumour": DEFAULT_DEPTH})}
        )
    with tempfile.TemporaryDirectory(prefix="clonesmith-") as scratch:
        host = make_host(design, genome, settings.regions, Path(scratch), autosomes_only=autosomes_only)
        tumour = grow_tumour(design, host, settings.mutations)
    return Plan(tumour, _budget(tumour, settings.depth_fraction))


def summary(plan: Plan) -> dict[str, Any]:
    """As for reads, less what describes a donor."""
    facts = {
        key: value
        for key, value in plan.summary().items()
        if key not in ("donor_depth", "limited_by", "limited_by_type")
    }
    return facts | {"samples": {name: {"depth": each["depth"]} for name, each in facts["samples"].items()}}


def _write(plan: Plan, folder: Path, facts: Mapping[str, Any]) -> None:
    drawn = draw_counts(plan)
    write_counts(folder / COUNTS, _read_counts(plan, drawn.somatic))
    write_snps(folder / SNPS, _snp_counts(plan.tumour, drawn))
    write_truth(folder / "truth", plan.tumour, plan.budget, drawn.somatic)
    checksum = sha256(folder / COUNTS)
    files = {sample: {"file": COUNTS, "sha256": checksum} for sample in plan.tumour.samples}
    record = {"counts_only": True, "donor_depth": None, **facts, "samples": files}
    write_run_record(folder / "truth", plan.tumour, plan.budget, record)


def _budget(tumour: Tumour, fraction: float) -> Budget:
    """Rates are against an even donor of 1x."""
    contigs = tumour.host.contigs
    spans = intervals.merge(list(map(contigs.span, range(len(contigs)))))

    def bases_in(pieces: np.ndarray) -> np.ndarray:
        starts, ends = pieces.T
        halved = intervals.contains(tumour.host.haploid, starts)
        return (ends - starts) * intervals.contains(spans, starts) / (1 + halved)

    even = Supply.measure(tumour, bases_in)
    deep = Supply(even.bases * _BOTTOMLESS, even.bases_in_regions * _BOTTOMLESS, even.length)
    budget = plan_budget(tumour, deep, fraction)
    return replace(budget, supply=even, rates=budget.rates * _BOTTOMLESS)


def _read_counts(plan: Plan, counts: Counts) -> ReadCounts:
    """The perfect calls, each with the commonest copy number among its sample's cancer cells."""
    tumour, samples = plan.tumour, plan.tumour.tumour_samples
    called = perfect_calls(tumour, counts)
    states = np.zeros((2, len(tumour.breakpoints), len(samples)), np.int64)
    for sample in range(len(samples)):
        segments = battenberg_segments(tumour, plan.budget.supply, sample)
        for run, segment in zip(sample_runs(tumour, sample), segments, strict=True):
            states[:, run.stretches, sample] = np.sort(segment.states[0][:2])[:, None]
    stretches = tumour.stretch_of(tumour.variant_table.place[called])
    minor, major = states[:, stretches]
    normal = tumour.copy_numbers[tumour.karyotype_of[tumour.normal]].sum(axis=0)[stretches]
    variants = (tumour.variants[index] for index in called.tolist())
    ids = [
        mutation_id(*tumour.host.contigs.locate(each.place), each.ref.decode(), each.alt.decode())
        for each in variants
    ]
    ref, alt = (each[: len(samples), called].T for each in (counts.ref, counts.alt))
    purity = tumour.cells[: len(samples), :-1].sum(axis=1).clip(0, 1)
    return ReadCounts(ids, samples, ref, alt, major, minor, np.tile(normal[:, None], len(samples)), purity)


def _snp_counts(tumour: Tumour, drawn: Drawn) -> dict[str, SnpCounts]:
    places = tumour.host.haplotypes.germline.places
    contigs, positions = (
        np.array(tumour.host.contigs.names)[places >> CONTIG_SHIFT],
        (places & POSITION_MASK) + 1,
    )
    depths = drawn.snp_ref + drawn.snp_alt
    normal = depths[-1] if NORMAL in tumour.samples else None
    return {
        name: SnpCounts(
            contigs, positions, drawn.snp_ref[at], drawn.snp_alt[at], log_ratio(depths[at], normal)
        )
        for at, name in enumerate(tumour.tumour_samples)
    }
