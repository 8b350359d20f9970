"""Small checks that the engine cannot make by itself."""

import hashlib
import platform
import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import clonesmith
from clonesmith.errors import InputError

_LIBRARIES = ("numpy", "scipy", "pandas", "pysam", "pybwa", "mappy", "deflate")


def versions() -> dict[str, str]:
    """All that a cached task's result depends on. The digest tells apart two builds of one version."""
    package, digest = Path(clonesmith.__file__).parent, hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".tsv", ".yaml", ".html"):
            digest.update(path.read_bytes())
    own = {"clonesmith": clonesmith.__version__, "source_sha256": digest.hexdigest()}
    return own | {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def design_fault(path: Path, *, needs_fixed_places: bool = False) -> str | None:
    from clonesmith.tumour.design import RandomRearrangements
    from clonesmith.tumour.design_file import read_design

    try:
        events = [event for clone in read_design(path).clones for event in clone.events]
    except InputError as error:
        return str(error)
    if needs_fixed_places and any(isinstance(event, RandomRearrangements) for event in events):
        return f"{path} has random rearrangements, which each contig would draw anew; add a `regions` column"
    return None


def haplotype_files(folder: Path) -> Iterator[tuple[str, int]]:
    """Those files of `phase_split` that hold reads, each with its haplotype."""
    from clonesmith.reads.source import open_bam

    for path in sorted(folder.glob("*.bam")):
        if named := re.fullmatch(r".+\.hap([12])\.bam", path.name):
            first, end = open_bam(path)[1]
            if first < end:
                yield path.name, int(named[1])
