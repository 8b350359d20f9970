"""The raw reader and writer, against pysam."""

import random
from array import array

import numpy as np
import pysam
import pytest
from recounting import lines, records

from clonesmith.donor.prepare import DonorFiles, check_donor, label_donor
from clonesmith.errors import InputError
from clonesmith.reads import bgzf
from clonesmith.reads.modifications import restate_modifications
from clonesmith.reads.pieces import join_pieces, write_pieces
from clonesmith.reads.record import Record
from clonesmith.reads.source import open_bam


def write_bam(path, length, reads):
    with pysam.AlignmentFile(
        str(path), "wb", reference_names=["a", "empty", "b"], reference_lengths=[length] * 3
    ) as file:
        for fields in reads:
            record = pysam.AlignedSegment(file.header)
            for name, value in fields.items():
                setattr(record, name, value)
            file.write(record)
    return path


def batches(path, tile_bytes=20_000):
    source, extent = open_bam(path)
    return source, [source.batch(source.inflate(tile).data) for tile in source.cut(extent, tile_bytes)]


def copied(path, target):
    source, found = batches(path)
    pieces = [target.with_name(f"{number}.pieces") for number in range(len(found))]
    for piece, batch in zip(pieces, found, strict=True):
        write_pieces(piece, batch, [(0, np.arange(len(batch)))])
    join_pieces(pieces, lambda _: (target, source.header.derived()))
    return target


@pytest.mark.parametrize(("length", "index"), [(3_000_000, "bai"), (1_500_000_000, "csi")])
def test_the_index_finds_what_a_search_of_every_record_finds(tmp_path, length, index):
    rng, offset = random.Random(1), length - 3_000_000
    reads = [
        {
            "query_name": f"r{rng.random()}",
            "reference_id": contig,
            "reference_start": start,
            "cigarstring": f"50M{rng.choice([1] * 50 + [20_000, 300_000])}N50M",
            "query_sequence": "".join(rng.choices("ACGT", k=100)),
        }
        for contig in (0, 2)
        for start in sorted(rng.sample(range(offset, offset + 2_500_000), 3_000))
    ]
    reads += [{"query_name": "unplaced", "flag": 4, "reference_id": -1, "reference_start": -1}] * 3
    bam = copied(write_bam(tmp_path / "in.bam", length, reads), tmp_path / "out.bam")
    assert (tmp_path / f"out.bam.{index}").exists()
    everything = records(bam)
    assert [each.query_name for each in everything] == [fields["query_name"] for fields in reads]
    with pysam.AlignmentFile(str(bam)) as file:
        assert [each.mapped for each in file.get_index_statistics()] == [3_000, 0, 3_000]
        assert file.nocoordinate == len(list(file.fetch("*"))) == 3
        for _ in range(100):
            contig, start = rng.choice("ab"), offset + rng.randrange(2_900_000)
            end = start + rng.choice([1, 500, 40_000])
            wanted = [
                each
                for each in everything
                if each.reference_name == contig and each.reference_start < end and start < each.reference_end
            ]
            assert list(file.fetch(contig, start, end)) == wanted


def test_tiles_are_found_when_records_straddle_blocks(small_donor, tmp_path):
    once = copied(small_donor.bam, tmp_path / "once.bam")  # our blocks, like htsjdk's, ignore record ends
    assert len(batches(once)[1]) > 30
    assert lines(copied(once, tmp_path / "twice.bam")) == lines(small_donor.bam)


def test_a_record_encodes_back_to_its_bytes(tmp_path):
    tags = [
        ("Xa", "x", "A"),
        ("Xc", -3, "c"),
        ("XI", 7, "I"),
        ("Xf", 0.5, "f"),
        ("XZ", "text"),
        ("XB", array("h", [1, -2, 0])),
    ]
    plain = {"query_name": "r", "reference_id": 0, "reference_start": 70_000, "tags": tags}
    reads = [
        plain
        | {
            "cigarstring": "2H1S3=1X2I",
            "query_sequence": "ACGTNRA",
            "query_qualities": [0, 10, 20, 30, 40, 50, 60],
        },
        plain
        | {
            "cigartuples": [(0, 1), (2, 1)] * 40_000 + [(0, 1)],
            "query_sequence": "A" * 40_001,
        },  # in the CG tag
        plain | {"flag": 4},
    ]
    (batch,) = batches(write_bam(tmp_path / "in.bam", 1_000_000, reads))[1]
    assert (batch.end - batch.start).tolist() == [4, 80_001, 1]
    assert [Record(batch.raw(row)).encode() for row in range(3)] == [batch.raw(row) for row in range(3)]
    assert Record(batch.raw(0)).bases == b"ACGTNRA"


@pytest.mark.parametrize("flag", [0, 16])
def test_modification_calls_follow_their_bases(tmp_path, flag):
    bases = "ACGCGTTCGACGCG"
    tags = [("MM", "C+mh?,0,0,1,0;A+a,1;"), ("ML", array("B", range(1, 10))), ("MN", 14)]
    fields = {"query_name": "r", "flag": flag, "reference_id": 0, "reference_start": 5, "cigarstring": "14M"}
    path = write_bam(tmp_path / "in.bam", 100, [fields | {"query_sequence": bases, "tags": tags}])
    source, (batch,) = batches(path)
    record, origins = Record(batch.raw(0)), np.array([0, 1, 2, 5, 6, -1, -1, 7, 8, 9, 10, 11, 12, 13])
    record.bases = b"ACGTTCGCGATACG"  # two bases deleted, two inserted, and two substituted
    restate_modifications(record, bases.encode(), origins)
    content = bgzf.compress(source.header.encode() + record.encode())
    (tmp_path / "out.bam").write_bytes(b"".join([*content, bgzf.END_OF_FILE]))

    now_at = {
        old: new
        for new, old in enumerate(origins.tolist())
        if old >= 0 and chr(record.bases[new]) == bases[old]
    }
    before, after = (records(tmp_path / name)[0].modified_bases for name in ("in.bam", "out.bam"))
    wanted = {
        kind: [(now_at[at], score) for at, score in calls if at in now_at] for kind, calls in before.items()
    }
    assert after == {kind: calls for kind, calls in wanted.items() if calls}
    assert 0 < sum(map(len, after.values())) < 9


def test_depth_is_counted_as_samtools_does(small_donor, tmp_path):
    donor = label_donor(check_donor(small_donor.files, tmp_path), tmp_path)
    for start, end in ((0, 27_000), (8_000, 8_016), (12_344, 20_000)):
        depths = pysam.depth("-r", f"chr1:{start + 1}-{end}", str(small_donor.bam))
        assert donor.bases_in(np.array([[start, end]]))[0] == sum(map(int, depths.split()[2::3]))


def test_damaged_records_give_an_error_or_are_all_there(small_donor, tmp_path):
    """Blocks with right checksums round wrong bytes reach the compiled loop itself."""
    source, found = batches(small_donor.bam)
    intact, count = found[0].gather(np.arange(40))[0].tobytes(), 40
    rng, outcomes = random.Random(1), set()
    for number in range(300):
        damaged = bytearray(intact)
        at = int(rng.choice(found[0].offsets[:count])) + rng.choice([rng.randrange(56), rng.randrange(250)])
        damaged[at] = rng.choice([0, 255, 128, rng.randrange(256)])
        folder = tmp_path / str(number)
        folder.mkdir()
        blocks = [*bgzf.compress(source.header.encode()), *bgzf.compress(damaged), bgzf.END_OF_FILE]
        (folder / "in.bam").write_bytes(b"".join(blocks))
        try:
            files = DonorFiles(folder / "in.bam", small_donor.vcf, small_donor.reference)
            outcomes.add(label_donor(check_donor(files, folder), folder).facts["records"])
        except InputError:
            outcomes.add("refused")
    assert outcomes == {count, "refused"}
