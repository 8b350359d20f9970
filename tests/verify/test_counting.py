"""Counts from reads built by hand, and against samtools."""

from collections import Counter

import numpy as np
import pandas as pd
import pysam
import pytest
from scipy.stats import binom, poisson

from clonesmith.formats.genome import UNPLACED, place_of
from clonesmith.reads.source import open_bam
from clonesmith.verify import breaks, chance
from clonesmith.verify.alleles import AlleleCounts, Sites, Tally
from clonesmith.verify.bases import Pileup


def whole(path):
    source, records = open_bam(path)
    return source.batch(source.inflate(records).data)


@pytest.fixture
def batch_of(tmp_path):
    """From lines of name, flag, position, CIGAR, mate's position, template length, bases and qualities."""

    def build(*lines):
        header = pysam.AlignmentHeader.from_references(["c"], [100_000])
        with pysam.AlignmentFile(tmp_path / "reads.bam", "wb", header=header) as bam:
            for line in lines:
                name, flag, position, cigar, mate, length, bases, qualities = [*line.split(), "*", "*"][:8]
                fields = (name, flag, "c", position, "60", cigar, "=", mate, length, bases, qualities)
                bam.write(pysam.AlignedSegment.fromstring("\t".join(fields), header))
        return whole(tmp_path / "reads.bam")

    return build


def sites(places, *letters):
    return Sites(
        np.array(places, np.int64), np.frombuffer("".join(letters).encode(), np.uint8).reshape(-1, 2)
    )


def test_depth_and_bases_are_what_htslib_finds(root):
    path = root / "test-data/donor.bam"
    pileup = Pileup(whole(path))
    depth = sum(int(line.split()[2]) for line in pysam.depth("-r", "chr2:1001-15000", str(path)).splitlines())
    assert np.diff(pileup.bases_before(place_of(1, 0) + np.array([1000, 15000]))) == [depth]
    positions = np.arange(1000, 15000, 7)
    found, _, letters, *_ = pileup.bases(place_of(1, 0) + positions)
    with pysam.AlignmentFile(path) as bam:
        counts = bam.count_coverage("chr2", quality_threshold=0)
    expected = {
        (at, ord(base)): row[p]
        for base, row in zip("ACGT", counts, strict=True)
        for at, p in enumerate(positions)
    }
    assert Counter(zip(found.tolist(), letters.tolist(), strict=True)) == +Counter(expected)


def test_a_fragment_counts_once_by_its_best_base_even_across_tiles(batch_of):
    somatic, hets = sites([10], "AT"), sites([12], "CG")
    counts = AlleleCounts(Tally(somatic, [np.zeros(1, int)]), Tally(hets, [np.zeros(1, int)]))
    first = batch_of(
        "pair 99 9 5M 11 5 CCACG ##+##",
        "clipped 0 10 2H1S1M1I3M 0 0 GCGACC",
        "duplicate 1024 10 4M 0 0 CTCG",
        "deleted 0 10 1M1D2M 0 0 CCC",
        "bare 0 10 4M 0 0",
        "error 0 11 1X 0 0 G",
    )
    for batch, reached in ((first, 10), (batch_of("pair 147 11 3M 9 -5 TCG III"), UNPLACED)):
        counts.add(somatic.observe(Pileup(batch)), hets.observe(Pileup(batch)), reached)
    assert counts.somatic.alleles.tolist() == [[1, 1, 1]]
    assert counts.somatic.beside_gaps.tolist() == [1]
    assert counts.hets.alleles.tolist() == [[2, 1, 0]]
    assert counts.linked.tolist() == [[[1, 0], [0, 1]]]


def test_each_kind_of_junction_evidence_and_nothing_else(batch_of):
    batch = batch_of(
        "small 0 451 50M60D50M 0 0",
        "stretched 97 801 100M 5101 4400",
        "same-strand 65 801 100M 5101 4400",
        "elsewhere 97 801 100M 9101 8400",
        "normal 99 851 100M 1051 300",
        "split 0 941 60M40S 0 0",
        "wrong-side 0 1001 40S60M 0 0",
        "split 2048 5001 60H40M 0 0",
        "clipped 0 5003 20S80M 0 0",
        "duplicate 1024 5003 20S80M 0 0",
    )
    ends = breaks.Ends(
        pd.DataFrame({"place1": [999, 499], "place2": [5000, 560], "strand1": "+", "strand2": "-"})
    )
    crossing = [ends.crossing(batch, Pileup(batch))]
    assert breaks.count_fragments(crossing, 2).tolist() == [3, 1]
    assert breaks.count_passing([ends.passing(batch, Pileup(batch).rows)], crossing, 2).tolist() == [0.5, 0]


def test_tails_match_scipy():
    counts, trials = np.arange(31.0), np.full(31, 30.0)
    assert chance.at_most(counts, trials, 0.3) == pytest.approx(binom.cdf(counts, 30, 0.3))
    assert chance.at_least(counts, trials, 0.3) == pytest.approx(binom.sf(counts - 1, 30, 0.3))
    outside = chance.poisson_outside(np.array([2.0, 15, 40]), np.full(3, 10.0), np.full(3, 20.0))
    assert outside == pytest.approx([2 * poisson.cdf(2, 10), 2 * poisson.sf(14, 20), 2 * poisson.sf(39, 20)])


def test_one_wild_site_is_forgiven_but_not_a_shift_of_all():
    carriers = np.array([100, 10, 10, 10, 30, 30, 30, 30])
    trials = chance.Trials(np.full(8, 100), carriers, np.full(8, 0.1), np.full(8, 0.1), np.ones(8))
    wild, shifted, empty = trials.pooled(np.repeat([0, 1], 4), 3)
    assert wild > 0.5
    assert shifted == pytest.approx(2 * binom.sf(89, 300, 0.1))
    assert np.isnan(empty)
