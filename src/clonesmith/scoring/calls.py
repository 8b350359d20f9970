"""Scoring somatic callers against a simulated tumour, and the SMC-Het truth for what they called."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from clonesmith.errors import UsageError
from clonesmith.formats import intervals
from clonesmith.formats.bed import by_key, read_bed
from clonesmith.formats.caller_vcf import CallerVcf, read_caller_vcf
from clonesmith.formats.contigs import ContigKey
from clonesmith.formats.junctions import Junction
from clonesmith.formats.outputs import refuse_to_overwrite, staged_folder
from clonesmith.formats.run_record import truth_folder
from clonesmith.formats.tables import write_table
from clonesmith.scoring.accuracy import Accuracy, summarise
from clonesmith.scoring.answers import Site
from clonesmith.scoring.matching import Called, CallSet, Outcome, match_junctions, match_variants
from clonesmith.scoring.normalise import Change, Normaliser
from clonesmith.scoring.simulated import Presence, Simulated, read_simulated
from clonesmith.scoring.truth_files import Call, write_smchet_truth

log = logging.getLogger(__name__)

UNION = "union"
Inside = Callable[[str, int], bool]
Depths = dict[Change, dict[str, tuple[int, int]]]  # of the passing SNVs, by the truth's sample


@dataclass(frozen=True, slots=True)
class CallOptions:
    reference: Path | None = None  # by default the simulation's
    regions: Path | None = None
    sample: str | None = None  # of the truth, where a VCF's columns do not say
    sv_distance: int = 100
    include_filtered: bool = False


@dataclass(frozen=True, slots=True)
class CallScores:
    accuracy: list[Accuracy]
    outcomes: dict[str, list[Outcome]]  # by call set
    snvs: list[Call]  # of all the call sets together; with the next two, the arguments of `build_truth`
    parents: dict[str, str | None]
    prevalences: dict[str, dict[str, float]]


def score_calls(
    truth: Path,
    vcfs: Sequence[Path],
    outdir: Path,
    options: CallOptions | None = None,
    *,
    report: bool = True,
) -> CallScores:
    """Score each VCF, and write the tables, the report, and the SMC-Het truth for the union of their SNVs."""
    options = options or CallOptions()
    refuse_to_overwrite([outdir / "truth.scoring.vcf"], [truth_folder(truth) / "truth.scoring.vcf", *vcfs])
    scores = compare_calls(truth, vcfs, options)
    with staged_folder(outdir, [*vcfs, options.regions]) as folder:
        write_outcomes(folder, scores.accuracy, scores.outcomes)
        write_smchet_truth(folder, scores.snvs, scores.parents, scores.prevalences)
        if report:
            from clonesmith.scoring.calls_report import write_calls_report

            write_calls_report(folder / "report.html", scores.accuracy)
    return scores


def write_outcomes(folder: Path, accuracy: Iterable[Accuracy], outcomes: Mapping[str, list[Outcome]]) -> None:
    write_table(folder / "accuracy.tsv", Accuracy._fields, accuracy)
    rows = [(name, outcome) for name, own in outcomes.items() for outcome in own]
    write_table(
        folder / "variants.tsv",
        ["callset", "status", "type", *Site._fields[:4], *Outcome._fields[3:7], "note"],
        ((name, *o[:2], *o.place, *o[3:7], o.note) for name, o in rows if o.type != "SV"),
    )
    write_table(
        folder / "junctions.tsv",
        [
            "callset",
            "status",
            "type",
            *Junction._fields,
            "clone",
            "expected_vaf",
            "reads",
            "distance",
            "note",
        ],
        ((name, o.status, o.sv_type, *o.place, *o[3:6], *o[-2:]) for name, o in rows if o.type == "SV"),
    )


def compare_calls(truth: Path, vcfs: Sequence[Path], options: CallOptions | None = None) -> CallScores:
    """Score each VCF, and the union of several, without writing anything."""
    options = options or CallOptions()
    simulated = read_simulated(truth_folder(truth))
    samples = list(simulated.prevalences)
    if options.sample is not None and options.sample not in samples:
        raise UsageError(f"--sample is {options.sample!r}, but the truth has {', '.join(samples)}; give one")
    normaliser = Normaliser(options.reference or _recorded_reference(simulated), simulated.key)
    inside = _inside(options.regions, simulated.key)
    known = {
        change: (site, presence)
        for site, presence in simulated.variants
        for change in normaliser.changes(site)
        if inside(change.contig, change.position)
    }
    junctions = [entry for entry in simulated.junctions if _touches(entry[0], inside)]
    depths: Depths = {}
    callsets = []
    for name, path in zip(_names(vcfs), vcfs, strict=True):
        asked = [options.sample] if options.sample else samples
        file = read_caller_vcf(path, asked)
        calls = CallSet(name, [sample for sample in asked if sample in file.counts] or asked)
        if options.include_filtered:
            file.variants["filter"] = file.junctions["filter"] = "PASS"
        sites = list(map(Site, *(file.variants[column].tolist() for column in Site._fields), strict=True))
        normaliser.check_build(path, sites[:: 1 + len(sites) // 200])
        changes = [[c for c in normaliser.changes(site, known) if inside(*c[:2])] for site in sites]
        _gather(calls, depths, file, sites, changes)
        rows = file.junctions.itertuples(index=False, name=None)
        calls.junctions = {Junction(*row[:6]): row[6] for row in rows if _touches(Junction(*row[:6]), inside)}
        callsets.append(calls)
    if len(callsets) > 1:
        callsets.append(_union(callsets, samples))
    union = callsets[-1]
    outcomes = {
        calls.name: match_variants(known, calls)
        + match_junctions(junctions, calls, options.sv_distance, simulated.key, pooled=calls.name == UNION)
        for calls in callsets
    }
    return CallScores(
        [row for name, found in outcomes.items() for row in summarise(name, found, list(simulated.parents))],
        outcomes,
        _snvs(union, depths, known, sort=len(callsets) > 1),
        simulated.parents,
        {sample: simulated.prevalences[sample] for sample in union.samples},
    )


def _recorded_reference(simulated: Simulated) -> Path | None:
    if simulated.reference is not None and simulated.reference.is_file():
        return simulated.reference
    if any(len(site.ref) != len(site.alt) for site, _ in simulated.variants):
        log.warning("the simulation's reference is missing, so indels match by repeat unit; give --reference")
    return None


def _inside(regions: Path | None, key: ContigKey) -> Inside:
    if regions is None:
        return lambda contig, position: True
    bed = by_key(read_bed(regions), key)
    rows_of = cache(lambda contig: np.asfortranarray(bed.get(key(contig), np.empty((0, 2), np.int64))))
    return lambda contig, position: bool(intervals.contains(rows_of(contig), position - 1))


def _touches(junction: Junction, inside: Inside) -> bool:
    return inside(*junction[:2]) or inside(*junction[3:5])


def _names(vcfs: Sequence[Path]) -> list[str]:
    """Each file's name, or its whole path where names repeat."""
    if not vcfs or len(set(vcfs)) < len(vcfs):
        raise UsageError("give at least one --vcf, and each only once")
    names = [path.name.removesuffix(".gz").removesuffix(".vcf") for path in vcfs]
    distinct = len({*names, UNION}) > len(names)
    return names if distinct else [str(path.absolute()) for path in vcfs]


def _gather(
    calls: CallSet,
    depths: Depths,
    file: CallerVcf,
    sites: Sequence[Site],
    changes: Sequence[Sequence[Change]],
) -> None:
    ref, alt = (file.variants[name].to_numpy(float, na_value=np.nan) for name in ("ref_count", "alt_count"))
    vafs = (alt / np.maximum(ref + alt, 1)).tolist()
    counts = {sample: file.counts[sample].tolist() for sample in calls.samples if sample in file.counts}
    if not counts and len(file.counts) == len(calls.samples) == 1:
        counts = {calls.samples[0]: next(iter(file.counts.values())).tolist()}
    for row, called in enumerate(map(Called, sites, vafs, file.variants["filter"].tolist(), strict=True)):
        for change in changes[row]:
            calls.add(change, called)
        if (
            called.filter == "PASS"
            and len(changes[row]) == 1
            and len(called.site.ref) == len(called.site.alt)
        ):
            seen = depths.setdefault(changes[row][0], {})
            for sample, reads in counts.items():
                if reads[row][1] >= 0:
                    seen.setdefault(sample, tuple(reads[row]))


def _union(callsets: Sequence[CallSet], samples: Iterable[str]) -> CallSet:
    union = CallSet(UNION, [sample for sample in samples if any(sample in c.samples for c in callsets)])
    for calls in callsets:
        for change, called in calls.variants.items():
            union.add(change, called)
        union.junctions |= {junction: "PASS" for junction, why in calls.junctions.items() if why == "PASS"}
    return union


def _snvs(
    calls: CallSet, depths: Depths, known: Mapping[Change, tuple[Site, Presence]], *, sort: bool
) -> list[Call]:
    """One caller's SNVs stay in its order, which its reconstruction follows."""
    changes = list(depths)
    if sort:
        order = {contig: rank for rank, contig in enumerate(dict.fromkeys(c.contig for c in changes))}
        changes.sort(key=lambda change: (order[change.contig], change[1:]))
    spellings: dict[str, str] = {}
    snvs = []
    for change in changes:
        site, clone = calls.variants[change].site, None
        name = site.name
        if change in known and known[change][1].within(calls.samples)[0] > 0:
            clone = known[change][1].clone
            name = known[change][0].name if name == "." else name
        seen = depths[change]
        counts = tuple(seen[sample] for sample in calls.samples) if len(seen) == len(calls.samples) else ()
        snvs.append(Call(spellings.setdefault(change.contig, site.contig), *change[1:], clone, counts, name))
    return snvs
