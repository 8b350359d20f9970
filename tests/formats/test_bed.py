import gzip

import numpy as np
import pytest

from clonesmith.errors import InputError
from clonesmith.formats.bed import read_bed
from clonesmith.formats.intervals import contains, intersect, merge, overlaps, total_length


def bases(intervals):
    return {base for start, end in intervals for base in range(start, end)}


@pytest.mark.parametrize("seed", range(20))
def test_interval_algebra_agrees_with_sets_of_bases(seed):
    rng = np.random.default_rng(seed)
    starts = rng.integers(0, 80, (2, seed))
    raw = np.stack([starts, starts + rng.integers(0, 9, starts.shape)], axis=-1)
    first, second = merge(raw[0]), merge(raw[1])
    both = intersect(first, second)
    assert bases(first) == bases(raw[0])
    assert (first[1:, 0] > first[:-1, 1]).all()
    assert bases(both) == bases(raw[0]) & bases(raw[1])
    assert total_length(both) == len(bases(both))
    at = np.arange(95)
    assert contains(first, at).tolist() == [base in bases(first) for base in at]
    assert overlaps(first, at, at + 3).tolist() == [bool(bases([(x, x + 3)]) & bases(first)) for x in at]


@pytest.mark.parametrize(
    "text",
    [
        "chr1\t1500\t100000\nX\t0\t5\nchr1\t1000\t2000\tgene, with words\n",
        'browser position chr1:1-9\ntrack name="a b"\n# note 1 2\nchr1 1000  100000 a,b,c\n\nX 0 5',
        "\ufeffMy panel,,\r\n,,\r\nChrom,Start,End\r\nchr1,1000,100000\r\nX,0,5\r\n",
        '"chr1";"1000";"100000"\n"X";"0";"5"\n',
        "chr1\t1,000\t1e+05\n X \t0\t5\nY\t7\t7\n",
        "chr1 1,000 100,000\nX 0 5\n",
        "chr1\t1 000\t100 000\nX\t0\t5\n",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bed_as_people_save_it(tmp_path, text, pack):
    path = tmp_path / "panel.bed"
    path.write_bytes(pack(text.encode()))
    regions = read_bed(path)
    assert {name: rows.tolist() for name, rows in regions.items()} == {
        "chr1": [[1000, 100000]],
        "X": [[0, 5]],
    }
    assert regions["X"].dtype == np.int64


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chr1\t1O0\t200\n", "line 1: '1O0' is not a position"),
        ("chr1\t1\t2\nchr1\t100\n", "line 2: expected a contig, a start and an end"),
        ("chr1\t1\t2\nchr1\tx\ty\n", "line 2: 'x' is not a position"),
        ("#\nchr1\t9\t2\n", "line 2: the end, 2, is before the start, 9"),
        ("chr1\t-1\t2\n", "line 1: '-1' is not a position"),
        ("chr1\t1\t1.23E+08\n", "line 1: '1.23E.08' is not a position"),
        ("chr1\t1\t" + "9" * 30, "is not a position"),
        ("gene,chrom,start,end\nTP53,17,100,200\n", "line 1: the first three columns"),
        ("@HD\tVN:1.6\nchr1\t1\t2\n", "1-based interval list"),
        ("chr1\t1\t2\nTotal\t1\t2\n", "line 2: .Total. looks like a summary"),
        ("track name=empty\n", "covers no bases"),
    ],
)
def test_bad_bed_names_the_line_and_cause(tmp_path, text, message):
    path = tmp_path / "panel.bed"
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        read_bed(path)
