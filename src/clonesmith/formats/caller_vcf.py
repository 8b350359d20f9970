"""The VCFs of somatic callers (MuTect, Mutect2, Strelka, SomaticSniper, VarScan, SV callers) as tables."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.errors import InputError
from clonesmith.formats import vcf_lines as vcf
from clonesmith.formats.junctions import Junction, parse_junctions

UNKNOWN = (-1, -1)
Counter = Callable[[list[str], str, str, int], tuple[int, int]]  # a sample's fields, REF, ALT, its number
_VARIANT_TYPES = {
    "line": int,
    "contig": str,
    "position": int,
    "name": str,
    "ref": str,
    "alt": str,
    "filter": str,
}
_JUNCTION_TYPES = {"line": int, **Junction.__annotations__, "filter": str}


@dataclass(frozen=True, slots=True)
class CallerVcf:
    """`filter` is PASS for a call that the caller stands by. Both tables are indexed by line number."""

    # contig, position, name, ref, alt, filter, and the nullable ref_count, alt_count (summed over the
    # tumour's columns), normal_ref_count and normal_alt_count; a row for each alternate allele
    variants: pd.DataFrame
    junctions: pd.DataFrame  # Junction's fields and filter; a row for each junction, not for each mate
    counts: dict[str, np.ndarray]  # each tumour column's (reference, alternate) reads, or -1


def read_caller_vcf(path: Path, tumours: Collection[str] = ()) -> CallerVcf:
    """Read any caller's VCF. Columns named in `tumours` are the tumour; otherwise it is worked out."""
    header = vcf.read_header(path)
    columns = range(vcf.FIRST_SAMPLE, vcf.FIRST_SAMPLE + len(header.samples))
    variants: list[tuple] = []
    depths: list[int] = []
    junctions: dict[Junction, tuple[int, str]] = {}
    mates = set()
    for line, fields in vcf.read_records(path):
        if columns and len(fields) < columns.stop:
            raise InputError(
                f"{path}, line {line}: a sample's column is missing; check that the file is whole"
            )
        contig, position, ref = fields[vcf.CHROM], int(fields[vcf.POS]), fields[vcf.REF].upper()
        verdict = vcf.verdict(fields)
        try:
            for number, alt in enumerate(fields[vcf.ALT].split(","), 1):
                if alt.isalpha() and "SVTYPE=" not in fields[vcf.INFO]:
                    alt = alt.upper()
                    variants.append((line, contig, position, fields[vcf.ID], ref, alt, verdict))
                    for column in columns:
                        depths += _count(fields[vcf.FORMAT], fields[column], ref, alt, number)
                    continue
                info = vcf.parse_info(fields[vcf.INFO])
                if info.get("MATEID") in mates:  # mates of an imprecise call need not mirror each other
                    continue
                mates.add(fields[vcf.ID])
                for junction in parse_junctions(contig, position, ref, alt, info):
                    junction = junction.flipped() if junction.flipped() in junctions else junction
                    if junction not in junctions or verdict == "PASS":
                        junctions[junction] = (line, verdict)
        except (ValueError, KeyError) as error:
            cause = "a read count, END or SVLEN is missing or is not a whole number"
            raise InputError(f"{path}, line {line}: {cause} ({error}); mend or remove the record") from error

    reads = np.array(depths, dtype=np.int64).reshape(len(variants), len(columns), 2)
    tumour, normal = _roles(header, reads, tumours)
    table = _table(variants, _VARIANT_TYPES)
    for prefix, chosen in ("", tumour), ("normal_", normal):
        known = (reads[:, chosen, 1] >= 0).any(axis=1)
        totals = reads[:, chosen].clip(0).sum(axis=1)
        for allele, name in enumerate(("ref_count", "alt_count")):
            table[prefix + name] = pd.arrays.IntegerArray(totals[:, allele].copy(), ~known)
    joined = [(line, *junction, verdict) for junction, (line, verdict) in junctions.items()]
    counts = {header.samples[column]: reads[:, column] for column in tumour}
    return CallerVcf(table, _table(joined, _JUNCTION_TYPES), counts)


def _table(rows: Sequence[tuple], types: dict[str, type]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(types)).astype(types).set_index("line")


def _roles(header: vcf.VcfHeader, reads: np.ndarray, tumours: Collection[str]) -> tuple[list[int], list[int]]:
    """The tumour's and the normal's columns: by the header, by name, or by their alternate reads."""
    names = header.samples
    asked = [column for column, name in enumerate(names) if name in tumours]
    declared = header.values("tumor_sample")
    unsure = [column for column, name in enumerate(names) if column not in asked and name not in declared]
    normal = [column for column in unsure if names[column] in header.values("normal_sample")]
    normal = normal or [column for column in unsure if "normal" in names[column].lower()]
    if (not normal or len(normal) == len(names)) and len(names) > 1 and unsure:
        totals = reads.clip(0).sum(axis=0)
        normal = [min(unsure, key=lambda column: totals[column, 1] / max(1, totals[column].sum()))]
    normal = normal if len(names) > 1 else []
    return asked or [column for column in range(len(names)) if column not in normal], normal


def _count(keys: str, sample: str, ref: str, alt: str, number: int) -> tuple[int, int]:
    try:
        return _counter(keys)(sample.split(":"), ref, alt, number)
    except LookupError:  # trailing fields may be dropped
        return UNKNOWN
    except ValueError as error:
        if str(error).endswith("'.'"):
            return UNKNOWN
        raise


@cache
def _counter(keys: str) -> Counter:
    """How records with this FORMAT give reference and alternate reads."""
    at = {key: index for index, key in enumerate(keys.split(":"))}

    def item(fields: list[str], key: str, index: int = 0) -> int:
        return int(fields[at[key]].split(",")[index])

    if "RD" in at:  # VarScan, whose AD is the alternate allele's alone
        return lambda fields, ref, alt, number: (item(fields, "RD"), item(fields, "AD"))
    if "AD" in at:
        return lambda fields, ref, alt, number: (item(fields, "AD"), item(fields, "AD", number))
    if "AU" in at:  # Strelka's first tier
        return lambda fields, ref, alt, number: (item(fields, f"{ref}U"), item(fields, f"{alt}U"))
    if "TIR" in at:
        return lambda fields, ref, alt, number: (item(fields, "TAR"), item(fields, "TIR"))
    if "BCOUNT" in at:  # SomaticSniper
        base = {letter: index for index, letter in enumerate("ACGT")}
        return lambda fields, ref, alt, number: (
            item(fields, "BCOUNT", base[ref]),
            item(fields, "BCOUNT", base[alt]),
        )
    return lambda fields, ref, alt, number: (item(fields, "RO"), item(fields, "AO", number - 1))  # FreeBayes
