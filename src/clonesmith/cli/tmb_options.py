"""Groups of options that the `tmb` subcommands share, and how their results are printed."""

import inspect
import io
import json
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from clonesmith.cli.options import Json
from clonesmith.errors import UsageError
from clonesmith.formats.outputs import refuse_to_overwrite, staged_file
from clonesmith.formats.tables import print_table, write_table

if TYPE_CHECKING:
    from clonesmith.tmb.cohort import Cohort
    from clonesmith.tmb.design import Trial
    from clonesmith.tmb.fit_response import Outcomes
    from clonesmith.tmb.model import Noise, Panel

SCHEMA_VERSION = 1
RESPONSE_HELP = "step, step_80_20, gamma_SHAPE_RATE, or gamma_SHAPE for 50% at the response's threshold."

Panels = Annotated[
    list[str], Option("--panel-mb", metavar="MB,...", help="Panel sizes, or WES for no noise.")
]
Thresholds = Annotated[
    list[str],
    Option("--threshold", metavar="T,...", help="Mutations per Mb, or top20 for a cohort's top 20%."),
]
ResponseName = Annotated[
    str | None, Option("--response", metavar="NAME", help=f"{RESPONSE_HELP} [default: gamma_1_0.044]")
]
ResponseThreshold = Annotated[
    str | None, Option("--response-threshold", metavar="T", help="The response's own. [default: the assay's]")
]
ExomeMb = Annotated[float | None, Option("--exome-mb", help="Mb behind an exome count. [default: 35.6]")]
CountColumn = Annotated[
    str | None, Option("--count-column", metavar="NAME", help="The column of exome counts, or of TMB.")
]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and hand the command the dataclass."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        parameter.name: parameter.annotation for parameter in parameters if is_dataclass(parameter.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        option.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in parameters
        for option in (fields[parameter.name].values() if parameter.name in groups else [parameter])
    ]

    @wraps(command)
    def run(**options: Any) -> None:
        built = {
            name: group(**{key: options.pop(key) for key in fields[name]}) for name, group in groups.items()
        }
        command(**built, **options)

    run.__dict__["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {option.name: option.annotation for option in flat}
    return run


def split(values: Sequence[str] | None) -> list[str]:
    """The items of an option that may be repeated or hold a comma-separated list."""
    items = [item.strip() for value in values or () for item in value.split(",")]
    if "" in items:
        raise UsageError(f"the list {','.join(values or ())!r} has an empty item; remove it")
    return list(dict.fromkeys(items))


def parse_panels(values: Sequence[str]) -> list[Panel]:
    from clonesmith.tmb.model import parse_panel

    return [parse_panel(value) for value in split(values)]


@dataclass(frozen=True)
class CohortOptions:
    cohort: Annotated[
        list[str] | None,
        Option(metavar="NAME,...", help="TCGA histologies (LUAD, LUAD+LUSC, all), or cohorts of --counts."),
    ] = None
    counts: Annotated[Path | None, Option(metavar="TABLE", help="Your patients' exome mutation counts.")] = (
        None
    )
    count_column: CountColumn = None
    exome_mb: ExomeMb = None
    smooth: Annotated[bool, Option("--smooth", help="Use a kernel-smoothed cohort.")] = False

    def load(self) -> list[Cohort]:
        from clonesmith.tmb.cohort import load_cohorts

        return load_cohorts(
            split(self.cohort),
            self.counts,
            count_column=self.count_column,
            exome_mb=self.exome_mb,
            smooth=self.smooth,
        )


@dataclass(frozen=True)
class NoiseOptions:
    lam: Annotated[float, Option("--lambda", help="Mean extra mutations that a panel records.")] = 1.0
    c0: Annotated[float, Option("--c0", help="Constant part of a reading's standard deviation.")] = 0.5

    def load(self) -> Noise:
        from clonesmith.tmb.model import Noise

        return Noise(self.lam, self.c0)


@dataclass(frozen=True)
class OutcomeOptions:
    outcomes: Annotated[
        Path | None, Option(metavar="TABLE", help="Treated patients' exome counts and responses, to fit.")
    ] = None
    response_column: Annotated[str | None, Option(metavar="NAME", help="The column of outcomes.")] = None
    label: Annotated[
        list[str] | None, Option(metavar="VALUE=MEANING", help="An outcome that means yes, no or missing.")
    ] = None

    def load(self, count_column: str | None, exome_mb: float | None) -> Outcomes | None:
        if self.outcomes is None:
            return None
        from clonesmith.tmb.patient_tables import read_outcomes

        return read_outcomes(
            self.outcomes,
            count_column=count_column,
            response_column=self.response_column,
            labels=dict(label.rpartition("=")[::2] for label in self.label or ()),
            exome_mb=exome_mb,
        )


@dataclass(frozen=True)
class TrialOptions:
    control_rate: Annotated[
        float | None, Option(help="Response rate to beat. [default: the cohort's, without selection]")
    ] = None
    power: Annotated[float, Option(help="Chance of a significant result.")] = 0.8
    alpha: Annotated[float, Option(help="Two-sided significance level.")] = 0.05
    arms: Annotated[int, Option(help="2: randomised one to one. 1: against a known rate.")] = 2

    def load(self) -> Trial:
        from clonesmith.tmb.design import Trial

        return Trial(self.control_rate, self.power, self.alpha, self.arms)


@dataclass(frozen=True)
class Printer:
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the result here, not to the screen.")
    ] = None
    as_json: Json = False

    def check_beside(self, second: Path | None, inputs: Sequence[Path | None]) -> None:
        """For a command with a second output: refuse before either is written."""
        refuse_to_overwrite(filter(None, [self.output, second]), inputs)
        if second and self.output and second.resolve() == self.output.resolve():
            raise UsageError(f"two outputs are both named {second}; rename one")

    def table(
        self, header: Sequence[str], rows: Sequence[Sequence[Any]], inputs: Sequence[Path | None]
    ) -> None:
        """Aligned on a terminal, and otherwise tab-separated; or in JSON, under `rows`."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # as in --output, whatever the locale
        if self.as_json:
            self.json({"rows": [record(header, row) for row in rows]}, inputs)
        elif self.output:
            with staged_file(self.output, inputs) as path:
                write_table(path, header, rows)
        elif sys.stdout.isatty():
            cells = [[_short(value) for value in row] for row in (header, *rows)]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            for row in cells:
                print("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())
        else:
            print_table(sys.stdout, header, rows)

    def json(self, content: dict[str, Any], inputs: Sequence[Path | None]) -> None:
        text = json.dumps({**content, "schema_version": SCHEMA_VERSION}, allow_nan=False)
        if self.output:
            with staged_file(self.output, inputs) as path:
                path.write_text(text + "\n", encoding="utf-8")
        else:
            print(text)


def record(header: Sequence[str], row: Sequence[Any]) -> dict[str, Any]:
    """A row as a JSON object, in which an undefined number is null."""
    return {name: None if _undefined(value) else value for name, value in zip(header, row, strict=True)}


def _undefined(value: object) -> bool:
    return isinstance(value, float) and not math.isfinite(value)


def _short(value: object) -> str:
    return "NA" if _undefined(value) else f"{value:.4g}" if isinstance(value, float) else str(value)
