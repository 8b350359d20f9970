"""The contract of a method: what it gets, what it may answer, and what becomes of its faults."""

import os
import shlex
import sys

import pandas as pd
import pytest
from studies import ONE_CLUSTER, records, study_in, table

from clonesmith.scoring.score import score

BY_VAF = r"""awk -F'\t' 'NR > 1 {print $1 "\t" ($4 > 0.2 * ($3 + $4) ? 1 : 2)}' input/counts.tsv"""
HOSTILE = "=1+1 <script>alert(1)</script> $(touch gotcha) 'x"
BURN = "import time\nheld = b'x' * 80 * 2**20\nwhile time.process_time() < 0.2: pass"
METHODS = {
    "spy": {
        "command": "cp -rL input output/seen; ls > output/seen/beside; cp helper.txt output/seen\n"
        'printf "%s\\n" "$SEED" "$TUMOURS" "$THREADS" "$OPTIONS" > output/seen/variables\n'
        f"echo 0.7 > output/1A.txt; echo 1 > output/1B.txt; {ONE_CLUSTER}",
        "files": ["helper.txt"],
        "options": HOSTILE,
    },
    "files": {"command": f"{BY_VAF} | cut -f2 > output/2A.txt"},
    "table": {"command": f"(printf 'mutation\\tcluster\\n'; {BY_VAF} | sort -r) > output/mine.tsv"},
    "heavy": {"command": f"{sys.executable} -S -c {shlex.quote(BURN)}; {ONE_CLUSTER}"},
    "crash": {"command": f'echo "$OPTIONS" >&2; exit 3; {ONE_CLUSTER}', "options": HOSTILE},
    "midway": {"command": f"false\n{ONE_CLUSTER}"},
    "killed": {"command": "kill -9 $$"},
    "slow": {"command": "sleep 60 & echo $! > output/pid; wait", "timeout": 0.5},
    "silent": {"command": "true"},
    "short": {"command": "echo 1 > output/2A.txt"},
    "binary": {"command": r"printf '\377\376\0\1\n\200' > output/mine.tsv"},
    "empty": {"command": ": > output/mine.tsv"},
    "vandal": {"command": "rm -r input output"},
    "matrix": {"command": "tail -n +2 input/counts.tsv | sed 's/.*/x/' > output/2B.txt"},
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a b'c")
    (folder / "helper.txt").write_text("mine\n")
    methods = ["baseline", *({"name": name, **entry} for name, entry in METHODS.items())]
    return study_in(folder, seed=7, depths=[8, 60], methods=methods)


def run_folder(out, method, depth=60):
    return out / f"steps/reconstruct+pair+{depth}x+perfect+truth+{depth}x+none+{method}/run"


def row(out, method, part="2A", depth=60):
    return table(out).set_index(["method", "subchallenge", "depth"]).loc[method, part, depth]


def test_a_method_gets_its_inputs_and_no_truth(out):
    seen = run_folder(out, "spy") / "output/seen"
    files = {path.name: path.read_text() for path in seen.iterdir()}
    assert files.pop("beside").split() == ["helper.txt", "input", "log.txt", "output", "run.sh"]
    assert files.pop("helper.txt") == "mine\n"
    assert files.pop("variables").splitlines() == ["7", "tumour", "1", HOSTILE]
    assert set(files) == {"battenberg.tumour.txt", "counts.tsv", "purity.tsv", "snvs.vcf"}
    assert not any(word in text for text in files.values() for word in ("trunk", "twig", "CLONE", "True"))
    calls = records(seen / "snvs.vcf")
    assert {(call[2], *call[5:9]) for call in calls} == {(".", ".", "PASS", ".", "AD")}
    places = [(call[0], int(call[1])) for call in calls]
    assert places == sorted(places)  # so the order tells nothing of the clones


def test_the_layouts_agree_with_each_other_and_the_design(out):
    seen = run_folder(out, "spy") / "output/seen"
    counts, calls = pd.read_csv(seen / "counts.tsv", sep="\t"), records(seen / "snvs.vcf")
    assert list(counts["mutation_id"]) == [":".join([*call[:2], *call[3:5]]) for call in calls]
    assert [f"{n.ref_counts},{n.alt_counts}" for n in counts.itertuples()] == [call[9] for call in calls]
    assert list(counts["major_cn"]) == [{"chr1": 2, "chr2": 1}[call[0]] for call in calls]
    assert set(counts["minor_cn"]) == {1} and set(counts["tumour_content"]) == {0.8}
    assert (seen / "purity.tsv").read_text() == "sample\tcellularity\ntumour\t0.8\n"


def test_scores_follow_the_rules_by_hand(out):
    assert row(out, "spy", "1A")["score"] == pytest.approx(1 - abs(0.7 - 0.8))
    assert row(out, "spy", "1B")["score"] == pytest.approx(1 - 1 / 3)
    assert pd.isna(row(out, "spy", "3A")["score"])
    ploidy = (3 * 27_000 + 2 * 21_000) / 48_000
    assert row(out, "spy")["effective_depth"] == pytest.approx(60 * 2 * 0.8 / (0.8 * ploidy + 2 * 0.2))


def test_the_baseline_answers_everything(out):
    assert table(out).query("method == 'baseline'")["score"].notna().all()


def test_a_table_in_any_order_scores_as_the_challenges_files_do(out):
    for depth in (8, 60):
        assert row(out, "table", depth=depth)["score"] == row(out, "files", depth=depth)["score"] > 0


def test_a_shallow_answer_is_padded_to_the_union(out, tmp_path):
    truth = out / "steps/simulate+pair+60x/truth"
    called = [tuple(call[:2]) for call in records(out / "steps/simulate+pair+8x/truth/truth.scoring.vcf")]
    clusters = (run_folder(out, "files", 8) / "output/2A.txt").read_text().split()
    answer = dict(zip(called, clusters, strict=True))
    padded = [answer.get(tuple(call[:2]), "3") for call in records(truth / "truth.scoring.vcf")]
    assert padded.count("3") > 10
    (tmp_path / "2A.txt").write_text("\n".join(padded))
    assert row(out, "files", depth=8)["score"] == pytest.approx(score(truth, tmp_path).values["2A"])


def test_costs_are_the_methods_own(out):
    heavy, light = row(out, "heavy"), row(out, "files")
    assert heavy["cpu_seconds"] >= 0.2 and heavy["memory_mb"] >= 80
    assert light["cpu_seconds"] < heavy["cpu_seconds"] and light["memory_mb"] < 40


@pytest.mark.parametrize(
    ("method", "status", "message"),
    [
        ("crash", "failed", f"exit status 3: {HOSTILE}"),
        ("midway", "failed", "exit status 1"),
        ("killed", "failed", "killed by signal 9"),
        ("slow", "timeout", "stopped after 0.5 s"),
        ("silent", "failed", "unreadable answer: output/ has neither"),
        ("short", "failed", "unreadable answer: output/2A.txt"),
        ("binary", "failed", "unreadable answer: output/mine.tsv"),
        ("empty", "failed", "unreadable answer: output/mine.tsv"),
        ("vandal", "failed", "unreadable answer"),
        ("matrix", "failed", "unreadable answer: output/2B.txt"),
    ],
)
def test_a_fault_becomes_a_row(out, method, status, message):
    found = row(out, method)
    assert found["status"] == status and found["message"].startswith(message)
    assert pd.isna(found["score"])


def test_a_time_out_ends_what_the_method_started(out):
    pid = int((run_folder(out, "slow") / "output/pid").read_text())
    assert os.popen(f"ps -o stat= -p {pid}").read().strip()[:1] in ("", "Z")


def test_a_failed_run_keeps_its_inputs_and_a_good_one_does_not(out):
    assert (run_folder(out, "crash") / "input/counts.tsv").is_file()
    assert {path.name for path in run_folder(out, "files").iterdir()} == {"log.txt", "output", "run.sh"}


def test_users_text_stays_text(out):
    page = (out / "report.html").read_text()
    assert "<script>alert" not in page and "&lt;script&gt;alert(1)" in page
    assert not list(out.parent.rglob("gotcha"))


def test_a_study_in_which_everything_fails_still_reports_why(tmp_path):
    out = study_in(tmp_path, methods=[{"name": "absent", "command": "no-such-method"}], cna_errors=["ploidy"])
    assert set(table(out)["status"]) == {"failed"} and table(out, "ranking").empty
    assert "no-such-method" in (out / "report.html").read_text()


def test_the_figures_are_drawn_for_a_method_that_answers_only_purity(tmp_path):
    out = study_in(
        tmp_path, methods=[{"name": "m", "command": "echo 1 > output/1A.txt"}], cna_errors=["ploidy"]
    )
    assert (out / "report.html").read_text().count("<img") == 3
