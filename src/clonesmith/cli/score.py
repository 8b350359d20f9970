"""`clonesmith score`."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Json
from clonesmith.cli.printing import print_table
from clonesmith.errors import UsageError

log = logging.getLogger(__name__)


def score(
    truth: Annotated[
        Path, typer.Option(metavar="DIR", help="What `simulate` or `score-calls` wrote, or SMC-Het's truth.")
    ],
    prediction: Annotated[
        Path,
        typer.Option(
            metavar="DIR|FILE",
            help="A folder of files ending in 1A.txt, ..., 3B.txt.gz; or results of PyClone-VI, PhyClone, "
            "DPClust or PhyloWGS; or a table of mutation, sample, cluster and CCF.",
        ),
    ],
    tree: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Newick tree of the clusters in a results file.")
    ] = None,
    purity: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SAMPLE=]VALUE",
            help="The purity that the method was given. It turns CCFs into prevalences, and answers 1A. "
            "[default: the true purity, with 1A not answered]",
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML page that explains the scores.")
    ] = None,
    validate: Annotated[bool, typer.Option("--validate", help="Only check the prediction.")] = False,
    as_json: Json = False,
) -> None:
    """Score a subclonal reconstruction by the rules of the SMC-Het challenge."""
    from clonesmith.scoring import score as scoring

    if validate and report is not None:
        raise UsageError("--validate computes no scores to report; leave out one of --validate and --report")
    known, answer = scoring.load(truth, prediction, tree=tree, purity=_purities(purity or []))
    if answer.mutations.get("left_out"):
        log.info("%d calls are not placed, and form a cluster at prevalence 0", answer.mutations["left_out"])
    if answer.mutations.get("not_in_truth"):
        log.info(
            "%d mutations are not among the truth's calls, and are ignored; "
            "`clonesmith score-calls` writes the truth for a caller's SNVs",
            answer.mutations["not_in_truth"],
        )
    if validate:
        parts = scoring.validate(known, answer)
        print(json.dumps({"valid": True, "answered": parts}) if as_json else f"Valid: {', '.join(parts)}")
        return
    scores = scoring.score_answer(known, answer)
    table = scoring.tabulate(scores, answer)
    if report is not None:
        from clonesmith.formats.outputs import staged_file
        from clonesmith.scoring.score_report import write_reconstruction_report

        if report.suffix.lower() not in (".html", ".htm") and report.exists() and report.stat().st_size:
            raise UsageError(f"--report would overwrite {report}, which is not a page; name a .html file")
        with staged_file(report, [prediction, tree]) as page:
            write_reconstruction_report(page, known, answer, table)
    if as_json:
        print(json.dumps(scores.as_dict()))
    else:
        print_table(table[0], table[1:])


def _purities(texts: list[str]) -> dict[str, float] | None:
    purities = {}
    for text in texts:
        sample, _, value = text.rpartition("=")
        try:
            purity = float(value)
        except ValueError:
            purity = -1
        if not 0 < purity <= 1 or sample in purities:
            raise UsageError(f"--purity is {text!r}; give each sample one fraction, above 0 and at most 1")
        purities[sample] = purity
    return purities or None
