"""Feeds damaged records to the compiled loops. test_sanitizer.py runs it on a build with AddressSanitizer.

Usage: fuzz_records.py DONOR_FOLDER SCRATCH ROUNDS
"""

import random
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from clonesmith.donor.prepare import DonorFiles
from clonesmith.errors import InputError
from clonesmith.reads import _records, bgzf
from clonesmith.reads.batch import Batch
from clonesmith.reads.source import open_bam
from clonesmith.simulate.run import simulate
from clonesmith.tumour.design import Design

folder, scratch, rounds = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
assert scratch in Path(_records.__file__).parents, "the plain build was imported"
source, extent = open_bam(folder / "donor.bam")
intact, rng, outcomes = source.batch(source.inflate(extent).data), random.Random(1), Counter()


def damaged(raw):
    raw = bytearray(raw)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.choice([rng.randrange(60), rng.randrange(len(raw)), len(raw) - 1 - rng.randrange(60)])
        raw[at] = rng.choice([0, 1, 127, 128, 255, *b"BZ", rng.randrange(256)])
    if rng.random() < 0.3:  # cut short, with a length field that agrees
        raw = raw[: rng.randrange(4, len(raw))]
        raw[:4] = (len(raw) - 4).to_bytes(4, "little")
    return bytes(raw)


for _ in range(100 * rounds):
    # One record fills its buffer, so that a read past its end is one past the allocation.
    data = np.frombuffer(damaged(intact.raw(rng.randrange(len(intact)))), np.uint8).copy()
    _records.find_boundary(data, 3)
    try:
        batch = Batch(data, 3)
        _records.scan_tags(data, batch.offsets)
    except ValueError:
        outcomes["malformed"] += 1
        continue
    first = int(batch.start[0]) + rng.randrange(160)
    window = np.array([[first, first + rng.randrange(9), 0, 3, 9]])
    _records.observe(data, batch.offsets[:1], np.zeros(1, np.int64), window, b"ACGTACGTA")
    _records.as_fastq(data, batch.offsets[:1], b"MDRGNM")

events = [{"type": "snvs", "count": 15}, {"type": "indels", "count": 4}]
design = Design.model_validate(
    {"depth": {"normal": 0}, "clones": [{"name": "a", "prevalence": 1, "events": events}]}
)
for _ in range(rounds):
    raws = [intact.raw(row) for row in range(200)]
    row = rng.randrange(len(raws))
    raws[row] = damaged(raws[row])
    bam, out = scratch / "in.bam", scratch / "out"
    bam.write_bytes(
        b"".join([*bgzf.compress(source.header.encode()), *bgzf.compress(b"".join(raws)), bgzf.END_OF_FILE])
    )
    try:
        simulate(design, DonorFiles(bam, folder / "germline.vcf.gz", folder / "ref.fa"), out)
    except InputError:
        assert not out.exists()
        outcomes["refused"] += 1
        continue
    written, extent = open_bam(out / "tumour.bam")
    assert ((written.batch(written.inflate(extent).data).flag & 0x800) == 0).sum() >= len(raws) - 1, (
        "records were lost"
    )
    outcomes["written"] += 1
    shutil.rmtree(out)
print(dict(outcomes))
assert len(outcomes) == 3
