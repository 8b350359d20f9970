"""The Galaxy tools against the commands that they wrap, with no Galaxy."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer
import yaml

from clonesmith import __version__
from clonesmith.cli.main import build_app
from clonesmith.tumour.recipes.presets import PRESETS

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "galaxy_tools"
FILES = {path.name: ElementTree.parse(path).getroot() for path in sorted(FOLDER.glob("*.xml"))}
TOOLS = {name: root for name, root in FILES.items() if root.tag == "tool"}
TOKENS = {token.get("name"): token.text for root in FILES.values() for token in root.iter("token")}
MACROS = {macro.get("name"): macro for root in FILES.values() for macro in root.iter("xml")}
PIPELINE_STEPS = ("study-step",)  # Nextflow's, which no user runs


def commands(group=None, path=()):
    """Each command's options, by its words."""
    group = group or typer.main.get_command(build_app())
    found = {}
    for name, command in group.commands.items():
        if name in PIPELINE_STEPS or command.hidden:
            continue
        if hasattr(command, "commands"):
            found |= commands(command, (*path, name))
        else:
            found[*path, name] = {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}
    return found


COMMANDS = commands()


def expand(text):
    return re.sub(r"@[A-Z_]+@", lambda token: expand(TOKENS.get(token[0], "")), text)


def parameters(element):
    for child in element.iter():
        if child.tag == "param" or child.get("argument"):
            yield child
        if child.tag == "expand":
            yield from parameters(MACROS[child.get("macro")])


def command_of(tool):
    (launcher,) = set(re.findall(r"(?m)^ *(\w+\.py)\b", tool.findtext("command")))
    name = re.search(r'launch\("(.+)"\)', (ROOT / "bin" / launcher).read_text())[1]
    following = re.search(rf"{re.escape(launcher)}\s+(\S+)", tool.findtext("command"))[1]
    return (name,) if (name,) in COMMANDS else (name, following)


def test_every_command_has_a_tool():
    assert {command_of(tool) for tool in TOOLS.values()} == set(COMMANDS)


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_uses_only_options_that_its_command_has(name):
    tool = TOOLS[name]
    texts = [expand(tool.findtext("command"))]
    texts += [
        one.get(key, "") for one in parameters(tool.find("inputs")) for key in ("argument", "truevalue")
    ]
    used = set(re.findall(r"--[a-z][a-z0-9-]*", " ".join(texts)))
    assert used
    assert used <= COMMANDS[command_of(tool)]


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_passes_on_its_slots_and_bounds_its_numbers(name):
    tool = TOOLS[name]
    if "--threads" in COMMANDS[command_of(tool)] and "--counts-only" not in tool.findtext("command"):
        assert "@THREADS@" in tool.findtext("command")
    for number in parameters(tool.find("inputs")):
        if number.get("type") in ("integer", "float"):
            assert number.get("min") and number.get("max"), number.attrib
    assert "**Example.**" in tool.findtext("help")


def outputs(element):
    for child in element:
        if child.tag == "expand":
            yield from outputs(MACROS[child.get("macro")])
        elif child.tag == "data":
            yield child


@pytest.mark.parametrize("name", TOOLS)
def test_galaxy_copies_no_large_output_and_every_other_is_written(name):
    command = expand(TOOLS[name].findtext("command"))
    for output in outputs(TOOLS[name].find("outputs")):
        if output.get("from_work_dir"):
            assert output.get("format") not in ("bam", "fasta", "tar", "vcf", "zip"), output.attrib
        else:
            assert f"'${output.get('name')}'" in command


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_declares_the_scripts_that_a_remote_job_needs(name):
    tool = TOOLS[name]
    assert any(one.get("macro").startswith("requirements") for one in tool.findall("expand"))
    shipped = {
        path for one in MACROS["requirements"].iter("include") for path in FOLDER.glob(one.get("path"))
    }
    used = re.findall(r"\$__tool_directory__'/(\S+)", expand(tool.findtext("command")))
    assert {FOLDER / path for path in used} <= shipped


def free_texts(element):
    """The names of the fields whose text Galaxy hands over as it was typed."""
    for child in element.iter():
        if child.tag == "expand":
            yield from free_texts(MACROS[child.get("macro")])
        if child.find("sanitizer") is not None or child.get("macro") in ("free_text", "required_text"):
            yield child.get("name") or child.get("argument").lstrip("-").replace("-", "_")


@pytest.mark.parametrize("name", TOOLS)
def test_what_a_user_typed_or_named_is_quoted(name):
    tool = TOOLS[name]
    command = expand(tool.findtext("command").replace("@FUNCTIONS@", ""))
    # Take out the directives, and the calls of the two functions that quote.
    bare = re.sub(r"(?m)^\s*#.*|\$(option|named)\(.*\)", "", command)
    bare = bare.replace(
        "--cohort '${str($cohorts.cohort)", ""
    )  # in that branch of the form, a list of choices
    for field in {"element_identifier", *free_texts(tool.find("inputs"))}:
        assert not re.search(rf"\$\{{?(\w+\.)*{field}\b", bare), field


def test_a_study_is_never_uploaded_and_may_run_no_command():
    study = TOOLS["study.xml"]
    assert "--builtin-only" in study.findtext("command")
    assert study.find("configfiles/configfile[@name='study']") is not None


def test_the_forms_offer_every_preset():
    assert {option.get("value") for option in MACROS["presets"]} == set(PRESETS)


def test_the_design_form_offers_every_kind_of_event():
    schema = json.loads((ROOT / "docs" / "design.schema.json").read_text())
    kinds = schema["$defs"]["Clone"]["properties"]["events"]["items"]["discriminator"]["mapping"]
    choices = TOOLS["design.xml"].find(".//conditional[@name='event']/param")
    assert {option.get("value") for option in choices} == set(kinds)


def test_the_versions_agree():
    recipe = (FOLDER / "conda" / "meta.yaml").read_text()
    assert TOKENS["@TOOL_VERSION@"] == __version__ == re.search(r'set version = "(.+)"', recipe)[1]


def test_the_local_server_lists_every_tool():
    panel = ElementTree.parse(FOLDER / "local" / "tool_conf.xml")
    assert {tool.get("file") for tool in panel.iter("tool")} == set(TOOLS)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("workflows/*.gxwf.yml")), ids=lambda path: path.name)
def test_a_workflow_names_our_tools_at_their_version(path):
    version = f"{TOKENS['@TOOL_VERSION@']}+galaxy{TOKENS['@VERSION_SUFFIX@']}"
    ours = {(tool.get("id"), version) for tool in TOOLS.values()}
    steps = yaml.safe_load(path.read_text())["steps"].values()
    assert {(step["tool_id"], step["tool_version"]) for step in steps} <= ours
