"""`clonesmith study-step`: the steps of a study one at a time, for a workflow engine to scatter."""

from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import OptionalBam, OptionalFasta, OptionalVcf, Outdir, Regions, Threads
from clonesmith.cli.study import BuiltinOnly, Designs, StudyFile

study_step = typer.Typer(
    help="Run one step of a study, as a workflow engine does.", no_args_is_help=True, rich_markup_mode=None
)

_STEPS = {
    "prepare": "Label the donor, and index the reference for the callers.",
    "simulate": "Make one tumour at one depth, or thin a real one to it.",
    "call": "Run one SNV or copy-number caller on one tumour at one depth.",
    "union": "Make a tumour's truth for the union of its calls, and count each caller's errors.",
    "reconstruct": "Run one method on one set of calls and one copy-number input.",
    "score": "Pad one method's answers to the union of calls, and score them.",
    "report": "Gather and scale the scores, analyse them, and write the report.",
}


@study_step.command()
def plan(
    study_file: StudyFile,
    outdir: Outdir,
    design: Designs = None,
    bam: OptionalBam = None,
    vcf: OptionalVcf = None,
    reference: OptionalFasta = None,
    regions: Regions = None,
    builtin_only: BuiltinOnly = False,
) -> None:
    """Check a study, and write plan.json, a file for each task in tasks/, and links to its inputs in files/."""
    from clonesmith.study.plan import make_plan, write_plan
    from clonesmith.study.study_file import Overrides

    overrides = Overrides(tuple(design or ()), bam, vcf, reference, regions)
    write_plan(make_plan(study_file, overrides, builtin_only=builtin_only), outdir)


def _task(
    context: typer.Context,
    task: Annotated[Path, typer.Option(metavar="JSON", help="The task: a file from the plan's tasks/.")],
    files: Annotated[Path, typer.Option(metavar="DIR", help="Holds the task's `files`.")] = Path("files"),
    needs: Annotated[Path, typer.Option(metavar="DIR", help="Holds the folders that it `needs`.")] = Path(),
    outdir: Annotated[
        Path, typer.Option(metavar="DIR", help="Gets a folder named by the task's id.")
    ] = Path(),
    threads: Threads = 1,
) -> None:
    from clonesmith.study.steps import run_task
    from clonesmith.study.tasks import Place, read_task

    run_task(read_task(task, context.info_name), Place(files, needs, threads), outdir)


for _name, _help in _STEPS.items():
    study_step.command(_name, help=_help)(_task)
