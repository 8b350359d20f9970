"""Preparing a donor in three steps: cut it into shards, label each, and gather the labels."""

from pathlib import Path

import numpy as np

from clonesmith.donor import prepare
from clonesmith.donor.label_tile import TileLabeller
from clonesmith.formats.arrays import load_arrays, save_arrays
from clonesmith.pipeline import parcels, sharing
from clonesmith.pipeline.origins import Origins, with_origin
from clonesmith.pipeline.shards import FASTA, GERMLINE, CutDonor, Shards, genome_bytes, read_germline


def cut(
    folder: Path, files: prepare.DonorFiles, asked: int | None, origins: Origins, threads: int = 1
) -> None:
    """Write `cut`, the germline, the reference's indexes, each `<shard>.reads`, and the labelling tasks."""
    scratch = folder / "scratch"
    scratch.mkdir(exist_ok=True)
    checked = prepare.settle_germline(prepare.check_donor(files, scratch), scratch, threads)
    for index in scratch.glob(f"{FASTA}.*"):
        index.replace(folder / index.name)
    save_arrays(folder / GERMLINE, checked.germline.arrays())

    bam, extents = checked.source.path, prepare.cut_tiles(checked)
    count = sharing.count_shards(bam.stat().st_size, len(extents), asked)
    shards = Shards(checked.source.header, extents, sharing.runs(len(extents), count))
    sizes = [shards.copy_out(bam, folder, shard) for shard in range(count)]
    inputs = {
        name: with_origin(described, origins) for name, described in prepare.describe_inputs(checked).items()
    }
    size = sum(path.stat().st_size for path in (bam, *files.paths()[1:]))
    parcels.save(folder / "cut", CutDonor(shards, inputs, size, sizes))

    allowance, own = sharing.Allowance(size, sizes), genome_bytes(folder) + (folder / "cut").stat().st_size
    tasks = allowance.tasks(count, allowance.spare(size / 2), own)
    parcels.write_json(folder / "tasks.json", {"tasks": tasks})
    if bam != files.bam:  # decoded from CRAM, and now held by the shards
        bam.unlink()


def shard_origins(folder: Path) -> Origins:
    """A fault in a shard is a fault in the user's BAM."""
    cut: CutDonor = parcels.load(folder / "cut")
    shards = {f"{shard}.reads": cut.inputs["bam"]["path"] for shard in range(len(cut.shard_bytes))}
    return shards | {FASTA: cut.inputs["reference"]["path"]}


def label(folder: Path) -> None:
    """Write `<shard>.parts` for each shard that is here."""
    shards: Shards = parcels.load(folder / "cut").shards
    germline, reference, parts = read_germline(folder), shards.reference(folder), folder / "parts"
    strays = parcels.load(folder / "strays") if (folder / "strays").exists() else np.empty(0, np.int64)
    parts.mkdir()
    for shard in parcels.numbered(folder, "reads"):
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
    sizes = [size + (folder / f"{shard}.labels").stat().st_size for shard, size in enumerate(cut.shard_bytes)]
    wanted = [parts / "tiles", parts / "regions", *parts.glob("*.coverage"), *parts.glob("*.open")]
    kept = {path.name: path.read_bytes() for path in wanted}
    parcels.save(folder / "donor", (shards, sharing.Allowance(cut.donor_bytes, sizes), donor.facts, kept))
