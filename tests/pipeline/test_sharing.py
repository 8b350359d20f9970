import pytest

from clonesmith.pipeline.sharing import Allowance, count_shards, runs

GB = 10**9


def test_shards_follow_the_donor_s_size_unless_asked():
    assert count_shards(GB, 240, None) == 1
    assert count_shards(100 * 2**30, 25_000, None) == 25
    assert count_shards(GB, 240, 7) == 7
    assert count_shards(10**6, 9, 500) == 9


def test_runs_hold_every_shard_once():
    assert runs(7, 3) == [[0, 1], [2, 3], [4, 5, 6]]
    assert runs(2, 5) == [[0], [1]]


@pytest.mark.parametrize("shards", [1, 7, 25, 1000])
@pytest.mark.parametrize("kept", [0.1, 0.5, 1])
def test_writing_stays_within_three_donors(shards, kept):
    """A 100 GB BAM with a 3 GB reference, of which 10 GB have been spent on references already."""
    size, own = 100 * GB // shards, 50 * 10**6
    tasks = Allowance(103 * GB, [size] * shards).writing(10 * GB, own, kept)
    written = [shard for task in tasks for shard in task]
    assert written == list(range(len(written)))
    assert 200 * GB + 10 * GB + len(tasks) * own + len(written) * size * kept * 1.1 <= 309 * GB
    assert kept == 1 or len(written) == shards
