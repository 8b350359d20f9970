"""A study's tumours and entries as plain settings, with the user's files under safe names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from clonesmith.errors import UsageError
from clonesmith.study.entries import BUILT_IN, ready_entries
from clonesmith.study.model import Entry, TumourEntry
from clonesmith.study.study_file import StudyFile
from clonesmith.study.tasks import Settings
from clonesmith.tumour.design import TUMOUR, Design, RandomVariants
from clonesmith.tumour.design_file import design_fields, read_design
from clonesmith.tumour.recipes.fitting import Target, fit_design, read_target
from clonesmith.tumour.recipes.presets import preset_design

INDEXES = (".bai", ".csi", ".crai", ".tbi", ".fai", ".gzi")
_RESERVED = ("input", "output", "run.sh", "log.txt")


@dataclass
class Files:
    """The user's files, by the names under which tasks find them."""

    paths: dict[str, Path] = field(default_factory=dict)

    def add(self, stem: str, path: Path | None) -> str | None:
        if path is None:
            return None
        ending = re.search(r"(\.[A-Za-z0-9]{1,8})?(\.gz)?$", path.name)
        name = stem + (ending[0] if ending else "")
        self.paths[name] = path
        for index in INDEXES:
            for beside in (path.with_name(path.name + index), path.with_suffix(index)):
                if beside.is_file():
                    self.paths.setdefault(name + index, beside)
        return name

    def with_indexes(self, names: Iterable[str | None]) -> list[str]:
        every = (name + index for name in names if name for index in ("", *INDEXES))
        return [name for name in dict.fromkeys(every) if name in self.paths]


@dataclass
class Resolver:
    file: StudyFile
    files: Files = field(default_factory=Files)

    def tumour(self, index: int) -> Settings:
        """Its name and samples, with a `design` or with `real` files."""
        entry = self.file.study.tumours[index]
        if entry.real is None:
            design = self._design(entry, index)
            return {
                "name": entry.name,
                "samples": list(design.prevalences()),
                "design": design_fields(design),
            }
        real = {
            key: self.files.add(f"{entry.name}+{key}", value) if isinstance(value, Path) else value
            for key, value in entry.real
        }
        if not {f"{real['normal_bam']}{end}" for end in (".bai", ".csi")} & self.files.paths.keys():
            cause = f"{entry.real.normal_bam} has no index; give a BAM, and run `samtools index` on it"
            raise self.file.refuse(cause, "tumours", index, "real", "normal_bam")
        if entry.real.depth < self.file.study.depths[-1]:
            cause = f"is under the study's {self.file.study.depths[-1]:g}x; lower `depths`"
            raise self.file.refuse(cause, "tumours", index, "real", "depth")
        from clonesmith.study.union import read_consensus

        read_consensus(entry.real.consensus)  # a fault in it should not wait for the callers
        return {"name": entry.name, "samples": [TUMOUR], "real": real}

    def _design(self, entry: TumourEntry, index: int) -> Design:
        study = self.file.study
        if entry.preset is not None:
            try:
                design = preset_design(entry.preset, seed=study.seed, purity=entry.purity)
            except UsageError as error:
                raise self.file.refuse(
                    f"{error}; give a file as {{design: FILE}}", "tumours", index
                ) from error
        else:
            design = entry.inline or read_design(entry.design or Path())
        design.seed = design.seed if entry.seed is None else entry.seed
        if total := entry.snvs or study.snvs:
            _rescale_snvs(design, total)
        return fit_design(design, self._target) if entry.preset and study.reference else design

    @cached_property
    def _target(self) -> Target:
        return read_target(self.file.study.reference, self.file.study.regions)

    def entry(self, kind: str, index: int) -> Settings:
        """Its name and time limit, with `builtin` or with a `command` and what that needs."""
        entry: Entry = getattr(self.file.study, kind)[index]
        known, ready = (entry.use or entry.name).lower(), ready_entries()[kind]
        common = {"name": entry.name, "timeout": entry.timeout or self.file.study.timeout}
        if entry.command is None and known in BUILT_IN[kind]:
            if extra := entry.model_fields_set - {"name", "use", "timeout"}:
                raise self.file.refuse(f"{known} is built in, and takes no {min(extra)}", kind, index)
            return common | {"builtin": known}
        if (entry.command is None or entry.use) and known not in ready:
            cause = f"give {entry.name!r} a command, or choose from {', '.join([*BUILT_IN[kind], *ready])}"
            raise self.file.refuse(cause, kind, index)
        if entry.answer and (Path(entry.answer).is_absolute() or ".." in Path(entry.answer).parts):
            raise self.file.refuse("must be a name inside output/", kind, index, "answer")
        names = [path.name for path in entry.files]
        if len({*names, *_RESERVED}) < len(names) + len(_RESERVED):
            cause = f"their names must differ from each other and from {', '.join(_RESERVED)}"
            raise self.file.refuse(cause, kind, index, "files")
        stem = f"{kind}+{entry.name}"
        own = entry.model_dump(include={"command", "container", "answer", "options"}, exclude_unset=True)
        own["files"] = {path.name: self.files.add(f"{stem}+{n}", path) for n, path in enumerate(entry.files)}
        if entry.container and (image := (self.file.path.parent / entry.container).absolute()).exists():
            own["image"] = self.files.add(f"{stem}+image", image)
        return common | (ready[known] if entry.use or entry.command is None else {}) | own


def _rescale_snvs(design: Design, total: int) -> None:
    """Random SNVs keep their proportions, and add up to `total`."""
    events = [
        event
        for clone in design.clones
        for event in clone.events
        if isinstance(event, RandomVariants) and event.type == "snvs"
    ]
    reached = np.cumsum([0, *(event.count for event in events)])
    for event, count in zip(events, np.diff(np.round(reached * total / max(reached[-1], 1))), strict=True):
        event.count = int(count)
