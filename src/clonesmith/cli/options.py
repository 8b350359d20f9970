"""Options that several commands share, so that each is spelled and explained once."""

from pathlib import Path
from typing import Annotated

import typer

Outdir = Annotated[Path, typer.Option("--outdir", metavar="DIR", help="Folder for the results.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**63 - 1, help="Seed of every random draw.")]
Threads = Annotated[int, typer.Option("--threads", min=1, help="Worker processes.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of the table.")]
