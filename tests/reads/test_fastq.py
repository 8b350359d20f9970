"""FASTQ against samtools' own, which gets the records sorted by name."""

import gzip
import random

import pysam
import pytest

from clonesmith.reads import fastq

HEADER = {"SQ": [{"SN": "chr1", "LN": 100_000}]}


@pytest.fixture(scope="module")
def bam(tmp_path_factory):
    draw, path = random.Random(1), tmp_path_factory.mktemp("fastq") / "sample.bam"
    header = pysam.AlignmentHeader.from_dict(HEADER | {"RG": [{"ID": "a"}, {"ID": "b/c"}]})
    layouts = [
        (65, 129),
        (81, 129),
        (129, 81, 2113, 385),
        (65,),
        (145,),
        (0,),
        (16,),
        (77, 141),
        (65, 129, 65),
    ]
    lines = []
    for number in range(600):
        tags = draw.choice(
            ["", "\tRX:Z:AC-GT\tNM:i:1", "\tMM:Z:C+m,0,0,0,0;\tML:B:C,0,9,10,255", "\tQX:Z:II"]
        )
        group = draw.choice(["\tRG:Z:a", "\tRG:Z:b/c", ""])
        reads = {}
        for flag in draw.choice(layouts):
            size = draw.randrange(1, 40)
            bases, qualities = ("".join(draw.choices(letters, k=size)) for letters in ("ACGTNRYKMBV", "!5I~"))
            line = f"r{number}\t{flag}\tchr1\t{draw.randrange(1, 9000)}\t9\t{size}M\t*\t0\t0\t{bases}\t"
            lines.append(reads.setdefault(flag, line + draw.choice([qualities, "*"]) + tags + group))
    with pysam.AlignmentFile(str(path), "wb", header=header) as file:
        for line in sorted(lines, key=lambda line: int(line.split("\t")[3])):
            file.write(pysam.AlignedSegment.fromstring(line, header))
    return path


def entries(text):
    lines = text.splitlines()
    return [tuple(lines[at : at + 4]) for at in range(0, len(lines), 4)]


def contents(files):
    return {(file.read_group, file.kind): entries(gzip.decompress(file.path.read_bytes())) for file in files}


@pytest.mark.parametrize(
    ("group", "chosen"), [("a", '[RG] == "a"'), ("b/c", '[RG] == "b/c"'), ("no-read-group", "!exists([RG])")]
)
def test_each_read_group_is_as_samtools_writes_it(bam, tmp_path, group, chosen):
    found = contents(fastq.write_fastq(bam, tmp_path))
    own, by_name = str(tmp_path / "own.bam"), str(tmp_path / "by-name.bam")
    pysam.view("-e", chosen, "-o", own, str(bam), catch_stdout=False)
    pysam.sort("-n", "-o", by_name, own)
    flags = dict(zip(fastq.KINDS, ("-1", "-2", "-s", "-0"), strict=True))
    outputs = [word for kind, flag in flags.items() for word in (flag, str(tmp_path / kind))]
    pysam.fastq("-n", "-T", "RX,QX,MM,ML", *outputs, by_name)
    for kind in fastq.KINDS:
        assert sorted(found[group, kind]) == sorted(entries((tmp_path / kind).read_bytes()))
    assert [read[0] for read in found[group, "R1"]] == [read[0] for read in found[group, "R2"]]


def test_the_order_is_the_same_for_any_buckets_and_threads(bam, tmp_path, monkeypatch):
    whole = contents(fastq.write_fastq(bam, tmp_path))
    monkeypatch.setattr(fastq, "BUCKET_BYTES", 30)  # so that some are empty
    (tmp_path / "sample.0.bucket").write_text("what a killed run left")
    assert contents(fastq.write_fastq(bam, tmp_path, threads=2)) == whole
    assert not list(tmp_path.iterdir())
