"""Qualities and tags that hold a value for each base."""

import struct

import numpy as np

from clonesmith.reads.record import NUMBER_FORMATS, Record

_AS_STORED = frozenset((b"OQ", b"BQ", b"BI", b"BD", b"E2", b"U2", b"ZQ"))  # text, in the order of SEQ
_AS_SEQUENCED = frozenset((b"fi", b"fp", b"ip", b"pw"))  # PacBio kinetics, whatever the strand
_AS_OTHER_STRAND = frozenset((b"ri", b"rp"))


def take_bases(record: Record, kept: np.ndarray) -> None:
    """Make each per-base value follow `kept`, the old index of each new base. Call before setting the bases."""
    length = len(record.qualities)
    record.qualities = np.frombuffer(record.qualities, np.uint8)[kept].tobytes()
    mirrored = length - 1 - kept[::-1]
    for tag, value in record.tags.items():
        if tag in _AS_STORED and len(value) == length + 2:
            record.tags[tag] = b"Z" + np.frombuffer(value, np.uint8, length, 1)[kept].tobytes() + b"\0"
        elif value[:1] == b"B" and (tag in _AS_SEQUENCED or tag in _AS_OTHER_STRAND):
            values = np.frombuffer(value, NUMBER_FORMATS[value[1]], offset=6)
            if len(values) == length:
                order = mirrored if record.reverse == (tag in _AS_SEQUENCED) else kept
                record.tags[tag] = value[:2] + struct.pack("<i", len(kept)) + values[order].tobytes()
    if (end := record.number(b"qe")) is not None:
        record.update_number(b"qe", end + len(kept) - length)


def reorient(record: Record, part: slice) -> None:
    """Slice the qualities and the tags that run with SEQ, to reverse or hard-clip them with it."""
    for tag, value in record.tags.items():
        if tag in _AS_STORED and len(value) == len(record.qualities) + 2:
            record.tags[tag] = b"Z" + value[1:-1][part] + b"\0"
    record.qualities = record.qualities[part]
