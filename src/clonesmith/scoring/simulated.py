"""The simulator's truth, as far as the scoring of calls needs it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from clonesmith.errors import InputError
from clonesmith.formats import vcf_lines as vcf
from clonesmith.formats.clones import read_clones
from clonesmith.formats.contigs import ContigKey, key_for
from clonesmith.formats.junctions import Junction
from clonesmith.formats.run_record import read_run_record, reference_of
from clonesmith.formats.tables import numbers, read_written
from clonesmith.scoring.answers import Site


class Presence(NamedTuple):
    """A variant's clone, and its expected allele fraction and written reads in each sample."""

    clone: str
    samples: dict[str, tuple[float, int]]

    def within(self, samples: Collection[str]) -> tuple[float, int]:
        """Its highest fraction and all its reads in these samples."""
        fraction, reads = 0.0, 0
        for sample in samples:
            own_fraction, own_reads = self.samples.get(sample, (0.0, 0))
            fraction, reads = max(fraction, own_fraction), reads + own_reads
        return fraction, reads


@dataclass(frozen=True, slots=True)
class Simulated:
    parents: dict[str, str | None]
    prevalences: dict[str, dict[str, float]]  # sample -> clone -> share of all cells
    variants: list[tuple[Site, Presence]]
    junctions: list[tuple[Junction, str, Presence]]  # with the type: DEL, DUP, INV or TRA
    reference: Path | None
    key: ContigKey  # for the contigs of its genome


def read_simulated(folder: Path) -> Simulated:
    """Read a truth folder."""
    if not (folder / "somatic.vcf.gz").is_file():
        raise InputError(f"{folder} has no somatic.vcf.gz; give a folder that `clonesmith simulate` wrote")
    reference = (
        reference_of(read_run_record(folder / "run.json")) if (folder / "run.json").is_file() else None
    )
    parents, prevalences = read_clones(folder / "clones.tsv")
    variants = list(_read_variants(folder / "somatic.vcf.gz", parents, prevalences))
    junctions = _read_junctions(folder / "structural.bedpe")
    return Simulated(parents, prevalences, variants, junctions, reference, genome_key(folder))


def genome_key(folder: Path) -> ContigKey:
    """For the genome of a truth folder, whose VCF declares every contig."""
    return key_for(vcf.read_header(folder / "somatic.vcf.gz").contigs)


def _read_variants(
    path: Path, clones: Collection[str], samples: Collection[str]
) -> Iterator[tuple[Site, Presence]]:
    names = enumerate(vcf.read_header(path).samples, vcf.FIRST_SAMPLE)
    columns = {name: column for column, name in names if name in samples}
    for line, fields in vcf.read_records(path):
        try:
            clone = unquote(vcf.parse_info(fields[vcf.INFO])["CLONE"])
            keys = fields[vcf.FORMAT].split(":")
            fraction, depths = keys.index("EVAF"), keys.index("AD")
            seen = {}
            for name, column in columns.items():
                values = fields[column].split(":")
                seen[name] = float(values[fraction]), int(values[depths].split(",")[1])
            if clone not in clones or not seen:
                raise KeyError(clone)
        except (LookupError, ValueError) as error:
            raise InputError(
                f"{path}, line {line}: expected a CLONE of clones.tsv, and EVAF and AD for its samples; "
                "give the truth as `clonesmith simulate` wrote it"
            ) from error
        site = Site(fields[vcf.CHROM], int(fields[vcf.POS]), fields[vcf.REF], fields[vcf.ALT], fields[vcf.ID])
        yield site, Presence(clone, seen)


def _read_junctions(path: Path) -> list[tuple[Junction, str, Presence]]:
    if not path.is_file():
        return []
    numeric = ("end1", "end2", "expected_fraction", "support")
    text = ("#chrom1", "chrom2", "strand1", "strand2", "name", "type", "clone", "sample")
    table = read_written(path, numeric + text).rename(columns={"#chrom1": "chrom1"})
    table = table.assign(
        **{name: numbers(path, table[name], blank=("", ".", "NA")).fillna(0) for name in numeric}
    )
    found: dict[tuple[Junction, str], tuple[Junction, str, Presence]] = {}
    for row in table.itertuples():
        junction = Junction(row.chrom1, int(row.end1), row.strand1, row.chrom2, int(row.end2), row.strand2)
        entry = found.setdefault((junction, row.name), (junction, row.type, Presence(row.clone, {})))
        entry[2].samples[row.sample] = row.expected_fraction, int(row.support)
    return list(found.values())
