"""Each layout of a variant list, read and placed on the small donor's genome."""

import gzip

import pytest

from clonesmith.errors import InputError
from clonesmith.formats.reference import Reference
from clonesmith.formats.variant_lists import read_variant_lists
from clonesmith.spike.sites import locate
from clonesmith.tumour.host import Host

VCF = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tNORMAL\tTUMOR\n"
#         1234567890123456789012345678901234567890
GENOME = ">c1\nACGTTGCAAAATCGGATCCGTAGGCTTAACGTCATGCTAG" + "ACGTC" * 500 + "\n>c2\n" + "GATTC" * 40 + "\n"


@pytest.fixture
def read(tmp_path):
    """Sites as (kind, 1-based ends of each span, REF, ALT, VAF)."""
    (tmp_path / "ref.fa").write_text(GENOME)
    reference = Reference(tmp_path / "ref.fa", tmp_path / "index")
    host = Host(reference.contigs, reference.contigs.place_intervals({}), reference=reference)

    def sites(*contents, whole=False):
        paths = [tmp_path / f"list{number}.dat" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        found = locate(read_variant_lists(paths), host, seed=1)
        if whole:
            return found
        where = (" ".join(host.contigs.region_text(*span) for span in site.spans) for site in found)
        return [
            (s.kind, at, s.ref.decode(), s.alt.decode(), s.vaf) for s, at in zip(found, where, strict=True)
        ]

    return sites


def vcf(*records):
    return VCF + "".join("\t".join([*record.split(), "GT", "0/0", "0/1"][:11]) + "\n" for record in records)


SMALL = [
    ("variant", "c1:3-3", "G", "T", 0.25),
    ("variant", "c1:7-8", "CA", "C", 0.1),
    ("variant", "c1:21-21", "T", "TCC", 0.05),
]


@pytest.mark.parametrize(
    "content",
    [
        vcf("c1 3 . G T . PASS VAF=0.25", "c1 10 . AA A . . AF=0.1", "c1 21 . t tcc . PASS VAF=5%"),
        vcf(
            "c1 3 . G T . PASS AF=0.5 GT:AF 0/0:0.01 0/1:0.25",
            "c1 7 . CA C . PASS AF=0.5 GT:AD 0/0:30,0 0/1:90,10",
            "c1 9 . A G . weak . GT:AD 0/0:30,0 0/1:90,10",
            "c1 21 . T TCC,* . PASS . GT:VAF 0/0:. 0/1:0.05,0.3",
        ),
        "contig\tposition\tref\talt\tvaf\nc1\t3\tG\tT\t0.25\nc1\t7\tCA\tC\t10%\nc1\t21\tT\tTCC\t.05\n",
        "\ufeffMy panel\r\n\r\nChr;Pos;Ref;Alt;VAF (%)\r\nc1;3;G;T;25\r\n;;;;\r\nC1;7;CA;C;10,0\r\nc1;21;T;TCC;5\r\n",
        "#CHROM,POS,REF,ALT,AF\nc1,3,G,T,0.25\nc1,7,CA,C,0.1\nc1,21,T,TCC,0.05\n",
        "position ref alt vaf\nc1:3 G T 0.25\nc1:7 CA C 0.1\nc1:21 T TCC 0.05\n",
        "#version 2.4\nChromosome\tStart_Position\tReference_Allele\tTumor_Seq_Allele2\tt_ref_count\tt_alt_count\n"
        "c1\t3\tG\tT\t3\t1\nc1\t11\tA\t-\t9\t1\nc1\t21\t-\tCC\t19\t1\n",
        "# BAMSurgeon\nc1 3 3 0.25 T\nc1\t9\t10\t0.1\tDEL\n\nc1 21 22 0.05 INS CC\n",
        gzip.compress(
            b"c1 3 3 0.25 t\r\nc1 9 10 0.1 del\r\nc1 21 21 0.05 ins cc\r\nc1 3 3 0.25 T\r\n", mtime=0
        ),
        '"c1";"3";"3";"0,25";"T";""\n;;;;;\n"c1";"9";"10";"0,1";"DEL";""\nc1;21;22;0,05;INS;CC\n',
    ],
    ids=range(10),
)
def test_every_layout_gives_the_same_variants(read, content):
    assert read(content) == SMALL


def test_bamsurgeons_structural_variants(read):
    lines = """
        c1 100 200 DEL 0.75
        c1 300 400 BIGINV
        c1\t500\t600\tDUP\t\t0.9
        c1 700 800 DUP 3 0.2
        c1 900 990 BIGDUP 0.3
        c1 1000 2200 0.4 DEL
        c1 2300 2310 TRN c2 50 50 +- 0.1
        c1 2400 2400 TRN c1 2450 2450 ++ 0.2
        c1 10 30 INS ggg 4 GG^ATCC 0.5
        c2 10 20 INS INSLIB:alu
        c2 30 30 INS some/folder/list1.dat
        c2 40 40 INS RND
    """
    library = ">alu Y\nTTTT\nAC\n"
    assert read(lines, library) == [
        ("deletion", "c1:101-200", "", "", 0.75),
        ("inversion", "c1:301-400", "", "", 1),
        ("duplication", "c1:501-600", "", "", 0.9),
        ("duplication", "c1:701-800", "", "", 0.2),
        ("duplication", "c1:901-990", "", "", 0.3),
        ("deletion", "c1:1001-2200", "", "", 0.4),
        ("translocation", "c1:2305-2305 c2:50-50", "", "", 0.1),
        ("deletion", "c1:2401-2450", "", "", 0.2),
        ("insertion", "c1:15-15", "", "ATCCGGG", 0.5),
        *(("insertion", f"c2:{at}-{at}", "", "TTTTAC", 1) for at in (15, 30, 40)),
    ]
    sites = read(lines, library, whole=True)
    assert [site.copies for site in sites[2:5]] == [1, 3, 1] and sites[6].inverted


def test_a_vcfs_structural_variants_and_their_mates(read):
    records = vcf(
        "c1 100 . N <DEL> . PASS SVTYPE=DEL;END=200;VAF=0.1",
        "c1 300 a N N]c1:400] . PASS SVTYPE=BND;MATEID=b;VAF=0.2",
        "c1 400 b N N]c1:300] . PASS SVTYPE=BND;MATEID=a;VAF=0.2",
        "c1 301 . N [c1:401[N . PASS SVTYPE=BND;VAF=0.2",
        "c1 501 . N ]c1:600]N . PASS SVTYPE=BND;VAF=0.3",
        "c2 51 . N ]c1:700]N . PASS SVTYPE=BND;VAF=0.4",
        "c2 90 . N <INS> . PASS SVTYPE=INS;SVINSSEQ=ACCA;VAF=0.5",
    )
    assert read(records) == [
        ("deletion", "c1:101-200", "", "", 0.1),
        ("inversion", "c1:301-400", "", "", 0.2),
        ("duplication", "c1:501-600", "", "", 0.3),
        ("translocation", "c1:700-700 c2:50-50", "", "", 0.4),
        ("insertion", "c2:90-90", "", "ACCA", 0.5),
    ]


def test_an_snv_is_drawn_within_its_range(read):
    sites = read("".join(f"c1 {start} {start + 9}\n" for start in range(101, 1101, 10)), whole=True)
    assert [(site.spans[0][0] - 100) // 10 for site in sites] == list(range(100))
    assert len({site.spans[0][0] % 10 for site in sites}) == 10
    assert len({(site.ref, site.alt) for site in sites}) == 12 and {site.vaf for site in sites} == {0.5}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no variant to add"),
        ("c1 3 3 25\n", "line 1: the VAF is '25'.*% sign"),
        ("c1 3 3 0\n", "line 1: the VAF is '0'"),
        ("c1 3 3 nan\n", "line 1: the VAF is 'nan'"),
        ("c1 3 3 0.1 G\n", "line 1: the reference already has G"),
        ("c1 3 3\nc9 3 3\n", "line 2: the donor has no contig 'c9'; it has c1, c2, ...$"),
        ("c2 3 900\n", "line 1: c2:900 is off the contig"),
        ("My list\nc1 3 3\n", "line 1: BAMSurgeon's lines start with a contig.*put # before it"),
        ("c1 30 3\n", "line 1: it ends before it starts"),
        ("c1 3 3 0.1 T\nc1 3 3 0.2 T\n", "line 2: it is the variant of .*line 1"),
        ("c1 3 4 0.1 INS\n", "line 1: BAMSurgeon's indel lines are"),
        ("c1 3 40 DEL 0.1 0.2\n", "line 1: BAMSurgeon's DEL lines are"),
        ("c1 3 40 DEL; INV\n", "line 1: it holds several actions"),
        ("c1 3 40 INS ref.fa\n", "no sequence is named 'ref.fa'; give its FASTA as one more --variants"),
        ("c1 3 40 DUP 5000\n", "limit of 1,000 copies"),
        ("chr,pos,ref,alt,vaf\nc1,2,G,T,0.1\n", "line 2: the reference has C at c1:2, not G.*count from 1"),
        ("chr,pos,ref,alt,vaf\nc1,3,G,X,0.1\n", "line 2: 'X' is not an allele"),
        ("chr,pos,ref,alt,vaf\nc1,3,G,,0.1\n", "line 2: an allele is empty"),
        ("chr,pos,ref,vaf\nc1,3,G,0.1\n", "no column named 'alt'"),
        (vcf("c1 3 . G <CNV> . PASS END=9;VAF=0.1"), "line 3: '<CNV>' cannot be made"),
    ],
)
def test_a_bad_list_is_refused_by_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
