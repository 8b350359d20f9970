"""Thinning a VCF to a number of SNVs, as the SMC-Het study does before its slower methods."""

import heapq
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path

from clonesmith.formats import vcf_lines as vcf
from clonesmith.formats.contigs import human_key
from clonesmith.formats.outputs import staged_file

PAPER_SNVS = 5000


def rank(seed: int, contig: str, position: int | str) -> bytes:
    """A site's place in the queue. It is the same in every VCF, so thinned call sets stay comparable."""
    return blake2b(f"{seed}:{human_key(contig)}:{position}".encode(), digest_size=8).digest()


def thin_vcf(source: Path, output: Path, *, count: int = PAPER_SNVS, seed: int = 1) -> tuple[int, int]:
    """Write the header and `count` of the passing SNVs, in their order. Returns how many, and of how many."""
    header = vcf.read_header(source)
    eligible = 0

    def ranked() -> Iterator[tuple[bytes, int, list[str]]]:
        nonlocal eligible
        for line, fields in vcf.read_records(source):
            alleles = [fields[vcf.REF], *fields[vcf.ALT].split(",")]
            if (
                all(len(allele) == 1 and allele.isalpha() for allele in alleles)
                and vcf.verdict(fields) == "PASS"
            ):
                eligible += 1
                yield rank(seed, fields[vcf.CHROM], fields[vcf.POS]), line, fields

    with staged_file(output, [source]) as staged:
        kept = sorted(heapq.nsmallest(count, ranked()), key=lambda record: record[1])
        text = "".join(header.lines + ["\t".join(fields) + "\n" for _, _, fields in kept]).encode()
        if output.suffix == ".gz":
            from pysam import BGZFile

            with BGZFile(str(staged), "wb", None) as file:
                file.write(text)
        else:
            staged.write_bytes(text)
    return len(kept), eligible
