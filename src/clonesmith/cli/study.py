"""`clonesmith study`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import OptionalBam, OptionalFasta, OptionalVcf, Regions, Threads
from clonesmith.errors import UsageError

log = logging.getLogger(__name__)

StudyFile = Annotated[
    Path, typer.Option("--study", metavar="YAML", help="The tumours, depths, callers and methods to cross.")
]
Designs = Annotated[
    list[Path] | None,
    typer.Option("--design", metavar="YAML", help="One more tumour, named after the file; repeatable."),
]
BuiltinOnly = Annotated[
    bool,
    typer.Option(
        "--builtin-only",
        help="For a shared server: refuse a study file that names a command, a tool or a path.",
    ),
]


def study(
    study_file: StudyFile,
    outdir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Folder for the results. Finished steps in it are reused."),
    ] = None,
    design: Designs = None,
    bam: OptionalBam = None,
    vcf: OptionalVcf = None,
    reference: OptionalFasta = None,
    regions: Regions = None,
    builtin_only: BuiltinOnly = False,
    threads: Threads = 1,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the study and count its steps.")] = False,
) -> None:
    """Benchmark reconstruction methods across tumours, depths, SNV callers and copy-number inputs."""
    if outdir is None and not dry_run:
        raise UsageError("give --outdir")

    from clonesmith.study.plan import make_plan
    from clonesmith.study.study_file import Overrides

    overrides = Overrides(tuple(design or ()), bam, vcf, reference, regions)
    plan = make_plan(study_file, overrides, builtin_only=builtin_only)
    if dry_run or outdir is None:
        print("\n".join(f"{step}: {len(tasks):,}" for step, tasks in plan.by_step().items()))
        if any(task.settings.get("bam") for task in plan.tasks):
            log.info(
                "the depths are checked against the donor once a run has read it, before any tumour is made"
            )
        return

    from clonesmith.study.run import run_study

    print(run_study(plan, outdir, threads=threads))
    print(f"the scores are in {outdir / 'scores.tsv'}, and the report is {outdir / 'report.html'}")
