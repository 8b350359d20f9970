import struct

import numpy as np
import pytest

from clonesmith.errors import InputError
from clonesmith.reads.source import open_bam


@pytest.mark.parametrize(
    ("change", "message"), [(16, "does not fit its bases"), (9, "unknown CIGAR operation")]
)
def test_a_damaged_cigar_is_refused(small_donor, change, message):
    source, records = open_bam(small_donor.bam)
    batch = source.batch(source.inflate(source.tiles(records)[0]).data)
    raw = bytearray(batch.raw(int(np.flatnonzero(batch.end - batch.start == 150)[0])))
    at = 36 + raw[12]
    assert struct.unpack_from("<I", raw, at) == (150 << 4,)  # 150M
    struct.pack_into("<I", raw, at, (150 << 4) + change)
    with pytest.raises(InputError, match=f"damaged .*{message}"):
        source.batch(np.frombuffer(raw, np.uint8))
