"""A study as a list of tasks. Each holds only what its own work depends on, so that it can be reused."""

import zlib
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path

from clonesmith.errors import UsageError
from clonesmith.formats.outputs import refuse_to_overwrite, staged_folder
from clonesmith.study.entries import PERFECT, TRUTH
from clonesmith.study.model import KINDS
from clonesmith.study.resolve import Resolver
from clonesmith.study.study_file import Overrides, StudyFile, read_study
from clonesmith.study.tasks import FORMAT_VERSION, STEPS, Settings, Task, write_json

MAX_RUNS = 200_000
PREPARE, REPORT = "prepare", "report"


@dataclass(frozen=True)
class Plan:
    tasks: list[Task]
    files: dict[str, Path]
    sources: list[Path]  # the study file and its designs

    def by_step(self) -> dict[str, list[Task]]:
        """A step needs only the steps before it."""
        return {step: [task for task in self.tasks if task.step == step] for step in STEPS}

    def inputs(self) -> list[Path]:
        return [*self.sources, *self.files.values()]


def make_plan(path: Path, overrides: Overrides | None = None, *, builtin_only: bool = False) -> Plan:
    """Read and check a study file, and list its tasks. Raises InputError."""
    return _Planner(read_study(path, overrides, builtin_only=builtin_only)).plan()


def write_plan(plan: Plan, outdir: Path) -> None:
    """Write plan.json, tasks/ and files/ for a workflow engine."""
    with staged_folder(outdir, plan.inputs()) as folder:
        (folder / "tasks").mkdir()
        for task in plan.tasks:
            (folder / "tasks" / f"{task.id}.json").write_text(task.as_json(), encoding="utf-8")
        listed = [{"id": t.id, "step": t.step, "needs": t.needs, "files": t.files} for t in plan.tasks]
        write_json(folder / "plan.json", {"format_version": FORMAT_VERSION, "tasks": listed})
        link_files(plan, outdir / "files")


def link_files(plan: Plan, folder: Path) -> None:
    """Link each of the user's files under its task's name for it. Only links are ever replaced."""
    refuse_to_overwrite([folder], plan.inputs())
    folder.mkdir(parents=True, exist_ok=True)
    for link in folder.iterdir():
        if not link.is_symlink():
            raise UsageError(f"{folder} holds {link.name}, which is no study's; choose another --outdir")
    for link in folder.iterdir():
        link.unlink()
    for name, path in plan.files.items():
        (folder / name).symlink_to(path)


class _Planner:
    def __init__(self, file: StudyFile) -> None:
        self.file, self.study = file, file.study
        study, self.resolver = file.study, Resolver(file)
        runs = prod(
            len(getattr(study, key)) for key in ("tumours", "depths", "cna_depths", "cna_errors", *KINDS)
        )
        if runs > MAX_RUNS:
            raise file.refuse(
                f"the study has {runs:,} runs, but the limit is {MAX_RUNS:,}; split it", "tumours"
            )
        self.has_reads = study.donor is not None or any(tumour.real for tumour in study.tumours)
        if self.has_reads and study.reference is None:
            raise file.refuse("is missing; give the FASTA that the reads are aligned to", "reference")
        self.tasks: dict[str, Task] = {}
        self.cna_calls: dict[str, Settings] = {}  # each such task's labels
        self.entries = {
            kind: [self.resolver.entry(kind, index) for index in range(len(getattr(study, kind)))]
            for kind in KINDS
        }
        add = self.resolver.files.add
        self.genome = {key: add(key, getattr(study, key)) for key in ("reference", "regions")}
        self.bam = add("donor", study.donor.bam if study.donor else None)
        self.signatures = [add(f"signatures+{n}", path) for n, path in enumerate(study.signatures)]
        self.timing = add("timing", study.replication_timing)

    def plan(self) -> Plan:
        study = self.study
        if self.has_reads:
            vcf = self.resolver.files.add("germline", study.donor.vcf if study.donor else None)
            sample, reference = study.donor and study.donor.sample, self.genome["reference"]
            settings = {"bam": self.bam, "vcf": vcf, "reference": reference, "sample": sample}
            self._add(PREPARE, [], [self.bam, vcf, reference], settings)
        for index in range(len(study.tumours)):
            self._add_tumour(self.resolver.tumour(index), index)
        unions, scores = (
            [t.id for t in self.tasks.values() if t.step == step] for step in ("union", "score")
        )
        gathered = {"unions": unions, "scores": scores, "cna_calls": self.cna_calls}
        self._add(REPORT, [*unions, *scores, *self.cna_calls], [], gathered)
        sources = [self.file.path, *(tumour.design for tumour in study.tumours if tumour.design)]
        return Plan(list(self.tasks.values()), self.resolver.files.paths, sources)

    def _add(self, name: str, needs: list[str], files: list[str | None], settings: Settings) -> str:
        self.tasks[name] = Task(
            name, list(dict.fromkeys(needs)), self.resolver.files.with_indexes(files), settings
        )
        return name

    def _usable(self, tumour: Settings, index: int) -> dict[str, list[Settings]]:
        """The entries that apply to a tumour. A real one has no perfect calls and no true copy number."""
        reads = "real" in tumour or self.study.donor is not None
        usable: dict[str, list[Settings]] = {kind: [] for kind in KINDS}
        for kind, entries in self.entries.items():
            for number, entry in enumerate(entries):
                ideal = entry.get("builtin") in (PERFECT, TRUTH)
                if not reads and not ideal and (kind == "snv_callers" or entry.get("reads")):
                    raise self.file.refuse(f"{entry['name']} needs reads; give a donor", kind, number)
                if entry.get("one_sample") and len(tumour["samples"]) > 1:
                    cause = f"{entry['name']} takes one sample, but {tumour['name']} has several"
                    raise self.file.refuse(f"{cause}; put them in two studies", kind, number)
                usable[kind] += [] if ideal and "real" in tumour else [entry]
            if not usable[kind]:
                cause = f"a real tumour needs a real caller; add one, such as baseline, to {kind}"
                raise self.file.refuse(cause, "tumours", index)
        return usable

    def _add_tumour(self, tumour: Settings, index: int) -> None:
        study, entries, name = self.study, self._usable(tumour, index), tumour["name"]
        depths = study.depths[::-1]  # a donor that is too shallow should be the first news
        samples = {depth: self._add_simulation(tumour, depth) for depth in depths}
        calls = [
            {
                "depth": depth,
                "snv_caller": caller["name"],
                "task": self._add_call(tumour, sample, "snv", caller),
            }
            for (depth, sample), caller in product(samples.items(), entries["snv_callers"])
        ]
        real, deepest = tumour.get("real", {}), samples[depths[0]]
        settings = {"tumour": name, "samples": tumour["samples"], "calls": calls, "simulation": deepest}
        settings |= {"real": real, "max_snvs": study.max_snvs, "seed": study.seed}
        needs = [call["task"] for call in calls] + ([] if real else [deepest])
        union = self._add(f"union+{name}", needs, [real.get("consensus")], settings)
        for call, method in product(calls, entries["methods"]):
            runs = []
            for caller, source, error in product(entries["cna_callers"], study.cna_depths, study.cna_errors):
                sample = samples[call["depth"]] if source == "same" else deepest
                inputs = {"snvs": call["task"], "cna": self._add_call(tumour, sample, "cna", caller)}
                task = self._add_reconstruction(
                    tumour, inputs | ({"union": union} if study.max_snvs else {}), error, method
                )
                runs.append(
                    {"cna_caller": caller["name"], "cna_depth": source, "cna_error": error, "task": task}
                )
            perfect = self.tasks[call["task"]].settings["entry"].get("builtin") == PERFECT
            labels = {"tumour": name, **call, "method": method["name"], "perfect": perfect}
            self._add(
                "+".join(["score", name, _fold(call["depth"]), call["snv_caller"], method["name"]]),
                [union, *(run["task"] for run in runs)],
                [],
                {"union": union, "labels": labels, "runs": runs},
            )

    def _add_simulation(self, tumour: Settings, depth: float) -> str:
        study, name = self.study, f"simulate+{tumour['name']}+{_fold(depth)}"
        settings: Settings = {"tumour": tumour, "depth": depth, **self.genome}
        if "real" in tumour:
            return self._add(
                name, [], [tumour["real"]["bam"], *self.genome.values()], settings | {"seed": study.seed}
            )
        settings |= {"bam": self.bam, "signatures": self.signatures, "timing": self.timing}
        settings |= {"genome": f"GRCh{study.genome[-2:]}", "normal_depth": study.normal_depth}
        # One sample's reads nest at any depth, and keep their normal. All else nests as a share of the deepest.
        settings["full_depth"] = depth if self.bam and len(tumour["samples"]) == 1 else study.depths[-1]
        files = [self.bam, *self.genome.values(), *self.signatures, self.timing]
        return self._add(name, [PREPARE] if self.bam else [], files, settings)

    def _add_call(self, tumour: Settings, simulation: str, kind: str, caller: Settings) -> str:
        name = "+".join(["call", *simulation.split("+")[1:], kind, caller["name"]])
        real = {key: tumour["real"][key] for key in ("normal_bam", "germline") if "real" in tumour}
        reads = bool(real or self.bam) and caller.get("builtin") not in (PERFECT, TRUTH)
        genome = self.genome if reads else {}
        settings = {"kind": kind, "entry": caller, "simulation": simulation, "samples": tumour["samples"]}
        settings |= {"seed": self.study.seed, "reads": reads, **real, **genome}
        files = [*real.values(), *genome.values(), *_files_of(caller)]
        if kind == "cna":
            depth = self.tasks[simulation].settings["depth"]
            self.cna_calls[name] = {"tumour": tumour["name"], "depth": depth, "cna_caller": caller["name"]}
        return self._add(name, [simulation, *([PREPARE] if reads else [])], files, settings)

    def _add_reconstruction(
        self, tumour: Settings, inputs: dict[str, str], error: str, method: Settings
    ) -> str:
        _, name, depth, _, snv_caller = inputs["snvs"].split("+")
        _, _, cna_depth, _, cna_caller = inputs["cna"].split("+")
        settings = {"entry": method, "samples": tumour["samples"], "error": error, "seed": self.study.seed}
        # A tumour's errors are the same at every depth, so that depths can be compared.
        settings["error_seed"] = self.study.seed + zlib.crc32(name.encode())
        return self._add(
            "+".join(["reconstruct", name, depth, snv_caller, cna_caller, cna_depth, error, method["name"]]),
            list(inputs.values()),
            _files_of(method),
            settings | inputs,
        )


def _files_of(entry: Settings) -> list[str | None]:
    return [*entry.get("files", {}).values(), entry.get("image")]


def _fold(depth: float) -> str:
    return f"{depth:.15g}x"
