import pytest
from outside import bwa_mem, run
from recounting import DonorFolder


@pytest.fixture(scope="session")
def real_donor(shared):
    return lambda name: DonorFolder(shared / "data/donors" / name)


@pytest.fixture(scope="session")
def bwa_donor(shared, real_donor, tool, tmp_path_factory):
    """NA12878's real reads, aligned afresh by `bwa mem`. Its chr20 is 9.5 to 10.5 Mb, so the reads start at 500,000."""
    tool("bwa"), tool("samtools")
    source, folder = real_donor("na12878-platinum"), tmp_path_factory.mktemp("bwa-donor")
    genome = shared / "data/reference/grch37_20_1-20Mb.fa.gz"
    run(f"samtools faidx {genome} 20:9500001-10500000 | sed 's/^>.*/>chr20/' > ref.fa", folder)
    run("samtools faidx ref.fa && bwa index ref.fa", folder)
    shifted = r"""awk -v OFS='\t' '!/^#/ {$2 -= 9500000} !/^##contig/'"""
    run(f"gzip -dc {source.vcf} | {shifted} | gzip > germline.vcf.gz", folder)
    (folder / "region.bed").write_text("chr20\t500000\t600000\n")
    donor = DonorFolder(folder)
    bwa_mem(source.bam, donor.reference, donor.bam)
    return donor


@pytest.fixture
def record_figure(record_property):
    """Put a measurement in the JUnit file, as text, since NumPy's numbers cannot pass between workers."""
    return lambda name, value: record_property(name, str(value))
