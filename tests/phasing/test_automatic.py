"""The phasing and calling that labelling does by itself."""

import gzip
import shutil
from dataclasses import replace
from itertools import pairwise

import pysam
import pytest
from phasing.building import both
from phasing.comparing import phased_sites, write_unphased

from clonesmith.donor import calling
from clonesmith.donor.prepare import DonorFiles, called_vcf, check_donor, settle_germline
from clonesmith.donor.split import phase_split
from clonesmith.reads.source import BamSource
from clonesmith.simulate.allocate import allocate_shares
from clonesmith.synthetic.donor import Genome, make_donor
from clonesmith.synthetic.library import Sequencing


def settled(files, folder):
    folder.mkdir(exist_ok=True)
    return settle_germline(check_donor(files, folder), folder).germline


def records_of(vcf):
    with gzip.open(vcf, "rt") as text:
        return [line.split("\t") for line in text if line[0] != "#"]


def refuse(*_):
    raise AssertionError("this work was not to be done")


@pytest.mark.parametrize("seed", range(4))
def test_an_unphased_site_follows_the_set_that_reads_link_it_to(build, seed):
    """Reads that see only the site at 700 must go where its partners at 400 go."""
    vcf = build.vcf({100: "0|1:1", 400: "0|1:1", 700: "0/1"})
    bam = build.bam([*both({400: 0, 700: 1}), {700: 1}, {700: 0}])
    phase_split(DonorFiles(bam, vcf, build.reference), build.folder / "split", seed=seed)
    with pysam.AlignmentFile(str(build.folder / "split/chr1.hap1.bam")) as first:
        assert {record.query_name for record in first} == {"f0", "f2", "f4"}


@pytest.mark.parametrize("with_vcf", [True, False])
def test_fragments_with_evidence_agree_as_well_as_with_the_true_phase(synthetic, tmp_path, with_vcf):
    write_unphased(synthetic.vcf, tmp_path / "in.vcf")
    files = DonorFiles(synthetic.bam, tmp_path / "in.vcf" if with_vcf else None, synthetic.reference)
    facts = phase_split(files, tmp_path / "found")
    known = phase_split(replace(files, vcf=synthetic.vcf), tmp_path / "known")
    assert facts["evidence_share"] == pytest.approx(known["evidence_share"], rel=0.05)
    assert facts["conflict_rate"] < known["conflict_rate"] + 0.002


@pytest.mark.parametrize("with_vcf", [True, False])
def test_simulate_gives_the_same_from_bam_and_from_donor(clonesmith, root, tmp_path, with_vcf):
    data, vcf = root / "test-data", tmp_path / "in.vcf"
    write_unphased(data / "germline.vcf.gz", vcf)
    files = [
        "--bam",
        data / "donor.bam",
        "--reference",
        data / "ref.fa",
        *(["--vcf", vcf] if with_vcf else []),
    ]
    clonesmith("prepare", *files, "--output", tmp_path / "donor")
    for name, source in {"direct": files, "prepared": ["--donor", tmp_path / "donor"]}.items():
        clonesmith("simulate", "--design", data / "design.yaml", "--outdir", tmp_path / name, *source)
    for name in ("tumour.bam", "normal.bam", "truth/germline.vcf.gz"):
        assert (tmp_path / "direct" / name).read_bytes() == (tmp_path / "prepared" / name).read_bytes()

    # Sites closer than a read are sure to be linked, so the truth must have them in their real phase.
    used, known = (
        phased_sites(tmp_path / "direct/truth/germline.vcf.gz"),
        phased_sites(data / "germline.vcf.gz"),
    )
    sites = [site for site in known if site in used]
    close = [(a, b) for a, b in pairwise(sites) if a[0] == b[0] and b[1] - a[1] < 300]
    assert len(close) >= 6
    assert all((used[a][1] == known[a][1]) == (used[b][1] == known[b][1]) for a, b in close)


def test_a_nearly_phased_vcf_costs_a_small_part_of_a_pass(tmp_path, monkeypatch):
    donor = make_donor(tmp_path / "donor", Genome(size=1_000_000), Sequencing(depth=30))
    rows = [row for row in records_of(donor.vcf) if row[9].strip() in ("0|1", "1|0")]
    lone = next(b for a, b in pairwise(rows[200:]) if int(b[1]) - int(a[1]) < 100)
    true_call, lone[9] = lone[9], lone[9][2::-1].replace("|", "/") + "\n"
    titles = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tdonor\n"
    (tmp_path / "in.vcf").write_text(titles + "".join(map("\t".join, rows)))

    checked = check_donor(DonorFiles(donor.bam, tmp_path / "in.vcf", donor.reference), tmp_path)
    sizes, inflate = [], BamSource.inflate
    monkeypatch.setattr(BamSource, "inflate", lambda *given: sizes.append(found := inflate(*given)) or found)
    germline = settle_germline(checked, tmp_path).germline
    assert sum(len(found.data) for found in sizes) < 0.15 * len(inflate(checked.source, checked.records).data)
    assert germline.phase_sets.max() == 2  # one set for each of three contigs
    assert germline.alleles(rows.index(lone))[1].decode() == lone[3 + int(true_call[0])]


def test_a_resume_neither_calls_nor_phases_again(synthetic, tmp_path, monkeypatch):
    files = DonorFiles(synthetic.bam, None, synthetic.reference, call_within=(("chr1", 0, 20_000),))
    first, checked = settled(files, tmp_path), check_donor(files, tmp_path)
    monkeypatch.setattr(calling, "call_germline", refuse)
    monkeypatch.setattr(BamSource, "inflate", refuse)
    assert len(first) > 10
    assert settle_germline(checked, tmp_path).germline.bases.tobytes() == first.bases.tobytes()


def test_calling_can_be_confined_or_skipped(synthetic, tmp_path, monkeypatch):
    files = DonorFiles(synthetic.bam, None, synthetic.reference, call_within=(("2", 10_000, 30_000),))
    calls = records_of(called_vcf(check_donor(files, tmp_path), tmp_path))
    inside = [row for row in records_of(synthetic.vcf) if row[0] == "chr2" and 10_000 < int(row[1]) <= 30_000]
    assert [row[:2] for row in calls] == [row[:2] for row in inside]
    monkeypatch.setattr(calling, "call_germline", refuse)
    assert len(settled(replace(files, call_within=()), tmp_path / "skipped")) == 0
    allocate_shares(replace(files, call_within=None), {"half": 0.5}, tmp_path / "dealt")
    assert (tmp_path / "dealt/half.bam").exists()


def test_calls_need_no_index_nor_matching_names_and_survive_being_cut_up(synthetic, tmp_path, monkeypatch):
    shutil.copy(synthetic.bam, tmp_path / "bare.bam")
    (tmp_path / "bare.fa").write_text(synthetic.reference.read_text().replace(">chr", ">"))
    monkeypatch.setattr(calling, "_PART_BYTES", synthetic.bam.stat().st_size // 3)
    files = DonorFiles(tmp_path / "bare.bam", None, tmp_path / "bare.fa")
    calls = records_of(called_vcf(check_donor(files, tmp_path / "index"), tmp_path, threads=2))

    def snvs(rows):
        return [(*row[:2], *row[3:5], row[9][:3].count("1")) for row in rows if len(row[3] + row[4]) == 2]

    called, known = snvs(calls), snvs(records_of(synthetic.vcf))
    assert len(set(called)) == len(called)
    assert len(set(called) & set(known)) > 0.97 * max(len(called), len(known))
    assert not list(tmp_path.glob("bare.*.*"))
