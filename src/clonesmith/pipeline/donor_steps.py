"""Preparing a donor in steps: cut it into shards, join its phase sets by their reads, label them, gather the labels."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from clonesmith.donor import prepare
from clonesmith.donor.label_tile import TileLabeller
from clonesmith.donor.phasing.reads import Found, Survey, join_found
from clonesmith.donor.phasing.sets import Phasing
from clonesmith.formats.arrays import load_arrays, save_arrays
from clonesmith.pipeline import parcels, sharing
from clonesmith.pipeline.origins import Origins, with_origin
from clonesmith.pipeline.shards import FASTA, GERMLINE, WHOLE, CutDonor, Shards, genome_bytes, read_germline


def cut(
    folder: Path, files: prepare.DonorFiles, asked: int | None, origins: Origins, threads: int = 1
) -> None:
    """Write `cut`, the reference's indexes, the shards' `.reads` and their tasks.

    Write the germline too or, if reads could join its phase sets, `phasing` and their `survey`.
    """
    scratch = folder / "scratch"
    scratch.mkdir(exist_ok=True)
    checked = prepare.check_donor(files, scratch)
    source, bam = checked.source, checked.source.path
    extents = source.tiles(checked.records)
    phasing = Phasing.of(prepare.given_or_called(checked, scratch, threads))
    survey = Survey.of(phasing, source.header.contigs, checked.library(), extents)
    if survey.tiles:
        parcels.save(folder / "phasing", phasing)
        parcels.save(folder / "survey", survey)
    else:
        save_arrays(folder / GERMLINE, phasing.as_germline().arrays())
    for index in scratch.glob(f"{FASTA}.*"):
        index.replace(folder / index.name)

    inputs = {
        name: with_origin(described, origins) for name, described in prepare.describe_inputs(checked).items()
    }
    count = sharing.count_shards(bam.stat().st_size, len(extents), asked)
    # The engine links a task to its inputs only if they share a disk.
    shards = Shards(source.header, extents, sharing.runs(len(extents), count), files.bam.is_symlink())
    allowance = _hand_out(shards, bam, files, folder)
    parcels.save(folder / "cut", CutDonor(shards, inputs, allowance))
    own = genome_bytes(folder) + (folder / "cut").stat().st_size
    tasks = allowance.tasks(count, allowance.spare(sum(allowance.shards) / 2), own)
    parcels.write_json(folder / "tasks.json", {"tasks": tasks})


def _hand_out(shards: Shards, bam: Path, files: prepare.DonorFiles, folder: Path) -> sharing.Allowance:
    """Write the `.reads` files. `bam` is the user's own, or else their CRAM decoded."""
    if shards.shared_disk:
        if bam == files.bam:
            (folder / WHOLE).symlink_to(bam.resolve())
        else:
            bam.replace(folder / WHOLE)
        return sharing.Allowance(math.inf, [0] * len(shards.tiles))
    size = sum(path.stat().st_size for path in (bam, *files.paths()[1:]))
    sizes = [shards.copy_out(bam, folder, shard) for shard in range(len(shards.tiles))]
    if bam != files.bam:
        bam.unlink()
    return sharing.Allowance(size, sizes)


def shard_origins(folder: Path) -> Origins:
    """A fault in a shard is a fault in the user's BAM."""
    cut: CutDonor = parcels.load(folder / "cut")
    names = [WHOLE, *(f"{shard}.reads" for shard in range(len(cut.shards.tiles)))]
    return dict.fromkeys(names, cut.inputs["bam"]["path"]) | {FASTA: cut.inputs["reference"]["path"]}


def sight(folder: Path, own: list[int]) -> None:
    """Write `<shard>.sightings`: the alleles on the fragments that could join phase sets."""
    shards: Shards = parcels.load(folder / "cut").shards
    survey: Survey = parcels.load(folder / "survey")
    reference = shards.reference(folder)
    for shard in own:
        source, tiles = shards.source(folder, shard), set(shards.tiles[shard])
        indexes = (index for index, tile in enumerate(survey.tiles) if tile.number in tiles)
        found = [survey.read(source, reference, index) for index in indexes]
        parcels.save(folder / f"{shard}.sightings", list(filter(None, found)))


def join_sets(folder: Path) -> None:
    """Write the germline, from every shard's sightings."""
    shards = parcels.numbered(folder, "sightings")
    found: list[Found] = [tile for shard in shards for tile in parcels.load(folder / f"{shard}.sightings")]
    save_arrays(folder / GERMLINE, join_found(parcels.load(folder / "phasing"), found).as_germline().arrays())


def label(folder: Path, own: list[int]) -> None:
    """Write each `<shard>.parts`."""
    shards: Shards = parcels.load(folder / "cut").shards
    germline, reference, parts = read_germline(folder), shards.reference(folder), folder / "parts"
    strays = parcels.load(folder / "strays") if (folder / "strays").exists() else np.empty(0, np.int64)
    parts.mkdir()
    for shard in own:
        labeller = TileLabeller(shards.source(folder, shard), germline, reference, strays)
        for tile in shards.tiles[shard]:
            prepare.label_tile(labeller, shards.extents, parts, tile)
        kinds = "closed", "coverage", "waiting", "summary"
        parcels.save_parts(folder / f"{shard}.parts", parts, shards.tiles[shard], kinds)


def gather(folder: Path) -> None:
    """Write `donor`, which is all that a plan needs, and each `<shard>.labels`.

    If the labelling must be repeated, and has not been, write only `strays` for it.
    """
    cut: CutDonor = parcels.load(folder / "cut")
    shards, parts = cut.shards, folder / "parts"
    for shard in range(len(shards.tiles)):
        parcels.unpack_parts(folder / f"{shard}.parts", parts)
    summaries = [load_arrays(parts / f"{tile}.summary") for tile in range(len(shards.extents))]
    strays = prepare.find_strays(summaries)
    if len(strays) and not (folder / "strays").exists():
        parcels.save(folder / "strays", strays)
        return
    labeller = TileLabeller(shards.source(folder, 0), read_germline(folder), None, strays)
    donor = prepare.gather_labels(labeller, shards.extents, summaries, parts, cut.inputs)
    for shard, tiles in enumerate(shards.tiles):
        parcels.save_parts(folder / f"{shard}.labels", parts, tiles, ("closed", "open"))
    sizes = [
        size + (folder / f"{shard}.labels").stat().st_size for shard, size in enumerate(cut.allowance.shards)
    ]
    wanted = [parts / "tiles", parts / "regions", *parts.glob("*.coverage"), *parts.glob("*.open")]
    kept = {path.name: path.read_bytes() for path in wanted}
    parcels.save(folder / "donor", (shards, replace(cut.allowance, shards=sizes), donor.facts, kept))
