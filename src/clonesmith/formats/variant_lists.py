"""Lists of variants with their VAFs: a VCF, a table or BAMSurgeon's files, told apart by their content."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.formats import bamsurgeon
from clonesmith.formats import vcf_lines as vcf
from clonesmith.formats.junctions import parse_junctions
from clonesmith.formats.listed import Listed, from_junction, parse_bases, parse_vaf
from clonesmith.formats.tables import (
    HEADER_SEARCH_LINES,
    Columns,
    find_header,
    read_table,
    refuse_rows,
    whole_numbers,
)
from clonesmith.formats.text import open_text

MAX_VARIANTS = 1_000_000
_REQUIRED: Columns = {
    "position": ("pos", "start_position", "start", "locus"),
    "ref": ("reference", "ref_allele", "reference_allele"),
    "alt": ("alternate", "alt_allele", "alternate_allele", "tumor_seq_allele2"),
}
_VAF = ("af", "t_vaf", "tumor_vaf", "tumour_vaf", "target_vaf", "expected_vaf", "allele_frequency", "tumor_f")
_OPTIONAL: Columns = {
    "contig": ("chr", "chrom", "chromosome"),
    "vaf": (*_VAF, "allele_fraction", "vaf_percent", "vaf_pct"),
    "haplotype": ("hap",),
    "t_ref_count": (),
    "t_alt_count": (),
}
_FORMAT_VAFS = ("EVAF", "VAF", "AF", "FA")
_NO_ALLELE = (".", "*", "<*>", "<NON_REF>")
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class VariantList:
    entries: list[Listed]
    sequences: dict[str, str]  # for insertions, by name; a FASTA of one sequence also goes by its file's name


def read_variant_lists(paths: Sequence[Path]) -> VariantList:
    """Every entry of the files, in order. A FASTA among them holds the sequences that insertions name."""
    found = VariantList([], {})
    for path in paths:
        reader = _reader(path)
        if reader is None:
            found.sequences.update(_read_sequences(path))
            continue
        before = len(found.entries)
        found.entries.extend(islice(reader(path), MAX_VARIANTS + 1))
        if len(found.entries) > MAX_VARIANTS:
            raise InputError(f"{path} brings the list to more than the limit of {MAX_VARIANTS:,} variants")
        if len(found.entries) == before:
            log.warning("%s lists no variant", path)
    if not found.entries:
        raise InputError(f"there is no variant to add in {', '.join(map(str, paths))}")
    return found


def _reader(path: Path) -> Callable[[Path], Iterator[Listed]] | None:
    if path.is_fifo():
        raise InputError(f"{path} is a pipe, and a list is read twice; save it as a file")
    with open_text(path) as text:
        lines = [line for line in islice(text, HEADER_SEARCH_LINES) if line.strip()]
    if lines and lines[0].startswith(">"):
        return None
    if any(re.match(r"(?i)##fileformat=VCF|#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO", x) for x in lines):
        return _read_vcf
    data = [line for line in lines if not line.lstrip().startswith("#")]
    try:
        find_header(path, _REQUIRED)
    except InputError as error:
        if not data or any(map(bamsurgeon.LINE.match, data)):
            return bamsurgeon.read_bamsurgeon
        raise InputError(f"{error}; nor is it a VCF, or BAMSurgeon's lines of CONTIG START END") from error
    return _read_table


def _read_sequences(path: Path) -> dict[str, str]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    with open_text(path) as text:
        sequences = {title.strip().partition(" ")[0]: bases for title, bases in SimpleFastaParser(text)}
    return sequences | ({path.name: next(iter(sequences.values()))} if len(sequences) == 1 else {})


def _read_table(path: Path) -> Iterator[Listed]:
    table, header = read_table(path, _REQUIRED, _OPTIONAL), find_header(path, _REQUIRED, _OPTIONAL)
    if "contig" not in table:
        parts = table["position"].str.extract(r"^(.+):([^:]+)$")
        refuse_rows(path, table["position"], parts[0].isna(), "with no contig; add a column named contig")
        table["contig"], table["position"] = parts[0], parts[1]
    table["position"] = whole_numbers(path, table["position"])
    if "haplotype" in table:
        refuse_rows(path, table["haplotype"], ~table["haplotype"].isin(["", "1", "2"]), "not 1, 2 or empty")
    if "vaf" not in table and "t_alt_count" in table and "t_ref_count" in table:
        ref, alt = (whole_numbers(path, table[name]) for name in ("t_ref_count", "t_alt_count"))
        table["vaf"] = (alt / (ref + alt)).map(str)
    title = header.names[header.positions["vaf"]] if "vaf" in header.positions else ""
    percent = bool(re.search("(?i)%|percent|pct", title))
    for line, row in zip(table.index, table.to_dict("records"), strict=True):
        origin = f"{path}, line {line}"
        if not (row["ref"] and row["alt"]):
            raise InputError(f"{origin}: an allele is empty; write - for none, or give an anchor base")
        ref, alt = (parse_bases(origin, row[name].strip("-")) for name in ("ref", "alt"))
        start = row["position"] + (not ref)  # as in a MAF, an insertion follows its position
        vaf = parse_vaf(origin, row["vaf"], percent=percent) if row.get("vaf") else None
        haplotype = int(row["haplotype"]) if row.get("haplotype") else None
        yield Listed(origin, "variant", row["contig"], start, start + len(ref) - 1, vaf, ref, alt, haplotype)


def _read_vcf(path: Path) -> Iterator[Listed]:
    vcf.read_header(path)
    from_counts = cache(lambda: _counted_vafs(path))
    mates, rejected = set(), 0
    for line, fields in vcf.read_records(path):
        origin, info = f"{path}, line {line}", vcf.parse_info(fields[vcf.INFO])
        if vcf.verdict(fields) != "PASS":
            rejected += 1
            continue
        if info.get("MATEID") in mates:
            continue
        mates.add(fields[vcf.ID])
        alts = fields[vcf.ALT].split(",")
        for number, alt in enumerate(alts):
            if alt in _NO_ALLELE:
                continue
            text = _stated_vaf(fields, info, number, len(alts))
            if not text and len(fields) > vcf.FIRST_SAMPLE and fields[vcf.FORMAT] != "GT":
                text = from_counts().get((line, alt.upper()), "")
            text = text or _of_allele(info.get("AF", ""), number, len(alts))
            yield _vcf_entry(origin, fields, alt, info, parse_vaf(origin, text) if text else None)
    if rejected:
        log.warning("%s: %s records that do not PASS are left out", path, f"{rejected:,}")


def _stated_vaf(fields: list[str], info: dict[str, str], number: int, alleles: int) -> str:
    """INFO's VAF, or else the highest sample's."""
    if stated := _of_allele(info.get("VAF", ""), number, alleles):
        return stated
    keys = fields[vcf.FORMAT].split(":") if len(fields) > vcf.FIRST_SAMPLE else []
    samples = [dict(zip(keys, sample.split(":"), strict=False)) for sample in fields[vcf.FIRST_SAMPLE :]]
    for key in _FORMAT_VAFS:
        values = [value for sample in samples if (value := _of_allele(sample.get(key, ""), number, alleles))]
        if values:
            return max(values, key=_magnitude)
    return ""


def _magnitude(text: str) -> float:
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        return float("inf")  # so that it is the one that is parsed, and refused


def _of_allele(text: str, number: int, alleles: int) -> str:
    """One value stands for every allele, and a list may start with the reference's."""
    values = text.split(",")[-alleles:]
    value = values[min(number, len(values) - 1)]
    return "" if value == "." else value


def _counted_vafs(path: Path) -> dict[tuple[int, str], str]:
    from clonesmith.formats.caller_vcf import read_caller_vcf

    calls = read_caller_vcf(path).variants.dropna(subset="alt_count")
    columns = (calls[name].tolist() for name in ("alt", "ref_count", "alt_count"))
    return {
        (line, alt): str(alt_count / max(ref_count + alt_count, 1))
        for line, alt, ref_count, alt_count in zip(calls.index, *columns, strict=True)
    }


def _vcf_entry(origin: str, fields: list[str], alt: str, info: dict[str, str], vaf: float | None) -> Listed:
    contig, position = fields[vcf.CHROM], int(fields[vcf.POS])
    if alt.isalpha():
        ref, alt = parse_bases(origin, fields[vcf.REF]), parse_bases(origin, alt)
        return Listed(origin, "variant", contig, position, position + len(ref) - 1, vaf, ref, alt)
    if alt.startswith("<INS") and (sequence := info.get("SVINSSEQ") or info.get("SEQ")):
        return Listed(origin, "insertion", contig, position, position, vaf, alt=parse_bases(origin, sequence))
    try:
        return from_junction(origin, parse_junctions(contig, position, fields[vcf.REF], alt, info)[0], vaf)
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{origin}: {alt[:40]!r} cannot be made; give bases, a breakend with its mate's position, <DEL>, "
            "<DUP> or <INV> with END, or <INS> with SVINSSEQ"
        ) from error
