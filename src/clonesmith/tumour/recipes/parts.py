"""Pieces of a design as plain data, which `Design.model_validate` checks."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from clonesmith.tumour.design import TUMOUR, Design

Fields = dict[str, Any]
WHOLE = 1_000_000  # prevalences are counted in millionths and rounded down, so that they still nest
AGEING = {"cpg": 0.15, "flat": 0.85}


def snvs(count: int, signatures: dict[str, float] = AGEING) -> Fields:
    return {"type": "snvs", "count": count, "signatures": signatures}


def doublets(count: int, signatures: dict[str, float]) -> Fields:
    return {"type": "doublets", "count": count, "signatures": signatures}


def indels(count: int, **signatures: float) -> Fields:
    return {"type": "indels", "count": count, "signatures": signatures}


def svs(count: int) -> Fields:
    """It names no types, so that a donor with one contig gets no translocations."""
    return {"type": "svs", "count": count, "size": (300, 1_000_000)}


def gain(chromosome: int, haplotype: int) -> Fields:
    return {"type": "gain", "region": f"chr{chromosome}", "haplotype": haplotype}


def loss(chromosome: int, haplotype: int) -> Fields:
    return gain(chromosome, haplotype) | {"type": "loss"}


def wgd() -> Fields:
    return {"type": "wgd"}


def clone(name: str, parent: str | None, prevalence: float | None, *events: Fields) -> Fields:
    return {"name": name, "parent": parent, "prevalence": prevalence, "events": list(events)}


def sampled_design(
    clones: Sequence[Fields], shares: np.ndarray, samples: Sequence[str], **fields: Any
) -> Design:
    """A design from each clone's (row) prevalence in each sample (column), in millionths."""
    if list(samples) == [TUMOUR]:
        clones = [
            one | {"prevalence": share / WHOLE} for one, share in zip(clones, shares[:, 0], strict=True)
        ]
        return Design.model_validate({"clones": clones, **fields})
    listed = [
        {
            "name": name,
            "prevalence": {
                one["name"]: share / WHOLE for one, share in zip(clones, column, strict=True) if share
            },
        }
        for name, column in zip(samples, shares.T.tolist(), strict=True)
    ]
    return Design.model_validate({"clones": clones, "samples": listed, **fields})


def region_names(count: int) -> list[str]:
    return [TUMOUR] if count == 1 else [f"R{number + 1}" for number in range(count)]


def file_safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.+-]+", "_", name).lstrip("_.+-")
