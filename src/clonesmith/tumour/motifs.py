"""What a site must look like for each channel, told for many sites at once.

A *site* is a place shifted left by DETAIL_BITS, plus a *detail* that says what happens there: the strand of a
substitution, or the length of an indel. Channels that need the same bases (ACA>AAA, ACA>AGA) share a *motif*.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from clonesmith.formats.reference import Reference, reverse_complement
from clonesmith.tumour.channels import CHANNELS, MOST_REPEATS, indel_name

Variant = tuple[int, bytes, bytes]
DETAIL_BITS = 8
LONGEST_INDEL = 30
FLANK = (MOST_REPEATS + 1) * LONGEST_INDEL + 2  # how far from a site its motif can reach
_BASES = b"ACGT"
_UNKNOWN = len(_BASES)
_CODES = np.full(256, _UNKNOWN, np.uint8)
_CODES[list(_BASES)] = range(len(_BASES))
_NOVEL = 1 << 5  # in an insertion's detail: its bases are not a copy of those that follow
_NOVEL_BASE_SHIFT = 6


class Family(ABC):
    """Channels whose sites are looked for together."""

    channels: Sequence[str]
    numbers: np.ndarray  # of those channels among all of their kind
    motif_of: np.ndarray  # by channel
    rarest: int  # a motif at fewer than one site in this many is searched for, not waited for
    details: np.ndarray = np.zeros(1, np.int64)
    chances: np.ndarray = np.ones(1)  # of the details
    searched: Sequence[int] = (0,)  # the details that a search tries

    @property
    def motif_count(self) -> int:
        return int(self.motif_of.max()) + 1

    @abstractmethod
    def recognise(
        self, bases: np.ndarray, at: np.ndarray, details: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The motif at each index of `bases` (`motif_count` if none), and the sites' final details."""

    @abstractmethod
    def spell(
        self, reference: Reference, sites: np.ndarray, channels: np.ndarray, rng: np.random.Generator
    ) -> list[Variant]:
        """The variants of those channels at those sites."""


class Substitutions(Family):
    rarest = 10_000

    def __init__(self, kind: str) -> None:
        self.channels = CHANNELS[kind]
        self.numbers = np.arange(len(self.channels))
        if kind == "snvs":
            parts = [(name[0] + name[2] + name[6], name[2], name[4]) for name in self.channels]
        else:
            parts = [(name[:2], name[:2], name[3:]) for name in self.channels]
        motifs, self.motif_of = np.unique([motif for motif, _, _ in parts], return_inverse=True)
        alleles = [(ref.encode(), alt.encode()) for _, ref, alt in parts]
        self._alleles = [(pair, tuple(map(reverse_complement, pair))) for pair in alleles]
        self._reach = len(parts[0][1]) + 1
        numbers = {str(motif).encode(): number for number, motif in enumerate(motifs)}
        rows = []
        for window in map(bytes, product(_BASES + b"N", repeat=self._reach + 1)):
            forward = window if kind == "snvs" else window[1:-1]
            strand = forward not in numbers
            motif = numbers.get(reverse_complement(forward) if strand else forward)
            rows.append((len(motifs) if b"N" in window else motif, strand))
        self._motifs, self._strands = np.array(rows, np.int64).T

    def recognise(
        self, bases: np.ndarray, at: np.ndarray, details: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        window = np.zeros(len(at), np.int16)
        for offset in range(-1, self._reach):
            window = window * (_UNKNOWN + 1) + _CODES.take(bases.take(at + offset))
        return self._motifs.take(window), self._strands.take(window)

    def spell(
        self, reference: Reference, sites: np.ndarray, channels: np.ndarray, rng: np.random.Generator
    ) -> list[Variant]:
        palindromic = np.array([forward[0] == reverse[0] for forward, reverse in self._alleles])
        strands = np.where(palindromic[channels], rng.integers(2, size=len(sites)), sites & 1)
        rows = zip((sites >> DETAIL_BITS).tolist(), channels.tolist(), strands.tolist(), strict=True)
        return [(place, *self._alleles[channel][strand]) for place, channel, strand in rows]


class Indels(Family):
    """Deletions or insertions of one of ID83's five lengths. The site is the anchor base."""

    rarest = 1_500

    def __init__(self, size: int, *, deleted: bool) -> None:
        self._deleted = deleted
        prefix = f"{size}:{'Del' if deleted else 'Ins'}:"
        self.channels = [name for name in CHANNELS["indels"] if name.startswith(prefix)]
        self.numbers = np.array([CHANNELS["indels"].index(name) for name in self.channels])
        self.motif_of = np.arange(len(self.channels))
        lengths = range(size, size + 1 if size < MOST_REPEATS else LONGEST_INDEL + 1)
        forms = [0]
        if not deleted:
            forms += [_NOVEL | base << _NOVEL_BASE_SHIFT for base in range(len(_BASES) if size == 1 else 1)]
        self.details = np.array([length | form for length, form in product(lengths, forms)])
        self.chances = 1 / (self.details % _NOVEL)
        self.chances /= self.chances.sum()
        # Rare motifs are repeats, and few repeats have a longer unit.
        self.searched = self.details[self.details % _NOVEL < size + 4].tolist()
        self._motifs = np.zeros((lengths[-1] + 1, 2, MOST_REPEATS * lengths[-1] + 1), np.int64)
        for length, cytosine in product(lengths, (0, 1)):
            for shared in range(MOST_REPEATS * length + 1):
                name = indel_name(length, bool(cytosine), shared, deleted=deleted)
                self._motifs[length, cytosine, shared] = self.channels.index(name)

    def recognise(
        self, bases: np.ndarray, at: np.ndarray, details: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        lengths, novel = details % _NOVEL, details & _NOVEL > 0
        anchor, first = _CODES.take(bases.take(at)), _CODES.take(bases.take(at + 1))
        usable = bases.take(at) != bases.take(at + lengths)  # or else it is not left-aligned
        shared = np.zeros(len(at), np.int64) if self._deleted else lengths * ~novel
        matching = np.flatnonzero(usable & ~novel)
        offset = 1
        while len(matching):
            here, unit = at[matching] + offset, lengths[matching]
            same = (bases.take(here) == bases.take(here + unit)) & (shared[matching] < MOST_REPEATS * unit)
            matching = matching[same]
            shared[matching] += 1
            offset += 1
        if not self._deleted:
            base = details >> _NOVEL_BASE_SHIFT
            usable = np.where(novel, (lengths > 1) | ((base != anchor) & (base != first)), usable)
            first = np.where(novel, base, first)
        for offset in range(-1, lengths.max() + 2):
            usable &= (_CODES.take(bases.take(at + offset)) != _UNKNOWN) | (offset > lengths + 1)
        cytosine = ((first == 1) | (first == 2)).view(np.uint8)
        return np.where(usable, self._motifs[lengths, cytosine, shared], self.motif_count), details

    def spell(
        self, reference: Reference, sites: np.ndarray, channels: np.ndarray, rng: np.random.Generator
    ) -> list[Variant]:
        variants = {}
        for index in np.argsort(sites, kind="stable").tolist():  # a bgzipped FASTA is quicker in order
            place, detail = divmod(int(sites[index]), 1 << DETAIL_BITS)
            longer = reference.fetch_once(place, place + 1 + detail % _NOVEL)
            anchor = longer[:1]
            if detail & _NOVEL:
                longer = anchor + _novel_unit(longer, detail, rng)
            variants[index] = (place, longer, anchor) if self._deleted else (place, anchor, longer)
        return [variants[index] for index in range(len(sites))]


def _novel_unit(there: bytes, detail: int, rng: np.random.Generator) -> bytes:
    """Bases to insert after `there[0]` that neither repeat the rest of `there` nor could move left."""
    if len(there) == 2:
        return bytes([_BASES[detail >> _NOVEL_BASE_SHIFT]])
    while True:
        unit = bytes(_BASES[code] for code in rng.integers(len(_BASES), size=len(there) - 1).tolist())
        if unit != there[1:] and unit[-1] != there[0]:
            return unit


@cache
def families(kind: str) -> list[Family]:
    if kind != "indels":
        return [Substitutions(kind)]
    return [Indels(size, deleted=deleted) for size in range(1, MOST_REPEATS + 1) for deleted in (True, False)]
