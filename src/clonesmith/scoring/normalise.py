"""One spelling for each small variant."""

import tempfile
from collections.abc import Container, Iterable
from pathlib import Path
from typing import NamedTuple

from clonesmith.errors import InputError
from clonesmith.formats.contigs import ContigKey, human_key
from clonesmith.scoring.answers import Site

LONGEST_GUESSED_SHIFT = 50
_WINDOW = 200


class Change(NamedTuple):
    """Bases removed and added at a 1-based position, with no padding base."""

    contig: str  # its key
    position: int
    removed: str
    added: str


class Normaliser:
    """Trims alleles, splits an MNV into its bases, and moves an indel as far left as it goes."""

    def __init__(self, reference: Path | None, key: ContigKey = human_key) -> None:
        self.reference, self._key = reference, key
        self._names: dict[str, str] = {}
        if reference is not None:
            from clonesmith.formats.reference import open_fasta

            with tempfile.TemporaryDirectory() as folder:  # for a missing index, which is read at once
                self._fasta = open_fasta(reference, Path(folder))
            self._names = {key(name): name for name in self._fasta.references}

    def changes(self, site: Site, known: Container[Change] = ()) -> list[Change]:
        """What the record changes. With no reference, an indel moves only to a `known` one like it."""
        contig, position, ref, alt = self._key(site.contig), site.position, site.ref, site.alt
        if len(ref) == len(alt):
            bases = enumerate(zip(ref, alt, strict=True), position)
            return [Change(contig, at, old, new) for at, (old, new) in bases if old != new]
        while ref and alt and ref[-1] == alt[-1]:
            ref, alt = ref[:-1], alt[:-1]
        padding = ""
        while ref and alt and ref[0] == alt[0]:
            padding, position, ref, alt = ref[0], position + 1, ref[1:], alt[1:]
        change = Change(contig, position, ref, alt)
        if ref and alt:
            return [change]
        if contig in self._names:
            return [self._left_aligned(change)]
        if change not in known and (not padding or padding == (ref or alt)[-1]):
            moved = change
            for _ in range(LONGEST_GUESSED_SHIFT):
                if (moved := _step_left(moved)) in known:
                    return [moved]
        return [change]

    def _bases(self, contig: str, start: int, end: int) -> str:
        return self._fasta.fetch(self._names[contig], max(0, start), max(0, end)).upper()

    def _left_aligned(self, change: Change) -> Change:
        while before := self._bases(change.contig, change.position - 1 - _WINDOW, change.position - 1):
            for base in reversed(before):
                if base != (change.removed or change.added)[-1] or base == "N":
                    return change
                change = _step_left(change)
        return change

    def check_build(self, path: Path, sites: Iterable[Site]) -> None:
        """Refuse calls whose REF alleles are mostly not the reference's."""
        pairs = [
            (
                site.ref,
                self._bases(self._key(site.contig), site.position - 1, site.position - 1 + len(site.ref)),
            )
            for site in sites
            if self._key(site.contig) in self._names
        ]
        wrong = [ref != bases for ref, bases in pairs if "N" not in bases]
        if sum(wrong) > max(10, len(wrong) / 2):
            raise InputError(
                f"{path}: {sum(wrong)} of {len(wrong)} REF alleles are not those of {self.reference}; "
                "call against the reference that the tumour was made on"
            )


def _step_left(change: Change) -> Change:
    contig, position, removed, added = change
    return Change(contig, position - 1, removed[-1:] + removed[:-1], added[-1:] + added[:-1])
