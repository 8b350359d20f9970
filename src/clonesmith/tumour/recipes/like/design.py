"""The whole design: one chain of clones, each holding the next rarer one."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.formats import vcf_lines as vcf
from clonesmith.formats.alleles import left_align
from clonesmith.formats.bed import by_key, read_bed
from clonesmith.formats.caller_vcf import read_caller_vcf
from clonesmith.formats.contigs import ContigKey
from clonesmith.formats.genome import POSITION_MASK, place_of
from clonesmith.formats.junctions import Junction
from clonesmith.formats.reference import Reference
from clonesmith.tumour.design import MAX_ALLELE, MAX_SMALL_VARIANTS, MAX_STRUCTURAL_EVENTS, Design
from clonesmith.tumour.recipes import parts
from clonesmith.tumour.recipes.like.copies import Placed, copy_number_events
from clonesmith.tumour.recipes.like.junctions import junction_events
from clonesmith.tumour.recipes.like.profile import Profile, read_profile
from clonesmith.tumour.recipes.like.snvs import EARLY, Call, variant_events

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Calls:
    """A real tumour's copy-number table, and its somatic VCFs."""

    table: Path
    sample: str | None = None
    snvs: Path | None = None
    svs: Path | None = None


@dataclass(frozen=True)
class DonorLimits:
    """What the donor has. Events off its contigs or regions, or on its germline variants, are left out."""

    reference: Path | None = None
    regions: Path | None = None
    vcf: Path | None = None


def like_design(
    calls: Calls, donor: DonorLimits | None = None, *, purity: float | None = None, seed: int = 1
) -> Design:
    """A design whose copy number is the table's. `purity` is by default the table's, if it has one, or else 1."""
    donor = donor or DonorLimits()
    with tempfile.TemporaryDirectory() as scratch:
        reference = Reference(donor.reference, Path(scratch)) if donor.reference else None
        profile = read_profile(calls.table, calls.sample, reference.contigs.names if reference else ())
        if purity is None and profile.purity is None:
            log.warning("%s states no purity, so the design's is 1; --purity sets it", calls.table)
        purity = purity or profile.purity or 1
        reaches = _reach(reference, donor.regions, profile.key)
        events = list(
            islice(copy_number_events(_within(calls.table, profile, reaches)), MAX_STRUCTURAL_EVENTS + 1)
        )
        if calls.svs:
            events += _junctions(calls.svs, profile, reaches)
        if len(events) > MAX_STRUCTURAL_EVENTS:
            raise InputError(
                f"{calls.table} needs more than the limit of {MAX_STRUCTURAL_EVENTS:,} structural events; "
                "merge its segments, or give --regions"
            )
        if calls.snvs:
            passing, usable = _small_calls(calls.snvs, reference, reaches, donor.vcf, profile.key)
            variants = list(variant_events(usable, profile, purity, seed))
            _report(calls.snvs, passing, len(variants), "small variants")
            events += variants

    by_clone: dict[float, list[parts.Fields]] = defaultdict(list, {1: []})
    for ccf, event in sorted(events, key=lambda placed: placed[0] != EARLY):
        by_clone[min(ccf, 1)].append(event)
    names = [None, "trunk", *(f"sub{number}" for number in range(1, len(by_clone)))]
    clones = [
        parts.clone(names[rank + 1] or "", names[rank], round(ccf * purity, 9), *by_clone[ccf])
        for rank, ccf in enumerate(sorted(by_clone, reverse=True))
    ]
    description = f"Like {f'{calls.sample} in ' if calls.sample else ''}{calls.table.name}."
    return Design.model_validate(
        {"description": description, "seed": seed, "sex": profile.sex, "clones": clones}
    )


Reaches = Callable[[str, str, int, int], bool]


def _reach(reference: Reference | None, regions: Path | None, key_of: ContigKey) -> Reaches:
    """Whether the donor has any of a span, from a file's contig name and 1-based ends."""
    bed = by_key(read_bed(regions), key_of) if regions else None

    def reaches(source: str, contig: str, start: int, end: int) -> bool:
        if reference:
            index = reference.contigs.find(contig)
            if index is None:
                return False
            if end > reference.contigs.lengths[index]:
                raise InputError(
                    f"{source}: {contig}:{end} is off the contig in {reference.path}; check the genome build"
                )
        key = key_of(contig)
        return bed is None or (key in bed and bool(intervals.overlaps(bed[key], start - 1, end)))

    return reaches


def _within(table: Path, profile: Profile, reaches: Reaches) -> Profile:
    stretches = {
        key: [each for each in along if reaches(str(table), profile.names[key], each.start, each.end)]
        for key, along in profile.stretches.items()
    }
    if not any(stretches.values()):
        raise InputError(
            f"{table} has no segment on the donor's reference and regions; check the genome build"
        )
    return replace(profile, stretches=stretches)


def _junctions(path: Path, profile: Profile, reaches: Reaches) -> list[Placed]:
    table = read_caller_vcf(path).junctions
    rows = table[table["filter"] == "PASS"].itertuples(index=False, name=None)
    passing = [Junction(*row[:6]) for row in rows]
    usable = [
        junction
        for junction in passing
        if all(at > 0 and reaches(str(path), name, at, at) for name, at in (junction[:2], junction[3:5]))
    ]
    events = list(junction_events(usable[: MAX_STRUCTURAL_EVENTS + 1], profile))
    _report(path, len(passing), len(events), "junctions")
    return events


def _small_calls(
    path: Path, reference: Reference | None, reaches: Reaches, germline: Path | None, key_of: ContigKey
) -> tuple[int, list[Call]]:
    """How many calls pass, and those that share no base with an earlier one or with the donor's germline."""
    table = read_caller_vcf(path).variants
    table = table[table["filter"] == "PASS"].fillna({"ref_count": 0, "alt_count": 0})
    if len(table) > MAX_SMALL_VARIANTS:
        raise InputError(
            f"{path} has more than the limit of {MAX_SMALL_VARIANTS:,} variants; give somatic calls"
        )
    owners: dict[tuple[str, int], Call] = {}
    for call in map(Call, *(table[column].tolist() for column in Call._fields), strict=True):
        plain = not (call.ref + call.alt).strip("ACGT") and max(len(call.ref), len(call.alt)) < MAX_ALLELE
        if not (
            plain and call.ref != call.alt and reaches(str(path), call.contig, call.position, call.position)
        ):
            continue
        call = _aligned(path, call, reference) if reference else call
        bases = [(key_of(call.contig), call.position + offset) for offset in range(len(call.ref))]
        if owners.keys().isdisjoint(bases):
            owners |= dict.fromkeys(bases, call)
    blocked = set()
    if germline:
        vcf.read_header(germline)
        for _, fields in vcf.read_records(germline):
            contig, start = key_of(fields[vcf.CHROM]), int(fields[vcf.POS])
            blocked |= {owners.get((contig, at)) for at in range(start, start + len(fields[vcf.REF]))}
    return len(table), [call for call in dict.fromkeys(owners.values()) if call not in blocked]


def _aligned(path: Path, call: Call, reference: Reference) -> Call:
    place = place_of(reference.contigs.find(call.contig) or 0, call.position - 1)
    found = reference.fetch(place, place + len(call.ref)).decode()
    if found != call.ref:
        raise InputError(
            f"{path}: {reference.path} has {found[:20]} at {call.contig}:{call.position}, not {call.ref[:20]}; "
            "check the genome build" + ", or give --regions" * ("N" in found)
        )
    place, ref, alt = left_align(reference, place, call.ref.encode(), call.alt.encode())
    return call._replace(position=(place & POSITION_MASK) + 1, ref=ref.decode(), alt=alt.decode())


def _report(path: Path, passing: int, kept: int, what: str) -> None:
    if not passing:
        log.warning("%s has no %s that PASS", path, what)
    elif kept < passing:
        log.warning(
            f"%s: {passing - kept:,} of {passing:,} {what} are left out, as they lie off the donor, on another "
            "variant, or where the table leaves no copy",
            path,
        )
