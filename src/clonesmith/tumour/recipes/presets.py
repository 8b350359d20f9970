"""Ready-made designs. They use built-in signatures only, and name human autosomes or no contig at all."""

from typing import NamedTuple

from clonesmith.errors import UsageError
from clonesmith.tumour.design import Design
from clonesmith.tumour.recipes.parts import Fields, clone, doublets, gain, indels, loss, snvs, svs, wgd


class Preset(NamedTuple):
    summary: str
    source: str  # which figures come from where
    clones: list[Fields]


_OURS = "Every figure is ours."
_TISSUE_ONLY = "The tissue is one of the five simulated by Salcedo et al. 2020; every figure is ours."
_SMOKING = {"tobacco": 0.6, "flat": 0.35, "cpg": 0.05}
_APOBEC = {"apobec": 0.5, "flat": 0.45, "cpg": 0.05}
_GUT = {"cpg": 0.25, "flat": 0.75}

PRESETS = {
    "linear": Preset(
        "Three clones in a chain. It names no contig, so it suits any genome.",
        _OURS,
        [
            clone("trunk", None, 0.8, snvs(1000), indels(80), svs(2)),
            clone("middle", "trunk", 0.5, snvs(500), indels(40), svs(1)),
            clone("tip", "middle", 0.25, snvs(300), indels(20)),
        ],
    ),
    "branching": Preset(
        "A trunk with two sibling subclones, each with a change of copy number.",
        _OURS,
        [
            clone("trunk", None, 0.8, snvs(500), gain(1, 1), snvs(500), indels(80), svs(2)),
            clone("left", "trunk", 0.45, snvs(500), loss(2, 2), indels(40)),
            clone("right", "trunk", 0.25, snvs(400, _APOBEC), gain(2, 1), indels(30)),
        ],
    ),
    "wgd": Preset(
        "A clonal whole-genome doubling, with SNVs and losses before and after it, and one subclone.",
        _OURS,
        [
            clone(
                "trunk", None, 0.7, snvs(700), loss(2, 2), wgd(), loss(1, 1), snvs(700), indels(100), svs(2)
            ),
            clone("subclone", "trunk", 0.35, snvs(500), loss(1, 2), indels(40)),
        ],
    ),
    "prostate": Preset(
        "55% purity, clonal losses of chromosomes 8, 12 and 17, and two subclones.",
        "The purity, the number of subclones and those three losses are tumour T2's in Salcedo et al. 2020 "
        "(Figure 4). Calling it prostate, and every other figure, is ours.",
        [
            clone("trunk", None, 0.55, snvs(1500), loss(8, 2), loss(12, 1), loss(17, 2), indels(120), svs(4)),
            clone("left", "trunk", 0.3, snvs(600), gain(7, 1), indels(50), svs(1)),
            clone("right", "trunk", 0.15, snvs(400), indels(30)),
        ],
    ),
    "lung": Preset(
        "Tobacco mutations and a whole-genome doubling in the trunk, and APOBEC in two subclones.",
        _TISSUE_ONLY,
        [
            clone(
                "trunk",
                None,
                0.65,
                snvs(2500, _SMOKING),
                doublets(60, {"tobacco": 0.7, "flat": 0.3}),
                loss(3, 1),
                loss(17, 2),
                wgd(),
                gain(5, 1),
                snvs(1000, _SMOKING),
                indels(200, tobacco=0.6, flat=0.4),
                svs(3),
            ),
            clone("left", "trunk", 0.35, snvs(900, _APOBEC), loss(9, 2), indels(40)),
            clone("right", "trunk", 0.2, snvs(600, _APOBEC), indels(30)),
        ],
    ),
    "cll": Preset(
        "Chronic lymphocytic leukaemia: high purity, few mutations, trisomy 12, and three subclones.",
        _TISSUE_ONLY,
        [
            clone("trunk", None, 0.9, snvs(500), gain(12, 1), snvs(500), indels(60), svs(1)),
            clone("major", "trunk", 0.55, snvs(350), loss(13, 2), indels(20)),
            clone("late", "major", 0.3, snvs(200), indels(10)),
            clone("minor", "trunk", 0.15, snvs(200), indels(10)),
        ],
    ),
    "breast": Preset(
        "APOBEC mutations, many rearrangements, and a whole-genome doubling in one of three subclones.",
        _TISSUE_ONLY,
        [
            clone(
                "trunk",
                None,
                0.7,
                snvs(800),
                gain(1, 1),
                loss(16, 2),
                snvs(1000, _APOBEC),
                indels(120),
                svs(5),
            ),
            clone(
                "major",
                "trunk",
                0.45,
                snvs(700, _APOBEC),
                loss(13, 1),
                indels(50, microhomology=0.5, flat=0.5),
            ),
            clone("doubled", "major", 0.2, wgd(), snvs(500, _APOBEC), svs(1)),
            clone("minor", "trunk", 0.12, snvs(300), indels(20)),
        ],
    ),
    "colon": Preset(
        "CpG mutations, indels in homopolymers, several gains and losses, and two nested subclones.",
        _TISSUE_ONLY,
        [
            clone(
                "trunk",
                None,
                0.85,
                snvs(1200, _GUT),
                loss(18, 1),
                gain(20, 2),
                gain(13, 1),
                snvs(1200, _GUT),
                indels(250, slippage=0.6, flat=0.4),
                svs(3),
            ),
            clone("middle", "trunk", 0.5, snvs(700, _GUT), loss(17, 1), indels(80, slippage=0.6, flat=0.4)),
            clone("tip", "middle", 0.22, snvs(400, _GUT), gain(7, 2), indels(40, slippage=0.6, flat=0.4)),
        ],
    ),
}


def preset_design(name: str, *, seed: int = 1, purity: float | None = None) -> Design:
    """A preset for a whole human genome; `fitting.fit_design` adapts it to any other donor."""
    preset = PRESETS.get(name.strip().lower())
    if preset is None:
        raise UsageError(f"no preset is named {name!r}; choose from {', '.join(PRESETS)}")
    description, clones = f"{preset.summary} {preset.source}", preset.clones
    if purity is not None:
        scale = purity / clones[0]["prevalence"]
        clones = [one | {"prevalence": round(one["prevalence"] * scale, 10)} for one in clones]
        description += f" Prevalences are rescaled to a purity of {purity:g}."
    return Design.model_validate({"description": description, "seed": seed, "clones": clones})
