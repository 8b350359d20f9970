"""The `tmb` subcommands that start from measurements."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from clonesmith.cli.options import Seed
from clonesmith.cli.tmb_options import CountColumn, ExomeMb, OutcomeOptions, Printer, split
from clonesmith.errors import UsageError
from clonesmith.formats.outputs import staged_file

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AssayOptions:
    panel: Annotated[Path | None, Option(metavar="BED", help="Count only here.")] = None
    coding: Annotated[Path | None, Option(metavar="BED", help="Coding exons; count only within them.")] = None
    megabases: Annotated[
        float | None, Option(help="The denominator. [default: the BED files' shared size, or 35.6]")
    ] = None
    threshold: Annotated[float, Option(help="Mutations per Mb that divide high from low.")] = 10
    confidence: Annotated[float, Option(help="Coverage of the interval.")] = 0.95
    paired: Annotated[bool, Option("--paired", help="Add the exome's count, for `fit --pairs`.")] = False


@dataclass(frozen=True)
class CriteriaOptions:
    effects: Annotated[
        list[str] | None,
        Option(
            metavar="NAME,...",
            help="nonsynonymous (the default), coding, all, or any of missense, nonsense, nonstop, "
            "start_lost, frameshift, inframe, splice_site, synonymous and other.",
        ),
    ] = None
    keep_filtered: Annotated[bool, Option("--keep-filtered", help="Count variants that failed FILTER.")] = (
        False
    )
    snvs_only: Annotated[bool, Option("--snvs-only", help="Leave out indels and longer substitutions.")] = (
        False
    )
    min_vaf: Annotated[float, Option(help="Least variant allele fraction.")] = 0
    min_depth: Annotated[int, Option(min=0, help="Least tumour depth.")] = 0
    max_population_af: Annotated[float, Option(help="Greatest gnomAD or ExAC frequency.")] = 1


def count(
    inputs: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="MAFs, VEP or SnpEff VCFs, or a simulated tumour's folder."),
    ],
    assay: AssayOptions,
    criteria: CriteriaOptions,
    printer: Printer,
    samples: Annotated[
        Path | None, Option(metavar="FILE", help="The samples to report, with or without mutations.")
    ] = None,
    normal: Annotated[
        list[str] | None,
        Option(metavar="NAME,...", help="VCF columns that are normals, if the header is silent."),
    ] = None,
) -> None:
    """Count each sample's TMB, over the exome or a panel."""
    from clonesmith.tmb import count as counting

    chosen = replace(counting.Criteria(**vars(criteria)), effects=split(criteria.effects))
    table = counting.count(
        inputs, counting.Assay(**vars(assay)), chosen, samples=samples, normals=split(normal)
    )
    files = [file for path in inputs for file in (path.rglob("*") if path.is_dir() else [path])]
    printer.table(
        list(table), list(table.itertuples(index=False)), [*files, assay.panel, assay.coding, samples]
    )


def fit(
    outcomes: OutcomeOptions,
    printer: Printer,
    pairs: Annotated[
        Path | None, Option(metavar="TABLE", help="Panel and exome counts of each tumour.")
    ] = None,
    panel_mb: Annotated[float | None, Option(help="The panel's size, if --pairs does not give it.")] = None,
    count_column: CountColumn = None,
    exome_mb: ExomeMb = None,
    shape: Annotated[
        list[float] | None, Option(help="A gamma shape to try; may be repeated. [default: 1, 2, 3 and 10]")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="HTML", help="Also draw the fit, with its QQ plot.")
    ] = None,
    seed: Seed = 1,
) -> None:
    """Fit lambda and C0 to --pairs, or the gamma response to --outcomes."""
    from clonesmith.tmb.fit_noise import NoiseFit, fit_noise
    from clonesmith.tmb.fit_response import PAPER_SHAPES, RESPONSE_FIT_COLUMNS, fit_response
    from clonesmith.tmb.patient_tables import read_pairs

    inputs = [pairs, outcomes.outcomes]
    printer.check_beside(report, inputs)
    treated = outcomes.load(count_column, exome_mb)
    header: tuple[str, ...]
    rows: list[Any]
    if pairs and not treated:
        paired = read_pairs(pairs, panel_mb, exome_mb)
        header, rows = NoiseFit._fields, fit_noise(paired, seed)
        log.info("to use this fit: --lambda %.3g --c0 %.3g", rows[0].lam, rows[0].c0)
    elif treated and not pairs:
        fits = fit_response(treated, shape or PAPER_SHAPES, seed)
        header, rows = RESPONSE_FIT_COLUMNS, [each.row() for each in fits]
        log.info("to use the best fit: --response %s", fits[0].name)
    else:
        raise UsageError("give either --pairs or --outcomes")
    if report:
        from clonesmith.report.page import write_report
        from clonesmith.tmb import fit_report

        sections = (
            fit_report.response_sections(treated, fits)
            if treated
            else fit_report.noise_sections(paired, rows, seed)
        )
        with staged_file(report, inputs) as path:
            write_report(path, "Fit of the TMB model", fit_report.CAVEAT, sections)
    printer.table(header, rows, inputs)


def reproduce(
    data: Annotated[Path, Option(metavar="DIR", help="The public data that docs/tmb-paper.md lists.")],
    printer: Printer,
    seed: Seed = 1,
) -> None:
    """Recompute the claims of the model's paper (Golkaram, 2020) from public data."""
    from clonesmith.tmb import reproduce as paper

    logging.getLogger("clonesmith.tmb.count").setLevel(logging.WARNING)
    printer.table(paper.Finding._fields, paper.reproduce(data, seed), [data / name for name in paper.FILES])
