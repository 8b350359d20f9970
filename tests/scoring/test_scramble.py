import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.battenberg import Segment, write_battenberg
from clonesmith.formats.copy_number import STATE_COLUMNS, read_copy_number
from clonesmith.scoring.scramble import scramble, scramble_file

FILES = [
    "battenberg/SP116712_subclones.txt",
    "battenberg/flat_subclones.txt",
    "ascat/all.breast.ascat.summary.sample.tsv",
    "facets/HCC2218_facets_cncf.tsv",
    "titan/HCC2218_titan.segs.tsv",
    "cnvkit/HCC2218_cnvkit-call.cns",
    "purple/purple.cnv.somatic.tsv",
    "sequenza/sequenza_segments.txt",
]


def segments(count, major=3, minor=1, **others):
    state = {
        "total": major + minor,
        "major": major,
        "minor": minor,
        "fraction": 1,
        "major2": np.nan,
        "minor2": np.nan,
    }
    return pd.DataFrame({"sample": "", **state, **others}, range(count))


def follows(values, odds):
    assert set(values) == set(odds)
    expected = [share * len(values) for share in odds.values()]
    return chisquare([(values == value).sum() for value in odds], expected).pvalue > 1e-4


@pytest.mark.parametrize(
    ("mode", "odds", "minors"),
    [
        ("gain", {3: 0.01, 4: 0.15, 5: 0.40, 6: 0.25, 7: 0.15, 8: 0.04}, [0, 1, 2, 3]),
        ("loss", {3: 0.06, 2: 0.63, 1: 0.31}, [1, 2, 3]),
        ("mix", {0: 0.01, 1: 0.15, 2: 0.40, 3: 0.25, 4: 0.15, 5: 0.04}, [0, 1, 2, 3]),
    ],
)
def test_the_papers_probabilities(mode, odds, minors):
    result = scramble(segments(100_000), mode, 1, seed=5)
    assert follows(result["major"], odds)
    assert follows(result["minor"][result["major"] == 3], dict.fromkeys(minors, 1 / len(minors)))
    assert (result["minor"] <= result["major"]).all()


def test_a_loss_stops_at_zero():
    assert follows(scramble(segments(20_000, 1, 0), "loss", 1)["total"], {0: 0.94, 2: 0.06})


def test_a_subclonal_segment_starts_from_its_larger_clone_and_becomes_clonal():
    result = scramble(segments(500, 1, 1, fraction=0.3, major2=9, minor2=1), "loss", 1)
    assert set(result["major"]) == {7, 8, 9}
    assert (result["fraction"] == 1).all() and result["major2"].isna().all()


@pytest.mark.parametrize(
    ("count", "fraction", "selected"), [(34, 0.1, 3), (25, 0.1, 3), (45, 0.7, 32), (9, 0, 0)]
)
def test_exactly_the_asked_share_of_each_sample(count, fraction, selected):
    result = scramble(segments(2 * count, sample=["a", "b"] * count), "mix", fraction)
    assert result.groupby("sample")["selected"].sum().tolist() == [selected, selected]
    assert (result["major"][~result["selected"]] == 3).all()


def test_a_larger_share_keeps_the_errors_of_a_smaller():
    few, many, other = (scramble(segments(100), "gain", f, seed=s) for f, s in [(0.1, 1), (0.5, 1), (0.1, 2)])
    assert few[few["selected"]].equals(many[few["selected"]])
    assert not few["selected"].equals(other["selected"])


@pytest.mark.parametrize("mode", ["ploidy", "gain"])
@pytest.mark.parametrize("name", FILES)
def test_each_layout_is_written_back(shared, tmp_path, name, mode):
    source, output = shared / "data/formats" / name, tmp_path / "out.txt"
    result = scramble_file(source, output, mode, None if mode == "ploidy" else 0.3)
    states = list(STATE_COLUMNS)
    np.testing.assert_allclose(read_copy_number(output).segments[states], result[states], rtol=1e-12)
    if mode == "ploidy":
        np.testing.assert_allclose(result["major"], 2 * read_copy_number(source).segments["major"])
    changes = pd.read_csv(tmp_path / "out.txt.changes.tsv", sep="\t")
    pairs = list(zip(source.read_text().splitlines(), output.read_text().splitlines(), strict=True))
    assert [n for n, (old, new) in enumerate(pairs, 1) if old != new] == list(
        changes["line"][changes["changed"]]
    )
    assert all(old.count("\t") == new.count("\t") for old, new in pairs)


def test_the_command_on_a_simulated_truth(tmp_path, clonesmith):
    source, output = tmp_path / "battenberg.txt", tmp_path / "doubled.txt"
    write_battenberg(source, [Segment("chr1", 1, 900, 0.4, 0.2, [(2, 1, 0.25), (1, 1, 0.75)])])
    clonesmith("scramble-cna", "--input", source, "--mode", "ploidy", "--output", output)
    rows = [path.read_text().splitlines()[1].split("\t")[:13] for path in (source, output)]
    assert rows[0] == ["chr1", "1", "900", "0.6", "0", "0.2", "2.25", "2", "1", "0.25", "1", "1", "0.75"]
    assert rows[1] == ["chr1", "1", "900", "0.6", "0", "0.2", "4.5", "4", "2", "0.25", "2", "2", "0.75"]
    done = clonesmith("scramble-cna", "--input", source, "--mode", "mix", "--output", source, status=2)
    assert "would overwrite" in done.stderr


def test_battenbergs_columns_are_the_real_ones(shared, tmp_path):
    write_battenberg(tmp_path / "empty.txt", [])
    assert (shared / "data/formats" / FILES[0]).read_text().startswith((tmp_path / "empty.txt").read_text())


def test_a_table_from_a_spreadsheet_keeps_its_form(tmp_path):
    text = 'My calls;;;;;\r\nChr;Start;End;nMajor;nMinor;note\r\n;;;;;\r\n1;1;90;2;1;"a;b"\r\n'
    (tmp_path / "in.csv").write_bytes(text.encode("utf-8-sig"))
    scramble_file(tmp_path / "in.csv", tmp_path / "out.csv", "ploidy")
    assert (tmp_path / "out.csv").read_text() == text.replace("\r", "").replace("2;1", "4;2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chr,start,end,log2\n1,1,9,0.3\n", "line 1: no column holds copy numbers"),
        ("chr,start,end,major,minor\n1,1,9,two,1\n", "line 2: major is 'two'"),
        ("chr,start,end,major,minor\n1,1,9,2\n", "line 2: the row has 4 fields"),
        ("chr,start,end,major,minor\n1,9,1,2,1\n", "line 2: the segment ends before it starts"),
        ("chr,start,end,major,minor\n", "no segments"),
    ],
)
def test_bad_files_leave_no_output(tmp_path, text, message):
    (tmp_path / "in.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        scramble_file(tmp_path / "in.csv", tmp_path / "out.csv", "gain")
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    ("mode", "fraction", "message"),
    [("gains", 0.1, "one of"), ("gain", 30, "0 to 1"), ("ploidy", 0.3, "every")],
)
def test_misuse(mode, fraction, message):
    with pytest.raises(UsageError, match=message):
        scramble(segments(3), mode, fraction)
