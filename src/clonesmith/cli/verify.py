"""`clonesmith verify`."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clonesmith.cli.options import Json, Threads
from clonesmith.cli.printing import print_table
from clonesmith.errors import InputError

if TYPE_CHECKING:
    from clonesmith.verify.verdict import Verdict

log = logging.getLogger(__name__)


def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `simulate` wrote.")],
    outdir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Folder for the report. [default: DIR]")
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="FASTA", help="The reference, if it has moved since the run.")
    ] = None,
    report: Annotated[bool, typer.Option(help="Write report.html and its figures.")] = True,
    threads: Threads = 1,
    as_json: Json = False,
) -> None:
    """Recount a simulated tumour from its reads, and fail if they disagree with its truth."""
    from clonesmith.verify import conclusion, run

    verdict = run.verify(folder, outdir=outdir, reference=reference, threads=threads, report=report)
    announce(verdict, folder, (outdir or folder) / conclusion.REPORT if report else None, as_json=as_json)


def announce(verdict: Verdict, folder: Path, report: Path | None, *, as_json: bool = False) -> None:
    """Print the verdict, ending with the report's path; InputError if it is a failure."""
    for note in verdict.notes:
        log.info("%s", note)
    if as_json:
        print(json.dumps(verdict.as_dict() | {"report": report and str(report)}))
    else:
        header, *rows = verdict.table()
        print_table(header, rows)
    if not verdict.passed:
        first = verdict.failures[0]
        raise InputError(
            f"the reads in {folder} disagree with its truth ({first.sample} {first.name}, {first.worst}); "
            f"check that they come from one run{f', and see {report}' if report else ''}"
        )
    if not as_json:
        print(f"\nThe reads agree with the truth.{f' Open {report}' if report else ''}")
