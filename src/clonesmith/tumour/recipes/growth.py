"""A tumour that grows on a 3D lattice, with neutral mutations and one driver, and the design of its biopsies.

Every cell can divide, pushing a line of cells outwards to make room, so growth is exponential and relatives
stay near each other. No cell dies.
"""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from clonesmith.errors import UsageError
from clonesmith.tumour.design import MAX_CLONES, MAX_SAMPLES, MAX_SMALL_VARIANTS, Design
from clonesmith.tumour.recipes import parts

MAX_CELLS = 2_000_000
DRIVER = "driver"
_BIOPSY_DEPTH = 0.7  # of a biopsy's centre from the tumour's, in radii
_DIRECTIONS_TRIED = 3
_EMPTY = -1


@dataclass(frozen=True)
class Growth:
    """The model's settings."""

    cells: int = 50_000
    selection: float = 0.0  # cells with the driver divide 1 + s times as fast
    driver_at: int = 30  # the number of cells when the driver arises
    mutation_rate: float = 5.0  # mean new SNVs in each daughter cell
    clonal_snvs: int = 500
    biopsies: int = 3
    biopsy_share: float = 0.1  # of all cells, in each
    min_frequency: float = 0.02  # lineages rarer than this in every biopsy are left out

    def __post_init__(self) -> None:
        limits = {
            "cells": (2, MAX_CELLS),
            "selection": (0, 10),
            "driver_at": (2, self.cells),
            "mutation_rate": (0, 10_000),
            "clonal_snvs": (0, MAX_SMALL_VARIANTS),
            "biopsies": (1, min(MAX_SAMPLES, self.cells)),
            "biopsy_share": (1 / max(self.cells, 1), 1 / max(self.biopsies, 1)),
            "min_frequency": (0, 1),
        }
        for name, (least, most) in limits.items():
            if not least <= getattr(self, name) <= most:
                option = "--" + name.replace("_", "-")
                raise UsageError(f"{option} is {getattr(self, name):g}; give {least:.7g} to {most:.7g}")


class GrownTumour(NamedTuple):
    """Every cell that ever lived is numbered by birth, from the founder's 0."""

    mothers: list[int]
    driver: int  # the first cell to carry it
    living: np.ndarray
    positions: np.ndarray  # (n, 3) of the living, from the founder's place


def grow(settings: Growth, rng: np.random.Generator) -> GrownTumour:
    """Divide random cells, by fitness, until there are enough."""
    # The lattice is a flat list, so that pushing a line of cells is one slice. Its side is over 1.5 diameters.
    side = 2 * math.ceil(settings.cells ** (1 / 3)) + 21
    steps = [(x * side + y) * side + z for x, y, z in product((-1, 0, 1), repeat=3) if x or y or z]
    lattice = [_EMPTY] * side**3
    occupied = [side**3 // 2]
    lattice[occupied[0]] = 0
    mothers, has_driver, driver = [-1], [False], -1
    while len(occupied) < settings.cells:
        picks, lucks = rng.random((2, 4096)).tolist()
        choices = rng.choice(steps, (len(picks), _DIRECTIONS_TRIED)).tolist()
        for pick, luck, directions in zip(picks, lucks, choices, strict=True):
            site = occupied[int(pick * len(occupied))]
            mother = lattice[site]
            if not has_driver[mother] and luck * (1 + settings.selection) > 1:
                continue
            step, free = _nearest_room(lattice, site, directions)
            lattice[free:site:-step] = lattice[free - step : site - step : -step]
            lattice[site], lattice[site + step] = len(mothers), len(mothers) + 1
            occupied.append(free)
            mothers += (mother, mother)
            has_driver += (has_driver[mother], has_driver[mother])
            if len(occupied) == settings.driver_at:
                driver, has_driver[-1] = len(mothers) - 1, True
            if len(occupied) == settings.cells:
                break
    positions = np.column_stack(np.unravel_index(occupied, (side,) * 3)) - side // 2
    return GrownTumour(mothers, driver, np.array([lattice[site] for site in occupied]), positions)


def _nearest_room(lattice: list[int], site: int, steps: list[int]) -> tuple[int, int]:
    """Of some directions, the one with the fewest cells to push, and the free site at its end."""
    distance = 1
    while True:
        for step in steps:
            if lattice[site + distance * step] == _EMPTY:
                return step, site + distance * step
        distance += 1


def take_biopsies(tumour: GrownTumour, settings: Growth) -> list[np.ndarray]:
    """Balls of cells that share none, spread evenly round the tumour."""
    radius = (3 * settings.cells / (4 * math.pi)) ** (1 / 3)
    size = max(1, int(settings.biopsy_share * settings.cells))
    left = np.arange(settings.cells)
    biopsies = []
    for number in range(settings.biopsies):
        height, angle = 1 - (2 * number + 1) / settings.biopsies, number * math.pi * (3 - math.sqrt(5))
        ring = math.sqrt(1 - height**2)
        centre = _BIOPSY_DEPTH * radius * np.array([ring * math.cos(angle), ring * math.sin(angle), height])
        left = left[np.argsort(((tumour.positions[left] - centre) ** 2).sum(axis=1), kind="stable")]
        biopsies.append(tumour.living[left[:size]])
        left = left[size:]
    return biopsies


def growth_design(settings: Growth | None = None, *, seed: int = 1, purity: float = 1.0) -> Design:
    """A design with a clone for each lineage that is common enough in a biopsy, and a sample for each biopsy."""
    settings = settings or Growth()
    rng = np.random.default_rng(seed)
    tumour = grow(settings, rng)
    biopsies = take_biopsies(tumour, settings)
    size = len(biopsies[0])
    common = np.zeros(len(tumour.mothers), bool)
    descendants = []
    for biopsy in biopsies:
        counts = _count_descendants(tumour.mothers, biopsy)
        common |= counts >= max(1, settings.min_frequency * size)
        descendants.append(counts)
    cells = np.flatnonzero(common)
    if (
        len(cells) > MAX_CLONES
        or len(cells) * settings.mutation_rate > 0.9 * MAX_SMALL_VARIANTS - settings.clonal_snvs
    ):
        raise UsageError(
            f"{len(cells):,} lineages make too large a design; raise --min-frequency or lower --mutation-rate"
        )
    table = np.column_stack([counts[cells] for counts in descendants]).tolist()
    mutations = rng.poisson(settings.mutation_rate, len(cells)).tolist()

    parents: list[str | None] = [None]
    names, snvs, rows = ["trunk"], [settings.clonal_snvs], [table[0]]
    clone_of = {0: 0}
    for cell, row, count in zip(cells.tolist()[1:], table[1:], mutations[1:], strict=True):
        clone = clone_of[tumour.mothers[cell]]
        is_driver = cell == tumour.driver and settings.selection > 0
        # A cell with no mutation, or in just the cells that its ancestor is in, is no new clone.
        if is_driver or (count and row != rows[clone]):
            parents.append(names[clone])
            clone = len(names)
            names.append(DRIVER if is_driver else f"c{clone}")
            snvs.append(int(is_driver))
            rows.append(row)
        snvs[clone] += count
        clone_of[cell] = clone
    clones = [
        parts.clone(name, parent, None, {"type": "snvs", "count": count})
        for name, parent, count in zip(names, parents, snvs, strict=True)
    ]
    described = ", ".join(f"{name.replace('_', ' ')} {value:.7g}" for name, value in vars(settings).items())
    return parts.sampled_design(
        clones,
        np.array(rows) * round(purity * parts.WHOLE) // size,
        parts.region_names(settings.biopsies),
        seed=seed,
        description=f"Grown on a 3D lattice: {described}.",
    )


def _count_descendants(mothers: list[int], cells: np.ndarray) -> np.ndarray:
    """How many of `cells` descend from each cell that ever lived, itself included."""
    counts = np.bincount(cells, minlength=len(mothers)).tolist()
    for cell in range(len(mothers) - 1, 0, -1):
        if counts[cell]:
            counts[mothers[cell]] += counts[cell]
    return np.array(counts, np.int32)
