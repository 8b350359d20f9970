"""Write the clones of the design form as a design: `design_from_form.py FORM_JSON DESIGN`."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import yaml

from clonesmith.errors import InputError
from clonesmith.tumour.design_file import read_design, write_design

Fields = dict[str, Any]


def filled(fields: Fields) -> Fields:
    """Without the empty fields, and without Galaxy's own."""
    return {key: value for key, value in fields.items() if value not in (None, "", []) and key[0] != "_"}


def event(form: Fields) -> Fields:
    fields = filled(form)
    for pair, halves in (("positions", ("position1", "position2")), ("size", ("smallest", "largest"))):
        if halves[0] in fields:
            fields[pair] = [fields.pop(half) for half in halves]
    weights: dict[str, float] = {}
    for process in fields.pop("processes", []):
        weights[process["signature"]] = weights.get(process["signature"], 0) + process["weight"]
    return filled(fields | {"signatures": weights or None})


def clone(form: Fields) -> Fields:
    return filled(
        {
            "name": form["name"],
            "parent": (form["parent"] or "").strip(),
            "prevalence": round(form["percentage"] / 100, 10),
            "events": [event(entry["event"]) for entry in form["events"]],
        }
    )


def design_from_form(form: Fields, output: Path) -> None:
    fields = {
        "seed": form["seed"],
        "depth": filled({"tumour": form["depth"], "normal": form["normal_depth"]}),
        "clones": [clone(entry) for entry in form["tumour"]["clones"]],
    }
    output.write_text(yaml.safe_dump(fields), encoding="utf-8")
    try:
        write_design(read_design(output), output)
    except InputError as error:
        output.unlink()
        # The user filled in a form, and has no file or line to look at.
        sys.exit(re.sub(r"^.*?, line \d+: ", "", str(error)))


if __name__ == "__main__":
    design_from_form(json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]))
