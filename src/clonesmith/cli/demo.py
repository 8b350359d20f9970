"""`clonesmith demo`."""

from typing import Annotated

import typer

from clonesmith.cli.options import Outdir, Threads
from clonesmith.cli.verify import announce


def demo(
    outdir: Outdir,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="In place of the design's seed.")
    ] = None,
    threads: Threads = 1,
) -> None:
    """Simulate and verify a small tumour, with no download. Edit its design.yaml and run this again."""
    from clonesmith import demo as steps
    from clonesmith.verify.conclusion import REPORT

    announce(steps.demo(outdir, seed=seed, threads=threads), outdir, outdir / REPORT)
