"""Inputs that must be refused before any work, and ordinary ones that must not be."""

import gzip
import shutil

import pysam
import pytest
from recounting import lines, one_clone, records, rewrite

from clonesmith.donor.prepare import DonorFiles
from clonesmith.donor.stored import PreparedDonor, prepare
from clonesmith.errors import InputError, UsageError
from clonesmith.simulate.run import simulate
from clonesmith.tumour.design import Design

DESIGN = Design.model_validate(
    one_clone([{"type": "snvs", "count": 30}, {"type": "gain", "region": "1"}], 0.8)
)


@pytest.fixture(scope="module")
def clean(small_donor, tmp_path_factory):
    outdir = tmp_path_factory.mktemp("clean")
    simulate(DESIGN, small_donor.files, outdir)
    return lines(outdir / "tumour.bam")


@pytest.fixture
def changed(small_donor, tmp_path):
    """changed(vcf=f, reference=g, bam=path) is the donor's files, with the text of some passed through a function."""

    def make(vcf=None, reference=None, bam=None, sample=None):
        files = {"vcf": small_donor.vcf, "reference": small_donor.reference}
        texts = {
            "vcf": gzip.decompress(files["vcf"].read_bytes()).decode(),
            "reference": files["reference"].read_text(),
        }
        (tmp_path / "inputs").mkdir()
        for name, change in (("vcf", vcf), ("reference", reference)):
            if change:
                files[name] = tmp_path / "inputs" / f"my {name}"
                files[name].write_bytes(change(texts[name]).encode())
        return DonorFiles(bam or small_donor.bam, **files, sample=sample)

    return make


def two_samples(text):
    rows = [line.split("\t") for line in text.splitlines()]
    extra = {"#CHROM": ["mother", "child"]}
    return "".join(
        "\t".join(row if len(row) < 9 else row[:9] + extra.get(row[0], ["0/0", row[9]])) + "\n"
        for row in rows
    )


def shifted(text):
    rows = [line.split("\t") for line in text.splitlines() if not line.startswith("##contig")]
    return "".join(
        "\t".join(row if row[0][0] == "#" else [row[0], str(int(row[1]) + 1), *row[2:]]) + "\n"
        for row in rows
    )


def with_string_sets(text):
    return "".join(
        f"{line}\n"
        if line[0] == "#"
        else "\t".join([*line.split("\t")[:8], "GT:PS", line.split("\t")[9][:3] + ":PATMAT\n"])
        for line in text.splitlines()
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"vcf": lambda text: text.replace("chr", ""), "reference": lambda text: text.replace(">chr", ">")},
        {"vcf": lambda text: text.replace("FORMAT\t", "FORMAT\tother-")},
        {"vcf": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n"},
        {"vcf": with_string_sets},
        {"vcf": two_samples, "sample": "child"},
        {"reference": lambda text: text.lower().replace("chrx", "chrX")},
    ],
    ids=["20 against chr20", "another name", "CRLF", "string PS", "chosen sample", "soft-masked"],
)
def test_an_ordinary_variation_gives_the_same_reads(clean, changed, tmp_path, changes):
    files = changed(**changes)
    before = set((tmp_path / "inputs").iterdir())
    simulate(DESIGN, files, tmp_path / "out")
    assert lines(tmp_path / "out/tumour.bam") == clean
    assert set((tmp_path / "inputs").iterdir()) == before  # no index is left beside an input


def test_unused_contigs_absent_mates_and_no_index_are_fine(small_donor, changed, tmp_path):
    with pysam.AlignmentFile(str(small_donor.bam)) as file:
        header = file.header.to_dict()
    header["SQ"].append({"SN": "decoy", "LN": 500})
    del header["HD"]
    bam = rewrite(
        small_donor.bam, tmp_path / "in.bam", lambda each: [each] * (each.reference_start % 5 > 0), header
    )
    (tmp_path / "in.bam.bai").unlink()
    simulate(
        Design.model_validate(one_clone([{"type": "indels", "count": 50}])),
        changed(bam=bam),
        tmp_path / "out",
    )
    assert sum(len(records(tmp_path / f"out/{sample}.bam")) for sample in ("tumour", "normal")) == len(
        records(bam)
    )


def test_cram_in_and_out_hold_the_same_records(clean, small_donor, clonesmith, root, tmp_path):
    cram, options = tmp_path / "in.cram", ["--vcf", small_donor.vcf, "--reference", small_donor.reference]
    pysam.view(
        "-C", "-T", str(small_donor.reference), "-o", str(cram), str(small_donor.bam), catch_stdout=False
    )
    clonesmith("prepare", "--bam", cram, *options, "--output", tmp_path / "donor")
    (tmp_path / "d.json").write_text(DESIGN.model_dump_json(by_alias=True))
    for name, donor in (("a", ["--bam", cram, *options]), ("b", ["--donor", tmp_path / "donor"])):
        clonesmith(
            "simulate",
            "--design",
            tmp_path / "d.json",
            *donor,
            "--outdir",
            tmp_path / name,
            "--format",
            "cram",
        )
        text = pysam.view("-T", str(small_donor.reference), str(tmp_path / name / "tumour.cram"))
        assert [sorted(line.split("\t")) for line in text.splitlines()] == [
            sorted(line.split("\t")) for line in clean
        ]
        assert sorted(path.name for path in (tmp_path / name).glob("tumour*")) == [
            "tumour.cram",
            "tumour.cram.crai",
        ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"reference": lambda text: text.replace("\n>chr2", "\nA\n>chr2")},
            "chr1 is 27,001 bp long, but 27,000 bp in the BAM",
        ),
        ({"reference": lambda text: text.split(">chrX")[0]}, "has reads on chrX, which .* lacks"),
        ({"reference": lambda text: text.replace(">chr", ">scaffold")}, "none of the BAM's contigs"),
        ({"reference": lambda text: "not a genome"}, "cannot be read as FASTA"),
        ({"vcf": lambda text: text.replace("length=27000", "length=27500")}, "same genome build"),
        ({"vcf": lambda text: text.replace("chr", "scaffold")}, "no record on the BAM's contigs"),
        ({"vcf": shifted}, "does not match .* its REF at"),
        ({"vcf": two_samples}, "samples mother, child.*--sample"),
        ({"vcf": lambda text: text[:-12]}, r"line \d+: not a whole"),
        ({"sample": "nobody"}, "none is nobody"),
    ],
)
def test_files_that_disagree_are_refused(changed, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        simulate(DESIGN, changed(**changes), tmp_path / "new/out")
    assert not (tmp_path / "new").exists()


def unsorted(source, target):
    found = records(source)
    with pysam.AlignmentFile(str(target), "wb", header=found[0].header) as file:
        for record in found[5_000:] + found[:5_000]:
            file.write(record)


def of_two_samples(source, target):
    header = records(source)[0].header.to_dict()
    rewrite(source, target, header=header | {"RG": [*header["RG"], {"ID": "x", "SM": "stranger"}]})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (unsorted, "not sorted by position"),
        (lambda source, target: pysam.sort("-n", "-o", str(target), str(source)), "sorted by name"),
        (lambda source, target: target.write_bytes(source.read_bytes()[:500_000]), "truncated"),
        (
            lambda source, target: target.write_bytes(
                source.read_bytes()[:500_000] + source.read_bytes()[500_100:]
            ),
            "damaged",
        ),
        (lambda source, target: target.write_text(pysam.view("-h", str(source))), "not a BAM"),
        (lambda source, target: rewrite(source, target, lambda _: []), "has no reads"),
        (of_two_samples, "several samples"),
    ],
)
def test_a_bad_bam_is_refused(small_donor, changed, tmp_path, damage, message):
    damage(small_donor.bam, tmp_path / "bad.bam")
    with pytest.raises(InputError, match=f"bad.bam .*{message}"):
        simulate(DESIGN, changed(bam=tmp_path / "bad.bam"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_wrong_ref_is_refused_with_its_line(small_donor, clonesmith, tmp_path):
    ref = small_donor.bases("chr1", 4_999, 5_000)
    event = f"{{type: variant, position: 'chr1:5000', ref: {'AC'[ref == 'A']}, alt: GG}}"
    (tmp_path / "d.yaml").write_text(f"clones:\n- name: t\n  prevalence: 1\n  events:\n  - {event}\n")
    done = clonesmith(
        "simulate",
        "--design",
        tmp_path / "d.yaml",
        *small_donor.options,
        "--outdir",
        tmp_path / "out",
        status=1,
    )
    assert (
        f"d.yaml, line 5: clone 't', event 1 (variant): the reference has {ref} at chr1:5000" in done.stderr
    )
    assert len(done.stderr.splitlines()) == 1


def test_a_prepared_donor_moves_with_its_files_and_notices_a_change(clean, small_donor, tmp_path):
    folder = shutil.copytree(small_donor.folder, tmp_path / "before")
    prepare(
        DonorFiles(folder / "donor.bam", folder / "germline.vcf.gz", folder / "ref.fa"), folder / "prepared"
    )
    folder = folder.rename(tmp_path / "after")
    simulate(DESIGN, PreparedDonor(folder / "prepared"), tmp_path / "out")
    assert lines(tmp_path / "out/tumour.bam") == clean

    content = bytearray((folder / "donor.bam").read_bytes())
    content[content.index(b"\x1f\x8b\x08\x04", 600_000) + 4] = 1  # a block's time stamp: still a sound BAM
    (folder / "donor.bam").write_bytes(content)
    with pytest.raises(InputError, match="has changed since it was labelled"):
        simulate(DESIGN, PreparedDonor(folder / "prepared"), tmp_path / "again")
    with pytest.raises(InputError, match="not a whole prepared donor"):
        PreparedDonor(folder / "donor.bam")


def test_an_input_is_never_overwritten(small_donor, changed, tmp_path):
    bam = shutil.copy(small_donor.bam, tmp_path / "normal.bam")
    with pytest.raises(UsageError, match="would overwrite the input"):
        simulate(DESIGN, changed(bam=bam), tmp_path, force=True)
    assert bam.read_bytes() == small_donor.bam.read_bytes()


def test_another_runs_results_are_replaced_only_by_force(clean, small_donor, tmp_path):
    for _ in range(2):
        simulate(DESIGN, small_donor.files, tmp_path)
    (tmp_path / "truth/notes.txt").write_text("mine")
    other = Design.model_validate(one_clone([], samples=[{"name": "R1"}], depth={"normal": 0}))
    with pytest.raises(UsageError, match="already holds"):
        simulate(other, small_donor.files, tmp_path)
    assert lines(tmp_path / "tumour.bam") == clean
    simulate(other, small_donor.files, tmp_path, force=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["R1.bam", "R1.bam.bai", "truth"]
    assert (tmp_path / "truth/notes.txt").read_text() == "mine"
    assert not (tmp_path / "truth/battenberg.tumour.txt").exists()
