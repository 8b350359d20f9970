"""A sound tumour passes, and each kind of fault fails the check that is meant for it."""

import gzip
import json
import re
import shutil

import pysam
import pytest
import yaml

from clonesmith.donor.prepare import DonorFiles
from clonesmith.errors import InputError
from clonesmith.simulate.plan import Settings
from clonesmith.simulate.run import simulate
from clonesmith.synthetic.donor import Genome, make_donor
from clonesmith.synthetic.library import Sequencing
from clonesmith.tumour.design import Design
from clonesmith.verify import recount, truth_folder
from clonesmith.verify.run import verify

DESIGN = """
depth: {tumour: 50, normal: 10}
clones:
  - name: trunk
    prevalence: 0.8
    events:
      - {type: gain, region: "chr1:1-30000", haplotype: 1}
      - {type: inversion, region: "chrX:5001-15000", haplotype: 1}
      - {type: snvs, count: 300, signatures: {tobacco: 1, flat: 1}}
  - name: left branch
    parent: trunk
    prevalence: 0.45
    events:
      - {type: loss, region: "chr2:1-30000", haplotype: 2}
      - {type: snvs, count: 100}
      - {type: indels, count: 20}
  - name: <b>$right$
    parent: trunk
    prevalence: 0.2
    events:
      - {type: snvs, count: 60}
"""


@pytest.fixture(scope="module")
def donor(tmp_path_factory):
    return make_donor(tmp_path_factory.mktemp("donor"), Genome(size=120_000), Sequencing(depth=110))


def run(donor, design, outdir):
    files = DonorFiles(donor.bam, donor.vcf, donor.reference)
    simulate(Design.model_validate(design), files, outdir, Settings(regions=donor.regions))
    return outdir


@pytest.fixture(scope="module")
def sound(donor, tmp_path_factory):
    return run(donor, yaml.safe_load(DESIGN), tmp_path_factory.mktemp("sound"))


@pytest.fixture
def copy(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "copy")


@pytest.fixture
def with_reads_of(donor, copy, tmp_path):
    """The sound truth, beside the reads of a tumour that differs only by `change` to its clones."""

    def make(change):
        design = json.loads((copy / "truth/run.json").read_text())["design"]
        change(design["clones"])
        shutil.copy(run(donor, design, tmp_path / "changed") / "tumour.bam", copy)
        return copy

    return make


def failures(folder):
    return {check.name: check.worst for check in verify(folder, report=False).failures}


def remove(clone, unwanted):
    def change(clones):
        clones[clone]["events"] = [event for event in clones[clone]["events"] if not unwanted(event)]

    return change


def test_a_sound_tumour_passes_every_check(sound):
    verdict = verify(sound, report=False)
    assert {check.result for check in verdict.checks if check.sample != "normal"} == {"pass"}
    assert verdict.passed


def test_its_resolved_design_passes_too(with_reads_of):
    assert failures(with_reads_of(lambda clones: None)) == {}


@pytest.mark.parametrize("factor", [0.8, 1.2])
def test_the_wrong_purity(with_reads_of, factor):
    def change(clones):
        for clone in clones:
            clone["prevalence"] *= factor

    assert "purity" in failures(with_reads_of(change))


def test_a_gain_on_the_other_haplotype(with_reads_of):
    def change(clones):
        for event in clones[0]["events"] + clones[1]["events"] + clones[2]["events"]:
            if event.get("region", event.get("position")).startswith("chr1:"):
                event["haplotype"] = 3 - event["haplotype"]

    found = failures(with_reads_of(change))
    assert found["allele balance"].startswith("chr1:1-30000")
    assert "depth" not in found


def test_swapped_haplotypes_where_copy_number_is_even(copy):
    path = copy / "truth/germline.vcf.gz"
    lines = gzip.decompress(path.read_bytes()).decode()
    path.write_bytes(gzip.compress(re.sub(r"(?m)^(chrX\t.*\t)(\d)\|(\d)", r"\1\3|\2", lines).encode()))
    assert list(failures(copy)) == ["haplotypes"]


def test_a_missing_subclonal_loss(with_reads_of):
    found = failures(with_reads_of(remove(1, lambda event: event["type"] == "loss")))
    assert found["depth"].startswith("chr2:1-30000")


def test_a_missing_junction(with_reads_of):
    found = failures(with_reads_of(remove(0, lambda event: event["type"] == "inversion")))
    assert found["junctions"].startswith("INV chrX:500")
    assert "depth" not in found


def test_a_junction_that_the_truth_admits_was_not_written(with_reads_of):
    folder = with_reads_of(remove(0, lambda event: event["type"] == "inversion"))
    bedpe = folder / "truth/structural.bedpe"
    bedpe.write_text(re.sub(r"(?m)\t\d+$", "\t0", bedpe.read_text()))
    assert " 0 written" in failures(folder)["junctions"]


def test_a_clone_without_its_variants(with_reads_of):
    assert failures(with_reads_of(remove(2, lambda event: True)))["clones"].startswith("clone <b>$right$")


def test_missing_indels(with_reads_of):
    folder = with_reads_of(remove(1, lambda event: len(event.get("ref", "")) != len(event.get("alt", ""))))
    assert list(failures(folder)) == ["indels"]


def test_one_missing_snv(with_reads_of):
    removed = []
    found = failures(with_reads_of(lambda clones: removed.append(clones[0]["events"].pop())))
    assert list(found) == ["substitutions"]
    assert found["substitutions"].startswith(removed[0]["position"])


def test_a_normal_that_is_the_tumour(copy):
    shutil.copy(copy / "tumour.bam", copy / "normal.bam")
    failed = verify(copy, report=False).failures
    assert {check.sample for check in failed} == {"normal"}
    assert {"depth", "purity", "clones"} <= {check.name for check in failed}


def edit_record(folder, change):
    record = json.loads((folder / "truth/run.json").read_text())
    change(record)
    (folder / "truth/run.json").write_text(json.dumps(record))


def test_another_spectrum(copy):
    edit_record(copy, lambda record: record.update(spectrum={"T[C>T]A": 0.5, "T[C>G]A": 0.5}))
    assert list(failures(copy)) == ["spectrum"]


def test_tiles_and_threads_change_nothing(sound, monkeypatch):
    whole = verify(sound, report=False)
    monkeypatch.setattr(recount, "TILE_BYTES", 50_000)
    tiled = verify(sound, threads=2, report=False)
    exact = (
        "depth",
        "allele balance",
        "purity",
        "clones",
        "carriers",
        "substitutions",
        "indels",
        "junctions",
    )
    assert [c.worst for c in tiled.checks if c.name in exact] == [
        c.worst for c in whole.checks if c.name in exact
    ]


def test_sampling_is_stated(sound, monkeypatch):
    monkeypatch.setattr(truth_folder, "MOST_SITES", 200)
    verdict = verify(sound, report=False)
    assert verdict.notes == ["An evenly spaced 120 of the 480 somatic variants were recounted."]
    assert verdict.passed


def test_a_moved_reference(copy, donor, root):
    edit_record(copy, lambda record: record["inputs"]["reference"].update(path="gone.fa"))
    without = verify(copy)
    assert without.passed and "--reference" in without.notes[0]
    assert without.checks[-1].result == "not tested"
    assert verify(copy, reference=donor.reference, report=False).checks[-1].result == "pass"
    with pytest.raises(InputError, match="give the reference"):
        verify(copy, reference=root / "test-data/ref.fa")


def test_cram(copy, donor, sound):
    pysam.view(
        "-C",
        "-T",
        str(donor.reference),
        "-o",
        str(copy / "tumour.cram"),
        str(copy / "tumour.bam"),
        catch_stdout=False,
    )
    (copy / "tumour.bam").unlink()
    edit_record(copy, lambda record: record["samples"]["tumour"].update(file="tumour.cram"))
    assert verify(copy, report=False) == verify(sound, report=False)


def test_several_samples_no_normal_and_nothing_to_count(donor, tmp_path):
    design = {
        "depth": {"normal": 0},
        "clones": [{"name": "NA"}],
        "samples": [
            {"name": "1", "depth": 5, "prevalence": {"NA": 1}},
            {"name": "R2", "depth": 5, "prevalence": {}},
        ],
    }
    verdict = verify(run(donor, design, tmp_path))
    assert verdict.passed
    assert {check.sample for check in verdict.checks if check.tested} == {"1", "R2"}
    assert {path.name for path in tmp_path.glob("*.png")} == {"report.1.png", "report.R2.png"}


def test_the_command_writes_a_page_that_stands_alone(clonesmith, sound, tmp_path):
    result = json.loads(clonesmith("verify", sound, "--outdir", tmp_path, "--json").stdout)
    assert (result["passed"], result["report"]) == (True, str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text()
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    assert "&lt;b&gt;$right$" in page
    assert (tmp_path / "report.tumour.png").read_bytes().startswith(b"\x89PNG")
    assert not (sound / "report.html").exists()


def test_the_command_fails_and_still_reports(clonesmith, copy):
    shutil.copy(copy / "normal.bam", copy / "tumour.bam")
    done = clonesmith("verify", copy, status=1)
    assert "FAIL" in done.stdout
    assert done.stderr.rstrip().endswith(str(copy / "report.html"))
    assert "<h1>The reads disagree with the truth</h1>" in (copy / "report.html").read_text()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("truth/run.json", None, "has no truth/run.json"),
        ("truth/run.json", lambda data: b'{"format_version": 2}', "newer clonesmith"),
        ("truth/run.json", lambda data: data[:50], "run.json is not as `simulate` writes it"),
        ("truth/segments.tsv", lambda data: data.replace(b"hap1", b"one"), "segments.tsv .* lacks 'hap1'"),
        ("truth/structural.bedpe", lambda data: data.replace(b"chrX", b"chr9"), "no contig chr9"),
        ("normal.bam", None, "normal.bam is missing"),
        ("tumour.bam", lambda data: data[:-1000], "tumour.bam is truncated"),
    ],
)
def test_a_damaged_folder(copy, name, change, message):
    if change:
        (copy / name).write_bytes(change((copy / name).read_bytes()))
    else:
        (copy / name).unlink()
    with pytest.raises(InputError, match=message):
        verify(copy)
    assert not (copy / "report.html").exists()
