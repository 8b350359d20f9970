"""Tags that hold other alignments of a read: bwa's alternatives (XA), and earlier ones (OA, OC and OP)."""

import re
from collections.abc import Sequence

from clonesmith.formats.genome import Contigs, place_of
from clonesmith.formats.reference import Reference, reverse_complement
from clonesmith.reads.comparison import Comparison, as_matches
from clonesmith.reads.record import (
    CLIPS,
    HARD_CLIP,
    ON_QUERY,
    SOFT_CLIP,
    Record,
    cigar_text,
    parse_cigar,
    reference_length,
)

_CIGAR = r"(?P<cigar>(?:\d+[MIDNSHP=X])+)"
_ALTERNATIVE = re.compile(rf"(?P<contig>[^,;]+),(?P<strand>[+-])(?P<position>\d+),{_CIGAR},(?P<NM>\d+);")
_EARLIER = re.compile(rf"(?P<contig>[^,;]+),(?P<position>\d+),(?P<strand>[+-]),{_CIGAR},\d+,(?P<NM>\d*);")
_SLACK = 50  # round an alternative, for the bases that a deletion brings into the read


def restate_placements(record: Record, original: Record, distance: int, reference: Reference) -> None:
    """For a mapped record with new bases and `distance` as its NM. If it has moved, XA is left to the caller."""
    if record.tags.keys().isdisjoint((b"XA", b"OA", b"OC", b"OP")):
        return
    if _anchor(record) == _anchor(original) and as_matches(record.cigar) == as_matches(original.cigar):
        _recount(b"XA", _ALTERNATIVE, record, original, reference)
        _recount(b"OA", _EARLIER, record, original, reference)
        return
    # The earlier aligner never saw these bases, so the one alignment known to fit them stands in for its.
    contig, position = reference.contigs.locate(record.start)
    cigar = cigar_text(record.cigar)
    entry = f"{contig},{position},{'+-'[record.reverse]},{cigar},{record.mapq}"
    if earlier := record.text(b"OA"):
        restated = _EARLIER.sub(lambda old: f"{entry},{distance if old['NM'] else ''};", earlier)
        record.update_text(b"OA", restated)
    if _anchor(record) != _anchor(original):  # else they still fit, and have no NM to go stale
        record.update_text(b"OC", cigar)
        record.update_number(b"OP", position)


def _anchor(record: Record) -> tuple[int, bool, int]:
    """The place of a read's first cycle, its strand and its length."""
    left, right = record.clips()
    return record.end + right if record.reverse else record.start - left, record.reverse, len(record.bases)


def _recount(
    tag: bytes, layout: re.Pattern[str], record: Record, original: Record, reference: Reference
) -> None:
    """Move each entry's NM by as much as the new bases move ours, which needs no base that is hard-clipped."""

    def recounted(entry: re.Match[str]) -> str:
        new, old = (_distance_at(entry, each, reference) for each in (record, original))
        if new is None or old is None or not entry["NM"]:
            return entry[0]
        return f"{entry[0].rpartition(',')[0]},{max(int(entry['NM']) + new - old, 0)};"

    if entries := record.text(tag):
        record.update_text(tag, layout.sub(recounted, entries))


def _distance_at(entry: re.Match[str], record: Record, reference: Reference) -> int | None:
    """None if the entry is on no known contig, or is of a read of another length."""
    left, right = record.hard_clips()
    bases = b"N" * left + record.bases + b"N" * right
    cigar = [(SOFT_CLIP if kind == HARD_CLIP else kind, size) for kind, size in parse_cigar(entry["cigar"])]
    contig = reference.contigs.find(entry["contig"])
    length = sum(size for kind, size in cigar if kind in ON_QUERY)
    if contig is None or length not in (len(bases), record.number(b"XC")):
        return None
    if (entry["strand"] == "-") != record.reverse:
        bases = reverse_complement(bases)
    placed = record.copy()
    placed.start, placed.cigar = place_of(contig, int(entry["position"])) - 1, cigar
    placed.bases = (
        bases[-length:] if entry["strand"] == "-" else bases[:length]
    )  # XC leaves out a poor 3' end
    placed.qualities = bytes(length)
    return Comparison(placed, reference).distance


def alternative_spans(record: Record, contigs: Contigs) -> list[tuple[int, int]]:
    """The reference round each alternative, where the read may align again once it has new bases."""
    spans = []
    for entry in _ALTERNATIVE.finditer(record.text(b"XA")):
        if (contig := contigs.find(entry["contig"])) is not None:
            cigar, (first, last) = parse_cigar(entry["cigar"]), contigs.span(contig)
            reach = _SLACK + sum(size for kind, size in cigar if kind in CLIPS)
            start = first + int(entry["position"]) - 1
            if start < last:
                spans.append((max(start - reach, first), min(start + reference_length(cigar) + reach, last)))
    return spans


def list_alternatives(part: Record, candidates: Sequence[Record], reference: Reference) -> None:
    """Make XA the candidates that place most of this part's bases. With none it stays, as every tag must."""
    first, stop = _aligned_cycles(part)
    fitting = []
    for other in candidates:
        other_first, other_stop = _aligned_cycles(other)
        if 2 * (min(stop, other_stop) - max(first, other_first)) >= stop - first:
            fitting.append(other)
    # `bwa aln` also lists other gaps at the read's own place, which all come back as the part itself.
    elsewhere = [other for other in fitting if (other.start, other.reverse) != (part.start, part.reverse)]
    entries = []
    for other in elsewhere or fitting:
        contig, position = reference.contigs.locate(other.start)
        distance = Comparison(other, reference).distance
        entries.append(f"{contig},{'+-'[other.reverse]}{position},{cigar_text(other.cigar)},{distance};")
    if entries:
        part.update_text(b"XA", "".join(dict.fromkeys(entries)))


def _aligned_cycles(record: Record) -> tuple[int, int]:
    before, after = record.clips()[:: -1 if record.reverse else 1]
    return before, len(record.bases) + sum(record.hard_clips()) - after
