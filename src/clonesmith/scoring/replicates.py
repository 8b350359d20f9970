"""Scoring one caller over a series of runs, as `spike` writes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clonesmith.errors import UsageError
from clonesmith.formats.outputs import staged_folder
from clonesmith.formats.run_record import truth_folder
from clonesmith.formats.tables import write_table
from clonesmith.scoring.accuracy import Accuracy, summarise
from clonesmith.scoring.calls import CallOptions, compare_calls, write_outcomes
from clonesmith.scoring.detection import Detection, Limit, detection_limits

POOLED = "all runs"


@dataclass(frozen=True, slots=True)
class ReplicateScores:
    accuracy: list[Accuracy]  # of the runs together
    limits: list[Limit]
    rates: list[Detection]


def score_replicates(
    truths: Sequence[Path], vcfs: Sequence[Path], outdir: Path, options: CallOptions | None = None
) -> ReplicateScores:
    """Write the tables and the report. The VCFs go with the truths in order; a run's several count as their union."""
    share, extra = divmod(len(vcfs), len(truths))
    if extra or not share:
        raise UsageError(
            f"there are {len(truths)} --truth and {len(vcfs)} --vcf; follow each --truth with the same number of --vcf"
        )
    if len({truth_folder(truth).resolve() for truth in truths}) < len(truths):
        raise UsageError("a --truth is given twice, which would count its variants twice; give each once")
    outcomes = {}
    for number, (name, truth) in enumerate(zip(_names(truths), truths, strict=True)):
        own = compare_calls(truth, vcfs[number * share : (number + 1) * share], options).outcomes
        outcomes[name] = list(own.values())[-1]
    pooled = [outcome for own in outcomes.values() for outcome in own]
    scores = ReplicateScores(summarise(POOLED, pooled, []), *detection_limits(pooled))
    by_run = [row for name, own in outcomes.items() for row in summarise(name, own, [])]
    with staged_folder(outdir, [*vcfs, options.regions if options else None]) as folder:
        from clonesmith.scoring.calls_report import write_calls_report
        from clonesmith.scoring.detection_report import detection_section

        write_outcomes(folder, scores.accuracy + by_run, outcomes)
        write_table(folder / "detection_limit.tsv", Limit._fields, scores.limits)
        write_table(folder / "detection.tsv", Detection._fields, scores.rates)
        write_calls_report(
            folder / "report.html", scores.accuracy, [detection_section(scores.limits, scores.rates)]
        )
    return scores


def _names(truths: Sequence[Path]) -> list[str]:
    """Each run's folder, or its whole path where names repeat."""
    folders = [truth.absolute() for truth in truths]
    names = [(folder.parent if folder.name == "truth" else folder).name for folder in folders]
    return names if len({*names, POOLED}) > len(names) else list(map(str, folders))
