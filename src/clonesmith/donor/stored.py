"""A prepared donor on disk: one zip file of labels, which points to the BAM and the reference."""

import json
import os
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from clonesmith.donor.cram import is_cram
from clonesmith.donor.labelled import Donor
from clonesmith.donor.prepare import DonorFiles, check_donor, label_donor
from clonesmith.errors import InputError, UsageError
from clonesmith.formats.arrays import Arrays, pack, unpack
from clonesmith.formats.checksums import sampled_sha256
from clonesmith.formats.outputs import refuse_to_overwrite
from clonesmith.formats.reference import Reference
from clonesmith.reads.source import open_bam
from clonesmith.workspace import stamp, workspace

FORMAT_VERSION = 1
_FACTS = "donor.json"


def prepare(files: DonorFiles, output: Path, *, threads: int = 1) -> dict[str, Any]:
    """Label a donor once for many simulations, and return its facts. A CRAM is kept, decoded, as `output`.bam."""
    refuse_to_overwrite([output], files.paths())
    if is_cram(files.bam) and Path(f"{output}.bam").exists() and not zipfile.is_zipfile(output):
        raise UsageError(f"the decoded CRAM would overwrite {output}.bam; choose another --output")
    identity = [*map(stamp, files.paths()), files.sample]
    with workspace(output.parent, identity, files.paths(), name=output.name) as work:
        donor = label_donor(check_donor(files, work.scratch), work.scratch, threads)
        inputs = donor.facts["inputs"]
        if donor.source.path != files.bam:
            inputs["bam"]["path"] = f"{output.absolute()}.bam"
        for described in inputs.values():
            described["relative_path"] = os.path.relpath(described["path"], output.absolute().parent)
        with zipfile.ZipFile(work.results / output.name, "w") as archive:
            archive.writestr(
                zipfile.ZipInfo(_FACTS), json.dumps({"format_version": FORMAT_VERSION} | donor.facts)
            )
            for name in _part_names(donor):
                archive.writestr(zipfile.ZipInfo(name), pack(donor.load(name)))
        if donor.source.path != files.bam:
            donor.source.path.replace(work.results / f"{output.name}.bam")
    return donor.facts


def _part_names(donor: Donor) -> Iterator[str]:
    yield from ("tiles", "germline", "regions")
    for tile in range(donor.tile_count):
        yield from (f"{tile}.closed", f"{tile}.coverage")
        if donor.tiles["open"][tile]:
            yield f"{tile}.open"


class PreparedDonor:
    """A file made by `prepare`. `bam` and `reference` say where those are, if they have moved apart from it."""

    def __init__(self, path: Path, bam: Path | None = None, reference: Path | None = None) -> None:
        self.path = path
        self._archive = cache(lambda _process: zipfile.ZipFile(path))  # forks must not share a file offset
        self.facts: dict[str, Any] = json.loads(self._read(_FACTS))
        if self.facts["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} was prepared by a newer clonesmith; upgrade, or prepare the donor again"
            )
        self.bam = bam or self._find("bam")
        self.reference = reference or self._find("reference")

    def paths(self) -> list[Path]:
        return [self.path, self.bam, self.reference]

    def load(self, name: str) -> Arrays:
        return unpack(self._read(name))

    def open(self, index_folder: Path) -> Donor:
        inputs = self.facts["inputs"]
        source, _ = open_bam(self.bam)
        if self.bam.stat().st_size != inputs["bam"]["bytes"]:
            raise InputError(
                f"{self.bam} is not the BAM that {self.path} was prepared from; prepare it again"
            )
        if sampled_sha256(self.reference) != inputs["reference"]["sampled_sha256"]:
            raise InputError(
                f"{self.reference} is not the FASTA that {self.path} was prepared with; prepare it again"
            )
        inputs["bam"]["path"], inputs["reference"]["path"] = (
            str(self.bam.absolute()),
            str(self.reference.absolute()),
        )
        return Donor(
            source, Reference(self.reference, index_folder, source.header.contigs), self.facts, self.load
        )

    def _read(self, name: str) -> bytes:
        try:
            return self._archive(os.getpid()).read(name)
        except (zipfile.BadZipFile, KeyError) as error:
            raise InputError(
                f"{self.path} is not a whole prepared donor; make one with `clonesmith prepare`"
            ) from error

    def _find(self, name: str) -> Path:
        described = self.facts["inputs"][name]
        for candidate in (Path(described["path"]), self.path.parent / described["relative_path"]):
            if candidate.exists():
                return candidate
        raise InputError(
            f"{self.path} needs {described['path']}, which is gone; say where it is with --{name}"
        )
