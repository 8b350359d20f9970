"""CPU time and memory of drawing small variants, each case in a process of its own.

    python benchmarks/mutagenesis.py FASTA SCRATCH [--signatures SBS_TABLE ID_TABLE]

FASTA is real sequence, 20 Mb or more in its first contig. It is tiled into a 3.1 Gb genome, plain and bgzipped
(4 GB in SCRATCH). The baseline is one reading of the same regions through pysam, which any method that indexes
contexts must at least do.
"""

import argparse
import multiprocessing
import resource
import time
from pathlib import Path

import numpy as np
import pysam

from clonesmith.formats.genome import place_of
from clonesmith.formats.reference import Reference
from clonesmith.tumour.mutagenesis import Mutagenesis, Request

GENOME_CONTIGS, CONTIG_LENGTH = 31, 100_000_000
SLICE_START, SLICE_LENGTH = 400_000, 100_000


def write_fasta(path, sequences):
    with open(path, "wb") as file:
        for number, sequence in enumerate(sequences, 1):
            lines = np.frombuffer(sequence, np.uint8).reshape(-1, 50)
            file.write(b">%d\n" % number)
            file.write(np.pad(lines, ((0, 0), (0, 1)), constant_values=ord("\n")))
    with open(path, "rb") as plain, pysam.BGZFile(f"{path}.gz", "wb1") as packed:
        while block := plain.read(1 << 24):
            packed.write(block)
    pysam.faidx(str(path))
    pysam.faidx(f"{path}.gz")


def make_inputs(fasta, scratch):
    with pysam.FastaFile(str(fasta)) as source:
        real = source.fetch(source.references[0], 0, 20_000_000).replace("N", "").encode()
    padding = b"N" * SLICE_START
    slices = (real[number * SLICE_LENGTH :][:SLICE_LENGTH] for number in range(100))
    write_fasta(scratch / "slices.fa", (padding + bases + padding for bases in slices))
    write_fasta(scratch / "genome.fa", [(real * 6)[:CONTIG_LENGTH]] * GENOME_CONTIGS)
    with open(scratch / "timing.wig", "w") as wig:
        for contig in range(1, GENOME_CONTIGS + 1):
            wig.write(f"fixedStep chrom={contig} start=1 step=10000 span=10000\n")
            wig.writelines(f"{value:.3f}\n" for value in np.sin(np.arange(CONTIG_LENGTH // 10_000) / 30))


def measure(fasta, requests, options):
    reference = Reference(fasta, fasta.parent)
    spans = [reference.contigs.span(contig) for contig in range(len(reference.contigs))]
    if fasta.name.startswith("slices"):
        spans = [(place_of(n, SLICE_START), place_of(n, SLICE_START + SLICE_LENGTH)) for n in range(100)]
    started = time.process_time()
    if requests:
        Mutagenesis(reference, np.array(spans), **options).draw(requests, np.random.default_rng(1))
    else:
        for start, end in spans:
            for first in range(start, end, 1 << 20):
                reference.fetch(first, min(end, first + (1 << 20)))
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--signatures", type=Path, nargs=2, help="COSMIC's SBS and ID tables")
    parser.add_argument("--only", default="", help="run the cases whose FASTA and name hold this text")
    arguments = parser.parse_args()
    scratch = arguments.scratch
    scratch.mkdir(parents=True, exist_ok=True)
    timing = {"replication_timing": scratch / "timing.wig"}
    whole = {
        "read once": ([], {}),
        "1,000 flat SNVs": ([Request("snvs", {}, 1_000)], {}),
        "100,000 flat SNVs, timing": ([Request("snvs", {}, 100_000)], timing),
        "100,000 CpG SNVs, timing": ([Request("snvs", {"cpg": 1}, 100_000)], timing),
        "10,000 indels": ([Request("indels", {}, 10_000)], {}),
    }
    if arguments.signatures:
        request = Request("indels", {"ID1": 1, "ID5": 1, "ID6": 1}, 10_000)
        whole["10,000 ID83 indels"] = ([request], {"signature_tables": arguments.signatures})
    sliced = {
        "read once": ([], {}),
        "1,000 flat SNVs": ([Request("snvs", {}, 1_000)], {}),
        "100 indels": ([Request("indels", {}, 100)], {}),
        "5,000 events of 10 SNVs": ([Request("snvs", {}, 10)] * 5_000, {}),
    }
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        if not timing["replication_timing"].exists():
            pool.apply(make_inputs, (arguments.fasta, scratch))
        for fasta, cases in (("slices.fa.gz", sliced), ("genome.fa", whole), ("genome.fa.gz", whole)):
            for name, case in cases.items():
                if arguments.only in f"{fasta} {name}":
                    seconds, memory = pool.apply(measure, (scratch / fasta, *case))
                    print(f"{fasta:<13} {name:<27} {seconds:7.3f} CPU s {memory:5.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
