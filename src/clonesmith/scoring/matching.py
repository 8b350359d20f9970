"""Which calls are true, which are false, and what was missed."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import NamedTuple

from clonesmith.formats.contigs import ContigKey
from clonesmith.formats.junctions import Junction
from clonesmith.scoring.answers import Site
from clonesmith.scoring.normalise import Change
from clonesmith.scoring.simulated import Presence


class Called(NamedTuple):
    site: Site
    vaf: float
    filter: str


@dataclass(slots=True)
class CallSet:
    name: str
    samples: list[str]  # of the truth, that these calls are about
    variants: dict[Change, Called] = field(default_factory=dict)
    junctions: dict[Junction, str] = field(default_factory=dict)  # each one's filter

    def add(self, change: Change, called: Called) -> None:
        """Keep the first call of a change, unless only a later one passes."""
        earlier = self.variants.setdefault(change, called)
        if earlier.filter != "PASS" and called.filter == "PASS":
            self.variants[change] = called


class Outcome(NamedTuple):
    status: str  # true, false or missed
    type: str  # SNV, MNV, indel or SV
    place: tuple  # contig, position, ref and alt; or a Junction
    clone: str = ""
    expected_vaf: float = nan
    reads: float = nan  # written with the variant
    called_vaf: float = nan
    sv_type: str = ""
    distance: float = nan
    note: str = ""


def match_variants(truth: Mapping[Change, tuple[Site, Presence]], calls: CallSet) -> list[Outcome]:
    """An outcome for each change that is in the tumour or that passed the caller's filters."""
    outcomes = []
    for change, (site, presence) in truth.items():
        fraction, reads = presence.within(calls.samples)
        called = calls.variants.get(change)
        passed = called is not None and called.filter == "PASS"
        vaf = nan if called is None else called.vaf
        kind, place = _describe(change, site)
        if fraction > 0:
            note = "" if passed or called is None else f"filtered: {called.filter}"
            status = "true" if passed else "missed"
            outcomes.append(Outcome(status, kind, place, presence.clone, fraction, reads, vaf, note=note))
        elif passed and vaf != 0:  # a joint caller lists it in every sample, with no reads where it is absent
            outcomes.append(Outcome("false", kind, place, called_vaf=vaf, note="not in this sample"))
    for change, called in calls.variants.items():
        if called.filter == "PASS" and change not in truth:
            outcomes.append(Outcome("false", *_describe(change, called.site), called_vaf=called.vaf))
    return outcomes


def _describe(change: Change, site: Site) -> tuple[str, tuple]:
    if len(site.ref) != len(site.alt):
        return "indel", site[:4]
    several = len(site.ref) > 1 and sum(old != new for old, new in zip(site.ref, site.alt, strict=True)) > 1
    return "MNV" if several else "SNV", (site.contig, *change[1:])


def match_junctions(
    truth: Sequence[tuple[Junction, str, Presence]],
    calls: CallSet,
    distance: int,
    key: ContigKey,
    *,
    pooled: bool = False,
) -> list[Outcome]:
    """Pair calls and true junctions one to one, nearest first. `pooled` callers may repeat a find."""
    present = [entry for entry in truth if entry[2].within(calls.samples)[0] > 0]
    passed = [junction for junction, verdict in calls.junctions.items() if verdict == "PASS"]
    near = sorted(_near([junction for junction, _, _ in present], passed, distance, key))
    found: dict[int, int] = {}
    used = set()
    for gap, true, call in near:
        if true not in found and call not in used:
            found[true] = gap
            used.add(call)
    outcomes = []
    for true, (junction, kind, presence) in enumerate(present):
        fraction, reads = presence.within(calls.samples)
        status, apart = "true" if true in found else "missed", found.get(true, nan)
        outcomes.append(Outcome(status, "SV", junction, presence.clone, fraction, reads, nan, kind, apart))
    repeats = {call for _, _, call in near} - used
    for call, junction in enumerate(passed):
        if call not in used and not (pooled and call in repeats):
            note = "a second call of a true junction" if call in repeats else ""
            outcomes.append(Outcome("false", "SV", junction, sv_type=_sv_type(junction, key), note=note))
    return outcomes


def _near(
    truth: Sequence[Junction], calls: Collection[Junction], distance: int, key: ContigKey
) -> list[tuple[int, int, int]]:
    """(gap, true, call) wherever both ends are within `distance` and the strands agree."""
    ends = sorted(
        (key(way.contig1), key(way.contig2), way.position1, true, way)
        for true, junction in enumerate(truth)
        for way in (junction, junction.flipped())
    )
    starts = [end[:3] for end in ends]
    pairs = []
    for number, call in enumerate(calls):
        contigs = key(call.contig1), key(call.contig2)
        low = bisect_left(starts, (*contigs, call.position1 - distance))
        for *_, true, way in ends[low : bisect_right(starts, (*contigs, call.position1 + distance))]:
            gap = max(abs(way.position1 - call.position1), abs(way.position2 - call.position2))
            if gap <= distance and call.strand1 in (".", way.strand1) and call.strand2 in (".", way.strand2):
                pairs.append((gap, true, number))
    return pairs


def _sv_type(junction: Junction, key: ContigKey) -> str:
    if key(junction.contig1) != key(junction.contig2):
        return "TRA"
    ordered = junction if junction.position1 <= junction.position2 else junction.flipped()
    return {"+-": "DEL", "-+": "DUP", "++": "INV", "--": "INV"}.get(ordered.strand1 + ordered.strand2, "TRA")
