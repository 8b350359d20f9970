"""The columns of each workflow's sample sheet, read off the options of the command that it runs."""

import inspect
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import typer

from clonesmith.cli.main import build_app
from clonesmith.pipeline.sheet import Column

COMMANDS = {
    "simulate": "simulate",
    "split": "allocate-reads",
    "scramble": "scramble-cna",
    "score": "score",
    "tmb": "tmb predict",
    "simulate-whole": "simulate",
} | {
    name: name
    for name in [
        "demo",
        "design",
        "make-donor",
        "metrics",
        "phase",
        "prepare",
        "reconstruct",
        "score-calls",
        "spike",
        "thin-vcf",
        "verify",
    ]
}
COMMANDS |= {
    f"tmb-{name}": f"tmb {name}" for name in ("count", "simulate", "fit", "harmonise", "design", "reproduce")
}
# The pipeline sets these itself, or they would leave it without results.
_MANAGED = [
    "help",
    "outdir",
    "output",
    "threads",
    "json",
    "force",
    "dry_run",
    "list",
    "schema",
    "report",
    "readings",
    "validate",
    "changes",
    "builtin_only",
]
_REQUIRED = {
    "simulate": ("bam", "reference"),
    "split": ("reference", "design"),
}
_SHARDED = [
    "design",
    "bam",
    "vcf",
    "reference",
    "sample",
    "regions",
    "signatures",
    "replication_timing",
    "weights",
    "depth_fraction",
    "seed",
]


def sheet_columns(workflow: str) -> dict[str, Column]:
    columns = dict(_options(COMMANDS[workflow]))
    for name in _REQUIRED.get(workflow, ()):
        columns[name] = replace(columns[name], required=True)
    if workflow == "simulate":
        columns |= {name: replace(columns[name], check=_not_sharded) for name in columns.keys() - _SHARDED}
        columns["depth_fraction"] = replace(columns["depth_fraction"], check=_above_zero)
    elif workflow == "split":
        del columns["share"], columns["haplotype"]
    elif workflow == "scramble":
        columns |= {
            name: replace(columns[name], required=False, repeats=True) for name in ("mode", "fraction")
        }
    elif workflow == "tmb":
        columns["response"] = replace(columns["response"], repeats=False, check=_one_response)
    return columns


def _one_response(text: str) -> None:
    if "," in text or ";" in text:
        raise ValueError("a report has one response function; give each a row")


def _not_sharded(_: str) -> None:
    raise ValueError("it cannot be scattered over shards; run this row with --workflow simulate-whole")


def _above_zero(text: str) -> None:
    if not 0 < float(text) <= 1:
        raise ValueError("it must be above 0 and at most 1")


def _options(name: str) -> Iterator[tuple[str, Column]]:
    command: Any = typer.main.get_command(build_app(name.split()[:1]))
    for word in name.split():
        command = command.commands[word]
    declared = inspect.signature(command.callback).parameters
    for option in command.params:
        names = [flag.lstrip("-").replace("-", "_") for flag in option.opts]
        if names[0] not in _MANAGED:
            yield (
                names[0],
                _column(command, option, _mentions_path(declared[option.name].annotation), names[1:]),
            )


def _column(command: Any, option: Any, is_file: bool, spellings: list[str]) -> Column:
    is_switch = getattr(option, "is_flag", False)

    def check(text: str) -> None:
        try:
            if not is_file and not is_switch:
                option.process_value(typer.Context(command), [text] if option.multiple else text)
        except typer.BadParameter as error:
            raise ValueError(error.message) from error

    flag = option.opts[0] if option.param_type_name == "option" else ""
    return Column(
        flag,
        is_file,
        option.required,
        option.multiple or option.nargs < 0,
        is_switch,
        tuple(spellings),
        check,
    )


def _mentions_path(hint: object) -> bool:
    return hint is Path or any(map(_mentions_path, get_args(hint)))
