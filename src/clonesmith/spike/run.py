"""Spiking a list of variants into a donor: one run, or a series of VAFs and replicates."""

import json
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from clonesmith.donor.labelled import Donor
from clonesmith.donor.phasing.seeking import fragment_reach, sample_records
from clonesmith.donor.prepare import CheckedDonor, DonorFiles, check_donor, label_donor
from clonesmith.donor.stored import PreparedDonor
from clonesmith.errors import InputError, UsageError
from clonesmith.formats import intervals
from clonesmith.formats import vcf_lines as vcf
from clonesmith.formats.genome import POSITION_MASK
from clonesmith.formats.outputs import refuse_to_overwrite, staged_file
from clonesmith.formats.variant_lists import VariantList, read_variant_lists
from clonesmith.simulate.plan import Settings, host_of, make_plan, read_regions
from clonesmith.simulate.run import LabelledDonor, earlier_outputs, fingerprint_of, simulate
from clonesmith.spike.changes import LOSS_FLANK, Change, plan_changes
from clonesmith.spike.lineages import arrange
from clonesmith.spike.sites import locate, spans_of
from clonesmith.tumour.design import NORMAL, TUMOUR, Design, check_depth_options
from clonesmith.tumour.host import Host
from clonesmith.tumour.recipes.writing import design_text
from clonesmith.workspace import stamp, workspace

MAX_RUNS = 1_000
DESIGN = "design.yaml"


@dataclass(frozen=True)
class Spiking:
    """Each of `vafs` replaces all those of the list. `min_reads` is only reported on, and never forced."""

    variants: Sequence[Path]
    vafs: Sequence[float] = ()
    replicates: int = 1
    depth: float | None = None
    normal_depth: float = 0
    min_reads: int = 3
    seed: int = 1

    def __post_init__(self) -> None:
        check_depth_options(self.depth, self.normal_depth)


class Run(NamedTuple):
    folder: str  # empty for a single run
    vaf: float | None
    replicate: int
    seed: int


def runs_of(spiking: Spiking) -> list[Run]:
    """A run's seed depends on its own VAF and number alone, so a series can be extended."""
    levels = {f"vaf-{np.format_float_positional(vaf, trim='-')}_": vaf for vaf in spiking.vafs}
    if max(len(levels), 1) * spiking.replicates > MAX_RUNS:
        raise UsageError(f"--vaf and --replicates ask for more than the limit of {MAX_RUNS:,} runs")
    if len(levels) <= 1 and spiking.replicates == 1:
        return [Run("", next(iter(levels.values()), None), 1, spiking.seed)]
    runs = []
    for prefix, vaf in levels.items() or [("", None)]:
        for number in range(1, spiking.replicates + 1):
            seed = np.random.SeedSequence([spiking.seed, round((vaf or 0) * 1e12), number]).generate_state(1)
            runs.append(Run(f"{prefix}rep-{number}", vaf, number, int(seed[0])))
    return runs


def spike(
    spiking: Spiking,
    donor: DonorFiles | PreparedDonor,
    outdir: Path,
    settings: Settings | None = None,
    *,
    threads: int = 1,
    force: bool = False,
    command: Sequence[str] = (),
) -> list[dict[str, Any]]:
    """Write each run as `simulate` does, with its design.yaml, and return their summaries.

    Every run is checked before the first is written. Runs that are already finished are kept.
    """
    settings, runs, listed = settings or Settings(), runs_of(spiking), _read(spiking)
    inputs = [*spiking.variants, *donor.paths(), *settings.paths()]
    refuse_to_overwrite([outdir / run.folder / DESIGN for run in runs], inputs)
    identity = [
        [stamp(path) for path in inputs],
        getattr(donor, "sample", None),
        max(spiking.vafs, default=0),
    ]
    with workspace(outdir, identity, inputs, name="spike") as work:
        planner = _Planner(spiking, listed, donor, settings, work.scratch, threads)
        designs = [planner.design(run)[0] for run in runs]
        for run, design in zip(runs, designs, strict=True):
            fingerprint = None if force else fingerprint_of(design, planner.donor, settings)
            earlier_outputs(outdir / run.folder, [TUMOUR, NORMAL], inputs, fingerprint)
            target = outdir / run.folder / DESIGN
            if not force and target.exists() and target.read_bytes() != design_text(design).encode():
                raise UsageError(f"{target} exists and differs; choose another --outdir, or add --force")
            if run is not runs[0]:  # `simulate` checks the first
                make_plan(design, planner.donor.labelled, settings)
        summaries = []
        for run, design in zip(runs, designs, strict=True):
            folder = outdir / run.folder
            if not force and (written := _finished(folder)):  # the checks showed that it is this very run
                summary = make_plan(design, planner.donor.labelled, settings).summary()
                summary["samples"] = {name: written[name] | each for name, each in summary["samples"].items()}
            else:
                summary = simulate(
                    design, planner.donor, folder, settings, threads=threads, force=force, command=command
                )
                with staged_file(folder / DESIGN) as path:
                    path.write_bytes(design_text(design).encode())
            summaries.append(run._asdict() | summary | _supported(folder / "truth", spiking.min_reads))
    return summaries


def dry_run(
    spiking: Spiking, donor: DonorFiles | PreparedDonor, settings: Settings | None = None, *, threads: int = 1
) -> list[dict[str, Any]]:
    """For each VAF, the plan's summary, with each site's chance of `min_reads` under `sites`."""
    from clonesmith.spike.power import chances, count_families

    settings, runs, listed = settings or Settings(), runs_of(spiking), _read(spiking)
    summaries = []
    families: dict[int, int] = {}
    with tempfile.TemporaryDirectory(prefix="clonesmith-") as scratch:
        planner = _Planner(spiking, listed, donor, settings, Path(scratch), threads)
        for run in (run for run in runs if run.replicate == 1):
            design, changes = planner.design(run)
            plan = make_plan(design, planner.donor.labelled, settings)
            families = families or count_families(planner.donor.labelled, changes, threads)
            sites = [row._asdict() for row in chances(changes, families, plan, spiking.min_reads)]
            summaries.append({"vaf": run.vaf} | plan.summary() | {"sites": sites})
    return summaries


def _finished(folder: Path) -> dict[str, Any]:
    """Each sample's record in run.json, if a run's files are all there. Its design is written last."""
    if not all((folder / name).is_file() for name in (DESIGN, "truth/run.json")):
        return {}
    samples = json.loads((folder / "truth/run.json").read_bytes())["samples"]
    files = (name for each in samples.values() for name in each.get("files") or [each["file"]])
    return samples if all((folder / name).is_file() for name in files) else {}


def _read(spiking: Spiking) -> VariantList:
    listed = read_variant_lists(spiking.variants)
    if spiking.vafs:
        return replace(listed, entries=[entry._replace(vaf=max(spiking.vafs)) for entry in listed.entries])
    for entry in listed.entries:
        if entry.vaf is None:
            raise InputError(f"{entry.origin}: it has no VAF; add one, or give --vaf for the whole list")
    return listed


class _Planner:
    """Labels the donor once, and makes each run's design."""

    def __init__(
        self,
        spiking: Spiking,
        listed: VariantList,
        donor: DonorFiles | PreparedDonor,
        settings: Settings,
        scratch: Path,
        threads: int,
    ) -> None:
        self.spiking, self.settings = spiking, settings
        if settings.aligner:
            settings.aligner.check()
        if isinstance(donor, PreparedDonor):
            labelled = donor.open(scratch)
        else:
            labelled = self._label(listed, donor, scratch, threads)
        self.donor = LabelledDonor(donor, labelled)
        self.regions = (
            read_regions(settings.regions, labelled.contigs) if settings.regions else labelled.covered()
        )
        self.sites = locate(listed, self._host(spiking.seed), spiking.seed)

    def _label(self, listed: VariantList, files: DonorFiles, scratch: Path, threads: int) -> Donor:
        if files.reference is None:
            raise UsageError("spiking needs the donor's --reference")
        checked = check_donor(files, scratch)
        contigs = checked.source.header.contigs
        host = Host(contigs, contigs.place_intervals({}), reference=checked.reference)
        # So that a typing error does not wait for a pass over the reads.
        locate(listed, host, self.spiking.seed)
        if self.settings.regions:
            read_regions(self.settings.regions, contigs)
        if files.vcf is None:
            checked = replace(checked, files=replace(files, call_within=_surroundings(listed, host, checked)))
        return label_donor(checked, scratch, threads)

    def _host(self, seed: int) -> Host:
        return host_of(self.donor.labelled, Design.model_construct(seed=seed, clones=[]), self.regions)

    def design(self, run: Run) -> tuple[Design, list[Change]]:
        spiking, host = self.spiking, self._host(run.seed)
        sites = [site._replace(vaf=run.vaf or site.vaf) for site in self.sites]
        changes = plan_changes(sites, host, run.seed)
        design = arrange(
            changes,
            host.contigs,
            description=f"Spiked from {', '.join(path.name for path in spiking.variants)}.",
            seed=run.seed,
            depth={TUMOUR: spiking.depth, NORMAL: spiking.normal_depth},
        )
        if self.settings.top_up and spiking.depth is None:  # a duplication then does not thin all the rest
            budget = make_plan(design, self.donor.labelled, self.settings).budget
            spare = 1 - min(budget.rates[1:].sum(), 0.5)
            design.depth.tumour = float(budget.depths[0] / budget.rates[0] * spare)
        return design, changes


def _surroundings(listed: VariantList, host: Host, checked: CheckedDonor) -> tuple[tuple[str, int, int], ...]:
    """Where a germline variant can share a fragment with a listed one, or lie in a stretch that is lost."""
    reach = fragment_reach(sample_records(checked.source, checked.records)) // 2
    spans = []
    for entry in listed.entries:
        flank = reach + LOSS_FLANK * ((entry.vaf or 0) > 0.5)
        for start, end in spans_of(entry, host):
            spans.append((max(start - flank, start & ~POSITION_MASK), end + flank))
    return host.contigs.name_spans(intervals.merge(spans))


def _supported(truth: Path, min_reads: int) -> dict[str, int]:
    """How many small variants and junctions got enough fragments, and how many of the former lie off the reads."""
    small, breakends = (
        [
            re.split("[:,]", fields[vcf.FIRST_SAMPLE])
            for _, fields in vcf.read_records(truth / f"{name}.vcf.gz")
        ]
        for name in ("somatic", "structural")
    )
    return {
        "supported_small_variants": sum(int(values[-1]) >= min_reads for values in small),
        "supported_junctions": sum(int(values[-1]) >= min_reads for values in breakends) // 2,
        "uncovered_small_variants": sum(values[-2:] == ["0", "0"] for values in small),
    }
