"""Writing an indexed VCF."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pysam

from clonesmith import __version__
from clonesmith.formats.genome import Contigs

_TABIX_LIMIT = 1 << 29


def info_text(text: str) -> str:
    """Text as an INFO value, with VCF's percent-encoding."""
    return re.sub(
        r"[^A-Za-z0-9_.-]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text
    )


def write_vcf(
    path: Path, contigs: Contigs, definitions: Sequence[str], samples: Sequence[str], lines: Iterable[str]
) -> None:
    """Write bgzipped VCF and its index from sorted record lines, given without their line ends."""
    columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *samples]
    sizes = zip(contigs.names, contigs.lengths, strict=True)
    waiting = chain(
        ["##fileformat=VCFv4.2", f"##source=clonesmith {__version__}"],
        (f"##contig=<ID={name},length={length}>" for name, length in sizes),
        definitions,
        ["\t".join(columns)],
        lines,
    )
    write_bgzipped(path, waiting)
    index_vcf(path, contigs)


def write_bgzipped(path: Path, waiting: Iterator[str]) -> None:
    with pysam.BGZFile(str(path), "wb", index=None) as file:
        while part := list(islice(waiting, 10_000)):
            file.write("\n".join([*part, ""]).encode())


def index_vcf(path: Path, contigs: Contigs) -> None:
    pysam.tabix_index(str(path), preset="vcf", force=True, csi=max(contigs.lengths) >= _TABIX_LIMIT)


def definition(kind: str, name: str, number: int | str, value_type: str, description: str) -> str:
    return f'##{kind}=<ID={name},Number={number},Type={value_type},Description="{description}">'
