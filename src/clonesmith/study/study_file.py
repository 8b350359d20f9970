"""Reading a study file, with errors that name the line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.yaml_tree import Location, YamlTree, read_yaml
from clonesmith.study.entries import BUILT_IN
from clonesmith.study.model import FORMAT_VERSION, KINDS, DonorPaths, Study, TumourEntry
from clonesmith.tumour.design import DesignFault
from clonesmith.tumour.design_file import PLAIN_CAUSES

_NAME_RULE = "becomes a file name, so use up to 30 letters, digits and, after the first, _ . -"
_CAUSES = {
    "name": _NAME_RULE,
    "version": f"this clonesmith reads studies of version {FORMAT_VERSION}; upgrade it",
    "genome": "give GRCh37 or GRCh38, or a FASTA as `reference`",
    "container": "give an image's name, or a .sif file, without spaces",
    "cna_errors": "give paper, ploidy, or gain, loss or mix with a percentage, as in gain-20",
}


@dataclass(frozen=True)
class Overrides:
    """Files given beside the study file. They replace its own, but `designs` adds to its tumours."""

    designs: tuple[Path, ...] = ()
    bam: Path | None = None
    vcf: Path | None = None
    reference: Path | None = None
    regions: Path | None = None


@dataclass(frozen=True)
class StudyFile:
    """A checked study, with absolute paths."""

    path: Path
    study: Study
    tree: YamlTree

    def refuse(self, cause: str, *location: str | int) -> InputError:
        return _refusal(self.path, self.tree, location, cause)


def read_study(path: Path, overrides: Overrides | None = None, *, builtin_only: bool = False) -> StudyFile:
    """Raises InputError. With `builtin_only`, the file may name no command, outside tool or path."""
    tree = read_yaml(path)
    if not isinstance(tree.value, dict):
        raise InputError(f"{path} is not a study, which starts like `tumours: [prostate, lung]`")
    try:
        file = StudyFile(path, Study.model_validate(tree.value), tree)
    except ValidationError as error:
        raise _refusal(path, tree, *_explain(error)) from error
    if builtin_only:
        _refuse_outside_tools(file)
    for location, owner, key in list(_paths(file.study)):
        if builtin_only:
            raise file.refuse("--builtin-only allows no path in the study file; remove it", *location)
        given = getattr(owner, key)
        found = [(path.parent / one.expanduser()).absolute() for one in _each(given)]
        if missing := [one for one in found if not one.exists()]:
            raise file.refuse(
                f"{missing[0]} does not exist; paths start at the study file's folder", *location
            )
        setattr(owner, key, found if isinstance(given, list) else found[0])
    _override(file.study, overrides or Overrides())
    if not file.study.tumours:
        raise file.refuse("is missing; give presets or designs, as in `tumours: [prostate, lung]`", "tumours")
    return file


def _each(value: object) -> list:
    return value if isinstance(value, list) else [value]


def _paths(model: BaseModel, location: Location = ()) -> Iterator[tuple[Location, BaseModel, str]]:
    """Every field that holds paths, found by type so that a new one cannot slip past --builtin-only."""
    for key, value in model:
        if any(isinstance(item, Path) for item in _each(value)):
            yield (*location, key), model, key
        for index, item in enumerate(_each(value)):
            if isinstance(item, BaseModel):
                yield from _paths(item, (*location, key, *([index] if isinstance(value, list) else [])))


def _refuse_outside_tools(file: StudyFile) -> None:
    for kind in KINDS:
        for index, entry in enumerate(getattr(file.study, kind)):
            if entry.model_fields_set - {"name", "timeout"} or entry.name.lower() not in BUILT_IN[kind]:
                cause = f"--builtin-only allows only {' and '.join(BUILT_IN[kind])}, by name alone"
                raise file.refuse(cause, kind, index)


def _override(study: Study, overrides: Overrides) -> None:
    for path in filter(None, (overrides.bam, overrides.vcf, overrides.reference, overrides.regions)):
        path.stat()
    if overrides.bam:
        study.donor = DonorPaths(bam=overrides.bam.absolute())
    if overrides.vcf:
        if study.donor is None:
            raise UsageError("--vcf is a donor's germline; give its --bam too")
        study.donor.vcf = overrides.vcf.absolute()
    study.reference = overrides.reference.absolute() if overrides.reference else study.reference
    study.regions = overrides.regions.absolute() if overrides.regions else study.regions
    for design in overrides.designs:
        try:
            tumour = TumourEntry(name=design.stem, design=design.absolute())
        except ValidationError as error:
            raise UsageError(f"the name of {design} {_NAME_RULE}") from error
        if tumour.name.lower() in {other.name.lower() for other in study.tumours}:
            raise UsageError(f"the study already has a tumour named {tumour.name!r}; rename {design}")
        study.tumours.append(tumour)


def _explain(error: ValidationError) -> tuple[Location, str]:
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location, raised = fault["loc"], fault.get("ctx", {}).get("error")
    if isinstance(raised, DesignFault):
        return (*location, *raised.location), str(raised)
    if fault["type"] in PLAIN_CAUSES:
        return location, PLAIN_CAUSES[fault["type"]]
    key = next((step for step in reversed(location) if isinstance(step, str)), "")
    cause = ("inline" not in location and _CAUSES.get(key)) or fault["msg"].removeprefix("Value error, ")
    if key == "cna_errors":  # the list was expanded, so its indexes are not the file's
        location = (key,)
    return location, cause + (f" (it is {fault['input'][:40]!r})" if isinstance(fault["input"], str) else "")


def _refusal(path: Path, tree: YamlTree, location: Location, cause: str) -> InputError:
    where = ", ".join(step if isinstance(step, str) else f"item {step + 1}" for step in location)
    return InputError(f"{path}, line {tree.line_of(location)}: {where}: {cause}")
