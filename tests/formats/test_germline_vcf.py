"""Genotypes as the VCF specification and common tools write them."""

import pysam.bcftools
import pytest

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.formats.germline import read_germline

CONTIGS = Contigs(["1"], [100])


@pytest.fixture
def read(tmp_path):
    """read("POS REF ALT FORMAT SAMPLE", ...) is the germline of those records."""

    def germline(*rows):
        lines = ["1 {} . {} {} . PASS . {} {}".format(*row.split()) for row in rows]
        text = "\n".join(["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT donor", *lines])
        (tmp_path / "in.vcf").write_text(text.replace(" ", "\t"))
        return read_germline(tmp_path / "in.vcf", CONTIGS, None)

    return germline


def test_only_called_plain_alleles_are_sites(read):
    germline = read(
        "0 N .[1:50[ GT 0/1",
        "1 A <NON_REF> GT 0/0",
        "10 a c,<NON_REF> GT |0|1",
        "20 A *,G GT 1/2",
        "30 A <DEL> GT 0/1",
        "40 A T GT ./1",
        "101 N ]1:50]. GT 0/1",
    )
    assert germline.places.tolist() == [9, 19]
    assert [germline.alleles(site) for site in (0, 1)] == [(b"A", b"A", b"C"), (b"A", b"A", b"G")]
    with pytest.raises(InputError, match="1:101 is off the contig"):
        read("101 A C GT 0/1")


def test_the_halves_of_a_split_site_stay_on_different_haplotypes(read):
    germline = read("10 A C GT 1/0", "10 A G GT 0/1", "20 A C GT 0/1", "20 A AT GT 0/1")
    assert germline.phase_sets.tolist() == [0, 0, 1, 2]


def test_phase_set_lists_are_not_taken_for_one_set(read):
    assert read("10 A C GT:PSL 0|1:a,a", "90 A C GT:PSL 0|1:b,b").phase_sets.tolist() == [0, 1]


def test_a_sample_without_variants_is_warned_of(read, caplog):
    assert not len(read("10 A C GT 0/0"))
    assert "no passing genotype" in caplog.text


def test_bcf_is_named(small_donor, tmp_path):
    pysam.bcftools.view("-Ob", "-o", str(tmp_path / "in.bcf"), str(small_donor.vcf), catch_stdout=False)
    with pytest.raises(InputError, match="is BCF; convert"):
        read_germline(tmp_path / "in.bcf", CONTIGS, None)
