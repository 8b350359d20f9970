"""Reading a run's truth/ folder."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd

from clonesmith.errors import InputError
from clonesmith.formats import vcf_lines
from clonesmith.formats.bed import read_bed
from clonesmith.formats.clones import read_clones
from clonesmith.formats.genome import Contigs, place_of
from clonesmith.formats.run_record import read_run_record, reference_of
from clonesmith.formats.tables import read_written
from clonesmith.formats.vcf_lines import ALT, CHROM, FIRST_SAMPLE, FORMAT, ID, INFO, POS, REF
from clonesmith.verify.truth import Hets, Run, Truth, Variants

MOST_SITES = 200_000  # of each VCF; of more, an evenly spaced sample is recounted


def read_run(folder: Path) -> Run:
    path = folder / "truth" / "run.json"
    if not path.is_file():
        raise InputError(f"{folder} has no truth/run.json; give the --outdir of a finished `simulate`")
    run = read_run_record(path)
    try:
        files = {
            name: folder / sample["file"] for name, sample in run["samples"].items() if sample.get("file")
        }
        return Run(folder, files, reference_of(run), run.get("spectrum") or {})
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise _altered(path, error) from error


def read_truth(run: Run, contigs: Contigs) -> Truth:
    folder = run.folder / "truth"
    parents, prevalence = read_clones(folder / "clones.tsv")
    try:
        listed = _listed(path := folder / "events.tsv")
        variants = _variants(
            path := folder / "somatic.vcf.gz", contigs, list(parents), list(run.files), listed
        )
        hets = _hets(path := folder / "germline.vcf.gz", contigs)
        segments = _segments(path := folder / "segments.tsv", contigs, run.files)
        junctions = _junctions(path := folder / "structural.bedpe", contigs, run.files)
    except (ValueError, LookupError, TypeError) as error:
        raise _altered(path, error) from error
    regions = contigs.place_intervals(read_bed(folder / "regions.bed"))
    return Truth(
        run, contigs, regions, list(parents), parents, prevalence, variants, hets, segments, junctions
    )


def _altered(path: Path, error: Exception) -> InputError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else error
    return InputError(f"{path} is not as `simulate` writes it ({cause}); copy it again, or simulate again")


def _origin(contigs: Contigs, name: str) -> int:
    contig = contigs.find(name)
    if contig is None:
        raise ValueError(f"the reads have no contig {name}")
    return place_of(contig, 0)


def _places(contigs: Contigs, names: pd.Series, positions: pd.Series) -> np.ndarray:
    origins = {name: _origin(contigs, name) for name in set(names)}
    return names.map(origins).to_numpy(np.int64) + positions.to_numpy(np.int64)


def _segments(path: Path, contigs: Contigs, samples: Iterable[str]) -> dict[str, np.ndarray]:
    table = read_written(path)
    for column in ("normal_copies", "hap1", "hap2", "donor_depth", "expected_depth"):
        table[column] = table[column].replace("NA", "nan").astype(float)
    table["start"] = _places(contigs, table["contig"], table["start"]) - 1
    table["end"] = _places(contigs, table["contig"], table["end"])
    by_sample = dict(iter(table.sort_values("start").groupby("sample")))
    return {sample: by_sample[sample].to_records(index=False) for sample in samples}


def _junctions(path: Path, contigs: Contigs, samples: Iterable[str]) -> dict[str, np.ndarray]:
    table = read_written(path).astype({"expected_fraction": float, "support": int})
    table["place1"] = _places(contigs, table["#chrom1"], table["start1"])
    table["place2"] = _places(contigs, table["chrom2"], table["start2"])
    return {sample: table[table["sample"] == sample].to_records(index=False) for sample in samples}


def _thinned[Item](items: Iterator[Item]) -> tuple[list[Item], int]:
    """Every item, or every second, or fourth, ..., so as to keep at most MOST_SITES; and how many there were."""
    kept, step, count = [], 1, 0
    for count, item in enumerate(items, 1):
        if (count - 1) % step == 0:
            kept.append(item)
            if len(kept) > MOST_SITES:
                kept, step = kept[::2], 2 * step
    return kept, count


def _listed(path: Path) -> set[str]:
    """The IDs of the variants that the design spells out."""
    with pd.read_csv(path, sep="\t", usecols=["type", "id"], dtype=str, chunksize=100_000) as parts:
        return {name for part in parts for name in part["id"][part["type"] == "variant"]}


def _variants(
    path: Path, contigs: Contigs, clones: list[str], samples: list[str], listed: set[str]
) -> Variants:
    in_file = {name: FIRST_SAMPLE + at for at, name in enumerate(vcf_lines.read_header(path).samples)}
    columns, numbered = [in_file[name] for name in samples], {name: at for at, name in enumerate(clones)}
    records, count = _thinned(fields for _, fields in vcf_lines.read_records(path))
    records.sort(key=lambda fields: _origin(contigs, fields[CHROM]) + int(fields[POS]))
    labels, values = np.empty((3, len(records)), np.int64), np.empty((4, len(records), len(samples)))
    for row, fields in enumerate(records):
        info, keys = vcf_lines.parse_info(fields[INFO]), fields[FORMAT].split(":")
        place = _origin(contigs, fields[CHROM]) + int(fields[POS]) - 1
        labels[:, row] = place, numbered[unquote(info["CLONE"])], int(info["HAP"])
        for sample, column in enumerate(columns):
            cell = dict(zip(keys, fields[column].split(":"), strict=False))
            numbers = (cell["CP"], cell["EVAF"], *cell["AD"].split(","))
            values[:, row, sample] = [0 if text == "." else float(text) for text in numbers]
    refs, alts = ([fields[column].upper() for fields in records] for column in (REF, ALT))
    drawn = np.array([fields[ID] not in listed for fields in records], bool)
    return Variants(count, labels[0], refs, alts, drawn, *labels[1:], *values)


@lru_cache(1024)
def _het_bases(ref: str, alts: str, genotype: str) -> tuple[int, ...]:
    """The letter on each haplotype, or nothing unless it is a phased, heterozygous SNV."""
    first, phased, second = genotype.partition("|")
    if not (phased and first != second and (first + second).isdecimal()):
        return ()
    alleles = f"{ref},{alts}".upper().split(",")
    bases = (alleles[int(first)] + alleles[int(second)]).encode()
    return tuple(bases) if len(bases) == 2 and not bases.strip(b"ACGT") else ()


def _hets(path: Path, contigs: Contigs) -> Hets:
    origin = cache(partial(_origin, contigs))

    def each() -> Iterator[tuple[int, ...]]:
        for _, fields in vcf_lines.read_records(path):
            genotype = fields[FIRST_SAMPLE].partition(":")[0]
            if len(fields[REF]) == 1 and (bases := _het_bases(fields[REF], fields[ALT], genotype)):
                yield origin(fields[CHROM]) + int(fields[POS]) - 1, *bases

    kept, count = _thinned(each())
    table = np.array(sorted(kept), np.int64).reshape(-1, 3)
    return Hets(count, table[:, 0], table[:, 1:].astype(np.uint8))
