"""Donors unlike a paired-end human genome, and reads written as FASTQ."""

import gzip
import json
from collections import Counter

import numpy as np
import pysam
import pytest
from recounting import (
    DonorFolder,
    allele_counts,
    lines,
    mean_depth,
    one_clone,
    primaries,
    records,
    rewrite,
    snvs,
    stale_mates,
    stale_tags,
    with_reads,
)

from clonesmith.verify.run import verify

EVENTS = [
    {"type": "snvs", "count": 150},
    {"type": "indels", "count": 30},
    {"type": "svs", "count": 4, "size": [100, 2_000]},
]
DESIGN = one_clone(EVENTS, 0.8, depth={"tumour": 20, "normal": 0})


def assert_sound(donor, out):
    bam = out / "tumour.bam"
    assert stale_tags(bam, donor.reference) == stale_mates(bam) == set()
    assert verify(out, report=False).failures == []
    ref, alt = allele_counts(bam, snvs(out / "truth/somatic.vcf.gz"))
    assert alt.sum() / (ref + alt).sum() == pytest.approx(0.4, abs=0.05)


def test_single_end_reads_without_a_read_group(small_donor, tmp_path):
    def single(record):
        if record.is_unmapped:
            return []
        record.query_name += "ab"[record.is_read2]
        record.flag &= 0xF10
        record.next_reference_id, record.next_reference_start, record.template_length = -1, -1, 0
        record.set_tags([(tag, value) for tag, value in record.tags if tag not in ("MC", "MQ", "RG")])
        return [record]

    donor = with_reads(small_donor, tmp_path / "donor", single)
    header = pysam.AlignmentFile(str(donor.bam)).header.to_dict()
    rewrite(donor.bam, donor.bam.with_suffix(".new"), header={"SQ": header["SQ"]}).replace(donor.bam)
    out = donor.simulate(DESIGN, tmp_path / "out")
    assert_sound(donor, out)
    assert not any(each.is_paired for each in records(out / "tumour.bam"))
    (reads,) = donor.simulate(DESIGN, tmp_path / "fastq", read_format="fastq").glob("*.fastq.gz")
    assert reads.name.endswith("_single.fastq.gz")
    assert len(fastq(reads)) == len(primaries(out / "tumour.bam"))


def test_an_exome_is_simulated_on_its_targets(small_donor, tmp_path):
    def captured(record):
        start = min(record.reference_start, record.next_reference_start)
        return [record] * (start % 4_000 < 800 or sum(record.query_name.encode()) % 40 == 0)

    donor = with_reads(small_donor, tmp_path / "donor", captured)
    out = donor.simulate(one_clone(EVENTS[:1], 0.8, depth={"tumour": 25}), tmp_path / "out", regions=None)
    assert all(each.start % 4_000 < 1_300 for each in snvs(out / "truth/somatic.vcf.gz"))
    spans = [line.split() for line in (out / "truth/regions.bed").read_text().splitlines()]
    depths = [mean_depth(out / "tumour.bam", contig, int(start), int(end)) for contig, start, end in spans]
    lengths = [int(end) - int(start) for _, start, end in spans]
    assert np.average(depths, weights=lengths) == pytest.approx(25, rel=0.06)
    assert verify(out, report=False).failures == []


def with_contigs(donor, folder, contigs, change):
    folder.mkdir()
    header = pysam.AlignmentFile(str(donor.bam)).header.to_dict()
    header["SQ"] = [{"SN": name, "LN": length} for name, length in contigs]
    with pysam.AlignmentFile(str(folder / "donor.bam"), "wb", header=header) as file:
        for record in records(donor.bam):
            file.write(change(record))
    return DonorFolder(folder)


def test_300_000_contigs_change_nothing(small_donor, tmp_path):
    with pysam.FastaFile(str(small_donor.reference)) as fasta:
        own = list(zip(fasta.references, fasta.lengths, strict=True))
    extra = [(f"scaffold{number}", 20) for number in range(300_000)]
    donor = with_contigs(small_donor, tmp_path / "donor", own + extra, lambda record: record)
    scaffolds = "".join(f">{name}\n{'ACGT' * 5}\n" for name, _ in extra)
    (donor.folder / "ref.fa").write_text(small_donor.reference.read_text() + scaffolds)
    for path in (small_donor.vcf, small_donor.regions):
        (donor.folder / path.name).symlink_to(path)
    many, few = donor.simulate(DESIGN, tmp_path / "many"), small_donor.simulate(DESIGN, tmp_path / "few")
    assert lines(many / "tumour.bam") == lines(few / "tumour.bam")
    assert verify(many, report=False).failures == []


def test_a_contig_too_long_for_bai_gets_csi(small_donor, tmp_path):
    shift = 540_000_000

    def shifted(record):
        record.reference_start += shift * (record.reference_id == 0)
        record.next_reference_start += shift * (record.next_reference_id == 0)
        return record

    with pysam.FastaFile(str(small_donor.reference)) as fasta:
        bases = {name: fasta.fetch(name) for name in fasta.references}
    contigs = [(name, len(text) + shift * (name == "chr1")) for name, text in bases.items()]
    donor = with_contigs(small_donor, tmp_path / "donor", contigs, shifted)
    with pysam.BGZFile(str(donor.folder / "ref.fa.gz"), "wb") as file:
        for name, text in bases.items():
            file.write(f">{name}\n".encode())
            for _ in range(shift // 1_000_000 * (name == "chr1")):
                file.write(b"N" * 1_000_000 + b"\n")
            file.write(f"{text}\n".encode())
    with gzip.open(small_donor.vcf, "rt") as old, gzip.open(donor.vcf, "wt") as new:
        for fields in (line.split("\t", 2) for line in old if not line.startswith("##contig")):
            if fields[0] == "chr1":
                fields[1] = str(int(fields[1]) + shift)
            new.write("\t".join(fields))
    out = donor.simulate(DESIGN, tmp_path / "out")
    assert (out / "tumour.bam.csi").exists()
    assert mean_depth(out / "tumour.bam", "chr1", shift + 1_000, shift + 26_000) == pytest.approx(20, rel=0.2)
    with pysam.VariantFile(str(out / "truth/somatic.vcf.gz")) as truth:
        assert len(list(truth.fetch("chr1", shift))) > 40
    assert verify(out, report=False).failures == []


def fastq(path):
    with pysam.FastxFile(str(path)) as file:
        return [(read.name, read.sequence, read.quality) for read in file]


def test_fastq_is_by_read_group_shuffled_and_as_sequenced(small_donor, clonesmith, tmp_path):
    def regrouped(record):
        number = sum(record.query_name.encode())
        record.set_tag("RG", ("lane/1", "lane2")[number % 2])
        return [] if record.is_read2 and number % 25 == 0 else [record]

    donor = with_reads(small_donor, tmp_path / "donor", lambda record: [record])
    header = pysam.AlignmentFile(str(donor.bam)).header.to_dict()
    header["RG"] = [{"ID": name, "SM": "donor", "LB": name} for name in ("lane/1", "lane2")]
    rewrite(small_donor.bam, donor.bam, regrouped, header)
    written = primaries(donor.simulate(DESIGN, tmp_path / "bam") / "tumour.bam")
    out = donor.simulate(DESIGN, tmp_path / "fastq", read_format="fastq")
    described = json.loads((out / "truth/run.json").read_text())["samples"]["tumour"]
    assert sorted(described["files"]) == sorted(path.name for path in out.glob("tumour*"))

    def sequenced(record):
        qualities = pysam.qualities_to_qualitystring(record.get_forward_qualities())
        return record.query_name, record.get_forward_sequence(), qualities

    for group in ("lane/1", "lane2"):
        first, second, orphans = (
            fastq(out / name) for name, file in described["files"].items() if file["read_group"] == group
        )
        assert first == [sequenced(written[name, False]) for name, *_ in second]
        assert second == [sequenced(written[name, True]) for name, *_ in first]
        own = [each for each in written.values() if each.get_tag("RG") == group]
        assert Counter(first + second + orphans) == Counter(map(sequenced, own))
        starts = [written[name, False].reference_start for name, *_ in first]
        assert abs(np.corrcoef(starts[1:], starts[:-1])[0, 1]) < 0.1
    assert described["orphans"] == sum((name, not second) not in written for name, second in written) > 20
    assert "no aligned reads" in clonesmith("verify", out, status=1).stderr


def test_cram_passes_verify(small_donor, tmp_path):
    assert verify(small_donor.simulate(DESIGN, tmp_path, read_format="cram"), report=False).failures == []
