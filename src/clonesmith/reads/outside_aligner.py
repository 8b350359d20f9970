"""The user's own aligner and genome index, for reads that need realigning."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pysam

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.genome import Contigs, place_of
from clonesmith.reads.aligner import Hit, Query, hit_of

_PROGRAMS = {"bwa-mem": "bwa", "minimap2": "minimap2"}


@dataclass(frozen=True)
class OutsideAligner:
    """`index` is bwa's prefix, or minimap2's .mmi or FASTA."""

    name: str
    index: Path

    def index_file(self) -> Path:
        return Path(f"{self.index}.bwt") if self.name == "bwa-mem" else self.index

    def check(self) -> None:
        if not shutil.which(_PROGRAMS[self.name]):
            raise UsageError(f"--aligner {self.name} needs {_PROGRAMS[self.name]} on the PATH")
        if not self.index_file().is_file():
            raise InputError(f"{self.index_file()} is missing; index the reference, or give --aligner-index")

    def align(self, contigs: Contigs, queries: Sequence[Query]) -> list[list[Hit]]:
        """One run for each preset, since loading a genome's index is the main cost. Each read goes once, unpaired."""
        hits: dict[tuple[str, str | None], list[Hit]] = {}
        for preset in dict.fromkeys(query.preset for query in queries):
            reads = sorted({query.bases for query in queries if query.preset == preset})
            hits |= zip(((bases, preset) for bases in reads), self._run(contigs, reads, preset), strict=True)
        return [hits[query.bases, query.preset] for query in queries]

    def _run(self, contigs: Contigs, reads: list[str], preset: str | None) -> list[list[Hit]]:
        if self.name == "bwa-mem":
            kind = {None: [], "map-ont": ["-x", "ont2d"]}.get(preset, ["-x", "pacbio"])
            command = ["bwa", "mem", "-K", "100000000", *kind]
        else:
            command = ["minimap2", "-a", "-t", "1", "--secondary=no", "-x", preset or "sr"]
        hits: list[list[Hit]] = [[] for _ in reads]
        with tempfile.TemporaryDirectory(prefix="clonesmith-") as folder:
            fasta, sam = Path(folder, "reads.fa"), Path(folder, "reads.sam")
            fasta.write_text("".join(f">{number}\n{bases}\n" for number, bases in enumerate(reads)))
            command += ["-o", str(sam), str(self.index.absolute()), str(fasta)]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
            if done.returncode:
                last_line = done.stderr.strip().rpartition("\n")[2]
                raise InputError(f"{command[0]} failed on {self.index}: {last_line}")
            with pysam.AlignmentFile(str(sam)) as file:
                for found in file:
                    if not found.is_unmapped and not found.is_secondary:
                        name = str(found.reference_name)
                        contig = contigs.find(name)
                        if contig is None or contigs.lengths[contig] != file.get_reference_length(name):
                            raise InputError(f"{self.index} is not of the donor's genome: its {name} differs")
                        hits[int(str(found.query_name))].append(hit_of(found, place_of(contig, 0)))
        return hits
