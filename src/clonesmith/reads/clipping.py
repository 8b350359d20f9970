"""Clips that a lab made after alignment, over primers or a mate's overlap. An edited read keeps them."""

from itertools import groupby

from clonesmith.formats.reference import Reference
from clonesmith.reads.fragment import is_long
from clonesmith.reads.record import ALIGNED, HARD_CLIP, ON_QUERY, ON_REFERENCE, SOFT_CLIP, Cigar, Record

_MISMATCH_COST = 4  # bwa's, in matches


def masked_ends(record: Record, reference: Reference) -> tuple[int, int]:
    """A short read's left and right soft clips, if they fit the reference too well to be the aligner's."""
    left, right = record.soft_clips()
    if not (left or right) or is_long(record):
        return 0, 0

    def masked(bases: bytes, start: int) -> int:
        wrong = sum(map(int.__ne__, bases, reference.fetch(start, start + len(bases)), strict=True))
        return len(bases) if len(bases) - wrong > _MISMATCH_COST * wrong else 0

    return (
        left and masked(record.bases[:left], record.start - left),
        right and masked(record.bases[-right:], record.end),
    )


def soft_clipped(start: int, cigar: Cigar, left: int, right: int) -> tuple[int, Cigar]:
    """The start and CIGAR with at least so many bases clipped; the CIGAR is empty if none stays aligned."""
    skipped, cigar = _clip_first(cigar, left)
    return start + skipped, _clip_first(cigar[::-1], right)[1][::-1]


def _clip_first(cigar: Cigar, wanted: int) -> tuple[int, Cigar]:
    if not wanted:
        return 0, cigar
    clipped = skipped = 0
    for step, (operation, length) in enumerate(cigar):
        if operation in ALIGNED and clipped + length > wanted:
            taken = max(wanted - clipped, 0)
            head = [(SOFT_CLIP, clipped + taken), (operation, length - taken)]
            return skipped + taken, head + cigar[step + 1 :]
        clipped += length * (operation in ON_QUERY)
        skipped += length * (operation in ON_REFERENCE)
    return 0, []


def hard_clipped(cigar: Cigar, left: int, right: int) -> Cigar:
    """With so many more bases missing from each end."""
    if not (left or right):
        return cigar
    runs = groupby([(HARD_CLIP, left), *cigar, (HARD_CLIP, right)], lambda step: step[0])
    steps = [(operation, sum(length for _, length in run)) for operation, run in runs]
    return [step for step in steps if step[1]]
