"""`clonesmith scramble-cna`."""

from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Seed


def scramble_cna(
    source: Annotated[
        Path,
        typer.Option(
            "--input",
            metavar="FILE",
            help="Segments from Battenberg, ASCAT, FACETS, TITAN, PURPLE, Sequenza or CNVkit.",
        ),
    ],
    mode: Annotated[str, typer.Option(metavar="ploidy|gain|loss|mix", help="The kind of error.")],
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="The segments with errors, in the same layout.")
    ],
    fraction: Annotated[
        float | None, typer.Option(help="Share of the segments to select; not for ploidy. [default: 0.1]")
    ] = None,
    changes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The list of changes. [default: OUTPUT.changes.tsv]")
    ] = None,
    seed: Seed = 1,
) -> None:
    """Put the SMC-Het study's errors into copy-number calls."""
    from clonesmith.scoring.scramble import changes_path, scramble_file

    segments = scramble_file(source, output, mode.lower(), fraction, seed=seed, changes=changes)
    selected = segments["selected"].sum()
    print(
        f"Scrambled {selected:,} of {len(segments):,} segments; {changes or changes_path(output)} lists them"
    )
