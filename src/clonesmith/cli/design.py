"""`clonesmith design`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from clonesmith.cli.options import Seed
from clonesmith.errors import UsageError

MAX_COHORT = 10_000
_GROWTH = (
    "cells",
    "selection",
    "driver_at",
    "mutation_rate",
    "clonal_snvs",
    "biopsies",
    "biopsy_share",
    "min_frequency",
)
_OWN_OPTIONS = {
    "preset": ("reference", "regions"),
    "random": ("reference", "regions", "count", "samples"),
    "growth": _GROWTH,
    "frequencies": ("unit",),
    "like": ("reference", "regions", "like_sample", "snvs", "svs", "vcf"),
}


class Unit(StrEnum):
    ccf = "ccf"
    prevalence = "prevalence"
    vaf = "vaf"


def _file(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, dir_okay=False, help=text)


def _growth(text: str, default: float) -> Any:
    return typer.Option(help=f"With --growth: {text} [default: {default}]")


def design(
    context: typer.Context,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="A ready-made tumour; see --list.")
    ] = None,
    random: Annotated[bool, typer.Option("--random", help="A cohort of random tumours.")] = False,
    growth: Annotated[bool, typer.Option("--growth", help="Biopsies of a tumour grown in 3D.")] = False,
    frequencies: Annotated[Path | None, _file("TABLE", "Mutations' frequencies in each sample.")] = None,
    like: Annotated[Path | None, _file("TABLE", "A real tumour's copy-number segments.")] = None,
    list_presets: Annotated[bool, typer.Option("--list", help="Describe the presets.")] = False,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of a design.")] = False,
    outdir: Annotated[Path | None, typer.Option(metavar="DIR", help="Folder for NAME.yaml.")] = None,
    name: Annotated[str | None, typer.Option(help="Name of the file, or prefix of a cohort's.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a design that is already there.")] = False,
    seed: Seed = 1,
    purity: Annotated[
        float | None, typer.Option(help="Share of tumour cells, above 0 and at most 1.")
    ] = None,
    depth: Annotated[float | None, typer.Option(help="Of the tumour. [default: the donor's most]")] = None,
    normal_depth: Annotated[float | None, typer.Option(help="0 for no normal. [default: half]")] = None,
    reference: Annotated[
        Path | None, _file("FASTA", "Fit a preset, a cohort or --like to this genome.")
    ] = None,
    regions: Annotated[Path | None, _file("BED", "Fit them to where the donor has reads.")] = None,
    count: Annotated[
        int | None, typer.Option(min=1, max=MAX_COHORT, help="With --random: tumours. [default: 1]")
    ] = None,
    samples: Annotated[
        int | None, typer.Option(min=1, max=100, help="With --random: samples of each. [default: 1]")
    ] = None,
    unit: Annotated[
        Unit | None,
        typer.Option(case_sensitive=False, help="Of --frequencies. [default: the header's, or ccf]"),
    ] = None,
    like_sample: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --like: the table's sample, if it has several.")
    ] = None,
    snvs: Annotated[Path | None, _file("VCF", "With --like: the tumour's somatic SNVs and indels.")] = None,
    svs: Annotated[Path | None, _file("VCF", "With --like: the tumour's structural variants.")] = None,
    vcf: Annotated[
        Path | None, _file("VCF", "With --like: the donor's germline, which --snvs must avoid.")
    ] = None,
    cells: Annotated[int | None, _growth("final number of cells.", 50_000)] = None,
    selection: Annotated[float | None, _growth("the driver's cells divide 1 + s times as fast.", 0)] = None,
    driver_at: Annotated[int | None, _growth("number of cells when the driver arises.", 30)] = None,
    mutation_rate: Annotated[float | None, _growth("new SNVs in each daughter cell.", 5)] = None,
    clonal_snvs: Annotated[int | None, _growth("SNVs of the first cell.", 500)] = None,
    biopsies: Annotated[int | None, _growth("samples to take.", 3)] = None,
    biopsy_share: Annotated[float | None, _growth("share of the cells in each biopsy.", 0.1)] = None,
    min_frequency: Annotated[float | None, _growth("leave out lineages rarer in every biopsy.", 0.02)] = None,
) -> None:
    """Write tumour designs, as YAML that you can edit and give to `simulate`."""
    given = {option: value for option, value in context.params.items() if value is not None}
    modes = [mode for mode in (*_OWN_OPTIONS, "list_presets", "schema") if given.get(mode)]
    if len(modes) != 1:
        raise UsageError(
            "give one of --preset, --random, --growth, --frequencies, --like, --list and --schema"
        )
    (mode,) = modes
    if list_presets:
        return _list_presets()

    from clonesmith.tumour.recipes.writing import schema_text, write_designs

    if schema:
        return print(schema_text(), end="")
    if outdir is None:
        raise UsageError("give --outdir, the folder for the designs")
    _check(mode, given)
    designs = _make(mode, given)
    if (reference or regions) and not like:
        from clonesmith.tumour.recipes.fitting import fit_design, read_target

        target = read_target(reference, regions)
        designs = {label: fit_design(made, target) for label, made in designs.items()}
    for made in designs.values():
        made.depth.tumour, made.depth.normal = depth, normal_depth
    inputs = [frequencies, like, snvs, svs, vcf, reference, regions]
    for path in write_designs(designs, outdir, force=force, inputs=inputs):
        print(path)


def _list_presets() -> None:
    from clonesmith.tumour.recipes.presets import PRESETS

    for name, preset in PRESETS.items():
        print(f"{name:<10} {preset.summary}\n{'':<10} {preset.source}")


def _check(mode: str, given: dict[str, Any]) -> None:
    from clonesmith.tumour.design import check_depth_options
    from clonesmith.tumour.recipes.parts import file_safe

    for other, options in _OWN_OPTIONS.items():
        for option in options:
            if option in given and option not in _OWN_OPTIONS[mode]:
                raise UsageError(f"--{option.replace('_', '-')} goes with --{other}, not with --{mode}")
    if not 0 < given.get("purity", 1) <= 1:
        raise UsageError("--purity must be above 0 and at most 1")
    check_depth_options(given.get("depth"), given.get("normal_depth"))
    if "name" in given and (not given["name"] or file_safe(given["name"]) != given["name"]):
        raise UsageError("--name becomes a file name, so use letters, digits and, after the first, _ . + -")


def _make(mode: str, given: dict[str, Any]) -> dict[str, Any]:
    def only(*options: str) -> dict[str, Any]:
        return {option: given[option] for option in options if option in given}

    name, common = given.get("name", mode), only("seed", "purity")
    if mode == "preset":
        from clonesmith.tumour.recipes.presets import preset_design

        return {given.get("name", given[mode].strip().lower()): preset_design(given[mode], **common)}
    if mode == "random":
        from clonesmith.tumour.recipes.cohorts import random_design

        numbers = range(1, given.get("count", 1) + 1)
        return {
            f"{name}-{number:03}": random_design(number, **common, **only("samples")) for number in numbers
        }
    if mode == "growth":
        from clonesmith.tumour.recipes.growth import Growth, growth_design

        return {name: growth_design(Growth(**only(*_GROWTH)), **common)}
    if mode == "like":
        from clonesmith.tumour.recipes.like.design import Calls, DonorLimits, like_design

        def paths(*options: str) -> dict[str, Path]:
            return {option: Path(value) for option, value in only(*options).items()}

        calls = Calls(Path(given[mode]), given.get("like_sample"), **paths("snvs", "svs"))
        return {name: like_design(calls, DonorLimits(**paths("reference", "regions", "vcf")), **common)}
    from clonesmith.tumour.recipes.frequencies import frequencies_design

    return {name: frequencies_design(Path(given[mode]), **common, **only("unit"))}
