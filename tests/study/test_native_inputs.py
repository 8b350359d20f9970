"""The inputs of DPClust and PhyloWGS, worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from clonesmith.formats.battenberg import Segment, write_battenberg
from clonesmith.study.method_inputs import MethodInputs, write_with_error
from clonesmith.study.native_inputs import write_dpclust, write_phylowgs
from clonesmith.study.snvs import Snvs

SEGMENTS = [
    Segment("chr1", 1, 1_000_000, 0.6, 0.3, [(2, 1, 1.0)]),
    Segment("chr2", 1, 2_000_000, 0.6, -0.3, [(1, 1, 0.4), (1, 0, 0.6)]),
]
SNVS = Snvs(
    [("chr1", 1_000_000, "A", "T"), ("chr1", 1_000_001, "C", "T"), ("2", 1, "G", "A")],
    np.array([[[60, 40]], [[75, 25]], [[90, 10]]]),
)


def inputs(folder, error="none"):
    write_battenberg(folder / "called.txt", SEGMENTS)
    return MethodInputs(
        SNVS, {"T": 0.5}, {"T": write_with_error(folder / "called.txt", folder / "b", error, 1)}
    )


def test_an_snv_has_its_segments_commoner_state_or_is_diploid(tmp_path):
    counts = inputs(tmp_path).counts()
    assert (counts.major.ravel().tolist(), counts.minor.ravel().tolist()) == ([2, 1, 1], [1, 1, 0])


def test_wrong_ploidy_reaches_the_counts(tmp_path):
    counts = inputs(tmp_path, "ploidy").counts()
    assert (counts.major[0, 0], counts.minor[0, 0]) == (4, 2)


def test_dpclust(tmp_path):
    write_dpclust(tmp_path, inputs(tmp_path))
    assert (tmp_path / "dpclust.txt").read_text().splitlines()[1] == "study\t_T\tdpclust.T.txt\t0.5"
    data = pd.read_csv(tmp_path / "dpclust.T.txt", sep="\t")
    assert list(data["subclonal.CN"]) == pytest.approx([3, 2, 1.4])
    assert list(data["mutation.copy.number"]) == pytest.approx([0.4 * 5, 0.25 * 4, 0.1 * 3.4])
    assert list(data["no.chrs.bearing.mut"]) == [2, 1, 1]
    assert list(data["subclonal.fraction"]) == pytest.approx([1, 1, 0.34])


def test_phylowgs(tmp_path):
    write_phylowgs(tmp_path, inputs(tmp_path))
    ssms, cnvs = (pd.read_csv(tmp_path / f"{name}_data.txt", sep="\t") for name in ("ssm", "cnv"))
    assert ssms[["id", "a", "d"]].to_numpy().tolist() == [["s0", 60, 100], ["s1", 75, 100], ["s2", 90, 100]]
    assert list(cnvs["ssms"]) == ["s0,1,2", "s2,0,1"]
    assert list(cnvs["d"]) == [700 * 100, 1400 * 100]
    assert list(2 * (1 - cnvs["a"] / cnvs["d"])) == pytest.approx([0.5, 0.3])
