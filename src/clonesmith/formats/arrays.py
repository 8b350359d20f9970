"""Named arrays as bytes. `numpy.savez` does the same, at ten times the cost for thousands of small tiles."""

import json
from math import prod
from pathlib import Path

import deflate
import numpy as np

from clonesmith.formats.outputs import whole_file

Arrays = dict[str, np.ndarray]


def pack(arrays: Arrays) -> bytes:
    layout = json.dumps([[name, array.dtype.str, array.shape] for name, array in arrays.items()]).encode()
    parts = [layout + b"\n", *(array.tobytes() for array in arrays.values())]
    return bytes(deflate.gzip_compress(b"".join(part + bytes(-len(part) % 8) for part in parts), 1))


def unpack(packed: bytes) -> Arrays:
    content = deflate.gzip_decompress(packed)
    at = content.index(b"\n") + 1
    arrays = {}
    for name, kind, shape in json.loads(content[:at]):
        at += -at % 8
        arrays[name] = np.frombuffer(content, kind, prod(shape), at).reshape(shape)
        at += arrays[name].nbytes
    return arrays


def save_arrays(path: Path, arrays: Arrays) -> None:
    with whole_file(path) as file:
        file.write(pack(arrays))


def load_arrays(path: Path) -> Arrays:
    return unpack(path.read_bytes())
