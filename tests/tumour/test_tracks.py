import sys

import numpy as np
import pybigtools
import pytest

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.formats.tracks import read_track

CHR20 = Contigs(["chr20"], [63_025_520])
SPELLINGS = {
    "bedGraph": "track type=bedGraph\n20\t30\t40\t-1\n20\t10\t20\t2.5\n20\t20\t30\tNA\n21\t0\t10\t3\n",
    "fixedStep": "fixedStep chrom=20 start=11 step=10 span=10\n2.5\nNA\n-1\nfixedStep chrom=21 start=1 step=10\n3\n",
    "variableStep": "variableStep chrom=chr20 span=10\n11 2.5\n31 -1\nvariableStep chrom=chr21 span=10\n1 3\n",
    "table": "\ufeffChr;Start;End;GC;RT\r\n20;10;20;0,4;2,5\r\n20;30;40;0,5;-1\r\n\r\n21;0;10;0,4;3\r\n",
    "csv": "20,10,20,2.5\n20,30,40,-1\n21,0,10,3\n",
}


def write_bigwig(path):
    rows = [("20", 10, 20, 2.5), ("20", 30, 40, -1.0), ("21", 0, 10, 3.0)]
    pybigtools.open(str(path.with_suffix(".bw")), "w").write({"20": 100, "21": 100}, iter(rows))
    path.with_suffix(".bw").rename(path)


@pytest.mark.parametrize("spelling", [*SPELLINGS, "bigWig"])
def test_every_format_gives_the_same_track(tmp_path, spelling):
    path = tmp_path / "track.dat"
    write_bigwig(path) if spelling == "bigWig" else path.write_text(SPELLINGS[spelling])
    track = read_track(path, CHR20)
    assert track.bins.tolist() == [[10, 20], [30, 40]] and track.values.tolist() == [2.5, -1]
    assert (track.mean, track.deviation) == pytest.approx((1.5, (9.5 / 3) ** 0.5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("20\t0\t10\t1\n20\t5\t15\t2\n", "two values at chr20:6"),
        ("20\t0\t10\t1\n20\t10\t20\n", "line 2.*neither wig nor bedGraph"),
        ("20\t10\t0\t1\n", "line 1"),
        ("fixedStep start=1\n1\n", "line 1"),
        ("2L\t0\t10\t1\n", "none of the reference's contigs"),
        ("", "holds no values"),
        ("chr,start,end,a,b\n20,0,10,1,2\n", "cannot tell which column"),
    ],
)
def test_a_faulty_track_is_refused(tmp_path, text, message):
    (tmp_path / "track").write_text(text)
    with pytest.raises(InputError, match=message):
        read_track(tmp_path / "track", CHR20)


def test_a_truncated_bigwig_is_refused(tmp_path):
    path = tmp_path / "track"
    write_bigwig(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged or truncated"):
        read_track(path, CHR20)


def test_a_bigwig_without_its_library_says_how_to_get_it(tmp_path, monkeypatch):
    write_bigwig(tmp_path / "track")
    monkeypatch.setitem(sys.modules, "pybigtools", None)
    with pytest.raises(InputError, match=r"pip install -r bigwig-requirements\.txt"):
        read_track(tmp_path / "track", Contigs(["20"], [100]))


def test_published_tracks_agree(shared):
    wig, bedgraph, table = (
        read_track(shared / "data/replication-timing" / name, CHR20)
        for name in (
            "Koren_repTiming_hg19_10kb.chr20-21.wig",
            "Koren_repTiming_hg19_10kb.chr20.bedGraph",
            "mcf7_repliseq_hg19_500kb.csv",
        )
    )
    assert len(wig.bins) == 5_947 and np.array_equal(wig.bins, bedgraph.bins)
    assert wig.values == pytest.approx(bedgraph.values, abs=1e-5)
    coarse = [
        wig.values[(wig.bins[:, 0] >= start) & (wig.bins[:, 0] < end)].mean() for start, end in table.bins
    ]
    assert np.corrcoef(coarse, table.values)[0, 1] > 0.75
