"""Users' tables with a row per patient: exome counts, paired counts, outcomes and sample lists."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.tables import (
    SUMMARY_LABEL,
    Columns,
    find_header,
    fold,
    label_key,
    numbers,
    read_table,
    refuse_rows,
    whole_numbers,
)
from clonesmith.formats.text import open_text
from clonesmith.tmb.fit_noise import Pairs
from clonesmith.tmb.fit_response import Outcomes
from clonesmith.tmb.model import EXOME_MB, LARGEST_MB, check_megabases

log = logging.getLogger(__name__)

SAMPLE = (
    "sample_id",
    "Tumor_Sample_Barcode",
    "sample_name",
    "barcode",
    "samples",
    "patient",
    "patient_id",
    "id",
)
COHORT = ("cancer_type", "tumour_type", "tumor_type", "histology", "project_id", "cancer")
EXOME = ("exome_mutations", "exome", "exome_count", "wes", "wes_mutations", "wes_count")
COUNT = ("mutations", "mutation_count", "n_mutations", "nonsynonymous", "count", "counts", "total")
TMB = ("tmb", "tmb_nonsynonymous")
BURDEN = {"exome_mutations": EXOME, "mutations": COUNT, "tmb": TMB}  # in order of preference
RESPONSE = ("responded", "responder", "best_response", "best_overall_response", "BOR", "RECIST", "outcome")
SMALLEST_EXOME_MB = 20
MOST_MUTATIONS = 10_000_000
FEWEST_TO_FIT = 5
OUTCOME_LABELS = {
    "yes": "1|1.0|yes|y|true|r|responder|response|cr|pr|complete response|partial response|dcb",
    "no": "0|0.0|no|n|false|non-responder|nonresponder|non responder|no response|sd|pd|pod|stable disease|"
    "progressive disease|ndb",
    "missing": "|na|n/a|#n/a|nan|ne|not evaluable|unknown|-|.",
}


def read_counts(
    path: Path, column: str | None = None, exome_mb: float | None = None
) -> tuple[dict[str, np.ndarray], float]:
    """Each cohort's exome counts (under "" if the table names no cohorts), and the exome's size."""
    table = _read_with_burden(path, column, {}, {"cohort": COHORT})
    mutations, size = _exome_counts(path, table, exome_mb)
    if "cohort" not in table:
        return {"": mutations.to_numpy()}, size
    refuse_rows(path, table["cohort"], table["cohort"] == "", "empty; name the cohort in every row")
    groups = mutations.groupby(table["cohort"].map(label_key), sort=False)
    return {table["cohort"][rows.index[0]]: rows.to_numpy() for _, rows in groups}, size


def read_outcomes(
    path: Path,
    *,
    count_column: str | None = None,
    response_column: str | None = None,
    labels: Mapping[str, str] | None = None,
    exome_mb: float | None = None,
) -> Outcomes:
    """Treated patients' burdens and outcomes. `labels` maps further outcomes to yes, no or missing."""
    meanings = {label: meaning for meaning, known in OUTCOME_LABELS.items() for label in known.split("|")}
    for label, meaning in (labels or {}).items():
        if meaning.lower() not in OUTCOME_LABELS:
            raise UsageError(f"the label {label!r} must mean yes, no or missing, as in NR=missing")
        meanings[label.lower()] = meaning.lower()
    name = response_column or "response"
    table = _read_with_burden(path, count_column, {name: () if response_column else RESPONSE}, {})
    outcomes = table[name].str.lower().map(meanings)
    refuse_rows(
        path, table[name], outcomes.isna(), "not a known outcome; add --label VALUE=yes, no or missing"
    )
    known = outcomes != "missing"
    if not known.all():
        log.warning("%s: left out %d patients whose outcome is missing", path, (~known).sum())
    responded = (outcomes[known] == "yes").to_numpy()
    if len(responded) < FEWEST_TO_FIT or responded.all() or not responded.any():
        raise InputError(
            f"{path} has {responded.sum()} responders among {len(responded)} patients; "
            f"a fit needs at least {FEWEST_TO_FIT} patients, with both outcomes among them"
        )
    mutations, size = _exome_counts(path, table[known], exome_mb)
    return Outcomes(mutations.to_numpy() / size, responded)


def read_pairs(path: Path, panel_mb: float | None = None, exome_mb: float | None = None) -> Pairs:
    """Tumours counted on a panel and on the exome, as `tmb count --paired` and `tmb simulate` write them."""
    counts = {"panel": ("panel_mutations", "panel_count", "mutations"), "exome": EXOME}
    table = _read_patients(path, counts, {"panel_mb": ("megabases",), "exome_mb": (), "replicate": ()})
    if panel_mb is None and "panel_mb" not in table:
        raise UsageError(f"{path} does not give the panel's size; add --panel-mb")
    if len(table) < FEWEST_TO_FIT:
        raise InputError(f"{path} has {len(table)} tumours; a fit needs at least {FEWEST_TO_FIT}")
    size = _one_size(path, table["panel_mb"]) if panel_mb is None else check_megabases(panel_mb, "the panel")
    exome, exome_size = _exome_counts(path, table.rename(columns={"exome": "exome_mutations"}), exome_mb)
    return Pairs(_counts(path, table["panel"]).to_numpy(), exome.to_numpy(), size, exome_size)


def read_samples(path: Path) -> list[str]:
    """Sample names: a table's sample column, or one name a line."""
    try:
        header = find_header(path, {"sample": SAMPLE})
    except InputError:
        header = None
    # In a bare list, `Sample 1` is a name and not a header.
    if header and (header.separator != " " or len(header.names) == 1):
        names = read_table(path, {"sample": SAMPLE})["sample"].tolist()
    else:
        with open_text(path) as text:
            names = [line.strip(' \t\n,;"') for line in text if not line.startswith("#")]
        if any(re.search("[\t,;]", name) for name in names):
            raise InputError(
                f"{path} has several columns; name one of them 'sample', or give one name a line"
            )
    names = [name for name in names if re.search(r"\w", name)]
    if not names:
        raise InputError(f"{path} names no samples; give one name a line")
    return list(dict.fromkeys(names))


def _read_with_burden(path: Path, column: str | None, required: Columns, optional: Columns) -> pd.DataFrame:
    """A table with a column `exome_mutations`, `mutations` or `tmb`."""
    optional = {**optional, "megabases": (), "exome_mb": ()}
    if column:
        table = _read_patients(path, {**required, column: ()}, optional)
        return table.rename(columns={column: "tmb" if "tmb" in column.lower() else "mutations"})
    header = find_header(path, {**required, "mutations": (*EXOME, *COUNT, *TMB)}, optional)
    names = {fold(name) for name in header.names}
    kind, spellings = next(item for item in BURDEN.items() if names & set(map(fold, item[1])))
    return _read_patients(path, {**required, kind: spellings}, optional)


def _read_patients(path: Path, required: Columns, optional: Columns) -> pd.DataFrame:
    optional = {**optional, "sample": SAMPLE}
    whole = read_table(path, required, optional, others=True)
    if whole.empty:
        raise InputError(f"{path} has a header but no patients")
    table = whole.iloc[:, sorted(set(find_header(path, required, optional).positions.values()))]
    labels = [name for name in ("cohort", "sample") if name in table]
    for column in (whole.iloc[:, 0], *(table[name] for name in labels)):
        summary = column.str.fullmatch(SUMMARY_LABEL)
        refuse_rows(path, column, summary, "which looks like a summary and not a patient; delete the row")
    if "sample" in table and "replicate" not in table:
        repeated = table.duplicated(labels) & (table["sample"] != "")
        refuse_rows(path, table["sample"], repeated, "a repeat; keep one row for each, or rename the column")
    return table


def _exome_counts(path: Path, table: pd.DataFrame, exome_mb: float | None) -> tuple[pd.Series, float]:
    """Counts and the size they were made over: as given, as `tmb count` wrote it, or the paper's."""
    size = EXOME_MB if exome_mb is None else check_megabases(exome_mb, "the exome")
    size_column = "exome_mb" if "exome_mutations" in table or "exome_mb" in table else "megabases"
    if size_column in table and exome_mb is None:
        size = _one_size(path, table[size_column])
        if size < SMALLEST_EXOME_MB:
            raise InputError(
                f"{path} holds counts over {size:g} Mb, but the model starts from exome counts; "
                f"count without --panel, or add --exome-mb {size:g} to take these as free of noise"
            )
    for name in ("exome_mutations", "mutations"):
        if name in table:
            return _counts(path, table[name]), size
    burdens = numbers(path, table["tmb"])
    refuse_rows(path, table["tmb"], ~burdens.between(0, MOST_MUTATIONS / size), "not a possible TMB")
    return burdens * size, size


def _counts(path: Path, column: pd.Series) -> pd.Series:
    counts = whole_numbers(path, column)
    refuse_rows(
        path, column, counts > MOST_MUTATIONS, f"above the limit of {MOST_MUTATIONS:,}; check the column"
    )
    return counts


def _one_size(path: Path, column: pd.Series) -> float:
    sizes = numbers(path, column)
    refuse_rows(path, column, ~sizes.between(0.001, LARGEST_MB), "not a size in megabases")
    refuse_rows(path, column, sizes != sizes.iloc[0], "unlike the rows above; give one assay at a time")
    return float(sizes.iloc[0])
