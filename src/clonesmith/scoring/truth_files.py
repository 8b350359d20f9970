"""The SMC-Het truth for a set of calls. The simulator imports this, so it stays free of pandas and SciPy."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.formats.clones import purities_of
from clonesmith.formats.tables import write_table
from clonesmith.scoring.answers import Answer, Composition, Site, Truth, count_lineages, prune

CLONE_NAMES = "truth.clusters.tsv"
Parents = Mapping[str, str | None]
Prevalences = Mapping[str, Mapping[str, float]]  # sample -> clone -> share of all cells


class Call(NamedTuple):
    contig: str
    position: int  # 1-based
    ref: str
    alt: str
    clone: str | None  # None for a false positive
    counts: tuple[tuple[int, int], ...] = ()  # reference and alternate reads in each sample
    name: str = "."  # the VCF's ID


def build_truth(calls: Sequence[Call], parents: Parents, prevalences: Prevalences) -> Truth:
    """The truth in memory. A clone with no call is dropped, and its children are reattached."""
    clones = [call.clone for call in calls if call.clone is not None]
    names, above = prune(parents, set(clones))
    number = {name: index for index, name in enumerate(names)}
    clusters = np.array([number[clone] for clone in clones], dtype=np.int64)
    counts = np.bincount(clusters, minlength=len(names))
    false_row = [len(calls) - len(clones)] if len(calls) > len(clones) else []
    purities = purities_of(parents, prevalences)
    samples = {}
    for sample, shares in prevalences.items():
        purity = purities[sample]
        rows = np.array([shares.get(name, 0.0) for name in names] + [0.0] * len(false_row)).clip(0, 1)
        lineages = count_lineages(rows, purity, len(prevalences))
        samples[sample] = Composition(purity, lineages, np.array([*counts, *false_row], np.int64), rows)
    return Truth(
        samples,
        clusters,
        above,
        names=names,
        real=np.array([call.clone is not None for call in calls], dtype=bool),
        sites=[Site(*call[:4], call.name) for call in calls],
    )


def write_smchet_truth(
    folder: Path, calls: Sequence[Call], parents: Parents, prevalences: Prevalences
) -> None:
    """Write truth.1A.txt to truth.3A.txt and truth.scoring.vcf for `calls`, which are in VCF order.

    With several samples, the files of sub-challenge 1 are truth.<sample>.1A.txt and so on.
    """
    truth = build_truth(calls, parents, prevalences)
    write_hard_answer(folder, truth, prefix="truth.", digits=12)
    _write(folder / "truth.scoring.vcf", _vcf_lines(calls, list(prevalences)))
    write_table(folder / CLONE_NAMES, ("cluster", "clone"), enumerate(truth.names, 1))


def write_hard_answer(folder: Path, answer: Answer, *, prefix: str = "", digits: int = 6) -> None:
    """1A, 1B, 1C, 2A and 3A. With several samples, the first three have the sample's name after the prefix."""
    assert answer.clusters is not None and answer.parents is not None
    for sample, part in answer.samples.items():
        assert part.counts is not None and part.prevalences is not None
        stem = f"{prefix}{sample}." if len(answer.samples) > 1 else prefix
        rows = enumerate(zip(part.counts, part.prevalences, strict=True), 1)
        _write(folder / f"{stem}1A.txt", [f"{part.purity:.{digits}g}"])
        _write(folder / f"{stem}1B.txt", [part.lineages])
        _write(
            folder / f"{stem}1C.txt", (f"{row}\t{count}\t{share:.{digits}g}" for row, (count, share) in rows)
        )
    _write(folder / f"{prefix}2A.txt", (answer.clusters + 1).tolist())
    _write(folder / f"{prefix}3A.txt", (f"{row}\t{above + 1}" for row, above in enumerate(answer.parents, 1)))


def _write(path: Path, lines: Iterable[object]) -> None:
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def _vcf_lines(calls: Sequence[Call], samples: Sequence[str]) -> Iterable[str]:
    yield "##fileformat=VCFv4.2"
    yield "##clonesmith_scoring_format=1"
    yield from (f"##contig=<ID={contig}>" for contig in dict.fromkeys(call.contig for call in calls))
    yield '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reference and alternate reads">'
    yield "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *samples])
    no_depths = "\t." * len(samples)
    for contig, position, ref, alt, clone, counts, name in calls:
        depths = "".join([f"\t{reference},{alternate}" for reference, alternate in counts]) or no_depths
        yield f"{contig}\t{position}\t{name}\t{ref}\t{alt}\t.\tPASS\t.\tAD{depths}\t{clone is not None}"
