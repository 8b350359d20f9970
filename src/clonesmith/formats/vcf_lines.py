"""A VCF as lines of fields. Callers' headers are often incomplete, so nothing here depends on them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.formats.text import open_text

CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO, FORMAT, FIRST_SAMPLE = range(10)


@dataclass(frozen=True, slots=True)
class VcfHeader:
    lines: list[str]  # with their line ends
    samples: list[str]

    def values(self, key: str) -> list[str]:
        """What follows each `##key=`."""
        return [line.partition("=")[2].strip() for line in self.lines if line.startswith(f"##{key}=")]

    @property
    def contigs(self) -> list[str]:
        return re.findall(r"[<,]ID=([^,>]+)", "".join(self.values("contig")))


def read_header(path: Path) -> VcfHeader:
    """The lines up to `#CHROM`."""
    lines = []
    with open_text(path) as text:
        for line in filter(str.strip, text):
            if not line.startswith("#"):
                break
            lines.append(line.rstrip() + "\n")
            if line.upper().startswith("#CHROM"):
                return VcfHeader(lines, line.rstrip().split("\t")[FIRST_SAMPLE:])
    raise InputError(f"{path} is not a VCF: it has no #CHROM line above its records; give a text VCF")


def read_records(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each record's line number and fields, of which there are at least eight."""
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            if line[0] == "#" or not (line := line.rstrip()):
                continue
            fields = line.split("\t")
            if len(fields) < FORMAT:
                raise InputError(
                    f"{path}, line {number}: the record has {len(fields)} tab-separated columns, but a VCF "
                    "has at least 8; check that the file is whole"
                )
            if not fields[POS].isdecimal():
                raise InputError(f"{path}, line {number}: POS is {fields[POS][:40]!r}; give a whole number")
            yield number, fields


def parse_info(text: str) -> dict[str, str]:
    """INFO as a mapping; a flag has the empty value."""
    return {key: value for key, _, value in (item.partition("=") for item in text.split(";"))}


def verdict(fields: list[str]) -> str:
    """PASS, or why a somatic caller does not stand by the record.

    VarScan (in INFO) and SomaticSniper (in FORMAT) pass germline and LOH records, whose SS is not 2.
    """
    if fields[FILTER] not in ("PASS", "."):
        return fields[FILTER]
    statuses = set()
    if "SS=" in fields[INFO]:
        statuses.add(parse_info(fields[INFO]).get("SS", "."))
    if len(fields) > FIRST_SAMPLE and "SS" in (keys := fields[FORMAT].split(":")):
        at = keys.index("SS")
        statuses.update(value for sample in fields[FIRST_SAMPLE:] for value in sample.split(":")[at : at + 1])
    return "PASS" if "2" in statuses or statuses.isdisjoint("01345") else "not somatic"
