"""Base modification calls (the MM and ML tags), which count bases and so go stale when any base changes."""

import re
import struct

import numpy as np

from clonesmith.formats.reference import reverse_complement
from clonesmith.reads.record import Record

_ENTRY = re.compile(rb"(([ACGTUN])[+-]([A-Za-z]+|\d+)[.?]?)((?:,\d+)*);")


def restate_modifications(record: Record, old_bases: bytes, origins: np.ndarray) -> None:
    """Keep the calls whose base is still there. `origins` has each base's index in `old_bases`, or -1."""
    calls, scores = (b"MM", b"ML") if b"MM" in record.tags else (b"Mm", b"Ml")
    if calls not in record.tags or record.number(b"MN") not in (None, len(old_bases)):
        return  # MN tells a hard-clipped record, whose calls are of the whole read
    record.update_number(b"MN", len(record.bases))
    old, new = old_bases, record.bases
    if record.reverse:  # the tags follow the read as it was sequenced
        old, new = reverse_complement(old), reverse_complement(new)
        origins = np.where(origins < 0, -1, len(old) - 1 - origins)[::-1]
    now_at = np.full(len(old) + 1, -1)
    now_at[origins] = np.arange(len(new))
    likelihoods = np.frombuffer(record.tags.get(scores, bytes(6)), np.uint8, offset=6)
    entries, kept_likelihoods = [], []
    for head, base, codes, skips in _ENTRY.findall(record.tags[calls]):
        was, now = (_where(bases, base.replace(b"U", b"T")) for bases in (old, new))
        ranks = np.cumsum(np.array(skips.split(b",")[1:], np.int64) + 1) - 1
        width = 1 if codes.isdigit() else len(codes)
        if len(ranks) and ranks[-1] >= len(was):
            return  # the calls are of the whole read, and this record is hard-clipped
        moved = now_at[was[ranks]]
        kept = np.isin(moved, now)
        gaps = np.diff(now.searchsorted(moved[kept]), prepend=-1) - 1
        entries.append(head.decode() + "".join(f",{gap}" for gap in gaps.tolist()) + ";")
        own, likelihoods = likelihoods[: width * len(ranks)], likelihoods[width * len(ranks) :]
        kept_likelihoods.append(own[np.repeat(kept, width)[: len(own)]].tobytes())
    record.update_text(calls, "".join(entries))
    if scores in record.tags:
        joined = b"".join(kept_likelihoods)
        record.tags[scores] = b"BC" + struct.pack("<i", len(joined)) + joined


def _where(bases: bytes, base: bytes) -> np.ndarray:
    return (
        np.arange(len(bases)) if base == b"N" else np.flatnonzero(np.frombuffer(bases, np.uint8) == base[0])
    )
