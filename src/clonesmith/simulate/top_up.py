"""New fragments, for what the donor is too shallow to give.

Each is made beside a donor fragment, so the local coverage carries over. Its qualities and errors come from parts of
that one and of a neighbour, and its insert from a third. Its bases come from the copy that it is drawn from.
"""

import random
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clonesmith.donor.families import Groups
from clonesmith.donor.labelled import Labels
from clonesmith.formats import intervals
from clonesmith.reads import flags
from clonesmith.reads.batch import Batch, spread
from clonesmith.reads.clipping import hard_clipped, masked_ends, soft_clipped
from clonesmith.reads.fragment import Read, is_long
from clonesmith.reads.hashing import mix, uniform
from clonesmith.reads.modifications import restate_modifications
from clonesmith.reads.record import MATCH, Record
from clonesmith.reads.retag import retag
from clonesmith.simulate.counting import count_alleles
from clonesmith.simulate.edit_batch import BatchEditor
from clonesmith.simulate.edit_fragment import EditedFragment
from clonesmith.simulate.edits import Edit
from clonesmith.simulate.read_errors import ReadErrors, decode
from clonesmith.simulate.rebuild import Rebuilt
from clonesmith.simulate.strand import Strand
from clonesmith.simulate.template import Molecule

_SHIFT = 50  # how far a new fragment's midpoint may lie from its model's
_NEIGHBOURS = 20  # among which the second model is drawn
_INSERT_POOL = 10_000  # and the third: a close one would too often get a duplicate
_LAST_NUMBER = re.compile(rb"(.*\d|)(\D*)", re.DOTALL)
_STACK = 5, 0.1  # so many models with the same ends, and such a share of those nearby, are an amplicon
_INSERTION_FLANK = 500  # whose fragments are the models for those inside an insertion
_AT_ONCE = 5_000
_UNFIT = flags.UNMAPPED | flags.MATE_UNMAPPED | flags.NOT_PRIMARY | flags.DUPLICATE | flags.QC_FAIL


_Model = tuple[Record, ReadErrors]


class _Births(NamedTuple):
    model: np.ndarray
    key: np.ndarray
    sample: np.ndarray
    haplotype: np.ndarray
    anchor: np.ndarray  # the place where its copy is drawn
    junction: np.ndarray  # that of the insertion which holds its midpoint, or -1


class TopUp:
    def __init__(self, editor: BatchEditor, shortfall: np.ndarray, rates: np.ndarray) -> None:
        """`shortfall` is by sample, haplotype and stretch, as a share of that haplotype's fragments."""
        self.editor, self.tumour, self.shortfall, self.rates = editor, editor.tumour, shortfall, rates
        self.seed, self.reference = self.tumour.design.seed, editor.fragments.reference
        self.insertions = [
            (index, junction.ends[0])
            for index, junction in enumerate(self.tumour.junctions)
            if junction.inserted
        ]

    def is_needed(self, low: int, high: int) -> bool:
        """Between two places."""
        first, last = self.tumour.stretch_of(np.array([max(low - _SHIFT, 0), high + _SHIFT]))
        return bool(self.shortfall[:, :, first : last + 1].any()) or any(
            low - _INSERTION_FLANK < end.place < high + _INSERTION_FLANK for _, end in self.insertions
        )

    def make(self, batch: Batch, labels: Labels) -> tuple[list[Edit], list[list[np.ndarray]]]:
        """The new records that a whole tile is the model for, and their tallies."""
        models, scale = _models(batch)
        if not len(models):
            return [], []
        keys, loci = batch.name[models[:, 0]], labels.locus[models[:, 0]]
        pinned = _in_amplicons(loci, batch.insert[models[:, 0]])
        found = [*self._in_stretches(keys, loci, pinned, scale), *self._in_insertions(keys, loci, scale)]
        edits: list[Edit] = []
        tallies = []
        for births in found:
            for first in range(0, len(births.key), _AT_ONCE):
                some = _Births(*(column[first : first + _AT_ONCE] for column in births))
                made = self._fragments(batch, models, pinned, some)
                for number, fragment in made.items():
                    sample, key = int(some.sample[number]), int(some.key[number])
                    edits += [self.editor.inserted(record, sample, key) for record in fragment.records]
                tallies.append(count_alleles(self.tumour, some.sample, made, np.empty((4, 0), np.int64)))
        return edits, tallies

    def _candidates(self, keys: np.ndarray, most: float, *purpose: int) -> tuple[np.ndarray, ...]:
        """Each model's offspring, with keys and tickets from 0 up; the lowest are made, so fewer is a subset."""
        model, nth = spread(np.zeros(len(keys), np.int64), np.full(len(keys), int(np.ceil(most))))
        salt = np.random.SeedSequence([self.seed, *purpose]).generate_state(1, np.uint64).view(np.int64)
        own = mix(mix(keys[model] ^ salt) + nth)
        return model, own, nth + uniform(own, self.seed, "birth")

    def _per_model(self, places: np.ndarray) -> np.ndarray:
        """A haplotype's share of the donor's fragments."""
        return np.where(intervals.contains(self.tumour.host.haploid, places), 1, 0.5)

    def _in_stretches(
        self, keys: np.ndarray, loci: np.ndarray, pinned: np.ndarray, scale: float
    ) -> list[_Births]:
        first, last = self.tumour.stretch_of(np.array([max(loci.min() - _SHIFT, 0), loci.max() + _SHIFT]))
        found = []
        for sample, side in np.ndindex(self.shortfall.shape[:2]):
            wanted = self.shortfall[sample, side] * scale
            model, own, tickets = self._candidates(keys, wanted[first : last + 1].max(), sample, side)
            shift = (uniform(own, self.seed, "shift") * (2 * _SHIFT + 1)).astype(np.int64) - _SHIFT
            anchor = loci[model] + shift * ~pinned[model]
            born = tickets < wanted[self.tumour.stretch_of(anchor)] * self._per_model(anchor)
            found.append(
                _Births(*np.broadcast_arrays(model[born], own[born], sample, side, anchor[born], -1))
            )
        return found

    def _in_insertions(self, keys: np.ndarray, loci: np.ndarray, scale: float) -> list[_Births]:
        """As many as the flank has for its length. Those that draw a copy without the insertion are dropped later."""
        found = []
        for index, end in self.insertions:
            flank = np.flatnonzero(np.abs(loci - end.place) < _INSERTION_FLANK)
            place = np.array([end.place])
            share = (
                self._per_model(place)[0]
                * scale
                * self.tumour.junctions[index].inserted
                / (2 * _INSERTION_FLANK)
            )
            copies = self.tumour.mean_copies[:, end.haplotype, self.tumour.stretch_of(place)[0]]
            for sample, wanted in enumerate(self.rates * copies * share):
                model, own, tickets = self._candidates(keys[flank], wanted, sample, 2, index)
                born = tickets < wanted
                columns = flank[model[born]], own[born], sample, end.haplotype, end.place, index
                found.append(_Births(*np.broadcast_arrays(*columns)))
        return found

    def _fragments(
        self, batch: Batch, models: np.ndarray, pinned: np.ndarray, births: _Births
    ) -> dict[int, EditedFragment]:
        tumour, made = self.tumour, {}
        population, segment = self.editor.draw(births.sample, births.haplotype, births.anchor, births.key)
        second, third, cut, inside = (
            uniform(births.key, self.seed, purpose) for purpose in ("second", "third", "cut", "inside")
        )
        others = (births.model + 1 + (second * _NEIGHBOURS).astype(np.int64)) % len(models)
        distant = (births.model + 1 + (third * _INSERT_POOL).astype(np.int64)) % len(models)
        own_insert, inserts = batch.insert[models[births.model, 0]], batch.insert[models[distant, 0]]
        inserts = np.where(pinned[births.model] | (own_insert * inserts == 0), own_insert, inserts).tolist()

        @lru_cache(maxsize=8 * _NEIGHBOURS)  # births are in their models' order
        def decoded(row: int) -> _Model:
            record = Record(batch.raw(row))
            return record, decode(record, self.reference, tumour.host.haplotypes.germline, whole=True)

        for number in np.flatnonzero(segment >= 0).tolist():
            template = self.editor.template(int(population[number]), int(segment[number]))
            own, other = (
                [decoded(row) for row in dict.fromkeys(models[each[number]].tolist())]
                for each in (births.model, others)
            )
            reads = [
                _blend(model, other[min(side, len(other) - 1)], cut[number]) for side, model in enumerate(own)
            ]
            lengths = [int(read.steps.sum()) for _, read in reads]
            size = max(*lengths, inserts[number])
            anchor, junction = int(births.anchor[number]), int(births.junction[number])
            if junction < 0:
                molecule = template.molecule(anchor, -(size // 2), size)
            elif template.insertion_beside(anchor) == junction:
                depth = 1 + int(inside[number] * tumour.junctions[junction].inserted)
                direction = 1 if tumour.junctions[junction].ends[0].keeps_left else -1
                molecule = template.molecule(anchor, direction * depth - size // 2, size)
            else:
                continue
            if b"N" not in molecule.strand.bases.tobytes():
                key, in_amplicon = int(births.key[number]), bool(pinned[births.model[number]])
                made[number] = self._sequence(molecule, reads, key, in_amplicon)
        self.editor.fragments.finish(list(made.values()))
        return made

    def _sequence(
        self, molecule: Molecule, reads: list[_Model], key: int, in_amplicon: bool
    ) -> EditedFragment:
        fragment = EditedFragment([], junctions=molecule.junctions)
        for model, errors in reads:
            record = model.copy()
            record.name = _renamed(model.name, key)
            record.tags.pop(b"XA", None)
            record.update_text(b"MI", str(key % 2**62))
            record.update_number(b"MI", 2**30 + key % 2**30)
            if in_amplicon and b"RX" in record.tags:
                record.tags[b"RX"] = _another_umi(record.tags[b"RX"], key)
            distances = np.cumsum(errors.steps) - errors.steps[0]
            strand = errors.laid_over(
                molecule.strand, distances + (molecule.strand.length - 1 - distances[-1]) * record.reverse
            )
            record.bases = strand.bases.tobytes()
            restate_modifications(record, model.bases, strand.origins)
            read = Read(record.flag & (flags.FIRST | flags.SECOND), model)
            fragment.reads.append(read)
            plain = self._is_plain(record, strand)
            self.editor.fragments.replace(
                read, Rebuilt(record, strand, molecule.junctions), fragment, align=not plain
            )
            if plain:
                record.start, cigar = soft_clipped(
                    int(strand.places[0]), [(MATCH, strand.length)], *masked_ends(model, self.reference)
                )
                record.cigar = hard_clipped(cigar, *model.hard_clips())
                retag(record, model, self.reference)
                read.primary, read.moved_from = record, model
        return fragment

    def _is_plain(self, record: Record, strand: Strand) -> bool:
        """Whether any aligner would give the read one match from end to end."""
        if is_long(record) or b"XC" in record.tags or not (np.diff(strand.places) == 1).all():
            return False
        known = self.reference.fetch(int(strand.places[0]), int(strand.places[-1]) + 1)
        return int((np.frombuffer(known, np.uint8) != strand.bases).sum()) <= 1


def _blend(model: _Model, second: _Model, cut: float) -> _Model:
    """The model with the second's qualities, and errors, from some cycle on."""
    (record, errors), (other, other_errors) = model, second
    if (len(other.bases), other.reverse) != (len(record.bases), record.reverse):
        return model
    blended, at = record.copy(), int(cut * len(record.bases))
    blended.qualities = record.qualities[:at] + other.qualities[at:]
    return blended, errors.part(slice(at)).followed_by(other_errors.part(slice(at, None)))


def _renamed(name: bytes, key: int) -> bytes:
    """With another last number, so that it still reads as the sequencer's."""
    head, tail = _LAST_NUMBER.findall(name[:200].rstrip(b"\0"))[0]
    return b"%s%d%s\0" % (head.rstrip(b"0123456789"), 10**8 + key % (2 * 10**9), tail)


def _another_umi(tag: bytes, key: int) -> bytes:
    """With its model's ends and UMI, a new fragment would be grouped into that one's family."""
    rng = random.Random(key)
    return bytes(rng.choice(b"ACGT") if letter in b"ACGTN" else letter for letter in tag)


def _in_amplicons(loci: np.ndarray, inserts: np.ndarray) -> np.ndarray:
    """Whether each model's ends were set by primers, so that its offspring must keep them."""
    ordered = np.sort(loci)
    nearby = ordered.searchsorted(loci + _SHIFT, "right") - ordered.searchsorted(loci - _SHIFT)
    stacks = Groups(mix(loci) ^ inserts)
    return np.bincount(stacks.of)[stacks.of] >= np.maximum(_STACK[0], _STACK[1] * nearby)


def _models(batch: Batch) -> tuple[np.ndarray, float]:
    """The rows of the forward and the reverse read of each plain pair, or twice that of a single read.

    Also how many of the tile's aligned bases there are for each one of theirs.
    """
    clips, spans = batch.left_clip + batch.right_clip, batch.end - batch.start
    clipped = (spans == 1) | ((clips - np.median(clips)) * 2 > spans)  # the usual clip may be a primer's
    fit = np.flatnonzero(((batch.flag & _UNFIT) == 0) & ~clipped)
    singles = fit[(batch.flag[fit] & flags.PAIRED) == 0]
    paired = fit[batch.insert[fit] > 0]
    pairs = Groups(batch.name[paired])
    reverse = (batch.flag[paired] & flags.REVERSE) != 0
    sides = np.column_stack([pairs.highest(np.where(reverse == side, paired, -1)) for side in (False, True)])
    models = np.concatenate([sides[(sides >= 0).all(axis=1)], np.column_stack([singles, singles])])
    return models, spans[batch.counts_in_depth()].sum() / max(spans[np.unique(models)].sum(), 1)
