"""The genome that a tumour grows in."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from clonesmith.formats.genome import Contigs, place_of
from clonesmith.formats.germline import Germline, Haplotypes
from clonesmith.formats.reference import Reference
from clonesmith.formats.sex_chromosomes import haploid_stretches
from clonesmith.tumour.karyotype import Impossible

_NUMBER = r"\s*(\d[\d,_]*)\s*"


@dataclass(frozen=True)
class MutationInputs:
    """Files that shape where random small variants fall."""

    signature_tables: tuple[Path, ...] = ()
    replication_timing: Path | None = None
    weight_tracks: tuple[Path, ...] = ()

    def paths(self) -> list[Path]:
        return [*self.signature_tables, *filter(None, [self.replication_timing]), *self.weight_tracks]


@dataclass(frozen=True)
class Host:
    """`regions` are merged (n, 2) places. Without a reference, small variants are left out."""

    contigs: Contigs
    regions: np.ndarray
    sex: str = "female"
    reference: Reference | None = None
    haplotypes: Haplotypes = field(default_factory=lambda: Haplotypes(Germline.empty(), np.empty(0, bool)))

    @cached_property
    def haploid(self) -> np.ndarray:
        return haploid_stretches(self.contigs, self.sex)

    def region(self, text: str) -> tuple[int, int]:
        """The places of `contig` or `contig:start-end`."""
        whole = self.contigs.find(text)
        if whole is not None or ":" not in text:
            return self.contigs.span(self._contig(text))
        parts = re.fullmatch(rf"(.+):{_NUMBER}[-\N{{EN DASH}}]{_NUMBER}", text)
        if not parts:
            raise Impossible(f"{text!r} is not a region; write it as chr1 or chr1:1001-2000")
        start, last = self._place(parts[1], parts[2]), self._place(parts[1], parts[3])
        if start > last:
            raise Impossible(f"{text} ends before it starts")
        return start, last + 1

    def position(self, text: str) -> int:
        parts = re.fullmatch(rf"(.+):{_NUMBER}", text)
        if not parts:
            raise Impossible(f"{text!r} is not a position; write it as chr1:1001")
        return self._place(parts[1], parts[2])

    def _contig(self, name: str) -> int:
        contig = self.contigs.find(name.strip())
        if contig is None:
            raise Impossible(
                f"the donor has no contig {name!r}; it has {', '.join(self.contigs.names[:4])}, ... "
                "(`clonesmith design --regions` fits a preset to a donor)"
            )
        return contig

    def _place(self, name: str, digits: str) -> int:
        contig, position = self._contig(name), int(re.sub("[,_]", "", digits)[:20])
        if not 1 <= position <= self.contigs.lengths[contig]:
            raise Impossible(
                f"{name}:{position} is off the contig, which runs from 1 to {self.contigs.lengths[contig]}"
            )
        return place_of(contig, position - 1)
