import subprocess
import sys

import pytest
from matplotlib.figure import Figure

from clonesmith.errors import InputError
from clonesmith.report.tree import draw_tree
from clonesmith.scoring.score import score
from clonesmith.scoring.truth_files import Call, write_smchet_truth

PARENTS = {"trunk": None, "middle": "trunk", "left": "middle", "right": "middle", "other": None}
SHARES = {"trunk": 0.7, "middle": 0.6, "left": 0.3, "right": 0.2, "other": 0.1}


def calls(*clones):
    return [Call("chr1", position, "A", "T", clone) for position, clone in enumerate(clones, 1)]


def test_a_clone_without_snvs_is_dropped_but_counts_in_the_purity(tmp_path):
    write_smchet_truth(tmp_path, calls("right", None, "trunk", "left", "trunk"), PARENTS, {"tumour": SHARES})
    assert {
        part: (tmp_path / f"truth.{part}.txt").read_text() for part in ("1A", "1B", "1C", "2A", "3A")
    } == {
        "1A": "0.8\n",
        "1B": "3\n",
        "1C": "1\t2\t0.7\n2\t1\t0.3\n3\t1\t0.2\n4\t1\t0\n",
        "2A": "3\n1\n2\n1\n",
        "3A": "1\t0\n2\t1\n3\t1\n",
    }
    records = (tmp_path / "truth.scoring.vcf").read_text().splitlines()[-5:]
    assert [record.split("\t")[-1] for record in records] == ["True", "False", "True", "True", "True"]


def test_several_samples_are_scored_each_on_sub_challenge_1(tmp_path):
    truth, prediction = tmp_path / "run" / "truth", tmp_path / "prediction"
    truth.mkdir(parents=True)
    prediction.mkdir()
    samples = {"R1": SHARES, "met.R1": SHARES | {"left": 0, "other": 0}}
    write_smchet_truth(truth, calls("trunk", "left", "right"), PARENTS, samples)
    assert (truth / "truth.met.R1.1B.txt").read_text() == "2\n"
    (prediction / "R1.1A.txt").write_text("0.7")
    (prediction / "mine.met.R1.1A.txt").write_text("0.7")
    scores = score(truth.parent, prediction)
    assert [scores.samples["R1"]["1A"], scores.samples["met.R1"]["1A"], scores.values["1A"]] == [0.9, 1, 0.95]
    (prediction / "1B.txt").write_text("2")
    with pytest.raises(InputError, match=r"1B\.txt names none of the samples"):
        score(truth, prediction)


def test_no_calls(tmp_path):
    write_smchet_truth(tmp_path, [], PARENTS, {"tumour": SHARES})
    assert (tmp_path / "truth.1B.txt").read_text() == "0\n"
    with pytest.raises(InputError, match="has no true SNV"):
        score(tmp_path, tmp_path)


def test_a_chain_of_thousands_is_written_scored_and_drawn(tmp_path):
    parents = {f"c{n}": f"c{n - 1}" if n else None for n in range(3000)}
    write_smchet_truth(tmp_path, calls(*parents), parents, {"tumour": dict.fromkeys(parents, 0.5)})
    assert score(tmp_path, tmp_path).values["3A"] == 1
    axes = Figure().subplots()
    draw_tree(axes, parents, {name: name for name in parents})
    assert len(axes.collections[1].get_offsets()) == 3000
    assert axes.texts[0].get_text() == "c0" and len(axes.texts) < 10


def test_the_simulators_writers_load_no_heavy_library():
    code = (
        "import sys, clonesmith.scoring.truth_files, clonesmith.formats.battenberg;"
        "print({'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
