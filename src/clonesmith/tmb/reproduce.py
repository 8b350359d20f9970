"""The paper's claims, recomputed from public data."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.errors import InputError
from clonesmith.tmb.cohort import Cohort, load_cohorts
from clonesmith.tmb.count import Assay, Criteria, count
from clonesmith.tmb.fit_noise import Pairs, residual_spread
from clonesmith.tmb.fit_response import fit_response
from clonesmith.tmb.harmonise import harmonise
from clonesmith.tmb.model import PAPER_NOISE, WES
from clonesmith.tmb.patient_tables import read_outcomes
from clonesmith.tmb.predict import predict
from clonesmith.tmb.response import FITTED_RESPONSE, Response
from clonesmith.tmb.simulate import Sampling, Simulation

COUNTS, OUTCOMES, CODING = "tcga_mutation_counts.tsv", "rizvi2015.tsv", "coding_exons.grch37.bed.gz"
MAFS = {name: f"tcga_{name.lower()}.maf.gz" for name in ("LUAD", "LUSC", "PRAD")}
PANELS = ("tso500.hg19.bed.gz", "foundationone_genes.hg19.bed.gz", "msk_impact468_genes.hg19.bed.gz")
FILES = (COUNTS, OUTCOMES, CODING, *MAFS.values(), *PANELS)
LUNG = ("LUAD", "LUSC", "LUAD+LUSC")
STEP = Response("step")
RESPONSES = (FITTED_RESPONSE, Response("gamma_1", "top20"), Response("gamma_10", "top20"))

Figures = Iterator[tuple[str, float | Iterable[float]]]


class Finding(NamedTuple):
    claim: str
    measure: str
    value: float  # or the least of a range
    up_to: float  # the greatest of a range; otherwise NaN


def reproduce(data: Path, seed: int = 1) -> list[Finding]:
    """Each figure that bears on a claim, from a folder that holds FILES."""
    if missing := [name for name in FILES if not (data / name).is_file()]:
        raise InputError(f"{data} lacks {', '.join(missing)}; docs/tmb-paper.md says where each is published")
    histologies = load_cohorts(counts=data / COUNTS)
    cohorts = {cohort.name: cohort for cohort in load_cohorts([*LUNG, "BRCA"], data / COUNTS)}
    pairs = {(name, panel): _in_silico(data, name, panel) for name, panel in product(MAFS, PANELS)}
    claims = {
        "BRCA: 35% respond at 1 Mb, 20% unselected": _breast(cohorts["BRCA"]),
        "LUAD: about 10% more are selected at 1 Mb": _excess(cohorts["LUAD"]),
        "The gamma response has shape 1 and rate 0.044": _gamma(data / OUTCOMES),
        "R² is 0.9 in the model and 0.87 observed": _r_squared(cohorts["LUAD+LUSC"], data, seed),
        "Performance plateaus near 1 Mb": _plateau(cohorts),
        "Up to 20% of ORR is lost with 20% treated": _lost_response(cohorts),
        "The exome treats 10-20% more at 50% ORR": _lost_patients(cohorts),
        "The regression slope depends on histology": _slopes(histologies, seed),
        "λ = 1 and C0 = 0.5 in every tissue": _constants(pairs),
    }
    return [_finding(claim, *figure) for claim, figures in claims.items() for figure in figures]


def _finding(claim: str, measure: str, values: float | Iterable[float]) -> Finding:
    if not isinstance(values, Iterable):
        return Finding(claim, measure, float(values), np.nan)
    spread = np.fromiter(values, float)
    return Finding(claim, measure, float(np.nanmin(spread)), float(np.nanmax(spread)))


def _in_silico(data: Path, cohort: str, panel: str, *, coding: bool = True) -> Pairs:
    assay = Assay(data / panel, data / CODING if coding else None, paired=True)
    table = count([data / MAFS[cohort]], assay, Criteria(keep_filtered=True))
    counts = table["mutations"].to_numpy(), table["exome_mutations"].to_numpy()
    return Pairs(*counts, table["megabases"][0], table["exome_mb"][0])


def _breast(cohort: Cohort) -> Figures:
    top, fixed = predict([cohort], [1.0], ["top20", 6], [STEP])
    yield "the top-20% threshold", top.threshold
    for cell, where in ((top, "the top-20% threshold"), (fixed, "threshold 6")):
        yield f"ORR at {where}", cell.ORR
        yield f"unselected ORR at {where}", cell.unselected_ORR


def _excess(cohort: Cohort) -> Figures:
    for threshold in (6, 8, 10):
        panel, exome = predict([cohort], [1.0, WES], [threshold])
        yield f"relative excess at threshold {threshold}", panel.selected / exome.selected - 1


def _gamma(path: Path) -> Figures:
    for column in ("total_exonic", "nonsynonymous"):
        best = fit_response(read_outcomes(path, count_column=column))[0]
        yield f"best of shapes 1, 2, 3 and 10 on {column} counts", best.shape
        yield f"rate on {column} counts", best.rate


def _r_squared(lung: Cohort, data: Path, seed: int) -> Figures:
    for size in (1.3, 1.94):
        yield (
            f"model, lung, {size} Mb",
            Simulation(lung, size, sampling=Sampling(seed=seed)).summary().r_squared,
        )
    for name in LUNG[:2]:
        observed = _in_silico(data, name, PANELS[0], coding=False)
        yield f"in-silico TSO500, {name}", np.corrcoef(observed.panel, observed.exome)[0, 1] ** 2


def _plateau(cohorts: dict[str, Cohort]) -> Figures:
    for name, measure in (("LUAD", "OPA"), ("LUSC", "PPV")):
        for cell in predict([cohorts[name]], [0.5, 1.0, 2.0, 4.0], [10]):
            yield f"{name} {measure} at {cell.panel_mb} Mb, threshold 10", getattr(cell, measure)


def _lost_response(cohorts: dict[str, Cohort]) -> Figures:
    for label, names, size in (("lung", LUNG, 1.0), ("lung", LUNG, 0.5), ("BRCA", ["BRCA"], 1.0)):
        matches = (
            harmonise(cohorts[name], [size, WES], 0.2, "selected", response)
            for name, response in product(names, RESPONSES)
        )
        losses = [1 - panel.interpolated_ORR / exome.interpolated_ORR for panel, exome in matches]
        yield f"relative loss, {label}, {size:g} Mb", losses


def _lost_patients(cohorts: dict[str, Cohort]) -> Figures:
    for name, cohort in cohorts.items():
        matches = (harmonise(cohort, [1.0, WES], 0.5, "ORR", response) for response in RESPONSES)
        gains = [exome.interpolated_selected / panel.interpolated_selected - 1 for panel, exome in matches]
        yield f"relative gain over 1 Mb, {name}", gains


def _slopes(histologies: list[Cohort], seed: int) -> Figures:
    large = [cohort for cohort in histologies if cohort.patients > 100]
    lines = [Simulation(cohort, 1.0, sampling=Sampling(1000, seed=seed)).summary() for cohort in large]
    yield "cohorts of over 100 tumours", len(lines)
    yield "expected slope of panel on exome, 1 Mb", map(_expected_slope, large)
    yield "standard deviation of that slope", [line.slope_sd for line in lines]
    yield "mean slope of exome on panel", [line.reverse_slope for line in lines]


def _expected_slope(cohort: Cohort) -> float:
    """Exact, because at low burden the slope scatters too widely for a mean of replicates to settle."""
    counts = np.arange(1, 2 * int(cohort.burdens[-1]) + 40)
    readings = PAPER_NOISE.at_least(cohort.burdens, counts).sum(axis=0)
    return np.polyfit(cohort.burdens, readings, 1, w=np.sqrt(cohort.weights))[0]


def _constants(pairs: dict[tuple[str, str], Pairs]) -> Figures:
    for label, names in (("lung", LUNG[:2]), ("PRAD", ["PRAD"])):
        chosen = [pairs[key] for key in product(names, PANELS)]
        excesses = [np.mean(each.panel - each.expected) for each in chosen]
        yield f"mean excess mutations on three in-silico panels, {label}", excesses
    yield (
        "residual spread as a share of the model's",
        [residual_spread(each, PAPER_NOISE) for each in pairs.values()],
    )
