"""Unpack a truth dataset: `unpack_truth.py ARCHIVE FOLDER`.

Anyone can upload an archive, so nothing in it may lead to another file on the server.
"""

import json
import re
import shutil
import sys
import tarfile
from pathlib import Path, PurePosixPath

PLAIN_NAME = re.compile(r"\w[\w.+-]*")


def unpack(archive: Path, folder: Path) -> None:
    """Copy out the ordinary files, without their folders. Links and hidden files are left behind."""
    folder.mkdir(parents=True)
    with tarfile.open(archive, "r:") as tar:
        for member in tar:
            name = PurePosixPath(member.name).name
            if member.isfile() and not member.issparse() and PLAIN_NAME.fullmatch(name):
                with tar.extractfile(member) as source, open(folder / name, "xb") as target:
                    shutil.copyfileobj(source, target)
    if (folder / "run.json").exists():
        forget_paths(folder / "run.json")


def forget_paths(record: Path) -> None:
    """A run records where its reference and reads were, and the commands would look there."""
    run = json.loads(record.read_bytes())
    run["inputs"] = {}
    for name, sample in run["samples"].items():
        if not (PLAIN_NAME.fullmatch(name) and PLAIN_NAME.fullmatch(sample.get("file") or name)):
            raise ValueError(f"the sample {name!r} or its file has a path for a name")
    record.write_text(json.dumps(run))


if __name__ == "__main__":
    try:
        unpack(*map(Path, sys.argv[1:]))
    except (tarfile.TarError, FileExistsError, ValueError, LookupError, TypeError, AttributeError) as error:
        sys.exit(f"This dataset is not one truth ({error}); choose the 'Truth' output of a clonesmith tool")
