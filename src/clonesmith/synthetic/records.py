"""Read pairs as BAM records, encoded a batch at a time."""

import struct
from dataclasses import dataclass

import numpy as np

from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK
from clonesmith.synthetic.alignment import Alignments

READ_GROUP = "rg1"
MAPPING_QUALITY = 60
NAME = b"syn%010x"
_NAME_SIZE = len(NAME % 0) + 1
_CORE = np.dtype(
    [
        *((field, "<i4") for field in ("size", "contig", "position")),
        *((field, "u1") for field in ("name_size", "mapping_quality")),
        *((field, "<u2") for field in ("bin", "operations", "flag")),
        *((field, "<i4") for field in ("length", "mate_contig", "mate_position", "template")),
        ("name", f"S{_NAME_SIZE}"),
    ]
)
_NIBBLES = bytes.maketrans(b"ACGT", bytes([1, 2, 4, 8]))
_GROUP_TAG = b"RGZ%b\0" % READ_GROUP.encode()


@dataclass(frozen=True, slots=True)
class Pairs:
    """A row for each read: the n left reads of n pairs, and then their mates."""

    names: list[bytes]  # one for each pair
    bases: np.ndarray
    qualities: np.ndarray
    second: np.ndarray
    reverse: np.ndarray
    duplicate: np.ndarray
    unmapped: np.ndarray


def encode_pairs(
    pairs: Pairs, found: Alignments, window_start: int, next_best: np.ndarray
) -> tuple[np.ndarray, list[bytes]]:
    """Each record's position and bytes, for pairs of which at least one read is mapped."""
    count, length = pairs.bases.shape
    mates = np.roll(np.arange(count), count // 2)
    lost, mate_lost = pairs.unmapped, pairs.unmapped[mates]
    starts = np.where(lost, found.starts[mates], found.starts) + (window_start & POSITION_MASK)
    ends = starts + np.where(lost, 1, found.ends - found.starts)
    five_prime = np.where(pairs.reverse, ends, starts)
    core = _core(pairs)
    core["contig"] = core["mate_contig"] = window_start >> CONTIG_SHIFT
    core["position"], core["mate_position"] = starts, starts[mates]
    core["mapping_quality"] = MAPPING_QUALITY * ~lost
    core["bin"] = _bins(starts, ends - 1)
    core["template"] = (five_prime[mates] - five_prime) * ~(lost | mate_lost)

    cigars, mate_tags = [struct.pack("<I", length << 4)] * count, [_mate_tags(f"{length}M")] * count
    for row, cigar in found.cigars.items():
        cigars[row] = struct.pack(f"<{len(cigar)}I", *(size << 4 | "MIDNS".index(op) for size, op in cigar))
        mate_tags[mates[row]] = _mate_tags("".join(f"{size}{op}" for size, op in cigar))
    for row in np.flatnonzero(lost).tolist():
        cigars[row], mate_tags[mates[row]] = b"", b""
    columns = (found.edits.clip(max=255), found.scores.clip(0), next_best)
    template = b"NMC%cMDZ%b\0%bAS" + (b"C%c" if length < 256 else b"S%c%c") + b"XSC%c" + _GROUP_TAG
    scores = (
        [columns[1].tolist()] if length < 256 else [(columns[1] & 255).tolist(), (columns[1] >> 8).tolist()]
    )
    fields = zip(columns[0].tolist(), found.differences, mate_tags, *scores, columns[2].tolist(), strict=True)
    tags = list(map(template.__mod__, fields))
    for row in np.flatnonzero(lost).tolist():
        tags[row] = mate_tags[row] + b"ASC\0XSC\0" + _GROUP_TAG
    return starts, _join(core, cigars, pairs, tags)


def encode_unmapped(pairs: Pairs) -> list[bytes]:
    """Pairs with no place, each read beside its mate."""
    core = _core(pairs)
    for field in ("contig", "mate_contig", "position", "mate_position"):
        core[field] = -1
    core["bin"] = 4680
    records = _join(core, [b""] * len(core), pairs, [b"ASC\0XSC\0" + _GROUP_TAG] * len(core))
    return [records[row] for row in np.arange(len(core)).reshape(2, -1).T.ravel()]


def _mate_tags(cigar: str) -> bytes:
    return b"MCZ%b\0MQC%c" % (cigar.encode(), MAPPING_QUALITY)


def _core(pairs: Pairs) -> np.ndarray:
    half = len(pairs.names)
    lost, mate_lost = pairs.unmapped, np.roll(pairs.unmapped, half)
    reverse = pairs.reverse & ~lost
    core = np.zeros(2 * half, _CORE)
    core["name"], core["name_size"], core["length"] = pairs.names * 2, _NAME_SIZE, pairs.bases.shape[1]
    core["flag"] = (
        0x1
        | 0x2 * ~(lost | mate_lost)
        | 0x4 * lost
        | 0x8 * mate_lost
        | 0x10 * reverse
        | 0x20 * np.roll(reverse, half)
        | np.where(pairs.second, 0x80, 0x40)
        | 0x400 * pairs.duplicate
    )
    return core


def _bins(firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """The smallest bin of the BAM index that holds each span."""
    bins = np.zeros(len(firsts), np.int64)
    for shift, first_bin in ((26, 1), (23, 9), (20, 73), (17, 585), (14, 4681)):
        bins = np.where(firsts >> shift == lasts >> shift, first_bin + (firsts >> shift), bins)
    return bins


def _join(core: np.ndarray, cigars: list[bytes], pairs: Pairs, tags: list[bytes]) -> list[bytes]:
    count, length = pairs.bases.shape
    nibbles = np.frombuffer(pairs.bases.tobytes().translate(_NIBBLES), np.uint8).reshape(count, length)
    packed = nibbles[:, ::2] << 4
    packed[:, : length // 2] |= nibbles[:, 1::2]
    body = np.hstack([packed, pairs.qualities])
    cigar_sizes, tag_sizes = (np.fromiter(map(len, part), np.int64, count) for part in (cigars, tags))
    core["operations"] = cigar_sizes // 4
    core["size"] = _CORE.itemsize - 4 + cigar_sizes + body.shape[1] + tag_sizes
    cores, bodies = core.view(f"V{_CORE.itemsize}").tolist(), body.view(f"V{body.shape[1]}").ravel().tolist()
    return list(map(b"".join, zip(cores, cigars, bodies, tags, strict=True)))
