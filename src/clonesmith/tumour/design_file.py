"""Designs to and from YAML, with errors that name the line, the clone and the event."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from clonesmith.errors import InputError
from clonesmith.formats.yaml_tree import Location, YamlTree, read_yaml
from clonesmith.tumour.design import FORMAT_VERSION, Design, DesignFault

PLAIN_CAUSES = {
    "missing": "is missing",
    "extra_forbidden": "is not a known key; check its spelling and indentation",
    "union_tag_not_found": "needs a type, as in {type: snvs, count: 100}",
    "model_type": "must be a set of `key: value` pairs",
    "model_attributes_type": "must be a set of `key: value` pairs",
}
_PATTERN_CAUSES = {
    "clones": "must not start with =, +, - or @, nor hold a tab",
    "samples": "becomes a file name, so use only letters, digits and _ . + -",
    "allele": "must be bases (A, C, G, T), with an anchor base for an indel as in VCF",
}


def read_design(path: Path) -> Design:
    """Read and validate a design; raises InputError."""
    tree = read_yaml(path)
    if not isinstance(tree.value, dict):
        raise InputError(
            f"{path} is not a design, which starts with `clones:`; `clonesmith design` writes one"
        )
    try:
        design = Design.model_validate(tree.value)
    except ValidationError as error:
        raise InputError(f"{path}, {_explain(error, tree)}") from error
    design._source, design._line_of = str(path), tree.line_of
    return design


def design_fields(design: Design) -> dict[str, Any]:
    """The design as plain data, without what it leaves at the default."""
    fields = design.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return {"version": FORMAT_VERSION, "seed": design.seed} | fields


def write_design(design: Design, path: Path) -> None:
    text = yaml.dump(
        design_fields(design), Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, width=110
    )
    path.write_text(text, encoding="utf-8")


def _explain(error: ValidationError, tree: YamlTree) -> str:
    # A misspelt key also shows as a missing one, and the misspelling is the better clue.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location: Location = fault["loc"]
    raised = fault.get("ctx", {}).get("error")
    if isinstance(raised, DesignFault):
        location, cause = raised.location, str(raised)
    elif fault["type"] in PLAIN_CAUSES:
        cause = PLAIN_CAUSES[fault["type"]]
    elif location == ("version",):
        cause = f"this clonesmith reads designs of version {FORMAT_VERSION}; upgrade it"
    else:
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "string_pattern_mismatch":
            cause = _PATTERN_CAUSES[
                "allele" if location[-1] in ("ref", "alt", "sequence") else str(location[0])
            ]
        if isinstance(fault["input"], str):
            cause += f" (it is {fault['input'][:40]!r})"
    return f"line {tree.line_of(location)}: {_describe(location, tree.value)}: {cause}"


def _describe(location: Location, fields: dict[str, Any]) -> str:
    parts = [str(step) for step in location]
    if len(location) > 1 and isinstance(location[1], int):
        entry = {key.lower(): value for key, value in fields.items()}[parts[0]][location[1]]
        name = entry.get("name") if isinstance(entry, dict) else None
        parts[:2] = [f"{parts[0][:-1]} {name or location[1] + 1!r}"]
    if len(location) > 3 and location[2] == "events" and isinstance(location[3], int):
        parts[1:4] = [f"event {location[3] + 1}" + "".join(f" ({kind})" for kind in location[4:5])]
    return ", ".join(parts)
