"""How much of the donor each sample takes, and whether the donor has that much.

A sample keeps a share rate * C(h) of the fragments on haplotype h. The shares of all samples must fit in 1.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.tumour.design import NORMAL, CopyChange, Rearrangement
from clonesmith.tumour.model import Tumour

MOST_TOP_UP = 100
_ROUNDING = 1e-9


class TooShallow(InputError):
    """The donor cannot give the depths. `cause` is the message without its fix, which is in a design's terms."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)  # so that it can come back from a worker
        self.cause = cause

    def __str__(self) -> str:
        return "; ".join(self.args)


@dataclass(frozen=True)
class Supply:
    """The donor's aligned bases in each stretch: in all, and inside the regions, which cover `length` of it."""

    bases: np.ndarray
    bases_in_regions: np.ndarray
    length: np.ndarray

    @classmethod
    def measure(cls, tumour: Tumour, bases_in: Callable[[np.ndarray], np.ndarray]) -> Supply:
        regions = tumour.host.regions
        edges = np.union1d(tumour.breakpoints, np.append(regions, 1 << 61))
        pieces = np.column_stack([edges[:-1], edges[1:]])
        bases, inside = bases_in(pieces), intervals.contains(regions, edges[:-1])
        stretch = tumour.stretch_of(edges[:-1])
        return cls(*(np.bincount(stretch, each) for each in (bases, bases * inside, np.diff(edges) * inside)))

    @property
    def depth(self) -> float:
        return float(self.bases_in_regions.sum() / self.length.sum())


@dataclass(frozen=True)
class Budget:
    """Arrays are by sample. `rates` are those of the design's depths, before `fraction` thins them."""

    supply: Supply
    rates: np.ndarray
    depths: np.ndarray
    fraction: float
    most_depths: np.ndarray  # in the same ratio
    limit: str  # what sets them
    limit_type: str | None  # of the event that does, if any
    top_up: bool = False  # is a shortfall made up with new fragments?


def kept_share(tumour: Tumour) -> np.ndarray:
    """By sample and stretch, the share of the donor's bases that a rate of 1 keeps."""
    haploid = intervals.contains(tumour.host.haploid, tumour.breakpoints)
    return np.where(haploid, tumour.mean_copies[:, 0], tumour.mean_copies.mean(axis=1))


def donor_shares(tumour: Tumour, budget: Budget) -> tuple[np.ndarray, np.ndarray]:
    """By sample, haplotype and stretch: the share of the fragments that the donor gives, and what it lacks.

    Where it is short, the normal may have up to half, since its reads are what filters artefacts; the tumour
    samples share the rest in proportion.
    """
    wanted = budget.rates[:, None, None] * tumour.mean_copies
    given = wanted.copy()
    if budget.top_up:
        tumours = len(tumour.tumour_samples)
        demand = wanted[:tumours].sum(axis=0)
        given[tumours:] = np.minimum(wanted[tumours:], np.maximum(1 - demand, 0.5))
        given[:tumours] *= np.minimum((1 - given[tumours:].sum(axis=0)) / np.maximum(demand, _ROUNDING), 1)
    return given, np.where(wanted - given > _ROUNDING, wanted - given, 0)


def plan_budget(tumour: Tumour, supply: Supply, fraction: float = 1.0, *, top_up: bool = False) -> Budget:
    """Resolve the depths that the design leaves out; InputError if the donor is too shallow."""
    if not supply.bases_in_regions.any():
        raise InputError(
            "the donor has no reads in the regions; check that the BED is of the same genome build"
        )
    depth_per_rate = kept_share(tumour) @ supply.bases_in_regions / supply.length.sum()
    if not depth_per_rate.all():
        empty = tumour.samples[int(np.argmin(depth_per_rate))]
        raise InputError(
            f"sample {empty} has lost every copy of the regions, so it has no reads; lower the purity"
        )
    # The share of a haplotype's fragments that each sample needs for each 1x, wherever the donor has reads.
    cost = tumour.mean_copies * (supply.bases > 0.5) / depth_per_rate[:, None, None]
    fixed, free = _asked_depths(tumour)
    spare, wanted = 1 - np.tensordot(fixed, cost, 1), np.tensordot(free, cost, 1)
    scale = (spare[wanted > 0] / wanted[wanted > 0]).min() if free.any() else 0
    depths = fixed + free * (scale if scale > 0 else fixed.max() / 2)

    # Earlier tumour samples keep their full window of tickets, so that a thinned run stays a subset.
    thinned = np.where(np.arange(len(depths)) < len(tumour.tumour_samples) - 1, 1, fraction)
    load = np.tensordot(depths, cost, 1)
    haplotype, stretch = map(int, np.unravel_index(load.argmax(), load.shape))
    budget = Budget(
        supply,
        depths / depth_per_rate,
        depths,
        fraction,
        depths / load.max(),
        *_limit(tumour, haplotype, stretch),
        top_up,
    )
    if np.tensordot(depths * thinned, cost, 1).max() > (MOST_TOP_UP if top_up else 1) + _ROUNDING:
        raise TooShallow(
            f"the donor ({supply.depth:.1f}x) is too shallow for {_listed(tumour, depths)}: it allows "
            f"{_listed(tumour, budget.most_depths)}, limited by {budget.limit}",
            "lower `depth`, or leave it out"
            + (f" (--top-up stops at {MOST_TOP_UP} times that)" if top_up else ", or add --top-up"),
        )
    return budget


def _asked_depths(tumour: Tumour) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's depth is fixed + free * x, with x as large as the donor allows."""
    design = tumour.design
    asked = [sample.depth or design.depth.tumour for sample in design.samples] or [design.depth.tumour]
    fixed, free = [depth or 0.0 for depth in asked], [float(depth is None) for depth in asked]
    if NORMAL in tumour.samples:
        halved = design.depth.normal is None
        fixed.append(fixed[0] / 2 if design.depth.normal is None else design.depth.normal)
        free.append(free[0] / 2 * halved)
    return np.array(fixed), np.array(free)


def _listed(tumour: Tumour, depths: np.ndarray) -> str:
    """Rounded down, so that a depth given as allowed is allowed."""
    rounded = np.floor(depths * 10 + 1e-6) / 10
    return " and ".join(f"{sample} {depth:g}x" for sample, depth in zip(tumour.samples, rounded, strict=True))


def _limit(tumour: Tumour, haplotype: int, stretch: int) -> tuple[str, str | None]:
    """The event that does most to raise the demand on one haplotype's reads in a stretch, and its type."""
    place = tumour.breakpoints[stretch]
    prevalence = np.max([list(shares.values()) for shares in tumour.design.prevalences().values()], axis=0)
    suspects = []
    for change in tumour.changes:
        event, weight = change.event, prevalence[change.clone]
        if weight and any(
            each.start <= place < each.end and each.haplotype == haplotype for each in change.gained
        ):
            suspects.append((True, weight, change))
        elif weight and isinstance(event, CopyChange | Rearrangement) and event.type in ("loss", "deletion"):
            start, end = tumour.host.region(event.region)
            lost = intervals.total_length(intervals.intersect(tumour.host.regions, np.array([[start, end]])))
            if lost:  # reads lost there are made up everywhere else
                suspects.append((False, weight * lost, change))
    if not suspects:
        return "the donor's depth alone, since no fragment is used twice", None
    change = max(reversed(suspects), key=lambda suspect: suspect[:2])[2]
    copies = tumour.mean_copies[:, haplotype, stretch].max()
    where = f"haplotype {haplotype + 1} has {copies:.3g} copies a cell"
    if tumour.modelled[stretch]:
        where += f" at {tumour.host.contigs.region_text(*tumour.breakpoints[stretch : stretch + 2].tolist())}"
    return f"{tumour.design.event_label(change.clone, change.number)}, after which {where}", change.event.type
