"""The input VCF, written again with the donor's new phase."""

import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith import __version__
from clonesmith.formats.genome import Contigs
from clonesmith.formats.vcf_lines import FORMAT, read_header, read_records
from clonesmith.formats.vcf_writer import definition, index_vcf, write_bgzipped

STAGES = ("input", "reads", "parents", "population", "random")
_DEFINITIONS = {
    "PS": definition("FORMAT", "PS", 1, "Integer", "Phase set: the position of its first site"),
    "STAGE": definition(
        "FORMAT", "STAGE", 1, "String", f"What joined the site to its phase set: {', '.join(STAGES)}"
    ),
}
log = logging.getLogger(__name__)


class PhasedLines(NamedTuple):
    """One value for each heterozygous site."""

    numbers: np.ndarray  # of its line in the VCF
    turned: np.ndarray
    phase_sets: np.ndarray
    stages: np.ndarray  # an index into STAGES


def write_phased(vcf: Path, column: int, phased: PhasedLines, contigs: Contigs, output: Path) -> None:
    """Only FORMAT and the donor's `column` change. A name ending in .gz gets bgzip and an index."""
    *header, titles = (line.rstrip("\n") for line in read_header(vcf).lines)
    header = [line for line in header if not line.startswith("##clonesmith_phase=")]
    for name, line in _DEFINITIONS.items():
        if not any(known.startswith(f"##FORMAT=<ID={name},") for known in header):
            header.append(line)
    lines = chain(header, [f"##clonesmith_phase={__version__}", titles], _records(vcf, column, phased))
    if output.suffix.lower() != ".gz":
        with open(output, "w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
        return
    write_bgzipped(output, lines)
    try:
        index_vcf(output, contigs)
    except OSError:
        Path(f"{output}.tbi").unlink(missing_ok=True)
        log.warning("%s is not sorted, so %s has no index; `bcftools sort` will mend both", vcf, output.name)


def _records(vcf: Path, column: int, phased: PhasedLines) -> Iterator[str]:
    order = np.argsort(phased.numbers)
    changes = zip(*(values[order].tolist() for values in phased), strict=True)
    change = next(changes, None)
    for number, fields in read_records(vcf):
        if change and change[0] == number:
            _, turned, phase_set, stage = change
            values = _values(fields, column)
            alleles = values["GT"].replace("|", "/").strip("/").split("/")
            values["GT"] = "|".join(alleles[::-1] if turned else alleles)
            values |= {"PS": str(phase_set), "STAGE": STAGES[stage]}
            fields[FORMAT], fields[column] = ":".join(values), ":".join(values.values())
            change = next(changes, None)
        elif len(fields) > column and "|" in fields[column]:
            _drop_stale_phase(fields, column)
        yield "\t".join(fields)


def _values(fields: list[str], column: int) -> dict[str, str]:
    keys = fields[FORMAT].split(":")
    return dict.fromkeys(keys, ".") | dict(zip(keys, fields[column].split(":"), strict=False))


def _drop_stale_phase(fields: list[str], column: int) -> None:
    """A heterozygous record that was passed over, such as a filtered one, would name a set that has since turned."""
    values = _values(fields, column)
    if len(set(values.get("GT", "").strip("|").split("|"))) > 1:
        values["GT"] = values["GT"].replace("|", "/")
        fields[column] = ":".join("." if key in _DEFINITIONS else value for key, value in values.items())
