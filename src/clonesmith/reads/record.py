"""One BAM record, decoded so that it encodes back to the same bytes: tag order and types are kept."""

import re
import struct
from array import array

from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK, UNPLACED
from clonesmith.reads import flags

MATCH, INSERTION, DELETION, SKIP, SOFT_CLIP, HARD_CLIP, PADDING, EQUAL, DIFFERENT = range(9)
ALIGNED = (MATCH, EQUAL, DIFFERENT)
ON_QUERY = (*ALIGNED, INSERTION, SOFT_CLIP)
ON_REFERENCE = (*ALIGNED, DELETION, SKIP)
CLIPS = (SOFT_CLIP, HARD_CLIP)
Cigar = list[tuple[int, int]]  # (operation, length)

_FIXED = struct.Struct("<iiiBBHHHiiii")
_HEX, _BASES = b"0123456789abcdef", b"=ACMGRSVTWYHKDBN"
_TO_BASES, _TO_HEX = bytes.maketrans(_HEX, _BASES), bytes.maketrans(_BASES, _HEX)
_TAG = re.compile(rb"(..)([AcC].|[sS]..|[iIf]....|[ZH][^\0]*\0|B.....)", re.DOTALL)
NUMBER_FORMATS = dict(zip(b"cCsSiIf", "bBhHiIf", strict=True))


def _place(contig: int, position: int) -> int:
    return UNPLACED if contig < 0 else contig << CONTIG_SHIFT | max(position, 0)


def _contig_and_position(place: int) -> tuple[int, int]:
    return (-1, -1) if place >= UNPLACED else (place >> CONTIG_SHIFT, place & POSITION_MASK)


def cigar_text(cigar: Cigar) -> str:
    return "".join(f"{length}{'MIDNSHP=X'[operation]}" for operation, length in cigar) or "*"


def parse_cigar(text: str) -> Cigar:
    return [("MIDNSHP=X".index(letter), int(length)) for length, letter in re.findall(r"(\d+)(\D)", text)]


def reference_length(cigar: Cigar) -> int:
    return sum(length for operation, length in cigar if operation in ON_REFERENCE)


class Record:
    """`start` and `mate_start` are places; `tags` maps each name to its type letter and raw value."""

    __slots__ = ("bases", "cigar", "flag", "mapq", "mate_start", "name", "qualities", "start", "tags", "tlen")

    def __init__(self, raw: bytes) -> None:
        (
            _,
            contig,
            position,
            name_size,
            mapq,
            _,
            operations,
            flag,
            length,
            mate_contig,
            mate_position,
            tlen,
        ) = _FIXED.unpack_from(raw)
        self.start, self.mate_start = _place(contig, position), _place(mate_contig, mate_position)
        self.mapq: int = mapq
        self.flag: int = flag
        self.tlen: int = tlen
        cigar_at = _FIXED.size + name_size
        bases_at = cigar_at + 4 * operations
        qualities_at = bases_at + (length + 1) // 2
        self.name = raw[_FIXED.size : cigar_at]
        self.bases = raw[bases_at:qualities_at].hex().encode().translate(_TO_BASES)[:length]
        self.qualities = raw[qualities_at : qualities_at + length]
        self.tags: dict[bytes, bytes] = {}
        at = qualities_at + length
        while found := _TAG.match(raw, at):
            name, value = found.groups()
            at = found.end()
            if value[0] == ord("B"):
                at += int.from_bytes(value[2:], "little") * struct.calcsize(NUMBER_FORMATS[value[1]])
                value = raw[found.start(2) : at]
            self.tags[name] = value
        codes = self.tags.pop(b"CG")[6:] if self.tags.get(b"CG", b"")[:2] == b"BI" else raw[cigar_at:bases_at]
        self.cigar: Cigar = [(code & 15, code >> 4) for code in array("I", codes)]

    def encode(self) -> bytes:
        contig, position = _contig_and_position(self.start)
        span = 0 if self.flag & flags.UNMAPPED else reference_length(self.cigar)
        codes, tags = array("I", [length << 4 | operation for operation, length in self.cigar]), self.tags
        if len(codes) > 0xFFFF:
            tags = tags | {b"CG": b"BI" + struct.pack("<i", len(codes)) + codes.tobytes()}
            codes = array("I", [len(self.bases) << 4 | SOFT_CLIP, span << 4 | SKIP])
        packed = bytes.fromhex((self.bases.translate(_TO_HEX) + b"0" * (len(self.bases) & 1)).decode())
        body = b"".join([self.name, codes, packed, self.qualities, *map(b"".join, tags.items())])
        fixed = _FIXED.pack(
            _FIXED.size - 4 + len(body),
            contig,
            position,
            len(self.name),
            self.mapq,
            _bin(position, position + max(span, 1) - 1),
            len(codes),
            self.flag,
            len(self.bases),
            *_contig_and_position(self.mate_start),
            self.tlen,
        )
        return fixed + body

    def copy(self) -> Record:
        twin = Record.__new__(Record)
        for name in self.__slots__:  # three times as fast as copy.copy
            setattr(twin, name, getattr(self, name))
        twin.tags = dict(self.tags)
        return twin

    @property
    def end(self) -> int:
        return self.start + reference_length(self.cigar)

    @property
    def reverse(self) -> bool:
        return bool(self.flag & flags.REVERSE)

    @property
    def mapped(self) -> bool:
        return not self.flag & flags.UNMAPPED and bool(self.cigar)

    def hard_clips(self) -> tuple[int, int]:
        left, right = (self.cigar[0], self.cigar[-1]) if self.cigar else ((MATCH, 0), (MATCH, 0))
        return left[1] * (left[0] == HARD_CLIP), right[1] * (right[0] == HARD_CLIP)

    def soft_clips(self) -> tuple[int, int]:
        inner = [step for step in self.cigar[:2] + self.cigar[2:][-2:] if step[0] != HARD_CLIP]
        left, right = (inner[0], inner[-1]) if inner else ((MATCH, 0), (MATCH, 0))
        return left[1] * (left[0] == SOFT_CLIP), right[1] * (right[0] == SOFT_CLIP)

    def clips(self) -> tuple[int, int]:
        """Hard and soft together."""
        hard, soft = self.hard_clips(), self.soft_clips()
        return hard[0] + soft[0], hard[1] + soft[1]

    def number(self, tag: bytes) -> float | None:
        value = self.tags.get(tag, b"Z")
        return struct.unpack(NUMBER_FORMATS[value[0]], value[1:])[0] if value[0] in NUMBER_FORMATS else None

    def text(self, tag: bytes) -> str:
        """Empty if the record has no such text tag."""
        value = self.tags.get(tag, b"")
        return value[1:-1].decode(errors="replace") if value.startswith(b"Z") else ""

    def update_number(self, tag: bytes, number: float) -> None:
        """Change a numeric tag if the record has it, in its own type unless the value does not fit."""
        if self.number(tag) is None:
            return
        for kind in self.tags[tag][:1] + b"Ssi":
            try:
                self.tags[tag] = bytes([kind]) + struct.pack(NUMBER_FORMATS[kind], number)
            except struct.error:
                continue
            return

    def update_text(self, tag: bytes, text: str) -> None:
        """Change a text tag if the record has it."""
        if tag in self.tags:
            self.tags[tag] = b"Z" + text.encode() + b"\0"


def _bin(first: int, last: int) -> int:
    for shift, lowest in ((14, 4681), (17, 585), (20, 73), (23, 9), (26, 1)):
        if first >> shift == last >> shift:
            return lowest + (first >> shift) & 0xFFFF
    return 0
