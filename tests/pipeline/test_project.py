"""The pipeline's files agree with the package and with each other. No engine is needed."""

import json
import os
import re

import jsonschema
import pytest
from pipeline_runs import ROOT

from clonesmith import __version__
from clonesmith.cli.sheet_columns import COMMANDS, sheet_columns

SCHEMA = json.loads((ROOT / "nextflow_schema.json").read_bytes())
MODULES = {path: path.read_text() for path in (ROOT / "modules").rglob("*.nf")}
WORKFLOWS = "".join(path.read_text() for path in (ROOT / "main.nf", *(ROOT / "workflows").glob("*.nf")))


@pytest.mark.parametrize("launcher", sorted((ROOT / "bin").glob("*.py")), ids=lambda path: path.name)
def test_every_launcher_has_a_process(launcher):
    scripts = [text.partition("script:")[2] for text in MODULES.values()]
    assert any(launcher.name in script.split() for script in scripts)
    assert os.access(launcher, os.X_OK)


def test_every_module_is_one_process_that_a_workflow_calls():
    for path, text in MODULES.items():
        (name,) = re.findall(r"^process (\w+) ", text, re.MULTILINE)
        assert re.search(rf"\b{name}\(", WORKFLOWS), path
        assert "val versions" in text or "cache false" in text, path


def test_the_schema_has_the_config_s_parameters_and_defaults():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    lines = re.findall(r"^params\.(\w+) = .*?(\S+)$", (ROOT / "nextflow.config").read_text(), re.MULTILINE)
    defaults = {name: json.loads(value.replace("'", '"')) for name, value in lines}
    assert defaults == {name: rule.get("default") for name, rule in SCHEMA["properties"].items()}


def test_every_workflow_has_a_sheet_and_a_place_in_the_guide():
    workflows = SCHEMA["properties"]["workflow"]["enum"]
    assert set(workflows) == {*COMMANDS, "study", "study-whole"}
    assert all(map(sheet_columns, COMMANDS))
    tests = (
        "startsWith('tmb-')" if name.startswith("tmb-") else f"workflow == '{name}'" for name in COMMANDS
    )
    assert [test for test in tests if test not in WORKFLOWS] == []
    guide = (ROOT / "docs/nextflow.md").read_text()
    assert [name for name in workflows if f"`{name}`" not in guide] == []


def test_versions_agree():
    assert f"version = '{__version__}'" in (ROOT / "nextflow.config").read_text()
    assert f"name: clonesmith-{__version__}\n" in (ROOT / "environment.yml").read_text()


def test_both_image_recipes_take_the_same_files():
    docker = re.findall(r"^COPY (.*) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    apptainer = re.findall(
        r"^ +(\S+) /opt/source/$", (ROOT / "containers/clonesmith.def").read_text(), re.MULTILINE
    )
    assert sorted(" ".join(docker).split()) == sorted(apptainer)
    assert all((ROOT / name).exists() for name in apptainer)
