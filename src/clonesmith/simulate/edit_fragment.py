"""Making one fragment's records read as its template does."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from clonesmith.donor.labelled import Donor
from clonesmith.formats import intervals
from clonesmith.formats.alleles import trim
from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.reads.aligner import Windows
from clonesmith.reads.clipping import masked_ends
from clonesmith.reads.fragment import Read, fix_mates, group_reads, is_long, is_part
from clonesmith.reads.outside_aligner import OutsideAligner
from clonesmith.reads.realign import Job, Realigner
from clonesmith.reads.record import Record
from clonesmith.simulate.rebuild import Rebuilt, rebuild
from clonesmith.simulate.strand import NONE, Strand
from clonesmith.simulate.substitute import changes_in, substitute
from clonesmith.simulate.template import LEFT, RIGHT, Template
from clonesmith.tumour.model import Tumour

_WINDOW = 1_000  # of reference on each side of an event, for realigning
_MARGIN = 150  # that a window must leave round a read's bases


@dataclass(slots=True)
class EditedFragment:
    reads: list[Read]
    jobs: list[Job] = field(default_factory=list)  # its reads that wait for realignment
    given: set[int] = field(default_factory=set)  # the small variants that its aligned bases show
    junctions: set[int] = field(default_factory=set)
    rebuilt: list[Record] = field(default_factory=list)  # the donor's records that were replaced
    spans: list[tuple[int, int]] = field(default_factory=list)  # where the replacements' bases come from

    @property
    def records(self) -> list[Record]:
        return [record for read in self.reads for record in read.records]


class FragmentEditor:
    def __init__(self, tumour: Tumour, donor: Donor, aligner: OutsideAligner | None) -> None:
        assert donor.reference is not None
        self.tumour, self.reference = tumour, donor.reference
        self.realigner = Realigner(donor.reference, donor.source.header, aligner)
        self.longest_insert: int = donor.facts["longest_proper_insert"]

    def edit(self, fragments: Iterable[Mapping[Record, Template | None]]) -> list[EditedFragment]:
        """Each record comes with the template at its own place, or None if nothing happens there."""
        results = []
        for template_of in fragments:
            results.append(EditedFragment(group_reads(list(template_of))))
            for read in results[-1].reads:
                self._edit_read(read, template_of, results[-1])
        self.finish(results)
        return results

    def finish(self, results: Sequence[EditedFragment]) -> None:
        """Realign what waits for it, all together, and make each fragment's mate fields true."""
        self.realigner.realign([job for result in results for job in result.jobs])
        for result in results:
            if any(read.moved_from for read in result.reads):
                fix_mates(result.reads, self.longest_insert)

    def _edit_read(
        self, read: Read, template_of: Mapping[Record, Template | None], result: EditedFragment
    ) -> None:
        table, changes, reshaped = self.tumour.variant_table, [], None
        for part in read.records:
            template = template_of[part]
            if template is None or not is_part(part) or not part.bases:
                continue
            start, end = part.start, part.end
            if start == end:  # clipped whole, so nothing says where its bases lie
                continue
            left, right = part.soft_clips()
            low, high = start - left, end + right
            variants = template.variants(low, high)
            if (
                part is read.primary
                and (part.hard_clips() == (0, 0) or b"SA" not in part.tags)  # no bases are elsewhere
                and self._reshapes(part, template, variants, low, high)
            ):
                reshaped = template, variants
                continue
            in_place = [each for each in variants if not table.is_indel[each]]
            changes += changes_in(part, (self.tumour.variants[each] for each in in_place))
            result.given.update(
                each for each in in_place if table.start[each] < end and start < table.end[each]
            )
        if changes:
            substitute(read, changes, self.reference)
        if reshaped and read.primary:
            rebuilt = rebuild(read.primary, *reshaped)
            result.rebuilt.append(read.primary)
            self.replace(read, rebuilt, result, align=rebuilt.record.bases != read.primary.bases)

    def _reshapes(self, record: Record, template: Template, variants: list[int], low: int, high: int) -> bool:
        table = self.tumour.variant_table
        return (
            (low < template.low and (is_long(record) or template.is_joined(LEFT)))
            or (high > template.high and (is_long(record) or template.is_joined(RIGHT)))
            or any(
                table.is_indel[each] and table.start[each] < high and low < table.end[each]
                for each in variants
            )
        )

    def replace(self, read: Read, rebuilt: Rebuilt, result: EditedFragment, *, align: bool) -> None:
        """Note what a read's new bases show, and queue it for the aligner if asked."""
        assert read.primary is not None
        left, right = masked_ends(read.primary, self.reference)
        strand = rebuilt.strand.part(slice(left, -right or None))
        shown, spans = self._shown(strand), _source_spans(strand)
        result.given.update(shown)
        result.junctions |= rebuilt.junctions
        result.spans += spans
        if align:
            indels = [
                self.tumour.variants[each].place for each in shown if self.tumour.variant_table.is_indel[each]
            ]
            ends = [
                end.place for each in sorted(rebuilt.junctions) for end in self.tumour.junctions[each].ends
            ]
            elsewhere = [(other.start, other.end) for other in read.others if is_part(other)]
            result.jobs.append(Job(read, rebuilt.record, self._windows(indels[:1] + ends, spans + elsewhere)))

    def _shown(self, strand: Strand) -> list[int]:
        """A plain deletion shows only with a base on each side."""
        marks = Counter(strand.variants[strand.variants != NONE].tolist())
        return sorted(
            each for each, bases in marks.items() if bases > 1 or trim(*self.tumour.variants[each][:3])[2]
        )

    def _windows(self, events: list[int], spans: list[tuple[int, int]]) -> Windows:
        """Round the events, so that their reads share an index; and round any bases that lie further off."""
        windows = [(place - _WINDOW, place + _WINDOW, place) for place in events]
        for low, high in spans:
            if not any(start + _MARGIN <= low and high + _MARGIN <= end for start, end, _ in windows):
                windows.append(
                    (low // _WINDOW * _WINDOW - _WINDOW, high // _WINDOW * _WINDOW + 2 * _WINDOW, high - 1)
                )
        contigs = self.reference.contigs
        bounds = [contigs.span(min(inside >> CONTIG_SHIFT, len(contigs) - 1)) for *_, inside in windows]
        clipped = [
            (max(window[0], low), min(window[1], high))
            for window, (low, high) in zip(windows, bounds, strict=True)
        ]
        return tuple(map(tuple, intervals.merge(clipped).tolist()))


def _source_spans(strand: Strand) -> list[tuple[int, int]]:
    """The runs of reference that the bases come from. A run goes on over an indel of the read's own."""
    places = strand.places[strand.places != NONE]
    jumps = np.flatnonzero(np.abs(places[1:] - places[:-1]) >= 50)
    runs = np.split(places, jumps + 1) if len(jumps) else [places]
    return [(int(run.min()), int(run.max()) + 1) for run in runs if len(run)]
