"""The `tmb` subcommands that run the model on a cohort."""

import logging
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from clonesmith.cli.options import Seed
from clonesmith.cli.tmb_options import (
    RESPONSE_HELP,
    CohortOptions,
    NoiseOptions,
    OutcomeOptions,
    Panels,
    Printer,
    ResponseName,
    ResponseThreshold,
    Thresholds,
    TrialOptions,
    parse_panels,
    record,
    split,
)
from clonesmith.errors import UsageError
from clonesmith.formats.outputs import staged_file
from clonesmith.formats.tables import write_table

if TYPE_CHECKING:
    from clonesmith.tmb.fit_response import ResponseFit
    from clonesmith.tmb.response import Response

log = logging.getLogger(__name__)

USUAL_PANELS = ["0.5,1,2,4,WES"]
USUAL_THRESHOLDS = ["6,8,10,15,20"]


class Measure(StrEnum):
    selected = "selected"
    orr = "orr"


@dataclass(frozen=True)
class ResponseOptions:
    response: ResponseName = None
    response_threshold: ResponseThreshold = None

    def load(self) -> Response:
        from clonesmith.tmb.response import PAPER_RESPONSE, Response

        return Response(self.response or PAPER_RESPONSE, self.response_threshold)


@dataclass(frozen=True)
class SamplingOptions:
    replicates: Annotated[int, Option(min=1, help="Readings of each patient.")] = 100
    patients: Annotated[int | None, Option(min=1, help="Patients a replicate. [default: the cohort's]")] = (
        None
    )
    seed: Seed = 1


def predict(
    cohorts: CohortOptions,
    panels: Panels,
    thresholds: Thresholds,
    noise: NoiseOptions,
    printer: Printer,
    response: Annotated[
        list[str] | None, Option(metavar="NAME,...", help=f"{RESPONSE_HELP} [default: gamma_1_0.044]")
    ] = None,
    response_threshold: ResponseThreshold = None,
) -> None:
    """Predict the selected fraction, agreement with the exome and response rate, for a cell or a grid."""
    from clonesmith.tmb.predict import Prediction, predict

    responses = [ResponseOptions(name, response_threshold).load() for name in split(response) or [""]]
    rows = predict(cohorts.load(), parse_panels(panels), split(thresholds), responses, noise.load())
    if printer.as_json and len(rows) == 1:
        printer.json(record(Prediction._fields, rows[0]), [cohorts.counts])
    else:
        printer.table(Prediction._fields, rows, [cohorts.counts])


def simulate(
    cohorts: CohortOptions,
    panels: Panels,
    sampling: SamplingOptions,
    response: ResponseOptions,
    noise: NoiseOptions,
    printer: Printer,
    threshold: Annotated[str, Option(metavar="T", help="Mutations per Mb, or top20.")] = "10",
    against: Annotated[str, Option(metavar="MB", help="The panel to regress on.")] = "WES",
    readings: Annotated[Path | None, Option(metavar="FILE", help="Also write every reading here.")] = None,
) -> None:
    """Draw panel readings, and regress them on the exome for each cohort."""
    from clonesmith.tmb.model import parse_panel
    from clonesmith.tmb.simulate import READING_COLUMNS, Sampling, Simulation, Summary

    printer.check_beside(readings, [cohorts.counts])
    simulation = partial(
        Simulation,
        threshold=threshold,
        response=response.load(),
        sampling=Sampling(**vars(sampling)),
        noise=noise.load(),
    )
    cells = list(product(cohorts.load(), parse_panels(panels)))
    summaries = [simulation(*cell).summary(parse_panel(against)) for cell in cells]
    if readings:
        with staged_file(readings) as path:
            # Drawn again from the same seed, which is cheaper than holding every cohort's readings.
            rows = (row for cell in cells for row in simulation(*cell).readings())
            write_table(path, READING_COLUMNS, rows)
    printer.table(Summary._fields, summaries, [cohorts.counts])


def harmonise(
    cohorts: CohortOptions,
    panels: Panels,
    response: ResponseOptions,
    noise: NoiseOptions,
    printer: Printer,
    from_panel_mb: Annotated[str | None, Option(metavar="MB", help="The panel to match, or WES.")] = None,
    threshold: Annotated[str | None, Option(metavar="T", help="That panel's threshold.")] = None,
    target: Annotated[float | None, Option(help="A fraction to match, in place of another panel's.")] = None,
    match: Annotated[
        Measure, Option(case_sensitive=False, help="The fraction treated, or their response rate.")
    ] = Measure.selected,
) -> None:
    """Find the threshold at which a panel matches another's treated fraction or response rate."""
    from clonesmith.tmb.harmonise import Match, Reference, harmonise
    from clonesmith.tmb.model import panel_label, parse_panel

    goal: Reference | float
    if target is not None and from_panel_mb is None and threshold is None:
        goal = target
    elif target is None and from_panel_mb and threshold:
        goal = Reference(parse_panel(from_panel_mb), threshold)
    else:
        raise UsageError("give either --from-panel-mb with --threshold, or --target")
    rows = []
    for cohort in cohorts.load():
        rows += harmonise(
            cohort,
            parse_panels(panels),
            goal,
            "ORR" if match is Measure.orr else "selected",
            response.load(),
            noise.load(),
        )
    for row in rows:
        if not row.cutoff >= 0:
            log.warning(
                "%s, %s: no useful threshold reaches the target", row.cohort, panel_label(row.panel_mb)
            )
    printer.table(Match._fields, rows, [cohorts.counts])


def design(
    cohorts: CohortOptions,
    response: ResponseOptions,
    outcomes: OutcomeOptions,
    trial: TrialOptions,
    noise: NoiseOptions,
    printer: Printer,
    panels: Panels = USUAL_PANELS,
    thresholds: Thresholds = USUAL_THRESHOLDS,
    seed: Seed = 1,
) -> None:
    """Find the patients to screen and enrol, for each panel and threshold."""
    from clonesmith.tmb.design import Plan, design, leanest
    from clonesmith.tmb.fit_response import fit_response
    from clonesmith.tmb.model import panel_label

    _refuse_two_responses(response, outcomes)
    treated = outcomes.load(cohorts.count_column, cohorts.exome_mb)
    function: Response | ResponseFit = fit_response(treated, seed=seed)[0] if treated else response.load()
    log.info("response: %s", function.name)
    grid = parse_panels(panels), split(thresholds)
    rows = []
    for cohort in cohorts.load():
        plans = design(cohort, *grid, function, trial.load(), noise=noise.load(), seed=seed)
        if best := leanest(plans):
            choice = f"{panel_label(best.panel_mb)} at {best.threshold:.4g}"
            log.info(
                "%s: %s screens the fewest, %d to enrol %d", cohort.name, choice, best.screen, best.enrol
            )
        else:
            log.warning("%s: no panel and threshold beats the control rate", cohort.name)
        rows += plans
    printer.table(Plan._fields, rows, [cohorts.counts, outcomes.outcomes])


def report(
    output: Annotated[Path, Option(metavar="HTML", help="The page to write.")],
    cohorts: CohortOptions,
    response: ResponseOptions,
    outcomes: OutcomeOptions,
    trial: TrialOptions,
    noise: NoiseOptions,
    panels: Panels = USUAL_PANELS,
    thresholds: Thresholds = USUAL_THRESHOLDS,
    pairs: Annotated[
        Path | None, Option(metavar="TABLE", help="From `count --paired`, to check the model.")
    ] = None,
    seed: Seed = 1,
) -> None:
    """Write one self-contained HTML page with the paper's kinds of figure, for your cohorts."""
    from clonesmith.tmb.patient_tables import read_pairs
    from clonesmith.tmb.report import Study, write_tmb_report

    _refuse_two_responses(response, outcomes)
    grid = parse_panels(panels), split(thresholds)
    study = Study(cohorts.load(), *grid, response.load(), noise.load(), trial.load(), seed)
    treated = outcomes.load(cohorts.count_column, cohorts.exome_mb)
    paired = read_pairs(pairs, exome_mb=cohorts.exome_mb) if pairs else None
    with staged_file(output, [cohorts.counts, outcomes.outcomes, pairs]) as path:
        write_tmb_report(path, study, pairs=paired, outcomes=treated)


def _refuse_two_responses(response: ResponseOptions, outcomes: OutcomeOptions) -> None:
    if response.response and outcomes.outcomes:
        raise UsageError("--outcomes fits the response; give it or --response, not both")
