"""A host with no donor: a genome, its regions, and made-up heterozygous SNVs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.formats.genome import Contigs
from clonesmith.formats.germline import Germline, Haplotypes
from clonesmith.formats.reference import Reference
from clonesmith.simulate.counts_only.genomes import StandIn, build_contigs
from clonesmith.simulate.plan import read_regions
from clonesmith.tumour.design import Design, Variant
from clonesmith.tumour.host import Host
from clonesmith.tumour.karyotype import Impossible
from clonesmith.tumour.landscape import Landscape

MOST_SNPS = 30_000
_BASES_PER_SNP = 1_500  # about as in a human genome
_TRANSITION = bytes.maketrans(b"ACGT", b"GTAC")


def make_host(
    design: Design, genome: str | Path, bed: Path | None, scratch: Path, *, autosomes_only: bool
) -> Host:
    """`genome` is a build's name or a FASTA, whose missing index is made in `scratch`."""
    fasta = Reference(genome, scratch) if isinstance(genome, Path) else None
    contigs = fasta.contigs if fasta else build_contigs(str(genome))
    sex = design.sex or "female"
    regions = read_regions(bed, contigs) if bed else _chromosomes(contigs, sex)
    if autosomes_only:
        autosomes = [index for index, name in enumerate(contigs.names) if contigs.key(name) not in ("X", "Y")]
        regions = intervals.intersect(regions, intervals.merge(list(map(contigs.span, autosomes))))
    if not len(regions):
        raise InputError(f"{bed or genome} leaves nowhere to simulate; give regions on other contigs")
    bare = Host(contigs, regions, sex)
    explicit = list(_explicit_refs(design, bare))
    reference = fasta or StandIn(contigs, explicit)
    taken = intervals.merge([*bare.haploid.tolist(), *((at - 1, at + len(ref) + 1) for at, ref in explicit)])
    return Host(contigs, regions, sex, reference, _draw_snps(reference, regions, taken, design.seed))


def _chromosomes(contigs: Contigs, sex: str) -> np.ndarray:
    """Without scaffolds and decoys, unless the genome has nothing else."""
    keys = list(map(contigs.key, contigs.names))
    present = [index for index, key in enumerate(keys) if key != "Y" or sex == "male"]
    named = [index for index in present if keys[index].isdecimal() or keys[index] in ("X", "Y")]
    return intervals.merge(list(map(contigs.span, named or present)))


def _explicit_refs(design: Design, host: Host) -> Iterator[tuple[int, bytes]]:
    for clone in design.clones:
        for event in clone.events:
            if isinstance(event, Variant):
                with suppress(Impossible):  # refused with its line when the tumour grows
                    yield host.position(event.position), event.ref.encode()


def _draw_snps(reference: Reference, regions: np.ndarray, taken: np.ndarray, seed: int) -> Haplotypes:
    """Transitions at random places, each on a random haplotype."""
    rng = np.random.default_rng([seed, *b"germline"])
    count = min(MOST_SNPS, intervals.total_length(regions) // _BASES_PER_SNP + 1)
    places = np.unique(np.concatenate(list(Landscape(regions, np.ones(len(regions))).sample(count, rng))))
    bases = b"".join(map(reference.fetch_once, places.tolist(), (places + 1).tolist(), strict=True))
    ref, alt = np.frombuffer(bases, np.uint8), np.frombuffer(bases.translate(_TRANSITION), np.uint8)
    on_first = rng.random(len(places)) < 0.5
    kept = (ref != alt) & ~intervals.contains(taken, places)
    alleles = np.column_stack([ref, np.where(on_first, alt, ref), np.where(on_first, ref, alt)])[kept]
    bounds = 3 * np.arange(len(alleles))[:, None] + np.arange(4)
    germline = Germline(places[kept], np.zeros(len(alleles), np.int32), bounds, alleles.ravel())
    return Haplotypes(germline, np.zeros(1, bool))
