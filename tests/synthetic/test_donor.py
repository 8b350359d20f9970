import csv
import re
from collections import Counter, defaultdict

import numpy as np
import pysam
import pytest
from scipy.stats import binomtest

from clonesmith.errors import InputError, UsageError
from clonesmith.synthetic.donor import DonorFiles, Genome, make_donor
from clonesmith.synthetic.library import Sequencing


def records(files):
    with pysam.AlignmentFile(files.bam) as bam:
        return list(bam)


def variants(files):
    with pysam.VariantFile(files.vcf) as vcf:
        return [(v.contig, v.start, v.alleles, v.samples[0]["GT"]) for v in vcf]


def mean_depth(files, contig):
    lines = pysam.depth("-a", "-b", str(files.regions), "-r", contig, str(files.bam)).splitlines()
    return np.mean([int(line.split()[2]) for line in lines])


@pytest.fixture(scope="module")
def male(tmp_path_factory):
    genome = Genome(size=200_000, sex="male")
    return make_donor(tmp_path_factory.mktemp("male"), genome, Sequencing(depth=30), seed=3, haplotypes=True)


@pytest.fixture(scope="module")
def reads(male):
    return records(male)


@pytest.fixture(scope="module")
def table(male):
    with open(male.haplotypes) as file:
        return {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}


def test_depth_is_as_asked_and_halves_on_a_male_x_and_y(male):
    for contig, expected in {"chr1": 30, "chr2": 30, "chrX": 15, "chrY": 15}.items():
        assert mean_depth(male, contig) == pytest.approx(expected, abs=1.2)
    assert {len(genotype) for contig, _, _, genotype in variants(male) if contig in ("chrX", "chrY")} == {1}


def test_the_genome_and_its_variants_resemble_ours(tmp_path):
    files = make_donor(tmp_path, Genome(size=2_000_000), Sequencing(depth=0.1))
    fasta = pysam.FastaFile(files.reference)
    assert dict(zip(fasta.references, fasta.lengths, strict=True)) == {
        "chr1": 900_000,
        "chr2": 700_000,
        "chrX": 400_000,
    }
    bases = fasta.fetch("chr1")
    assert (bases.count("C") + bases.count("G")) / len(bases) == pytest.approx(0.41, abs=0.015)
    assert bases.count("CG") * len(bases) / bases.count("C") / bases.count("G") == pytest.approx(
        0.24, abs=0.06
    )
    assert len(re.findall("A{12,}|T{12,}", bases)) > 50
    assert len(re.findall("(?:AC){6,}", bases)) > 3
    found = variants(files)
    snvs = Counter("".join(sorted(alleles)) for _, _, alleles, _ in found if len("".join(alleles)) == 2)
    assert 2000 < snvs.total() < 3000
    assert 250 < len(found) - snvs.total() < 450
    assert (snvs["AG"] + snvs["CT"]) / snvs.total() == pytest.approx(2 / 3, abs=0.04)
    assert np.mean([len(set(genotype)) == 2 for *_, genotype in found]) == pytest.approx(0.62, abs=0.04)


def test_reads_come_from_the_haplotypes_in_the_table_with_the_errors_that_their_qualities_promise(
    male, reads, table
):
    fasta = pysam.FastaFile(male.reference)
    haplotypes = {(name, h): list(fasta.fetch(name)) for name in fasta.references for h in "12"}
    for contig, start, alleles, genotype in variants(male):
        for haplotype, allele in zip("12", genotype, strict=False):
            haplotypes[contig, haplotype][start : start + len(alleles[0])] = [alleles[allele]] + [""] * (
                len(alleles[0]) - 1
            )
    bases, errors = np.zeros(50, int), np.zeros(50, int)
    for read in reads[::2]:
        if read.is_unmapped or read.reference_start < 100:
            continue
        near = haplotypes[read.reference_name, table[read.query_name]["haplotype"]]
        source = "".join(near[read.reference_start - 60 : read.reference_end + 60]).encode()
        windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(source, np.uint8), 150)
        wrong = windows != np.frombuffer(read.query_sequence.encode(), np.uint8)
        qualities = np.array(read.query_qualities)
        bases += np.bincount(qualities, minlength=50)
        errors += np.bincount(qualities[wrong[wrong.sum(axis=1).argmin()]], minlength=50)
    assert np.count_nonzero(bases) == 4
    for quality in np.flatnonzero(bases):
        rate = 10 ** (-quality / 10)
        assert errors[quality] / bases[quality] == pytest.approx(rate, rel=0.15)


def test_qualities_fall_with_the_cycle_on_both_strands(reads):
    for reverse in (False, True):
        by_cycle = np.mean([r.get_forward_qualities() for r in reads if r.is_reverse == reverse], axis=0)
        assert by_cycle[10:40].mean() > by_cycle[-30:].mean() + 0.5


def test_nothing_in_a_record_but_its_bases_tells_the_haplotype(reads, table):
    firsts = [r for r in reads if r.reference_name == "chr1" and r.is_read1]
    for arranged in (
        sorted(firsts, key=lambda r: r.query_name),
        sorted(firsts, key=lambda r: r.query_name[::-1]),
    ):
        labels = np.array([table[r.query_name]["haplotype"] for r in arranged])
        assert binomtest(int((labels[1:] == labels[:-1]).sum()), len(labels) - 1).pvalue > 1e-4
    assert {tag for read in reads for tag, _ in read.tags} == {"RG", "NM", "MD", "MC", "MQ", "AS", "XS"}


def test_pairs_are_whole_and_describe_each_other(reads):
    pairs = defaultdict(list)
    for read in reads:
        pairs[read.query_name].append(read)
    for one, other in pairs.values():
        assert one.is_read1 != other.is_read1
        assert one.template_length == -other.template_length
        for read, mate in ((one, other), (other, one)):
            assert (read.next_reference_start, read.mate_is_unmapped) == (
                mate.reference_start,
                mate.is_unmapped,
            )
            assert dict(read.tags).get("MC") == mate.cigarstring
    inserts = [read.template_length for read in reads if read.template_length > 0]
    assert (np.mean(inserts), np.std(inserts)) == pytest.approx((400, 80), abs=4)
    unmapped = Counter(one.is_unmapped + other.is_unmapped for one, other in pairs.values())
    assert 15 < unmapped[1] < 70
    assert 15 < unmapped[2] < 70


def test_duplicates_share_their_originals_ends_and_haplotype(reads, table):
    firsts = {read.query_name: read for read in reads if read.is_read1}
    duplicates = [read for read in firsts.values() if read.is_duplicate]
    assert len(duplicates) / len(firsts) == pytest.approx(0.03, abs=0.005)
    for read in duplicates:
        original = firsts[table[read.query_name]["original"]]
        assert read.flag == original.flag | 0x400
        assert (read.reference_start, read.template_length) == (
            original.reference_start,
            original.template_length,
        )
        assert table[read.query_name]["haplotype"] == table[original.query_name]["haplotype"]


@pytest.mark.parametrize(("length", "insert"), [(37, 60), (101, 101), (300, 500)])
def test_nm_and_md_are_what_samtools_works_out(tmp_path, length, insert):
    files = make_donor(tmp_path, Genome(size=60_000), Sequencing(10, length, insert))
    fresh = pysam.calmd("-Q", str(files.bam), str(files.reference)).splitlines()
    made = records(files)
    assert any("D" in (read.cigarstring or "") or "I" in (read.cigarstring or "") for read in made)
    assert [line for line in fresh if line[0] != "@"] == [read.to_string() for read in made]


def test_a_seed_fixes_everything_and_the_committed_donor_is_current(tmp_path, root):
    committed = DonorFiles.within(root / "test-data")
    settings = Genome(size=60_000), Sequencing(depth=70)
    again = make_donor(tmp_path / "same", *settings, seed=1)
    assert [read.to_string() for read in records(again)] == [read.to_string() for read in records(committed)]
    assert (
        variants(again) == variants(committed) != variants(make_donor(tmp_path / "other", *settings, seed=2))
    )


VCF_HEADER = (
    '##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tsomeone\n"
)


@pytest.fixture
def given(tmp_path):
    """A reference with A at 5,001 and N after 8,000; and a function that writes a VCF."""
    bases = "".join(np.random.default_rng(1).choice(list("acgt"), 12_000))
    (tmp_path / "in.fa").write_text(f">20\n{bases[:5000]}A{bases[5001:8000]}{'N' * 500}{bases[8500:]}\n")

    def genome(record, bed="chr20\t4000\t9000\n"):
        (tmp_path / "in.vcf").write_text(VCF_HEADER + record.replace(" ", "\t") + "\n")
        (tmp_path / "in.bed").write_text(bed)
        return Genome(tmp_path / "in.fa", tmp_path / "in.vcf", tmp_path / "in.bed")

    return genome


def test_a_given_reference_vcf_and_regions(given, tmp_path):
    files = make_donor(tmp_path / "out", given("chr20 5001 . A C,T . PASS . GT 2|1"), Sequencing(depth=200))
    assert files.regions.read_text() == "20\t4000\t7200\n"
    assert variants(files) == [("20", 5000, ("A", "C", "T"), (2, 1))]
    assert mean_depth(files, "20") == pytest.approx(200, rel=0.06)
    with pysam.AlignmentFile(files.bam) as bam:
        a, c, _, t = (column[0] for column in bam.count_coverage("20", 5000, 5001))
        assert a < 3 and min(c, t) > 60
        assert bam.count("20", 0, 3200) == bam.count("20", 8000, 8500) == 0
    assert not (tmp_path / "in.fa.fai").exists()


@pytest.mark.parametrize(
    ("record", "bed", "message"),
    [
        ("20 5001 . G C . . . GT 0|1", "20\t4000\t9000\n", "REF at 20:5001 is G, but .* has A"),
        ("21 5001 . A C . . . GT 0|1", "20\t4000\t9000\n", "no small variant"),
        ("20 5001 . A C . . . GT 0|1", "21\t4000\t9000\n", "check the contig names"),
        ("20 five . A C . . . GT 0|1", "20\t4000\t9000\n", "cannot be read as VCF"),
    ],
)
def test_bad_input_leaves_nothing(given, tmp_path, record, bed, message):
    with pytest.raises(InputError, match=message):
        make_donor(tmp_path / "out", given(record, bed))
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(male):
    with pytest.raises(UsageError, match="would overwrite the input"):
        make_donor(male.bam.parent, Genome(male.reference))


def test_the_command(clonesmith, tmp_path):
    clonesmith(
        "make-donor", "--outdir", tmp_path, "--genome-size", 10_000, "--sex", "Male", "--read-length", 100
    )
    assert {read.query_length for read in records(DonorFiles.within(tmp_path))} == {100}
    indexes = {"donor.bam.bai", "ref.fa.fai", "germline.vcf.gz.tbi"}
    assert {path.name for path in tmp_path.iterdir()} == {
        "donor.bam",
        "ref.fa",
        "germline.vcf.gz",
        "region.bed",
    } | indexes
    assert (
        "need the --reference"
        in clonesmith("make-donor", "--outdir", tmp_path, "--vcf", "v", status=2).stderr
    )
