"""Somatic VCFs of one or more samples, with the consequences that VEP or SnpEff added."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.errors import InputError
from clonesmith.formats.mutations import EFFECT_OF_TERM, EFFECTS, POPULATION_AF, Mutations
from clonesmith.formats.text import open_text

FIRST_SAMPLE = 9
GERMLINE_VAF = 0.1
UNNAMED_SAMPLE = "TUMOR"  # of a VCF that has no sample columns
COLUMNS = {
    **{"sample": "category", "contig": "category", "start": "int64", "end": "int64", "allele": "category"},
    **{"effect": "category", "passed": "bool", "population_af": "float", "vaf": "float", "depth": "float"},
}


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where the fields that matter are in one transcript's annotation."""

    by_vep: bool
    consequence: int
    allele: int | None
    allele_number: int | None
    frequency: int | None

    @classmethod
    def of(cls, names: list[str]) -> _Layout | None:
        def find(*spellings: str) -> int | None:
            return next((names.index(name) for name in spellings if name in names), None)

        consequence = find("Consequence", "Annotation")
        if consequence is None:
            return None
        return cls(
            "Consequence" in names, consequence, find("Allele"), find("ALLELE_NUM"), find(*POPULATION_AF)
        )


@dataclass(slots=True)
class _Header:
    columns: list[str] = field(default_factory=list)
    annotations: dict[str, _Layout] = field(default_factory=dict)  # by INFO key
    normals: set[str] = field(default_factory=set)
    lines: int = 0


def is_vcf(path: Path) -> bool:
    """Whether the file starts as a VCF does."""
    with open_text(path) as text:
        return text.read(200).lstrip('" \t\n').startswith(("##fileformat=VCF", "#CHROM"))


def read_annotated_vcf(
    path: Path, *, normals: Collection[str] = (), extra: Collection[str] = ()
) -> Mutations:
    """A row for each tumour and each small allele that it carries and no normal does.

    Normals are those named in `normals` or in the header, or called NORMAL. Each numeric FORMAT field
    in `extra` becomes a column.
    """
    with open_text(path) as text:
        header = _read_header(path, text)
        names = header.columns[FIRST_SAMPLE:] or [UNNAMED_SAMPLE]
        known = {*header.normals, *normals, *(name for name in names if name.lower() == "normal")}
        samples = [(name, name in known) for name in names]
        rows: list[tuple[object, ...]] = []
        for number, line in enumerate(text, header.lines + 1):
            if line.startswith("#") or line.isspace():
                continue
            cells = line.rstrip().split("\t")
            try:
                if len(cells) != len(header.columns):
                    raise ValueError(f"{len(cells)} columns where the header has {len(header.columns)}")
                rows += _record(cells, header, samples, extra)
            except (ValueError, IndexError) as error:
                raise InputError(
                    f"{path}, line {number}: not a valid VCF record ({error}); restore the caller's file"
                ) from error
    table = pd.DataFrame(rows, columns=[*COLUMNS, *extra]).astype(COLUMNS | dict.fromkeys(extra, "float"))
    absent = [name for name in ("vaf", "depth") if len(table) and table[name].isna().all()]
    if not any(layout.frequency is not None for layout in header.annotations.values()):
        absent.append("population_af")
    if not header.annotations:
        table["effect"] = pd.Categorical([""] * len(table))
    tumours = [name for name in names if name not in known]
    return Mutations(table.drop(columns=absent), tumours, has_normal=len(tumours) < len(names))


def _read_header(path: Path, lines: Iterator[str]) -> _Header:
    header = _Header()
    for line in lines:
        header.lines += 1
        if line.startswith("#CHROM"):
            header.columns = line.rstrip().split("\t")
            if len(header.columns) < 8 or len(set(header.columns)) < len(header.columns):
                break
            return header
        if found := re.match(r"##INFO=<ID=(CSQ|ANN|vep),.*?(?:Format:|annotations:)[ ']*([^'\"]+)", line):
            if layout := _Layout.of([name.strip() for name in found[2].split("|")]):
                header.annotations[found[1]] = layout
        elif found := re.match(r"##normal_sample=(.+)|##PEDIGREE=<.*Original=([^,>]+)", line):
            header.normals.add((found[1] or found[2]).strip())
    raise InputError(
        f"{path} has no tab-separated #CHROM line with distinct names; restore it as it was written"
    )


def _record(
    cells: list[str], header: _Header, samples: list[tuple[str, bool]], extra: Collection[str]
) -> Iterator[tuple[object, ...]]:
    contig, position, ref, alts = cells[0], int(cells[1]), cells[3].upper(), cells[4].upper().split(",")
    if not 0 <= position < 2**40:
        raise ValueError(f"position {position}")
    keys = cells[8].split(":") if len(cells) > FIRST_SAMPLE else []
    calls = [dict(zip(keys, cell.split(":"), strict=False)) for cell in cells[FIRST_SAMPLE:]] or [{}]
    for allele, alt in enumerate(alts, 1):
        if not alt.isalpha():  # symbolic, a breakend, or no allele
            continue
        pairs = list(zip(samples, calls, strict=True))
        if any(normal and _is_germline(call, allele, alt) for (_, normal), call in pairs):
            continue
        effect, frequency = _annotation(cells[7], header, ref, alts, allele)
        variant = (contig, *_span(position, ref, alt), effect, cells[6].upper() in ("PASS", "."), frequency)
        for (name, normal), call in pairs:
            if normal or ("GT" in call and not _has_allele(call["GT"], allele)):
                continue
            vaf, depth = _support(call, allele, alt)
            # Joint callers give every tumour the genotype 0/1, so the reads decide who carries an allele.
            unseen = vaf == 0 or depth == 0 or (np.isnan(vaf) and set(call.values()) == {"."})
            if extra or not unseen:
                yield (name, *variant, vaf, depth, *(_number(call.get(key, ".")) for key in extra))


@cache
def _has_allele(genotype: str, allele: int) -> bool:
    return str(allele) in re.split("[/|]", genotype)


def _is_germline(normal: dict[str, str], allele: int, alt: str) -> bool:
    """Mutect2 can give a normal the genotype 0/1 with no read to support it."""
    return _has_allele(normal.get("GT", "."), allele) and not _support(normal, allele, alt)[0] < GERMLINE_VAF


def _number(text: str) -> float:
    return np.nan if text in (".", "") else float(text)


def _support(call: dict[str, str], allele: int, alt: str) -> tuple[float, float]:
    """VAF and depth, from the fields that the common somatic callers write."""
    depth = _number(call.get("DP", "."))
    if "," in call.get("AD", ""):
        reads = [_number(count) for count in call["AD"].split(",")]
        # Files merged from several callers list only the two alleles of the genotype.
        supporting, depth = reads[min(allele, len(reads) - 1)], sum(reads)
    elif "RD" in call:  # VarScan
        supporting = _number(call.get("AD", "."))
    elif strelka := call.get("TIR") or call.get(alt + "U"):
        supporting = _number(strelka.split(",")[0])
    elif "DP4" in call:
        supporting = sum(map(_number, call["DP4"].split(",")[2:]))
    else:
        fractions = (call.get("AF") or call.get("VAF") or ".").split(",")
        return _number(fractions[min(allele, len(fractions)) - 1]), depth
    return (supporting / depth if depth > 0 else np.nan), depth


def _span(position: int, ref: str, alt: str) -> tuple[int, int, str]:
    """The changed bases and their replacement, as a MAF has them."""
    if len(ref) == len(alt) == 1:
        return position - 1, position, alt
    head = _shared_length(ref, alt)
    tail = _shared_length(ref[head:][::-1], alt[head:][::-1])
    start, end, replacement = position - 1 + head, position - 1 + len(ref) - tail, alt[head : len(alt) - tail]
    return (start, end, replacement or "-") if end > start else (start - 1, start + 1, replacement)


def _shared_length(first: str, second: str) -> int:
    shortest = min(len(first), len(second))
    return next((index for index in range(shortest) if first[index] != second[index]), shortest)


def _annotation(info: str, header: _Header, ref: str, alts: list[str], allele: int) -> tuple[str, float]:
    """The allele's most severe effect on any transcript, and its population frequency."""
    severity, frequency = len(EFFECTS) - 1, np.nan
    for item in info.split(";"):
        key, _, value = item.partition("=")
        layout = header.annotations.get(key)
        if layout is None or value == ".":
            continue
        entries = value.split(",")
        if len(alts) > 1:
            entries = [entry for entry in entries if _describes(entry.split("|"), layout, ref, alts, allele)]
        at = layout.consequence
        severity = min([severity, *(_severity(entry.split("|", at + 1)[at]) for entry in entries)])
        if entries and layout.frequency is not None:
            known = "".join(entries[0].split("|")[layout.frequency : layout.frequency + 1])
            frequency = max(map(_number, known.split("&")))
    return EFFECTS[severity], frequency


def _describes(fields: list[str], layout: _Layout, ref: str, alts: list[str], allele: int) -> bool:
    if layout.allele_number is not None:
        return int(fields[layout.allele_number]) == allele
    alt = alts[allele - 1]
    # Where there is an indel, VEP drops a first base that all the alleles share; SnpEff never does.
    others = [other for other in alts if other != "*"]
    indel = any(len(other) != len(ref) for other in others)
    if layout.by_vep and indel and all(other[:1] == ref[:1] for other in others):
        alt = alt[1:] or "-"
    return layout.allele is None or fields[layout.allele] == alt


@cache
def _severity(terms: str) -> int:
    return min(EFFECTS.index(EFFECT_OF_TERM.get(term, "other")) for term in re.split("[&+]", terms.lower()))
