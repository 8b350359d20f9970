import subprocess

import pysam
import pytest

from clonesmith.synthetic.donor import Genome, make_donor
from clonesmith.synthetic.library import Sequencing


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)


@pytest.fixture(scope="module", params=["drawn", "given"])
def donor(request, tmp_path_factory, shared):
    genome = Genome(size=200_000, sex="male")
    if request.param == "given":
        real = shared / "data/donors/na12878-platinum"
        genome = Genome(real / "ref.fa.gz", real / "germline.vcf.gz", real / "region.bed")
    return make_donor(tmp_path_factory.mktemp("donor"), genome, Sequencing(depth=20))


def test_picard_and_samtools_find_nothing_wrong(donor, tool):
    picard = run(tool("PicardCommandLine"), "ValidateSamFile", "-I", donor.bam, "-R", donor.reference)
    assert "No errors found" in picard.stdout
    assert run(tool("samtools"), "calmd", donor.bam, donor.reference).stderr == ""


def test_drawn_variants_are_normalised(tmp_path, tool):
    donor = make_donor(tmp_path, Genome(size=2_000_000), Sequencing(depth=0.1))
    normalised = run(tool("bcftools"), "norm", "-f", donor.reference, donor.vcf).stdout
    assert (
        normalised.partition("#CHROM")[2]
        == run(tool("bcftools"), "view", donor.vcf).stdout.partition("#CHROM")[2]
    )


def test_reads_of_a_drawn_genome_lie_where_bwa_puts_them(tool, tmp_path):
    donor = make_donor(tmp_path, Genome(size=200_000), Sequencing(depth=20))
    run(tool("bwa"), "index", "-p", tmp_path / "index", donor.reference)
    pysam.collate("-o", str(tmp_path / "pairs.bam"), str(donor.bam))
    (tmp_path / "pairs.fq").write_text(run(tool("samtools"), "fastq", tmp_path / "pairs.bam").stdout)
    (tmp_path / "bwa.sam").write_text(
        run(tool("bwa"), "mem", "-p", tmp_path / "index", tmp_path / "pairs.fq").stdout
    )

    def placements(path):
        with pysam.AlignmentFile(path) as file:
            return {(r.query_name, r.is_read1): (r.reference_start, r.cigarstring or "") for r in file}

    ours, theirs = placements(donor.bam), placements(tmp_path / "bwa.sam")
    gapped = [read for read, (_, cigar) in ours.items() if "I" in cigar or "D" in cigar]
    assert sum(ours[read] == theirs[read] for read in ours) / len(ours) > 0.99
    assert sum(ours[read] == theirs[read] for read in gapped) / len(gapped) > 0.9
