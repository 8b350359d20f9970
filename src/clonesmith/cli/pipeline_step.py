"""`clonesmith pipeline-step`: what the Nextflow pipeline's own tasks run, on the files staged in their folder."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Bam, OptionalVcf, Regions, Threads, VcfSample
from clonesmith.errors import InputError
from clonesmith.pipeline.origins import in_own_words, noting_fault, run_launcher

pipeline_step = typer.Typer(
    help="Run one step of the Nextflow pipeline; not for use by hand.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
step = pipeline_step.command()
HERE, OUT = Path(), Path("out")
Origins = Annotated[str, typer.Option(metavar="JSON", help="Where the user has each staged file.")]


@step
def versions() -> None:
    """Print the versions that results depend on."""
    from clonesmith.pipeline import checks

    print(json.dumps(checks.versions(), indent=2))


@step
def attempt(command: list[str], origins: Origins = "{}") -> None:
    """Run a launcher, and leave its refusal in fault.txt."""
    with noting_fault(json.loads(origins)):
        run_launcher(command)


@step
def read_sheet(workflow: str, path: Path, origins: Origins = "{}") -> None:
    """Print a sample sheet's rows and faults."""
    from clonesmith.cli.sheet_columns import sheet_columns
    from clonesmith.pipeline import sheet

    found = sheet.read_sheet(path, sheet_columns(workflow))
    found.faults = [in_own_words(fault, json.loads(origins)) for fault in found.faults]
    if workflow == "scramble":
        found.rows = [cell for row in found.rows for cell in sheet.error_grid(row)]
    print(json.dumps(asdict(found)))


@step
def check_designs(
    design: list[Path] | None = None, fixed: list[Path] | None = None, origins: Origins = "{}"
) -> None:
    """Print the fault of each design that has one. Those that are --fixed may have no random rearrangements."""
    from clonesmith.pipeline.checks import design_fault

    known, faults = json.loads(origins), {}
    for path in (*(design or ()), *(fixed or ())):
        if fault := design_fault(path, needs_fixed_places=path in (fixed or ())):
            faults[in_own_words(str(path), known)] = in_own_words(fault, known)
    print(json.dumps(faults))


@step
def list_haplotypes(folder: Path) -> None:
    """Print the files of `phase-split` that hold reads, with their haplotypes."""
    from clonesmith.pipeline.checks import haplotype_files

    print(json.dumps(dict(haplotype_files(folder))))


@step
def cut(
    bam: Bam,
    vcf: OptionalVcf = None,
    sample: VcfSample = None,
    shards: int | None = None,
    origins: Origins = "{}",
    threads: Threads = 1,
) -> None:
    """Check a donor, and cut it into shards."""
    from clonesmith.donor.prepare import DonorFiles
    from clonesmith.pipeline import donor_steps
    from clonesmith.pipeline.shards import FASTA

    with noting_fault(json.loads(origins)):
        donor_steps.cut(HERE, DonorFiles(bam, vcf, Path(FASTA), sample), shards, json.loads(origins), threads)


@step
def label() -> None:
    """Label some of a donor's shards."""
    from clonesmith.pipeline import donor_steps

    with noting_fault(donor_steps.shard_origins(HERE)):
        donor_steps.label(HERE)


@step
def gather() -> None:
    """Finish a donor's labels."""
    from clonesmith.pipeline import donor_steps

    with noting_fault(donor_steps.shard_origins(HERE)):
        donor_steps.gather(HERE)


@step
def plan(
    design: Annotated[Path, typer.Option()],
    regions: Regions = None,
    signatures: list[Path] | None = None,
    replication_timing: Path | None = None,
    weights: list[Path] | None = None,
    depth_fraction: float = 1.0,
    seed: int | None = None,
    origins: Origins = "{}",
) -> None:
    """Grow a tumour, and check its depth budget."""
    from clonesmith.pipeline import tumour_steps
    from clonesmith.simulate.plan import Settings
    from clonesmith.tumour.host import MutationInputs

    mutations = MutationInputs(tuple(signatures or ()), replication_timing, tuple(weights or ()))
    with noting_fault(json.loads(origins)):
        tumour_steps.plan(
            HERE, design, Settings(seed, regions, depth_fraction, mutations), json.loads(origins)
        )


@step
def edit() -> None:
    """Edit the touched fragments of some shards."""
    from clonesmith.pipeline import tumour_steps

    tumour_steps.edit(HERE)


@step
def route(staged: int = 0) -> None:
    """Edit the fragments that span tiles, send each record to its shard, and write the truth."""
    from clonesmith.pipeline import tumour_steps

    tumour_steps.route(HERE, staged)


@step
def write() -> None:
    """Write and recount some shards."""
    from clonesmith.pipeline import tumour_steps

    tumour_steps.write(HERE)


@step
def join(command: Annotated[str, typer.Option(metavar="JSON")] = "[]", threads: Threads = 1) -> None:
    """Join a tumour's shards, and verify it. --command is recorded in run.json."""
    from clonesmith.pipeline import tumour_steps

    tumour_steps.join(HERE, json.loads(command), threads)


@step
def summarise_cohort(results: Path, outdir: str) -> None:
    """Write the cohort's page, table and sarek sheet, and note the ids that failed verification."""
    from clonesmith.pipeline import summaries

    OUT.mkdir()
    with noting_fault({}):
        if failed := summaries.write_cohort(summaries.read_results(results), OUT, outdir):
            raise InputError(
                f"the reads disagree with the truth in {', '.join(failed)}; see {outdir}/cohort.html"
            )


@step
def tabulate_scores(results: Path) -> None:
    """Write scores.tsv."""
    from clonesmith.pipeline import summaries

    OUT.mkdir()
    summaries.write_scores(summaries.read_results(results), OUT / "scores.tsv")
