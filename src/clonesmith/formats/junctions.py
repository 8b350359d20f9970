"""Structural variants in a VCF, as the junctions that they make."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_BREAKEND = re.compile(r"([^\[\]]*)([\[\]])(.+):(\d+)[\[\]][^\[\]]*")
_CONNECTIONS = {"3to5": "+-", "5to3": "-+", "3to3": "++", "5to5": "--"}  # Delly's CT


class Junction(NamedTuple):
    """Two joined ends, 1-based. Strand + keeps the left side, - keeps the right, and . is unknown."""

    contig1: str
    position1: int
    strand1: str
    contig2: str
    position2: int
    strand2: str

    def flipped(self) -> Junction:
        return Junction(*self[3:], *self[:3])


def parse_junctions(
    contig: str, position: int, ref: str, alt: str, info: Mapping[str, str]
) -> list[Junction]:
    """The junctions of one record; none for an insertion, a single breakend or a bare copy-number call."""
    if match := _BREAKEND.fullmatch(alt):
        before, bracket, other, other_position = match.groups()
        other_strand = "+" if bracket == "]" else "-"
        return [Junction(contig, position, "+" if before else "-", other, int(other_position), other_strand)]
    kind = (alt.strip("<>") if alt.startswith("<") else info.get("SVTYPE", "")).split(":")[0]
    if kind not in ("DEL", "DUP", "INV", "TRA", "BND") or "." in alt:
        return []
    if "POS2" in info or "END" in info:
        end = int(info.get("POS2") or info["END"])
    else:
        end = position + (abs(int(info["SVLEN"])) if alt.startswith("<") else len(ref) - 1)
    strands = _CONNECTIONS.get(info.get("CT", ""), "++" if "INV3" in info else "--" if "INV5" in info else "")
    if kind in ("TRA", "BND"):
        first, second = strands[:1] or ".", strands[1:] or "."
        return [Junction(contig, position, first, info.get("CHR2", contig), end, second)]
    # POS is the base before the event, and END is its last.
    ways = {"DEL": ["+-"], "DUP": ["-+"], "INV": [strands] if strands else ["++", "--"]}[kind]
    return [
        Junction(contig, position + (way[0] == "-"), way[0], contig, end + (way[1] == "-"), way[1])
        for way in ways
    ]
