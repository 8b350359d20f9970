"""A read's sequencing errors: its differences from the donor's haplotype, in a form that fits other bases."""

from typing import NamedTuple

import numpy as np

from clonesmith.formats.germline import Germline
from clonesmith.formats.reference import Reference
from clonesmith.reads.fragment import is_long
from clonesmith.reads.record import ON_QUERY, ON_REFERENCE, SOFT_CLIP, Record
from clonesmith.simulate.strand import Strand

_ACGT = np.frombuffer(b"ACGT", np.uint8)
_CODE = np.full(256, -1)
_CODE[_ACGT] = range(4)
_ON_QUERY, _ADVANCES = np.isin(range(16), ON_QUERY), np.isin(range(16), (*ON_REFERENCE, SOFT_CLIP))
_FOREIGN_MISMATCH = 0.3  # a clip that differs more from the reference is adapter, or belongs elsewhere
_INDEL_SHADOW = 15  # bases round a germline indel where a mismatch may be the aligner's doing
_LONGEST_ERROR = 20


class ReadErrors(NamedTuple):
    """A read's bases on the reference, with its differences from the donor's haplotype."""

    strand: Strand
    errors: np.ndarray  # how far each base is turned round ACGT
    steps: np.ndarray  # how many haplotype bases each one moves on: 0 for an inserted error

    def part(self, chosen: slice) -> ReadErrors:
        return ReadErrors(self.strand.part(chosen), self.errors[chosen], self.steps[chosen])

    def followed_by(self, other: ReadErrors) -> ReadErrors:
        errors, steps = np.append(self.errors, other.errors), np.append(self.steps, other.steps)
        return ReadErrors(Strand.join([self.strand, other.strand]), errors, steps)

    def laid_over(self, template: Strand, distances: np.ndarray) -> Strand:
        """The template's bases at `distances`, read with these errors."""
        new, old = template.part(distances), self.strand
        literal = (self.steps == 0) | (_CODE[old.bases] < 0)
        return new._replace(
            bases=np.where(literal, old.bases, turned(new.bases, self.errors)), origins=old.origins
        )

    def mirrored(self) -> ReadErrors:
        """Complementing reverses the order of ACGT. A skip now comes before the base on its other side."""
        skips = np.maximum(self.steps - 1, 0)[::-1]
        return ReadErrors(
            self.strand.mirrored(), -self.errors[::-1], np.minimum(self.steps, 1)[::-1] + np.roll(skips, 1)
        )


def turned(bases: np.ndarray, errors: np.ndarray) -> np.ndarray:
    return np.where(_CODE[bases] < 0, bases, _ACGT[(_CODE[bases] + errors) & 3])


def decode(record: Record, reference: Reference, germline: Germline, *, whole: bool = False) -> ReadErrors:
    """Foreign clips are left out or, for the `whole` read, stand as bases without errors."""
    operations, lengths = np.array(record.cigar).T
    on_query = _ON_QUERY[operations]
    advance = _ADVANCES[operations]
    clips = record.soft_clips()
    places = np.cumsum(np.repeat(advance, lengths * (advance | on_query))) + (record.start - clips[0] - 1)
    places = places[np.repeat(on_query, lengths * (advance | on_query))]
    strand = Strand.of(record.bases, places)._replace(origins=np.arange(len(places)))

    known = np.frombuffer(reference.fetch(int(places[0]), int(places[-1]) + 1), np.uint8)[places - places[0]]
    steps = np.ones_like(places)
    steps[1:] = places[1:] - places[:-1]
    comparable = (_CODE[strand.bases] >= 0) & (_CODE[known] >= 0) & (steps > 0)
    errors = (_CODE[strand.bases] - _CODE[known]) * comparable & 3
    foreign = [
        clip * (np.count_nonzero(differs[:clip]) > _FOREIGN_MISMATCH * clip + 1)
        for clip, differs in zip(clips, (strand.bases != known, (strand.bases != known)[::-1]), strict=True)
    ]
    for site in germline.between(places[0] - _INDEL_SHADOW, places[-1] + _INDEL_SHADOW):
        ref, *alleles = germline.alleles(site)
        shadow = _INDEL_SHADOW * any(len(allele) != len(ref) for allele in alleles)
        place = germline.places[site]
        inherited = slice(*places.searchsorted((place - shadow, place + len(ref) + shadow)))
        errors[inherited] = 0
        if shadow:
            steps[inherited] = 1
    # An indel in a short read, or a long one in a long read, is far more often germline than an error.
    steps[steps > _LONGEST_ERROR if is_long(record) else steps != 1] = 1
    errors[: foreign[0]] = errors[len(places) - foreign[1] :] = 0
    return ReadErrors(strand, errors, steps).part(
        slice(None) if whole else slice(foreign[0], len(places) - foreign[1])
    )
