"""The `clonesmith` command: finds the subcommand, and runs it."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from clonesmith import __version__
from clonesmith.cli.process import as_command

# Each names a function, or a Typer of subcommands, in the module of the same name.
COMMANDS = (
    "demo",
    "simulate",
    "spike",
    "prepare",
    "phase",
    "phase-split",
    "allocate-reads",
    "design",
    "verify",
    "make-donor",
    "reconstruct",
    "score",
    "score-calls",
    "scramble-cna",
    "thin-vcf",
    "metrics",
    "study",
    "study-step",
    "tmb",
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"clonesmith {__version__}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Make tumours whose truth is known, and score the methods that try to recover it.

    Set CLONESMITH_DEBUG=1 to see a traceback in place of an error's message.
    """


def build_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    """The command tree, with only the named subcommands loaded."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_global_options)
    for name in commands:
        identifier = name.replace("-", "_")
        command = getattr(import_module(f"clonesmith.cli.{identifier}"), identifier)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main(argv: Sequence[str] | None = None) -> None:
    """Run one command, and exit with 0, 1 for bad data or 2 for misuse."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    named = [name for name in arguments[:1] if name in COMMANDS]
    with as_command():
        build_app(named or COMMANDS)(arguments, prog_name="clonesmith")


def launch(*command: str) -> None:
    """Entry point of the launchers in bin/, each of which stands for one subcommand."""
    main(["--version"] if sys.argv[1:] == ["--version"] else [*command, *sys.argv[1:]])
