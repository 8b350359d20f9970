"""The scripts beside the Galaxy tools."""

import base64
import io
import json
import re
import subprocess
import sys
import tarfile

import pytest
import yaml
from matplotlib.figure import Figure
from PIL import Image

from clonesmith.report.page import Section, write_report


@pytest.fixture
def script(root, tmp_path):
    def run(name, *arguments, status=0):
        command = [sys.executable, root / "galaxy_tools" / "scripts" / f"{name}.py", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done.stderr

    return run


def archive(path, files, links=()):
    with tarfile.open(path, "w") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
        for name, kind, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, str(target)
            tar.addfile(member)
    return path


def test_a_truth_cannot_lead_to_other_files(script, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("another user's")
    run = {"inputs": {"reference": {"path": str(other)}}, "samples": {"tumour": {"file": "tumour.bam"}}}
    files = {"truth/run.json": json.dumps(run), "../../up.txt": "a", str(other): "b"}
    links = [("truth/clones.tsv", tarfile.SYMTYPE, other), ("truth/events.tsv", tarfile.LNKTYPE, other)]
    script("unpack_truth", archive(tmp_path / "t.tar", files, links), "a/truth")
    unpacked = tmp_path / "a" / "truth"
    assert {path.name for path in unpacked.iterdir()} == {"run.json", "up.txt", "other.txt"}
    assert json.loads((unpacked / "run.json").read_text())["inputs"] == {}
    assert other.read_text() == "another user's"
    assert not (tmp_path / "up.txt").exists()


@pytest.mark.parametrize("samples", [{"tumour": {"file": "../other.bam"}}, {"../other": {}}])
def test_a_sample_that_is_a_path_is_refused(script, tmp_path, samples):
    truth = archive(tmp_path / "t.tar", {"truth/run.json": json.dumps({"samples": samples})})
    assert "has a path for a name" in script("unpack_truth", truth, "truth", status=1)


def test_another_kind_of_dataset_is_not_a_truth(script, tmp_path):
    (tmp_path / "calls.vcf").write_text("##fileformat=VCFv4.2\n")
    assert "choose the 'Truth' output" in script("unpack_truth", "calls.vcf", "truth", status=1)


def test_figures_are_named_after_their_own_sections(script, tmp_path):
    sections = [
        Section("No figure"),
        Section("Ann's <b>", "text", Figure()),
        Section("../up", figure=Figure()),
    ]
    write_report(tmp_path / "page.html", "Title", "", sections)
    script("save_figures", "page.html", "figures")
    saved = sorted((tmp_path / "figures").iterdir())
    assert [path.name for path in saved] == ["000 Ann's <b>.png", "001 .. per up.png"]
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in saved)


def test_a_saved_figure_has_the_pixels_of_the_report(script, tmp_path):
    figure = Figure()
    figure.subplots().scatter([1, 2, 3], [2, 1, 3], c=[0, 1, 2], alpha=0.5)
    write_report(tmp_path / "page.html", "Title", "", [Section("Dots", figure=figure)])
    script("save_figures", "page.html", "figures")
    (embedded,) = re.findall(r'base64,([^"]+)', (tmp_path / "page.html").read_text())
    drawn = Image.open(io.BytesIO(base64.b64decode(embedded))).convert("RGBA")
    saved = Image.open(tmp_path / "figures" / "000 Dots.png")
    assert (saved.mode, saved.size) == ("RGB", drawn.size)
    assert saved.convert("RGBA").tobytes() == drawn.tobytes()


def form(path, *clones):
    fields = {"seed": 3, "depth": None, "normal_depth": 0.0, "tumour": {"clones": clones}}
    path.write_text(json.dumps(fields))
    return path


def clone(name, parent, percentage, *events):
    return {
        "name": name,
        "parent": parent,
        "percentage": percentage,
        "events": [{"event": e} for e in events],
    }


def test_a_form_becomes_a_design(script, tmp_path):
    name = "é 'a': \"b\" $(c) #d"
    gain = {"type": "gain", "region": "chr1", "haplotype": None, "__current_case__": 4}
    svs = {"type": "svs", "count": 2, "smallest": 10, "largest": 20}
    clones = clone(name, None, 57.0, gain), clone("no", name, 7.0, svs)
    script("design_from_form", form(tmp_path / "form.json", *clones), "design.yaml")
    assert yaml.safe_load((tmp_path / "design.yaml").read_text()) == {
        "version": 1,
        "seed": 3,
        "depth": {"normal": 0},
        "clones": [
            {"name": name, "prevalence": 0.57, "events": [{"type": "gain", "region": "chr1"}]},
            {
                "name": "no",
                "parent": name,
                "prevalence": 0.07,
                "events": [{"type": "svs", "count": 2, "size": [10, 20]}],
            },
        ],
    }


def test_a_mistake_in_the_form_names_the_clone_and_no_file(script, tmp_path):
    mistaken = form(tmp_path / "form.json", clone("trunk", "", 80), clone("left", "trnuk", 30))
    message = script("design_from_form", mistaken, "design.yaml", status=1)
    assert message == "clone 'left', parent: no clone is named 'trnuk'\n"
    assert not (tmp_path / "design.yaml").exists()
