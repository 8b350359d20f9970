"""`clonesmith design`: presets, cohorts, fitting and the schema."""

import json
import re

import jsonschema
import numpy as np
import pytest
import yaml

from clonesmith.formats.reference import Reference
from clonesmith.tumour.design_file import design_fields, read_design
from clonesmith.tumour.evolution import grow_tumour
from clonesmith.tumour.host import Host
from clonesmith.tumour.processes import Processes
from clonesmith.tumour.recipes.cohorts import random_design
from clonesmith.tumour.recipes.fitting import fit_design, read_target
from clonesmith.tumour.recipes.growth import Growth, growth_design
from clonesmith.tumour.recipes.presets import PRESETS, preset_design
from clonesmith.tumour.recipes.writing import design_text


def events(design, *kinds):
    return [event for clone in design.clones for event in clone.events if event.type in kinds]


def fitted(tmp_path, name, bed):
    (tmp_path / "regions.bed").write_text(bed)
    return fit_design(preset_design(name), read_target(None, tmp_path / "regions.bed"))


@pytest.fixture(scope="module")
def schema(root):
    return json.loads((root / "docs/design.schema.json").read_text())


def test_the_committed_schema_is_current_and_can_refuse(clonesmith, schema):
    assert json.loads(clonesmith("design", "--schema").stdout) == schema, (
        "write it again with design --schema"
    )
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"clones": [{"name": "a", "events": [{"type": "snvs"}]}]}, schema)


@pytest.mark.parametrize("name", [*PRESETS, "random", "growth"])
def test_written_designs_are_valid_and_need_no_table_or_depth(tmp_path, schema, name):
    if name in PRESETS:
        design = preset_design(name, purity=0.37)
    else:
        design = random_design(3, samples=3) if name == "random" else growth_design(Growth(cells=500))
    path = tmp_path / "design.yaml"
    path.write_text(design_text(design))
    fields = yaml.safe_load(path.read_text())
    jsonschema.validate(fields, schema)
    assert "depth" not in fields and design_fields(read_design(path)) == design_fields(design)
    for event in events(design, "snvs", "doublets", "indels"):
        assert Processes().mix(event.type, event.signatures).sum() == pytest.approx(1)


def test_prostate_holds_the_papers_figures():
    trunk, *subclones = preset_design("Prostate").clones
    assert (trunk.prevalence, len(subclones)) == (0.55, 2)
    assert [event.region for event in trunk.events if event.type == "loss"] == ["chr8", "chr12", "chr17"]


def test_random_cohorts_span_their_stated_ranges():
    cohort = [random_design(number) for number in range(300)]
    assert {len(design.clones) for design in cohort} == {1, 2, 3, 4, 5, 6}
    assert all(0.3 <= design.clones[0].prevalence <= 0.95 for design in cohort)
    assert 0.22 < np.mean([len(events(design, "wgd")) for design in cohort]) < 0.38
    assert all(990 <= sum(event.count for event in events(design, "snvs")) <= 6_010 for design in cohort)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_fits_a_slice(tmp_path, name):
    design = fitted(tmp_path, name, "20\t1000000\t1100000\nX\t0\t20000\n")
    assert 595 <= sum(event.count for event in events(design, "snvs", "doublets", "indels")) <= 605
    stretches = dict.fromkeys(change.region for change in events(design, "gain", "loss"))
    assert len(stretches) == len({change.region for change in events(preset_design(name), "gain", "loss")})
    bounds = [int(bound) for text in stretches for bound in re.fullmatch(r"20:(\d+)-(\d+)", text).groups()]
    assert np.all(np.diff([1_000_000, *bounds, 1_100_000]) > 5_000)


@pytest.mark.parametrize("fit", [True, False])
def test_presets_and_cohorts_can_be_made_on_the_test_donor(root, tmp_path, fit):
    files = root / "test-data/ref.fa", root / "test-data/region.bed"
    target = read_target(*files)
    host = Host(target.contigs, target.regions, "male", Reference(files[0], tmp_path))
    if fit:
        designs = [
            fit_design(one, target) for one in (*map(preset_design, PRESETS), *map(random_design, range(12)))
        ]
    else:
        designs = [preset_design(name) for name in ("linear", "branching", "wgd")]
    for design in designs:
        asked = sum(event.count for event in events(design, "snvs", "doublets", "indels"))
        assert len(grow_tumour(design, host).variants) == asked


def test_a_whole_genome_only_changes_the_spelling(tmp_path):
    design = fitted(tmp_path, "colon", "".join(f"{number}\t0\t50000000\n" for number in range(1, 23)))
    assert design_text(design) == re.sub(r"chr(\d+)", r"'\1'", design_text(preset_design("colon")))


def test_a_panel_gets_no_rearrangements(tmp_path):
    design = fitted(tmp_path, "breast", "".join(f"7\t{n * 5000}\t{n * 5000 + 150}\n" for n in range(900)))
    assert events(design, "gain") and not events(design, "svs")


def test_a_reference_alone_is_fitted_by_its_known_bases(clonesmith, tmp_path):
    (tmp_path / "ref.fa").write_text(f">scaffold\n{'N' * 100_000}{'ACGT' * 7_500}{'N' * 100_000}\n")
    clonesmith(
        "design", "--preset", "cll", "--reference", "ref.fa", "--depth", 9, "--outdir", "out", cwd=tmp_path
    )
    design = read_design(tmp_path / "out/cll.yaml")
    regions = [change.region for change in events(design, "gain", "loss")]
    assert regions == ["scaffold:106001-112000", "scaffold:118001-124000"] and design.depth.tumour == 9
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "ref.fa"]


def test_a_larger_cohort_extends_a_smaller_and_edits_are_kept(clonesmith, tmp_path):
    command = ("design", "--random", "--outdir", tmp_path, "--count")
    clonesmith(*command, 2)
    clonesmith(*command, 3)
    edited = tmp_path / "random-002.yaml"
    edited.write_text("mine")
    assert "random-002.yaml exists and differs" in clonesmith(*command, 4, status=2).stderr
    assert edited.read_text() == "mine" and len(list(tmp_path.iterdir())) == 3
    clonesmith(*command, 2, "--force")
    assert design_fields(read_design(edited)) == design_fields(random_design(2))


def test_the_help_states_the_growth_models_defaults(clonesmith):
    text = " ".join(clonesmith("design", "--help").stdout.split())
    for name, value in vars(Growth()).items():
        assert float(re.search(rf"--{name.replace('_', '-')} .*?default: ([\d.]+)", text)[1]) == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give one of"),
        ("--preset wgd --random", "give one of"),
        ("--preset liver", "choose from linear"),
        ("--preset wgd --selection 0", "--selection goes with --growth"),
        ("--preset wgd --name ../x", "becomes a file name"),
        ("--random --purity 80", "at most 1"),
    ],
)
def test_misuse_is_refused(clonesmith, tmp_path, arguments, message):
    assert message in clonesmith("design", *arguments.split(), "--outdir", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()
