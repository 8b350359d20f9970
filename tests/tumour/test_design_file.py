import pytest

from clonesmith.errors import InputError
from clonesmith.tumour.design_file import design_fields, read_design, write_design

DESIGN = """\
depth: {tumour: 30, normal: 15}
clones:
  - name: trunk
    prevalence: 0.8
    events:
      - {type: snvs, count: 2000}
      - {type: gain, region: "20", haplotype: 1, copy: 1}
  - name: left
    parent: trunk
    prevalence: 0.35
    events:
      - {type: variant, position: "20:59", ref: C, alt: T, haplotype: 2}
"""


def read(tmp_path, text):
    (tmp_path / "design.yaml").write_bytes(text.encode())
    return read_design(tmp_path / "design.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "0.35",
            "0.9",
            "line 10: clone 'left', prevalence: .* children of 'trunk' add up to 0.9, more than its 0.8",
        ),
        ("    parent: trunk\n", "", "line 9: clone 'left', prevalence: .* roots add up to 1.15"),
        ("count", "cuont", r"line 6: clone 'trunk', event 1 \(snvs\), cuont: is not a known key"),
        ("haplotype: 2", "haplotype: 3", r"line 12: clone 'left', event 1 \(variant\), haplotype: .*'3'"),
        ("type: gain", "type: gian", "line 7: clone 'trunk', event 2: .*'gian'"),
        ("parent: trunk", "parent: turnk", "line 9: clone 'left', parent: no clone is named 'turnk'"),
        ("name: left", "name: trunk", "line 8: .*another clone has this name"),
        ("    prevalence: 0.8\n", "    prevalence: 0.8\n    parent: left\n", "line 5: .*cycle"),
        (
            "    prevalence: 0.8\n",
            "    prevalence: 0.8\n    prevalence: 0.7\n",
            "line 5: 'prevalence' is given twice",
        ),
        ("    prevalence: 0.35\n", "", "line 8: clone 'left': give its prevalence"),
        ("0.8", "0,8", r"line 4: .*valid number.*'0,8'"),
        ("0.8", ".nan", "line 4"),
        ("  - name: left", "\t- name: left", "line 8: not valid YAML"),
        ("depth:", "version: 2\ndepth:", "line 1: version: .*upgrade"),
        ("depth:", "samples: [{name: ../x}]\ndepth:", "line 1: .*becomes a file name"),
        ("name: left", "name: =1+1", "line 8: .*must not start with"),
        ("count: 2000", "count: 9000000", r"line 6: .*5000000"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, DESIGN.replace(old, new))


def test_a_design_as_people_type_it_means_the_same(tmp_path):
    typed = (
        DESIGN.replace("tumour: 30", "Tumor: 30x").replace("0.8", "80%").replace("type: snvs", "Type: SNVs")
    )
    typed = typed.replace('"', "").replace("ref: C", "ref: c").replace("clones:", "# My tumour\n\nClones:")
    clean = design_fields(read(tmp_path, DESIGN))
    assert clean["clones"][1]["events"][0]["position"] == "20:59"
    assert design_fields(read(tmp_path, "\ufeff---\n" + typed.replace("\n", "\r\n"))) == clean


def test_a_written_design_reads_back(tmp_path):
    design = read(tmp_path, DESIGN.replace("left", "'null'"))
    write_design(design, tmp_path / "again.yaml")
    assert design_fields(read_design(tmp_path / "again.yaml")) == design_fields(design)


def test_runaway_yaml_is_refused(tmp_path):
    aliases = "".join(
        f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 10)}]\n" for level in range(1, 12)
    )
    with pytest.raises(InputError, match="more than 10,000,000 values"):
        read(tmp_path, "a0: &a0 x\n" + aliases)
    with pytest.raises(InputError, match="nested more than 20 deep"):
        read(tmp_path, "clones: " + "[" * 30 + "]" * 30)
