"""A small random genome that resembles ours, and germline variants on it."""

from collections.abc import Iterator

import numpy as np

from clonesmith.formats.alleles import left_align
from clonesmith.formats.genome import Contigs
from clonesmith.formats.reference import Reference
from clonesmith.synthetic.germline import Germline

BLOCK = 1_000_000
BASES = np.frombuffer(b"ACGT", np.uint8)
_A, _C, _G, _T = BASES
_SHARES = {"chr1": 0.45, "chr2": 0.35, "chrX": 0.2}
_Y_SHARE = 0.08
_ISOCHORE = 5_000
_CPG_LOST = 0.8
_REPEATS_PER_BASE = 6e-4
_SNVS_PER_BASE, _INDELS_PER_BASE = 1.25e-3, 1.8e-4
_HETEROZYGOUS = 0.62
_TRANSITION = dict(zip(b"ACGT", b"GTAC", strict=True))
_TRANSVERSIONS = {ord("A"): b"CT", ord("C"): b"AG", ord("G"): b"CT", ord("T"): b"AG"}
_MARGIN = 100


def small_genome(size: int, *, male: bool) -> Contigs:
    """Contigs of `size` bases in all, and a Y besides for a male."""
    shares = _SHARES | ({"chrY": _Y_SHARE} if male else {})
    return Contigs(list(shares), [round(size * share) for share in shares.values()])


def random_bases(length: int, rng: np.random.Generator) -> Iterator[bytes]:
    """A contig, block by block: about 41% GC, poor in CpG, with homopolymers and short tandem repeats."""
    for start in range(0, length, BLOCK):
        size = min(BLOCK, length - start)
        gc_share = np.repeat(rng.normal(0.455, 0.04, size // _ISOCHORE + 1), _ISOCHORE)[:size]
        strong, coin = rng.random(size) < gc_share, rng.random(size) < 0.5
        bases = np.where(strong, np.where(coin, _C, _G), np.where(coin, _A, _T))
        cpg = np.flatnonzero((bases[:-1] == _C) & (bases[1:] == _G))
        fate = rng.random(len(cpg))
        bases[cpg[fate < _CPG_LOST / 2]] = _T
        bases[cpg[fate > 1 - _CPG_LOST / 2] + 1] = _A
        for position in rng.integers(0, size, rng.poisson(size * _REPEATS_PER_BASE)):
            if rng.random() < 0.6:
                unit, span = rng.choice(BASES, 1, p=[0.46, 0.04, 0.04, 0.46]), 6 + rng.geometric(0.2)
            else:
                unit, span = rng.choice(BASES[[0, 0, 1, 3]], rng.integers(2, 5)), 10 + rng.geometric(0.1)
            bases[position : position + span] = np.resize(unit, min(span, size - position))
        yield bases.tobytes()


def random_germline(
    reference: Reference, first: int, last: int, ploidy: int, rng: np.random.Generator
) -> Iterator[Germline]:
    """Left-aligned variants between two places, in order. Half of the indels slip a homopolymer."""
    for start in range(first, last, BLOCK):
        bases = reference.fetch(start, min(start + BLOCK, last))
        drawn = [
            left_align(reference, start + position, ref, alt)
            for position, ref, alt in (*_snvs(bases, rng), *_indels(bases, rng))
            if _MARGIN <= position < len(bases) - _MARGIN
        ]
        for place, ref, alt in sorted(drawn):
            genotype = (1, 1) if rng.random() > _HETEROZYGOUS else ((0, 1), (1, 0))[rng.integers(2)]
            if any(genotype[:ploidy]):
                yield Germline(place, (ref, alt), genotype[:ploidy])


def _snvs(bases: bytes, rng: np.random.Generator) -> Iterator[tuple[int, bytes, bytes]]:
    count = rng.poisson(len(bases) * _SNVS_PER_BASE)
    # Four draws in six are transitions, for the human ratio of 2.
    for position, kind in zip(rng.integers(0, len(bases), count), rng.integers(0, 6, count), strict=True):
        ref = bases[position]
        yield (
            int(position),
            bytes([ref]),
            bytes([_TRANSVERSIONS[ref][kind] if kind < 2 else _TRANSITION[ref]]),
        )


def _indels(bases: bytes, rng: np.random.Generator) -> Iterator[tuple[int, bytes, bytes]]:
    codes = np.frombuffer(bases, np.uint8)
    run_starts = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
    homopolymers = run_starts[:-1][np.diff(run_starts) >= 7]
    for _ in range(rng.poisson(len(bases) * _INDELS_PER_BASE)):
        if len(homopolymers) and rng.random() < 0.5:
            position, size = int(rng.choice(homopolymers)), min(rng.geometric(0.7), 6)
        else:
            position, size = int(rng.integers(len(bases))), min(rng.geometric(0.3), 30)
        unit = bases[position : position + size]
        yield (position, unit, b"") if rng.random() < 0.5 else (position, b"", unit)
