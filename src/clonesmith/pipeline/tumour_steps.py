"""Making a tumour from a donor's shards, by the stages that `simulate` runs: plan, edit, route, write and join."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clonesmith.donor.labelled import Donor
from clonesmith.formats.arrays import Arrays, unpack
from clonesmith.formats.reference import Reference
from clonesmith.pipeline import parcels
from clonesmith.pipeline.origins import Origins, with_origin
from clonesmith.pipeline.shards import GERMLINE, Shards, genome_bytes, read_germline
from clonesmith.pipeline.sharing import Allowance
from clonesmith.simulate.plan import Plan, Settings, make_plan, read_regions
from clonesmith.simulate.stages import Stages
from clonesmith.tumour.budget import kept_share
from clonesmith.workers import run_tasks


@dataclass(frozen=True)
class Job:
    """What a tumour's plan hands to all its other tasks, beside the Plan itself."""

    shards: Shards
    allowance: Allowance
    facts: dict[str, Any]
    tiles: bytes
    touched_open_families: np.ndarray


class _Task:
    """A task's view of the plan. Only those that edit are given the genome: the reference and the germline."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.work = folder, folder / "tiles"
        self.job: Job = parcels.load(folder / "job")
        has_genome = (folder / GERMLINE).exists()
        self.reference = self.job.shards.reference(folder) if has_genome else None
        germline = read_germline(folder) if has_genome else None
        self.plan: Plan = parcels.load_tumour(folder / "plan", self.reference, germline)

    def stages(self, shard: int = 0) -> Stages:
        job, labels = self.job, self.folder / f"{shard}.labels"
        parts = {"tiles": job.tiles} | (parcels.load_parts(labels) if labels.exists() else {})
        donor = Donor(job.shards.source(self.folder, shard), self.reference, job.facts, partial(_part, parts))
        stages = Stages(donor, self.plan.tumour, self.plan.budget, self.work)
        stages.touched_open_families = job.touched_open_families
        return stages

    def write(self, own: list[int], threads: int = 1) -> Iterator[tuple[int, Path]]:
        """Write each tile of some shards, and yield its shard and its pieces."""
        for shard in own:
            for kind in ("edits", "inbox"):
                parcels.unpack_parts(self.folder / f"{shard}.{kind}", self.work)
            tiles = self.job.shards.tiles[shard]
            for pieces in run_tasks(self.stages(shard).write_tile, tiles, threads, "Writing"):
                yield shard, pieces


def _part(parts: parcels.Parts, name: str) -> Arrays:
    return unpack(parts[name])


def _size(*paths: Path) -> int:
    return sum(path.stat().st_size for path in paths)


def _kept(plan: Plan) -> float:
    """The share of the donor's bases that go to any sample."""
    budget = plan.budget
    taken = budget.rates @ kept_share(plan.tumour) @ budget.supply.bases * budget.fraction
    return float(taken / budget.supply.bases.sum())


def plan(folder: Path, design_path: Path, settings: Settings, origins: Origins) -> None:
    """Write `plan`, `job` and the editing tasks; InputError if an event cannot be made, or the donor is shallow."""
    from clonesmith.tumour.design_file import read_design
    from clonesmith.tumour.evolution import check_events
    from clonesmith.tumour.host import Host

    shards, allowance, facts, parts = parcels.load(folder / "donor")
    parts[GERMLINE] = (folder / GERMLINE).read_bytes()
    donor = Donor(shards.source(folder, 0), shards.reference(folder), facts, partial(_part, parts))
    design = read_design(design_path)
    regions = read_regions(settings.regions, donor.contigs) if settings.regions else donor.covered()
    check_events(design, Host(donor.contigs, regions, reference=donor.reference), settings.mutations)
    made = make_plan(design, donor, settings)

    others = [with_origin(each, origins) for each in settings.described()["others"]]
    facts["inputs"]["others"] = others
    touched = Stages(donor, made.tumour, made.budget, folder / "tiles").touched_open_families
    parcels.save(folder / "job", Job(shards, allowance, facts, parts["tiles"], touched))
    # It holds the whole YAML, and nothing is refused later.
    design._line_of = made.tumour.design._line_of = None
    parcels.save_tumour(folder / "plan", made)

    count, own = len(shards.tiles), _size(folder / "plan", folder / "job") + genome_bytes(folder)
    # This task and the routing are as costly as an editing task, and the writers need their part.
    staged = _size(folder / "donor", design_path, *settings.paths()) + genome_bytes(folder)
    spare = allowance.spare(staged + own + allowance.pieces(count, _kept(made))) / 2
    tasks = allowance.tasks(count, spare, own)
    parcels.write_json(folder / "tasks.json", {"tasks": tasks, "staged": staged + len(tasks) * own})


def edit(folder: Path, own: list[int]) -> None:
    """Write each `<shard>.edits` and `<shard>.outbox`."""
    task = _Task(folder)
    for shard in own:
        stages, tiles = task.stages(shard), task.job.shards.tiles[shard]
        for tile in tiles:
            stages.edit_tile(tile)
        for kind in ("edits", "outbox"):
            parcels.save_parts(folder / f"{shard}.{kind}", task.work, tiles, [kind])


def route(folder: Path, staged: int) -> None:
    """Write each `<shard>.inbox`, truth/ but for run.json, what verification needs, and the writing tasks.

    `staged` counts the bytes that the plan and the edits have cost, beyond the shards.
    """
    from clonesmith.pipeline.verification import expect
    from clonesmith.simulate.truth.folder import write_truth

    task = _Task(folder)
    shards, made = task.job.shards, task.plan
    for shard in range(len(shards.tiles)):
        parcels.unpack_parts(folder / f"{shard}.outbox", task.work)
    write_truth(folder / "truth", made.tumour, made.budget, task.stages().route())
    for shard, tiles in enumerate(shards.tiles):
        parcels.save_parts(folder / f"{shard}.inbox", task.work, tiles, ["inbox"])
    assert isinstance(task.reference, Reference)
    expect(folder, made.tumour, task.reference.path)

    own = _size(folder / "plan", folder / "job", folder / "recounters")
    once = (
        *folder.glob("*.outbox"),
        *folder.glob("*.inbox"),
        *(folder / "truth").iterdir(),
        folder / "expected",
    )
    staged += _size(*once) + genome_bytes(folder) + 2 * own
    tasks = task.job.allowance.writing(staged, own, _kept(made))
    left = range(sum(map(len, tasks)), len(shards.tiles))
    parcels.write_json(folder / "tasks.json", {"tasks": tasks, "left": list(left)})


def write(folder: Path, own: list[int]) -> None:
    """Write each `<shard>.pieces`, and their recount `<shard>.counts`."""
    _write(_Task(folder), own, 1)


def _write(task: _Task, own: list[int], threads: int) -> None:
    from clonesmith.pipeline.verification import Recount

    folder = task.folder
    recounts = {shard: Recount(folder, task.job.shards) for shard in own}
    for shard, pieces in task.write(own, threads):
        recounts[shard].add(pieces)
        with open(pieces, "rb") as tile, open(folder / f"{shard}.pieces", "ab") as joined:
            shutil.copyfileobj(tile, joined)
        pieces.unlink()
    for shard, recount in recounts.items():
        recount.save(folder / f"{shard}.counts")


def join(folder: Path, own: list[int], command: list[str], threads: int = 1) -> None:
    """Write in out/ all that `simulate` and `verify` write, and summary.json for the cohort's page.

    `own` are the shards that no other task has written.
    """
    from clonesmith.pipeline.verification import conclude_shards
    from clonesmith.simulate.run import join_samples
    from clonesmith.simulate.truth.folder import write_run_record

    task, out = _Task(folder), folder / "out"
    _write(task, own, threads)
    shutil.copytree(folder / "truth", out / "truth")
    count, made = len(task.job.shards.tiles), task.plan
    pieces = (folder / f"{shard}.pieces" for shard in range(count))
    samples = join_samples(pieces, task.stages().donor, made, out)
    for shard in own:
        (folder / f"{shard}.pieces").unlink()
    facts = {"command": command, "inputs": task.job.facts["inputs"], "samples": samples}
    write_run_record(out / "truth", made.tumour, made.budget, facts)

    verdict = conclude_shards(folder, count, out)
    summary = made.summary()
    summary["failures"] = [f"{each.sample} {each.name}".strip() for each in verdict.failures]
    for (name, sample), cells in zip(summary["samples"].items(), made.tumour.cells, strict=True):
        index = next(path.name for path in out.glob("*.bam.*") if path.stem == samples[name]["file"])
        sample |= {"file": samples[name]["file"], "index": index, "purity": float(cells[:-1].sum())}
    parcels.write_json(folder / "summary.json", summary)
