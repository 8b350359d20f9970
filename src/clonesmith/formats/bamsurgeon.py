"""The variant files of BAMSurgeon 1.4: those of addsnv.py, addindel.py and addsv.py, in any mixture."""

import re
from collections.abc import Iterator
from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.formats.junctions import Junction
from clonesmith.formats.listed import Listed, from_junction, parse_bases, parse_vaf
from clonesmith.formats.text import open_text

# A contig and two positions. A spreadsheet may have saved them in quotes, or with another separator.
LINE = re.compile(r'\s*[^\s,;]+(?:\s+|([,;]))"?\d+"?(?:\s+|[,;])"?\d+"?([\s,;]|$)')
SNV_VAF, SV_VAF = "0.5", "1"  # BAMSurgeon's own defaults
_REGIONS = {"DEL": "deletion", "DUP": "duplication", "INV": "inversion"}
_LAYOUTS = {
    "SNV": "CONTIG START END [VAF [ALT]]",
    "indel": "CONTIG START END VAF DEL, or CONTIG START END VAF INS BASES",
    "DEL": "CONTIG START END DEL [VAF]",
    "INV": "CONTIG START END INV [VAF]",
    "BIGDEL": "CONTIG START END BIGDEL [VAF]",
    "BIGINV": "CONTIG START END BIGINV [VAF]",
    "DUP": "CONTIG START END DUP [COPIES [VAF]]",
    "BIGDUP": "CONTIG START END BIGDUP [COPIES] [VAF]",
    "INS": "CONTIG START END INS SEQUENCE [TSD [MOTIF [VAF]]]",
    "TRN": "CONTIG START END TRN CONTIG START END [++ [VAF]]",
}


def read_bamsurgeon(path: Path) -> Iterator[Listed]:
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            if line.strip(' \t\r\n,;"') and not line.lstrip().startswith("#"):
                yield _parse(f"{path}, line {number}", line)


def _parse(origin: str, line: str) -> Listed:
    start_of_line = LINE.match(line)
    if not start_of_line:
        raise InputError(
            f"{origin}: BAMSurgeon's lines start with a contig and two positions in plain digits; "
            "mend it, or put # before it"
        )
    line = line.replace('"', "").replace(start_of_line[1] or "\t", "\t")
    if ";" in line:
        raise InputError(f"{origin}: it holds several actions; give each a line and a region of its own")
    # Between tabs, an empty field stands for one that is left at its default.
    fields = re.split(r" *\t *| +", line.strip())
    words = [field.upper() for field in fields]
    layout = "indel" if words[4:5] in (["INS"], ["DEL"]) else "SNV"
    layout = words[3] if len(words) > 3 and words[3] in _LAYOUTS else layout
    try:
        contig, start, end, *rest = fields
        entry = Listed(origin, "snv", contig, int(start), int(end), None)
        if layout == "SNV":
            return _snv(entry, *rest)
        if layout == "indel":
            return _indel(entry, *rest)
        if layout == "INS":
            return _insertion(entry, *rest[1:])
        if layout == "TRN":
            return _translocation(entry, *rest[1:])
        return _region(entry, layout, *rest[1:])
    except (ValueError, TypeError) as error:  # a TypeError is too many fields, or too few
        raise InputError(f"{origin}: BAMSurgeon's {layout} lines are {_LAYOUTS[layout]}; mend it") from error


def _snv(entry: Listed, vaf: str = "", alt: str = "") -> Listed:
    if len(alt) > 1:
        raise ValueError
    return entry._replace(
        vaf=parse_vaf(entry.origin, vaf or SNV_VAF), alt=parse_bases(entry.origin, alt) or None
    )


def _indel(entry: Listed, vaf: str, action: str, bases: str = "") -> Listed:
    if bool(bases) != (action.upper() == "INS"):
        raise ValueError
    return entry._replace(
        kind="variant",
        start=entry.start + 1,
        end=entry.start if bases else entry.end,
        vaf=parse_vaf(entry.origin, vaf),
        alt=parse_bases(entry.origin, bases),
    )


def _region(entry: Listed, action: str, *values: str) -> Listed:
    has_copies = action == "DUP" or (action == "BIGDUP" and len(values) > 1)
    copies, vaf, *extra = [""] * (not has_copies) + [*values, "", ""]
    if any(extra) or int(copies or 1) < 1:
        raise ValueError
    return entry._replace(
        kind=_REGIONS[action.removeprefix("BIG")],
        start=entry.start + 1,
        vaf=parse_vaf(entry.origin, vaf or SV_VAF),
        copies=int(copies or 1),
    )


def _insertion(entry: Listed, sequence: str, repeated: str = "", motif: str = "", vaf: str = "") -> Listed:
    if not (
        sequence and re.fullmatch(r"\d{0,4}", repeated) and re.fullmatch(r"(?i)([ACGT]*\^[ACGT]*)?", motif)
    ):
        raise ValueError
    return entry._replace(
        kind="insertion",
        vaf=parse_vaf(entry.origin, vaf or SV_VAF),
        alt=sequence,
        repeated=int(repeated or 0),
        motif=motif.upper(),
    )


def _translocation(entry: Listed, other: str, start: str, end: str, sides: str = "", vaf: str = "") -> Listed:
    """++ joins what lies before the first place to what follows the second, and a minus takes the other side."""
    if sides not in ("", "++", "+-", "-+", "--"):
        raise ValueError
    first, second = (entry.start + entry.end) // 2, (int(start) + int(end)) // 2
    one = (first + 1, "-") if sides.startswith("-") else (first, "+")
    two = (second, "+") if sides.endswith("-") else (second + 1, "-")
    junction = Junction(entry.contig, *one, other, *two)
    return from_junction(entry.origin, junction, parse_vaf(entry.origin, vaf or SV_VAF))
