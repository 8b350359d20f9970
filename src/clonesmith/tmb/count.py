"""Each sample's mutational burden, from MAFs, annotated VCFs or a simulated tumour's truth."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.annotated_vcf import is_vcf, read_annotated_vcf
from clonesmith.formats.bed import by_key, read_bed
from clonesmith.formats.contigs import ContigKey, key_for
from clonesmith.formats.maf import read_maf
from clonesmith.formats.mutations import EFFECTS, Mutations
from clonesmith.formats.run_record import truth_folder
from clonesmith.tmb.model import EXOME_MB, check_megabases
from clonesmith.tmb.patient_tables import SMALLEST_EXOME_MB, read_samples
from clonesmith.tmb.territory import Territory, shared_by
from clonesmith.tmb.truth import read_truth

log = logging.getLogger(__name__)

EFFECT_GROUPS = {"nonsynonymous": EFFECTS[:-2], "coding": EFFECTS[:-1], "all": EFFECTS}
GENERIC_NAMES = ("tumor", "tumour", "sample")


@dataclass(frozen=True, slots=True)
class Criteria:
    """Which variants count."""

    effects: Sequence[str] = ()  # effects or groups of them; by default nonsynonymous, or all for a truth
    keep_filtered: bool = False
    snvs_only: bool = False
    min_vaf: float = 0
    min_depth: int = 0
    max_population_af: float = 1

    def __post_init__(self) -> None:
        if not (0 <= self.min_vaf <= 1 and 0 <= self.max_population_af <= 1):
            raise UsageError("a VAF or population frequency is a fraction from 0 to 1, such as 0.05")


@dataclass(frozen=True, slots=True)
class Assay:
    """Where variants count, and how the result is called."""

    panel: Path | None = None
    coding: Path | None = None
    megabases: float | None = None  # in place of the size of the BED files, or of the paper's exome
    threshold: float = 10
    confidence: float = 0.95
    paired: bool = False  # also count without the panel, as `fit` needs

    def __post_init__(self) -> None:
        if not (0 <= self.threshold < np.inf and 0 < self.confidence < 1):
            raise UsageError("the threshold must be 0 or more, and the confidence a fraction such as 0.95")
        if self.paired and self.panel is None:
            raise UsageError("--paired sets a panel's count beside the exome's; give --panel")
        if self.megabases is not None:
            check_megabases(self.megabases, "the denominator")


NONSYNONYMOUS = Criteria()
EXOME = Assay()


def count(
    inputs: Sequence[Path],
    assay: Assay = EXOME,
    criteria: Criteria = NONSYNONYMOUS,
    *,
    samples: Path | None = None,
    normals: Sequence[str] = (),
) -> pd.DataFrame:
    """A row per sample: mutations, megabases, TMB, its exact Poisson interval, and the call.

    `samples` lists those to report, with or without mutations. A truth adds clonal and subclonal burden.
    """
    truth = _only_truth(inputs, assay)
    effects = _effects(criteria.effects or ["all" if truth else "nonsynonymous"])
    paths = (assay.panel, assay.coding, truth and truth / "regions.bed")
    beds = {path: read_bed(path) for path in paths if path}
    names: list[str] = []
    sources: set[frozenset[str]] = set(map(frozenset, beds.values()))
    qualifying = []
    for path in inputs:
        mutations = read_truth(truth) if truth else _read(path, criteria, normals, several=len(inputs) > 1)
        names += mutations.samples
        sources |= _contigs_by_sample(mutations.rows)
        qualifying.append(mutations.rows[_qualifies(path, mutations.rows, effects, criteria)])
    key = key_for(*sources)
    territories = {path: Territory(by_key(bed, key), key) for path, bed in beds.items()}
    territory = shared_by(territories) if territories else None
    megabases = _denominator(assay, territory, territories)
    counted = []
    for path, rows in zip(inputs, qualifying, strict=True):
        if territory and len(rows) and not territory.has_any(rows["contig"].unique()):
            log.warning("%s has no variant on a contig of the BED files; are they named alike?", path)
        if assay.coding:
            _check_build(path, rows, assay.coding, territories[assay.coding])
        if assay.coding and assay.paired:
            rows = rows[territories[assay.coding].touches(rows)]
        counted.append(rows.assign(inside=territory.touches(rows) if territory else True))
    rows = _once_each(counted, key)
    names = list(dict.fromkeys(names))
    if samples:
        names = _listed(samples, names)
    elif not names:
        raise InputError(f"{inputs[0]} names no tumour; list samples without mutations in --samples")
    log.info("counted %s", _describe(effects, criteria))

    def tally(chosen: pd.Series) -> np.ndarray:
        return rows["sample"][chosen].value_counts().reindex(names, fill_value=0).to_numpy()

    table = _burdens(names, tally(rows["inside"]), megabases, assay)
    if assay.paired:
        table["exome_mutations"] = tally(pd.Series(True, rows.index))
        table["exome_mb"] = territories[assay.coding].megabases if assay.coding else EXOME_MB
    if truth:
        for part, chosen in (("clonal", rows["clonal"]), ("subclonal", ~rows["clonal"])):
            table[part] = tally(rows["inside"] & chosen)
            table[f"{part}_tmb"] = table[part] / megabases
    return table


def _only_truth(inputs: Sequence[Path], assay: Assay) -> Path | None:
    if not inputs:
        raise UsageError("give a MAF, a VCF or a simulated tumour's folder")
    if not any(path.is_dir() for path in inputs):
        return None
    if len(inputs) > 1 or assay.paired:
        raise UsageError("a simulated tumour has its own denominator; count it alone, and without --paired")
    folder = truth_folder(inputs[0])
    if not (folder / "somatic.vcf.gz").is_file():
        raise InputError(
            f"{inputs[0]} has no truth/somatic.vcf.gz; give a simulated tumour's folder, a MAF or a VCF"
        )
    return folder


def _effects(asked: Sequence[str]) -> list[str]:
    chosen = {effect for name in asked for effect in EFFECT_GROUPS.get(name.lower(), [name.lower()])}
    if unknown := chosen - set(EFFECTS):
        raise UsageError(
            f"unknown effect {min(unknown)!r}; choose from {', '.join([*EFFECT_GROUPS, *EFFECTS])}"
        )
    return [effect for effect in EFFECTS if effect in chosen]


def _describe(effects: list[str], criteria: Criteria) -> str:
    rules = {
        "all effects" if len(effects) == len(EFFECTS) else ", ".join(effects): True,
        "passing filters": not criteria.keep_filtered,
        "SNVs only": criteria.snvs_only,
        f"VAF from {criteria.min_vaf:g}": criteria.min_vaf > 0,
        f"depth from {criteria.min_depth}": criteria.min_depth > 0,
        f"population frequency up to {criteria.max_population_af:g}": criteria.max_population_af < 1,
    }
    return "; ".join(rule for rule, applies in rules.items() if applies)


def _denominator(assay: Assay, shared: Territory | None, territories: dict[Path, Territory]) -> float:
    size, source = EXOME_MB, "the exome; for a panel's calls, give --panel or --megabases"
    if shared:
        size = shared.megabases
        sizes = [f"{path.name} covers {bed.megabases:.4g} Mb" for path, bed in territories.items()]
        source = ("the shared bases: " if len(sizes) > 1 else "") + ", ".join(sizes)
    if assay.megabases is not None:
        size, source = assay.megabases, "as given"
    elif assay.panel and not assay.coding:
        source += "; add --coding to leave out its non-coding bases"
    log.info("denominator: %.7g Mb (%s)", size, source)
    return size


def _read(path: Path, criteria: Criteria, normals: Sequence[str], *, several: bool) -> Mutations:
    if path.is_fifo():
        raise InputError(f"{path} is a pipe, and its header is read twice; save it as a file")
    if not is_vcf(path):
        return read_maf(
            path, evidence=bool(criteria.min_vaf or criteria.min_depth or criteria.max_population_af < 1)
        )
    mutations = read_annotated_vcf(path, normals=normals)
    if len(mutations.samples) > 1 and not mutations.has_normal:
        log.warning("%s: every sample is taken as a tumour; name any normal in --normal", path)
    if not several:
        return mutations

    def rename(name: str) -> str:
        """Callers label every patient's column TUMOR, and those must not be added together."""
        return re.sub(r"\.vcf(\.b?gz)?$", "", str(path)) if name.lower() in GENERIC_NAMES else name

    rows = mutations.rows.assign(sample=mutations.rows["sample"].map(rename))
    return Mutations(rows, [rename(name) for name in mutations.samples])


def _contigs_by_sample(rows: pd.DataFrame) -> set[frozenset[str]]:
    """The contigs of each sample, since a MAF that joins human studies may write X as 23 in some of them."""
    samples, contigs = (rows[name].astype("category").cat for name in ("sample", "contig"))
    seen = np.zeros((len(samples.categories), len(contigs.categories)), bool)
    seen[samples.codes, contigs.codes] = True
    return {frozenset(contigs.categories[own]) for own in np.unique(seen, axis=0)}


def _qualifies(path: Path, rows: pd.DataFrame, effects: list[str], criteria: Criteria) -> pd.Series:
    keep = rows["effect"].isin([*effects, ""])
    if len(effects) < len(EFFECTS) and (rows["effect"] == "").any():
        raise InputError(
            f"{path} has no VEP (CSQ) or SnpEff (ANN) consequences; annotate it, or use --effects all"
        )
    if not criteria.keep_filtered:
        if failed := (keep & ~rows["passed"]).sum():
            log.info("%s: left out %d variants that failed FILTER; --keep-filtered counts them", path, failed)
        keep &= rows["passed"]
    if criteria.snvs_only:
        keep &= (rows["end"] - rows["start"] == 1) & rows["allele"].isin([*"ACGTacgt", ""])
    for column, least in (("vaf", criteria.min_vaf), ("depth", criteria.min_depth)):
        if least:
            if column not in rows or (len(rows) and rows[column].isna().all()):
                raise InputError(f"{path} has no tumour read counts; drop --min-{column}")
            if unknown := (keep & rows[column].isna()).sum():
                log.warning("%s: left out %d variants whose %s is missing", path, unknown, column)
            keep &= rows[column] >= least
    if criteria.max_population_af < 1:
        if "population_af" not in rows:
            raise InputError(f"{path} has no gnomAD or ExAC frequencies; drop --max-population-af")
        keep &= ~(rows["population_af"] > criteria.max_population_af)
    return keep


def _check_build(path: Path, rows: pd.DataFrame, bed: Path, exons: Territory) -> None:
    """On the wrong genome build nearly every variant misses the exons, and every burden looks low."""
    some = rows.iloc[:: 1 + len(rows) // 10_000]
    missense = exons.touches(some[some["effect"] == "missense"])
    if exons.megabases >= SMALLEST_EXOME_MB and len(missense) >= 20 and missense.mean() < 0.5:
        raise InputError(
            f"only {missense.mean():.0%} of the missense variants in {path} lie in the exons of {bed}; "
            "give BED files for the genome build that the variants were called on"
        )


def _once_each(parts: list[pd.DataFrame], key: ContigKey) -> pd.DataFrame:
    """A variant listed for several transcripts, or in several files, is one mutation."""
    rows = pd.concat([part.assign(contig=part["contig"].map(key)) for part in parts], ignore_index=True)
    # One hash of sample and position finds the few rows that need the full comparison.
    suspects = pd.Series(pd.factorize(rows["sample"])[0] << 40 | rows["start"].to_numpy()).duplicated(
        keep=False
    )
    repeated = rows[suspects].duplicated(["sample", "contig", "start", "end", "allele"])
    return rows.drop(repeated.index[repeated]) if repeated.any() else rows


def _listed(path: Path, found: list[str]) -> list[str]:
    listed = read_samples(path)
    unlisted = set(found).difference(listed)
    # A name that is nearly right would otherwise be reported as a tumour without mutations.
    stems = {stem: name for name in unlisted for stem in _stems(name)}
    folded = {name.casefold(): name for name in unlisted}
    for name in sorted(set(listed).difference(found)):
        near = stems.get(name.casefold()) or next(
            (folded[stem] for stem in _stems(name) if stem in folded), None
        )
        if near:
            raise InputError(f"{path} lists {name!r}, but the variants have {near!r}; spell the names alike")
    if found and len(unlisted) == len(found):
        raise InputError(
            f"{path} lists none of the samples that have variants, such as {found[0]!r}; list all"
        )
    if unlisted:
        log.warning(
            "left out %d samples that %s does not list, such as %s", len(unlisted), path, min(unlisted)
        )
    return listed


def _stems(name: str) -> list[str]:
    """A barcode in lower case, cut at each of its separators."""
    name = name.casefold()
    return [name[: separator.start()] for separator in re.finditer("[-_.]|$", name)]


def _burdens(names: list[str], mutations: np.ndarray, megabases: float, assay: Assay) -> pd.DataFrame:
    tail = (1 - assay.confidence) / 2
    lower = np.where(mutations > 0, gammaincinv(np.maximum(mutations, 1), tail), 0) / megabases
    upper = gammaincinv(mutations + 1, 1 - tail) / megabases
    return pd.DataFrame(
        {
            "sample": names,
            "mutations": mutations,
            "megabases": megabases,
            "tmb": mutations / megabases,
            "lower": lower,
            "upper": upper,
            "threshold": assay.threshold,
            "call": np.select(
                [lower > assay.threshold, upper < assay.threshold], ["high", "low"], "uncertain"
            ),
        }
    )
