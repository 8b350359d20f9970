"""Reads as labs' own tools leave them: clipped, tagged and merged after alignment."""

import gzip
import struct
from array import array
from dataclasses import replace

import numpy as np
import pysam
import pytest
from recounting import (
    lines,
    mean_depth,
    names,
    one_clone,
    primaries,
    records,
    rewrite,
    snvs,
    stale_mates,
    stale_tags,
    variants,
    with_reads,
)

from clonesmith.donor.prepare import called_vcf, check_donor
from clonesmith.donor.stored import prepare
from clonesmith.errors import InputError, UsageError
from clonesmith.reads import bgzf
from clonesmith.reads.source import open_bam
from clonesmith.verify.run import verify

INDELS = [{"type": "indels", "count": 12}]
SHALLOW = {"tumour": 15, "normal": 0}


@pytest.fixture
def donor_with(small_donor, tmp_path):
    """donor_with(change) has the pairs on 6 kb of one contig, with `change` made to each plainly aligned read."""

    def make(change=lambda _record: None):
        def changed(record):
            starts = record.reference_start, record.next_reference_start
            if (record.reference_id, record.next_reference_id) != (0, 0) or max(starts) > 6_000:
                return []
            if record.cigarstring != "150M":
                return []
            for tag in ("MC", "MD"):
                record.set_tag(tag, None)
            change(record)
            return [record]

        donor = with_reads(small_donor, tmp_path / "donor", changed)
        donor.regions.unlink()
        return donor

    return make


def clip_3_prime(record, hard, soft):
    """As primer and overlap clippers do. The leftmost read of a pair is the forward one, so TLEN stays."""
    bases, qualities = record.query_sequence, record.query_qualities
    kept = slice(hard, None) if record.is_reverse else slice(150 - hard)
    record.query_sequence, record.query_qualities = bases[kept], qualities[kept]
    steps = [step for step in ((0, 150 - hard - soft), (4, soft), (5, hard)) if step[1]]
    record.cigartuples = steps[::-1] if record.is_reverse else steps
    record.reference_start += (hard + soft) * record.is_reverse
    record.next_reference_start += (hard + soft) * record.mate_is_reverse
    record.set_tag("NM", None)


def clips_at_3_prime(record):
    steps = dict(record.cigartuples[:2] if record.is_reverse else record.cigartuples[-2:])
    return steps.get(5, 0), steps.get(4, 0)


@pytest.mark.parametrize(("hard", "soft", "depth"), [(20, 0, 25), (0, 20, 25), (10, 10, 25), (10, 10, 70)])
def test_clipped_reads_get_their_indels_and_keep_their_clips(donor_with, tmp_path, hard, soft, depth):
    donor = donor_with(lambda record: clip_3_prime(record, hard, soft))
    design = one_clone(INDELS, depth={"tumour": depth, "normal": 0})
    out = donor.simulate(design, tmp_path / "out", top_up=depth > 60)
    ref, alt = np.sum([each.samples[0]["AD"] for each in variants(out / "truth/somatic.vcf.gz")], axis=0)
    assert alt / (ref + alt) == pytest.approx(0.5, abs=0.1)
    gapped = [each for each in records(out / "tumour.bam") if set(each.cigarstring) & set("ID")]
    assert len(gapped) > alt / 2
    written = list(primaries(out / "tumour.bam").values())
    assert {each.infer_read_length() for each in written} == {150}
    # A clip with several sequencing errors passes for the aligner's own.
    for group in (gapped, written):
        assert np.mean([clips_at_3_prime(each) >= (hard, soft) for each in group]) > 0.97
    assert stale_mates(out / "tumour.bam") == stale_tags(out / "tumour.bam", donor.reference) == set()
    assert verify(out, report=False).failures == []


def test_a_read_that_is_clipped_whole_is_left_alone(donor_with, tmp_path):
    def overlapped(record):
        if record.is_read2:
            record.cigarstring = "150S"

    donor = donor_with(overlapped)
    out = donor.simulate(one_clone(INDELS, depth=SHALLOW), tmp_path / "out")
    given = primaries(donor.bam)
    for key, record in primaries(out / "tumour.bam").items():
        assert record.is_read1 or record.query_sequence == given[key].query_sequence


@pytest.mark.parametrize(("bases", "message"), [("=" * 149 + "A", "calmd -e"), (None, "without their bases")])
def test_reads_without_their_own_bases_are_refused(donor_with, tmp_path, bases, message):
    donor = donor_with(lambda record: setattr(record, "query_sequence", bases))
    with pytest.raises(InputError, match=message):
        check_donor(donor.files, tmp_path)


def test_picards_sum_of_mismatch_qualities_stays_true(donor_with, small_donor, tmp_path):
    known = small_donor.bases("chr1", 0, 8_000)

    def quality_sum(record):
        bases, qualities = record.query_sequence, record.query_qualities
        pairs = record.get_aligned_pairs(matches_only=True)
        return sum(qualities[index] for index, position in pairs if bases[index] != known[position])

    donor = donor_with(lambda record: record.set_tag("UQ", quality_sum(record)))
    design = one_clone([{"type": "snvs", "count": 60}, *INDELS], depth=SHALLOW)
    written = primaries(donor.simulate(design, tmp_path / "out") / "tumour.bam")
    assert all(each.get_tag("UQ") == quality_sum(each) for each in written.values())
    given = primaries(donor.bam)
    assert sum(each.get_tag("UQ") != given[key].get_tag("UQ") for key, each in written.items()) > 100


def call_every_c(record):
    count = record.get_forward_sequence().count("C")
    record.set_tag("MM", "C+C" + ",0" * count + ";")  # a capital stands for any modification
    record.set_tag("ML", array("B", [200] * count))
    record.set_tag("MN", 150)


@pytest.mark.parametrize("depth", [15, 65])
def test_short_reads_modification_calls_stay_on_their_bases(donor_with, tmp_path, depth):
    design = one_clone(INDELS, depth={"tumour": depth, "normal": 0})
    out = donor_with(call_every_c).simulate(design, tmp_path / "out", top_up=depth > 60)
    for record in primaries(out / "tumour.bam").values():
        head, *skips = record.get_tag("MM").rstrip(";").split(",")
        assert (head, len(skips)) == ("C+C", len(record.get_tag("ML")))
        assert sum(int(skip) + 1 for skip in skips) <= record.get_forward_sequence().count("C")


def test_a_hard_clipped_record_keeps_the_whole_reads_modification_calls(donor_with, tmp_path):
    donor = donor_with(lambda record: (call_every_c(record), clip_3_prime(record, 20, 0)))
    out = donor.simulate(one_clone([{"type": "snvs", "count": 60}], depth=SHALLOW), tmp_path / "out")
    given = primaries(donor.bam)
    for key, record in primaries(out / "tumour.bam").items():
        assert (record.get_tag("MN"), record.get_tag("MM")) == (150, given[key].get_tag("MM"))


def test_fastq_carries_the_umi(donor_with, tmp_path):
    donor = donor_with(lambda record: record.set_tag("RX", record.query_name[::-1]))
    out = donor.simulate(one_clone([], depth=SHALLOW), tmp_path / "out", read_format="fastq")
    with pysam.FastxFile(str(out / "tumour.rg1_R1.fastq.gz")) as reads:
        assert {read.comment == f"RX:Z:{read.name[::-1]}" for read in reads} == {True}


def test_molecule_numbers_belong_to_their_library(donor_with, tmp_path):
    donor = donor_with()
    numbers = {name: number for number, name in enumerate(sorted(names(donor.bam)))}

    def grouped(record):
        number = numbers[record.query_name]
        record.set_tag("RG", "ab"[number % 2])
        record.set_tag("MI", str(number // 4) if record.is_read1 else None)
        return [record] * (record.is_proper_pair and not record.is_duplicate)

    header = records(donor.bam)[0].header.to_dict()
    header["RG"] = [{"ID": name, "SM": "donor", "LB": name} for name in "ab"]
    bam = rewrite(donor.bam, tmp_path / "merged.bam", grouped, header)
    molecules = {(each.get_tag("RG"), each.get_tag("MI")) for each in records(bam) if each.is_read1}
    lone = {each.query_name for each in records(bam)} - {
        each.query_name for each in records(bam) if each.is_read1
    }
    facts = prepare(replace(donor.files, bam=bam), tmp_path / "prepared")
    assert facts["families"] == len(molecules) + len(lone)


def test_odd_headers_and_empty_blocks_change_no_read(donor_with, tmp_path):
    donor, design = donor_with(), one_clone(INDELS, depth=SHALLOW)
    clean = lines(donor.simulate(design, tmp_path / "clean") / "tumour.bam")
    source, extent = open_bam(donor.bam)
    added = "@PG\tID:bwa\tCL:bwa mem -R @RG\tID:a\tSM:b ref.fa\n@PG\tID:next\tPP:bwa\n@CO\tone\u2028two\n"
    header = bgzf.compress(replace(source.header, text=source.header.text + added).encode())
    blocks = bgzf.compress(source.inflate(extent).data.data)
    donor.bam.write_bytes(bgzf.END_OF_FILE.join([*header, *blocks, b"", b""]))
    bam = donor.simulate(design, tmp_path / "out") / "tumour.bam"
    assert lines(bam) == clean
    written = records(bam)[0].header.to_dict()
    assert written["PG"][0] == {"ID": "bwa", "CL": r"bwa mem -R @RG\tID:a\tSM:b ref.fa"}
    assert "@CO\tone\u2028two\n".encode() in gzip.decompress(bam.read_bytes())
    donor.bam.write_bytes(bgzf.END_OF_FILE.join([*header, b"", b""]))
    with pytest.raises(InputError, match="has no reads"):
        check_donor(donor.files, tmp_path)


def test_a_germline_is_called_through_an_index_that_counts_no_reads(donor_with, tmp_path):
    donor = donor_with()
    index = donor.bam.with_suffix(".bam.bai")
    old = index.read_bytes()
    at, bins = old.index(struct.pack("<Ii", 37450, 2)), int.from_bytes(old[8:12], "little")
    index.write_bytes(old[:8] + struct.pack("<i", bins - 1) + old[12:at] + old[at + 40 : -8])
    called = variants(called_vcf(check_donor(replace(donor.files, vcf=None), tmp_path), tmp_path))
    known = {each.pos for each in snvs(donor.vcf) if each.contig == "chr1" and each.pos < 6_000}
    assert {each.pos for each in called} >= known


@pytest.fixture
def cram(donor_with, tmp_path):
    """The donor's files with its reads as CRAM, whose own reference is gone."""
    donor, fasta, path = donor_with(), tmp_path / "gone.fa", tmp_path / "normal.cram"
    fasta.write_bytes(donor.reference.read_bytes())
    pysam.view("-C", "-T", str(fasta), "-o", str(path), str(donor.bam), catch_stdout=False)
    fasta.unlink()
    return replace(donor.files, bam=path)


def test_a_crams_reference_may_be_bgzipped_cut_down_and_spelled_otherwise(cram, tmp_path):
    fasta = tmp_path / "other.fa.gz"
    with pysam.BGZFile(str(fasta), "wb") as file:
        file.write(cram.reference.read_bytes().split(b">chr2")[0].replace(b">chr", b">"))
    decoded = check_donor(replace(cram, reference=fasta), tmp_path / "work").source.path
    assert [line.split("\t")[:11] for line in lines(decoded)] == [
        line.split("\t")[:11] for line in lines(tmp_path / "donor/donor.bam")
    ]


def test_preparing_a_cram_replaces_only_its_own_bam(cram, tmp_path):
    (tmp_path / "normal.bam").write_text("mine")
    with pytest.raises(UsageError, match=r"would overwrite .*normal\.bam"):
        prepare(cram, tmp_path / "normal")
    assert (tmp_path / "normal.bam").read_text() == "mine"
    assert prepare(cram, tmp_path / "normal.donor") == prepare(cram, tmp_path / "normal.donor")


def test_a_donor_whose_reads_are_all_much_clipped_is_topped_up(donor_with, tmp_path):
    donor = donor_with(lambda record: clip_3_prime(record, 0, 60))
    out = donor.simulate(one_clone([], depth={"tumour": 50, "normal": 0}), tmp_path / "out", top_up=True)
    assert mean_depth(donor.bam, "chr1", 500, 5_500) < 40
    assert mean_depth(out / "tumour.bam", "chr1", 500, 5_500) == pytest.approx(50, rel=0.1)
