"""What the Nextflow pipeline's own tasks run, on the files staged in their folder.

A tumour starts a step twenty times or more, so they do without Typer, which loads for longer than some of them work.
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path

from clonesmith.cli.process import as_command
from clonesmith.errors import InputError
from clonesmith.pipeline.origins import in_own_words, noting_fault, run_launcher

HERE, OUT = Path(), Path("out")
KILLED = 137  # the status of a task killed for its memory, which the engine tries again with more


def versions(_: Namespace) -> None:
    """Print the versions that results depend on."""
    from clonesmith.pipeline import checks

    print(json.dumps(checks.versions(), indent=2))


def attempt(given: Namespace) -> None:
    """Run a launcher, and leave its refusal in fault.txt."""
    with noting_fault(given.origins):
        run_launcher(given.words)


def read_sheet(given: Namespace) -> None:
    """Print a sample sheet's rows and faults."""
    from clonesmith.cli.sheet_columns import sheet_columns
    from clonesmith.pipeline import sheet

    workflow, path = given.words
    found = sheet.read_sheet(Path(path), sheet_columns(workflow))
    found.faults = [in_own_words(fault, given.origins) for fault in found.faults]
    if workflow == "scramble":
        found.rows = [cell for row in found.rows for cell in sheet.error_grid(row)]
    print(json.dumps(asdict(found)))


def check_designs(given: Namespace) -> None:
    """Print the fault of each design that has one. Those that are --fixed may have no random rearrangements."""
    from clonesmith.pipeline.checks import design_fault

    faults = {}
    for path in (*given.design, *given.fixed):
        if fault := design_fault(path, needs_fixed_places=path in given.fixed):
            faults[in_own_words(str(path), given.origins)] = in_own_words(fault, given.origins)
    print(json.dumps(faults))


def list_haplotypes(given: Namespace) -> None:
    """Print the files of `phase-split` that hold reads, with their haplotypes."""
    from clonesmith.pipeline.checks import haplotype_files

    print(json.dumps(dict(haplotype_files(Path(*given.words)))))


def cut(given: Namespace) -> None:
    from clonesmith.donor.prepare import DonorFiles
    from clonesmith.pipeline import donor_steps
    from clonesmith.pipeline.shards import FASTA

    files = DonorFiles(given.bam, given.vcf, Path(FASTA), given.sample)
    with noting_fault(given.origins):
        donor_steps.cut(HERE, files, given.shards, given.origins, given.threads)


def sight(given: Namespace) -> None:
    from clonesmith.pipeline import donor_steps

    with noting_fault(donor_steps.shard_origins(HERE)):
        donor_steps.sight(HERE, _shards(given))


def join_sets(_: Namespace) -> None:
    from clonesmith.pipeline import donor_steps

    donor_steps.join_sets(HERE)


def label(given: Namespace) -> None:
    from clonesmith.pipeline import donor_steps

    with noting_fault(donor_steps.shard_origins(HERE)):
        donor_steps.label(HERE, _shards(given))


def gather(_: Namespace) -> None:
    from clonesmith.pipeline import donor_steps

    with noting_fault(donor_steps.shard_origins(HERE)):
        donor_steps.gather(HERE)


def plan(given: Namespace) -> None:
    from clonesmith.pipeline import tumour_steps
    from clonesmith.simulate.plan import Settings
    from clonesmith.tumour.host import MutationInputs

    mutations = MutationInputs(tuple(given.signatures), given.replication_timing, tuple(given.weights))
    settings = Settings(given.seed, given.regions, given.depth_fraction, mutations)
    with noting_fault(given.origins):
        tumour_steps.plan(HERE, given.design[0], settings, given.origins)


def edit(given: Namespace) -> None:
    from clonesmith.pipeline import tumour_steps

    tumour_steps.edit(HERE, _shards(given))


def route(given: Namespace) -> None:
    from clonesmith.pipeline import tumour_steps

    tumour_steps.route(HERE, given.staged)


def write(given: Namespace) -> None:
    from clonesmith.pipeline import tumour_steps

    tumour_steps.write(HERE, _shards(given))


def join(given: Namespace) -> None:
    """--command is recorded in run.json."""
    from clonesmith.pipeline import tumour_steps

    tumour_steps.join(HERE, _shards(given), given.command, given.threads)


def summarise_cohort(given: Namespace) -> None:
    """Write the cohort's page, table and sarek sheet, and note the ids that failed verification."""
    from clonesmith.pipeline import summaries

    results, outdir = given.words
    OUT.mkdir()
    with noting_fault({}):
        if failed := summaries.write_cohort(summaries.read_results(Path(results)), OUT, outdir):
            raise InputError(
                f"the reads disagree with the truth in {', '.join(failed)}; see {outdir}/cohort.html"
            )


def tabulate_scores(given: Namespace) -> None:
    from clonesmith.pipeline import summaries

    OUT.mkdir()
    summaries.write_scores(summaries.read_results(Path(*given.words)), OUT / "scores.tsv")


_GENERAL = versions, attempt, read_sheet, check_designs, list_haplotypes, summarise_cohort, tabulate_scores
_SCATTERING = cut, sight, join_sets, label, gather, plan, edit, route, write, join
STEPS = {step.__name__.replace("_", "-"): step for step in (*_GENERAL, *_SCATTERING)}


def _shards(given: Namespace) -> list[int]:
    return [int(word) for word in given.words]


def main() -> None:
    parser = ArgumentParser(usage=f"%(prog)s {'|'.join(STEPS)} ...", allow_abbrev=False)
    if len(sys.argv) < 2 or sys.argv[1] not in STEPS:
        parser.error("name a step")
    parser.add_argument("words", nargs="*")
    parser.add_argument("--origins", type=json.loads, default={})  # where the user has each staged file
    parser.add_argument("--command", type=json.loads, default=[])
    parser.add_argument("--sample")
    parser.add_argument("--depth-fraction", type=float, default=1.0)
    for flag, default in ("--shards", None), ("--seed", None), ("--staged", 0), ("--threads", 1):
        parser.add_argument(
            flag, type=lambda text: int(Decimal(text)), default=default
        )  # a sheet may say 7.0
    for flag in "--bam", "--vcf", "--regions", "--replication-timing":
        parser.add_argument(flag, type=Path)
    for flag in "--design", "--fixed", "--signatures", "--weights":
        parser.add_argument(flag, type=Path, action="append", default=[])
    with as_command(out_of_memory=KILLED):
        STEPS[sys.argv[1]](parser.parse_args(sys.argv[2:]))
