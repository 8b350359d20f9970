"""Study files as people type them, and the command's refusals."""

import pytest
from studies import DATA

from clonesmith.errors import InputError
from clonesmith.study.plan import make_plan

PLAIN = "tumours: [cll, colon]\ndepths: [8, 64]\ncna_errors: [ploidy, gain-20]\nmethods: [baseline]\n"


def plan(folder, text, **options):
    (path := folder / "study.yaml").write_bytes(text.encode())
    return make_plan(path, **options)


def test_the_papers_grid_has_17_copy_number_inputs_at_5_depths(tmp_path):
    steps = plan(tmp_path, "tumours: [prostate, lung, cll, breast, colon]\ncna_errors: paper").by_step()
    assert [len(tasks) for tasks in steps.values()] == [0, 25, 50, 5, 5 * 5 * 17, 25, 1]
    assert {task.settings["depth"] for task in steps["simulate"]} == {8, 16, 32, 64, 128}


def test_snvs_rescales_a_preset(tmp_path):
    design = plan(tmp_path, "tumours: lung\nsnvs: 777").tasks[0].settings["tumour"]["design"]
    events = [event for clone in design["clones"] for event in clone["events"]]
    assert sum(event["count"] for event in events if event["type"] == "snvs") == 777


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "Tumours: cll, colon\nDepths: 64x, 8x, 8\ncna_errors: Ploidy, GAIN-20\nmethods: Baseline\n",
        "tumours:\n- preset: cll\n- colon\ndepths: [8.0, 64]\ncna_errors: [none, ploidy, gain-20]\nmethods:\n",
        PLAIN.replace("tumours", "tumors"),
    ],
)
def test_other_spellings_give_the_same_tasks(tmp_path, text):
    assert plan(tmp_path, text).tasks == plan(tmp_path, PLAIN).tasks


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("method: [baseline]", "method"),
        ("depths: [0]", "depths"),
        ("cna_errors: [gain-0]", "as in gain-20"),
        ("methods: [sciclone]", "give 'sciclone' a command, or choose from baseline, pyclone-vi"),
        ("methods: [baseline, baseline]", "is taken"),
        ("methods: [{name: baseline, options: -x}]", "takes no options"),
        ("methods: [{name: a, command: x, answer: ../b}]", "inside output/"),
        ("methods: [{name: a, command: x, files: [absent.py]}]", "absent.py does not exist"),
        ("snv_callers: [mutect2]", "needs reads; give a donor"),
        ("version: 2", "upgrade"),
        *(
            (f"methods: [{{name: '{name}', command: x}}]", "becomes a file name")
            for name in ("../up", "=SUM(A1)", "a b", "$(id)", "<b>", "a+b", "-x")
        ),
    ],
)
def test_a_fault_names_its_line_and_cause(tmp_path, more, cause):
    with pytest.raises(InputError, match=r"study\.yaml, line 2: ") as raised:
        plan(tmp_path, f"tumours: [cll]\n{more}\n")
    assert cause in str(raised.value)


def test_a_study_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="204,000 runs, but the limit is 200,000"):
        plan(tmp_path, f"tumours: [cll, lung]\ncna_errors: paper\ndepths: {list(range(1, 6001))}")


@pytest.mark.parametrize(
    "more",
    [
        "methods: [{name: baseline, command: 'true'}]",
        "methods: [{name: baseline, use: pyclone-vi}]",
        "methods: [pyclone-vi]",
        f"reference: {DATA}/ref.fa",
        f"tumours: [{{design: {DATA}/design.yaml}}]",
    ],
)
def test_builtin_only_refuses_commands_tools_and_paths(tmp_path, more):
    text = more if more.startswith("tumours") else f"tumours: [cll]\n{more}"
    assert plan(tmp_path, text).tasks
    with pytest.raises(InputError, match="--builtin-only"):
        plan(tmp_path, text, builtin_only=True)


def test_the_command_counts_steps_and_refuses_without_writing(clonesmith, tmp_path):
    assert "reconstruct: 4\n" in clonesmith("study", "--study", DATA / "study.yaml", "--dry-run").stdout
    done = clonesmith("study", "--study", DATA / "design.yaml", "--outdir", tmp_path / "out", status=1)
    assert "design.yaml, line" in done.stderr and not (tmp_path / "out").exists()
