"""`verify`, scattered: each shard is recounted where it is written, from the very blocks that go into the BAMs."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clonesmith.pipeline.parcels import load, save
from clonesmith.pipeline.shards import Shards
from clonesmith.reads import bgzf
from clonesmith.reads.batch import Batch
from clonesmith.reads.pieces import read_pieces
from clonesmith.tumour.model import Tumour
from clonesmith.verify.recount import Recounter
from clonesmith.verify.spectrum import count_spectrum
from clonesmith.verify.truth import Run

if TYPE_CHECKING:
    from clonesmith.verify.verdict import Verdict


def expect(folder: Path, tumour: Tumour, reference: Path) -> None:
    """From the files in truth/, write `recounters` for the shards, and `expected` for the verdict."""
    from clonesmith.verify.truth_folder import read_truth  # only this step needs pandas

    files = {sample: Path(f"{sample}.bam") for sample in tumour.samples}
    truth = read_truth(Run(folder, files, reference, tumour.spectrum), tumour.host.contigs)
    save(folder / "recounters", [Recounter(truth, sample, bam) for sample, bam in files.items()])
    save(folder / "expected", (truth, count_spectrum(truth, reference)))


class Recount:
    """One shard's, by sample and then by tile."""

    def __init__(self, folder: Path, shards: Shards) -> None:
        self._recounters, self._contigs = load(folder / "recounters"), len(shards.header.contigs)
        self._tiles: list[list[object]] = [[] for _ in self._recounters]

    def add(self, pieces: Path) -> None:
        for sample, _, blocks in read_pieces(pieces):
            batch = Batch(_inflated(memoryview(blocks)), self._contigs)
            self._tiles[sample].append(self._recounters[sample].read(batch))

    def save(self, path: Path) -> None:
        save(path, self._tiles)


def _inflated(compressed: memoryview) -> np.ndarray:
    blocks, at = list(bgzf.blocks(compressed)), 0
    records = np.empty(sum(size for _, _, size in blocks), np.uint8)
    for start, end, size in blocks:
        records.data[at : at + size] = bgzf.inflate(compressed[start:end])
        at += size
    return records


def conclude_shards(folder: Path, shards: int, report_in: Path) -> Verdict:
    """The verdict on every shard's recount, with its report."""
    from clonesmith.verify.conclusion import conclude  # only this step needs SciPy

    truth, spectrum = load(folder / "expected")
    counted = [load(folder / f"{shard}.counts") for shard in range(shards)]
    samples = [
        recounter.total(tile for shard in counted for tile in shard[number])
        for number, recounter in enumerate(load(folder / "recounters"))
    ]
    return conclude(truth, samples, spectrum, truth.run.reference, report_in)
