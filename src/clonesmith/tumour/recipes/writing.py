"""Designs as YAML for people to edit, and the JSON Schema that editors check them by."""

import json
import textwrap
from collections.abc import Mapping
from pathlib import Path

import yaml

from clonesmith.errors import UsageError
from clonesmith.formats.outputs import Inputs, staged_folder
from clonesmith.tumour.design import Design
from clonesmith.tumour.design_file import design_fields

_WIDTH = 110
_HEADING = """\
# A tumour for `clonesmith simulate --design`. Edit it freely; `clonesmith design --schema` lists every key.
"""
_COMMENTS = {
    "seed": "Another seed draws other variants and other reads.",
    "depth": "Mean depths over the regions. Left out, they are the most that the donor allows, at 2:1.",
    "clones": "A clone's prevalence is its share of all cells, descendants included, so the roots add up to the "
    "purity. Events happen in order: an SNV before a gain is on both copies, and one after it on one.",
    "samples": "Each sample becomes a BAM, with its own prevalences; a clone that it leaves out is absent.",
}


class _OneLine(dict):
    pass


class _Dumper(yaml.CSafeDumper):
    pass


_Dumper.add_representer(
    _OneLine,
    lambda dumper, fields: dumper.represent_mapping("tag:yaml.org,2002:map", fields, flow_style=True),
)


def design_text(design: Design) -> str:
    """The design as commented YAML, with one event on each line."""
    fields = design_fields(design)
    for clone in fields["clones"]:
        events = clone.get("events", [])
        events[:] = [_OneLine({"type": event["type"]} | event) for event in events]
    sections = [_HEADING]
    for key in Design.model_fields:
        if key in _COMMENTS and (key in fields or key == "depth"):
            comment = textwrap.fill(_COMMENTS[key], _WIDTH, initial_indent="# ", subsequent_indent="# ")
            sections.append(f"\n{comment}\n")
        if key in fields:
            style = None if isinstance(fields[key], dict | list) else False
            sections.append(
                yaml.dump(
                    {key: fields[key]},
                    Dumper=_Dumper,
                    sort_keys=False,
                    default_flow_style=style,
                    width=_WIDTH,
                )
            )
        elif key == "depth":
            sections.append("# depth: {tumour: 30, normal: 15}\n")
    return "".join(sections)


def write_designs(
    designs: Mapping[str, Design], outdir: Path, *, force: bool = False, inputs: Inputs = ()
) -> list[Path]:
    """Write each as `<name>.yaml`, all or none. Another file of that name may hold edits, so it needs `force`."""
    with staged_folder(outdir, inputs) as staging:
        for name, design in designs.items():
            text, target = design_text(design).encode(), outdir / f"{name}.yaml"
            if not force and target.exists() and target.read_bytes() != text:
                raise UsageError(
                    f"{target} exists and differs; choose another --name or --outdir, or add --force"
                )
            (staging / target.name).write_bytes(text)
    return [outdir / f"{name}.yaml" for name in designs]


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Design.model_json_schema()
    return json.dumps(schema, indent=2) + "\n"
