"""Real callers' files. Expected values are read off the files themselves."""

import gzip
import math

import pysam
import pytest

from clonesmith.errors import InputError
from clonesmith.formats.caller_vcf import read_caller_vcf
from clonesmith.formats.copy_number import read_copy_number, read_purity
from clonesmith.scoring.thinning import thin_vcf

HEADER = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\n"


@pytest.mark.parametrize(
    ("name", "alleles", "position", "counts", "verdict"),
    [
        ("mutect1/mutect_filtered_IS3_chr21.vcf", 134, 9416662, [60, 4, 79, 1], "PASS"),
        ("mutect2/MuTect2.vcf.gz", 121, 92705, [0, 27, 27, 0], "multiallelic"),
        ("strelka/Strelka.snv.vcf.gz", 83, 8450, [0, 44, 29, 1], "PASS"),
        ("strelka/Strelka.indel.vcf.gz", 52, 22129, [23, 27, 35, 0], "PASS"),
        ("somaticsniper/SomaticSniper.vcf.gz", 75, 9113, [31, 32, 24, 0], "PASS"),
        ("varscan2/tiny.varscan.snp.vcf", 22, 13143, [8, 4, 10, 0], "PASS"),
        ("varscan2/tiny.varscan.indel.vcf", 22, 63735, [7, 28, 8, 29], "not somatic"),
        ("smc-het/Tumour1.truth.scoring_vcf.vcf", 12985, 267450, [58, 5, 55, 1], "PASS"),
    ],
)
def test_small_variant_callers(shared, name, alleles, position, counts, verdict):
    table = read_caller_vcf(shared / "data/formats" / name).variants
    row = table[table["position"] == position].iloc[-1]
    assert len(table) == alleles
    assert list(row[["ref_count", "alt_count", "normal_ref_count", "normal_alt_count"]]) == counts
    assert row["filter"] == verdict


def test_mates_are_one_junction(shared):
    junctions = read_caller_vcf(shared / "data/formats/sv/truthset_somaticSVs_COLO829.vcf").junctions
    assert len(junctions) == 66  # 134 records, of which two are insertions with no mate
    assert list(junctions.iloc[1])[:6] == ["1", 118516186, "+", "1", 118516222, "-"]


def test_the_tumour_of_unlabelled_columns_has_the_alternate_reads(tmp_path):
    records = "1\t5\t.\ta\tc\t.\t.\t.\tGT:AD\t0/1:9,7\t0/0:20,1\n1\t6\t.\tA\tC\t.\t.\t.\tGT:AD\t./.\t0/0:.\n"
    (tmp_path / "x.vcf").write_text(HEADER + records)
    file = read_caller_vcf(tmp_path / "x.vcf")
    assert list(file.counts) == ["A"]
    assert file.variants["alt_count"].fillna(-1).tolist() == [7, -1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chr,pos\n1,5\n", "is not a VCF"),
        (HEADER + "1\t5\t.\tA\n", "line 2: the record has 4"),
        (HEADER + "1\t5e3\t.\tA\tC\t.\t.\t.\n", "line 2: POS is '5e3'"),
        (HEADER + "1\t5\t.\tA\tC\t.\t.\t.\tAD\t1,2\n", "line 2: a sample's column is missing"),
        (HEADER + "1\t5\t.\tA\tC\t.\t.\t.\tAD\t1,2\t1,x\n", "line 2: a read count"),
    ],
)
def test_bad_vcfs(tmp_path, text, message):
    (tmp_path / "x.vcf").write_text(text)
    with pytest.raises(InputError, match=message):
        read_caller_vcf(tmp_path / "x.vcf")


@pytest.mark.parametrize(
    ("name", "caller", "segments", "second"),
    [
        ("battenberg/SP116712_subclones.txt", "Battenberg", 34, ["chr1", 143552009, 206532276, 2, 1, 1]),
        ("battenberg/flat_subclones.txt", "Battenberg", 22, ["2", 10587, 243185679, 2, 1, 1]),
        ("ascat/all.breast.ascat.summary.sample.tsv", "ASCAT", 9999, ["1", 61059259, 61062474, 5, 3, 2]),
        ("facets/HCC2218_facets_cncf.tsv", "FACETS", 73, ["1", 31960791, 142826805, 2, 1, 1]),
        ("titan/HCC2218_titan.segs.tsv", "TITAN", 156, ["1", 1599888, 1666251, 2, 1, 1]),
        ("cnvkit/HCC2218_cnvkit-call.cns", "CNVkit", 163, ["1", 721405, 1277866, 0, 0, 0]),
        (
            "purple/purple.cnv.somatic.tsv",
            "PURPLE",
            59,
            ["chr1", 123605523, 200044314, 1.9907, 1.0021, 0.9886],
        ),
        ("sequenza/sequenza_segments.txt", "Sequenza", 437, ["chr1", 758351, 2653605, 6, 3, 3]),
    ],
)
def test_copy_number_callers(shared, name, caller, segments, second):
    file = read_copy_number(shared / "data/formats" / name)
    assert (file.layout.caller, len(file.segments)) == (caller, segments)
    assert list(file.segments.iloc[1][["contig", "start", "end", "total", "major", "minor"]]) == second


def test_purity_files(shared, tmp_path):
    assert read_purity(shared / "data/formats/purple/purple.purity.tsv") == (0.75, 1.8658)
    assert all(map(math.isnan, read_purity(shared / "data/formats/battenberg/template_rho_psi.txt")))
    (tmp_path / "rho.txt").write_text("rho\tpsi\tdistance\nASCAT\t0.5\t2\tNA\nFRAC_GENOME\t0.6\t3.1\t0.1\n")
    assert read_purity(tmp_path / "rho.txt") == (0.6, 3.1)


def test_thinning(tmp_path, clonesmith):
    def positions(path):
        return [record.pos for record in pysam.VariantFile(str(path))]

    def thinned(**options):
        thin_vcf(source, tmp_path / "again.vcf", **options)
        return positions(tmp_path / "again.vcf")

    kinds = ["C\t.\tPASS"] * 8 + ["CT\t.\tPASS", "C\t.\tweak"]
    records = "".join(f"1\t{n}\t.\tA\t{kinds[n % 10]}\t.\n" for n in range(1, 10_001))
    header = "##fileformat=VCFv4.2\n##contig=<ID=1>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    source, output = tmp_path / "all.vcf", tmp_path / "thin.vcf.gz"
    source.write_text(header + records)
    assert "5,000 of 8,000" in clonesmith("thin-vcf", "--vcf", source, "--output", output).stdout
    kept = positions(output)
    assert len(kept) == 5000 and kept == sorted(kept) and all(n % 10 < 8 for n in kept)
    assert abs(sum(n <= 5000 for n in kept) - 2500) < 90  # four standard deviations
    assert gzip.decompress(output.read_bytes()).decode().startswith(header)
    assert thinned() == kept != thinned(seed=2)
    assert set(thinned(count=100)) < set(kept)
    assert len(thinned(count=9000)) == 8000
    assert "would overwrite" in clonesmith("thin-vcf", "--vcf", source, "--output", source, status=2).stderr
