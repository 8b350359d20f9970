import json

import pytest

from clonesmith import demo
from clonesmith.errors import UsageError


def test_the_demo_ends_with_its_report_and_runs_again_with_an_edited_design(clonesmith, tmp_path):
    done = clonesmith("demo", "--outdir", "a demo", cwd=tmp_path)
    assert done.stdout.rstrip().endswith("a demo/report.html")
    design = tmp_path / "a demo/design.yaml"
    edited = (
        design.read_text().replace("prevalence: 0.8", "prevalence: 0.6").replace("tumour: 90", "tumour: 10")
    )
    design.write_text(edited)
    clonesmith("demo", "--outdir", design.parent)
    assert design.read_text() == edited
    assert "<td>60.0%</td>" in (design.parent / "report.html").read_text()


def test_the_demo_never_replaces_a_real_simulation(tmp_path):
    (tmp_path / "truth").mkdir()
    record = {"format_version": 1, "inputs": {"reference": {"path": "/data/ref.fa"}}, "samples": {}}
    (tmp_path / "truth/run.json").write_text(json.dumps(record))
    (tmp_path / "tumour.bam").write_text("precious")
    with pytest.raises(UsageError, match="choose another --outdir"):
        demo.demo(tmp_path)
    assert (tmp_path / "tumour.bam").read_text() == "precious"
    assert not (tmp_path / "design.yaml").exists()
