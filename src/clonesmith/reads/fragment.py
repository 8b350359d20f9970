"""A fragment's records by read, and the fields in which they describe each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from clonesmith.formats.genome import CONTIG_SHIFT, UNPLACED, Contigs
from clonesmith.reads import flags
from clonesmith.reads.record import (
    CLIPS,
    DELETION,
    INSERTION,
    MATCH,
    ON_QUERY,
    SOFT_CLIP,
    Cigar,
    Record,
    cigar_text,
)

LONG_READ = 600  # bases; longer unpaired reads are whole molecules, not a fixed number of cycles


def is_part(record: Record) -> bool:
    """Whether a record places some of its read. `bwa mem -M` flags such parts as secondary."""
    return record.mapped and (not record.flag & flags.SECONDARY or b"SA" in record.tags)


@dataclass(slots=True)
class Read:
    """One end of a fragment. `primary` is None if the file lacks it."""

    end: int  # its FIRST and SECOND flags
    primary: Record | None
    others: list[Record] = field(default_factory=list)
    moved_from: Record | None = None  # the primary as it was, if the read has been realigned

    @property
    def records(self) -> list[Record]:
        return [self.primary, *self.others] if self.primary else self.others


def is_long(record: Record) -> bool:
    return not record.flag & flags.PAIRED and len(record.bases) > LONG_READ


def group_reads(records: Sequence[Record]) -> list[Read]:
    """A primary that the file has twice makes two reads."""
    ends = flags.FIRST | flags.SECOND
    reads = [Read(record.flag & ends, record) for record in records if not record.flag & flags.NOT_PRIMARY]
    for record in records:
        if record.flag & flags.NOT_PRIMARY:
            if not any(read.end == record.flag & ends for read in reads):
                reads.append(Read(record.flag & ends, None))
            next(read for read in reads if read.end == record.flag & ends).others.append(record)
    return reads


def _split_name(record: Record, contigs: Contigs) -> str:
    return "{},{},{},".format(*contigs.locate(record.start), "-" if record.reverse else "+")


def link_parts(parts: Sequence[Record], distances: Sequence[int], contigs: Contigs) -> None:
    """Give each part of a read an SA tag for the others."""
    entries = []
    for part, distance in zip(parts, distances, strict=True):
        left, right = part.clips()
        aligned = [step for step in part.cigar if step[0] not in CLIPS]
        cigar = [step for step in ((SOFT_CLIP, left), *aligned, (SOFT_CLIP, right)) if step[1]]
        text = cigar_text(_outline(cigar, part.end - part.start) if is_long(parts[0]) else cigar)
        entries.append(f"{_split_name(part, contigs)}{text},{part.mapq},{distance};")
    for number, part in enumerate(parts):
        if len(parts) == 1:
            part.tags.pop(b"SA", None)
        else:
            part.tags[b"SA"] = b"Z" + "".join(entries[:number] + entries[number + 1 :]).encode() + b"\0"


def _outline(cigar: Cigar, span: int) -> Cigar:
    """The short form that minimap2 writes in SA: the clips, one match and the net gap."""
    bases = sum(length for operation, length in cigar if operation in ON_QUERY and operation != SOFT_CLIP)
    gap = (INSERTION if bases > span else DELETION, abs(bases - span))
    left, right = ([step] if step[0] == SOFT_CLIP else [] for step in (cigar[0], cigar[-1]))
    return [step for step in (*left, (MATCH, min(bases, span)), gap, *right) if step[1]]


def restate_distance(read: Read, part: Record, distance: int, contigs: Contigs) -> None:
    """Put a part's new NM in the SA tags of the read's other records."""
    name = _split_name(part, contigs)
    for record in read.records:
        if record is not part and b"SA" in record.tags:
            entries = record.text(b"SA").split(";")
            restated = [
                f"{each.rsplit(',', 1)[0]},{distance}" if each.startswith(name) else each for each in entries
            ]
            record.update_text(b"SA", ";".join(restated))


def _five_prime(record: Record) -> int:
    return record.end - 1 if record.reverse else record.start


def fix_mates(reads: Sequence[Read], longest_insert: int) -> None:
    """After realignment, make the mate fields, TLEN and the pair flags true again, as bwa sets them."""
    pairs = [
        (read, next((other.primary for other in reads if other.end != read.end and other.primary), None))
        for read in reads
        if read.primary and read.primary.flag & flags.PAIRED
    ]
    for read, mate in pairs:
        if read.primary and not read.primary.mapped:  # it sorts with its mate
            read.primary.start = (
                read.primary.start if mate is None else mate.start if mate.mapped else UNPLACED
            )
    for read, mate in pairs:
        assert read.primary is not None
        if mate is None:
            _follow_absent_mate(read, read.primary, longest_insert)
            continue
        insert = _insert(read.primary, mate)
        facing = read.primary.reverse != mate.reverse and insert and (insert < 0) == read.primary.reverse
        proper = facing and abs(insert) <= max(longest_insert, abs(read.primary.tlen) + 50)
        state = (flags.PROPER if proper else 0) | (flags.MATE_REVERSE if mate.reverse else 0)
        for record in read.records:
            record.flag &= state | ~flags.PROPER
            record.flag &= ~(flags.MATE_REVERSE | flags.MATE_UNMAPPED)
            record.flag |= state & flags.MATE_REVERSE | (0 if mate.mapped else flags.MATE_UNMAPPED)
            record.mate_start, record.tlen = mate.start, _insert(record, mate)
            record.update_number(b"MQ", mate.mapq)
            record.update_text(b"MC", cigar_text(mate.cigar))
            if not mate.mapped:
                record.tags.pop(b"MC", None)


def _insert(record: Record, mate: Record) -> int:
    if not (record.mapped and mate.mapped) or record.start >> CONTIG_SHIFT != mate.start >> CONTIG_SHIFT:
        return 0
    distance = _five_prime(mate) - _five_prime(record)
    return distance + (distance > 0) - (distance < 0)


def _follow_absent_mate(read: Read, primary: Record, longest_insert: int) -> None:
    """The mate stays where the file says it is, and TLEN moves with this read's end."""
    if read.moved_from is None:
        return
    shift = _five_prime(primary) - _five_prime(read.moved_from)
    same_contig = primary.mapped and primary.start >> CONTIG_SHIFT == read.moved_from.start >> CONTIG_SHIFT
    for record in read.records:
        if record.flag & flags.MATE_UNMAPPED:
            record.mate_start = primary.start
        record.tlen = read.moved_from.tlen - shift if same_contig and read.moved_from.tlen else 0
        if not same_contig or primary.reverse != read.moved_from.reverse or abs(shift) > longest_insert:
            record.flag &= ~flags.PROPER
