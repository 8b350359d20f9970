"""A whole simulation on one machine."""

import json
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from glob import escape
from pathlib import Path
from typing import Any

from clonesmith.donor.labelled import Donor
from clonesmith.donor.prepare import DonorFiles, check_donor, label_donor
from clonesmith.donor.stored import PreparedDonor
from clonesmith.errors import UsageError
from clonesmith.formats.outputs import refuse_to_overwrite
from clonesmith.reads.pieces import join_pieces
from clonesmith.simulate.plan import Plan, Settings, make_plan, read_regions
from clonesmith.simulate.read_formats import convert
from clonesmith.simulate.stages import Stages
from clonesmith.simulate.truth.folder import write_run_record, write_truth
from clonesmith.tumour.design import Design
from clonesmith.tumour.design_file import design_fields, read_design
from clonesmith.tumour.evolution import check_events
from clonesmith.tumour.host import Host
from clonesmith.workers import run_tasks
from clonesmith.workspace import digest, stamp, workspace


@dataclass(frozen=True)
class LabelledDonor:
    """A donor that is already open, for several simulations in one process."""

    given: DonorFiles | PreparedDonor
    labelled: Donor

    def paths(self) -> list[Path]:
        return self.given.paths()


DonorInput = DonorFiles | PreparedDonor | LabelledDonor
COUNTS, SNPS = "counts.tsv", "snps.tsv.gz"  # what a counts-only run writes in place of reads


def simulate(
    design: Design | Path,
    donor: DonorInput,
    outdir: Path,
    settings: Settings | None = None,
    *,
    threads: int = 1,
    force: bool = False,
    command: Sequence[str] = (),
) -> dict[str, Any]:
    """Write each sample's BAM and the truth folder in `outdir`, and return the plan's summary.

    After a kill, the same call goes on from the finished tiles. A different, finished simulation in `outdir` is
    replaced only with `force`. `command` is recorded in run.json.
    """
    settings = settings or Settings()
    inputs = [*donor.paths(), *settings.paths(), *([design] if isinstance(design, Path) else [])]
    design = read_design(design) if isinstance(design, Path) else design
    fingerprint = fingerprint_of(design, donor, settings)
    earlier = earlier_outputs(
        outdir, [*design.prevalences(), "normal"], inputs, None if force else fingerprint
    )
    with workspace(outdir, fingerprint, inputs) as work:
        labelled = _open(design, donor, settings, work.scratch, threads)
        plan = make_plan(design, labelled, settings)
        stages = Stages(labelled, plan.tumour, plan.budget, work.scratch / "tiles", settings.aligner)
        tiles = range(labelled.tile_count)
        _ = stages.touched_open_families  # once, before the workers fork
        for _ in run_tasks(stages.edit_tile, tiles, threads, "Editing"):
            pass
        counts = stages.route()
        pieces = run_tasks(stages.write_tile, tiles, threads, "Writing")
        write_truth(work.results / "truth", plan.tumour, plan.budget, counts)
        samples = join_samples(pieces, labelled, plan, work.results)
        if settings.read_format != "bam":
            assert labelled.reference is not None
            for name, written in samples.items():
                bam = work.results / written["file"]
                samples[name] = convert(bam, settings.read_format, labelled.reference, work.scratch, threads)
        facts = {
            "command": list(command),
            "fingerprint": fingerprint,
            "inputs": labelled.facts["inputs"] | settings.described(),
            "samples": samples,
        }
        write_run_record(work.results / "truth", plan.tumour, plan.budget, facts)
        for path in earlier:
            path.unlink(missing_ok=True)
    summary = plan.summary()
    return summary | {"samples": {name: each | samples[name] for name, each in summary["samples"].items()}}


def fingerprint_of(design: Design, donor: DonorInput, settings: Settings) -> str:
    """The same for two simulations that give the same result."""
    donor = donor.given if isinstance(donor, LabelledDonor) else donor
    identity = [
        design_fields(settings.seeded(design)),
        [stamp(path) for path in (*donor.paths(), *settings.paths())],
        settings.aligner and settings.aligner.index_file().exists() and stamp(settings.aligner.index_file()),
        [getattr(donor, "sample", None), getattr(donor, "call_within", None), repr(settings)],
    ]
    return digest(identity)


def dry_run(
    design: Design | Path, donor: DonorInput, settings: Settings | None = None, *, threads: int = 1
) -> dict[str, Any]:
    """Check everything and work out the depth budget, but keep nothing."""
    design, settings = read_design(design) if isinstance(design, Path) else design, settings or Settings()
    with tempfile.TemporaryDirectory(prefix="clonesmith-") as scratch:
        return make_plan(design, _open(design, donor, settings, Path(scratch), threads), settings).summary()


def join_samples(pieces: Iterable[Path], donor: Donor, plan: Plan, folder: Path) -> dict[str, dict[str, Any]]:
    """Write each sample's BAM from the tiles' pieces; return its file name and checksum."""
    names = plan.tumour.samples
    paths = [folder / f"{name}.bam" for name in names]
    digests = join_pieces(
        pieces, lambda number: (paths[number], donor.source.header.derived(names[number])), range(len(names))
    )
    return {
        name: {"file": path.name, "sha256": digests[path]} for name, path in zip(names, paths, strict=True)
    }


def _open(design: Design, donor: DonorInput, settings: Settings, scratch: Path, threads: int) -> Donor:
    if settings.aligner:
        settings.aligner.check()
    if isinstance(donor, LabelledDonor):
        return donor.labelled
    if isinstance(donor, PreparedDonor):
        return donor.open(scratch)
    if donor.reference is None:
        raise UsageError("a simulation needs the donor's --reference")
    checked = check_donor(donor, scratch)
    contigs = checked.source.header.contigs
    regions = read_regions(settings.regions, contigs) if settings.regions else contigs.place_intervals({})
    check_events(design, Host(contigs, regions, reference=checked.reference), settings.mutations)
    return label_donor(checked, scratch, threads)


def earlier_outputs(
    outdir: Path, samples: list[str], inputs: list[Path], fingerprint: str | None
) -> list[Path]:
    """The files that this run replaces, run.json first. UsageError if they are another run's, unless forced.

    `samples` are those whose reads it writes: none in a counts-only run.
    """
    record_path, record = outdir / "truth" / "run.json", {}
    if record_path.is_file():
        try:
            record = dict(json.loads(record_path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise UsageError(
                f"{record_path} is not a simulation's record; choose another --outdir"
            ) from error
    names = {*samples, *(Path(name).name for name in record.get("samples", ()))}
    suffixes = (".bam", ".bam.bai", ".bam.csi", ".cram", ".cram.crai", ".*_*.fastq.gz")
    reads = [
        path for name in sorted(names) for suffix in suffixes for path in outdir.glob(escape(name) + suffix)
    ]
    if not samples or record.get("counts_only"):
        reads += [outdir / COUNTS, outdir / SNPS]
    truth = [path for path in sorted((outdir / "truth").glob("*")) if path.is_file()]
    found = [path for path in (record_path, *reads, *truth) if path.exists()]
    refuse_to_overwrite(found, inputs)
    interrupted = not record and (outdir / ".clonesmith.unfinished").exists()
    if found and fingerprint not in (None, record.get("fingerprint")) and not interrupted:
        raise UsageError(
            f"{outdir} already holds {found[0].relative_to(outdir)}; choose another --outdir, or add --force"
        )
    ours = ("run.json", "truth.", "battenberg.")  # named by sample, so a new run may not replace them
    return [path for path in found if path in reads or path.name.startswith(ours)]
