"""Everything about a simulation that is settled before any read is written."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from clonesmith.donor.labelled import Donor
from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.formats.bed import read_bed
from clonesmith.formats.checksums import sha256
from clonesmith.formats.genome import Contigs
from clonesmith.formats.germline import Haplotypes
from clonesmith.reads.outside_aligner import OutsideAligner
from clonesmith.tumour.budget import Budget, Supply, plan_budget
from clonesmith.tumour.design import Design
from clonesmith.tumour.evolution import grow_tumour
from clonesmith.tumour.host import Host, MutationInputs
from clonesmith.tumour.model import Tumour


@dataclass(frozen=True)
class Settings:
    """What shapes the result, besides the design and the donor. `seed` overrides the design's."""

    seed: int | None = None
    regions: Path | None = None
    depth_fraction: float = 1.0
    mutations: MutationInputs = field(default_factory=MutationInputs)
    read_format: str = "bam"  # or cram, or fastq
    top_up: bool = False
    aligner: OutsideAligner | None = None

    def paths(self) -> list[Path]:
        return [*filter(None, [self.regions]), *self.mutations.paths()]

    def seeded(self, design: Design) -> Design:
        return design if self.seed is None else design.model_copy(update={"seed": self.seed})

    def described(self) -> dict[str, Any]:
        return {"others": [{"path": str(path.absolute()), "sha256": sha256(path)} for path in self.paths()]}


@dataclass(frozen=True)
class Plan:
    tumour: Tumour
    budget: Budget

    def summary(self) -> dict[str, Any]:
        tumour, budget = self.tumour, self.budget
        samples = zip(tumour.samples, budget.depths * budget.fraction, budget.most_depths, strict=True)
        return {
            "donor_depth": budget.supply.depth,
            "region_bases": int(budget.supply.length.sum()),
            "sex": tumour.host.sex,
            "samples": {
                name: {"depth": float(depth), "most_depth": float(most)} for name, depth, most in samples
            },
            "limited_by": budget.limit,
            "limited_by_type": budget.limit_type,
            "clones": len(tumour.design.clones),
            "small_variants": len(tumour.variants),
            "junctions": len(tumour.junctions),
        }


def read_regions(path: Path, contigs: Contigs) -> np.ndarray:
    regions = intervals.merge(contigs.place_intervals(read_bed(path)))
    if not len(regions):
        raise InputError(f"{path} has no region on the donor's contigs ({', '.join(contigs.names[:3])}, ...)")
    return regions


def host_of(donor: Donor, design: Design, regions: np.ndarray | None) -> Host:
    regions = donor.covered() if regions is None else regions
    if not len(regions):
        raise InputError(f"{donor.source.path} has no aligned reads; align them first")
    haplotypes = Haplotypes(donor.germline, donor.germline.draw_flips(design.seed))
    return Host(donor.contigs, regions, design.sex or donor.facts["sex"], donor.reference, haplotypes)


def make_plan(design: Design, donor: Donor, settings: Settings) -> Plan:
    """InputError if an event cannot be made, or if the donor is too shallow."""
    design = settings.seeded(design)
    regions = read_regions(settings.regions, donor.contigs) if settings.regions else None
    tumour = grow_tumour(design, host_of(donor, design, regions), settings.mutations)
    return Plan(
        tumour,
        plan_budget(
            tumour, Supply.measure(tumour, donor.bases_in), settings.depth_fraction, top_up=settings.top_up
        ),
    )
