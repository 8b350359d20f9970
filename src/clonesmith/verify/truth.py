"""What a run's truth says, as arrays by place."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clonesmith.formats.genome import Contigs


@dataclass(frozen=True, slots=True)
class Run:
    """What run.json says."""

    folder: Path
    files: dict[str, Path]  # by sample
    reference: Path | None
    spectrum: dict[str, float]


@dataclass(frozen=True, slots=True)
class Variants:
    """Somatic small variants. The last four have a column for each sample."""

    in_truth: int  # before sampling
    places: np.ndarray
    refs: list[str]
    alts: list[str]
    drawn: np.ndarray  # at random, rather than spelled out in the design
    clones: np.ndarray  # indexes into Truth.clones
    haplotypes: np.ndarray
    prevalence: np.ndarray
    vaf: np.ndarray
    ref_written: np.ndarray
    alt_written: np.ndarray

    @property
    def growth(self) -> np.ndarray:
        """Bases inserted, or if negative deleted; 0 for a substitution."""
        return np.array([len(alt) - len(ref) for ref, alt in zip(self.refs, self.alts, strict=True)], int)


@dataclass(frozen=True, slots=True)
class Hets:
    """Heterozygous germline SNVs."""

    in_truth: int
    places: np.ndarray
    bases: np.ndarray  # (n, 2): the letter on each haplotype


@dataclass(frozen=True, slots=True)
class Truth:
    run: Run
    contigs: Contigs
    regions: np.ndarray
    clones: list[str]
    parents: dict[str, str | None]
    prevalence: dict[str, dict[str, float]]  # by tumour sample, then clone
    variants: Variants
    hets: Hets
    segments: dict[str, np.ndarray]  # records by sample; `start` and `end` are places, half-open
    junctions: dict[str, np.ndarray]  # records by sample; `place1` and `place2` are the last bases kept

    def purity(self, sample: str) -> float:
        shares = self.prevalence.get(sample, {})
        return sum(share for clone, share in shares.items() if self.parents[clone] is None)
