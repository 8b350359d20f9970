"""Random designs, for benchmarks over many tumours."""

import numpy as np

from clonesmith.tumour.design import Design
from clonesmith.tumour.recipes import parts
from clonesmith.tumour.recipes.parts import WHOLE, Fields

MOST_SUBCLONES = 5
_PURITIES = (0.3, 0.95)
_SNV_COUNTS = (1_000, 6_000)
_WGD_CHANCE = 0.3
_LEAST_OWN_SHARE = 0.05  # of the tumour's cells, so that a clone differs from its children
_ABSENT_CHANCE = 0.3  # of a subclone from each sample but one
_AUTOSOMES = 22


def random_design(number: int = 1, *, seed: int = 1, purity: float | None = None, samples: int = 1) -> Design:
    """The numbered tumour of a seed's cohort. It does not depend on how many others are made."""
    rng = np.random.default_rng([seed, number])
    size = 1 + int(rng.integers(MOST_SUBCLONES + 1))
    parents = [-1, *(int(rng.integers(index)) for index in range(1, size))]
    names = ["trunk", *(f"subclone{index}" for index in range(1, size))]
    clones = [
        parts.clone(name, names[parent] if parent >= 0 else None, None, *events)
        for name, parent, events in zip(names, parents, _events(size, rng), strict=True)
    ]
    design_seed = int(rng.integers(2**31))
    homes = rng.integers(samples, size=size)
    columns = []
    for sample in range(samples):
        present = (homes == sample) | (rng.random(size) > _ABSENT_CHANCE) | (np.arange(size) == 0)
        own = np.zeros(size)
        spare = 1 - _LEAST_OWN_SHARE * present.sum()
        own[present] = _LEAST_OWN_SHARE + spare * rng.dirichlet(np.ones(present.sum()))
        drawn_purity = round(rng.uniform(*_PURITIES), 2)
        total = round((drawn_purity if purity is None else purity) * WHOLE)
        step = 1_000 if total >= WHOLE // 10 else 1  # three decimals are enough to read
        column = (own * total).astype(np.int64) // step * step
        for index in range(size - 1, 0, -1):
            column[parents[index]] += column[index]
        column[0] = total
        columns.append(column)
    return parts.sampled_design(
        clones,
        np.column_stack(columns),
        parts.region_names(samples),
        seed=design_seed,
        description=f"Tumour {number} of the random cohort with seed {seed}.",
    )


def _events(size: int, rng: np.random.Generator) -> list[list[Fields]]:
    total = np.exp(rng.uniform(*np.log(_SNV_COUNTS)))
    in_trunk = rng.uniform(0.4, 0.7) if size > 1 else 1
    shares = [in_trunk, *((1 - in_trunk) * rng.dirichlet(np.full(size - 1, 5.0)))]
    exposure = str(rng.choice(["flat", "apobec", "tobacco", "uv"]))
    signatures = {"cpg": round(rng.uniform(0.05, 0.2), 2), exposure: round(rng.uniform(0.2, 0.6), 2)}
    signatures["flat"] = round(1 - sum(weight for name, weight in signatures.items() if name != "flat"), 2)
    # No chromosome changes twice, so that every event finds its copy.
    chromosomes = iter(rng.permutation(_AUTOSOMES) + 1)
    events = []
    for index, share in enumerate(shares):
        count = max(2, round(total * share))
        changes = [
            (parts.gain if rng.random() < 0.5 else parts.loss)(next(chromosomes), int(rng.integers(1, 3)))
            for _ in range(rng.integers(1, 6) if index == 0 else rng.integers(3))
        ]
        if index == 0 and rng.random() < _WGD_CHANCE:
            changes.insert(rng.integers(len(changes) + 1), parts.wgd())
        early = int(count * rng.uniform(0.2, 0.8)) if changes else 0
        listed = [parts.snvs(early, signatures), *changes, parts.snvs(count - early, signatures)]
        listed += [parts.indels(count // 15), parts.svs(int(rng.integers(5 if index == 0 else 2)))]
        events.append([event for event in listed if event.get("count", 1)])
    return events
