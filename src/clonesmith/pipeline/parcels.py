"""What one task hands to another. A parcel is a pickle, which only the version that wrote it ever reads."""

import itertools
import json
import pickle
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from isal import igzip

from clonesmith.formats.germline import Germline
from clonesmith.formats.reference import Reference

Parts = dict[str, bytes]  # small files by name, which travel as one


def save(path: Path, content: object) -> None:
    path.write_bytes(igzip.compress(pickle.dumps(content, pickle.HIGHEST_PROTOCOL), 1))


def load(path: Path) -> Any:
    return pickle.loads(igzip.decompress(path.read_bytes()))


def save_parts(path: Path, folder: Path, tiles: Iterable[int], kinds: Iterable[str]) -> None:
    """Those of the tiles' files in `folder` that exist. They are compressed already."""
    files = (folder / f"{tile}.{kind}" for tile, kind in itertools.product(tiles, kinds))
    path.write_bytes(pickle.dumps({file.name: file.read_bytes() for file in files if file.exists()}))


def load_parts(path: Path) -> Parts:
    parts: Parts = pickle.loads(path.read_bytes())
    return parts


def unpack_parts(path: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in load_parts(path).items():
        (folder / name).write_bytes(content)


def numbered(folder: Path, kind: str) -> list[int]:
    """The shards whose file of one kind is here, in order."""
    return sorted(int(path.stem) for path in folder.glob(f"[0-9]*.{kind}"))


def save_tumour(path: Path, content: object) -> None:
    """As `save`, for what holds a Tumour. Its reference and germline stay behind: few tasks need them."""
    from clonesmith.tumour.model import Tumour
    from clonesmith.tumour.segments import GAP

    left_behind = {Reference: "reference", Germline: "germline", itertools.count: "clock"}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return "gap" if value is GAP else left_behind.get(type(value))

        def reducer_override(self, value: Any) -> Any:
            if type(value) is Tumour:  # without its caches
                return Tumour, tuple(getattr(value, field.name) for field in fields(value))
            return NotImplemented

    with igzip.open(path, "wb", compresslevel=1) as file:
        Pickler(file, pickle.HIGHEST_PROTOCOL).dump(content)


def load_tumour(path: Path, reference: Reference | None = None, germline: Germline | None = None) -> Any:
    from clonesmith.tumour.segments import GAP

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: str) -> object:
            return {"gap": GAP, "reference": reference, "germline": germline, "clock": None}[name]

    with igzip.open(path) as file:
        return Unpickler(file).load()


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content) + "\n", encoding="ascii")
