"""The SBS96, DBS78 and ID83 channels, spelled and ordered as in COSMIC's tables, and a variant's channel."""

from itertools import product

from clonesmith.formats.alleles import left_align, trim
from clonesmith.formats.reference import Reference, reverse_complement

MOST_REPEATS = 5  # ID83 counts lengths, repeats and microhomology up to "5 or more"

SBS96 = tuple(
    f"{before}[{ref}>{alt}]{after}"
    for before, ref, alt, after in product("ACGT", "CT", "ACGT", "ACGT")
    if ref != alt
)
_DOUBLET_ALTS = {
    "AC": "CA CG CT GA GG GT TA TG TT",
    "AT": "CA CC CG GA GC TA",
    "CC": "AA AG AT GA GG GT TA TG TT",
    "CG": "AT GC GT TA TC TT",
    "CT": "AA AC AG GA GC GG TA TC TG",
    "GC": "AA AG AT CA CG TA",
    "TA": "AT CG CT GC GG GT",
    "TC": "AA AG AT CA CG CT GA GG GT",
    "TG": "AA AC AT CA CC CT GA GC GT",
    "TT": "AA AC AG CA CC CG GA GC GG",
}
DBS78 = tuple(f"{ref}>{alt}" for ref, alts in _DOUBLET_ALTS.items() for alt in alts.split())
ID83 = (
    *(f"1:{change}:{base}:{repeats}" for change, base, repeats in product(("Del", "Ins"), "CT", range(6))),
    *(f"{size}:{change}:R:{repeats}" for change, size, repeats in product(("Del", "Ins"), "2345", range(6))),
    *(f"{size}:Del:M:{shared}" for size in range(2, 6) for shared in range(1, size + (size == 5))),
)
CHANNELS = {"snvs": SBS96, "doublets": DBS78, "indels": ID83}


def sbs_channel(context: bytes, alt: bytes) -> str | None:
    """The channel of a change to the middle one of three bases; None if any is not A, C, G or T."""
    if context[1:2] in b"AG":
        context, alt = reverse_complement(context), reverse_complement(alt)
    before, ref, after = map(chr, context)
    channel = f"{before}[{ref}>{alt.decode()}]{after}"
    return channel if channel in SBS96 else None


def dbs_channel(ref: bytes, alt: bytes) -> str | None:
    """The channel of a change to two neighbouring bases; None unless both change."""
    spellings = (ref + b">" + alt, reverse_complement(ref) + b">" + reverse_complement(alt))
    return next((channel for channel in map(bytes.decode, spellings) if channel in DBS78), None)


def indel_channel(unit: bytes, following: bytes, *, deleted: bool) -> str:
    """The channel of a left-aligned indel of `unit`, given five times as many bases after it."""
    repeated = unit * MOST_REPEATS
    shared = next(
        (
            index
            for index, (ours, theirs) in enumerate(zip(repeated, following, strict=False))
            if ours != theirs
        ),
        min(len(repeated), len(following)),
    )
    return indel_name(len(unit), unit[:1] in b"CG", shared, deleted=deleted)


def indel_name(length: int, is_cytosine: bool, shared: int, *, deleted: bool) -> str:
    """The channel of an indel whose repeats match the next `shared` bases."""
    start = f"{min(length, MOST_REPEATS)}:{'Del' if deleted else 'Ins'}"
    if deleted and 0 < shared < length:
        return f"{start}:M:{min(shared, MOST_REPEATS)}"
    unit = "R" if length > 1 else "C" if is_cytosine else "T"
    return f"{start}:{unit}:{min(shared // length, MOST_REPEATS)}"


def classify(reference: Reference, place: int, ref: bytes, alt: bytes) -> tuple[str, str] | None:
    """A variant's kind (a key of CHANNELS) and channel, in any spelling; None for a complex one."""
    place, ref, alt = trim(place, ref, alt)
    if len(ref) == len(alt) == 1:
        kind, channel = "snvs", sbs_channel(reference.fetch(place - 1, place + 2), alt)
    elif len(ref) == len(alt) == 2:
        kind, channel = "doublets", dbs_channel(ref, alt)
    elif bool(ref) != bool(alt):
        place, ref, alt = trim(*left_align(reference, place, ref, alt))
        unit, end = ref or alt, place + len(ref)
        following = reference.fetch(end, end + MOST_REPEATS * len(unit))
        kind, channel = "indels", indel_channel(unit, following, deleted=not alt)
    else:
        return None
    return None if channel is None else (kind, channel)
