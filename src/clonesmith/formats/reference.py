"""Bases of a FASTA, by place."""

import os
from functools import lru_cache
from pathlib import Path

import pysam

from clonesmith.errors import InputError
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK, Contigs

_CHUNK = 1 << 14
_COMPLEMENT = bytes.maketrans(b"ACGTMRWSYKVHDBN", b"TGCAKYWSRMBDHVN")


def reverse_complement(bases: bytes) -> bytes:
    return bases.translate(_COMPLEMENT)[::-1]


class Reference:
    """A FASTA, plain or bgzipped, seen through `contigs` (a BAM's) or else through its own.

    A missing index is built in `index_folder`, never beside the FASTA.
    """

    def __init__(self, path: Path, index_folder: Path, contigs: Contigs | None = None) -> None:
        self.path = path
        self.indexed_path = _with_index(path, index_folder)
        self._opened_by = os.getpid()
        self._fasta = self._open()
        own = Contigs(self._fasta.references, self._fasta.lengths)
        self.contigs = own if contigs is None else contigs
        self._fasta_names: dict[int, str] = {}
        for contig, (name, length) in enumerate(zip(self.contigs.names, self.contigs.lengths, strict=True)):
            match = own.find(name)
            if match is None:
                continue
            if own.lengths[match] == length:
                self._fasta_names[contig] = own.names[match]
            elif own.names[match] not in ("chrM", "MT") or own.names[match] == name:  # hg19's chrM is not MT
                raise InputError(
                    f"{path}: {own.names[match]} is {own.lengths[match]:,} bp long, but {length:,} bp in the "
                    "BAM; give the reference that the reads were aligned to"
                )
        if not self._fasta_names:
            raise InputError(
                f"{path} has none of the BAM's contigs ({', '.join(self.contigs.names[:3])}, ...); "
                "give the reference that the reads were aligned to"
            )
        self._chunk = lru_cache(maxsize=256)(self._read_chunk)

    def has(self, contig: int) -> bool:
        return contig in self._fasta_names

    def is_spelled_alike(self) -> bool:
        """Whether the FASTA has every contig, under the very name that `contigs` gives it."""
        return [self._fasta_names.get(contig) for contig in range(len(self.contigs))] == self.contigs.names

    def respelled(self, folder: Path) -> Path:
        """A link to the FASTA in `folder`, with an index that spells the contigs as `contigs` does."""
        folder.mkdir(parents=True, exist_ok=True)
        link, fasta = folder.absolute() / "respelled.fa", self.indexed_path
        for suffix in ("", ".gzi"):
            Path(f"{link}{suffix}").unlink(missing_ok=True)
            if Path(f"{fasta}{suffix}").exists():
                Path(f"{link}{suffix}").symlink_to(Path(f"{fasta}{suffix}").resolve())
        names = {own: self.contigs.names[contig] for contig, own in self._fasta_names.items()}
        with open(f"{fasta}.fai", encoding="utf-8") as old, open(f"{link}.fai", "w", encoding="utf-8") as new:
            for name, _, layout in (line.partition("\t") for line in old):
                if name in names:
                    new.write(f"{names[name]}\t{layout}")
        return link

    def fetch(self, start: int, end: int) -> bytes:
        """Upper-case bases from one place to another, with N wherever the FASTA has none."""
        first, last = start // _CHUNK, (end - 1) // _CHUNK
        if last - first > 8:
            return self._read(start, end)
        bases = self._chunk(first) if first == last else b"".join(map(self._chunk, range(first, last + 1)))
        return bases[start - first * _CHUNK : end - first * _CHUNK]

    def fetch_once(self, start: int, end: int) -> bytes:
        """As `fetch`, but reads no more than is asked and keeps nothing: for places far apart."""
        return self._read(start, end)

    def _read_chunk(self, number: int) -> bytes:
        return self._read(number * _CHUNK, (number + 1) * _CHUNK)

    def _read(self, start: int, end: int) -> bytes:
        contig = (end - 1) >> CONTIG_SHIFT
        before = max(0, (contig << CONTIG_SHIFT) - start)
        position = (start + before) & POSITION_MASK
        bases = b""
        if self.has(contig) and position < self.contigs.lengths[contig]:
            if self._opened_by != os.getpid():  # a forked worker must not share the file offset
                self._opened_by, self._fasta = os.getpid(), self._open()
            stop = min(position + end - start - before, self.contigs.lengths[contig])
            try:
                bases = self._fasta.fetch(self._fasta_names[contig], position, stop).upper().encode()
            except (OSError, ValueError) as error:
                raise InputError(
                    f"{self.path} is truncated or does not match its index; copy it again, or delete the .fai"
                ) from error
        return (b"N" * before + bases).ljust(end - start, b"N")

    def _open(self) -> pysam.FastaFile:
        return _open_indexed(self.path, self.indexed_path)


def open_fasta(path: Path, index_folder: Path) -> pysam.FastaFile:
    """For reading by contig name. As with a Reference, a missing index is built in `index_folder`."""
    return _open_indexed(path, _with_index(path, index_folder))


def _open_indexed(path: Path, indexed_path: Path) -> pysam.FastaFile:
    pysam.set_verbosity(0)
    try:
        return pysam.FastaFile(str(indexed_path))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read as FASTA; give a plain or bgzipped one (gzip will not do)"
        ) from error


def _with_index(path: Path, folder: Path) -> Path:
    """The FASTA itself if it has its indexes, or else a link to it in `folder`, where htslib makes them."""
    with open(path, "rb") as file:
        suffixes = (".fai", ".gzi") if file.read(2) == b"\x1f\x8b" else (".fai",)
    if all(Path(f"{path}{suffix}").exists() for suffix in suffixes):
        return path
    folder.mkdir(parents=True, exist_ok=True)
    link = folder / "reference.fa"
    for suffix in ("", ".fai", ".gzi"):
        Path(f"{link}{suffix}").unlink(missing_ok=True)
    link.symlink_to(path.resolve())
    return link
