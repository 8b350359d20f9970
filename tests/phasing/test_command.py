"""What `clonesmith phase` keeps, and what it refuses."""

import gzip
import json

import pysam
import pytest
from phasing.building import BASES, both

from clonesmith.errors import InputError
from clonesmith.formats.pedigree import read_pedigree

TRIO = ("kid", "dad", "mum")


@pytest.fixture
def command(build, clonesmith):
    def run(*arguments, **options):
        return clonesmith(
            "phase", "--reference", build.reference, "--output", build.output, *arguments, **options
        )

    return run


def test_only_the_donors_heterozygous_genotypes_change(build, command):
    vcf = build.vcf({100: "1/1 0/1", 400: "0|1:5 0/1:."}, ("other", "kid"))
    untouched = [
        f"chr1\t500\trs1\t{BASES[499]}\t<DEL>\t9\tPASS\tEND=600\tGT\t0/0\t0/1",
        f"chr1\t700\t.\t{BASES[699]}\tN\t9\tPASS\t.\tGT\t0|1\t./.",
        "unknown\t5\t.\tA\tC\t.\t.\t.\tGT\t0/1\t0/1",
    ]
    filtered = "chr1\t450\t.\tA\tC\t1\tLowQual\t.\tGT:PS\t0|1:5\t"
    vcf.write_text(vcf.read_text() + "\n".join([filtered + "0|1:100", *untouched]) + "\n")
    summary = json.loads(command("--bam", build.bam(both({100: 0, 400: 0})), "--vcf", vcf, "--json").stdout)
    assert summary["sample"] == "kid"
    assert [row["sets"] for row in summary["stages"]] == [2, 1, 1]
    with gzip.open(build.output, "rt") as text:
        records = [line.rstrip("\n") for line in text if line[0] != "#"]
    assert [record.split("\t")[8:10] for record in records[:2]] == [
        ["GT:PS:STAGE", "1/1"],
        ["GT:PS:STAGE", "0|1:5"],
    ]
    assert records[2:] == [filtered + "0/1:.", *untouched]
    assert len(list(pysam.TabixFile(str(build.output)).fetch("chr1", 0, 400))) == 2


def test_an_unsorted_vcf_is_phased_without_an_index(build, command):
    done = command("--bam", build.bam(both({100: 0, 400: 1})), "--vcf", build.vcf({400: "0/1", 100: "0/1"}))
    assert "not sorted" in done.stderr
    assert {call for call, *_ in build.result().values()} == {"0|1", "1|0"}
    assert sorted(path.name for path in build.output.parent.iterdir()) == ["phased.sets.tsv", "phased.vcf.gz"]


def test_a_vcf_with_nothing_to_phase(build, command):
    done = command(
        "--bam", build.bam([{100: 1}]), "--vcf", build.vcf({100: "1/1 1/1 1/1"}, TRIO), "--ped", build.ped()
    )
    assert done.stdout.splitlines()[3].split() == ["parents", "0", "0", "0", "0", "0"]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (lambda build: ["--bam", build.bam([{100: 0}], "dad")], "holds dad, who is neither kid nor a parent"),
        (lambda build: ["--ped", build.ped("1 kid 0 0 1 0\n")], "names no parent of kid"),
        (lambda build: ["--ped", build.ped("1 kid pa ma 1 0\n")], "has no column for pa or ma"),
        (lambda build: ["--ped", build.ped("kid\n")], "is not a PED file"),
        (lambda build: ["--sample", "aunt"], "has no sample aunt"),
        (lambda build: ["--sample", "dad"], "holds kid"),
        (
            lambda build: ["--population-phase", build.vcf({100: "0|1"}, ["aunt"], "p.vcf")],
            "has no sample kid",
        ),
        (lambda build: ["--population-phase", build.folder / "in.vcf"], "has no phased genotype"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(build, command, extra, message):
    vcf = build.vcf({100: "0/1 0/1 0/1", 400: "0/1 0/1 0/1"}, TRIO)
    assert message in command("--bam", build.bam([{100: 0}]), "--vcf", vcf, *extra(build), status=1).stderr
    assert not build.output.parent.exists()


def test_the_input_is_never_overwritten(build, command):
    vcf = build.vcf({100: "0/1"})
    before = vcf.read_text()
    assert (
        "overwrite" in command("--bam", build.bam([{100: 0}]), "--vcf", vcf, "--output", vcf, status=2).stderr
    )
    assert vcf.read_text() == before


@pytest.mark.parametrize(
    "text",
    [
        "F kid dad 0 1 0",
        "\ufeffOur trio\r\n\r\n#FID\tIID\tPAT\tMAT\r\nF\tkid\tdad\t\t1\r\n",
        'FID;IID;father;mother\n"F";"kid";"dad";NA\n;;;\n',
        "F, kid, dad, 0, 1, 0\nF, kid, dad, 0, 1, 0\n",
    ],
)
def test_a_pedigree_as_people_save_it(build, text):
    assert read_pedigree(build.ped(text))["kid"] == ("dad", None)


def test_a_pedigree_that_contradicts_itself(build):
    with pytest.raises(InputError, match="line 2: kid is listed again"):
        read_pedigree(build.ped("F kid dad mum\nG kid pa ma\n"))
