"""The step that runs one method on one set of SNVs and one copy-number input."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clonesmith.baselines.reconstruct import reconstruct_file
from clonesmith.errors import InputError
from clonesmith.formats import smchet
from clonesmith.formats.reconstructions import read_reconstruction
from clonesmith.scoring.answers import Answer, Composition, Site, Truth
from clonesmith.scoring.folders import read_answer
from clonesmith.scoring.joining import join
from clonesmith.study.calling import PURITIES, segments_path
from clonesmith.study.method_inputs import MethodInputs, write_with_error
from clonesmith.study.native_inputs import WRITERS
from clonesmith.study.outcome import NO_INPUT, OK, Outcome, read_outcome
from clonesmith.study.plugins import Job, find_answer
from clonesmith.study.snvs import Key, read_snvs
from clonesmith.study.tasks import Place, Settings, read_json, write_json
from clonesmith.study.union import read_union

_GIVEN = "given.json"


def reconstruct_step(settings: Settings, place: Place, folder: Path) -> None:
    """Leaves the outcome, and what `read_method_answer` reads."""
    _run_method(settings, place, folder).write(folder)


def _run_method(settings: Settings, place: Place, folder: Path) -> Outcome:
    called, copy_number = place.needs / settings["snvs"], place.needs / settings["cna"]
    for what, source in (("SNV", called), ("copy-number", copy_number)):
        if (outcome := read_outcome(source)).status != OK:
            return Outcome(NO_INPUT, f"the {what} caller gave no answer: {outcome.message}")
    snvs = read_snvs(called)
    if "union" in settings:
        kept = read_union(place.needs / settings["union"]).clones
        snvs = snvs.subset([site in kept for site in snvs.sites])
    if not snvs.sites:
        return Outcome(NO_INPUT, "no SNV was called")

    entry, samples = settings["entry"], settings["samples"]
    job = Job(entry, place, folder / "run")
    segments = {
        sample: write_with_error(
            segments_path(copy_number, sample),
            segments_path(job.input, sample),
            settings["error"],
            settings["error_seed"],
        )
        for sample in samples
    }
    inputs = MethodInputs(snvs, read_json(copy_number / PURITIES), segments)
    inputs.write(job.input)
    if "inputs" in entry:
        WRITERS[entry["inputs"]](job.input, inputs)
    write_json(
        folder / _GIVEN, {"sites": snvs.sites, "purities": inputs.purities, "answer": entry.get("answer")}
    )
    return job.run(
        {"SEED": settings["seed"], "TUMOURS": " ".join(samples)},
        lambda: reconstruct_file(job.input / "counts.tsv", job.output),
        lambda: _read_output(job.output, entry.get("answer"), snvs.sites, inputs.purities),
    )


def read_method_answer(folder: Path) -> tuple[list[Key], Answer]:
    """The SNVs that a finished task's method was given, and its answer for them."""
    given = read_json(folder / _GIVEN)
    sites = list(map(tuple, given["sites"]))
    return sites, _read_output(folder / "run" / "output", given["answer"], sites, given["purities"])


def _read_output(
    output: Path, pattern: str | None, sites: Sequence[Key], purities: dict[str, float]
) -> Answer:
    path = find_answer(output, pattern) if pattern else output
    if not pattern and not smchet.find_answers(output, truth=False):
        tables = [file for file in output.iterdir() if file.suffix != ".nwk"]
        if len(tables) != 1:
            raise InputError("output/ has neither SMC-Het files nor one results file; name yours as `answer`")
        path = tables[0]
    if path.is_dir():
        return read_answer(path, list(purities), len(sites))
    tree = path.with_suffix(".nwk")
    result = read_reconstruction(path, tree if tree.is_file() else None)
    calls = Truth(
        {sample: Composition() for sample in purities},
        real=np.ones(len(sites), bool),
        sites=[Site(*site) for site in sites],
    )
    # A method that estimates no purity stands by the one that it was given, as DPClust does in the paper.
    return join(calls, result, purity=None if result.purities else purities)
