"""Awkward names of clones, contigs, samples and files do no harm anywhere that they are written."""

import gzip
import json
from html.parser import HTMLParser

import pysam
import pytest
from recounting import DonorFolder, records, table, variants

CLONES = ['it\'s "the" $(touch harm)', "<script>alert(1)</script>", "../up, $x^$; a=b:(c)"]
CONTIGS = {"chr1": "../$HOME;x", "chr2": "+SUM|1:2-3", "chrX": "a&b"}  # all allowed by the SAM specification
SAMPLE = "=cmd|'/c calc' <b>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("names")


@pytest.fixture(scope="module")
def donor(small_donor, folder):
    donor = DonorFolder(folder / "the donor's $(touch harm) [1]")
    donor.folder.mkdir()
    header = pysam.AlignmentFile(str(small_donor.bam)).header.to_dict()
    texts = [small_donor.reference.read_text(), gzip.decompress(small_donor.vcf.read_bytes()).decode()]
    for entry in header["SQ"]:
        texts = [text.replace(entry["SN"], CONTIGS[entry["SN"]]) for text in texts]
        entry["SN"] = CONTIGS[entry["SN"]]
    header["RG"][0]["SM"] = SAMPLE
    with pysam.AlignmentFile(str(donor.bam), "wb", header=header) as file:
        for record in records(small_donor.bam):
            file.write(record)
    (donor.folder / "ref.fa").write_text(texts[0])
    donor.vcf.write_bytes(gzip.compress(texts[1].encode()))
    return donor


@pytest.fixture(scope="module")
def out(donor, folder, clonesmith):
    first, second, third = CONTIGS.values()
    events = [
        [{"type": "gain", "region": f"{first}:1-9000"}],
        [{"type": "loss", "region": second}],
        [{"type": "translocation", "positions": [f"{second}:5000", f"{third}:4000"]}],
    ]
    clones = [
        {"name": name, "parent": CLONES[0] if number else None, "prevalence": (0.9, 0.5, 0.3)[number]}
        | {"events": [{"type": "snvs", "count": 30}, *events[number]]}
        for number, name in enumerate(CLONES)
    ]
    design, out = donor.folder / "design.yaml", folder / "out; $(touch harm)"
    design.write_text(json.dumps({"clones": clones}))
    clonesmith("simulate", "--design", design, *donor.options, "--outdir", out, cwd=folder)
    return out


def tags_and_text(page):
    parser, tags, text = HTMLParser(), set(), []
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = text.append
    parser.feed(page.read_text())
    return tags, "".join(text)


def test_the_truth_gives_the_names_back_and_no_cell_is_a_formula(out):
    assert [row["clone"] for row in table(out / "truth/clones.tsv")] == CLONES
    assert {each.contig for each in variants(out / "truth/somatic.vcf.gz")} == set(CONTIGS.values())
    for path in (out / "truth").glob("*.tsv"):
        cells = [cell for row in table(path) for cell in row.values()]
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+S"))], path


def test_reports_show_the_names_as_text(out, folder, clonesmith):
    clonesmith("verify", out, cwd=folder)
    calls = ["--vcf", out / "truth/somatic.vcf.gz", "--outdir", folder / "calls", "--json"]
    clonesmith("score-calls", "--truth", out, *calls, cwd=folder)
    scored = clonesmith(
        "score", "--truth", out, "--prediction", out / "truth", "--json", "--report", folder / "s.html"
    )
    assert json.loads(scored.stdout)["2A"] == pytest.approx(1)
    pages = [
        tags_and_text(page) for page in (out / "report.html", folder / "calls/report.html", folder / "s.html")
    ]
    assert not any("script" in tags for tags, _ in pages)
    assert any(CLONES[1] in text for _, text in pages)
    assert not list(folder.rglob("harm"))


def test_files_named_after_contigs_and_clones_stay_in_their_folder(donor, out, folder, clonesmith):
    before = set(folder.iterdir())
    clonesmith("phase-split", *donor.options, "--outdir", folder / "parts/split")
    clonesmith(
        "allocate-reads",
        *donor.options,
        "--design",
        donor.folder / "design.yaml",
        "--outdir",
        folder / "parts/nodes",
    )
    assert set(folder.iterdir()) - before == {folder / "parts"}
    assert sorted(path.name for path in (folder / "parts").iterdir()) == ["nodes", "split"]
    assert [len(list((folder / "parts" / name).glob("*.bam"))) for name in ("split", "nodes")] == [7, 4]
