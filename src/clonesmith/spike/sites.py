"""A list's entries, checked against the donor's genome and given exact places."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from clonesmith.errors import InputError
from clonesmith.formats.alleles import left_align, trim
from clonesmith.formats.listed import Listed
from clonesmith.formats.variant_lists import VariantList
from clonesmith.tumour.design import MAX_ALLELE, MAX_COPIES, MAX_INSERTION, MAX_STRUCTURAL_EVENTS
from clonesmith.tumour.host import Host
from clonesmith.tumour.karyotype import Impossible

Span = tuple[int, int]
_TRIES = 100
_MOTIF_REACH = 50_000  # bases to each side of an insertion's midpoint
log = logging.getLogger(__name__)


class Site(NamedTuple):
    """`spans` are places: a variant's REF, a rearrangement's region, or the base before each break."""

    origin: str
    kind: str  # a type of the design's events
    spans: tuple[Span, ...]
    vaf: float
    haplotype: int | None = None
    ref: bytes = b""
    alt: bytes = b""
    copies: int = 1
    inverted: bool = False


@contextmanager
def _naming(entry: Listed) -> Iterator[None]:
    try:
        yield
    except Impossible as error:
        cause = str(error).partition(" (`clonesmith design")[0]
        raise InputError(f"{entry.origin}: {cause}") from error


def spans_of(entry: Listed, host: Host) -> list[Span]:
    """Where an entry may fall."""
    with _naming(entry):
        if entry.end < entry.start - (entry.kind == "variant" and bool(entry.alt)):
            raise Impossible("it ends before it starts")
        ends = sorted(host.position(f"{entry.contig}:{max(at, 0)}") for at in (entry.start, entry.end))
        partners = [host.position("{}:{}".format(*entry.partner))] if entry.partner else []
    return [(ends[0], ends[1] + 1), *((place, place + 1) for place in partners)]


def locate(listed: VariantList, host: Host, seed: int) -> list[Site]:
    """Each entry as a site, once. What the list leaves open is drawn, away from the host's germline variants."""
    rng = np.random.default_rng([seed, *b"sites"])
    sites: dict[Site, Site] = {}
    for entry in listed.entries:
        spans = spans_of(entry, host)
        with _naming(entry):
            site = _site(entry, spans, host, listed.sequences, rng)
            earlier = sites.setdefault(site._replace(origin="", vaf=0, haplotype=None), site)
            if (earlier.vaf, earlier.haplotype) != (site.vaf, site.haplotype):
                raise Impossible(f"it is the variant of {earlier.origin}, with other values; keep one")
    if len(sites) < len(listed.entries):
        log.info("%s entries repeat another, and are made once", f"{len(listed.entries) - len(sites):,}")
    if sum(site.copies for site in sites if site.kind != "variant") > MAX_STRUCTURAL_EVENTS:
        raise InputError(f"the list has more than the limit of {MAX_STRUCTURAL_EVENTS:,} structural events")
    return list(sites.values())


def _site(
    entry: Listed, spans: list[Span], host: Host, sequences: dict[str, str], rng: np.random.Generator
) -> Site:
    assert entry.vaf is not None and host.reference is not None
    site = Site(entry.origin, entry.kind, tuple(spans), entry.vaf, entry.haplotype)
    if entry.kind == "snv":
        return _small(site, host, *_draw_snv(entry, spans[0], host, rng))
    if entry.kind == "insertion":
        place = _insertion_point(entry, spans[0], host)
        repeated = host.reference.fetch(place + 1, place + 1 + entry.repeated)
        return _insertion(site, place, repeated + _sequence(entry.alt or "", sequences, rng).encode())
    if entry.kind != "variant":
        if entry.copies > MAX_COPIES - 2:
            raise Impossible(f"it makes more than the limit of {MAX_COPIES:,} copies of one place")
        return site._replace(copies=entry.copies, inverted=entry.inverted)
    start, end = spans[0][0] + (entry.end < entry.start), spans[0][1] - (entry.end < entry.start)
    if entry.ref is None and end - start >= MAX_ALLELE:
        return site._replace(kind="deletion")
    found = host.reference.fetch(start, end) if end > start else b""
    if entry.ref is not None and entry.ref.encode() != found:
        raise Impossible(
            f"the reference has {found[:20].decode()} at {entry.contig}:{entry.start}, not {entry.ref[:20]}; "
            "check the genome build, and that positions count from 1"
        )
    return _small(site, host, start, found, (entry.alt or "").encode())


def _small(site: Site, host: Host, place: int, ref: bytes, alt: bytes) -> Site:
    """A pair of alleles; those too long for a small variant become a structural one."""
    assert host.reference is not None
    if ref == alt:
        raise Impossible(f"the reference already has {alt[:20].decode()} there; give another ALT")
    start, removed, added = trim(place, ref, alt)
    if max(len(removed), len(added)) < MAX_ALLELE:
        place, ref, alt = left_align(host.reference, place, ref, alt)
        if ref.strip(b"ACGT"):
            raise Impossible("the reference's bases there are unknown; move it")
        return site._replace(kind="variant", spans=((place, place + len(ref)),), ref=ref, alt=alt)
    if removed and added:
        raise Impossible(f"it replaces {MAX_ALLELE:,} bases or more; list a deletion or an insertion")
    if added:
        return _insertion(site, start - 1, added)
    return site._replace(kind="deletion", spans=((start, start + len(removed)),))


def _draw_snv(entry: Listed, span: Span, host: Host, rng: np.random.Generator) -> tuple[int, bytes, bytes]:
    assert host.reference is not None
    for _ in range(_TRIES):
        place = int(rng.integers(*span))
        ref = host.reference.fetch(place, place + 1)
        if (
            ref in b"ACGT"
            and ref.decode() != entry.alt
            and not host.haplotypes.germline.between(place, place + 1)
        ):
            break
    others = [base for base in "ACGT" if base != ref.decode()]
    return place, ref, (entry.alt or others[rng.integers(len(others))]).encode()


def _insertion(site: Site, place: int, bases: bytes) -> Site:
    if not re.fullmatch(b"[ACGT]+", bases) or len(bases) > MAX_INSERTION:
        raise Impossible(f"an insertion needs from 1 to {MAX_INSERTION:,} bases, all A, C, G or T")
    return site._replace(kind="insertion", spans=((place, place + 1),), alt=bases)


def _insertion_point(entry: Listed, span: Span, host: Host) -> int:
    """The base before the cut: the span's middle, or the best match of the motif that is nearest to it."""
    assert host.reference is not None
    middle = (span[0] + span[1] - 1) // 2
    motif = np.frombuffer(entry.motif.replace("^", "").encode(), np.uint8)
    start, end = max(span[0], middle - _MOTIF_REACH), min(span[1], middle + _MOTIF_REACH)
    if not 0 < len(motif) <= end - start:
        return middle
    bases = np.frombuffer(host.reference.fetch(start, end), np.uint8)
    mismatches = (sliding_window_view(bases, len(motif)) != motif).sum(axis=1)
    cuts = start + np.flatnonzero(mismatches == mismatches.min()) + entry.motif.index("^") - 1
    return int(cuts[np.abs(cuts - middle).argmin()])


def _sequence(text: str, sequences: dict[str, str], rng: np.random.Generator) -> str:
    """Bases, or a name. A path is never opened: its file is among the user's own arguments, or it is refused."""
    if re.fullmatch("[ACGTacgt]+", text):
        return text.upper()
    if text == "RND" and sequences:
        return list(sequences.values())[rng.integers(len(sequences))].upper()
    name = text.removeprefix("INSLIB:") if text.startswith("INSLIB:") else text.rpartition("/")[2]
    if name not in sequences:
        raise Impossible(f"no sequence is named {text[:60]!r}; give its FASTA as one more --variants")
    return sequences[name].upper()
