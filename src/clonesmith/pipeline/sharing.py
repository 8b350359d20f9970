"""How shards are shared out among tasks, so that few bytes are copied where there is no shared disk.

A tumour reads its donor twice, to edit and to write, and then joins the pieces. Each task also needs files of its
own, such as the reference. So a task may take several shards, and the joining task writes the last shards itself
if the pieces would be nearly as large as the donor.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

STAGING_LIMIT = 3  # times the size of the donor's files
SHARD_BYTES = 4 << 30  # a few minutes of work
MOST_SHARDS = 1000
PIECE_GROWTH = 1.25  # a sample compresses less well than its donor; 1.1 is usual
_LEAST_SHARE = 0.1  # of the donor's size, which a stage may always spend on its tasks' own files


def count_shards(bam_bytes: int, tiles: int, asked: int | None) -> int:
    return min(asked or -(-bam_bytes // SHARD_BYTES), tiles, MOST_SHARDS)


def runs(count: int, parts: int) -> list[list[int]]:
    """The numbers below `count`, in at most `parts` consecutive runs of nearly equal length."""
    edges = (count * part // parts for part in range(parts + 1))
    return [list(range(first, stop)) for first, stop in pairwise(edges) if stop > first]


@dataclass(frozen=True)
class Allowance:
    """Bytes: the size of the donor's files, and of each shard with its labels."""

    donor: float  # infinite on a shared disk, where nothing is copied
    shards: Sequence[int]

    def spare(self, other_bytes: float) -> float:
        """What the limit leaves after two passes over the shards."""
        return STAGING_LIMIT * self.donor - 2 * sum(self.shards) - other_bytes

    def tasks(self, shards: int, spare: float, own_bytes: int) -> list[list[int]]:
        """The first `shards` in as many tasks as can each be given `own_bytes`."""
        affordable = max(spare, _LEAST_SHARE * self.donor) / own_bytes
        return runs(shards, max(1, int(min(shards, affordable))))

    def pieces(self, shards: int, kept: float) -> float:
        """A generous guess at the size of the first `shards`, once written. `kept` is a share of the reads."""
        return sum(self.shards[:shards]) * kept * PIECE_GROWTH

    def writing(self, other_bytes: int, own_bytes: int, kept: float) -> list[list[int]]:
        """The writing tasks. Any shards after theirs are left to the joining task."""
        for shards in range(len(self.shards), 0, -1):
            spare = self.spare(other_bytes + self.pieces(shards, kept))
            tasks = self.tasks(shards, spare, own_bytes)
            if len(tasks) * own_bytes <= spare:
                return tasks
        return []
