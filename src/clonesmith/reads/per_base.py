"""Qualities and tags that hold a value for each base."""

import struct

import numpy as np

from clonesmith.reads.record import NUMBER_FORMATS, Record

# In the order of SEQ. tp and t0 go with Ultima's qualities, and say which error each is of.
_AS_STORED = frozenset((b"OQ", b"BQ", b"BI", b"BD", b"E2", b"U2", b"ZQ", b"tp", b"t0"))
_AS_SEQUENCED = frozenset((b"fi", b"fp", b"ip", b"pw"))  # PacBio kinetics, whatever the strand
_AS_OTHER_STRAND = frozenset((b"ri", b"rp"))


def take_bases(record: Record, kept: np.ndarray) -> None:
    """Make each per-base value follow `kept`, the old index of each new base. Call before setting the bases."""
    length = len(record.qualities)
    mirrored = length - 1 - kept[::-1]
    for tag in record.tags.keys() & (_AS_SEQUENCED | _AS_OTHER_STRAND):
        if record.tags[tag].startswith(b"B"):
            _take(record, tag, mirrored if record.reverse == (tag in _AS_SEQUENCED) else kept)
    reorient(record, kept)
    if (end := record.number(b"qe")) is not None:
        record.update_number(b"qe", end + len(kept) - length)


def reorient(record: Record, part: slice | np.ndarray) -> None:
    """Index the qualities and the tags that run with SEQ, to reverse or hard-clip them with it."""
    for tag in record.tags.keys() & _AS_STORED:
        _take(record, tag, part)
    record.qualities = np.frombuffer(record.qualities, np.uint8)[part].tobytes()


def _take(record: Record, tag: bytes, part: slice | np.ndarray) -> None:
    """A tag of the same name that has no value for each base is another tool's, and stays."""
    value, length = record.tags[tag], len(record.qualities)
    if value.startswith(b"Z") and len(value) == length + 2:
        record.tags[tag] = b"Z" + np.frombuffer(value, np.uint8, length, 1)[part].tobytes() + b"\0"
    elif value.startswith(b"B") and int.from_bytes(value[2:6], "little") == length:
        taken = np.frombuffer(value, NUMBER_FORMATS[value[1]], offset=6)[part]
        record.tags[tag] = value[:2] + struct.pack("<i", len(taken)) + taken.tobytes()
