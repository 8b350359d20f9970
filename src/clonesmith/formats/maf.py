"""Mutation Annotation Format, as the GDC, cBioPortal, vcf2maf and spreadsheets write it."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.errors import InputError
from clonesmith.formats.mutations import EFFECT_OF_TERM, POPULATION_AF, Mutations
from clonesmith.formats.tables import Header, find_header, numbers, refuse_rows, whole_numbers
from clonesmith.formats.text import open_text

REQUIRED = {
    "Tumor_Sample_Barcode": ("sample", "sample_id"),
    "Chromosome": ("chrom", "chr"),
    "Start_Position": ("start", "position", "pos"),
    "Variant_Classification": (),
}
OPTIONAL = {"End_Position": ("end",), "Tumor_Seq_Allele2": ("alt",), "FILTER": (), "Mutation_Status": ()}
EVIDENCE = {"t_alt_count": (), "t_ref_count": (), "t_depth": (), "population_af": POPULATION_AF}
POSITIONS = ("Start_Position", "End_Position")
VERBATIM = ("Tumor_Sample_Barcode", *POSITIONS)  # as a category, read_csv would turn sample 007 into 7
NOT_SOMATIC = ("germline", "loh", "wildtype")
BLANK = ("", ".", "-", "NA", "N/A", "NaN", "nan", "__UNKNOWN__")
log = logging.getLogger(__name__)


def read_maf(path: Path, *, evidence: bool = False) -> Mutations:
    """The somatic rows; with `evidence`, their VAF, depth and population frequency too."""
    header = find_header(path, REQUIRED, {**OPTIONAL, **EVIDENCE} if evidence else OPTIONAL)
    table = _read_columns(path, header, [name for name in header.positions if name not in POSITIONS])
    if any(table[name].dtype.kind != "i" for name in POSITIONS if name in table):
        table = _without_filler(_read_columns(path, header, list(header.positions)), header)
    sample = _recode(table["Tumor_Sample_Barcode"], str.strip)
    contig = _recode(table["Chromosome"], str.strip)
    for column in (sample, contig):
        refuse_rows(path, column, column == "", "empty; the row may be cut short")
    effect = _recode(table["Variant_Classification"], _effect)
    unknown = "not a MAF classification; use one such as Missense_Mutation or Silent"
    refuse_rows(path, table["Variant_Classification"], effect == "?", unknown)
    if unclassified := _is_one_of(table["Variant_Classification"], tuple(map(str.lower, BLANK))).sum():
        log.warning(
            "%s: %d of %d rows have no Variant_Classification, so only --effects all or other counts them",
            path,
            unclassified,
            len(table),
        )
    start, end = (_positions(path, table.get(name, table["Start_Position"])) for name in POSITIONS)
    rows = pd.DataFrame(
        {
            "sample": sample,
            "contig": contig,
            "start": np.minimum(start, end) - 1,
            "end": np.maximum(start, end),
            "allele": table.get("Tumor_Seq_Allele2", ""),
            "effect": effect,
            "passed": _is_one_of(table["FILTER"], ("pass", ".", "", "na")) if "FILTER" in table else True,
            **_evidence(path, table),
        }
    )
    if "Mutation_Status" in table:
        rows = rows[~_is_one_of(table["Mutation_Status"], NOT_SOMATIC)]
    return Mutations(rows, list(sample.unique()))


def _read_columns(path: Path, header: Header, text_columns: list[str]) -> pd.DataFrame:
    """Text becomes categories, so that every later check runs once per distinct value."""
    names = {position: name for name, position in header.positions.items()}
    with open_text(path) as text, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such columns are read again, as text
        for _ in range(header.line - 1):
            text.readline()
        try:
            table = pd.read_csv(
                text,
                sep=header.separator,
                header=0,
                names=[names.get(position, str(position)) for position in range(len(header.names))],
                usecols=list(header.positions),
                index_col=False,
                dtype={name: object if name in VERBATIM else "category" for name in text_columns},
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        except pd.errors.ParserError as error:
            raise InputError(f"{path} is not a well-formed table ({error}); check its quotes") from error
    for name in text_columns:
        codes, values = pd.factorize(table[name].to_numpy() if name in VERBATIM else table[name])
        table[name] = pd.Categorical.from_codes(codes, [str(value) for value in values])
    table.index += header.line + 1
    return table


def _without_filler(table: pd.DataFrame, header: Header) -> pd.DataFrame:
    """Drop empty rows, and the comments and headers that joining several MAFs leaves behind."""
    filler = [
        _is_one_of(table[name], ("", header.names[header.positions[name]].lower()))
        | (table[name].str.startswith("#") & (header.positions[name] == 0))
        for name in ("Tumor_Sample_Barcode", "Chromosome", "Variant_Classification")
    ]
    return table[~np.logical_and.reduce(filler)]


def _recode(column: pd.Series, recode: Callable[[str], str]) -> pd.Series:
    codes, values = pd.factorize(pd.Index([recode(value) for value in column.cat.categories], dtype=str))
    return pd.Series(
        pd.Categorical.from_codes(codes[column.cat.codes], values), column.index, name=column.name
    )


def _is_one_of(column: pd.Series, lower_case: tuple[str, ...]) -> pd.Series:
    return column.isin([value for value in column.cat.categories if value.strip().lower() in lower_case])


def _effect(classification: str) -> str:
    term = classification.strip().lower().replace(" ", "_").replace("\u2019", "'")
    return EFFECT_OF_TERM.get(term, "other" if classification.strip() in BLANK else "?")


def _positions(path: Path, column: pd.Series) -> pd.Series:
    if column.dtype.kind != "i":
        try:
            column = column.astype(object).astype("int64")
        except ValueError, OverflowError:
            column = whole_numbers(path, column.astype(str).str.strip())
    refuse_rows(path, column, ~column.between(1, 2**40), "not a position; a MAF counts bases from 1")
    return column


def _evidence(path: Path, table: pd.DataFrame) -> dict[str, pd.Series]:
    found = {name: _numbers(path, table[name]) for name in EVIDENCE if name in table}
    alt, ref, depth = (found.pop(name, None) for name in ("t_alt_count", "t_ref_count", "t_depth"))
    if alt is not None and ref is not None:
        depth = alt + ref if depth is None else depth.fillna(alt + ref)
    if depth is not None:
        found["depth"] = depth
        if alt is not None:
            found["vaf"] = alt / depth
    return found


def _numbers(path: Path, column: pd.Series) -> pd.Series:
    firsts = column.drop_duplicates()
    values = np.full(len(column.cat.categories), np.nan)
    values[firsts.cat.codes] = numbers(path, firsts.astype(str).str.strip(), blank=BLANK)
    return pd.Series(values[column.cat.codes], column.index)
