"""The loops over raw BAM records, compiled by Cython.

`find_offsets` checks that every record's parts lie inside it; the other functions trust its offsets.
A test like `byte in b"AB"`, or a literal beyond 31 bits, would call Python: `cython --annotate` shows such lines.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.string import memchr, memcmp, memcpy

Bytes: Any = cython.typedef(cython.const[cython.uchar][::1])
Integers: Any = cython.typedef(cython.const[cython.longlong][::1])
WritableBytes: Any = cython.typedef(cython.uchar[::1])
WritableIntegers: Any = cython.typedef(cython.longlong[::1])
WritableCounts: Any = cython.typedef(cython.uint[::1])
Table: Any = cython.typedef(cython.longlong[:, ::1])
Pointer: Any = cython.typedef(cython.pointer[cython.const[cython.uchar]])
Long: Any = cython.typedef(cython.longlong)
Hash: Any = cython.typedef(cython.ulonglong)

_FIXED = cython.declare(Long, 36)  # bytes before the read name, the length field included
_AHEAD = cython.declare(Long, 4096)
_UNPLACED = cython.declare(Long, 1 << 60)
_ON_QUERY = cython.declare(Long, 0b110010011)  # bit n: does CIGAR operation n consume it?
_ON_REFERENCE = cython.declare(Long, 0b110001101)
_BASES = cython.declare(cython.p_const_char, b"=ACMGRSVTWYHKDBN")
_COMPLEMENTS = cython.declare(cython.p_const_char, b"=TGKCYSBAWRDMHVN")
_LONGEST_INSERT = cython.declare(Long, 10_000)
LONGEST_INSERT = _LONGEST_INSERT


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _int32(at: Pointer) -> Long:
    value: cython.int = 0
    memcpy(cython.address(value), at, 4)
    return value


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _uint16(at: Pointer) -> Long:
    return at[0] | at[1] << 8


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _place(at: Pointer) -> Long:
    return _UNPLACED if _int32(at) < 0 else _int32(at) << 32 | max(_int32(at + 4), 0)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _sequence(record: Pointer) -> Pointer:
    return record + _FIXED + record[12] + 4 * _uint16(record + 16)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _hash(text: Pointer, length: Long) -> Long:
    state: Hash = length
    word: Hash = 0
    while length > 0:
        if length >= 8:
            memcpy(cython.address(word), text, 8)
        else:
            word = 0
            memcpy(cython.address(word), text, length)
        state = (state ^ word) * cython.cast(Hash, 0x5851F42D4C957F2D)
        state ^= state >> 29
        text += 8
        length -= 8
    return state


@cython.cfunc
@cython.exceptval(check=False)
def _well_formed(record: Pointer, contigs: Long) -> cython.bint:
    length: Long = _int32(record + 20)
    return (
        -1 <= _int32(record + 4) < contigs
        and -1 <= _int32(record + 24) < contigs
        and _int32(record + 8) >= -1
        and record[12] > 0
        and length >= 0
        and _sequence(record) - record + (length + 1) // 2 + length <= 4 + _int32(record)
    )


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _first_tag(record: Pointer) -> Pointer:
    return _sequence(record) + (_int32(record + 20) + 1) // 2 + _int32(record + 20)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _width(kind: cython.uchar) -> Long:
    if kind in (ord("A"), ord("c"), ord("C")):
        return 1
    return 2 if kind in (ord("s"), ord("S")) else 4 if kind in (ord("i"), ord("I"), ord("f")) else 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _tag_size(tag: Pointer, room: Long) -> Long:
    """The bytes that a tag takes, or 0 if it is malformed."""
    size: Long = 0
    if room < 4:
        return 0
    if _width(tag[2]):
        size = 3 + _width(tag[2])
    elif tag[2] in (ord("Z"), ord("H")):
        end: Pointer = cython.cast(Pointer, memchr(tag + 3, 0, room - 3))
        size = end - tag + 1 if end else 0
    elif tag[2] == ord("B") and room >= 8 and _width(tag[3]) and _int32(tag + 4) >= 0:
        size = 8 + _width(tag[3]) * _int32(tag + 4)
    return size if size <= room else 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _cigar(record: Pointer, count: cython.p_longlong) -> Pointer:
    """The operations, which are in the CG tag when there are too many for their field."""
    cigar: Pointer = record + _FIXED + record[12]
    count[0] = 0 if _uint16(record + 18) & 4 else _uint16(record + 16)
    if count[0] == 2 and _int32(cigar) == _int32(record + 20) << 4 | 4:
        tag: Pointer = _first_tag(record)
        size: Long = _tag_size(tag, record + 4 + _int32(record) - tag)
        while size:
            if size >= 8 and memcmp(tag, cython.cast(cython.p_const_char, b"CGBI"), 4) == 0:
                count[0] = _int32(tag + 4)
                return tag + 8
            tag += size
            size = _tag_size(tag, record + 4 + _int32(record) - tag)
    return cigar


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _operation_length(operation: Pointer) -> Long:
    return cython.cast(cython.uint, _int32(operation)) >> 4


def find_offsets(data: Bytes, contigs: Long) -> np.ndarray:
    """Where each record starts, and where the last one ends; ValueError unless they fill `data` exactly."""
    result = np.empty(data.shape[0] // _FIXED + 1, np.int64)
    offsets: WritableIntegers = result
    at: Long = 0
    count: Long = 0
    line: Long
    while at + _FIXED <= data.shape[0] and _well_formed(cython.address(data[at]), contigs):
        # Each record says where the next is, so unasked the memory would be fetched one record at a time.
        for line in range(at + _AHEAD, min(at + _AHEAD + 384, data.shape[0]), 64):
            prefetch(cython.address(data[line]))  # type: ignore[name-defined]  # noqa: F821
        offsets[count] = at
        count += 1
        at += 4 + _int32(cython.address(data[at]))
    if at != data.shape[0]:
        raise ValueError("malformed record")
    offsets[count] = at
    return result[: count + 1]


def find_boundary(data: Bytes, contigs: Long) -> Long:
    """The first offset from which well-formed, named records follow on to the end of `data`, or -1."""
    start: Long
    for start in range(data.shape[0]):
        at: Long = start
        named: Long = 0
        while at + _FIXED + 256 <= data.shape[0]:
            record: Pointer = cython.address(data[at])
            if not _well_formed(record, contigs) or not 33 <= record[_FIXED] <= 126:
                break
            if memchr(record + _FIXED, 0, record[12]) != record + _FIXED + record[12] - 1:
                break
            named += 1
            at += 4 + _int32(record)
        else:
            if named >= 2:
                return start
    return -1


def scan(data: Bytes, offsets: Integers) -> np.ndarray:
    """Rows of flag, start, end, left clip, right clip, mate's start, insert, name hash and locus.

    ValueError if a CIGAR has an unknown operation, or is of another length than its bases.
    """
    result = np.empty((9, offsets.shape[0] - 1), np.int64)
    table: Table = result
    operations: Long = 0
    row: Long
    step: Long
    for row in range(offsets.shape[0] - 1):
        record: Pointer = cython.address(data[offsets[row]])
        cigar: Pointer = _cigar(record, cython.address(operations))
        span: Long = 0
        left: Long = 0
        right: Long = 0
        bases: Long = 0
        for step in range(operations):
            kind: Long = cigar[4 * step] & 15
            if kind > 8:
                raise ValueError("unknown CIGAR operation")
            bases += _operation_length(cigar + 4 * step) * (_ON_QUERY >> kind & 1)
            if _ON_REFERENCE >> kind & 1:
                span += _operation_length(cigar + 4 * step)
            elif kind in (4, 5) and span:
                right += _operation_length(cigar + 4 * step)
            elif kind in (4, 5):
                left += _operation_length(cigar + 4 * step)
        if operations and _int32(record + 20) and bases != _int32(record + 20):
            raise ValueError("a CIGAR does not fit its bases")
        flag: Long = _uint16(record + 18)
        start: Long = _place(record + 4)
        mate: Long = _place(record + 24)
        insert: Long = max(_int32(record + 32), -_int32(record + 32))
        if (
            flag & 0xF != 3
            or insert > _LONGEST_INSERT
            or not -_LONGEST_INSERT <= mate - start <= _LONGEST_INSERT
        ):
            insert = 0  # only a proper pair has one
        table[0, row] = flag
        table[1, row] = start
        table[2, row] = start + max(span, 1)
        table[3, row] = left
        table[4, row] = right
        table[5, row] = mate
        table[6, row] = insert
        table[7, row] = _hash(record + _FIXED, record[12] - 1)
        table[8, row] = min(start, mate) + insert // 2 if insert else start if flag & 1 else start + span // 2
    return result


def scan_tags(data: Bytes, offsets: Integers) -> np.ndarray:
    """Rows of RG hash, MI hash and whether SA is there; 0 for an absent tag. ValueError if one is malformed."""
    result = np.zeros((3, offsets.shape[0] - 1), np.int64)
    table: Table = result
    row: Long
    for row in range(offsets.shape[0] - 1):
        record: Pointer = cython.address(data[offsets[row]])
        end: Pointer = record + 4 + _int32(record)
        tag: Pointer = _first_tag(record)
        while tag < end:
            size: Long = _tag_size(tag, end - tag)
            if not size:
                raise ValueError("malformed tag")
            if tag[0] == ord("R") and tag[1] == ord("G"):
                table[0, row] = _hash(tag + 3, size - 4)
            elif tag[0] == ord("M") and tag[1] == ord("I"):
                duplex: cython.bint = (
                    size > 6 and tag[size - 3] == ord("/") and tag[size - 2] in (ord("A"), ord("B"))
                )
                table[1, row] = _hash(tag + 2, size - (5 if duplex else 3 if tag[2] == ord("Z") else 2))
            elif tag[0] == ord("S") and tag[1] == ord("A"):
                table[2, row] = 1
            tag += size
    return result


def hash_text(text: str) -> int:
    """The hash that `scan` and `scan_tags` give a name."""
    encoded: bytes = text.encode(errors="surrogateescape")
    return _hash(encoded, len(encoded))


def gather(data: Bytes, starts: Integers, sizes: Integers, output: WritableBytes) -> None:
    """Copy records end to end."""
    at: Long = 0
    row: Long
    for row in range(starts.shape[0]):
        memcpy(cython.address(output[at]), cython.address(data[starts[row]]), sizes[row])
        at += sizes[row]


def add_coverage(data: Bytes, starts: Integers, origins: Integers, shift: Long, bins: WritableCounts) -> None:
    """Add each record's aligned bases to bins of 2**shift; `origins` are its first base's, counted from bin 0."""
    operations: Long = 0
    row: Long
    step: Long
    for row in range(starts.shape[0]):
        cigar: Pointer = _cigar(cython.address(data[starts[row]]), cython.address(operations))
        at: Long = origins[row]
        for step in range(operations):
            kind: Long = cigar[4 * step] & 15
            if _ON_REFERENCE >> kind & 1:
                end: Long = at + _operation_length(cigar + 4 * step)
                while at < end and _ON_QUERY >> kind & 1:
                    stop: Long = min(end, (at >> shift) + 1 << shift)
                    bins[at >> shift] += stop - at
                    at = stop
                at = end


@cython.cfunc
@cython.exceptval(check=False)
def _query_index(record: Pointer, place: Long) -> Long:
    """The read's base that is aligned to `place`, or -1."""
    operations: Long = 0
    cigar: Pointer = _cigar(record, cython.address(operations))
    ahead: Long = place - _place(record + 4)
    index: Long = 0
    step: Long
    for step in range(operations):
        kind: Long = cigar[4 * step] & 15
        length: Long = _operation_length(cigar + 4 * step)
        if _ON_REFERENCE >> kind & 1:
            if ahead < length:
                return index + ahead if ahead >= 0 and _ON_QUERY >> kind & 1 else -1
            ahead -= length
        if _ON_QUERY >> kind & 1:
            index += length
    return -1


@cython.cfunc
@cython.exceptval(check=False)
def _reads_as(record: Pointer, index: Long, allele: Pointer, length: Long) -> cython.bint:
    sequence: Pointer = _sequence(record)
    step: Long
    for step in range(length):
        if _BASES[sequence[(index + step) // 2] >> (0 if (index + step) & 1 else 4) & 15] != allele[step]:
            return False
    return True


def observe(data: Bytes, starts: Integers, sites: Integers, windows: Table, alleles: Bytes) -> np.ndarray:
    """Compare records with sites, pair by pair: the base quality, negative for the second allele, or 0.

    A row of `windows` holds a site's first and last place, then where its two alleles start and end in `alleles`.
    The comparison starts from the end of the window that has more of the read behind it, so it does not
    depend on how the aligner drew an indel, and it abstains unless the read is long enough for either allele.
    """
    result = np.zeros(starts.shape[0], np.int64)
    evidence: WritableIntegers = result
    row: Long
    for row in range(starts.shape[0]):
        record: Pointer = cython.address(data[starts[row]])
        site: Long = sites[row]
        length: Long = _int32(record + 20)
        one: Long = windows[site, 3] - windows[site, 2]
        two: Long = windows[site, 4] - windows[site, 3]
        left: Long = _query_index(record, windows[site, 0])
        right: Long = left if windows[site, 0] == windows[site, 1] else _query_index(record, windows[site, 1])
        from_left: cython.bint = left >= 0 and (right < 0 or left >= length - 1 - right)
        first: Long = left if from_left else right + 1 - max(one, two)
        if first < 0 or first + max(one, two) > length:
            continue
        quality: Long = _sequence(record)[(length + 1) // 2 + first]
        quality = 10 if quality == 255 else min(quality, 40 if one == two else 20)
        if _reads_as(
            record, left if from_left else right + 1 - one, cython.address(alleles[windows[site, 2]]), one
        ):
            evidence[row] += quality
        if _reads_as(
            record, left if from_left else right + 1 - two, cython.address(alleles[windows[site, 3]]), two
        ):
            evidence[row] -= quality
    return result


def count_differences(
    data: Bytes, starts: Integers, which: Integers, windows: Table, bases: Bytes
) -> np.ndarray:
    """Compare records with windows, pair by pair. For each of `bases`: its reads, and those that differ there.

    A row of `windows` holds a start and an end place, then where its reference lies in `bases`. An insertion or a
    deletion counts at the base before it.
    """
    result = np.zeros((2, bases.shape[0]), np.int64)
    counts: Table = result
    operations: Long = 0
    row: Long
    step: Long
    place: Long
    for row in range(starts.shape[0]):
        record: Pointer = cython.address(data[starts[row]])
        cigar: Pointer = _cigar(record, cython.address(operations))
        sequence: Pointer = _sequence(record)
        size: Long = _int32(record + 20)
        low: Long = windows[which[row], 0]
        high: Long = windows[which[row], 1]
        shift: Long = windows[which[row], 2] - low
        at: Long = _place(record + 4)
        index: Long = 0
        for step in range(operations):
            kind: Long = cigar[4 * step] & 15
            length: Long = _operation_length(cigar + 4 * step)
            if kind in (0, 7, 8) and index + length <= size:
                for place in range(max(at, low), min(at + length, high)):
                    own: Long = index + place - at
                    counts[0, place + shift] += 1
                    if _BASES[sequence[own >> 1] >> (0 if own & 1 else 4) & 15] != bases[place + shift]:
                        counts[1, place + shift] += sequence[(size + 1) // 2 + own] >= 5  # its quality
            elif kind in (1, 2) and low < at <= high:
                counts[1, at - 1 + shift] += 1
            at += length * (_ON_REFERENCE >> kind & 1)
            index += length * (_ON_QUERY >> kind & 1)
    return result


@cython.cfunc
@cython.exceptval(check=False)
def _spell_tag(tag: Pointer, size: Long, out: cython.p_uchar) -> Long:
    """Write a text or an array of bytes as SAM does, after a tab; return its length, which is 0 for other types."""
    at: Long = 6
    item: Long
    if tag[2] == ord("Z"):
        memcpy(out + at, tag + 3, size - 4)
        at += size - 4
    elif tag[2] == ord("B") and tag[3] == ord("C"):
        out[at] = ord("C")
        at += 1
        for item in range(8, size):
            out[at] = ord(",")
            at += 2 + (tag[item] > 9) + (tag[item] > 99)
            if tag[item] > 99:
                out[at - 3] = ord("0") + tag[item] // 100
            if tag[item] > 9:
                out[at - 2] = ord("0") + tag[item] // 10 % 10
            out[at - 1] = ord("0") + tag[item] % 10
    else:
        return 0
    out[0], out[1], out[2], out[3], out[4], out[5] = ord("\t"), tag[0], tag[1], ord(":"), tag[2], ord(":")
    return at


def as_fastq(data: Bytes, starts: Integers, carried: Bytes) -> np.ndarray:
    """The records in sequencing orientation. After a name come those of its tags whose two letters are in `carried`."""
    room: Long = 1
    row: Long
    step: Long
    for row in range(starts.shape[0]):
        room += 4 * (4 + _int32(cython.address(data[starts[row]])))  # no byte takes more than ",255" does
    result = np.empty(room, np.uint8)
    text: WritableBytes = result
    out: cython.p_uchar = cython.address(text[0])
    for row in range(starts.shape[0]):
        record: Pointer = cython.address(data[starts[row]])
        out[0] = ord("@")
        memcpy(out + 1, record + _FIXED, record[12] - 1)
        out += record[12]
        tag: Pointer = _first_tag(record)
        size: Long = _tag_size(tag, record + 4 + _int32(record) - tag)
        while size:
            for step in range(0, carried.shape[0] - 1, 2):
                if tag[0] == carried[step] and tag[1] == carried[step + 1]:
                    out += _spell_tag(tag, size, out)
                    break
            tag += size
            size = _tag_size(tag, record + 4 + _int32(record) - tag)
        length: Long = _int32(record + 20)
        sequence: Pointer = _sequence(record)
        qualities: Pointer = sequence + (length + 1) // 2
        reverse: cython.bint = _uint16(record + 18) & 16
        letters: cython.p_const_char = _COMPLEMENTS if reverse else _BASES
        for step in range(length):
            cycle: Long = length - 1 - step if reverse else step
            out[1 + cycle] = letters[sequence[step >> 1] >> (0 if step & 1 else 4) & 15]
            out[4 + length + cycle] = 33 + (33 if qualities[0] == 255 else qualities[step])  # as samtools
        out[0] = out[length + 1] = out[length + 3] = out[2 * length + 4] = ord("\n")
        out[length + 2] = ord("+")
        out += 2 * length + 5
    return result[: out - cython.address(text[0])]


def number_groups(keys: Integers) -> tuple[np.ndarray, np.ndarray]:
    """Number equal keys alike, in order of appearance: each key's group, and each group's first row."""
    bits: Long = int(keys.shape[0]).bit_length() + 1
    slots: WritableCounts = np.zeros(1 << bits, np.uint32)  # a group's number plus one
    group_array, first_array = np.empty(keys.shape[0], np.int64), np.empty(keys.shape[0], np.int64)
    groups: WritableIntegers = group_array
    firsts: WritableIntegers = first_array
    count: Long = 0
    row: Long
    for row in range(keys.shape[0]):
        slot: Long = cython.cast(Hash, keys[row]) * cython.cast(Hash, 0x5851F42D4C957F2D) >> 64 - bits
        while slots[slot] and keys[firsts[slots[slot] - 1]] != keys[row]:
            slot = slot + 1 if slot + 1 < slots.shape[0] else 0
        if not slots[slot]:
            firsts[count] = row
            count += 1
            slots[slot] = count
        groups[row] = slots[slot] - 1
    return group_array, first_array[:count]
