"""Counting from MAFs, VCFs and a simulated truth, and reading patients' tables."""

import gzip
import subprocess
import sys

import pandas as pd
import pytest
from scipy import stats

from clonesmith.errors import InputError, UsageError
from clonesmith.tmb.cohort import load_cohorts
from clonesmith.tmb.count import Assay, Criteria, count
from clonesmith.tmb.patient_tables import read_outcomes, read_pairs

MAF = """#version
Tumor_Sample_Barcode Chromosome Start_Position End_Position Variant_Classification Tumor_Seq_Allele2 \
FILTER t_ref_count t_alt_count Mutation_Status gnomAD_AF
007 1 100 100 Missense_Mutation A PASS 90 10 Somatic .
007 1 101 101 Missense_Mutation A PASS 98 2 Somatic .
007 chr1 101 101 Nonsense_Mutation A PASS 98 2 Somatic .
007 1 200 200 Splice_Site T PASS 5 5 Somatic .
007 1 201 201 Missense_Mutation T PASS 50 50 Somatic 0.2
007 23 495 505 Frame_Shift_Del - PASS 50 50 Somatic .
007 1 150 150 Silent T PASS 50 50 Somatic .
007 1 160 160 Missense_Mutation T oxog 50 50 Somatic .
007 1 170 170 Missense_Mutation T PASS 50 50 Germline .
07 1 150 150 Intron T PASS 50 50 Somatic .
""".replace(" ", "\t")
VEP = '##INFO=<ID=CSQ,Number=.,Type=String,Description="From VEP. Format: Allele|Consequence|gnomAD_AF">'
SNPEFF = "##INFO=<ID=ANN,Number=.,Type=String,Description=\"Functional annotations: 'Allele | Annotation' \">"


@pytest.fixture
def write(tmp_path):
    def to(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return path

    return to


def vcf(meta, samples, *records):
    lines = [f"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples}", *records]
    return "\n".join(["##fileformat=VCFv4.2", meta, *(line.replace(" ", "\t") for line in lines), ""])


def counts(*arguments, **options):
    return count(*arguments, **options).set_index("sample")["mutations"].to_dict()


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        (Criteria(), (5, 0)),
        (Criteria(effects=["coding"]), (6, 0)),
        (Criteria(effects=["all"]), (6, 1)),
        (Criteria(effects=["missense", "frameshift"]), (4, 0)),
        (Criteria(keep_filtered=True), (6, 0)),
        (Criteria(snvs_only=True), (4, 0)),
        (Criteria(min_vaf=0.1), (4, 0)),
        (Criteria(min_depth=11), (4, 0)),
        (Criteria(max_population_af=0.01), (4, 0)),
    ],
)
def test_which_maf_rows_count(write, criteria, expected):
    assert counts([write("a.maf", MAF)], criteria=criteria) == {"007": expected[0], "07": expected[1]}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MAF.replace("\t", ";").replace("\n", "\r\n").upper() + ";;;\r\n",
        MAF + "\n" + MAF,
        MAF.replace("\t100\t", "\t100.0\t").replace("\t23\t", "\t23.0\t"),
    ],
)
def test_saved_and_joined_mafs_count_the_same(write, text):
    assay = Assay(write("p.bed", "chr1\t100\t200\nchrX\t500\t600\n"))
    assert counts([write("a.maf.gz", text)], assay) == {"007": 3, "07": 0}


def test_the_denominator_is_the_merged_coding_part(write):
    panel = write("p.bed", "chr1\t100\t180\nchr1\t150\t200\n1\t190\t200\nchrX\t500\t600\n")
    coding = write("c.bed", "1\t0\t150\n23\t550\t900\n2\t0\t50\n")
    maf = write("a.maf", MAF)
    whole, exons = (count([maf], Assay(panel, bed, paired=True)).iloc[0] for bed in (None, coding))
    assert list(whole[["mutations", "megabases", "exome_mutations", "exome_mb"]]) == [3, 200e-6, 5, 35.6]
    assert list(exons[["mutations", "megabases", "exome_mutations", "exome_mb"]]) == [1, 100e-6, 2, 550e-6]


@pytest.mark.parametrize(("threshold", "call"), [(0.8, "high"), (0.82, "uncertain"), (5.9, "low")])
def test_exact_intervals_and_calls(write, threshold, call):
    five, none = count([write("a.maf", MAF)], Assay(megabases=2, threshold=threshold)).itertuples()
    assert (five.tmb, five.call, none.lower) == (2.5, call, 0)
    assert stats.poisson.sf(4, 2 * five.lower) == pytest.approx(0.025)
    assert stats.poisson.cdf(5, 2 * five.upper) == pytest.approx(0.025)
    assert stats.poisson.cdf(0, 2 * none.upper) == pytest.approx(0.025)


@pytest.mark.parametrize("text", ["Sample 9\n\n007\r\n", "Cohort A\nage,Sample ID\n50,Sample 9\n60,007\n"])
def test_listed_samples_stay_in_without_mutations(write, text):
    assert counts([write("a.maf", MAF)], samples=write("s.txt", text)) == {"Sample 9": 0, "007": 5}


@pytest.mark.parametrize(
    ("text", "message"), [("07\n007-01A\n", "spell the names alike"), ("x\n", "lists none")]
)
def test_a_list_that_would_give_false_zeros_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        count([write("a.maf", MAF)], samples=write("s.txt", text))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Splice_Site", "Splise", "line 6: Variant_Classification is 'Splise'"),
        ("\t495\t", "\t1.2E+08\t", "line 8: Start_Position .*ambiguous"),
        ("\t495\t", "\t\t", "line 8: Start_Position is ''"),
        ("07\t1\t150\t150\tIntron", "\t1\t150\t150\tIntron", "line 12: Tumor_Sample_Barcode is ''"),
        ("t_alt_count", "other", "no tumour read counts"),
    ],
)
def test_bad_mafs_name_the_cause(write, old, new, message):
    with pytest.raises(InputError, match=message):
        count([write("a.maf", MAF.replace(old, new))], criteria=Criteria(min_vaf=0.01))


def test_exons_of_another_build_are_refused(write):
    rows = "".join(f"s,1,{position},Missense_Mutation\n" for position in range(1, 30))
    maf = write("a.csv", "sample,chr,pos,Variant_Classification\n" + rows)
    with pytest.raises(InputError, match="genome build"):
        count([maf], Assay(coding=write("c.bed", "1\t1000\t30000000\n")))


@pytest.mark.parametrize(
    ("meta", "key", "deletion", "insertion"), [(VEP, "CSQ", "-", "TT"), (SNPEFF, "ANN", "A", "ATT")]
)
def test_each_tumour_gets_its_own_alleles_and_their_worst_effect(write, meta, key, deletion, insertion):
    text = vcf(
        f"{meta}\n##normal_sample=blood",
        "blood t1 t2 t3",
        f"1 10 . A C . PASS {key}=C|intron_variant,C|missense_variant&splice_region_variant GT 0/0 0/1 0|1 ./.",
        f"1 20 . A C,G . . {key}=C|synonymous_variant,G|stop_gained GT 0/0 0/1 0/2 0/0",
        f"1 30 . AT A,ATT . PASS {key}={deletion}|frameshift_variant,{insertion}|intron_variant GT 0/0 0/2 0/1 0/0",
        f"1 40 . A C . PASS DP=9;{key}=C|missense_variant GT:AD 0/0:9,0 0/1:9,0 0/1:5,4 0/1:0,0",
        f"1 50 . A C . PASS {key}=C|missense_variant GT 0/1 0/1 0/1 0/1",
        f"1 60 . A C . weak {key}=C|missense_variant GT 0/0 0/1 0/1 0/1",
        f"1 70 . A <DEL> . PASS {key}=deletion|frameshift_variant GT 0/0 0/1 0/1 0/1",
    )
    path = write("a.vcf.gz", text)
    assert counts([path]) == {"t1": 1, "t2": 4, "t3": 0}
    assert counts([path], normals=["t1"]) == {"t2": 3, "t3": 0}  # t1 has no read of the variant at 40
    # The deletion removes base 31, and leaves the base that anchors it.
    assert counts([path], Assay(write("p.bed", "chr1\t30\t31\n")))["t2"] == 1
    assert counts([path], Assay(write("p.bed", "chr1\t29\t30\n")))["t2"] == 0


@pytest.mark.parametrize(
    ("keys", "normal", "tumour"),
    [
        ("DP:AU:CU", "20:20,20:0,0", "20:15,15:5,6"),
        ("GT:DP:RD:AD", "0/0:20:20:0", "0/1:20:15:5"),
        ("GT:DP:DP4", "0/0:20:10,10,0,0", "0/1:20:7,8,2,3"),
        ("GT:AF", "0/0:0", "0/1:0.25"),
    ],
)
def test_callers_spellings_of_a_quarter_of_the_reads(write, keys, normal, tumour):
    path = write(
        "a.vcf", vcf(VEP, "NORMAL TUMOR", f"1 9 . A C . PASS CSQ=C|stop_lost|0.1 {keys} {normal} {tumour}")
    )
    assert counts([path], criteria=Criteria(min_vaf=0.25)) == {"TUMOR": 1}
    assert counts([path], criteria=Criteria(min_vaf=0.26)) == {"TUMOR": 0}
    assert counts([path], criteria=Criteria(max_population_af=0.05)) == {"TUMOR": 0}


def test_a_normals_unsupported_genotype_and_a_short_list_of_depths(write):
    records = (
        "1 5 . A C . PASS CSQ=C|stop_lost GT:AD 0/1:80,0 0/1:70,9",
        "1 6 . A C . PASS CSQ=C|stop_lost GT:AD 0/1:40,40 0/1:70,9",
        "1 7 . A C,T . PASS CSQ=T|stop_lost GT:AD 0/0:80,0 0/2:70,9",
    )
    assert counts([write("a.vcf", vcf(VEP, "NORMAL t", *records))]) == {"t": 2}


def test_files_share_a_sample_only_if_it_has_a_real_name(write):
    first, second = (f"1 {at} . A C . PASS CSQ=C|stop_lost GT 0/1 0/1" for at in (5, 6))
    paths = [write("a.vcf", vcf(VEP, "TUMOR p1", first)), write("b.vcf", vcf(VEP, "TUMOR p1", first, second))]
    assert counts(paths) == {str(paths[0])[:-4]: 1, "p1": 2, str(paths[1])[:-4]: 2}


def test_empty_unannotated_and_broken_vcfs(write):
    assert counts([write("a.vcf", vcf(VEP, "t"))], Assay(write("p.bed", "1\t0\t9"))) == {"t": 0}
    bare = write("a.vcf", vcf("##source=x", "t", "1 5 . A C . PASS . GT 0/1"))
    assert counts([bare], criteria=Criteria(effects=["all"])) == {"t": 1}
    with pytest.raises(InputError, match="annotate it"):
        count([bare])
    with pytest.raises(InputError, match="line 4: not a valid VCF record"):
        count([write("a.vcf", vcf(VEP, "t", "1 5 . A C"))])


def test_a_simulated_truth_splits_clonal_from_subclonal(write, tmp_path):
    clones = ["trunk,,R1,0.8", "left,trunk,R1,0.3", "trunk,,R2,0.5", "left,trunk,R2,0.5"]
    write("truth/clones.tsv", "\n".join(["clone,parent,sample,prevalence", *clones]).replace(",", "\t"))
    write("truth/regions.bed", "chr1\t0\t500000\n")
    records = [
        f"chr1 {at} . A C . PASS CLONE={clone} CP:AD {first}:9,0 {second}:5,4 0:9,0"
        for at, clone, first, second in [
            (10, "trunk", 0.8, 0.5),
            (20, "trunk", 0.5, 0),  # lost in `left`
            (30, "left", 0.3, 0.5),
            (600000, "trunk", 0.8, 0.5),
        ]
    ]
    write("truth/somatic.vcf.gz", vcf("##source=clonesmith", "R1 R2 normal", *records))
    for folder in (tmp_path, tmp_path / "truth"):
        table = count([folder])[["sample", "tmb", "clonal", "subclonal", "subclonal_tmb"]]
        assert table.to_numpy().tolist() == [["R1", 6, 1, 2, 4], ["R2", 4, 2, 0, 0]]


def test_in_silico_tso500_against_sets_of_bases(clonesmith, shared, tmp_path):
    data = shared / "data/tmb"
    maf, panel, coding = (
        data / f"{name}.gz" for name in ("tcga_lusc.maf", "tso500.hg19.bed", "coding_exons.grch37.bed")
    )
    done = clonesmith(
        "tmb", "count", maf, "--panel", panel, "--coding", coding, "--output", tmp_path / "t.tsv"
    )
    assert "denominator: 1.306643 Mb" in done.stderr
    assert "2.272 Mb" in done.stderr

    beds = [pd.read_csv(path, sep="\t", header=None, dtype={0: str}) for path in (panel, coding)]
    beds = [
        dict(list(bed.groupby(bed[0].str.removeprefix("chr").replace({"X": "23", "Y": "24"}))))
        for bed in beds
    ]
    targeted = {
        contig: {base for start, end in zip(rows[1], rows[2], strict=True) for base in range(start, end)}
        for contig, rows in beds[0].items()
    }
    rows = pd.read_csv(maf, sep="\t", dtype={"Chromosome": str})
    expected = dict.fromkeys(rows["Tumor_Sample_Barcode"], 0)
    rows = rows[rows["Variant_Classification"].str.contains("Mutation|Frame_|Splice|Codon")]
    for row in rows.itertuples():
        exons = beds[1][row.Chromosome]
        bases = targeted.get(row.Chromosome, set()).intersection(
            range(row.Start_Position - 1, row.End_Position)
        )
        expected[row.Tumor_Sample_Barcode] += any(((exons[1] <= at) & (at < exons[2])).any() for at in bases)
    assert pd.read_csv(tmp_path / "t.tsv", sep="\t", index_col=0)["mutations"].to_dict() == expected


def test_the_launcher_never_overwrites_an_input(root, write):
    maf = write("a.maf", MAF)
    command = [sys.executable, root / "bin/simulate_tmb.py", "count", maf, "--output", maf]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, maf.read_text()) == (2, MAF)
    assert "would overwrite the input" in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "cohort\tsample\tmutations\nA\ta\t1780\nA\tb\t89\nB\ta\t1\n",
        '\ufeffMutations per tumour;;\r\n;;\r\nSample ID;Mutation Count;Cancer type\r\na;"1,780";A\r\nb;89;a\r\n',
        "cohort,count\nA.,1780\n\uff21,89\nA+,1\n",
        "sample;TMB\na;50\nb;2,5\n",
        "sample,mutations,megabases,tmb\na,1500,30,50\nb,75,30,2.5\n",
    ],
)
def test_count_tables_as_saved(write, text):
    (cohort,) = load_cohorts(["A"], write("c.csv", text))
    assert cohort.burdens.tolist() == pytest.approx([2.5, 50])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,mutations\na,5\nTotal,5\n", "line 3: .*summary"),
        ("sample,mutations\na,5\na,6\n", "line 3: .*repeat"),
        ("cohort,mutations\nA,5\n,6\n", "line 3: .*name the cohort"),
        ("cohort,mutations\nB,5\n", "no cohort 'A'; it has B"),
        ("sample,mutations\na,5.5\n", "line 2: .*not a whole number"),
        ("sample,mutations,megabases\na,5,1.3\n", "starts from exome counts"),
        ("sample,mutations\n", "no patients"),
    ],
)
def test_bad_count_tables_name_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load_cohorts(["A"], write("c.csv", text))


def test_outcomes_are_read_and_the_ambiguous_are_asked_about(write):
    path = write("o.csv", "count;Best response\n356;CR\n1;pr\n2;SD\n3;PD\n;NE\n4;TRUE\n5;NR\n")
    with pytest.raises(InputError, match=r"line 8: response is 'NR'.*--label"):
        read_outcomes(path)
    outcomes = read_outcomes(path, labels={"NR": "no"})
    assert outcomes.responded.tolist() == [True, True, False, False, True, False]
    assert outcomes.burdens[0] == pytest.approx(10)


def test_pairs_need_the_panels_size(write):
    path = write("p.csv", "WES,Panel\n" + "356,9\n" * 5)
    assert read_pairs(path, 0.8).expected.tolist() == pytest.approx([8] * 5)
    with pytest.raises(UsageError, match="--panel-mb"):
        read_pairs(path)


def test_unclassified_rows_are_not_left_out_in_silence(write, caplog):
    maf = write("a.maf", MAF.replace("Splice_Site", "").replace("Frame_Shift_Del", "NA"))
    assert counts([maf])["007"] == 3
    assert "2 of 10 rows have no Variant_Classification" in caplog.text
