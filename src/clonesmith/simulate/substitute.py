"""SNVs and MNVs, made in place in every record of a read."""

from collections.abc import Iterable

import numpy as np

from clonesmith.formats.reference import Reference, reverse_complement
from clonesmith.reads.fragment import Read, restate_distance
from clonesmith.reads.modifications import restate_modifications
from clonesmith.reads.record import ON_QUERY, ON_REFERENCE, SOFT_CLIP, Record
from clonesmith.reads.retag import retag
from clonesmith.tumour.small_variants import SmallVariant

Change = tuple[int, bytes]  # a cycle of the read as it was sequenced, and its new base


def changes_in(part: Record, variants: Iterable[SmallVariant]) -> list[Change]:
    """Clipped bases change too, unless another record aligns them. A sequencing error stays as it is."""
    changes = []
    for variant in variants:
        for offset, (ref, alt) in enumerate(zip(variant.ref, variant.alt, strict=True)):
            index = _index_at(part, variant.place + offset, clips=b"SA" not in part.tags)
            if index is not None and ref != alt and part.bases[index : index + 1] == bytes([ref]):
                left, right = part.hard_clips()
                if part.reverse:
                    changes.append((right + len(part.bases) - 1 - index, reverse_complement(bytes([alt]))))
                else:
                    changes.append((left + index, bytes([alt])))
    return changes


def _index_at(record: Record, place: int, *, clips: bool) -> int | None:
    index, at = 0, record.start
    for operation, length in record.cigar:
        if operation == SOFT_CLIP and clips:
            first = at if index else at - length
            if first <= place < first + length:
                return index + place - first
        elif operation in ON_REFERENCE:
            if at <= place < at + length:
                return index + place - at if operation in ON_QUERY else None
            at += length
        index += length * (operation in ON_QUERY)
    return None


def substitute(read: Read, changes: list[Change], reference: Reference) -> None:
    for record in read.records:
        left, right = record.hard_clips()
        bases = bytearray(record.bases)
        for cycle, base in changes:
            index = len(bases) - 1 - (cycle - right) if record.reverse else cycle - left
            if 0 <= index < len(bases):
                bases[index] = (reverse_complement(base) if record.reverse else base)[0]
        if bases != record.bases:
            original, record.bases = record.copy(), bytes(bases)
            restate_modifications(record, original.bases, np.arange(len(bases)))
            if record.mapped:
                restate_distance(read, record, retag(record, original, reference), reference.contigs)
