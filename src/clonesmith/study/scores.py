"""The step that scores one method's answers for one set of SNVs."""

import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.scoring.answers import Truth
from clonesmith.scoring.joining import MOST_SOFT_CALLS
from clonesmith.scoring.score import score_answer
from clonesmith.study.methods import read_method_answer
from clonesmith.study.outcome import FAILED, NO_INPUT, OK, Outcome, read_outcome
from clonesmith.study.padding import pad
from clonesmith.study.tasks import Place, Settings, write_json
from clonesmith.study.union import Known, read_union

RUNS = "runs.json"


def score_step(settings: Settings, place: Place, folder: Path) -> None:
    known = read_union(place.needs / settings["union"])
    scorer = _Scorer(known, folder)
    results = {task: scorer.score(place.needs / task) for task in {run["task"] for run in settings["runs"]}}
    labels = settings["labels"] | {"effective_depth": known.effective_depth(settings["labels"]["depth"])}
    write_json(folder / RUNS, [labels | run | results[run["task"]] for run in settings["runs"]])


class _Scorer:
    def __init__(self, known: Known, scratch: Path) -> None:
        self.known, self.scratch = known, scratch
        self.scorable = sum(clone is not None for clone in known.clones.values()) >= 2
        self.truth: Truth | None = None  # every run of a task was given the same SNVs

    def score(self, run: Path) -> Settings:
        outcome, result = read_outcome(run), {}
        if outcome.status == OK and not self.scorable:
            outcome = Outcome(NO_INPUT, "under two true SNVs were called in this tumour")
        if outcome.status == OK:
            with tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
                try:
                    result = self._compare(run, Path(scratch))
                except InputError as error:  # a matrix is checked only as it streams
                    cause = str(error).replace(f"{run}/run/", "").replace(scratch, "output")
                    outcome.status, outcome.message = FAILED, f"unreadable answer: {cause}"
        return result | asdict(outcome)

    def _compare(self, run: Path, scratch: Path) -> Settings:
        sites, answer = read_method_answer(run)
        truth = self.truth = self.truth or self.known.truth_for(sites)
        if len(self.known.clones) > MOST_SOFT_CALLS and isinstance(answer.coclustering, np.ndarray):
            answer.coclustering = None
        padded = pad(answer, len(sites), len(self.known.clones) - len(sites), scratch)
        lineages = float(np.mean([part.lineages or 0 for part in truth.samples.values()]))
        return {"snvs": len(sites), "lineages": lineages, "scores": score_answer(truth, padded).values}
